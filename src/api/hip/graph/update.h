/* Giving an executable graph's nodes the work of another graph's. */
#ifndef KFDRT_HIP_UPDATE_H
#define KFDRT_HIP_UPDATE_H

#include "hip/dag/dag.h"

/* Fail unless a node of an executable graph may go from @old to @new. */
hipError_t hip_update_check(const struct hip_action *old,
			    const struct hip_action *new);

/* Fail if two addresses are in the memory of different devices. */
hipError_t hip_update_check_device(const void *old, const void *new);

/*
 * Give the nodes of @graph the actions of @source, which must have its shape.
 * Otherwise nothing changes, *@result says why, and *@culprit is the node of
 * @source at fault, or NULL. The user objects that @graph held go to @replaced.
 */
hipError_t hip_update_graph(struct hip_graph *graph,
			    const struct hip_graph *source,
			    struct hip_holdings *replaced,
			    hipGraphNode_t *culprit,
			    hipGraphExecUpdateResult *result);

#endif
