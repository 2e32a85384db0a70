/* Events. */
#include "hip/stream/stream.h"

#include <stdlib.h>

/* Every event releases to the whole system, which satisfies each of these. */
#define SCOPES                                                  \
	(hipEventDisableSystemFence | hipEventReleaseToDevice | \
	 hipEventReleaseToSystem)
#define KNOWN_FLAGS                                                            \
	(hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess | \
	 SCOPES)

struct event {
	kfdrt_event *native;
	bool timed;
	_Atomic bool recorded;
};

static hipError_t find(hipEvent_t handle, struct event **event)
{
	*event = hip_handle_find(&hip_events, handle);
	if (!*event)
		return hip_fail_handle(hipErrorInvalidHandle, &hip_events,
				       handle);
	return hipSuccess;
}

static hipError_t destroy(void *object)
{
	struct event *event = object;

	kfdrt_event_destroy(event->native);
	free(event);
	return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *handle, unsigned int flags)
{
	unsigned int scope = flags & SCOPES;
	struct hip_device *device;

	if (!handle)
		return hip_fail_null(handle);
	if (flags & ~KNOWN_FLAGS || scope & (scope - 1))
		return hip_invalid("event flags %#x are unknown or at odds",
				   flags);
	if (flags & hipEventInterprocess && !(flags & hipEventDisableTiming))
		return hip_invalid("an interprocess event cannot be timed");
	if (flags & hipEventInterprocess)
		return hip_fail(hipErrorNotSupported,
				"events cannot be shared between processes");

	hipError_t error = hip_device_current(&device);

	if (error)
		return error;

	struct event *event = calloc(1, sizeof(*event));

	if (!event)
		return hip_fail_memory();
	event->timed = !(flags & hipEventDisableTiming);
	error = hip_result(kfdrt_event_create(
		event->timed ? KFDRT_EVENT_TIMED : 0, &event->native));
	if (error) {
		free(event);
		return error;
	}

	*handle = hip_handle_add(&hip_events, event, HIP_NO_OWNER);
	if (!*handle) {
		destroy(event);
		return hipErrorOutOfMemory;
	}
	return hipSuccess;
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

hipError_t hipEventRecord(hipEvent_t handle, hipStream_t on)
{
	struct hip_stream *stream;
	struct event *event;
	hipError_t error = find(handle, &event);

	if (!error)
		error = hip_stream_for_work(on, &stream);
	if (error)
		return error;

	int result = kfdrt_event_record(event->native, stream->native);

	if (!result)
		atomic_store_explicit(&event->recorded, true,
				      memory_order_release);
	return hip_result(result);
}

/* The one flag of this call and of hipStreamWaitEvent() is only for graphs. */
hipError_t hipEventRecordWithFlags(hipEvent_t handle, hipStream_t on,
				   unsigned int flags)
{
	if (flags & ~hipEventRecordExternal)
		return hip_invalid("flags %#x are unknown", flags);
	return hipEventRecord(handle, on);
}

hipError_t hipStreamWaitEvent(hipStream_t on, hipEvent_t handle,
			      unsigned int flags)
{
	struct hip_stream *stream;
	struct event *event;
	hipError_t error = find(handle, &event);

	if (!error && flags & ~hipEventWaitExternal)
		error = hip_invalid("flags %#x are unknown", flags);
	if (!error)
		error = hip_stream_for_work(on, &stream);
	if (error)
		return error;
	return hip_result(
		kfdrt_stream_wait_event(stream->native, event->native));
}

static hipError_t wait_for(hipEvent_t handle, uint64_t timeout_ns)
{
	struct event *event;
	hipError_t error = find(handle, &event);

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

static hipError_t find_timed(hipEvent_t handle, struct event **event)
{
	hipError_t error = find(handle, event);

	if (error)
		return error;
	if (!(*event)->timed)
		return hip_fail(
			hipErrorInvalidHandle,
			"the event was created with hipEventDisableTiming");
	if (!(*event)->recorded)
		return hip_fail(hipErrorInvalidHandle,
				"the event has never been recorded");
	return hipSuccess;
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start,
			       hipEvent_t stop)
{
	struct event *first, *second;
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
