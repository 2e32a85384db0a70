/* Recording a call and then submitting it, as every call that queues work
 * does. */
#include "api/stream/call.h"
#include "api/stream/capture.h"
#include "api/stream/executor.h"
#include "api/stream/run.h"
#include "api/stream/wait.h"

/* Do what a finished recording leaves to its caller. The stream may be stalled,
 * so a prologue's GPU work runs on another. */
static int complete_recording(struct kfdrt_cmdbuf *cmdbuf)
{
	if (kfdrt_is_shut())
		return kfdrt_fail_shut();
	if (unlikely(cmdbuf->written_gpus))
		kfdrt_cmdbuf_flush_writes(cmdbuf);
	return unlikely(cmdbuf->prologue)
		       ? kfdrt_execute(NULL, 0, cmdbuf->prologue)
		       : 0;
}

static int check_sync(const struct kfdrt_call *call)
{
	if (kfdrt_in_host_function() == call->stream)
		return kfdrt_fail(
			-EDEADLK,
			"this copy cannot be done during the call without waiting for the host function that makes it");
	if (call->cmdbuf->sync != SYNC_SOURCES ||
	    !(call->stream->flags & KFDRT_STREAM_NONBLOCK) ||
	    kfdrt_cmdbuf_is_next(call->cmdbuf))
		return 0;
	/* The caller will try again until the stream is idle. */
	kfdrt_run_end(kfdrt_stream_tail(call->stream));
	return kfdrt_fail(
		-EAGAIN,
		"these sources cannot be read during the call without waiting for the stream");
}

int kfdrt_submit_now(struct kfdrt_stream *stream, kfdrt_recorder *record,
		     void *arguments, struct kfdrt_point *end)
{
	enum kfdrt_sync sync;
	struct kfdrt_call call;
	uint64_t room = 0;
	int error;

	do {
		error = kfdrt_call_begin(&call, stream, room);
		if (unlikely(error))
			return error;
		error = record(call.cmdbuf, arguments);
		room = call.cmdbuf->room_needed;
		sync = call.cmdbuf->sync;
		if (unlikely(sync) && !error)
			error = check_sync(&call);
		if (likely(!error))
			error = complete_recording(call.cmdbuf);
		if (likely(!error))
			error = kfdrt_call_use_unnamed(&call,
						       &call.cmdbuf->commands);
		call.in_run = !end && kfdrt_run_admits(call.cmdbuf);
		if (likely(!error && kfdrt_call_follow(&call)))
			kfdrt_call_end(&call);
		else
			error = kfdrt_call_commit(
				&call,
				error ? error
				      : kfdrt_call_add(&call,
						       &call.cmdbuf->commands));
	} while (unlikely(error == -ERESTART));
	if (unlikely(error))
		return error;
	if (end)
		*end = call.end;
	if (likely(!sync))
		return 0;
	return sync == SYNC_ASKED
		       ? kfdrt_wait_and_report(call.end, KFDRT_FOREVER)
		       : kfdrt_wait(call.end, KFDRT_FOREVER);
}

int kfdrt_submit(kfdrt_stream *stream, kfdrt_recorder *record, void *arguments)
{
	pthread_testcancel();
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(stream, "stream");

	if (unlikely(error))
		return error;
	if (unlikely(stream->capture.origin))
		return kfdrt_capture_call(stream, record, arguments);
	error = kfdrt_stream_enter(stream);
	return error ? error
		     : kfdrt_submit_now(stream, record, arguments, NULL);
}

int kfdrt_record_node(struct kfdrt_device *device, uint32_t stream_flags,
		      kfdrt_recorder *record, void *arguments,
		      struct kfdrt_cmdbuf **recorded)
{
	struct kfdrt_cmdbuf *cmdbuf = kfdrt_cmdbuf_create(device, stream_flags);
	int error;

	*recorded = NULL;
	if (!cmdbuf)
		return -ENOMEM;
	kfdrt_assert_unlocked();
	while ((error = record(cmdbuf, arguments)) == -ERESTART)
		kfdrt_cmdbuf_restart(cmdbuf);
	if (!error && cmdbuf->sync)
		error = kfdrt_fail(
			-EINVAL,
			"a graph cannot read during the call the source of a swap, an indirect one, or more than pending_cap bytes");
	if (!error)
		error = complete_recording(cmdbuf);
	kfdrt_uses_close(&cmdbuf->user, 0);
	if (error)
		kfdrt_cmdbuf_put(cmdbuf);
	else
		*recorded = cmdbuf;
	return error;
}

int kfdrt_submit_mark(struct kfdrt_stream *stream, struct kfdrt_point wait,
		      struct kfdrt_timestamp *timestamp,
		      struct kfdrt_point *end)
{
	struct kfdrt_call call;
	int error;

	do {
		error = kfdrt_call_begin(&call, stream, 0);
		if (error)
			return error;
		error = timestamp ? kfdrt_call_add_mark(&call, wait, timestamp)
				  : kfdrt_call_add_wait(&call, wait);
		error = kfdrt_call_commit(&call, error);
	} while (error == -ERESTART);
	if (!error)
		*end = call.end;
	return error;
}

int kfdrt_submit_wait(struct kfdrt_stream *stream, struct kfdrt_point point)
{
	struct kfdrt_point end;
	int error = 0;

	if (!point.timeline || point.timeline == &stream->timeline)
		return 0;
	if (!kfdrt_point_reached(point)) {
		kfdrt_demand(point);
		error = kfdrt_submit_mark(stream, point, NULL, &end);
	}
	/* Even if there was nothing to wait for, the next dispatch has to
	 * acquire at system scope, as the first of a run does. */
	if (kfdrt_stream_has_agent_fences(stream))
		kfdrt_run_end(kfdrt_stream_tail(stream));
	if (unlikely(kfdrt_mempool_listener) && !error)
		kfdrt_stream_note_wait(stream, point);
	return error;
}

struct kfdrt_point kfdrt_stream_end(struct kfdrt_stream *stream)
{
	struct kfdrt_point end = kfdrt_stream_tail(stream);

	kfdrt_demand(end);
	return end;
}
