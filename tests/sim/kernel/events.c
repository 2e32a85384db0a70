/* Events, interrupts, and how faults reach a process. */
#include "raw.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#define COMPLETE KFD_IOC_WAIT_RESULT_COMPLETE
#define TIMEOUT KFD_IOC_WAIT_RESULT_TIMEOUT
#define FOREVER UINT32_MAX

static int act_on(unsigned long request, uint32_t id)
{
	return raw_ioctl(request, &(struct kfd_ioctl_set_event_args){ id, 0 });
}

/* A real kernel has no counters, and is given time instead. */
static void await_first(const char *counter)
{
	if (!harness_simulated())
		sleep(1);
	else
		while (!harness_stat(counter, HARNESS_ALL_GPUS))
			usleep(200);
}

START_TEST(the_event_page_is_a_buffer_of_32_kib_for_ever)
{
	struct kfd_ioctl_create_event_args args = { 0 };
	struct raw_buffer page;

	args.event_page_offset = raw_buffer(PAGE, RAW_GTT).handle;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_CREATE_EVENT, &args), EINVAL);
	args.event_page_offset =
		raw_userptr(raw_pages(8 * PAGE), 8 * PAGE).handle;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_CREATE_EVENT, &args), EINVAL);
	page = raw_event_page();
	ck_assert_int_eq(raw_unmap(&page, raw_gpu.id), 0);
	ck_assert_int_eq(raw_free(&page), EPERM);
	for (uint32_t id = 1; id < 4096; id++)
		ck_assert_uint_eq(raw_event(KFD_IOC_EVENT_SIGNAL), id);
	args.event_page_offset = 0;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_CREATE_EVENT, &args), ENOSPC);
}
END_TEST

START_TEST(trap_15_a_shared_event_without_ages)
{
	uint32_t id = raw_event(KFD_IOC_EVENT_SIGNAL);
	struct abi_event_data ageless = { .event_id = id };
	struct abi_event_data aged = { .last_age = 1, .event_id = id };

	ck_assert_int_eq(act_on(AMDKFD_IOC_SET_EVENT, id), 0);
	ck_assert_uint_eq(raw_wait(&ageless, 0), COMPLETE);
	ck_assert_uint_eq(raw_wait(&ageless, 1), TIMEOUT);
	ck_assert_uint_eq(raw_wait(&aged, 0), COMPLETE);
	ck_assert_uint_eq(aged.last_age, 2);
	ck_assert_uint_eq(raw_wait(&aged, 0), TIMEOUT);
}
END_TEST

START_TEST(trap_15_a_trap_packet_without_the_mailbox_write)
{
	uint64_t *slots = (uint64_t *)raw_event_page().bytes;
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	struct abi_event_data event = { .event_id = raw_event(
						KFD_IOC_EVENT_SIGNAL) };

	raw_emit_trap(&queue, event.event_id);
	ck_assert(raw_finish(&queue));
	ck_assert_uint_eq(raw_wait(&event, 5), TIMEOUT);
	raw_emit_fence(&queue, &slots[event.event_id], event.event_id);
	raw_emit_trap(&queue, event.event_id);
	raw_submit(&queue);
	ck_assert_uint_eq(raw_wait(&event, FOREVER), COMPLETE);
	ck_assert_uint_eq(slots[event.event_id], UINT64_MAX);
}
END_TEST

static void *destroy_when_awaited(void *id)
{
	await_first("event_sleeps");
	act_on(AMDKFD_IOC_DESTROY_EVENT, *(uint32_t *)id);
	return NULL;
}

START_TEST(destroying_an_event_ends_its_wait)
{
	struct abi_event_data event = { .event_id = raw_event(
						KFD_IOC_EVENT_MEMORY) };
	pthread_t thread;

	ck_assert_int_eq(act_on(AMDKFD_IOC_SET_EVENT, event.event_id), EINVAL);
	pthread_create(&thread, NULL, destroy_when_awaited, &event.event_id);
	ck_assert_uint_eq(raw_wait(&event, FOREVER), KFD_IOC_WAIT_RESULT_FAIL);
	ck_assert_int_eq(errno, EIO);
	pthread_join(thread, NULL);
}
END_TEST

