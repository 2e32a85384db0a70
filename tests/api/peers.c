/* Several GPUs. On a machine with one, the loops here run once. */
#include "api/suites.h"

#include <stdio.h>

#define SIZE (16 * KIB)

static kfdrt_device *devices[KFDRT_MAX_DEVICES];
static int count;

static void open_all(void)
{
	OK(kfdrt_device_count(&count));
	for (int i = 0; i < count; i++)
		OK(kfdrt_open(i, &devices[i]));
}

static void close_all(void)
{
	for (int i = 0; i < count; i++)
		kfdrt_close(devices[i]);
}

static uint64_t stat_of(const char *name, int index)
{
	return harness_simulated() ? harness_stat(name, index) : 0;
}

START_TEST(a_mixed_batch_is_one_dispatch_on_each_owner)
{
	uint8_t *host = rig_alloc(PINNED, SIZE, 1);
	uint8_t *memory[KFDRT_MAX_DEVICES] = { NULL };
	struct kfdrt_box boxes[2 * KFDRT_MAX_DEVICES];
	struct kfdrt_copy copies[2 * KFDRT_MAX_DEVICES];
	uint64_t before[KFDRT_MAX_DEVICES] = { 0 };
	size_t entries = 2 * (size_t)count;

	for (int i = 0; i < count; i++)
		OK(kfdrt_alloc_device(devices[i], SIZE, 0,
				      (void **)&memory[i]));
	for (size_t i = 0; i < entries; i++) {
		uint8_t *dst = memory[i % count];
		size_t half = i / count;

		copies[i] = (struct kfdrt_copy){ dst + !half * SIZE / 2,
						 host + !half * SIZE / 2,
						 SIZE / 2, 0, 0 };
		boxes[i] = (struct kfdrt_box){ dst + half * 64,
					       host + half * 64,
					       64,
					       SIZE / 128,
					       1,
					       128,
					       0,
					       128,
					       0,
					       0,
					       0 };
		before[i % count] = stat_of("dispatches", (int)(i % count));
	}
	rig_add(stream, host, SIZE, 1);
	rig_count();
	OK(_i ? kfdrt_copy_boxes(stream, boxes, entries, KFDRT_COPY_SHADER,
				 NULL)
	      : kfdrt_copy_batch(stream, copies, entries, KFDRT_COPY_SHADER,
				 NULL));
	ck_assert_uint_eq(rig_count().dispatches, count);
	rig_sync(stream);
	for (int i = 0; harness_simulated() && i < count; i++)
		ck_assert_uint_eq(stat_of("dispatches", i) - before[i],
				  i ? 1 : 2);
	for (int i = 0; i < count; i++)
		SAME(memory[i], host, SIZE);
}

START_TEST(data_goes_round_the_gpus_by_events)
{
	uint8_t *first = rig_alloc(DEVICE, SIZE, 1),
		*expected = rig_read(first, SIZE);
	int hops = count < 8 ? count : 8;
	void *previous = first, *next;
	kfdrt_event *event;

	rig_need_links();
	OK(kfdrt_event_create(0, &event));
	for (int hop = 1; hop <= hops; hop++) {
		kfdrt_device *device = devices[hop * count / hops % count];
		kfdrt_stream *there;

		OK(kfdrt_stream_create(device, 0, &there));
		OK(kfdrt_alloc_device(device, SIZE, 0, &next));
		OK(kfdrt_stream_wait_event(there, event));
		OK(kfdrt_copy(there, next, previous, SIZE, engines[_i]));
		rig_add(there, next, SIZE, 1);
		OK(kfdrt_event_record(event, there));
		previous = next;
	}
	OK(kfdrt_event_wait(event, KFDRT_FOREVER));
	for (size_t i = 0; i < SIZE; i++)
		expected[i] += hops;
	SAME(previous, expected, SIZE);
}

