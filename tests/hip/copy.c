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

static hipError_t submit_batch(void *dst, void *src, size_t size)
{
	return hipMemcpyBatchAsync(&dst, &src, &size, 1, NULL, NULL, 0, NULL,
				   stream);
}

static hipError_t submit_batch3d(void *dst, void *src, size_t size,
				 hipMemcpySrcAccessOrder order)
{
	hipMemcpy3DBatchOp op = {
		.src = { hipMemcpyOperandTypePointer, .op.ptr.ptr = src },
		.dst = { hipMemcpyOperandTypePointer, .op.ptr.ptr = dst },
		.extent = { size, 1, 1 },
		.srcAccessOrder = order,
	};

	return hipMemcpy3DBatchAsync(1, &op, NULL, 0, stream);
}

/* The thread that makes the call also ends the stall, so it must not wait. */
START_TEST(a_batch_without_attributes_is_done_with_a_pageable_source)
{
	for (size_t size = SIZE; size < 64 * STAGED; size *= 128) {
		char *dst = buffer(_i, size, 0),
		     *src = buffer(PAGEABLE, size, 1);

		stall(stream);
		OK(submit_batch(dst, src, size));
		harness_fill(src, size, 2);
		release();
		OK(hipStreamSynchronize(stream));
		ck_assert(holds(dst, size, 1));

		OK(submit_batch(dst, src, size));
		memset(src, 0, size);
		OK(hipStreamSynchronize(stream));
		ck_assert(holds(dst, size, 2));
	}
}
END_TEST

START_TEST(a_batch_is_not_read_ahead_of_the_batch_that_writes_its_source)
{
	char *first = buffer(DEVICE, SIZE, 1), *last = buffer(DEVICE, SIZE, 0);
	char *between = buffer(PAGEABLE, SIZE, 0),
	     *other = buffer(DEVICE, SIZE, 0);
	char *unrelated = buffer(PAGEABLE, SIZE, 2);

	/* More rounds than there are slots for pending writes. */
	for (int i = 0; i < 70; i++) {
		harness_fill(unrelated, SIZE, 2 + i);
		stall(stream);
		OK(submit_batch(between, first, SIZE));
		OK(submit_batch(last, between, SIZE));
		OK(submit_batch(other, unrelated, SIZE));
		memset(between, 0, SIZE);
		memset(unrelated, 0, SIZE);
		release();
		OK(hipStreamSynchronize(stream));
		ck_assert(holds(last, SIZE, 1) && holds(other, SIZE, 2 + i));
	}
}
END_TEST

/* With many pieces, the last of them are not listed by range. */
START_TEST(a_batch_waits_if_part_of_its_source_may_be_written)
{
	char *first = buffer(DEVICE, SIZE, 1), *last = buffer(DEVICE, SIZE, 0);
	char *between = buffer(PAGEABLE, SIZE, 1), *tail = between + SIZE / 2;

	memset(tail, 0, 16);
	stall(stream);
	for (int i = 0; i < 100 * _i; i++)
		OK(submit_batch(between + i, first + i, 1));
	OK(submit_batch(tail, first + SIZE / 2, 16));
	release_later();
	OK(submit_batch(last + SIZE / 2, tail, SIZE / 2));
	ck_assert(released());
	OK(hipMemcpyAsync(last, between, SIZE / 2, hipMemcpyDefault, stream));
	memset(between, 0, SIZE);
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(last, SIZE, 1));
}
END_TEST

START_TEST(with_early_returns_batches_are_done_with_pageable_memory)
{
	char *device = buffer(DEVICE, SIZE, 1),
	     *host = buffer(PAGEABLE, SIZE, 0);

	ck_assert_int_eq(kfdrt_set_option("early_return", "on"), 0);
	stall(stream);
	release_later();
	OK(submit_batch(host, device, SIZE));
	ck_assert(holds(host, SIZE, 1));

	for (int order = hipMemcpySrcAccessOrderStream;
	     order <= hipMemcpySrcAccessOrderAny; order++) {
		harness_fill(host, SIZE, 1 + order);
		stall(stream);
		if (order == hipMemcpySrcAccessOrderStream)
			release_later();
		OK(submit_batch3d(device, host, SIZE, order));
		memset(host, 0, SIZE);
		release();
		OK(hipStreamSynchronize(stream));
		ck_assert(holds(device, SIZE, 1 + order));
	}
}
END_TEST

