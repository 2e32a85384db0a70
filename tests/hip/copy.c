/* Single copies and fills, and the waits that HIP makes in them. */
#include "support.h"

#define SIZE 4096
#define STAGED (64 << 10)

START_TEST(a_copy_is_done_on_return)
{
	for (enum kind kind = 0; kind < KINDS; kind++) {
		char *dst = buffer(_i, SIZE, 0);

		OK(hipMemcpy(dst, buffer(kind, SIZE, 1), SIZE,
			     hipMemcpyDefault));
		OK(hipStreamQuery(NULL));
		ck_assert(holds(dst, SIZE, 1));
	}
}
END_TEST

START_TEST(a_copy_is_checked)
{
	char *device = buffer(DEVICE, SIZE, 0),
	     *host = buffer(PAGEABLE, SIZE, 1);

	OK(hipMemcpy(NULL, NULL, 0, hipMemcpyDefault));
	OK(hipMemcpy(device, device, SIZE, hipMemcpyDefault));
	INVALID(hipMemcpy(NULL, NULL, 1, hipMemcpyDefault));
	INVALID(hipMemcpy(NULL, device, 1, hipMemcpyDefault));
	INVALID(hipMemcpy(device, NULL, 1, hipMemcpyDefault));
	INVALID(hipMemcpy(device + 1, host, SIZE, hipMemcpyHostToDevice));
	INVALID(hipMemcpy(host, device, SIZE, hipMemcpyHostToDevice));
	INVALID(hipMemcpy(device, host, SIZE, hipMemcpyDeviceToHost));
	INVALID(hipMemcpy(host, host + 8, 8, hipMemcpyDeviceToDevice));
	EXPECT(hipMemcpy(device, host, SIZE, 5),
	       hipErrorInvalidMemcpyDirection);
	EXPECT(hipMemcpyAsync(device, host, SIZE, hipMemcpyDefault,
			      UNKNOWN_STREAM),
	       hipErrorInvalidResourceHandle);
	ck_assert(holds(device, SIZE, 0));
}
END_TEST

static const struct {
	enum kind dst, src;
	size_t size;
	bool waits;
} wait_cases[] = {
	{ DEVICE, DEVICE, SIZE, false },
	{ DEVICE, PINNED, STAGED + 1, false },
	{ REGISTERED, DEVICE, SIZE, false },
	{ DEVICE, PAGEABLE, STAGED, false },
	{ DEVICE, PAGEABLE, STAGED + 1, true },
	{ PAGEABLE, DEVICE, 1, true },
	{ PAGEABLE, PAGEABLE, SIZE, true },
	{ PINNED, PINNED, SIZE, true },
};

START_TEST(an_async_copy_waits_where_hip_does)
{
	size_t size = wait_cases[_i].size;
	char *dst = buffer(wait_cases[_i].dst, size, 0);
	char *src = buffer(wait_cases[_i].src, size, 1);

	stall(stream);
	if (wait_cases[_i].waits)
		release_later();
	OK(hipMemcpyAsync(dst, src, size, hipMemcpyDefault, stream));
	ck_assert(holds(dst, size, wait_cases[_i].waits));
	if (wait_cases[_i].src == PAGEABLE)
		memset(src, 0, size);
	release();
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(dst, size, 1));
}
END_TEST

/* In HIP the batch has finished on return, so a program need not wait for it.
 */
START_TEST(a_small_pageable_source_is_not_read_ahead_of_a_batch)
{
	void *first = buffer(DEVICE, SIZE, 1),
	     *between = buffer(PAGEABLE, SIZE, 0);
	char *last = buffer(DEVICE, SIZE, 0);
	size_t size = SIZE;

	stall(stream);
	OK(hipMemcpyBatchAsync(&between, &first, &size, 1, NULL, NULL, 0, NULL,
			       stream));
	release_later();
	OK(hipMemcpyHtoDAsync(last, between, SIZE, stream));
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(last, SIZE, 1));

	stall(stream);
	OK(hipMemcpyHtoDAsync(last, between, SIZE, stream));
	release();
}
END_TEST

START_TEST(peer_copies_need_no_peer_access)
{
	int last = device_count() - 1;
	char *src = buffer(DEVICE, SIZE, 1);

	OK(hipSetDevice(last));

	char *dst = buffer(DEVICE, SIZE, 0), *box = buffer(DEVICE, SIZE, 0);
	hipMemcpy3DPeerParms copy = {
		.srcPtr = { src, 16, 16, 16 },
		.dstPtr = { box, 16, 16, 16 },
		.dstDevice = last,
		.extent = { 16, 16, 16 },
	};

	EXPECT(hipMemcpyPeer(dst, last + 1, src, 0, SIZE),
	       hipErrorInvalidDevice);
	OK(hipMemcpyPeer(dst, last, src, 0, SIZE));
	OK(hipMemcpy3DPeer(&copy));
	ck_assert(holds(dst, SIZE, 1));
	ck_assert(holds(box, SIZE, 1));
}
END_TEST

