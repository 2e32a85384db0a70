/* The waits that users ask for: for a stream, a device, or memory's last
 * uses. */
#include "api/stream/call.h"
#include "api/stream/wait.h"

#include <stdio.h>

/* Take a late error from any ordered stream. A program that waits only for its
 * default stream has to learn of those too. */
static int take_ordered_error(const struct kfdrt_device *device)
{
	struct kfdrt_points tails;
	int error;

	kfdrt_points_init(&tails);
	error = kfdrt_active_tails(device, KFDRT_STREAM_ORDERED, &tails);
	for (size_t i = 0; i < tails.count && !error; i++)
		error = kfdrt_late_error_take(
			kfdrt_stream_of(tails.at[i].timeline), UINT64_MAX);
	kfdrt_points_free(&tails);
	return error;
}

/* Report what failed up to a point that is reached, and tidy up after it. */
static int report(struct kfdrt_point point)
{
	struct kfdrt_stream *stream = kfdrt_stream_of(point.timeline);
	int error;

	/* SDMA can complete a copy that faulted, before KFD stops it. */
	if (unlikely(kfdrt_faulted_gpus() & stream->timeline.gpus))
		return kfdrt_stream_failure(stream, 0);
	if (unlikely(kfdrt_stream_is_timed(stream)))
		kfdrt_times_collect(stream);
	error = kfdrt_late_error_take(stream, point.tick);
	if (!error && unlikely(kfdrt_late_streams) &&
	    stream->flags & KFDRT_STREAM_DEFAULT)
		error = take_ordered_error(stream->device);
	if (!error)
		kfdrt_stream_retire(stream);
	return error;
}

static int finish_wait(int error, uint64_t timeout_ns)
{
	kfdrt_wait_listener *listener = kfdrt_mempool_listener;

	if (error)
		return error;
	if (unlikely(listener) && timeout_ns)
		listener();
	kfdrt_schedules_sweep(false);
	kfdrt_chunks_trim(false);
	return kfdrt_take_deferred_error();
}

int kfdrt_wait_and_report(struct kfdrt_point point, uint64_t timeout_ns)
{
	int error = kfdrt_wait(point, timeout_ns);

	return finish_wait(error || !point.timeline ? error : report(point),
			   timeout_ns);
}

int kfdrt_stream_wait(kfdrt_stream *stream, uint64_t timeout_ns)
{
	pthread_testcancel();
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(stream, "stream");
	struct kfdrt_point end;

	if (!error && unlikely(stream->capture.origin))
		error = kfdrt_fail(-EBUSY, "the stream is capturing");
	if (error)
		return error;
	end = kfdrt_stream_tail(stream);
	kfdrt_demand_within(end, timeout_ns);
	error = kfdrt_wait_demanded(end, timeout_ns);
	return finish_wait(error ? error : report(end), timeout_ns);
}

int kfdrt_stream_wait_internal(kfdrt_stream *stream)
{
	struct kfdrt_point end = kfdrt_stream_tail(stream);
	int error = kfdrt_wait(end, KFDRT_FOREVER);

	if (!error)
		error = kfdrt_stream_failure(stream, 0);
	if (!error && stream->has_late)
		error = kfdrt_late_error_take(stream, end.tick);
	return error;
}

/* One stream's failure is no reason not to wait for the others. Once there is
 * an error to return, their late ones are left for the next wait. */
static int wait_for_tails(struct kfdrt_points *tails, uint64_t timeout_ns)
{
	uint64_t start = timeout_ns == KFDRT_FOREVER ? 0 : kfdrt_now();
	char cause[KFDRT_ERROR_MAX];
	int error = 0;

	/* One stream may be waiting for what a later one holds back. */
	for (size_t i = 0; i < tails->count; i++)
		kfdrt_demand_within(tails->at[i], timeout_ns);
	for (size_t i = 0; i < tails->count; i++) {
		struct kfdrt_point point = tails->at[i];
		uint64_t waited =
			start ? min_u64(kfdrt_now() - start, timeout_ns) : 0;
		bool reports = !error || error == -ETIMEDOUT;
		int result = kfdrt_wait_demanded(point, timeout_ns - waited);

		if (!result && reports)
			result = report(point);
		if (result && (!error || (reports && result != -ETIMEDOUT))) {
			error = result;
			snprintf(cause, sizeof(cause), "%s",
				 kfdrt_error_text());
		}
	}
	if (error)
		kfdrt_set_error("%s", cause);
	return error;
}

int kfdrt_device_fault(kfdrt_device *device)
{
	if (likely(!kfdrt_faulted_gpus()))
		return kfdrt_check_handle(device, "device");

	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(device, "device");

	if (error || !(kfdrt_faulted_gpus() & bit_u64(device->gpu->index)))
		return error;
	return kfdrt_gpu_failure(bit_u64(device->gpu->index));
}

static int wait_for_device(kfdrt_device *device, uint32_t flags,
			   uint64_t timeout_ns)
{
	pthread_testcancel();
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(device, "device");
	struct kfdrt_points tails;

	if (error)
		return error;
	kfdrt_points_init(&tails);
	error = kfdrt_active_tails(device, flags, &tails);
	if (!error)
		error = wait_for_tails(&tails, timeout_ns);
	kfdrt_points_free(&tails);
	/* Report a fault even if the streams that met it are gone. */
	return finish_wait(error ? error : kfdrt_device_fault(device),
			   timeout_ns);
}

int kfdrt_device_wait(kfdrt_device *device, uint64_t timeout_ns)
{
	return wait_for_device(device, 0, timeout_ns);
}

int kfdrt_device_wait_ordered(kfdrt_device *device, uint64_t timeout_ns)
{
	return wait_for_device(device, STREAM_ORDER_FLAGS, timeout_ns);
}

static int wait_for_uses(const struct kfdrt_points *uses)
{
	for (size_t i = 0; i < uses->count; i++)
		if (!kfdrt_point_reached(uses->at[i]))
			kfdrt_demand(uses->at[i]);
	for (size_t i = 0; i < uses->count; i++) {
		struct kfdrt_point point = uses->at[i];
		struct kfdrt_stream *stream = kfdrt_stream_of(point.timeline);
		int error = kfdrt_wait_demanded(point, KFDRT_FOREVER);

		if (error &&
		    (error == -ESHUTDOWN || !kfdrt_stream_has_stopped(stream)))
			return error;
	}
	return 0;
}

int kfdrt_wait_for_users(const struct kfdrt_resource *resource, bool untracked)
{
	uint64_t start = 0;
	struct kfdrt_points uses;
	int result;

	/* A call that is being recorded will soon be submitted or dropped. */
	kfdrt_points_init(&uses);
	while ((result = kfdrt_resource_last_uses(resource, &uses)) > 0) {
		uses.count = 0;
		start = start ? start : kfdrt_now();
		kfdrt_nap(kfdrt_nap_length(kfdrt_now() - start));
	}
	if (!result && untracked)
		result = kfdrt_resource_last_uses(&kfdrt_untracked, &uses);
	if (result >= 0)
		result = wait_for_uses(&uses);
	kfdrt_points_free(&uses);
	return result;
}
