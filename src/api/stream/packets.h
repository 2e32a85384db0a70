/* Writing one command, with its waits and its completion, to a locked queue. */
#ifndef KFDRT_API_STREAM_PACKETS_H
#define KFDRT_API_STREAM_PACKETS_H

#include "api/stream/private.h"
#include "queues/aql.h"
#include "sdma/ring.h"

/* A frame: the waits, completion and timestamp around one submission of a
 * command. */
struct kfdrt_frame {
	/* The first waits for the stream's previous group, and the second for
	 * another stream. */
	struct kfdrt_mark waits[2];
	struct kfdrt_mark done; /* with no signal if its tick stays open */
	struct kfdrt_signal *timestamp;
	bool agent_fences;
	bool alone; /* It is the only command of its group. */
	bool interrupt;
};

/* Copying this much to a ring costs about what waking a thread does. */
#define KFDRT_LONG_BODY_DWORDS (64 * KIB / sizeof(uint32_t))

/*
 * An AQL frame has at most two waits, an invalidation, the packet, a completion
 * and an interrupt. The last two may be written later, if the tick stays open.
 */
#define KFDRT_AQL_FRAME_PACKETS 6

/* Whether the ring has room for @command now. Check this before calling either
 * function below. */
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
