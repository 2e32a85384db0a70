/* A GPU that misbehaves gives the right bytes or a cause, in bounded time. */
#include "api/background.h"
#include "api/suites.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE (64 * KIB)

static void *copy_repeatedly(void *argument)
{
	kfdrt_stream *own = rig_stream(KFDRT_STREAM_SLEEP);
	uint8_t *bytes = argument;

	for (int i = 0; i < 10; i++) {
		OK(kfdrt_copy(own, bytes + SIZE, bytes, SIZE, engines[i % 2]));
		rig_sync(own);
	}
	return NULL;
}

static const char *const passing_faults[] = { "lost-interrupt:nth=3",
					      "eviction:nth=5,ms=20", "eintr",
					      "eagain", "invalidate" };

START_TEST(threads_ride_out_passing_faults)
{
	pthread_t threads[4];
	uint8_t *bytes[COUNT(threads)];

	for (size_t i = 0; i < COUNT(threads); i++)
		bytes[i] = rig_alloc(REGISTERED, 2 * SIZE, i);
	harness_inject(passing_faults[_i]);
	for (size_t i = 0; i < COUNT(threads); i++)
		OK(pthread_create(&threads[i], NULL, copy_repeatedly,
				  bytes[i]));
	for (size_t i = 0; i < COUNT(threads); i++) {
		pthread_join(threads[i], NULL);
		SAME(bytes[i] + SIZE, bytes[i], SIZE);
	}
}

START_TEST(a_lost_fence_ends_a_timed_wait_and_trips_the_watchdog)
{
	uint8_t *bytes = rig_alloc(PINNED, 2 * SIZE, 1);
	kfdrt_stream *other = rig_stream(0);

	harness_inject("lost-fence");
	OK(kfdrt_copy(stream, bytes + SIZE, bytes, SIZE, engines[_i]));
	FAILS(kfdrt_stream_wait(stream, 50 * MILLISECOND), -ETIMEDOUT);
	CAUSE_HAS(_i ? "SDMA queue 2 (engine 0)" : "AQL queue 0");
	CAUSE_HAS("last work: copy");
	OK(kfdrt_set_option("watchdog_ms", "50"));
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -EIO);
	CAUSE_HAS("watchdog");
	FAILS(kfdrt_copy(stream, bytes + SIZE, bytes, SIZE, 0), -EIO);
	/* The GPU may yet touch it. */
	FAILS(kfdrt_free(bytes), -EIO);

	OK(kfdrt_set_option("watchdog_ms", "0"));
	OK(kfdrt_copy(other, bytes, bytes + SIZE, SIZE, engines[_i]));
	rig_sync(other);
}

START_TEST(a_dead_engine_is_named_and_can_be_left_out)
{
	uint8_t *src = rig_alloc(PINNED, SIZE, 1);
	kfdrt_stream *other = rig_stream(0);
	void *dst;

	OK(kfdrt_alloc_device(gpu, SIZE, 0, &dst));
	harness_inject("dead-engine:engine=1");
	OK(kfdrt_copy(stream, dst, src, SIZE, KFDRT_COPY_SDMA));
	FAILS(kfdrt_stream_wait(stream, 20 * MILLISECOND), -ETIMEDOUT);
	CAUSE_HAS("(engine 1) on GPU 0 has read 0 of");
	OK(kfdrt_set_option("sdma_exclude", "0x2"));
	OK(kfdrt_copy(other, dst, src, SIZE, KFDRT_COPY_SDMA));
	rig_sync(other);
	SAME(dst, src, SIZE);
}

static void must_not_run(void *unused)
{
	(void)unused;
	ck_abort_msg("a host function ran after its stream had failed");
}

START_TEST(a_fault_fails_every_pending_point)
{
	uint8_t *bytes = rig_alloc(PINNED, 2 * SIZE, 1);
	kfdrt_stream *follower = rig_stream(_i / 2 ? KFDRT_STREAM_SPIN : 0);
	int error = _i % 2 ? -EIO : -EFAULT;
	kfdrt_event *event;

	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_stream_hold(stream));
	OK(kfdrt_copy(stream, bytes + SIZE, bytes, SIZE, KFDRT_COPY_SHADER));
	OK(kfdrt_host_function(stream, must_not_run, NULL));
	OK(kfdrt_event_record(event, stream));
	OK(kfdrt_stream_hold(follower));
	harness_inject(_i % 2 ? "reset" : "vm-fault");
	/* This may hear of the fault already. */
	kfdrt_stream_wait_event(follower, event);
	FAILS(kfdrt_event_wait(event, KFDRT_FOREVER), error);
	FAILS(kfdrt_stream_wait(follower, KFDRT_FOREVER), error);
	CAUSE_HAS(_i % 2 ? "reset" : "fault");
	FAILS(kfdrt_copy(stream, bytes + SIZE, bytes, SIZE, 0), error);
	OK(kfdrt_free(bytes));
}

