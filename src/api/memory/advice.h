/*
 * Advice for memory on which KFD keeps none. Pinned and registered pages never
 * move, so advice has no effect there, but a query has to return it. Hold the
 * allocations' lock.
 */
#ifndef KFDRT_API_MEMORY_ADVICE_H
#define KFDRT_API_MEMORY_ADVICE_H

#include "api/memory/allocation.h"

/* Both of these round the range out to whole pages, as KFD does. */
int kfdrt_advice_set(struct kfdrt_allocation *allocation, uint64_t start,
		     uint64_t end, enum kfdrt_advice advice, int location);
struct kfdrt_range_info
kfdrt_advice_read(const struct kfdrt_allocation *allocation, uint64_t start,
		  uint64_t end);

#endif
