/*
 * Pageable memory goes through a double buffer, in waves. The CPU empties and
 * fills one half while the GPU copies the other, so memory stays bounded.
 */
#include "api/copy/encode.h"

#include <inttypes.h>

#define PIECE_ALIGN 64
#define WHY "the GPU cannot reach pageable memory"

/* How far a list of moves has been cut. */
struct position {
	const struct kfdrt_move *move;
	struct kfdrt_box_cursor cursor;
};

/* What one command stages. */
struct staged {
	struct kfdrt_plan plan;
	struct position start;
	uint64_t half_bytes;
	uint64_t waves;
};

/* A wave is the pieces that fit in one half of the buffer. They are not stored,
 * but cut again for each pass over them. */
struct wave {
	const struct staged *staged;
	struct position at;
	uint64_t address, used;
	/* The pageable side of the pieces that the CPU is to copy now. */
	enum kfdrt_side far_side;
	uint64_t cpu_bytes; /* the total size of those pieces */
};

/* Cut off a piece of a move that is pitched, or is not staged in one wave. */
static __attribute__((noinline)) const struct kfdrt_move *
cut_piece(struct wave *wave, struct kfdrt_blit_box *piece,
	  struct kfdrt_layout *near)
{
	const struct kfdrt_move *move = wave->at.move;
	uint64_t room = wave->staged->half_bytes - wave->used;

	/* An indirect operand cannot be cut. */
	if (!move || room < (move->flags & COPY_INDIRECT ? move->box.width : 1))
		return NULL;
	*piece = kfdrt_box_cut(&move->box, &wave->at.cursor,
			       kfdrt_box_packed(&move->box, 0), room);
	*near = kfdrt_box_packed(piece, wave->address + wave->used);
	wave->used = align_up(wave->used + kfdrt_box_bytes(piece), PIECE_ALIGN);
	if (kfdrt_box_is_cut(&move->box, &wave->at.cursor))
		wave->at = (struct position){ .move = move->next };
	return move;
}

/* Take the next piece, whose place in the half is then *@near. */
static ALWAYS_INLINE const struct kfdrt_move *
next_piece(struct wave *wave, struct kfdrt_blit_box *piece,
	   struct kfdrt_layout *near)
{
	const struct kfdrt_move *move = wave->at.move;

	if (!move || !kfdrt_box_is_linear(&move->box) || wave->at.cursor.x ||
	    move->box.width > wave->staged->half_bytes - wave->used)
		return cut_piece(wave, piece, near);
	*piece = move->box;
	*near = kfdrt_box_packed(piece, wave->address + wave->used);
	wave->used = align_up(wave->used + piece->width, PIECE_ALIGN);
	wave->at.move = move->next;
	return move;
}

static bool is_copied(const struct kfdrt_move *move, enum kfdrt_side far_side)
{
	return move->route.far_side == far_side ||
	       move->flags & KFDRT_COPY_SWAP;
}

/* Step to the end of a wave. Count what the CPU will copy into the buffer in
 * @labels[SRC], and what it will copy out in @labels[DST]. */
static void skip_wave(struct wave *wave, struct kfdrt_label labels[2])
{
	const struct kfdrt_move *move;
	struct kfdrt_blit_box piece;
	struct kfdrt_layout near;

	labels[DST] = labels[SRC] =
		(struct kfdrt_label){ "stage", WHY, 0, 0, 0 };
	while ((move = next_piece(wave, &piece, &near))) {
		for (int side = DST; side <= SRC; side++) {
			labels[side].entries += is_copied(move, side);
			labels[side].bytes +=
				is_copied(move, side) * kfdrt_box_bytes(&piece);
		}
	}
}

static void walk_wave(const void *start, struct kfdrt_slicer *slicer)
{
	struct wave wave = *(const struct wave *)start;
	const struct kfdrt_move *move;
	struct kfdrt_move part = { 0 };
	struct kfdrt_layout near;

	while ((move = next_piece(&wave, &part.box, &near))) {
		if (!is_copied(move, wave.far_side))
			continue;
		kfdrt_box_set_side(
			&part.box, wave.far_side,
			kfdrt_box_side(&part.box, move->route.far_side));
		kfdrt_box_set_side(&part.box, !wave.far_side, near);
		kfdrt_copy_slices(slicer, &part);
	}
}

static int copy_on_cpu(void *argument)
{
	const struct wave *wave = argument;

	kfdrt_walk_on_cpu(wave->staged->plan.policy.profile, wave->cpu_bytes,
			  walk_wave, wave);
	kfdrt_host_counts.staged_bytes += wave->cpu_bytes;
	return 0;
}

/* Fill the half from pageable sources, or drain it to pageable destinations. */
static int stage(struct kfdrt_executor *executor, struct wave wave,
		 const struct kfdrt_label labels[2], enum kfdrt_side far_side)
{
	wave.far_side = far_side;
	wave.cpu_bytes = labels[far_side].bytes;
	if (!labels[far_side].entries)
		return 0;
	return executor->run(executor, labels[far_side], copy_on_cpu, &wave);
}

