/* Creating, finding and destroying executable graphs. */
#include "hip/graph/exec.h"

#include "hip/common/error.h"
#include "hip/common/handle.h"
#include "hip/common/thread.h"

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

/* Release the user objects that an update replaced, once pending launches have
 * ended. If that cannot be queued, they are kept for the next attempt. */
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
	hip_exec_drop_native(exec);
	exec->prepared = false;
}

static void free_exec(void *object)
{
	struct hip_exec *exec = object;

	hip_exec_drop_native(exec);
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
