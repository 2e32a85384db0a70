/* Launching an executable graph, or capturing its launch. */
#include "hip/graph/exec.h"
#include "hip/stream/event.h"
#include "hip/stream/record.h"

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
			exec->native ? hipSuccess : hip_exec_build(exec, true);

		if (error)
			return error;

		int result = kfdrt_graph_replay(stream, exec->native);

		if (result != -ESTALE)
			return hip_result(result);
		hip_exec_drop_native(exec);
	}
}

/* Check that the graph's events still exist. With a @stream, also note that
 * they have been recorded on it. */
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
	/* Each launch follows the last, so that one event covers them all. */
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
