/* Streams, their implicit order, events, host functions and memory values. */
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define SIZE 1024
#define THREADS 4
#define ROUNDS 20

static hipStream_t blocking_stream(void)
{
	hipStream_t created;

	OK(hipStreamCreate(&created));
	return created;
}

/* Stall @first with a copy in it, then read that copy's result on @second. */
static void expect_order(hipStream_t first, hipStream_t second, bool ordered)
{
	char *src = buffer(PINNED, SIZE, 1), *dst = buffer(PINNED, SIZE, 0);
	char *between = buffer(DEVICE, SIZE, 2);

	stall(first);
	OK(hipMemcpyHtoDAsync(between, src, SIZE, first));
	OK(hipMemcpyDtoHAsync(dst, between, SIZE, second));
	if (ordered)
		release_later();
	OK(hipStreamSynchronize(second));
	ck_assert(holds(dst, SIZE, ordered ? 1 : 2));
	release();
	OK(hipDeviceSynchronize());
}

START_TEST(the_null_stream_is_ordered_with_blocking_streams)
{
	hipStream_t blocking = _i ? hipStreamPerThread : blocking_stream();

	expect_order(blocking, NULL, true);
	expect_order(NULL, blocking, true);
	expect_order(blocking, hipStreamLegacy, true);
	expect_order(hipStreamLegacy, blocking, true);
}
END_TEST

START_TEST(other_streams_are_not_ordered)
{
	expect_order(stream, NULL, false);
	expect_order(NULL, stream, false);
	expect_order(blocking_stream(), hipStreamPerThread, false);
}
END_TEST

START_TEST(each_device_has_its_own_null_stream)
{
	int last = device_count() - 1, owner = -1;

	stall(NULL);
	OK(hipSetDevice(last));
	OK(hipStreamGetDevice(NULL, &owner));
	ck_assert_int_eq(owner, last);
	EXPECT(hipStreamQuery(NULL), last ? hipSuccess : hipErrorNotReady);
	release();
}
END_TEST

START_TEST(a_destroyed_stream_holds_up_the_null_stream_alone)
{
	char *src = buffer(DEVICE, SIZE, 1), *dst = buffer(PINNED, SIZE, 0);
	hipStream_t destroyed = blocking_stream();

	stall(destroyed);
	OK(hipMemcpyDtoHAsync(dst, src, SIZE, destroyed));
	OK(hipStreamDestroy(destroyed));
	EXPECT(hipStreamQuery(NULL), hipErrorNotReady);
	OK(hipMemcpyWithStream(buffer(PINNED, SIZE, 0), src, SIZE,
			       hipMemcpyDefault, blocking_stream()));
	release_later();
	OK(hipStreamSynchronize(NULL));
	ck_assert(holds(dst, SIZE, 1));
}
END_TEST

START_TEST(the_per_thread_names_keep_off_the_null_stream)
{
	char *device = buffer(DEVICE, SIZE, 0), *src = buffer(PINNED, SIZE, 1);
	char got[SIZE], sevens[SIZE];

	/* The null stream would wait for this one. */
	stall(blocking_stream());
	OK(hipMemcpyAsync_spt(device, src, SIZE, hipMemcpyHostToDevice, NULL));
	OK(hipStreamSynchronize_spt(NULL));
	OK(hipMemcpy_spt(got, device, SIZE, hipMemcpyDeviceToHost));
	ck_assert(holds(got, SIZE, 1));
	OK(hipMemset2D_spt(device, 32, 7, 32, 32));
	OK(hipMemcpy2D_spt(got, 32, device, 32, 32, 32, hipMemcpyDeviceToHost));
	ck_assert_mem_eq(got, memset(sevens, 7, SIZE), SIZE);
	OK(hipStreamQuery_spt(hipStreamLegacy));
	EXPECT(hipStreamQuery(hipStreamLegacy), hipErrorNotReady);
	release();
}
END_TEST

/* Each round goes out on the thread's own stream and back on the null stream.
 */
static void *copy_in_turns(void *argument)
{
	uint32_t *host, *device;

	OK(hipHostMalloc((void **)&host, 2 * sizeof(*host), 0));
	OK(hipMalloc((void **)&device, sizeof(*device)));
	for (uint32_t round = 0; round < ROUNDS; round++) {
		host[0] = (uintptr_t)argument * ROUNDS + round;
		OK(hipMemcpyHtoDAsync(device, host, sizeof(*host),
				      hipStreamPerThread));
		OK(hipMemcpyDtoH(&host[1], device, sizeof(*host)));
		ck_assert_uint_eq(host[1], host[0]);
	}
	return NULL;
}

