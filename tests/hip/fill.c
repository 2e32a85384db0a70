/* The bytes that fills write. */
#include "support.h"

#define SIZE 4096

START_TEST(pageable_memory_is_filled_only_with_xnack)
{
	bool xnack = attribute(hipDeviceAttributePageableMemoryAccess);
	hipError_t result = xnack ? hipSuccess : hipErrorInvalidValue;
	char *memory = buffer(PAGEABLE, SIZE, 1), expected[SIZE];

	harness_fill(expected, SIZE, 1);
	INVALID(hipMemsetAsync(NULL, 7, 100, stream));
	EXPECT(hipMemsetAsync(memory + 1, 7, 100, stream), result);
	EXPECT(hipMemset2DAsync(memory + 200, 10, 8, 3, 1, stream), result);
	OK(hipStreamSynchronize(stream));
	if (xnack) {
		memset(expected + 1, 7, 100);
		memset(expected + 200, 8, 3);
	}
	ck_assert_mem_eq(memory, expected, SIZE);
}
END_TEST

START_TEST(pitched_fills_repeat_their_element)
{
	char *memory = buffer(DEVICE, SIZE, 1), expected[SIZE], got[SIZE];

	harness_fill(expected, SIZE, 1);
	OK(hipMemsetD2D8(memory, 64, 9, 3, 2));
	OK(hipMemsetD2D16(memory + 8, 64, 0x0201, 4, 2));
	OK(hipMemsetD2D32Async(memory + 16, 64, 0x04030201, 8, 2, NULL));
	INVALID(hipMemsetD2D32(memory, 64, 0, 6, 2));
	for (char *row = expected; row < expected + 128; row += 64) {
		memset(row, 9, 3);
		memcpy(row + 8, (char[]){ 1, 2, 1, 2 }, 4);
		memcpy(row + 16, (char[]){ 1, 2, 3, 4, 1, 2, 3, 4 }, 8);
	}
	read_back(got, memory, SIZE);
	ck_assert_mem_eq(got, expected, SIZE);
}
END_TEST

START_TEST(fills_change_their_bytes_alone)
{
	char *memory = buffer(_i, SIZE, 1), expected[SIZE], got[SIZE];

	harness_fill(expected, SIZE, 1);
	OK(hipMemset(memory + 1, 0x1ab, 99));
	memset(expected + 1, 0xab, 99);
	OK(hipMemsetD16(memory + 102, 0x0201, 3));
	memcpy(expected + 102, (char[]){ 1, 2, 1, 2, 1, 2 }, 6);
	OK(hipMemsetD32(memory + 112, 0x04030201, 2));
	memcpy(expected + 112, (char[]){ 1, 2, 3, 4, 1, 2, 3, 4 }, 8);
	OK(hipMemset2D(memory + 200, 10, 7, 3, 2));
	OK(hipMemset3D(make_hipPitchedPtr(memory + 300, 10, 3, 4), 8,
		       make_hipExtent(3, 2, 2)));
	for (int y = 0; y < 2; y++) {
		memset(expected + 200 + 10 * y, 7, 3);
		memset(expected + 300 + 10 * y, 8, 3);
		memset(expected + 340 + 10 * y, 8, 3);
	}

	OK(hipMemset(NULL, 0, 0));
	INVALID(hipMemset(memory + 1, 0, SIZE));
	INVALID(hipMemsetD32(memory, 0, SIZE_MAX / 4 + 2));
	INVALID(hipMemset2D(memory, SIZE, 0, 1, 2));
	INVALID(hipMemset2D(memory, 2, 0, 3, 2));
	read_back(got, memory, SIZE);
	ck_assert_mem_eq(got, expected, SIZE);
}
END_TEST

void add_fill_tests(Suite *suite)
{
	TCase *group = add_group(suite, "fill");

	tcase_add_test(group, pageable_memory_is_filled_only_with_xnack);
	tcase_add_test(group, pitched_fills_repeat_their_element);
	tcase_add_loop_test(group, fills_change_their_bytes_alone, 0, PAGEABLE);
}
