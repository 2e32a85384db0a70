/*
 * Memory pools: which memory a stream may have, and when a pool grows and
 * shrinks. memory/extents.h keeps the books.
 *
 * Freeing queues nothing. It only notes the stream's position, which the stream
 * itself is past by definition, and others are once they have waited for it or
 * it has been reached.
 */
#include "api/mempool.h"

#include "api/device/device.h"
#include "api/memory/extents.h"
#include "api/release.h"
#include "api/stream/reuse.h"
#include "base/fork.h"
#include "base/options.h"
#include "kfd/cause.h"
#include "queues/scratch.h"

#include <inttypes.h>
#include <stdlib.h>

#define ATTRIBUTES (KFDRT_MEMPOOL_USED_PEAK + 1)

/* A request leaves alone an empty segment that is this many times its size, as
 * it would keep the whole of it from being released. */
#define OVERSIZE_RATIO 32

struct kfdrt_mempool {
	struct kfdrt_object object;
	struct kfdrt_gpu *gpu;
	uint64_t max_bytes;
	uint32_t flags;
	LIST_ENTRY(kfdrt_mempool) link;

	/* It guards the rest. */
	struct kfdrt_inline_lock lock;
	uint64_t values[ATTRIBUTES]; /* but the heap counts what is reserved */
	uint64_t peers;
	bool destroyed;
	_Atomic bool unsettled; /* a wait may find something to do for it */
	struct kfdrt_heap heap;
};

static struct {
	pthread_mutex_t lock;
	LIST_HEAD(, kfdrt_mempool) all;
	_Atomic size_t unsettled;
	/* It takes in memory from no pool that is freed in stream order, and
	 * holds it only until that is safe to release. */
	struct kfdrt_mempool *_Atomic strays;
} pools KFDRT_PER_PROCESS;

/* One call of kfdrt_alloc_async(). */
struct request {
	struct kfdrt_mempool *pool;
	kfdrt_stream *stream;
	struct kfdrt_free_list *own; /* the stream's */
	uint64_t size; /* rounded up */
	bool last_resort; /* the pool cannot grow */
	struct kfdrt_extent *found;
};

/* ---- Locking and shrinking ---- */

static bool is_over_threshold(const struct kfdrt_mempool *pool)
{
	return pool->heap.reserved >
	       pool->values[KFDRT_MEMPOOL_RELEASE_THRESHOLD];
}

static bool is_dead(const struct kfdrt_mempool *pool)
{
	return pool->destroyed && !pool->heap.reserved;
}

static bool needs_settling(const struct kfdrt_mempool *pool)
{
	if (!LIST_EMPTY(&pool->heap.pending))
		return is_over_threshold(pool) ||
		       !pool->values[KFDRT_MEMPOOL_REUSE_FINISHED];
	return is_dead(pool) || (is_over_threshold(pool) &&
				 !TAILQ_EMPTY(&pool->heap.idle.queue));
}

static void lock_pool(struct kfdrt_mempool *pool)
{
	kfdrt_lock(&pool->lock, LOCK_MEMORY_POOL);
}

static void unlock_pool(struct kfdrt_mempool *pool)
{
	if (!pool->unsettled && needs_settling(pool)) {
		pool->unsettled = true;
		pools.unsettled++;
	}
	kfdrt_unlock(&pool->lock);
}

static void shrink(struct kfdrt_mempool *pool, uint64_t keep)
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
		lock_pool(pool);
		shrink(pool,
		       fully ? 0
			     : pool->values[KFDRT_MEMPOOL_RELEASE_THRESHOLD]);
		if (pool->unsettled && !needs_settling(pool)) {
			pool->unsettled = false;
			pools.unsettled--;
		}
		bool dead = is_dead(pool);

		unlock_pool(pool);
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

/* ---- The life of a pool ---- */

/* The caller holds the lock of all pools, or is the last close. */
static void release(struct kfdrt_object *object)
{
	struct kfdrt_mempool *pool = (struct kfdrt_mempool *)object;

	if (pool == pools.strays)
		pools.strays = NULL;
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
	lock_pool(pool);
	pool->destroyed = true;
	pool->values[KFDRT_MEMPOOL_RELEASE_THRESHOLD] = 0;
	unlock_pool(pool);
	settle_after_wait();
}

