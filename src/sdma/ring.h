/* Writing submissions to an SDMA ring, whose lock the caller holds. */
#ifndef KFDRT_SDMA_RING_H
#define KFDRT_SDMA_RING_H

#include "queues/queue.h"

/* The most that one submission's body may hold: an eighth of the ring. */
#define KFDRT_SDMA_MAX_DWORDS (KFDRT_SDMA_RING_BYTES / 8 / sizeof(uint32_t))

/* In the order in which the engine meets them. Every part is optional. */
struct kfdrt_sdma_submission {
	struct kfdrt_mark waits[2];
	/* Nothing can take waits[0] past its value before this has run. */
	bool exact;
	const uint32_t *body;
	size_t dwords;
	struct kfdrt_signal *stamp; /* takes the times around the body */
	struct kfdrt_mark done; /* is decremented, by the last one to @value */
	bool interrupt;
};

/* Return: false, with nothing written, if the ring is too full just now. */
bool kfdrt_sdma_push(struct kfdrt_queue *queue,
		     const struct kfdrt_sdma_submission *submission);

/* "copy", "poll", ..., from a packet's first dword. */
const char *kfdrt_sdma_name(uint32_t header);

#endif
