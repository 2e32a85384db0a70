#include "api/cmdbuf/graph.h"

#include <stdlib.h>

#define MAX_EDGES (16 * KFDRT_MAX_NODES)

static void free_nodes(struct kfdrt_dag *dag, size_t from)
{
	while (dag->node_count > from) {
		struct kfdrt_dag_node *node = &dag->nodes[--dag->node_count];

		kfdrt_cmdbuf_put(node->cmdbuf);
		dag->edge_count = node->first_edge;
	}
}

static void release(struct kfdrt_object *object)
{
	struct kfdrt_graph *graph = (struct kfdrt_graph *)object;

	kfdrt_schedule_retire(graph->schedule);
	free_nodes(&graph->dag, 0);
	free(graph->dag.nodes);
	free(graph->dag.edges);
	free(graph);
}

int kfdrt_graph_new(struct kfdrt_device *device, struct kfdrt_graph **graph)
{
	*graph = calloc(1, sizeof(**graph));
	if (!*graph)
		return kfdrt_fail_memory();
	(*graph)->device = device;
	kfdrt_object_add(&(*graph)->object, release);
	return 0;
}

/* Return: the array, with room for @count items; or NULL. */
static void *grow(void *array, size_t *capacity, size_t count, size_t item)
{
	size_t doubled = max_u64(max_u64(count, 1), 2 * *capacity);

	if (array && count <= *capacity)
		return array;
	array = reallocarray(array, doubled, item);
	if (array)
		*capacity = doubled;
	return array;
}

static int reserve(struct kfdrt_graph *graph, size_t nodes, size_t edges)
{
	struct kfdrt_dag *dag = &graph->dag;
	void *grown;

	if (nodes > KFDRT_MAX_NODES - dag->node_count ||
	    edges > MAX_EDGES - dag->edge_count)
		return kfdrt_fail(
			-E2BIG,
			"a graph has at most %zu nodes and %zu dependencies",
			KFDRT_MAX_NODES, MAX_EDGES);
	grown = grow(dag->nodes, &graph->node_capacity, dag->node_count + nodes,
		     sizeof(*dag->nodes));
	if (!grown)
		return kfdrt_fail_memory();
	dag->nodes = grown;
	grown = grow(dag->edges, &graph->edge_capacity, dag->edge_count + edges,
		     sizeof(*dag->edges));
	if (!grown)
		return kfdrt_fail_memory();
	dag->edges = grown;
	return 0;
}

/* Reserve room before calling these two. An edge belongs to the newest node. */
static size_t push_node(struct kfdrt_dag *dag, struct kfdrt_cmdbuf *cmdbuf)
{
	dag->nodes[dag->node_count] =
		(struct kfdrt_dag_node){ cmdbuf, dag->edge_count, 0 };
	return dag->node_count++;
}

static void push_edge(struct kfdrt_dag *dag, size_t dependency)
{
	dag->edges[dag->edge_count++] = dependency;
	dag->nodes[dag->node_count - 1].edge_count++;
}

static int check_node(const struct kfdrt_dag *dag, size_t node)
{
	if (node < dag->node_count)
		return 0;
	return kfdrt_fail(-EINVAL, "there is no node %zu among the graph's %zu",
			  node, dag->node_count);
}

/* Unlock the graph. Unless there has been an @error it has changed, so retire
 * its schedule. */
static int end_change(struct kfdrt_graph *graph, int error)
{
	struct kfdrt_schedule *old = error ? NULL : graph->schedule;

	if (!error)
		graph->schedule = NULL;
	kfdrt_unlock(&graph->lock);
	kfdrt_schedule_retire(old);
	return error;
}