START_TEST(threads_keep_their_order_with_the_null_stream)
{
	pthread_t threads[THREADS];

	for (uintptr_t i = 0; i < THREADS; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL,
						copy_in_turns, (void *)(i + 1)),
				 0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}
END_TEST

static void *query_own_stream(void *unused)
{
	OK(hipStreamQuery(hipStreamPerThread));
	return unused;
}

START_TEST(each_thread_has_its_own_stream)
{
	pthread_t thread;

	stall(hipStreamPerThread);
	ck_assert_int_eq(pthread_create(&thread, NULL, query_own_stream, NULL),
			 0);
	pthread_join(thread, NULL);
	EXPECT(hipStreamQuery(hipStreamPerThread), hipErrorNotReady);
	OK(hipGetLastError());
	release();
}
END_TEST

START_TEST(handles_are_checked)
{
	const hipError_t bad = hipErrorInvalidResourceHandle;
	hipStream_t old = blocking_stream(), reused;
	unsigned int flags;
	hipEvent_t event;
	int priority;

	INVALID(hipStreamCreate(NULL));
	INVALID(hipStreamCreateWithFlags(&reused, 2));
	OK(hipStreamDestroy(old));
	OK(hipStreamCreateWithPriority(&reused, hipStreamNonBlocking, -1));
	INVALID(hipStreamGetFlags(NULL, &flags));
	OK(hipStreamGetFlags(reused, &flags));
	OK(hipStreamGetPriority(reused, &priority));
	ck_assert(flags == hipStreamNonBlocking && priority == -1);
	EXPECT(hipStreamSynchronize(old), bad);
	EXPECT(hipStreamDestroy(old), bad);
	EXPECT(hipStreamDestroy(NULL), bad);
	EXPECT(hipStreamDestroy(hipStreamPerThread), bad);

	OK(hipEventCreate(&event));
	EXPECT(hipStreamQuery((hipStream_t)event), bad);
	EXPECT(hipEventRecord((hipEvent_t)stream, stream), bad);
	OK(hipEventDestroy(event));
	EXPECT(hipEventQuery(event), bad);
	INVALID(hipEventCreateWithFlags(&event, 0x8));
	INVALID(hipEventCreateWithFlags(&event, hipEventInterprocess));
	OK(hipEventCreateWithFlags(&event, hipEventInterprocess |
						   hipEventDisableTiming));
	OK(hipEventDestroy(event));
}
END_TEST

START_TEST(an_event_orders_streams_of_two_devices)
{
	char *src = buffer(PINNED, SIZE, 1), *dst = buffer(PINNED, SIZE, 0);
	char *between = buffer(DEVICE, SIZE, 2);
	hipEvent_t event;

	OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
	OK(hipEventQuery(event));
	stall(stream);
	OK(hipMemcpyHtoDAsync(between, src, SIZE, stream));
	OK(hipEventRecord(event, stream));
	EXPECT(hipEventQuery(event), hipErrorNotReady);

	OK(hipSetDevice(device_count() - 1));
	OK(hipStreamWaitEvent(NULL, event, 0));
	OK(hipEventDestroy(event));
	release_later();
	OK(hipMemcpyDtoH(dst, between, SIZE));
	ck_assert(holds(dst, SIZE, 1));
}
END_TEST

static void pause_20_ms(void *unused)
{
	(void)unused;
	usleep(20 * 1000);
}

