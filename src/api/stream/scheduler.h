/*
 * The scheduler: one job, for the whole process, that waits on behalf of every
 * stream whose backlog is stalled. It runs only while there is such a stream.
 *
 * A stream that waits for a tick is parked with that tick's stream, and costs
 * nothing until the tick is published. Of those that wait for a queue, only the
 * first in each pool's line is looked at. Users' words have to be polled.
 */
#ifndef KFDRT_API_STREAM_SCHEDULER_H
#define KFDRT_API_STREAM_SCHEDULER_H

#include "api/stream/publish.h"

/* Hand a busy, unlocked stream to the scheduler, which resumes it once @stall
 * may be over. */
void kfdrt_scheduler_park(struct kfdrt_stream *stream,
			  const struct kfdrt_stall *stall);

/* The first stream in a pool's line has had its turn, so let the next one move
 * up. */
void kfdrt_scheduler_leave_line(struct kfdrt_stream *stream);

/* Make the scheduler watch @producer's timeline, if any stream waits for it. */
void kfdrt_scheduler_watch(struct kfdrt_stream *producer);

/* Tell the scheduler that @stream has published more ticks. */
static inline void kfdrt_scheduler_notify(struct kfdrt_stream *stream)
{
	uint64_t awaited = stream->parking.first_awaited;

	if (unlikely(awaited) && awaited <= stream->published)
		kfdrt_scheduler_watch(stream);
}

/* For the last close: the first wakes the scheduler so that it stops, and the
 * second then forgets all streams. */
void kfdrt_scheduler_alert(void);
void kfdrt_scheduler_close(void);

#endif
