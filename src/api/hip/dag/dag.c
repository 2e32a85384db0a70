#include "hip/dag/dag.h"

#include "hip/common/error.h"
#include "hip/common/handle.h"

#include <stdlib.h>

static struct hip_table graphs = HIP_TABLE("graph", HIP_HANDLE_INDEX_BITS);
static struct hip_table nodes = HIP_TABLE("graph node", HIP_HANDLE_INDEX_BITS);

struct hip_graph *hip_graph_if_live(hipGraph_t handle)
{
	return hip_handle_find(&graphs, handle);
}

struct hip_node *hip_node_if_live(hipGraphNode_t handle)
{
	return hip_handle_find(&nodes, handle);
}

hipError_t hip_graph_find(hipGraph_t handle, struct hip_graph **graph)
{
	*graph = hip_graph_if_live(handle);
	return *graph ? hipSuccess
		      : hip_fail_handle(hipErrorInvalidValue, &graphs, handle);
}

hipError_t hip_node_find(hipGraphNode_t handle, struct hip_node **node)
{
	*node = hip_node_if_live(handle);
	return *node ? hipSuccess
		     : hip_fail_handle(hipErrorInvalidValue, &nodes, handle);
}

hipError_t hip_node_find_typed(hipGraphNode_t handle, hipGraphNodeType type,
			       struct hip_node **node)
{
	hipError_t error = hip_node_find(handle, node);

	if (!error && (*node)->action->type != type)
		return hip_invalid("the node's type is %d, not %d",
				   (*node)->action->type, type);
	return error;
}

hipError_t hip_node_find_in(const struct hip_graph *graph,
			    hipGraphNode_t handle, struct hip_node **node)
{
	hipError_t error = hip_node_find(handle, node);

	if (!error && (*node)->graph != graph)
		return hip_invalid("node %p belongs to another graph",
				   (void *)handle);
	return error;
}

static hipError_t keep_object(void *object)
{
	(void)object;
	return hipSuccess;
}

static void drop_handle(struct hip_table *table, const void *handle)
{
	if (handle)
		(void)hip_handle_destroy(table, handle, keep_object,
					 hipErrorInvalidValue);
}

static hipError_t create(struct hip_device *device, bool handles,
			 struct hip_graph **graph)
{
	*graph = calloc(1, sizeof(**graph));
	if (!*graph)
		return hip_fail_memory();
	(*graph)->device = device;
	if (!handles ||
	    ((*graph)->handle = hip_handle_add(&graphs, *graph, HIP_NO_OWNER)))
		return hipSuccess;
	free(*graph);
	*graph = NULL;
	return hipErrorOutOfMemory;
}

hipError_t hip_graph_create(struct hip_device *device, struct hip_graph **graph)
{
	return create(device, true, graph);
}

static void free_node(struct hip_node *node)
{
	drop_handle(&nodes, node->handle);
	hip_graph_destroy(node->child);
	hip_action_put(node->action);
	hip_list_free(&node->before);
	hip_list_free(&node->after);
	free(node->lent);
	free(node);
}

void hip_graph_destroy(struct hip_graph *graph)
{
	if (!graph)
		return;
	drop_handle(&graphs, graph->handle);
	hip_for_each_node(node, graph)
		free_node(node);
	hip_holdings_free(&graph->holdings);
	free(graph->slots);
	free(graph);
}

/* Make a node with no edges, for @slot, which there is room for. */
static hipError_t fill_slot(struct hip_graph *graph, size_t slot,
			    struct hip_action *action)
{
	struct hip_node *node = calloc(1, sizeof(*node));

	if (!node)
		return hip_fail_memory();
	if (graph->handle &&
	    !(node->handle = hip_handle_add(&nodes, node, HIP_NO_OWNER))) {
		free(node);
		return hipErrorOutOfMemory;
	}
	node->graph = graph;
	node->slot = slot;
	hip_node_set_action(node, action);
	graph->slots[slot].node = node;
	graph->slots[slot].handle = (uintptr_t)node->handle;
	graph->node_count++;
	return hipSuccess;
}

static void adopt(struct hip_node *node, struct hip_graph *child)
{
	node->child = child;
	if (child)
		child->parent = node;
}

static hipError_t copy_edges(const struct hip_graph *clone,
			     const struct hip_list *from, struct hip_list *to)
{
	hipError_t error = hip_list_reserve(to, from->count);

	for (size_t i = 0; i < from->count && !error; i++)
		hip_list_push(
			to, clone->slots[((struct hip_node *)from->at[i])->slot]
				    .node);
	return error;
}

static hipError_t copy_node(struct hip_graph *clone,
			    const struct hip_node *node)
{
	hipError_t error = fill_slot(clone, node->slot, node->action);
	struct hip_node *copy = clone->slots[node->slot].node;
	struct hip_graph *child = NULL;

	if (error)
		return error;
	copy->disabled = node->disabled;
	copy->attributes = node->attributes;
	if (node->child)
		error = hip_graph_clone(node->child, clone->depth + 1,
					clone->handle, &child);
	adopt(copy, child);
	return error;
}

static hipError_t copy_nodes(struct hip_graph *clone,
			     const struct hip_graph *graph)
{
	hipError_t error = hip_grow(&clone->slots, &clone->capacity,
				    graph->slot_count, sizeof(*clone->slots));

	for (size_t i = 0; i < graph->slot_count && !error; i++) {
		/* An empty slot keeps the handles in order too. */
		clone->slots[clone->slot_count++] = (struct hip_node_slot){
			.handle = i ? clone->slots[i - 1].handle : 0,
			.original = graph->slots[i].handle,
		};
		if (graph->slots[i].node)
			error = copy_node(clone, graph->slots[i].node);
	}
	if (error)
		return error;
	hip_for_each_node(node, graph) {
		struct hip_node *copy = clone->slots[node->slot].node;

		if ((error = copy_edges(clone, &node->before, &copy->before)) ||
		    (error = copy_edges(clone, &node->after, &copy->after)))
			return error;
	}
	return hipSuccess;
}

