/*
 * The address map: what the library knows of each range of memory. Lookups take
 * no lock, and a region's storage outlives it, so a stale one is safe to read.
 */
#ifndef KFDRT_API_MEMORY_REGION_H
#define KFDRT_API_MEMORY_REGION_H

#include "api/kfdrt.h"
#include "kfd/gpu.h"

#include <stdatomic.h>

#define REGION_CPU 0x01 /* the CPU can dereference it */
#define REGION_READ_ONLY 0x02 /* for the GPU */
#define REGION_LAZY 0x04 /* see lazy.h */
#define REGION_FAULTS 0x08 /* mapped by page faults, which only shaders take \
			    */

struct kfdrt_region {
	uint64_t start, end;
	_Atomic uint64_t mapped; /* bit i: GPU i can touch it. 0 if lazy. */
	uint32_t slot;
	uint8_t kind; /* enum kfdrt_memory_kind */
	uint8_t traits;
	int8_t owner; /* the GPU of device memory, else KFDRT_HOST */
};

/* The region that holds @address, or NULL. This is on every entry's path. */
const struct kfdrt_region *kfdrt_region_find(uint64_t address);

/* Map a region on one more GPU, for a peer copy. */
int kfdrt_region_map(const struct kfdrt_region *region, struct kfdrt_gpu *gpu);

/* Check that a range which starts in no region is the process's own memory,
 * rather than unmapped, freed, or running into device memory. -EINVAL if not.
 */
int kfdrt_pageable_check(uint64_t address, uint64_t size);

/* Words for a fault report: "4 bytes past a 64-byte device buffer at 0x...". */
void kfdrt_describe_address(uint64_t address, char *text, size_t size);

/* Visit the regions and the library's own buffers, for a dump. */
void kfdrt_each_range(void (*visit)(void *context, uint64_t start,
				    uint64_t size, int gpu, const char *kind),
		      void *context);

/*
 * Slots are small numbers, reused, one to each region and prepared batch. A
 * stream notes by slot when it last touched each.
 */
int kfdrt_slot_take(uint32_t *slot);
void kfdrt_slot_give(uint32_t slot);

/* Device memory for a module: executable, and a region of its own that
 * kfdrt_free() refuses. Releasing it waits as kfdrt_free() does. */
int kfdrt_alloc_code(struct kfdrt_gpu *gpu, size_t size, size_t alignment,
		     void **pointer);
void kfdrt_free_code(void *pointer);

/* Called once for each GPU that is opened, unless it fails. */
int kfdrt_memory_attach(struct kfdrt_gpu *gpu);

/* Release everything. No stream is left by now. */
void kfdrt_memory_close(void);
void kfdrt_memory_after_fork(void);

#endif
