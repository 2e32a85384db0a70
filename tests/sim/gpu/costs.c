/* The counters of what costs time on a board. */
#include "suites.h"

#include <string.h>

#define KERNARG_BYTES 16
/* Its mailbox's address, its event's id and its value. */
#define COMPLETION_BYTES 20

static void expect(const char *counter, uint64_t count)
{
	uint64_t counted = harness_stat(counter, 0);

	ck_assert_msg(counted == count, "%s is %llu, not %llu", counter,
		      (unsigned long long)counted, (unsigned long long)count);
}

/* An APU shares its memory with the host, so nothing crosses. */
static void expect_across_pcie(const char *counter, uint64_t bytes)
{
	expect(counter, rig_is_apu() ? 0 : bytes);
}

START_TEST(fences_are_counted_by_scope)
{
	struct queue queue = aql_queue();

	aql_put(&queue, barrier(0, NULL));
	for (int i = 0; i < 2; i++)
		aql_put(&queue,
			barrier(ACQUIRE(AGENT) | RELEASE(SYSTEM), NULL));
	for (int i = 0; i < 4; i++)
		aql_put(&queue, barrier(RELEASE(AGENT), NULL));
	aql_finish_with(&queue, FENCES(SYSTEM));
	expect("agent_acquires", 2);
	expect("system_acquires", 1);
	expect("agent_releases", 4);
	expect("system_releases", 3);
	expect("completion_signals", 1);
}
END_TEST

START_TEST(fences_of_waves_and_pm4_are_counted)
{
	static const uint32_t ending[] = { BUFFER_WBL2_SYSTEM, S_ENDPGM };
	struct kernel *copy = load_kernel(KERNEL_COPY, MEMORY_HOST);
	uint8_t *data = rig_alloc(2 * PAGE, MEMORY_VRAM);
	struct queue queue = aql_queue();

	memcpy(&copy->code[COPY_END_WORD], ending, sizeof(ending));
	aql_put(&queue, dispatch(copy, IN_ORDER, 3,
				 kernargs(data, ADDRESS(data + PAGE))));
	aql_finish(&queue);
	expect("l2_write_backs", 3);
	expect("l2_invalidates", 0);
	aql_put(&queue, invalidate_code());
	aql_finish(&queue);
	expect("l2_write_backs", 4);
	expect("l2_invalidates", 1);
}
END_TEST

START_TEST(kernargs_and_data_cross_only_from_host_memory)
{
	struct kernel *copy = load_kernel(KERNEL_COPY, MEMORY_HOST);
	uint8_t *host = rig_alloc(PAGE, MEMORY_HOST);
	uint8_t *vram = rig_alloc(PAGE, MEMORY_VRAM);
	uint64_t *near = rig_alloc(PAGE, MEMORY_VRAM);
	struct queue queue = aql_queue();

	near[0] = ADDRESS(host);
	near[1] = ADDRESS(vram);
	rig_flush_hdp();
	aql_put(&queue,
		dispatch(copy, IN_ORDER, 3, kernargs(vram, ADDRESS(host))));
	aql_put(&queue, dispatch(copy, IN_ORDER, 2, near));
	aql_finish(&queue);
	expect_across_pcie("pcie_kernarg_bytes", KERNARG_BYTES);
	expect_across_pcie("pcie_read_bytes", 3 * COPY_GROUP_BYTES);
	expect_across_pcie("pcie_written_bytes", 2 * COPY_GROUP_BYTES);
}
END_TEST

START_TEST(a_signal_costs_its_fields_and_a_wait_one_read)
{
	uint32_t event = rig_event(KFD_IOC_EVENT_SIGNAL);
	struct amd_signal *gate = rig_signal(1), *done = rig_signal(1);
	union packet packet = barrier(IN_ORDER, gate);
	struct queue queue = aql_queue();

	done->mailbox = ADDRESS(rig_mailbox(event));
	done->event_id = event;
	queue.pointers->properties = 8; /* Timestamps. */
	packet.completion = ADDRESS(done);
	aql_put(&queue, packet);
	aql_ring(&queue);
	rig_sleep(SETTLE_MS);
	poke(&gate->value, 0);
	ck_assert(rig_wait_event(event, NULL, EVENT_PATIENCE_MS));
	expect("completion_signals", 1);
	expect("interrupts", 1);
	/* The wait, two timestamps and the mailbox. */
	expect_across_pcie("pcie_signal_bytes", COMPLETION_BYTES + 4 * 8);
}
END_TEST

START_TEST(sdma_counts_its_signals_apart_from_its_data)
{
	uint32_t event = rig_event(KFD_IOC_EVENT_SIGNAL);
	uint8_t *host = rig_alloc(PAGE, MEMORY_HOST);
	uint8_t *vram = rig_alloc(PAGE, MEMORY_VRAM);
	struct amd_signal *signal = rig_signal(1);
	struct queue queue = sdma_queue();

	sdma_put(&queue, SDMA_POLL(POLL_EQUAL, &signal->value, 1, ~0u),
		 SDMA_COPY(vram, host, 100),
		 SDMA_COPY(host + 512, vram + 512, 30),
		 SDMA_FILL(host + 1024, 0, 8), SDMA_FILL(vram + 1024, 0, 64),
		 SDMA_DECREMENT(&signal->value),
		 SDMA_FENCE(rig_mailbox(event), event), SDMA_TRAP(event));
	sdma_finish(&queue);
	expect("completion_signals", 2);
	expect_across_pcie("pcie_read_bytes", 100);
	expect_across_pcie("pcie_written_bytes", 30 + 8);
	/* The poll, the atomic and two fences. */
	expect_across_pcie("pcie_signal_bytes", 4 + 8 + 2 * 4);
}
END_TEST

void add_cost_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "costs");

	tcase_add_test(tests, fences_are_counted_by_scope);
	tcase_add_test(tests, fences_of_waves_and_pm4_are_counted);
	tcase_add_test(tests, kernargs_and_data_cross_only_from_host_memory);
	tcase_add_test(tests, a_signal_costs_its_fields_and_a_wait_one_read);
	tcase_add_test(tests, sdma_counts_its_signals_apart_from_its_data);
}
