/*
 * Memory pools. mempool.c creates and shrinks them, mempool_alloc.c and
 * mempool_free.c allocate and free, and memory/extents.h keeps their books.
 */
#ifndef KFDRT_API_MEMPOOL_H
#define KFDRT_API_MEMPOOL_H

#include "api/device/device.h"
#include "api/memory/extents.h"

#define MEMPOOL_ATTRIBUTES (KFDRT_MEMPOOL_USED_PEAK + 1)

struct kfdrt_mempool {
	struct kfdrt_object object;
	struct kfdrt_gpu *gpu; /* NULL in the pool for unpooled memory */
	uint64_t max_bytes;
	uint32_t flags;
	LIST_ENTRY(kfdrt_mempool) link;

	/* This lock guards the fields below. */
	struct kfdrt_inline_lock lock;
	/* The attributes, except RESERVED, which @heap counts. */
	uint64_t values[MEMPOOL_ATTRIBUTES];
	uint64_t peers; /* Bit i is set if GPU i maps the pool's memory. */
	bool destroyed;
	/* The next wait has to collect the pool's frees, or shrink it. */
	_Atomic bool unsettled;
	struct kfdrt_heap heap;
};

static inline bool
kfdrt_mempool_is_over_threshold(const struct kfdrt_mempool *pool)
{
	return pool->heap.reserved >
	       pool->values[KFDRT_MEMPOOL_RELEASE_THRESHOLD];
}

static inline bool kfdrt_mempool_is_dead(const struct kfdrt_mempool *pool)
{
	return pool->destroyed && !pool->heap.reserved;
}

static inline bool
kfdrt_mempool_needs_settling(const struct kfdrt_mempool *pool)
{
	if (!LIST_EMPTY(&pool->heap.pending))
		return kfdrt_mempool_is_over_threshold(pool) ||
		       !pool->values[KFDRT_MEMPOOL_REUSE_FINISHED];
	return kfdrt_mempool_is_dead(pool) ||
	       (kfdrt_mempool_is_over_threshold(pool) &&
		!TAILQ_EMPTY(&pool->heap.idle.queue));
}

/* Have the next wait visit @pool, which is locked. */
void kfdrt_mempool_unsettle(struct kfdrt_mempool *pool);

static inline void kfdrt_mempool_lock(struct kfdrt_mempool *pool)
{
	kfdrt_lock(&pool->lock, LOCK_MEMORY_POOL);
}

static inline void kfdrt_mempool_unlock(struct kfdrt_mempool *pool)
{
	if (!pool->unsettled && kfdrt_mempool_needs_settling(pool))
		kfdrt_mempool_unsettle(pool);
	kfdrt_unlock(&pool->lock);
}

/* Release the idle segments of a locked pool until it holds at most @keep
 * bytes, or has none left. */
void kfdrt_mempool_shrink(struct kfdrt_mempool *pool, uint64_t keep);

/* Release what every pool can spare, whatever its threshold. Hold no lock. */
void kfdrt_mempools_trim(void);

/*
 * Get the pool that holds memory from no pool between kfdrt_free_async() and
 * the moment when it is safe to release. Return: NULL if host memory is short.
 */
struct kfdrt_mempool *kfdrt_mempool_for_unpooled(void);

/*
 * Return a released allocation's extent to its pool. After kfdrt_free() the
 * extent goes back to the list that it came from, since the work of its
 * previous owner may still be pending.
 */
void kfdrt_mempool_give_back(struct kfdrt_allocation *allocation);

#endif
