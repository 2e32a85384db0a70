/* The host's cost of lookups, allocation and lazy registration. It needs a GPU
 * or the simulator, and prints CPU time. */
#include "api/memory/region.h"
#include "base/clock.h"
#include "harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define PROBES 65536
#define ROUNDS 50

static kfdrt_device *device;
static uint64_t probes[PROBES];

static void need(int error)
{
	if (!error)
		return;
	fprintf(stderr, "%s\n", kfdrt_last_error());
	exit(EXIT_FAILURE);
}

static uint64_t cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static void time_lookups(const char *label)
{
	uint64_t best = UINT64_MAX, hits = 0;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t start = cpu_ns();

		for (size_t i = 0; i < PROBES; i++)
			hits += kfdrt_region_find(probes[i]) != NULL;
		best = min_u64(best, cpu_ns() - start);
	}
	printf("%-52s %8.1f ns  (%.0f%% found)\n", label, (double)best / PROBES,
	       100.0 * (double)hits / PROBES / ROUNDS);
}

/* Sizes are spread over the powers of two from @low to @high. */
static void time_allocations(const char *label, size_t count, int low, int high,
			     bool scattered)
{
	static void *pointers[10000];
	static size_t sizes[ARRAY_SIZE(pointers)];
	uint64_t seed = 1;

	need(kfdrt_open(0, &device));
	for (size_t i = 0; i < count; i++) {
		sizes[i] =
			bit_u64(low + harness_random(&seed) % (high - low + 1));
		need(kfdrt_alloc_device(device, sizes[i], 0, &pointers[i]));
	}
	for (size_t i = 0; i < PROBES; i++) {
		size_t which = (scattered ? harness_random(&seed) : i) % count;

		probes[i] = (uintptr_t)pointers[which] +
			    harness_random(&seed) % sizes[which];
	}
	time_lookups(label);
	kfdrt_close(device);
}

static void time_the_rest(void)
{
	const struct kfdrt_register_options lazy = {
		.flags = KFDRT_REGISTER_LAZY
	};
	char *vast = mmap(NULL, 1024 * GIB, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	uint64_t start = cpu_ns();
	void *pointer;

	need(kfdrt_open(0, &device));
	printf("%-52s %8.1f us\n", "first open",
	       (double)(cpu_ns() - start) / 1e3);
	need(kfdrt_alloc_device(device, KFDRT_PAGE, 0, &pointer));
	for (size_t i = 0; i < PROBES; i++)
		probes[i] = (uintptr_t)&probes[i];
	time_lookups("lookup, pageable pointers");

	start = cpu_ns();
	for (size_t i = 0; i < PROBES; i++) {
		need(kfdrt_alloc_device(device, KFDRT_PAGE, 0, &pointer));
		need(kfdrt_free(pointer));
	}
	printf("%-52s %8.1f ns\n", "allocate and free 4 KiB",
	       (double)(cpu_ns() - start) / PROBES);

	start = cpu_ns();
	need(kfdrt_register(vast, 1024 * GIB, &lazy, sizeof(lazy)));
	printf("%-52s %8.1f us\n", "register 1 TiB lazily",
	       (double)(cpu_ns() - start) / 1e3);
	kfdrt_close(device);
}

int main(void)
{
	time_the_rest();
	time_allocations("lookup, 160 of 16 MiB, in turn", 160, 24, 24, false);
	time_allocations("lookup, 160 of 64 KiB, in turn", 160, 16, 16, false);
	time_allocations("lookup, 160 of 256 B to 16 MiB, in turn", 160, 8, 24,
			 false);
	time_allocations("lookup, 10,000 of 4 KiB, scattered", 10000, 12, 12,
			 true);
	time_allocations("lookup, 10,000 of 256 B to 4 MiB, scattered", 10000,
			 8, 22, true);
	return EXIT_SUCCESS;
}
