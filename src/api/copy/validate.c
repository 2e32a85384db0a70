/*
 * Validating a linear batch's entries with few lookups. Real batches stay in
 * one pair of regions for long, or cycle through the same pairs, such as a KV
 * cache's layers. So a "trail" remembers each pair as a "stop", in the order in
 * which they came. Each entry is expected at the same stop as the entry before,
 * or at the next stop.
 *
 * Reading a long list costs more than all the rest, so the same pass writes the
 * table of a batch whose entries are of one size.
 */
#include "api/copy/validate_vector.h"

#define TRAIL_STOPS 256
/*
 * A scattered batch misses the cache three times in each lookup, one miss after
 * the other. Looking up this many entries in stages makes the misses overlap.
 */
#define AHEAD 32
/*
 * How many entries are checked one by one before the vector loop is tried
 * again: the first if its last try took some entries, and the second if it took
 * none.
 */
#define AFTER_ALIKE 4
#define AFTER_UNLIKE 64

struct trail {
	const struct kfdrt_request *request;
	struct kfdrt_user *user;
	int gpu;
	unsigned int links;
	enum kfdrt_link first_link;
	size_t stride; /* from one entry's stop to the next one's: 0 or 1 */
	size_t frontier; /* the entry after the last that was looked up */
	size_t count;
	struct kfdrt_stop stops[TRAIL_STOPS + 1]; /* stops[count] is empty */
};

/* Whether @copy lies in the regions of @stop. The answer is valid only if its
 * size is at most LINEAR_MAX_BYTES. */
static ALWAYS_INLINE bool is_at(const struct kfdrt_stop *stop,
				struct kfdrt_copy copy)
{
	uint64_t dst = (uintptr_t)copy.dst, src = (uintptr_t)copy.src;

	return likely((int64_t)dst >= stop->dst_start &&
		      dst + copy.size <= stop->dst_end &&
		      (int64_t)src >= stop->src_start &&
		      src + copy.size <= stop->src_end);
}

/* Find candidates for up to @count entries from @first. Return: how many. */
static size_t find_ahead(const struct trail *trail, size_t first, size_t count,
			 const struct kfdrt_region *regions[AHEAD][2])
{
	const struct kfdrt_request request = *trail->request;

	for (size_t i = 0; i < count; i++) {
		struct kfdrt_copy copy =
			kfdrt_request_copy(&request, request.form, first + i);

		/* From this entry on, the trail's first stop fits again. */
		if (i && unlikely(is_at(trail->stops, copy)))
			return i;
		regions[i][DST] = kfdrt_region_candidate((uintptr_t)copy.dst);
		regions[i][SRC] = kfdrt_region_candidate((uintptr_t)copy.src);
		__builtin_prefetch(regions[i][DST]);
		__builtin_prefetch(regions[i][SRC]);
		if (count == 1 || first + i + AHEAD >= request.count)
			continue;
		copy = kfdrt_request_copy(&request, request.form,
					  first + i + AHEAD);
		kfdrt_map_prefetch((uintptr_t)copy.dst);
		kfdrt_map_prefetch((uintptr_t)copy.src);
	}
	return count;
}

/* Add stops for up to @count entries from @first on. */
static bool lay(struct trail *trail, size_t first, size_t count)
{
	const struct kfdrt_request request = *trail->request;
	const struct kfdrt_region *regions[AHEAD][2];
	struct kfdrt_stop *stop = &trail->stops[trail->count];
	struct kfdrt_user *user = trail->user;
	uint64_t versions[AHEAD][2];
	unsigned int links = 0;
	int gpu = trail->gpu;
	size_t i;

	count = find_ahead(trail, first, count, regions);
	for (i = 0; i < count; i++) {
		struct kfdrt_copy copy =
			kfdrt_request_copy(&request, request.form, first + i);
		const struct kfdrt_region *dst = regions[i][DST],
					  *src = regions[i][SRC];
		struct kfdrt_mapped to, from;

		if (i && unlikely(dst == regions[i - 1][DST] &&
				  src == regions[i - 1][SRC]))
			break;
		if (!kfdrt_find_mapped(&to, dst, gpu, DST, (uintptr_t)copy.dst,
				       copy.size) ||
		    !kfdrt_find_mapped(&from, src, gpu, SRC,
				       (uintptr_t)copy.src, copy.size))
			return false;
		__builtin_prefetch(kfdrt_use_home(user, &dst->resource));
		__builtin_prefetch(kfdrt_use_home(user, &src->resource));
		*stop++ = (struct kfdrt_stop){ (int64_t)dst->start, dst->end,
					       (int64_t)src->start, src->end };
		versions[i][DST] = to.version;
		versions[i][SRC] = from.version;
		links |= 1u << kfdrt_link_between(to.owner != KFDRT_HOST,
						  from.owner != KFDRT_HOST);
	}
	*stop = (struct kfdrt_stop){ 0 };
	trail->count += i;
	trail->frontier = first + i;
	trail->links |= links;

	for (size_t j = 0; j < i; j++)
		if (kfdrt_use_open(user, &regions[j][DST]->resource) ||
		    kfdrt_use_open(user, &regions[j][SRC]->resource))
			return false;
	kfdrt_uses_fence(user);
	while (i--)
		if (unlikely(regions[i][DST]->visible != versions[i][DST] ||
			     regions[i][SRC]->visible != versions[i][SRC]))
			return false;
	return true;
}

