/*
 * The fast path for a batch of "mapped linear copies". Each operand lies in one
 * region that the stream's GPU has mapped, and all entries go to the same
 * engine of that GPU. Such a batch needs no list of moves.
 *
 * For any other batch, including an invalid one, the functions here return
 * false. The general path then takes over, and reports the error.
 */
#ifndef KFDRT_API_COPY_LINEAR_H
#define KFDRT_API_COPY_LINEAR_H

#include "api/copy/request.h"
#include "kernels/pairs.h"

#define LINEAR_ENTRY_FLAGS \
	(KFDRT_COPY_READ_ANY_TIME | KFDRT_COPY_READ_PAGEABLE_IN_CALL)
#define LINEAR_CALL_FLAGS                                                \
	(LINEAR_ENTRY_FLAGS | KFDRT_COPY_DIRECT | KFDRT_COPY_HOST_SYNC | \
	 KFDRT_COPY_LOCAL | KFDRT_COPY_PAGEABLE_SYNC | COPY_KNOWN |      \
	 KFDRT_COPY_SHADER | KFDRT_COPY_SDMA)

/* KFDRT_MAX_ENTRIES entries of this size stay within MAX_BATCH_BYTES. */
#define LINEAR_MAX_BYTES ((uint64_t)1 << 36)

/* Record a request that is not empty, has no boxes, and has only
 * LINEAR_CALL_FLAGS. */
bool kfdrt_encode_linear(struct kfdrt_cmdbuf *cmdbuf,
			 const struct kfdrt_request *request);

/* What a pass over all entries finds. */
struct kfdrt_validated {
	uint64_t bytes;
	unsigned int links; /* a bit for each enum kfdrt_link that occurs */
	enum kfdrt_link first_link;
	struct kfdrt_pairs pairs;
};

/*
 * Check every entry, open the uses of its memory, and add it to @batch. @batch
 * starts as all zeros, except that the caller may have begun its table of
 * pairs.
 */
bool kfdrt_validate_linear(struct kfdrt_cmdbuf *cmdbuf,
			   const struct kfdrt_request *request,
			   struct kfdrt_validated *batch);

static ALWAYS_INLINE bool kfdrt_has_linear_form(struct kfdrt_copy copy)
{
	return !(copy.flags & ~LINEAR_ENTRY_FLAGS) && !copy.reserved &&
	       copy.size - 1 < LINEAR_MAX_BYTES;
}

/* What was read of a region, all at the same version of it. */
struct kfdrt_mapped {
	uint64_t version;
	int owner;
	unsigned int traits;
};

/* Whether @region, from kfdrt_region_candidate(), holds all of an operand that
 * any engine of @gpu can touch. */
static ALWAYS_INLINE bool kfdrt_find_mapped(struct kfdrt_mapped *found,
					    const struct kfdrt_region *region,
					    int gpu, enum kfdrt_side side,
					    uint64_t address, uint64_t size)
{
	const unsigned int barred = REGION_FAULTS | REGION_LAZY |
				    REGION_NO_ACCESS |
				    (side == DST ? REGION_READ_ONLY : 0);
	uint64_t offset, length;

	if (unlikely(!region))
		return false;
	found->version = region->visible;
	found->owner = (int)region->owner;
	found->traits = region->traits;
	offset = address - region->start;
	length = found->version & REGION_SIZE_MASK;
	return likely(offset < length && size <= length - offset &&
		      !(found->traits & barred) && region->mapped >> gpu & 1 &&
		      (found->owner == KFDRT_HOST || found->owner == gpu) &&
		      region->visible == found->version);
}

/* Whether a GPU copies the entry directly, and @flags demand neither a refusal
 * nor a wait for it. */
static ALWAYS_INLINE bool
kfdrt_route_stays_linear(const struct kfdrt_route *route, uint32_t flags)
{
	return likely(route->way == WAY_DIRECT &&
		      !(route->link == LINK_HOST &&
			flags & (KFDRT_COPY_DIRECT | KFDRT_COPY_HOST_SYNC)));
}

#endif
