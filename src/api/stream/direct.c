/* Direct submission of a command that has been recorded. */
#include "api/stream/direct.h"

#include "api/stream/packets.h"
#include "api/stream/publish.h"

/* Write @command to @queue, which is the stream's last. Return: its tick, or
 * 0. */
static uint64_t follow_on(struct kfdrt_stream *stream,
			  struct kfdrt_queue *queue,
			  const struct kfdrt_command *command,
			  struct kfdrt_signal *timestamp, bool in_run)
{
	struct kfdrt_frame frame = {
		.timestamp = timestamp,
		.agent_fences = kfdrt_stream_has_agent_fences(stream),
		.alone = true,
	};
	bool fits;

	kfdrt_lock_hot(&queue->lock, LOCK_QUEUE);
	fits = kfdrt_queue_is_kept(queue, &stream->timeline, TENANCY_KERNEL) &&
	       queue->scratch_lane_bytes >= command->scratch_bytes &&
	       kfdrt_command_fits(queue, command);
	if (likely(fits)) {
		if (unlikely(command->flags & COMMAND_FENCED) &&
		    queue->unreleased)
			kfdrt_aql_close_tick(queue);
		frame.done =
			kfdrt_direct_tick(stream, queue, command->label.what,
					  in_run && kfdrt_run_goes_on(stream));
		frame.interrupt = !in_run && kfdrt_command_is_long(command) &&
				  kfdrt_stream_uses_interrupts(stream);
		if (command->flags & COMMAND_BLOCKING)
			kfdrt_note_blocking(stream, queue, queue->last.tick);
		if (kfdrt_queue_is_aql(queue))
			kfdrt_write_aql(queue, stream->device, command, &frame);
		else
			kfdrt_write_sdma(queue, command, &frame, true);
		kfdrt_queue_ring_as(queue, kfdrt_queue_is_aql(queue));
	}
	kfdrt_unlock_hot(&queue->lock);
	return fits ? kfdrt_direct_published(stream, frame.interrupt) : 0;
}

/* Return: the command's tick, or 0. */
static uint64_t follow(struct kfdrt_stream *stream,
		       const struct kfdrt_commands *commands, bool in_run)
{
	const struct kfdrt_command *command = commands->first;
	struct kfdrt_queue *queue = kfdrt_direct_queue(stream);
	bool blocks = commands->any_flags & COMMAND_BLOCKING;

	if (unlikely(!queue || commands->count != 1 || commands->any_on_host ||
		     command->flags & (COMMAND_GATE | COMMAND_DEFERRED |
				       COMMAND_COOPERATIVE) ||
		     command->body_count > KFDRT_LONG_BODY_DWORDS ||
		     command->device != stream->device ||
		     queue->pool !=
			     kfdrt_pool_of(stream->pools, command->engine) ||
		     (blocks && queue->pool->contended)))
		return 0;
	return follow_on(stream, queue, command, NULL, in_run);
}

bool kfdrt_call_follow(struct kfdrt_call *call)
{
	struct kfdrt_stream *stream = call->stream;
	uint64_t tick;

	if (unlikely(call->cmdbuf->needs_idle))
		return false;
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	tick = follow(stream, &call->cmdbuf->commands, call->in_run);
	call->published = tick;
	if (unlikely(!tick) && call->in_run &&
	    kfdrt_run_join_backlog(stream, call->cmdbuf))
		tick = stream->run.open;
	kfdrt_unlock(&stream->lock);
	call->end = (struct kfdrt_point){ &stream->timeline, tick };
	return call->committed = tick;
}

bool kfdrt_mark_follow(struct kfdrt_stream *stream,
		       struct kfdrt_timestamp *timestamp,
		       struct kfdrt_point *end)
{
	struct kfdrt_queue *queue;

	*end = (struct kfdrt_point){ &stream->timeline, 0 };
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	/* A timed event adds a barrier anyway, so do not have the next run's
	 * last dispatch close the tick itself. */
	stream->run.last_length = 0;
	queue = kfdrt_direct_queue(stream);
	if (queue && queue->hw.gpu == stream->device->gpu)
		end->tick = follow_on(stream, queue, &kfdrt_event_mark,
				      timestamp->signal, false);
	kfdrt_unlock(&stream->lock);
	return end->tick;
}

static bool follow_schedule(struct kfdrt_stream *stream,
			    const struct kfdrt_schedule *schedule)
{
	const struct kfdrt_commands *commands = &schedule->segments->commands;
	struct kfdrt_stream_buffer *buffer = stream->buffers;
	struct kfdrt_use *use, *untracked = NULL;
	uint64_t tick;

	if (unlikely(!buffer || buffer->lent || schedule->cmdbuf.user.stale ||
		     commands->any_flags & COMMAND_WRITES_PAGEABLE ||
		     !(use = kfdrt_use_find(&buffer->cmdbuf.user,
					    &schedule->cmdbuf.user.resource)) ||
		     (commands->any_flags & COMMAND_UNTRACKED &&
		      !(untracked = kfdrt_use_find(&buffer->cmdbuf.user,
						   &kfdrt_untracked))) ||
		     !(tick = follow(stream, commands, false))))
		return false;
	kfdrt_use_renew(use, tick);
	if (untracked)
		kfdrt_use_renew(untracked, tick);
	return true;
}

bool kfdrt_graph_direct(kfdrt_stream *stream, struct kfdrt_graph *graph,
			bool is_batch)
{
	bool done = false;

	if (unlikely(!kfdrt_is_live(stream) || !kfdrt_is_live(graph) ||
		     (is_batch && graph->device != stream->device)))
		return false;
	kfdrt_lock_hot(&graph->lock, LOCK_GRAPH);
	if (likely(graph->schedule && graph->schedule->segments &&
		   graph->schedule->lanes <= 1)) {
		kfdrt_lock_hot(&stream->lock, LOCK_STREAM);
		done = follow_schedule(stream, graph->schedule);
		kfdrt_unlock_hot(&stream->lock);
	}
	kfdrt_unlock_hot(&graph->lock);
	return done;
}
