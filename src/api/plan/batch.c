/* The whole way of a batch: resolve, chain, snapshot, route, emit. */
#include "api/plan/chain.h"
#include "api/plan/emit.h"
#include "api/plan/pins.h"
#include "api/plan/snapshot.h"

static int touch_operands(struct kfdrt_call *call,
			  const struct kfdrt_move *move)
{
	int error = 0;

	for (int side = DST; side <= SRC && !error; side++)
		if (move->regions[side])
			error = kfdrt_store_touch(call->store,
						  move->regions[side]->slot);
	if (error || !(move->flags & COPY_INDIRECT))
		return error;
	/* A slot may hold any address, even one that raises an exception. */
	call->unseen = true;
	return kfdrt_device_need_trap_handler(call->device);
}

static int emit_phase(const struct kfdrt_plan *plan, struct kfdrt_move *move,
		      struct kfdrt_pins **pins, bool small)
{
	struct kfdrt_moves ways[WAY_COUNT] = { 0 };
	struct kfdrt_call *call = plan->call;
	int error = 0;

	for (struct kfdrt_move *next; move && !error; move = next) {
		next = move->next;
		kfdrt_pins_try(plan, move, pins);
		move->route = kfdrt_move_route(&plan->policy, move);
		kfdrt_moves_add(&ways[move->route.way], move);
		error = touch_operands(call, move);
	}
	/* The GPU's commands go first, so that they run while the host's do. */
	if (!error)
		error = kfdrt_emit_gpu(plan, ways[WAY_DIRECT]);
	if (!error && ways[WAY_CPU].first) {
		error = kfdrt_emit_cpu(plan, ways[WAY_CPU], plan->what,
				       ways[WAY_CPU].first->route.why);
		if (!error && small)
			call->last->flags |= COMMAND_QUICK;
	}
	if (!error)
		error = kfdrt_emit_staged(plan, ways[WAY_STAGED]);
	if (!error)
		error = kfdrt_emit_lazy(plan, ways[WAY_LAZY]);
	kfdrt_call_order(call);
	return error;
}

static int emit_phases(const struct kfdrt_plan *plan,
		       const struct kfdrt_resolved *batch, int count,
		       struct kfdrt_pins **pins, bool small)
{
	struct kfdrt_moves *phases =
		kfdrt_call_alloc(plan->call, count * sizeof(*phases));
	int error = 0;

	if (!phases)
		return -ENOMEM;
	memset(phases, 0, count * sizeof(*phases));
	for (uint32_t i = 0; i < batch->count; i++)
		kfdrt_moves_add(&phases[batch->moves[i].phase],
				&batch->moves[i]);
	for (int i = 0; i < count && !error; i++)
		error = emit_phase(plan, phases[i].first, pins, small);
	return error ? error : kfdrt_pins_emit_release(plan->call, *pins);
}

/* Whether the caller will do every entry at once, which needs no snapshot. */
static bool runs_in_caller(const struct kfdrt_plan *plan,
			   const struct kfdrt_resolved *batch)
{
	for (uint32_t i = 0; i < batch->count; i++)
		if (kfdrt_move_route(&plan->policy, &batch->moves[i]).way !=
		    WAY_CPU)
			return false;
	return true;
}

int kfdrt_build_batch(struct kfdrt_call *call, struct kfdrt_request *request,
		      struct kfdrt_pins **pins)
{
	struct kfdrt_plan plan = kfdrt_plan_start(
		call, request->flags,
		request->form == REQUEST_BOXES ? "boxes" : "copy");
	const struct kfdrt_profile *profile = plan.policy.profile;
	struct kfdrt_resolved batch;
	int error = kfdrt_resolve(call, request, &batch);
	bool is_next, small, runs_later;
	int phases = 1;

	if (error || !batch.count)
		return error;
	if (request->flags & KFDRT_COPY_CHAINED)
		phases = kfdrt_chain(call, &batch);
	if (phases < 0)
		return phases;

	is_next = kfdrt_call_is_next(call);
	small = batch.bytes <=
		max_u64(profile->caller_max_bytes, profile->cpu_max_bytes);
	plan.policy.mean_bytes = batch.bytes / request->count;
	plan.policy.pitched = batch.pitched;
	plan.policy.small_and_next = is_next && batch.all_cpu &&
				     batch.bytes <= profile->cpu_max_bytes;
	runs_later = call->stream &&
		     !(is_next && small && runs_in_caller(&plan, &batch));
	plan.may_pin = runs_later && !kfdrt_option(OPTION_STAGE_PAGEABLE);
	if (runs_later)
		error = kfdrt_take_snapshots(&plan, request, &batch, is_next);
	return error ? error : emit_phases(&plan, &batch, phases, pins, small);
}
