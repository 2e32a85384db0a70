/* Creating, finding and waiting for streams. */
#include "hip/stream/stream.h"

#include <stdlib.h>

struct hip_stream *_Atomic hip_null_streams[KFDRT_MAX_DEVICES];

static _Atomic uint64_t last_id;

/*
 * A device can have only one default stream, so this lock serializes its
 * creation.
 */
static pthread_mutex_t null_lock = PTHREAD_MUTEX_INITIALIZER;

static hipError_t destroy(void *object)
{
	struct hip_stream *stream = object;

	hip_capture_abandon(&stream->capture);
	kfdrt_stream_destroy(stream->native);
	free(stream->cu_mask);
	free(stream);
	return hipSuccess;
}

/* Make a stream of the current device, which has no native stream yet. */
static hipError_t allocate(unsigned int flags, struct hip_stream **stream)
{
	struct hip_device *device;
	hipError_t error = hip_device_current(&device);

	if (error)
		return error;
	*stream = malloc(sizeof(**stream));
	if (!*stream)
		return hip_fail_memory();
	**stream = (struct hip_stream){
		.device = device,
		.flags = flags,
		.policy = hipSyncPolicyAuto,
		.id = ++last_id,
		.capture.blocks = flags & hipStreamNonBlocking ? NULL : device,
	};
	return hipSuccess;
}

static int create_native(struct hip_stream *stream, uint32_t flags,
			 size_t mask_words)
{
	kfdrt_device *device = stream->device->native;

	flags |= KFDRT_STREAM_AGENT_FENCES |
		 hip_device_wait_flags(stream->device);
	if (stream->priority)
		flags |= stream->priority < 0 ? KFDRT_STREAM_HIGH_PRIORITY
					      : KFDRT_STREAM_LOW_PRIORITY;
	if (stream->cu_mask)
		return kfdrt_stream_create_masked(device, flags,
						  stream->cu_mask, mask_words,
						  &stream->native);
	return kfdrt_stream_create(device, flags, &stream->native);
}

/* Complete a stream from allocate(), or destroy it. */
static hipError_t add_handle(struct hip_stream *stream, size_t mask_words,
			     hipStream_t *handle)
{
	uint32_t order =
		stream->flags & hipStreamNonBlocking ? 0 : KFDRT_STREAM_ORDERED;
	hipError_t error = hip_result(create_native(stream, order, mask_words));

	if (!error && !(*handle = hip_handle_add(&hip_streams, stream,
						 stream->device->index)))
		error = hipErrorOutOfMemory;
	if (error)
		destroy(stream);
	return error;
}

static hipError_t create_null(struct hip_stream **stream)
{
	struct hip_stream *_Atomic *null = &hip_null_streams[hip_thread.device];
	struct hip_stream *created;
	hipError_t error = allocate(hipStreamDefault, &created);
	int result = 0;

	if (error)
		return error;
	pthread_mutex_lock(&null_lock);
	if (!*null &&
	    !(result = create_native(created, KFDRT_STREAM_DEFAULT, 0)))
		*null = created;
	else
		free(created);
	*stream = *null;
	pthread_mutex_unlock(&null_lock);
	return hip_result(result);
}

static hipError_t find_null(struct hip_stream **stream)
{
	*stream = hip_null_streams[hip_thread.device];
	return *stream ? hipSuccess : create_null(stream);
}

static void destroy_own_streams(struct hip_workspace *workspace)
{
	for (int i = 0; i < KFDRT_MAX_DEVICES; i++)
		if (hip_handle_find(&hip_streams, workspace->own_streams[i]))
			(void)hipStreamDestroy(workspace->own_streams[i]);
}

/* The thread keeps its stream as a handle, which a reset or a fork makes
 * unknown. */
static hipError_t find_own(struct hip_stream **stream)
{
	struct hip_workspace *workspace = hip_workspace();

	if (!workspace)
		return hip_fail_memory();

	hipStream_t *handle = &workspace->own_streams[hip_thread.device];

	while (!(*stream = hip_handle_find(&hip_streams, *handle))) {
		hipError_t error = hipStreamCreate(handle);

		if (error)
			return error;
		workspace->destroy_own_streams = destroy_own_streams;
	}
	return hipSuccess;
}

hipError_t hip_stream_find(hipStream_t handle, struct hip_stream **stream)
{
	if (!handle || handle == hipStreamLegacy)
		return find_null(stream);
	if (handle == hipStreamPerThread)
		return find_own(stream);

	*stream = hip_handle_find(&hip_streams, handle);
	if (!*stream)
		return hip_fail_handle(hipErrorInvalidHandle, &hip_streams,
				       handle);
	return hipSuccess;
}

