#include "api/stream/run.h"

#include "api/cmdbuf/dispatch.h"
#include "api/stream/call.h"

/* A run in the backlog is written to a ring all at once, so it may fill only a
 * small part of one. */
#define BACKLOG_MAX_PACKETS (KFDRT_AQL_PACKETS / 8)

bool kfdrt_run_end_locked(struct kfdrt_stream *stream)
{
	struct kfdrt_queue *queue = stream->previous_queue;
	uint64_t tick = stream->run.open;
	bool closes;

	atomic_store_explicit(&stream->run.needed, true, memory_order_relaxed);
	if (!tick)
		return false;
	kfdrt_run_set_open(stream, 0);
	/* A run in the backlog will now be published with its completion. */
	if (!queue || tick > stream->published)
		return false;
	kfdrt_lock(&queue->lock, LOCK_QUEUE);
	closes = queue->last.timeline == &stream->timeline &&
		 kfdrt_aql_close_tick(queue);
	kfdrt_unlock(&queue->lock);
	return closes;
}

bool kfdrt_run_end(struct kfdrt_point point)
{
	struct kfdrt_stream *stream = kfdrt_stream_of(point.timeline);
	bool closes;

	if (point.tick != kfdrt_timeline_tail(point.timeline))
		return false;
	if (point.tick != stream->run.open) {
		atomic_store_explicit(&stream->run.needed, true,
				      memory_order_relaxed);
		return false;
	}
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	closes = kfdrt_run_end_locked(stream);
	kfdrt_unlock(&stream->lock);
	return closes;
}

bool kfdrt_run_join_backlog(struct kfdrt_stream *stream,
			    struct kfdrt_cmdbuf *cmdbuf)
{
	struct kfdrt_submission *last = CONTAINER_OF(
		stream->backlog_end, struct kfdrt_submission, next);
	struct kfdrt_command *run;

	/* A publisher may be at work on the head, with the lock dropped. */
	if (!stream->backlog || last == stream->backlog || !stream->run.open ||
	    kfdrt_stream_has_failed(stream, 0))
		return false;
	/* Only a call's own recording leaves a tick open, so no other stream
	 * has this command. */
	run = (struct kfdrt_command *)last->command;
	/* A run for which scratch is lacking is skipped as a whole. */
	if (run->body_count + 1 == BACKLOG_MAX_PACKETS ||
	    run->scratch_bytes != cmdbuf->commands.first->scratch_bytes ||
	    kfdrt_command_join(cmdbuf, run, cmdbuf->commands.first,
			       kfdrt_stream_has_agent_fences(stream)))
		return false;
	kfdrt_ticks_commit(stream, 0);
	return true;
}
