/*
 * Advice on memory that KFD keeps none for. Pinned and registered pages stay
 * where they are, so advice changes nothing there, but it has to read back.
 * Hold the allocations' lock.
 */
#ifndef KFDRT_API_MEMORY_ADVICE_H
#define KFDRT_API_MEMORY_ADVICE_H

#include "api/memory/allocation.h"

/* Both take whole pages, as KFD does. */
int kfdrt_advice_set(struct kfdrt_allocation *allocation, uint64_t start,
		     uint64_t end, enum kfdrt_advice advice, int location);
struct kfdrt_range_info
kfdrt_advice_read(const struct kfdrt_allocation *allocation, uint64_t start,
		  uint64_t end);

#endif
