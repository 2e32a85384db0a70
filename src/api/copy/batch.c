/* The general path of a batch: resolve, chain, snapshot, route and encode. */
#include "api/copy/chain.h"
#include "api/copy/encode.h"
#include "api/copy/linear.h"
#include "api/copy/sdma_writer.h"
#include "api/copy/snapshot.h"
#include "api/copy/writes.h"

/* A synchronous HIP copy reads a pageable source of up to this size during the
 * call, and returns without waiting for the GPU. */
#define HOST_SYNC_READ_BYTES (64 * KIB)

struct kfdrt_route kfdrt_move_route(const struct kfdrt_policy *policy,
				    const struct kfdrt_move *move)
{
	return kfdrt_route(policy, move->ends, move->flags,
			   move->box.dst | move->box.src);
}

int kfdrt_move_map(const struct kfdrt_move *move, struct kfdrt_gpu *gpu)
{
	int error = 0;

	for (int side = DST; side <= SRC && !error; side++)
		if (move->regions[side] &&
		    move->regions[side]->owner != KFDRT_HOST)
			error = kfdrt_region_map(move->regions[side], gpu);
	return error;
}

/* Map a routed move's memory on its GPU, and get the queues that it needs. The
 * whole batch has been checked by now. */
static int provide_for(const struct kfdrt_plan *plan,
		       const struct kfdrt_move *move)
{
	struct kfdrt_commands *commands = &plan->cmdbuf->commands;
	struct kfdrt_device *device = kfdrt_devices[move->route.gpu];
	uint64_t gpu = bit_u64(move->route.gpu);
	struct kfdrt_sdma_writer writer;
	int error;

	if (move->route.way == WAY_CPU)
		return 0;
	error = kfdrt_move_map(move, device->gpu);
	/* An indirect operand's slot may hold any address, even one that raises
	 * an exception. */
	if (!error && move->flags & COPY_INDIRECT) {
		commands->any_flags |= COMMAND_UNTRACKED;
		error = kfdrt_device_need_trap_handler(device);
	}
	if (error || move->route.way == WAY_DIRECT)
		return error;
	/* A compound command is encoded only when it runs. But if its forced
	 * engine is not available, the call has to fail now. */
	commands->gpus |= gpu;
	if (move->route.engine == KFDRT_ENGINE_SDMA &&
	    (move->route.forced || plan->sdma_engine >= 0))
		return kfdrt_sdma_begin(&writer, plan, &move->route, 0, 0);
	return 0;
}

int kfdrt_encode_phase(const struct kfdrt_plan *plan, struct kfdrt_move *move,
		       bool small)
{
	struct kfdrt_moves ways[WAY_COUNT] = { 0 };
	uint64_t pin_min_bytes = plan->policy.profile->pin_min_bytes;
	const struct kfdrt_move *last = NULL;
	struct kfdrt_route route = { 0 };
	int error = 0;

	for (struct kfdrt_move *next; move && !error; move = next) {
		bool alike = last && kfdrt_routes_alike(last, move);

		next = move->next;
		if (!alike)
			route = kfdrt_move_route(&plan->policy, move);
		move->route = route;
		if (unlikely(move->box.width >= pin_min_bytes) &&
		    kfdrt_should_pin(plan, move))
			move->route.way = WAY_PINNED;
		kfdrt_moves_add(&ways[move->route.way], move);
		if (!alike || move->route.way != last->route.way ||
		    move->regions[DST] != last->regions[DST] ||
		    move->regions[SRC] != last->regions[SRC])
			error = provide_for(plan, move);
		last = move;
	}
	/* The GPU's commands go first, so that they run while the host's do. */
	if (!error)
		error = kfdrt_encode_gpu(plan, ways[WAY_DIRECT]);
	if (!error)
		error = kfdrt_encode_cpu(plan, ways[WAY_CPU],
					 small ? COMMAND_QUICK : 0);
	if (!error)
		error = kfdrt_encode_pinned(plan, ways[WAY_PINNED]);
	if (!error)
		error = kfdrt_encode_staged(plan, ways[WAY_STAGED]);
	if (!error)
		error = kfdrt_encode_lazy(plan, ways[WAY_LAZY]);
	kfdrt_cmdbuf_barrier(plan->cmdbuf);
	return error;
}

static int encode_phases(const struct kfdrt_plan *plan,
			 const struct kfdrt_resolved *batch, int count,
			 bool small)
{
	struct kfdrt_moves *phases =
		kfdrt_cmdbuf_alloc(plan->cmdbuf, count * sizeof(*phases));
	int error = 0;

	if (!phases)
		return -ENOMEM;
	memset(phases, 0, count * sizeof(*phases));
	for (uint32_t i = 0; i < batch->count; i++)
		kfdrt_moves_add(&phases[batch->moves[i].phase],
				&batch->moves[i]);
	for (int i = 0; i < count && !error; i++)
		error = kfdrt_encode_phase(plan, phases[i].first, small);
	return error;
}

/* Whether the caller will do every entry at once, which needs no snapshot. */
static bool runs_in_caller(const struct kfdrt_plan *plan,
			   const struct kfdrt_resolved *batch)
{
	const struct kfdrt_move *move = batch->moves;

	for (uint32_t i = 0; i < batch->count; i++, move++)
		if (!(i && kfdrt_routes_alike(move - 1, move)) &&
		    kfdrt_move_route(&plan->policy, move).way != WAY_CPU)
			return false;
	return true;
}

/* A source may be read ahead of its stream only if no copy has yet to write
 * it. */
