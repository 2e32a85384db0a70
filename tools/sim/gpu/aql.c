/*
 * The AQL packet processor. It launches packets in order. A dispatch leaves the
 * ring at its launch and runs beside others unless a barrier bit says no; every
 * other packet holds the ring until it completes.
 */
#include "amd_queue.h"
#include "cache.h"
#include "dispatch.h"
#include "hdp.h"
#include "page_table.h"
#include "pcie.h"
#include "pm4.h"

#include <inttypes.h>
#include <string.h>

#define MAX_IN_FLIGHT 16
/* The work of one step of a queue, and of one packet, in wave instructions. */
#define STEP_BUDGET 16384
#define PACKET_COST 64

struct aql_queue {
	struct gpu_queue base;
	bool checked;
	struct dispatch dispatches[MAX_IN_FLIGHT];
	unsigned in_flight; /* A bit for each of the dispatches in use. */
	/* The packet at the read pointer, if it has begun and holds the ring.
	 */
	bool holding;
	union aql_packet packet;
	uint64_t start_time;
	struct pm4_buffer pm4;
	/* Launch nothing until the host has set this signal to 0. */
	uint64_t host_signal;
	bool return_scratch;
	bool rejection_told;
};

static uint64_t slot_count(const struct gpu_queue *queue)
{
	return queue->config.ring_size / sizeof(union aql_packet);
}

static uint64_t slot_address(const struct gpu_queue *queue)
{
	return queue->config.ring + (queue->read & (slot_count(queue) - 1)) *
					    sizeof(union aql_packet);
}

/* Return: how far the doorbell lets the processor read. */
static uint64_t limit_after_doorbell(struct gpu_queue *queue, uint64_t value)
{
	uint64_t written = hw_load64(queue, queue->config.write_pointer);

	if (value >= written)
		hw_fail(queue, GPU_ERROR_PACKET_UNSUPPORTED,
			"doorbell %" PRIu64 " with write pointer %" PRIu64
			": ring the index of the last packet, after writing the pointer",
			value, written);
	if (value >= queue->read + slot_count(queue))
		hw_fail(queue, GPU_ERROR_PACKET_UNSUPPORTED,
			"doorbell %" PRIu64 " overruns the ring", value);
	/*
	 * With several producers, one's doorbell store can overwrite another's
	 * before it is polled. So trust the write pointer instead.
	 */
	if (queue->config.doorbell &&
	    amd_queue_field(queue, AMD_QUEUE_TYPE) != AMD_QUEUE_TYPE_SINGLE)
		return written;
	return value + 1;
}

/* Return: whether an empty ring has got work. */
static bool find_work(struct aql_queue *aql)
{
	struct gpu_queue *queue = &aql->base;
	bool was_empty = queue->read == queue->limit;
	uint64_t value, limit = 0;

	if (hw_take_doorbell(queue, &value)) {
		if (!aql->checked)
			amd_queue_check(queue);
		aql->checked = true;
		limit = limit_after_doorbell(queue, value);
	} else if (hw.options.hostile && aql->checked && !hw_random(4)) {
		limit = hw_load64(queue, queue->config.write_pointer);
	}
	if (limit <= queue->limit)
		return false;
	queue->limit = limit;
	return was_empty;
}

/* Return: false if the producer has not yet written the next header. */
static bool fetch(struct gpu_queue *queue, union aql_packet *packet)
{
	uint32_t *slot = hw_host(queue, slot_address(queue), GPU_EXECUTE);
	uint32_t header = __atomic_load_n(slot, __ATOMIC_ACQUIRE);

	if (AQL_TYPE(header) == AQL_INVALID)
		return false;
	hw_note_acquire(slot_address(queue));
	hdp_poll(queue->gpu);
	memcpy(packet, slot, sizeof(*packet));
	packet->words[0] = header;
	if (header & AQL_HEADER_RESERVED ||
	    AQL_ACQUIRE(header) > SCOPE_SYSTEM ||
	    AQL_RELEASE(header) > SCOPE_SYSTEM)
		hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
			"header %#x has reserved bits or a reserved fence scope",
			packet->header);
	return true;
}

