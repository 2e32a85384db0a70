#include "api/copy/snapshot.h"

#include "api/copy/encode.h"

#define SNAPSHOT_ALIGN 64

struct snapshots {
	struct kfdrt_command command;
	struct kfdrt_plan plan;
	struct kfdrt_moves by_cpu, by_gpu;
};

/* A swap's source is a destination too, and an indirect one is not known
 * yet. */
static bool can_snapshot(const struct kfdrt_move *move)
{
	return !(move->flags & (KFDRT_COPY_SWAP | KFDRT_COPY_INDIRECT_SRC));
}

/* The move that was last routed, and whether its source would be staged. */
struct routed {
	struct kfdrt_move move;
	bool staged;
};

static ALWAYS_INLINE bool wants_snapshot(const struct kfdrt_plan *plan,
					 const struct kfdrt_resolved *batch,
					 const struct kfdrt_move *move,
					 struct routed *last)
{
	/* A chained entry reads what its predecessor has yet to write. */
	if (move->phase)
		return false;
	if (move->flags & KFDRT_COPY_READ_IN_CALL)
		return true;
	/* Only a source that no GPU has mapped is ever staged. */
	if (move->ends[SRC].place < PLACE_FAULTING ||
	    batch->bytes > plan->policy.profile->caller_max_bytes ||
	    kfdrt_cmdbuf_is_graph(plan->cmdbuf) || !can_snapshot(move) ||
	    !(plan->cmdbuf->needs_idle ||
	      move->flags & KFDRT_COPY_READ_ANY_TIME))
		return false;
	if (!kfdrt_routes_alike(&last->move, move)) {
		struct kfdrt_route route =
			kfdrt_move_route(&plan->policy, move);

		last->move = *move;
		last->staged = route.way == WAY_STAGED && route.far_side == SRC;
	}
	return last->staged;
}

static int take_snapshots(const void *body, struct kfdrt_executor *executor)
{
	const struct snapshots *snapshots = body;

	kfdrt_host_counts.staged_bytes += snapshots->command.label.bytes;
	kfdrt_run_on_cpu(&(struct kfdrt_cpu_copy){
		snapshots->plan.policy.profile, snapshots->by_cpu });
	if (!snapshots->by_gpu.first)
		return 0;
	return kfdrt_run_on_gpu(executor, &snapshots->plan,
				snapshots->by_gpu.first);
}

/* Split @move in two: a copy of its source to the snapshot at @address, and
 * then @move itself, which now reads the snapshot. */
static int split(struct snapshots *snapshots, struct kfdrt_move *move,
		 uint64_t address)
{
	struct kfdrt_layout layout = kfdrt_box_packed(&move->box, address);
	struct kfdrt_move *read = kfdrt_moves_add_part(
		snapshots->plan.cmdbuf,
		move->ends[SRC].cpu ? &snapshots->by_cpu : &snapshots->by_gpu,
		move, move->box);

	if (!read)
		return -ENOMEM;
	kfdrt_box_set_side(&read->box, DST, layout);
	kfdrt_box_set_side(&move->box, SRC, layout);
	read->ends[DST] = move->ends[SRC] = kfdrt_end_of(KFDRT_HOST, 0);
	move->regions[SRC] = NULL;
	read->flags &= KFDRT_COPY_SHADER | KFDRT_COPY_SDMA;
	if (!read->ends[SRC].cpu)
		read->route = kfdrt_move_route(&snapshots->plan.policy, read);
	return 0;
}

static int add_prologue(const struct kfdrt_plan *plan,
			const struct kfdrt_resolved *batch, uint64_t bytes)
{
	struct kfdrt_cmdbuf *cmdbuf = plan->cmdbuf;
	struct snapshots *snapshots =
		kfdrt_cmdbuf_alloc(cmdbuf, sizeof(*snapshots));
	uint64_t address = SNAPSHOT_ALIGN;
	struct routed last = { 0 };
	int error = 0;

	if (!cmdbuf->target.dry)
		address = (uintptr_t)kfdrt_arena_alloc(&cmdbuf->pinned, bytes,
						       SNAPSHOT_ALIGN);
	if (!snapshots || !address)
		return -ENOMEM;
	snapshots->command = (struct kfdrt_command){
		.device = cmdbuf->target.device,
		.run = take_snapshots,
		.body = snapshots,
		.kind = KFDRT_ENGINE_CPU,
		.label = { "snapshot",
			   .why = "the source is read during the call" },
	};
	snapshots->plan = *plan;
	snapshots->plan.what = "snapshot";
	snapshots->by_cpu = snapshots->by_gpu = (struct kfdrt_moves){ 0 };
	cmdbuf->prologue = &snapshots->command;
	for (uint32_t i = 0; i < batch->count && !error; i++) {
		struct kfdrt_move *move = &batch->moves[i];

		if (!wants_snapshot(plan, batch, move, &last))
			continue;
		error = split(snapshots, move, address);
		address +=
			align_up(kfdrt_box_bytes(&move->box), SNAPSHOT_ALIGN);
	}
	snapshots->command.label.bytes =
		snapshots->by_cpu.bytes + snapshots->by_gpu.bytes;
	return error;
}

int kfdrt_encode_snapshots(const struct kfdrt_plan *plan,
			   const struct kfdrt_resolved *batch)
{
	struct kfdrt_cmdbuf *cmdbuf = plan->cmdbuf;
	struct routed last = { 0 };
	bool must_wait = false;
	uint64_t bytes = 0;

	for (uint32_t i = 0; i < batch->count; i++) {
		const struct kfdrt_move *move = &batch->moves[i];

		if (!wants_snapshot(plan, batch, move, &last))
			continue;
		must_wait |= !can_snapshot(move);
		bytes += align_up(kfdrt_box_bytes(&move->box), SNAPSHOT_ALIGN);
	}
	/* If no snapshot is possible, have the call wait for the copy
	 * itself. */
	if (must_wait || bytes > kfdrt_option(OPTION_PENDING_CAP)) {
		cmdbuf->sync = max_u64(cmdbuf->sync, SYNC_SOURCES);
		return 0;
	}
	if (bytes > cmdbuf->target.room) {
		cmdbuf->room_needed = bytes;
		return -ERESTART;
	}
	return bytes ? add_prologue(plan, batch, bytes) : 0;
}
