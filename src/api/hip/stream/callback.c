/* Host functions in stream order. */
#include "hip/stream/record.h"

#include <stdlib.h>

struct callback {
	hipStreamCallback_t function;
	hipStream_t handle;
	void *context;
};

hipError_t hipLaunchHostFunc(hipStream_t handle, hipHostFn_t function,
			     void *context)
{
	struct hip_stream *stream;
	hipError_t error = function ? hip_stream_or_capture(handle, &stream)
				    : hip_fail_null(function);

	if (error)
		return error;
	if (hip_is_capturing(stream))
		return hip_capture_work(
			stream,
			&(struct kfdrt_work){ KFDRT_WORK_HOST_FUNCTION,
					      .host = { function, context } },
			1);
	return hip_result(
		kfdrt_host_function(stream->native, function, context));
}

static void call_back(void *argument)
{
	struct callback callback = *(struct callback *)argument;

	free(argument);
	callback.function(callback.handle, hipSuccess, callback.context);
}

hipError_t hipStreamAddCallback(hipStream_t handle,
				hipStreamCallback_t function, void *context,
				unsigned int flags)
{
	if (!function)
		return hip_fail_null(function);
	if (flags)
		return hip_invalid("flags are %#x, not 0", flags);

	/* Unlike a host function, a callback cannot be captured. */
	struct hip_stream *stream;
	hipError_t error = hip_stream_for_work(handle, &stream);

	if (error)
		return error;

	struct callback *callback = malloc(sizeof(*callback));

	if (!callback)
		return hip_fail_memory();
	*callback = (struct callback){ function, handle, context };

	int state = hip_cancel_disable();

	error = hip_result(
		kfdrt_host_function(stream->native, call_back, callback));
	hip_cancel_restore(state);
	if (error)
		free(callback);
	return error;
}
