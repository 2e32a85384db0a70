/* The captures that are under way, and the calls that they rule out. */
#include "hip/stream/capture.h"

#include "hip/common/error.h"
#include "hip/common/thread.h"

_Atomic unsigned int hip_capture_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, hip_capture) captures;
static unsigned long long last_id;

hipError_t hip_capture_begin(struct hip_capture *capture,
			     hipStreamCaptureMode mode)
{
	pthread_mutex_lock(&lock);

	bool busy = capture->status;

	if (!busy) {
		capture->mode = mode;
		capture->thread = pthread_self();
		capture->id = ++last_id;
		capture->status = hipStreamCaptureStatusActive;
		LIST_INSERT_HEAD(&captures, capture, link);
		hip_capture_count++;
	}
	pthread_mutex_unlock(&lock);

	if (busy)
		return hip_fail(hipErrorIllegalState,
				"the stream is capturing already");
	return hipSuccess;
}

/* Call with the lock held. */
static void end(struct hip_capture *capture)
{
	if (!atomic_exchange(&capture->status, hipStreamCaptureStatusNone))
		return;
	LIST_REMOVE(capture, link);
	hip_capture_count--;
}

hipError_t hip_capture_end(struct hip_capture *capture)
{
	pthread_mutex_lock(&lock);

	hipStreamCaptureStatus status = capture->status;
	bool allowed = capture->mode == hipStreamCaptureModeRelaxed ||
		       pthread_equal(capture->thread, pthread_self());

	if (allowed)
		end(capture);
	pthread_mutex_unlock(&lock);

	if (!status)
		return hip_fail(hipErrorIllegalState,
				"the stream is not capturing");
	if (!allowed)
		return hip_fail(hipErrorStreamCaptureWrongThread,
				"another thread began this capture");
	if (status == hipStreamCaptureStatusInvalidated)
		return hip_fail(hipErrorStreamCaptureInvalidated,
				"a call was refused during the capture");
	return hipSuccess;
}

void hip_capture_abandon(struct hip_capture *capture)
{
	if (!capture->status)
		return;
	pthread_mutex_lock(&lock);
	end(capture);
	pthread_mutex_unlock(&lock);
}

hipError_t hip_capture_refuse(struct hip_capture *capture)
{
	hipStreamCaptureStatus active = hipStreamCaptureStatusActive;

	if (!atomic_compare_exchange_strong(&capture->status, &active,
					    hipStreamCaptureStatusInvalidated))
		return hip_fail(
			hipErrorStreamCaptureInvalidated,
			"the stream's capture has failed and not been ended");
	return hip_fail(hipErrorStreamCaptureUnsupported,
			"the stream is capturing, and kfdrt has no graphs");
}

static bool binds_this_thread(const struct hip_capture *capture)
{
	if (capture->mode == hipStreamCaptureModeRelaxed)
		return false;
	return pthread_equal(capture->thread, pthread_self()) ||
	       (capture->mode == hipStreamCaptureModeGlobal &&
		hip_thread.capture_mode == hipStreamCaptureModeGlobal);
}

/*
 * Fail the captures that @device's null stream would wait for or, with no
 * @device, those that bind this thread. Return: whether there were any.
 */
static bool invalidate(const struct hip_device *device)
{
	struct hip_capture *each;
	bool any = false;

	if (!hip_capture_count)
		return false;
	pthread_mutex_lock(&lock);
	LIST_FOREACH(each, &captures, link) {
		if (device ? each->blocks == device : binds_this_thread(each)) {
			each->status = hipStreamCaptureStatusInvalidated;
			any = true;
		}
	}
	pthread_mutex_unlock(&lock);
	return any;
}

hipError_t hip_capture_forbid(const char *what)
{
	if (hip_thread.capture_mode == hipStreamCaptureModeRelaxed ||
	    !invalidate(NULL))
		return hipSuccess;
	return hip_fail(hipErrorStreamCaptureUnsupported,
			"%s is not allowed while a stream is capturing", what);
}

hipError_t hip_capture_forbid_null(const struct hip_device *device)
{
	if (!invalidate(device))
		return hipSuccess;
	return hip_fail(hipErrorStreamCaptureImplicit,
			"the null stream would wait for a capturing stream");
}

void hip_captures_forget(void)
{
	LIST_INIT(&captures);
	hip_capture_count = 0;
	pthread_mutex_init(&lock, NULL);
}
