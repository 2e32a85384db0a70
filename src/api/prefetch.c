/* Advice, prefetch and discard. KFD's calls block, so a worker makes those for
 * a prefetch or a discard. */
#include "api/memory/fragments.h"
#include "api/memory/managed.h"
#include "api/prefetch_log.h"
#include "api/remapping.h"
#include "api/work.h"

#include <stdlib.h>
#include <sys/mman.h>

#define DISCARD 0x1
#define MOVE 0x2

struct run {
	uint64_t start, end;
	uint32_t location; /* KFD's id for it */
};

/* A command's body: the runs to discard, and then those to move. */
struct work {
	size_t discards, moves;
	struct kfdrt_split split;
	struct run runs[];
};

struct batch {
	unsigned int steps;
	struct work *work;
	size_t count; /* of the runs, before they are merged */
	struct kfdrt_user *user;
};

int kfdrt_advise(const void *pointer, size_t size, enum kfdrt_advice advice,
		 int location)
{
	KFDRT_KEEP_OPEN;
	uint64_t start = (uintptr_t)pointer;
	struct kfdrt_split split = { 0 };
	int error;

	if (!kfdrt_is_shut())
		kfdrt_split_add(&split, kfdrt_region_find(start), start,
				start + size);
	if (split.pause)
		kfdrt_svm_pause();
	error = kfdrt_remapping_begin(split);
	if (error)
		return error;
	/* KFD repeats the last prefetch at any advice. */
	error = kfdrt_managed_advise(pointer, size, advice, location);
	kfdrt_remapping_end(start, start + size);
	return error;
}

/* Drop the pages, wherever they are. Those that cannot be dropped, such as
 * locked ones, simply keep their bytes. */
static int discard(const struct run *run)
{
	int error = 0;

	kfdrt_remapping_begin((struct kfdrt_split){ 0 });
	/* Without XNACK, KFD maps the neighbours again by itself. */
	if (kfdrt_kfd_xnack())
		error = kfdrt_fragments_cut(run->start, run->end, NULL);
	if (!error)
		madvise((void *)run->start, run->end - run->start,
			MADV_DONTNEED);
	kfdrt_remapping_end(run->start, run->end);
	return error;
}

static int move(const struct run *run, struct kfdrt_split split)
{
	struct kfdrt_svm_request request = { 0 };
	int error = kfdrt_remapping_begin(split);

	if (error)
		return error;
	kfdrt_svm_add(&request, KFD_SVM_PREFETCH, run->location);
	error = kfdrt_managed_set(&request, run->start, run->end);
	kfdrt_remapping_end(run->start, run->end);
	return error;
}

static int run_work(const void *body, struct kfdrt_executor *unused)
{
	const struct work *work = body;
	const struct run *run = work->runs;
	int error = 0;

	(void)unused;
	if (work->split.pause)
		kfdrt_svm_pause();
	for (size_t i = 0; !error && i < work->discards; i++)
		error = discard(run++);
	for (size_t i = 0; !error && i < work->moves; i++)
		error = move(run++, work->split);
	if (error)
		return kfdrt_fail(error, "%s: %s",
				  work->moves ? "prefetch" : "discard",
				  kfdrt_error_text());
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
	error = kfdrt_region_use(batch->user, run.start, &region);
	if (!error)
		error = kfdrt_managed_check(range->pointer, range->size,
					    region);
	/* No other kind of memory can move. */
	if (error || (region && region->kind != KFDRT_MEMORY_MANAGED))
		return error;
	kfdrt_split_add(&batch->work->split, region, run.start, run.end);
	batch->work->runs[batch->count++] = run;
	return 0;
}

static int check_call(const struct kfdrt_work *call)
{
	uint32_t unknown = call->flags & ~(call->kind == KFDRT_WORK_PREFETCH
						   ? KFDRT_PREFETCH_DISCARD
						   : 0);

	if (unknown)
		return kfdrt_fail(-EINVAL, "unknown flags %#x", unknown);
	if (call->ranges.count > KFDRT_MAX_ENTRIES)
		return kfdrt_fail(-E2BIG, "%zu ranges, where the limit is %zu",
				  call->ranges.count, KFDRT_MAX_ENTRIES);
	if (call->ranges.count && !call->ranges.list)
		return kfdrt_fail(-EINVAL, "the array of ranges is NULL");
	return 0;
}

int kfdrt_record_ranges(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	struct kfdrt_ranges_call *call = arguments;
	const struct kfdrt_work *given = call->work;
	struct batch batch = { .user = &cmdbuf->user,
			       .steps = given->kind == KFDRT_WORK_DISCARD
						? DISCARD
					: given->flags ? DISCARD | MOVE
						       : MOVE };
	size_t runs =
		given->ranges.count * (batch.steps == (DISCARD | MOVE) ? 2 : 1);
	struct work *work;
	int error = check_call(given);

	if (error || !runs)
		return error;
	work = batch.work = kfdrt_cmdbuf_alloc(
		cmdbuf, sizeof(*work) + runs * sizeof(struct run));
	if (!work)
		return -ENOMEM;
	*work = (struct work){ 0 };
	for (size_t i = 0; i < given->ranges.count; i++) {
		error = add_range(&batch, &given->ranges.list[i]);
		if (error == -ERESTART || error == -ENOMEM)
			return error;
		if (error) {
			call->bad = i;
			return kfdrt_fail(error, "range %zu: %s", i,
					  kfdrt_error_text());
		}
	}
	plan(&batch);
	if (!work->discards && !work->moves)
		return 0;
	kfdrt_arena_shrink(&cmdbuf->heap,
			   work->runs + work->discards + work->moves,
			   work->runs + runs);
	return kfdrt_cmdbuf_add_host(
		cmdbuf,
		(struct kfdrt_label){ .what = batch.steps & MOVE ? "prefetch"
								 : "discard" },
		0, run_work, work, 0);
}

struct call {
	struct kfdrt_ranges_call ranges;
	struct kfdrt_timeline *timeline; /* NULL if it was captured */
};

static int record_call(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	struct call *call = arguments;

	call->timeline = cmdbuf->user.timeline;
	return kfdrt_record_ranges(cmdbuf, &call->ranges);
}

static int submit(kfdrt_stream *stream, const struct kfdrt_work *work,
		  size_t *bad)
{
	pthread_testcancel();
	KFDRT_NO_CANCEL;
	KFDRT_KEEP_OPEN;
	struct call call = { .ranges = { work, KFDRT_NO_ENTRY } };
	int error = kfdrt_submit(stream, record_call, &call);

	if (bad)
		*bad = call.ranges.bad;
	if (!error && call.timeline && work->kind == KFDRT_WORK_PREFETCH)
		kfdrt_prefetch_log_add(call.timeline, work->ranges.list,
				       work->ranges.count);
	return error;
}

int kfdrt_prefetch_batch(kfdrt_stream *stream, const struct kfdrt_range *ranges,
			 size_t count, uint32_t flags, size_t *bad)
{
	struct kfdrt_work work = { KFDRT_WORK_PREFETCH, flags,
				   .ranges = { ranges, count } };

	return submit(stream, &work, bad);
}

int kfdrt_discard_batch(kfdrt_stream *stream, const struct kfdrt_range *ranges,
			size_t count, uint32_t flags, size_t *bad)
{
	struct kfdrt_work work = { KFDRT_WORK_DISCARD, flags,
				   .ranges = { ranges, count } };

	return submit(stream, &work, bad);
}
