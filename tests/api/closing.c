/* Closing the last GPU while other threads are in calls. */
#include "api/background.h"
#include "api/heap.h"
#include "api/suites.h"
#include "api/work.h"

#define SIZE (16 * KIB)
#define ENTRIES 1000

static uint8_t *device, *registered, *pageable;
static kfdrt_event *event;
static kfdrt_batch *batch;
static kfdrt_module *module;
static const struct kfdrt_copy *copies;

static void stall_work(enum stall how)
{
	device = rig_alloc(DEVICE, SIZE, 1);
	registered = rig_alloc(REGISTERED, SIZE, 2);
	pageable = rig_alloc(PAGEABLE, SIZE, 3);
	module = rig_module(gpu);
	stream = rig_stream(KFDRT_STREAM_ORDERED);
	OK(kfdrt_set_option("pending_cap", "1M"));
	OK(kfdrt_pointer_set_tag(device, 1));
	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_prepare_copies(
		gpu, work_copy(device, registered, SIZE, 0)->copies.list, 1, 0,
		NULL, &batch));
	rig_stall_by(stream, how);
	rig_add(stream, device, 1, 1);
	OK(kfdrt_replay(stream, batch));
	OK(kfdrt_event_record(event, stream));
}

enum {
	STREAM_WAIT,
	EVENT_WAIT,
	DEVICE_WAIT,
	ORDERED_WAIT,
	FREE,
	UNREGISTER,
	RELEASE_TAGGED,
	SYNC_COPY,
	COPY_AT_CAP,
	DESTROY_BATCH,
	UNLOAD,
	WAITS
};

static int wait_for_work(void *which)
{
	int error = 0;

	switch (*(int *)which) {
	case STREAM_WAIT:
		return kfdrt_stream_wait(stream, KFDRT_FOREVER);
	case EVENT_WAIT:
		return kfdrt_event_wait(event, KFDRT_FOREVER);
	case DEVICE_WAIT:
		return kfdrt_device_wait(gpu, KFDRT_FOREVER);
	case ORDERED_WAIT:
		return kfdrt_device_wait_ordered(gpu, KFDRT_FOREVER);
	case FREE:
		return kfdrt_free(device);
	case UNREGISTER:
		return kfdrt_unregister(registered);
	case RELEASE_TAGGED:
		return kfdrt_release_tagged(1, 1);
	case SYNC_COPY:
		return kfdrt_copy(stream, pageable, device, SIZE,
				  KFDRT_COPY_HOST_SYNC);
	case COPY_AT_CAP:
		while (!error)
			error = kfdrt_copy(stream, device, pageable, SIZE,
					   KFDRT_COPY_READ_IN_CALL);
		return error;
	case DESTROY_BATCH:
		kfdrt_batch_destroy(batch);
		return 0;
	default:
		kfdrt_module_unload(module);
		return 0;
	}
}

static int close_gpu(void *handle)
{
	kfdrt_close(handle);
	return 0;
}

static void expect_a_fresh_start(void)
{
	gpu = NULL;
	rig_reopen();
	HOLDS(rig_alloc(DEVICE, SIZE, 1), 1, SIZE);
}

START_TEST(a_close_ends_each_wait)
{
	struct background waiter;
	int which = _i / 2;

	stall_work(_i % 2 ? BY_VALUE : BY_KERNEL);
	background_start(&waiter, wait_for_work, &which);
	ck_assert(background_blocks(&waiter));
	kfdrt_close(gpu);
	FAILS(background_finish(&waiter),
	      which < DESTROY_BATCH ? -ESHUTDOWN : 0);
	expect_a_fresh_start();
}

/* A wait that spins never sleeps, but it shows itself by ending a hold. */
START_TEST(a_close_ends_a_wait_that_spins)
{
	uint32_t *word = rig_word();
	struct background waiter;

	stream = rig_stream(KFDRT_STREAM_SPIN);
	OK(kfdrt_stream_hold(stream));
	OK(work_submit(stream, work_write(word, 1)));
	rig_stall(stream);
	background_start(&waiter, wait_for_work, &(int){ STREAM_WAIT });
	rig_await(word, 1);
	kfdrt_close(gpu);
	FAILS(background_finish(&waiter), -ESHUTDOWN);
	expect_a_fresh_start();
}

enum {
	PREPARE,
	ADD,
	LARGE_CALLS
};

static int make_large_call(void *which)
{
	struct kfdrt_work work = { KFDRT_WORK_COPIES,
				   .copies = { copies, ENTRIES } };
	kfdrt_batch *prepared;

	if (*(int *)which == PREPARE)
		return kfdrt_prepare_copies(gpu, copies, ENTRIES, 0, NULL,
					    &prepared);
	return kfdrt_graph_add(graph_new(), &work, NULL, 0, NULL, NULL);
}

START_TEST(a_close_ends_a_call_in_the_middle_of_its_entries)
{
	static struct kfdrt_copy list[ENTRIES];
	struct background caller, witness, closer;

	stall_work(BY_VALUE);
	for (size_t i = 0; i < ENTRIES; i++)
		list[i] = (struct kfdrt_copy){ device + 16 * i, registered, 8,
					       0, 0 };
	copies = tripwire_set(list, sizeof(list));
	background_start(&witness, wait_for_work, &(int){ STREAM_WAIT });
	ck_assert(background_blocks(&witness));
	background_start(&caller, make_large_call, &_i);
	tripwire_await();
	background_start(&closer, close_gpu, gpu);
	FAILS(background_finish(&witness), -ESHUTDOWN);
	/* A close that did not wait for the call would free its objects now. */
	background_blocks(&closer);
	tripwire_release();
	FAILS(background_finish(&caller), -ESHUTDOWN);
	OK(background_finish(&closer));
	expect_a_fresh_start();
}

START_TEST(a_close_releases_graphs_replays_and_captures)
{
	int64_t blocks[2];

	for (size_t round = 0; round < COUNT(blocks); round++) {
		kfdrt_graph *graph = graph_of(work_stall(BY_VALUE, rig_word()));

		stall_work(BY_KERNEL);
		graph_add(graph,
			  work_copy(device, pageable, SIZE, KFDRT_COPY_SDMA),
			  KFDRT_NO_NODE);
		OK(kfdrt_graph_replay(stream, graph));
		OK(kfdrt_graph_update(graph, 0, work_empty(), NULL));
		OK(kfdrt_graph_replay(stream, graph));
		OK(kfdrt_capture_begin(stream));
		OK(kfdrt_graph_replay(stream, graph));
		OK(kfdrt_event_record(event, stream));
		OK(kfdrt_stream_wait_event(rig_stream(0), event));
		rig_close();
		blocks[round] = heap_blocks();
		rig_open();
	}
	ck_assert_int_eq(blocks[1], blocks[0]);
}

void add_closing_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "closing");

	tcase_add_loop_test(tests, a_close_ends_each_wait, 0, 2 * WAITS);
	tcase_add_test(tests, a_close_ends_a_wait_that_spins);
	tcase_add_loop_test(tests,
			    a_close_ends_a_call_in_the_middle_of_its_entries, 0,
			    LARGE_CALLS);
	tcase_add_test(tests, a_close_releases_graphs_replays_and_captures);
}
