/* The calls that make, clone and destroy a graph, and show or change its shape.
 */
#include "hip/common/error.h"
#include "hip/dag/dag.h"

#include <stdlib.h>

hipError_t hipGraphCreate(hipGraph_t *handle, unsigned int flags)
{
	struct hip_device *device;
	struct hip_graph *graph;

	if (!handle)
		return hip_fail_null(graph);
	if (flags)
		return hip_invalid("flags are %#x, not 0", flags);

	hipError_t error = hip_device_current(&device);

	if (!error)
		error = hip_graph_create(device, &graph);
	if (!error)
		*handle = graph->handle;
	return error;
}

hipError_t hipGraphDestroy(hipGraph_t graph)
{
	struct hip_graph *found = hip_graph_if_live(graph);

	if (!found)
		return hip_fail(
			graph ? hipErrorIllegalState : hipErrorInvalidValue,
			"%p is no live graph of this process", (void *)graph);
	if (found->parent)
		return hip_invalid("the graph belongs to a node of another");
	hip_graph_destroy(found);
	return hipSuccess;
}

hipError_t hipGraphClone(hipGraph_t *copy, hipGraph_t handle)
{
	struct hip_graph *graph, *clone;
	hipError_t error =
		copy ? hip_graph_find(handle, &graph) : hip_fail_null(clone);

	if (!error && hip_graph_has_memory(graph))
		error = hip_fail(
			hipErrorNotSupported,
			"a graph that allocates or frees cannot be cloned");
	if (!error)
		error = hip_graph_clone(graph, 0, true, &clone);
	if (!error)
		*copy = clone->handle;
	return error;
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t *found, hipGraphNode_t handle,
				   hipGraph_t in)
{
	struct hip_graph *clone;
	struct hip_node *node;
	hipError_t error =
		found ? hip_node_find(handle, &node) : hip_fail_null(found);

	if (!error)
		error = hip_graph_find(in, &clone);
	if (error)
		return error;
	node = hip_graph_copy_of(clone, node);
	if (!node)
		return hip_invalid("the graph holds no clone of the node");
	*found = node->handle;
	return hipSuccess;
}

hipError_t hipGraphDestroyNode(hipGraphNode_t handle)
{
	struct hip_node *node;
	hipError_t error = hip_node_find(handle, &node);

	if (!error && node->action->memory)
		error = hip_fail(
			hipErrorNotSupported,
			"a node that allocates or frees cannot be destroyed");
	if (!error)
		hip_node_destroy(node);
	return error;
}

hipError_t hipGraphNodeGetType(hipGraphNode_t handle, hipGraphNodeType *type)
{
	struct hip_node *node;
	hipError_t error =
		type ? hip_node_find(handle, &node) : hip_fail_null(type);

	if (!error)
		*type = node->action->type;
	return error;
}

static hipError_t change_edge(const struct hip_graph *graph,
			      hipGraphNode_t first, hipGraphNode_t second,
			      bool add)
{
	struct hip_node *from, *to;
	hipError_t error = hip_node_find_in(graph, first, &from);

	if (!error)
		error = hip_node_find_in(graph, second, &to);
	if (error)
		return error;
	if (from == to)
		return hip_invalid("a node cannot depend on itself");
	if (hip_edge_exists(from, to) == add)
		return hip_invalid("the dependency %s",
				   add ? "is there already" : "is not there");
	if (add)
		return hip_edge_add(from, to);
	hip_edge_remove(from, to);
	return hipSuccess;
}

/*
 * After a failure, this undoes the earlier changes. That cannot fail, as the
 * lists still have room for them.
 */
static hipError_t change_edges(hipGraph_t handle, const hipGraphNode_t *from,
			       const hipGraphNode_t *to, size_t count, bool add)
{
	struct hip_graph *graph;
	hipError_t error = hip_graph_find(handle, &graph);
	size_t done = 0;

	if (!error && count && (!from || !to))
		error = hip_invalid("a list of nodes is null");
	while (done < count && !error &&
	       !(error = change_edge(graph, from[done], to[done], add)))
		done++;
	while (error && done--)
		(void)change_edge(graph, from[done], to[done], !add);
	return error;
}

hipError_t hipGraphAddDependencies(hipGraph_t handle,
				   const hipGraphNode_t *from,
				   const hipGraphNode_t *to, size_t count)
{
	return change_edges(handle, from, to, count, true);
}

