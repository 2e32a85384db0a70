#include "amd_queue.h"

#include "cache.h"
#include "page_table.h"
#include "pcie.h"

#include <inttypes.h>

/* COMPUTE_TMPRING_SIZE, for one XCC. */
#define TMPRING_WAVES(value) ((value) & 0xfffu)
#define TMPRING_WAVE_BYTES(value) (((value) >> 12 & 0x1fffu) * 1024ull)
#define BUFFER_BASE_MASK ((1ull << 48) - 1)
#define WAVE_LANES 64ull

uint32_t amd_queue_field(struct gpu_queue *queue, unsigned offset)
{
	return hw_load32(queue, amd_queue_address(queue) + offset);
}

void amd_queue_check(struct gpu_queue *queue)
{
	if (amd_queue_address(queue) % AMD_QUEUE_ALIGNMENT ||
	    queue->config.write_pointer % sizeof(uint64_t) ||
	    amd_queue_field(queue, AMD_QUEUE_READ_ID_OFFSET) !=
		    AMD_QUEUE_READ_ID)
		hw_fail(queue, GPU_ERROR_PACKET_UNSUPPORTED,
			"the read pointer is not in an amd_queue_t: that is 64-aligned, and says at byte 136 that the pointer is at byte 128");
}

uint64_t amd_queue_start_time(struct gpu_queue *queue)
{
	uint32_t properties = amd_queue_field(queue, AMD_QUEUE_PROPERTIES);

	return properties & AMD_QUEUE_PROFILING ? gpu_clock() : 0;
}

static void check_signal(struct gpu_queue *queue, uint64_t signal)
{
	if (signal % AMD_SIGNAL_ALIGNMENT)
		hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
			"signal %#" PRIx64 " is not 64-aligned", signal);
}

int64_t amd_signal_value(struct gpu_queue *queue, uint64_t signal)
{
	check_signal(queue, signal);
	return (int64_t)hw_load64(queue, signal + AMD_SIGNAL_VALUE);
}

struct mailbox {
	uint64_t address;
	uint32_t event_id;
};

/*
 * Read the mailbox before the signal's value changes, because a waiter may then
 * free the signal.
 */
static struct mailbox mailbox_of(struct gpu_queue *queue, uint64_t signal)
{
	check_signal(queue, signal);

	struct mailbox mailbox = {
		hw_load64(queue, signal + AMD_SIGNAL_MAILBOX),
		hw_load32(queue, signal + AMD_SIGNAL_EVENT_ID),
	};

	if (mailbox.address % sizeof(uint64_t))
		hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
			"the mailbox of signal %#" PRIx64 " is not 8-aligned",
			signal);
	return mailbox;
}

static void notify(struct gpu_queue *queue, struct mailbox mailbox)
{
	if (!mailbox.address)
		return;
	hw_store64(queue, mailbox.address, mailbox.event_id);
	hw_interrupt(queue, mailbox.event_id, 32);
}

/*
 * Count a completion's traffic. The firmware reads the mailbox and the event's
 * id even if it raises no interrupt.
 */
static void count_completion(struct gpu *gpu, uint64_t signal,
			     struct mailbox mailbox, bool timed)
{
	hw_count(gpu, GPU_COUNT_COMPLETION_SIGNALS, 1);
	pcie_count(gpu, GPU_COUNT_PCIE_SIGNAL_BYTES, signal,
		   sizeof(mailbox.address) + sizeof(mailbox.event_id) +
			   (timed ? 3 : 1) * sizeof(uint64_t));
	if (mailbox.address)
		pcie_count(gpu, GPU_COUNT_PCIE_SIGNAL_BYTES, mailbox.address,
			   sizeof(uint64_t));
}

void amd_queue_complete(struct gpu_queue *queue, const union aql_packet *packet,
			uint64_t start_time)
{
	uint64_t signal = packet->completion;

	cache_release(queue->gpu, AQL_RELEASE(packet->header));
	if (!signal || hw_injected(queue->gpu, GPU_INJECT_LOST_FENCE))
		return;

	struct mailbox mailbox = mailbox_of(queue, signal);

	count_completion(queue->gpu, signal, mailbox, start_time);
	if (start_time) {
		hw_store64(queue, signal + AMD_SIGNAL_START, start_time);
		hw_store64(queue, signal + AMD_SIGNAL_END, gpu_clock());
	}
	hw_add64(queue, signal + AMD_SIGNAL_VALUE, UINT64_MAX);
	notify(queue, mailbox);
}

/*
 * The interpreter keeps private memory itself, so only check that the queue
 * owns enough scratch memory.
 */
bool amd_queue_has_scratch(struct gpu_queue *queue, uint32_t lane_bytes)
{
	uint32_t tmpring = amd_queue_field(queue, AMD_QUEUE_TMPRING_SIZE);
	uint64_t wave_bytes = TMPRING_WAVE_BYTES(tmpring);
	uint64_t size =
		wave_bytes * TMPRING_WAVES(tmpring) * queue->gpu->config.xccs;

	if (!size || wave_bytes < lane_bytes * WAVE_LANES)
		return false;

	uint64_t base = hw_load64(queue, amd_queue_address(queue) +
						 AMD_QUEUE_SCRATCH_DESCRIPTOR) &
			BUFFER_BASE_MASK;

	hw_host(queue, base, GPU_WRITE);
	hw_host(queue, base + size - 1, GPU_WRITE);
	return true;
}

enum amd_queue_request amd_queue_rejection(enum gpu_error error)
{
	switch (error) {
	case GPU_ERROR_DISPATCH_DIMENSIONS:
		return AMD_QUEUE_BAD_DIMENSIONS;
	case GPU_ERROR_DISPATCH_GROUP_SEGMENT:
		return AMD_QUEUE_BAD_GROUP_SEGMENT;
	case GPU_ERROR_DISPATCH_CODE:
		return AMD_QUEUE_BAD_CODE;
	case GPU_ERROR_DISPATCH_WORKGROUP_SIZE:
		return AMD_QUEUE_BAD_WORKGROUP_SIZE;
	case GPU_ERROR_DISPATCH_REGISTERS:
		return AMD_QUEUE_BAD_REGISTERS;
	case GPU_ERROR_PACKET_VENDOR:
		return AMD_QUEUE_BAD_VENDOR_FORMAT;
	default:
		return AMD_QUEUE_BAD_FORMAT;
	}
}

uint64_t amd_queue_ask_host(struct gpu_queue *queue,
			    enum amd_queue_request request)
{
	uint64_t signal = hw_load64(queue, amd_queue_address(queue) +
						   AMD_QUEUE_INACTIVE_SIGNAL);

	if (!signal)
		return 0;

	struct mailbox mailbox = mailbox_of(queue, signal);

	if (request == AMD_QUEUE_NEEDS_SCRATCH)
		hw_count(queue->gpu, GPU_COUNT_SCRATCH_REQUESTS, 1);
	hw_store64(queue, signal + AMD_SIGNAL_VALUE, request);
	notify(queue, mailbox);
	return signal;
}
