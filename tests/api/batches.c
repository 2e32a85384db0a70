/* Linear batches: their bytes, and what they cost in packets and system
 * calls. */
#include "api/heap.h"
#include "api/suites.h"

#include <unistd.h>

struct batch {
	struct kfdrt_copy *copies;
	size_t count, size;
	uint8_t *dst, *expected;
};

/* Entries of 1 to @largest bytes at any alignment, with canaries between. */
static struct batch shuffled_batch(enum kind to, enum kind from, uint32_t count,
				   size_t largest)
{
	/* A wait that sleeps rings a doorbell for its interrupt, which the
	 * simulator might only count as part of the batch. */
	OK(kfdrt_set_option("polling", "on"));

	size_t cell = largest + 17, size = count * cell;
	struct batch batch = { (void *)rig_alloc(
				       PAGEABLE,
				       count * sizeof(struct kfdrt_copy), 0),
			       count, size, rig_alloc(to, size, 1),
			       rig_alloc(PAGEABLE, size, 1) };
	uint8_t *src = rig_alloc(from, size, 2),
		*source = rig_alloc(PAGEABLE, size, 2);
	uint32_t *dsts = rig_shuffle(count, 3), *srcs = rig_shuffle(count, 4);
	uint64_t seed = count;

	for (uint32_t i = 0; i < count; i++) {
		size_t bytes =
			1 + harness_random(&seed) % largest / (1 + i % 7 * 9);
		size_t dst_at = dsts[i] * cell + harness_random(&seed) % 16;
		size_t src_at = srcs[i] * cell + harness_random(&seed) % 16;

		batch.copies[i] =
			(struct kfdrt_copy){ batch.dst + dst_at, src + src_at,
					     bytes, 0, 0 };
		memcpy(batch.expected + dst_at, source + src_at, bytes);
	}
	OK(kfdrt_set_option("polling", "off"));
	return batch;
}

static void check_batch(const struct batch *batch)
{
	rig_sync(stream);
	SAME(batch->dst, batch->expected, batch->size);
}

/* The library's counts, checked against the simulator's where those are
 * exact. */
static struct kfdrt_counters submit_counted(const struct batch *batch,
					    uint32_t flags)
{
	const char *const names[] = { "doorbells", "dispatches",
				      "sdma_copies" };
	uint64_t before[COUNT(names)] = { 0 };
	struct kfdrt_counters counts;
	kfdrt_stream *spinning = rig_stream(KFDRT_STREAM_SPIN);

	for (size_t i = 0; harness_simulated() && i < COUNT(names); i++)
		before[i] = harness_stat(names[i], HARNESS_ALL_GPUS);
	rig_count();
	OK(kfdrt_copy_batch(spinning, batch->copies, batch->count, flags,
			    NULL));
	while (kfdrt_stream_wait(spinning, 0) == -ETIMEDOUT)
		usleep(200);
	counts = rig_count();
	if (harness_simulated()) {
		ck_assert_uint_le(harness_stat(names[0], HARNESS_ALL_GPUS) -
					  before[0],
				  counts.doorbells);
		ck_assert_uint_eq(harness_stat(names[1], HARNESS_ALL_GPUS) -
					  before[1],
				  counts.dispatches);
		ck_assert_uint_eq(harness_stat(names[2], HARNESS_ALL_GPUS) -
					  before[2],
				  counts.sdma_packets);
	}
	check_batch(batch);
	return counts;
}

static const uint32_t entry_counts[] = { 1, 2, 8192, 8193, 65536, 1000000 };

START_TEST(shader_batch_is_one_dispatch_and_one_doorbell)
{
	uint32_t count = entry_counts[_i];
	struct batch batch =
		shuffled_batch(DEVICE, PINNED, count, count > 65536 ? 15 : 300);
	struct kfdrt_counters counts =
		submit_counted(&batch, KFDRT_COPY_SHADER);

	ck_assert_uint_eq(counts.dispatches, 1);
	ck_assert_uint_eq(counts.doorbells, 1);
	ck_assert_uint_eq(counts.sdma_packets, 0);
}

START_TEST(sdma_batch_that_fits_the_ring_is_one_doorbell)
{
	uint32_t count = entry_counts[_i];
	struct batch batch =
		shuffled_batch(PINNED, DEVICE, count, count > 65536 ? 15 : 300);
	struct kfdrt_counters counts = submit_counted(&batch, KFDRT_COPY_SDMA);

	ck_assert_uint_eq(counts.dispatches, 0);
	ck_assert_uint_eq(counts.sdma_packets, count);
	if (count <= 65536)
		ck_assert_uint_eq(counts.doorbells, 1);
}

