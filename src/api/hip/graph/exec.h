/*
 * An executable graph: a clone of a graph, and the native graph that a launch
 * replays. A change to the clone drops the native graph. Building it again
 * takes time in proportion to the nodes, but reuses the work planned for each.
 */
#ifndef KFDRT_HIP_EXEC_H
#define KFDRT_HIP_EXEC_H

#include "hip/dag/dag.h"

#include <pthread.h>

struct hip_exec {
	pthread_mutex_t lock; /* it guards the rest */
	struct hip_graph *graph;
	unsigned long long flags;
	bool prepared; /* since the last change */

	/* Preparing makes these, but leaves a stale graph to the launch. */
	kfdrt_graph *native;
	struct hip_memory_steps memory;
	struct hip_list events; /* the actions that record or wait */
	/* This exists only if the graph holds user objects, which must be kept
	 * until its last launch has ended. */
	kfdrt_event *last_launch;
	struct hip_holdings replaced; /* by an update, and yet to be dropped */
};

/* Find an executable graph and lock it. hip_exec_unlock() returns @error. */
hipError_t hip_exec_lock(hipGraphExec_t handle, struct hip_exec **exec);
hipError_t hip_exec_unlock(struct hip_exec *exec, hipError_t error);

/* Lock it, and find its copy of a node. A failure leaves it unlocked. */
hipError_t hip_exec_lock_node(hipGraphExec_t handle, hipGraphNode_t original,
			      struct hip_exec **exec, struct hip_node **node);

/* Call this after a change to its nodes, so that it is prepared again. */
void hip_exec_changed(struct hip_exec *exec);

/*
 * Build the native graph. A node is stale if memory that it uses has been freed
 * or remapped. When @launching, such a node is planned again. Otherwise the
 * call succeeds and leaves no native graph, so that the launch builds it.
 */
hipError_t hip_exec_build(struct hip_exec *exec, bool launching);

void hip_exec_drop_native(struct hip_exec *exec);

/* Make the native graph now, if it can be, so that no launch has to. */
hipError_t hip_exec_prepare(struct hip_exec *exec);

#endif