/* Entry @index is not at @expected. Return: its stop, or NULL if it is not
 * mapped. */
static __attribute__((noinline)) const struct kfdrt_stop *
find_stop(struct trail *trail, const struct kfdrt_stop *expected, size_t index)
{
	const struct kfdrt_request *request = trail->request;
	struct kfdrt_copy copy =
		kfdrt_request_copy(request, request->form, index);
	const struct kfdrt_stop *other =
		trail->stride ? expected - 1 : expected + 1;
	size_t count = 1, at;

	if (index && is_at(other, copy)) {
		trail->stride ^= 1;
		return other;
	}
	if (is_at(trail->stops, copy))
		return trail->stops;

	/* After two new pairs in a row, expect more. */
	trail->stride = index && index == trail->frontier;
	if (trail->count == TRAIL_STOPS)
		trail->count = 0;
	at = trail->count;
	if (trail->stride)
		count = min_u64(min_u64(AHEAD, TRAIL_STOPS - at),
				request->count - index);
	if (!lay(trail, index, count))
		return NULL;
	if (!index)
		trail->first_link = __builtin_ctz(trail->links);
	return &trail->stops[at];
}

/* Take the entries from @first up to @end one by one. Return: the last one's
 * stop, or NULL if one is not a mapped linear copy. */
static ALWAYS_INLINE const struct kfdrt_stop *
walk(struct trail *trail, enum kfdrt_request_form form,
     const struct kfdrt_stop *stop, size_t first, size_t end,
     struct kfdrt_validated *batch)
{
	/* A local copy stays in registers, since no store can alias it. */
	const struct kfdrt_request request = *trail->request;
	size_t stride = trail->stride;
	uint64_t bytes = batch->bytes;

	for (size_t i = first; i < end; i++) {
		struct kfdrt_copy copy = kfdrt_request_copy(&request, form, i);

		if (unlikely(!kfdrt_has_linear_form(copy)))
			return NULL;
		bytes += copy.size;
		stop += stride;
		if (!is_at(stop, copy)) {
			stop = find_stop(trail, stop, i);
			if (!stop)
				return NULL;
			stride = trail->stride;
			copy = kfdrt_request_copy(trail->request, form, i);
		}
		kfdrt_pairs_add(&batch->pairs, (uintptr_t)copy.dst,
				(uintptr_t)copy.src, copy.size);
	}
	batch->bytes = bytes;
	return stop;
}

bool kfdrt_validate_linear(struct kfdrt_cmdbuf *cmdbuf,
			   const struct kfdrt_request *request,
			   struct kfdrt_validated *batch)
{
	struct trail trail;
	const struct kfdrt_stop *stop = trail.stops;

	/* Field by field: most of the stops are never used. */
	trail.request = request;
	trail.user = &cmdbuf->user;
	trail.gpu = cmdbuf->target.device->gpu->index;
	trail.links = 0;
	trail.first_link = LINK_HOST;
	trail.stride = trail.frontier = trail.count = 0;
	trail.stops[0] = (struct kfdrt_stop){ 0 };
	for (size_t i = 0, alike = 1; i < request->count; i += alike) {
		size_t end = min_u64(i + (alike ? AFTER_ALIKE : AFTER_UNLIKE),
				     request->count);

		stop = request->form == REQUEST_ARRAYS
			       ? walk(&trail, REQUEST_ARRAYS, stop, i, end,
				      batch)
			       : walk(&trail, REQUEST_COPIES, stop, i, end,
				      batch);
		if (!stop)
			return false;
		i = end;
		alike = trail.stride || i == request->count
				? 0
				: kfdrt_validate_alike(request, i, stop, batch);
	}
	batch->links = trail.links;
	batch->first_link = trail.first_link;
	return true;
}