hipError_t hipGraphRemoveDependencies(hipGraph_t handle,
				      const hipGraphNode_t *from,
				      const hipGraphNode_t *to, size_t count)
{
	return change_edges(handle, from, to, count, false);
}

/* A list for the program: as many nodes as fit, and null in the rest. */
struct answer {
	hipGraphNode_t *at; /* NULL if it only asks how many there are */
	size_t room, count;
};

static void put(struct answer *answer, const struct hip_node *node)
{
	if (answer->at && answer->count < answer->room)
		answer->at[answer->count] = node->handle;
	answer->count++;
}

static hipError_t finish(const struct answer *answer, size_t *count)
{
	for (size_t i = answer->count; answer->at && i < answer->room; i++)
		answer->at[i] = NULL;
	*count = answer->at && answer->room < answer->count ? answer->room
							    : answer->count;
	return hipSuccess;
}

hipError_t hipGraphGetNodes(hipGraph_t handle, hipGraphNode_t *nodes,
			    size_t *count)
{
	struct hip_graph *graph;
	struct hip_node **order;
	hipError_t error =
		count ? hip_graph_find(handle, &graph) : hip_fail_null(count);

	if (!error)
		error = hip_graph_sort(graph, &order);
	if (error)
		return error;

	struct answer answer = { nodes, nodes ? *count : 0, 0 };

	for (size_t i = 0; i < graph->node_count; i++)
		put(&answer, order[i]);
	free(order);
	return finish(&answer, count);
}

hipError_t hipGraphGetRootNodes(hipGraph_t handle, hipGraphNode_t *nodes,
				size_t *count)
{
	struct hip_graph *graph;
	hipError_t error =
		count ? hip_graph_find(handle, &graph) : hip_fail_null(count);

	if (error)
		return error;

	struct answer answer = { nodes, nodes ? *count : 0, 0 };

	hip_for_each_node(node, graph)
		if (!node->before.count)
			put(&answer, node);
	return finish(&answer, count);
}

hipError_t hipGraphGetEdges(hipGraph_t handle, hipGraphNode_t *from,
			    hipGraphNode_t *to, size_t *count)
{
	struct hip_graph *graph;
	hipError_t error =
		count ? hip_graph_find(handle, &graph) : hip_fail_null(count);

	if (!error && !from != !to)
		error = hip_invalid("only one list of nodes is null");
	if (error)
		return error;

	struct answer firsts = { from, from ? *count : 0, 0 };
	struct answer seconds = { to, firsts.room, 0 };

	hip_for_each_node(node, graph) {
		for (size_t i = 0; i < node->after.count; i++) {
			put(&firsts, node);
			put(&seconds, node->after.at[i]);
		}
	}
	(void)finish(&firsts, count);
	return finish(&seconds, count);
}

static hipError_t list_neighbours(hipGraphNode_t handle, bool after,
				  hipGraphNode_t *nodes, size_t *count)
{
	struct hip_node *node;
	hipError_t error =
		count ? hip_node_find(handle, &node) : hip_fail_null(count);

	if (error)
		return error;

	const struct hip_list *list = after ? &node->after : &node->before;
	struct answer answer = { nodes, nodes ? *count : 0, 0 };

	for (size_t i = 0; i < list->count; i++)
		put(&answer, list->at[i]);
	return finish(&answer, count);
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t handle,
				       hipGraphNode_t *nodes, size_t *count)
{
	return list_neighbours(handle, false, nodes, count);
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t handle,
					 hipGraphNode_t *nodes, size_t *count)
{
	return list_neighbours(handle, true, nodes, count);
}

hipError_t hipGraphRetainUserObject(hipGraph_t handle, hipUserObject_t object,
				    unsigned int count, unsigned int flags)
{
	struct hip_graph *graph;
	hipError_t error = hip_graph_find(handle, &graph);

	return error ? error
		     : hip_holdings_retain(&graph->holdings, object, count,
					   flags);
}

hipError_t hipGraphReleaseUserObject(hipGraph_t handle, hipUserObject_t object,
				     unsigned int count)
{
	struct hip_graph *graph;
	hipError_t error = hip_graph_find(handle, &graph);

	return error ? error
		     : hip_holdings_release(&graph->holdings, object, count);
}
