/*
 * Moving commands from the head of a backlog to the rings.
 *
 * A packet waits only for work that is in a ring already, and that no gate
 * holds up. Ring order is then an order in which everything can run, however
 * few queues there are. Any other wait keeps its command in the backlog.
 *
 * All of this needs the stream's lock.
 */
#ifndef KFDRT_API_STREAM_PUBLISH_H
#define KFDRT_API_STREAM_PUBLISH_H

#include "api/stream/stream.h"

/* Why the head of the backlog cannot go to a ring. */
enum kfdrt_stall {
	STALL_NONE, /* the backlog is empty, or held */
	STALL_POINT, /* until a point is reached */
	STALL_RETRY, /* a ring is full */
	STALL_HOST, /* it is for the stream's thread */
};

/* Publish as much as can be, with one doorbell on each queue. The stream's
 * thread drops the lock, and rings, for each deferred command. */
enum kfdrt_stall kfdrt_publish(struct kfdrt_stream *stream,
			       struct kfdrt_point *awaited);

/* The host command at the head has run: complete it. */
void kfdrt_publish_host_done(struct kfdrt_stream *stream);

/* Ask for an interrupt at @tick, if that is the end of the stream's last queue.
 */
void kfdrt_publish_interrupt(struct kfdrt_stream *stream, uint64_t tick);

/* Tell waiters that an interrupt comes at @tick. */
void kfdrt_publish_announce(struct kfdrt_stream *stream, uint64_t tick);

#endif
