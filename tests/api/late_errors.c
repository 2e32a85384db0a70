/* A step that fails after its call has returned is reported, and only once. */
#include "api/suites.h"
#include "api/work.h"

#define SIZE (4 * KIB)

static void refuse_mappings(void)
{
	harness_inject("ioctl:name=alloc_memory_of_gpu,every=1");
	harness_inject("ioctl:name=svm,every=1");
}

/* Have a copy on @on fail to map its lazy source, without waiting for @on. */
static void fail_late(kfdrt_stream *on, bool in_graph)
{
	uint8_t *lazy = rig_alloc(LAZY, SIZE, 1),
		*device = rig_alloc(DEVICE, SIZE, 2);
	uint32_t *done = rig_word(), *flag;
	const struct kfdrt_work *work;

	OK(kfdrt_stream_warm(on, 16));
	flag = rig_stall_by(on, BY_HOST);
	work = work_copy(device, lazy, SIZE, KFDRT_COPY_SHADER);
	OK(in_graph ? kfdrt_graph_replay(on, graph_of(work))
		    : work_submit(on, work));
	OK(kfdrt_host_function(on, count_call, done));
	refuse_mappings();
	rig_release(flag);
	rig_await(done, 1);
	harness_inject("clear");
}

enum {
	BY_STREAM,
	BY_POLL,
	BY_EVENT,
	BY_DEVICE,
	BY_ORDERED,
	BY_DEFAULT,
	BY_SYNC_COPY,
	WAIT_COUNT
};

static kfdrt_stream *failing, *default_stream;
static kfdrt_event *event;

static void set_up(void)
{
	failing = rig_stream(KFDRT_STREAM_ORDERED);
	default_stream = rig_stream(KFDRT_STREAM_DEFAULT);
	OK(kfdrt_event_create(0, &event));
}

static int wait_by(int how)
{
	uint32_t word;

	switch (how) {
	case BY_STREAM:
		return kfdrt_stream_wait(failing, KFDRT_FOREVER);
	case BY_POLL:
		for (;;) {
			int error = kfdrt_stream_wait(failing, 0);

			if (error != -ETIMEDOUT)
				return error;
		}
	case BY_EVENT:
		return kfdrt_event_wait(event, KFDRT_FOREVER);
	case BY_DEVICE:
		return kfdrt_device_wait(gpu, KFDRT_FOREVER);
	case BY_ORDERED:
		return kfdrt_device_wait_ordered(gpu, KFDRT_FOREVER);
	case BY_DEFAULT:
		return kfdrt_stream_wait(default_stream, KFDRT_FOREVER);
	default:
		return kfdrt_copy(default_stream, &word, rig_word(),
				  sizeof(word), KFDRT_COPY_HOST_SYNC);
	}
}

/* Several of these calls wait inside, but none may take the error. */
static void make_other_calls(void)
{
	uint8_t *device = rig_alloc(DEVICE, SIZE, 1), small[64] = { 0 };

	OK(kfdrt_copy(failing, device, small, sizeof(small),
		      KFDRT_COPY_READ_IN_CALL));
	OK(kfdrt_stream_wait_stream(stream, failing));
	rig_sync(stream);
	OK(kfdrt_free(device));
	kfdrt_trim();
}

START_TEST(each_wait_reports_it_once)
{
	fail_late(failing, _i % 2);
	OK(kfdrt_event_record(event, failing));
	make_other_calls();
	FAILS(wait_by(_i / 2), -ENOMEM);
	CAUSE_HAS("left unfinished");
	for (int how = 0; how < WAIT_COUNT; how++)
		OK(wait_by(how));
}

START_TEST(it_outlives_its_stream)
{
	fail_late(failing, false);
	OK(kfdrt_event_record(event, failing));
	make_other_calls();
	kfdrt_stream_destroy(failing);
	/* New streams neither inherit the error nor wipe it out. */
	for (int i = 0; i < 4; i++) {
		kfdrt_stream *fresh = rig_stream(0);

		rig_sync(fresh);
		kfdrt_stream_destroy(fresh);
	}
	kfdrt_trim();
	FAILS(wait_by(_i), -ENOMEM);
	for (int how = BY_EVENT; how < WAIT_COUNT; how++)
		OK(wait_by(how));
}

START_TEST(no_streams_error_hides_anothers)
{
	for (int i = 0; i < 3; i++) {
		kfdrt_stream *one = rig_stream(KFDRT_STREAM_ORDERED);

		fail_late(one, false);
		if (i)
			kfdrt_stream_destroy(one);
	}
	for (int i = 0; i < 3; i++)
		FAILS(wait_by(_i), -ENOMEM);
	OK(wait_by(BY_DEVICE));
}

START_TEST(a_stream_that_fails_twice_is_reported_twice)
{
	for (int i = 0; i < 2; i++) {
		fail_late(failing, false);
		FAILS(wait_by(BY_STREAM), -ENOMEM);
	}
	OK(wait_by(BY_STREAM));
}

START_TEST(an_unordered_streams_error_stays_its_own)
{
	fail_late(stream, false);
	OK(wait_by(BY_DEFAULT));
	OK(wait_by(BY_ORDERED));
	OK(wait_by(BY_STREAM));
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -ENOMEM);
}

/* The graph's branches run beside its stream, and the failure is on one. */
START_TEST(a_branchs_error_reaches_the_replays_stream)
{
	uint8_t *lazy = rig_alloc(LAZY, SIZE, 1),
		*device = rig_alloc(DEVICE, SIZE, 2);
	uint32_t *flag = rig_word(), *calls = rig_word();
	kfdrt_graph *graph = graph_of(work_stall(BY_HOST, flag));

	for (int i = 0; i < 3; i++)
		graph_add(graph,
			  i == _i ? work_copy(device, lazy, SIZE,
					      KFDRT_COPY_SHADER)
				  : work_host(count_call, calls),
			  0);
	OK(kfdrt_stream_warm(stream, 16));
	OK(kfdrt_graph_replay(stream, graph));
	refuse_mappings();
	rig_release(flag);
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -ENOMEM);
	harness_inject("clear");
	OK(wait_by(BY_DEVICE));
	graph_run(graph);
	HOLDS(device, 1, SIZE);
	ck_assert_uint_eq(*calls, 4);
}

void add_late_error_tests(Suite *suite)
{
	TCase *tests;

	/* Only the simulator can make a step fail. */
	if (!harness_simulated())
		return;
	tests = rig_case(suite, "late_errors");
	tcase_add_checked_fixture(tests, set_up, NULL);
	tcase_add_loop_test(tests, each_wait_reports_it_once, 0,
			    2 * WAIT_COUNT);
	tcase_add_loop_test(tests, it_outlives_its_stream, BY_EVENT,
			    WAIT_COUNT);
	tcase_add_loop_test(tests, no_streams_error_hides_anothers, BY_DEVICE,
			    BY_SYNC_COPY);
	tcase_add_test(tests, a_stream_that_fails_twice_is_reported_twice);
	tcase_add_test(tests, an_unordered_streams_error_stays_its_own);
	tcase_add_loop_test(tests, a_branchs_error_reaches_the_replays_stream,
			    0, 3);
}
