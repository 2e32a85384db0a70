/* Runs of dispatches, which share one completion, and the interrupts that end
 * waits. */
#include "api/suites.h"

#include <unistd.h>

#define SIZE 64
#define LENGTH 20

struct costs {
	uint64_t packets, signals, system_acquires, system_releases;
};

/* Return: what the simulator has counted since the last call. */
static struct costs count(void)
{
	static struct costs before;
	struct costs now = { harness_stat("aql_packets", 0),
			     harness_stat("completion_signals", 0),
			     harness_stat("system_acquires", 0),
			     harness_stat("system_releases", 0) },
		     grown = { now.packets - before.packets,
			       now.signals - before.signals,
			       now.system_acquires - before.system_acquires,
			       now.system_releases - before.system_releases };

	before = now;
	return grown;
}

static uint8_t *bytes, expected[SIZE];

/* The stream spins, so that no wait adds a packet for an interrupt. */
static kfdrt_stream *start(uint32_t flags)
{
	kfdrt_stream *made = rig_stream(flags | KFDRT_STREAM_SPIN);

	bytes = rig_alloc(DEVICE, 2 * SIZE, 1);
	memcpy(expected, rig_read(bytes, SIZE), SIZE);
	OK(kfdrt_stream_warm(made, 0));
	for (int i = 0; i < 3; i++)
		rig_add(made, bytes, SIZE, 0);
	rig_sync(made);
	return made;
}

/* Kernels whose result depends on their order. */
static void mix(kfdrt_stream *on, uint32_t kernels)
{
	uint32_t size = SIZE;

	for (uint32_t k = 0; k < kernels; k++) {
		rig_launch(on, "mix", 1, SIZE, (void *[]){ &bytes, &size, &k });
		for (int i = 0; i < SIZE; i++)
			expected[i] = expected[i] * 5 + k;
	}
}

static void check_fences(struct costs costs, bool agent, uint64_t dispatches,
			 uint64_t runs)
{
	ck_assert_uint_eq(costs.signals, runs);
	ck_assert_uint_eq(costs.system_releases, agent ? runs : dispatches);
	ck_assert_uint_eq(costs.system_acquires,
			  agent && gpu_info.xccs > 1 ? runs : dispatches);
}

START_TEST(a_run_has_one_completion)
{
	kfdrt_stream *on = start(_i ? KFDRT_STREAM_AGENT_FENCES : 0);
	struct costs costs;

	count();
	mix(on, LENGTH);
	OK(kfdrt_copy(on, bytes + SIZE, bytes, SIZE, KFDRT_COPY_SHADER));
	OK(kfdrt_fill(on, bytes, 0, 1, SIZE, KFDRT_COPY_SHADER));
	rig_sync(on);
	costs = count();
	ck_assert_uint_eq(costs.packets, LENGTH + 3);
	check_fences(costs, _i, LENGTH + 2, 1);
	SAME(bytes + SIZE, expected, SIZE);
}

START_TEST(a_repeated_run_needs_no_barrier)
{
	kfdrt_stream *on = start(KFDRT_STREAM_AGENT_FENCES);
	uint32_t length = _i ? LENGTH : 1;
	struct costs costs;

	for (int round = 0; round < 4; round++) {
		count();
		mix(on, length);
		rig_sync(on);
		costs = count();
		ck_assert_uint_eq(costs.packets, length + (round < 2));
		check_fences(costs, true, length, 1);
	}
	SAME(bytes, expected, SIZE);
}

START_TEST(a_run_forms_in_the_backlog)
{
	kfdrt_stream *on = start(KFDRT_STREAM_AGENT_FENCES);
	uint32_t *flag = rig_stall_by(on, BY_HOST);

	count();
	mix(on, LENGTH);
	rig_release(flag);
	rig_sync(on);
	check_fences(count(), true, LENGTH, 1);
	SAME(bytes, expected, SIZE);
}

START_TEST(a_graph_has_system_fences_at_its_ends)
{
	kfdrt_stream *on = start(0);
	kfdrt_graph *graph;

	OK(kfdrt_capture_begin(on));
	mix(on, LENGTH);
	OK(kfdrt_capture_end(on, &graph));
	count();
	OK(kfdrt_graph_replay(on, graph));
	rig_sync(on);
	check_fences(count(), true, LENGTH, 1);
	SAME(bytes, expected, SIZE);
}

