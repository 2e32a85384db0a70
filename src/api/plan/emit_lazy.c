/*
 * Copies of lazily registered memory run in waves: map some pieces, copy, let
 * go. A wave maps in stream order, when all before it is done, so a stalled
 * stream never holds pieces that another is waiting for.
 */
#include "api/memory/lazy.h"
#include "api/plan/emit.h"
#include "api/stream/wait.h"
#include "base/clock.h"

#include <stdlib.h>

struct hold {
	struct kfdrt_stream *stream;
	const struct kfdrt_region *region;
	bool held;
	size_t count;
	uint64_t pieces[];
};

struct part {
	uint32_t slot;
	uint64_t piece;
	struct kfdrt_move *move;
};

static int take_hold(void *body)
{
	struct hold *hold = body;
	uint64_t since = kfdrt_now();
	int error;

	while ((error = kfdrt_lazy_hold(hold->region, hold->pieces,
					hold->count)) == -EAGAIN)
		if (kfdrt_pause(hold->stream, since))
			return -ESHUTDOWN;
	hold->held = !error;
	if (error)
		kfdrt_set_error("a batch was left unfinished: %s",
				kfdrt_error_text());
	return error;
}

static int let_go(void *body)
{
	struct hold *hold = body;

	if (hold->held)
		kfdrt_lazy_release(hold->region, hold->pieces, hold->count);
	return 0;
}

static const struct kfdrt_region *lazy_region(const struct kfdrt_move *move)
{
	return move->regions[move->route.far_side];
}

static int cut_at_pieces(struct kfdrt_call *call, const struct kfdrt_move *move,
			 struct kfdrt_moves *parts)
{
	struct kfdrt_layout layout =
		kfdrt_box_side(&move->box, move->route.far_side);
	uint64_t piece_bytes = kfdrt_lazy_piece_bytes(lazy_region(move));
	struct kfdrt_box_cursor cursor = { 0 };

	while (!kfdrt_box_is_cut(&move->box, &cursor)) {
		uint64_t room =
			piece_bytes -
			kfdrt_box_address(layout, &cursor) % piece_bytes;

		if (!kfdrt_moves_add_part(
			    call, parts, move,
			    kfdrt_box_cut(&move->box, &cursor, layout, room)))
			return -ENOMEM;
	}
	return 0;
}

static int by_piece(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	if (a->slot != b->slot)
		return a->slot < b->slot ? -1 : 1;
	return a->piece < b->piece ? -1 : a->piece > b->piece;
}

static int add_host_step(const struct kfdrt_plan *plan, const char *what,
			 int (*run)(void *body), struct hold *hold,
			 uint16_t flags)
{
	struct kfdrt_label label = { .what = what,
				     .why = "the memory is registered lazily",
				     .entries = hold->count };
	struct kfdrt_command *command =
		kfdrt_call_add_host(plan->call, label, run, hold);

	if (!command)
		return -ENOMEM;
	command->flags |= flags;
	kfdrt_call_order(plan->call);
	return 0;
}

/* Take as many of the sorted parts as one budget covers, and advance *@at. */
static int emit_wave(const struct kfdrt_plan *plan, const struct part *parts,
		     size_t count, size_t *at)
{
	const struct kfdrt_region *region = lazy_region(parts[*at].move);
	size_t budget = min_u64(kfdrt_lazy_budget(region), count - *at);
	struct hold *hold = kfdrt_call_alloc(
		plan->call, sizeof(*hold) + budget * sizeof(uint64_t));
	struct kfdrt_moves moves = { 0 };
	int error;

	if (!hold)
		return -ENOMEM;
	*hold = (struct hold){ .stream = plan->call->stream, .region = region };
	for (; *at < count && parts[*at].slot == region->slot; ++*at) {
		if (!hold->count ||
		    hold->pieces[hold->count - 1] != parts[*at].piece) {
			if (hold->count == budget)
				break;
			hold->pieces[hold->count++] = parts[*at].piece;
		}
		kfdrt_moves_add(&moves, parts[*at].move);
	}
	error = add_host_step(plan, "map", take_hold, hold, COMMAND_VITAL);
	if (!error)
		error = kfdrt_emit_gpu(plan, moves);
	kfdrt_call_order(plan->call);
	return error ? error
		     : add_host_step(plan, "release", let_go, hold,
				     COMMAND_CLEANUP);
}

int kfdrt_emit_lazy(const struct kfdrt_plan *plan, struct kfdrt_moves moves)
{
	struct kfdrt_moves cut = { 0 };
	struct part *parts;
	size_t count = 0;
	int error = 0;

	for (const struct kfdrt_move *m = moves.first; m && !error; m = m->next)
		error = cut_at_pieces(plan->call, m, &cut);
	if (error || !cut.first)
		return error;
	parts = kfdrt_call_alloc(plan->call, cut.count * sizeof(*parts));
	if (!parts)
		return -ENOMEM;
	for (struct kfdrt_move *m = cut.first; m; m = m->next)
		parts[count++] = (struct part){
			lazy_region(m)->slot,
			kfdrt_box_side(&m->box, m->route.far_side).address /
				kfdrt_lazy_piece_bytes(lazy_region(m)),
			m
		};
	/* Each piece is then mapped once, however the entries are shuffled. */
	qsort(parts, count, sizeof(*parts), by_piece);
	for (size_t at = 0; at < count && !error;)
		error = emit_wave(plan, parts, count, &at);
	return error;
}
