/* Refusing the calls that HIP does not allow while a capture is under way. */
#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/stream/session.h"

hipError_t hip_capture_refuse(struct hip_capture *capture)
{
	pthread_mutex_lock(&hip_capture_lock);
	if (capture->session && capture->session->failed)
		return hip_capture_unlock(hip_fail_invalidated());
	if (capture->session)
		hip_session_invalidate(capture->session);
	return hip_capture_unlock(hip_fail(
		hipErrorStreamCaptureUnsupported,
		"the stream is capturing, and this call cannot be captured"));
}

static bool binds_this_thread(const struct hip_session *session)
{
	if (session->mode == hipStreamCaptureModeRelaxed)
		return false;
	return pthread_equal(session->thread, pthread_self()) ||
	       (session->mode == hipStreamCaptureModeGlobal &&
		hip_thread.capture_mode == hipStreamCaptureModeGlobal);
}

static bool blocks(const struct hip_session *session,
		   const struct hip_device *device)
{
	const struct hip_capture *each;

	LIST_FOREACH(each, &session->members, link)
		if (each->blocks == device)
			return true;
	return false;
}

/*
 * Find the captures that @device's null stream would wait for or, with no
 * @device, those that bind this thread, and @fail them. Return: whether there
 * were any.
 */
static bool find_conflicts(const struct hip_device *device, bool fail)
{
	struct hip_session *each;
	bool any = false;

	if (!hip_capture_count)
		return false;
	pthread_mutex_lock(&hip_capture_lock);
	LIST_FOREACH(each, &hip_sessions, link) {
		if (!(device ? blocks(each, device) : binds_this_thread(each)))
			continue;
		if (fail)
			hip_session_invalidate(each);
		any = true;
	}
	pthread_mutex_unlock(&hip_capture_lock);
	return any;
}

static hipError_t fail_forbidden(const char *what)
{
	return hip_fail(hipErrorStreamCaptureUnsupported,
			"%s is not allowed while a stream is capturing", what);
}

hipError_t hip_capture_forbid(const char *what)
{
	if (hip_thread.capture_mode == hipStreamCaptureModeRelaxed ||
	    !find_conflicts(NULL, true))
		return hipSuccess;
	return fail_forbidden(what);
}

hipError_t hip_capture_forbid_any(const char *what)
{
	struct hip_session *each;

	if (!hip_capture_count)
		return hipSuccess;
	pthread_mutex_lock(&hip_capture_lock);
	LIST_FOREACH(each, &hip_sessions, link)
		hip_session_invalidate(each);
	return hip_capture_unlock(
		LIST_EMPTY(&hip_sessions) ? hipSuccess : fail_forbidden(what));
}

static hipError_t check_null(const struct hip_device *device, bool fail)
{
	if (!find_conflicts(device, fail))
		return hipSuccess;
	return hip_fail(hipErrorStreamCaptureImplicit,
			"the null stream would wait for a capturing stream");
}

hipError_t hip_capture_forbid_null(const struct hip_device *device)
{
	return check_null(device, true);
}

hipError_t hip_capture_check_null(const struct hip_device *device)
{
	return check_null(device, false);
}