hipError_t hip_graph_clone(const struct hip_graph *graph, unsigned int depth,
			   bool handles, struct hip_graph **clone)
{
	*clone = NULL;
	if (depth > HIP_MAX_NESTING)
		return hip_invalid("graphs nest at most %d deep",
				   HIP_MAX_NESTING);

	hipError_t error = create(graph->device, handles, clone);

	if (error)
		return error;
	(*clone)->depth = depth;
	error = copy_nodes(*clone, graph);
	if (!error)
		error = hip_holdings_copy(&(*clone)->holdings,
					  &graph->holdings);
	if (error) {
		hip_graph_destroy(*clone);
		*clone = NULL;
	}
	return error;
}

struct hip_node *hip_graph_copy_of(const struct hip_graph *clone,
				   const struct hip_node *original)
{
	uintptr_t handle = (uintptr_t)original->handle;
	size_t low = 0, high = clone->slot_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (clone->slots[middle].original < handle)
			low = middle + 1;
		else
			high = middle;
	}
	return low < clone->slot_count && clone->slots[low].original == handle
		       ? clone->slots[low].node
		       : NULL;
}

bool hip_graph_has_memory(const struct hip_graph *graph)
{
	hip_for_each_node(node, graph)
		if (node->action->memory)
			return true;
	return false;
}

hipError_t hip_graph_sort(const struct hip_graph *graph,
			  struct hip_node ***sorted)
{
	struct hip_node **order =
		calloc(graph->node_count + 1, sizeof(struct hip_node *));
	size_t *met = calloc(graph->slot_count + 1, sizeof(*met));
	hipError_t error = order && met ? hipSuccess : hip_fail_memory();
	size_t count = 0;

	hip_for_each_node(node, graph)
		if (!error && !node->before.count)
			order[count++] = node;
	for (size_t i = 0; i < count; i++) {
		for (size_t e = 0; e < order[i]->after.count; e++) {
			struct hip_node *next = order[i]->after.at[e];

			if (++met[next->slot] == next->before.count)
				order[count++] = next;
		}
	}
	if (!error && count < graph->node_count)
		error = hip_invalid("the graph's dependencies form a cycle");
	free(met);
	if (error)
		free(order);
	*sorted = error ? NULL : order;
	return error;
}

static hipError_t add_dependencies(struct hip_node *node,
				   const hipGraphNode_t *dependencies,
				   size_t count)
{
	uint64_t stamp = ++node->graph->stamp;

	if (count && !dependencies)
		return hip_fail_null(dependencies);
	for (size_t i = 0; i < count; i++) {
		struct hip_node *before;
		hipError_t error =
			hip_node_find_in(node->graph, dependencies[i], &before);

		if (!error && before->stamp == stamp)
			error = hip_invalid("dependency %zu is given twice", i);
		if (!error)
			error = hip_edge_add(before, node);
		if (error)
			return error;
		before->stamp = stamp;
	}
	return hipSuccess;
}

hipError_t hip_node_add(struct hip_graph *graph, struct hip_action *action,
			struct hip_graph *child,
			const hipGraphNode_t *dependencies, size_t count,
			struct hip_node **node)
{
	size_t slot = graph->slot_count;
	hipError_t error = hip_grow(&graph->slots, &graph->capacity, slot + 1,
				    sizeof(*graph->slots));

	if (!error)
		error = fill_slot(graph, slot, action);
	if (error)
		return error;
	graph->slots[graph->slot_count++].original = UINTPTR_MAX;
	*node = graph->slots[slot].node;
	error = add_dependencies(*node, dependencies, count);
	if (error)
		hip_node_destroy(*node);
	else
		adopt(*node, child);
	return error;
}

void hip_node_set_action(struct hip_node *node, struct hip_action *action)
{
	action->references++;
	hip_action_put(node->action);
	node->action = action;
}

static void close_gaps(struct hip_graph *graph)
{
	size_t kept = 0;

	hip_for_each_node(node, graph) {
		graph->slots[kept] = graph->slots[node->slot];
		node->slot = kept++;
	}
	graph->slot_count = kept;
}

void hip_node_destroy(struct hip_node *node)
{
	struct hip_graph *graph = node->graph;

	for (size_t i = 0; i < node->before.count; i++)
		hip_list_remove(&((struct hip_node *)node->before.at[i])->after,
				node);
	for (size_t i = 0; i < node->after.count; i++)
		hip_list_remove(&((struct hip_node *)node->after.at[i])->before,
				node);
	graph->slots[node->slot].node = NULL;
	if (--graph->node_count < graph->slot_count / 2)
		close_gaps(graph);
	free_node(node);
}

bool hip_edge_exists(const struct hip_node *from, const struct hip_node *to)
{
	return from->after.count < to->before.count
		       ? hip_list_find(&from->after, to)
		       : hip_list_find(&to->before, from);
}

hipError_t hip_edge_add(struct hip_node *from, struct hip_node *to)
{
	hipError_t error = hip_list_reserve(&from->after, 1);

	if (!error)
		error = hip_list_reserve(&to->before, 1);
	if (error)
		return error;
	hip_list_push(&from->after, to);
	hip_list_push(&to->before, from);
	return hipSuccess;
}

void hip_edge_remove(struct hip_node *from, struct hip_node *to)
{
	hip_list_remove(&from->after, to);
	hip_list_remove(&to->before, from);
}