START_TEST(rows_go_through_memory_and_an_array)
{
	hipChannelFormatDesc format =
		hipCreateChannelDesc(16, 16, 0, 0, hipChannelFormatKindFloat);
	char *device = buffer(DEVICE, SIZE, 0),
	     *src = buffer(PAGEABLE, SIZE, 1);
	char got[5][12];
	hipArray_t array;

	OK(hipMallocArray(&array, &format, 10, 9, 0));
	OK(hipMemcpy2DAsync(device, 100, src, 30, 12, 5, hipMemcpyHostToDevice,
			    stream));
	OK(hipMemcpy2DToArrayAsync(array, 8, 4, device, 100, 12, 5,
				   hipMemcpyDeviceToDevice, stream));
	OK(hipMemcpy2DFromArrayAsync(got, 12, array, 8, 4, 12, 5,
				     hipMemcpyDeviceToHost, stream));
	for (int y = 0; y < 5; y++)
		ck_assert_mem_eq(got[y], src + 30 * y, 12);

	EXPECT(hipMemcpy2D(device, 11, src, 30, 12, 5, hipMemcpyDefault),
	       hipErrorInvalidPitchValue);
	INVALID(hipMemcpy2D(device, SIZE, src, 30, 12, 2, hipMemcpyDefault));
	INVALID(hipMemcpy2DToArray(array, 32, 0, src, 12, 12, 1,
				   hipMemcpyDefault));
	INVALID(hipMemcpy2DFromArray(got, 12, array, 0, 5, 12, 5,
				     hipMemcpyDefault));
	OK(hipMemcpy2D(NULL, 12, NULL, 12, 12, 0, hipMemcpyDefault));
}
END_TEST

START_TEST(positions_count_elements_in_an_array_and_bytes_in_memory)
{
	hipChannelFormatDesc format =
		hipCreateChannelDesc(32, 0, 0, 0, hipChannelFormatKindSigned);
	uint32_t src[4][5][6], got[2][3][4];
	hipMemcpy3DParms in = { .srcPtr = { src, 24, 24, 5 },
				.srcPos = { 4, 2, 1 },
				.dstPos = { 3, 1, 2 },
				.extent = { 4, 3, 2 },
				.kind = hipMemcpyHostToDevice };
	hipMemcpy3DParms out = { .srcPos = in.dstPos,
				 .dstPtr = { got, 16, 16, 3 },
				 .extent = in.extent,
				 .kind = hipMemcpyDeviceToHost };

	harness_fill(src, sizeof(src), 1);
	INVALID(hipMemcpy3D(NULL));
	INVALID(hipMemcpy3D(&in));
	OK(hipMalloc3DArray(&in.dstArray, &format, make_hipExtent(7, 4, 4), 0));
	out.srcArray = in.dstArray;
	OK(hipMemcpy3D(&in));
	OK(hipMemcpy3D(&out));
	for (int z = 0; z < 2; z++)
		for (int y = 0; y < 3; y++)
			ck_assert_mem_eq(got[z][y], &src[z + 1][y + 2][1], 16);
}
END_TEST

START_TEST(a_position_cannot_reach_into_another_allocation)
{
	char *a = buffer(DEVICE, SIZE, 0), *b = buffer(DEVICE, SIZE, 0);
	char *low = a < b ? a : b, *high = a < b ? b : a;
	hipMemcpy3DParms copy = { .srcPtr = { buffer(PINNED, 1, 1), 1, 1, 1 },
				  .dstPtr = { low, 1, 1, 1 },
				  .dstPos = { 0, 0, high - low },
				  .extent = { 1, 1, 1 },
				  .kind = hipMemcpyDefault };

	INVALID(hipMemcpy3D(&copy));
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
	INVALID(hipMemset(got, 0, 1));
	read_back(got, memory, SIZE);
	ck_assert_mem_eq(got, expected, SIZE);
}
END_TEST

#define CHUNK (SIZE / 4)

/* SIZE bytes in four registrations. After a gap of one byte comes a fifth. */
static char *chunks(uint64_t seed)
{
	char *memory = buffer(PAGEABLE, 2 * SIZE, seed);

	for (int i = 0; i < 4; i++)
		OK(hipHostRegister(memory + i * CHUNK, CHUNK, 0));
	OK(hipHostRegister(memory + SIZE + 1, SIZE - 1, 0));
	return memory;
}

