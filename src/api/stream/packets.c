#include "api/stream/packets.h"

static ALWAYS_INLINE void finish(struct kfdrt_queue *queue,
				 const union aql_packet *packet,
				 bool agent_scope,
				 const struct kfdrt_signal *signal)
{
	union aql_packet *slot = kfdrt_aql_slot(queue);

	kfdrt_aql_put_body(slot, packet);
	kfdrt_aql_finish(queue, slot, packet->dwords[0], agent_scope, signal);
}

static void write_wait(struct kfdrt_queue *queue, struct kfdrt_mark mark,
		       const struct kfdrt_signal *done)
{
	union aql_packet packet = kfdrt_aql_wait(mark);

	packet.barrier_value.completion = (uintptr_t)done;
	kfdrt_aql_push(queue, &packet);
	queue->counts.waits++;
}

static void invalidate_code(struct kfdrt_queue *queue,
			    const struct kfdrt_device *device)
{
	uint64_t code_version = device->code_version;
	union aql_packet packet;

	if (likely(queue->code_version == code_version) || !device->code)
		return;
	packet = kfdrt_aql_call_pm4(device->invalidate, PM4_INVALIDATE_DWORDS);
	kfdrt_aql_push(queue, &packet);
	queue->code_version = code_version;
}

/* Write a mark or a command's packets, after its wait for its own stream. */
static ALWAYS_INLINE void write_work(struct kfdrt_queue *queue,
				     const struct kfdrt_device *device,
				     const struct kfdrt_command *command,
				     const struct kfdrt_frame *frame)
{
	const union aql_packet *body = command->body, *last = &command->packet;
	union aql_packet barrier;

	if (unlikely(frame->waits[1].signal)) {
		bool is_all = command->flags & COMMAND_MARK &&
			      !frame->timestamp &&
			      !kfdrt_option(OPTION_SYSTEM_FENCES);

		write_wait(queue, frame->waits[1],
			   is_all ? frame->done.signal : NULL);
		if (is_all)
			return;
	}
	if (unlikely(command->flags & COMMAND_MARK)) {
		barrier = kfdrt_option(OPTION_SYSTEM_FENCES)
				  ? kfdrt_aql_barrier(AQL_SCOPE_SYSTEM, NULL)
				  : kfdrt_aql_release(queue);
		last = &barrier;
	} else {
		invalidate_code(queue, device);
	}
	if (command->body_count)
		kfdrt_aql_push_all(queue, body, command->body_count);
	if (unlikely(frame->timestamp)) {
		/* The GPU writes its times to the completion signal, so that
		 * has to be a signal which no later packet overwrites. */
		finish(queue, last, false, frame->timestamp);
		barrier = kfdrt_aql_release(queue);
		last = &barrier;
	}
	finish(queue, last,
	       frame->agent_fences && command->flags & COMMAND_LOCAL &&
		       !command->body_count && !frame->timestamp,
	       frame->done.signal);
}

void kfdrt_write_aql(struct kfdrt_queue *queue,
		     const struct kfdrt_device *device,
		     const struct kfdrt_command *command,
		     const struct kfdrt_frame *frame)
{
	if (unlikely(frame->waits[0].signal))
		write_wait(queue, frame->waits[0], NULL);
	write_work(queue, device, command, frame);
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
