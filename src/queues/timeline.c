#include "queues/timeline.h"

#include "base/error.h"
#include "base/options.h"

#include <stdlib.h>

int kfdrt_timeline_renew(struct kfdrt_timeline *timeline, struct kfdrt_gpu *gpu,
			 uint64_t ticks)
{
	uint64_t span = max_u64(kfdrt_option(OPTION_SIGNAL_SPAN), ticks);
	struct kfdrt_era *era = malloc(sizeof(*era));
	int error;

	if (!era)
		return kfdrt_fail_memory();
	error = kfdrt_signal_take(gpu, (int64_t)span, &era->signal);
	if (error) {
		free(era);
		return error;
	}
	era->older = timeline->era;
	era->base = kfdrt_timeline_tail(timeline);
	era->last = era->base + span;
	timeline->era = era;
	return 0;
}

uint64_t kfdrt_timeline_completed(struct kfdrt_timeline *timeline)
{
	uint64_t seen =
		atomic_load_explicit(&timeline->seen, memory_order_acquire);

	/* If a signal has counted anything, all older signals are done. */
	for (const struct kfdrt_era *era = timeline->era; era;
	     era = era->older) {
		uint64_t done = era->last - kfdrt_signal_value(era->signal);

		if (done > era->base && done > seen) {
			/* A race may lower this, which only costs another read
			 * of the signal. */
			atomic_store_explicit(&timeline->seen, done,
					      memory_order_release);
			return done;
		}
		if (seen >= era->base)
			break;
	}
	return seen;
}

void kfdrt_timeline_complete(struct kfdrt_timeline *timeline, uint64_t tick)
{
	struct kfdrt_signal *signal =
		kfdrt_timeline_mark(timeline, tick).signal;

	__atomic_fetch_sub(&signal->amd.value, 1, __ATOMIC_ACQ_REL);
}

void kfdrt_timeline_free(struct kfdrt_timeline *timeline)
{
	struct kfdrt_era *era = timeline->era;

	while (era) {
		struct kfdrt_era *older = era->older;

		kfdrt_signal_give(era->signal);
		free(era);
		era = older;
	}
	timeline->era = NULL;
}
