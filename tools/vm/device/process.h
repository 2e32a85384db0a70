/*
 * A process as one partition runs it: an instance of the GPU model, with the
 * address space and the identity that the model's hooks need.
 */
#ifndef KFDRT_VM_PROCESS_H
#define KFDRT_VM_PROCESS_H

#include "context.h"
#include "gpu/gpu.h"
#include "package.h"

/* The id of an SDMA queue is its doorbell's id with this bit. */
#define QUEUE_ID_SDMA (1u << 16)

struct process {
	struct process *next;
	struct package *package;
	struct gpu *gpu;
	unsigned queues;
	/* It changes only while the model runs none of the queues. */
	struct process_context context;
};

/** Start the GPU model, once for all packages. */
void process_start_model(const struct device_options *options);

/** Return: a process that has no queue yet, or NULL without memory. */
struct process *process_create(struct package *package,
			       const struct process_context *context);

/** Free the processes that have no queue left. */
void process_reap(struct package *package);

/** Read 8 bytes of the process's memory. Return: 0 if they are not mapped. */
uint64_t process_load64(const struct process *process, uint64_t address);

/** Tell the model of the trap handler that the process has installed. */
void process_load_trap_handler(const struct process *process);

/** Write the process's caches back, and empty its TLB. */
void process_flush(const struct process *process);

/** Flush the process with @pasid, and those whose VMID is a bit of @vmids. */
void process_invalidate(const struct package *package, uint16_t pasid,
			uint16_t vmids);

#endif
