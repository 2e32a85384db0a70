#include "hip/graph/exec.h"

#include "hip/stream/event.h"
#include "hip/stream/record.h"

#include <stdio.h>
#include <stdlib.h>

static struct hip_table execs =
	HIP_TABLE("executable graph", HIP_HANDLE_INDEX_BITS);

hipError_t hip_exec_lock(hipGraphExec_t handle, struct hip_exec **exec)
{
	*exec = hip_handle_find(&execs, handle);
	if (!*exec)
		return hip_fail_handle(hipErrorInvalidValue, &execs, handle);
	pthread_mutex_lock(&(*exec)->lock);
	return hipSuccess;
}

hipError_t hip_exec_unlock(struct hip_exec *exec, hipError_t error)
{
	pthread_mutex_unlock(&exec->lock);
	return error;
}

/* @original may lie in a child of the graph that was instantiated. */
static struct hip_node *find_copy(const struct hip_graph *graph,
				  const struct hip_node *original)
{
	struct hip_node *copy = hip_graph_copy_of(graph, original);

	if (copy || !original->graph->parent)
		return copy;
	copy = find_copy(graph, original->graph->parent);
	return copy ? hip_graph_copy_of(copy->child, original) : NULL;
}

hipError_t hip_exec_lock_node(hipGraphExec_t handle, hipGraphNode_t original,
			      struct hip_exec **exec, struct hip_node **node)
{
	hipError_t error = hip_node_find(original, node);

	if (!error)
		error = hip_exec_lock(handle, exec);
	if (error || (*node = find_copy((*exec)->graph, *node)))
		return error;
	(void)hip_exec_unlock(*exec, hipSuccess);
	return hip_invalid(
		"the node was not in the graph when that was instantiated");
}

static void drop_native(struct hip_exec *exec)
{
	kfdrt_graph_destroy(exec->native);
	exec->native = NULL;
}

/*
 * Make a stream that follows the last launch. A wait for the event itself would
 * take the late errors of the program's stream.
 */
static int follow_launches(const struct hip_exec *exec, kfdrt_stream **stream)
{
	int result = kfdrt_stream_create(exec->graph->device->native,
					 KFDRT_STREAM_LAZY, stream);

	return result || !exec->last_launch
		       ? result
		       : kfdrt_stream_wait_event(*stream, exec->last_launch);
}

static void free_holdings(void *holdings)
{
	hip_holdings_free(holdings);
	free(holdings);
}

/* Pending launches still need them. After a failure they stay, for later. */
static void drop_replaced(struct hip_exec *exec)
{
	struct hip_holdings *holdings = malloc(sizeof(*holdings));
	kfdrt_stream *stream = NULL;
	int state = hip_cancel_disable();

	if (holdings)
		*holdings = exec->replaced;
	if (holdings && !follow_launches(exec, &stream) &&
	    !kfdrt_host_function(stream, free_holdings, holdings))
		exec->replaced = (struct hip_holdings){ 0 };
	else
		free(holdings);
	kfdrt_stream_destroy(stream);
	hip_cancel_restore(state);
}

