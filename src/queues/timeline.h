/*
 * A 64-bit count of completions, or ticks, kept in signals that count down.
 *
 * A tick names a point in the work only if nothing after it completes before
 * it; the owner sees to that. SDMA polls compare 32 bits, so a signal counts
 * fewer than 2^31 ticks and a fresh one takes over. Old signals stay, at their
 * last value, so that a packet which waits on one can run arbitrarily late.
 *
 * One thread at a time extends a timeline; any may read it.
 */
#ifndef KFDRT_QUEUES_TIMELINE_H
#define KFDRT_QUEUES_TIMELINE_H

#include "base/util.h"
#include "queues/signal.h"

#include <stdatomic.h>

/* One signal's share: the ticks after @base, up to @last. */
struct kfdrt_era {
	struct kfdrt_era *older;
	struct kfdrt_signal *signal;
	uint64_t base, last;
};

struct kfdrt_timeline {
	struct kfdrt_era *_Atomic era;
	_Atomic uint64_t tail; /* the last tick that has been handed out */
	_Atomic uint64_t seen; /* a tick that is known to be reached */
	/* The GPUs that the pending ticks depend on, be it only by a queue. */
	_Atomic uint64_t gpus;
	_Atomic uint64_t resident; /* the last tick of a resident kernel */
};

struct kfdrt_point {
	struct kfdrt_timeline *timeline; /* NULL: always reached */
	uint64_t tick;
};

static inline uint64_t kfdrt_timeline_tail(struct kfdrt_timeline *timeline)
{
	return atomic_load_explicit(&timeline->tail, memory_order_acquire);
}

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

/* Make sure that one signal can. */
static inline int kfdrt_timeline_reserve(struct kfdrt_timeline *timeline,
					 struct kfdrt_gpu *gpu, uint64_t ticks)
{
	if (kfdrt_timeline_has_room(timeline, ticks))
		return 0;
	return kfdrt_timeline_renew(timeline, gpu, ticks);
}

/* Where a signal stands when @tick, which has been handed out, is reached. */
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

/* Complete, from the host, one tick of the run that ends at @tick. */
void kfdrt_timeline_complete(struct kfdrt_timeline *timeline, uint64_t tick);

void kfdrt_timeline_free(struct kfdrt_timeline *timeline);

#endif