static int check_attribute(const struct kfdrt_mempool *pool,
			   enum kfdrt_mempool_attribute attribute)
{
	if ((unsigned int)attribute >= ATTRIBUTES)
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
	lock_pool(pool);
	*value = attribute == KFDRT_MEMPOOL_RESERVED ? pool->heap.reserved
						     : pool->values[attribute];
	unlock_pool(pool);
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
	lock_pool(pool);
	pool->values[attribute] = value;
	unlock_pool(pool);
	return 0;
}

int kfdrt_mempool_trim(kfdrt_mempool *pool, size_t keep_bytes)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(pool, "pool");

	if (error)
		return error;
	lock_pool(pool);
	shrink(pool, keep_bytes);
	unlock_pool(pool);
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
	lock_pool(pool);
	LIST_FOREACH(segment, &pool->heap.segments, link)
		if (!error)
			error = share_segment(segment, device->gpu);
	if (!error)
		pool->peers |= bit_u64(device->gpu->index);
	unlock_pool(pool);
	return error;
}

/* ---- Freeing ---- */

static struct kfdrt_mempool *pool_of(const struct kfdrt_extent *extent)
{
	return CONTAINER_OF(extent->segment->heap, struct kfdrt_mempool, heap);
}

/*
 * Every release of a pool's memory ends here. After kfdrt_free() the extent
 * goes back where it came from, since the work of its previous owner may still
 * be pending.
 */
static void give_back(struct kfdrt_allocation *allocation)
{
	struct kfdrt_extent *extent = allocation->extent;
	struct kfdrt_mempool *pool = pool_of(extent);

	lock_pool(pool);
	pool->values[KFDRT_MEMPOOL_USED] -=
		allocation->region.end - allocation->region.start;
	kfdrt_extent_move(extent, extent->list, extent->tick);
	if (pool == pools.strays || pool->destroyed)
		shrink(pool, 0);
	unlock_pool(pool);
}

static struct kfdrt_mempool *pool_for_strays(void)
{
	kfdrt_lock(&pools.lock, LOCK_MEMORY_POOLS);
	if (!pools.strays)
		pools.strays = add_pool(NULL, 0, 0);
	kfdrt_unlock(&pools.lock);
	return pools.strays;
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
	allocation->give_back = give_back;
	pool->values[KFDRT_MEMPOOL_USED] += size;
	return 0;
}

/* Have the release of a hidden allocation take effect at @point. */
static int defer_to(struct kfdrt_allocation *allocation,
		    struct kfdrt_point point)
{
	struct kfdrt_mempool *pool = allocation->extent
					     ? pool_of(allocation->extent)
					     : pool_for_strays();
	struct kfdrt_free_list *list;
	int error;

