/* When a copy or fill returns, and which streams it is ordered with. */
#include "support.h"

#define SIZE 4096
#define STAGED (64 << 10)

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

void add_copy_order_tests(Suite *suite)
{
	TCase *group = add_group(suite, "copy_order");

	tcase_add_loop_test(group, an_async_copy_waits_where_hip_does, 0,
			    COUNT(wait_cases));
	tcase_add_loop_test(
		group,
		a_batch_without_attributes_is_done_with_a_pageable_source, 0,
		KINDS);
	tcase_add_test(
		group,
		a_batch_is_not_read_ahead_of_the_batch_that_writes_its_source);
	tcase_add_loop_test(group,
			    a_batch_waits_if_part_of_its_source_may_be_written,
			    0, 2);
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
	tcase_add_test(group, a_copy_waits_if_both_ends_ask_for_it);
	tcase_add_test(group, fills_return_early_at_the_start_of_device_memory);
	tcase_add_test(group,
		       a_small_pageable_source_is_not_read_ahead_of_a_batch);
}
