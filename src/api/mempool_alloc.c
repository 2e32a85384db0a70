/* Allocating from a memory pool: finding memory that is safe for the stream to
 * reuse, and growing the pool if there is none. */
#include "api/mempool.h"
#include "api/stream/reuse.h"
#include "base/options.h"
#include "kfd/cause.h"
#include "queues/scratch.h"

#include <inttypes.h>

/* A request does not use an empty segment that is over this many times its
 * size, since it would keep the whole segment from being released. */
#define OVERSIZE_RATIO 32

/* One call of kfdrt_alloc_async(). */
struct request {
	struct kfdrt_mempool *pool;
	kfdrt_stream *stream;
	struct kfdrt_free_list *own; /* the stream's free list */
	uint64_t size; /* rounded up */
	bool last_resort; /* The pool could not grow in the usual way. */
	struct kfdrt_extent *found;
};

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
	    kfdrt_mempool_is_over_threshold(request->pool) &&
	    !request->last_resort)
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

/* Take over the extents of @list up to @tick, for which the stream has queued a
 * wait, until one fits. */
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

/* Choose another stream's list to take from, if possible one that has a fit.
 * Return: NULL if there is none. */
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
	/* Bound the loop, so that other threads' frees cannot keep it going. */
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

		kfdrt_mempool_unlock(pool);
		int error = kfdrt_stream_follow(request->stream, point);

		kfdrt_mempool_lock(pool);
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

/* The pool could not grow, so try ever costlier ways of finding memory. It is
 * unlocked while other pools are trimmed. */
static int make_room(struct request *request)
{
	struct kfdrt_mempool *pool = request->pool;
	int error;

	request->last_resort = true;
	if (find_safe(request))
		return 0;
	kfdrt_mempool_shrink(pool, 0);
	if (request->size <= pool->max_bytes - pool->heap.reserved) {
		kfdrt_mempool_unlock(pool);
		kfdrt_mempools_trim();
		kfdrt_slabs_trim();
		kfdrt_scratch_trim();
		kfdrt_mempool_lock(pool);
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
				pool->peers, extent, kfdrt_mempool_give_back,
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
	kfdrt_mempool_lock(pool);
	request.own = kfdrt_heap_list(&pool->heap, timeline);
	error = request.own ? lend(&request, size, pointer) : -ENOMEM;
	kfdrt_mempool_unlock(pool);
	return error;
}