	if (!pool)
		return kfdrt_fail_memory();
	lock_pool(pool);
	list = kfdrt_heap_list(&pool->heap, point.timeline);
	error = !list		     ? -ENOMEM
		: allocation->extent ? 0
				     : take_in(pool, allocation);
	if (!error) {
		allocation->extent->list = list;
		allocation->extent->tick = point.tick;
	}
	unlock_pool(pool);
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

/* ---- Finding memory. Each of these says whether it has found some. ---- */

static struct kfdrt_extent *fit_in(const struct request *request,
				   const struct kfdrt_free_list *list)
{
	struct kfdrt_extent *extent = kfdrt_best_fit(list, request->size);

	if (!extent || extent->size == request->size)
		return extent;
	/* An allocation has to end where its segment's guard page begins. */
	if (kfdrt_option(OPTION_GUARD))
		return NULL;
	if (kfdrt_extent_is_whole(extent) && extent->size > KFD_HUGE_PAGE &&
	    extent->size / OVERSIZE_RATIO > request->size &&
	    is_over_threshold(request->pool) && !request->last_resort)
		return NULL;
	return extent;
}

static bool find_safe(struct request *request)
{
	struct kfdrt_extent *own = fit_in(request, request->own);
	struct kfdrt_extent *idle = fit_in(request, &request->pool->heap.idle);

	request->found = own && (!idle || own->size <= idle->size) ? own : idle;
	return request->found;
}

static bool find_finished(struct request *request)
{
	if (!request->pool->values[KFDRT_MEMPOOL_REUSE_FINISHED])
		return false;
	kfdrt_heap_collect(&request->pool->heap);
	return find_safe(request);
}

/* Move to the stream's own list an extent that is safe for its later work. */
static bool adopt(struct request *request, struct kfdrt_extent *extent)
{
	struct kfdrt_free_list *own = request->own;

	extent = kfdrt_extent_move(extent, own,
				   kfdrt_timeline_position(own->timeline));
	return extent->size >= request->size && find_safe(request);
}

/* The stream has queued a wait for @tick of @list's stream. */
static bool find_before(struct request *request, struct kfdrt_free_list *list,
			uint64_t tick)
{
	struct kfdrt_extent *oldest;

	while ((oldest = TAILQ_FIRST(&list->queue)) && oldest->tick <= tick)
		if (adopt(request, oldest))
			return true;
	return false;
}

static bool find_awaited(struct request *request)
{
	struct kfdrt_point awaited[KFDRT_AWAITED_POINTS];

	if (!request->pool->values[KFDRT_MEMPOOL_REUSE_AWAITED])
		return false;
	kfdrt_stream_awaited(request->stream, awaited);
	for (size_t i = 0; i < ARRAY_SIZE(awaited) && awaited[i].timeline;
	     i++) {
		struct kfdrt_free_list *list = kfdrt_heap_list(
			&request->pool->heap, awaited[i].timeline);

		if (list && find_before(request, list, awaited[i].tick))
			return true;
	}
	return false;
}

static uint64_t own_bytes(const struct request *request,
			  const struct kfdrt_extent *extent)
{
	return extent && extent->vacant && extent->list == request->own
		       ? extent->size
		       : 0;
}

/* What the stream has freed may be enough together with idle memory beside it.
 * The largest idle extent is the likeliest to be the rest of its segment. */
static bool find_joined(struct request *request)
{
	struct kfdrt_extent *idle =
		kfdrt_largest_extent(&request->pool->heap.idle);

	return idle && idle->size < request->size &&
	       own_bytes(request, idle->below) + idle->size +
			       own_bytes(request, idle->above) >=
		       request->size &&
	       adopt(request, idle);
}

/* ---- Growing, and what is left to do when that fails ---- */

static int grow(struct request *request)
{
	struct kfdrt_mempool *pool = request->pool;
	uint64_t room = pool->max_bytes - pool->heap.reserved;
	uint64_t size = request->size, start;
	struct kfdrt_allocation *backing;
	struct kfdrt_extent *extent;
	int error;

	if (size > room)
		return kfdrt_fail(-ENOMEM,
				  "the pool is limited to %" PRIu64 " bytes",
				  pool->max_bytes);
	if (!kfdrt_option(OPTION_GUARD) && !request->last_resort)
		size = min_u64(align_up(size, KFD_HUGE_PAGE),
			       align_down(room, SLAB_MIN_BLOCK));
	error = kfdrt_alloc_backing(pool->gpu, size, pool->flags, &backing,
				    &start);
	if (error)
		return error;
	extent = kfdrt_heap_add(&pool->heap, backing, start, size);
	if (!extent) {
		kfdrt_allocation_destroy(backing);
		return -ENOMEM;
	}
	request->found = kfdrt_extent_move(extent, &pool->heap.idle, 0);
	return 0;
}

/* Another stream's list, if possible one that has enough by itself; or NULL. */
static struct kfdrt_free_list *choose_donor(const struct request *request)
{
	struct kfdrt_free_list *list, *any = NULL;

