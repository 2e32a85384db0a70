#include "api/stream/follow.h"

static void note_slow(const struct kfdrt_follower *follower,
		      const struct kfdrt_command *command)
{
	if (command->flags & COMMAND_SLOW)
		follower->queue->slow =
			(struct kfdrt_point){ &follower->stream->timeline,
					      follower->tick };
}

static uint64_t follow_aql(struct kfdrt_stream *stream,
			   const struct kfdrt_command *command)
{
	const union aql_packet *own = command->body;
	struct kfdrt_follower follower;
	union aql_packet *slot;

	if (unlikely(!kfdrt_follow_begin_aql(&follower, stream,
					     command->body_count + 1)))
		return 0;
	for (uint32_t i = 0; i < command->body_count; i++)
		kfdrt_aql_push(follower.queue, &own[i]);
	slot = kfdrt_aql_slot(follower.queue);
	kfdrt_aql_put_body(slot, &command->packet);
	note_slow(&follower, command);
	kfdrt_follow_end_aql(&follower, slot, command->packet.dwords[0],
			     &command->label);
	return follower.tick;
}

static uint64_t follow_sdma(struct kfdrt_stream *stream,
			    const struct kfdrt_command *command)
{
	struct kfdrt_follower follower;
	size_t dwords = command->body_count;
	uint32_t *out = kfdrt_follow_begin_sdma(&follower, stream,
						command->engine, dwords);

	if (unlikely(!out))
		return 0;
	if (dwords)
		memcpy(out, command->body, dwords * sizeof(*out));
	note_slow(&follower, command);
	kfdrt_follow_end_sdma(&follower, out + dwords, &command->label);
	return follower.tick;
}

uint64_t kfdrt_follow_command(struct kfdrt_stream *stream,
			      const struct kfdrt_command *command)
{
	if (unlikely(command->kind == COMMAND_HOST ||
		     command->device != stream->device ||
		     command->flags & (COMMAND_GATE | COMMAND_DEFERRED) ||
		     command->wait.timeline || command->scratch_bytes ||
		     command->stamp))
		return 0;
	return command->kind == COMMAND_AQL ? follow_aql(stream, command)
					    : follow_sdma(stream, command);
}
