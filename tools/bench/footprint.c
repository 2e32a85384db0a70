#include "bench/footprint.h"

#include "bench/simulator.h"
#include "bench/threads.h"
#include "bench/trial.h"
#include "common/text.h"

#include <errno.h>
#include <glob.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* There is a line with this start for each of vram, gtt and cpu. */
#define MEMORY_KEY "drm-memory-"

double footprint_heap(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	trial_skip("a sanitizer has replaced malloc()");
#elif __GLIBC_PREREQ(2, 33)
	struct mallinfo2 heap = mallinfo2();

	return (double)(heap.uordblks + heap.hblkhd);
#else
	trial_skip("mallinfo2() needs glibc 2.33");
#endif
}

static double simulated_buffers(void)
{
	static const char *const names[] = { "live_gtt_bytes",
					     "live_vram_bytes",
					     "live_userptr_bytes" };
	double total = 0;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		total += simulator_counter(names[i]);
		if (isnan(total))
			trial_fail("the simulator has no counter %s", names[i]);
	}
	return total;
}

/* amdgpu gives the sizes, in KiB, in the fdinfo of an open render node. */
static double descriptor_buffers(const char *path)
{
	FILE *file = fopen(path, "re");
	double total = 0;
	char line[128];

	if (!file)
		return 0;
	while (fgets(line, sizeof(line), file)) {
		const char *colon = strchr(line, ':');

		if (colon && !strncmp(line, MEMORY_KEY, strlen(MEMORY_KEY)))
			total += strtod(colon + 1, NULL) * KIB;
	}
	fclose(file);
	return total;
}

/* Only one GPU is open, so all descriptors that show buffers show the same
 * ones. Count the first. */
static double driver_buffers(void)
{
	glob_t found = { 0 };
	double total = 0;

	glob("/proc/self/fdinfo/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !total; i++)
		total = descriptor_buffers(found.gl_pathv[i]);
	globfree(&found);
	if (!total)
		trial_skip("/proc/self/fdinfo shows no GPU buffers");
	return total;
}

double footprint_pinned(void)
{
	return simulator_is_loaded() ? simulated_buffers() : driver_buffers();
}

double footprint_threads(void)
{
	int count = list_threads(NULL);

	if (count < 0)
		trial_skip("cannot list the threads in /proc: %s",
			   strerror(errno));
	return count;
}