	LIST_FOREACH(list, &request->pool->heap.pending, among_pending) {
		if (list == request->own)
			continue;
		if (fit_in(request, list))
			return list;
		any = list;
	}
	return any;
}

/* Make the stream wait for others, one by one, and take what they have freed.
 * The pool is unlocked while a wait is queued. */
static bool find_by_waiting(struct request *request)
{
	struct kfdrt_mempool *pool = request->pool;
	struct kfdrt_free_list *list;
	size_t turns = 0;

	if (!pool->values[KFDRT_MEMPOOL_REUSE_BY_WAITING])
		return false;
	/* Other threads' frees must not keep this going. */
	LIST_FOREACH(list, &pool->heap.pending, among_pending)
		turns++;
	while (turns-- && (list = choose_donor(request))) {
		const struct kfdrt_extent *fit = fit_in(request, list);
		struct kfdrt_point point = {
			list->timeline,
			(fit ? fit
			     : TAILQ_LAST(&list->queue, kfdrt_extent_queue))
				->tick
		};

		unlock_pool(pool);
		int error = kfdrt_stream_follow(request->stream, point);

		lock_pool(pool);
		if (error)
			return false;
		if (find_before(request, list, point.tick) ||
		    find_safe(request))
			return true;
	}
	return false;
}

static bool find_anywhere(struct request *request)
{
	struct kfdrt_mempool *pool = request->pool;

	if (pool->heap.reserved - pool->values[KFDRT_MEMPOOL_USED] <
	    request->size)
		return false;
	while (pool->heap.idle.tree)
		if (adopt(request, pool->heap.idle.tree))
			return true;
	return find_by_waiting(request);
}

/* Try ever costlier ways. The pool is unlocked while others are trimmed. */
static int make_room(struct request *request)
{
	struct kfdrt_mempool *pool = request->pool;
	int error;

	request->last_resort = true;
	if (find_safe(request))
		return 0;
	shrink(pool, 0);
	if (request->size <= pool->max_bytes - pool->heap.reserved) {
		unlock_pool(pool);
		kfdrt_mempools_trim();
		kfdrt_slabs_trim();
		kfdrt_scratch_trim();
		lock_pool(pool);
	}
	error = find_safe(request) ? 0 : grow(request);
	if (error != -ENOMEM)
		return error;
	if (find_anywhere(request))
		return 0;
	return kfdrt_fail(error,
			  "no room for %" PRIu64
			  " bytes in a pool that holds %" PRIu64
			  ", of which %" PRIu64 " are allocated: %s",
			  request->size, pool->heap.reserved,
			  pool->values[KFDRT_MEMPOOL_USED], kfdrt_error_text());
}

static __attribute__((noinline)) int find_or_grow(struct request *request)
{
	struct kfdrt_saved_cause saved;
	int error;

	if (find_finished(request) || find_awaited(request) ||
	    find_joined(request))
		return 0;
	kfdrt_save_cause(&saved);
	error = grow(request);
	return kfdrt_restore_cause(&saved, error == -ENOMEM ? make_room(request)
							    : error);
}

/* ---- Allocating ---- */

static void raise_peak(uint64_t *peak, uint64_t value)
{
	*peak = max_u64(*peak, value);
}

/* Put an allocation of @size bytes in the address map for a lent extent. */
static int show(struct kfdrt_mempool *pool, struct kfdrt_extent *extent,
		uint64_t size)
{
	struct kfdrt_allocation *kept = extent->allocation;

	if (kept && kept->region.end == extent->start + size) {
		kfdrt_allocation_renew(kept);
		return 0;
	}
	kfdrt_extent_forget(extent);
	return kfdrt_alloc_part(extent->segment->backing, extent->start, size,
				pool->peers, extent, give_back,
				&extent->allocation);
}

static int lend(struct request *request, uint64_t size, void **pointer)
{
	struct kfdrt_mempool *pool = request->pool;
	int error = likely(find_safe(request)) ? 0 : find_or_grow(request);
	struct kfdrt_extent *extent = request->found;

	if (!error)
		error = kfdrt_extent_take(extent, request->size);
	if (error)
		return error;
	error = show(pool, extent, size);
	if (error) {
		kfdrt_extent_move(extent, extent->list, extent->tick);
		return error;
	}
	extent->borrower = request->own->timeline;
	pool->values[KFDRT_MEMPOOL_USED] += size;
	raise_peak(&pool->values[KFDRT_MEMPOOL_USED_PEAK],
		   pool->values[KFDRT_MEMPOOL_USED]);
	raise_peak(&pool->values[KFDRT_MEMPOOL_RESERVED_PEAK],
		   pool->heap.reserved);
	*pointer = (void *)extent->start;
	return 0;
}

/* Unlike a free, this may not be called during the last close, so it need not
 * keep the library open. */
int kfdrt_alloc_async(kfdrt_stream *stream, kfdrt_mempool *pool, size_t size,
		      void **pointer)
{
	struct request request = { pool, stream,
				   .size = align_up(size, SLAB_MIN_BLOCK) };
	struct kfdrt_timeline *timeline;
	int error;

	if (!pointer)
		return kfdrt_fail_null("the place for the pointer");
	*pointer = NULL;
	error = kfdrt_check_handle(pool, "pool");
	if (!error)
		error = kfdrt_stream_timeline(stream, &timeline);
	if (error)
		return error;
	if (!size || size >= KFD_ADDRESS_LIMIT)
		return kfdrt_fail(size ? -ENOMEM : -EINVAL,
				  "cannot allocate %zu bytes", size);
	lock_pool(pool);
	request.own = kfdrt_heap_list(&pool->heap, timeline);
	error = request.own ? lend(&request, size, pointer) : -ENOMEM;
	unlock_pool(pool);
	return error;
}
