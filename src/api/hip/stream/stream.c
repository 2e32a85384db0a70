/* Creating, finding and waiting for streams. */
#include "hip/stream/stream.h"

#include <stdlib.h>

struct hip_stream *_Atomic hip_null_streams[KFDRT_MAX_DEVICES];

/* A device has room for one default stream, so its creators take turns. */
static pthread_mutex_t null_lock = PTHREAD_MUTEX_INITIALIZER;

static hipError_t destroy(void *object)
{
	struct hip_stream *stream = object;

	hip_capture_abandon(&stream->capture);
	kfdrt_stream_destroy(stream->native);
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
		.capture.blocks = flags & hipStreamNonBlocking ? NULL : device,
	};
	return hipSuccess;
}

static int create_native(struct hip_stream *stream, uint32_t order)
{
	return kfdrt_stream_create(
		stream->device->native,
		order | hip_device_wait_flags(stream->device), &stream->native);
}

static hipError_t create_handle(unsigned int flags, hipStream_t *handle)
{
	uint32_t order =
		flags & hipStreamNonBlocking ? 0 : KFDRT_STREAM_ORDERED;
	struct hip_stream *stream;
	hipError_t error = allocate(flags, &stream);

	if (error)
		return error;
	error = hip_result(create_native(stream, order));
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
	if (!*null && !(result = create_native(created, KFDRT_STREAM_DEFAULT)))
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
		hipError_t error = create_handle(hipStreamDefault, handle);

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

hipError_t hipStreamCreateWithFlags(hipStream_t *handle, unsigned int flags)
{
	if (!handle)
		return hip_fail_null(handle);
	if (flags & ~hipStreamNonBlocking)
		return hip_invalid("stream flags %#x are unknown", flags);
	return create_handle(flags, handle);
}

hipError_t hipStreamCreate(hipStream_t *handle)
{
	return hipStreamCreateWithFlags(handle, hipStreamDefault);
}

/* HIP clamps a priority to the device's range, and that holds only 0. */
hipError_t hipStreamCreateWithPriority(hipStream_t *handle, unsigned int flags,
				       int priority)
{
	(void)priority;
	return hipStreamCreateWithFlags(handle, flags);
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest)
{
	if (least)
		*least = 0;
	if (greatest)
		*greatest = 0;
	return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t handle)
{
	return hip_handle_destroy(&hip_streams, handle, destroy,
				  hipErrorInvalidHandle);
}

hipError_t hip_stream_finish(hipError_t error, hipStream_t handle)
{
	struct hip_stream *stream;

	if (!error)
		error = hip_stream_find(handle, &stream);
	if (error)
		return error;
	return hip_result(kfdrt_stream_wait(stream->native, KFDRT_FOREVER));
}

/* A wait for the null stream covers the streams that it is ordered with. */
static hipError_t wait_for(const struct hip_stream *stream, uint64_t timeout_ns)
{
	if (hip_stream_is_null(stream))
		return hip_result(kfdrt_device_wait_ordered(
			stream->device->native, timeout_ns));
	return hip_result(kfdrt_stream_wait(stream->native, timeout_ns));
}

hipError_t hipStreamSynchronize(hipStream_t handle)
{
	struct hip_stream *stream;
	hipError_t error = hip_stream_for_work(handle, &stream);

	return error ? error : wait_for(stream, KFDRT_FOREVER);
}

/* A query of the null stream does not disturb the captures of other streams. */
hipError_t hipStreamQuery(hipStream_t handle)
{
	struct hip_stream *stream;
	hipError_t error = hip_stream_find(handle, &stream);

	if (!error && stream->capture.status)
		error = hip_capture_refuse(&stream->capture);
	return error ? error : wait_for(stream, 0);
}

hipError_t hipDeviceSynchronize(void)
{
	struct hip_device *device;
	hipError_t error = hip_capture_forbid("a wait for the device");

	if (!error)
		error = hip_device_current(&device);
	if (error)
		return error;
	return hip_result(kfdrt_device_wait(device->native, KFDRT_FOREVER));
}

hipError_t hipStreamGetFlags(hipStream_t handle, unsigned int *flags)
{
	struct hip_stream *stream;
	hipError_t error =
		flags ? hip_stream_find(handle, &stream) : hip_fail_null(flags);

	if (!error)
		*flags = stream->flags;
	return error;
}

hipError_t hipStreamGetPriority(hipStream_t handle, int *priority)
{
	struct hip_stream *stream;
	hipError_t error = priority ? hip_stream_find(handle, &stream)
				    : hip_fail_null(priority);

	if (!error)
		*priority = 0;
	return error;
}

hipError_t hipStreamGetDevice(hipStream_t handle, hipDevice_t *index)
{
	struct hip_stream *stream;
	hipError_t error =
		index ? hip_stream_find(handle, &stream) : hip_fail_null(index);

	if (!error)
		*index = stream->device->index;
	return error;
}