START_TEST(peer_copies_leave_the_host_engines_alone)
{
	uint8_t *src = rig_alloc(DEVICE, 2 * MIB, 1),
		*expected = rig_read(src, 2 * MIB);

	rig_need_links();
	OK(kfdrt_set_option("safe", _i ? "on" : "off"));
	for (int i = 1; i < count && i < 8; i++) {
		uint8_t *dst = rig_alloc_on(devices[i], DEVICE, 2 * MIB, 2);
		uint64_t on_host_engines =
			stat_of("sdma0_copies", 0) + stat_of("sdma1_copies", 0);

		rig_count();
		OK(kfdrt_copy(stream, dst, src, 2 * MIB, 0));
		ck_assert_uint_eq(rig_count().sdma_packets, 1);
		rig_sync(stream);
		if (gpu_info.sdma_peer_engines)
			ck_assert_uint_eq(stat_of("sdma0_copies", 0) +
						  stat_of("sdma1_copies", 0),
					  on_host_engines);
		SAME(dst, expected, 2 * MIB);
	}
}

/* Return: a bit for each SDMA engine of GPU 0 that has copied since @counts. */
static uint32_t engines_used(uint64_t counts[16])
{
	uint32_t used = 0;

	for (int engine = 0; engine < 16; engine++) {
		uint64_t before = counts[engine];
		char name[32];

		snprintf(name, sizeof(name), "sdma%d_copies", engine);
		counts[engine] = harness_stat(name, 0);
		used |= (uint32_t)(counts[engine] != before) << engine;
	}
	return used;
}

START_TEST(peers_share_no_engine_while_there_are_enough)
{
	uint32_t pool = gpu_info.sdma_peer_engines ? gpu_info.sdma_peer_engines
						   : gpu_info.sdma_host_engines;
	uint8_t *src = rig_alloc(DEVICE, SIZE, 1);
	uint64_t counts[16] = { 0 };
	uint32_t taken = 0;

	rig_need_links();
	if (count < 3)
		harness_skip("it needs three GPUs");
	for (int i = 1; i < count && i <= (int)pool; i++) {
		uint8_t *dst = rig_alloc_on(devices[i], DEVICE, SIZE, 2);
		uint32_t used;

		engines_used(counts);
		OK(kfdrt_copy(stream, dst, src, SIZE, KFDRT_COPY_SDMA));
		rig_sync(stream);
		used = engines_used(counts);
		ck_assert_uint_ne(used, 0);
		ck_assert_uint_eq(used & taken, 0);
		taken |= used;
	}
}

START_TEST(without_peer_engines_the_shader_copies_to_a_peer)
{
	uint8_t *src = rig_alloc(DEVICE, 2 * MIB, 1);
	uint8_t *dst = rig_alloc_on(devices[count - 1], DEVICE, 2 * MIB, 2);

	rig_need_links();
	if (count == 1 || !gpu_info.sdma_peer_engines)
		return;
	OK(kfdrt_set_option("sdma_exclude", "0xfffc"));
	rig_count();
	OK(kfdrt_copy(stream, dst, src, 2 * MIB, 0));
	ck_assert_uint_eq(rig_count().dispatches, 1);
	FAILS(kfdrt_copy(stream, dst, src, 2 * MIB, KFDRT_COPY_SDMA), -ENOSPC);
	rig_sync(stream);
	SAME(dst, rig_read(src, 2 * MIB), 2 * MIB);
}

START_TEST(an_indirect_copy_runs_on_the_streams_gpu)
{
	uint8_t *src = rig_alloc(DEVICE, SIZE, 1),
		*dst = rig_alloc_on(devices[count - 1], DEVICE, SIZE, 2);
	void **slot = (void **)rig_alloc(PINNED, sizeof(void *), 0);

	rig_need_links();
	*slot = src;
	OK(kfdrt_copy(stream, dst, slot, SIZE, KFDRT_COPY_INDIRECT_SRC));
	rig_sync(stream);
	SAME(dst, rig_alloc(PAGEABLE, SIZE, 1), SIZE);
}

void add_peer_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "peers");

	tcase_add_checked_fixture(tests, open_all, close_all);
	tcase_add_loop_test(tests, a_mixed_batch_is_one_dispatch_on_each_owner,
			    0, 2);
	tcase_add_loop_test(tests, data_goes_round_the_gpus_by_events, 0,
			    COUNT(engines));
	tcase_add_test(tests, an_indirect_copy_runs_on_the_streams_gpu);
	tcase_add_loop_test(tests, peer_copies_leave_the_host_engines_alone, 0,
			    2);
	tcase_add_test(tests, without_peer_engines_the_shader_copies_to_a_peer);
	if (harness_simulated())
		tcase_add_test(tests,
			       peers_share_no_engine_while_there_are_enough);
}
