/* VM faults, and the faults that are injected into the hardware. */
#include "suites.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Send one page by SDMA if @by_sdma, and otherwise by a kernel. */
static struct queue start_copy(bool by_sdma, void *to, const void *from)
{
	struct queue queue = by_sdma ? sdma_queue() : aql_queue();

	if (by_sdma) {
		sdma_put(&queue, SDMA_COPY(to, from, PAGE));
		sdma_ring(&queue);
		return queue;
	}
	aql_put(&queue,
		dispatch(load_kernel(KERNEL_COPY, MEMORY_HOST), IN_ORDER,
			 PAGE / COPY_GROUP_BYTES, kernargs(to, ADDRESS(from))));
	aql_ring(&queue);
	return queue;
}

START_TEST(unmapped_address_faults_and_stops_every_queue)
{
	void *nowhere = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t *word = rig_alloc(PAGE, MEMORY_HOST);
	struct queue bystander = sdma_queue();

	start_copy(_i, word, nowhere);
	rig_expect_fault(nowhere);
	sdma_put(&bystander, SDMA_FENCE(word, 1));
	sdma_ring(&bystander);
	rig_sleep(SETTLE_MS);
	ck_assert_uint_eq(peek(word), 0);
}
END_TEST

START_TEST(with_xnack_a_miss_is_retried)
{
	uint8_t *from = mmap(NULL, 2ul * PAGE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint8_t *to = rig_alloc(PAGE, MEMORY_HOST);

	harness_fill(from, 2ul * PAGE, 1);
	rig_enable_xnack();

	struct queue queue = start_copy(_i, to, from + 7);

	(_i ? sdma_finish : aql_finish)(&queue);
	ck_assert(!memcmp(to, from + 7, PAGE));
	ck_assert_uint_ge(harness_stat("retry_faults", 0), 1);
}
END_TEST

START_TEST(write_to_read_only_memory_faults)
{
	void *read_only = rig_alloc(PAGE, MEMORY_GTT);

	start_copy(_i, read_only, rig_alloc(PAGE, MEMORY_HOST));
	ck_assert(rig_expect_fault(read_only).failure.ReadOnly);
}
END_TEST

/* Behind libc's back, as free() does it. */
START_TEST(vanished_userptr_faults)
{
	void *gone = rig_alloc(PAGE, MEMORY_USERPTR);
	void *there = rig_alloc(PAGE, MEMORY_HOST);

	ck_assert_int_eq(syscall(SYS_mprotect, gone, PAGE, PROT_NONE), 0);
	start_copy(_i, there, gone);
	rig_expect_fault(gone);
}
END_TEST

START_TEST(lost_interrupt_spares_the_signal_and_the_next_one)
{
	uint32_t event = rig_event(KFD_IOC_EVENT_SIGNAL);
	struct amd_signal *signal = rig_signal(2);
	union packet packet = barrier(IN_ORDER, NULL);
	struct queue queue = aql_queue();

	signal->mailbox = ADDRESS(rig_mailbox(event));
	signal->event_id = event;
	packet.completion = ADDRESS(signal);
	harness_inject("lost-interrupt");
	aql_put(&queue, packet);
	aql_finish(&queue);
	ck_assert_uint_eq(peek(&signal->value), 1);
	ck_assert(!rig_wait_event(event, NULL, SETTLE_MS));
	aql_put(&queue, packet);
	aql_ring(&queue);
	ck_assert(rig_wait_event(event, NULL, EVENT_PATIENCE_MS));
}
END_TEST

START_TEST(lost_fence_drops_the_nth_completion)
{
	uint64_t *words = rig_alloc(PAGE, MEMORY_HOST);
	struct queue queue = sdma_queue();

	harness_inject("lost-fence:nth=2");
	for (unsigned i = 0; i < 3; i++)
		sdma_put(&queue, SDMA_FENCE(&words[i], 1));
	sdma_finish(&queue);
	ck_assert(words[0] && !words[1] && words[2]);
}
END_TEST

START_TEST(dead_engine_runs_nothing_while_compute_goes_on)
{
	uint64_t *word = rig_alloc(PAGE, MEMORY_HOST);
	struct queue dead = sdma_queue(), alive = aql_queue();

	harness_inject("dead-engine");
	sdma_put(&dead, SDMA_FENCE(word, 1));
	sdma_ring(&dead);
	aql_finish(&alive);
	rig_sleep(SETTLE_MS);
	ck_assert_uint_eq(peek(word), 0);
	ck_assert_uint_eq(peek(&dead.pointers->read_id), 0);
}
END_TEST

START_TEST(injected_fault_and_reset_stop_at_the_nth_packet)
{
	uint32_t reset = rig_event(KFD_IOC_EVENT_HW_EXCEPTION);
	struct queue queue = aql_queue();

	harness_inject(_i ? "reset:nth=3" : "vm-fault:nth=3");
	for (unsigned i = 0; i < 5; i++)
		aql_put(&queue, barrier(IN_ORDER, NULL));
	aql_ring(&queue);
	if (_i)
		ck_assert(rig_wait_event(reset, NULL, EVENT_PATIENCE_MS));
	else
		rig_expect_fault(NULL);
	ck_assert_uint_eq(peek(&queue.pointers->read_id), 2);
}
END_TEST

START_TEST(eviction_delays_work_and_loses_none)
{
	enum {
		TICKS_PER_MS = 100000
	};
	uint64_t *times = rig_alloc(PAGE, MEMORY_HOST);
	struct queue queue = sdma_queue();

	harness_inject("eviction:nth=2,ms=20");
	sdma_put(&queue, 0x20d, SPLIT(&times[0]));
	sdma_put(&queue, 0x20d, SPLIT(&times[1]));
	sdma_finish(&queue);
	ck_assert_uint_ge(times[1] - times[0], 20 * TICKS_PER_MS);
	ck_assert_uint_eq(harness_stat("sdma_timestamps", 0), 2);
}
END_TEST

void add_fault_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "faults");

	tcase_add_loop_test(
		tests, unmapped_address_faults_and_stops_every_queue, 0, 2);
	tcase_add_loop_test(tests, with_xnack_a_miss_is_retried, 0, 2);
	tcase_add_loop_test(tests, write_to_read_only_memory_faults, 0, 2);
	tcase_add_loop_test(tests, vanished_userptr_faults, 0, 2);
	tcase_add_test(tests,
		       lost_interrupt_spares_the_signal_and_the_next_one);
	tcase_add_test(tests, lost_fence_drops_the_nth_completion);
	tcase_add_test(tests, dead_engine_runs_nothing_while_compute_goes_on);
	tcase_add_loop_test(
		tests, injected_fault_and_reset_stop_at_the_nth_packet, 0, 2);
	tcase_add_test(tests, eviction_delays_work_and_loses_none);
}
