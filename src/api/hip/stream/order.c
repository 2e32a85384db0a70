/*
 * The null stream's order: its work follows all earlier work on the device's
 * blocking streams, and theirs follows all of its earlier work.
 *
 * Each side leaves a mark after it has queued something, and the other side
 * queues a wait only when it finds a new mark. A program that keeps off the
 * null stream therefore never waits, and never writes what two streams share.
 */
#include "hip/stream/capture.h"
#include "hip/stream/stream.h"

#include <stdlib.h>

static bool is_blocking(const struct hip_stream *stream)
{
	return !stream->is_null && !(stream->flags & hipStreamNonBlocking);
}

static bool is_busy(struct hip_stream *stream)
{
	return kfdrt_stream_wait(stream->native, 0) == -ETIMEDOUT;
}

static void destroy(struct hip_stream *stream)
{
	kfdrt_stream_destroy(stream->native);
	free(stream);
}

/*
 * Call with the device locked. A destroyed stream stays listed while the null
 * stream still has to wait for it. Queueing that wait early instead would hold
 * up other streams behind work that they do not depend on.
 */
static void reap(struct hip_device *device)
{
	struct hip_stream *previous = NULL, *next;

	for (struct hip_stream *each = device->blocking; each; each = next) {
		next = each->next_blocking;
		if (!each->destroyed || (each->ahead && is_busy(each))) {
			previous = each;
			continue;
		}
		if (previous)
			previous->next_blocking = next;
		else
			device->blocking = next;
		destroy(each);
	}
}

void hip_order_add(struct hip_stream *stream)
{
	struct hip_device *device = stream->device;

	stream->null_calls = &stream->null_calls_seen;
	if (!is_blocking(stream))
		return;

	stream->null_calls = &device->null_calls;
	pthread_mutex_lock(&device->lock);
	stream->next_blocking = device->blocking;
	device->blocking = stream;
	pthread_mutex_unlock(&device->lock);
}

void hip_order_remove(struct hip_stream *stream)
{
	struct hip_device *device = stream->device;

	if (!is_blocking(stream)) {
		destroy(stream);
		return;
	}
	pthread_mutex_lock(&device->lock);
	stream->destroyed = true;
	reap(device);
	pthread_mutex_unlock(&device->lock);
}

static hipError_t follow_one(struct hip_stream *null, struct hip_stream *other)
{
	if (other->capture) {
		hip_capture_invalidate(other);
		return hip_fail(
			hipErrorStreamCaptureImplicit,
			"the null stream would wait for a capturing stream");
	}
	/* Cleared first, so that work which the wait misses marks it again. */
	if (!other->ahead || !atomic_exchange(&other->ahead, false))
		return hipSuccess;

	int result = kfdrt_stream_wait_stream(null->native, other->native);

	if (result)
		other->ahead = true;
	return hip_result(result);
}

static hipError_t follow_blocking(struct hip_stream *null)
{
	struct hip_device *device = null->device;
	hipError_t error = hipSuccess;
	bool any_destroyed = false;

	if (!device->blocking)
		return hipSuccess;

	pthread_mutex_lock(&device->lock);
	for (struct hip_stream *each = device->blocking; each && !error;
	     each = each->next_blocking) {
		error = follow_one(null, each);
		any_destroyed |= each->destroyed;
	}
	if (any_destroyed)
		reap(device);
	pthread_mutex_unlock(&device->lock);
	return error;
}

hipError_t hip_order_catch_up(struct hip_stream *stream)
{
	if (stream->is_null)
		return follow_blocking(stream);

	uint64_t calls = *stream->null_calls;

	if (calls == stream->null_calls_seen)
		return hipSuccess;

	struct hip_stream *null = stream->device->null_stream;
	int result = kfdrt_stream_wait_stream(stream->native, null->native);

	if (!result)
		stream->null_calls_seen = calls;
	return hip_result(result);
}

hipError_t hip_order_query(struct hip_device *device)
{
	int result = 0;

	pthread_mutex_lock(&device->lock);
	for (struct hip_stream *each = device->blocking; each && !result;
	     each = each->next_blocking)
		result = kfdrt_stream_wait(each->native, 0);
	pthread_mutex_unlock(&device->lock);
	return hip_result(result);
}

hipError_t hip_stream_enter_slowly(hipStream_t handle,
				   struct hip_stream **stream)
{
	hipError_t error = hip_stream_find(handle, stream);

	if (error)
		return error;
	if ((*stream)->capture)
		return hip_capture_refuse(*stream);
	return hip_order_catch_up(*stream);
}