int kfdrt_graph_append(struct kfdrt_graph *graph, struct kfdrt_cmdbuf *cmdbuf,
		       const size_t *dependencies, size_t count, size_t *node)
{
	kfdrt_lock(&graph->lock, LOCK_GRAPH);
	int error = reserve(graph, 1, count);

	for (size_t i = 0; i < count && !error; i++)
		error = check_node(&graph->dag, dependencies[i]);
	if (!error) {
		size_t added = push_node(&graph->dag, cmdbuf);

		for (size_t i = 0; i < count; i++)
			push_edge(&graph->dag, dependencies[i]);
		if (node)
			*node = added;
	}
	return end_change(graph, error);
}

int kfdrt_graph_replace(struct kfdrt_graph *graph, size_t node,
			struct kfdrt_cmdbuf *cmdbuf)
{
	struct kfdrt_cmdbuf *old = NULL;

	kfdrt_lock(&graph->lock, LOCK_GRAPH);
	int error = check_node(&graph->dag, node);

	if (!error) {
		old = graph->dag.nodes[node].cmdbuf;
		graph->dag.nodes[node].cmdbuf = cmdbuf;
	}
	end_change(graph, error);
	kfdrt_cmdbuf_put(old);
	return error;
}

int kfdrt_graph_share(struct kfdrt_graph *graph, size_t node,
		      struct kfdrt_cmdbuf **cmdbuf)
{
	kfdrt_lock(&graph->lock, LOCK_GRAPH);
	int error = check_node(&graph->dag, node);
	struct kfdrt_cmdbuf *shared =
		error ? NULL : graph->dag.nodes[node].cmdbuf;

	if (shared && shared->user.stale)
		error = kfdrt_fail_stale();
	else if (shared)
		shared->references++;
	kfdrt_unlock(&graph->lock);
	*cmdbuf = error ? NULL : shared;
	return error;
}

/* A graph that is being captured has no handle yet, so only the capture's lock
 * guards it, and only @child's is taken. */
int kfdrt_graph_embed(struct kfdrt_graph *graph, struct kfdrt_graph *child,
		      size_t *node)
{
	const struct kfdrt_dag *from = &child->dag;
	struct kfdrt_dag *dag = &graph->dag;
	size_t base = dag->node_count;

	kfdrt_lock(&child->lock, LOCK_GRAPH);
	size_t count = from->node_count;
	int error = reserve(graph, count + 1, from->edge_count + 2 * count + 1);

	for (size_t i = 0; i < count && !error; i++) {
		const struct kfdrt_dag_node *source = &from->nodes[i];

		if (source->cmdbuf && source->cmdbuf->user.stale) {
			error = kfdrt_fail_stale();
			break;
		}
		if (source->cmdbuf)
			source->cmdbuf->references++;
		push_node(dag, source->cmdbuf);
		for (size_t e = 0; e < source->edge_count; e++)
			push_edge(dag,
				  base + from->edges[source->first_edge + e]);
		if (!source->edge_count && *node != KFDRT_NO_NODE)
			push_edge(dag, *node);
	}
	if (error)
		free_nodes(dag, base);
	kfdrt_unlock(&child->lock);
	if (error || !count)
		return error;
	*node = count > 1 ? push_node(dag, NULL) : base;
	for (size_t i = 0; count > 1 && i < count; i++)
		push_edge(dag, base + count - 1 - i);
	return 0;
}

int kfdrt_graph_schedule(struct kfdrt_graph *graph, struct kfdrt_user *user,
			 const struct kfdrt_schedule **schedule)
{
	int error = 0;

	kfdrt_lock(&graph->lock, LOCK_GRAPH);
	if (unlikely(!graph->schedule))
		error = kfdrt_schedule_create(&graph->dag, graph->device,
					      &graph->schedule);
	*schedule = graph->schedule;
	if (*schedule && user) {
		error = kfdrt_use_open(user,
				       &(*schedule)->cmdbuf.user.resource);
		kfdrt_uses_fence(user);
	}
	if (*schedule && unlikely((*schedule)->cmdbuf.user.stale))
		error = kfdrt_fail_stale();
	kfdrt_unlock(&graph->lock);
	return error;
}