START_TEST(a_write_to_a_freed_buffer_names_it)
{
	char address[32];
	void *freed;
	int error;

	OK(kfdrt_set_option("guard", "on"));
	rig_module(gpu);
	OK(kfdrt_stream_warm(stream, 0));
	OK(kfdrt_alloc_device(gpu, 256, 0, &freed));
	OK(kfdrt_free(freed));
	rig_add(stream, freed, 1, 1);
	while ((error = kfdrt_stream_wait(stream, 0)) == -ETIMEDOUT)
		usleep(100);
	FAILS(error, -EFAULT);
	snprintf(address, sizeof(address), "%p", freed);
	CAUSE_HAS(address);
	CAUSE_HAS("freed");
}

/* Dispatches of one work-item, with no code and at most one other fault. */
#define DISPATCH 0x00011502, 0x00010001, 1, 1, 1, 1
static const struct {
	uint32_t packet[16];
	const char *cause;
} bad_packets[] = {
	{ { DISPATCH }, "bad code address (queue_inactive_signal 0x8)" },
	{ { 0x77 }, "unsupported format (queue_inactive_signal 0x20)" },
	{ { 0x00070000 }, "vendor packet is unsupported" },
	{ { 0x00001502 }, "bad dimensions" },
	{ { 0x00011502, 0x00010401, 1, 1, 1, 1 }, "bad workgroup size" },
	{ { DISPATCH, [7] = 65537 }, "too much LDS" },
	{ { DISPATCH, [6] = 16 }, "more scratch than the queue has" },
};

START_TEST(a_bad_packet_is_reported_and_a_reopening_clears_it)
{
	kfdrt_stream *own =
		rig_stream(KFDRT_STREAM_EXCLUSIVE |
			   (_i % 2 ? KFDRT_STREAM_SPIN : KFDRT_STREAM_SLEEP));

	OK(kfdrt_submit_aql(own, bad_packets[_i / 2].packet, 1));
	FAILS(kfdrt_stream_wait(own, 10000 * MILLISECOND), -EIO);
	CAUSE_HAS(bad_packets[_i / 2].cause);
	/* Only the interrupt wakes a sleeper at once. It is not repeated, as it
	 * would be if a request for scratch were cleared without being met. */
	usleep(20000);
	ck_assert_uint_eq(harness_stat("interrupts", HARNESS_ALL_GPUS), 1);
	rig_reopen();
	SAME(rig_alloc(DEVICE, MIB, 1), rig_alloc(PAGEABLE, MIB, 1), MIB);
}

START_TEST(without_sdma_queues_only_a_forced_copy_fails)
{
	uint8_t *src = rig_alloc(PINNED, 2 * MIB, 1);
	void *dst;

	OK(kfdrt_alloc_device(gpu, 2 * MIB, 0, &dst));
	harness_inject("refuse-queues:type=sdma");
	FAILS(kfdrt_copy(stream, dst, src, 2 * MIB, KFDRT_COPY_SDMA), -ENOSPC);
	CAUSE_HAS("CREATE_QUEUE");
	OK(kfdrt_copy(stream, dst, src, 2 * MIB, 0));
	rig_sync(stream);
	SAME(dst, src, 2 * MIB);
}

START_TEST(a_failed_mapping_reaches_the_next_wait)
{
	uint8_t *lazy = rig_alloc(LAZY, SIZE, 1),
		*device = rig_alloc(DEVICE, SIZE, 2);

	OK(kfdrt_stream_warm(stream, 16));
	OK(kfdrt_stream_hold(stream));
	OK(kfdrt_copy(stream, device, lazy, SIZE, KFDRT_COPY_SHADER));
	harness_inject("ioctl:name=alloc_memory_of_gpu,every=1");
	harness_inject("ioctl:name=svm,every=1");
	if (_i) {
		kfdrt_stream_destroy(stream);
		usleep(50000);
		stream = rig_stream(0);
	}
	FAILS(_i ? kfdrt_device_wait(gpu, KFDRT_FOREVER)
		 : kfdrt_stream_wait(stream, KFDRT_FOREVER),
	      -ENOMEM);
	CAUSE_HAS("left unfinished");
	harness_inject("clear");
	OK(kfdrt_copy(stream, device, lazy, SIZE, KFDRT_COPY_SHADER));
	rig_sync(stream);
	SAME(device, lazy, SIZE);
}

