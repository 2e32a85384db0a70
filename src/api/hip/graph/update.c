#include "hip/graph/update.h"

#include "hip/common/error.h"
#include "hip/graph/exec.h"

#include <stdlib.h>

/* A captured copy cannot tell these two apart, nor say that it avoids shaders.
 */
static hipMemcpyKind kind_of(const struct hip_action *action)
{
	hipMemcpyKind kind = action->copy.kind;

	return kind == hipMemcpyDefault		     ? hipMemcpyHostToHost
	       : kind == hipMemcpyDeviceToDeviceNoCU ? hipMemcpyDeviceToDevice
						     : kind;
}

hipError_t hip_update_check_kind(const struct hip_action *old,
				 const struct hip_action *new)
{
	if (old->type == hipGraphNodeTypeMemcpy && kind_of(old) != kind_of(new))
		return hip_invalid(
			"an instantiated copy cannot change its direction");
	return hipSuccess;
}

struct update {
	bool apply; /* or else check */
	hipGraphNode_t *culprit;
	hipGraphExecUpdateResult *result;
};

static hipError_t refuse(const struct update *update,
			 const struct hip_node *node,
			 hipGraphExecUpdateResult result, const char *what)
{
	*update->culprit = node ? node->handle : NULL;
	*update->result = result;
	return hip_fail(hipErrorGraphExecUpdateFailure,
			"the graphs differ in %s", what);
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
			      "a node's type");
	if (old->graph->device != new->graph->device &&
	    type != hipGraphNodeTypeHost &&type != hipGraphNodeTypeEmpty)
		return refuse(update, new,
			      hipGraphExecUpdateErrorUnsupportedFunctionChange,
			      "their device");
	if (hip_update_check_kind(old->action, new->action))
		return refuse(update, new,
			      hipGraphExecUpdateErrorParametersChanged,
			      "a copy's direction");
	if (!has_same_edges(old, new, twins))
		return refuse(update, new,
			      hipGraphExecUpdateErrorTopologyChanged,
			      "a node's dependencies");
	return hipSuccess;
}

/* As in HIP, nodes are paired in the order that hipGraphGetNodes() gives. */
static hipError_t walk(const struct update *update, struct hip_graph *graph,
		       const struct hip_graph *source)
{
	if (graph->node_count != source->node_count)
		return refuse(update, NULL,
			      hipGraphExecUpdateErrorTopologyChanged,
			      "their number of nodes");

	struct hip_node **twins =
		calloc(source->slot_count + 1, sizeof(struct hip_node *));
	struct hip_node **old = NULL, **new = NULL;
	hipError_t error =
		twins ? hip_graph_sort(graph, &old) : hip_fail_memory();

	if (!error)
		error = hip_graph_sort(source, &new);
	for (size_t i = 0; i < graph->node_count && !error; i++) {
		twins[new[i]->slot] = old[i];
		if (update->apply)
			hip_node_set_action(old[i], new[i]->action);
		else
			error = check_node(update, old[i], new[i], twins);
		if (!error && old[i]->child)
			error = walk(update, old[i]->child, new[i]->child);
	}
	/* Launches that are pending still need the objects that it held. */
	if (!error && update->apply)
		error = hip_holdings_copy(&graph->holdings, &source->holdings);
	free(new);
	free(old);
	free(twins);
	return error;
}

hipError_t hip_update_graph(struct hip_graph *graph,
			    const struct hip_graph *source,
			    hipGraphNode_t *culprit,
			    hipGraphExecUpdateResult *result)
{
	*culprit = NULL;
	*result = hipGraphExecUpdateError;

	hipError_t error =
		walk(&(struct update){ false, culprit, result }, graph, source);

	if (!error)
		error = walk(&(struct update){ true, culprit, result }, graph,
			     source);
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
	error = hip_update_graph(exec->graph, graph, culprit, result);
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
