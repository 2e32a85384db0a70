/* hipMemcpy3DBatchAsync(), with pointers and with arrays. */
#include "support.h"

#define SIDE 8
#define SIZE ((size_t)SIDE * SIDE * SIDE)

static hipMemcpy3DOperand at(void *pointer, size_t row, size_t rows)
{
	return (hipMemcpy3DOperand){ .type = hipMemcpyOperandTypePointer,
				     .op.ptr = { .ptr = pointer,
						 .rowLength = row,
						 .layerHeight = rows } };
}

static hipMemcpy3DOperand in(hipArray_t array, size_t x, size_t y, size_t z)
{
	return (hipMemcpy3DOperand){ .type = hipMemcpyOperandTypeArray,
				     .op.array = { array, { x, y, z } } };
}

static hipMemcpy3DBatchOp op(hipMemcpy3DOperand dst, hipMemcpy3DOperand src,
			     size_t width, size_t height, size_t depth)
{
	return (hipMemcpy3DBatchOp){ src,
				     dst,
				     { width, height, depth },
				     hipMemcpySrcAccessOrderStream,
				     0 };
}

static hipMemcpy3DBatchOp whole(void *dst, void *src)
{
	return op(at(dst, 0, 0), at(src, 0, 0), SIDE, SIDE, SIDE);
}

static hipArray_t make_array(int bits, size_t width, size_t height,
			     size_t depth)
{
	hipChannelFormatDesc format = hipCreateChannelDesc(
		bits, 0, 0, 0, hipChannelFormatKindUnsigned);
	hipArray_t array;

	OK(hipMalloc3DArray(&array, &format,
			    make_hipExtent(width, height, depth), 0));
	return array;
}

static void run(hipMemcpy3DBatchOp *ops, size_t count)
{
	size_t failed = UNTOUCHED;

	OK(hipMemcpy3DBatchAsync(count, ops, &failed, 0, stream));
	ck_assert_uint_eq(failed, SIZE_MAX);
	OK(hipStreamSynchronize(stream));
}

/* Put @bad between good ops, none of which may run. */
static void expect_refusal(hipMemcpy3DBatchOp bad)
{
	char *dst = buffer(PINNED, 2 * SIZE, 0), *src = buffer(PINNED, SIZE, 1);
	hipMemcpy3DBatchOp ops[] = { whole(dst, src), bad,
				     whole(dst + SIZE, src) };
	size_t failed = UNTOUCHED;

	INVALID(hipMemcpy3DBatchAsync(COUNT(ops), ops, &failed, 0, stream));
	ck_assert_uint_eq(failed, 1);
	INVALID(hipMemcpy3DBatchAsync(COUNT(ops), ops, NULL, 0, stream));
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(dst, 2 * SIZE, 0));
}

START_TEST(bad_arguments_come_before_the_stream)
{
	hipMemcpy3DBatchOp one = whole(NULL, NULL);
	size_t failed[] = { UNTOUCHED, UNTOUCHED, UNTOUCHED, UNTOUCHED };

	INVALID(hipMemcpy3DBatchAsync(1, &one, &failed[0], 1, UNKNOWN_STREAM));
	INVALID(hipMemcpy3DBatchAsync(1, NULL, &failed[1], 0, UNKNOWN_STREAM));
	INVALID(hipMemcpy3DBatchAsync(0, &one, &failed[2], 0, UNKNOWN_STREAM));
	INVALID(hipMemcpy3DBatchAsync(0, &one, NULL, 0, stream));
	for (int i = 0; i < 3; i++)
		ck_assert_uint_eq(failed[i], SIZE_MAX);

	EXPECT(hipMemcpy3DBatchAsync(1, &one, &failed[3], 0, UNKNOWN_STREAM),
	       hipErrorInvalidResourceHandle);
	ck_assert_uint_eq(failed[3], UNTOUCHED);
}
END_TEST

START_TEST(a_bad_pointer_op_is_named)
{
	char *a = buffer(DEVICE, SIZE, 0), *b = buffer(DEVICE, SIZE, 0);
	hipMemcpy3DOperand good = at(a, 0, 0);
	const hipMemcpy3DBatchOp cases[] = {
		{ good, at(b, 0, 0), { 1, 1, 1 }, 0, 0 },
		{ good, at(b, 0, 0), { 1, 1, 1 }, 4, 0 },
		op(good, (hipMemcpy3DOperand){ .type = 3 }, 1, 1, 1),
		op(good, at(b, 0, 0), 0, 1, 1),
		op(good, at(b, 0, 0), 1, 0, 1),
		op(good, at(b, 0, 0), 1, 1, 0),
		op(good, at(NULL, 0, 0), 1, 1, 1),
		op(good, at(b, INT32_MAX, 0), 1, 1, 1),
		op(good, at(b, 3, 0), 4, 1, 1),
		op(good, at(b, 0, 3), 1, 4, 1),
		op(good, at(b, 0, 0), SIDE, SIDE, SIDE + 1),
		op(good, at(b, SIDE + 1, 0), SIDE, SIDE, SIDE),
		op(good, at(b + 1, 0, 0), SIDE, SIDE, SIDE),
		op(good, at(b, 2, SIZE_MAX), 1, 1, 2),
		op(good, at(b, 0, 0), 2, (size_t)1 << 32, (size_t)1 << 31),
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		hipMemcpy3DBatchOp mirrored = cases[i];

		mirrored.dst = cases[i].src;
		mirrored.src = cases[i].dst;
		expect_refusal(cases[i]);
		expect_refusal(mirrored);
	}
}
END_TEST

