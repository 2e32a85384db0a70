/*
 * An SDMA 4.4.2 queue. Transfers leave the ring for a window, from which a
 * hostile engine runs them in any order; packets that wait for earlier ones
 * empty it first. Layouts: sdma_registers.h in ROCr.
 */
#include "hdp.h"
#include "page_table.h"
#include "pcie.h"
#include "pm4.h"
#include "sdma_transfer.h"

#include <inttypes.h>
#include <string.h>

#define MAX_WORDS 13
#define HOSTILE_WINDOW 64
/* The work of one step of a queue, and of one packet, in bytes moved. */
#define STEP_BUDGET (1u << 20)
#define PACKET_COST 512

#define OP_TRAP 6
#define TRAP_ID_BITS 28
#define POLL_FOR_EVER 0xfffu
#define NO_COUNTER GPU_COUNTERS

struct sdma_queue {
	struct gpu_queue base;
	uint64_t last_doorbell;
	struct sdma_transfer window[HOSTILE_WINDOW];
	unsigned pending;
	bool draining;
	bool begun; /* The packet at the read pointer is counted, and waits. */
};

static uint32_t ring_word(struct gpu_queue *queue, uint64_t index)
{
	uint64_t at = (queue->read + 4 * index) & (queue->config.ring_size - 1);
	const uint32_t *word =
		hw_host(queue, queue->config.ring + at, GPU_EXECUTE);

	return *word;
}

static bool write_words(struct gpu_queue *queue, const uint32_t *words)
{
	uint64_t to = sdma_address(queue, &words[1], 4);

	for (uint64_t i = 0; i <= words[3]; i++)
		hw_store32(queue, to + 4 * i, ring_word(queue, 4 + i));
	pcie_count(queue->gpu, GPU_COUNT_PCIE_WRITTEN_BYTES, to,
		   4 * (words[3] + 1ull));
	return true;
}

/*
 * A fence just before a TRAP fills an event's mailbox, so it does not count as
 * a completion.
 */
static bool fence_completes(struct gpu_queue *queue)
{
	return queue->limit - queue->read == 16 ||
	       ring_word(queue, 4) != OP_TRAP;
}

static bool fence(struct gpu_queue *queue, const uint32_t *words)
{
	uint64_t address = sdma_address(queue, &words[1], 4);

	if (fence_completes(queue)) {
		if (hw_injected(queue->gpu, GPU_INJECT_LOST_FENCE))
			return true;
		hw_count(queue->gpu, GPU_COUNT_COMPLETION_SIGNALS, 1);
	}
	hw_store32(queue, address, words[3]);
	return true;
}

static bool trap(struct gpu_queue *queue, const uint32_t *words)
{
	hw_interrupt(queue, words[1], TRAP_ID_BITS);
	return true;
}

static bool poll_memory(struct gpu_queue *queue, const uint32_t *words)
{
	uint32_t value = hw_load32(queue, sdma_address(queue, &words[1], 4));

	/*
	 * A poll with a limited number of retries gives up within microseconds,
	 * and the engine goes on.
	 */
	return pm4_compare(queue, words[0] >> 28 & 7, value & words[4],
			   words[3]) ||
	       words[5] >> 16 != POLL_FOR_EVER;
}

static bool flush_hdp(struct gpu_queue *queue, const uint32_t *words)
{
	if (!words[2])
		hw_fail(queue, GPU_ERROR_PACKET_UNSUPPORTED,
			"a poll of a register that is not the HDP flush");
	hdp_flush(queue->gpu);
	return true;
}

static bool add64(struct gpu_queue *queue, const uint32_t *words)
{
	uint64_t address = sdma_address(queue, &words[1], 8);
	const struct gpu_range *range = hw_find(queue->gpu, address);

	if (range && range->home == GPU_HOME_SYSTEM &&
	    !queue->gpu->config.host_atomics)
		hw_fail(queue, GPU_ERROR_PACKET_UNSUPPORTED,
			"an atomic on system memory, over a link without atomics");
	if (hw_injected(queue->gpu, GPU_INJECT_LOST_FENCE))
		return true;
	hw_count(queue->gpu, GPU_COUNT_COMPLETION_SIGNALS, 1);
	hw_add64(queue, address, hw_join(&words[3]));
	return true;
}

static bool timestamp(struct gpu_queue *queue, const uint32_t *words)
{
	hw_store64(queue, sdma_address(queue, &words[1], 8), gpu_clock());
	return true;
}

#define ANY 0xffffffffu
#define ADDRESS ANY, ANY
#define SURFACE ADDRESS, 0x3fff3fff, 0xffffe7ff, 0x0fffffff

