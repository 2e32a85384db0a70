/* One kernel that spins stalls only the streams that wait for it. */
#include "api/suites.h"
#include "api/work.h"

#define SIZE (4 * KIB)

/* The first two are indices of engines[]. */
enum way {
	SHADER,
	SDMA,
	KERNEL,
	WAY_COUNT
};

/* Turn @word from 0 to 1, which the word after it holds. */
static void set_word(kfdrt_stream *on, enum way way, uint32_t *word)
{
	if (way == KERNEL)
		rig_add(on, word, 1, 1);
	else
		OK(kfdrt_copy(on, word, word + 1, sizeof(*word), engines[way]));
}

static uint32_t *new_word(void)
{
	uint32_t *word = rig_word();

	word[1] = 1;
	return word;
}

/* Return: the flag of a kernel that is next to run on @on. */
static uint32_t *spin(kfdrt_stream *on)
{
	uint32_t *flag = rig_word();

	OK(work_submit(on, work_write(flag + 1, 1)));
	rig_launch(on, "stall", 1, 1, (void *[]){ &flag });
	rig_await(flag + 1, 1);
	return flag;
}

/*
 * The waiters outnumber the queues. Some have a queue from earlier work, and
 * some wait for the kernel only by way of another waiter.
 */
START_TEST(waiters_leave_a_queue_for_the_release)
{
	uint32_t *flag = spin(stream), *words[24];
	kfdrt_stream *waiter = stream;
	kfdrt_event *event;

	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_event_record(event, stream));
	for (size_t i = 0; i < COUNT(words); i++) {
		enum way way = _i / WAY_COUNT < WAY_COUNT ? _i / WAY_COUNT
							  : (int)i % WAY_COUNT;
		kfdrt_stream *before = waiter;

		waiter = rig_stream(0);
		if (i % 2)
			set_word(waiter, way, new_word());
		OK(i % 4 < 2 ? kfdrt_stream_wait_event(waiter, event)
			     : kfdrt_stream_wait_stream(waiter, before));
		words[i] = new_word();
		set_word(waiter, way, words[i]);
	}
	PENDING(waiter);
	for (size_t i = 0; i < COUNT(words); i++)
		ck_assert_uint_eq(rig_peek(words[i]), 0);
	set_word(rig_stream(0), _i % WAY_COUNT, flag);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	for (size_t i = 0; i < COUNT(words); i++)
		ck_assert_uint_eq(*words[i], 1);
}

/* A held burst reaches the queues all at once, so that each of them is busy. */
static void run_bursts(kfdrt_stream **streams, size_t count, enum way way)
{
	uint32_t *words = (uint32_t *)rig_alloc(PINNED, count * 8, 0);

	for (int burst = 0; burst < 6; burst++) {
		for (size_t i = 0; i < count; i++) {
			words[2 * i] = 0;
			words[2 * i + 1] = 1;
			if (burst % 2)
				OK(kfdrt_stream_hold(streams[i]));
		}
		for (size_t i = 0; i < 8 * count; i++)
			set_word(streams[i % count],
				 way < WAY_COUNT ? way : i / count % WAY_COUNT,
				 words + i % count * 2);
		for (size_t i = 0; i < count; i++)
			OK(kfdrt_stream_ring(streams[i]));
		for (size_t i = 0; i < count; i++) {
			rig_sync(streams[i]);
			ck_assert_uint_ne(words[2 * i], 0);
		}
	}
}

/* In half of the runs the streams have shared the kernel's queue before it. */
START_TEST(independent_streams_never_queue_behind_it)
{
	kfdrt_stream *streams[12];
	uint32_t *flag;

	for (size_t i = 0; i < COUNT(streams); i++)
		streams[i] = rig_stream(0);
	for (size_t i = 0; _i % 2 && i < 4 * COUNT(streams); i++)
		set_word(streams[i % COUNT(streams)], SHADER, new_word());
	flag = rig_stall(stream);
	run_bursts(streams, COUNT(streams), _i / 2);
	PENDING(stream);
	rig_release(flag);
	rig_sync(stream);
}

