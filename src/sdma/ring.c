#include "sdma/ring.h"

#include "kfd/events.h"

#include <inttypes.h>
#include <stdio.h>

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

void kfdrt_sdma_log(const struct kfdrt_queue *queue, const uint32_t *start,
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

void kfdrt_sdma_pad(struct kfdrt_queue *queue, uint64_t bytes)
{
	memset(kfdrt_queue_at(queue, queue->tail), 0, bytes);
	queue->tail += bytes;
}

static uint32_t *put_waits(struct kfdrt_queue *queue, uint32_t *out,
			   const struct kfdrt_sdma_submission *submission)
{
	for (size_t i = 0; i < ARRAY_SIZE(submission->waits); i++) {
		struct kfdrt_mark wait = submission->waits[i];
		/* ROCr polls only for equality, so use that where it is
		 * safe. */
		bool equal = i == 0 && submission->exact;

		if (!wait.signal)
			continue;
		out = sdma_encode_poll(out, kfdrt_sdma_address_of(wait),
				       equal ? SDMA_EQUAL : SDMA_AT_MOST,
				       (uint32_t)wait.value);
		queue->counts.waits++;
	}
	return out;
}

uint32_t *kfdrt_sdma_put_interrupt(uint32_t *out)
{
	/* KFD wakes nobody unless the mailbox has changed. */
	out = sdma_encode_fence(out, kfdrt_event_mailbox(), kfdrt_event_id());
	return sdma_encode_trap(out, kfdrt_event_id());
}

uint32_t *kfdrt_sdma_push(struct kfdrt_queue *queue,
			  const struct kfdrt_sdma_submission *submission)
{
	uint32_t *start = kfdrt_sdma_open(queue, submission->dwords);
	struct kfdrt_signal *stamp = submission->stamp;
	uint32_t *out, *body;

	if (!start)
		return NULL;
	out = put_waits(queue, start, submission);
	if (submission->dwords)
		out = kfdrt_sdma_put_flush(queue, out);
	if (stamp)
		out = sdma_encode_timestamp(
			out, (uintptr_t)&stamp->sdma_start_ticks);
	body = out;
	if (submission->body)
		memcpy(body, submission->body,
		       submission->dwords * sizeof(*out));
	out += submission->dwords;
	if (stamp)
		out = sdma_encode_timestamp(out,
					    (uintptr_t)&stamp->sdma_end_ticks);
	if (submission->done.signal)
		out = kfdrt_sdma_put_completion(queue, out, submission->done);
	if (submission->interrupt)
		out = kfdrt_sdma_put_interrupt(out);
	kfdrt_sdma_close(queue, start, out);
	return body;
}
