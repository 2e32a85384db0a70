/* A process's address space and identity on one partition. */
#ifndef KFDRT_VM_CONTEXT_H
#define KFDRT_VM_CONTEXT_H

#include <stdbool.h>
#include <stdint.h>

/* What MAP_PROCESS says, and where it is run. */
struct process_context {
	uint16_t pasid;
	uint8_t vmid;
	unsigned xcc; /* The first XCC of the partition. */
	bool retry; /* Faults are retried: XNACK is on. */
	uint64_t root; /* The page directory entry of the top level. */
	uint64_t trap_memory;
};

#endif
