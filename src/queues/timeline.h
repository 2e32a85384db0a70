/*
 * A timeline is a stream's 64-bit count of completions, which are called ticks.
 * A point is a timeline and one of its ticks, and is reached once that many
 * completions have happened.
 *
 * A tick stands for a place in the stream's work only if no later work
 * completes before it. The timeline's owner sees to that.
 *
 * The count is kept in a signal that counts down. SDMA polls compare 32 bits,
 * so a signal counts fewer than 2^31 ticks and then a fresh one takes over. Old
 * signals keep their last value, so that a packet which waits on one can run
 * arbitrarily late.
 *
 * One thread at a time may extend a timeline. Any thread may read it.
 */
#ifndef KFDRT_QUEUES_TIMELINE_H
#define KFDRT_QUEUES_TIMELINE_H

#include "base/util.h"
#include "queues/signal.h"

#include <stdatomic.h>

/* An era: the ticks that one signal counts, which are those after @base up to
 * @last. */
struct kfdrt_era {
	struct kfdrt_era *older;
	struct kfdrt_signal *signal;
	uint64_t base, last;
};

struct kfdrt_timeline {
	struct kfdrt_era *_Atomic era;
	_Atomic uint64_t tail; /* the last tick that has been handed out */
	_Atomic uint64_t seen; /* a tick that is known to be reached */
	/* The GPUs that the pending ticks depend on, even if only by sharing a
	 * queue with their work. */
	_Atomic uint64_t gpus;
	_Atomic uint64_t resident; /* the last tick of a resident kernel */
};

struct kfdrt_point {
	/* A point with no timeline is always reached. */
	struct kfdrt_timeline *timeline;
	uint64_t tick;
};

static inline uint64_t kfdrt_timeline_tail(struct kfdrt_timeline *timeline)
{
	return atomic_load_explicit(&timeline->tail, memory_order_acquire);
}

/* Start a new era, whose signal can count at least @ticks ticks. */
int kfdrt_timeline_renew(struct kfdrt_timeline *timeline, struct kfdrt_gpu *gpu,
			 uint64_t ticks);

/* Whether the current signal can count the next @ticks ticks. */
static inline bool kfdrt_timeline_has_room(struct kfdrt_timeline *timeline,
					   uint64_t ticks)
{
	const struct kfdrt_era *era = timeline->era;

	return likely(era &&
		      kfdrt_timeline_tail(timeline) + ticks <= era->last);
}

/* Make sure that the current signal can count the next @ticks ticks. */
static inline int kfdrt_timeline_reserve(struct kfdrt_timeline *timeline,
					 struct kfdrt_gpu *gpu, uint64_t ticks)
{
	if (kfdrt_timeline_has_room(timeline, ticks))
		return 0;
	return kfdrt_timeline_renew(timeline, gpu, ticks);
}

/* The signal and its value at which @tick is reached. The tick has to have been
 * handed out. */
static inline struct kfdrt_mark
kfdrt_timeline_mark(struct kfdrt_timeline *timeline, uint64_t tick)
{
	const struct kfdrt_era *era = timeline->era;

	while (unlikely(tick <= era->base))
		era = era->older;
	return (struct kfdrt_mark){ era->signal, (int64_t)(era->last - tick) };
}

/* How many ticks are complete. It reads memory that the GPU writes. */
uint64_t kfdrt_timeline_completed(struct kfdrt_timeline *timeline);

/* Whether an earlier look has shown @tick reached. */
static inline bool kfdrt_timeline_seen(struct kfdrt_timeline *timeline,
				       uint64_t tick)
{
	return tick <=
	       atomic_load_explicit(&timeline->seen, memory_order_acquire);
}

static inline bool kfdrt_timeline_reached(struct kfdrt_timeline *timeline,
					  uint64_t tick)
{
	return kfdrt_timeline_seen(timeline, tick) ||
	       tick <= kfdrt_timeline_completed(timeline);
}

static inline bool kfdrt_point_reached(struct kfdrt_point point)
{
	return !point.timeline ||
	       kfdrt_timeline_reached(point.timeline, point.tick);
}

/* Whether a resident kernel could start the work after @point with no wait. */
static inline bool kfdrt_point_admits_resident(struct kfdrt_point point)
{
	return point.timeline && (point.tick == point.timeline->resident ||
				  kfdrt_point_reached(point));
}

/* Count one completion from the host, for a command of the group that ends at
 * @tick. */
void kfdrt_timeline_complete(struct kfdrt_timeline *timeline, uint64_t tick);

void kfdrt_timeline_free(struct kfdrt_timeline *timeline);

#endif
