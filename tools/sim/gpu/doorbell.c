#include "doorbell.h"

#include "../isa/isa.h"

#include <string.h>

/*
 * These count doorbells. Linux: allocate_doorbell() in
 * kfd_device_queue_manager.c.
 */
#define FIRST_SDMA_DOORBELL 0x100
#define DOORBELLS_PER_ENGINE 10
#define DOORBELL_MIRROR 512
#define BLOCK 4

static unsigned engine_of(unsigned doorbell)
{
	return (doorbell % DOORBELL_MIRROR - FIRST_SDMA_DOORBELL) /
	       DOORBELLS_PER_ENGINE;
}

/*
 * Whether a wave's store can ring @queue. The store goes to the SDMA engine in
 * whose range its 32-byte block starts, which may not be the queue's.
 */
static bool reaches(const struct gpu_queue *queue)
{
	unsigned doorbell = queue->config.doorbell_id;

	return queue->config.type != GPU_QUEUE_SDMA ||
	       engine_of(doorbell) == engine_of(doorbell / BLOCK * BLOCK);
}

void doorbell_store(struct gpu_queue *from, const struct cache_access *access,
		    const void *data)
{
	struct gpu_queue *queue = hw.queues;
	uint64_t value;

	if (access->size != sizeof(value) ||
	    (uintptr_t)access->host % sizeof(value))
		hw_fail(from, GPU_ERROR_MEMORY_VIOLATION,
			"a doorbell takes one aligned 64-bit store");
	if (access->mtype != GPU_MTYPE_UC && !(access->flags & ISA_SC1))
		hw_fail(from, GPU_ERROR_MEMORY_VIOLATION,
			"a store to a doorbell would stay in the L2: map it uncached, or store at system scope");
	memcpy(&value, data, sizeof(value));
	while (queue && queue->config.doorbell_on_bus != access->host)
		queue = queue->next;
	/* As on a board, the store is lost if no queue has that doorbell. */
	if (queue && reaches(queue))
		gpu_queue_ring(queue, value);
	else if (queue)
		hw_explain(
			queue,
			"a wave's store to this doorbell has rung the engine before");
}
