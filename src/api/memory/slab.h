/*
 * Small allocations as equal blocks of a shared buffer object. That spares them
 * two ioctls and a mapping each, and keeps them in one huge GPU page.
 * Thread-safe.
 */
#ifndef KFDRT_API_MEMORY_SLAB_H
#define KFDRT_API_MEMORY_SLAB_H

#include "api/memory/record.h"

#define SLAB_MIN_BLOCK 256
#define SLAB_MAX_BLOCK (512 * KIB)

/* The size of the block that serves @size bytes: whole pages, beyond one. */
uint32_t kfdrt_slab_block_bytes(uint64_t size);

/* Give @record a slab, block and object. @flags are an object's. */
int kfdrt_slab_take(struct kfdrt_gpu *gpu, uint32_t block_bytes, uint32_t flags,
		    const char *purpose, struct kfdrt_record *record);
void kfdrt_slab_give(struct kfdrt_slab *slab, uint32_t block);

/* Every block has been given back by now. */
void kfdrt_slabs_close(void);
void kfdrt_slabs_after_fork(void);

#endif
