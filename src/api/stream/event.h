/* The hooks by which an IPC event is tied to its counterparts in other
 * processes. */
#ifndef KFDRT_API_STREAM_EVENT_H
#define KFDRT_API_STREAM_EVENT_H

#include "api/kfdrt.h"

/* Each of these is called with no lock held. */
struct kfdrt_event_link {
	/* The event is about to be recorded on @stream, which is not
	 * capturing. */
	int (*record)(struct kfdrt_event_link *link, kfdrt_stream *stream);
	/*
	 * Make @stream wait for another process's record, or wait in the caller
	 * if @stream is NULL.
	 *
	 * Return: 1, with nothing done, if there is no record or the last one
	 * was made through this event.
	 */
	int (*wait)(struct kfdrt_event_link *link, kfdrt_stream *stream,
		    uint64_t timeout_ns);
	void (*release)(struct kfdrt_event_link *link);
};

/* Give @link to an event that has just been created. */
void kfdrt_event_set_link(kfdrt_event *event, struct kfdrt_event_link *link);

/* NULL for an ordinary event. */
struct kfdrt_event_link *kfdrt_event_link(kfdrt_event *event);

#endif
