#include "hip/graph/update.h"

#include "hip/common/error.h"
#include "hip/graph/exec.h"
#include "hip/memory/pointer.h"

#include <stdlib.h>

/* A captured copy cannot tell these pairs of directions apart. */
static hipMemcpyKind rough_kind(const struct hip_action *action)
{
	if (action->copy.kind == hipMemcpyDeviceToDeviceNoCU)
		return hipMemcpyDeviceToDevice;
	return action->copy.kind == hipMemcpyDefault ? hipMemcpyHostToHost
						     : action->copy.kind;
}

static hipError_t check_copy(const struct hip_action *old,
			     const struct hip_action *new)
{
	if (old->exact_kind && new->exact_kind
		    ? old->copy.kind != new->copy.kind
		    : rough_kind(old) != rough_kind(new))
		return hip_invalid(
			"an instantiated copy cannot change its direction");
	return hipSuccess;
}

static int device_of(const void *pointer)
{
	struct kfdrt_pointer_info info;

	hip_pointer_describe(pointer, &info);
	return info.device;
}

hipError_t hip_update_check_device(const void *old, const void *new)
{
	int before = device_of(old), after = device_of(new);

	if (before != after && before != KFDRT_NOWHERE &&
	    after != KFDRT_NOWHERE)
		return hip_invalid(
			"the instantiated node cannot move from the memory of device %d to that of device %d",
			before, after);
	return hipSuccess;
}

static hipError_t check_fill(const hipMemsetParams *old,
			     const hipMemsetParams *new)
{
	if (new->height > 1 &&
	    (new->height != old->height ||
	     new->width *new->elementSize != old->width * old->elementSize))
		return hip_invalid(
			"an instantiated fill of rows cannot change its shape");
	return hip_update_check_device(old->dst, new->dst);
}

hipError_t hip_update_check(const struct hip_action *old,
			    const struct hip_action *new)
{
	if (old->type == hipGraphNodeTypeMemset)
		return check_fill(&old->fill, &new->fill);
	return old->type == hipGraphNodeTypeMemcpy ? check_copy(old, new)
						   : hipSuccess;
}

struct update {
	struct hip_holdings *replaced; /* NULL if it only checks */
	hipGraphNode_t *culprit;
	hipGraphExecUpdateResult *result;
};

static hipError_t refuse(const struct update *update,
			 const struct hip_node *node,
			 hipGraphExecUpdateResult result, const char *what)
{
	*update->culprit = node ? node->handle : NULL;
	*update->result = result;
	return hip_fail(hipErrorGraphExecUpdateFailure, "%s", what);
}

/* @twins gives, by slot, the old node that goes with each earlier new one. */
static bool has_same_edges(struct hip_node *old, const struct hip_node *new,
			   struct hip_node *const *twins)
{
	uint64_t stamp = ++old->graph->stamp;

	for (size_t i = 0; i < old->before.count; i++)
		((struct hip_node *)old->before.at[i])->stamp = stamp;
	for (size_t i = 0; i < new->before.count; i++)
		if (twins[((struct hip_node *)new->before.at[i])->slot]
			    ->stamp != stamp)
			return false;
	return old->before.count == new->before.count;
}

static hipError_t check_node(const struct update *update, struct hip_node *old,
			     const struct hip_node *new,
			     struct hip_node *const *twins)
{
	hipGraphNodeType type = old->action->type;

	if (type != new->action->type)
		return refuse(update, new,
			      hipGraphExecUpdateErrorNodeTypeChanged,
			      "a node's type has changed");
	if (old->graph->device != new->graph->device &&
	    type != hipGraphNodeTypeHost &&type != hipGraphNodeTypeEmpty)
		return refuse(update, new,
			      hipGraphExecUpdateErrorUnsupportedFunctionChange,
			      "the graphs are for different devices");
	if (hip_update_check(old->action, new->action))
		return refuse(update, new,
			      hipGraphExecUpdateErrorParametersChanged,
			      kfdrt_hip_last_error());
	if (!has_same_edges(old, new, twins))
		return refuse(update, new,
			      hipGraphExecUpdateErrorTopologyChanged,
			      "a node's dependencies have changed");
	return hipSuccess;
}

