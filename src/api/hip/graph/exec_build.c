/* Translating an executable graph into the native graph that it replays. */
#include "hip/common/error.h"
#include "hip/graph/exec.h"

#include <stdlib.h>

void hip_exec_drop_native(struct hip_exec *exec)
{
	kfdrt_graph_destroy(exec->native);
	exec->native = NULL;
}

/* Where a node ends in the native graph, and the chain that it is in. */
struct placement {
	size_t end, chain;
	bool continued; /* by a later node of that chain */
};

struct builder {
	struct hip_exec *exec;
	size_t chains;
	/* Memory that a node names may be back by the launch, or be mapped by
	 * it. So only a launch plans a stale node again, or fails for it. */
	bool launching, stale;
};

static hipError_t add_empty(struct builder *builder, const size_t *after,
			    size_t count, size_t *end)
{
	const struct kfdrt_work empty = { .kind = KFDRT_WORK_EMPTY };

	return hip_result(kfdrt_graph_add(builder->exec->native, &empty, after,
					  count, NULL, end));
}

static hipError_t add_work(struct builder *builder, struct hip_action *action,
			   const size_t *after, size_t count, size_t *end)
{
	kfdrt_graph *native = builder->exec->native;
	hipError_t error = hipSuccess;

	for (size_t i = 0; i < action->steps && !error; i++) {
		struct kfdrt_work work = { KFDRT_WORK_SHARED,
					   .shared = { action->recorded, i } };
		size_t previous = *end;
		int result;

		while ((result = kfdrt_graph_add(
				native, &work, i ? &previous : after,
				i ? 1 : count, NULL, end)) == -ESTALE) {
			if (!builder->launching) {
				builder->stale = true;
				return add_empty(builder, after, count, end);
			}
			if ((error = hip_action_renew(action, i)))
				return error;
		}
		error = hip_result(result);
	}
	return error;
}

/* Note what each launch has to do for a node, besides the replay. */
static hipError_t note(struct hip_exec *exec, struct hip_action *action,
		       size_t chain)
{
	struct hip_memory_steps *steps = &exec->memory;
	hipError_t error = hipSuccess;

	if (action->memory &&
	    !(error = hip_grow(&steps->at, &steps->capacity, steps->count + 1,
			       sizeof(*steps->at))))
		steps->at[steps->count++] = (struct hip_memory_step){
			action->memory, action->type == hipGraphNodeTypeMemFree,
			chain
		};
	if ((action->type == hipGraphNodeTypeEventRecord ||
	     action->type == hipGraphNodeTypeWaitEvent) &&
	    !(error = hip_list_reserve(&exec->events, 1)))
		hip_list_push(&exec->events, action);
	return error;
}

static hipError_t add_graph(struct builder *builder,
			    const struct hip_graph *graph, const size_t *start,
			    size_t *end);

/* A node with no dependencies follows @start. @after is scratch space with room
 * for all of its dependencies. */
static hipError_t add_node(struct builder *builder, const struct hip_node *node,
			   struct placement *places, const size_t *start,
			   size_t *after)
{
	struct placement *place = &places[node->slot];
	size_t count = 0, joined;

	for (; count < node->before.count; count++) {
		struct placement *before =
			&places[((struct hip_node *)node->before.at[count])
					->slot];

		after[count] = before->end;
		if (!place->chain && !before->continued) {
			place->chain = before->chain;
			before->continued = true;
		}
	}
	if (!place->chain)
		place->chain = ++builder->chains;
	if (!count && start)
		after[count++] = *start;

	hipError_t error =
		builder->launching
			? hipSuccess
			: note(builder->exec, node->action, place->chain);

	if (error)
		return error;
	if (node->action->steps && !node->disabled)
		return add_work(builder, node->action, after, count,
				&place->end);
	error = add_empty(builder, after, count, &joined);
	place->end = joined;
	return error || !node->child
		       ? error
		       : add_graph(builder, node->child, &joined, &place->end);
}

/* A child graph follows the native node @start, and sets *@end. */
static hipError_t add_graph(struct builder *builder,
			    const struct hip_graph *graph, const size_t *start,
			    size_t *end)
{
	struct placement *places =
		calloc(graph->slot_count + 1, sizeof(*places));
	size_t *after = calloc(graph->node_count + 1, sizeof(*after));
	struct hip_node **order = NULL;
	hipError_t error = places && after ? hip_graph_sort(graph, &order)
					   : hip_fail_memory();
	size_t leaves = 0;

	for (size_t i = 0; i < graph->node_count && !error; i++)
		error = add_node(builder, order[i], places, start, after);
	for (size_t i = 0; i < graph->node_count && !error; i++)
		if (!order[i]->after.count)
			after[leaves++] = places[order[i]->slot].end;
	if (end && leaves && !error)
		error = add_empty(builder, after, leaves, end);
	free(order);
	free(after);
	free(places);
	return error;
}

static hipError_t note_objects(struct hip_exec *exec,
			       const struct hip_graph *graph)
{
	hipError_t error = hipSuccess;

	if (graph->holdings.count && !exec->last_launch)
		return hip_result(kfdrt_event_create(0, &exec->last_launch));
	hip_for_each_node(node, graph)
		if (node->child && !error)
			error = note_objects(exec, node->child);
	return error;
}

hipError_t hip_exec_build(struct hip_exec *exec, bool launching)
{
	struct builder builder = { .exec = exec, .launching = launching };
	hipError_t error = hip_result(
		kfdrt_graph_create(exec->graph->device->native, &exec->native));

	if (!error)
		error = add_graph(&builder, exec->graph, NULL, NULL);
	if (!error && !builder.stale)
		error = hip_result(kfdrt_graph_instantiate(exec->native));
	if (error || builder.stale)
		hip_exec_drop_native(exec);
	return error;
}

hipError_t hip_exec_prepare(struct hip_exec *exec)
{
	if (exec->prepared)
		return hipSuccess;
	exec->memory.count = exec->events.count = 0;

	hipError_t error = note_objects(exec, exec->graph);

	if (!error)
		error = hip_exec_build(exec, false);
	exec->prepared = !error;
	return error;
}
