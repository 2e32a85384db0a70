/* Capturing calls on streams into a graph. */
#include "api/suites.h"
#include "api/work.h"

#define SIZE (4 * KIB)

static size_t last_node(kfdrt_stream *capturing)
{
	size_t node;

	OK(kfdrt_capture_last_node(capturing, &node));
	return node;
}

static void expect_no_capture(kfdrt_stream *asked)
{
	FAILS(kfdrt_capture_last_node(asked, &(size_t){ 0 }), -ENOENT);
	rig_sync(asked);
}

/* These calls have shorter ways on a warm stream, which must not run them. */
START_TEST(each_captured_call_is_a_node_and_runs_nothing)
{
	uint8_t *a = rig_alloc(DEVICE, SIZE, 1),
		*b = rig_alloc(PINNED, SIZE, 2);
	uint8_t *c = rig_alloc(PINNED, SIZE, 3), *expected = rig_read(b, SIZE);
	kfdrt_graph *graph;

	rig_module(gpu);
	OK(kfdrt_stream_warm(stream, 16));
	OK(kfdrt_copy(stream, c, b, SIZE, engines[_i]));
	rig_sync(stream);
	rig_count();
	OK(kfdrt_capture_begin(stream));
	ck_assert_uint_eq(last_node(stream), KFDRT_NO_NODE);
	OK(kfdrt_copy(stream, a, b, SIZE, engines[_i]));
	ck_assert_uint_eq(last_node(stream), 0);
	OK(kfdrt_fill(stream, a, 0x0707, 2, 100, engines[_i]));
	rig_add(stream, a + 200, 1, 1);
	OK(kfdrt_copy_arrays(stream, (void *[]){ c }, (const void *[]){ a },
			     (size_t[]){ SIZE }, 1, engines[_i], NULL));
	ck_assert_uint_eq(last_node(stream), 3);
	graph = graph_captured(stream);
	expect_no_capture(stream);
	ck_assert_uint_eq(graph_size(graph), 4);
	ck_assert_uint_eq(rig_count().doorbells, 0);
	HOLDS(a, 1, SIZE);

	graph_run(graph);
	memset(expected, 7, 100);
	expected[200]++;
	SAME(c, expected, SIZE);
}

START_TEST(earlier_work_runs_on_and_is_not_captured)
{
	uint32_t *flag = rig_stall_by(stream, _i), *earlier = rig_word(),
		 *later = rig_word();
	kfdrt_graph *graph;

	OK(kfdrt_host_function(stream, count_call, earlier));
	OK(kfdrt_capture_begin(stream));
	OK(kfdrt_host_function(stream, count_call, later));
	rig_release(flag);
	rig_await(earlier, 1);
	graph = graph_captured(stream);
	graph_run(graph);
	ck_assert_uint_eq(*earlier, 1);
	ck_assert_uint_eq(*later, 1);
}

static void follow(kfdrt_stream *waiter, kfdrt_stream *waited, bool by_event)
{
	kfdrt_event *event;

	if (!by_event) {
		OK(kfdrt_stream_wait_stream(waiter, waited));
		return;
	}
	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_event_record(event, waited));
	OK(kfdrt_stream_wait_event(waiter, event));
	kfdrt_event_destroy(event);
}

START_TEST(streams_of_any_gpu_fork_and_join)
{
	kfdrt_device *far = _i / 2 ? rig_peer() : gpu;
	uint8_t *here = rig_alloc(DEVICE, 2 * SIZE, 1),
		*expected = rig_read(here, 2 * SIZE);
	uint8_t *there = rig_alloc_on(far, DEVICE, SIZE, 2);
	kfdrt_stream *side;
	kfdrt_graph *graph;

	OK(kfdrt_stream_create(far, 0, &side));
	OK(kfdrt_capture_begin(stream));
	OK(work_submit(stream, work_mix(gpu, here, 2 * SIZE, 1)));
	follow(side, stream, _i % 2);
	ck_assert_uint_eq(last_node(side), 0);
	OK(kfdrt_copy(side, there, here, SIZE, KFDRT_COPY_SDMA));
	OK(work_submit(side, work_mix(far, there, SIZE, 2)));
	OK(work_submit(stream, work_mix(gpu, here + SIZE, SIZE, 2)));
	OK(kfdrt_copy(side, here, there, SIZE, 0));
	follow(stream, side, _i % 2);
	OK(work_submit(stream, work_mix(gpu, here, 2 * SIZE, 3)));
	graph = graph_captured(stream);
	expect_no_capture(side);
	kfdrt_stream_destroy(side);

	for (uint32_t i = 0; i < 9; i++)
		mix_on_host(expected, 2 * SIZE, 1 + i % 3);
	for (int round = 0; round < 3; round++)
		OK(kfdrt_graph_replay(stream, graph));
	rig_sync(stream);
	SAME(here, expected, 2 * SIZE);
}

