/* Layouts: sdma_registers.h in ROCr, vega10_sdma_pkt_open.h in Linux. */
#include "sdma_transfer.h"

#include "page_table.h"
#include "pcie.h"

#include <inttypes.h>
#include <string.h>

#define MAX_PIECE (256u << 10)
#define PIECE_COST 64
#define MAX_LOG2_ELEMENT 4
#define FILL_BYTES 0
#define FILL_DWORDS 2

uint64_t sdma_address(struct gpu_queue *queue, const uint32_t *words,
		      unsigned alignment)
{
	uint64_t address = hw_join(words);

	if (address % alignment)
		hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
			"address %#" PRIx64 " is not %u-aligned", address,
			alignment);
	return address;
}

struct sdma_transfer sdma_decode_linear(struct gpu_queue *queue,
					const uint32_t *words)
{
	(void)queue;
	return (struct sdma_transfer){
		.kind = SDMA_COPY,
		.from.address = hw_join(&words[3]),
		.to.address = hw_join(&words[5]),
		.width = words[1] + 1ull,
		.height = 1,
		.depth = 1,
	};
}

struct sdma_transfer sdma_decode_broadcast(struct gpu_queue *queue,
					   const uint32_t *words)
{
	struct sdma_transfer transfer = sdma_decode_linear(queue, words);

	transfer.kind = SDMA_BROADCAST;
	transfer.also_to = hw_join(&words[7]);
	if ((transfer.also_to ^ transfer.to.address) % 32)
		hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
			"a broadcast's destinations differ modulo 32");
	return transfer;
}

struct sdma_transfer sdma_decode_swap(struct gpu_queue *queue,
				      const uint32_t *words)
{
	struct sdma_transfer transfer = sdma_decode_linear(queue, words);

	transfer.kind = SDMA_SWAP;
	transfer.from.address = sdma_address(queue, &words[3], 64);
	transfer.to.address = sdma_address(queue, &words[5], 64);
	return transfer;
}

static struct sdma_surface decode_surface(struct gpu_queue *queue,
					  const uint32_t *words,
					  unsigned log2_element,
					  const struct sdma_transfer *box)
{
	uint64_t x = words[2] & 0x3fff, y = words[2] >> 16;
	uint64_t z = words[3] & 0x7ff;
	uint64_t pitch = ((words[3] >> 13) + 1ull) << log2_element;
	uint64_t slice = (words[4] + 1ull) << log2_element;

	if (((y || box->height > 1) && pitch % 4) ||
	    ((z || box->depth > 1) && slice % 4))
		hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
			"a sub-window's pitch (%" PRIu64 ") or slice (%" PRIu64
			") is no multiple of 4 bytes",
			pitch, slice);
	return (struct sdma_surface){
		.address = sdma_address(queue, words, 4) + (x << log2_element) +
			   y * pitch + z * slice,
		.pitch = pitch,
		.slice = slice,
	};
}

struct sdma_transfer sdma_decode_sub_window(struct gpu_queue *queue,
					    const uint32_t *words)
{
	unsigned log2_element = words[0] >> 29;
	struct sdma_transfer box = {
		.kind = SDMA_COPY,
		.width = ((words[11] & 0x3fff) + 1ull) << log2_element,
		.height = (words[11] >> 16) + 1,
		.depth = words[12] + 1,
	};

	if (log2_element > MAX_LOG2_ELEMENT)
		hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
			"a sub-window has elements of %u bytes",
			1u << log2_element);
	box.from = decode_surface(queue, &words[1], log2_element, &box);
	box.to = decode_surface(queue, &words[6], log2_element, &box);
	return box;
}

struct sdma_transfer sdma_decode_fill(struct gpu_queue *queue,
				      const uint32_t *words)
{
	unsigned unit = words[0] >> 30;
	bool dwords = unit == FILL_DWORDS;

	if (!dwords && unit != FILL_BYTES)
		hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
			"a fill has the unknown size code %u", unit);
	return (struct sdma_transfer){
		.kind = SDMA_FILL,
		.to.address = sdma_address(queue, &words[1], dwords ? 4 : 1),
		.pattern = dwords ? words[3] : (words[3] & 0xff) * 0x01010101,
		.width = (dwords ? words[4] | 3 : words[4]) + 1ull,
		.height = 1,
		.depth = 1,
	};
}

