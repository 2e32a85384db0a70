#include "api/plan/pins.h"

#include "api/memory/lazy.h"

#include <stdlib.h>

/* Not in the call's memory: they are released after a failed call has ended. */
struct kfdrt_pins {
	struct kfdrt_pins *next;
	struct kfdrt_pin *pin; /* NULL in a plan */
	struct kfdrt_store *store;
	uint64_t bytes;
};

void kfdrt_pins_try(const struct kfdrt_plan *plan, struct kfdrt_move *move,
		    struct kfdrt_pins **pins)
{
	enum kfdrt_side side =
		move->ends[DST].place == PLACE_PAGEABLE ? DST : SRC;
	struct kfdrt_store *store = plan->call->store;
	struct kfdrt_pins *entry;

	if (move->box.width < plan->policy.profile->pin_min_bytes ||
	    move->ends[side].place != PLACE_PAGEABLE ||
	    move->ends[!side].place != PLACE_DEVICE ||
	    !kfdrt_box_is_linear(&move->box) ||
	    kfdrt_forced_engine(&plan->policy, move->flags) == KFDRT_COPY_CPU ||
	    !plan->may_pin)
		return;
	/* A stalled stream must not pin without bound. */
	if (store->pinned &&
	    store->pinned + move->box.width > kfdrt_option(OPTION_PENDING_CAP))
		return;
	entry = calloc(1, sizeof(*entry));
	if (!entry || (!plan->call->dry &&
		       kfdrt_pin(kfdrt_box_side(&move->box, side).address,
				 move->box.width, &entry->pin))) {
		free(entry);
		return;
	}
	entry->store = store;
	entry->bytes = move->box.width;
	store->pinned += entry->bytes;
	entry->next = *pins;
	*pins = entry;
	move->ends[side].place = PLACE_HOST;
}

void kfdrt_pins_release(struct kfdrt_pins *pins)
{
	while (pins) {
		struct kfdrt_pins *next = pins->next;

		if (pins->pin)
			kfdrt_unpin(pins->pin);
		pins->store->pinned -= pins->bytes;
		free(pins);
		pins = next;
	}
}

static int release_in_order(void *pins)
{
	kfdrt_pins_release(pins);
	return 0;
}

int kfdrt_pins_emit_release(struct kfdrt_call *call, struct kfdrt_pins *pins)
{
	struct kfdrt_label label = {
		.what = "unpin",
		.why = "a pageable entry reaches the profile's size for pinning"
	};

	if (!pins)
		return 0;
	kfdrt_call_order(call);
	if (!kfdrt_call_add_host(call, label, release_in_order, pins))
		return -ENOMEM;
	call->last->flags |= COMMAND_CLEANUP;
	return 0;
}
