/*
 * Interrupts, which wake those who sleep until a tick. Completions raise none,
 * so a short wait costs none. Long work brings its own, and otherwise a waiter
 * asks for one before it sleeps.
 */
#ifndef KFDRT_API_STREAM_INTERRUPT_H
#define KFDRT_API_STREAM_INTERRUPT_H

#include "api/stream/private.h"

/* Tell waiters that an interrupt comes at @tick. Hold the stream's lock. */
static inline void kfdrt_interrupt_announce(struct kfdrt_stream *stream,
					    uint64_t tick)
{
	bool older = stream->announced[1] < stream->announced[0];

	atomic_store_explicit(&stream->announced[older], tick,
			      memory_order_relaxed);
}

/* Whether an interrupt comes at @point, after asking for one if need be. It
 * cannot be asked for while the point is in the backlog. Hold no lock. */
bool kfdrt_interrupt_request(struct kfdrt_point point);

#endif
