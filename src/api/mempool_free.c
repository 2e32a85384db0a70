/*
 * Freeing memory in stream order. A free queues nothing, and only notes the
 * stream's position. That stream's later work is past the position already.
 * Another stream is past it once it has waited for it, or once it is reached.
 */
#include "api/mempool.h"
#include "api/release.h"
#include "api/stream/reuse.h"

#include <inttypes.h>

static struct kfdrt_mempool *pool_of(const struct kfdrt_extent *extent)
{
	return CONTAINER_OF(extent->segment->heap, struct kfdrt_mempool, heap);
}

void kfdrt_mempool_give_back(struct kfdrt_allocation *allocation)
{
	struct kfdrt_extent *extent = allocation->extent;
	struct kfdrt_mempool *pool = pool_of(extent);

	kfdrt_mempool_lock(pool);
	pool->values[KFDRT_MEMPOOL_USED] -=
		allocation->region.end - allocation->region.start;
	kfdrt_extent_move(extent, extent->list, extent->tick);
	if (!pool->gpu || pool->destroyed)
		kfdrt_mempool_shrink(pool, 0);
	kfdrt_mempool_unlock(pool);
}

/* Make an allocation from no pool a segment of the locked @pool. */
static int take_in(struct kfdrt_mempool *pool,
		   struct kfdrt_allocation *allocation)
{
	uint64_t size = allocation->region.end - allocation->region.start;

	allocation->extent = kfdrt_heap_add(&pool->heap, allocation,
					    allocation->region.start, size);
	if (!allocation->extent)
		return -ENOMEM;
	allocation->give_back = kfdrt_mempool_give_back;
	pool->values[KFDRT_MEMPOOL_USED] += size;
	return 0;
}

/* Have the release of a hidden allocation take effect at @point. */
static int defer_to(struct kfdrt_allocation *allocation,
		    struct kfdrt_point point)
{
	struct kfdrt_mempool *pool = allocation->extent
					     ? pool_of(allocation->extent)
					     : kfdrt_mempool_for_unpooled();
	struct kfdrt_free_list *list;
	int error;

	if (!pool)
		return kfdrt_fail_memory();
	kfdrt_mempool_lock(pool);
	list = kfdrt_heap_list(&pool->heap, point.timeline);
	error = !list		     ? -ENOMEM
		: allocation->extent ? 0
				     : take_in(pool, allocation);
	if (!error) {
		allocation->extent->list = list;
		allocation->extent->tick = point.tick;
	}
	kfdrt_mempool_unlock(pool);
	return error;
}

static int accept_pooled(const struct kfdrt_allocation *allocation,
			 uint64_t address)
{
	int error = kfdrt_accept_free(allocation, address);

	if (error || allocation->extent)
		return error;
	return kfdrt_fail(-EINVAL,
			  "%#" PRIx64
			  " is from no pool, so freeing it needs a stream",
			  address);
}

/* Hide the allocation at @address, and find the point at which it is free. */
static int begin_free(kfdrt_stream *stream, uint64_t address,
		      struct kfdrt_allocation **allocation,
		      struct kfdrt_point *point)
{
	int error;

	if (stream) {
		error = kfdrt_stream_timeline(stream, &point->timeline);
		if (!error)
			error = kfdrt_stream_position(stream, point);
		return error ? error
			     : kfdrt_allocation_hide(address, kfdrt_accept_free,
						     allocation);
	}
	if (kfdrt_is_shut())
		return kfdrt_fail_shut();
	error = kfdrt_allocation_hide(address, accept_pooled, allocation);
	if (error)
		return error;
	/* The work of its previous owner may be pending on that stream. */
	point->timeline = (*allocation)->extent->borrower;
	point->tick = kfdrt_timeline_position(point->timeline);
	return 0;
}

int kfdrt_free_async(kfdrt_stream *stream, void *pointer)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_allocation *allocation;
	struct kfdrt_point point;
	int error;

	if (!pointer)
		return 0;
	error = begin_free(stream, (uintptr_t)pointer, &allocation, &point);
	if (error)
		return error;
	error = defer_to(allocation, point);
	if (error)
		kfdrt_allocation_restore(allocation);
	else
		kfdrt_allocation_release(allocation);
	return error;
}
