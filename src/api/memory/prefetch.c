/* Prefetch and discard. KFD's calls block, so a stream's thread makes them. */
#include "api/memory/managed.h"
#include "api/stream/task.h"
#include "base/error.h"

#include <stdlib.h>
#include <sys/mman.h>

#define DISCARD 0x1
#define MOVE 0x2

struct run {
	uint64_t start, end;
	uint32_t location; /* KFD's */
};

/* A task's payload: the runs to discard, and then those to move. */
struct work {
	size_t discards, moves;
	struct run runs[];
};

struct batch {
	unsigned int steps;
	struct work *work;
	size_t count; /* of the runs, before they are merged */
	uint32_t *slots;
	size_t slot_count;
};

static int run_work(void *payload)
{
	const struct work *work = payload;
	const struct run *run = work->runs;
	struct kfdrt_svm_request request = { 0 };
	int error = 0;

	/* Dropped pages need not be moved, wherever they are. Those that cannot
	 * be dropped, such as locked ones, may just as well keep their bytes.
	 */
	for (size_t i = 0; i < work->discards; i++, run++)
		madvise((void *)run->start, run->end - run->start,
			MADV_DONTNEED);
	kfdrt_svm_add(&request, KFD_SVM_PREFETCH, 0);
	for (size_t i = 0; !error && i < work->moves; i++, run++) {
		request.attributes[0].value = run->location;
		error = kfdrt_managed_set(&request, run->start, run->end);
	}
	if (error)
		return kfdrt_fail(error, "prefetch: %s", kfdrt_error_text());
	return 0;
}

static int compare_runs(const void *left, const void *right)
{
	const struct run *a = left, *b = right;

	if (a->location != b->location)
		return a->location < b->location ? -1 : 1;
	return (a->start > b->start) - (a->start < b->start);
}

/* Join the runs that touch and go to one place. Return: how many are left. */
static size_t merge(struct run *runs, size_t count)
{
	size_t kept = 0;

	for (size_t i = 1; i < count; i++)
		if (compare_runs(&runs[i - 1], &runs[i]) > 0) {
			qsort(runs, count, sizeof(*runs), compare_runs);
			break;
		}
	for (size_t i = 0; i < count; i++) {
		struct run *last = kept ? &runs[kept - 1] : NULL;

		if (last && last->location == runs[i].location &&
		    last->end >= runs[i].start)
			last->end = max_u64(last->end, runs[i].end);
		else
			runs[kept++] = runs[i];
	}
	return kept;
}

/* Only pages that the ranges cover between them may be dropped. */
static size_t plan_discards(struct run *runs, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		runs[i].location = 0;
	count = merge(runs, count);
	for (size_t i = 0; i < count; i++) {
		struct run pages = {
			.start = align_up(runs[i].start, KFDRT_PAGE),
			.end = align_down(runs[i].end, KFDRT_PAGE)
		};

		if (pages.start < pages.end)
			runs[kept++] = pages;
	}
	return kept;
}

static size_t plan_moves(struct run *runs, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		runs[i].start = align_down(runs[i].start, KFDRT_PAGE);
		runs[i].end = align_up(runs[i].end, KFDRT_PAGE);
	}
	return merge(runs, count);
}

static void plan(struct batch *batch)
{
	struct work *work = batch->work;
	struct run *moves = work->runs;

	if (batch->steps == (DISCARD | MOVE))
		moves = memcpy(work->runs + batch->count, work->runs,
			       batch->count * sizeof(struct run));
	if (batch->steps & DISCARD)
		work->discards = plan_discards(work->runs, batch->count);
	if (batch->steps & MOVE) {
		work->moves = plan_moves(moves, batch->count);
		memmove(work->runs + work->discards, moves,
			work->moves * sizeof(struct run));
	}
}

