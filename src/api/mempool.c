/* Creating, configuring, shrinking and destroying memory pools. */
#include "api/mempool.h"

#include "api/stream/reuse.h"
#include "base/fork.h"

#include <stdlib.h>

static struct {
	pthread_mutex_t lock;
	LIST_HEAD(, kfdrt_mempool) all;
	_Atomic size_t unsettled;

	struct kfdrt_mempool *_Atomic unpooled;
} pools KFDRT_PER_PROCESS;

/* ---- Shrinking ---- */

void kfdrt_mempool_unsettle(struct kfdrt_mempool *pool)
{
	pool->unsettled = true;
	pools.unsettled++;
}

void kfdrt_mempool_shrink(struct kfdrt_mempool *pool, uint64_t keep)
{
	kfdrt_heap_collect(&pool->heap);
	kfdrt_heap_shrink(&pool->heap, keep);
}

/* Shrink the pools to their thresholds or, with @fully, as far as they go. */
static void settle_pools(bool fully)
{
	struct kfdrt_mempool *next;

	kfdrt_lock(&pools.lock, LOCK_MEMORY_POOLS);
	for (struct kfdrt_mempool *pool = LIST_FIRST(&pools.all); pool;
	     pool = next) {
		next = LIST_NEXT(pool, link);
		if (!fully && !pool->unsettled)
			continue;
		kfdrt_mempool_lock(pool);
		kfdrt_mempool_shrink(
			pool,
			fully ? 0
			      : pool->values[KFDRT_MEMPOOL_RELEASE_THRESHOLD]);
		if (pool->unsettled && !kfdrt_mempool_needs_settling(pool)) {
			pool->unsettled = false;
			pools.unsettled--;
		}
		bool dead = kfdrt_mempool_is_dead(pool);

		kfdrt_mempool_unlock(pool);
		if (dead)
			kfdrt_object_destroy(&pool->object);
	}
	kfdrt_unlock(&pools.lock);
}

static void settle_after_wait(void)
{
	if (pools.unsettled)
		settle_pools(false);
}

void kfdrt_mempools_trim(void)
{
	settle_pools(true);
}

/* ---- Creating, configuring and destroying ---- */

/* The caller holds the lock of all pools, or is the last close. */
static void release(struct kfdrt_object *object)
{
	struct kfdrt_mempool *pool = (struct kfdrt_mempool *)object;

	if (pool == pools.unpooled)
		pools.unpooled = NULL;
	pools.unsettled -= pool->unsettled;
	LIST_REMOVE(pool, link);
	kfdrt_heap_finish(&pool->heap);
	free(pool);
}

/* Hold the lock of all pools. */
static struct kfdrt_mempool *add_pool(struct kfdrt_gpu *gpu, uint64_t max_bytes,
				      uint32_t flags)
{
	struct kfdrt_mempool *pool = calloc(1, sizeof(*pool));

	if (!pool)
		return NULL;
	pool->gpu = gpu;
	pool->flags = flags;
	pool->max_bytes = max_bytes ? max_bytes : UINT64_MAX;
	for (int i = 0; i <= KFDRT_MEMPOOL_REUSE_BY_WAITING; i++)
		pool->values[i] = 1;
	kfdrt_heap_init(&pool->heap);
	kfdrt_object_add(&pool->object, release);
	LIST_INSERT_HEAD(&pools.all, pool, link);
	kfdrt_mempool_listener = settle_after_wait;
	return pool;
}

struct kfdrt_mempool *kfdrt_mempool_for_unpooled(void)
{
	kfdrt_lock(&pools.lock, LOCK_MEMORY_POOLS);
	if (!pools.unpooled)
		pools.unpooled = add_pool(NULL, 0, 0);
	kfdrt_unlock(&pools.lock);
	return pools.unpooled;
}

int kfdrt_mempool_create(kfdrt_device *device, size_t max_bytes, uint32_t flags,
			 kfdrt_mempool **pool)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(device, "device");

	if (!error)
		error = kfdrt_check_flags(flags, KFDRT_ALLOC_SHAREABLE);
	if (error)
		return error;
	if (!pool)
		return kfdrt_fail_null("pool");
	kfdrt_lock(&pools.lock, LOCK_MEMORY_POOLS);
	*pool = add_pool(device->gpu, max_bytes, flags);
	kfdrt_unlock(&pools.lock);
	return *pool ? 0 : kfdrt_fail_memory();
}

