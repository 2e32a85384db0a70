/* Capture state, and the calls that a capture rules out. */
#include "support.h"

#include <pthread.h>

#define SIZE 4096
/* The batched prefetches and discards, among the calls below. */
#define FIRST_SVM_CALL 3
#define LAST_SVM_CALL 5
#define RULED_OUT_CALLS 8

static char *managed, *registered, *pageable;

static hipError_t ruled_out_call(int which)
{
	hipMemLocation host = { hipMemLocationTypeHost, 0 };
	size_t size = SIZE, start = 0;
	void *pointer = managed;

	switch (which) {
	case 0:
		return hipHostRegister(pageable, SIZE, 0);
	case 1:
		return hipHostUnregister(registered);
	case 2:
		return hipMemAdvise(managed, SIZE, hipMemAdviseSetReadMostly,
				    0);
	case 3:
		return hipMemPrefetchBatchAsync(&pointer, &size, 1, &host,
						&start, 1, 0,
						hipStreamPerThread);
	case 4:
		return hipMemDiscardBatchAsync(&pointer, &size, 1, 0,
					       hipStreamPerThread);
	case 5:
		return hipMemDiscardAndPrefetchBatchAsync(&pointer, &size, 1,
							  &host, &start, 1, 0,
							  hipStreamPerThread);
	case 6:
		return hipMalloc(&pointer, SIZE);
	default:
		return hipFree(managed);
	}
}

static void expect_end(hipStream_t handle, bool invalidated)
{
	hipStreamCaptureStatus status;
	hipGraph_t graph = (hipGraph_t)1;

	OK(hipStreamIsCapturing(handle, &status));
	ck_assert_int_eq(status, invalidated ? hipStreamCaptureStatusInvalidated
					     : hipStreamCaptureStatusActive);
	EXPECT(hipStreamEndCapture(handle, &graph),
	       invalidated ? hipErrorStreamCaptureInvalidated : hipSuccess);
	if (invalidated)
		ck_assert_ptr_null(graph);
	else
		OK(hipGraphDestroy(graph));
	EXPECT(hipGraphDestroy(graph),
	       invalidated ? hipErrorInvalidValue : hipErrorIllegalState);
	OK(hipStreamIsCapturing(handle, &status));
	ck_assert_int_eq(status, hipStreamCaptureStatusNone);
}

START_TEST(only_a_relaxed_capture_allows_these_calls)
{
	managed = buffer(MANAGED, SIZE, 0);
	registered = buffer(REGISTERED, SIZE, 0);
	pageable = buffer(PAGEABLE, SIZE, 0);

	for (int which = 0; which < RULED_OUT_CALLS; which++) {
		bool relaxed = _i == hipStreamCaptureModeRelaxed;

		if (relaxed && which >= FIRST_SVM_CALL &&
		    which <= LAST_SVM_CALL && !harness_has_svm())
			continue;
		OK(hipStreamBeginCapture(stream, _i));
		EXPECT(ruled_out_call(which),
		       relaxed ? hipSuccess : hipErrorStreamCaptureUnsupported);
		expect_end(stream, !relaxed);
	}
}
END_TEST

static void *allocate_elsewhere(void *result)
{
	hipGraph_t graph;
	void *memory;

	*(hipError_t *)result = hipMalloc(&memory, SIZE);
	EXPECT(hipStreamEndCapture(stream, &graph),
	       hipErrorStreamCaptureWrongThread);
	return NULL;
}

START_TEST(only_a_global_capture_binds_other_threads)
{
	bool global = _i == hipStreamCaptureModeGlobal;
	hipError_t result;
	pthread_t thread;

	OK(hipStreamBeginCapture(stream, _i));
	ck_assert_int_eq(
		pthread_create(&thread, NULL, allocate_elsewhere, &result), 0);
	pthread_join(thread, NULL);
	EXPECT(result, global ? hipErrorStreamCaptureUnsupported : hipSuccess);
	expect_end(stream, global);
}
END_TEST

