#include "hip/stream/record.h"

hipError_t hip_stream_find_recordable(hipStream_t handle,
				      struct hip_stream **stream)
{
	return hip_stream_find_runnable(handle, stream);
}

hipError_t hip_capture_work(struct hip_stream *stream,
			    const struct kfdrt_work *work, size_t count)
{
	(void)work, (void)count;
	return hip_capture_refuse(&stream->capture);
}

hipError_t hip_capture_kernel(struct hip_stream *stream, const void *function,
			      const kfdrt_kernel *kernel,
			      const struct kfdrt_launch *launch)
{
	(void)function, (void)kernel, (void)launch;
	return hip_capture_refuse(&stream->capture);
}

hipError_t hip_capture_alloc(struct hip_stream *stream, int device, size_t size,
			     void **pointer)
{
	(void)device, (void)size, (void)pointer;
	return hip_capture_refuse(&stream->capture);
}

hipError_t hip_capture_free(struct hip_stream *stream, void *pointer)
{
	(void)pointer;
	return hip_capture_refuse(&stream->capture);
}

bool hip_graph_memory_free(void *pointer, struct hip_stream *stream,
			   hipError_t *error)
{
	(void)pointer, (void)stream, (void)error;
	return false;
}

bool hip_capture_record_event(struct hip_stream *stream, hipEvent_t event,
			      unsigned int flags, hipError_t *error)
{
	(void)stream, (void)event, (void)flags, (void)error;
	return false;
}

bool hip_capture_wait_event(struct hip_stream *stream, hipEvent_t event,
			    unsigned int flags, hipError_t *error)
{
	(void)stream, (void)event, (void)flags, (void)error;
	return false;
}

hipError_t hip_capture_check_event(hipEvent_t event)
{
	(void)event;
	return hipSuccess;
}
