/* Creating queues, and the interrupts and faults that come from them. */
#include "base/barrier.h"
#include "base/clock.h"
#include "base/options.h"
#include "kfd/events.h"
#include "kfd/hwqueue.h"
#include "kfd/inventory.h"
#include "kfd/suites.h"

#include <stdio.h>

#define SDMA_FENCE 5
#define SDMA_TRAP 6
#define AQL_INVALID 1
#define AQL_UNDEFINED_TYPE 0x7f
#define PATIENCE_MS 20000

struct rig {
	struct kfdrt_hwqueue queue;
	struct kfdrt_buffer *pointers;
};

static int create(struct rig *rig, int engine)
{
	struct kfdrt_gpu *gpu = open_gpu(0);
	uint64_t *words;

	*rig = (struct rig){ .queue = { .gpu = gpu, .engine = engine } };
	ck_ok(kfdrt_buffer_create(gpu, 64 * KIB,
				  BUFFER_UNCACHED | BUFFER_EXECUTABLE, "a ring",
				  &rig->queue.ring));
	ck_ok(kfdrt_buffer_create(gpu, 1, BUFFER_UNCACHED, "pointers",
				  &rig->pointers));
	/* Where amd_queue_t has the two pointers, and the second one's
	 * offset. */
	words = rig->pointers->address;
	rig->queue.write_pointer = &words[7];
	rig->queue.read_pointer = &words[16];
	words[17] = 128;
	/* Its queue_inactive_signal follows it. */
	words[24] = (uintptr_t)&words[32];
	words[34] = kfdrt_event_mailbox();
	words[35] = kfdrt_event_id();
	rig->queue.inactive = (int64_t *)&words[33];
	if (engine == KFDRT_AQL_ENGINE)
		for (size_t at = 0; at < rig->queue.ring->size; at += 64)
			((char *)rig->queue.ring->address)[at] = AQL_INVALID;
	return kfdrt_hwqueue_create(&rig->queue);
}

static void destroy(struct rig *rig)
{
	kfdrt_hwqueue_destroy(&rig->queue);
	kfdrt_buffer_destroy(rig->queue.ring);
	kfdrt_buffer_destroy(rig->pointers);
}

static void ring(struct rig *rig, uint64_t write_pointer, uint64_t doorbell)
{
	kfdrt_store_fence();
	kfdrt_mmio_write(rig->queue.write_pointer, write_pointer);
	kfdrt_store_fence();
	kfdrt_mmio_write(rig->queue.doorbell, doorbell);
}

/* Write the event's id to @address, and interrupt. */
static void fence_and_trap(struct rig *rig, uint64_t address)
{
	const uint32_t packets[] = { SDMA_FENCE,    (uint32_t)address,
				     address >> 32, kfdrt_event_id(),
				     SDMA_TRAP,	    kfdrt_event_id() };

	memcpy(rig->queue.ring->address, packets, sizeof(packets));
	ring(rig, sizeof(packets), sizeof(packets));
}

static const struct kfdrt_fault *await_fault(void)
{
	uint64_t age = kfdrt_event_age();

	for (int i = 0; i < 10 && !kfdrt_faulted_gpus(); i++)
		ck_assert_int_ge(kfdrt_event_sleep(&age, PATIENCE_MS / 10), 0);
	ck_assert_uint_eq(kfdrt_faulted_gpus(), 1);
	return kfdrt_gpu_fault(0);
}

static void create_every_kind(void)
{
	struct kfdrt_gpu *gpu = open_gpu(0);
	int engines = (int)(gpu->sdma_host_engines + gpu->sdma_peer_engines);

	for (int engine = KFDRT_AQL_ENGINE; engine < engines; engine++) {
		struct rig rig;

		ck_ok(create(&rig, engine));
		ck_ok(kfdrt_hwqueue_reload(&rig.queue));
		destroy(&rig);
	}
}

START_TEST(creates_every_kind)
{
	create_every_kind();
}
END_TEST

START_TEST(creates_under_other_rules)
{
	char fault[32];

	snprintf(fault, sizeof(fault), "kfd-version:minor=%d", _i);
	harness_inject(fault);
	create_every_kind();
	ck_assert_uint_eq(counter("refusals"), 0);
	ck_assert_uint_eq(counter("live_queues"), 0);
	ck_assert_uint_eq(counter("live_buffers"), 1);
}
END_TEST

