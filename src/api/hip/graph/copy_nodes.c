/* Nodes that copy or fill. Each is checked by the call that does so on a
 * stream. */
#include "hip/copy/box.h"
#include "hip/graph/place.h"
#include "hip/graph/update.h"
#include "hip/memory/pointer.h"

static hipError_t touch(const void *dst, const void *src)
{
	hipError_t error = hip_graph_memory_touch(dst);

	return error ? error : hip_graph_memory_touch(src);
}

static hipError_t describe_3d(const struct hip_description *to,
			      const void *params)
{
	const hipMemcpy3DParms *copy = params;
	hipError_t error = touch(copy->dstPtr.ptr, copy->srcPtr.ptr);

	if (!error)
		error = hipMemcpy3DAsync(copy, to->handle);
	/*
	 * HIP returns the same error for any bad change to an executable
	 * graph's node.
	 */
	if (error && to->instantiated && error != hipErrorOutOfMemory)
		error = hip_invalid("%s", kfdrt_hip_last_error());
	to->action->copy = *copy;
	to->action->exact_kind = true;
	return error;
}

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
				 const hipGraphNode_t *dependencies,
				 size_t count, const hipMemcpy3DParms *params)
{
	return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			 hipGraphNodeTypeMemcpy, describe_3d, params);
}

hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node,
				       const hipMemcpy3DParms *params)
{
	return hip_place(HIP_NODE(node), hipGraphNodeTypeMemcpy, describe_3d,
			 params);
}

hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t exec,
					   hipGraphNode_t node,
					   hipMemcpy3DParms *params)
{
	return hip_place(HIP_EXEC_NODE(exec, node), hipGraphNodeTypeMemcpy,
			 describe_3d, params);
}

static hipError_t find_copy(hipGraphNode_t node, const void *params,
			    const struct hip_action **action)
{
	hipError_t error =
		hip_node_action(node, hipGraphNodeTypeMemcpy, params, action);

	if (!error && hip_action_is_batch(*action))
		return hip_fail(
			hipErrorNotSupported,
			"the node is a batch or a prefetch, not one copy");
	return error;
}

hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node,
				       hipMemcpy3DParms *params)
{
	const struct hip_action *action;
	hipError_t error = find_copy(node, params, &action);

	if (!error)
		*params = action->copy;
	return error;
}

/* At most one end is a variable, which @offset counts from. */
struct linear {
	enum {
		PLAIN,
		FROM_SYMBOL,
		TO_SYMBOL
	} form;
	const void *dst, *src;
	size_t size, offset;
	hipMemcpyKind kind;
};

/* HIP checks a change to a variable's copy more strictly than a new node. */
static hipError_t check_variable_change(const struct hip_description *to,
					const struct linear *copy)
{
	const hipMemcpy3DParms *old = &to->node->action->copy;
	bool writes = copy->form == TO_SYMBOL;
	const void *other = writes ? copy->src : copy->dst;
	struct kfdrt_pointer_info info;

	if (!(writes ? copy->dst : copy->src))
		return hip_fail(hipErrorInvalidSymbol, "the variable is null");
	hip_pointer_describe(other, &info);
	if (info.kind == KFDRT_MEMORY_PAGEABLE &&
	    copy->kind == hipMemcpyDeviceToDevice)
		return hip_invalid("%p is not device memory", other);
	return to->instantiated
		       ? hip_update_check_device(writes ? old->srcPtr.ptr
							: old->dstPtr.ptr,
						 other)
		       : hipSuccess;
}

static hipError_t describe_linear(const struct hip_description *to,
				  const void *params)
{
	const struct linear *copy = params;
	void *dst = (void *)copy->dst;
	hipError_t error = touch(dst, copy->src);

	if (!error && to->node && copy->form)
		error = check_variable_change(to, copy);
	if (!error && (!copy->size || (to->node && dst == copy->src)))
		error = hip_invalid(
			"the copy is empty, or its ends are the same");
	if (error)
		return error;
	if (copy->form == FROM_SYMBOL)
		error = hipMemcpyFromSymbolAsync(dst, copy->src, copy->size,
						 copy->offset, copy->kind,
						 to->handle);
	else if (copy->form == TO_SYMBOL)
		error = hipMemcpyToSymbolAsync(dst, copy->src, copy->size,
					       copy->offset, copy->kind,
					       to->handle);
	else
		error = hipMemcpyAsync(dst, copy->src, copy->size, copy->kind,
				       to->handle);
	to->action->copy.kind = copy->kind;
	to->action->exact_kind = true;
	return error;
}