hipError_t hip_stream_find_runnable(hipStream_t handle,
				    struct hip_stream **stream)
{
	hipError_t error = hip_stream_find(handle, stream);

	if (error)
		return error;
	if (hip_stream_is_null(*stream))
		return hip_capture_forbid_null((*stream)->device);
	if ((*stream)->capture.status)
		return hip_capture_refuse(&(*stream)->capture);
	return hipSuccess;
}

void hip_streams_reset(int device)
{
	(void)hip_handle_sweep(&hip_streams, device, destroy);
}

void hip_streams_forget(void)
{
	for (int i = 0; i < KFDRT_MAX_DEVICES; i++)
		hip_null_streams[i] = NULL;
	pthread_mutex_init(&null_lock, NULL);
}

hipError_t hipStreamCreateWithPriority(hipStream_t *handle, unsigned int flags,
				       int priority)
{
	struct hip_stream *stream;

	if (!handle)
		return hip_fail_null(handle);
	if (flags & ~hipStreamNonBlocking)
		return hip_invalid("stream flags %#x are unknown", flags);

	hipError_t error = allocate(flags, &stream);

	if (error)
		return error;
	/* HIP clamps a priority to the range. */
	stream->priority = (priority > 0) - (priority < 0);
	return add_handle(stream, 0, handle);
}

hipError_t hipStreamCreateWithFlags(hipStream_t *handle, unsigned int flags)
{
	return hipStreamCreateWithPriority(handle, flags, 0);
}

hipError_t hipStreamCreate(hipStream_t *handle)
{
	return hipStreamCreateWithPriority(handle, hipStreamDefault, 0);
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest)
{
	if (least)
		*least = 1;
	if (greatest)
		*greatest = -1;
	return hipSuccess;
}

/*
 * As in HIP, a mask that selects none of the device's compute units means all
 * of them.
 */
hipError_t hipExtStreamCreateWithCUMask(hipStream_t *handle, uint32_t words,
					const uint32_t *mask)
{
	struct kfdrt_device_info info;
	struct hip_stream *stream;

	if (!handle)
		return hip_fail(hipErrorInvalidHandle, "handle is null");
	if (!words || !mask)
		return hip_invalid("the mask is empty");

	hipError_t error = hip_device_describe(hip_thread.device, &info);

	if (error)
		return error;

	uint32_t needed = (info.compute_units + 31) / 32, any = 0;
	uint32_t *kept = calloc(needed, sizeof(*kept));

	error = kept ? allocate(hipStreamDefault, &stream) : hip_fail_memory();
	for (uint32_t i = 0; i < needed && i < words && !error; i++)
		any |= kept[i] = mask[i] & hip_cu_word(info.compute_units, i);
	if (any)
		stream->cu_mask = kept;
	else
		free(kept);
	return error ? error : add_handle(stream, needed, handle);
}

hipError_t hipStreamDestroy(hipStream_t handle)
{
	return hip_handle_destroy(&hip_streams, handle, destroy,
				  hipErrorInvalidHandle);
}

/* A wait for the null stream covers the streams that it is ordered with. */
static hipError_t wait_for(const struct hip_stream *stream, uint64_t timeout_ns)
{
	if (hip_stream_is_null(stream))
		return hip_result(kfdrt_device_wait_ordered(
			stream->device->native, timeout_ns));
	return hip_result(kfdrt_stream_wait(stream->native, timeout_ns));
}

/* The null stream is exempt: it never captures, and disturbs no capture here.
 */
hipError_t hip_stream_check_captures(struct hip_stream *stream,
				     const char *what)
{
	if (!hip_capture_count || hip_stream_is_null(stream))
		return hipSuccess;
	return stream->capture.status ? hip_capture_refuse(&stream->capture)
				      : hip_capture_forbid(what);
}

hipError_t hipStreamSynchronize(hipStream_t handle)
{
	struct hip_stream *stream;
	hipError_t error = hip_stream_for_work(handle, &stream);

	if (!error)
		error = hip_stream_check_captures(stream,
						  "a wait for a stream");
	return error ? error : wait_for(stream, KFDRT_FOREVER);
}

hipError_t hipStreamQuery(hipStream_t handle)
{
	struct hip_stream *stream;
	hipError_t error = hip_stream_find(handle, &stream);

	if (!error)
		error = hip_stream_check_captures(stream,
						  "a query of a stream");
	return error ? error : wait_for(stream, 0);
}

hipError_t hipDeviceSynchronize(void)
{
	struct hip_device *device;
	hipError_t error = hip_capture_forbid_any("a wait for the device");

	if (!error)
		error = hip_device_current(&device);
	if (error)
		return error;
	return hip_result(kfdrt_device_wait(device->native, KFDRT_FOREVER));
}
