/* The calls that begin and end a capture, and ask about one. */
#include "hip/stream/stream.h"

static struct hip_table hip_graphs = HIP_TABLE("graph", 16);

/* Every capture that succeeds is empty, so all graphs are this one. */
static char empty_graph;

static hipError_t check_mode(hipStreamCaptureMode mode)
{
	if ((unsigned int)mode > hipStreamCaptureModeRelaxed)
		return hip_invalid("%d is no capture mode", mode);
	return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode)
{
	struct hip_stream *stream;
	hipError_t error = hip_stream_find(handle, &stream);

	if (!error && hip_stream_is_null(stream))
		error = hip_fail(hipErrorStreamCaptureUnsupported,
				 "the null stream cannot capture");
	if (!error)
		error = check_mode(mode);
	return error ? error : hip_capture_begin(&stream->capture, mode);
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t *graph)
{
	struct hip_stream *stream;

	if (!graph)
		return hip_fail_null(graph);
	*graph = NULL;

	hipError_t error = hip_stream_find(handle, &stream);

	if (!error)
		error = hip_capture_end(&stream->capture);
	if (error)
		return error;

	*graph = hip_handle_add(&hip_graphs, &empty_graph, HIP_NO_OWNER);
	return *graph ? hipSuccess : hipErrorOutOfMemory;
}

static hipError_t destroy(void *graph)
{
	(void)graph;
	return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph)
{
	return hip_handle_destroy(&hip_graphs, graph, destroy,
				  hipErrorInvalidValue);
}

hipError_t hipStreamGetCaptureInfo(hipStream_t handle,
				   hipStreamCaptureStatus *status,
				   unsigned long long *id)
{
	struct hip_stream *stream;
	hipError_t error = status ? hip_stream_find(handle, &stream)
				  : hip_fail_null(status);

	if (error)
		return error;
	*status = stream->capture.status;
	if (*status == hipStreamCaptureStatusActive && id)
		*id = stream->capture.id;
	return hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t handle,
				hipStreamCaptureStatus *status)
{
	return hipStreamGetCaptureInfo(handle, status, NULL);
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode)
{
	hipStreamCaptureMode old = hip_thread.capture_mode;
	hipError_t error = mode ? check_mode(*mode) : hip_fail_null(mode);

	if (error)
		return error;
	hip_thread.capture_mode = *mode;
	*mode = old;
	return hipSuccess;
}
