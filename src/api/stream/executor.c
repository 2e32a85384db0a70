#include "api/stream/executor.h"

#include "api/stream/call.h"
#include "api/stream/wait.h"
#include "base/clock.h"

struct execution {
	struct kfdrt_executor executor;
	struct kfdrt_stream *stream, *side;
	struct kfdrt_device *device;
	uint64_t call;
	struct kfdrt_point older, newest;
	int failure; /* of a wait */
};

static int run_step(struct kfdrt_executor *executor, struct kfdrt_label label,
		    int (*step)(void *argument), void *argument)
{
	struct execution *execution = (struct execution *)executor;
	struct kfdrt_stream *stream = execution->stream;
	struct kfdrt_timestamp *timestamp;
	uint64_t start;
	int error;

	if (!stream || !kfdrt_stream_is_timed(stream))
		return step(argument);
	start = kfdrt_now();
	error = step(argument);
	if (error)
		return error;
	error = kfdrt_timestamp_take(execution->device, &timestamp);
	if (error) {
		kfdrt_set_error("a step's times are lost: %s",
				kfdrt_error_text());
		kfdrt_late_error_keep(stream, error, stream->group.until);
		return 0;
	}
	timestamp->step = kfdrt_host_step(label);
	timestamp->step.call = execution->call;
	timestamp->step.start_ns = start;
	timestamp->step.end_ns = kfdrt_now();
	kfdrt_times_add(stream, timestamp);
	return 0;
}

static int submit(struct kfdrt_executor *executor, kfdrt_recorder *record,
		  void *arguments)
{
	struct execution *execution = (struct execution *)executor;
	struct kfdrt_stream *stream = execution->stream;
	struct kfdrt_point end;
	int error = 0;

	if (!execution->side) {
		error = kfdrt_side_stream(execution->device, stream,
					  execution->call, &execution->side);
		if (error)
			return error;
		/* An exclusive stream's queues are free while it runs this. */
		if (stream && stream->device == execution->device)
			kfdrt_side_stream_share(execution->side, stream);
	}
	error = kfdrt_submit_now(execution->side, record, arguments, &end);
	if (!error) {
		execution->older = execution->newest;
		execution->newest = end;
	}
	return error;
}

static int wait(struct kfdrt_executor *executor, bool newest_too)
{
	struct execution *execution = (struct execution *)executor;
	struct kfdrt_point point =
		newest_too ? execution->newest : execution->older;
	int error = kfdrt_await(point, KFDRT_FOREVER);

	/* SDMA can complete a copy that faulted, before KFD stops it. */
	if (!error && point.timeline)
		error = kfdrt_stream_failure(execution->side, 0);
	if (error) {
		execution->failure = error;
		executor->unsettled =
			!kfdrt_stream_has_stopped(execution->side);
		kfdrt_stream_kill(execution->side, error);
	}
	return error;
}

int kfdrt_execute(struct kfdrt_stream *stream, uint64_t call,
		  const struct kfdrt_command *command)
{
	struct execution execution = {
		.executor = { .run = run_step, .submit = submit, .wait = wait },
		.stream = stream,
		.device = command->device,
		.call = call,
	};
	int error = command->run(command->body, &execution.executor);

	if (execution.failure && stream) {
		stream->timeline.gpus |= execution.side->timeline.gpus;
		kfdrt_stream_kill(stream, execution.failure);
	}
	if (execution.side)
		kfdrt_stream_drain(execution.side);
	return error;
}
