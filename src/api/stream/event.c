/* Events, and waits of one stream for another. */
#include "api/stream/call.h"
#include "api/stream/stamp.h"
#include "api/stream/wait.h"

#include <stdlib.h>

struct kfdrt_event {
	struct kfdrt_object object;
	uint32_t flags;
	pthread_mutex_t lock; /* never held with a stream's */
	struct kfdrt_point point;
	struct kfdrt_stamp *stamp;
	uint64_t time_ns; /* once it has been asked for */
};

static void release(struct kfdrt_object *object)
{
	struct kfdrt_event *event = (struct kfdrt_event *)object;

	kfdrt_stamp_give(event->stamp);
	pthread_mutex_destroy(&event->lock);
	free(event);
}

int kfdrt_event_create(uint32_t flags, kfdrt_event **event)
{
	int error = kfdrt_check_flags(flags, KFDRT_EVENT_TIMED);
	struct kfdrt_event *created;

	if (error)
		return error;
	if (!event)
		return kfdrt_fail_null("event");
	created = malloc(sizeof(*created));
	if (!created)
		return kfdrt_fail_memory();
	*created = (struct kfdrt_event){ .flags = flags,
					 .lock = PTHREAD_MUTEX_INITIALIZER };
	kfdrt_object_add(&created->object, release);
	*event = created;
	return 0;
}

void kfdrt_event_destroy(kfdrt_event *event)
{
	if (!kfdrt_is_live(event))
		return;
	kfdrt_object_remove(&event->object);
	release(&event->object);
}

static int add_stamp(struct kfdrt_call *call, struct kfdrt_stamp **stamp)
{
	int error = kfdrt_stamp_take(call->device, stamp);
	struct kfdrt_command *mark;

	if (error)
		return error;
	mark = kfdrt_call_add_mark(call, "event");
	if (!mark)
		return -ENOMEM;
	mark->stamp = (*stamp)->signal;
	return 0;
}

int kfdrt_event_record(kfdrt_event *event, kfdrt_stream *stream)
{
	int error = kfdrt_check_handle(event, "event");
	struct kfdrt_stamp *stamp = NULL, *old;
	struct kfdrt_call call;

	if (!error)
		error = kfdrt_call_begin(&call, stream, 0);
	if (error)
		return error;
	if (event->flags & KFDRT_EVENT_TIMED)
		error = add_stamp(&call, &stamp);
	error = kfdrt_call_finish(&call, error);
	if (error) {
		kfdrt_stamp_give(stamp);
		return error;
	}
	if (stamp)
		stamp->written = call.end;

	pthread_mutex_lock(&event->lock);
	old = event->stamp;
	event->stamp = stamp;
	event->point = call.end;
	event->time_ns = 0;
	pthread_mutex_unlock(&event->lock);
	kfdrt_stamp_give(old);
	return 0;
}

static int read_point(struct kfdrt_event *event, struct kfdrt_point *point)
{
	int error = kfdrt_check_handle(event, "event");

	if (error)
		return error;
	pthread_mutex_lock(&event->lock);
	*point = event->point;
	pthread_mutex_unlock(&event->lock);
	return 0;
}

int kfdrt_event_wait(kfdrt_event *event, uint64_t timeout_ns)
{
	struct kfdrt_point point;
	int error = read_point(event, &point);

	return error ? error : kfdrt_wait_and_report(point, timeout_ns);
}

static int wait_in_stream(struct kfdrt_stream *stream, struct kfdrt_point point)
{
	int error = kfdrt_check_handle(stream, "stream");
	struct kfdrt_call call;

	if (error || !point.timeline || point.timeline == &stream->timeline)
		return error;
	/* With agent fences, even an empty call makes the next packet acquire.
	 */
	if (!stream->unreleased && kfdrt_point_reached(point))
		return 0;
	error = kfdrt_backlog_release(kfdrt_stream_of(point.timeline));
	if (!error)
		error = kfdrt_call_begin(&call, stream, 0);
	if (error)
		return error;
	return kfdrt_call_finish(&call, kfdrt_call_wait_for(&call, point));
}

int kfdrt_stream_wait_event(kfdrt_stream *stream, kfdrt_event *event)
{
	struct kfdrt_point point;
	int error = read_point(event, &point);

	return error ? error : wait_in_stream(stream, point);
}

int kfdrt_stream_wait_stream(kfdrt_stream *stream, kfdrt_stream *other)
{
	int error = kfdrt_check_handle(other, "other stream");
	struct kfdrt_point end;

	if (!error)
		error = kfdrt_stream_end(other, &end);
	return error ? error : wait_in_stream(stream, end);
}

struct reading {
	struct kfdrt_device *device;
	uint64_t ticks, time_ns;
};

static int read_locked(struct kfdrt_event *event, struct reading *reading)
{
	int error = 0;

	if (!event->stamp)
		return kfdrt_fail(
			-EINVAL,
			"the event lacks KFDRT_EVENT_TIMED, or has not been recorded");
	if (!kfdrt_point_reached(event->point))
		return kfdrt_fail(-ETIMEDOUT, "the event has not been reached");
	reading->device = event->stamp->device;
	reading->ticks = kfdrt_stamp_end(event->stamp);
	if (!reading->ticks)
		return kfdrt_fail(-ENOTSUP, "the GPU wrote no timestamp");
	if (!event->time_ns)
		error = kfdrt_ticks_to_time(reading->device, reading->ticks,
					    &event->time_ns);
	reading->time_ns = event->time_ns;
	return error;
}

static int read_time(struct kfdrt_event *event, struct reading *reading)
{
	struct kfdrt_point point;
	int error = read_point(event, &point);

	if (!error)
		error = kfdrt_wait(point, 0);
	if (error)
		return error;
	pthread_mutex_lock(&event->lock);
	error = read_locked(event, reading);
	pthread_mutex_unlock(&event->lock);
	return error;
}

int kfdrt_event_time(kfdrt_event *event, uint64_t *time_ns)
{
	struct reading reading;
	int error = time_ns ? read_time(event, &reading)
			    : kfdrt_fail_null("time_ns");

	if (!error)
		*time_ns = reading.time_ns;
	return error;
}

int kfdrt_event_elapsed(kfdrt_event *start, kfdrt_event *end,
			int64_t *elapsed_ns)
{
	struct reading first, second;
	int error = elapsed_ns ? read_time(start, &first)
			       : kfdrt_fail_null("elapsed_ns");

	if (!error)
		error = read_time(end, &second);
	if (error)
		return error;
	/* One GPU's own clock is free of the error of pairing it with ours. */
	if (first.device == second.device)
		*elapsed_ns = kfdrt_ticks_to_ns(
			first.device, (int64_t)(second.ticks - first.ticks));
	else
		*elapsed_ns = (int64_t)(second.time_ns - first.time_ns);
	return 0;
}
