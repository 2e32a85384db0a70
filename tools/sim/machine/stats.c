#include "machine/stats.h"

#include "machine/machine.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STATS_FORMAT_VERSION 1
#define CALL_PREFIX "ioctl_"

/* Row 0 is for what belongs to no GPU. */
typedef _Atomic uint64_t stats_row[STAT_COUNT];

static stats_row own_rows[1 + MAX_GPUS];
static stats_row *rows = own_rows;

static const char *const names[STAT_HARDWARE] = {
	[STAT_IOCTLS] = "ioctls",
	[STAT_DRM_IOCTLS] = "drm_ioctls",
	[STAT_REFUSALS] = "refusals",
	[STAT_INJECTED_ERRORS] = "injected_errors",
	[STAT_VRAM_ALLOCS] = "vram_allocs",
	[STAT_GTT_ALLOCS] = "gtt_allocs",
	[STAT_USERPTR_ALLOCS] = "userptr_allocs",
	[STAT_MAPS] = "maps",
	[STAT_AQL_QUEUES] = "aql_queues",
	[STAT_SDMA_QUEUES] = "sdma_queues",
	[STAT_EVENT_SLEEPS] = "event_sleeps",
	[STAT_SVM_CALLS] = "svm_calls",
	[STAT_SVM_PREFETCHED_BYTES] = "svm_prefetched_bytes",
	[STAT_SVM_MIGRATED_BYTES] = "svm_migrated_bytes",
	[STAT_EVICTIONS] = "evictions",
	[STAT_RESETS] = "resets",
	[STAT_LIVE_QUEUES] = "live_queues",
	[STAT_LIVE_HIGH_QUEUES] = "live_high_queues",
	[STAT_LIVE_LOW_QUEUES] = "live_low_queues",
	[STAT_LIVE_MASKED_UNITS] = "live_masked_units",
	[STAT_LIVE_BUFFERS] = "live_buffers",
	[STAT_LIVE_MAPPINGS] = "live_mappings",
	[STAT_LIVE_CPU_MAPPINGS] = "live_cpu_mappings",
	[STAT_LIVE_EVENTS] = "live_events",
	[STAT_LIVE_VRAM_BYTES] = "live_vram_bytes",
	[STAT_LIVE_GTT_BYTES] = "live_gtt_bytes",
	[STAT_LIVE_USERPTR_BYTES] = "live_userptr_bytes",
	[STAT_PEAK_USERPTR_BYTES] = "peak_userptr_bytes",
	[STAT_LIVE_SVM_BYTES] = "live_svm_bytes",
	[STAT_LIVE_SVM_MAPPED_BYTES] = "live_svm_mapped_bytes",
};

static size_t slot_size(void)
{
	return align_up((1 + machine.gpus) * sizeof(stats_row), PAGE);
}

/* The file's first page holds the number of slots. */
static off_t slot_offset(uint64_t slot)
{
	return PAGE + slot * slot_size();
}

static void *map_shared(int fd, size_t size, off_t offset)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
}

void stats_share(int shared_fd)
{
	_Atomic uint64_t *slots = map_shared(shared_fd, PAGE, 0);
	void *slot = MAP_FAILED;

	if (slots != MAP_FAILED) {
		slot = map_shared(shared_fd, slot_size(),
				  slot_offset(atomic_fetch_add(slots, 1)));
		munmap((void *)slots, PAGE);
	}
	if (slot == MAP_FAILED)
		fprintf(stderr, "kfdsim: --stats leaves out process %d: %m\n",
			getpid());
	else
		rows = slot;
}

void stats_forget(void)
{
	if (rows != own_rows)
		munmap((void *)rows, slot_size());
	else
		memset((void *)rows, 0, (1 + machine.gpus) * sizeof(stats_row));
	rows = own_rows;
}

void stats_add(enum counter counter, int gpu, int64_t amount)
{
	atomic_fetch_add_explicit(&rows[1 + gpu][counter], amount,
				  memory_order_relaxed);
}

void stats_set(enum counter counter, int gpu, uint64_t value)
{
	atomic_store_explicit(&rows[1 + gpu][counter], value,
			      memory_order_relaxed);
}

static uint64_t read_counter(stats_row *from, int counter, int gpu)
{
	uint64_t total = 0;

	if (gpu != NO_GPU)
		return from[1 + gpu][counter];
	for (unsigned row = 0; row <= machine.gpus; row++)
		total += from[row][counter];
	return total;
}

uint64_t stats_get(enum counter counter, int gpu)
{
	return read_counter(rows, counter, gpu);
}

static const char *counter_name(int counter)
{
	if (counter >= STAT_CALLS)
		return call_name(counter - STAT_CALLS);
	if (counter >= STAT_HARDWARE)
		return gpu_counter_name(counter - STAT_HARDWARE);
	return names[counter];
}

int stats_find(const char *name)
{
	if (!strncmp(name, CALL_PREFIX, strlen(CALL_PREFIX))) {
		int call = call_find(name + strlen(CALL_PREFIX));

		return call < 0 ? -1 : STAT_CALLS + call;
	}
	for (int counter = 0; counter < STAT_CALLS; counter++)
		if (!strcmp(counter_name(counter), name))
			return counter;
	return -1;
}

static int add_slot(int shared_fd, uint64_t slot, stats_row *sums)
{
	stats_row *from = map_shared(shared_fd, slot_size(), slot_offset(slot));

	if (from == MAP_FAILED)
		return -errno;
	for (unsigned row = 0; row <= machine.gpus; row++)
		for (int counter = 0; counter < STAT_COUNT; counter++)
			sums[row][counter] += from[row][counter];
	munmap((void *)from, slot_size());
	return 0;
}

static void print_report(stats_row *sums, uint64_t processes, FILE *out)
{
	fprintf(out, "{\n  \"version\": %d,\n  \"board\": \"%s\",\n",
		STATS_FORMAT_VERSION, machine.board->name);
	fprintf(out, "  \"processes\": %" PRIu64 ",\n", processes);
	for (int counter = 0; counter < STAT_COUNT; counter++)
		fprintf(out, "  \"%s%s\": %" PRIu64 ",\n",
			counter >= STAT_CALLS ? CALL_PREFIX : "",
			counter_name(counter),
			read_counter(sums, counter, NO_GPU));
	fputs("  \"gpus\": [", out);
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++) {
		fprintf(out, "%s\n    {\"gpu_id\": %" PRIu32, gpu ? "," : "",
			machine_gpu_id(gpu));
		for (int counter = 0; counter < STAT_CALLS; counter++)
			fprintf(out, ", \"%s\": %" PRIu64,
				counter_name(counter),
				read_counter(sums, counter, (int)gpu));
		fputc('}', out);
	}
	fputs("\n  ]\n}\n", out);
}

int stats_report(int shared_fd, FILE *out)
{
	stats_row *sums = calloc(1 + machine.gpus, sizeof(*sums));
	uint64_t slots = 0;
	int error = 0;

	if (!sums)
		return -ENOMEM;
	if (pread(shared_fd, &slots, sizeof(slots), 0) < 0)
		error = -errno;
	for (uint64_t slot = 0; slot < slots && !error; slot++)
		error = add_slot(shared_fd, slot, sums);
	if (!error)
		print_report(sums, slots, out);
	free((void *)sums);
	return error;
}
