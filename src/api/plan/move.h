/* An entry of a batch on its way from the user's array to a command. */
#ifndef KFDRT_API_PLAN_MOVE_H
#define KFDRT_API_PLAN_MOVE_H

#include "api/memory/region.h"
#include "api/plan/box.h"
#include "api/plan/route.h"
#include "api/stream/call.h"
#include "base/options.h"

struct kfdrt_move {
	struct kfdrt_blit_box box;
	struct kfdrt_move *next;
	const struct kfdrt_region *regions[2]; /* by side; NULL if pageable */
	struct kfdrt_route route;
	struct kfdrt_end ends[2];
	uint16_t flags; /* KFDRT_COPY_ */
	uint32_t phase; /* in a chain: how many must run before it, in turn */
};

static inline struct kfdrt_route
kfdrt_move_route(const struct kfdrt_policy *policy,
		 const struct kfdrt_move *move)
{
	return kfdrt_route(policy, move->ends, move->flags,
			   move->box.dst | move->box.src);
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

/* Add a copy of @model, with another box, in the call's memory. */
static inline struct kfdrt_move *
kfdrt_moves_add_part(struct kfdrt_call *call, struct kfdrt_moves *list,
		     const struct kfdrt_move *model, struct kfdrt_blit_box box)
{
	struct kfdrt_move *part = kfdrt_call_alloc(call, sizeof(*part));

	if (part) {
		*part = *model;
		part->box = box;
		kfdrt_moves_add(list, part);
	}
	return part;
}

/* A batch that is being turned into the commands of a call. */
struct kfdrt_plan {
	struct kfdrt_call *call;
	struct kfdrt_policy policy;
	int sdma_engine; /* that the user named, or -1 */
	const char *what;
	bool may_pin;
};

#define COPY_ENGINE_SHIFT 24

static ALWAYS_INLINE struct kfdrt_policy
kfdrt_policy_start(const struct kfdrt_device *device)
{
	static_assert(KFDRT_COPY_SHADER == 0x80 << FORCE_SHADER &&
			      KFDRT_COPY_SDMA == 0x80 << FORCE_SDMA &&
			      KFDRT_COPY_CPU == 0x80 << FORCE_CPU,
		      "the option's values select the flags");

	return (struct kfdrt_policy){
		.profile = &device->profile,
		.gpu = device->gpu->index,
		.forced = 0x80 << kfdrt_option(OPTION_ENGINE) & COPY_ENGINES,
		.linear_sdma = kfdrt_option(OPTION_LINEAR_SDMA),
	};
}

static inline struct kfdrt_plan
kfdrt_plan_start(struct kfdrt_call *call, uint32_t flags, const char *what)
{
	return (struct kfdrt_plan){
		.call = call,
		.policy = kfdrt_policy_start(call->device),
		.sdma_engine = (int)(flags >> COPY_ENGINE_SHIFT) - 1,
		.what = what,
	};
}

#endif
