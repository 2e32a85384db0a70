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

/** Take those that meet the range off the GPUs. Evict the queues first. */
void userptr_invalidate(uint64_t start, uint64_t end);

/** Put them back; those whose pages are gone, or all if @lost, fault instead.
 */
void userptr_restore(bool lost);

#endif
