/* The other kinds of node, and the calls that take a node of any kind. */
#include "hip/graph/place.h"

#define MAX_VALUE_OPS 256

hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph,
				const hipGraphNode_t *dependencies,
				size_t count)
{
	return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			 hipGraphNodeTypeEmpty, NULL, "");
}

static hipError_t describe_host(const struct hip_description *to,
				const void *params)
{
	const hipHostNodeParams *host = params;

	return hipLaunchHostFunc(to->handle, host->fn, host->userData);
}

hipError_t hipGraphAddHostNode(hipGraphNode_t *node, hipGraph_t graph,
			       const hipGraphNode_t *dependencies, size_t count,
			       const hipHostNodeParams *params)
{
	return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			 hipGraphNodeTypeHost, describe_host, params);
}

hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node,
				     const hipHostNodeParams *params)
{
	return hip_place(HIP_NODE(node), hipGraphNodeTypeHost, describe_host,
			 params);
}

hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t exec,
					 hipGraphNode_t node,
					 const hipHostNodeParams *params)
{
	return hip_place(HIP_EXEC_NODE(exec, node), hipGraphNodeTypeHost,
			 describe_host, params);
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node,
				     hipHostNodeParams *params)
{
	const struct hip_action *action;
	hipError_t error =
		hip_node_action(node, hipGraphNodeTypeHost, params, &action);

	if (!error)
		*params = action->host;
	return error;
}

static hipError_t describe_values(const struct hip_description *to,
				  const void *params)
{
	const hipBatchMemOpNodeParams *batch = params;
	hipError_t error = batch->ctx ? hipSuccess : hip_fail_null(ctx);

	for (unsigned int i = 0;
	     batch->paramArray && batch->count <= MAX_VALUE_OPS &&
	     i < batch->count && !error;
	     i++)
		error = hip_graph_memory_touch(
			batch->paramArray[i].waitValue.address);
	if (!error)
		error = hipStreamBatchMemOp(to->handle, batch->count,
					    batch->paramArray, batch->flags);
	to->action->batch.ctx = batch->ctx;
	return error;
}

hipError_t hipGraphAddBatchMemOpNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *dependencies,
				     size_t count,
				     const hipBatchMemOpNodeParams *params)
{
	return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			 hipGraphNodeTypeBatchMemOp, describe_values, params);
}

hipError_t hipGraphBatchMemOpNodeSetParams(hipGraphNode_t node,
					   hipBatchMemOpNodeParams *params)
{
	return hip_place(HIP_NODE(node), hipGraphNodeTypeBatchMemOp,
			 describe_values, params);
}

hipError_t
hipGraphExecBatchMemOpNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
				    const hipBatchMemOpNodeParams *params)
{
	return hip_place(HIP_EXEC_NODE(exec, node), hipGraphNodeTypeBatchMemOp,
			 describe_values, params);
}

hipError_t hipGraphBatchMemOpNodeGetParams(hipGraphNode_t node,
					   hipBatchMemOpNodeParams *params)
{
	const struct hip_action *action;
	hipError_t error = hip_node_action(node, hipGraphNodeTypeBatchMemOp,
					   params, &action);

	if (!error)
		*params = action->batch;
	return error;
}

static hipError_t describe_event(const struct hip_description *to,
				 const void *event)
{
	return hip_capture_event(to->stream, (hipEvent_t)event,
				 to->action->type);
}

hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph,
				      const hipGraphNode_t *dependencies,
				      size_t count, hipEvent_t event)
{
	return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			 hipGraphNodeTypeEventRecord, describe_event, event);
}

hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node,
					   hipEvent_t event)
{
	return hip_place(HIP_NODE(node), hipGraphNodeTypeEventRecord,
			 describe_event, event);
}

hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec,
					       hipGraphNode_t node,
					       hipEvent_t event)
{
	return hip_place(HIP_EXEC_NODE(exec, node), hipGraphNodeTypeEventRecord,
			 describe_event, event);
}

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node,
					   hipEvent_t *event)
{
	const struct hip_action *action;
	hipError_t error = hip_node_action(node, hipGraphNodeTypeEventRecord,
					   event, &action);

	if (!error)
		*event = action->event;
	return error;
}

hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *dependencies,
				    size_t count, hipEvent_t event)
{
	return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			 hipGraphNodeTypeWaitEvent, describe_event, event);
}

hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event)
{
	return hip_place(HIP_NODE(node), hipGraphNodeTypeWaitEvent,
			 describe_event, event);
}

hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec,
					     hipGraphNode_t node,
					     hipEvent_t event)
{
	return hip_place(HIP_EXEC_NODE(exec, node), hipGraphNodeTypeWaitEvent,
			 describe_event, event);
}

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event)
{
	const struct hip_action *action;
	hipError_t error = hip_node_action(node, hipGraphNodeTypeWaitEvent,
					   event, &action);

	if (!error)
		*event = action->event;
	return error;
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *dependencies,
				     size_t count, hipGraph_t child)
{
	return hip_place_child(HIP_NEW_NODE(node, graph, dependencies, count),
			       child);
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t exec,
					       hipGraphNode_t node,
					       hipGraph_t child)
{
	return hip_place_child(HIP_EXEC_NODE(exec, node), child);
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t handle,
					  hipGraph_t *child)
{
	struct hip_node *node;
	hipError_t error = child ? hip_node_find_typed(
					   handle, hipGraphNodeTypeGraph, &node)
				 : hip_fail_null(child);

	if (!error)
		*child = node->child->handle;
	return error;
}

static hipError_t describe_alloc(const struct hip_description *to,
				 const void *params)
{
	hipError_t error = hip_action_alloc(to->action, params);

	/* The graph may be a capture's, whose calls will look the memory up. */
	return error || !hip_capture_count
		       ? error
		       : hip_graph_memory_touch(to->action->alloc.dptr);
}

hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph,
				   const hipGraphNode_t *dependencies,
				   size_t count, hipMemAllocNodeParams *params)
{
	hipError_t error =
		hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			  hipGraphNodeTypeMemAlloc, describe_alloc, params);

	if (params)
		params->dptr =
			error ? NULL
			      : hip_node_if_live(*node)->action->alloc.dptr;
	return error;
}

hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node,
					 hipMemAllocNodeParams *params)
{
	const struct hip_action *action;
	hipError_t error = hip_node_action(node, hipGraphNodeTypeMemAlloc,
					   params, &action);

	if (!error)
		*params = action->alloc;
	return error;
}

static hipError_t describe_free(const struct hip_description *to,
				const void *pointer)
{
	return hip_action_free(to->action, (void *)pointer);
}

hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
				  const hipGraphNode_t *dependencies,
				  size_t count, void *pointer)
{
	if (dependencies && !count)
		return hip_invalid(
			"the dependencies and their count are at odds");
	return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			 hipGraphNodeTypeMemFree, describe_free, pointer);
}

__typeof__(hipGraphAddMemFreeNode) hipDrvGraphAddMemFreeNode
	__attribute__((alias("hipGraphAddMemFreeNode")));

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *pointer)
{
	const struct hip_action *action;
	hipError_t error = hip_node_action(node, hipGraphNodeTypeMemFree,
					   pointer, &action);

	if (!error)
		*(void **)pointer = action->alloc.dptr;
	return error;
}

static hipError_t fail_type(hipGraphNodeType type)
{
	if (type == hipGraphNodeTypeExtSemaphoreSignal ||
	    type == hipGraphNodeTypeExtSemaphoreWait ||
	    type == hipGraphNodeTypeMemAlloc || type == hipGraphNodeTypeMemFree)
		return hip_fail(
			hipErrorNotSupported,
			"a node of type %d cannot be made or changed so", type);
	return hip_invalid("%d is no type that this call takes", type);
}