/* Only a profile that asks for it lets one direction take both engines. */
START_TEST(large_sdma_batch_is_one_doorbell_on_each_engine)
{
	if (_i)
		rig_reopen_with_profile("sdma_engines = 2");

	struct batch batch = shuffled_batch(DEVICE, PINNED, 14, 6 * MIB);

	for (size_t i = 0; i < batch.count; i++)
		batch.copies[i].flags = KFDRT_COPY_SDMA;
	ck_assert_uint_eq(submit_counted(&batch, 0).doorbells, 1 + _i);
}

static void add_engine_bytes(void *bytes, const struct kfdrt_step *step)
{
	ck_assert(step->sdma_engine == 0 || step->sdma_engine == 1);
	((uint64_t *)bytes)[step->sdma_engine] += step->bytes;
}

/* The two directions are two batches, or one. */
START_TEST(uploads_and_downloads_have_an_sdma_engine_each)
{
	const size_t up = 9 * MIB, down = 8 * MIB;
	const struct kfdrt_copy copies[] = {
		{ rig_alloc(DEVICE, up, 1), rig_alloc(PINNED, up, 2), up, 0,
		  0 },
		{ rig_alloc(PINNED, down, 3), rig_alloc(DEVICE, down, 4), down,
		  0, 0 },
	};
	kfdrt_stream *timed = rig_stream(KFDRT_STREAM_TIMESTAMPS);
	uint64_t bytes[2] = { 0 };

	if (gpu_info.sdma_host_engines != 2)
		harness_skip("it needs two engines for host copies");
	for (int i = 0; i < 2; i += 1 + _i)
		OK(kfdrt_copy_batch(timed, &copies[i], 1 + _i, KFDRT_COPY_SDMA,
				    NULL));
	rig_sync(timed);
	OK(kfdrt_stream_read_times(timed, add_engine_bytes, bytes));
	ck_assert_uint_eq(bytes[1], up);
	ck_assert_uint_eq(bytes[0], down);
	HOLDS(copies[0].dst, 2, up);
	HOLDS(copies[1].dst, 4, down);
}

START_TEST(every_pair_of_kinds_copies)
{
	for (enum kind from = DEVICE; from < KIND_COUNT; from++) {
		struct batch batch = shuffled_batch(_i % KIND_COUNT,
						    rig_usable(from), 40, 9000);

		OK(kfdrt_copy_batch(stream, batch.copies, batch.count,
				    engines[_i / KIND_COUNT], NULL));
		check_batch(&batch);
	}
}

START_TEST(neighbours_merge)
{
	uint8_t *dst = rig_alloc(DEVICE, 100 * KIB, 1),
		*src = rig_alloc(PINNED, 100 * KIB, 2);
	void *dsts[100];
	const void *srcs[100];
	size_t sizes[100];

	for (size_t i = 0; i < COUNT(sizes); i++) {
		dsts[i] = dst + i * KIB;
		srcs[i] = src + i * KIB;
		sizes[i] = KIB;
	}
	rig_count();
	OK(kfdrt_copy_arrays(stream, dsts, srcs, sizes, COUNT(sizes),
			     KFDRT_COPY_SDMA | (_i ? KFDRT_COPY_CHAINED : 0),
			     NULL));
	ck_assert_uint_eq(rig_count().sdma_packets, 1);
	rig_sync(stream);
	SAME(dst, src, 100 * KIB);
}

/* Entries of one size, shuffled over @layers buffers at each end, which they go
 * through one after the other or, if @in_turn, go round. */
static const struct equal_shape {
	size_t size, cell;
	uint32_t layers;
	bool in_turn;
	uint32_t other_every; /* every so many is shorter and unaligned */
} equal_shapes[] = {
	{ 64, 64, 1, false, 0 },   { 4096, 4096, 1, false, 0 },
	{ 100, 101, 1, false, 0 }, { 256, 512, 10, false, 0 },
	{ 256, 256, 10, true, 0 }, { 48, 64, 1, false, 37 },
	{ 48, 64, 5, true, 9 },	   { 48, 64, 1, false, 7 },
};

#define EQUAL_ENTRIES 630

static int submit_as(bool arrays, const struct kfdrt_copy *copies,
		     uint32_t flags, size_t *bad)
{
	void *dsts[EQUAL_ENTRIES];
	const void *srcs[EQUAL_ENTRIES];
	size_t sizes[EQUAL_ENTRIES];

	if (!arrays)
		return kfdrt_copy_batch(stream, copies, EQUAL_ENTRIES, flags,
					bad);
	for (size_t i = 0; i < EQUAL_ENTRIES; i++) {
		dsts[i] = copies[i].dst;
		srcs[i] = copies[i].src;
		sizes[i] = copies[i].size;
	}
	return kfdrt_copy_arrays(stream, dsts, srcs, sizes, EQUAL_ENTRIES,
				 flags, bad);
}