START_TEST(a_vm_fault_names_page_and_cause)
{
	struct abi_event_data fault = { .event_id = raw_event(
						KFD_IOC_EVENT_MEMORY) };
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	char *read_only = raw_buffer(2 * PAGE, ABI_ALLOC_GTT).bytes;

	ck_assert(!raw_copy(&queue, read_only + PAGE + 9, read_only, 1));
	ck_assert_uint_eq(raw_wait(&fault, FOREVER), COMPLETE);
	ck_assert_uint_eq(fault.memory.va, (uint64_t)read_only + PAGE);
	ck_assert_uint_eq(fault.memory.gpu_id, raw_gpu.id);
	ck_assert(fault.memory.failure.ReadOnly);
	ck_assert(!fault.memory.failure.NotPresent);
}
END_TEST

START_TEST(trap_16_a_reset_sets_only_the_hardware_exception_event)
{
	struct abi_event_data reset = { .event_id = raw_event(
						KFD_IOC_EVENT_HW_EXCEPTION) };
	struct abi_event_data fault = { .event_id = raw_event(
						KFD_IOC_EVENT_MEMORY) };
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);

	raw_inject("reset");
	raw_emit_fence(&queue, queue.fence.bytes, 1);
	raw_submit(&queue);
	ck_assert_uint_eq(raw_wait(&reset, FOREVER), COMPLETE);
	ck_assert_uint_eq(reset.hardware.gpu_id, raw_gpu.id);
	ck_assert(reset.hardware.memory_lost);
	ck_assert_uint_eq(raw_wait(&fault, 0), TIMEOUT);
	ck_assert_int_eq(queue.fence.bytes[0], 0);
}
END_TEST

START_TEST(trap_16_a_bad_packet_is_reported_only_to_an_enabled_runtime)
{
	struct abi_runtime_enable runtime = { .mode_mask = _i };
	struct abi_event_data event = { .event_id = raw_event(
						KFD_IOC_EVENT_SIGNAL) };
	struct abi_save_header *header;
	struct raw_queue queue;
	uint64_t errors = 0;

	ck_assert_int_eq(raw_ioctl(ABI_IOC_RUNTIME_ENABLE, &runtime), 0);
	queue = raw_queue(KFD_IOC_QUEUE_TYPE_COMPUTE_AQL);
	header = (struct abi_save_header *)queue.args.ctx_save_restore_address;
	header->error_address = (uint64_t)&errors;
	header->error_event_id = event.event_id;
	queue.ring[0] = 0x77;
	__atomic_store_n(queue.write_pointer, 1, __ATOMIC_SEQ_CST);
	*queue.doorbell = 0;
	await_first("queue_errors");
	ck_assert_uint_eq(raw_wait(&event, _i ? FOREVER : 20),
			  _i ? COMPLETE : TIMEOUT);
	ck_assert_int_eq(errors != 0, _i);
}
END_TEST

START_TEST(an_old_kfd_has_no_ages)
{
	uint32_t id = raw_event(KFD_IOC_EVENT_SIGNAL);
	struct abi_event_data aged = { .last_age = 1, .event_id = id };

	raw_inject("kfd-version:minor=13");
	ck_assert_int_eq(act_on(AMDKFD_IOC_SET_EVENT, id), 0);
	ck_assert_uint_eq(raw_wait(&aged, 0), COMPLETE);
	ck_assert_uint_eq(aged.last_age, 1);
	ck_assert_uint_eq(raw_wait(&aged, 0), TIMEOUT);
}
END_TEST

START_TEST(kfd_s_own_page_has_256_slots_until_it_is_mapped)
{
	struct kfd_ioctl_create_event_args args = { 0 };
	const uint64_t *slots;

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_CREATE_EVENT, &args), 0);
	ck_assert_uint_eq(args.event_id, 1);
	ck_assert_uint_eq(args.event_slot_index, 1);
	ck_assert_uint_eq(args.event_trigger_data, 1);
	ck_assert_uint_eq(args.event_page_offset,
			  abi_mmap_offset(ABI_MMAP_EVENTS, 0));
	while (raw_event(KFD_IOC_EVENT_SIGNAL) < 255)
		;
	args.event_page_offset = 0;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_CREATE_EVENT, &args), ENOSPC);
	slots = mmap(NULL, 8 * PAGE, PROT_READ, MAP_SHARED, raw_kfd,
		     (off_t)abi_mmap_offset(ABI_MMAP_EVENTS, 0));
	ck_assert_ptr_ne(slots, MAP_FAILED);
	ck_assert_uint_eq(raw_event(KFD_IOC_EVENT_SIGNAL), 256);
	ck_assert_uint_eq(slots[256], UINT64_MAX);
}
END_TEST

