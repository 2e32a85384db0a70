/* An AQL queue's scratch: the memory behind kernels' stacks and spills. */
#ifndef KFDRT_QUEUES_SCRATCH_H
#define KFDRT_QUEUES_SCRATCH_H

#include "queues/queue.h"

/* COMPUTE_TMPRING_SIZE has 13 bits for a wave's KiB. */
#define KFDRT_SCRATCH_MAX_LANE_BYTES (8191 * 1024 / 64)

/*
 * Give an idle queue, which the caller has claimed, scratch for @lane_bytes a
 * work-item. It is there before any packet needs it, so firmware never has to
 * stop and ask.
 */
int kfdrt_scratch_grow(struct kfdrt_queue *queue, uint32_t lane_bytes);

/* Free the scratch of the shared queues that are idle. Return: whether any had
 * some, so that an allocation which has failed is worth another try. */
bool kfdrt_scratch_trim(void);

#endif
