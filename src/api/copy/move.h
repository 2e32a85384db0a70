/* A move is an entry of a batch on its way from the user's array to a command.
 * Its arrays of two are indexed by enum kfdrt_side. */
#ifndef KFDRT_API_COPY_MOVE_H
#define KFDRT_API_COPY_MOVE_H

#include "api/cmdbuf/cmdbuf.h"
#include "api/copy/route.h"

struct kfdrt_move {
	struct kfdrt_blit_box box;
	struct kfdrt_move *next;
	/* The region in which each operand starts, or NULL in pageable
	 * memory. */
	const struct kfdrt_region *regions[2];
	struct kfdrt_route route;
	struct kfdrt_end ends[2];
	uint16_t flags; /* KFDRT_COPY_ */
	/* In a chained batch, the number of the group that it runs in. */
	uint32_t phase;
};

struct kfdrt_route kfdrt_move_route(const struct kfdrt_policy *policy,
				    const struct kfdrt_move *move);

/* Whether two moves have the same route under any one policy. Only a swap's
 * depends on its addresses. */
static ALWAYS_INLINE bool kfdrt_routes_alike(const struct kfdrt_move *a,
					     const struct kfdrt_move *b)
{
	return a->flags == b->flags && !(a->flags & KFDRT_COPY_SWAP) &&
	       !memcmp(a->ends, b->ends, sizeof(a->ends));
}

/* Two linear copies become one if the second starts where the first ends. */
static ALWAYS_INLINE bool kfdrt_copy_continues(uint64_t dst, uint64_t src,
					       uint64_t size, uint64_t next_dst,
					       uint64_t next_src)
{
	return unlikely(next_dst == dst + size && next_src == src + size);
}

struct kfdrt_moves {
	struct kfdrt_move *first, *last;
	uint64_t bytes;
	uint32_t count;
};

static inline void kfdrt_moves_add(struct kfdrt_moves *list,
				   struct kfdrt_move *move)
{
	move->next = NULL;
	*(list->first ? &list->last->next : &list->first) = move;
	list->last = move;
	list->bytes += kfdrt_box_bytes(&move->box);
	list->count++;
}

/* Add a copy of @model that has another @box. It is allocated in @cmdbuf. */
static inline struct kfdrt_move *
kfdrt_moves_add_part(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_moves *list,
		     const struct kfdrt_move *model, struct kfdrt_blit_box box)
{
	struct kfdrt_move *part = kfdrt_cmdbuf_alloc(cmdbuf, sizeof(*part));

	if (part) {
		*part = *model;
		part->box = box;
		kfdrt_moves_add(list, part);
	}
	return part;
}

/* A batch that is being turned into commands. */
struct kfdrt_plan {
	struct kfdrt_cmdbuf *cmdbuf;
	struct kfdrt_policy policy;
	int sdma_engine; /* the engine that the user named, or -1 */
	const char *what;
	bool may_pin;
};

#define COPY_ENGINE_SHIFT 24

static inline struct kfdrt_plan
kfdrt_plan_start(struct kfdrt_cmdbuf *cmdbuf, uint32_t flags, const char *what)
{
	return (struct kfdrt_plan){
		.cmdbuf = cmdbuf,
		.policy = kfdrt_policy_start(cmdbuf->target.device),
		.sdma_engine = (int)(flags >> COPY_ENGINE_SHIFT) - 1,
		.what = what,
	};
}

#endif
