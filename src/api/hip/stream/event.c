#include "hip/stream/event.h"

#include "hip/stream/record.h"

#include <stdlib.h>

/* Every event releases to the whole system, which satisfies each of these. */
#define SCOPES                                                  \
	(hipEventDisableSystemFence | hipEventReleaseToDevice | \
	 hipEventReleaseToSystem)
#define KNOWN_FLAGS                                                            \
	(hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess | \
	 SCOPES)

hipError_t hip_event_find(hipEvent_t handle, struct hip_event **event)
{
	*event = hip_handle_find(&hip_events, handle);
	if (!*event)
		return hip_fail_handle(hipErrorInvalidHandle, &hip_events,
				       handle);
	return hipSuccess;
}

static hipError_t destroy(void *object)
{
	struct hip_event *event = object;

	kfdrt_event_destroy(event->native);
	free(event);
	return hipSuccess;
}

static hipError_t add_handle(kfdrt_event *native, bool timed,
			     hipEvent_t *handle)
{
	struct hip_event *event = malloc(sizeof(*event));

	if (!event) {
		kfdrt_event_destroy(native);
		return hip_fail_memory();
	}
	*event = (struct hip_event){ .native = native, .timed = timed };
	*handle = hip_handle_add(&hip_events, event, HIP_NO_OWNER);
	if (*handle)
		return hipSuccess;
	destroy(event);
	return hipErrorOutOfMemory;
}

hipError_t hip_event_adopt(kfdrt_event *native, hipEvent_t *handle)
{
	return add_handle(native, false, handle);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *handle, unsigned int flags)
{
	unsigned int scope = flags & SCOPES;
	bool timed = !(flags & hipEventDisableTiming);
	struct hip_device *device;
	kfdrt_event *native;

	if (!handle)
		return hip_fail_null(handle);
	if (flags & ~KNOWN_FLAGS || scope & (scope - 1))
		return hip_invalid("event flags %#x are unknown or at odds",
				   flags);
	if (flags & hipEventInterprocess && timed)
		return hip_invalid("an interprocess event cannot be timed");

	hipError_t error = hip_device_current(&device);

	if (!error && flags & hipEventInterprocess)
		error = hip_result(
			kfdrt_ipc_event_create(device->native, &native));
	else if (!error)
		error = hip_result(kfdrt_event_create(
			timed ? KFDRT_EVENT_TIMED : 0, &native));
	return error ? error : add_handle(native, timed, handle);
}

hipError_t hipEventCreate(hipEvent_t *handle)
{
	return hipEventCreateWithFlags(handle, hipEventDefault);
}

hipError_t hipEventDestroy(hipEvent_t handle)
{
	return hip_handle_destroy(&hip_events, handle, destroy,
				  hipErrorInvalidHandle);
}

/*
 * The only flag of this call, and of hipStreamWaitEvent(), matters only in a
 * capture.
 */
hipError_t hipEventRecordWithFlags(hipEvent_t handle, hipStream_t on,
				   unsigned int flags)
{
	struct hip_stream *stream;
	struct hip_event *event;
	hipError_t error = flags & ~hipEventRecordExternal
				   ? hip_invalid("flags %#x are unknown", flags)
				   : hip_event_find(handle, &event);

	if (!error)
		error = hip_stream_or_capture(on, &stream);
	if (error || (hip_capture_count &&
		      hip_capture_record_event(stream, handle, flags, &error)))
		return error;

	int result = kfdrt_event_record(event->native, stream->native);

	if (!result)
		atomic_store_explicit(&event->stream, stream,
				      memory_order_release);
	return hip_result(result);
}

hipError_t hipEventRecord(hipEvent_t handle, hipStream_t on)
{
	return hipEventRecordWithFlags(handle, on, 0);
}

hipError_t hipStreamWaitEvent(hipStream_t on, hipEvent_t handle,
			      unsigned int flags)
{
	struct hip_stream *stream;
	struct hip_event *event;
	hipError_t error = flags & ~hipEventWaitExternal
				   ? hip_invalid("flags %#x are unknown", flags)
				   : hip_event_find(handle, &event);

	if (!error)
		error = hip_stream_or_capture(on, &stream);
	if (error || (hip_capture_count &&
		      hip_capture_wait_event(stream, handle, flags, &error)))
		return error;
	return hip_result(
		kfdrt_stream_wait_event(stream->native, event->native));
}

/* Find an event that the host may wait for, or ask about. */
static hipError_t find_uncaptured(hipEvent_t handle, struct hip_event **event)
{
	hipError_t error = hip_event_find(handle, event);

	return !error && hip_capture_count ? hip_capture_check_event(handle)
					   : error;
}

static hipError_t wait_for(hipEvent_t handle, uint64_t timeout_ns)
{
	struct hip_event *event;
	hipError_t error = find_uncaptured(handle, &event);

	if (error)
		return error;
	return hip_result(kfdrt_event_wait(event->native, timeout_ns));
}

hipError_t hipEventQuery(hipEvent_t handle)
{
	return wait_for(handle, 0);
}

hipError_t hipEventSynchronize(hipEvent_t handle)
{
	return wait_for(handle, KFDRT_FOREVER);
}

static hipError_t find_timed(hipEvent_t handle, struct hip_event **event)
{
	hipError_t error = find_uncaptured(handle, event);

	if (error)
		return error;
	if (!(*event)->timed)
		return hip_fail(
			hipErrorInvalidHandle,
			"the event was created with hipEventDisableTiming");
	if (!(*event)->stream)
		return hip_fail(hipErrorInvalidHandle,
				"the event has never been recorded");
	return hipSuccess;
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start,
			       hipEvent_t stop)
{
	struct hip_event *first, *second;
	int64_t elapsed_ns;

	if (!milliseconds)
		return hip_fail_null(milliseconds);

	hipError_t error = find_timed(start, &first);

	if (!error)
		error = find_timed(stop, &second);
	if (!error)
		error = hip_result(kfdrt_event_elapsed(
			first->native, second->native, &elapsed_ns));
	if (!error)
		*milliseconds = (float)((double)elapsed_ns / 1e6);
	return error;
}
