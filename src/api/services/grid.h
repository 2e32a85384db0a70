/*
 * What a cooperative kernel synchronizes on. gfx942 has no barrier across
 * workgroups, so ROCm's device libraries count arrivals in memory. The last to
 * arrive takes the count back to 0, so a counter can be used again as it is.
 */
#ifndef KFDRT_API_SERVICES_GRID_H
#define KFDRT_API_SERVICES_GRID_H

#include "api/cmdbuf/cmdbuf.h"

/* One grid's place in a launch on several GPUs, as ockl's mg_info starts. */
struct kfdrt_grids {
	uint64_t counter; /* the address of the grids' arrivals */
	uint32_t index, count;
	uint64_t items_before, all_items;
};

/* Give the address of a counter that all of @gpus can reach. */
int kfdrt_grids_take_counter(uint64_t gpus, uint64_t *address);

/* Allocate and fill what a grid's hidden_multigrid_sync_arg points to. @grids
 * is NULL for a launch on one GPU. */
int kfdrt_grid_record(struct kfdrt_cmdbuf *cmdbuf, uint32_t groups,
		      const struct kfdrt_grids *grids, uint64_t *address);

#endif
