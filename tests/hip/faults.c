/* Errors that come late, releases that fail, and what a reset gives back. */
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SIZE 8192
#define MIB ((size_t)1 << 20)
#define STREAMS 32
#define STAGED (64 << 10)

enum late_case {
	AT_ONCE,
	AFTER_DESTROY,
	AFTER_DESTROY_ON_THE_NULL_STREAM,
	AFTER_NULL_STREAM_WORK,
	AFTER_PAGEABLE_COPIES,
	IN_A_QUERY,
	IN_A_COPY,
	IN_A_FREE,
	IN_A_RESET,
	LATE_CASES,
};

/* Give the result of the first call that waits for @failed. */
static hipError_t meet_late_error(enum late_case which, hipStream_t failed,
				  void *device, void *pageable)
{
	switch (which) {
	case AFTER_DESTROY:
		OK(hipStreamDestroy(failed));
		return hipDeviceSynchronize();
	case AFTER_DESTROY_ON_THE_NULL_STREAM:
		OK(hipStreamDestroy(failed));
		return hipStreamSynchronize(NULL);
	case AFTER_NULL_STREAM_WORK:
		OK(hipMemsetAsync(device, 0, SIZE, NULL));
		return hipStreamSynchronize(failed);
	case AFTER_PAGEABLE_COPIES:
		OK(hipMemcpyBatchAsync(&device, &pageable, &(size_t){ SIZE }, 1,
				       NULL, NULL, 0, NULL, failed));
		OK(hipMemcpyHtoDAsync(device, pageable, SIZE, failed));
		return hipStreamSynchronize(failed);
	case IN_A_QUERY: {
		hipError_t error;

		while ((error = hipStreamQuery(NULL)) == hipErrorNotReady)
			usleep(1000);
		return error;
	}
	case IN_A_COPY:
		return hipMemcpyDtoH(pageable, device, SIZE);
	case IN_A_FREE:
		return hipFree(device);
	case IN_A_RESET:
		return hipDeviceReset();
	default:
		return hipStreamSynchronize(failed);
	}
}

START_TEST(a_late_error_is_reported_once)
{
	char *device = buffer(DEVICE, SIZE, 0),
	     *pageable = buffer(PAGEABLE, SIZE, 1);
	hipStream_t failed;

	OK(hipStreamCreate(&failed));
	fail_late(failed);
	EXPECT(meet_late_error(_i, failed, device, pageable), LATE_ERROR);
	EXPECT(hipGetLastError(), LATE_ERROR);
	OK(hipDeviceSynchronize());
	/* The free that reported it has freed nothing. A reset goes on. */
	EXPECT(hipFree(device),
	       _i == IN_A_RESET ? hipErrorInvalidValue : hipSuccess);
}
END_TEST

static char *device_memory, *registered;
static hipArray_t array;

static hipError_t release_one(int which)
{
	switch (which) {
	case 0:
		return hipFree(device_memory);
	case 1:
		return hipHostUnregister(registered);
	case 2:
		return hipFreeArray(array);
	default:
		return hipDeviceReset();
	}
}

/* It takes the argument of release_one(), and gives the result in its place. */
static void release_in_host_function(void *argument)
{
	*(int *)argument = release_one(*(int *)argument);
}

START_TEST(a_failed_release_can_be_repeated)
{
	hipChannelFormatDesc format = { .x = 8 };
	int result = _i;

	device_memory = buffer(DEVICE, SIZE, 1);
	registered = buffer(REGISTERED, SIZE, 0);
	OK(hipMallocArray(&array, &format, SIZE, 1, 0));

	/* The release would have to wait for the copies behind it. */
	stall(stream);
	OK(hipLaunchHostFunc(stream, release_in_host_function, &result));
	OK(hipMemcpy2DToArrayAsync(array, 0, 0, device_memory, SIZE, SIZE, 1,
				   hipMemcpyDefault, stream));
	OK(hipMemcpy2DFromArrayAsync(registered, SIZE, array, 0, 0, SIZE, 1,
				     hipMemcpyDefault, stream));
	release();
	OK(hipStreamSynchronize(stream));
	ck_assert_int_eq(result, hipErrorIllegalState);
	ck_assert(holds(registered, SIZE, 1));

	OK(release_one(_i));
	ck_assert(_i == 3 || release_one(_i) != hipSuccess);
}
END_TEST

START_TEST(memory_from_the_native_api_is_left_alone)
{
	kfdrt_device *native;
	void *memory;

	ck_assert_int_eq(kfdrt_open(0, &native), 0);
	ck_assert_int_eq(kfdrt_alloc_device(native, SIZE, 0, &memory), 0);
	ck_assert_int_eq(kfdrt_pointer_set_tag(memory, UINT64_MAX), 0);
	INVALID(hipFree(memory));
	OK(hipDeviceReset());
	ck_assert_int_eq(kfdrt_free(memory), 0);
	kfdrt_close(native);
}
END_TEST

START_TEST(a_reset_leaves_the_memory_of_other_devices)
{
	char *memory[] = { buffer(DEVICE, SIZE, 0), buffer(PINNED, SIZE, 0),
			   buffer(MANAGED, SIZE, 0) };
	bool other = device_count() > 1;

	OK(hipSetDevice(device_count() - 1));
	OK(hipFree(NULL));
	OK(hipDeviceReset());
	for (size_t i = 0; i < COUNT(memory); i++)
		EXPECT(hipFree(memory[i]),
		       other ? hipSuccess : hipErrorInvalidValue);
}
END_TEST

static void identify_thread(void *id)
{
	*(pid_t *)id = gettid();
}