hipError_t hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph,
			   const hipGraphNode_t *dependencies, size_t count,
			   hipGraphNodeParams *params)
{
	if (!params)
		return hip_fail_null(params);
	switch (params->type) {
	case hipGraphNodeTypeKernel:
		return hipGraphAddKernelNode(node, graph, dependencies, count,
					     &params->kernel);
	case hipGraphNodeTypeMemcpy:
		return hipGraphAddMemcpyNode(node, graph, dependencies, count,
					     &params->memcpy.copyParams);
	case hipGraphNodeTypeMemset:
		return hipGraphAddMemsetNode(node, graph, dependencies, count,
					     &params->memset);
	case hipGraphNodeTypeHost:
		return hipGraphAddHostNode(node, graph, dependencies, count,
					   &params->host);
	case hipGraphNodeTypeGraph:
		return hip_place_child(
			HIP_NEW_NODE(node, graph, dependencies, count),
			params->graph.graph);
	case hipGraphNodeTypeWaitEvent:
	case hipGraphNodeTypeEventRecord:
		return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
				 params->type, describe_event,
				 params->eventWait.event);
	case hipGraphNodeTypeEmpty:
		return hipGraphAddEmptyNode(node, graph, dependencies, count);
	case hipGraphNodeTypeMemAlloc:
		return hipGraphAddMemAllocNode(node, graph, dependencies, count,
					       &params->alloc);
	case hipGraphNodeTypeMemFree:
		return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
				 params->type, describe_free,
				 params->free.dptr);
	default:
		return fail_type(params->type);
	}
}

hipError_t hipGraphNodeSetParams(hipGraphNode_t node,
				 hipGraphNodeParams *params)
{
	if (!params)
		return hip_fail_null(params);
	switch (params->type) {
	case hipGraphNodeTypeKernel:
		return hipGraphKernelNodeSetParams(node, &params->kernel);
	case hipGraphNodeTypeMemcpy:
		return hipGraphMemcpyNodeSetParams(node,
						   &params->memcpy.copyParams);
	case hipGraphNodeTypeMemset:
		return hipGraphMemsetNodeSetParams(node, &params->memset);
	case hipGraphNodeTypeHost:
		return hipGraphHostNodeSetParams(node, &params->host);
	case hipGraphNodeTypeGraph:
		return hip_place_child(HIP_NODE(node), params->graph.graph);
	case hipGraphNodeTypeWaitEvent:
	case hipGraphNodeTypeEventRecord:
		return hip_place(HIP_NODE(node), params->type, describe_event,
				 params->eventWait.event);
	default:
		return fail_type(params->type);
	}
}

hipError_t hipGraphExecNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
				     hipGraphNodeParams *params)
{
	if (!params)
		return hip_fail_null(params);
	switch (params->type) {
	case hipGraphNodeTypeKernel:
		return hipGraphExecKernelNodeSetParams(exec, node,
						       &params->kernel);
	case hipGraphNodeTypeMemcpy:
		return hipGraphExecMemcpyNodeSetParams(
			exec, node, &params->memcpy.copyParams);
	case hipGraphNodeTypeMemset:
		return hipGraphExecMemsetNodeSetParams(exec, node,
						       &params->memset);
	case hipGraphNodeTypeHost:
		return hipGraphExecHostNodeSetParams(exec, node, &params->host);
	case hipGraphNodeTypeGraph:
		return hip_place_child(HIP_EXEC_NODE(exec, node),
				       params->graph.graph);
	case hipGraphNodeTypeWaitEvent:
	case hipGraphNodeTypeEventRecord:
		return hip_place(HIP_EXEC_NODE(exec, node), params->type,
				 describe_event, params->eventWait.event);
	default:
		return fail_type(params->type);
	}
}

_Static_assert(sizeof(hipKernelNodeParams) == 64, "as in HIP");
_Static_assert(sizeof(hipMemsetParams) == 48, "as in HIP");
_Static_assert(sizeof(hipMemAllocNodeParams) == 120, "as in HIP");
_Static_assert(sizeof(hipBatchMemOpNodeParams) == 32, "as in HIP");
_Static_assert(sizeof(hipGraphNodeParams) == 256, "as in HIP");
_Static_assert(sizeof(hipGraphInstantiateParams) == 32, "as in HIP");
_Static_assert(sizeof(hipGraphEdgeData) == 8, "as in HIP");