START_TEST(entries_of_one_size_copy_exactly)
{
	const struct equal_shape *shape = &equal_shapes[_i / 2];
	uint32_t each = EQUAL_ENTRIES / shape->layers;
	uint32_t *to = rig_shuffle(each, 1), *from = rig_shuffle(each, 2);
	size_t size = each * shape->cell;
	struct kfdrt_copy copies[EQUAL_ENTRIES];
	uint8_t *dsts[10], *expected[10];

	for (int engine = 0; engine < GPU_ENGINES; engine++) {
		for (uint32_t layer = 0; layer < shape->layers; layer++) {
			uint8_t *src = rig_alloc(PINNED, size, 20 + layer);

			dsts[layer] = rig_alloc(DEVICE, size, layer);
			expected[layer] = rig_alloc(PAGEABLE, size, layer);
			for (uint32_t k = 0; k < each; k++) {
				uint32_t i = shape->in_turn
						     ? k * shape->layers + layer
						     : layer * each + k;
				size_t less = shape->other_every &&
					      i % shape->other_every == 0;
				size_t at = to[k] * shape->cell + less;

				copies[i] = (struct kfdrt_copy){
					dsts[layer] + at,
					src + from[k] * shape->cell,
					shape->size - 3 * less, 0, 0
				};
				memcpy(expected[layer] + at, copies[i].src,
				       copies[i].size);
			}
		}
		rig_count();
		OK(submit_as(_i % 2, copies, engines[engine], NULL));
		ck_assert_uint_eq(rig_count().dispatches, !engine);
		rig_sync(stream);
		for (uint32_t layer = 0; layer < shape->layers; layer++)
			SAME(dsts[layer], expected[layer], size);
	}
}

/* So long a table is written past the cache. The first @_i entries have
 * another size, which moves where that begins within a cache line. */
START_TEST(thousands_of_one_size_copy_exactly)
{
	const uint32_t count = 9001, cell = 16;
	uint8_t *dst = rig_alloc(DEVICE, (size_t)count * cell, 1);
	uint8_t *src = rig_alloc(PINNED, (size_t)count * cell, 2);
	uint8_t *expected = rig_alloc(PAGEABLE, (size_t)count * cell, 1);
	struct kfdrt_copy *copies =
		(void *)rig_alloc(PAGEABLE, count * sizeof(*copies), 0);
	uint32_t *from = rig_shuffle(count, 3);

	for (size_t i = 0; i < count; i++) {
		size_t size = cell - (i < (size_t)_i || i == 4106 || i == 8900);

		copies[i] = (struct kfdrt_copy){ dst + i * cell,
						 src + (size_t)from[i] * cell,
						 size, 0, 0 };
		memcpy(expected + i * cell, copies[i].src, size);
	}
	OK(kfdrt_copy_batch(stream, copies, count, KFDRT_COPY_SHADER, NULL));
	rig_sync(stream);
	SAME(dst, expected, (size_t)count * cell);
}

/* Such entries are checked several at a time, so try each place in a group. */
START_TEST(one_bad_entry_among_equal_ones_is_named)
{
	const size_t cell = 48, size = EQUAL_ENTRIES * cell;
	uint8_t *dst = rig_alloc(DEVICE, size, 1),
		*src = rig_alloc(DEVICE, size, 2);
	uint32_t *from = rig_shuffle(EQUAL_ENTRIES, 3);
	struct kfdrt_copy copies[EQUAL_ENTRIES];
	bool arrays = _i % 2;

	for (size_t i = 0; i < EQUAL_ENTRIES; i++)
		copies[i] =
			(struct kfdrt_copy){ dst + i * cell,
					     src + from[i] * cell, cell, 0, 0 };
	for (size_t i = 0; i < EQUAL_ENTRIES; i += i < 12 || i > 615 ? 1 : 43) {
		const struct kfdrt_copy good = copies[i];
		const struct kfdrt_copy wrong[] = {
			{ dst + size - cell + 16, good.src, cell, 0, 0 },
			{ good.dst, src + size - cell + 16, cell, 0, 0 },
			{ dst + size - cell + 1, good.src, cell, 0, 0 },
			{ NULL, good.src, cell, 0, 0 },
			{ good.dst, NULL, cell, 0, 0 },
			{ (void *)-(uintptr_t)16, good.src, cell, 0, 0 },
			{ good.dst, good.src, cell + ((size_t)1 << 32), 0, 0 },
			/* Arrays have neither of these fields. */
			{ good.dst, good.src, cell, 1u << 23, 0 },
			{ good.dst, good.src, cell, 0, 1 },
		};

		for (size_t k = 0; k < COUNT(wrong) - (arrays ? 2 : 0); k++) {
			size_t bad;

			copies[i] = wrong[k];
			REFUSED(submit_as(arrays, copies, engines[_i / 2],
					  &bad));
			FAILS((int)bad, (int)i);
		}
		copies[i] = good;
	}
	rig_sync(stream);
	HOLDS(dst, 1, size);
}

