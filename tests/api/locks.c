/* A thread that is slow, asleep or cancelled in a call holds up no other. */
#include "api/background.h"
#include "api/suites.h"
#include "api/work.h"

#define SIZE (16 * KIB)
#define ENTRIES 1000

static struct scene {
	uint8_t *device, *pinned, *pageable, *registered, *lazy;
	/* The rig's stream has used this, but has finished with it. */
	uint8_t *spare;
	const struct kfdrt_copy *copies;
	kfdrt_event *event;
	kfdrt_batch *batch;
	kfdrt_graph *graph;
	uint32_t entered, released;
} scene;

static void set_scene(void)
{
	scene = (struct scene){ rig_alloc(DEVICE, SIZE, 1),
				rig_alloc(PINNED, SIZE, 2),
				rig_alloc(PAGEABLE, SIZE, 3),
				rig_alloc(REGISTERED, SIZE, 4),
				rig_alloc(LAZY, SIZE, 5),
				.spare = rig_alloc(DEVICE, SIZE, 6) };
	OK(kfdrt_event_create(0, &scene.event));
	OK(kfdrt_prepare_copies(
		gpu,
		work_copy(scene.device, scene.registered, SIZE, 0)->copies.list,
		1, 0, NULL, &scene.batch));
	scene.graph =
		graph_of(work_copy(scene.device, scene.pageable, SIZE, 0));
	OK(kfdrt_fill(stream, scene.spare, 0, 1, SIZE, KFDRT_COPY_SHADER));
	rig_sync(stream);
}

/* Between them, these calls take every lock that is not one object's own. */
static void go_about_other_business(void)
{
	uint8_t *device = rig_alloc(DEVICE, MIB, 1),
		*host = rig_alloc(REGISTERED, SIZE, 2);
	kfdrt_stream *own = rig_stream(KFDRT_STREAM_ORDERED);
	kfdrt_event *event;
	kfdrt_batch *batch;
	kfdrt_graph *graph;

	OK(kfdrt_free(scene.spare));
	OK(kfdrt_event_create(KFDRT_EVENT_TIMED, &event));
	OK(kfdrt_prepare_copies(gpu,
				work_copy(host, device, SIZE, 0)->copies.list,
				1, 0, NULL, &batch));
	OK(kfdrt_capture_begin(own));
	OK(kfdrt_replay(own, batch));
	OK(kfdrt_copy(own, device, rig_alloc(LAZY, SIZE, 3), SIZE,
		      KFDRT_COPY_SDMA));
	graph = graph_captured(own);
	OK(kfdrt_graph_replay(own, graph));
	OK(kfdrt_event_record(event, own));
	OK(kfdrt_event_wait(event, KFDRT_FOREVER));
	OK(kfdrt_device_wait_ordered(gpu, KFDRT_FOREVER));
	HOLDS(host, 1, SIZE);
	HOLDS(device, 3, SIZE);
	kfdrt_event_destroy(event);
	kfdrt_graph_destroy(graph);
	kfdrt_batch_destroy(batch);
	kfdrt_stream_destroy(own);
	OK(kfdrt_unregister(host));
	OK(kfdrt_free(device));
	OK(kfdrt_open(0, &gpu));
	kfdrt_close(gpu);
	kfdrt_trim();
}

enum large_call {
	SUBMIT,
	CAPTURE,
	PREPARE,
	ADD,
	UPDATE,
	LARGE_CALLS
};

static int make_large_call(void *which)
{
	struct kfdrt_work work = { KFDRT_WORK_COPIES,
				   .copies = { scene.copies, ENTRIES } };

	switch (*(int *)which) {
	case PREPARE:
		return kfdrt_prepare_copies(gpu, scene.copies, ENTRIES, 0, NULL,
					    &scene.batch);
	case ADD:
		return kfdrt_graph_add(scene.graph, &work, &(size_t){ 0 }, 1,
				       NULL, NULL);
	case UPDATE:
		return kfdrt_graph_update(scene.graph, 0, &work, NULL);
	default:
		return work_submit(stream, &work);
	}
}

