/*
 * Users' queues. No packet says that one is gone: for each change KFD preempts
 * them all, and then maps those that should run. So an empty queue is kept only
 * in its descriptor, the MQD, as on a board. One that is preempted with work
 * stays in the model until it is mapped again, or its MQD or doorbell is
 * reused.
 */
#ifndef KFDRT_VM_USER_QUEUE_H
#define KFDRT_VM_USER_QUEUE_H

#include "process.h"

/* What MAP_QUEUES says. */
struct queue_mapping {
	bool sdma;
	uint32_t doorbell;
	uint64_t mqd; /* In VMID 0. */
	uint64_t write_pointer; /* In the process. */
};

/** Return: the process of the queue, if that was preempted with work. */
struct process *user_queue_owner(struct package *package,
				 const struct queue_mapping *mapping);

/** Run the queue, which joins @process unless it has an owner. */
void user_queue_map(struct process *process,
		    const struct queue_mapping *mapping);

/**
 * Stop the queues of the partition that begins at @xcc: those of @pasid, or
 * with 0 all. They touch no memory after this.
 */
void user_queue_preempt(struct package *package, unsigned xcc, uint16_t pasid);

void user_queue_doorbell(struct package *package, uint32_t doorbell,
			 uint64_t value);

/** Kill every queue and process, as a reset does. */
void user_queue_destroy_all(struct package *package);

#endif
