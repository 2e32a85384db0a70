/*
 * The doorbell and HDP flush pages. The hardware polls them, unless --stats
 * wants exact counts: then they are mapped read-only and each store is trapped.
 */
#ifndef KFDSIM_KERNEL_MMIO_H
#define KFDSIM_KERNEL_MMIO_H

#include "kernel/buffer.h"

/* Each page is made on first use, and lasts. No reference is taken. */
int mmio_doorbell_page(struct device *device, struct buffer **page);
int mmio_flush_page(struct device *device, struct buffer **page);

int mmio_trap(const struct span *span, const struct buffer *page);
void mmio_untrap(const struct span *span);

/** Connect a trapped doorbell; with NULL, also wait for stores under way. */
void mmio_connect(struct device *device, unsigned doorbell,
		  struct gpu_queue *queue);

/** After fork(), which the mappings do not survive. */
void mmio_forget(void);

#endif
