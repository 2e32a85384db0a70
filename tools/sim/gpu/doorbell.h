/* Doorbells that waves ring, through a mapping of the doorbell page. */
#ifndef KFDSIM_GPU_DOORBELL_H
#define KFDSIM_GPU_DOORBELL_H

#include "cache.h"

/**
 * Carry out a store to a doorbell by a wave of @from. An invalid store fails
 * that queue and aborts the step.
 */
void doorbell_store(struct gpu_queue *from, const struct cache_access *access,
		    const void *data);

#endif
