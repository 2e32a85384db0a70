/* The engines that run the kernel's rings. */
#ifndef KFDRT_VM_ENGINES_H
#define KFDRT_VM_ENGINES_H

#include "package.h"

/** Start the PM4 ring that the descriptor at @mqd describes, on @xcc. */
void pm4_start_ring(struct package *package, unsigned xcc, uint64_t mqd,
		    uint32_t doorbell, uint32_t id);

/** Start or stop the ring that the registers of SDMA @engine describe. */
void sdma_switch_ring(struct package *package, unsigned engine, bool on);

#endif
