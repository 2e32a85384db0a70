/* hipMemcpyBatchAsync(): its checks in their order, then what it copies. */
#include "support.h"

#include <stdlib.h>

#define ENTRIES 3
#define SIZE 1024

/* Entry i has a source of seed i + 1 and a destination of seed 0. */
struct call {
	void *dsts[ENTRIES], *srcs[ENTRIES];
	size_t sizes[ENTRIES];
	hipMemcpyAttributes attributes[ENTRIES + 1];
	size_t starts[ENTRIES + 1];
	size_t runs;
};

static struct call make_call(enum kind dst, enum kind src)
{
	struct call call = { .starts = { 0, 1, 2, 3 } };

	for (int i = 0; i < ENTRIES; i++) {
		call.dsts[i] = buffer(dst, SIZE, 0);
		call.srcs[i] = buffer(src, SIZE, i + 1);
		call.sizes[i] = SIZE;
	}
	for (int i = 0; i <= ENTRIES; i++)
		call.attributes[i].srcAccessOrder =
			hipMemcpySrcAccessOrderStream;
	return call;
}

static hipError_t submit(struct call *call, size_t *failed, hipStream_t on)
{
	return hipMemcpyBatchAsync(call->dsts, call->srcs, call->sizes, ENTRIES,
				   call->attributes, call->starts, call->runs,
				   failed, on);
}

/* Entry 0 is always a good one, and must not have been copied. */
static void expect_refusal(struct call call, hipError_t error, size_t index)
{
	size_t failed = UNTOUCHED;

	EXPECT(submit(&call, &failed, stream), error);
	ck_assert_uint_eq(failed, index);
	EXPECT(submit(&call, NULL, stream), error);
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(call.dsts[0], SIZE, 0));
}

static void expect_copied(const struct call *call)
{
	OK(hipStreamSynchronize(stream));
	for (int i = 0; i < ENTRIES; i++)
		ck_assert_msg(holds(call->dsts[i], SIZE, i + 1), "entry %d", i);
}

START_TEST(an_unknown_stream_comes_first)
{
	size_t failed = UNTOUCHED;
	hipStream_t destroyed;

	OK(hipStreamCreate(&destroyed));
	OK(hipStreamDestroy(destroyed));
	EXPECT(hipMemcpyBatchAsync(NULL, NULL, NULL, 0, NULL, NULL, 0, &failed,
				   UNKNOWN_STREAM),
	       hipErrorInvalidResourceHandle);
	EXPECT(hipMemcpyBatchAsync(NULL, NULL, NULL, 0, NULL, NULL, 0, &failed,
				   destroyed),
	       hipErrorInvalidResourceHandle);
	ck_assert_uint_eq(failed, UNTOUCHED);
}
END_TEST

START_TEST(bad_arrays_leave_the_index)
{
	struct call c = make_call(DEVICE, PINNED);
	size_t failed = UNTOUCHED;

	INVALID(hipMemcpyBatchAsync(NULL, c.srcs, c.sizes, ENTRIES, NULL, NULL,
				    0, &failed, stream));
	INVALID(hipMemcpyBatchAsync(c.dsts, NULL, c.sizes, ENTRIES, NULL, NULL,
				    0, &failed, stream));
	INVALID(hipMemcpyBatchAsync(c.dsts, c.srcs, NULL, ENTRIES, NULL, NULL,
				    0, &failed, stream));
	INVALID(hipMemcpyBatchAsync(c.dsts, c.srcs, c.sizes, 0, NULL, NULL, 0,
				    &failed, stream));
	INVALID(hipMemcpyBatchAsync(c.dsts, c.srcs, c.sizes,
				    KFDRT_MAX_ENTRIES + 1, NULL, NULL, 0,
				    &failed, stream));
	INVALID(hipMemcpyBatchAsync(c.dsts, c.srcs, c.sizes, ENTRIES, NULL,
				    c.starts, 1, &failed, stream));
	INVALID(hipMemcpyBatchAsync(c.dsts, c.srcs, c.sizes, ENTRIES,
				    c.attributes, NULL, 1, &failed, stream));
	ck_assert_uint_eq(failed, UNTOUCHED);
}
END_TEST

