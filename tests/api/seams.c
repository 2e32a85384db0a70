/* Operands that cross from one registration into the next. */
#include "api/background.h"
#include "api/suites.h"
#include "api/work.h"

#define PAGE (4 * KIB)
#define SIZE (16 * PAGE)
#define MAX_CHUNKS 5
#define LAZILY KFDRT_REGISTER_LAZY

static const struct layout {
	/* Where each chunk ends. The last ends at SIZE. */
	size_t ends[MAX_CHUNKS];
	uint32_t flags[MAX_CHUNKS];
} layouts[] = {
	{ { 8 * PAGE, SIZE }, { 0 } },
	{ { 5 * PAGE + 1001, SIZE }, { 0, KFDRT_REGISTER_UNCACHED } },
	{ { PAGE + 3, PAGE + 4, PAGE + 70, 9 * PAGE, SIZE }, { 0 } },
	{ { 3 * PAGE + 7, 10 * PAGE, SIZE }, { 0, LAZILY, 0 } },
	{ { 4 * PAGE, 7 * PAGE + 13, 12 * PAGE + 2, SIZE },
	  { LAZILY, 0, LAZILY, LAZILY } },
};

#define EAGER_LAYOUTS 3

static const uint32_t choices[] = { KFDRT_COPY_SHADER, KFDRT_COPY_SDMA,
				    KFDRT_COPY_CPU, 0 };

static uint8_t *register_chunks(const struct layout *layout, uint64_t seed)
{
	uint8_t *memory = rig_alloc(PAGEABLE, SIZE + 2 * PAGE, 0);

	memory += -(uintptr_t)memory % PAGE;
	harness_fill(memory, SIZE, seed);
	for (size_t i = 0, at = 0; at < SIZE; at = layout->ends[i++]) {
		const struct kfdrt_register_options options = {
			.flags = layout->flags[i],
			.piece_bytes = 2 * PAGE,
			.budget_bytes = 4 * PAGE
		};

		OK(kfdrt_register(memory + at, layout->ends[i] - at, &options,
				  sizeof(options)));
	}
	return memory;
}

/* Two buffers, and copies in plain memory of what they should hold. */
static struct pair {
	uint8_t *real[2], *expected[2];
} pair;

static void make_pair(const struct layout *layout, uint8_t *other)
{
	pair = (struct pair){ { register_chunks(layout, 1), other },
			      { rig_alloc(PAGEABLE, SIZE, 1),
				rig_read(other, SIZE) } };
}

static void check_pair(void)
{
	rig_sync(stream);
	for (int side = 0; side < 2; side++) {
		SAME(pair.real[side], pair.expected[side], SIZE);
		harness_fill(pair.expected[side], SIZE,
			     pair.expected[side][0] + side);
		OK(kfdrt_copy(stream, pair.real[side], pair.expected[side],
			      SIZE, 0));
	}
	rig_sync(stream);
}

/* Each of these describes work that writes side @to, and does it to the
 * copies. */
static struct kfdrt_work *linear(int to, uint32_t flags)
{
	memcpy(pair.expected[to] + 5, pair.expected[!to] + 16, SIZE - 21);
	return work_copy(pair.real[to] + 5, pair.real[!to] + 16, SIZE - 21,
			 flags);
}

/* Seams fall within rows, between rows and between slices. */
static struct kfdrt_work *box(int to, uint32_t flags)
{
	struct kfdrt_box shape = { pair.expected[to] + 1,
				   pair.expected[!to] + 2,
				   990,
				   15,
				   4,
				   1000,
				   16001,
				   1024,
				   16384,
				   0,
				   0 };

	rig_copy_box(&shape);
	shape.dst = pair.real[to] + 1;
	shape.src = pair.real[!to] + 2;
	return work_box(shape, flags);
}

static struct kfdrt_work *swap(int to, uint32_t flags)
{
	uint8_t *held = rig_read(pair.expected[to], SIZE);

	memcpy(pair.expected[to], pair.expected[!to], SIZE);
	memcpy(pair.expected[!to], held, SIZE);
	return work_copy(pair.real[to], pair.real[!to], SIZE,
			 flags | KFDRT_COPY_SWAP);
}

/* The pattern must keep its phase over a seam at any offset. */
static struct kfdrt_work *fill(int to, uint32_t flags)
{
	const size_t rows = to ? 30 : 1, width = to ? 2000 : SIZE - 8;
	static struct kfdrt_box shape;
	struct kfdrt_work *work = work_fill(NULL, 0, 0, flags);

