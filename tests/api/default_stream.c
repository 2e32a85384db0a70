/* The implicit order between a device's DEFAULT and ORDERED streams. */
#include "api/suites.h"
#include "api/work.h"

#define SIZE (4 * KIB)

static kfdrt_stream *default_stream, *ordered[2];

static void set_up(void)
{
	ordered[0] = rig_stream(KFDRT_STREAM_ORDERED);
	default_stream = rig_stream(KFDRT_STREAM_DEFAULT);
	ordered[1] = rig_stream(KFDRT_STREAM_ORDERED);
}

enum {
	SHADER,
	SDMA,
	CPU,
	KERNEL,
	VALUE,
	HOST,
	BATCH,
	GRAPH,
	WAY_COUNT
};

/* Turn @word from 0 to 1, which the word after it holds. */
static void set_word(kfdrt_stream *on, int way, uint32_t *word)
{
	const struct kfdrt_copy copy = { word, word + 1, sizeof(*word), 0, 0 };
	kfdrt_batch *batch;

	word[1] = 1;
	if (way <= CPU) {
		OK(kfdrt_copy(on, word, word + 1, sizeof(*word), engines[way]));
	} else if (way == BATCH) {
		OK(kfdrt_prepare_copies(gpu, &copy, 1, KFDRT_COPY_SHADER, NULL,
					&batch));
		OK(kfdrt_replay(on, batch));
	} else if (way == GRAPH) {
		OK(kfdrt_graph_replay(on, graph_of(work_mix(gpu, word, 1, 1))));
	} else if (way == KERNEL) {
		rig_add(on, word, 1, 1);
	} else {
		OK(work_submit(on, way == VALUE ? work_write(word, 1)
						: work_host(count_call, word)));
	}
}

/* The same call comes first, so that the second could take a shortcut. */
START_TEST(each_kind_of_call_follows_the_other_sides_work)
{
	kfdrt_stream *first = _i ? default_stream : ordered[0];
	kfdrt_stream *second = _i ? ordered[1] : default_stream;

	for (int way = 0; way < WAY_COUNT; way++) {
		uint32_t *word = rig_word(), *flag;

		set_word(second, way, rig_word());
		rig_sync(second);
		flag = rig_stall_by(first, way % STALL_COUNT);
		set_word(second, way, word);
		PENDING(second);
		ck_assert_uint_eq(rig_peek(word), 0);
		rig_release(flag);
		rig_sync(second);
		ck_assert_uint_eq(*word, 1);
	}
}

START_TEST(work_takes_turns_through_the_default_stream)
{
	uint8_t *a = rig_alloc(DEVICE, SIZE, 1),
		*b = rig_alloc(PINNED, SIZE, 2), *expected = rig_read(a, SIZE);
	uint32_t *flag = rig_stall(default_stream);

	for (uint32_t turn = 0; turn < 12; turn++) {
		kfdrt_stream *now =
			turn % 3 ? ordered[turn % 2]
				 : rig_stream(KFDRT_STREAM_ORDERED |
					      KFDRT_STREAM_AGENT_FENCES);

		if (turn % 4 == 0)
			OK(kfdrt_stream_hold(now));
		OK(work_submit(now, work_mix(gpu, a, SIZE, turn)));
		if (turn % 3 == 0)
			kfdrt_stream_destroy(now);
		OK(kfdrt_copy(default_stream, b, a, SIZE, engines[turn % 2]));
		mix_on_host(expected, SIZE, turn);
	}
	rig_release(flag);
	rig_sync(default_stream);
	SAME(b, expected, SIZE);
}

START_TEST(other_streams_are_not_held_up)
{
	uint32_t *flag = rig_stall_by(ordered[0], BY_VALUE),
		 *words[] = { rig_word(), rig_word() };
	kfdrt_stream *remote;

	/* Ordered streams do not wait for one another. */
	set_word(ordered[1], SHADER, words[0]);
	rig_sync(ordered[1]);
	set_word(default_stream, SHADER, words[1]);
	OK(kfdrt_stream_create(rig_peer(),
			       rig_peer() == gpu ? 0 : KFDRT_STREAM_DEFAULT,
			       &remote));
	set_word(remote, VALUE, rig_word());
	rig_sync(remote);
	PENDING(default_stream);
	set_word(stream, SHADER, flag);
	rig_sync(default_stream);
	ck_assert_uint_eq(*words[0] + *words[1], 2);

	flag = rig_stall_by(stream, BY_VALUE);
	set_word(default_stream, SHADER, flag);
	rig_sync(stream);
}

START_TEST(an_event_on_the_default_stream_covers_the_ordered_ones)
{
	uint32_t *flag = rig_stall_by(ordered[0], BY_HOST);
	kfdrt_event *event;

	OK(kfdrt_event_create(_i ? KFDRT_EVENT_TIMED : 0, &event));
	OK(kfdrt_event_record(event, default_stream));
	FAILS(kfdrt_event_wait(event, 2 * MILLISECOND), -ETIMEDOUT);
	rig_release(flag);
	OK(kfdrt_event_wait(event, KFDRT_FOREVER));
}

START_TEST(the_ordered_wait_covers_those_streams_only)
{
	kfdrt_stream *stalled = _i % 2 ? default_stream : ordered[0];
	uint32_t *unrelated = rig_stall_by(stream, BY_HOST), *word = rig_word(),
		 *flag;

	OK(kfdrt_device_wait_ordered(gpu, 0));
	flag = rig_stall_by(stalled, BY_VALUE);
	set_word(stalled, SDMA, word);
	if (_i / 2)
		kfdrt_stream_destroy(stalled);
	FAILS(kfdrt_device_wait_ordered(gpu, 2 * MILLISECOND), -ETIMEDOUT);
	rig_release(flag);
	OK(kfdrt_device_wait_ordered(gpu, KFDRT_FOREVER));
	ck_assert_uint_eq(*word, 1);
	PENDING(stream);
	rig_release(unrelated);
}

START_TEST(a_device_has_one_default_stream_at_a_time)
{
	uint32_t *word = rig_word(), *flag;
	kfdrt_stream *second;

	FAILS(kfdrt_stream_create(gpu, KFDRT_STREAM_DEFAULT, &second), -EBUSY);
	kfdrt_stream_destroy(default_stream);
	FAILS(kfdrt_stream_create(gpu,
				  KFDRT_STREAM_DEFAULT | KFDRT_STREAM_ORDERED,
				  &second),
	      -EINVAL);
	FAILS(kfdrt_device_wait_ordered(NULL, 0), -EINVAL);
	flag = rig_stall_by(ordered[0], BY_HOST);
	second = rig_stream(KFDRT_STREAM_DEFAULT);
	set_word(second, SHADER, word);
	PENDING(second);
	rig_release(flag);
	rig_sync(second);
	ck_assert_uint_eq(*word, 1);
}

void add_default_stream_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "default_stream");

	tcase_add_checked_fixture(tests, set_up, NULL);
	tcase_add_loop_test(
		tests, each_kind_of_call_follows_the_other_sides_work, 0, 2);
	tcase_add_test(tests, work_takes_turns_through_the_default_stream);
	tcase_add_test(tests, other_streams_are_not_held_up);
	tcase_add_loop_test(
		tests, an_event_on_the_default_stream_covers_the_ordered_ones,
		0, 2);
	tcase_add_loop_test(tests, the_ordered_wait_covers_those_streams_only,
			    0, 4);
	tcase_add_test(tests, a_device_has_one_default_stream_at_a_time);
}
