/* Stream capture, as state alone. */
#include "hip/stream/capture.h"

#include "hip/common/thread.h"
#include "hip/stream/stream.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hip_stream *_Atomic capturing;
static unsigned long long last_id;

/* Every capture that succeeds is empty, so all graphs are this one. */
static char empty_graph;

void hip_capture_invalidate(struct hip_stream *stream)
{
	hipStreamCaptureStatus active = hipStreamCaptureStatusActive;

	atomic_compare_exchange_strong(&stream->capture, &active,
				       hipStreamCaptureStatusInvalidated);
}

hipError_t hip_capture_refuse(struct hip_stream *stream)
{
	if (stream->capture == hipStreamCaptureStatusInvalidated)
		return hip_fail(
			hipErrorStreamCaptureInvalidated,
			"the stream's capture has failed and not been ended");
	hip_capture_invalidate(stream);
	return hip_fail(hipErrorStreamCaptureUnsupported,
			"the stream is capturing, and kfdrt has no graphs");
}

static bool binds_this_thread(const struct hip_stream *stream)
{
	if (stream->capture_mode == hipStreamCaptureModeRelaxed)
		return false;
	return pthread_equal(stream->capture_thread, pthread_self()) ||
	       (stream->capture_mode == hipStreamCaptureModeGlobal &&
		hip_thread.capture_mode == hipStreamCaptureModeGlobal);
}

hipError_t hip_capture_forbid(const char *what)
{
	bool forbidden = false;

	if (!capturing ||
	    hip_thread.capture_mode == hipStreamCaptureModeRelaxed)
		return hipSuccess;

	pthread_mutex_lock(&lock);
	for (struct hip_stream *each = capturing; each;
	     each = each->next_capturing) {
		if (binds_this_thread(each)) {
			hip_capture_invalidate(each);
			forbidden = true;
		}
	}
	pthread_mutex_unlock(&lock);

	if (!forbidden)
		return hipSuccess;
	return hip_fail(hipErrorStreamCaptureUnsupported,
			"%s is not allowed while a stream is capturing", what);
}

/* Call with the lock held. Return: the status that the capture had. */
static hipStreamCaptureStatus end(struct hip_stream *stream)
{
	if (capturing == stream)
		capturing = stream->next_capturing;
	for (struct hip_stream *each = capturing; each;
	     each = each->next_capturing)
		if (each->next_capturing == stream)
			each->next_capturing = stream->next_capturing;
	return atomic_exchange(&stream->capture, hipStreamCaptureStatusNone);
}

void hip_capture_abandon(struct hip_stream *stream)
{
	if (!stream->capture)
		return;
	pthread_mutex_lock(&lock);
	end(stream);
	pthread_mutex_unlock(&lock);
}

void hip_captures_forget(void)
{
	capturing = NULL;
	pthread_mutex_init(&lock, NULL);
}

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

	if (!error && stream->is_null)
		error = hip_fail(hipErrorStreamCaptureUnsupported,
				 "the null stream cannot capture");
	if (!error)
		error = check_mode(mode);
	if (error)
		return error;

	pthread_mutex_lock(&lock);
	if (stream->capture) {
		error = hip_fail(hipErrorIllegalState,
				 "the stream is capturing already");
	} else {
		stream->capture_mode = mode;
		stream->capture_thread = pthread_self();
		stream->capture_id = ++last_id;
		stream->next_capturing = capturing;
		stream->capture = hipStreamCaptureStatusActive;
		capturing = stream;
	}
	pthread_mutex_unlock(&lock);
	return error;
}

static hipError_t end_by_request(struct hip_stream *stream)
{
	if (!stream->capture)
		return hip_fail(hipErrorIllegalState,
				"the stream is not capturing");
	if (stream->capture_mode != hipStreamCaptureModeRelaxed &&
	    !pthread_equal(stream->capture_thread, pthread_self()))
		return hip_fail(hipErrorStreamCaptureWrongThread,
				"another thread began this capture");
	if (end(stream) == hipStreamCaptureStatusInvalidated)
		return hip_fail(hipErrorStreamCaptureInvalidated,
				"a call was refused during the capture");
	return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t *graph)
{
	struct hip_stream *stream;

	if (!graph)
		return hip_fail_null(graph);
	*graph = NULL;

	hipError_t error = hip_stream_find(handle, &stream);

	if (error)
		return error;
	pthread_mutex_lock(&lock);
	error = end_by_request(stream);
	pthread_mutex_unlock(&lock);
	if (error)
		return error;

	*graph = hip_handle_add(&hip_graphs, &empty_graph, HIP_NO_OWNER);
	return *graph ? hipSuccess : hipErrorOutOfMemory;
}

hipError_t hipGraphDestroy(hipGraph_t graph)
{
	if (!hip_handle_remove(&hip_graphs, graph))
		return hip_fail_handle(hipErrorInvalidValue, &hip_graphs,
				       graph);
	return hipSuccess;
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
	*status = stream->capture;
	if (*status == hipStreamCaptureStatusActive && id)
		*id = stream->capture_id;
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
