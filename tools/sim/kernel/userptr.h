/* Allocations over the program's own pages, which nothing pins. */
#ifndef KFDSIM_KERNEL_USERPTR_H
#define KFDSIM_KERNEL_USERPTR_H

#include "kernel/memory.h"

/** Check the pages, and charge them to the limit on system memory. */
int userptr_take_pages(const struct allocation *allocation);

void userptr_watch(struct allocation *allocation);
void userptr_unwatch(struct allocation *allocation);

/** Whether any userptr has a page in the range. */
bool userptr_meets(uint64_t start, uint64_t end);

/**
 * Unmap from the GPUs every userptr that meets the range. Evict the queues
 * first. Those that have lost their pages are left alone, unless @retry_lost.
 */
void userptr_invalidate(uint64_t start, uint64_t end, bool retry_lost);

/**
 * Map those userptrs again. Any whose pages are gone, or all if @lost, stay
 * unmapped and so fault.
 */
void userptr_restore(bool lost);

#endif
