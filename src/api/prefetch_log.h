/* The prefetches that have been queued but have not run, which KFD cannot know
 * of. Thread-safe. */
#ifndef KFDRT_API_PREFETCH_LOG_H
#define KFDRT_API_PREFETCH_LOG_H

#include "api/kfdrt.h"
#include "queues/timeline.h"

/* Note a call that has just been queued on @timeline. If host memory is short,
 * the call shows only once it has run. */
void kfdrt_prefetch_log_add(struct kfdrt_timeline *timeline,
			    const struct kfdrt_range *ranges, size_t count);

#endif
