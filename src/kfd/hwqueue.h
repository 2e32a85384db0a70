/* KFD's side of a user-mode queue: CREATE_QUEUE, context save and doorbell. */
#ifndef KFDRT_KFD_HWQUEUE_H
#define KFDRT_KFD_HWQUEUE_H

#include "kfd/buffer.h"
#include "kfd/queue_error.h"

#define KFDRT_AQL_ENGINE (-1)

/* KFD reads no more of a mask than this. */
#define KFDRT_CU_MASK_WORDS 32

/* How the hardware is to treat an AQL queue. All zeros is the ordinary way. */
struct kfdrt_queue_class {
	int priority; /* -1 is low, and 1 high */
	bool cooperative; /* KFD allows a process one such queue on each GPU */
	uint32_t mask_words; /* With 0, every compute unit is allowed. */
	uint32_t cu_mask[KFDRT_CU_MASK_WORDS];
};

struct kfdrt_save_area;

struct kfdrt_hwqueue {
	/* The caller sets these, and owns the memory. */
	struct kfdrt_gpu *gpu;
	int engine; /* KFDRT_AQL_ENGINE, or an SDMA engine's number */
	const struct kfdrt_queue_class *queue_class; /* or NULL */
	struct kfdrt_buffer *ring;
	uint64_t *write_pointer, *read_pointer;
	int64_t *inactive; /* the value of AQL's queue_inactive_signal */

	/* kfdrt_hwqueue_create() sets these. */
	uint32_t id;
	uint64_t *doorbell;
	struct kfdrt_save_area *save_area; /* of an AQL queue */
};

/*
 * Create the queue in KFD. Before KFD 1.17, @engine only chooses between a host
 * and a peer engine. This sleeps for up to 100 ms if a queue that had halted
 * has just been destroyed. Thread-safe.
 *
 * Return: -ENOSPC if KFD grants no more queues.
 */
int kfdrt_hwqueue_create(struct kfdrt_hwqueue *queue);
void kfdrt_hwqueue_destroy(struct kfdrt_hwqueue *queue);

/*
 * Let the GPU's waves ring an SDMA queue, by a 64-bit store to *@doorbell. The
 * caller destroys *@page.
 *
 * Return: -ENOTSUP if such a store would ring another engine.
 */
int kfdrt_hwqueue_share_doorbell(const struct kfdrt_hwqueue *queue,
				 struct kfdrt_buffer **page,
				 uint64_t **doorbell);

/* Tell why the queue has halted, if it has. SDMA queues never report that. */
struct kfdrt_halt kfdrt_hwqueue_halt(const struct kfdrt_hwqueue *queue);

/* Take an idle queue off the hardware and put it back, so that firmware reads
 * its descriptor again. */
int kfdrt_hwqueue_reload(struct kfdrt_hwqueue *queue);

#endif
