/* Nodes that launch a kernel. */
#include "hip/graph/place.h"
#include "hip/module/launch.h"

#include <stdlib.h>
#include <string.h>

/* HIP's range of priorities, whichever way round they are meant. */
#define MAX_PRIORITY 1

static bool has_same_grid(const hipKernelNodeParams *a,
			  const hipKernelNodeParams *b)
{
	return a->func == b->func &&
	       !memcmp(&a->gridDim, &b->gridDim, sizeof(dim3)) &&
	       !memcmp(&a->blockDim, &b->blockDim, sizeof(dim3));
}

static hipError_t launch(const struct hip_description *to,
			 const hipKernelNodeParams *params, bool cooperative)
{
	const struct hip_action *old = to->node ? to->node->action : NULL;
	uint32_t flags = cooperative ? KFDRT_LAUNCH_COOPERATIVE : 0;
	dim3 grid = params->gridDim;

	if (!params->func)
		return hip_fail_null(func);
	/* The parameters cannot say that the last blocks are partial. */
	if (old && old->kernel.items.x &&
	    has_same_grid(&old->kernel.params, params)) {
		grid = old->kernel.items;
		flags |= KFDRT_LAUNCH_ITEMS;
	}
	return hip_launch_any(params->func, grid, params->blockDim,
			      params->sharedMemBytes, params->kernelParams,
			      params->extra, flags, to->handle);
}

static hipError_t describe(const struct hip_description *to, const void *params)
{
	return launch(to, params,
		      to->node && to->node->action->kernel.cooperative);
}

static hipKernelNodeParams params_of(const struct hip_action *action,
				     struct hip_arguments *arguments)
{
	hipKernelNodeParams params = action->kernel.params;

	params.kernelParams = arguments->count ? arguments->pointers : NULL;
	params.extra = arguments->extra[0] ? arguments->extra : NULL;
	return params;
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
				 const hipGraphNode_t *dependencies,
				 size_t count,
				 const hipKernelNodeParams *params)
{
	return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			 hipGraphNodeTypeKernel, describe, params);
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t exec,
					   hipGraphNode_t node,
					   const hipKernelNodeParams *params)
{
	return hip_place(HIP_EXEC_NODE(exec, node), hipGraphNodeTypeKernel,
			 describe, params);
}

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t handle,
				       hipKernelNodeParams *params)
{
	struct hip_node *node;
	hipError_t error =
		params ? hip_node_find_typed(handle, hipGraphNodeTypeKernel,
					     &node)
		       : hip_fail_null(params);

	if (error)
		return error;
	if (!node->lent &&
	    !(node->lent = hip_arguments_copy(node->action->kernel.arguments)))
		return hip_fail_memory();
	*params = params_of(node->action, node->lent);
	return hipSuccess;
}

/* llama.cpp gets the arguments once, and then changes and sets them many times.
 */
hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t handle,
				       const hipKernelNodeParams *params)
{
	hipError_t error = hip_place(HIP_NODE(handle), hipGraphNodeTypeKernel,
				     describe, params);
	struct hip_node *node = error ? NULL : hip_node_if_live(handle);

	if (node && node->lent &&
	    params->kernelParams != node->lent->pointers &&
	    params->extra != node->lent->extra) {
		free(node->lent);
		node->lent = NULL;
	}
	return error;
}

static hipError_t describe_again(const struct hip_description *to,
				 const void *cooperative)
{
	const struct hip_action *old = to->node->action;
	hipKernelNodeParams params = params_of(old, old->kernel.arguments);

	to->stream->device = hip_device_if_open(old->kernel.device);
	return launch(to, &params, *(const int *)cooperative);
}

static hipError_t set_cooperative(struct hip_node *node, int cooperative)
{
	hipError_t error = hipSuccess;

	if (!cooperative != !node->action->kernel.cooperative)
		error = hip_place(HIP_NODE(node->handle),
				  hipGraphNodeTypeKernel, describe_again,
				  &cooperative);
	if (!error)
		node->attributes.cooperative = cooperative;
	return error;
}

static int get_cooperative(const struct hip_node *node)
{
	return node->attributes.cooperative ? node->attributes.cooperative
					    : node->action->kernel.cooperative;
}

#define fail_attribute(id) \
	hip_invalid("%d is no attribute of a kernel's node", id)

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t handle,
					  hipKernelNodeAttrID id,
					  const hipKernelNodeAttrValue *value)
{
	struct hip_node *node;
	hipError_t error =
		value ? hip_node_find_typed(handle, hipGraphNodeTypeKernel,
					    &node)
		      : hip_fail_null(value);

	if (error)
		return error;

	const hipAccessPolicyWindow *window = &value->accessPolicyWindow;

	switch (id) {
	case hipLaunchAttributeAccessPolicyWindow:
		if (window->num_bytes || window->hitRatio < 0 ||
		    window->hitRatio > 1 ||
		    window->missProp == hipAccessPropertyPersisting)
			return hip_invalid(
				"a window has no bytes on gfx942, a ratio of 0 to 1, and misses that do not persist");
		node->attributes.window = *window;
		return hipSuccess;
	case hipLaunchAttributeCooperative:
		return set_cooperative(node, value->cooperative);
	case hipLaunchAttributePriority:
		if (value->priority < -MAX_PRIORITY ||
		    value->priority > MAX_PRIORITY)
			return hip_invalid("%d is no priority",
					   value->priority);
		node->attributes.priority = value->priority;
		return hipSuccess;
	case hipLaunchAttributeClusterDimension:
		if (value->clusterDim.x != 1 || value->clusterDim.y != 1 ||
		    value->clusterDim.z != 1)
			return hip_fail(hipErrorInvalidConfiguration,
					"gfx942 has no clusters of blocks");
		return hipSuccess;
	default:
		return fail_attribute(id);
	}
}

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t handle,
					  hipKernelNodeAttrID id,
					  hipKernelNodeAttrValue *value)
{
	struct hip_node *node;
	hipError_t error =
		value ? hip_node_find_typed(handle, hipGraphNodeTypeKernel,
					    &node)
		      : hip_fail_null(value);

	if (error)
		return error;
	if (id == hipLaunchAttributeAccessPolicyWindow)
		value->accessPolicyWindow = node->attributes.window;
	else if (id == hipLaunchAttributeCooperative)
		value->cooperative = get_cooperative(node);
	else if (id == hipLaunchAttributePriority)
		value->priority = node->attributes.priority;
	else if (id == hipLaunchAttributeClusterDimension)
		value->clusterDim.x = value->clusterDim.y =
			value->clusterDim.z = 1;
	else
		return fail_attribute(id);
	return hipSuccess;
}

hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from,
					    hipGraphNode_t to)
{
	struct hip_node *source, *node;
	hipError_t error =
		hip_node_find_typed(from, hipGraphNodeTypeKernel, &source);

	if (!error)
		error = hip_node_find_typed(to, hipGraphNodeTypeKernel, &node);
	if (!error)
		error = set_cooperative(node, get_cooperative(source));
	if (!error)
		node->attributes = source->attributes;
	return error;
}