START_TEST(a_refusal_shows_the_sizes)
{
	struct rig rig;

	harness_inject("ioctl:name=create_queue,errno=EINVAL");
	ck_assert_int_eq(create(&rig, KFDRT_AQL_ENGINE), -EINVAL);
	ck_cause("CREATE_QUEUE");
	ck_cause("ctl_stack_size 0x3000, ctx_save_restore_size 0x1621000");
	ck_cause("EINVAL");
	destroy(&rig);
	ck_assert_uint_eq(counter("live_buffers"), 1);
}
END_TEST

START_TEST(says_when_queues_run_out)
{
	struct rig rig;

	harness_inject("refuse-queues");
	ck_assert_int_eq(create(&rig, _i), -ENOSPC);
	destroy(&rig);
}
END_TEST

START_TEST(a_failed_release_leaks_nothing)
{
	struct rig rig;
	char fault[32];

	ck_ok(create(&rig, KFDRT_AQL_ENGINE));
	snprintf(fault, sizeof(fault), "ioctl:nth=%d", _i);
	harness_inject(fault);
	destroy(&rig);
	ck_assert_uint_eq(counter("injected_errors"), 1);
	ck_assert_uint_eq(counter("live_queues"), 0);
	ck_assert_uint_eq(counter("live_buffers"), 1);
}
END_TEST

START_TEST(a_close_retries_what_was_kept)
{
	struct kfdrt_buffer *buffer;

	ck_ok(kfdrt_buffer_create(open_gpu(0), 1, 0, "a test", &buffer));
	harness_inject("ioctl:every=1");
	kfdrt_buffer_destroy(buffer);
	ck_assert_uint_eq(counter("live_buffers"), 2);
	harness_inject("clear");
	kfdrt_kfd_close();
	ck_assert_uint_eq(counter("live_buffers"), 1);
}
END_TEST

START_TEST(one_interrupt_wakes_every_age)
{
	struct rig rig;

	ck_ok(create(&rig, 0));
	uint64_t first = kfdrt_event_age(), second = first;

	ck_assert_int_eq(kfdrt_event_sleep(&first, 0), 0);
	fence_and_trap(&rig, kfdrt_event_mailbox());
	ck_assert_int_eq(kfdrt_event_sleep(&first, PATIENCE_MS), 1);
	ck_assert_int_eq(kfdrt_event_sleep(&second, PATIENCE_MS), 1);
	ck_assert_int_eq(kfdrt_event_sleep(&first, 1), 0);
	ck_assert_uint_eq(kfdrt_event_age(), first);
	destroy(&rig);
}
END_TEST

static void *sleep_from(void *age)
{
	return kfdrt_event_sleep(age, PATIENCE_MS) == 1 ? age : NULL;
}

START_TEST(a_wake_reaches_early_and_late_sleepers)
{
	pthread_t thread;
	void *woken;

	kfdrt_event_wake();
	open_gpu(0);
	uint64_t early = kfdrt_event_age(), late = early;

	ck_assert(!pthread_create(&thread, NULL, sleep_from, &early));
	kfdrt_nap(10 * MILLISECOND);
	kfdrt_event_wake();
	pthread_join(thread, &woken);
	ck_assert_ptr_nonnull(woken);
	ck_assert_ptr_nonnull(sleep_from(&late));
	ck_assert_int_eq(kfdrt_event_sleep(&late, 0), 0);
}
END_TEST

/* Check's assertions write to a file, so this thread makes none. */
static void *work_while_cancelled(void *finished)
{
	struct kfdrt_description facts;
	struct kfdrt_gpu *gpu;
	uint64_t age = 0;
	int count;

	pthread_cancel(pthread_self());
	kfdrt_nap(MICROSECOND);
	if (!kfdrt_options_set("log", "/dev/null") &&
	    !kfdrt_inventory_count(&count) && !kfdrt_gpu_open(0, &gpu) &&
	    !kfdrt_inventory_describe(0, &facts) && !kfdrt_acquire_all_gpus() &&
	    kfdrt_event_sleep(&age, 1) >= 0) {
		kfdrt_kfd_close();
		*(bool *)finished = true;
	}
	return NULL;
}

START_TEST(nothing_is_a_cancellation_point)
{
	bool finished = false;
	pthread_t thread;

	ck_assert(!pthread_create(&thread, NULL, work_while_cancelled,
				  &finished));
	pthread_join(thread, NULL);
	ck_assert(finished);
}
END_TEST