/* Without a large BAR the table takes an upload, which more bytes must
 * repay. */
START_TEST(many_waves_do_not_read_a_small_table_over_pcie)
{
	if (!harness_simulated() || gpu_info.flags & KFDRT_DEVICE_INTEGRATED)
		harness_skip("it needs a simulated GPU with a PCIe link");

	size_t half = gpu_info.flags & KFDRT_DEVICE_LARGE_BAR ? MIB : 16 * MIB;
	uint8_t *dst = rig_alloc(DEVICE, 2 * half, 1);
	uint8_t *src = rig_alloc(DEVICE, 2 * half, 2);
	const struct kfdrt_copy copies[] = {
		{ dst + half, src + half, half, 0, 0 },
		{ dst, src, half, 0, 0 },
	};
	uint64_t before = harness_stat("pcie_read_bytes", HARNESS_ALL_GPUS);

	OK(kfdrt_copy_batch(stream, copies, COUNT(copies), KFDRT_COPY_SHADER,
			    NULL));
	rig_sync(stream);
	ck_assert_uint_lt(harness_stat("pcie_read_bytes", HARNESS_ALL_GPUS) -
				  before,
			  KIB);
	HOLDS(dst, 2, 2 * half);
}

START_TEST(warm_submission_makes_no_ioctl_malloc_or_thread)
{
	struct batch batch = shuffled_batch(DEVICE, PINNED, 4096, 300);
	struct kfdrt_counters counts;
	uint64_t calls;

	stream = rig_stream(0);
	OK(kfdrt_stream_warm(stream, batch.count));
	for (int round = 0; round < 8; round++) {
		rig_count();
		calls = heap_calls();
		OK(kfdrt_copy_batch(stream, batch.copies, batch.count,
				    engines[_i], NULL));
		for (int i = 0; i < 50; i++)
			OK(kfdrt_copy(stream, batch.copies[i].dst,
				      batch.copies[i].src, batch.copies[i].size,
				      engines[i % 2]));
		counts = rig_count();
		ck_assert_uint_eq(heap_calls(), calls);
		ck_assert_uint_eq(counts.ioctls, 0);
		ck_assert_uint_eq(counts.threads, 0);
		rig_sync(stream);
	}
	check_batch(&batch);
}

START_TEST(a_repeated_load_warms_a_stream_by_itself)
{
	struct batch batch = shuffled_batch(DEVICE, PINNED, 20000, 30);

	for (int round = 0; round < 4; round++) {
		uint64_t calls = heap_calls();

		rig_count();
		OK(kfdrt_copy_batch(stream, batch.copies, batch.count,
				    engines[_i], NULL));
		if (round)
			ck_assert_uint_eq(
				rig_count().ioctls + heap_calls() - calls, 0);
		rig_sync(stream);
	}
}

START_TEST(swaps_exchange_any_kinds)
{
	const size_t size = 8 * KIB;
	uint8_t *device = rig_alloc(DEVICE, size, 1),
		*other = rig_alloc(_i % KIND_COUNT, size, 2);
	uint8_t *first = rig_read(device, size),
		*second = rig_read(other, size);
	uint8_t *was = rig_read(device, size);
	struct kfdrt_copy swaps[] = { { device, other, 4 * KIB, 0, 0 },
				      { other + 5001, device + 5002, 777, 0,
					0 } };

	OK(kfdrt_copy_batch(stream, swaps, 2,
			    KFDRT_COPY_SWAP | engines[_i / KIND_COUNT], NULL));
	rig_sync(stream);
	memcpy(first, second, 4 * KIB);
	memcpy(first + 5002, second + 5001, 777);
	memcpy(second, was, 4 * KIB);
	memcpy(second + 5001, was + 5002, 777);
	SAME(device, first, size);
	SAME(other, second, size);
}