START_TEST(its_own_later_work_takes_no_engine_from_others)
{
	uint32_t *flag = spin(stream), *word = new_word();
	kfdrt_stream *others[] = { rig_stream(0), rig_stream(0) };

	for (uint32_t i = 0; i < 8; i++) {
		OK(kfdrt_copy(stream, word, word + 1, 4,
			      KFDRT_COPY_SDMA | KFDRT_COPY_SDMA_ENGINE(i % 2)));
		set_word(stream, KERNEL, word);
	}
	run_bursts(others, COUNT(others), WAY_COUNT);
	ck_assert_uint_eq(rig_peek(word), 0);
	rig_release(flag);
	rig_sync(stream);
	ck_assert_uint_eq(*word, 2);
}

/* Value waits take queues too, before or after the kernel takes its own. */
START_TEST(value_waits_beside_it_leave_a_queue_for_the_release)
{
	uint32_t *value = rig_word(), *flag = _i % 2 ? spin(stream) : NULL;

	OK(kfdrt_set_option("aql_queues", _i / 2 ? "2" : "4"));
	for (int i = 0; i < 8; i++)
		OK(work_submit(rig_stream(0), work_wait(value, 1)));
	if (!flag)
		flag = spin(stream);
	OK(work_submit(stream, work_write(value, 1)));
	set_word(rig_stream(0), KERNEL, flag);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	ck_assert_uint_eq(*value, 1);
}

START_TEST(a_kernel_in_a_graph_or_on_a_peer_is_no_different)
{
	uint32_t *flag = new_word(), *done = new_word();
	kfdrt_stream *streams[6], *spinner;

	OK(kfdrt_stream_create(_i ? rig_peer() : gpu, 0, &spinner));
	OK(kfdrt_capture_begin(spinner));
	set_word(spinner, SHADER, new_word());
	rig_launch(spinner, "stall", 1, 1, (void *[]){ &flag });
	set_word(spinner, SHADER, done);
	OK(kfdrt_graph_replay(spinner, graph_captured(spinner)));
	for (size_t i = 0; i < 3 * COUNT(streams); i++) {
		kfdrt_stream *waiter = rig_stream(0);

		OK(kfdrt_stream_wait_stream(waiter, spinner));
		set_word(waiter, i % WAY_COUNT, new_word());
	}
	for (size_t i = 0; i < COUNT(streams); i++)
		streams[i] = rig_stream(0);
	run_bursts(streams, COUNT(streams), WAY_COUNT);
	ck_assert_uint_eq(rig_peek(done), 0);
	set_word(stream, SDMA, flag);
	rig_sync(spinner);
	ck_assert_uint_eq(*done, 1);
}

START_TEST(scratch_grows_on_another_queue)
{
	uint32_t *flag = spin(stream),
		 *out = (uint32_t *)rig_alloc(PINNED, SIZE, 1);
	kfdrt_stream *other = rig_stream(0);
	uint32_t few = 20, many = 300;

	rig_launch(other, "small_stack", 1, 2, (void *[]){ &out, &few });
	rig_launch(other, "large_stack", 1, 2, (void *[]){ &out, &many });
	set_word(other, SHADER, flag);
	rig_sync(stream);
	rig_sync(other);
	ck_assert_uint_eq(out[1], 44850);
}

void add_spinner_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "spinners");

	tcase_add_loop_test(tests, waiters_leave_a_queue_for_the_release, 0,
			    (WAY_COUNT + 1) * WAY_COUNT);
	tcase_add_loop_test(tests, independent_streams_never_queue_behind_it, 0,
			    2 * (WAY_COUNT + 1));
	tcase_add_test(tests, its_own_later_work_takes_no_engine_from_others);
	tcase_add_loop_test(tests,
			    value_waits_beside_it_leave_a_queue_for_the_release,
			    0, 4);
	tcase_add_loop_test(
		tests, a_kernel_in_a_graph_or_on_a_peer_is_no_different, 0, 2);
	tcase_add_test(tests, scratch_grows_on_another_queue);
}