START_TEST(bad_indices_leave_the_index)
{
	static const size_t cases[][ENTRIES + 2] = {
		/* how many, then each */
		{ 1, 1 },	{ 4, 0, 1, 2, 3 }, { 2, 0, 0 },
		{ 3, 0, 2, 1 }, { 2, 0, ENTRIES },
	};
	struct call call = make_call(DEVICE, PINNED);

	call.sizes[1] = 0; /* a later check, which must not be reached */
	for (size_t i = 0; i < COUNT(cases); i++) {
		call.runs = cases[i][0];
		memcpy(call.starts, &cases[i][1], sizeof(call.starts));
		expect_refusal(call, hipErrorInvalidValue, UNTOUCHED);
	}
}
END_TEST

START_TEST(bad_attributes_leave_the_index)
{
	static const hipMemcpyAttributes cases[] = {
		{ .srcAccessOrder = 0 },
		{ .srcAccessOrder = 4 },
		{ .srcAccessOrder = 1,
		  .flags = hipMemcpyFlagExtOpSwap |
			   hipMemcpyFlagExtOpIndirectSrc },
		{ .srcAccessOrder = 1,
		  .flags = hipMemcpyFlagExtOpSwap |
			   hipMemcpyFlagExtOpIndirectDst },
	};
	struct call call = make_call(DEVICE, PINNED);

	call.sizes[1] = 0;
	call.runs = 2;
	for (size_t i = 0; i < COUNT(cases); i++) {
		call.attributes[1] = cases[i];
		expect_refusal(call, hipErrorInvalidValue, UNTOUCHED);
	}
}
END_TEST

START_TEST(an_empty_entry_is_named_before_a_null_one)
{
	struct call call = make_call(DEVICE, PINNED);

	call.srcs[1] = NULL;
	call.sizes[2] = 0;
	expect_refusal(call, hipErrorInvalidValue, 2);
}
END_TEST

/* The search takes several sizes at a time, and looks at their top bits. */
START_TEST(the_first_empty_entry_is_found_anywhere)
{
	void *pointers[35] = { 0 };
	size_t sizes[COUNT(pointers)];

	for (size_t empty = 0; empty < COUNT(sizes); empty++) {
		size_t failed = UNTOUCHED;

		for (size_t i = 0; i < COUNT(sizes); i++)
			sizes[i] = i == 17 ? SIZE_MAX : 1;
		sizes[empty] = sizes[COUNT(sizes) - 1] = 0;
		INVALID(hipMemcpyBatchAsync(pointers, pointers, sizes,
					    COUNT(sizes), NULL, NULL, 0,
					    &failed, stream));
		ck_assert_uint_eq(failed, empty);
	}
}
END_TEST

START_TEST(null_pointers_and_overruns_name_no_entry)
{
	const struct call good = make_call(DEVICE, _i);
	struct call call = good;

	call.dsts[1] = NULL;
	expect_refusal(call, hipErrorInvalidValue, SIZE_MAX);
	call = good;
	call.srcs[2] = NULL;
	expect_refusal(call, hipErrorInvalidValue, SIZE_MAX);
	call = good;
	call.dsts[1] = (char *)call.dsts[1] + 1;
	expect_refusal(call, hipErrorInvalidValue, SIZE_MAX);
	if (_i == PAGEABLE)
		return;
	call = good;
	call.srcs[2] = (char *)call.srcs[2] + 1;
	expect_refusal(call, hipErrorInvalidValue, SIZE_MAX);
	ck_assert_ptr_nonnull(strstr(kfdrt_hip_last_error(), "entry 2"));
}
END_TEST

START_TEST(indirect_operands_are_not_supported)
{
	struct call call = make_call(DEVICE, PINNED);

	call.runs = 2;
	call.attributes[1].flags = hipMemcpyFlagExtOpIndirectSrc;
	expect_refusal(call, hipErrorNotSupported, SIZE_MAX);
	call.attributes[1].flags = hipMemcpyFlagExtOpIndirectDst;
	expect_refusal(call, hipErrorNotSupported, SIZE_MAX);
	call.srcs[2] = (char *)call.srcs[2] + 1;
	expect_refusal(call, hipErrorInvalidValue, SIZE_MAX);
}
END_TEST

START_TEST(a_swap_needs_device_and_known_host_memory)
{
	static const enum kind pairs[][2] = {
		{ DEVICE, DEVICE },
		{ DEVICE, PAGEABLE },
		{ PAGEABLE, DEVICE },
		{ PINNED, REGISTERED },
	};

	for (size_t i = 0; i < COUNT(pairs); i++) {
		struct call call = make_call(pairs[i][0], pairs[i][1]);

		call.runs = 2;
		call.attributes[1].flags = hipMemcpyFlagExtOpSwap;
		expect_refusal(call, hipErrorNotSupported, SIZE_MAX);
	}
}
END_TEST

