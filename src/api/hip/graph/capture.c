/* The calls that begin and end a capture, and ask about one. */
#include "hip/stream/stream.h"

static hipError_t check_mode(hipStreamCaptureMode mode)
{
	if ((unsigned int)mode > hipStreamCaptureModeRelaxed)
		return hip_invalid("%d is no capture mode", mode);
	return hipSuccess;
}

static hipError_t find_origin(hipStream_t handle, hipStreamCaptureMode mode,
			      struct hip_stream **stream)
{
	hipError_t error = hip_stream_find(handle, stream);

	if (!error && hip_stream_is_null(*stream))
		error = hip_fail(hipErrorStreamCaptureUnsupported,
				 "the null stream cannot capture");
	return error ? error : check_mode(mode);
}

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode)
{
	struct hip_graph *graph = NULL;
	struct hip_stream *stream;
	hipError_t error = find_origin(handle, mode, &stream);

	if (!error)
		error = hip_graph_create(stream->device, &graph);
	if (!error)
		error = hip_capture_begin(&stream->capture, mode, graph->handle,
					  true);
	if (error)
		hip_graph_destroy(graph);
	return error;
}

/*
 * Map the graph's allocations, because the calls that are captured next will
 * look their addresses up.
 */
static hipError_t touch_allocations(const struct hip_graph *graph)
{
	hipError_t error = hipSuccess;

	hip_for_each_node(node, graph)
		if (node->action->memory && !error)
			error = hip_graph_memory_touch(
				node->action->alloc.dptr);
	return error;
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t handle, hipGraph_t into,
					const hipGraphNode_t *dependencies,
					const hipGraphEdgeData *edge_data,
					size_t count, hipStreamCaptureMode mode)
{
	struct hip_stream *stream;
	struct hip_graph *graph;

	if (edge_data)
		return hip_fail(hipErrorNotSupported,
				"edges cannot carry data");
	if (!dependencies != !count)
		return hip_invalid(
			"the dependencies and their count are at odds");

	hipError_t error = hip_graph_find(into, &graph);

	if (!error)
		error = find_origin(handle, mode, &stream);
	if (!error)
		error = touch_allocations(graph);
	if (!error)
		error = hip_capture_begin(&stream->capture, mode, into, false);
	if (error)
		return error;
	error = hip_capture_follow(&stream->capture, dependencies, count, true);
	if (error)
		hip_capture_abandon(&stream->capture);
	return error;
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t *graph)
{
	struct hip_stream *stream;

	if (graph)
		*graph = NULL;

	hipError_t error = hip_stream_find(handle, &stream);

	return error ? error : hip_capture_end(&stream->capture, graph);
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t handle,
				      hipStreamCaptureStatus *status,
				      unsigned long long *id, hipGraph_t *graph,
				      const hipGraphNode_t **dependencies,
				      size_t *count)
{
	struct hip_stream *stream;
	hipError_t error = status ? hip_stream_find(handle, &stream)
				  : hip_fail_null(status);

	if (!error && hip_stream_is_null(stream))
		error = hip_capture_check_null(stream->device);
	if (!error)
		*status = hip_capture_info(&stream->capture, id, graph,
					   dependencies, count);
	return error;
}

hipError_t hipStreamGetCaptureInfo(hipStream_t handle,
				   hipStreamCaptureStatus *status,
				   unsigned long long *id)
{
	return hipStreamGetCaptureInfo_v2(handle, status, id, NULL, NULL, NULL);
}

hipError_t hipStreamIsCapturing(hipStream_t handle,
				hipStreamCaptureStatus *status)
{
	return hipStreamGetCaptureInfo(handle, status, NULL);
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t handle,
					      hipGraphNode_t *dependencies,
					      size_t count, unsigned int flags)
{
	struct hip_stream *stream;
	hipError_t error = hip_stream_find(handle, &stream);

	if (!error && stream->capture.status &&
	    flags > hipStreamSetCaptureDependencies)
		error = hip_invalid("flags %#x are unknown", flags);
	return error ? error
		     : hip_capture_follow(&stream->capture, dependencies, count,
					  flags);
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
