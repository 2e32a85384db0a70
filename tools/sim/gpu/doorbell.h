/* Doorbells that waves ring, through a mapping of the doorbell page. */
#ifndef KFDSIM_GPU_DOORBELL_H
#define KFDSIM_GPU_DOORBELL_H

#include "cache.h"

/** Take a store by a wave of @from. It aborts the step if it is no good one. */
void doorbell_store(struct gpu_queue *from, const struct cache_access *access,
		    const void *data);

#endif