START_TEST(the_switch_gives_each_dispatch_its_own)
{
	kfdrt_stream *on;

	OK(kfdrt_set_option("system_fences", "on"));
	on = start(KFDRT_STREAM_AGENT_FENCES);
	count();
	mix(on, LENGTH);
	rig_sync(on);
	check_fences(count(), false, LENGTH, LENGTH);
}

/* The CPU rewrites the source between two copies of one run. */
START_TEST(a_copy_of_host_memory_has_system_fences)
{
	kfdrt_stream *on = start(KFDRT_STREAM_AGENT_FENCES);
	uint32_t *from = (uint32_t *)rig_alloc(PINNED, 4, 0), *to = rig_word();

	for (uint32_t i = 1; i < 5; i++) {
		*from = i;
		OK(kfdrt_copy(on, to, from, 4, KFDRT_COPY_SHADER));
		rig_await(to, i);
	}
}

START_TEST(an_event_leaves_later_dispatches_out)
{
	kfdrt_stream *on = start(KFDRT_STREAM_AGENT_FENCES);
	kfdrt_event *event;
	uint32_t *flag;

	OK(kfdrt_event_create(_i ? KFDRT_EVENT_TIMED : 0, &event));
	mix(on, LENGTH);
	OK(kfdrt_event_record(event, on));
	flag = rig_stall(on);
	OK(kfdrt_event_wait(event, KFDRT_FOREVER));
	SAME(bytes, expected, SIZE);
	rig_release(flag);
}

/* Nobody waits for these streams, so each leaves its run open. */
START_TEST(an_open_run_gives_its_queue_up)
{
	kfdrt_stream *on = start(0);

	for (int i = 0; i < 12; i++) {
		kfdrt_stream *other = rig_stream(KFDRT_STREAM_AGENT_FENCES);

		for (int k = 0; k < 3; k++)
			rig_add(other, bytes + SIZE, SIZE, 0);
	}
	mix(on, 2);
	rig_sync(on);
	SAME(bytes, expected, SIZE);
}

/* More streams than queues take turns, and each kernel is done before the next
 * is launched. Only at first does a launch have to close others' ticks. */
START_TEST(streams_that_share_queues_close_their_own_ticks)
{
	uint32_t *word = rig_word(), launches = 0;
	kfdrt_stream *streams[7];
	uint64_t barriers = 0;

	for (size_t i = 0; i < COUNT(streams); i++)
		streams[i] = rig_stream(KFDRT_STREAM_SPIN);
	for (int round = 0; round < 12; round++) {
		if (round == 4)
			barriers = harness_stat("barriers", 0);
		for (size_t i = 0; i < 2 * COUNT(streams); i++) {
			rig_add(streams[i / 2], word, 1, 1);
			rig_await(word, ++launches);
		}
	}
	ck_assert_uint_eq(harness_stat("barriers", 0), barriers);
}

/* Learn that a stream's work has run, by no call that would end its run. */
static void poll_to_the_end(kfdrt_stream *on)
{
	uint32_t *word = rig_word();

	rig_add(on, word, 1, 1);
	rig_await(word, 1);
}

START_TEST(a_call_that_cannot_wait_ends_the_run)
{
	kfdrt_stream *on = start(KFDRT_STREAM_NONBLOCK);
	uint8_t *src = rig_alloc(PAGEABLE, 3 * MIB, 1),
		*dst = rig_alloc(DEVICE, 3 * MIB, 2);
	int result;

	OK(kfdrt_set_option("pending_cap", "1M"));
	poll_to_the_end(on);
	while ((result = kfdrt_copy(on, dst, src, 3 * MIB,
				    KFDRT_COPY_READ_IN_CALL)) == -EAGAIN)
		usleep(1000);
	OK(result);
	rig_sync(on);
	SAME(dst, src, 3 * MIB);
}

/* If the first copy still seemed pending, the second would read too late. */
START_TEST(a_copy_to_pageable_memory_ends_the_run)
{
	kfdrt_stream *on = start(0);
	uint8_t *pageable = rig_alloc(PAGEABLE, SIZE, 2);
	uint32_t *flag = rig_stall(on);

	OK(kfdrt_copy(on, pageable, bytes, SIZE, 0));
	rig_release(flag);
	poll_to_the_end(on);
	flag = rig_stall(stream);
	OK(kfdrt_copy(stream, bytes + SIZE, pageable, SIZE,
		      KFDRT_COPY_READ_PAGEABLE_IN_CALL));
	memset(pageable, 0, SIZE);
	rig_release(flag);
	rig_sync(stream);
	SAME(bytes + SIZE, expected, SIZE);
}

