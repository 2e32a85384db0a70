/*
 * The library's own recording of a batch of mapped linear copies, or of a block
 * copy, with no KFD beneath it: an MI300X's profile, and memory that the
 * program provides. Every function here exits if it fails.
 */
#ifndef KFDRT_TESTS_BENCH_PLANNER_H
#define KFDRT_TESTS_BENCH_PLANNER_H

#include <stdbool.h>

#include "kernels/builtin.h"

struct kfdrt_blocks;

/* A batch as kfdrt_copy_arrays() takes it. */
struct lists {
	void **dsts, **srcs;
	size_t *sizes;
	size_t count;
};

/* A table's upload, and the batch. */
#define PLANNER_MAX_BLITS 2

/**
 * @allocate gives device or pinned memory for tables, which is never freed.
 * Unless the CPU can write the former, a shader uploads large tables.
 */
void planner_open(void *(*allocate)(bool on_device, size_t size),
		  bool cpu_writes_device);

/** Make the address map hold these two device buffers of @size, and no other.
 */
void planner_map(uint64_t dst, uint64_t src, uint64_t size);

/** Add a device or pinned buffer to the map, until the next planner_map(). */
void planner_map_more(uint64_t start, uint64_t size, bool on_device);

/** Record a batch. Return: how many @blits run it, one after the other. */
size_t planner_record(struct lists lists,
		      struct kfdrt_blit blits[PLANNER_MAX_BLITS]);

/** Likewise for a block copy. */
size_t planner_record_blocks(const struct kfdrt_blocks *blocks,
			     struct kfdrt_blit blits[PLANNER_MAX_BLITS]);

/** Only check a batch's entries. */
void planner_check(struct lists lists);

/** All that was recorded has run, so its tables may be reused. */
void planner_reset(void);

#endif