static void count_fence(struct gpu *gpu, enum cache_scope scope,
			enum gpu_counter agent, enum gpu_counter system)
{
	if (scope != SCOPE_NONE)
		hw_count(gpu, scope == SCOPE_AGENT ? agent : system, 1);
}

/*
 * Count each awaited signal as one read, since the real number of reads depends
 * on timing.
 */
static void count_waits(struct gpu *gpu, const uint64_t *signals, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (signals[i])
			pcie_count(gpu, GPU_COUNT_PCIE_SIGNAL_BYTES, signals[i],
				   sizeof(int64_t));
}

static void note_packet(struct aql_queue *aql, const char *name,
			enum gpu_counter counter)
{
	hw_trace(&aql->base, name, aql->packet.words,
		 ARRAY_COUNT(aql->packet.words));
	hw_count(aql->base.gpu, GPU_COUNT_AQL_PACKETS, 1);
	hw_count(aql->base.gpu, counter, 1);
	count_fence(aql->base.gpu, AQL_ACQUIRE(aql->packet.header),
		    GPU_COUNT_AGENT_ACQUIRES, GPU_COUNT_SYSTEM_ACQUIRES);
	count_fence(aql->base.gpu, AQL_RELEASE(aql->packet.header),
		    GPU_COUNT_AGENT_RELEASES, GPU_COUNT_SYSTEM_RELEASES);
	if (counter == GPU_COUNT_BARRIERS)
		count_waits(aql->base.gpu, aql->packet.barrier.signals,
			    ARRAY_COUNT(aql->packet.barrier.signals));
	else if (counter == GPU_COUNT_BARRIER_VALUES)
		count_waits(aql->base.gpu, &aql->packet.barrier_value.signal,
			    1);
}

static void free_slot(struct gpu_queue *queue)
{
	uint16_t *header = hw_host(queue, slot_address(queue), GPU_WRITE);

	__atomic_store_n(header, AQL_INVALID, __ATOMIC_RELAXED);
	hw_store64(queue, queue->config.read_pointer, ++queue->read);
}

static bool launch_dispatch(struct aql_queue *aql)
{
	struct gpu_queue *queue = &aql->base;
	uint32_t private_bytes = aql->packet.dispatch.private_bytes;
	unsigned index = __builtin_ctz(~aql->in_flight);

	if (index == MAX_IN_FLIGHT)
		return false;
	if (private_bytes && !amd_queue_has_scratch(queue, private_bytes)) {
		/* The host frees the old scratch, so nothing may be using it.
		 */
		if (aql->in_flight)
			return false;
		aql->host_signal =
			amd_queue_ask_host(queue, AMD_QUEUE_NEEDS_SCRATCH);
		if (!aql->host_signal)
			hw_fail(queue, GPU_ERROR_PACKET_UNSUPPORTED,
				"the kernel needs more scratch than the queue has, and there is no queue_inactive_signal to ask for it by");
		return true;
	}
	hw_inject_at_packet(queue);
	aql->return_scratch =
		private_bytes && amd_queue_field(queue, AMD_QUEUE_PROPERTIES) &
					 AMD_QUEUE_SCRATCH_ONCE;
	note_packet(aql, "dispatch", GPU_COUNT_DISPATCHES);
	dispatch_begin(&aql->dispatches[index], queue, &aql->packet,
		       slot_address(queue));
	aql->in_flight |= 1u << index;
	cache_acquire(queue->gpu, AQL_ACQUIRE(aql->packet.header));
	free_slot(queue);
	return true;
}

static void begin_vendor_packet(struct aql_queue *aql)
{
	struct gpu_queue *queue = &aql->base;

	switch (aql->packet.format) {
	case AQL_VENDOR_PM4:
		note_packet(aql, "pm4", GPU_COUNT_PM4_BUFFERS);
		pm4_begin(&aql->pm4, queue, &aql->packet);
		break;
	case AQL_VENDOR_BARRIER_VALUE:
		note_packet(aql, "barrier-value", GPU_COUNT_BARRIER_VALUES);
		break;
	default:
		hw_fail(queue, GPU_ERROR_PACKET_VENDOR,
			"unknown vendor packet %#x%s", aql->packet.format,
			aql->packet.words[0]
				? ""
				: ": a free slot's header must be INVALID, not 0");
	}
}

