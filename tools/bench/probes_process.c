/* What a runtime costs the process: to start, to register, to do nothing. */
#include "bench/cpu.h"
#include "bench/probes.h"
#include "bench/stall.h"
#include "bench/trial.h"
#include "common/child.h"
#include "common/locate.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FIRST_COPY "first-copy"
#define LAZY_BYTES ((size_t)1 << 40)
#define QUIET_MILLISECONDS 1000
#define QUICK_QUIET_MILLISECONDS 50

static int exec_first_copy(void *context)
{
	const struct probe *probe = context;
	char path[PATH_MAX], device[24];

	if (!locate_private_file("tools/bench", FIRST_COPY, path))
		trial_fail("found no " FIRST_COPY " in " PKGLIBDIR);
	snprintf(device, sizeof(device), "%d", (int)probe->settings->device);
	execl(path, path, probe->library, device, (char *)NULL);
	trial_fail("%s: %s", path, strerror(errno));
}

/* Return: number @field of the three that the program prints. */
static double first_copy(const struct probe *probe, int field)
{
	struct child child = { .run = exec_first_copy,
			       .context = (void *)probe,
			       .timeout = (double)probe->settings->timeout,
			       .capture = true };
	double value = NAN;
	char *at;

	child_run(&child);
	if (child.status)
		trial_fail(FIRST_COPY " %s: %s", child.fate, child.errors);
	at = child.output;
	for (int i = 0; i <= field; i++)
		value = strtod(at, &at);
	free(child.output);
	free(child.errors);
	return value < 0 ? NAN : value;
}

double probe_start_ns(const struct probe *probe)
{
	return first_copy(probe, 0);
}

double probe_start_threads(const struct probe *probe)
{
	return first_copy(probe, 1);
}

double probe_start_bytes(const struct probe *probe)
{
	return first_copy(probe, 2);
}

double probe_lazy_registration(const struct probe *probe)
{
	struct kfdrt_register_options lazy = { .flags = KFDRT_REGISTER_LAZY };
	void *memory = mmap(NULL, LAZY_BYTES, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	uint64_t start;

	/* This fails under ulimit -v, strict overcommit or ThreadSanitizer. */
	if (memory == MAP_FAILED)
		trial_skip("this process cannot reserve 1 TiB of addresses");

	runtime_open_native((int)probe->settings->device, -1, probe->engine);
	start = clock_ns();
	native_check(kfdrt_register(memory, LAZY_BYTES, &lazy, sizeof(lazy)));
	return (double)(clock_ns() - start);
}

static double quiet_share(const struct probe *probe, bool waiting)
{
	const struct runtime *runtime = runtime_open_hip(
		probe->library, (int)probe->settings->device, -1);
	unsigned int milliseconds = probe->settings->quick
					    ? QUICK_QUIET_MILLISECONDS
					    : QUIET_MILLISECONDS;
	void *stream = runtime->new_stream();
	struct stall stall = { 0 };
	uint64_t start, spent;
	double share;

	runtime->copy(stream, runtime->alloc(MEMORY_DEVICE, KIB),
		      runtime->alloc(MEMORY_PINNED, KIB), KIB);
	runtime->wait(stream);
	if (waiting)
		stall_begin(&stall, runtime, stream, milliseconds);
	start = clock_ns();
	spent = cpu_process_ns();
	if (waiting)
		runtime->wait(stream);
	else
		usleep(milliseconds * 1000);
	share = (double)(cpu_process_ns() - spent) /
		(double)(clock_ns() - start);
	if (waiting)
		stall_end(&stall);
	return 100 * share;
}

double probe_idle(const struct probe *probe)
{
	return quiet_share(probe, false);
}

double probe_waiting(const struct probe *probe)
{
	return quiet_share(probe, true);
}
