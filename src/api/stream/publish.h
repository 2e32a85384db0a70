/*
 * Moving commands from the head of a backlog to the rings.
 *
 * A packet waits only for work that is in a ring already, and for work that may
 * block only on a queue that can be spared (see queues/pool.h). Any other wait
 * keeps its command in the backlog.
 *
 * The stream is locked, and marked busy by the caller.
 */
#ifndef KFDRT_API_STREAM_PUBLISH_H
#define KFDRT_API_STREAM_PUBLISH_H

#include "api/stream/private.h"

enum kfdrt_publisher {
	BY_CALLER,
	BY_WORKER,
	BY_SCHEDULER,
};

/* Why the head of the backlog cannot go to a ring. */
struct kfdrt_stall {
	enum kfdrt_stall_kind {
		STALL_NONE, /* The backlog is empty, or is held. */
		/* @culprit has failed, or the library is closing. */
		STALL_FAILED,
		STALL_HOST, /* It is a host command that is ready to run. */
		/* The rest are for the scheduler. */
		STALL_POINT,
		STALL_LINE, /* It waits for a queue of @pool. */
		/* It waits until the word of @gate meets its condition. */
		STALL_GATE,
		STALL_RETRY, /* A ring is full. */
		/* Its body is too long for the caller to copy. */
		STALL_DEFERRED,
	} kind;
	bool progressed; /* Something was published before the stall. */
	union {
		struct kfdrt_stream *culprit;
		struct kfdrt_point point;
		struct kfdrt_pool *pool;
		const struct kfdrt_command *gate;
	};
};

/* Publish as much as can be, with one doorbell on each queue. It drops the lock
 * to create a queue, to grow scratch, and to copy a long body. */
void kfdrt_publish(struct kfdrt_stream *stream, enum kfdrt_publisher publisher,
		   struct kfdrt_stall *result);

/* The host command at the head has run: complete it. */
void kfdrt_publish_host_done(struct kfdrt_stream *stream);

/* Note that the locked @queue is blocked until @tick of @stream, which may take
 * any time. */
static inline void kfdrt_note_blocking(struct kfdrt_stream *stream,
				       struct kfdrt_queue *queue, uint64_t tick)
{
	atomic_store_explicit(&stream->blocking, tick, memory_order_relaxed);
	queue->blocking = (struct kfdrt_point){ &stream->timeline, tick };
}

#endif
