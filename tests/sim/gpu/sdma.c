#include "suites.h"

#include <string.h>

#define SIZE (1u << 16)
#define PATTERN 0x01234567u

/* Two buffers of noise, and what each should come to hold. */
static uint8_t *a, *b;
static uint8_t model_a[SIZE], model_b[SIZE];
static struct queue queue;

static void set_up(void)
{
	a = rig_alloc(SIZE, MEMORY_HOST);
	b = rig_alloc(SIZE, MEMORY_USERPTR);
	harness_fill(a, SIZE, 1);
	harness_fill(b, SIZE, 2);
	memcpy(model_a, a, SIZE);
	memcpy(model_b, b, SIZE);
	queue = sdma_queue();
}

static void finish_and_compare(void)
{
	sdma_finish(&queue);
	ck_assert(!memcmp(a, model_a, SIZE));
	ck_assert(!memcmp(b, model_b, SIZE));
}

START_TEST(copies_of_any_alignment_wrap_the_ring)
{
	uint64_t seed = 3;
	uint32_t copies = 0;

	for (uint32_t at = 0; at + 100 < SIZE; at += 101, copies++) {
		uint32_t size = 1 + harness_random(&seed) % 100;
		uint32_t from = harness_random(&seed) % (SIZE - size);

		sdma_put(&queue, SDMA_COPY(b + at, a + from, size));
		memcpy(model_b + at, model_a + from, size);
	}
	finish_and_compare();
	ck_assert_uint_eq(harness_stat("sdma_copies", 0), copies);
	rig_await(&queue.pointers->read_id, queue.written);
}
END_TEST

START_TEST(copy_larger_than_a_step_arrives_whole)
{
	enum {
		LARGE = (3 << 20) + 5
	};
	uint8_t *from = rig_alloc(LARGE, MEMORY_USERPTR);
	uint8_t *to = rig_alloc(LARGE, MEMORY_HOST);

	harness_fill(from, LARGE, 4);
	sdma_put(&queue, SDMA_COPY(to, from, LARGE));
	sdma_finish(&queue);
	ck_assert(!memcmp(to, from, LARGE));
	ck_assert_uint_eq(harness_stat("sdma_bytes", 0), LARGE);
}
END_TEST

START_TEST(swap_broadcast_fill_write_and_nop)
{
	sdma_put(&queue, 0x901, 999, 0, SPLIT(a), SPLIT(b + 64));
	memcpy(model_b + 64, a, 1000);
	memcpy(model_a, b + 64, 1000);
	sdma_put(&queue, 0x08000001, 76, 0, SPLIT(a + 2000), SPLIT(b + 2001),
		 SPLIT(b + 2001 + 96));
	memcpy(model_b + 2001, a + 2000, 77);
	memcpy(model_b + 2001 + 96, a + 2000, 77);
	sdma_put(&queue, 2 << 16, 0xbad, 0xbad, 0);
	sdma_put(&queue, SDMA_FILL(b + 3000, PATTERN, 12));
	memcpy(model_b + 3000, (uint32_t[]){ PATTERN, PATTERN, PATTERN }, 12);
	sdma_put(&queue, 0xb, SPLIT(b + 4001), 'z', 4);
	memset(model_b + 4001, 'z', 5);
	sdma_put(&queue, 0x2, SPLIT(b + 5000), 1, PATTERN, ~PATTERN);
	memcpy(model_b + 5000, (uint32_t[]){ PATTERN, ~PATTERN }, 8);
	finish_and_compare();
}
END_TEST

/* _i is the element's log2. */
START_TEST(sub_window_counts_elements)
{
	enum {
		WIDTH = 7,
		HEIGHT = 5,
		DEPTH = 3
	};
	uint32_t log2 = _i;

	sdma_put(&queue, 0x401 | log2 << 29, SPLIT(a), 3 | 2 << 16,
		 1 | 11 << 13, 119, SPLIT(b + 4), 1 | 4 << 16, 2 | 19 << 13,
		 199, (WIDTH - 1) | (HEIGHT - 1) << 16, DEPTH - 1);
	for (size_t z = 0; z < DEPTH; z++) {
		for (size_t y = 0; y < HEIGHT; y++) {
			size_t from = 3 + (2 + y) * 12 + (1 + z) * 120;
			size_t to = 1 + (4 + y) * 20 + (2 + z) * 200;

			memcpy(model_b + 4 + (to << log2),
			       model_a + (from << log2), WIDTH << log2);
		}
	}
	finish_and_compare();
}
END_TEST

/* By function, against 5 under the mask ~0x100. */
static const struct {
	uint32_t closed, open;
} polls[] = {
	[1] = { 0x80000000, 0x104 }, [2] = { 6, 5 },
	[3] = { 4, 0x105 },	     [4] = { 0x105, 4 },
	[5] = { 0x104, 5 },	     [6] = { 5, 0x80000000 },
};

START_TEST(poll_masks_and_compares_unsigned)
{
	uint64_t *words = rig_alloc(PAGE, MEMORY_HOST);

	words[0] = polls[_i].closed;
	sdma_put(&queue, SDMA_POLL(_i, &words[0], 5, ~0x100u));
	sdma_put(&queue, SDMA_DECREMENT(&words[1]));
	sdma_ring(&queue);
	rig_await_stat("sdma_polls", 1);
	rig_sleep(SETTLE_MS);
	ck_assert_uint_eq(peek(&words[1]), 0);
	poke(&words[0], polls[_i].open);
	rig_await(&words[1], UINT64_MAX);
	ck_assert_uint_eq(harness_stat("sdma_polls", 0), 1);
}
END_TEST

START_TEST(timestamps_advance_and_trap_wakes_the_host)
{
	uint32_t event = rig_event(KFD_IOC_EVENT_SIGNAL);
	uint64_t *times = rig_alloc(PAGE, MEMORY_HOST);

	sdma_put(&queue, 0x20d, SPLIT(&times[0]));
	sdma_put(&queue, SDMA_COPY(b, a, SIZE));
	sdma_put(&queue, 0x20d, SPLIT(&times[1]));
	sdma_put(&queue, SDMA_FENCE(rig_mailbox(event), event));
	sdma_put(&queue, SDMA_TRAP(event));
	sdma_ring(&queue);
	ck_assert(rig_wait_event(event, NULL, EVENT_PATIENCE_MS));
	ck_assert(times[0] && times[0] < times[1]);
}
END_TEST

void add_sdma_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "sdma");

	tcase_add_checked_fixture(tests, set_up, NULL);
	tcase_add_test(tests, copies_of_any_alignment_wrap_the_ring);
	tcase_add_test(tests, copy_larger_than_a_step_arrives_whole);
	tcase_add_test(tests, swap_broadcast_fill_write_and_nop);
	tcase_add_loop_test(tests, sub_window_counts_elements, 0, 5);
	tcase_add_loop_test(tests, poll_masks_and_compares_unsigned, 1,
			    COUNT(polls));
	tcase_add_test(tests, timestamps_advance_and_trap_wakes_the_host);
}
