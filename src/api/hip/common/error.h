/*
 * Failures. Whoever first finds one records it here as the thread's last error,
 * and its callers only pass the code on, so a call that succeeds stores
 * nothing.
 */
#ifndef KFDRT_HIP_ERROR_H
#define KFDRT_HIP_ERROR_H

#include <kfdrt/hip.h>

#include <errno.h>

/* Above 0, failures are printed. While it is negative, AMD_LOG_LEVEL decides.
 */
extern _Atomic int hip_log_level __attribute__((visibility("hidden")));

/* The arguments may refer to the old cause. */
void hip_record(hipError_t error, const char *format, ...)
	__attribute__((cold, format(printf, 2, 3)));

/* Record a failure with its cause, and yield @error. */
#define hip_fail(error, ...) (hip_record(error, __VA_ARGS__), (error))
#define hip_invalid(...) hip_fail(hipErrorInvalidValue, __VA_ARGS__)
#define hip_fail_null(name) hip_invalid("%s is null", #name)
#define hip_fail_memory() hip_fail(hipErrorOutOfMemory, "out of host memory")

/* As hip_fail(), with the cause of the libkfdrt call that has just failed. */
#define hip_fail_as(error) hip_fail(error, "%s", kfdrt_last_error())

hipError_t hip_from_errno(int result) __attribute__((cold));

/* What HIP returns for the result of a libkfdrt call. */
static inline hipError_t hip_result(int result)
{
	if (__builtin_expect(!result, 1))
		return hipSuccess;

	hipError_t error = hip_from_errno(result);

	if (!error)
		__builtin_unreachable();
	return error;
}

#endif