/* If the fork followed the stream's later call too, this would never end. */
START_TEST(an_event_stands_for_the_point_of_its_record)
{
	kfdrt_stream *side = rig_stream(0);
	uint32_t *flag = rig_word();
	kfdrt_event *event;

	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_capture_begin(stream));
	OK(kfdrt_event_record(event, stream));
	OK(work_submit(stream, work_stall(_i, flag)));
	OK(kfdrt_stream_wait_event(side, event));
	OK(work_submit(side, work_write(flag, 1)));
	graph_run(graph_captured(stream));
	ck_assert_uint_eq(*flag, 1);
}

START_TEST(a_replay_ends_with_a_branch_that_never_joined)
{
	kfdrt_stream *side = rig_stream(0);
	uint32_t *flag, *done = rig_word();

	OK(kfdrt_capture_begin(stream));
	follow(side, stream, false);
	flag = rig_stall_by(side, BY_VALUE);
	if (_i)
		kfdrt_stream_destroy(side);
	OK(work_submit(stream, work_write(done, 1)));
	OK(kfdrt_graph_replay(stream, graph_captured(stream)));
	OK(work_submit(stream, work_write(done, 2)));
	rig_await(done, 1);
	PENDING(stream);
	ck_assert_uint_eq(rig_peek(done), 1);
	rig_release(flag);
	rig_sync(stream);
	ck_assert_uint_eq(*done, 2);
}

/* The captured graph does not change with them, and it outlives them. */
START_TEST(replays_of_graphs_and_batches_are_captured)
{
	uint8_t *a = rig_alloc(DEVICE, 2 * SIZE, 1),
		*b = rig_alloc(_i ? PAGEABLE : PINNED, 2 * SIZE, 2);
	uint8_t *expected = rig_read(a, 2 * SIZE);
	const struct kfdrt_copy copy = { b, a, 2 * SIZE, 0, 0 };
	kfdrt_graph *inner = graph_of(work_mix(gpu, a, SIZE, 1)), *outer;
	kfdrt_batch *batch;

	graph_add(inner, work_mix(gpu, a + SIZE, SIZE, 1), KFDRT_NO_NODE);
	OK(kfdrt_prepare_copies(gpu, &copy, 1, KFDRT_COPY_SDMA, NULL, &batch));
	OK(kfdrt_capture_begin(stream));
	OK(kfdrt_graph_replay(stream, inner));
	OK(work_submit(stream, work_mix(gpu, a, 2 * SIZE, 2)));
	OK(kfdrt_graph_replay(stream, inner));
	OK(kfdrt_replay(stream, batch));
	outer = graph_captured(stream);
	OK(kfdrt_graph_update(inner, 0, work_empty(), NULL));
	kfdrt_graph_destroy(inner);
	kfdrt_batch_destroy(batch);
	kfdrt_trim();
	HOLDS(b, 2, 2 * SIZE);

	for (uint32_t i = 0; i < 6; i++)
		mix_on_host(expected, 2 * SIZE, 1 + i % 3 % 2);
	OK(kfdrt_graph_replay(stream, outer));
	graph_run(outer);
	SAME(b, expected, 2 * SIZE);
}

START_TEST(a_failed_call_is_left_out)
{
	uint8_t *a = rig_alloc(DEVICE, SIZE, 1),
		*b = rig_alloc(PINNED, SIZE, 2);
	const struct kfdrt_copy copies[] = { { a, b, 8, 0, 0 },
					     { a + 8, b, SIZE, 0, 0 } };
	kfdrt_graph *graph;
	size_t bad;

	OK(kfdrt_capture_begin(stream));
	FAILS(kfdrt_copy_batch(stream, copies, 2, 0, &bad), -EINVAL);
	ck_assert_uint_eq(bad, 1);
	ck_assert_uint_eq(last_node(stream), KFDRT_NO_NODE);
	OK(kfdrt_copy(stream, b, a, SIZE, 0));
	FAILS(kfdrt_host_function(stream, NULL, NULL), -EINVAL);
	graph = graph_captured(stream);
	ck_assert_uint_eq(graph_size(graph), 1);
	graph_run(graph);
	HOLDS(b, 1, SIZE);
}

