/*
 * Direct submission, the one fast path. Most calls are one command that only
 * follows its stream's last, on the same queue. It needs no wait and no
 * backlog, so it is written straight to the ring: by direct.c once it has been
 * recorded, and by unrecorded.c if it is so simple that it need not be.
 *
 * All of it runs under the stream's lock, which a release of memory takes
 * before it reads the stream's use. Whatever is unusual is turned down with
 * nothing done. It needs no KFDRT_KEEP_OPEN, with its two atomic operations,
 * since no thread may queue work during the last close.
 */
#ifndef KFDRT_API_STREAM_DIRECT_H
#define KFDRT_API_STREAM_DIRECT_H

#include "api/stream/call.h"
#include "api/stream/interrupt.h"
#include "api/stream/run.h"

/* Return: the queue on which the next command may be written directly, or
 * NULL. */
static ALWAYS_INLINE struct kfdrt_queue *
kfdrt_direct_queue(struct kfdrt_stream *stream)
{
	/* The resident kernel may take the call, once that has been
	 * recorded. */
	if (unlikely(stream->flags & KFDRT_STREAM_RESIDENT) &&
	    kfdrt_point_reached(kfdrt_stream_tail(stream)))
		return NULL;
	return likely(!kfdrt_stream_is_behind(stream) &&
		      kfdrt_ticks_reserve(stream, 1, 0))
		       ? stream->direct
		       : NULL;
}

/*
 * Share the queue's open tick, or else take a new one. Call this before writing
 * the packet, since a tick must be handed out before it can complete.
 *
 * Return: the mark that completes the tick, which has no signal if it
 * @stays_open.
 */
static ALWAYS_INLINE struct kfdrt_mark
kfdrt_direct_tick(struct kfdrt_stream *stream, struct kfdrt_queue *queue,
		  const char *what, bool stays_open)
{
	uint64_t ticks = !queue->open;
	uint64_t tick = kfdrt_timeline_tail(&stream->timeline) + ticks;

	kfdrt_run_set_open(stream, stays_open ? tick : 0);
	queue->last.tick = kfdrt_ticks_commit(stream, ticks);
	queue->last_what = what;
	queue->counts.direct++;
	return stays_open ? (struct kfdrt_mark){ 0 }
			  : kfdrt_timeline_mark(&stream->timeline, tick);
}

/* Note that the stream's last tick is now in a ring, and whether an @interrupt
 * follows it. Return: that tick. */
static ALWAYS_INLINE uint64_t
kfdrt_direct_published(struct kfdrt_stream *stream, bool interrupt)
{
	uint64_t tick = kfdrt_timeline_tail(&stream->timeline);

	if (unlikely(interrupt))
		kfdrt_interrupt_announce(stream, tick);
	atomic_store_explicit(&stream->published, tick, memory_order_release);
	return tick;
}

/* Extend a use to @tick. Hold the stream's lock. */
static ALWAYS_INLINE void kfdrt_use_renew(struct kfdrt_use *use, uint64_t tick)
{
	atomic_store_explicit(&use->tick, tick, memory_order_relaxed);
}

#endif
