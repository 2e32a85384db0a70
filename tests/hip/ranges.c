/* Operands that span several registrations or allocations. */
#include "support.h"

#define SIZE 4096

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

void add_range_tests(Suite *suite)
{
	TCase *group = add_group(suite, "ranges");

	tcase_add_test(group, copies_and_swaps_cross_registrations);
	tcase_add_test(group, boxes_cross_registrations);
	tcase_add_test(group, fills_cross_registrations);
	tcase_add_loop_test(group, a_copy_does_not_cross_allocations, DEVICE,
			    REGISTERED);
}