static int add_range(struct batch *batch, const struct kfdrt_range *range)
{
	struct run run = { .start = (uintptr_t)range->pointer,
			   .end = (uintptr_t)range->pointer + range->size };
	const struct kfdrt_region *region;
	int error = 0;

	if (range->reserved)
		return kfdrt_fail(-EINVAL, "reserved is not 0");
	if (batch->steps & MOVE)
		error = kfdrt_managed_location(range->location, &run.location);
	if (error || !range->size)
		return error;
	error = kfdrt_managed_check(range->pointer, range->size, &region);
	/* No other kind of memory can move. */
	if (error || (region && region->kind != KFDRT_MEMORY_MANAGED))
		return error;
	if (region && (!batch->slot_count ||
		       batch->slots[batch->slot_count - 1] != region->slot))
		batch->slots[batch->slot_count++] = region->slot;
	batch->work->runs[batch->count++] = run;
	return 0;
}

static int submit(kfdrt_stream *stream, struct batch *batch,
		  const struct kfdrt_range *ranges, size_t count, size_t *bad)
{
	const struct work *work = batch->work;
	struct kfdrt_task task = {
		.what = batch->steps & MOVE ? "prefetch" : "discard",
		.run = run_work,
		.payload = work,
		.slots = batch->slots,
	};

	for (size_t i = 0; i < count; i++) {
		int error = add_range(batch, &ranges[i]);

		if (error) {
			*bad = i;
			return kfdrt_fail(error, "range %zu: %s", i,
					  kfdrt_error_text());
		}
	}
	plan(batch);
	if (!work->discards && !work->moves)
		return 0;
	task.payload_size = sizeof(*work) +
			    (work->discards + work->moves) * sizeof(struct run);
	task.slot_count = batch->slot_count;
	return kfdrt_stream_task(stream, &task);
}

static int check_call(kfdrt_stream *stream, const struct kfdrt_range *ranges,
		      size_t count, uint32_t unknown_flags)
{
	struct kfdrt_gpu *gpu;
	int error = kfdrt_stream_gpu(stream, &gpu);

	if (error)
		return error;
	if (unknown_flags)
		return kfdrt_fail(-EINVAL, "unknown flags %#x", unknown_flags);
	if (count > KFDRT_MAX_ENTRIES)
		return kfdrt_fail(-E2BIG, "%zu ranges, where the limit is %zu",
				  count, KFDRT_MAX_ENTRIES);
	if (count && !ranges)
		return kfdrt_fail(-EINVAL, "the array of ranges is NULL");
	return 0;
}

static int queue(kfdrt_stream *stream, const struct kfdrt_range *ranges,
		 size_t count, unsigned int steps, uint32_t unknown_flags,
		 size_t *bad)
{
	size_t runs = steps == (DISCARD | MOVE) ? 2 * count : count;
	struct batch batch = { .steps = steps };
	size_t culprit = KFDRT_NO_ENTRY;
	int error = check_call(stream, ranges, count, unknown_flags);

	if (!error && count) {
		batch.work = calloc(1, sizeof(struct work) +
					       runs * sizeof(struct run));
		batch.slots = malloc(count * sizeof(*batch.slots));
		error = batch.work && batch.slots
				? submit(stream, &batch, ranges, count,
					 &culprit)
				: kfdrt_fail_memory();
	}
	free(batch.work);
	free(batch.slots);
	if (bad)
		*bad = culprit;
	return error;
}

int kfdrt_prefetch_batch(kfdrt_stream *stream, const struct kfdrt_range *ranges,
			 size_t count, uint32_t flags, size_t *bad)
{
	return queue(stream, ranges, count,
		     flags & KFDRT_PREFETCH_DISCARD ? DISCARD | MOVE : MOVE,
		     flags & ~KFDRT_PREFETCH_DISCARD, bad);
}

int kfdrt_discard_batch(kfdrt_stream *stream, const struct kfdrt_range *ranges,
			size_t count, uint32_t flags, size_t *bad)
{
	return queue(stream, ranges, count, DISCARD, flags, bad);
}
