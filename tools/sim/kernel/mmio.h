/*
 * The doorbell and HDP flush pages. The hardware polls them, unless --stats
 * wants exact counts: then they are mapped read-only and each store is trapped.
 */
#ifndef KFDSIM_KERNEL_MMIO_H
#define KFDSIM_KERNEL_MMIO_H

#include "kernel/buffer.h"

/*
 * Get a page, without taking a reference. It is made on first use, and never
 * freed.
 */
int mmio_doorbell_page(struct device *device, struct buffer **page);
int mmio_flush_page(struct device *device, struct buffer **page);

int mmio_trap(const struct span *span, const struct buffer *page);
void mmio_untrap(const struct span *span);

/**
 * Send a trapped doorbell's stores to @queue. With NULL, disconnect it and wait
 * for the stores that are under way.
 */
void mmio_connect(struct device *device, unsigned doorbell,
		  struct gpu_queue *queue);

/** Call in the child of a fork, which does not inherit the mappings. */
void mmio_forget(void);

#endif