	shape = (struct kfdrt_box){ pair.real[0] + 3, NULL,	 width, rows, 1,
				    width + 5,	      .flags = 0 };
	work->fill.box = &shape;
	work->fill.pattern = 0x0706050403020100;
	work->fill.pattern_size = 8;
	for (size_t i = 0; i < rows * width; i++)
		pair.expected[0][3 + i / width * (width + 5) + i % width] =
			i % 8;
	return work;
}

static struct kfdrt_work *(*const shapes[])(int, uint32_t) = { linear, box,
							       swap, fill };

static void run_shapes(uint32_t flags, bool in_graph)
{
	for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
		const struct kfdrt_work *work =
			shapes[i / 2]((int)i % 2, flags);

		OK(in_graph ? kfdrt_graph_replay(stream, graph_of(work))
			    : work_submit(stream, work));
		check_pair();
	}
}

START_TEST(every_shape_crosses_seams_on_every_engine)
{
	make_pair(&layouts[_i], rig_alloc(DEVICE, SIZE, 2));
	for (size_t i = 0; i < COUNT(choices); i++)
		run_shapes(choices[i], false);
}

START_TEST(graphs_cross_seams)
{
	make_pair(&layouts[_i], rig_alloc(DEVICE, SIZE, 2));
	run_shapes(engines[_i % GPU_ENGINES], true);
}

START_TEST(both_ends_may_have_seams_of_their_own)
{
	make_pair(&layouts[_i],
		  register_chunks(&layouts[(_i + 2) % COUNT(layouts)], 2));
	run_shapes(engines[_i % COUNT(engines)], false);
}

START_TEST(the_other_end_may_be_pageable)
{
	make_pair(&layouts[_i], rig_alloc(PAGEABLE, SIZE, 2));
	run_shapes(engines[_i % COUNT(engines)], false);
}

START_TEST(prepared_batches_cross_seams_unless_a_chunk_is_lazy)
{
	make_pair(&layouts[_i], rig_alloc(DEVICE, SIZE, 2));
	for (int i = 0; i < 4; i++) {
		const struct kfdrt_work *work =
			(i / 2 ? box : linear)(i % 2, engines[i % 2]);
		kfdrt_batch *batch;

		FAILS(i / 2 ? kfdrt_prepare_boxes(gpu, work->boxes.list, 1,
						  work->flags, NULL, &batch)
			    : kfdrt_prepare_copies(gpu, work->copies.list, 1,
						   work->flags, NULL, &batch),
		      _i < EAGER_LAYOUTS ? 0 : -EINVAL);
		if (_i >= EAGER_LAYOUTS)
			continue;
		OK(kfdrt_replay(stream, batch));
		check_pair();
	}
}

START_TEST(chunks_are_not_taken_for_pageable_memory)
{
	uint8_t *chunks = register_chunks(&layouts[_i], 1),
		*device = rig_alloc(DEVICE, SIZE, 2);
	struct kfdrt_counters counts;

	rig_count();
	OK(kfdrt_copy(stream, device, chunks, SIZE,
		      KFDRT_COPY_SHADER | KFDRT_COPY_DIRECT));
	rig_sync(stream);
	counts = rig_count();
	ck_assert_uint_eq(counts.dispatches, 1);
	ck_assert_uint_eq(counts.staged_bytes + counts.cpu_copies, 0);
	HOLDS(device, 1, SIZE);
}

START_TEST(a_source_across_seams_is_read_in_the_call)
{
	uint8_t *chunks = register_chunks(&layouts[_i], 1),
		*device = rig_alloc(DEVICE, SIZE, 2);
	uint32_t *flag = rig_stall(stream);

	OK(kfdrt_copy(stream, device, chunks, SIZE, KFDRT_COPY_READ_IN_CALL));
	memset(chunks, 0, SIZE);
	rig_release(flag);
	rig_sync(stream);
	HOLDS(device, 1, SIZE);
}

START_TEST(a_read_only_chunk_is_only_a_source)
{
	struct layout layout = { { 4 * PAGE, 8 * PAGE + 5, SIZE }, { 0 } };
	uint8_t *chunks, *device = rig_alloc(DEVICE, SIZE, 2);

	layout.flags[_i] = KFDRT_REGISTER_READ_ONLY;
	chunks = register_chunks(&layout, 1);
	FAILS(kfdrt_copy(stream, chunks, device, SIZE, 0), -EINVAL);
	CAUSE_HAS("read-only");
	FAILS(kfdrt_copy(stream, device, chunks, SIZE, KFDRT_COPY_SWAP),
	      -EINVAL);
	FAILS(kfdrt_fill(stream, chunks, 0, 1, SIZE, 0), -EINVAL);
	OK(kfdrt_copy(stream, device, chunks, SIZE, engines[_i]));
	rig_sync(stream);
	HOLDS(chunks, 1, SIZE);
	HOLDS(device, 1, SIZE);
}