START_TEST(an_attribute_covers_its_run_alone)
{
	struct call call =
		_i ? make_call(DEVICE, PINNED) : make_call(REGISTERED, DEVICE);

	call.runs = 2;
	call.starts[1] = 2;
	call.attributes[0].flags = hipMemcpyFlagExtOpSwap;
	call.attributes[0].srcAccessOrder = hipMemcpySrcAccessOrderAny;
	OK(submit(&call, NULL, stream));
	expect_copied(&call);
	ck_assert(holds(call.srcs[0], SIZE, 0));
	ck_assert(holds(call.srcs[1], SIZE, 0));
	ck_assert(holds(call.srcs[2], SIZE, 3));
}
END_TEST

START_TEST(a_swap_takes_any_alignment)
{
	char *a = buffer(DEVICE, SIZE, 1), *b = buffer(PINNED, SIZE, 2);
	char old_a[SIZE], old_b[SIZE], new_a[SIZE];
	hipMemcpyAttributes swap = { .srcAccessOrder =
					     hipMemcpySrcAccessOrderStream,
				     .flags = hipMemcpyFlagExtOpSwap };

	read_back(old_a, a, SIZE);
	read_back(old_b, b, SIZE);
	OK(hipMemcpyBatchAsync((void *[]){ a + 1 }, (void *[]){ b + 6 },
			       (size_t[]){ 333 }, 1, &swap, (size_t[]){ 0 }, 1,
			       NULL, stream));
	OK(hipStreamSynchronize(stream));
	read_back(new_a, a, SIZE);
	ck_assert_mem_eq(new_a + 1, old_b + 6, 333);
	ck_assert_mem_eq(b + 6, old_a + 1, 333);
}
END_TEST

START_TEST(every_pair_of_kinds_is_copied)
{
	for (enum kind src = 0; src < KINDS; src++) {
		struct call call = make_call(_i, src);
		size_t failed = UNTOUCHED;

		OK(submit(&call, &failed, stream));
		ck_assert_uint_eq(failed, SIZE_MAX);
		expect_copied(&call);
	}
}
END_TEST

START_TEST(unused_attributes_hints_and_unknown_flags_are_ignored)
{
	struct call call = make_call(DEVICE, PINNED);

	call.attributes[0] = (hipMemcpyAttributes){ 0 };
	call.starts[0] = 99;
	OK(submit(&call, NULL, stream));
	expect_copied(&call);

	call = make_call(DEVICE, PINNED);
	call.runs = 1;
	call.attributes[0].srcLocHint = (hipMemLocation){ 77, -77 };
	call.attributes[0].dstLocHint =
		(hipMemLocation){ hipMemLocationTypeDevice, 9999 };
	call.attributes[0].flags = 0xfffff0ff;
	OK(submit(&call, NULL, stream));
	expect_copied(&call);
}
END_TEST

START_TEST(a_source_is_read_in_stream_order)
{
	struct call call = make_call(DEVICE, _i);

	call.runs = 1;
	stall(stream);
	OK(submit(&call, NULL, stream));
	harness_fill(call.srcs[1], SIZE, 9);
	ck_assert(holds(call.dsts[0], SIZE, 0));
	release();
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(call.dsts[1], SIZE, 9));
}
END_TEST

START_TEST(a_source_is_read_during_the_call)
{
	struct call call = make_call(DEVICE, _i);

	call.runs = 2;
	call.attributes[0].srcAccessOrder = hipMemcpySrcAccessOrderAny;
	call.attributes[1].srcAccessOrder =
		hipMemcpySrcAccessOrderDuringApiCall;
	stall(stream);
	OK(submit(&call, NULL, stream));
	for (int i = 1; i < ENTRIES; i++) {
		OK(hipMemcpy(call.srcs[i], buffer(PINNED, SIZE, 9), SIZE,
			     hipMemcpyDefault));
		ck_assert(holds(call.dsts[i], SIZE, 0));
	}
	release();
	expect_copied(&call);
}
END_TEST