START_TEST(threads_end_when_they_are_idle)
{
	pid_t ids[STREAMS];

	for (int i = 0; i < STREAMS; i++) {
		hipStream_t each;

		OK(hipStreamCreate(&each));
		OK(hipLaunchHostFunc(each, identify_thread, &ids[i]));
		OK(hipStreamSynchronize(each));
	}
	OK(hipDeviceReset());

	/* A thread that stays makes the test run out of time. */
	for (int i = 0; i < STREAMS; i++) {
		char path[64];

		snprintf(path, sizeof(path), "/proc/self/task/%d", ids[i]);
		while (!access(path, F_OK))
			usleep(10 * 1000);
	}
}
END_TEST

static uint64_t pinned_bytes(void)
{
	return harness_stat("live_gtt_bytes", HARNESS_ALL_GPUS) +
	       harness_stat("live_userptr_bytes", HARNESS_ALL_GPUS);
}

/* The null stream keeps a copy of each source. Return: the peak. */
static uint64_t upload_and_reset(void)
{
	char *src = buffer(PAGEABLE, STAGED, 1),
	     *dst = buffer(DEVICE, STAGED, 0);
	uint32_t *go = memset(buffer(PINNED, SIZE, 0), 0, SIZE);

	OK(hipStreamWaitValue32(NULL, go, 1, hipStreamWaitValueEq, UINT32_MAX));
	for (size_t bytes = 0; bytes < 32 * MIB; bytes += STAGED)
		OK(hipMemcpyHtoDAsync(dst, src, STAGED, NULL));

	uint64_t peak = pinned_bytes();

	*(_Atomic uint32_t *)go = 1;
	OK(hipDeviceReset());
	return peak;
}

START_TEST(a_reset_gives_back_the_peak_of_pinned_memory)
{
	/* The first round also creates queues, whose memory stays. */
	upload_and_reset();

	uint64_t before = pinned_bytes();

	ck_assert_uint_ge(upload_and_reset(), before + 24 * MIB);
	ck_assert_uint_le(pinned_bytes(), before + 4 * MIB);
}
END_TEST

static pthread_barrier_t start;

static void *fill_on_last_device(void *word)
{
	OK(hipSetDevice(device_count() - 1));
	pthread_barrier_wait(&start);
	OK(hipMemsetD32(word, 7, 1));
	return NULL;
}

START_TEST(threads_race_to_open_a_device_and_its_null_stream)
{
	pthread_t threads[8];
	uint32_t *words = (uint32_t *)buffer(PINNED, SIZE, 0);

	pthread_barrier_init(&start, NULL, COUNT(threads));
	for (size_t i = 0; i < COUNT(threads); i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL,
						fill_on_last_device, &words[i]),
				 0);
	for (size_t i = 0; i < COUNT(threads); i++) {
		pthread_join(threads[i], NULL);
		ck_assert_uint_eq(words[i], 7);
	}
}
END_TEST

static hipError_t free_device_memory(void)
{
	return hipFree(device_memory);
}

static hipError_t copy_on_null_stream(void)
{
	return hipMemcpyDtoH(registered, device_memory, SIZE);
}

static hipError_t log_a_failure(void)
{
	return hipSetDevice(999);
}

static void count_call(hipStream_t handle, hipError_t status, void *calls)
{
	(void)handle;
	(void)status;
	++*(_Atomic int *)calls;
}

static _Atomic int callbacks;

static hipError_t add_callback(void)
{
	return hipStreamAddCallback(stream, count_call, (void *)&callbacks, 0);
}

START_TEST(a_cancelled_call_does_all_or_nothing)
{
	hipError_t error;

	device_memory = buffer(DEVICE, SIZE, 1);
	registered = buffer(REGISTERED, SIZE, 0);
	callbacks = 0;

	if (call_while_cancelled(copy_on_null_stream, &error))
		OK(error);
	OK(copy_on_null_stream());
	ck_assert(holds(registered, SIZE, 1));

	if (!call_while_cancelled(free_device_memory, &error))
		error = free_device_memory();
	OK(error);

	ck_assert(call_while_cancelled(add_callback, &error));
	OK(error);
	OK(hipStreamSynchronize(stream));
	ck_assert_int_eq(callbacks, 1);
}
END_TEST

START_TEST(logging_is_not_a_cancellation_point)
{
	FILE *log = tmpfile();
	int saved = dup(STDERR_FILENO);
	hipError_t error;

	ck_assert(log && saved >= 0);
	dup2(fileno(log), STDERR_FILENO);
	setenv("AMD_LOG_LEVEL", "1", 1);

	bool returned = call_while_cancelled(log_a_failure, &error);

	unsetenv("AMD_LOG_LEVEL");
	dup2(saved, STDERR_FILENO);
	close(saved);
	fclose(log);
	ck_assert(returned);
	EXPECT(error, hipErrorInvalidDevice);
}
END_TEST

void add_fault_tests(Suite *suite)
{
	TCase *group = add_group(suite, "faults");

	tcase_add_loop_test(group, a_failed_release_can_be_repeated, 0, 4);
	tcase_add_test(group, memory_from_the_native_api_is_left_alone);
	tcase_add_test(group, a_reset_leaves_the_memory_of_other_devices);
	tcase_add_test(group, threads_end_when_they_are_idle);
	tcase_add_test(group,
		       threads_race_to_open_a_device_and_its_null_stream);
	tcase_add_test(group, a_cancelled_call_does_all_or_nothing);
	tcase_add_test(group, logging_is_not_a_cancellation_point);
	if (!harness_simulated())
		return;
	tcase_add_loop_test(group, a_late_error_is_reported_once, 0,
			    LATE_CASES);
	tcase_add_test(group, a_reset_gives_back_the_peak_of_pinned_memory);
}
