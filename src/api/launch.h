/* What launch.c, launch_grids.c and occupancy.c share. */
#ifndef KFDRT_API_LAUNCH_H
#define KFDRT_API_LAUNCH_H

#include "api/module.h"
#include "api/services/grid.h"

#define KFDRT_MAX_GROUP_SIZE 1024

struct kfdrt_launch_call {
	const struct kfdrt_kernel *kernel;
	const struct kfdrt_launch *launch;
	const struct kfdrt_grids *grids; /* NULL unless there are several */
};

/* Record a struct kfdrt_launch_call. The dispatch is the first command that
 * this adds. */
kfdrt_recorder kfdrt_record_grid;

/* How many such workgroups fit a compute unit at once. @group_size is not 0. */
uint32_t kfdrt_groups_per_unit(const struct kfdrt_kernel *kernel,
			       uint64_t group_size, uint64_t dynamic_lds);

#endif
