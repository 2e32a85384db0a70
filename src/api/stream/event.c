/* Events, and waits of one stream for another. */
#include "api/stream/event.h"

#include "api/stream/call.h"
#include "api/stream/capture.h"
#include "api/stream/run.h"
#include "api/stream/wait.h"

#include <stdlib.h>

/* Where an event stands: in a stream, or else in a capture. */
struct position {
	struct kfdrt_point point;
	struct kfdrt_capture_point captured;
};

struct kfdrt_event {
	struct kfdrt_object object;
	uint32_t flags;
	struct kfdrt_event_link *link;
	pthread_mutex_t lock;
	struct position position;
	struct kfdrt_timestamp *timestamp;
};

static void release(struct kfdrt_object *object)
{
	struct kfdrt_event *event = (struct kfdrt_event *)object;

	if (event->link)
		event->link->release(event->link);
	kfdrt_timestamp_give(event->timestamp);
	free(event);
}

int kfdrt_event_create(uint32_t flags, kfdrt_event **event)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_flags(flags, KFDRT_EVENT_TIMED);
	struct kfdrt_event *created;

	if (!error)
		error = event ? kfdrt_handles_open() : kfdrt_fail_null("event");
	if (error)
		return error;
	created = calloc(1, sizeof(*created));
	if (!created)
		return kfdrt_fail_memory();
	created->flags = flags;
	kfdrt_object_add(&created->object, release);
	*event = created;
	return 0;
}

void kfdrt_event_destroy(kfdrt_event *event)
{
	KFDRT_KEEP_OPEN;

	if (kfdrt_is_live(event))
		kfdrt_object_destroy(&event->object);
}

void kfdrt_event_set_link(kfdrt_event *event, struct kfdrt_event_link *link)
{
	event->link = link;
}

struct kfdrt_event_link *kfdrt_event_link(kfdrt_event *event)
{
	return event->link;
}

/* An event that is not timed only needs the stream's end to be visible. */
int kfdrt_stream_mark(struct kfdrt_stream *stream,
		      struct kfdrt_timestamp *timestamp,
		      struct kfdrt_point *point)
{
	int error;

	if (!timestamp) {
		*point = kfdrt_stream_tail(stream);
		kfdrt_run_end(*point);
		return 0;
	}
	error = kfdrt_mark_follow(stream, timestamp, point)
			? 0
			: kfdrt_submit_mark(stream, (struct kfdrt_point){ 0 },
					    timestamp, point);
	if (!error)
		timestamp->written = *point;
	return error;
}

int kfdrt_event_record(kfdrt_event *event, kfdrt_stream *stream)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(event, "event");
	struct kfdrt_timestamp *timestamp = NULL, *old;
	struct position position = { 0 };

	if (!error)
		error = kfdrt_check_handle(stream, "stream");
	if (error)
		return error;
	position.captured = kfdrt_capture_position(stream);
	if (!position.captured.origin) {
		if (unlikely(event->link))
			error = event->link->record(event->link, stream);
		if (!error)
			error = kfdrt_stream_enter(stream);
		if (!error && event->flags & KFDRT_EVENT_TIMED)
			error = kfdrt_timestamp_take(stream->device,
						     &timestamp);
		if (!error)
			error = kfdrt_stream_mark(stream, timestamp,
						  &position.point);
	}
	old = timestamp;
	if (!error) {
		kfdrt_lock(&event->lock, LOCK_EVENT);
		old = event->timestamp;
		event->timestamp = timestamp;
		event->position = position;
		kfdrt_unlock(&event->lock);
	}
	kfdrt_timestamp_give(old);
	return error;
}

static int read_position(struct kfdrt_event *event, struct position *position)
{
	int error = kfdrt_check_handle(event, "event");

	if (error)
		return error;
	kfdrt_lock(&event->lock, LOCK_EVENT);
	*position = event->position;
	kfdrt_unlock(&event->lock);
	return 0;
}

/* Get an event's point for a wait on the host, which a captured event does not
 * allow. */
