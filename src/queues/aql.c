#include "queues/aql.h"

#include "kfd/events.h"

#include <inttypes.h>
#include <stdio.h>

const char *kfdrt_aql_name(uint32_t header)
{
	switch (header & AQL_TYPE_MASK) {
	case AQL_VENDOR:
		return header >> 16 == AQL_FORMAT_PM4 ? "PM4 call"
						      : "barrier-value";
	case AQL_INVALID:
		return "consumed";
	case AQL_DISPATCH:
		return "dispatch";
	case AQL_BARRIER_AND:
		return "barrier";
	default:
		return "unknown";
	}
}

void kfdrt_aql_log(const struct kfdrt_queue *queue,
		   const union aql_packet *packet)
{
	char label[96];

	snprintf(label, sizeof(label), "queue %u AQL packet %" PRIu64 " %s",
		 queue->number, queue->tail / sizeof(*packet),
		 kfdrt_aql_name(packet->dwords[0]));
	kfdrt_log_dwords(label, packet->dwords, ARRAY_SIZE(packet->dwords));
}

/* Reset @signal so that firmware raises an interrupt whenever it changes it. */
static void reset_with_mailbox(struct kfdrt_signal *signal, int64_t value)
{
	kfdrt_signal_reset(signal, value);
	signal->amd.mailbox = kfdrt_event_mailbox();
	signal->amd.event_id = kfdrt_event_id();
}

void kfdrt_aql_prepare(struct kfdrt_queue *queue)
{
	const struct kfdrt_gpu *gpu = queue->hw.gpu;
	struct kfdrt_aql_page *page = queue->page->address;
	union aql_packet *slots = kfdrt_queue_at(queue, 0);
	uint32_t packets = queue->size / sizeof(*slots);

	/* A header of zero would be a vendor packet. */
	for (uint32_t i = 0; i < packets; i++)
		slots[i].dwords[0] = AQL_INVALID;

	reset_with_mailbox(&page->inactive, 0);
	reset_with_mailbox(&page->waker, INT64_MAX);
	page->descriptor = (struct amd_queue){
		.features = AMD_QUEUE_FEATURE_DISPATCH,
		.ring = (uintptr_t)slots,
		.packets = packets,
		.id = queue->number,
		.lds_aperture_high = gpu->lds_aperture >> 32,
		.scratch_aperture_high = gpu->scratch_aperture >> 32,
		.max_cu_id = gpu->compute_units - 1,
		.max_wave_id = gpu->waves_per_unit - 1,
		.read_index_offset = offsetof(struct amd_queue, read_index),
		/* Firmware reads this once, and any stream may want times. */
		.properties = AMD_QUEUE_64_BIT | AMD_QUEUE_PROFILING,
		.inactive_signal = (uintptr_t)&page->inactive,
	};
	queue->hw.write_pointer = &page->descriptor.write_index;
	queue->hw.read_pointer = &page->descriptor.read_index;
	queue->hw.inactive = &page->inactive.amd.value;
}

/* The GPU has read each slot since the CPU last wrote it, so every slot is a
 * cache miss. Prefetching this far ahead overlaps those misses. */
#define SLOTS_AHEAD 12

void kfdrt_aql_push_all(struct kfdrt_queue *queue,
			const union aql_packet *packets, size_t count)
{
	const union aql_packet *end = packets + count;
	union aql_packet *slot = kfdrt_aql_slot(queue);
	union aql_packet *ring = kfdrt_queue_at(queue, 0);

	if (kfdrt_logging()) {
		while (packets < end)
			kfdrt_aql_push(queue, packets++);
		return;
	}
	for (; packets < end; packets++) {
		kfdrt_prefetch_for_write(slot + SLOTS_AHEAD);
		kfdrt_aql_put_body(slot, packets);
		__atomic_store_n(slot->dwords, packets->dwords[0],
				 __ATOMIC_RELEASE);
		if (++slot == ring + KFDRT_AQL_PACKETS)
			slot = ring;
	}
	queue->tail += count * sizeof(*slot);
}

bool kfdrt_aql_close_tick(struct kfdrt_queue *queue)
{
	union aql_packet packet = kfdrt_aql_release(queue), *slot;

	if (!queue->open)
		return false;
	slot = kfdrt_aql_slot(queue);
	kfdrt_aql_put_body(slot, &packet);
	kfdrt_aql_finish(
		queue, slot, packet.dwords[0], false,
		kfdrt_timeline_mark(queue->last.timeline, queue->last.tick)
			.signal);
	kfdrt_queue_ring(queue);
	return true;
}

void kfdrt_aql_push_interrupt(struct kfdrt_queue *queue)
{
	struct kfdrt_aql_page *page = queue->page->address;
	union aql_packet *slot = kfdrt_aql_slot(queue);

	/* Build the packet in place. Copying one that has just been built would
	 * stall on the stores. */
	memset(slot->dwords + 1, 0, sizeof(*slot) - sizeof(uint32_t));
	slot->barrier.completion = (uintptr_t)&page->waker;
	kfdrt_aql_seal(queue, slot,
		       kfdrt_aql_header(AQL_BARRIER_AND, AQL_SCOPE_NONE,
					AQL_SCOPE_NONE));
}
