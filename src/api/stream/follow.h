/*
 * The shortest way to a ring. Most calls are one command that only follows its
 * stream's last, on the same queue. Such a command needs no wait, no backlog
 * and no record, so its packets are written in place.
 *
 * All of this needs the stream's lock. A begin that fails has changed
 * nothing, and any other is followed by its end, which cannot fail.
 */
#ifndef KFDRT_API_STREAM_FOLLOW_H
#define KFDRT_API_STREAM_FOLLOW_H

#include "api/stream/failure.h"
#include "api/stream/publish.h"
#include "api/stream/wait.h"
#include "queues/aql.h"
#include "sdma/ring.h"

struct kfdrt_follower {
	struct kfdrt_stream *stream;
	struct kfdrt_queue *queue;
	uint64_t tick;
	struct kfdrt_mark done;
	uint32_t *start; /* of an SDMA submission */
};

/* Whether a call of @ticks needs nothing from the stream but those ticks. */
static ALWAYS_INLINE bool kfdrt_stream_is_plain(struct kfdrt_stream *stream,
						uint64_t ticks)
{
	uint32_t flags = stream->flags;

	return likely(kfdrt_timeline_has_room(&stream->timeline, ticks) &&
		      !(flags & KFDRT_STREAM_AGENT_FENCES) &&
		      !kfdrt_times_wanted(flags) &&
		      !kfdrt_stream_has_failed(stream, 0));
}

/* Lock the stream's previous queue, if that is @engine's and can be followed
 * on. */
static ALWAYS_INLINE bool kfdrt_follow_enter(struct kfdrt_follower *follower,
					     struct kfdrt_stream *stream,
					     int engine)
{
	struct kfdrt_queue *queue = stream->previous_queue;

	if (unlikely(!queue ||
		     queue->pool != kfdrt_pool_of(stream->pools, engine) ||
		     stream->backlog || stream->working ||
		     stream->held_from != NOT_HELD ||
		     !kfdrt_stream_is_plain(stream, 1)))
		return false;
	pthread_mutex_lock(&queue->lock);
	if (unlikely(queue->last.timeline != &stream->timeline)) {
		pthread_mutex_unlock(&queue->lock);
		return false;
	}
	follower->stream = stream;
	follower->queue = queue;
	follower->tick = kfdrt_timeline_tail(&stream->timeline) + 1;
	follower->done = kfdrt_timeline_mark(&stream->timeline, follower->tick);
	return true;
}

/* A tick is handed out before any packet can complete it. */
static ALWAYS_INLINE void
kfdrt_follow_take_tick(const struct kfdrt_follower *follower)
{
	follower->stream->calls++;
	atomic_store_explicit(&follower->stream->timeline.tail, follower->tick,
			      memory_order_release);
}

static ALWAYS_INLINE void
kfdrt_follow_leave(const struct kfdrt_follower *follower, bool aql,
		   const char *what, bool interrupt)
{
	struct kfdrt_queue *queue = follower->queue;

	queue->last.tick = follower->tick;
	queue->last_what = what;
	kfdrt_queue_ring_as(queue, aql);
	pthread_mutex_unlock(&queue->lock);
	if (unlikely(interrupt))
		kfdrt_publish_announce(follower->stream, follower->tick);
	atomic_store_explicit(&follower->stream->published, follower->tick,
			      memory_order_release);
}

static ALWAYS_INLINE bool
kfdrt_follow_interrupts(const struct kfdrt_follower *follower,
			const struct kfdrt_label *label)
{
	return unlikely(kfdrt_label_is_long(label)) &&
	       kfdrt_stream_uses_interrupts(follower->stream);
}

/* The caller then pushes all of its @packets but the last, which it writes to
 * kfdrt_aql_slot() without its first dword and its signal. */
static ALWAYS_INLINE bool
kfdrt_follow_begin_aql(struct kfdrt_follower *follower,
		       struct kfdrt_stream *stream, size_t packets)
{
	if (!kfdrt_follow_enter(follower, stream, KFDRT_AQL_ENGINE))
		return false;
	/* One more is for an interrupt. */
	if (unlikely(follower->queue->code_version !=
			     stream->device->code_version ||
		     !kfdrt_aql_has_room(follower->queue, packets + 1))) {
		pthread_mutex_unlock(&follower->queue->lock);
		return false;
	}
	kfdrt_follow_take_tick(follower);
	return true;
}

static ALWAYS_INLINE void
kfdrt_follow_end_aql(const struct kfdrt_follower *follower,
		     union aql_packet *slot, uint32_t first_dword,
		     const struct kfdrt_label *label)
{
	struct kfdrt_queue *queue = follower->queue;
	bool interrupt = kfdrt_follow_interrupts(follower, label);

	slot->dispatch.completion = (uintptr_t)follower->done.signal;
	kfdrt_aql_seal(queue, slot, first_dword);
	if (unlikely(interrupt))
		kfdrt_aql_push_interrupt(queue);
	queue->counts.dispatches += label->packets;
	kfdrt_follow_leave(follower, true, label->what, interrupt);
}

/* Return: where the caller is to write @dwords of packets. */
static ALWAYS_INLINE uint32_t *
kfdrt_follow_begin_sdma(struct kfdrt_follower *follower,
			struct kfdrt_stream *stream, int engine, size_t dwords)
{
	if (!kfdrt_follow_enter(follower, stream, engine))
		return NULL;
	follower->start = kfdrt_sdma_open(follower->queue, dwords);
	if (unlikely(!follower->start)) {
		pthread_mutex_unlock(&follower->queue->lock);
		return NULL;
	}
	kfdrt_follow_take_tick(follower);
	return dwords ? kfdrt_sdma_put_flush(follower->queue, follower->start)
		      : follower->start;
}

/* @out is the end of those packets. */
static ALWAYS_INLINE void
kfdrt_follow_end_sdma(const struct kfdrt_follower *follower, uint32_t *out,
		      const struct kfdrt_label *label)
{
	struct kfdrt_queue *queue = follower->queue;
	bool interrupt = kfdrt_follow_interrupts(follower, label);

	out = kfdrt_sdma_put_completion(queue, out, follower->done);
	if (unlikely(interrupt))
		out = kfdrt_sdma_put_interrupt(out);
	kfdrt_sdma_close(queue, follower->start, out);
	queue->counts.sdma_packets += label->packets;
	kfdrt_follow_leave(follower, false, label->what, interrupt);
}

/* Send @command as a call of its own. Return: its tick, or 0 if it cannot
 * follow. */
uint64_t kfdrt_follow_command(struct kfdrt_stream *stream,
			      const struct kfdrt_command *command);

#endif
