/* Running a prepared batch. */
#include "api/plan/prepared.h"
#include "api/stream/follow.h"

static int add_replay(struct kfdrt_call *call, struct kfdrt_batch *batch)
{
	if (unlikely(call->device != batch->call.device))
		return kfdrt_fail(
			-EINVAL,
			"the batch was prepared for GPU %d, not GPU %d",
			batch->call.device->gpu->index,
			call->device->gpu->index);
	if (unlikely(batch->stale))
		return kfdrt_fail(
			-ESTALE,
			"memory that the batch uses has been freed or unregistered");
	if (unlikely(batch->store.staging) &&
	    kfdrt_call_wait_for(call, batch->last_turn))
		return -ENOMEM;
	for (const struct kfdrt_command *c = batch->call.first; c;
	     c = c->next) {
		struct kfdrt_command *copy =
			kfdrt_call_add(call, c->kind, c->device, c->label);

		if (unlikely(!copy))
			return -ENOMEM;
		*copy = *c;
		copy->next = NULL;
	}
	call->unseen = batch->call.unseen;
	return kfdrt_store_touch(call->store, batch->slot);
}

static int replay(struct kfdrt_stream *stream, struct kfdrt_batch *batch)
{
	struct kfdrt_call call;
	int error = kfdrt_call_begin(&call, stream, 0);

	if (likely(!error))
		error = kfdrt_call_finish(&call, add_replay(&call, batch));
	if (unlikely(batch->store.staging) && !error)
		batch->last_turn = call.end;
	return error;
}

/* Put all commands in the backlog as one. Return: their last tick, or 0. */
static uint64_t hand_over(struct kfdrt_stream *stream,
			  const struct kfdrt_call *prepared)
{
	struct kfdrt_arena *arena = &stream->store.plain;
	uint64_t after = kfdrt_timeline_tail(&stream->timeline),
		 until = after + prepared->count;
	struct kfdrt_command *command;

	if (unlikely(stream->pools != &stream->device->pools ||
		     kfdrt_option(OPTION_ONE_ENGINE) ||
		     !kfdrt_stream_is_plain(stream, prepared->count) ||
		     !kfdrt_arena_has_room(arena, sizeof(*command),
					   sizeof(uint64_t))))
		return 0;
	command = kfdrt_arena_take(arena, sizeof(*command), sizeof(uint64_t));
	kfdrt_prefetch_for_write((char *)command + 2 * sizeof(*command));
	kfdrt_prefetch_for_write((char *)command + 2 * sizeof(*command) +
				 CPU_CACHE_LINE);
	memcpy(command, prepared->first,
	       offsetof(struct kfdrt_command, packet));
	command->rest = command->next;
	command->next = NULL;
	command->after = after;
	command->until = until;
	command->flags |=
		COMMAND_ENDS_CALL | (command->rest ? COMMAND_FOLDED : 0) |
		(kfdrt_stream_uses_interrupts(stream) ? COMMAND_INTERRUPT : 0);
	stream->calls++;
	stream->last_engine = (int)prepared->last->engine;
	atomic_store_explicit(&stream->timeline.tail, until,
			      memory_order_release);
	kfdrt_backlog_append(stream, command, command);
	return until;
}

/* A replay with no call to build, at the same cost for any batch. */
static bool send_locked(struct kfdrt_stream *stream,
			const struct kfdrt_batch *batch)
{
	const struct kfdrt_call *prepared = &batch->call;
	struct kfdrt_store *store = &stream->store;
	uint64_t tick = 0;

	if (unlikely(stream->device != prepared->device || batch->stale ||
		     !kfdrt_store_is_ready(store, batch->slot)))
		return false;
	kfdrt_stream_refresh(stream);
	if (batch->folds)
		tick = hand_over(stream, prepared);
	else if (prepared->count == 1)
		tick = kfdrt_follow_command(stream, prepared->first);
	if (unlikely(!tick))
		return false;
	kfdrt_store_touch_until(store, batch->slot, tick);
	if (prepared->unseen)
		stream->unseen_until = tick;
	return true;
}

static bool send(struct kfdrt_stream *stream, const struct kfdrt_batch *batch)
{
	bool sent;

	if (unlikely(!kfdrt_is_live(stream)))
		return false;
	pthread_mutex_lock(&stream->lock);
	sent = send_locked(stream, batch);
	kfdrt_backlog_unlock(stream);
	return sent;
}

int kfdrt_replay(kfdrt_stream *stream, kfdrt_batch *batch)
{
	int error = kfdrt_check_handle(batch, "batch");
	struct kfdrt_timeline *last;

	if (error)
		return error;
	if (likely(!batch->store.staging))
		return likely(send(stream, batch)) ? 0 : replay(stream, batch);
	pthread_mutex_lock(&batch->turn_lock);
	last = batch->last_turn.timeline;
	if (last && kfdrt_stream_of(last) != stream)
		error = kfdrt_backlog_release(kfdrt_stream_of(last));
	if (!error)
		error = replay(stream, batch);
	pthread_mutex_unlock(&batch->turn_lock);
	return error;
}
