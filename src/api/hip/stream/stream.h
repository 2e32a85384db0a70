/*
 * Streams, and the implicit order between the null stream and blocking streams.
 *
 * A call that queues work runs between hip_stream_enter() and
 * hip_stream_leave(). On a created stream the pair takes no lock and writes
 * only that stream's own cache line, so threads on different streams do not
 * meet.
 */
#ifndef KFDRT_HIP_STREAM_H
#define KFDRT_HIP_STREAM_H

#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/device/device.h"

#include <stdbool.h>

struct hip_stream {
	alignas(HIP_CACHE_LINE) kfdrt_stream *native;
	/* It is behind the null stream while these two differ. One that never
	 * follows the null stream points the first at the second. */
	_Atomic uint64_t *null_calls;
	_Atomic uint64_t null_calls_seen;
	/* It has had work since the null stream last waited for it. */
	_Atomic bool ahead;
	_Atomic hipStreamCaptureStatus capture;
	bool is_null;
	unsigned int flags;
	struct hip_device *device;
	uint64_t id; /* never reused, and never 0 */

	/* Under the device's lock. */
	struct hip_stream *next_blocking;
	bool destroyed;

	/* Under the lock of capture.c. */
	struct hip_stream *next_capturing;
	hipStreamCaptureMode capture_mode;
	pthread_t capture_thread;
	unsigned long long capture_id;
};

/* The current device's null stream, or NULL before its first use. */
static inline struct hip_stream *hip_null_stream(void)
{
	struct hip_device *device = hip_device_if_open(hip_thread.device);

	return device ? device->null_stream : NULL;
}

/* Resolve @handle, creating the null or per-thread stream if need be. */
hipError_t hip_stream_find(hipStream_t handle, struct hip_stream **stream);

void hip_streams_reset(int device);

/* Wait for @handle's stream alone, unless @error says that the call failed. */
hipError_t hip_stream_finish(hipError_t error, hipStream_t handle);

/* ---- order.c ---- */

void hip_order_add(struct hip_stream *stream);

/* Free @stream once the null stream has no need to wait for it. */
void hip_order_remove(struct hip_stream *stream);

/* Make @stream wait for what HIP's implicit order puts before its next call. */
hipError_t hip_order_catch_up(struct hip_stream *stream);

/* hipErrorNotReady if a blocking stream of @device has work pending. */
hipError_t hip_order_query(struct hip_device *device);

hipError_t hip_stream_enter_slowly(hipStream_t handle,
				   struct hip_stream **stream);

static inline hipError_t hip_stream_enter(hipStream_t handle,
					  struct hip_stream **stream)
{
	struct hip_stream *found =
		handle ? hip_handle_find(&hip_streams, handle)
		       : hip_null_stream();

	if (__builtin_expect(!found || found->capture ||
				     *found->null_calls !=
					     found->null_calls_seen,
			     0))
		return hip_stream_enter_slowly(handle, stream);
	*stream = found;
	return found->is_null && found->device->blocking
		       ? hip_order_catch_up(found)
		       : hipSuccess;
}

/* @result is that of the libkfdrt call that queued the work. */
static inline hipError_t hip_stream_leave(struct hip_stream *stream, int result)
{
	/* Release: whoever sees the mark finds the work in the native stream.
	 */
	if (stream->is_null)
		atomic_fetch_add_explicit(&stream->device->null_calls, 1,
					  memory_order_release);
	else
		atomic_store_explicit(&stream->ahead, true,
				      memory_order_release);
	return hip_result(result);
}

#endif