START_TEST(a_bad_array_op_is_named)
{
	hipArray_t words = make_array(32, 4, 4, 4),
		   bytes = make_array(8, 4, 4, 4);
	hipArray_t freed = make_array(8, 4, 4, 4);
	hipMemcpy3DOperand memory = at(buffer(PINNED, SIZE, 0), 0, 0);

	OK(hipFreeArray(freed));
	expect_refusal(op(in(words, 0, 0, 0), in(bytes, 0, 0, 0), 1, 1, 1));
	expect_refusal(op(in(NULL, 0, 0, 0), memory, 1, 1, 1));
	expect_refusal(op(memory, in(freed, 0, 0, 0), 1, 1, 1));
	expect_refusal(op(in(words, 1, 0, 0), memory, 4, 1, 1));
	expect_refusal(op(in(words, 0, 1, 0), memory, 1, 4, 1));
	expect_refusal(op(memory, in(words, 0, 0, 1), 1, 1, 4));
	expect_refusal(op(memory, in(words, SIZE_MAX / 4 + 1, 0, 0), 1, 1, 1));
}
END_TEST

/* The two faults are found by different layers. */
START_TEST(the_first_bad_op_is_named)
{
	char *a = buffer(DEVICE, SIZE, 0), *b = buffer(DEVICE, SIZE, 0);
	hipMemcpy3DBatchOp ops[] = { whole(a, b), whole(a + 1, b),
				     whole(NULL, b) };
	size_t failed = UNTOUCHED;

	INVALID(hipMemcpy3DBatchAsync(COUNT(ops), ops, &failed, 0, stream));
	ck_assert_uint_eq(failed, 1);
}
END_TEST

START_TEST(pitched_boxes_go_between_every_pair_of_kinds)
{
	for (enum kind kind = 0; kind < KINDS; kind++) {
		char *dst = buffer(_i, SIZE, 0), *src = buffer(kind, SIZE, 1);
		hipMemcpy3DBatchOp box =
			op(at(dst + 3, SIDE, SIDE), at(src + 1, 6, 0), 5, 3, 4);
		char expected[SIZE], source[SIZE], got[SIZE];

		box.flags = UINT32_MAX;
		box.src.op.ptr.locHint = (hipMemLocation){ 77, 77 };
		box.srcAccessOrder = 1 + kind % 3;
		run(&box, 1);

		harness_fill(expected, SIZE, 0);
		harness_fill(source, SIZE, 1);
		for (int z = 0; z < 4; z++)
			for (int y = 0; y < 3; y++)
				memcpy(&expected[3 + (z * SIDE + y) * SIDE],
				       &source[1 + (z * 3 + y) * 6], 5);
		read_back(got, dst, SIZE);
		ck_assert_mem_eq(got, expected, SIZE);
	}
}
END_TEST

START_TEST(arrays_count_elements_and_may_differ_in_extent)
{
	hipArray_t large = make_array(32, 9, 7, 5),
		   small = make_array(32, 4, 3, 3);
	uint32_t source[4][3][6], got[2][2][3] = { 0 };

	harness_fill(source, sizeof(source), 1);
	run((hipMemcpy3DBatchOp[]){ op(in(large, 2, 1, 1), at(source, 6, 3), 5,
				       3, 4) },
	    1);
	run((hipMemcpy3DBatchOp[]){ op(in(small, 1, 1, 0), in(large, 3, 2, 3),
				       3, 2, 2) },
	    1);
	run((hipMemcpy3DBatchOp[]){ op(at(got, 0, 0), in(small, 1, 1, 0), 3, 2,
				       2) },
	    1);
	for (int z = 0; z < 2; z++)
		for (int y = 0; y < 2; y++)
			ck_assert_mem_eq(got[z][y], &source[z + 2][y + 1][1],
					 sizeof(got[z][y]));
}
END_TEST

START_TEST(an_op_that_reads_an_earlier_destination_runs_after_it)
{
	hipArray_t array = make_array(8, SIDE, SIDE, SIDE);
	char *chain[] = { buffer(PAGEABLE, SIZE, 1), buffer(DEVICE, SIZE, 0),
			  buffer(DEVICE, SIZE, 0),   buffer(PAGEABLE, SIZE, 0),
			  buffer(PAGEABLE, SIZE, 0), buffer(PINNED, SIZE, 0) };
	hipMemcpy3DBatchOp ops[] = {
		whole(chain[1], chain[0]),
		whole(chain[2], chain[1]),
		whole(chain[3], chain[2]),
		whole(chain[4], chain[3]),
		op(in(array, 0, 0, 0), at(chain[4], 0, 0), SIDE, SIDE, SIDE),
		op(at(chain[5], 0, 0), in(array, 0, 0, 0), SIDE, SIDE, SIDE),
	};

	run(ops, COUNT(ops));
	for (size_t i = 0; i < COUNT(chain); i++)
		ck_assert_msg(holds(chain[i], SIZE, 1), "link %zu", i);
}
END_TEST