static int read_point(struct kfdrt_event *event, struct kfdrt_point *point)
{
	struct position position;
	int error = read_position(event, &position);

	if (error)
		return error;
	*point = position.point;
	return position.captured.origin
		       ? kfdrt_fail(-EBUSY,
				    "the event was last recorded in a capture")
		       : 0;
}

int kfdrt_event_wait(kfdrt_event *event, uint64_t timeout_ns)
{
	pthread_testcancel();
	KFDRT_KEEP_OPEN;
	struct kfdrt_point point;
	int error = read_point(event, &point);

	if (error ||
	    (unlikely(event->link) &&
	     (error = event->link->wait(event->link, NULL, timeout_ns)) <= 0))
		return error;
	return kfdrt_wait_and_report(point, timeout_ns);
}

static int wait_in_stream(struct kfdrt_stream *stream, struct position position)
{
	int error;

	if (position.captured.origin ||
	    (stream->capture.origin && position.point.timeline))
		return kfdrt_capture_wait(stream, position.captured);
	if (!position.point.timeline)
		return 0;
	error = kfdrt_stream_enter(stream);
	return error ? error : kfdrt_submit_wait(stream, position.point);
}

int kfdrt_stream_wait_event(kfdrt_stream *stream, kfdrt_event *event)
{
	KFDRT_KEEP_OPEN;
	struct position position;
	int error = read_position(event, &position);

	if (!error)
		error = kfdrt_check_handle(stream, "stream");
	if (error || (unlikely(event->link) && !position.captured.origin &&
		      (error = event->link->wait(event->link, stream,
						 KFDRT_FOREVER)) <= 0))
		return error;
	return wait_in_stream(stream, position);
}

int kfdrt_stream_wait_stream(kfdrt_stream *stream, kfdrt_stream *other)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(other, "other stream");
	struct position position = { 0 };

	if (!error)
		error = kfdrt_check_handle(stream, "stream");
	if (error)
		return error;
	position.captured = kfdrt_capture_position(other);
	if (!position.captured.origin && stream->capture.origin)
		return kfdrt_capture_wait(stream, position.captured);
	if (!position.captured.origin)
		position.point = kfdrt_stream_end(other);
	return wait_in_stream(stream, position);
}

struct reading {
	struct kfdrt_device *device;
	uint64_t ticks, time_ns;
};

static int read_locked(struct kfdrt_event *event, struct reading *reading)
{
	struct kfdrt_timestamp *timestamp = event->timestamp;
	int error;

	if (!timestamp)
		return kfdrt_fail(-EINVAL, "the event %s",
				  event->flags & KFDRT_EVENT_TIMED
					  ? "has not been recorded"
					  : "lacks KFDRT_EVENT_TIMED");
	if (!kfdrt_point_reached(event->position.point))
		return kfdrt_fail(-ETIMEDOUT, "the event has not been reached");
	error = kfdrt_timestamp_read(timestamp);
	*reading = (struct reading){ timestamp->device,
				     kfdrt_timestamp_end(timestamp),
				     timestamp->step.end_ns };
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
	kfdrt_lock(&event->lock, LOCK_EVENT);
	error = read_locked(event, reading);
	kfdrt_unlock(&event->lock);
	return error;
}

int kfdrt_event_time(kfdrt_event *event, uint64_t *time_ns)
{
	KFDRT_KEEP_OPEN;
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
	KFDRT_KEEP_OPEN;
	struct reading first, second;
	int error = elapsed_ns ? read_time(start, &first)
			       : kfdrt_fail_null("elapsed_ns");

	if (!error)
		error = read_time(end, &second);
	if (error)
		return error;
	/* On one GPU, subtract its own clock's readings. That avoids the error
	 * of converting them to the host's clock. */
	if (first.device == second.device)
		*elapsed_ns = kfdrt_ticks_to_ns(
			first.device, (int64_t)(second.ticks - first.ticks));
	else
		*elapsed_ns = (int64_t)(second.time_ns - first.time_ns);
	return 0;
}
