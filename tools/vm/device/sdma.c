/*
 * An SDMA engine, on the kernel's ring, which clears, moves and migrates
 * buffers and may write page tables: sdma_v4_4_2.c in Linux.
 */
#include "engines.h"

#include "gpu/gpu.h"
#include "interrupts.h"
#include "memory.h"
#include "mmio.h"
#include "packets.h"
#include "ring.h"

enum sdma_opcode {
	SDMA_NOP = 0,
	SDMA_COPY = 1,
	SDMA_WRITE = 2,
	SDMA_INDIRECT = 4,
	SDMA_FENCE = 5,
	SDMA_TRAP = 6,
	SDMA_POLL_REGMEM = 8,
	SDMA_CONST_FILL = 11,
	SDMA_PTEPDE = 12,
	SDMA_SRBM_WRITE = 14,
};

#define POLL_HDP_FLUSH (1u << 26)
#define POLL_MEMORY (1u << 31)
#define BYTE_COUNT(word) (FIELD(word, 0, 30) + 1)

static uint32_t write_words(const struct ring *ring)
{
	uint32_t count = FIELD(ring_word(ring, 3), 0, 20) + 1;
	uint64_t to = ring_pair(ring, 1);

	for (uint32_t i = 0; i < count; i++)
		memory_store32(ring->package, to + 4ull * i,
			       ring_word(ring, 4 + i));
	return 4 + count;
}

static void write_page_table(const struct ring *ring)
{
	uint64_t to = ring_pair(ring, 1), flags = ring_pair(ring, 3);
	uint64_t address = ring_pair(ring, 5), stride = ring_pair(ring, 7);
	uint64_t count = FIELD(ring_word(ring, 9), 0, 19) + 1;

	for (uint64_t i = 0; i < count; i++)
		memory_store64(ring->package, to + 8 * i,
			       (address + i * stride) | flags);
}

/* Return: whether the wait is over. The kernel only waits for equality. */
static bool poll(const struct ring *ring, uint32_t header)
{
	if (header & POLL_HDP_FLUSH)
		return true;

	uint32_t value =
		header & POLL_MEMORY
			? memory_load32(ring->package, ring_pair(ring, 1))
			: mmio_read(ring->package, ring_word(ring, 1) / 4);

	return !((value ^ ring_word(ring, 3)) & ring_word(ring, 4));
}

/* Return: whether the job's delay, if one was asked for, is over. */
static bool is_due(struct ring *ring)
{
	uint64_t delay = ring->package->options->sdma_delay_ms;

	if (!ring->due)
		ring->due = gpu_clock() + delay * (GPU_CLOCK_HZ / 1000);
	if (gpu_clock() < ring->due)
		return false;
	ring->due = 0;
	return true;
}

static void trap(const struct ring *ring)
{
	static const enum ih_client clients[SDMA_ENGINES_PER_DIE] = {
		IH_CLIENT_SDMA0, IH_CLIENT_SDMA1, IH_CLIENT_SDMA2,
		IH_CLIENT_SDMA3
	};

	ih_post(ring->package,
		(struct interrupt){ clients[ring->unit % SDMA_ENGINES_PER_DIE],
				    IH_SOURCE_SDMA_TRAP,
				    .node = ih_node_of_die(
					    ring->unit / SDMA_ENGINES_PER_DIE),
				    .data = { ring_word(ring, 1) } });
}

static uint32_t run_packet(struct ring *ring)
{
	struct package *package = ring->package;
	uint32_t header = ring_word(ring, 0);
	/* Every packet that the kernel writes has sub-opcode 0. */
	uint32_t opcode = FIELD(header, 0, 16);

	if (opcode == SDMA_NOP)
		return 1 + FIELD(header, 16, 14);
	if (opcode == SDMA_INDIRECT && !is_due(ring))
		return 0;
	package_trace(package, "engine %u: SDMA %08x %08x", ring->unit, header,
		      ring_word(ring, 1));
	switch (opcode) {
	case SDMA_COPY:
		memory_copy(package, ring_pair(ring, 5), ring_pair(ring, 3),
			    BYTE_COUNT(ring_word(ring, 1)));
		return 7;
	case SDMA_WRITE:
		return write_words(ring);
	case SDMA_INDIRECT:
		ring_call(ring, FIELD(header, 16, 4), ring_pair(ring, 1),
			  FIELD(ring_word(ring, 3), 0, 20));
		return 6;
	case SDMA_FENCE:
		memory_store32(package, ring_pair(ring, 1), ring_word(ring, 3));
		return 4;
	case SDMA_TRAP:
		trap(ring);
		return 2;
	case SDMA_POLL_REGMEM:
		return poll(ring, header) ? 6 : 0;
	case SDMA_CONST_FILL:
		memory_fill(package, ring_pair(ring, 1), ring_word(ring, 3),
			    BYTE_COUNT(ring_word(ring, 4)));
		return 5;
	case SDMA_PTEPDE:
		write_page_table(ring);
		return 10;
	case SDMA_SRBM_WRITE:
		mmio_write(package, ring_word(ring, 1), ring_word(ring, 2));
		return 3;
	default:
		package_complain(package, "SDMA packet %#010x is not emulated",
				 header);
		ring_stop(ring);
		return 0;
	}
}

void sdma_switch_ring(struct package *package, unsigned engine, bool on)
{
	uint32_t base = SDMA_BASE + engine * SDMA_STRIDE;
	_Atomic uint32_t *registers = package->registers + base;
	uint32_t doorbell =
		DOORBELL_OFFSET(registers[SDMA_GFX_DOORBELL_OFFSET]);
	uint64_t start = register_pair(package, base + SDMA_GFX_RB_RPTR) / 4;

	if (!on) {
		ring_stop(ring_find(package, doorbell));
		return;
	}
	ring_start(&(struct ring){
		.package = package,
		.run_packet = run_packet,
		.sdma = true,
		.unit = engine,
		.doorbell = doorbell,
		.read_report = join(registers[SDMA_GFX_RB_RPTR_ADDR_LO] & ~3u,
				    registers[SDMA_GFX_RB_RPTR_ADDR_HI]),
		.packets = { register_pair(package, base + SDMA_GFX_RB_BASE)
				     << 8,
			     RB_CNTL_BYTES(registers[SDMA_GFX_RB_CNTL]) / 4 - 1,
			     start, start },
	});
}
