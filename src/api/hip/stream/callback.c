/* Host functions in stream order. */
#include "hip/stream/stream.h"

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
	hipError_t error = function ? hip_stream_for_work(handle, &stream)
				    : hip_fail_null(function);

	if (error)
		return error;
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

	struct callback *callback = malloc(sizeof(*callback));

	if (!callback)
		return hip_fail_memory();
	*callback = (struct callback){ function, handle, context };

	int state = hip_cancel_disable();
	hipError_t error = hipLaunchHostFunc(handle, call_back, callback);

	hip_cancel_restore(state);
	if (error)
		free(callback);
	return error;
}
