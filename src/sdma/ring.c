#include "sdma/ring.h"

#include "base/log.h"
#include "kfd/events.h"
#include "sdma/packets.h"

#include <inttypes.h>
#include <stdio.h>

/* Two polls, a flush, two timestamps, an atomic, a fence and a trap. */
#define FRAME_DWORDS (6 + 6 + 6 + 3 + 3 + 8 + 4 + 2)

struct packet_kind {
	uint32_t header, mask, dwords;
	const char *name;
};

static const struct packet_kind *identify(uint32_t header)
{
	static const struct packet_kind kinds[] = {
		{ SDMA_COPY_WINDOW, 0xffff, SDMA_WINDOW_DWORDS, "sub-window" },
		{ SDMA_COPY_SWAP, 0xffff, SDMA_COPY_DWORDS, "swap" },
		{ SDMA_COPY, UINT32_MAX, SDMA_COPY_DWORDS, "copy" },
		{ SDMA_NOP, UINT32_MAX, 1, "nop" },
		{ SDMA_FENCE, SDMA_OP_MASK, 4, "fence" },
		{ SDMA_TRAP, SDMA_OP_MASK, 2, "trap" },
		{ SDMA_POLL, UINT32_MAX, 6, "HDP flush" },
		{ SDMA_POLL, SDMA_OP_MASK, 6, "poll" },
		{ SDMA_ATOMIC, SDMA_OP_MASK, 8, "atomic" },
		{ SDMA_FILL, SDMA_OP_MASK, SDMA_FILL_DWORDS, "fill" },
		{ SDMA_TIMESTAMP, SDMA_OP_MASK, 3, "timestamp" },
		{ 0, 0, UINT32_MAX, "unknown" },
	};
	const struct packet_kind *kind = kinds;

	while ((header & kind->mask) != kind->header)
		kind++;
	return kind;
}

const char *kfdrt_sdma_name(uint32_t header)
{
	return identify(header)->name;
}

static void log_packets(const struct kfdrt_queue *queue, const uint32_t *start,
			size_t dwords)
{
	for (size_t at = 0; at < dwords;) {
		const struct packet_kind *kind = identify(start[at]);
		size_t length = min_u64(kind->dwords, dwords - at);
		char label[96];

		snprintf(label, sizeof(label),
			 "queue %u SDMA byte %" PRIu64 " %s", queue->number,
			 queue->tail + at * sizeof(*start), kind->name);
		kfdrt_log_dwords(label, start + at, length);
		at += length;
	}
}

/* As ROCr does, keep a submission from crossing the ring's end: pad with NOPs.
 */
static uint32_t *make_room(struct kfdrt_queue *queue, size_t dwords)
{
	uint64_t bytes = dwords * sizeof(uint32_t);
	uint64_t to_end = queue->size - (queue->tail & (queue->size - 1));
	uint64_t padding = bytes > to_end ? to_end : 0;

	if (!kfdrt_queue_has_room(queue, padding + bytes))
		return NULL;
	if (unlikely(padding)) {
		memset(kfdrt_queue_at(queue, queue->tail), 0, padding);
		queue->tail += padding;
	}
	queue->starts[queue->submissions++ % KFDRT_QUEUE_HISTORY] = queue->tail;
	return kfdrt_queue_at(queue, queue->tail);
}

static uint64_t value_address(struct kfdrt_mark mark)
{
	return (uintptr_t)&mark.signal->amd.value;
}

static uint32_t *put_waits(struct kfdrt_queue *queue, uint32_t *out,
			   const struct kfdrt_sdma_submission *submission)
{
	for (size_t i = 0; i < ARRAY_SIZE(submission->waits); i++) {
		struct kfdrt_mark wait = submission->waits[i];
		/* Equality is all that ROCr uses, so prefer it. */
		bool equal = i == 0 && submission->exact;

		if (!wait.signal)
			continue;
		out = sdma_encode_poll(out, value_address(wait),
				       equal ? SDMA_EQUAL : SDMA_AT_MOST,
				       (uint32_t)wait.value);
		queue->counts.waits++;
	}
	return out;
}

/* The atomic or fence waits for the copies, which may overlap each other. */
static uint32_t *put_completion(const struct kfdrt_gpu *gpu, uint32_t *out,
				const struct kfdrt_sdma_submission *submission)
{
	struct kfdrt_mark done = submission->done;

	if (done.signal && gpu->host_atomics)
		out = sdma_encode_decrement(out, value_address(done));
	else if (done.signal)
		out = sdma_encode_fence(out, value_address(done),
					(uint32_t)done.value);
	if (submission->interrupt) {
		/* KFD wakes nobody unless the mailbox has changed. */
		out = sdma_encode_fence(out, kfdrt_event_mailbox(),
					kfdrt_event_id());
		out = sdma_encode_trap(out, kfdrt_event_id());
	}
	return out;
}

bool kfdrt_sdma_push(struct kfdrt_queue *queue,
		     const struct kfdrt_sdma_submission *submission)
{
	uint32_t *start = make_room(queue, submission->dwords + FRAME_DWORDS);
	struct kfdrt_signal *stamp = submission->stamp;
	uint32_t *out;

	if (!start)
		return false;
	out = put_waits(queue, start, submission);
	if (submission->dwords && !queue->hw.gpu->host_coherent)
		out = sdma_encode_hdp_flush(out);
	if (stamp)
		out = sdma_encode_timestamp(
			out, (uintptr_t)&stamp->sdma_start_ticks);
	if (submission->dwords) {
		memcpy(out, submission->body,
		       submission->dwords * sizeof(*out));
		out += submission->dwords;
	}
	if (stamp)
		out = sdma_encode_timestamp(out,
					    (uintptr_t)&stamp->sdma_end_ticks);
	out = put_completion(queue->hw.gpu, out, submission);

	if (kfdrt_logging())
		log_packets(queue, start, out - start);
	queue->tail += (out - start) * sizeof(*out);
	kfdrt_prefetch_for_write(kfdrt_queue_at(
		queue, queue->tail + 4 * (uint64_t)CPU_CACHE_LINE));
	return true;
}
