/* When sources are read, and how pageable and lazily registered memory
 * travels. */
#include "api/suites.h"

#define SIZE (300 * KIB)

static uint64_t pinning_calls(void)
{
	if (!harness_simulated())
		return 0;
	return harness_stat("userptr_allocs", HARNESS_ALL_GPUS) +
	       harness_stat("svm_calls", HARNESS_ALL_GPUS);
}

/* From another stream, while the first is stalled. */
static void overwrite(void *memory, size_t size)
{
	kfdrt_stream *other = rig_stream(0);

	OK(kfdrt_fill(other, memory, 0xee, 1, size, 0));
	rig_sync(other);
}

START_TEST(a_source_is_read_in_stream_order)
{
	uint8_t *src = rig_alloc(_i % KIND_COUNT, SIZE, 1),
		*dst = rig_alloc(DEVICE, SIZE, 2);
	uint32_t *flag = rig_stall(stream);

	OK(kfdrt_copy(stream, dst, src, SIZE, engines[_i / KIND_COUNT]));
	overwrite(src, SIZE);
	rig_release(flag);
	rig_sync(stream);
	SAME(dst, memset(rig_alloc(PAGEABLE, SIZE, 0), 0xee, SIZE), SIZE);
}

START_TEST(a_source_is_read_during_the_call)
{
	uint8_t *src = rig_alloc(_i % KIND_COUNT, SIZE, 1),
		*dst = rig_alloc(DEVICE, SIZE, 2);
	uint32_t *flag = rig_stall(stream);

	OK(kfdrt_copy(stream, dst, src, SIZE,
		      KFDRT_COPY_READ_IN_CALL | engines[_i / KIND_COUNT]));
	overwrite(src, SIZE);
	SAME(dst, rig_alloc(PAGEABLE, SIZE, 2), SIZE);
	rig_release(flag);
	rig_sync(stream);
	SAME(dst, rig_alloc(PAGEABLE, SIZE, 1), SIZE);
}

START_TEST(a_source_read_at_any_time_is_still_written_in_order)
{
	size_t size = _i < KIND_COUNT ? SIZE : 1000;
	uint8_t *src = rig_alloc(_i % KIND_COUNT, size, 1),
		*dst = rig_alloc(DEVICE, size, 2);
	uint32_t *flag = rig_stall(stream);

	rig_add(stream, dst, size, 1);
	OK(kfdrt_copy(stream, dst, src, size, KFDRT_COPY_READ_ANY_TIME));
	rig_release(flag);
	rig_sync(stream);
	SAME(dst, rig_alloc(PAGEABLE, size, 1), size);
}

START_TEST(a_source_past_the_cap_is_read_by_waiting)
{
	uint8_t *src = rig_alloc(PAGEABLE, 3 * MIB, 1),
		*dst = rig_alloc(DEVICE, 3 * MIB, 2);
	kfdrt_stream *impatient = rig_stream(KFDRT_STREAM_NONBLOCK);
	uint32_t *flag = rig_stall(impatient);

	OK(kfdrt_set_option("pending_cap", "1M"));
	FAILS(kfdrt_copy(impatient, dst, src, 3 * MIB, KFDRT_COPY_READ_IN_CALL),
	      -EAGAIN);
	rig_release(flag);
	OK(kfdrt_copy(stream, dst, src, 3 * MIB, KFDRT_COPY_READ_IN_CALL));
	OK(kfdrt_stream_wait(stream, 0));
	SAME(dst, src, 3 * MIB);
}

START_TEST(pageable_copies_return_behind_a_stalled_stream)
{
	const size_t size = 9 * MIB + 5;
	uint8_t *src = rig_alloc(PAGEABLE, size, 1),
		*back = rig_alloc(PAGEABLE, size, 2);
	uint8_t *device = rig_alloc(DEVICE, size, 3);
	uint32_t *flag = rig_stall(stream);

	OK(kfdrt_copy(stream, device, src, size, engines[_i]));
	OK(kfdrt_copy(stream, back, device, size, engines[_i]));
	FAILS(kfdrt_stream_wait(stream, MILLISECOND), -ETIMEDOUT);
	SAME(back, rig_alloc(PAGEABLE, size, 2), size);
	rig_release(flag);
	rig_sync(stream);
	SAME(back, src, size);
}