START_TEST(a_capture_refuses_what_it_cannot_record)
{
	kfdrt_stream *origin = rig_stream(KFDRT_STREAM_EXCLUSIVE),
		     *side = rig_stream(0), *rival = rig_stream(0);
	uint32_t *flag = rig_stall_by(stream, BY_HOST), *calls = rig_word();
	const uint32_t packet[16] = { 0 };
	kfdrt_event *inside, *outside;
	kfdrt_graph *graph = NULL;

	OK(kfdrt_event_create(0, &inside));
	OK(kfdrt_event_create(0, &outside));
	OK(kfdrt_event_record(outside, stream));
	FAILS(kfdrt_capture_begin(NULL), -EINVAL);
	REFUSED(kfdrt_capture_end(origin, &graph));
	OK(kfdrt_capture_begin(origin));
	OK(kfdrt_capture_begin(rival));
	OK(kfdrt_host_function(origin, count_call, calls));
	OK(kfdrt_event_record(inside, origin));
	OK(kfdrt_stream_wait_event(side, inside));

	FAILS(kfdrt_capture_begin(origin), -EBUSY);
	FAILS(kfdrt_capture_begin(side), -EBUSY);
	FAILS(kfdrt_stream_wait(origin, 0), -EBUSY);
	FAILS(kfdrt_stream_wait(side, KFDRT_FOREVER), -EBUSY);
	FAILS(kfdrt_event_wait(inside, KFDRT_FOREVER), -EBUSY);
	FAILS(kfdrt_stream_wait_stream(origin, stream), -EBUSY);
	FAILS(kfdrt_stream_wait_event(side, outside), -EBUSY);
	FAILS(kfdrt_stream_wait_stream(rival, origin), -EBUSY);
	FAILS(kfdrt_stream_wait_event(rival, inside), -EBUSY);
	FAILS(kfdrt_stream_warm(origin, 0), -EBUSY);
	FAILS(kfdrt_submit_aql(origin, packet, 1), -ENOTSUP);
	FAILS(kfdrt_submit_sdma(origin, 0, packet, 1), -ENOTSUP);
	REFUSED(kfdrt_capture_end(side, &graph));
	FAILS(kfdrt_capture_end(origin, NULL), -EINVAL);
	FAILS(kfdrt_capture_last_node(origin, NULL), -EINVAL);

	ck_assert_uint_eq(graph_size(graph_captured(rival)), 0);
	graph = graph_captured(origin);
	ck_assert_uint_eq(graph_size(graph), 1);
	rig_release(flag);
	graph_run(graph);
	ck_assert_uint_eq(*calls, 1);
	OK(kfdrt_event_record(inside, origin));
	OK(kfdrt_event_wait(inside, KFDRT_FOREVER));
}

START_TEST(destroying_its_stream_discards_a_capture)
{
	kfdrt_stream *origin = rig_stream(0);
	uint32_t *calls = rig_word();

	OK(kfdrt_capture_begin(origin));
	OK(kfdrt_host_function(origin, count_call, calls));
	follow(stream, origin, true);
	OK(kfdrt_host_function(stream, count_call, calls));
	kfdrt_stream_destroy(origin);
	expect_no_capture(stream);
	OK(kfdrt_host_function(stream, count_call, calls));
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	ck_assert_uint_eq(*calls, 1);
}

void add_capture_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "capture");

	tcase_add_loop_test(tests,
			    each_captured_call_is_a_node_and_runs_nothing, 0,
			    COUNT(engines));
	tcase_add_loop_test(tests, earlier_work_runs_on_and_is_not_captured, 0,
			    STALL_COUNT);
	tcase_add_loop_test(tests, streams_of_any_gpu_fork_and_join, 0, 4);
	tcase_add_loop_test(tests, an_event_stands_for_the_point_of_its_record,
			    0, STALL_COUNT);
	tcase_add_loop_test(
		tests, a_replay_ends_with_a_branch_that_never_joined, 0, 2);
	tcase_add_loop_test(tests, replays_of_graphs_and_batches_are_captured,
			    0, 2);
	tcase_add_test(tests, a_failed_call_is_left_out);
	tcase_add_test(tests, a_capture_refuses_what_it_cannot_record);
	tcase_add_test(tests, destroying_its_stream_discards_a_capture);
}
