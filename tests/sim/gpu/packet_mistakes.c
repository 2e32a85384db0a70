/* Mistakes that end in a queue error, a VM fault or a wait that nothing ends.
 */
#include "suites.h"

#include <string.h>

#define NOT_EXECUTABLE (MEMORY_GTT | MEMORY_WRITABLE)
/* Below the memory that the tests map, and above KFD's reserved hole. */
#define UNMAPPED ((char *)0x40000000)

static void send(struct queue *queue, union packet packet)
{
	aql_put(queue, packet);
	aql_ring(queue);
}

static union packet some_dispatch(void)
{
	return dispatch(load_kernel(KERNEL_STORE, MEMORY_HOST), IN_ORDER, 1,
			kernargs(rig_alloc(PAGE, MEMORY_HOST), 1));
}

START_TEST(bare_pointers_without_amd_queue_t)
{
	struct queue queue = aql_queue();

	queue.pointers->read_id_offset = 0;
	send(&queue, some_dispatch());
	rig_expect_error("not in an amd_queue_t");
}
END_TEST

START_TEST(aql_doorbell_is_the_write_pointer)
{
	struct queue queue = aql_queue();

	aql_put(&queue, some_dispatch());
	poke(&queue.pointers->write_id, 1);
	poke(queue.doorbell, 1);
	rig_expect_error("ring the index of the last packet");
}
END_TEST

START_TEST(sdma_doorbell_wrapped)
{
	struct queue queue = sdma_queue();

	while (queue.written < RING_BYTES - 16)
		sdma_put(&queue, 0);
	sdma_finish(&queue);
	sdma_put(&queue, 0);
	poke(&queue.pointers->write_id, queue.written);
	poke(queue.doorbell, queue.written % RING_BYTES);
	rig_expect_error("must not wrap");
}
END_TEST

START_TEST(sdma_doorbell_in_dwords)
{
	struct queue queue = sdma_queue();

	sdma_put(&queue, SDMA_FENCE(rig_alloc(PAGE, MEMORY_HOST), 1));
	poke(&queue.pointers->write_id, queue.written);
	poke(queue.doorbell, queue.written / 4);
	rig_expect_error("it counts bytes");
}
END_TEST

START_TEST(doorbell_before_write_pointer)
{
	struct queue queue = _i ? sdma_queue() : aql_queue();

	if (_i)
		sdma_put(&queue, 0);
	else
		aql_put(&queue, some_dispatch());
	poke(queue.doorbell, _i ? 4 : 0);
	rig_expect_error("write pointer");
}
END_TEST

/* The producer has reserved its slot, and not yet rung. */
static struct queue queue_with_reserved_slot(uint32_t header)
{
	struct queue queue = aql_queue();

	aql_finish(&queue);
	queue.ring[16] = header;
	poke(&queue.pointers->write_id, 2);
	return queue;
}

START_TEST(header_before_body)
{
	queue_with_reserved_slot(some_dispatch().words[0]);
	rig_expect_error("grid 0");
}
END_TEST

START_TEST(zeroed_aql_ring)
{
	queue_with_reserved_slot(0);
	rig_expect_error("must be INVALID");
}
END_TEST

START_TEST(ring_not_executable)
{
	struct queue queue = rig_queue(_i ? KFD_IOC_QUEUE_TYPE_SDMA
					  : KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
				       NOT_EXECUTABLE);

	if (_i) {
		sdma_put(&queue, 0);
		sdma_ring(&queue);
	} else {
		send(&queue, some_dispatch());
	}
	rig_expect_fault(queue.ring);
}
END_TEST

START_TEST(code_not_executable)
{
	struct kernel *kernel = load_kernel(KERNEL_TRAP, NOT_EXECUTABLE);
	struct queue queue = aql_queue();

	send(&queue, dispatch(kernel, IN_ORDER, 1, kernargs(NULL, 0)));
	rig_expect_fault(kernel);
}
END_TEST

START_TEST(signal_or_event_page_not_mapped)
{
	struct amd_signal *signal = rig_signal(1);
	union packet packet = barrier(IN_ORDER, NULL);
	struct queue queue = aql_queue();

	signal->mailbox = ADDRESS(UNMAPPED);
	packet.completion = _i ? ADDRESS(signal) : ADDRESS(UNMAPPED);
	send(&queue, packet);
	rig_expect_fault(UNMAPPED);
}
END_TEST

START_TEST(kernel_spills_without_scratch)
{
	union packet packet = some_dispatch();
	struct queue queue = aql_queue();

	packet.private_bytes = 16;
	send(&queue, packet);
	rig_expect_error("more scratch than the queue has");
}
END_TEST