static void begin_holding_packet(struct aql_queue *aql)
{
	struct gpu_queue *queue = &aql->base;

	hw_inject_at_packet(queue);
	switch (AQL_TYPE(aql->packet.header)) {
	case AQL_BARRIER_AND:
		note_packet(aql, "barrier-and", GPU_COUNT_BARRIERS);
		break;
	case AQL_BARRIER_OR:
		note_packet(aql, "barrier-or", GPU_COUNT_BARRIERS);
		break;
	case AQL_VENDOR:
		begin_vendor_packet(aql);
		break;
	default:
		hw_fail(queue, GPU_ERROR_PACKET_UNSUPPORTED,
			"unknown packet type %u", AQL_TYPE(aql->packet.header));
	}
	aql->start_time = amd_queue_start_time(queue);
	aql->holding = true;
}

/*
 * A signal need only be seen at 0 once, so remove it from the packet when it
 * is.
 */
static bool barrier_passes(struct aql_queue *aql, bool any_will_do)
{
	uint64_t *signals = aql->packet.barrier.signals;
	bool pending = false;

	for (size_t i = 0; i < ARRAY_COUNT(aql->packet.barrier.signals); i++) {
		if (!signals[i])
			continue;
		if (amd_signal_value(&aql->base, signals[i]))
			pending = true;
		else if (any_will_do)
			return true;
		else
			signals[i] = 0;
	}
	return !pending;
}

static bool barrier_value_passes(struct aql_queue *aql)
{
	const union aql_packet *packet = &aql->packet;
	int64_t reference = packet->barrier_value.value;

	if (!packet->barrier_value.signal)
		return true;

	int64_t value =
		amd_signal_value(&aql->base, packet->barrier_value.signal) &
		packet->barrier_value.mask;

	switch (packet->barrier_value.condition) {
	case AQL_EQUAL:
		return value == reference;
	case AQL_NOT_EQUAL:
		return value != reference;
	case AQL_LESS:
		return value < reference;
	case AQL_AT_LEAST:
		return value >= reference;
	default:
		hw_fail(&aql->base, GPU_ERROR_PACKET_VENDOR,
			"barrier-value has the unknown condition %u",
			packet->barrier_value.condition);
	}
}

static bool finish_holding_packet(struct aql_queue *aql)
{
	struct gpu_queue *queue = &aql->base;
	unsigned type = AQL_TYPE(aql->packet.header);
	bool done;

	if (type != AQL_VENDOR)
		done = barrier_passes(aql, type == AQL_BARRIER_OR);
	else if (aql->packet.format == AQL_VENDOR_PM4)
		done = pm4_run(&aql->pm4, queue, !aql->in_flight);
	else
		done = barrier_value_passes(aql);
	if (!done)
		return false;
	aql->holding = false;
	hdp_poll(queue->gpu);
	cache_acquire(queue->gpu, AQL_ACQUIRE(aql->packet.header));
	free_slot(queue);
	amd_queue_complete(queue, &aql->packet, aql->start_time);
	return true;
}

static bool host_has_answered(struct aql_queue *aql)
{
	if (aql->host_signal && !amd_signal_value(&aql->base, aql->host_signal))
		aql->host_signal = 0;
	return !aql->host_signal;
}

/* Return: whether the scratch handshakes with the host are over. */
static bool host_is_ready(struct aql_queue *aql)
{
	if (aql->return_scratch) {
		if (aql->in_flight)
			return false;
		aql->return_scratch = false;
		aql->host_signal = amd_queue_ask_host(
			&aql->base, AMD_QUEUE_RETURNS_SCRATCH);
	}
	return host_has_answered(aql);
}

