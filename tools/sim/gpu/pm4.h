/* PM4 indirect buffers, as an AQL vendor packet calls them. */
#ifndef KFDSIM_GPU_PM4_H
#define KFDSIM_GPU_PM4_H

#include "aql_packet.h"
#include "hw.h"

struct pm4_buffer {
	uint64_t address;
	uint32_t size, next; /* In dwords. */
	uint32_t predicated_until;
	unsigned predicated_xccs;
};

void pm4_begin(struct pm4_buffer *buffer, struct gpu_queue *queue,
	       const union aql_packet *packet);

/**
 * @idle says that the queue has no kernel in flight.
 * Return: true at the buffer's end, false if it waits.
 */
bool pm4_run(struct pm4_buffer *buffer, struct gpu_queue *queue, bool idle);

/** The comparison of WAIT_REG_MEM, which SDMA's POLL_REGMEM shares. */
bool pm4_compare(struct gpu_queue *queue, unsigned function, uint32_t value,
		 uint32_t reference);

#endif