/* Caught only through what the kernel does with it: here, a null pointer. */
START_TEST(hidden_argument_not_filled)
{
	struct kernel *store = load_kernel(KERNEL_STORE, MEMORY_HOST);
	struct queue queue = aql_queue();

	send(&queue,
	     dispatch(store, IN_ORDER, 1, rig_alloc(PAGE, MEMORY_HOST)));
	ck_assert_uint_eq(rig_expect_fault(NULL).va, 0);
}
END_TEST

START_TEST(missing_s_waitcnt)
{
	struct kernel *copy = load_kernel(KERNEL_COPY, MEMORY_HOST);
	uint8_t *bytes = rig_alloc(PAGE, MEMORY_HOST);
	struct queue queue = aql_queue();

	copy->code[COPY_WAITCNT_WORD] = S_NOP;
	send(&queue, dispatch(copy, IN_ORDER, 1,
			      kernargs(bytes, ADDRESS(bytes + PAGE / 2))));
	rig_expect_error("s_waitcnt");
}
END_TEST

static const struct {
	unsigned word;
	uint32_t value;
	unsigned code; /* KFD's, of the exception. */
	unsigned inactive; /* The firmware's, in queue_inactive_signal. */
	const char *message;
} bad_dispatches[] = {
	{ 0, 0x00000002, 16, 2, "0 dimensions" },
	{ 0, 0x00010602, 19, 32, "reserved fence scope" },
	{ 0, 0x00010004, 20, 32, "unknown packet type 4" },
	{ 0, 0x00070000, 23, 256, "unknown vendor packet" },
	{ 1, 0x00010401, 21, 64, "1025 work-items" },
	{ 4, 2, 16, 2, "grid 2 and workgroup 1 along y" },
	{ 7, 65537, 17, 4, "65537 bytes of LDS" },
	{ 8, 32, 18, 8, "not 64-aligned" },
	{ 10, 8, 19, 32, "not 16-aligned" },
};

START_TEST(malformed_aql_packet)
{
	union packet packet = some_dispatch();
	struct queue queue = aql_queue();

	packet.words[bad_dispatches[_i].word] = bad_dispatches[_i].value;
	send(&queue, packet);
	rig_expect_error(bad_dispatches[_i].message);
	rig_await(queue.error_word, 1ull << (bad_dispatches[_i].code - 1));
}
END_TEST

START_TEST(queue_inactive_signal_not_cleared)
{
	uint32_t event = rig_event(KFD_IOC_EVENT_SIGNAL);
	struct amd_signal *inactive = rig_signal(0);
	union packet packet = some_dispatch();
	struct queue queue = aql_queue();

	inactive->mailbox = ADDRESS(rig_mailbox(event));
	inactive->event_id = event;
	queue.pointers->inactive_signal = ADDRESS(inactive);
	packet.words[bad_dispatches[_i].word] = bad_dispatches[_i].value;
	send(&queue, packet);
	ck_assert(rig_wait_event(event, NULL, EVENT_PATIENCE_MS));
	ck_assert_uint_eq(peek(&inactive->value), bad_dispatches[_i].inactive);
	rig_sleep(SETTLE_MS);
	ck_assert_uint_eq(peek(queue.error_word), 0);
	poke(&inactive->value, 0);
	rig_await(queue.error_word, 1ull << (bad_dispatches[_i].code - 1));
}
END_TEST

static const struct {
	uint32_t words[13];
	const char *message;
} bad_sdma[] = {
	{ { 0x11 }, "unknown packet" },
	{ { 0x30005 }, "unknown packet" }, /* A later GPU's fence. */
	{ { 0x5, 2 }, "not 4-aligned" },
	{ { 0x5e00000a, 4 }, "not 8-aligned" },
	{ { 0x901, 63, 0, 32 }, "not 64-aligned" },
	{ { 0x08000001, 63, 0, 0, 0, 0, 0, 16 }, "modulo 32" },
	{ { 0x8000000b, 0, 0, 0, 1 << 22 }, "dword 4 of a fill" },
	{ { 0x401, 2 }, "not 4-aligned" },
	{ { 0xa0000401 }, "elements of 32 bytes" },
	{ { 0x401, [4] = 1041 << 13, [11] = 1 << 16 }, "pitch (1042)" },
};

START_TEST(malformed_sdma_packet)
{
	struct queue queue = sdma_queue();

	sdma_put_words(&queue, bad_sdma[_i].words, COUNT(bad_sdma[_i].words));
	sdma_ring(&queue);
	rig_expect_error(bad_sdma[_i].message);
}
END_TEST

START_TEST(sub_window_field_overflows)
{
	struct queue queue = sdma_queue();

	sdma_put(&queue, 0x401, SPLIT(UNMAPPED), 0, 0, 0, SPLIT(UNMAPPED), 0, 0,
		 0, 16385 - 1, 0);
	sdma_ring(&queue);
	rig_expect_error("dword 11 of a sub-window");
}
END_TEST