START_TEST(elapsed_time_covers_the_work_between)
{
	hipEvent_t start, stop, untimed;
	float milliseconds = 0;

	OK(hipEventCreate(&start));
	OK(hipEventCreateWithFlags(&stop, hipEventBlockingSync));
	OK(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
	stall(stream);
	OK(hipEventRecord(start, stream));
	EXPECT(hipEventElapsedTime(&milliseconds, start, stop),
	       hipErrorInvalidResourceHandle);
	OK(hipLaunchHostFunc(stream, pause_20_ms, NULL));
	OK(hipEventRecord(untimed, stream));
	OK(hipEventRecord(stop, stream));
	EXPECT(hipEventElapsedTime(&milliseconds, start, stop),
	       hipErrorNotReady);
	release();
	OK(hipEventSynchronize(stop));
	EXPECT(hipEventElapsedTime(&milliseconds, start, untimed),
	       hipErrorInvalidResourceHandle);
	OK(hipEventElapsedTime(&milliseconds, start, stop));
	ck_assert(milliseconds >= 19 && milliseconds < 19000);
}
END_TEST

static void triple(void *word)
{
	*(uint32_t *)word *= 3;
}

static void add_one(hipStream_t handle, hipError_t status, void *word)
{
	*(uint32_t *)word += handle == stream && status == hipSuccess;
}

START_TEST(host_functions_run_in_stream_order)
{
	uint32_t *word = (uint32_t *)buffer(PINNED, sizeof(*word), 0);

	INVALID(hipLaunchHostFunc(stream, NULL, NULL));
	INVALID(hipStreamAddCallback(stream, add_one, word, 1));
	OK(hipMemsetD32Async(word, 5, 1, stream));
	OK(hipLaunchHostFunc(stream, triple, word));
	OK(hipStreamAddCallback(stream, add_one, word, 0));
	OK(hipStreamSynchronize(stream));
	ck_assert_uint_eq(*word, 16);
}
END_TEST

START_TEST(each_condition_holds_the_stream_until_it_is_met)
{
	/* With a mask of 0xff in the high half. */
	static const struct {
		uint64_t value, unmet, met;
	} cases[] = {
		[hipStreamWaitValueGte] = { 5, 0x104, 6 },
		[hipStreamWaitValueEq] = { 5, 6, 0x105 },
		[hipStreamWaitValueAnd] = { 0x10c, 0x103, 4 },
		[hipStreamWaitValueNor] = { 0xf0, 0x0f, 0x0e },
	};
	_Atomic uint64_t *word = (void *)buffer(PINNED, sizeof(*word), 0);

	*word = cases[_i].unmet << 32;
	OK(hipStreamWaitValue64(stream, (void *)word, cases[_i].value << 32, _i,
				0xffULL << 32));
	usleep(5000);
	EXPECT(hipStreamQuery(stream), hipErrorNotReady);
	OK(hipStreamWriteValue64(NULL, (void *)word, cases[_i].met << 32, 0));
	OK(hipStreamSynchronize(stream));
}
END_TEST

START_TEST(a_list_of_memory_operations_is_checked_whole)
{
	uint32_t *words = memset(buffer(PINNED, 16, 0), 0, 16), pageable;
	hipStreamBatchMemOpParams ops[] = {
		{ .writeValue = { .operation = hipStreamMemOpWriteValue32,
				  .address = &words[1],
				  .value = 7 } },
		{ .waitValue = { .operation = hipStreamMemOpWaitValue32,
				 .address = &words[1],
				 .value = 7,
				 .flags = 4 } },
		{ .writeValue = { .operation = hipStreamMemOpWriteValue64,
				  .address = &words[2],
				  .value64 = 9ULL << 32 | 8 } },
	};

	INVALID(hipStreamWriteValue32(stream, &pageable, 1, 0));
	INVALID(hipStreamWriteValue64(stream, &words[1], 1, 0));
	INVALID(hipStreamWriteValue32(stream, words, 1, 0x1002));
	INVALID(hipStreamBatchMemOp(stream, 257, ops, 0));
	INVALID(hipStreamBatchMemOp(stream, COUNT(ops), ops, 0));
	OK(hipStreamSynchronize(stream));
	ck_assert_uint_eq(words[1], 0);

	ops[1].waitValue.flags = hipStreamWaitValueEq;
	OK(hipStreamBatchMemOp(stream, COUNT(ops), ops, 0));
	OK(hipStreamSynchronize(stream));
	ck_assert_mem_eq(words, ((uint32_t[]){ 0, 7, 8, 9 }), 16);
}
END_TEST

void add_stream_tests(Suite *suite)
{
	TCase *group = add_group(suite, "stream");

	tcase_add_loop_test(
		group, the_null_stream_is_ordered_with_blocking_streams, 0, 2);
	tcase_add_test(group, other_streams_are_not_ordered);
	tcase_add_test(group, each_device_has_its_own_null_stream);
	tcase_add_test(group,
		       a_destroyed_stream_holds_up_the_null_stream_alone);
	tcase_add_test(group, the_per_thread_names_keep_off_the_null_stream);
	tcase_add_test(group, threads_keep_their_order_with_the_null_stream);
	tcase_add_test(group, each_thread_has_its_own_stream);
	tcase_add_test(group, handles_are_checked);
	tcase_add_test(group, an_event_orders_streams_of_two_devices);
	tcase_add_test(group, elapsed_time_covers_the_work_between);
	tcase_add_test(group, host_functions_run_in_stream_order);
	tcase_add_loop_test(
		group, each_condition_holds_the_stream_until_it_is_met, 0, 4);
	tcase_add_test(group, a_list_of_memory_operations_is_checked_whole);
}