START_TEST(ids_are_reused_and_checked)
{
	uint32_t id = raw_event(KFD_IOC_EVENT_SIGNAL);
	struct abi_event_data gone = { .event_id = id };

	ck_assert_uint_eq(raw_event(KFD_IOC_EVENT_MEMORY), 0x40000000);
	ck_assert_int_eq(act_on(AMDKFD_IOC_RESET_EVENT, 0x40000000), EINVAL);
	ck_assert_int_eq(act_on(AMDKFD_IOC_SET_EVENT, 0), EINVAL);
	ck_assert_int_eq(act_on(AMDKFD_IOC_DESTROY_EVENT, id), 0);
	ck_assert_int_eq(act_on(AMDKFD_IOC_DESTROY_EVENT, id), EINVAL);
	ck_assert_int_eq(act_on(AMDKFD_IOC_SET_EVENT, id), EINVAL);
	ck_assert_uint_eq(raw_wait(&gone, 0), KFD_IOC_WAIT_RESULT_FAIL);
	ck_assert_int_eq(errno, EINVAL);
	ck_assert_uint_eq(raw_wait(NULL, 0), KFD_IOC_WAIT_RESULT_FAIL);
	ck_assert_int_eq(errno, EFAULT);
	ck_assert_uint_eq(raw_event(KFD_IOC_EVENT_SIGNAL), id);
}
END_TEST

static uint32_t poll_events(struct abi_event_data *events, uint32_t count,
			    bool all)
{
	struct kfd_ioctl_wait_events_args args = { (uint64_t)events, count,
						   .wait_for_all = all };

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_WAIT_EVENTS, &args), 0);
	return args.wait_result;
}

START_TEST(a_wait_is_for_any_or_all_and_consumes_what_it_sees)
{
	struct kfd_ioctl_create_event_args manual = { 0 };
	struct abi_event_data events[2] = { 0 };

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_CREATE_EVENT, &manual), 0);
	events[0].event_id = manual.event_id;
	events[1].event_id = raw_event(KFD_IOC_EVENT_SIGNAL);
	ck_assert_uint_eq(poll_events(events, 0, false), COMPLETE);
	act_on(AMDKFD_IOC_SET_EVENT, events[1].event_id);
	ck_assert_uint_eq(poll_events(events, 2, true), TIMEOUT);
	ck_assert_uint_eq(poll_events(events, 2, false), TIMEOUT);
	act_on(AMDKFD_IOC_SET_EVENT, manual.event_id);
	ck_assert_uint_eq(poll_events(events, 2, false), COMPLETE);
	act_on(AMDKFD_IOC_SET_EVENT, events[1].event_id);
	ck_assert_uint_eq(poll_events(events, 2, true), COMPLETE);
	ck_assert_int_eq(act_on(AMDKFD_IOC_RESET_EVENT, manual.event_id), 0);
	ck_assert_uint_eq(poll_events(events, 2, false), TIMEOUT);
}
END_TEST

static void ignore(int number)
{
	(void)number;
}

/* Return: the errno of a wait of @milliseconds, under frequent signals. */
static int wait_under_signals(uint32_t *milliseconds)
{
	struct abi_event_data event = { .event_id = raw_event(
						KFD_IOC_EVENT_SIGNAL) };
	struct kfd_ioctl_wait_events_args args = { (uint64_t)&event, 1,
						   .timeout = *milliseconds };
	struct sigaction action = { .sa_handler = ignore };
	const struct timeval often = { .tv_usec = 50000 };
	int error;

	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ often, often }, NULL);
	error = raw_ioctl(AMDKFD_IOC_WAIT_EVENTS, &args);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	*milliseconds = args.timeout;
	return error;
}

START_TEST(a_signal_ends_a_wait_and_leaves_the_rest_of_its_time)
{
	uint32_t milliseconds = 100000;

	ck_assert_int_eq(wait_under_signals(&milliseconds), EINTR);
	ck_assert_uint_le(milliseconds, 100000);
	ck_assert_uint_gt(milliseconds, 0);
}
END_TEST