static const struct layout three = { { 4 * PAGE, 8 * PAGE + 5, SIZE }, { 0 } };

START_TEST(unregistering_any_chunk_waits_for_a_copy_across_it)
{
	uint8_t *chunks = register_chunks(&three, 1),
		*device = rig_alloc(DEVICE, SIZE, 2);
	const struct kfdrt_work *work =
		work_copy(chunks, device, SIZE, KFDRT_COPY_SHADER);
	kfdrt_graph *graph = graph_of(work);
	uint32_t *flag = rig_stall_by(stream, BY_HOST);
	struct background releaser;
	kfdrt_batch *batch;

	OK(kfdrt_prepare_copies(gpu, work->copies.list, 1, 0, NULL, &batch));
	if (_i / 3 == 0)
		OK(work_submit(stream, work));
	else
		OK(_i / 3 == 1 ? kfdrt_replay(stream, batch)
			       : kfdrt_graph_replay(stream, graph));
	background_start(&releaser, release_memory,
			 chunks + (_i % 3 ? three.ends[_i % 3 - 1] : 0));
	ck_assert(background_blocks(&releaser));
	rig_release(flag);
	OK(background_finish(&releaser));
	HOLDS(chunks, 2, SIZE);
	FAILS(kfdrt_replay(stream, batch), -ESTALE);
	FAILS(kfdrt_graph_replay(stream, graph), -ESTALE);
}

START_TEST(a_gap_or_an_overrun_is_still_refused)
{
	const struct layout layout = {
		{ 4 * PAGE, 4 * PAGE + (_i ? PAGE : 1), 9 * PAGE, SIZE }, { 0 }
	};
	uint8_t *chunks = register_chunks(&layout, 1),
		*device = rig_alloc(DEVICE, 2 * SIZE, 2);
	const struct kfdrt_box shape = { device, chunks, 8,	   2,	      1,
					 8,	 0,	 8 * PAGE, .flags = 0 };

	FAILS(kfdrt_copy(stream, device, chunks, SIZE + 1, 0), -EINVAL);
	CAUSE_HAS("past the end");
	OK(kfdrt_unregister(chunks + 4 * PAGE));
	FAILS(kfdrt_copy(stream, device, chunks, SIZE, 0), -EINVAL);
	FAILS(kfdrt_copy_boxes(stream, &shape, 1, 0, NULL), -EINVAL);
	FAILS(kfdrt_fill(stream, chunks, 0, 1, SIZE, 0), -EINVAL);
	rig_sync(stream);
	HOLDS(chunks, 1, SIZE);
	HOLDS(device, 2, SIZE);
}

/* Small allocations are neighbours in a larger buffer. */
START_TEST(allocations_that_touch_are_not_joined)
{
	const size_t size = 256;
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1), *before = dst,
		*last = rig_alloc(_i, size, 2);

	for (int tries = 0; before + size != last && last + size != before;
	     tries++) {
		ck_assert_int_lt(tries, 100);
		before = last;
		last = rig_alloc(_i, size, 2);
	}
	FAILS(kfdrt_copy(stream, dst, before < last ? before : last, 2 * size,
			 0),
	      -EINVAL);
	CAUSE_HAS("past the end");
}

void add_seam_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "seams");

	tcase_add_loop_test(tests, every_shape_crosses_seams_on_every_engine, 0,
			    COUNT(layouts));
	tcase_add_loop_test(tests, graphs_cross_seams, 0, COUNT(layouts));
	tcase_add_loop_test(tests, both_ends_may_have_seams_of_their_own, 0,
			    COUNT(layouts));
	tcase_add_loop_test(tests, the_other_end_may_be_pageable, 1,
			    COUNT(layouts));
	tcase_add_loop_test(tests,
			    prepared_batches_cross_seams_unless_a_chunk_is_lazy,
			    0, COUNT(layouts));
	tcase_add_loop_test(tests, chunks_are_not_taken_for_pageable_memory, 0,
			    EAGER_LAYOUTS);
	tcase_add_loop_test(tests, a_source_across_seams_is_read_in_the_call, 2,
			    COUNT(layouts));
	tcase_add_loop_test(tests, a_read_only_chunk_is_only_a_source, 0, 3);
	tcase_add_loop_test(tests,
			    unregistering_any_chunk_waits_for_a_copy_across_it,
			    0, 9);
	tcase_add_loop_test(tests, a_gap_or_an_overrun_is_still_refused, 0, 2);
	tcase_add_loop_test(tests, allocations_that_touch_are_not_joined,
			    DEVICE, PINNED + 1);
}