/* Many copies of 164 to 202 KiB, both ways, all queued before any may run. */
START_TEST(laghos_shape_pins_nothing_and_holds_little)
{
	const size_t cell = 202 * KIB, cells = 8, size = cell * cells;
	size_t copies = rig_full_size() ? 12552 : 200;
	uint8_t *host = rig_alloc(PAGEABLE, size, 1),
		*back = rig_alloc(PAGEABLE, size, 2);
	uint8_t *device = rig_alloc(DEVICE, size, 3),
		*expected = rig_read(back, size);
	uint64_t pins = pinning_calls(), seed = 1;
	uint32_t *flag;

	/* Far less than the copies add up to. */
	OK(kfdrt_set_option("pending_cap", "24M"));
	stream = rig_stream(KFDRT_STREAM_NONBLOCK);
	flag = rig_stall(stream);
	for (size_t i = 0; i < copies / 2; i++) {
		size_t bytes = 164 * KIB + harness_random(&seed) % (38 * KIB);
		size_t at = i % cells * cell;

		OK(kfdrt_copy(stream, device + at, host + at, bytes,
			      engines[_i]));
		OK(kfdrt_copy(stream, back + at, device + at, bytes,
			      engines[_i]));
		memcpy(expected + at, host + at, bytes);
	}
	rig_release(flag);
	rig_sync(stream);
	ck_assert_uint_eq(pinning_calls(), pins);
	SAME(back, expected, size);
}

START_TEST(an_apu_with_xnack_needs_no_staging)
{
	uint8_t *src = rig_alloc(PAGEABLE, SIZE, 1),
		*dst = rig_alloc(DEVICE, SIZE, 2);

	rig_count();
	OK(kfdrt_copy(stream, dst, src, SIZE, KFDRT_COPY_SHADER));
	rig_sync(stream);
	ck_assert_uint_eq(rig_count().staged_bytes,
			  rig_copies_in_place() ? 0 : SIZE);
	SAME(dst, src, SIZE);
}

START_TEST(a_large_pageable_entry_is_pinned_for_its_copy_only)
{
	const size_t size = 33 * MIB;
	uint8_t *src = rig_alloc(PAGEABLE, size, 1);
	void *dst;

	OK(kfdrt_alloc_device(gpu, size, 0, &dst));
	rig_count();
	OK(kfdrt_copy(stream, dst, src, size, KFDRT_COPY_SHADER));
	rig_sync(stream);
	ck_assert_uint_eq(rig_count().staged_bytes,
			  gpu_info.flags & KFDRT_DEVICE_XNACK &&
					  !rig_copies_in_place()
				  ? size
				  : 0);
	if (harness_simulated())
		ck_assert_uint_eq(
			harness_stat("live_userptr_bytes", HARNESS_ALL_GPUS),
			0);
	SAME(dst, src, size);
}

START_TEST(a_stalled_stream_pins_nothing)
{
	const size_t size = 32 * MIB;
	uint8_t *src = rig_alloc(PAGEABLE, size, 1);
	uint32_t *flag = rig_stall(stream);
	uint64_t pins = pinning_calls();
	void *dst;

	OK(kfdrt_alloc_device(gpu, size, 0, &dst));
	rig_count();
	for (int i = 0; i < 2; i++)
		OK(kfdrt_copy(stream, dst, src, size, KFDRT_COPY_SDMA));
	FAILS(kfdrt_stream_wait(stream, MILLISECOND), -ETIMEDOUT);
	ck_assert_uint_eq(pinning_calls(), pins);
	rig_release(flag);
	rig_sync(stream);
	ck_assert_uint_eq(rig_count().staged_bytes,
			  gpu_info.flags & KFDRT_DEVICE_XNACK ? 2 * size : 0);
}