START_TEST(a_halo_in_place_is_one_dispatch)
{
	const size_t strides[] = { 1, SIDE, (size_t)SIDE * SIDE };
	char *grid = buffer(DEVICE, SIZE, 1), got[SIZE];
	char *inner = grid + strides[0] + strides[1] + strides[2];
	hipMemcpy3DBatchOp ops[6];

	for (int face = 0; face < 6; face++) {
		size_t step = strides[face / 2];
		size_t extent[] = { SIDE - 2, SIDE - 2, SIDE - 2 };
		char *src = face % 2 ? inner : inner + (SIDE - 3) * step;
		char *dst = face % 2 ? inner + (SIDE - 2) * step : inner - step;

		extent[face / 2] = 1;
		ops[face] = op(at(dst, SIDE, SIDE), at(src, SIDE, SIDE),
			       extent[0], extent[1], extent[2]);
	}
	ck_assert_int_eq(kfdrt_set_option("engine", "shader"), 0);

	uint64_t before = counters().dispatches;

	run(ops, COUNT(ops));
	ck_assert_uint_eq(counters().dispatches, before + 1);
	read_back(got, grid, SIZE);
	for (size_t i = 0; i < COUNT(ops); i++)
		ck_assert_int_eq(got[(char *)ops[i].dst.op.ptr.ptr - grid],
				 got[(char *)ops[i].src.op.ptr.ptr - grid]);
}
END_TEST

START_TEST(a_pageable_source_is_read_when_its_order_says)
{
	char *src = buffer(PAGEABLE, SIZE, 1);
	char *early = buffer(DEVICE, SIZE, 0), *late = buffer(DEVICE, SIZE, 0);
	hipMemcpy3DBatchOp ops[] = { whole(early, src), whole(late, src) };

	ops[0].srcAccessOrder = hipMemcpySrcAccessOrderDuringApiCall;
	stall(stream);
	OK(hipMemcpy3DBatchAsync(COUNT(ops), ops, NULL, 0, stream));
	harness_fill(src, SIZE, 2);
	release();
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(early, SIZE, 1));
	ck_assert(holds(late, SIZE, 2));
}
END_TEST

START_TEST(arrays_are_checked_and_described)
{
	hipChannelFormatDesc format = hipCreateChannelDesc(
				     16, 16, 16, 0, hipChannelFormatKindSigned),
			     got;
	hipExtent extent = { 5, 0, 0 };
	hipArray_t array;

	ck_assert_int_eq(attribute(hipDeviceAttributeImageSupport), 0);
	INVALID(hipMalloc3DArray(&array, &format, extent, 0));
	format.w = 16;
	INVALID(hipMalloc3DArray(&array, NULL, extent, 0));
	INVALID(hipMalloc3DArray(&array, &format, extent, 0x100));
	INVALID(hipMalloc3DArray(&array, &format, make_hipExtent(0, 1, 1), 0));
	INVALID(hipMalloc3DArray(&array, &format, make_hipExtent(1, 0, 1), 0));
	INVALID(hipMalloc3DArray(&array, &format,
				 make_hipExtent(SIZE_MAX / 2, 2, 2), 0));

	OK(hipMallocArray(&array, &format, 5, 3, 0));
	OK(hipArrayGetInfo(&got, &extent, NULL, array));
	ck_assert_mem_eq(&got, &format, sizeof(format));
	ck_assert(extent.width == 5 && extent.height == 3 && !extent.depth);
	OK(hipFreeArray(array));
	EXPECT(hipFreeArray(array), hipErrorContextIsDestroyed);
}
END_TEST

void add_batch3d_tests(Suite *suite)
{
	TCase *group = add_group(suite, "batch3d");

	tcase_add_test(group, bad_arguments_come_before_the_stream);
	tcase_add_test(group, a_bad_pointer_op_is_named);
	tcase_add_test(group, a_bad_array_op_is_named);
	tcase_add_test(group, the_first_bad_op_is_named);
	tcase_add_loop_test(group, pitched_boxes_go_between_every_pair_of_kinds,
			    0, KINDS);
	tcase_add_test(group, arrays_count_elements_and_may_differ_in_extent);
	tcase_add_test(group,
		       an_op_that_reads_an_earlier_destination_runs_after_it);
	tcase_add_test(group, a_halo_in_place_is_one_dispatch);
	tcase_add_test(group, a_pageable_source_is_read_when_its_order_says);
	tcase_add_test(group, arrays_are_checked_and_described);
}
