/* Which calls take the fast path. No result shows it, so this reads a count. */
#include "queues/queue.h"

#include "api/rig.h"

#include <unistd.h>

#define SIZE 4096
#define CALLS 20
#define PITCH 128

static uint8_t *dst, *src;
static uint32_t engine;
static kfdrt_batch *prepared;

static void copy(void)
{
	OK(kfdrt_copy(stream, dst, src, SIZE, engine));
}

static void batch(void)
{
	const struct kfdrt_copy halves[] = {
		{ dst + SIZE / 2, src + SIZE / 2, SIZE / 2, 0, 0 },
		{ dst, src, SIZE / 2, 0, 0 },
	};

	OK(kfdrt_copy_batch(stream, halves, COUNT(halves), engine, NULL));
}

static void replay(void)
{
	const struct kfdrt_copy whole = { dst, src, SIZE, 0, 0 };

	if (!prepared)
		OK(kfdrt_prepare_copies(gpu, &whole, 1, engine, NULL,
					&prepared));
	OK(kfdrt_replay(stream, prepared));
}

static void launch(void)
{
	rig_add(stream, dst, SIZE, 1);
}

static void fill(void)
{
	OK(kfdrt_fill(stream, dst, 1, 1, SIZE, 0));
}

static struct kfdrt_box box_of(void *to, const void *from, size_t width,
			       size_t depth)
{
	return (struct kfdrt_box){ .dst = to,
				   .src = from,
				   .width = width,
				   .height = 4,
				   .depth = depth,
				   .dst_row_pitch = PITCH,
				   .dst_slice_pitch = (size_t)5 * PITCH,
				   .src_row_pitch = PITCH,
				   .src_slice_pitch = (size_t)6 * PITCH };
}

static void box(void)
{
	struct kfdrt_box rows = box_of(dst, src, PITCH / 2, 1);

	OK(kfdrt_copy_boxes(stream, &rows, 1, KFDRT_COPY_SHADER, NULL));
}

static void (*const calls[])(void) = { copy, batch, replay };

/* How many of CALLS calls take it, once one has warmed the stream. */
static uint64_t count_direct(void (*call)(void))
{
	uint64_t before;

	call();
	before = kfdrt_queue_totals().direct;
	for (int i = 0; i < CALLS; i++)
		call();
	return kfdrt_queue_totals().direct - before;
}

static void allocate(void)
{
	dst = rig_alloc(DEVICE, SIZE, 1);
	src = rig_alloc(PINNED, SIZE, 2);
	prepared = NULL;
}

START_TEST(a_warm_streams_copies_take_it)
{
	engine = engines[_i % GPU_ENGINES];
	ck_assert_uint_eq(count_direct(calls[_i / GPU_ENGINES]), CALLS);
	rig_sync(stream);
	SAME(dst, src, SIZE);
}

START_TEST(a_warm_streams_launches_take_it)
{
	uint8_t *expected = rig_read(dst, SIZE);

	ck_assert_uint_eq(count_direct(launch), CALLS);
	for (size_t i = 0; i < SIZE; i++)
		expected[i] += 1 + CALLS;
	rig_sync(stream);
	SAME(dst, expected, SIZE);
}

START_TEST(a_busy_resident_streams_launches_take_it)
{
	uint32_t *flag;

	stream = rig_stream(KFDRT_STREAM_RESIDENT);
	flag = rig_stall(stream);
	ck_assert_uint_eq(count_direct(launch), CALLS);
	rig_release(flag);
	rig_sync(stream);
}

START_TEST(a_warm_streams_fills_take_it)
{
	const uint64_t pattern = 0x0807060504030201;
	size_t size = (size_t)1 << _i;
	uint8_t *expected;

	ck_assert_uint_eq(count_direct(fill), CALLS);
	rig_sync(stream);
	expected = rig_read(dst, SIZE);
	for (size_t i = 0; i < CALLS; i++) {
		size_t start = i * 197, bytes = (i + 1) * size;

		OK(kfdrt_fill(stream, dst + start, pattern, size, bytes,
			      KFDRT_COPY_KNOWN_DST));
		for (size_t k = 0; k < bytes; k++)
			expected[start + k] = (uint8_t)(1 + k % size);
	}
	rig_sync(stream);
	SAME(dst, expected, SIZE);
}