static void fault_gpu(kfdrt_device *device, kfdrt_stream *victim)
{
	char fault[32];

	snprintf(fault, sizeof(fault), "vm-fault:gpu=%d",
		 kfdrt_device_index(device));
	harness_inject(fault);
	OK(kfdrt_fill(victim, rig_alloc(PINNED, 8, 0), 0, 1, 8, 0));
	FAILS(kfdrt_stream_wait(victim, KFDRT_FOREVER), -EFAULT);
}

START_TEST(a_failed_streams_thread_touches_no_more_memory)
{
	uint8_t *dst = rig_alloc(PAGEABLE, SIZE, 1),
		*src = rig_alloc(PAGEABLE, SIZE, 2);
	uint32_t flag = 0;

	OK(kfdrt_host_function(stream, rig_block, &flag));
	OK(kfdrt_copy(stream, dst, src, SIZE, 0));
	fault_gpu(gpu, rig_stream(0));
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -EFAULT);
	rig_release(&flag);
	usleep(50000);
	SAME(dst, rig_alloc(PAGEABLE, SIZE, 1), SIZE);
	kfdrt_close(gpu);
	gpu = NULL;
}

START_TEST(one_queues_error_does_not_free_what_another_writes)
{
	kfdrt_stream *own = rig_stream(KFDRT_STREAM_EXCLUSIVE);
	uint8_t *bytes = rig_alloc(PINNED, SIZE, 1);

	rig_stall(stream);
	OK(kfdrt_fill(stream, bytes, 0, 1, SIZE, 0));
	OK(kfdrt_submit_aql(own, (const uint32_t[16]){ 0x77 }, 1));
	FAILS(kfdrt_stream_wait(own, KFDRT_FOREVER), -EIO);
	FAILS(kfdrt_free(bytes), -EIO);
}

START_TEST(a_fault_on_one_gpu_spares_anothers_streams)
{
	uint8_t *bytes = rig_alloc(PINNED, 2 * SIZE, 1);
	kfdrt_stream *remote, *victim, *before, *after;
	kfdrt_device *peer;

	OK(kfdrt_set_option("aql_queues", "1"));
	before = rig_stream(0);
	after = rig_stream(0);
	OK(kfdrt_open(1, &peer));
	OK(kfdrt_stream_create(peer, 0, &remote));
	OK(kfdrt_stream_create(peer, KFDRT_STREAM_EXCLUSIVE, &victim));
	if (_i) {
		harness_inject("lost-fence:gpu=1");
		OK(kfdrt_fill(remote, rig_alloc(PINNED, 8, 0), 0, 1, 8, 0));
	} else {
		rig_stall(remote);
	}
	OK(kfdrt_stream_wait_stream(stream, remote));
	OK(kfdrt_copy(before, bytes + SIZE, bytes, SIZE, KFDRT_COPY_SHADER));
	FAILS(kfdrt_stream_wait(remote, 20 * MILLISECOND), -ETIMEDOUT);
	fault_gpu(peer, victim);

	/*
	 * Nothing is queued behind a wait for a kernel. What was queued behind
	 * a wait for a fill says that it has failed, and new work goes round.
	 */
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -EFAULT);
	FAILS(kfdrt_stream_wait(before, KFDRT_FOREVER), _i ? -EFAULT : 0);
	OK(kfdrt_copy(after, bytes + SIZE, bytes, SIZE, KFDRT_COPY_SHADER));
	rig_sync(after);
	SAME(bytes + SIZE, bytes, SIZE);
	kfdrt_close(peer);
}

START_TEST(a_tripped_watchdog_does_not_outlast_the_work)
{
	uint32_t *flag = rig_stall(stream);

	OK(kfdrt_set_option("watchdog_ms", "20"));
	FAILS(kfdrt_device_wait(gpu, KFDRT_FOREVER), -EIO);
	rig_release(flag);
	kfdrt_stream_destroy(stream);
	for (int tries = 0; tries < 10000 && kfdrt_device_wait(gpu, 0); tries++)
		usleep(1000);
	OK(kfdrt_device_wait(gpu, 0));
}