START_TEST(sub_window_width_in_bytes)
{
	uint8_t *from = rig_alloc(PAGE, MEMORY_HOST);
	uint8_t *to = rig_alloc(PAGE, MEMORY_HOST);
	struct queue queue = sdma_queue();

	memset(from, 1, PAGE);
	sdma_put(&queue, 0x401 | 2u << 29, SPLIT(from), 0, 0, 0, SPLIT(to), 0,
		 0, 0, 64 - 1, 0);
	sdma_finish(&queue);
	ck_assert(to[4 * 64 - 1] && !to[4 * 64]);
}
END_TEST

START_TEST(zero_length_copy)
{
	struct queue queue = sdma_queue();

	sdma_put(&queue, SDMA_COPY(UNMAPPED, UNMAPPED, 0u));
	sdma_ring(&queue);
	rig_expect_error("dword 1 of a copy");
}
END_TEST

START_TEST(trap_without_mailbox_write)
{
	uint32_t event = rig_event(KFD_IOC_EVENT_SIGNAL);
	struct queue queue = sdma_queue();

	sdma_put(&queue, SDMA_TRAP(event));
	sdma_finish(&queue);
	ck_assert_uint_eq(harness_stat("interrupts", 0), 1);
	ck_assert(!rig_wait_event(event, NULL, SETTLE_MS));
}
END_TEST

START_TEST(shared_event_without_ages)
{
	uint32_t event = rig_event(KFD_IOC_EVENT_SIGNAL);
	struct queue queue = sdma_queue();
	uint64_t age = 1;

	sdma_put(&queue, SDMA_FENCE(rig_mailbox(event), event));
	sdma_put(&queue, SDMA_TRAP(event));
	sdma_ring(&queue);
	ck_assert(rig_wait_event(event, NULL, EVENT_PATIENCE_MS));
	/* A second waiter misses it, unless it says what it saw last. */
	ck_assert(!rig_wait_event(event, NULL, SETTLE_MS));
	ck_assert(rig_wait_event(event, &age, 0));
}
END_TEST

START_TEST(waiting_without_the_fault_events)
{
	uint32_t reset = rig_event(KFD_IOC_EVENT_HW_EXCEPTION);
	uint32_t event = rig_event(KFD_IOC_EVENT_SIGNAL);
	struct amd_signal *signal = rig_signal(1);
	union packet packet = some_dispatch();
	struct queue queue = aql_queue();
	uint64_t age = 1;

	signal->mailbox = ADDRESS(rig_mailbox(event));
	signal->event_id = event;
	packet.completion = ADDRESS(signal);
	if (_i == 0)
		packet.kernargs = ADDRESS(UNMAPPED);
	else if (_i == 1)
		packet.dimensions = 0;
	else
		harness_inject("reset");
	send(&queue, packet);

	if (_i == 0)
		rig_expect_fault(UNMAPPED);
	else
		ck_assert(rig_wait_event(_i == 1 ? queue.error_event : reset,
					 &age, EVENT_PATIENCE_MS));
	ck_assert(!rig_wait_event(event, NULL, SETTLE_MS));
	ck_assert_uint_eq(peek(&signal->value), 1);
}
END_TEST

void add_packet_mistakes(Suite *suite)
{
	TCase *tests = add_case(suite, "packets");

	tcase_add_test(tests, bare_pointers_without_amd_queue_t);
	tcase_add_test(tests, aql_doorbell_is_the_write_pointer);
	tcase_add_test(tests, sdma_doorbell_wrapped);
	tcase_add_test(tests, sdma_doorbell_in_dwords);
	tcase_add_loop_test(tests, doorbell_before_write_pointer, 0, 2);
	tcase_add_test(tests, header_before_body);
	tcase_add_test(tests, zeroed_aql_ring);
	tcase_add_loop_test(tests, ring_not_executable, 0, 2);
	tcase_add_test(tests, code_not_executable);
	tcase_add_loop_test(tests, signal_or_event_page_not_mapped, 0, 2);
	tcase_add_test(tests, kernel_spills_without_scratch);
	tcase_add_test(tests, hidden_argument_not_filled);
	tcase_add_test(tests, missing_s_waitcnt);
	tcase_add_loop_test(tests, malformed_aql_packet, 0,
			    COUNT(bad_dispatches));
	tcase_add_loop_test(tests, queue_inactive_signal_not_cleared, 0,
			    COUNT(bad_dispatches));
	tcase_add_loop_test(tests, malformed_sdma_packet, 0, COUNT(bad_sdma));
	tcase_add_test(tests, sub_window_field_overflows);
	tcase_add_test(tests, sub_window_width_in_bytes);
	tcase_add_test(tests, zero_length_copy);
	tcase_add_test(tests, trap_without_mailbox_write);
	tcase_add_test(tests, shared_event_without_ages);
	tcase_add_loop_test(tests, waiting_without_the_fault_events, 0, 3);
}
