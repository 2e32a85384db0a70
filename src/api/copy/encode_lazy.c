/* Copies of lazily registered memory run in waves. Each wave is a compound
 * command that maps some pieces, copies, and releases them. */
#include "api/copy/encode.h"
#include "api/memory/lazy.h"

#include <stdlib.h>

#define WHY "the memory is registered lazily"

struct wave {
	struct kfdrt_plan plan;
	struct kfdrt_moves moves;
	const struct kfdrt_region *region;
	size_t count;
	uint64_t pieces[];
};

struct part {
	const struct kfdrt_region *region;
	uint64_t piece;
	struct kfdrt_move *move;
};

static int acquire(void *argument)
{
	const struct wave *wave = argument;

	return kfdrt_lazy_acquire(wave->region, wave->pieces, wave->count);
}

static int release(void *argument)
{
	const struct wave *wave = argument;

	kfdrt_lazy_release(wave->region, wave->pieces, wave->count);
	return 0;
}

static int run(const void *body, struct kfdrt_executor *executor)
{
	struct wave *wave = (struct wave *)body;
	struct kfdrt_label label = { "map", WHY, 0, wave->count, 0 };
	int error = executor->run(executor, label, acquire, wave);

	if (error)
		return kfdrt_fail(error, "a batch was left unfinished: %s",
				  kfdrt_error_text());
	error = kfdrt_run_on_gpu(executor, &wave->plan, wave->moves.first);
	label.what = "release";
	executor->run(executor, label, release, wave);
	return error;
}

/* Cut @move where a lazy piece or a registration ends. A part that lies in a
 * registration which is not lazy goes to @mapped. */
static int cut_at_pieces(const struct kfdrt_plan *plan,
			 const struct kfdrt_move *move,
			 struct kfdrt_moves *lazy, struct kfdrt_moves *mapped)
{
	struct kfdrt_cmdbuf *cmdbuf = plan->cmdbuf;
	enum kfdrt_side side = move->route.far_side;
	struct kfdrt_layout layout = kfdrt_box_side(&move->box, side);
	const struct kfdrt_region *region = move->regions[side];
	struct kfdrt_box_cursor cursor = { 0 };

	while (!kfdrt_box_is_cut(&move->box, &cursor)) {
		uint64_t address = kfdrt_box_address(layout, &cursor), end;
		struct kfdrt_move *part;

		/* Resolving has opened a use of each registration on the way.
		 * That keeps it in the map, though a release may hide it. */
		if (address >= region->end)
			region = kfdrt_region_candidate(address);
		end = region->end;
		if (region->traits & REGION_LAZY)
			end = min_u64(end,
				      align_up(address + 1,
					       kfdrt_lazy_piece_bytes(region)));
		part = kfdrt_moves_add_part(
			cmdbuf, region->traits & REGION_LAZY ? lazy : mapped,
			move,
			kfdrt_box_cut(&move->box, &cursor, layout,
				      end - address));
		if (!part)
			return -ENOMEM;
		part->regions[side] = region;
		/* A cut may fall at any byte, and SDMA swaps only aligned
		 * ranges, so route the part again. */
		if (move->flags & KFDRT_COPY_SWAP)
			part->route = kfdrt_move_route(&plan->policy, part);
	}
	return 0;
}

static int by_piece(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	if (a->region != b->region)
		return a->region->start < b->region->start ? -1 : 1;
	return a->piece < b->piece ? -1 : a->piece > b->piece;
}

/* Take as many of the sorted parts as one budget covers, and advance *@at. */
static int encode_wave(const struct kfdrt_plan *plan, const struct part *parts,
		       size_t count, size_t *at)
{
	const struct kfdrt_region *region = parts[*at].region;
	size_t budget = min_u64(kfdrt_lazy_budget(region), count - *at);
	struct wave *wave = kfdrt_cmdbuf_alloc(
		plan->cmdbuf, sizeof(*wave) + budget * sizeof(uint64_t));

	if (!wave)
		return -ENOMEM;
	*wave = (struct wave){ .plan = *plan, .region = region };
	for (; *at < count && parts[*at].region == region; ++*at) {
		if (!wave->count ||
		    wave->pieces[wave->count - 1] != parts[*at].piece) {
			if (wave->count == budget)
				break;
			wave->pieces[wave->count++] = parts[*at].piece;
		}
		kfdrt_moves_add(&wave->moves, parts[*at].move);
	}
	kfdrt_arena_shrink(&plan->cmdbuf->heap, wave->pieces + wave->count,
			   wave->pieces + budget);
	return kfdrt_cmdbuf_add_host(plan->cmdbuf,
				     (struct kfdrt_label){ "map", WHY,
							   wave->moves.bytes,
							   wave->count, 0 },
				     COMMAND_COMPOUND, run, wave, 0);
}

int kfdrt_encode_lazy(const struct kfdrt_plan *plan, struct kfdrt_moves moves)
{
	struct kfdrt_moves lazy = { 0 }, mapped = { 0 };
	struct part *parts;
	size_t count = 0;
	int error = 0;

	for (const struct kfdrt_move *m = moves.first; m && !error; m = m->next)
		error = cut_at_pieces(plan, m, &lazy, &mapped);
	if (!error)
		error = kfdrt_encode_gpu(plan, mapped);
	if (error || !lazy.first)
		return error;
	parts = kfdrt_cmdbuf_alloc(plan->cmdbuf, lazy.count * sizeof(*parts));
	if (!parts)
		return -ENOMEM;
	for (struct kfdrt_move *m = lazy.first; m; m = m->next) {
		const struct kfdrt_region *region =
			m->regions[m->route.far_side];

		parts[count++] = (struct part){
			region,
			kfdrt_box_side(&m->box, m->route.far_side).address /
				kfdrt_lazy_piece_bytes(region),
			m
		};
	}
	/* Each piece is then mapped once, however the entries are shuffled. */
	qsort(parts, count, sizeof(*parts), by_piece);
	for (size_t at = 0; at < count && !error;)
		error = encode_wave(plan, parts, count, &at);
	return error;
}