static int record_wave(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	struct wave wave = *(const struct wave *)arguments;
	struct kfdrt_plan plan = wave.staged->plan;
	struct kfdrt_moves parts = { 0 };
	const struct kfdrt_move *move;
	struct kfdrt_blit_box piece;
	struct kfdrt_layout near;

	while ((move = next_piece(&wave, &piece, &near))) {
		kfdrt_box_set_side(&piece, move->route.far_side, near);
		if (!kfdrt_moves_add_part(cmdbuf, &parts, move, piece))
			return -ENOMEM;
	}
	plan.cmdbuf = cmdbuf;
	return kfdrt_encode_gpu(&plan, parts);
}

static int run_waves(struct kfdrt_executor *executor,
		     const struct staged *staged, uint64_t address)
{
	struct position at = staged->start;
	struct kfdrt_label labels[2][2];
	struct wave waves[2];
	int error = 0;

	for (uint64_t i = 0; i <= staged->waves && !error; i++) {
		bool more = i < staged->waves;
		struct wave wave = { .staged = staged,
				     .at = at,
				     .address = address +
						i % 2 * staged->half_bytes };

		if (more) {
			waves[i % 2] = wave;
			skip_wave(&wave, labels[i % 2]);
			at = wave.at;
			error = stage(executor, waves[i % 2], labels[i % 2],
				      SRC);
		}
		if (more && !error)
			error = executor->submit(executor, record_wave,
						 &waves[i % 2]);
		if (i && !error)
			error = executor->wait(executor, !more);
		if (i && !error)
			error = stage(executor, waves[!(i % 2)],
				      labels[!(i % 2)], DST);
	}
	return error;
}

static int run(const void *body, struct kfdrt_executor *executor)
{
	const struct staged *staged = body;
	struct kfdrt_chunk *buffer;
	int error;

	if (executor->dry)
		return run_waves(executor, staged, PIECE_ALIGN);
	buffer = kfdrt_chunk_take(
		CHUNK_STAGING, kfdrt_gpu_at(staged->plan.policy.gpu),
		min_u64(staged->waves, 2) * staged->half_bytes);
	if (!buffer)
		return -ENOMEM;
	error = run_waves(executor, staged, buffer->base);
	if (error)
		executor->wait(executor, true);
	if (executor->unsettled)
		kfdrt_chunk_abandon(buffer);
	else
		kfdrt_chunks_give(buffer);
	return error;
}

/* Count the waves from @staged->start that make up about @most bytes, and
 * describe them in @label. Return: where they end. */
static struct position count_waves(struct staged *staged, uint64_t most,
				   struct kfdrt_label *label)
{
	struct position at = staged->start;
	struct kfdrt_label labels[2];

	*label = (struct kfdrt_label){ "stage", WHY, 0, 0, 0 };
	for (staged->waves = 0; at.move && label->bytes < most;
	     staged->waves++) {
		struct wave wave = { .staged = staged, .at = at };

		skip_wave(&wave, labels);
		label->bytes += wave.used;
		at = wave.at;
	}
	return at;
}

static uint64_t usual_half(const struct kfdrt_plan *plan, uint64_t bytes)
{
	return min_u64(align_up(bytes, PIECE_ALIGN),
		       align_up(plan->policy.profile->stage_bytes, KFDRT_PAGE));
}

int kfdrt_run_staged(struct kfdrt_executor *executor,
		     const struct kfdrt_plan *plan,
		     const struct kfdrt_move *move)
{
	struct staged staged = { .plan = *plan,
				 .start.move = move,
				 .half_bytes =
					 usual_half(plan, move->box.width) };
	struct kfdrt_label label;

	count_waves(&staged, UINT64_MAX, &label);
	return run(&staged, executor);
}

int kfdrt_encode_staged(const struct kfdrt_plan *plan, struct kfdrt_moves moves)
{
	struct staged staged = {
		.plan = *plan,
		.start.move = moves.first,
		.half_bytes =
			usual_half(plan, moves.bytes + (uint64_t)moves.count *
							       PIECE_ALIGN),
	};
	int error = 0;

	for (const struct kfdrt_move *m = moves.first; m; m = m->next) {
		if (!(m->flags & COPY_INDIRECT) ||
		    m->box.width <= staged.half_bytes)
			continue;
		if (m->box.width > kfdrt_option(OPTION_PENDING_CAP))
			return kfdrt_fail(
				-E2BIG,
				"an indirect copy of %" PRIu64
				" pageable bytes is past the option pending_cap",
				m->box.width);
		staged.half_bytes = align_up(m->box.width, PIECE_ALIGN);
	}
	while (staged.start.move && !error) {
		struct kfdrt_label label;
		struct position end =
			count_waves(&staged, KFDRT_COMPOUND_BYTES, &label);

		error = kfdrt_cmdbuf_add_host(plan->cmdbuf, label,
					      COMMAND_COMPOUND, run, &staged,
					      sizeof(staged));
		staged.start = end;
	}
	return error;
}