static void sync_with_host(struct kfdrt_cmdbuf *cmdbuf,
			   const struct kfdrt_resolved *batch)
{
	if (batch->all_uploads && batch->bytes <= HOST_SYNC_READ_BYTES &&
	    kfdrt_resource_is_idle(&kfdrt_pageable_writes))
		for (uint32_t i = 0; i < batch->count; i++)
			batch->moves[i].flags |= KFDRT_COPY_READ_IN_CALL;
	else if (!batch->all_direct)
		cmdbuf->sync = SYNC_ASKED;
}

static bool wants_early_read(const struct kfdrt_move *move, uint32_t call_flags)
{
	return !move->regions[SRC] && !move->phase &&
	       (move->flags & KFDRT_COPY_READ_PAGEABLE_IN_CALL ||
		(move->flags & KFDRT_COPY_READ_ANY_TIME &&
		 call_flags & KFDRT_COPY_PAGEABLE_SYNC));
}

/*
 * Make sure that the caller may reuse pageable sources on return, by a snapshot
 * or by waiting.
 *
 * A source that a pending copy will overwrite completely needs neither. On an
 * idle stream, waiting for the copy of large sources is faster than a snapshot,
 * and waits for no other work.
 */
static void release_pageable_sources(struct kfdrt_cmdbuf *cmdbuf,
				     const struct kfdrt_resolved *batch,
				     uint32_t call_flags)
{
	struct kfdrt_move *move, *end = batch->moves + batch->count;
	struct kfdrt_writes writes;
	bool must_wait = false;
	uint64_t bytes = 0;

	for (move = batch->moves; move < end; move++)
		if (wants_early_read(move, call_flags))
			bytes += kfdrt_box_bytes(&move->box);
		else if (call_flags & KFDRT_COPY_PAGEABLE_SYNC)
			must_wait |= !move->regions[SRC] &&
				     !(move->flags & COPY_READ_ORDERS);
	if (bytes > HOST_SYNC_READ_BYTES && kfdrt_cmdbuf_is_next(cmdbuf))
		must_wait = true;
	if (bytes && !must_wait) {
		kfdrt_writes_read(&writes);
		for (move = batch->moves; move < end; move++) {
			if (!wants_early_read(move, call_flags))
				continue;

			enum kfdrt_written written =
				writes.count || writes.unlisted
					? kfdrt_writes_meet(&writes, move)
					: WRITTEN_NOWHERE;

			must_wait |= written == WRITTEN_MAYBE;
			if (written == WRITTEN_NOWHERE)
				move->flags |= KFDRT_COPY_READ_IN_CALL;
		}
	}
	if (must_wait)
		cmdbuf->sync = SYNC_SOURCES;
}

/* Decide what has to be done with host memory before the call returns. */
static void plan_return(struct kfdrt_cmdbuf *cmdbuf,
			const struct kfdrt_resolved *batch, uint32_t flags)
{
	if (flags & KFDRT_COPY_HOST_SYNC)
		sync_with_host(cmdbuf, batch);
	if (flags & KFDRT_COPY_PAGEABLE_SYNC && batch->writes_pageable)
		cmdbuf->sync = SYNC_ASKED;
	if (batch->reads_pageable && !cmdbuf->sync)
		release_pageable_sources(cmdbuf, batch, flags);
}

static int encode_moves(struct kfdrt_cmdbuf *cmdbuf,
			struct kfdrt_request *request)
{
	struct kfdrt_plan plan = kfdrt_plan_start(
		cmdbuf, request->flags,
		request->form == REQUEST_BOXES ? "boxes" : "copy");
	struct kfdrt_resolved batch;
	int error = kfdrt_resolve(cmdbuf, request, &batch);
	bool small, runs_later;
	int phases = 1;

	if (error || !batch.count)
		return error;
	if (request->flags & KFDRT_COPY_CHAINED)
		phases = kfdrt_chain(cmdbuf, &batch);
	if (phases < 0)
		return phases;
	if (!kfdrt_cmdbuf_is_graph(cmdbuf))
		plan_return(cmdbuf, &batch, request->flags);
	if (batch.writes_pageable && !cmdbuf->sync)
		error = kfdrt_writes_add(cmdbuf, batch.moves, batch.count);
	if (error)
		return error;

	small = batch.bytes <= plan.policy.profile->caller_max_bytes ||
		kfdrt_is_cpu_sized(&plan.policy, batch.bytes);
	cmdbuf->needs_idle = small && kfdrt_cmdbuf_is_next(cmdbuf);
	plan.policy.mean_bytes = batch.bytes / request->count;
	plan.policy.pitched = batch.pitched;
	plan.policy.small_and_idle =
		cmdbuf->needs_idle && batch.all_cpu &&
		kfdrt_is_cpu_sized(&plan.policy, batch.bytes);
	runs_later = !(cmdbuf->needs_idle && runs_in_caller(&plan, &batch));
	/* With XNACK a kernel may fault on the same pages at any time, and KFD
	 * serves no fault on a userptr that is being mapped or unmapped. */
	plan.may_pin = runs_later && !request->prepared && !kfdrt_kfd_xnack() &&
		       !kfdrt_option(OPTION_STAGE_PAGEABLE);
	if (runs_later)
		error = kfdrt_encode_snapshots(&plan, &batch);
	return error ? error : encode_phases(&plan, &batch, phases, small);
}

int kfdrt_record_copies(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	struct kfdrt_request *request = arguments;
	int error = kfdrt_request_check(request);

	if (unlikely(error || !request->count))
		return error;
	if (request->form != REQUEST_BOXES &&
	    !(request->flags & ~LINEAR_CALL_FLAGS)) {
		if (likely(kfdrt_encode_linear(cmdbuf, request)))
			return 0;
		kfdrt_cmdbuf_restart(cmdbuf);
	}
	return encode_moves(cmdbuf, request);
}