START_TEST(closing_abandons_stalled_work)
{
	uint8_t *bytes = rig_alloc(PAGEABLE, 2 * SIZE, 1);
	uint32_t *flag = rig_stall(stream);

	OK(kfdrt_host_function(stream, must_not_run, NULL));
	OK(kfdrt_copy(stream, bytes + SIZE, bytes, SIZE, 0));
	for (int i = 0; i < 6; i++)
		OK(kfdrt_stream_wait_value(rig_stream(0), flag, 4,
					   KFDRT_WAIT_EQUAL, 1, 1));
	rig_reopen();
	SAME(rig_alloc(DEVICE, MIB, 1), rig_alloc(PAGEABLE, MIB, 1), MIB);
}

static int use_after_fork(uint8_t *bytes, kfdrt_event *event)
{
	uint8_t back[8] = { 0 };
	void *device;

	if (kfdrt_copy(stream, back, bytes, 8, 0) != -EBADF ||
	    !strstr(kfdrt_last_error(), "fork") ||
	    kfdrt_event_wait(event, 0) != -EBADF)
		return 1;
	kfdrt_stream_destroy(stream);
	kfdrt_close(gpu);
	return kfdrt_open(0, &gpu) || kfdrt_stream_create(gpu, 0, &stream) ||
	       kfdrt_alloc_device(gpu, 8, 0, &device) ||
	       kfdrt_copy(stream, device, bytes, 8, KFDRT_COPY_SHADER) ||
	       kfdrt_copy(stream, back, device, 8, KFDRT_COPY_SDMA) ||
	       kfdrt_stream_wait(stream, KFDRT_FOREVER) ||
	       memcmp(back, bytes, 8) != 0;
}

START_TEST(a_child_starts_afresh_and_the_parent_goes_on)
{
	uint8_t *bytes = rig_alloc(REGISTERED, 2 * SIZE, 1);
	uint32_t *flag = rig_stall(stream);
	kfdrt_event *event;
	int status;
	pid_t child;

	/*
	 * A thread that is still starting may hold a lock of AddressSanitizer's
	 * allocator, which the child would inherit. So let each come to rest.
	 */
	OK(kfdrt_host_function(stream, rig_block, flag));
	rig_release(flag);
	rig_sync(stream);
	background_settle();

	flag = rig_stall(stream);
	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_copy(stream, bytes + SIZE, bytes, SIZE, 0));
	child = fork();
	if (!child)
		_exit(use_after_fork(bytes, event));
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
	rig_release(flag);
	rig_sync(stream);
	SAME(bytes + SIZE, bytes, SIZE);
}

START_TEST(a_program_that_is_execed_over_stalled_work_starts_afresh)
{
	pid_t child = fork();
	int status;

	if (!child) {
		rig_close();
		rig_open();
		rig_stall(stream);
		if (freopen("/dev/null", "w", stdout))
			execl(TOP_BUILDDIR "/examples/first", "first", NULL);
		_exit(EXIT_FAILURE);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
}

void add_failure_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "failures");

	tcase_add_test(tests, closing_abandons_stalled_work);
	tcase_add_test(
		tests,
		a_program_that_is_execed_over_stalled_work_starts_afresh);
	tcase_add_test(tests, a_tripped_watchdog_does_not_outlast_the_work);
	tcase_add_test(tests, a_child_starts_afresh_and_the_parent_goes_on);
	/* A board's GPU would have to be reset after some of these. */
	if (!harness_simulated())
		return;
	tcase_add_loop_test(tests, threads_ride_out_passing_faults, 0,
			    COUNT(passing_faults));
	tcase_add_loop_test(
		tests, a_lost_fence_ends_a_timed_wait_and_trips_the_watchdog, 0,
		GPU_ENGINES);
	tcase_add_test(tests, a_dead_engine_is_named_and_can_be_left_out);
	tcase_add_loop_test(tests, a_fault_fails_every_pending_point, 0, 4);
	tcase_add_test(tests, a_write_to_a_freed_buffer_names_it);
	tcase_add_loop_test(tests,
			    a_bad_packet_is_reported_and_a_reopening_clears_it,
			    0, 2 * COUNT(bad_packets));
	tcase_add_test(tests, without_sdma_queues_only_a_forced_copy_fails);
	tcase_add_loop_test(tests, a_failed_mapping_reaches_the_next_wait, 0,
			    2);
	tcase_add_test(tests, a_failed_streams_thread_touches_no_more_memory);
	tcase_add_test(tests,
		       one_queues_error_does_not_free_what_another_writes);
	if (rig_gpu_count() > 1)
		tcase_add_loop_test(tests,
				    a_fault_on_one_gpu_spares_anothers_streams,
				    0, 2);
}
