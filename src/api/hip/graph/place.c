#include "hip/graph/place.h"

#include "hip/graph/exec.h"
#include "hip/graph/update.h"

static hipError_t make_action(struct hip_description *to, hipGraphNodeType type,
			      hip_describer *describe, const void *params)
{
	struct hip_stand_in stand_in;
	struct hip_device *device;
	hipError_t error =
		params ? hip_device_current(&device) : hip_fail_null(params);

	if (!error)
		error = hip_action_create(&to->action);
	if (error)
		return error;
	to->action->type = type;
	to->handle = hip_stand_in_begin(&stand_in, device, to->action);
	to->stream = &stand_in.stream;
	error = describe ? describe(to, params) : hipSuccess;
	to->stream = NULL;
	hip_stand_in_end();
	return error;
}

static hipError_t add(const struct hip_place *place, hipGraphNodeType type,
		      hip_describer *describe, const void *params,
		      const struct hip_graph *child)
{
	struct hip_description to = { 0 };
	struct hip_graph *graph, *clone = NULL;
	struct hip_node *node;
	hipError_t error = place->added ? hip_graph_find(place->graph, &graph)
					: hip_fail_null(node);

	if (!error)
		error = make_action(&to, type, describe, params);
	if (!error && child)
		error = hip_graph_clone(child, graph->depth + 1, true, &clone);
	if (!error)
		error = hip_node_add(graph, to.action, clone,
				     place->dependencies, place->count, &node);
	if (error)
		hip_graph_destroy(clone);
	else
		*place->added = node->handle;
	hip_action_put(to.action);
	return error;
}

/*
 * On success, *@exec is the locked executable graph, or NULL if the node
 * belongs to a plain graph.
 */
static hipError_t find(const struct hip_place *place, hipGraphNodeType type,
		       struct hip_exec **exec, struct hip_node **node)
{
	hipError_t error = hip_node_find_typed(place->node, type, node);

	*exec = NULL;
	if (error || place->kind == HIP_PLACE_NODE)
		return error;
	return hip_exec_lock_node(place->exec, place->node, exec, node);
}

static hipError_t finish(struct hip_exec *exec, hipError_t error)
{
	if (exec && !error)
		hip_exec_changed(exec);
	return exec ? hip_exec_unlock(exec, error) : error;
}

hipError_t hip_place(const struct hip_place *place, hipGraphNodeType type,
		     hip_describer *describe, const void *params)
{
	struct hip_exec *exec;
	struct hip_node *node;

	if (place->kind == HIP_PLACE_NEW)
		return add(place, type, describe, params, NULL);

	hipError_t error = find(place, type, &exec, &node);

	if (error)
		return error;

	struct hip_description to = { .node = node, .instantiated = exec };
	int state = hip_cancel_disable();

	error = make_action(&to, type, describe, params);
	if (!error && exec)
		error = hip_update_check(node->action, to.action);
	if (!error)
		hip_node_set_action(node, to.action);
	hip_action_put(to.action);
	hip_cancel_restore(state);
	return finish(exec, error);
}

static hipError_t replace_child(struct hip_node *node,
				const struct hip_graph *child)
{
	struct hip_graph *old = node->child, *clone;
	hipError_t error = hip_graph_clone(child, old->depth, true, &clone);

	if (error)
		return error;
	node->child = clone;
	clone->parent = node;
	hip_graph_destroy(old);
	return hipSuccess;
}

hipError_t hip_place_child(const struct hip_place *place, hipGraph_t handle)
{
	hipGraphExecUpdateResult result;
	hipGraphNode_t culprit;
	struct hip_graph *child;
	struct hip_exec *exec;
	struct hip_node *node;
	hipError_t error = hip_graph_find(handle, &child);

	if (error)
		return error;
	if (place->kind == HIP_PLACE_NEW)
		return add(place, hipGraphNodeTypeGraph, NULL, child, child);
	error = find(place, hipGraphNodeTypeGraph, &exec, &node);
	if (error)
		return error;

	if (hip_node_if_live(place->node)->graph == child)
		return finish(exec,
			      hip_fail(hipErrorUnknown,
				       "a graph cannot be its own child"));
	if (!exec)
		return replace_child(node, child);
	error = hip_update_graph(node->child, child, &exec->replaced, &culprit,
				 &result);
	if (error == hipErrorGraphExecUpdateFailure)
		error = hip_fail(hipErrorUnknown, "%s", kfdrt_hip_last_error());
	else
		hip_exec_changed(exec);
	return hip_exec_unlock(exec, error);
}

hipError_t hip_node_action(hipGraphNode_t handle, hipGraphNodeType type,
			   const void *params, const struct hip_action **action)
{
	struct hip_node *node;
	hipError_t error = params ? hip_node_find_typed(handle, type, &node)
				  : hip_fail_null(params);

	if (!error)
		*action = node->action;
	return error;
}