/* Return: whether the packet at the read pointer made any progress. */
static bool launch(struct aql_queue *aql)
{
	struct gpu_queue *queue = &aql->base;

	if (aql->holding)
		return finish_holding_packet(aql);
	if (!host_is_ready(aql) || queue->read == queue->limit ||
	    !fetch(queue, &aql->packet) ||
	    (aql->packet.header & AQL_BARRIER_BIT && aql->in_flight))
		return false;
	if (AQL_TYPE(aql->packet.header) == AQL_DISPATCH)
		return launch_dispatch(aql);
	begin_holding_packet(aql);
	finish_holding_packet(aql);
	return true;
}

/* Return: whether any kernel did more than wait. */
static bool run_kernels(struct aql_queue *aql, uint64_t *work)
{
	bool moved = false;

	for (unsigned left = aql->in_flight, index; left; left ^= 1u << index) {
		index = hw.options.hostile && hw_random(4)
				? 31 - __builtin_clz(left)
				: __builtin_ctz(left);

		struct dispatch *dispatch = &aql->dispatches[index];

		moved |= dispatch_run(dispatch, &aql->base, work) == HW_BUSY;
		if (!dispatch_done(dispatch))
			continue;
		aql->in_flight ^= 1u << index;
		amd_queue_complete(&aql->base, &dispatch->packet,
				   dispatch->start_time);
	}
	return moved;
}

/* A hostile processor launches all that it may before it runs any of it. */
static bool launch_some(struct aql_queue *aql, uint64_t *work)
{
	bool launched = false;

	while (*work < STEP_BUDGET && launch(aql)) {
		*work += PACKET_COST;
		launched = true;
		if (!hw.options.hostile)
			break;
	}
	return launched;
}

/*
 * A rejected packet's error goes to queue_inactive_signal, and KFD hears of it
 * only once the host has cleared that. A queue with no such signal cannot wait.
 */
static enum hw_progress report_rejection(struct aql_queue *aql)
{
	struct gpu_queue *queue = &aql->base;

	if (aql->checked && !aql->rejection_told) {
		aql->host_signal = amd_queue_ask_host(
			queue, amd_queue_rejection(queue->rejection));
		aql->rejection_told = true;
	}
	if (!host_has_answered(aql))
		return HW_STALLED;
	hw_raise(queue, queue->rejection);
	return HW_BUSY;
}

static enum hw_progress step(struct gpu_queue *queue)
{
	struct aql_queue *aql = (struct aql_queue *)queue;
	bool moved = false;

	if (queue->rejection)
		return report_rejection(aql);
	if (find_work(aql)) {
		if (hw_maybe_delay(queue, 2))
			return HW_BUSY;
		/*
		 * Only a hostile GPU keeps stale code until the driver
		 * invalidates it.
		 */
		if (!hw.options.hostile && queue->gpu->code)
			isa_code_invalidate(queue->gpu->code);
	}
	for (uint64_t work = 0; work < STEP_BUDGET; moved = true) {
		bool launched = launch_some(aql, &work);
		bool drained = queue->read == queue->limit;

		/*
		 * The read pointer has moved, but no kernarg has been read. A
		 * pause here exposes a driver that reuses kernargs too early.
		 */
		if (launched && aql->in_flight &&
		    hw_maybe_delay(queue, drained ? 2 : 512))
			return HW_BUSY;
		if (!run_kernels(aql, &work) && !launched)
			break;
	}
	if (moved)
		return HW_BUSY;
	return queue->read != queue->limit || aql->in_flight || aql->host_signal
		       ? HW_STALLED
		       : HW_IDLE;
}

static void release(struct gpu_queue *queue)
{
	struct aql_queue *aql = (struct aql_queue *)queue;

	for (unsigned i = 0; i < MAX_IN_FLIGHT; i++)
		dispatch_release(&aql->dispatches[i]);
}

const struct hw_engine aql_engine = {
	.name = "command processor",
	.queue_size = sizeof(struct aql_queue),
	.step = step,
	.release = release,
};