START_TEST(a_call_in_the_middle_of_its_entries_holds_up_nothing)
{
	const uint8_t *src = _i % 2 ? scene.pageable : scene.pinned;
	static struct kfdrt_copy copies[ENTRIES];
	struct background caller;
	int which = _i / 2;

	for (size_t i = 0; i < ENTRIES; i++)
		copies[ENTRIES - 1 - i] =
			(struct kfdrt_copy){ scene.device + 8 * i, src + 8 * i,
					     8, 0, 0 };
	scene.copies = tripwire_set(copies, sizeof(copies));
	if (which == CAPTURE)
		OK(kfdrt_capture_begin(stream));
	background_start(&caller, make_large_call, &which);
	tripwire_await();
	go_about_other_business();
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	tripwire_release();
	OK(background_finish(&caller));

	if (which == PREPARE)
		OK(kfdrt_replay(stream, scene.batch));
	else if (which != SUBMIT)
		graph_run(which == CAPTURE ? graph_captured(stream)
					   : scene.graph);
	rig_sync(stream);
	SAME(scene.device, src, 8UL * ENTRIES);
}

static void stop_here(void *unused)
{
	(void)unused;
	rig_release(&scene.entered);
	rig_block(&scene.released);
}

static void stop_at_step(void *context, const struct kfdrt_step *step)
{
	(void)step;
	stop_here(context);
}

static int stop_at_piece(void *context, size_t done, size_t total)
{
	(void)done;
	(void)total;
	stop_here(context);
	return 0;
}

#define CALLBACKS 4

static int call_back(void *which)
{
	const struct kfdrt_register_options options = { .piece_bytes = 4 * KIB,
							.progress =
								stop_at_piece };
	kfdrt_stream *timed = rig_stream(KFDRT_STREAM_TIMESTAMPS);
	const struct kfdrt_work *work =
		work_copy(scene.device, scene.pageable, SIZE, 0);

	switch (*(int *)which) {
	case 0:
		return kfdrt_plan_copies(stream, work->copies.list, 1, 0, NULL,
					 stop_at_step, NULL);
	case 1:
		return kfdrt_register(scene.pageable, SIZE, &options,
				      sizeof(options));
	case 2:
		OK(work_submit(timed, work));
		rig_sync(timed);
		return kfdrt_stream_read_times(timed, stop_at_step, NULL);
	default:
		return kfdrt_host_function(stream, stop_here, NULL);
	}
}

START_TEST(a_slow_callback_holds_up_nothing)
{
	struct background caller;

	background_start(&caller, call_back, &_i);
	rig_await(&scene.entered, 1);
	go_about_other_business();
	rig_release(&scene.released);
	OK(background_finish(&caller));
	rig_sync(stream);
}

/* Each of these waits for a replay of the scene's batch on the rig's stream. */
enum {
	STREAM_WAIT,
	EVENT_WAIT,
	DEVICE_WAIT,
	SYNC_COPY,
	COPY_AT_CAP,
	FREE,
	UNREGISTER,
	DESTROY_BATCH,
	WAITS
};

static int wait_for_replay(void *which)
{
	int error = 0;

	switch (*(int *)which) {
	case STREAM_WAIT:
		return kfdrt_stream_wait(stream, KFDRT_FOREVER);
	case EVENT_WAIT:
		return kfdrt_event_wait(scene.event, KFDRT_FOREVER);
	case DEVICE_WAIT:
		return kfdrt_device_wait(gpu, KFDRT_FOREVER);
	case SYNC_COPY:
		return kfdrt_copy(stream, scene.pageable, scene.device, SIZE,
				  KFDRT_COPY_HOST_SYNC);
	case COPY_AT_CAP:
		for (int i = 0; i < 80 && !error; i++)
			error = kfdrt_copy(stream, scene.device, scene.pinned,
					   SIZE, KFDRT_COPY_READ_IN_CALL);
		return error;
	case FREE:
		return kfdrt_free(scene.device);
	case UNREGISTER:
		return kfdrt_unregister(scene.registered);
	default:
		kfdrt_batch_destroy(scene.batch);
		return 0;
	}
}

static uint32_t *start_waiter(struct background *waiter, int *which)
{
	uint32_t *flag = rig_stall_by(stream, BY_VALUE);

	OK(kfdrt_set_option("pending_cap", "1M"));
	OK(kfdrt_replay(stream, scene.batch));
	OK(kfdrt_event_record(scene.event, stream));
	background_start(waiter, wait_for_replay, which);
	ck_assert(background_blocks(waiter));
	return flag;
}

START_TEST(a_thread_that_waits_holds_up_nothing)
{
	struct background waiter;
	uint32_t *flag = start_waiter(&waiter, &_i);

	go_about_other_business();
	PENDING(stream);
	FAILS(kfdrt_event_wait(scene.event, 0), -ETIMEDOUT);
	OK(kfdrt_stream_wait_stream(rig_stream(0), stream));
	rig_release(flag);
	OK(background_finish(&waiter));
}

