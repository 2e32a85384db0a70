#include "suites.h"

#include <stdio.h>
#include <string.h>

START_TEST(dependent_kernels_copy_through_vram_on_every_xcc)
{
	enum {
		GROUPS = 1200,
		SIZE = GROUPS * COPY_GROUP_BYTES
	};
	struct kernel *copy = load_kernel(KERNEL_COPY, MEMORY_HOST);
	uint8_t *from = rig_alloc(SIZE + 1, MEMORY_USERPTR);
	uint8_t *middle = rig_alloc(SIZE + 3, MEMORY_VRAM);
	uint8_t *to = rig_alloc(SIZE, MEMORY_HOST);
	struct queue queue = aql_queue();

	harness_fill(from, SIZE + 1, 1);
	aql_put(&queue, dispatch(copy, ACQUIRE(SYSTEM) | RELEASE(AGENT), GROUPS,
				 kernargs(middle + 3, ADDRESS(from + 1))));
	aql_put(&queue, dispatch(copy, BARRIER_BIT | FENCES(AGENT), GROUPS,
				 kernargs(to, ADDRESS(middle + 3))));
	aql_finish(&queue);
	ck_assert(!memcmp(to, from + 1, SIZE));
	ck_assert_uint_eq(harness_stat("dispatches", 0), 2);
	ck_assert_uint_eq(harness_stat("doorbells", 0), 1);
	ck_assert_uint_eq(harness_stat("instructions", 0), 2 * GROUPS * 8);
	for (unsigned xcc = 0; xcc < rig_xccs(); xcc++) {
		char name[32];

		snprintf(name, sizeof(name), "xcc%u_workgroups", xcc);
		ck_assert_uint_eq(harness_stat(name, 0),
				  2 * GROUPS / rig_xccs());
	}
}
END_TEST

START_TEST(ring_wraps_and_headers_are_reset)
{
	enum {
		PACKETS = 5 * SLOTS + 3
	};
	struct kernel *store = load_kernel(KERNEL_STORE, MEMORY_HOST);
	struct amd_signal *signal = rig_signal(PACKETS);
	uint64_t *word = rig_alloc(PAGE, MEMORY_HOST);
	struct queue queue = aql_queue();

	for (unsigned i = 1; i <= PACKETS; i++) {
		union packet packet =
			dispatch(store, IN_ORDER, 1, kernargs(word, i));

		packet.completion = ADDRESS(signal);
		aql_put(&queue, packet);
	}
	aql_ring(&queue);
	rig_await(&signal->value, 0);
	ck_assert_uint_eq(*word, PACKETS);
	ck_assert_uint_eq(peek(&queue.pointers->read_id), PACKETS);
	for (unsigned slot = 0; slot < SLOTS; slot++)
		ck_assert_uint_eq(queue.ring[16 * slot] & 0xffff, 1);
}
END_TEST

/* Ring, and see that the packet waits until @gate is set to @opening. */
static void expect_wait(struct queue *queue, union packet packet, void *gate,
			uint64_t opening)
{
	struct amd_signal *done = rig_signal(1);

	packet.completion = ADDRESS(done);
	aql_put(queue, packet);
	aql_ring(queue);
	rig_await_stat("aql_packets", 1);
	rig_sleep(SETTLE_MS);
	ck_assert_uint_eq(peek(&done->value), 1);
	poke(gate, opening);
	rig_await(&done->value, 0);
}

START_TEST(barrier_and_waits_for_all_and_or_for_any)
{
	struct amd_signal *gate = rig_signal(2);
	union packet packet = barrier(0, rig_signal(_i));
	struct queue queue = aql_queue();

	packet.header = _i ? 5 : 3;
	packet.quads[5] = ADDRESS(gate);
	expect_wait(&queue, packet, &gate->value, 0);
}
END_TEST

static const struct {
	int64_t closed, open;
} around_five[] = { { 0x106, 0x105 }, { 0x105, 6 }, { 5, -4 }, { -4, 5 } };

START_TEST(barrier_value_masks_and_compares_signed)
{
	struct amd_signal *gate = rig_signal(around_five[_i].closed);
	union packet packet = { .quads = { 2 << 16, ADDRESS(gate), 5, ~0x100ull,
					   _i } };
	struct queue queue = aql_queue();

	expect_wait(&queue, packet, &gate->value, around_five[_i].open);
}
END_TEST

START_TEST(pm4_waits_writes_and_runs_on_each_xcc_unless_predicated)
{
	uint64_t *words = rig_alloc(PAGE, MEMORY_HOST);
	/* clang-format off */
	const uint32_t program[] = {
		0xc0053c00, 0x15, SPLIT(&words[0]), 3, ~0u, 4, /* Wait: >= 3 */
		0xc0033700, 0x200, SPLIT(&words[1]), 11, /* Write */
		0xc0071e00, 47, SPLIT(&words[2]), 1, 0, 0, 0, 0, /* Add */
		0xc0002300, 1 << 24 | 9, /* The next only on XCC 0 */
		0xc0071e00, 47, SPLIT(&words[3]), 1, 0, 0, 0, 0,
		0xc0064900, 0x8514, 2 << 29, SPLIT(&words[4]), 1, 2, 0, /* Release */
	};
	/* clang-format on */
	struct queue queue = aql_queue();

	expect_wait(&queue, call_pm4(program, COUNT(program)), words, 4);
	ck_assert_uint_eq(words[1], 11);
	ck_assert_uint_eq(words[2], rig_xccs());
	ck_assert_uint_eq(words[3], 1);
	ck_assert_uint_eq(words[4], 2ull << 32 | 1);
}
END_TEST