START_TEST(a_vm_fault_outlasts_a_close)
{
	struct kfdrt_gpu *gpu;
	struct rig rig;

	ck_ok(create(&rig, 0));
	uint64_t late_sleeper = kfdrt_event_age();

	fence_and_trap(&rig, 0x7000000);
	ck_assert_int_eq(await_fault()->error, -EFAULT);
	ck_assert_uint_eq(kfdrt_gpu_fault(0)->address, 0x7000000);
	ck_assert_int_eq(kfdrt_event_sleep(&late_sleeper, PATIENCE_MS), 1);
	destroy(&rig);
	kfdrt_kfd_close();
	ck_assert_int_eq(kfdrt_gpu_open(0, &gpu), -EFAULT);
	ck_cause("0x7000000");
}
END_TEST

START_TEST(hears_of_a_reset)
{
	struct rig rig;

	ck_ok(create(&rig, 0));
	harness_inject("reset");
	fence_and_trap(&rig, kfdrt_event_mailbox());
	ck_assert_int_eq(await_fault()->error, -EIO);
	ck_assert_ptr_nonnull(strstr(kfdrt_gpu_fault(0)->cause, "reset"));
	destroy(&rig);
}
END_TEST

/* The second socket has the first one's bus address, in another domain. */
START_TEST(a_reset_stops_its_gpus_partitions_and_its_hive)
{
	uint64_t age = 0;
	struct rig rig;

	if (_i)
		harness_inject("partition-ids");
	for (int index = 0; index < 6; index++)
		open_gpu(index);
	ck_assert_int_eq(open_gpu(0)->node->unique_id !=
				 open_gpu(1)->node->unique_id,
			 _i);
	ck_ok(create(&rig, 0));
	harness_inject("reset");
	fence_and_trap(&rig, kfdrt_event_mailbox());
	for (int i = 0; i < 10 && !kfdrt_faulted_gpus(); i++)
		ck_assert_int_ge(kfdrt_event_sleep(&age, PATIENCE_MS / 10), 0);
	ck_assert_uint_eq(kfdrt_stopped_gpus(), 0x3f);
	for (int index = 0; index < 6; index++)
		ck_assert_int_eq(
			!!strstr(kfdrt_gpu_fault(index)->cause, "hive"),
			index >= 3);
	destroy(&rig);
}
END_TEST

START_TEST(a_queue_error_ends_at_a_close)
{
	struct rig rig;

	ck_ok(create(&rig, KFDRT_AQL_ENGINE));
	kfdrt_mmio_write((uint32_t *)rig.queue.ring->address,
			 AQL_UNDEFINED_TYPE);
	ring(&rig, 1, 0);
	ck_assert_int_eq(await_fault()->error, -EIO);
	ck_assert_ptr_nonnull(strstr(kfdrt_gpu_fault(0)->cause, "unsupported"));
	destroy(&rig);
	kfdrt_kfd_close();
	ck_assert_uint_eq(kfdrt_faulted_gpus(), 0);
	open_gpu(0);
}
END_TEST

void add_queue_tests(Suite *suite)
{
	TCase *tests = tcase_create("queues");

	suite_add_tcase(suite, tests);
	if (machine_is("mi210"))
		return;
	tcase_add_test(tests, creates_every_kind);
	tcase_add_test(tests, one_interrupt_wakes_every_age);
	tcase_add_test(tests, a_wake_reaches_early_and_late_sleepers);
	tcase_add_test(tests, nothing_is_a_cancellation_point);
	if (machine_is("mi300a-tpx --gpus 6"))
		tcase_add_loop_test(
			tests, a_reset_stops_its_gpus_partitions_and_its_hive,
			0, 2);
	if (!machine_is("mi300a --gpus 4"))
		return;
	tcase_add_loop_test(tests, creates_under_other_rules, 14, 20);
	tcase_add_test(tests, a_refusal_shows_the_sizes);
	tcase_add_loop_test(tests, says_when_queues_run_out, KFDRT_AQL_ENGINE,
			    1);
	tcase_add_loop_test(tests, a_failed_release_leaks_nothing, 1, 8);
	tcase_add_test(tests, a_close_retries_what_was_kept);
	tcase_add_test(tests, a_vm_fault_outlasts_a_close);
	tcase_add_test(tests, hears_of_a_reset);
	tcase_add_test(tests, a_queue_error_ends_at_a_close);
}