static hipError_t place_linear(const struct hip_place *place,
			       struct linear copy)
{
	return hip_place(place, hipGraphNodeTypeMemcpy, describe_linear, &copy);
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph,
				   const hipGraphNode_t *dependencies,
				   size_t count, void *dst, const void *src,
				   size_t size, hipMemcpyKind kind)
{
	return place_linear(HIP_NEW_NODE(node, graph, dependencies, count),
			    (struct linear){ PLAIN, dst, src, size, 0, kind });
}

hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *dst,
					 const void *src, size_t size,
					 hipMemcpyKind kind)
{
	return place_linear(HIP_NODE(node),
			    (struct linear){ PLAIN, dst, src, size, 0, kind });
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec,
					     hipGraphNode_t node, void *dst,
					     const void *src, size_t size,
					     hipMemcpyKind kind)
{
	return place_linear(HIP_EXEC_NODE(exec, node),
			    (struct linear){ PLAIN, dst, src, size, 0, kind });
}

hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t *node,
					   hipGraph_t graph,
					   const hipGraphNode_t *dependencies,
					   size_t count, void *dst,
					   const void *symbol, size_t size,
					   size_t offset, hipMemcpyKind kind)
{
	return place_linear(HIP_NEW_NODE(node, graph, dependencies, count),
			    (struct linear){ FROM_SYMBOL, dst, symbol, size,
					     offset, kind });
}

hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *dst,
						 const void *symbol,
						 size_t size, size_t offset,
						 hipMemcpyKind kind)
{
	return place_linear(HIP_NODE(node),
			    (struct linear){ FROM_SYMBOL, dst, symbol, size,
					     offset, kind });
}

hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(
	hipGraphExec_t exec, hipGraphNode_t node, void *dst, const void *symbol,
	size_t size, size_t offset, hipMemcpyKind kind)
{
	return place_linear(HIP_EXEC_NODE(exec, node),
			    (struct linear){ FROM_SYMBOL, dst, symbol, size,
					     offset, kind });
}

hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *node, hipGraph_t graph,
					 const hipGraphNode_t *dependencies,
					 size_t count, const void *symbol,
					 const void *src, size_t size,
					 size_t offset, hipMemcpyKind kind)
{
	return place_linear(
		HIP_NEW_NODE(node, graph, dependencies, count),
		(struct linear){ TO_SYMBOL, symbol, src, size, offset, kind });
}

hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node,
					       const void *symbol,
					       const void *src, size_t size,
					       size_t offset,
					       hipMemcpyKind kind)
{
	return place_linear(
		HIP_NODE(node),
		(struct linear){ TO_SYMBOL, symbol, src, size, offset, kind });
}

hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(
	hipGraphExec_t exec, hipGraphNode_t node, const void *symbol,
	const void *src, size_t size, size_t offset, hipMemcpyKind kind)
{
	return place_linear(
		HIP_EXEC_NODE(exec, node),
		(struct linear){ TO_SYMBOL, symbol, src, size, offset, kind });
}

static hipError_t describe_driver(const struct hip_description *to,
				  const void *params)
{
	const HIP_MEMCPY3D *copy = params;
	hipError_t error = touch(copy->dstDevice, copy->srcDevice);

	if (!error)
		error = hipDrvMemcpy3DAsync(copy, to->handle);
	return error ? error : hip_action_keep(to->action, copy, sizeof(*copy));
}

hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *dependencies,
				    size_t count, const HIP_MEMCPY3D *params,
				    hipCtx_t context)
{
	if (!context)
		return hip_fail_null(context);
	return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			 hipGraphNodeTypeMemcpy, describe_driver, params);
}

hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node,
					  const HIP_MEMCPY3D *params)
{
	return hip_place(HIP_NODE(node), hipGraphNodeTypeMemcpy,
			 describe_driver, params);
}

hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t exec,
					      hipGraphNode_t node,
					      const HIP_MEMCPY3D *params,
					      hipCtx_t context)
{
	(void)context;
	return hip_place(HIP_EXEC_NODE(exec, node), hipGraphNodeTypeMemcpy,
			 describe_driver, params);
}

hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node,
					  HIP_MEMCPY3D *params)
{
	const struct hip_action *action;
	hipError_t error = find_copy(node, params, &action);

	if (error)
		return error;
	if (action->kept) {
		*params = *(const HIP_MEMCPY3D *)action->kept;
		return hipSuccess;
	}

	hipMemcpy3DParms copy = hip_action_plain_copy(action);

	*params = (HIP_MEMCPY3D){
		.srcMemoryType = hipMemoryTypeUnified,
		.srcDevice = copy.srcPtr.ptr,
		.srcPitch = copy.srcPtr.pitch,
		.srcHeight = copy.srcPtr.ysize,
		.dstMemoryType = hipMemoryTypeUnified,
		.dstDevice = copy.dstPtr.ptr,
		.dstPitch = copy.dstPtr.pitch,
		.dstHeight = copy.dstPtr.ysize,
		.WidthInBytes = copy.extent.width,
		.Height = copy.extent.height,
		.Depth = copy.extent.depth,
	};
	return hipSuccess;
}

static hipError_t describe_fill(const struct hip_description *to,
				const void *params)
{
	const hipMemsetParams *fill = params;
	size_t width = hip_box_bytes(fill->width, fill->elementSize);
	hipError_t error = touch(fill->dst, NULL);

	if (!error && (!fill->width || !fill->height))
		error = hip_invalid("the fill is empty");
	if (error)
		return error;

	if (fill->elementSize != 1 && fill->elementSize != 2 &&
	    fill->elementSize != 4)
		error = hip_invalid("an element has 1, 2 or 4 bytes, not %u",
				    fill->elementSize);
	else if (fill->height == 1)
		error = fill->elementSize == 1
				? hipMemsetD8Async(fill->dst,
						   (uint8_t)fill->value,
						   fill->width, to->handle)
			: fill->elementSize == 2
				? hipMemsetD16Async(fill->dst,
						    (uint16_t)fill->value,
						    fill->width, to->handle)
				: hipMemsetD32Async(fill->dst, (int)fill->value,
						    fill->width, to->handle);
	else
		error = fill->elementSize == 1
				? hipMemsetD2D8Async(fill->dst, fill->pitch,
						     (uint8_t)fill->value,
						     width, fill->height,
						     to->handle)
			: fill->elementSize == 2
				? hipMemsetD2D16Async(fill->dst, fill->pitch,
						      (uint16_t)fill->value,
						      width, fill->height,
						      to->handle)
				: hipMemsetD2D32Async(fill->dst, fill->pitch,
						      fill->value, width,
						      fill->height, to->handle);
	to->action->fill = *fill;
	return error;
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
				 const hipGraphNode_t *dependencies,
				 size_t count, const hipMemsetParams *params)
{
	return hip_place(HIP_NEW_NODE(node, graph, dependencies, count),
			 hipGraphNodeTypeMemset, describe_fill, params);
}

hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node,
				       const hipMemsetParams *params)
{
	return hip_place(HIP_NODE(node), hipGraphNodeTypeMemset, describe_fill,
			 params);
}

hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t exec,
					   hipGraphNode_t node,
					   const hipMemsetParams *params)
{
	return hip_place(HIP_EXEC_NODE(exec, node), hipGraphNodeTypeMemset,
			 describe_fill, params);
}

hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node,
				       hipMemsetParams *params)
{
	const struct hip_action *action;
	hipError_t error =
		hip_node_action(node, hipGraphNodeTypeMemset, params, &action);

	if (!error)
		*params = action->fill;
	return error;
}

hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *dependencies,
				    size_t count, const hipMemsetParams *params,
				    hipCtx_t context)
{
	(void)context;
	return hipGraphAddMemsetNode(node, graph, dependencies, count, params);
}

hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t exec,
					      hipGraphNode_t node,
					      const hipMemsetParams *params,
					      hipCtx_t context)
{
	(void)context;
	return hipGraphExecMemsetNodeSetParams(exec, node, params);
}