/* clang-format off */
static const struct packet_kind {
	const char *name;
	uint32_t header; /* The first dword, without the bits in fields[0]. */
	unsigned words;
	uint32_t fields[MAX_WORDS]; /* The bits of each dword that may be set. */
	unsigned counter;
	sdma_decoder *decode;
	/* It returns false to wait. */
	bool (*run)(struct gpu_queue *, const uint32_t *);
	unsigned signal_bytes; /* What it touches at the address in dword 1. */
	bool is_copy;
	bool waits_for_transfers;
} kinds[] = {
	{ "copy", 0x00000001, 7, { 0, 0x3fffffff, 0, ADDRESS, ADDRESS },
	  GPU_COUNT_SDMA_LINEAR, .decode = sdma_decode_linear,
	  .is_copy = true },
	{ "fence", 0x00000005, 4, { 0, ADDRESS, ANY },
	  GPU_COUNT_SDMA_FENCES, .run = fence, .signal_bytes = 4,
	  .waits_for_transfers = true },
	{ "atomic", 0x5e00000a, 8, { 0, ADDRESS, ANY, ANY, ANY, ANY, 0x1fff },
	  GPU_COUNT_SDMA_ATOMICS, .run = add64, .signal_bytes = 8,
	  .waits_for_transfers = true },
	{ "poll", 0x80000008, 6, { 0x70000000, ADDRESS, ANY, ANY, 0x0fffffff },
	  GPU_COUNT_SDMA_POLLS, .run = poll_memory, .signal_bytes = 4 },
	{ "nop", 0x00000000, 1, { 0x3fff0000 },
	  NO_COUNTER, .waits_for_transfers = true },
	{ "trap", 0x00000006, 2, { 0, 0x0fffffff },
	  GPU_COUNT_SDMA_TRAPS, .run = trap },
	{ "hdp-flush", 0x00000008, 6, { 0, 0, 0x80000000, 0, 0, 0 },
	  NO_COUNTER, .run = flush_hdp },
	{ "fill", 0x0000000b, 5, { 0xc0000000, ADDRESS, ANY, 0x003fffff },
	  GPU_COUNT_SDMA_FILLS, .decode = sdma_decode_fill },
	{ "sub-window", 0x00000401, 13,
	  { 0xe0000000, SURFACE, SURFACE, 0x3fff3fff, 0x000007ff },
	  GPU_COUNT_SDMA_SUB_WINDOWS, .decode = sdma_decode_sub_window,
	  .is_copy = true },
	{ "swap", 0x00000901, 7, { 0, 0x3fffffff, 0, ADDRESS, ADDRESS },
	  GPU_COUNT_SDMA_SWAPS, .decode = sdma_decode_swap, .is_copy = true },
	{ "broadcast", 0x08000001, 9,
	  { 0, 0x3fffffff, 0, ADDRESS, ADDRESS, ADDRESS },
	  GPU_COUNT_SDMA_BROADCASTS, .decode = sdma_decode_broadcast,
	  .is_copy = true },
	{ "timestamp", 0x0000020d, 3, { 0, ADDRESS },
	  GPU_COUNT_SDMA_TIMESTAMPS, .run = timestamp, .signal_bytes = 8,
	  .waits_for_transfers = true },
	{ "write", 0x00000002, 4, { 0, ADDRESS, 0x000fffff },
	  NO_COUNTER, .run = write_words },
};
/* clang-format on */

struct packet {
	const struct packet_kind *kind;
	uint32_t words[MAX_WORDS];
	uint64_t size; /* In bytes, with whatever trails the fixed part. */
};

static bool is_nop(const struct packet_kind *kind)
{
	return !kind->header;
}

static const struct packet_kind *kind_of(struct gpu_queue *queue,
					 uint32_t header)
{
	for (size_t i = 0; i < ARRAY_COUNT(kinds); i++)
		if ((header & ~kinds[i].fields[0]) == kinds[i].header)
			return &kinds[i];
	hw_fail(queue, GPU_ERROR_PACKET_UNSUPPORTED,
		"unknown packet %#010x (op %u, sub-op %u)", header,
		header & 0xff, header >> 8 & 0xff);
}

static void check_length(struct gpu_queue *queue, const struct packet *packet)
{
	if (packet->size > queue->limit - queue->read)
		hw_fail(queue, GPU_ERROR_PACKET_UNSUPPORTED,
			"the doorbell, %" PRIu64
			", ends inside a %s packet: it counts bytes",
			queue->limit, packet->kind->name);
}

static void fetch(struct gpu_queue *queue, struct packet *packet)
{
	uint32_t *words = packet->words;
	uint64_t at = queue->read & (queue->config.ring_size - 1);
	uint64_t at_hand =
		hw_min(sizeof(packet->words), queue->config.ring_size - at);
	const uint32_t *ring =
		hw_span(queue, queue->config.ring + at, &at_hand, GPU_EXECUTE);
	const struct packet_kind *kind = kind_of(queue, words[0] = ring[0]);

	packet->kind = kind;
	packet->size = 4ull * kind->words;
	check_length(queue, packet);
	for (uint64_t i = 1; i < kind->words; i++) {
		words[i] = 4 * i < at_hand ? ring[i] : ring_word(queue, i);
		if (words[i] & ~kind->fields[i])
			hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
				"dword %" PRIu64
				" of a %s packet is %#010x, but only bits %#010x may be set",
				i, kind->name, words[i], kind->fields[i]);
	}
	if (is_nop(kind))
		packet->size += 4ull * (words[0] >> 16);
	else if (kind->run == write_words)
		packet->size += 4 * (words[3] + 1ull);
	check_length(queue, packet);
}