START_TEST(prefer_ce_chooses_sdma)
{
	struct call call = make_call(DEVICE, DEVICE);
	struct kfdrt_counters before = counters();

	call.runs = 1;
	call.attributes[0].flags = hipMemcpyFlagExtPreferCE;
	OK(submit(&call, NULL, stream));
	OK(hipStreamSynchronize(stream));
	if (!getenv("KFDRT_ENGINE")) {
		ck_assert_uint_gt(counters().sdma_packets, before.sdma_packets);
		ck_assert_uint_eq(counters().dispatches, before.dispatches);
	}
	expect_copied(&call);
}
END_TEST

START_TEST(overlapping_entries_are_not_refused)
{
	struct call call = make_call(DEVICE, PINNED);

	call.dsts[2] = call.dsts[1];
	call.srcs[2] = call.srcs[1];
	OK(submit(&call, NULL, stream));
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(call.dsts[1], SIZE, 2));
}
END_TEST

START_TEST(entries_of_another_gpu_keep_the_streams_order)
{
	OK(hipSetDevice(device_count() - 1));

	struct call call = make_call(DEVICE, DEVICE);
	char *before = buffer(PINNED, SIZE, 9),
	     *after = buffer(PINNED, SIZE, 0);

	OK(hipSetDevice(0));
	stall(stream);
	OK(hipMemcpyAsync(call.srcs[0], before, SIZE, hipMemcpyDefault,
			  stream));
	OK(submit(&call, NULL, stream));
	OK(hipMemcpyAsync(after, call.dsts[0], SIZE, hipMemcpyDefault, stream));
	release();
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(after, SIZE, 9));
}
END_TEST

START_TEST(the_null_and_per_thread_streams_are_accepted)
{
	const hipStream_t handles[] = { NULL, hipStreamLegacy,
					hipStreamPerThread };

	for (size_t i = 0; i < COUNT(handles); i++) {
		struct call call = make_call(PINNED, DEVICE);

		OK(submit(&call, NULL, handles[i]));
		OK(hipStreamSynchronize(handles[i]));
		expect_copied(&call);
	}
}
END_TEST

START_TEST(a_warm_batch_is_one_dispatch_and_no_ioctl)
{
	struct call call = make_call(DEVICE, PINNED);

	ck_assert_int_eq(kfdrt_set_option("engine", "shader"), 0);
	OK(submit(&call, NULL, stream));
	OK(hipStreamSynchronize(stream));

	struct kfdrt_counters before = counters();

	OK(submit(&call, NULL, stream));
	ck_assert_uint_eq(counters().dispatches, before.dispatches + 1);
	ck_assert_uint_eq(counters().doorbells, before.doorbells + 1);
	ck_assert_uint_eq(counters().ioctls, before.ioctls);
	expect_copied(&call);
}
END_TEST

void add_batch_tests(Suite *suite)
{
	TCase *group = add_group(suite, "batch");

	tcase_add_test(group, an_unknown_stream_comes_first);
	tcase_add_test(group, bad_arrays_leave_the_index);
	tcase_add_test(group, bad_indices_leave_the_index);
	tcase_add_test(group, bad_attributes_leave_the_index);
	tcase_add_test(group, an_empty_entry_is_named_before_a_null_one);
	tcase_add_test(group, the_first_empty_entry_is_found_anywhere);
	tcase_add_loop_test(group, null_pointers_and_overruns_name_no_entry, 0,
			    KINDS);
	tcase_add_test(group, indirect_operands_are_not_supported);
	tcase_add_test(group, a_swap_needs_device_and_known_host_memory);
	tcase_add_loop_test(group, an_attribute_covers_its_run_alone, 0, 2);
	tcase_add_test(group, a_swap_takes_any_alignment);
	tcase_add_loop_test(group, every_pair_of_kinds_is_copied, 0, KINDS);
	tcase_add_test(group,
		       unused_attributes_hints_and_unknown_flags_are_ignored);
	tcase_add_loop_test(group, a_source_is_read_in_stream_order, PINNED,
			    KINDS);
	tcase_add_loop_test(group, a_source_is_read_during_the_call, 0, KINDS);
	tcase_add_test(group, prefer_ce_chooses_sdma);
	tcase_add_test(group, overlapping_entries_are_not_refused);
	tcase_add_test(group, entries_of_another_gpu_keep_the_streams_order);
	tcase_add_test(group, the_null_and_per_thread_streams_are_accepted);
	tcase_add_test(group, a_warm_batch_is_one_dispatch_and_no_ioctl);
}
