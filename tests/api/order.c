/* Order within a stream, between streams, and with the host. */
#include "api/suites.h"

#include <unistd.h>

#define SIZE (20 * KIB)

/* The ways in which the driver can be told to keep order. */
static const char *const modes[][2] = {
	{ "safe", "off" },     { "safe", "on" },       { "signal_span", "3" },
	{ "aql_queues", "1" }, { "host_waits", "on" }, { "wait", "sleep" },
};

static uint8_t *expected_after(uint64_t seed, uint32_t amount)
{
	uint8_t *expected = rig_alloc(PAGEABLE, SIZE, seed);

	for (size_t i = 0; i < SIZE; i++)
		expected[i] += amount;
	return expected;
}

static void add_on_host(void *bytes)
{
	for (size_t i = 0; i < SIZE; i++)
		((uint8_t *)bytes)[i]++;
}

static uint32_t *new_word(void)
{
	return memset(rig_alloc(PINNED, 8, 0), 0, 8);
}

START_TEST(engines_kernels_and_the_host_see_each_other)
{
	uint8_t *a = rig_alloc(DEVICE, SIZE, 1),
		*b = rig_alloc(DEVICE, SIZE, 2);
	uint8_t *host = rig_alloc(PINNED, SIZE, 3);

	OK(kfdrt_set_option(modes[_i / 2][0], modes[_i / 2][1]));
	stream = rig_stream(_i % 2 ? KFDRT_STREAM_AGENT_FENCES : 0);
	for (int round = 0; round < 8; round++) {
		OK(kfdrt_copy(stream, a, host, SIZE, engines[round % 2]));
		rig_add(stream, a, SIZE, 1);
		OK(kfdrt_copy(stream, b, a, SIZE, engines[round / 2 % 2]));
		rig_add(stream, b, SIZE, 1);
		OK(kfdrt_copy(stream, host, b, SIZE, engines[round / 4]));
		if (round % 3 == 0)
			OK(kfdrt_host_function(stream, add_on_host, host));
	}
	rig_add(stream, host, SIZE, 1);
	rig_sync(stream);
	SAME(host, expected_after(3, 20), SIZE);
}

START_TEST(streams_take_turns_by_events)
{
	kfdrt_stream *streams[] = { stream, rig_stream(0),
				    rig_stream(KFDRT_STREAM_AGENT_FENCES) };
	uint8_t *a = rig_alloc(DEVICE, SIZE, 1),
		*b = rig_alloc(PINNED, SIZE, 2);
	uint32_t *flag = rig_stall(stream);
	kfdrt_event *event;

	OK(kfdrt_set_option(modes[_i][0], modes[_i][1]));
	OK(kfdrt_event_create(_i % 2 ? KFDRT_EVENT_TIMED : 0, &event));
	OK(kfdrt_event_wait(event, 0));
	for (int turn = 0; turn < 12; turn++) {
		kfdrt_stream *now = streams[turn % 3];

		OK(kfdrt_stream_wait_event(now, event));
		rig_add(now, a, SIZE, 1);
		OK(kfdrt_copy(now, b, a, SIZE, engines[turn % 2]));
		OK(kfdrt_event_record(event, now));
	}
	FAILS(kfdrt_event_wait(event, 0), -ETIMEDOUT);
	rig_release(flag);
	OK(kfdrt_event_wait(event, KFDRT_FOREVER));
	SAME(b, expected_after(1, 12), SIZE);
}

START_TEST(waits_between_device_and_pinned_copies_stay_on_the_gpu)
{
	kfdrt_stream *other = rig_stream(0);
	void *a, *b;
	uint32_t *flag = rig_stall(stream);
	struct kfdrt_counters counts;

	OK(kfdrt_alloc_device(gpu, SIZE, 0, &a));
	OK(kfdrt_alloc_host(gpu, SIZE, 0, &b));
	OK(kfdrt_copy(stream, a, b, SIZE, KFDRT_COPY_SDMA));
	OK(kfdrt_stream_wait_stream(other, stream));
	OK(kfdrt_copy(other, b, a, SIZE, KFDRT_COPY_SHADER));
	rig_release(flag);
	rig_sync(other);
	counts = rig_count();
	ck_assert_uint_eq(counts.gpu_waits, 2);
	ck_assert_uint_eq(counts.threads, 0);
}

