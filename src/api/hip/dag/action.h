/*
 * An action is what a node does. libkfdrt checks and plans its work once, and
 * it then never changes, so clones and executable graphs share it by reference.
 */
#ifndef KFDRT_HIP_ACTION_H
#define KFDRT_HIP_ACTION_H

#include "hip/dag/memory.h"

/* A kernel's arguments in one allocation, in the form that they were given. */
struct hip_arguments {
	size_t bytes; /* of the allocation */
	size_t count, packed_size;
	void *extra[5]; /* all null unless they were packed */
	void *pointers[];
};

struct hip_action {
	_Atomic size_t references;
	hipGraphNodeType type;

	/*
	 * The planned work is kept as the @steps nodes of a native graph. That
	 * graph is never replayed; executable graphs share its nodes.
	 */
	kfdrt_graph *recorded;
	size_t steps;
	/*
	 * Work that uses memory is also copied here, in one allocation with its
	 * list, so that it can be planned again.
	 */
	struct kfdrt_work *work;
	size_t known_operands;

	/* The parameters that the GetParams calls return. */
	union {
		struct {
			hipKernelNodeParams params; /* with no arguments */
			struct hip_arguments *arguments;
			const char *name; /* a copy, which follows those */
			dim3 items; /* if the grid was given so, or else 0 */
			bool cooperative;
			int device;
		} kernel;
		hipMemcpy3DParms copy;
		hipMemsetParams fill;
		hipHostNodeParams host;
		hipEvent_t event;
		hipMemAllocNodeParams alloc; /* a free has only the dptr */
		hipBatchMemOpNodeParams batch;
	};
	bool exact_kind; /* the copy's is the program's, and not inferred */
	void *kept; /* what those point to, or else a HIP_MEMCPY3D */
	struct hip_graph_memory *memory;
};

/* Create an empty action, which has one reference. */
hipError_t hip_action_create(struct hip_action **action);

/* Drop a reference. NULL is ignored. */
void hip_action_put(struct hip_action *action);

/* Each of these gives a new action its type, its work and its parameters. */
hipError_t hip_action_work(struct hip_action *action, struct hip_device *device,
			   const struct kfdrt_work *work, size_t count);
hipError_t hip_action_kernel(struct hip_action *action,
			     struct hip_device *device, const void *function,
			     const kfdrt_kernel *kernel,
			     const struct kfdrt_launch *launch);
hipError_t hip_action_alloc(struct hip_action *action,
			    const hipMemAllocNodeParams *params);
hipError_t hip_action_free(struct hip_action *action, void *pointer);

/* Set @action->kept to a copy of @size bytes. */
hipError_t hip_action_keep(struct hip_action *action, const void *bytes,
			   size_t size);

/* Plan a step again, for the memory that is now at its addresses. */
hipError_t hip_action_renew(struct hip_action *action, size_t step);

/* Whether a copy's node is a batch or a prefetch, and so has no parameters. */
bool hip_action_is_batch(const struct hip_action *action);

/* Describe an action's single copy as one between plain pointers. */
hipMemcpy3DParms hip_action_plain_copy(const struct hip_action *action);

/* Return: a copy to free(), or NULL. */
struct hip_arguments *hip_arguments_copy(const struct hip_arguments *arguments);

#endif