static void note_packet(struct gpu_queue *queue, const struct packet *packet)
{
	const struct packet_kind *kind = packet->kind;
	struct gpu *gpu = queue->gpu;

	hw_inject_at_packet(queue);
	hw_trace(queue, kind->name, packet->words, kind->words);
	hw_count(gpu, GPU_COUNT_SDMA_PACKETS, 1);
	if (kind->counter != NO_COUNTER)
		hw_count(gpu, kind->counter, 1);
	if (kind->signal_bytes)
		pcie_count(gpu, GPU_COUNT_PCIE_SIGNAL_BYTES,
			   hw_join(&packet->words[1]), kind->signal_bytes);
	if (kind->is_copy) {
		hw_count(gpu, GPU_COUNT_SDMA_COPIES, 1);
		hw_count(gpu, GPU_COUNT_ENGINE_COPIES + queue->config.engine,
			 1);
	}
}

/*
 * Insert a transfer in the window, which runs from its end. A hostile engine
 * mostly runs the newest first, and sometimes picks a random place.
 */
static void add_transfer(struct sdma_queue *sdma, struct sdma_transfer transfer)
{
	unsigned last = sdma->pending++;
	unsigned place = last && !hw_random(4) ? hw_random(last) : last;

	if (place != last)
		sdma->window[last] = sdma->window[place];
	sdma->window[place] = transfer;
	sdma->draining = !hw.options.hostile || sdma->pending == HOSTILE_WINDOW;
}

/* Return: false if the packet at the read pointer has to wait. */
static bool take_packet(struct sdma_queue *sdma)
{
	struct gpu_queue *queue = &sdma->base;
	struct packet packet = { 0 };

	fetch(queue, &packet);

	const struct packet_kind *kind = packet.kind;

	if (kind->waits_for_transfers && sdma->pending)
		return false;
	if (!sdma->begun && !is_nop(kind))
		note_packet(queue, &packet);
	sdma->begun = true;
	if (kind->decode)
		add_transfer(sdma, kind->decode(queue, packet.words));
	else if (kind->run && !kind->run(queue, packet.words))
		return false;
	sdma->begun = false;
	hdp_poll(queue->gpu);
	queue->read += packet.size;
	/*
	 * NOPs can pad most of a ring, so do not store the pointer after each.
	 */
	if (!is_nop(kind) || queue->read == queue->limit)
		hw_store64(queue, queue->config.read_pointer, queue->read);
	return true;
}

static void check_doorbell(struct sdma_queue *sdma, uint64_t value)
{
	struct gpu_queue *queue = &sdma->base;
	uint64_t written = hw_load64(queue, queue->config.write_pointer);
	const char *mistake = NULL;

	if (value < sdma->last_doorbell)
		mistake = "is below the last one: it must not wrap";
	else if (value % 4)
		mistake = "is no multiple of 4: it counts bytes";
	else if (value > written)
		mistake = "is ahead of the write pointer";
	else if (value > queue->read + queue->config.ring_size)
		mistake = "overruns the ring";
	if (mistake)
		hw_fail(queue, GPU_ERROR_PACKET_UNSUPPORTED,
			"doorbell %" PRIu64 " %s", value, mistake);
	sdma->last_doorbell = value;
}

/* Return: whether an empty ring has got work. */
static bool find_work(struct sdma_queue *sdma)
{
	struct gpu_queue *queue = &sdma->base;
	bool was_empty = queue->read == queue->limit;
	uint64_t limit = 0;

	if (hw_take_doorbell(queue, &limit))
		check_doorbell(sdma, limit);
	else if (hw.options.hostile && queue->limit && !hw_random(4))
		limit = hw_load64(queue, queue->config.write_pointer);
	if (limit <= queue->limit)
		return false;
	queue->limit = limit;
	hdp_poll(queue->gpu);
	return was_empty;
}

static enum hw_progress step(struct gpu_queue *queue)
{
	struct sdma_queue *sdma = (struct sdma_queue *)queue;
	uint64_t work = 0;

	if (find_work(sdma) && hw_maybe_delay(queue, 2))
		return HW_BUSY;
	while (work < STEP_BUDGET) {
		if (sdma->draining) {
			if (sdma_transfer_run(&sdma->window[sdma->pending - 1],
					      queue, &work, STEP_BUDGET))
				sdma->draining = --sdma->pending;
		} else if (queue->read != queue->limit && take_packet(sdma)) {
			work += PACKET_COST;
		} else if (sdma->pending) {
			sdma->draining = true;
			if (hw_maybe_delay(
				    queue,
				    queue->limit - queue->read < 256 ? 2 : 512))
				return HW_BUSY;
		} else {
			break;
		}
	}
	if (work)
		return HW_BUSY;
	return queue->read == queue->limit ? HW_IDLE : HW_STALLED;
}

const struct hw_engine sdma_engine = {
	.name = "SDMA",
	.queue_size = sizeof(struct sdma_queue),
	.step = step,
};