START_TEST(a_vm_fault_stops_the_process_s_other_queues)
{
	struct abi_event_data fault = { .event_id = raw_event(
						KFD_IOC_EVENT_MEMORY) };
	struct raw_queue first = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	struct raw_queue second = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	char *absent = raw_pages(PAGE);

	ck_assert(!raw_copy(&first, first.fence.bytes + 8, absent + 5, 1));
	ck_assert_uint_eq(raw_wait(&fault, FOREVER), COMPLETE);
	ck_assert_uint_eq(fault.memory.va, (uint64_t)absent);
	ck_assert(fault.memory.failure.NotPresent);
	ck_assert(!fault.memory.failure.ReadOnly);
	raw_emit_fence(&second, second.fence.bytes, 1);
	raw_submit(&second);
	usleep(100000);
	ck_assert_int_eq(second.fence.bytes[0], 0);
	ck_assert_int_eq(raw_queue_destroy(&first), 0);
}
END_TEST

START_TEST(a_vm_fault_stops_later_queues_but_no_other_gpu)
{
	struct raw_gpu peer = raw_open_gpu(1);
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);

	ck_assert(!raw_copy(&queue, queue.fence.bytes, raw_pages(PAGE), 1));
	queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	raw_emit_fence(&queue, queue.fence.bytes, 1);
	raw_submit(&queue);
	usleep(100000);
	ck_assert_int_eq(queue.fence.bytes[0], 0);
	raw_gpu = peer;
	queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	ck_assert(raw_finish(&queue));
}
END_TEST

START_TEST(the_event_page_may_be_allocated_as_vram)
{
	struct kfd_ioctl_create_event_args args = {
		.event_page_offset = raw_buffer(8 * PAGE, RAW_VRAM).handle
	};

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_CREATE_EVENT, &args), 0);
}
END_TEST

START_TEST(a_trap_packet_sets_every_event_whose_slot_was_written)
{
	uint64_t *slots = (uint64_t *)raw_event_page().bytes;
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	uint32_t other = raw_event(KFD_IOC_EVENT_SIGNAL);
	struct abi_event_data event = {
		.last_age = 1, .event_id = raw_event(KFD_IOC_EVENT_SIGNAL)
	};

	raw_emit_fence(&queue, &slots[event.event_id], event.event_id);
	raw_emit_trap(&queue, other);
	raw_submit(&queue);
	ck_assert_uint_eq(raw_wait(&event, FOREVER), COMPLETE);
	ck_assert_uint_eq(event.last_age, 2);
}
END_TEST

void add_event_tests(Suite *suite)
{
	TCase *tests = tcase_create("events");

	tcase_add_checked_fixture(tests, raw_start, NULL);
	tcase_add_test(tests, the_event_page_is_a_buffer_of_32_kib_for_ever);
	tcase_add_test(tests, trap_15_a_shared_event_without_ages);
	tcase_add_test(tests, trap_15_a_trap_packet_without_the_mailbox_write);
	tcase_add_test(tests, destroying_an_event_ends_its_wait);
	tcase_add_test(tests, a_vm_fault_names_page_and_cause);
	tcase_add_test(tests,
		       trap_16_a_reset_sets_only_the_hardware_exception_event);
	tcase_add_loop_test(
		tests,
		trap_16_a_bad_packet_is_reported_only_to_an_enabled_runtime, 0,
		2);
	tcase_add_test(tests, an_old_kfd_has_no_ages);
	tcase_add_test(tests, kfd_s_own_page_has_256_slots_until_it_is_mapped);
	tcase_add_test(tests, ids_are_reused_and_checked);
	tcase_add_test(tests,
		       a_wait_is_for_any_or_all_and_consumes_what_it_sees);
	tcase_add_test(tests,
		       a_signal_ends_a_wait_and_leaves_the_rest_of_its_time);
	tcase_add_test(tests, a_vm_fault_stops_the_process_s_other_queues);
	tcase_add_test(tests, a_vm_fault_stops_later_queues_but_no_other_gpu);
	tcase_add_test(tests, the_event_page_may_be_allocated_as_vram);
	tcase_add_test(tests,
		       a_trap_packet_sets_every_event_whose_slot_was_written);
	suite_add_tcase(suite, tests);
}