void hip_exec_changed(struct hip_exec *exec)
{
	if (exec->replaced.count)
		drop_replaced(exec);
	drop_native(exec);
	exec->prepared = false;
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

/* It follows @start if it follows no node. @after has room for its edges. */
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

static hipError_t build(struct hip_exec *exec, bool launching)
{
	struct builder builder = { .exec = exec, .launching = launching };
	hipError_t error = hip_result(
		kfdrt_graph_create(exec->graph->device->native, &exec->native));

	if (!error)
		error = add_graph(&builder, exec->graph, NULL, NULL);
	if (!error && !builder.stale)
		error = hip_result(kfdrt_graph_instantiate(exec->native));
	if (error || builder.stale)
		drop_native(exec);
	return error;
}

hipError_t hip_exec_prepare(struct hip_exec *exec)
{
	if (exec->prepared)
		return hipSuccess;
	exec->memory.count = exec->events.count = 0;

	hipError_t error = note_objects(exec, exec->graph);

	if (!error)
		error = build(exec, false);
	exec->prepared = !error;
	return error;
}

static void free_exec(void *object)
{
	struct hip_exec *exec = object;

	drop_native(exec);
	kfdrt_event_destroy(exec->last_launch);
	hip_graph_destroy(exec->graph);
	hip_holdings_free(&exec->replaced);
	hip_list_free(&exec->events);
	free(exec->memory.at);
	free(exec);
}

static hipError_t instantiate(hipGraphExec_t *handle, hipGraph_t source,
			      unsigned long long flags)
{
	struct hip_graph *graph;
	hipError_t error =
		handle ? hip_graph_find(source, &graph) : hip_fail_null(exec);

	if (error)
		return error;

	bool allocates = hip_graph_has_memory(graph);

	if (allocates && hip_handle_find(&execs, graph->exec))
		return hip_fail(
			hipErrorNotSupported,
			"a graph that allocates or frees has one executable graph at a time");

	struct hip_exec *exec = malloc(sizeof(*exec));

	if (!exec)
		return hip_fail_memory();
	*exec = (struct hip_exec){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.flags = flags,
		.memory.auto_free =
			flags & hipGraphInstantiateFlagAutoFreeOnLaunch
	};
	error = hip_graph_clone(graph, 0, false, &exec->graph);
	if (!error)
		error = hip_exec_prepare(exec);

	hipGraphExec_t added =
		error ? NULL : hip_handle_add(&execs, exec, HIP_NO_OWNER);

	if (!added) {
		free_exec(exec);
		return error ? error : hipErrorOutOfMemory;
	}
	if (allocates)
		graph->exec = added;
	*handle = added;
	return hipSuccess;
}

hipError_t hipGraphInstantiate(hipGraphExec_t *handle, hipGraph_t graph,
			       hipGraphNode_t *culprit, char *log,
			       size_t log_size)
{
	hipError_t error = instantiate(handle, graph, 0);

	if (error && culprit)
		*culprit = NULL;
	if (error && log)
		snprintf(log, log_size, "%s", kfdrt_hip_last_error());
	return error;
}

static hipError_t check_flags(unsigned long long flags, unsigned long long more)
{
	if (flags & ~(more | hipGraphInstantiateFlagAutoFreeOnLaunch |
		      hipGraphInstantiateFlagUseNodePriority))
		return hip_invalid("flags %#llx are not valid here", flags);
	return hipSuccess;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *handle,
					hipGraph_t graph,
					unsigned long long flags)
{
	hipError_t error = check_flags(flags, 0);

	return error ? error : instantiate(handle, graph, flags);
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *handle,
					 hipGraph_t graph,
					 hipGraphInstantiateParams *params)
{
	if (!params)
		return hip_fail_null(params);

	hipError_t error = check_flags(
		params->flags, hipGraphInstantiateFlagUpload |
				       hipGraphInstantiateFlagDeviceLaunch);

	if (!error)
		error = instantiate(handle, graph, params->flags);
	params->errNode_out = NULL;
	params->result_out =
		error ? hipGraphInstantiateError : hipGraphInstantiateSuccess;
	return error;
}

static hipError_t destroy(void *object)
{
	struct hip_exec *exec = object;
	kfdrt_stream *stream = NULL;
	int state = hip_cancel_disable();
	int result = 0;
	bool pending = false;

	if (exec->last_launch) {
		result = follow_launches(exec, &stream);
		pending = !result && kfdrt_stream_wait(stream, 0) == -ETIMEDOUT;
	}
	if (pending)
		result = kfdrt_host_function(stream, free_exec, exec);

	/* After a fault, nothing of it runs any more. */
	bool failed = result == -EFAULT || result == -EIO;
	hipError_t error = failed ? hipSuccess : hip_result(result);

	kfdrt_stream_destroy(stream);
	if (failed || (!pending && !error))
		free_exec(exec);
	hip_cancel_restore(state);
	return error;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t handle)
{
	return hip_handle_destroy(&execs, handle, destroy,
				  hipErrorInvalidValue);
}

hipError_t hipGraphExecGetFlags(hipGraphExec_t handle,
				unsigned long long *flags)
{
	struct hip_exec *exec;
	hipError_t error =
		flags ? hip_exec_lock(handle, &exec) : hip_fail_null(flags);

	if (error)
		return error;
	*flags = exec->flags;
	return hip_exec_unlock(exec, hipSuccess);
}

hipError_t hipGraphUpload(hipGraphExec_t handle, hipStream_t on)
{
	struct hip_stream *stream;
	struct hip_exec *exec;
	hipError_t error = hip_stream_find(on, &stream);

	if (!error)
		error = hip_exec_lock(handle, &exec);
	return error ? error : hip_exec_unlock(exec, hip_exec_prepare(exec));
}

static hipError_t replay(void *context, kfdrt_stream *stream)
{
	struct hip_exec *exec = context;

	for (;;) {
		hipError_t error =
			exec->native ? hipSuccess : build(exec, true);

		if (error)
			return error;

		int result = kfdrt_graph_replay(stream, exec->native);

		if (result != -ESTALE)
			return hip_result(result);
		drop_native(exec);
	}
}

/* With a @stream, also say that the events have been recorded on it. */
static hipError_t visit_events(const struct hip_exec *exec,
			       const struct hip_stream *stream)
{
	for (size_t i = 0; i < exec->events.count; i++) {
		const struct hip_action *action = exec->events.at[i];
		struct hip_event *event;
		hipError_t error = hip_event_find(action->event, &event);

		if (error)
			return error;
		if (stream && action->type == hipGraphNodeTypeEventRecord)
			event->stream = stream;
	}
	return hipSuccess;
}

static hipError_t launch(struct hip_exec *exec, const struct hip_stream *stream)
{
	hipError_t error = hip_exec_prepare(exec);

	if (!error)
		error = visit_events(exec, NULL);
	/* In turn, so that one event stands for all its launches. */
	if (!error && exec->last_launch)
		error = hip_result(kfdrt_stream_wait_event(stream->native,
							   exec->last_launch));
	if (error)
		return error;
	error = exec->memory.count
			? hip_graph_memory_launch(&exec->memory, stream->native,
						  replay, exec)
			: replay(exec, stream->native);
	if (exec->last_launch)
		kfdrt_event_record(exec->last_launch, stream->native);
	return error ? error : visit_events(exec, stream);
}

static hipError_t capture(struct hip_exec *exec, struct hip_stream *stream)
{
	struct hip_graph *child = NULL;
	struct hip_action *action;
	hipError_t error = hip_action_create(&action);

	if (!error) {
		action->type = hipGraphNodeTypeGraph;
		error = hip_graph_clone(exec->graph, 1, true, &child);
	}
	error = hip_exec_unlock(exec, error);
	if (!error)
		error = hip_capture_add(&stream->capture, action, child);
	if (error)
		hip_graph_destroy(child);
	hip_action_put(action);
	return error;
}

hipError_t hipGraphLaunch(hipGraphExec_t handle, hipStream_t on)
{
	struct hip_stream *stream;
	struct hip_exec *exec;
	hipError_t error = hip_stream_or_capture(on, &stream);

	if (!error)
		error = hip_exec_lock(handle, &exec);
	if (error)
		return error;
	if (hip_is_capturing(stream))
		return capture(exec, stream);
	return hip_exec_unlock(exec, launch(exec, stream));
}