START_TEST(a_free_with_no_stream_ends_the_run)
{
	kfdrt_stream *on = start(0);
	kfdrt_mempool *pool;
	uint64_t reserved;
	void *memory;

	OK(kfdrt_mempool_create(gpu, 0, 0, &pool));
	OK(kfdrt_alloc_async(on, pool, SIZE, &memory));
	mix(on, LENGTH);
	poll_to_the_end(on);
	OK(kfdrt_free_async(NULL, memory));
	do {
		usleep(1000);
		OK(kfdrt_mempool_trim(pool, 0));
		OK(kfdrt_mempool_get(pool, KFDRT_MEMPOOL_RESERVED, &reserved));
	} while (reserved);
}

START_TEST(a_long_run_gives_its_memory_back)
{
	kfdrt_stream *on = start(KFDRT_STREAM_AGENT_FENCES);
	const int copies = 24 * KIB;

	count();
	for (int i = 0; i < copies; i++)
		OK(kfdrt_copy(on, bytes + SIZE, bytes, 8, KFDRT_COPY_SHADER));
	rig_sync(on);

	uint64_t signals = count().signals;

	ck_assert_uint_gt(signals, 1);
	ck_assert_uint_lt(signals, copies / 100);
}

/* The event's point has later work behind it, so no packet can follow it. */
START_TEST(a_wait_in_mid_stream_gets_an_interrupt)
{
	uint32_t *first = rig_stall(stream), *second;
	uint64_t before = harness_stat("interrupts", 0);
	kfdrt_event *event;

	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_event_record(event, stream));
	second = rig_stall(stream);
	FAILS(kfdrt_event_wait(event, 500 * MILLISECOND), -ETIMEDOUT);
	ck_assert_uint_eq(harness_stat("interrupts", 0), before);
	rig_release(first);
	while (harness_stat("interrupts", 0) == before)
		usleep(1000);
	OK(kfdrt_event_wait(event, 0));
	rig_release(second);
}

/* The awaited kernel spins until an SDMA copy, and KFD grants one queue. */
START_TEST(a_wake_up_call_leaves_a_queue_for_copies)
{
	uint32_t *first = rig_stall(stream), *second, *one = rig_word();
	kfdrt_event *event;

	OK(kfdrt_set_option("sdma_exclude", "0xfffe"));
	harness_inject("refuse-queues:type=sdma,after=1");
	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_event_record(event, stream));
	second = rig_stall(stream);
	FAILS(kfdrt_event_wait(event, 100 * MILLISECOND), -ETIMEDOUT);
	*one = 1;
	OK(kfdrt_copy(rig_stream(0), first, one, 4, KFDRT_COPY_SDMA));
	OK(kfdrt_event_wait(event, KFDRT_FOREVER));
	rig_release(second);
}

void add_run_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "runs");

	tcase_add_test(tests, a_copy_of_host_memory_has_system_fences);
	tcase_add_loop_test(tests, an_event_leaves_later_dispatches_out, 0, 2);
	tcase_add_test(tests, an_open_run_gives_its_queue_up);
	tcase_add_test(tests, a_call_that_cannot_wait_ends_the_run);
	tcase_add_test(tests, a_copy_to_pageable_memory_ends_the_run);
	tcase_add_test(tests, a_free_with_no_stream_ends_the_run);
	if (!harness_simulated())
		return;
	tcase_add_loop_test(tests, a_run_has_one_completion, 0, 2);
	tcase_add_loop_test(tests, a_repeated_run_needs_no_barrier, 0, 2);
	tcase_add_test(tests, a_run_forms_in_the_backlog);
	tcase_add_test(tests, a_graph_has_system_fences_at_its_ends);
	tcase_add_test(tests, the_switch_gives_each_dispatch_its_own);
	tcase_add_test(tests, streams_that_share_queues_close_their_own_ticks);
	tcase_add_test(tests, a_long_run_gives_its_memory_back);
	tcase_add_test(tests, a_wait_in_mid_stream_gets_an_interrupt);
	tcase_add_test(tests, a_wake_up_call_leaves_a_queue_for_copies);
}
