/* Counting the bytes that a GPU moves to and from host memory over PCIe. */
#ifndef KFDSIM_GPU_PCIE_H
#define KFDSIM_GPU_PCIE_H

#include "page_table.h"

/** @range may be NULL, for an address that is not mapped. */
static inline bool pcie_reaches(const struct gpu *gpu,
				const struct gpu_range *range)
{
	return gpu->config.behind_pcie && range &&
	       range->home == GPU_HOME_SYSTEM;
}

/** Add @bytes to @counter if @address lies across the link. */
static inline void pcie_count(struct gpu *gpu, enum gpu_counter counter,
			      uint64_t address, uint64_t bytes)
{
	if (gpu->config.behind_pcie && pcie_reaches(gpu, hw_find(gpu, address)))
		hw_count(gpu, counter, bytes);
}

#endif
