/* Copying on the CPU. Several threads share a large copy, slice by slice. */
#include "api/copy/encode.h"
#include "api/device/workers.h"

/* A slice is small enough that the threads finish together, and large enough
 * that claiming it costs little. */
#define SLICE_BYTES (128 * KIB)
/* A thread takes about as long to wake as another does to copy this much. */
#define THREAD_BYTES (512 * KIB)

/*
 * One thread's state. Positions count bytes from the start of the list of
 * moves. Every thread walks the whole list, and copies the slices that it has
 * claimed.
 */
struct kfdrt_slicer {
	_Atomic uint64_t *unclaimed; /* where the next free slice starts */
	uint64_t slice; /* where this thread's slice starts */
	uint64_t move; /* where the next move starts */
};

struct team {
	kfdrt_walker *walk;
	const void *list;
	_Atomic uint64_t unclaimed;
};

static void swap_bytes(char *a, char *b, size_t size)
{
	char held[KFDRT_PAGE];

	for (size_t at = 0; at < size; at += sizeof(held)) {
		size_t part = min_u64(size - at, sizeof(held));

		memcpy(held, a + at, part);
		memmove(a + at, b + at, part);
		memcpy(b + at, held, part);
	}
}

/* Copy @size of a move's bytes, from byte @from on, counting row after row. */
static __attribute__((noinline)) void copy_part(const struct kfdrt_move *move,
						uint64_t from, uint64_t size)
{
	const struct kfdrt_blit_box *box = &move->box;
	uint64_t x = from % box->width, row = from / box->width;
	uint64_t y = row % box->height, z = row / box->height;

	for (uint64_t part; size; size -= part, x = 0) {
		char *dst = (char *)box->dst + z * box->dst_slice +
			    y * box->dst_pitch + x;
		char *src = (char *)box->src + z * box->src_slice +
			    y * box->src_pitch + x;

		part = min_u64(size, box->width - x);
		if (move->flags & KFDRT_COPY_SWAP)
			swap_bytes(dst, src, part);
		else
			memmove(dst, src, part);
		if (++y == box->height) {
			y = 0;
			z++;
		}
	}
}

static bool overlaps_itself(const struct kfdrt_blit_box *box)
{
	return box->dst < box->src + kfdrt_box_span(box,
						    kfdrt_box_side(box, SRC)) &&
	       box->src <
		       box->dst + kfdrt_box_span(box, kfdrt_box_side(box, DST));
}

static __attribute__((noinline)) void
copy_own_slices(struct kfdrt_slicer *slicer, const struct kfdrt_move *move)
{
	uint64_t start = slicer->move;
	uint64_t end = slicer->move += kfdrt_box_bytes(&move->box);

	while (slicer->slice < end) {
		uint64_t from = max_u64(slicer->slice, start);
		uint64_t to = min_u64(slicer->slice + SLICE_BYTES, end);

		if (!overlaps_itself(&move->box))
			copy_part(move, from - start, to - from);
		else if (from == start)
			copy_part(move, 0, end - start);
		if (to < slicer->slice + SLICE_BYTES)
			return;
		slicer->slice =
			atomic_fetch_add(slicer->unclaimed, SLICE_BYTES);
	}
}

void kfdrt_copy_slices(struct kfdrt_slicer *slicer,
		       const struct kfdrt_move *move)
{
	const struct kfdrt_blit_box *box = &move->box;

	if (slicer)
		copy_own_slices(slicer, move);
	else if (kfdrt_box_is_linear(box) && !(move->flags & KFDRT_COPY_SWAP))
		memmove((void *)box->dst, (void *)box->src, box->width);
	else
		copy_part(move, 0, kfdrt_box_bytes(box));
}

static void join_team(void *argument)
{
	struct team *team = argument;
	struct kfdrt_slicer slicer = {
		&team->unclaimed,
		atomic_fetch_add(&team->unclaimed, SLICE_BYTES), 0
	};

	team->walk(team->list, &slicer);
	kfdrt_store_fence();
}

void kfdrt_walk_on_cpu(const struct kfdrt_profile *profile, uint64_t bytes,
		       kfdrt_walker *walk, const void *list)
{
	uint64_t threads = min_u64(bytes / THREAD_BYTES, profile->cpu_threads);
	struct team team = { walk, list, 0 };

	if (threads > 1 && bytes > profile->caller_max_bytes)
		kfdrt_workers_share(join_team, &team, threads - 1);
	else
		walk(list, NULL);
	/* A large copy may use non-temporal stores. */
	kfdrt_store_fence();
}

static void walk_moves(const void *first, struct kfdrt_slicer *slicer)
{
	for (const struct kfdrt_move *move = first; move; move = move->next)
		kfdrt_copy_slices(slicer, move);
}

void kfdrt_run_on_cpu(const struct kfdrt_cpu_copy *copy)
{
	kfdrt_walk_on_cpu(copy->profile, copy->moves.bytes, walk_moves,
			  copy->moves.first);
}

static int run(const void *body, struct kfdrt_executor *unused)
{
	const struct kfdrt_cpu_copy *copy = body;

	(void)unused;
	kfdrt_run_on_cpu(copy);
	kfdrt_host_counts.cpu_copies += copy->moves.count;
	return 0;
}

int kfdrt_encode_cpu(const struct kfdrt_plan *plan, struct kfdrt_moves moves,
		     uint16_t flags)
{
	struct kfdrt_cpu_copy copy = { plan->policy.profile, moves };

	if (!moves.first)
		return 0;
	return kfdrt_cmdbuf_add_host(
		plan->cmdbuf,
		(struct kfdrt_label){ plan->what, moves.first->route.why,
				      moves.bytes, moves.count, 0 },
		flags, run, &copy, sizeof(copy));
}
