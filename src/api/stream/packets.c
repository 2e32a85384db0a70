#include "api/stream/packets.h"

static void write_preamble(struct kfdrt_queue *queue,
			   const struct kfdrt_device *device,
			   const struct kfdrt_frame *frame)
{
	uint64_t code_version = device->code_version;
	union aql_packet packet;

	for (int i = 0; i < 2; i++) {
		if (likely(!frame->waits[i].signal))
			continue;
		packet = kfdrt_aql_wait(frame->waits[i]);
		kfdrt_aql_push(queue, &packet);
		queue->counts.waits++;
	}
	if (unlikely(queue->code_version != code_version) && device->code) {
		packet = kfdrt_aql_call_pm4(device->invalidate,
					    PM4_INVALIDATE_DWORDS);
		kfdrt_aql_push(queue, &packet);
		queue->code_version = code_version;
	}
}

static ALWAYS_INLINE void write_with_signal(struct kfdrt_queue *queue,
					    const union aql_packet *packet,
					    uint32_t first_dword,
					    const struct kfdrt_signal *signal)
{
	union aql_packet *slot = kfdrt_aql_slot(queue);

	kfdrt_aql_put_body(slot, packet);
	slot->dispatch.completion = (uintptr_t)signal;
	kfdrt_aql_seal(queue, slot, first_dword);
}

void kfdrt_write_aql(struct kfdrt_queue *queue,
		     const struct kfdrt_device *device,
		     const struct kfdrt_command *command,
		     const struct kfdrt_frame *frame)
{
	const union aql_packet *body = command->body, *last = &command->packet;
	union aql_packet barrier;
	uint32_t first_dword;

	write_preamble(queue, device, frame);
	for (uint32_t i = 0; i < command->body_count; i++)
		kfdrt_aql_push(queue, &body[i]);
	if (unlikely(command->flags & COMMAND_MARK)) {
		barrier = kfdrt_aql_barrier(
			command->flags & COMMAND_FENCED ||
					kfdrt_option(OPTION_SYSTEM_FENCES)
				? AQL_SCOPE_SYSTEM
				: AQL_SCOPE_NONE,
			NULL);
		last = &barrier;
	}
	first_dword = last->dwords[0];
	if (unlikely(frame->submission_flags & SUBMISSION_AGENT_RELEASE))
		first_dword = (first_dword & ~(uint32_t)UINT16_MAX) |
			      kfdrt_aql_header(
				      AQL_DISPATCH,
				      frame->submission_flags &
						      SUBMISSION_AGENT_ACQUIRE
					      ? AQL_SCOPE_AGENT
					      : AQL_SCOPE_SYSTEM,
				      AQL_SCOPE_AGENT);
	if (unlikely(frame->timestamp)) {
		/* Times land in the completion signal, so it has to be one that
		 * no later packet overwrites. */
		write_with_signal(queue, last, first_dword, frame->timestamp);
		barrier = kfdrt_aql_barrier(AQL_SCOPE_NONE, NULL);
		last = &barrier;
		first_dword = last->dwords[0];
	}
	write_with_signal(queue, last, first_dword, frame->done.signal);
	if (frame->interrupt)
		kfdrt_aql_push_interrupt(queue);
	queue->counts.dispatches += command->label.packets;
}

uint32_t *kfdrt_write_sdma(struct kfdrt_queue *queue,
			   const struct kfdrt_command *command,
			   const struct kfdrt_frame *frame, bool copy_body)
{
	const struct kfdrt_sdma_submission submission = {
		.waits = { frame->waits[0], frame->waits[1] },
		.exact = frame->alone,
		.body = copy_body ? command->body : NULL,
		.dwords = command->body_count,
		.stamp = frame->timestamp,
		.done = frame->done,
		.interrupt = frame->interrupt,
	};

	queue->counts.sdma_packets += command->label.packets;
	return kfdrt_sdma_push(queue, &submission);
}

bool kfdrt_write_interrupt(struct kfdrt_queue *queue)
{
	const struct kfdrt_sdma_submission trap = { .interrupt = true };

	if (kfdrt_queue_is_aql(queue) ? !kfdrt_aql_has_room(queue, 1)
				      : !kfdrt_sdma_push(queue, &trap))
		return false;
	if (kfdrt_queue_is_aql(queue))
		kfdrt_aql_push_interrupt(queue);
	kfdrt_queue_ring(queue);
	return true;
}
