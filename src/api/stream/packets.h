/* Writing one command, with its waits and its completion, to a locked queue. */
#ifndef KFDRT_API_STREAM_PACKETS_H
#define KFDRT_API_STREAM_PACKETS_H

#include "api/stream/private.h"
#include "queues/aql.h"
#include "sdma/ring.h"

/* What goes round a command in this run of it. */
struct kfdrt_frame {
	/* For its own stream's last group, and for another stream. */
	struct kfdrt_mark waits[2];
	struct kfdrt_mark done; /* with no signal if its tick stays open */
	struct kfdrt_signal *timestamp;
	bool agent_fences;
	bool alone; /* in its group */
	bool interrupt;
};

/* Copying this much to a ring costs about what waking a thread does. */
#define KFDRT_LONG_BODY_DWORDS (64 * KIB / sizeof(uint32_t))

/* Two waits, an invalidation, the packet, a completion and an interrupt. The
 * last two may come later, if the tick stays open. */
#define KFDRT_AQL_FRAME_PACKETS 6

/* Whether the ring has room for a command just now, which the next two need. */
static inline bool kfdrt_command_fits(struct kfdrt_queue *queue,
				      const struct kfdrt_command *command)
{
	return kfdrt_queue_is_aql(queue)
		       ? kfdrt_aql_has_room(queue,
					    command->body_count +
						    KFDRT_AQL_FRAME_PACKETS)
		       : kfdrt_sdma_has_room(queue, command->body_count);
}

void kfdrt_write_aql(struct kfdrt_queue *queue,
		     const struct kfdrt_device *device,
		     const struct kfdrt_command *command,
		     const struct kfdrt_frame *frame);

/* Return: the body's place in the ring. Without
 * @copy_body, the caller copies it there before unlocking the queue. */
uint32_t *kfdrt_write_sdma(struct kfdrt_queue *queue,
			   const struct kfdrt_command *command,
			   const struct kfdrt_frame *frame, bool copy_body);

#endif
