/* Writing submissions to an SDMA ring, whose lock the caller holds. */
#ifndef KFDRT_SDMA_RING_H
#define KFDRT_SDMA_RING_H

#include "queues/queue.h"
#include "sdma/packets.h"

/* The most that one submission's body may hold: an eighth of the ring. */
#define KFDRT_SDMA_MAX_DWORDS (KFDRT_SDMA_RING_BYTES / 8 / sizeof(uint32_t))

/* The frame is what may surround a body: two polls, a flush, two timestamps, an
 * atomic, a fence and a trap. */
#define KFDRT_SDMA_FRAME_DWORDS (6 + 6 + 6 + 3 + 3 + 8 + 4 + 2)

/* The parts of a submission, in the order in which the engine runs them. Every
 * part is optional. */
struct kfdrt_sdma_submission {
	struct kfdrt_mark waits[2];
	/* The signal of waits[0] cannot count past its value before this has
	 * run, so the poll may test for equality. */
	bool exact;
	/* If this is NULL, the caller writes the body before it unlocks the
	 * queue. */
	const uint32_t *body;
	size_t dwords;
	/* It receives the times before and after the body. */
	struct kfdrt_signal *stamp;
	/* Its signal is decremented. The last command of a group brings it to
	 * the mark's value. */
	struct kfdrt_mark done;
	bool interrupt;
};

/* Write a submission to the ring. Return: the body's place there; or NULL, with
 * nothing written, if the ring is too full just now. */
uint32_t *kfdrt_sdma_push(struct kfdrt_queue *queue,
			  const struct kfdrt_sdma_submission *submission);

/* Name a packet, such as "copy" or "poll", from its first dword. */
const char *kfdrt_sdma_name(uint32_t header);

/* The rest is kfdrt_sdma_push() in parts, for those who write a body in
 * place. */

void kfdrt_sdma_pad(struct kfdrt_queue *queue, uint64_t bytes);
void kfdrt_sdma_log(const struct kfdrt_queue *queue, const uint32_t *start,
		    size_t dwords);

static ALWAYS_INLINE uint64_t kfdrt_sdma_framed_bytes(size_t dwords)
{
	return (dwords + KFDRT_SDMA_FRAME_DWORDS) * sizeof(uint32_t);
}

/* The bytes of NOPs that keep a submission from crossing the ring's end, as in
 * ROCr. */
static ALWAYS_INLINE uint64_t
kfdrt_sdma_padding(const struct kfdrt_queue *queue, size_t dwords)
{
	uint64_t to_end = queue->size - (queue->tail & (queue->size - 1));

	return unlikely(kfdrt_sdma_framed_bytes(dwords) > to_end) ? to_end : 0;
}

static ALWAYS_INLINE bool kfdrt_sdma_has_room(struct kfdrt_queue *queue,
					      size_t dwords)
{
	return kfdrt_queue_has_room(queue,
				    kfdrt_sdma_padding(queue, dwords) +
					    kfdrt_sdma_framed_bytes(dwords));
}

/* Return: room for a body of @dwords and its frame, or NULL. */
static ALWAYS_INLINE uint32_t *kfdrt_sdma_open(struct kfdrt_queue *queue,
					       size_t dwords)
{
	uint64_t padding = kfdrt_sdma_padding(queue, dwords);

	if (!kfdrt_sdma_has_room(queue, dwords))
		return NULL;
	if (unlikely(padding))
		kfdrt_sdma_pad(queue, padding);
	queue->starts[queue->submissions++ % KFDRT_QUEUE_HISTORY] = queue->tail;
	return kfdrt_queue_at(queue, queue->tail);
}

static inline uint64_t kfdrt_sdma_address_of(struct kfdrt_mark mark)
{
	return (uintptr_t)&mark.signal->amd.value;
}

static inline uint32_t *kfdrt_sdma_put_flush(const struct kfdrt_queue *queue,
					     uint32_t *out)
{
	return queue->hw.gpu->host_coherent ? out : sdma_encode_hdp_flush(out);
}

/* The atomic or fence waits for the copies, which may overlap each other. */
static inline uint32_t *
kfdrt_sdma_put_completion(const struct kfdrt_queue *queue, uint32_t *out,
			  struct kfdrt_mark done)
{
	if (likely(queue->hw.gpu->host_atomics))
		return sdma_encode_decrement(out, kfdrt_sdma_address_of(done));
	return sdma_encode_fence(out, kfdrt_sdma_address_of(done),
				 (uint32_t)done.value);
}

uint32_t *kfdrt_sdma_put_interrupt(uint32_t *out);

static inline void kfdrt_sdma_close(struct kfdrt_queue *queue,
				    const uint32_t *start, const uint32_t *end)
{
	if (kfdrt_logging())
		kfdrt_sdma_log(queue, start, end - start);
	queue->tail += (end - start) * sizeof(*end);
	kfdrt_prefetch_for_write((const char *)end +
				 4 * (size_t)CPU_CACHE_LINE);
}

#endif
