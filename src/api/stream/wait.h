/*
 * Waiting on the host. A wait spins briefly and then sleeps: on KFD's event if
 * an interrupt is coming, and otherwise in naps. Every sleep is a fraction of
 * the time waited so far, so a lost interrupt only makes a wait a little late.
 */
#ifndef KFDRT_API_STREAM_WAIT_H
#define KFDRT_API_STREAM_WAIT_H

#include "api/stream/backlog.h"
#include "base/options.h"

static inline uint64_t kfdrt_stream_wait_mode(const struct kfdrt_stream *stream)
{
	if (stream->flags & KFDRT_STREAM_SPIN)
		return WAIT_SPIN;
	return stream->flags & KFDRT_STREAM_SLEEP ? WAIT_SLEEP
						  : kfdrt_option(OPTION_WAIT);
}

static inline bool
kfdrt_stream_uses_interrupts(const struct kfdrt_stream *stream)
{
	return !kfdrt_option(OPTION_POLLING) &&
	       kfdrt_stream_wait_mode(stream) != WAIT_SPIN;
}

/* Only wait. -ESHUTDOWN: the library is closing. */
int kfdrt_await(struct kfdrt_point point, uint64_t timeout_ns);

/* Wait on a user's behalf, which ends a hold. */
int kfdrt_wait(struct kfdrt_point point, uint64_t timeout_ns);

/* As kfdrt_wait(), and report host work that failed up to the point. */
int kfdrt_wait_and_report(struct kfdrt_point point, uint64_t timeout_ns);

/*
 * One step of a wait, begun at @since, for something that @stream's timeline
 * does not show. Return: an error if there is no point in going on.
 */
int kfdrt_pause(struct kfdrt_stream *stream, uint64_t since);

/* The stream's thread has made progress. */
void kfdrt_wake_nappers(struct kfdrt_stream *stream);

#endif