enum way {
	LINEAR,
	ROWS,
	BOX,
	DRIVER,
	PEER,
	WITH_STREAM,
	BLOCKING_WAYS,
	LINEAR_ASYNC = BLOCKING_WAYS,
	ROWS_ASYNC,
	BATCH,
	BATCH_3D,
	WAYS,
};

/* Copy SIZE bytes. A call that takes a stream is given the test's. */
static hipError_t copy_by(enum way way, char *dst, char *src)
{
	const hipMemcpyKind kind = hipMemcpyDefault;

	switch (way) {
	case LINEAR:
		return hipMemcpy(dst, src, SIZE, kind);
	case ROWS:
		return hipMemcpy2D(dst, 64, src, 64, 64, 64, kind);
	case BOX:
		return hipMemcpy3D(
			&(hipMemcpy3DParms){ .srcPtr = { src, 16, 16, 16 },
					     .dstPtr = { dst, 16, 16, 16 },
					     .extent = { 16, 16, 16 },
					     .kind = kind });
	case DRIVER:
		return hipMemcpyParam2D(
			&(hip_Memcpy2D){ .srcMemoryType = hipMemoryTypeUnified,
					 .srcDevice = src,
					 .dstMemoryType = hipMemoryTypeUnified,
					 .dstDevice = dst,
					 .WidthInBytes = 64,
					 .Height = 64 });
	case PEER:
		return hipMemcpyPeer(dst, 0, src, 0, SIZE);
	case WITH_STREAM:
		return hipMemcpyWithStream(dst, src, SIZE, kind, stream);
	case LINEAR_ASYNC:
		return hipMemcpyAsync(dst, src, SIZE, kind, stream);
	case ROWS_ASYNC:
		return hipMemcpy2DAsync(dst, 64, src, 64, 64, 64, kind, stream);
	case BATCH:
		return submit_batch(dst, src, SIZE);
	default:
		return submit_batch3d(dst, src, SIZE,
				      hipMemcpySrcAccessOrderStream);
	}
}

/* Give memory of the last device that gets the sequence of seed 1 once a stall
 * has ended, by that device's null stream or by one of its blocking streams. */
static char *written_late(enum kind kind, bool by_null)
{
	hipStream_t writer = NULL;

	OK(hipSetDevice(device_count() - 1));

	char *memory = buffer(kind, SIZE, 0), *data = buffer(DEVICE, SIZE, 1);

	if (!by_null)
		OK(hipStreamCreate(&writer));
	stall(writer);
	OK(hipMemcpyAsync(memory, data, SIZE, hipMemcpyDefault, writer));
	OK(hipSetDevice(0));
	release_later();
	return memory;
}

START_TEST(a_copy_follows_the_null_stream_of_its_memory)
{
	/* With one device, the test's stream is rightly unordered. */
	for (int way = 0; way < (device_count() > 1 ? WAYS : WITH_STREAM);
	     way++) {
		char *dst = buffer(way % 2 ? PINNED : PAGEABLE, SIZE, 2);

		OK(copy_by(way, dst, written_late(DEVICE, _i)));
		OK(hipStreamSynchronize(stream));
		ck_assert_msg(holds(dst, SIZE, 1), "way %d", way);
	}
}
END_TEST

START_TEST(a_blocking_call_follows_the_null_stream_of_all_its_memory)
{
	char *device = buffer(DEVICE, SIZE, 2),
	     *host = buffer(PAGEABLE, SIZE, 2);
	char *filled, got[SIZE];

	OK(copy_by(PEER, device, written_late(DEVICE, true)));
	ck_assert(holds(device, SIZE, 1));
	OK(copy_by(LINEAR, host, written_late(MANAGED, true)));
	ck_assert(holds(host, SIZE, 1));

	filled = written_late(DEVICE, true);
	OK(hipMemset(filled, 7, SIZE));
	ck_assert(released());
	read_back(got, filled, SIZE);
	ck_assert_mem_eq(got, memset(host, 7, SIZE), SIZE);
}
END_TEST