/* The widest is contiguous in each slice, and so is flat if it has only one. */
START_TEST(a_warm_streams_boxes_take_it)
{
	const size_t widths[] = { 1, 17, PITCH };
	struct kfdrt_box model;
	uint8_t *expected;
	size_t bad = 0;

	ck_assert_uint_eq(count_direct(box), CALLS);
	rig_sync(stream);
	expected = rig_read(dst, SIZE);
	model = box_of(dst + 3, src + 70, widths[_i / 2], _i % 2 ? 3 : 1);
	OK(kfdrt_copy_boxes(stream, &model, 1, KFDRT_COPY_SHADER, &bad));
	ck_assert_uint_eq(bad, KFDRT_NO_ENTRY);
	model.dst = expected + 3;
	rig_copy_box(&model);
	rig_sync(stream);
	SAME(dst, expected, SIZE);
}

START_TEST(a_warm_stream_refuses_what_a_cold_one_does)
{
	struct kfdrt_box overrun = box_of(dst + SIZE - PITCH, src, 1, 1);
	uint32_t count = SIZE;
	void *arguments[] = { &dst, &count, NULL };
	struct kfdrt_launch call = { .groups = { 1 },
				     .group_size = { 64 },
				     .arguments = arguments };
	kfdrt_kernel *add;

	OK(kfdrt_module_kernel(rig_module(gpu), "add", &add));
	box();
	launch();
	rig_count();
	FAILS(kfdrt_launch(stream, add, &call), -EINVAL);
	CAUSE_HAS("some are missing");
	arguments[2] = &count;
	call.group_size[1] = 64;
	FAILS(kfdrt_launch(stream, add, &call), -EINVAL);
	CAUSE_HAS("workgroups of at most");
	FAILS(kfdrt_copy_boxes(stream, &overrun, 1, 0, NULL), -EINVAL);
	FAILS(kfdrt_fill(stream, dst + 1, 0, 1, SIZE, 0), -EINVAL);
	FAILS(kfdrt_fill(stream, dst, 0, 4, 6, 0), -EINVAL);
	FAILS(kfdrt_fill(stream, dst, 0, 3, 6, 0), -EINVAL);
	FAILS(kfdrt_fill(stream, &count, 0, 1, 1, KFDRT_COPY_KNOWN_DST),
	      -EREMOTE);
	ck_assert_uint_eq(rig_count().dispatches, 0);
	ck_assert_uint_eq(count_direct(launch), CALLS);
}

static void *release_soon(void *flag)
{
	usleep(20000);
	rig_release(flag);
	return NULL;
}

/* A wait for a value stalls the stream, since a free waits for every kernel. */
START_TEST(a_free_waits_for_an_unrecorded_call)
{
	void (*const unrecorded[])(void) = { fill, box, launch };
	pthread_t releaser;
	uint32_t *flag;

	unrecorded[_i]();
	rig_sync(stream);
	flag = rig_stall_by(stream, BY_VALUE);
	unrecorded[_i]();
	ck_assert(!pthread_create(&releaser, NULL, release_soon, flag));
	OK(kfdrt_free(dst));
	ck_assert(rig_peek(flag));
	pthread_join(releaser, NULL);
	rig_sync(stream);
}

START_TEST(a_held_streams_calls_do_not)
{
	engine = KFDRT_COPY_SHADER;
	calls[_i]();
	OK(kfdrt_stream_hold(stream));
	ck_assert_uint_eq(count_direct(calls[_i]), 0);
	rig_sync(stream);
	ck_assert_uint_eq(count_direct(calls[_i]), CALLS);
}

static Suite *make_suite(void)
{
	Suite *suite = suite_create("direct");
	TCase *tests = rig_case(suite, "fast path");

	tcase_add_checked_fixture(tests, allocate, NULL);
	tcase_add_loop_test(tests, a_warm_streams_copies_take_it, 0,
			    COUNT(calls) * GPU_ENGINES);
	tcase_add_test(tests, a_warm_streams_launches_take_it);
	tcase_add_test(tests, a_busy_resident_streams_launches_take_it);
	tcase_add_loop_test(tests, a_warm_streams_fills_take_it, 0, 4);
	tcase_add_loop_test(tests, a_warm_streams_boxes_take_it, 0, 6);
	tcase_add_test(tests, a_warm_stream_refuses_what_a_cold_one_does);
	tcase_add_loop_test(tests, a_free_waits_for_an_unrecorded_call, 0, 3);
	tcase_add_loop_test(tests, a_held_streams_calls_do_not, 0,
			    COUNT(calls));
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = { "--board mi300a",
						"--board mi300x", NULL };

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