static const struct {
	enum kfdrt_condition condition;
	uint64_t value, mask, fails, holds;
} conditions[] = {
	{ KFDRT_WAIT_EQUAL, 0x20, 0xf0, 0x12, 0x2f },
	{ KFDRT_WAIT_NOT_EQUAL, 7, UINT64_MAX, 7, 8 },
	{ KFDRT_WAIT_AT_LEAST, 100, UINT64_MAX, 99, 0x80000000 },
	{ KFDRT_WAIT_REACHED, 2, UINT64_MAX, UINT64_MAX - 1, 3 },
	{ KFDRT_WAIT_ANY_SET, 0x6, 0x3, 0x5, 0x2 },
	{ KFDRT_WAIT_ANY_CLEAR, 0x1, 0x7, 0x6, 0xa },
};

START_TEST(a_value_wait_holds_until_its_condition_does)
{
	size_t width = _i % 2 ? 8 : 4;
	uint32_t *word = new_word(), *done = new_word();
	kfdrt_stream *writer = rig_stream(0);

	OK(kfdrt_set_option("host_waits", _i / 2 ? "on" : "off"));
	for (size_t i = 0; i < COUNT(conditions); i++) {
		OK(kfdrt_stream_write_value(stream, word, width,
					    conditions[i].fails));
		rig_sync(stream);
		OK(kfdrt_stream_wait_value(
			stream, word, width, conditions[i].condition,
			conditions[i].value, conditions[i].mask));
		OK(kfdrt_stream_write_value(stream, done, 4, i + 1));
		FAILS(kfdrt_stream_wait(stream, 5 * MILLISECOND), -ETIMEDOUT);
		OK(kfdrt_stream_write_value(writer, word, width,
					    conditions[i].holds));
		rig_sync(stream);
		ck_assert_uint_eq(*done, i + 1);
	}
}

/* Each stream waits for a value that only a later one writes. */
START_TEST(many_streams_share_few_queues_without_deadlock)
{
	kfdrt_stream *streams[256];
	uint32_t *turn = new_word();
	uint8_t *bytes = rig_alloc(PINNED, SIZE, 1),
		*copy = rig_alloc(PINNED, SIZE, 2);
	size_t count = _i ? 24 : COUNT(streams);

	if (_i && harness_simulated())
		harness_inject(_i == 1 ? "refuse-queues:after=1"
				       : "refuse-queues:after=2");
	for (size_t i = 0; i < count; i++) {
		streams[i] = rig_stream(0);
		OK(kfdrt_stream_wait_value(streams[i], turn, 4,
					   KFDRT_WAIT_AT_LEAST, count - 1 - i,
					   UINT64_MAX));
		rig_add(streams[i], bytes, SIZE, 1);
		OK(kfdrt_copy(streams[i], copy, bytes, SIZE,
			      _i ? 0 : engines[i % 2]));
		OK(kfdrt_stream_write_value(streams[i], turn, 4, count - i));
	}
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	SAME(copy, expected_after(1, count), SIZE);
	ck_assert_uint_le(rig_count().queues, 4 + 2 * 2);
}

/* The CPU cannot read an import, and there are more waits than queues. */
START_TEST(waits_on_memory_out_of_the_cpus_reach_do_not_deadlock)
{
	kfdrt_stream *waiters[6];
	void *shared, *word;
	int fd;

	OK(kfdrt_alloc_device(gpu, 4 * KIB, KFDRT_ALLOC_SHAREABLE, &shared));
	OK(kfdrt_export(shared, &fd));
	OK(kfdrt_import(gpu, fd, &word, &(size_t){ 0 }));
	close(fd);
	OK(kfdrt_stream_write_value(stream, word, 8, 0));
	rig_sync(stream);
	for (size_t i = 0; i < COUNT(waiters); i++) {
		waiters[i] = rig_stream(0);
		OK(kfdrt_stream_wait_value(waiters[i], word, 8,
					   KFDRT_WAIT_AT_LEAST,
					   COUNT(waiters) - 1 - i, UINT64_MAX));
		OK(kfdrt_stream_write_value(waiters[i], word, 8,
					    COUNT(waiters) - i));
	}
	rig_sync(waiters[0]);
	SAME(word, &(uint64_t){ COUNT(waiters) }, 8);
}