START_TEST(the_null_stream_of_its_memory_follows_a_copy)
{
	char *src = buffer(PINNED, SIZE, 1);
	int last = device_count() - 1;

	/* With one device, only its blocking streams have that order. */
	if (!last)
		OK(hipStreamCreate(&stream));
	OK(hipSetDevice(last));

	char *dst = buffer(DEVICE, SIZE, 0);

	stall(stream);
	OK(copy_by(_i, dst, src));
	release_later();
	ck_assert(holds(dst, SIZE, 1));
}
END_TEST

START_TEST(device_copies_return_early_only_with_the_option)
{
	hipStream_t on = _i == WITH_STREAM ? stream : NULL;
	char *dst = buffer(DEVICE, SIZE, 0), *src = buffer(DEVICE, SIZE, 1);
	char *other = buffer(DEVICE, SIZE, 2), *host = buffer(PINNED, SIZE, 0);

	stall(on);
	release_later();
	OK(copy_by(_i, dst, other));
	OK(hipStreamQuery(on));

	ck_assert_int_eq(kfdrt_set_option("early_return", "on"), 0);
	stall(on);
	OK(copy_by(_i, dst, src));
	EXPECT(hipStreamQuery(on), hipErrorNotReady);
	release_later();
	OK(copy_by(_i == PEER ? LINEAR : _i, host, dst));
	ck_assert(holds(host, SIZE, 1));
}
END_TEST

START_TEST(a_copy_waits_if_both_ends_ask_for_it)
{
	char *dst = buffer(DEVICE, SIZE, 0), *src = buffer(DEVICE, SIZE, 1);
	unsigned int on = 1;

	ck_assert_int_eq(kfdrt_set_option("early_return", "on"), 0);
	OK(hipPointerSetAttribute(&on, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, dst));
	stall(NULL);
	OK(copy_by(LINEAR, dst, src));
	OK(hipPointerSetAttribute(&on, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, src));
	release_later();
	OK(copy_by(LINEAR, dst, src));
	ck_assert(released());
}
END_TEST

START_TEST(fills_return_early_at_the_start_of_device_memory)
{
	char *device = buffer(DEVICE, SIZE, 0), *fine;

	OK(hipExtMallocWithFlags((void **)&fine, SIZE,
				 hipDeviceMallocFinegrained));

	char *waiting[] = { device + 1, fine, buffer(PINNED, SIZE, 0) };

	ck_assert_int_eq(kfdrt_set_option("early_return", "on"), 0);
	for (size_t i = 0; i < COUNT(waiting); i++) {
		stall(NULL);
		OK(hipMemset(device, 1, SIZE));
		OK(hipMemset2D(device, 64, 1, 8, 8));
		EXPECT(hipStreamQuery(NULL), hipErrorNotReady);
		release_later();
		OK(hipMemset(waiting[i], 2, 8));
		OK(hipStreamQuery(NULL));
	}
}
END_TEST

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
	tcase_add_loop_test(
		group,
		a_batch_without_attributes_is_done_with_a_pageable_source, 0,
		KINDS);
	tcase_add_test(
		group,
		a_batch_is_not_read_ahead_of_the_batch_that_writes_its_source);
	tcase_add_test(
		group,
		with_early_returns_batches_are_done_with_pageable_memory);
	tcase_add_loop_test(group, a_copy_follows_the_null_stream_of_its_memory,
			    0, 2);
	tcase_add_test(
		group,
		a_blocking_call_follows_the_null_stream_of_all_its_memory);
	tcase_add_loop_test(group, the_null_stream_of_its_memory_follows_a_copy,
			    BLOCKING_WAYS, WAYS);
	tcase_add_loop_test(group,
			    device_copies_return_early_only_with_the_option, 0,
			    BLOCKING_WAYS);
	tcase_add_loop_test(group,
			    a_batch_waits_if_part_of_its_source_may_be_written,
			    0, 2);
	tcase_add_test(group, a_copy_waits_if_both_ends_ask_for_it);
	tcase_add_test(group, fills_return_early_at_the_start_of_device_memory);
	tcase_add_test(group, pageable_memory_is_filled_only_with_xnack);
	tcase_add_test(group, pitched_fills_repeat_their_element);
	tcase_add_test(group, driver_style_boxes_count_bytes);
	tcase_add_test(group, bytes_go_through_every_array_call);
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
