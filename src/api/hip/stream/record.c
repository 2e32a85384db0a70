#include "hip/stream/record.h"

#include "hip/stream/event.h"

static _Thread_local struct hip_stand_in *current;

/* This is below every real handle and above HIP's special ones. */
#define STAND_IN ((hipStream_t)0xffff0)

hipStream_t hip_stand_in_begin(struct hip_stand_in *stand_in,
			       struct hip_device *device,
			       struct hip_action *action)
{
	*stand_in = (struct hip_stand_in){
		.stream = { .device = device,
			    .capture.status = hipStreamCaptureStatusActive },
		.action = action,
	};
	current = stand_in;
	return STAND_IN;
}

void hip_stand_in_end(void)
{
	current = NULL;
}

hipError_t hip_stream_find_recordable(hipStream_t handle,
				      struct hip_stream **stream)
{
	if (handle == STAND_IN && current) {
		*stream = &current->stream;
		return hipSuccess;
	}

	hipError_t error = hip_stream_find(handle, stream);

	if (error || (*stream)->capture.status == hipStreamCaptureStatusActive)
		return error;
	return hip_stream_find_runnable(handle, stream);
}

static hipError_t begin_node(struct hip_action **action)
{
	*action = current ? current->action : NULL;
	return *action ? hipSuccess : hip_action_create(action);
}

static hipError_t end_node(struct hip_stream *stream, struct hip_action *action,
			   hipError_t error)
{
	if (current)
		return error;
	if (!error)
		error = hip_capture_add(&stream->capture, action, NULL);
	hip_action_put(action);
	return error;
}

hipError_t hip_capture_work(struct hip_stream *stream,
			    const struct kfdrt_work *work, size_t count)
{
	struct hip_action *action;
	hipError_t error = begin_node(&action);

	if (!error)
		error = hip_action_work(action, stream->device, work, count);
	return end_node(stream, action, error);
}

hipError_t hip_capture_kernel(struct hip_stream *stream, const void *function,
			      const kfdrt_kernel *kernel,
			      const struct kfdrt_launch *launch)
{
	struct hip_action *action;
	hipError_t error = begin_node(&action);

	if (!error)
		error = hip_action_kernel(action, stream->device, function,
					  kernel, launch);
	return end_node(stream, action, error);
}

/* The devices whose kernels may touch the memory of @device. */
static uint64_t peers_of(int device)
{
	uint64_t peers = 0;

	for (int i = 0; i < KFDRT_MAX_DEVICES; i++) {
		const struct hip_device *other = hip_device_if_open(i);

		if (other)
			peers |= (other->enabled_peers >> device & 1) << i;
	}
	return peers;
}

hipError_t hip_capture_alloc(struct hip_stream *stream, int device, size_t size,
			     void **pointer)
{
	hipMemAccessDesc access[KFDRT_MAX_DEVICES];
	hipMemAllocNodeParams params = {
		.poolProps = { .allocType = hipMemAllocationTypePinned,
			       .location = { hipMemLocationTypeDevice,
					     device } },
		.accessDescs = access,
		.bytesize = size,
	};
	struct hip_action *action;
	hipError_t error = begin_node(&action);
	void *allocated = NULL;

	for (uint64_t left = peers_of(device); left; left &= left - 1)
		access[params.accessDescCount++] =
			(hipMemAccessDesc){ { hipMemLocationTypeDevice,
					      __builtin_ctzll(left) },
					    hipMemAccessFlagsProtReadWrite };
	if (!error)
		error = hip_action_alloc(action, &params);
	/*
	 * Map the allocation, because the calls that are captured next will
	 * look its address up.
	 */
	if (!error)
		error = hip_graph_memory_touch(allocated = action->alloc.dptr);
	error = end_node(stream, action, error);
	*pointer = error ? NULL : allocated;
	return error;
}

hipError_t hip_capture_free(struct hip_stream *stream, void *pointer)
{
	struct hip_action *action;
	hipError_t error = begin_node(&action);

	if (!error)
		error = hip_action_free(action, pointer);
	return end_node(stream, action, error);
}

bool hip_graph_memory_free(void *pointer, struct hip_stream *stream,
			   hipError_t *error)
{
	return hip_graph_memory_release(pointer, stream ? stream->native : NULL,
					error);
}

hipError_t hip_capture_event(struct hip_stream *stream, hipEvent_t handle,
			     hipGraphNodeType type)
{
	struct kfdrt_work work = { .kind = type == hipGraphNodeTypeEventRecord
						   ? KFDRT_WORK_RECORD_EVENT
						   : KFDRT_WORK_WAIT_EVENT };
	struct hip_action *action;
	struct hip_event *event;

	if (hip_event_find(handle, &event))
		return hip_invalid("%s", kfdrt_hip_last_error());

	hipError_t error = begin_node(&action);

	work.event = event->native;
	if (!error)
		error = hip_action_work(action, stream->device, &work, 1);
	if (!error)
		action->event = handle;
	return end_node(stream, action, error);
}

bool hip_capture_record_event(struct hip_stream *stream, hipEvent_t event,
			      unsigned int flags, hipError_t *error)
{
	bool capturing = hip_is_capturing(stream);

	*error = hip_capture_mark(&stream->capture, event);
	if (!*error && capturing && flags & hipEventRecordExternal)
		*error = hip_capture_event(stream, event,
					   hipGraphNodeTypeEventRecord);
	return capturing;
}

bool hip_capture_wait_event(struct hip_stream *stream, hipEvent_t handle,
			    unsigned int flags, hipError_t *error)
{
	struct hip_event *event;

	if (hip_is_capturing(stream) && flags & hipEventWaitExternal) {
		*error = hip_capture_event(stream, handle,
					   hipGraphNodeTypeWaitEvent);
		return true;
	}
	/* The null stream cannot capture, so it cannot join a capture either.
	 */
	if (hip_capture_join(hip_stream_is_null(stream) ? NULL
							: &stream->capture,
			     handle, error))
		return true;
	if (!hip_is_capturing(stream))
		return false;
	*error = hip_event_find(handle, &event);

	const struct hip_stream *last = *error ? NULL : event->stream;

	if (last && hip_capture_is_member(&last->capture))
		*error = hip_fail(
			hipErrorStreamCaptureIsolation,
			"the event was recorded before its stream began to capture");
	return *error;
}

/* As in HIP, an event of a null stream is no concern of any capture. */
hipError_t hip_capture_check_event(hipEvent_t handle)
{
	struct hip_event *event;
	hipError_t error = hip_event_find(handle, &event);

	if (error || hip_capture_join(NULL, handle, &error))
		return error;

	const struct hip_stream *last = event->stream;

	for (int i = 0; i < KFDRT_MAX_DEVICES; i++)
		if (!last || last == hip_null_streams[i])
			return hipSuccess;
	return hip_capture_forbid("asking about an event");
}