START_TEST(a_lazy_batch_runs_in_waves_within_its_budget)
{
	const size_t block = 4 * KIB, size = 2 * MIB;
	uint8_t *lazy = rig_alloc(LAZY, size, 1),
		*device = rig_alloc(DEVICE, size, 2);
	uint8_t *expected = rig_alloc(PAGEABLE, size, 0);
	uint32_t *order = rig_shuffle(size / block, 3);
	struct kfdrt_copy copies[512];
	struct kfdrt_pointer_info info;
	uint64_t pins = pinning_calls();

	for (size_t i = 0; i < COUNT(copies); i++) {
		copies[i] = (struct kfdrt_copy){ device + i * block,
						 lazy + order[i] * block, block,
						 0, 0 };
		memcpy(expected + i * block, copies[i].src, block);
	}
	OK(kfdrt_copy_batch(stream, copies, COUNT(copies), engines[_i], NULL));
	rig_sync(stream);
	OK(kfdrt_pointer_info(lazy, &info, sizeof(info)));
	ck_assert_uint_gt(info.mapped_bytes, 0);
	ck_assert_uint_le(info.mapped_bytes, 128 * KIB);
	/* 33 pieces, each mapped once in at most three parts. */
	ck_assert_uint_le(pinning_calls() - pins, 3 * 33);
	SAME(device, expected, size);
}

START_TEST(unregistering_waits_only_for_work_on_the_range)
{
	uint8_t *used = rig_alloc(REGISTERED, SIZE, 1),
		*unused = rig_alloc(REGISTERED, SIZE, 2);
	uint8_t *device = rig_alloc(DEVICE, SIZE, 3),
		*expected = rig_read(device, SIZE);
	uint32_t *flag = (uint32_t *)rig_alloc(PINNED, 4, 0);
	struct kfdrt_copy refused[] = { { unused, device, 8, 0, 0 },
					{ NULL, device, 8, 0, 0 } };

	*flag = 0;
	OK(kfdrt_stream_wait_value(stream, flag, 4, KFDRT_WAIT_EQUAL, 1,
				   UINT64_MAX));
	OK(kfdrt_copy(stream, used, device, SIZE, 0));
	FAILS(kfdrt_copy_batch(stream, refused, 2, 0, NULL), -EINVAL);
	OK(kfdrt_unregister(unused));
	rig_release(flag);
	OK(kfdrt_unregister(used));
	SAME(used, expected, SIZE);
}

void add_source_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "sources");

	tcase_add_loop_test(tests, a_source_is_read_in_stream_order, 0,
			    KIND_COUNT * COUNT(engines));
	tcase_add_loop_test(tests, a_source_is_read_during_the_call, 0,
			    KIND_COUNT * COUNT(engines));
	tcase_add_loop_test(tests,
			    a_source_read_at_any_time_is_still_written_in_order,
			    0, 2 * KIND_COUNT);
	tcase_add_test(tests, a_source_past_the_cap_is_read_by_waiting);
	tcase_add_loop_test(tests,
			    pageable_copies_return_behind_a_stalled_stream, 0,
			    COUNT(engines));
	tcase_add_loop_test(tests, laghos_shape_pins_nothing_and_holds_little,
			    0, COUNT(engines));
	tcase_add_test(tests, an_apu_with_xnack_needs_no_staging);
	tcase_add_test(tests, a_stalled_stream_pins_nothing);
	tcase_add_test(tests,
		       a_large_pageable_entry_is_pinned_for_its_copy_only);
	tcase_add_loop_test(tests, a_lazy_batch_runs_in_waves_within_its_budget,
			    0, GPU_ENGINES);
	tcase_add_test(tests, unregistering_waits_only_for_work_on_the_range);
}
