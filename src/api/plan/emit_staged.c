/*
 * Pageable memory goes through the two halves of a staging buffer, in waves.
 * While the GPU works on one half, the stream's thread empties and refills the
 * other, so memory stays bounded and the caller never waits.
 */
#include "api/plan/emit.h"

#include <inttypes.h>

#define PIECE_ALIGN 64
#define WHY "the GPU cannot reach pageable memory"

struct wave {
	struct kfdrt_moves fill, gpu, drain;
};

struct pipeline {
	const struct kfdrt_plan *plan;
	uint64_t half; /* its size */
	uint64_t start, used; /* of the half that the open wave has */
	uint64_t other_start;
	struct wave open; /* is being gathered */
	struct kfdrt_moves gpu; /* of the wave before it */
	struct kfdrt_moves drain,
		older_drain; /* of that, and of the one before */
};

/* Emit one group: the GPU's part of the previous wave, beside the host's turn
 * at the other half. */
static int advance(struct pipeline *pipe)
{
	struct kfdrt_moves host = pipe->older_drain;
	uint64_t start = pipe->start;
	int error = kfdrt_emit_gpu(pipe->plan, pipe->gpu);

	for (struct kfdrt_move *m = pipe->open.fill.first, *next; m; m = next) {
		next = m->next;
		kfdrt_moves_add(&host, m);
	}
	if (!error)
		error = kfdrt_emit_cpu(pipe->plan, host, "stage", WHY);
	if (pipe->gpu.first || host.first)
		kfdrt_call_order(pipe->plan->call);

	pipe->gpu = pipe->open.gpu;
	pipe->older_drain = pipe->drain;
	pipe->drain = pipe->open.drain;
	pipe->open = (struct wave){ 0 };
	pipe->start = pipe->other_start;
	pipe->other_start = start;
	pipe->used = 0;
	return error;
}

static struct kfdrt_move *
add_host_part(struct pipeline *pipe, struct kfdrt_moves *list,
	      const struct kfdrt_move *move, struct kfdrt_blit_box box,
	      struct kfdrt_layout dst, struct kfdrt_layout src)
{
	struct kfdrt_move *part;

	kfdrt_box_set_side(&box, DST, dst);
	kfdrt_box_set_side(&box, SRC, src);
	part = kfdrt_moves_add_part(pipe->plan->call, list, move, box);
	if (part)
		part->flags = 0;
	return part;
}

static int add_piece(struct pipeline *pipe, const struct kfdrt_move *move,
		     struct kfdrt_blit_box piece, uint64_t address)
{
	enum kfdrt_side side = move->route.far_side;
	struct kfdrt_layout far = kfdrt_box_side(&piece, side);
	struct kfdrt_layout near = kfdrt_box_packed(&piece, address);
	bool swap = move->flags & KFDRT_COPY_SWAP;
	struct kfdrt_move *part;

	if ((side == SRC || swap) &&
	    !add_host_part(pipe, &pipe->open.fill, move, piece, near, far))
		return -ENOMEM;
	if ((side == DST || swap) &&
	    !add_host_part(pipe, &pipe->open.drain, move, piece, far, near))
		return -ENOMEM;
	kfdrt_box_set_side(&piece, side, near);
	part = kfdrt_moves_add_part(pipe->plan->call, &pipe->open.gpu, move,
				    piece);
	return part ? 0 : -ENOMEM;
}

/* An indirect operand cannot be cut, so a large one gets a buffer of its own.
 */
static int add_whole(struct pipeline *pipe, const struct kfdrt_move *move)
{
	uint64_t size = move->box.width;
	void *buffer;

	if (size > kfdrt_option(OPTION_PENDING_CAP))
		return kfdrt_fail(
			-E2BIG,
			"an indirect copy of %" PRIu64
			" pageable bytes is past the option pending_cap",
			size);
	buffer = kfdrt_arena_alloc(&pipe->plan->call->store->host, size,
				   PIECE_ALIGN);
	return buffer ? add_piece(pipe, move, move->box, (uintptr_t)buffer)
		      : -ENOMEM;
}

static int add_move(struct pipeline *pipe, const struct kfdrt_move *move)
{
	uint64_t least = move->flags & COPY_INDIRECT ? move->box.width : 1;
	struct kfdrt_box_cursor cursor = { 0 };
	int error = 0;

	if (least > pipe->half)
		return add_whole(pipe, move);
	while (!error && !kfdrt_box_is_cut(&move->box, &cursor)) {
		struct kfdrt_blit_box piece;

		if (pipe->half - pipe->used < least)
			error = advance(pipe);
		piece = kfdrt_box_cut(&move->box, &cursor,
				      kfdrt_box_packed(&move->box, 0),
				      pipe->half - pipe->used);
		if (!error)
			error = add_piece(pipe, move, piece,
					  pipe->start + pipe->used);
		pipe->used = align_up(pipe->used + kfdrt_box_bytes(&piece),
				      PIECE_ALIGN);
	}
	return error;
}

int kfdrt_emit_staged(const struct kfdrt_plan *plan, struct kfdrt_moves moves)
{
	struct kfdrt_call *call = plan->call;
	struct kfdrt_buffer **staging = &call->store->staging;
	uint64_t half = plan->policy.profile->stage_bytes;
	struct pipeline pipe = { .plan = plan };
	int error = 0;

	if (!moves.first)
		return 0;
	if (!call->stream)
		half = min_u64(half, moves.bytes + (uint64_t)moves.count *
							   PIECE_ALIGN);
	if (!*staging)
		error = kfdrt_buffer_create(
			call->device->gpu, 2 * align_up(half, KFDRT_PAGE),
			BUFFER_EVERY_GPU, "staging", staging);
	if (error)
		return error;
	pipe.half = (*staging)->size / 2;
	pipe.start = (uintptr_t)(*staging)->address;
	pipe.other_start = pipe.start + pipe.half;

	for (const struct kfdrt_move *m = moves.first; m && !error; m = m->next)
		error = add_move(&pipe, m);
	/* The last wave has yet to be filled, copied and drained. */
	for (int i = 0; i < 3 && !error; i++)
		error = advance(&pipe);
	return error;
}