/* As in HIP, nodes are paired in the order that hipGraphGetNodes() gives. */
static hipError_t walk(const struct update *update, struct hip_graph *graph,
		       const struct hip_graph *source)
{
	if (graph->node_count != source->node_count)
		return refuse(update, NULL,
			      hipGraphExecUpdateErrorTopologyChanged,
			      "the number of nodes has changed");

	struct hip_node **twins =
		calloc(source->slot_count + 1, sizeof(struct hip_node *));
	struct hip_node **old = NULL, **new = NULL;
	hipError_t error =
		twins ? hip_graph_sort(graph, &old) : hip_fail_memory();

	if (!error)
		error = hip_graph_sort(source, &new);
	for (size_t i = 0; i < graph->node_count && !error; i++) {
		twins[new[i]->slot] = old[i];
		if (update->replaced)
			hip_node_set_action(old[i], new[i]->action);
		else
			error = check_node(update, old[i], new[i], twins);
		if (!error && old[i]->child)
			error = walk(update, old[i]->child, new[i]->child);
	}
	if (!error && update->replaced)
		error = hip_holdings_move(update->replaced, &graph->holdings);
	if (!error && update->replaced)
		error = hip_holdings_copy(&graph->holdings, &source->holdings);
	free(new);
	free(old);
	free(twins);
	return error;
}

hipError_t hip_update_graph(struct hip_graph *graph,
			    const struct hip_graph *source,
			    struct hip_holdings *replaced,
			    hipGraphNode_t *culprit,
			    hipGraphExecUpdateResult *result)
{
	*culprit = NULL;
	*result = hipGraphExecUpdateError;

	hipError_t error =
		walk(&(struct update){ NULL, culprit, result }, graph, source);

	if (!error)
		error = walk(&(struct update){ replaced, culprit, result },
			     graph, source);
	if (!error)
		*result = hipGraphExecUpdateSuccess;
	return error;
}

hipError_t hipGraphExecUpdate(hipGraphExec_t handle, hipGraph_t source,
			      hipGraphNode_t *culprit,
			      hipGraphExecUpdateResult *result)
{
	struct hip_graph *graph;
	struct hip_exec *exec;
	hipError_t error = culprit && result ? hip_graph_find(source, &graph)
					     : hip_invalid("an output is null");

	if (!error)
		error = hip_exec_lock(handle, &exec);
	if (error)
		return error;
	error = hip_update_graph(exec->graph, graph, &exec->replaced, culprit,
				 result);
	if (error != hipErrorGraphExecUpdateFailure)
		hip_exec_changed(exec);
	return hip_exec_unlock(exec, error);
}

static hipError_t lock_switch(hipGraphExec_t handle, hipGraphNode_t original,
			      struct hip_exec **exec, struct hip_node **node)
{
	hipError_t error = hip_exec_lock_node(handle, original, exec, node);

	if (error || (*node)->action->type <= hipGraphNodeTypeMemset)
		return error;
	(void)hip_exec_unlock(*exec, hipSuccess);
	return hip_invalid("only kernels, copies and fills can be disabled");
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t handle,
				  hipGraphNode_t original, unsigned int enabled)
{
	struct hip_exec *exec;
	struct hip_node *node;
	hipError_t error = lock_switch(handle, original, &exec, &node);

	if (error)
		return error;
	if (node->disabled != !enabled)
		hip_exec_changed(exec);
	node->disabled = !enabled;
	return hip_exec_unlock(exec, hipSuccess);
}

hipError_t hipGraphNodeGetEnabled(hipGraphExec_t handle,
				  hipGraphNode_t original,
				  unsigned int *enabled)
{
	struct hip_exec *exec;
	struct hip_node *node;
	hipError_t error = enabled ? lock_switch(handle, original, &exec, &node)
				   : hip_fail_null(enabled);

	if (error)
		return error;
	*enabled = !node->disabled;
	return hip_exec_unlock(exec, hipSuccess);
}
