/*
 * Interrupts wake the threads that sleep until a tick. An ordinary completion
 * raises none, so a short wait costs none. Long work ends with an interrupt of
 * its own. For other work, a waiter requests one before it sleeps.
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

/*
 * Request an interrupt at @point, unless one is coming already. That is not
 * possible while the point is in the backlog. Hold no lock.
 *
 * Return: whether an interrupt will come.
 */
bool kfdrt_interrupt_request(struct kfdrt_point point);

#endif
