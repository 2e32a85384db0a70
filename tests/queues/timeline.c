/* Timelines across the limits of 32 bits, which no test could count its way
 * to. */
#include "api/stream/private.h"

#include "api/rig.h"

#define SIZE 4096

/* As if @done ticks had passed, leaving the current signal @left more. */
static void fast_forward(uint64_t done, int64_t left)
{
	struct kfdrt_timeline *timeline = &stream->timeline;
	struct kfdrt_era *era;

	OK(kfdrt_stream_warm(stream, 0));
	era = timeline->era;
	ck_assert_int_eq(era->signal->amd.value, INT32_MAX);
	era->last = done + left;
	era->base = era->last - INT32_MAX;
	era->signal->amd.value = left;
	timeline->tail = timeline->seen = stream->published = done;
}

static const uint64_t starts[] = { (uint64_t)INT32_MAX + 1, UINT32_MAX,
				   3 * (uint64_t)UINT32_MAX };

START_TEST(order_holds_across_a_change_of_signal)
{
	uint8_t *a = rig_alloc(DEVICE, SIZE, 1),
		*b = rig_alloc(PINNED, SIZE, 2);
	uint8_t *expected = rig_read(b, SIZE);
	kfdrt_stream *late = rig_stream(0);
	uint32_t *flag, *late_flag;
	kfdrt_event *early;

	stream = rig_stream(0);
	fast_forward(starts[_i] - 3, 5);
	flag = rig_stall(stream);
	OK(kfdrt_event_create(0, &early));
	OK(kfdrt_event_record(early, stream));

	/* This SDMA poll first looks when the old signal has long stopped. */
	late_flag = rig_stall(late);
	OK(kfdrt_copy(late, rig_alloc(PINNED, 8, 0), a, 8,
		      KFDRT_COPY_SDMA | KFDRT_COPY_SDMA_ENGINE(1)));
	OK(kfdrt_stream_wait_event(late, early));

	for (int i = 0; i < 6; i++) {
		OK(kfdrt_copy(stream, a, b, SIZE,
			      KFDRT_COPY_SDMA | KFDRT_COPY_SDMA_ENGINE(0)));
		rig_add(stream, a, SIZE, 1);
		OK(kfdrt_copy(stream, b, a, SIZE,
			      KFDRT_COPY_SDMA | KFDRT_COPY_SDMA_ENGINE(0)));
	}
	FAILS(kfdrt_event_wait(early, 0), -ETIMEDOUT);
	rig_release(flag);
	rig_sync(stream);
	rig_release(late_flag);
	rig_sync(late);

	for (size_t i = 0; i < SIZE; i++)
		expected[i] += 6;
	SAME(b, expected, SIZE);
	ck_assert_uint_eq(kfdrt_timeline_completed(&stream->timeline),
			  starts[_i] - 3 + 19);
	ck_assert_int_eq(stream->timeline.era->older->signal->amd.value, 0);
}

static Suite *make_suite(void)
{
	Suite *suite = suite_create("timeline");

	tcase_add_loop_test(rig_case(suite, "wrap"),
			    order_holds_across_a_change_of_signal, 0,
			    COUNT(starts));
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a", "--board mi300x --hostile 1",
		"--board mi300x-cpx --hostile 2", NULL
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