START_TEST(a_wait_that_has_begun_is_not_cancelled)
{
	struct background waiter;
	uint32_t *flag = start_waiter(&waiter, &_i);
	int result;

	OK(pthread_cancel(waiter.thread));
	ck_assert(background_blocks(&waiter));
	rig_release(flag);
	result = background_finish(&waiter);
	/* That one makes many calls, and the next may act on the
	 * cancellation. */
	if (_i != COPY_AT_CAP || result != -ECANCELED)
		OK(result);
	rig_sync(stream);
	go_about_other_business();
}

/* None of these may be cancelled, though each reaches a cancellation point. */
static int manage_while_cancelled(void *unused)
{
	__typeof__(kfdrt_alloc_host) *allocate =
		harness_has_svm() ? kfdrt_alloc_managed : kfdrt_alloc_host;
	const struct kfdrt_work *work =
		work_copy(scene.device, scene.pageable, SIZE, 0);
	struct kfdrt_pointer_info info;
	kfdrt_stream *created;
	void *memory;

	(void)unused;
	pthread_cancel(pthread_self());
	OK(kfdrt_alloc_device(gpu, MIB, 0, &memory));
	OK(kfdrt_free(memory));
	OK(kfdrt_alloc_host(gpu, MIB, KFDRT_ALLOC_HUGE, &memory));
	OK(kfdrt_free(memory));
	OK(allocate(gpu, MIB, 0, &memory));
	OK(kfdrt_advise(memory, MIB, KFDRT_ADVISE_READ_MOSTLY, 0));
	OK(kfdrt_pointer_info(memory, &info, sizeof(info)));
	OK(kfdrt_free(memory));
	OK(kfdrt_prepare_copies(gpu, work->copies.list, 1, 0, NULL,
				&scene.batch));
	kfdrt_batch_destroy(scene.batch);
	OK(kfdrt_graph_update(scene.graph, 0, work, NULL));
	OK(kfdrt_register(scene.pageable, SIZE, NULL, 0));
	OK(kfdrt_unregister(scene.pageable));
	OK(kfdrt_stream_create(gpu, KFDRT_STREAM_EXCLUSIVE, &created));
	OK(kfdrt_stream_warm(created, 16));
	kfdrt_stream_destroy(created);
	OK(kfdrt_dump("/dev/null"));
	kfdrt_trim();
	kfdrt_close(gpu);
	return kfdrt_open(0, &gpu);
}

/* With a log, each ioctl and packet brings cancellation points with it. */
START_TEST(no_other_call_acts_on_a_pending_cancellation)
{
	struct background caller;

	OK(kfdrt_set_option("log", "/dev/null"));
	background_start(&caller, manage_while_cancelled, NULL);
	OK(background_finish(&caller));
	scene.spare = NULL;
	go_about_other_business();
}

static int copy_while_cancelled(void *src)
{
	pthread_cancel(pthread_self());
	if (!src)
		return kfdrt_graph_replay(stream, scene.graph);
	return kfdrt_copy(stream, scene.device, src, SIZE, KFDRT_COPY_SDMA);
}

START_TEST(a_cancelled_copy_is_done_whole_or_not_at_all)
{
	uint8_t *sources[] = { scene.pinned, scene.pageable, scene.lazy, NULL };

	OK(kfdrt_set_option("log", "/dev/null"));
	for (size_t i = 0; i < COUNT(sources); i++) {
		const uint8_t *expected = rig_read(scene.device, SIZE);
		struct background caller;

		background_start(&caller, copy_while_cancelled, sources[i]);
		if (background_finish(&caller) != -ECANCELED) {
			OK(caller.result);
			expected = sources[i] ? sources[i] : scene.pageable;
		}
		rig_sync(stream);
		SAME(scene.device, expected, SIZE);
	}
	OK(kfdrt_free(scene.device));
	OK(kfdrt_unregister(scene.lazy));
	go_about_other_business();
}

void add_lock_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "locks");

	tcase_add_checked_fixture(tests, set_scene, NULL);
	tcase_add_loop_test(
		tests, a_call_in_the_middle_of_its_entries_holds_up_nothing, 0,
		2 * LARGE_CALLS);
	tcase_add_loop_test(tests, a_slow_callback_holds_up_nothing, 0,
			    CALLBACKS);
	tcase_add_loop_test(tests, a_thread_that_waits_holds_up_nothing, 0,
			    WAITS);
	tcase_add_loop_test(tests, a_wait_that_has_begun_is_not_cancelled, 0,
			    WAITS);
	tcase_add_test(tests, no_other_call_acts_on_a_pending_cancellation);
	tcase_add_test(tests, a_cancelled_copy_is_done_whole_or_not_at_all);
}