START_TEST(a_thread_can_relax_itself)
{
	hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
	void *memory;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	OK(hipThreadExchangeStreamCaptureMode(&mode));
	ck_assert_int_eq(mode, hipStreamCaptureModeGlobal);
	OK(hipMalloc(&memory, SIZE));
	OK(hipThreadExchangeStreamCaptureMode(&mode));
	expect_end(stream, false);
}
END_TEST

START_TEST(a_call_that_waits_fails_the_capture_and_is_not_run)
{
	void *dst = buffer(PINNED, SIZE, 0), *src = buffer(DEVICE, SIZE, 1);

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	EXPECT(hipMemcpyWithStream(dst, src, SIZE, hipMemcpyDefault, stream),
	       hipErrorStreamCaptureUnsupported);
	EXPECT(hipMemcpyDtoHAsync(dst, src, SIZE, stream),
	       hipErrorStreamCaptureInvalidated);
	expect_end(stream, true);
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(dst, SIZE, 0));
}
END_TEST

START_TEST(captures_begin_and_end_in_turn)
{
	void *memory = buffer(DEVICE, SIZE, 0);
	hipStreamCaptureStatus status;
	hipStream_t blocking;
	hipGraph_t graph;

	EXPECT(hipStreamBeginCapture(NULL, hipStreamCaptureModeGlobal),
	       hipErrorStreamCaptureUnsupported);
	INVALID(hipStreamBeginCapture(stream, 3));
	EXPECT(hipStreamEndCapture(stream, &graph), hipErrorIllegalState);

	OK(hipStreamCreate(&blocking));
	OK(hipStreamBeginCapture(blocking, hipStreamCaptureModeGlobal));
	EXPECT(hipStreamBeginCapture(blocking, hipStreamCaptureModeGlobal),
	       hipErrorIllegalState);
	OK(hipStreamQuery(NULL));
	EXPECT(hipMemset(memory, 0, SIZE), hipErrorStreamCaptureImplicit);
	EXPECT(hipStreamSynchronize(NULL), hipErrorStreamCaptureImplicit);
	expect_end(blocking, true);

	OK(hipStreamBeginCapture(blocking, hipStreamCaptureModeRelaxed));
	EXPECT(hipStreamIsCapturing(hipStreamLegacy, &status),
	       hipErrorStreamCaptureImplicit);
	OK(hipStreamEndCapture(blocking, NULL));

	OK(hipStreamBeginCapture(blocking, hipStreamCaptureModeGlobal));
	OK(hipStreamDestroy(blocking));
	OK(hipFree(memory));
}
END_TEST

START_TEST(a_null_stream_ignores_captures_that_it_would_not_wait_for)
{
	hipStream_t elsewhere;

	OK(hipSetDevice(device_count() - 1));
	OK(hipStreamCreateWithFlags(&elsewhere,
				    device_count() > 1 ? hipStreamDefault
						       : hipStreamNonBlocking));
	OK(hipSetDevice(0));
	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	OK(hipStreamBeginCapture(elsewhere, hipStreamCaptureModeRelaxed));
	ck_assert(holds(buffer(DEVICE, SIZE, 1), SIZE, 1));
	expect_end(stream, false);
	expect_end(elsewhere, false);
}
END_TEST

void add_capture_tests(Suite *suite)
{
	TCase *group = add_group(suite, "capture");

	tcase_add_loop_test(group, only_a_relaxed_capture_allows_these_calls, 0,
			    3);
	tcase_add_loop_test(group, only_a_global_capture_binds_other_threads, 0,
			    2);
	tcase_add_test(group, a_thread_can_relax_itself);
	tcase_add_test(group,
		       a_call_that_waits_fails_the_capture_and_is_not_run);
	tcase_add_test(group, captures_begin_and_end_in_turn);
	tcase_add_test(
		group,
		a_null_stream_ignores_captures_that_it_would_not_wait_for);
}
