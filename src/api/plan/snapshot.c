#include "api/plan/snapshot.h"

#include "api/plan/emit.h"
#include "api/stream/wait.h"

#define SNAPSHOT_ALIGN 64

struct survey {
	const struct kfdrt_plan *plan;
	bool small; /* the caller may as well do the batch's host copying */
	bool is_next;
};

/* A swap's source is a destination too, and an indirect one is not known yet.
 */
static bool can_snapshot(const struct kfdrt_move *move)
{
	return !(move->flags & (KFDRT_COPY_SWAP | KFDRT_COPY_INDIRECT_SRC));
}

static bool wants_snapshot(const struct survey *survey,
			   const struct kfdrt_move *move)
{
	struct kfdrt_route route;

	/* A chained entry reads what its predecessor has yet to write. */
	if (move->phase)
		return false;
	if (move->flags & KFDRT_COPY_READ_IN_CALL)
		return true;
	if (!survey->small || !can_snapshot(move) ||
	    !(survey->is_next || move->flags & KFDRT_COPY_READ_ANY_TIME))
		return false;
	route = kfdrt_move_route(&survey->plan->policy, move);
	return route.way == WAY_STAGED && route.far_side == SRC;
}

/* The stream may be stalled, so device memory is read on another. */
static int read_device_sources(const struct kfdrt_plan *plan,
			       struct kfdrt_moves moves)
{
	struct kfdrt_plan side_plan = *plan;
	struct kfdrt_stream *side;
	struct kfdrt_call call;
	int error = kfdrt_side_stream(plan->call->device, &side);

	if (!error)
		error = kfdrt_call_begin(&call, side, 0);
	if (error)
		return error;
	side_plan.call = &call;
	side_plan.what = "snapshot";
	error = kfdrt_call_finish(&call, kfdrt_emit_gpu(&side_plan, moves));
	return error ? error : kfdrt_wait(call.end, KFDRT_FOREVER);
}

static int take(const struct kfdrt_plan *plan, struct kfdrt_move *move,
		uint64_t address, struct kfdrt_moves *by_gpu)
{
	static const struct kfdrt_end pinned = { PLACE_HOST, KFDRT_HOST, true };
	struct kfdrt_layout layout = kfdrt_box_packed(&move->box, address);
	struct kfdrt_move read = *move;

	kfdrt_box_set_side(&read.box, DST, layout);
	read.ends[DST] = pinned;
	read.flags &= KFDRT_COPY_SHADER | KFDRT_COPY_SDMA;
	kfdrt_box_set_side(&move->box, SRC, layout);
	move->ends[SRC] = pinned;
	move->regions[SRC] = NULL;

	if (plan->call->dry)
		return 0;
	kfdrt_runtime.staged_bytes += kfdrt_box_bytes(&read.box);
	if (read.ends[SRC].cpu) {
		kfdrt_run_on_cpu(&read);
		return 0;
	}
	read.route = kfdrt_move_route(&plan->policy, &read);
	return kfdrt_moves_add_part(plan->call, by_gpu, &read, read.box)
		       ? 0
		       : -ENOMEM;
}

static int take_all(const struct survey *survey,
		    const struct kfdrt_resolved *batch, uint64_t bytes)
{
	struct kfdrt_call *call = survey->plan->call;
	struct kfdrt_moves by_gpu = { 0 };
	uint64_t address = SNAPSHOT_ALIGN;
	int error = 0;

	if (call->dry) {
		struct kfdrt_label label = {
			.what = "snapshot",
			.why = "the source is read during the call",
			.bytes = bytes
		};

		error = kfdrt_call_add_host(call, label, NULL, NULL) ? 0
								     : -ENOMEM;
		kfdrt_call_order(call);
	} else {
		address = (uintptr_t)kfdrt_arena_alloc(&call->store->host,
						       bytes, SNAPSHOT_ALIGN);
		error = address ? 0 : -ENOMEM;
	}
	for (uint32_t i = 0; i < batch->count && !error; i++) {
		struct kfdrt_move *move = &batch->moves[i];

		if (!wants_snapshot(survey, move))
			continue;
		error = take(survey->plan, move, address, &by_gpu);
		address +=
			align_up(kfdrt_box_bytes(&move->box), SNAPSHOT_ALIGN);
	}
	return error || !by_gpu.first
		       ? error
		       : read_device_sources(survey->plan, by_gpu);
}

int kfdrt_take_snapshots(const struct kfdrt_plan *plan,
			 struct kfdrt_request *request,
			 const struct kfdrt_resolved *batch, bool is_next)
{
	struct survey survey = { plan,
				 batch->bytes <=
					 plan->policy.profile->caller_max_bytes,
				 is_next };
	struct kfdrt_call *call = plan->call;
	uint64_t bytes = 0;

	for (uint32_t i = 0; i < batch->count; i++) {
		const struct kfdrt_move *move = &batch->moves[i];

		if (!wants_snapshot(&survey, move))
			continue;
		request->must_wait |= !can_snapshot(move);
		bytes += align_up(kfdrt_box_bytes(&move->box), SNAPSHOT_ALIGN);
	}
	/* Waiting for the copy itself also sees its sources read. */
	request->must_wait |= bytes > kfdrt_option(OPTION_PENDING_CAP);
	if (request->must_wait && call->stream_flags & KFDRT_STREAM_NONBLOCK &&
	    !is_next)
		return kfdrt_fail(
			-EAGAIN,
			"these sources cannot be read during the call without waiting for the stream");
	if (request->must_wait && kfdrt_in_host_function() == call->stream)
		return kfdrt_fail(
			-EDEADLK,
			"these sources cannot be read during the call without waiting for the host function that makes it");
	if (request->must_wait || !bytes)
		return 0;
	if (!call->dry && !kfdrt_call_fits(call, bytes)) {
		request->room_needed = bytes;
		return -EAGAIN;
	}
	return take_all(&survey, batch, bytes);
}