START_TEST(indirect_operands_are_read_when_the_copy_runs)
{
	const size_t size = _i ? 3 * MIB : 1000;
	uint8_t *device = rig_alloc(DEVICE, size, 1),
		*pinned = rig_alloc(PINNED, size, 2);
	uint8_t *pageable = rig_alloc(PAGEABLE, size, 3);
	void **slots = (void **)rig_alloc(PINNED, 2 * sizeof(void *), 4);

	OK(kfdrt_stream_write_value(stream, &slots[0], 8, (uintptr_t)device));
	OK(kfdrt_stream_write_value(stream, &slots[1], 8, (uintptr_t)pinned));
	OK(kfdrt_copy(stream, &slots[0], &slots[1], size,
		      KFDRT_COPY_INDIRECT_DST | KFDRT_COPY_INDIRECT_SRC |
			      KFDRT_COPY_SDMA));
	OK(kfdrt_copy(stream, pageable, &slots[0], size,
		      KFDRT_COPY_INDIRECT_SRC));
	rig_sync(stream);
	SAME(device, pinned, size);
	SAME(pageable, pinned, size);
}

START_TEST(fills_repeat_their_pattern)
{
	const uint64_t pattern = 0x8877665544332211;
	const size_t size = 40 * KIB;
	uint8_t *memory = rig_alloc(_i % KIND_COUNT, size, 1),
		*expected = rig_read(memory, size);

	for (size_t width = 1, at = 0; width <= 8; width *= 2) {
		for (size_t skew = 0; skew < 2; skew++, at += 5000) {
			OK(kfdrt_fill(stream, memory + at + skew, pattern,
				      width, 4104, engines[_i / KIND_COUNT]));
			for (size_t i = 0; i < 4104; i++)
				expected[at + skew + i] =
					pattern >> 8 * (i % width);
		}
	}
	rig_sync(stream);
	SAME(memory, expected, size);
}

START_TEST(small_copy_on_an_idle_apu_needs_no_gpu)
{
	uint8_t *dst = rig_alloc(DEVICE, 64, 1),
		*src = rig_alloc(PINNED, 64, 2);
	bool integrated = gpu_info.flags & KFDRT_DEVICE_INTEGRATED;
	struct kfdrt_counters counts;

	rig_count();
	OK(kfdrt_copy(stream, dst, src, 64, 0));
	counts = rig_count();
	ck_assert_uint_eq(counts.cpu_copies, integrated);
	ck_assert_uint_eq(counts.dispatches, !integrated);
	ck_assert_uint_eq(counts.threads, 0);
	rig_sync(stream);
	SAME(dst, src, 64);
}

void add_batch_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "batches");

	tcase_add_loop_test(tests,
			    shader_batch_is_one_dispatch_and_one_doorbell, 0,
			    COUNT(entry_counts));
	tcase_add_loop_test(tests,
			    sdma_batch_that_fits_the_ring_is_one_doorbell, 0,
			    COUNT(entry_counts));
	tcase_add_loop_test(
		tests, large_sdma_batch_is_one_doorbell_on_each_engine, 0, 2);
	tcase_add_loop_test(
		tests, uploads_and_downloads_have_an_sdma_engine_each, 0, 2);
	tcase_add_loop_test(tests, every_pair_of_kinds_copies, 0,
			    KIND_COUNT * COUNT(engines));
	tcase_add_loop_test(tests, neighbours_merge, 0, 2);
	tcase_add_loop_test(tests, entries_of_one_size_copy_exactly, 0,
			    2 * COUNT(equal_shapes));
	tcase_add_test(tests, many_waves_do_not_read_a_small_table_over_pcie);
	tcase_add_loop_test(tests, thousands_of_one_size_copy_exactly, 0, 8);
	tcase_add_loop_test(tests, one_bad_entry_among_equal_ones_is_named, 0,
			    2 * GPU_ENGINES);
	tcase_add_loop_test(tests,
			    warm_submission_makes_no_ioctl_malloc_or_thread, 0,
			    COUNT(engines));
	tcase_add_loop_test(tests, a_repeated_load_warms_a_stream_by_itself, 0,
			    GPU_ENGINES);
	tcase_add_loop_test(tests, swaps_exchange_any_kinds, 0,
			    KIND_COUNT * COUNT(engines));
	tcase_add_loop_test(
		tests, indirect_operands_are_read_when_the_copy_runs, 0, 2);
	tcase_add_loop_test(tests, fills_repeat_their_pattern, 0,
			    KIND_COUNT * GPU_ENGINES);
	tcase_add_test(tests, small_copy_on_an_idle_apu_needs_no_gpu);
}
