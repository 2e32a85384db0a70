/*
 * A slab is a buffer object that is cut into equal blocks for small
 * allocations. That saves each of them two ioctls and a mapping, and keeps them
 * in one huge GPU page. Thread-safe.
 */
#ifndef KFDRT_API_MEMORY_SLAB_H
#define KFDRT_API_MEMORY_SLAB_H

#include "base/lock.h"
#include "base/util.h"
#include "kfd/bo.h"

#define SLAB_MIN_BLOCK 256
#define SLAB_MAX_BLOCK (512 * KIB)

/* A block of a slab or, if @slab is NULL, a whole buffer object or nothing. */
struct kfdrt_block {
	struct kfdrt_bo *object;
	struct kfdrt_slab *slab;
	uint32_t offset;
};

static inline uint64_t kfdrt_block_address(const struct kfdrt_block *block)
{
	return (uintptr_t)block->object->buffer.address + block->offset;
}

/* The size of the block for an allocation of @size bytes. Above one page, it is
 * whole pages. */
uint64_t kfdrt_slab_block_bytes(uint64_t size);

/* Take a block from a slab whose buffer object has @flags. */
int kfdrt_slab_take(struct kfdrt_gpu *gpu, uint32_t block_bytes, uint32_t flags,
		    const char *purpose, struct kfdrt_block *block);
void kfdrt_block_free(const struct kfdrt_block *block);

/* Free the slabs that are empty. */
void kfdrt_slabs_trim(void);

/* Free the slabs' bookkeeping. Every slab has to have been freed. */
void kfdrt_slabs_close(void);

#endif
