/*
 * The fast paths, for plain linear entries in mapped memory that all go to one
 * engine of the stream's GPU. They plan as kfdrt_build_batch() would, and
 * explain nothing: for whatever they do not like, errors included, they return
 * false with nothing done, and the general path starts again.
 */
#ifndef KFDRT_API_PLAN_PLAIN_H
#define KFDRT_API_PLAN_PLAIN_H

#include "api/plan/request.h"

#define PLAIN_ENTRY_FLAGS KFDRT_COPY_READ_ANY_TIME
#define PLAIN_CALL_FLAGS                                             \
	(PLAIN_ENTRY_FLAGS | KFDRT_COPY_DIRECT | KFDRT_COPY_SHADER | \
	 KFDRT_COPY_SDMA)

/* So many entries of this size stay below the limit on a batch's bytes. */
#define PLAIN_MAX_BYTES ((uint64_t)1 << 36)

/* Add a request's commands to @call. */
bool kfdrt_build_plain(struct kfdrt_call *call,
		       const struct kfdrt_request *request);
bool kfdrt_build_single(struct kfdrt_call *call, struct kfdrt_copy copy,
			uint32_t flags);

/* A whole call of one copy, if it can follow the stream's last. Nothing has
 * been checked before, not even the handle. */
bool kfdrt_send_single(struct kfdrt_stream *stream, void *dst, const void *src,
		       size_t size, uint32_t flags);

/* What a pass over all entries finds. */
struct kfdrt_survey {
	uint64_t bytes;
	unsigned int links; /* a bit for each that is crossed */
	enum kfdrt_link first_link;
};

/* Check every entry, and note the memory that the call touches. */
bool kfdrt_survey_plain(struct kfdrt_call *call,
			const struct kfdrt_request *request,
			struct kfdrt_survey *survey);

static ALWAYS_INLINE bool kfdrt_has_plain_form(struct kfdrt_copy copy)
{
	return !(copy.flags & ~PLAIN_ENTRY_FLAGS) && !copy.reserved &&
	       copy.size - 1 < PLAIN_MAX_BYTES;
}

/* Whether @region, from kfdrt_region_candidate(), is plain for @gpu and holds
 * all of an operand. */
static ALWAYS_INLINE bool kfdrt_is_plain(const struct kfdrt_region *region,
					 int gpu, enum kfdrt_side side,
					 uint64_t address, uint64_t size)
{
	unsigned int barred =
		REGION_FAULTS | (side == DST ? REGION_READ_ONLY : 0);

	return likely(
		region && kfdrt_region_holds(region, address) &&
		size <= region->end - address && !(region->traits & barred) &&
		atomic_load_explicit(&region->mapped, memory_order_acquire) >>
				gpu &
			1 &&
		(region->owner == KFDRT_HOST || region->owner == gpu));
}

static ALWAYS_INLINE enum kfdrt_link
kfdrt_plain_link(const struct kfdrt_region *dst, const struct kfdrt_region *src)
{
	return 2 * (dst->owner != KFDRT_HOST) + (src->owner != KFDRT_HOST);
}

/* Whether the general path may refuse entries over @link, or give them to the
 * CPU. @stream is NULL for a prepared batch. */
static ALWAYS_INLINE bool
kfdrt_may_not_be_for_gpu(const struct kfdrt_device *device,
			 struct kfdrt_stream *stream, uint32_t flags,
			 uint32_t forced, enum kfdrt_link link, uint64_t bytes)
{
	return (link == LINK_HOST && flags & KFDRT_COPY_DIRECT) ||
	       forced == KFDRT_COPY_CPU ||
	       (!forced && bytes <= device->profile.cpu_max_bytes &&
		(link == LINK_HOST || device->gpu->integrated) && stream &&
		kfdrt_stream_is_idle(stream));
}

#endif
