/* A process's page tables: amdgpu_vm.h and gmc_v9_0.c in Linux. */
#ifndef KFDRT_VM_PAGE_WALK_H
#define KFDRT_VM_PAGE_WALK_H

#include "gpu/gpu.h"
#include "package.h"

enum page_state {
	PAGE_MAPPED,
	PAGE_ABSENT,
	PAGE_REFUSED, /* No retry can help: the driver has said so. */
};

/**
 * Look @address up below the page directory entry @root. If it is mapped, fill
 * @range with the whole fragment that holds it. Any thread may call this.
 */
enum page_state page_walk(const struct package *package, uint64_t root,
			  uint64_t address, struct gpu_range *range);

#endif