static void fill(uint8_t *to, uint32_t pattern, size_t size)
{
	size_t done = hw_min(size, sizeof(pattern));

	memcpy(to, &pattern, done);
	for (; done < size; done *= 2)
		memcpy(to + done, to, hw_min(done, size - done));
}

static void swap(uint8_t *a, uint8_t *b, size_t size)
{
	uint8_t held[512];

	for (size_t at = 0; at < size; at += sizeof(held)) {
		size_t part = hw_min(sizeof(held), size - at);

		memcpy(held, a + at, part);
		memmove(a + at, b + at, part);
		memcpy(b + at, held, part);
	}
}

static uint64_t position(const struct sdma_transfer *transfer,
			 const struct sdma_surface *surface)
{
	return surface->address + transfer->x + transfer->y * surface->pitch +
	       transfer->z * surface->slice;
}

static uint8_t *reach(const struct sdma_transfer *transfer,
		      struct gpu_queue *queue,
		      const struct sdma_surface *surface, uint64_t *size,
		      enum gpu_access access)
{
	return hw_span(queue, position(transfer, surface), size, access);
}

static void count_piece(const struct sdma_transfer *transfer, struct gpu *gpu,
			uint64_t size)
{
	uint64_t from = position(transfer, &transfer->from);
	uint64_t to = position(transfer, &transfer->to);

	hw_count(gpu, GPU_COUNT_SDMA_BYTES, size);
	pcie_count(gpu, GPU_COUNT_PCIE_WRITTEN_BYTES, to, size);
	if (transfer->kind != SDMA_FILL)
		pcie_count(gpu, GPU_COUNT_PCIE_READ_BYTES, from, size);
	if (transfer->kind == SDMA_BROADCAST)
		pcie_count(gpu, GPU_COUNT_PCIE_WRITTEN_BYTES,
			   transfer->also_to + transfer->x, size);
	if (transfer->kind == SDMA_SWAP) {
		pcie_count(gpu, GPU_COUNT_PCIE_READ_BYTES, to, size);
		pcie_count(gpu, GPU_COUNT_PCIE_WRITTEN_BYTES, from, size);
	}
}

/*
 * Move as much of the current row as is contiguous on the host.
 * Return: its size, or 0 if a retry fault let the page tables change meanwhile.
 */
static uint64_t move_piece(const struct sdma_transfer *transfer,
			   struct gpu_queue *queue)
{
	uint64_t retries = gpu_counter(queue->gpu, GPU_COUNT_RETRY_FAULTS);
	uint64_t size = hw_min(transfer->width - transfer->x, MAX_PIECE);
	uint8_t *from = NULL, *also_to = NULL;

	if (transfer->kind != SDMA_FILL)
		from = reach(transfer, queue, &transfer->from, &size,
			     transfer->kind == SDMA_SWAP ? GPU_WRITE
							 : GPU_READ);
	if (transfer->kind == SDMA_BROADCAST)
		also_to = hw_span(queue, transfer->also_to + transfer->x, &size,
				  GPU_WRITE);

	uint8_t *to = reach(transfer, queue, &transfer->to, &size, GPU_WRITE);

	if (retries != gpu_counter(queue->gpu, GPU_COUNT_RETRY_FAULTS))
		return 0;
	if (!from)
		fill(to, transfer->pattern, size);
	else if (transfer->kind == SDMA_SWAP)
		swap(from, to, size);
	else
		memmove(to, from, size);
	if (also_to)
		memmove(also_to, to, size);
	return size;
}

bool sdma_transfer_run(struct sdma_transfer *transfer, struct gpu_queue *queue,
		       uint64_t *work, uint64_t budget)
{
	while (transfer->z < transfer->depth) {
		if (*work >= budget)
			return false;

		uint64_t size = move_piece(transfer, queue);

		count_piece(transfer, queue->gpu, size);
		*work += size + PIECE_COST;
		transfer->x += size;
		if (transfer->x < transfer->width)
			continue;
		transfer->x = 0;
		if (++transfer->y == transfer->height) {
			transfer->y = 0;
			transfer->z++;
		}
	}
	return true;
}
