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
 * Take those that meet the range off the GPUs; evict the queues first. Those
 * that have lost their pages are left so, unless @retry_lost.
 */
void userptr_invalidate(uint64_t start, uint64_t end, bool retry_lost);

/** Put them back; those whose pages are gone, or all if @lost, fault instead.
 */
void userptr_restore(bool lost);

#endif