START_TEST(a_stalled_stream_holds_up_no_other)
{
	uint8_t *a = rig_alloc(DEVICE, SIZE, 1),
		*b = rig_alloc(PINNED, SIZE, 2);
	uint8_t *c = rig_alloc(PINNED, SIZE, 3);
	uint32_t *flag = _i ? new_word() : rig_stall(stream);
	kfdrt_stream *other = rig_stream(0), *follower = rig_stream(0);

	if (_i == 1)
		OK(kfdrt_host_function(stream, rig_block, flag));
	if (_i == 2)
		OK(kfdrt_stream_wait_value(stream, flag, 4, KFDRT_WAIT_EQUAL, 1,
					   1));
	OK(kfdrt_copy(stream, c, a, SIZE, KFDRT_COPY_SDMA));
	OK(kfdrt_stream_wait_stream(follower, stream));
	for (int i = 0; i < 4; i++) {
		OK(kfdrt_copy(other, b, a, SIZE, engines[i % 2]));
		OK(kfdrt_host_function(other, add_on_host, b));
		rig_sync(other);
	}
	SAME(b, expected_after(1, 1), SIZE);
	FAILS(kfdrt_stream_wait(follower, 0), -ETIMEDOUT);
	rig_release(flag);
	rig_sync(follower);
	SAME(c, expected_after(1, 0), SIZE);
}

static void wait_for_own_stream(void *result)
{
	*(int *)result = kfdrt_stream_wait(stream, KFDRT_FOREVER);
}

START_TEST(a_host_function_cannot_wait_for_itself)
{
	int result = 0;

	OK(kfdrt_host_function(stream, wait_for_own_stream, &result));
	rig_sync(stream);
	ck_assert_int_eq(result, -EDEADLK);
}

START_TEST(work_outlives_its_stream_and_event)
{
	uint8_t *a = rig_alloc(DEVICE, SIZE, 1),
		*b = rig_alloc(PAGEABLE, SIZE, 2);
	kfdrt_stream *doomed = rig_stream(_i ? KFDRT_STREAM_EXCLUSIVE : 0);
	uint32_t *flag = rig_stall(doomed);
	kfdrt_event *event;

	OK(kfdrt_event_create(KFDRT_EVENT_TIMED, &event));
	OK(kfdrt_copy(doomed, b, a, SIZE, KFDRT_COPY_SDMA));
	OK(kfdrt_event_record(event, doomed));
	OK(kfdrt_stream_wait_event(stream, event));
	kfdrt_stream_destroy(doomed);
	kfdrt_event_destroy(event);
	OK(kfdrt_stream_wait(rig_stream(0), 0));
	rig_release(flag);
	rig_sync(stream);
	SAME(b, expected_after(1, 0), SIZE);
}

START_TEST(rings_wrap)
{
	/* Three turns of the AQL ring, or of SDMA's. */
	size_t count = _i ? 3000 : 1, rounds = _i ? 300 : 3 * 4096;
	uint8_t *buffers[] = { rig_alloc(PINNED, 2 * count, 1),
			       rig_alloc(PINNED, 2 * count, 1) };
	struct kfdrt_copy *copies =
		(void *)rig_alloc(PAGEABLE, count * sizeof(*copies), 0);
	uint8_t *expected = rig_read(buffers[0], 2 * count);

	for (size_t i = 0; i < count; i++) {
		expected[2 * i] = 0xaa;
		buffers[0][2 * i] = 0xaa;
	}
	for (size_t round = 0; round < rounds; round++) {
		for (size_t i = 0; i < count; i++)
			copies[i] = (struct kfdrt_copy){
				buffers[!(round % 2)] + 2 * i,
				buffers[round % 2] + 2 * i, 1, 0, 0
			};
		OK(kfdrt_copy_batch(stream, copies, count, engines[_i], NULL));
	}
	rig_sync(stream);
	SAME(buffers[1], expected, 2 * count);
	ck_assert_uint_eq(_i ? rig_count().sdma_packets
			     : rig_count().dispatches,
			  count * rounds);
}

void add_order_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "order");

	tcase_add_loop_test(tests, engines_kernels_and_the_host_see_each_other,
			    0, 2 * COUNT(modes));
	tcase_add_loop_test(tests, streams_take_turns_by_events, 0,
			    COUNT(modes));
	tcase_add_test(tests,
		       waits_between_device_and_pinned_copies_stay_on_the_gpu);
	tcase_add_loop_test(tests, a_value_wait_holds_until_its_condition_does,
			    0, 4);
	tcase_add_loop_test(
		tests, many_streams_share_few_queues_without_deadlock, 0, 3);
	tcase_add_loop_test(tests, a_stalled_stream_holds_up_no_other, 0, 3);
	tcase_add_test(tests,
		       waits_on_memory_out_of_the_cpus_reach_do_not_deadlock);
	tcase_add_test(tests, a_host_function_cannot_wait_for_itself);
	tcase_add_loop_test(tests, work_outlives_its_stream_and_event, 0, 2);
	tcase_add_loop_test(tests, rings_wrap, 0, GPU_ENGINES);
}
