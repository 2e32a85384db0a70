/*
 * How a call hands its work to a capture. It checks its arguments as always,
 * and then describes the native call instead of making it:
 *
 *	error = hip_stream_or_capture(handle, &stream);
 *	...
 *	if (hip_is_capturing(stream))
 *		return hip_capture_work(stream, &(struct kfdrt_work){ ... }, 1);
 *	return hip_result(kfdrt_...(stream->native, ...));
 *
 * The calls that add a node to a graph come this way too, so each rule is
 * written once. Their stream is a stand-in, which has no native stream.
 */
#ifndef KFDRT_HIP_RECORD_H
#define KFDRT_HIP_RECORD_H

#include "hip/stream/stream.h"

hipError_t hip_stream_find_recordable(hipStream_t handle,
				      struct hip_stream **stream);

/* As hip_stream_for_work(), but the stream may be capturing. */
static inline hipError_t hip_stream_or_capture(hipStream_t handle,
					       struct hip_stream **stream)
{
	struct hip_stream *found = hip_stream_if_plain(handle);

	if (__builtin_expect(!found, 0))
		return hip_stream_find_recordable(handle, stream);
	*stream = found;
	return hipSuccess;
}

static inline bool hip_is_capturing(const struct hip_stream *stream)
{
	return __builtin_expect(stream->capture.status, 0);
}

/*
 * Add one node, which does @count pieces of @work in turn. All that they point
 * to is copied, and libkfdrt checks them. Their devices are left null.
 */
hipError_t hip_capture_work(struct hip_stream *stream,
			    const struct kfdrt_work *work, size_t count);

/* As hip_capture_work(), for a launch. The program called the kernel @function.
 */
hipError_t hip_capture_kernel(struct hip_stream *stream, const void *function,
			      const kfdrt_kernel *kernel,
			      const struct kfdrt_launch *launch);

/* Add a node that allocates memory on @device, or one that frees it. */
hipError_t hip_capture_alloc(struct hip_stream *stream, int device, size_t size,
			     void **pointer);
hipError_t hip_capture_free(struct hip_stream *stream, void *pointer);

/*
 * Return: whether a graph's node allocates @pointer. If so it has been freed,
 * in the order of @stream or else once its device is idle, or *@error says why
 * not.
 */
bool hip_graph_memory_free(void *pointer, struct hip_stream *stream,
			   hipError_t *error);

/*
 * Call these three only while hip_capture_count is not 0. The first two return
 * whether the call concerned a capture, and then its result is in *@error.
 */
bool hip_capture_record_event(struct hip_stream *stream, hipEvent_t event,
			      unsigned int flags, hipError_t *error);
bool hip_capture_wait_event(struct hip_stream *stream, hipEvent_t event,
			    unsigned int flags, hipError_t *error);

/* Fail if a capture rules out waiting for an event, or asking about it. */
hipError_t hip_capture_check_event(hipEvent_t handle);

/* Add a node that records an event or waits for it, as @type says. */
hipError_t hip_capture_event(struct hip_stream *stream, hipEvent_t handle,
			     hipGraphNodeType type);

/*
 * Between the begin and the end, this thread's calls on the handle that the
 * begin returns record their work in @action. The stand-in acts as a stream of
 * @device.
 */
struct hip_stand_in {
	struct hip_stream stream;
	struct hip_action *action;
};

hipStream_t hip_stand_in_begin(struct hip_stand_in *stand_in,
			       struct hip_device *device,
			       struct hip_action *action);
void hip_stand_in_end(void);

#endif
