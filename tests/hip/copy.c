/* Single copies: linear, pitched, between peers, and to and from arrays. */
#include "support.h"

#define SIZE 4096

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

START_TEST(driver_style_boxes_count_bytes)
{
	HIP_ARRAY3D_DESCRIPTOR shape = { 7, 4, 4, HIP_AD_FORMAT_HALF, 2, 0 },
			       described;
	uint32_t src[4][5][6], got[2][3][4];
	HIP_MEMCPY3D in = { .srcXInBytes = 4,
			    .srcY = 2,
			    .srcZ = 1,
			    .srcMemoryType = hipMemoryTypeHost,
			    .srcHost = src,
			    .srcPitch = 24,
			    .srcHeight = 5,
			    .dstXInBytes = 12,
			    .dstY = 1,
			    .dstZ = 2,
			    .dstMemoryType = hipMemoryTypeArray,
			    .WidthInBytes = 16,
			    .Height = 3,
			    .Depth = 2 };
	HIP_MEMCPY3D out = { .srcXInBytes = 12,
			     .srcY = 1,
			     .srcZ = 2,
			     .srcMemoryType = hipMemoryTypeArray,
			     .dstMemoryType = hipMemoryTypeDevice,
			     .dstDevice = got,
			     .WidthInBytes = 16,
			     .Height = 3,
			     .Depth = 2 };
	hipChannelFormatDesc format;

	harness_fill(src, sizeof(src), 1);
	INVALID(hipDrvMemcpy3D(&in));
	OK(hipArray3DCreate(&in.dstArray, &shape));
	out.srcArray = in.dstArray;
	OK(hipDrvMemcpy3D(&in));
	INVALID(hipDrvMemcpy3D(&out));
	out.dstMemoryType = hipMemoryTypeManaged;
	INVALID(hipDrvMemcpy3D(&out));
	out.dstMemoryType = hipMemoryTypeUnified;
	OK(hipDrvMemcpy3DAsync(&out, stream));
	for (int z = 0; z < 2; z++)
		for (int y = 0; y < 3; y++)
			ck_assert_mem_eq(got[z][y], &src[z + 1][y + 2][1], 16);

	OK(hipArray3DGetDescriptor(&described, in.dstArray));
	ck_assert_mem_eq(&described, &shape,
			 offsetof(HIP_ARRAY3D_DESCRIPTOR, Flags));
	OK(hipGetChannelDesc(&format, in.dstArray));
	ck_assert(format.y == 16 && !format.z &&
		  format.f == hipChannelFormatKindFloat);
	OK(hipArrayDestroy(in.dstArray));
	EXPECT(hipArrayDestroy(in.dstArray), hipErrorContextIsDestroyed);
	shape.NumChannels = 3;
	INVALID(hipArray3DCreate(&in.dstArray, &shape));
}
END_TEST

START_TEST(bytes_go_through_every_array_call)
{
	HIP_ARRAY_DESCRIPTOR shape = { 16, 4, HIP_AD_FORMAT_SIGNED_INT8, 4 },
			     described;
	char *src = buffer(PAGEABLE, SIZE, 1),
	     *device = buffer(DEVICE, SIZE, 0);
	char got[100];
	hipArray_t a, b;

	OK(hipArrayCreate(&a, &shape));
	OK(hipArrayCreate(&b, &shape));
	OK(hipArrayGetDescriptor(&described, a));
	ck_assert_mem_eq(&described, &shape, sizeof(shape));

	OK(hipMemcpyHtoA(a, 4, src, 32));
	OK(hipMemcpyAtoA(b, 8, a, 4, 32));
	OK(hipMemcpyAtoD(device, b, 8, 32));
	OK(hipMemcpyDtoA(a, 32, device, 32));
	OK(hipMemcpy2DArrayToArray(b, 12, 0, a, 32, 0, 32, 1,
				   hipMemcpyDefault));
	OK(hipMemcpyAtoH(got, b, 12, 32));
	ck_assert_mem_eq(got, src, 32);
	INVALID(hipMemcpyHtoA(a, 36, src, 32));

	/* Rows have 64 bytes. */
	OK(hipMemcpyToArray(a, 60, 1, src, 100, hipMemcpyHostToDevice));
	OK(hipMemcpyFromArray(got, a, 0, 2, 96, hipMemcpyDeviceToHost));
	ck_assert_mem_eq(got, src + 4, 96);
	INVALID(hipMemcpyToArray(a, 0, 3, src, 65, hipMemcpyHostToDevice));
	EXPECT(hipMemcpy2DToArray(NULL, 0, 0, src, 4, 4, 1, hipMemcpyDefault),
	       hipErrorInvalidHandle);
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

void add_copy_tests(Suite *suite)
{
	TCase *group = add_group(suite, "copy");

	tcase_add_loop_test(group, a_copy_is_done_on_return, 0, KINDS);
	tcase_add_test(group, a_copy_is_checked);
	tcase_add_test(group, driver_style_boxes_count_bytes);
	tcase_add_test(group, bytes_go_through_every_array_call);
	tcase_add_test(group, peer_copies_need_no_peer_access);
	tcase_add_test(group, rows_go_through_memory_and_an_array);
	tcase_add_test(
		group,
		positions_count_elements_in_an_array_and_bytes_in_memory);
	tcase_add_test(group, a_position_cannot_reach_into_another_allocation);
}
