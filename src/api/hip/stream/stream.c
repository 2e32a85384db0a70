/* Creating, finding and waiting for streams. */
#include "hip/stream/stream.h"

#include "hip/common/thread.h"
#include "hip/stream/capture.h"

#include <stdlib.h>

static _Atomic uint64_t last_id;

/* Create a stream on the current device. */
static hipError_t create(unsigned int flags, bool is_null,
			 struct hip_stream **stream)
{
	struct hip_device *device;
	kfdrt_stream *native;
	hipError_t error = hip_device_current(&device);

	if (!error)
		error = hip_result(kfdrt_stream_create(
			device->native, hip_device_wait_flags(device),
			&native));
	if (error)
		return error;

	*stream = aligned_alloc(HIP_CACHE_LINE, sizeof(**stream));
	if (!*stream) {
		kfdrt_stream_destroy(native);
		return hip_fail_memory();
	}
	**stream = (struct hip_stream){
		.native = native,
		.is_null = is_null,
		.flags = flags,
		.device = device,
		.id = ++last_id,
	};
	hip_order_add(*stream);
	return hipSuccess;
}

static hipError_t create_handle(unsigned int flags, hipStream_t *handle)
{
	struct hip_stream *stream;
	hipError_t error = create(flags, false, &stream);

	if (error)
		return error;
	*handle = hip_handle_add(&hip_streams, stream, stream->device->index);
	if (!*handle) {
		hip_order_remove(stream);
		return hipErrorOutOfMemory;
	}
	return hipSuccess;
}

static hipError_t create_null(struct hip_stream **stream)
{
	struct hip_stream *rival = NULL;
	hipError_t error = create(hipStreamDefault, true, stream);

	if (error)
		return error;
	if (!atomic_compare_exchange_strong(&(*stream)->device->null_stream,
					    &rival, *stream)) {
		hip_order_remove(*stream);
		*stream = rival;
	}
	return hipSuccess;
}

static hipError_t find_null(struct hip_stream **stream)
{
	*stream = hip_null_stream();
	return *stream ? hipSuccess : create_null(stream);
}

static void destroy(void *stream)
{
	hip_capture_abandon(stream);
	hip_order_remove(stream);
}

static void destroy_own_streams(struct hip_workspace *workspace)
{
	for (int i = 0; i < KFDRT_MAX_DEVICES; i++) {
		struct hip_stream *stream = hip_handle_remove(
			&hip_streams, workspace->own_streams[i]);

		if (stream)
			destroy(stream);
	}
}

/* Kept as a handle, which a reset or a fork makes unknown. */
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

void hip_streams_reset(int device)
{
	hip_handle_sweep(&hip_streams, device, destroy);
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
	struct hip_stream *stream = hip_handle_remove(&hip_streams, handle);

	if (!stream)
		return hip_fail_handle(hipErrorInvalidHandle, &hip_streams,
				       handle);
	destroy(stream);
	return hipSuccess;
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

static hipError_t find_to_wait(hipStream_t handle, struct hip_stream **stream)
{
	hipError_t error = hip_stream_find(handle, stream);

	if (!error && (*stream)->capture)
		error = hip_capture_refuse(*stream);
	return error;
}

hipError_t hipStreamSynchronize(hipStream_t handle)
{
	struct hip_stream *stream;
	hipError_t error = find_to_wait(handle, &stream);

	if (!error && stream->is_null)
		error = hip_order_catch_up(stream);
	if (error)
		return error;
	return hip_result(kfdrt_stream_wait(stream->native, KFDRT_FOREVER));
}

hipError_t hipStreamQuery(hipStream_t handle)
{
	struct hip_stream *stream;
	hipError_t error = find_to_wait(handle, &stream);

	if (!error && stream->is_null)
		error = hip_order_query(stream->device);
	if (error)
		return error;
	return hip_result(kfdrt_stream_wait(stream->native, 0));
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