void kfdrt_mempool_destroy(kfdrt_mempool *pool)
{
	KFDRT_KEEP_OPEN;

	if (!kfdrt_is_live(pool))
		return;
	kfdrt_mempool_lock(pool);
	pool->destroyed = true;
	pool->values[KFDRT_MEMPOOL_RELEASE_THRESHOLD] = 0;
	kfdrt_mempool_unlock(pool);
	settle_after_wait();
}

static int check_attribute(const struct kfdrt_mempool *pool,
			   enum kfdrt_mempool_attribute attribute)
{
	if ((unsigned int)attribute >= MEMPOOL_ATTRIBUTES)
		return kfdrt_fail(-EINVAL, "a pool has no attribute %d",
				  (int)attribute);
	return kfdrt_check_handle(pool, "pool");
}

int kfdrt_mempool_get(kfdrt_mempool *pool,
		      enum kfdrt_mempool_attribute attribute, uint64_t *value)
{
	KFDRT_KEEP_OPEN;
	int error = value ? check_attribute(pool, attribute)
			  : kfdrt_fail_null("value");

	if (error)
		return error;
	kfdrt_mempool_lock(pool);
	*value = attribute == KFDRT_MEMPOOL_RESERVED ? pool->heap.reserved
						     : pool->values[attribute];
	kfdrt_mempool_unlock(pool);
	return 0;
}

int kfdrt_mempool_set(kfdrt_mempool *pool,
		      enum kfdrt_mempool_attribute attribute, uint64_t value)
{
	KFDRT_KEEP_OPEN;
	int error = check_attribute(pool, attribute);

	if (error)
		return error;
	if (attribute == KFDRT_MEMPOOL_RESERVED ||
	    attribute == KFDRT_MEMPOOL_USED)
		return kfdrt_fail(-EINVAL,
				  "a pool's current size cannot be set");
	if (attribute < KFDRT_MEMPOOL_RELEASE_THRESHOLD && value > 1)
		return kfdrt_fail(-EINVAL, "a rule of reuse is 0 or 1");
	if (attribute > KFDRT_MEMPOOL_RELEASE_THRESHOLD && value)
		return kfdrt_fail(-EINVAL, "a peak can only be reset to 0");
	kfdrt_mempool_lock(pool);
	pool->values[attribute] = value;
	kfdrt_mempool_unlock(pool);
	return 0;
}

int kfdrt_mempool_trim(kfdrt_mempool *pool, size_t keep_bytes)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(pool, "pool");

	if (error)
		return error;
	kfdrt_mempool_lock(pool);
	kfdrt_mempool_shrink(pool, keep_bytes);
	kfdrt_mempool_unlock(pool);
	return 0;
}

static int share_segment(struct kfdrt_segment *segment, struct kfdrt_gpu *gpu)
{
	int error = kfdrt_region_map(&segment->backing->region, gpu);

	for (struct kfdrt_extent *extent = &segment->first; extent && !error;
	     extent = extent->above)
		if (extent->allocation)
			error = kfdrt_region_map(&extent->allocation->region,
						 gpu);
	return error;
}

int kfdrt_mempool_enable_peer(kfdrt_mempool *pool, kfdrt_device *device)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(pool, "pool");
	struct kfdrt_segment *segment;

	if (!error)
		error = kfdrt_check_handle(device, "device");
	if (error)
		return error;
	if (!kfdrt_gpu_reaches(device->gpu, pool->gpu))
		return kfdrt_fail(-ENOTSUP,
				  "GPU %d has no link to this pool of GPU %d",
				  device->gpu->index, pool->gpu->index);
	kfdrt_mempool_lock(pool);
	LIST_FOREACH(segment, &pool->heap.segments, link)
		if (!error)
			error = share_segment(segment, device->gpu);
	if (!error)
		pool->peers |= bit_u64(device->gpu->index);
	kfdrt_mempool_unlock(pool);
	return error;
}
