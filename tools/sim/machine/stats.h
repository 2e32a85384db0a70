/*
 * Counters. Each process has its own, from zero, in a slot of the shared file
 * if --stats was given; the launcher sums the slots.
 */
#ifndef KFDSIM_MACHINE_STATS_H
#define KFDSIM_MACHINE_STATS_H

#include "gpu/gpu.h"
#include "machine/calls.h"

#define NO_GPU (-1)

enum counter {
	STAT_IOCTLS,
	STAT_DRM_IOCTLS,
	STAT_REFUSALS,
	STAT_INJECTED_ERRORS,
	STAT_VRAM_ALLOCS,
	STAT_GTT_ALLOCS,
	STAT_USERPTR_ALLOCS,
	STAT_MAPS,
	STAT_AQL_QUEUES,
	STAT_SDMA_QUEUES,
	STAT_EVENT_SLEEPS,
	STAT_SVM_CALLS,
	STAT_SVM_PREFETCHED_BYTES,
	STAT_SVM_MIGRATED_BYTES,
	STAT_EVICTIONS,
	STAT_RESETS,
	STAT_LIVE_QUEUES,
	STAT_LIVE_HIGH_QUEUES,
	STAT_LIVE_LOW_QUEUES,
	STAT_LIVE_MASKED_UNITS,
	STAT_LIVE_BUFFERS,
	STAT_LIVE_MAPPINGS,
	STAT_LIVE_CPU_MAPPINGS,
	STAT_LIVE_EVENTS,
	STAT_LIVE_VRAM_BYTES,
	STAT_LIVE_GTT_BYTES,
	STAT_LIVE_USERPTR_BYTES,
	STAT_PEAK_USERPTR_BYTES,
	STAT_LIVE_SVM_BYTES,
	STAT_LIVE_SVM_MAPPED_BYTES,
	STAT_HARDWARE, /* One for each enum gpu_counter. */
	STAT_CALLS = STAT_HARDWARE + GPU_COUNTERS, /* One for each enum call. */
	STAT_COUNT = STAT_CALLS + CALL_COUNT,
};

/** Move this process's counters into the shared file. */
void stats_share(int shared_fd);

/** After fork(): start again from zero. */
void stats_forget(void);

/* @gpu may be NO_GPU, for what belongs to none. */
void stats_add(enum counter counter, int gpu, int64_t amount);
void stats_set(enum counter counter, int gpu, uint64_t value);

/** Here NO_GPU asks for the total. */
uint64_t stats_get(enum counter counter, int gpu);

/** Return: the counter, or -1. */
int stats_find(const char *name);

/** Write the sums of all processes as JSON. Return: 0, or -errno. */
int stats_report(int shared_fd, FILE *out);

#endif