START_TEST(completion_interrupts_and_is_timed_when_profiled)
{
	uint32_t event = rig_event(KFD_IOC_EVENT_SIGNAL);
	struct amd_signal *signal = rig_signal(2);
	union packet packet = barrier(IN_ORDER, NULL);
	struct queue queue = aql_queue();

	packet.completion = ADDRESS(signal);
	aql_put(&queue, packet);
	aql_finish(&queue);
	ck_assert_uint_eq(signal->end, 0);
	ck_assert_uint_eq(harness_stat("interrupts", 0), 0);

	signal->mailbox = ADDRESS(rig_mailbox(event));
	signal->event_id = event;
	queue.pointers->properties = 8;
	aql_put(&queue, packet);
	aql_ring(&queue);
	ck_assert(rig_wait_event(event, NULL, EVENT_PATIENCE_MS));
	ck_assert_uint_eq(peek(&signal->value), 0);
	ck_assert(signal->start && signal->start <= signal->end);
}
END_TEST

START_TEST(scratch_is_asked_for_and_handed_back)
{
	struct kernel *store = load_kernel(KERNEL_STORE, MEMORY_HOST);
	uint64_t *word = rig_alloc(PAGE, MEMORY_HOST);
	union packet packet = dispatch(store, IN_ORDER, 1, kernargs(word, 7));
	struct amd_signal *inactive = rig_signal(0);
	struct queue queue = aql_queue();

	queue.pointers->inactive_signal = ADDRESS(inactive);
	packet.private_bytes = 32;
	aql_put(&queue, packet);
	aql_ring(&queue);
	rig_await(&inactive->value, 1);
	ck_assert_uint_eq(peek(&queue.pointers->read_id), 0);

	/* Four waves of 2 KiB on each XCC, for this dispatch only. */
	queue.pointers->scratch_base =
		ADDRESS(rig_alloc((size_t)rig_xccs() * 8192, MEMORY_VRAM));
	queue.pointers->tmpring_size = 2 << 12 | 4;
	queue.pointers->properties = 16;
	poke(&inactive->value, 0);
	rig_await(&inactive->value, 512);
	ck_assert_uint_eq(*word, 7);
	poke(&inactive->value, 0);
	aql_finish(&queue);
	ck_assert_uint_eq(harness_stat("scratch_requests", 0), 1);
}
END_TEST

START_TEST(spinning_kernel_blocks_nothing_but_a_barrier)
{
	struct kernel *wait = load_kernel(KERNEL_WAIT, MEMORY_HOST);
	struct kernel *store = load_kernel(KERNEL_STORE, MEMORY_HOST);
	uint64_t *flag = rig_alloc(PAGE, MEMORY_HOST);
	struct queue queue = aql_queue(), other = aql_queue();

	aql_put(&queue, dispatch(wait, IN_ORDER, 1, kernargs(flag, 1)));
	aql_ring(&queue);
	rig_await_stat("instructions", 100);
	aql_finish(&other);
	aql_put(&queue, dispatch(store, FENCES(SYSTEM), 1, kernargs(flag, 1)));
	aql_finish(&queue);
}
END_TEST

START_TEST(spinning_kernel_backs_off_and_dies_with_its_queue)
{
	struct kernel *wait = load_kernel(KERNEL_WAIT, MEMORY_HOST);
	uint64_t *flag = rig_alloc(PAGE, MEMORY_HOST);
	struct queue queue = aql_queue();

	aql_put(&queue, dispatch(wait, IN_ORDER, 4, kernargs(flag, 1)));
	aql_ring(&queue);
	rig_await_stat("instructions", 100);
	rig_sleep(100);
	rig_destroy_queue(&queue);

	uint64_t instructions = harness_stat("instructions", 0);

	/* Flat out it would have run millions. */
	ck_assert_uint_lt(instructions, 500000);
	rig_sleep(SETTLE_MS);
	ck_assert_uint_eq(harness_stat("instructions", 0), instructions);
}
END_TEST

START_TEST(workgroups_that_wait_for_each_other_are_resident_together)
{
	struct kernel *meet = load_kernel(KERNEL_MEET, MEMORY_HOST);
	uint64_t *count = rig_alloc(PAGE, MEMORY_VRAM);
	struct queue queue = aql_queue();

	aql_put(&queue, dispatch(meet, IN_ORDER, 100, kernargs(count, 100)));
	aql_finish(&queue);
	ck_assert_uint_eq(*count, 100);
}
END_TEST

void add_aql_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "aql");

	tcase_add_test(tests, dependent_kernels_copy_through_vram_on_every_xcc);
	tcase_add_test(tests, ring_wraps_and_headers_are_reset);
	tcase_add_loop_test(tests, barrier_and_waits_for_all_and_or_for_any, 0,
			    2);
	tcase_add_loop_test(tests, barrier_value_masks_and_compares_signed, 0,
			    COUNT(around_five));
	tcase_add_test(tests,
		       pm4_waits_writes_and_runs_on_each_xcc_unless_predicated);
	tcase_add_test(tests, completion_interrupts_and_is_timed_when_profiled);
	tcase_add_test(tests, scratch_is_asked_for_and_handed_back);
	tcase_add_test(tests, spinning_kernel_blocks_nothing_but_a_barrier);
	tcase_add_test(tests,
		       spinning_kernel_backs_off_and_dies_with_its_queue);
	tcase_add_test(
		tests,
		workgroups_that_wait_for_each_other_are_resident_together);
}