START_TEST(copies_and_swaps_cross_registrations)
{
	hipMemcpyAttributes swap = { .srcAccessOrder =
					     hipMemcpySrcAccessOrderStream,
				     .flags = hipMemcpyFlagExtOpSwap };
	void *host = chunks(1), *device = buffer(DEVICE, 2 * SIZE, 2);
	size_t size = SIZE + 2, start = 0;

	INVALID(hipMemcpyHtoD(device, host, size));
	INVALID(hipMemcpyBatchAsync(&host, &device, &size, 1, &swap, &start, 1,
				    NULL, stream));
	size = SIZE;
	OK(hipMemcpyBatchAsync(&host, &device, &size, 1, &swap, &start, 1, NULL,
			       stream));
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(host, SIZE, 2) && holds(device, SIZE, 1));

	/* The copy does not wait, as it would for pageable memory. */
	stall(stream);
	OK(hipMemcpyDtoHAsync(host, device, SIZE, stream));
	release();
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(host, SIZE, 1));
}
END_TEST

START_TEST(boxes_cross_registrations)
{
	char *host = chunks(1), *device = buffer(DEVICE, SIZE, 0), got[SIZE];
	/* The corner lies in the third registration, and the end in the fourth.
	 */
	hipMemcpy3DParms copy = { .srcPtr = { host, 64, 64, SIZE / 64 },
				  .srcPos = { 0, SIZE / 64 - 24, 0 },
				  .dstPtr = { device, 64, 64, 24 },
				  .extent = { 64, 24, 1 },
				  .kind = hipMemcpyDefault };

	OK(hipMemcpy3D(&copy));
	read_back(got, device, 24 * 64);
	ck_assert_mem_eq(got, host + SIZE - 24 * 64, 24 * 64);
	copy.srcPos.y++;
	INVALID(hipMemcpy3D(&copy));
	/* The box would fit the fifth registration, but that is past the gap.
	 */
	copy.srcPos.y = SIZE / 64 + 1;
	INVALID(hipMemcpy3D(&copy));

	OK(hipMemcpy2D(device, 100, host + CHUNK - 50, CHUNK, 100, 3,
		       hipMemcpyHostToDevice));
	read_back(got, device, 300);
	for (int y = 0; y < 3; y++)
		ck_assert_mem_eq(got + 100 * y, host + (y + 1) * CHUNK - 50,
				 100);
	INVALID(hipMemcpy2D(device, 100, host + CHUNK - 50, CHUNK, 100, 4,
			    hipMemcpyHostToDevice));
}
END_TEST

START_TEST(fills_cross_registrations)
{
	char *host = chunks(1), expected[SIZE];

	OK(hipMemset(host, 7, SIZE));
	memset(expected, 7, SIZE);
	OK(hipMemset2D(host + CHUNK - 50, CHUNK, 8, 100, 3));
	for (int y = 1; y < 4; y++)
		memset(expected + y * CHUNK - 50, 8, 100);
	INVALID(hipMemset(host, 9, SIZE + 2));
	INVALID(hipMemset2D(host + CHUNK - 50, CHUNK, 9, 100, 4));
	ck_assert_mem_eq(host, expected, SIZE);
}
END_TEST

START_TEST(a_copy_does_not_cross_allocations)
{
	char *a = buffer(_i, SIZE, 0), *b = buffer(_i, SIZE, 0);
	char *low = a < b ? a : b, *src = buffer(DEVICE, 2 * SIZE, 1);

	INVALID(hipMemcpy(low, src, SIZE + 1, hipMemcpyDefault));
	INVALID(hipMemcpy2D(low, SIZE, src, 1, 1, 2, hipMemcpyDefault));
	INVALID(hipMemset(low, 0, SIZE + 1));
}
END_TEST

void add_copy_tests(Suite *suite)
{
	TCase *group = add_group(suite, "copy");

	tcase_add_loop_test(group, a_copy_is_done_on_return, 0, KINDS);
	tcase_add_test(group, a_copy_is_checked);
	tcase_add_loop_test(group, an_async_copy_waits_where_hip_does, 0,
			    COUNT(wait_cases));
	tcase_add_test(group,
		       a_small_pageable_source_is_not_read_ahead_of_a_batch);
	tcase_add_test(group, peer_copies_need_no_peer_access);
	tcase_add_test(group, rows_go_through_memory_and_an_array);
	tcase_add_test(
		group,
		positions_count_elements_in_an_array_and_bytes_in_memory);
	tcase_add_test(group, a_position_cannot_reach_into_another_allocation);
	tcase_add_loop_test(group, fills_change_their_bytes_alone, 0, PAGEABLE);
	tcase_add_test(group, copies_and_swaps_cross_registrations);
	tcase_add_test(group, boxes_cross_registrations);
	tcase_add_test(group, fills_cross_registrations);
	tcase_add_loop_test(group, a_copy_does_not_cross_allocations, DEVICE,
			    REGISTERED);
}
