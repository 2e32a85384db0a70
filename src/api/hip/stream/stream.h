/*
 * Streams. libkfdrt keeps the implicit order between the null stream, which is
 * a KFDRT_STREAM_DEFAULT stream, and the blocking and per-thread streams, which
 * are KFDRT_STREAM_ORDERED.
 */
#ifndef KFDRT_HIP_STREAM_H
#define KFDRT_HIP_STREAM_H

#include "hip/common/error.h"
#include "hip/common/handle.h"
#include "hip/common/thread.h"
#include "hip/stream/capture.h"

struct hip_stream {
	kfdrt_stream *native;
	struct hip_device *device;
	unsigned int flags;
	int priority; /* -1 is high, and 1 low */
	_Atomic hipSynchronizationPolicy policy;
	uint64_t id;
	uint32_t *cu_mask; /* a bit for each of the device's units, or NULL */
	struct hip_capture capture;
};

/*
 * The null stream of each device. It is created on first use, and survives a
 * reset.
 */
extern struct hip_stream *_Atomic hip_null_streams[KFDRT_MAX_DEVICES]
	__attribute__((visibility("hidden")));

static inline bool hip_stream_is_null(const struct hip_stream *stream)
{
	return stream == hip_null_streams[stream->device->index];
}

/* Word @word of the mask that allows all of @units compute units. */
static inline uint32_t hip_cu_word(uint32_t units, uint32_t word)
{
	return word < units / 32 ? UINT32_MAX : (1U << units % 32) - 1;
}

/* Resolve @handle, creating the null or per-thread stream if need be. */
hipError_t hip_stream_find(hipStream_t handle, struct hip_stream **stream);

/* As hip_stream_find(), but fail if a capture rules out work on the stream. */
hipError_t hip_stream_find_runnable(hipStream_t handle,
				    struct hip_stream **stream);

/* Return: @handle's stream if it exists and nothing is being captured, or else
 * NULL. This takes no lock and writes nothing. */
static inline struct hip_stream *hip_stream_if_plain(hipStream_t handle)
{
	if (__builtin_expect(hip_capture_count, 0))
		return NULL;
	return handle ? hip_handle_find(&hip_streams, handle)
		      : hip_null_streams[hip_thread.device];
}

/* As hip_stream_find_runnable(), but this tries hip_stream_if_plain() first. */
static inline hipError_t hip_stream_for_work(hipStream_t handle,
					     struct hip_stream **stream)
{
	struct hip_stream *found = hip_stream_if_plain(handle);

	if (__builtin_expect(!found, 0))
		return hip_stream_find_runnable(handle, stream);
	*stream = found;
	return hipSuccess;
}

/* Fail @what on a stream that captures, or where a capture rules it out. */
hipError_t hip_stream_check_captures(struct hip_stream *stream,
				     const char *what);

void hip_streams_reset(int device);
void hip_streams_forget(void);

#endif
