/*
 * Encoders of SDMA 4.4.2 packets. Each writes at @out and returns the end.
 * Layouts: SDMA_PKT_* in Linux's vega10_sdma_pkt_open.h, and ROCr's
 * sdma_registers.h for the 30-bit count, the swap and the sub-window.
 */
#ifndef KFDRT_SDMA_PACKETS_H
#define KFDRT_SDMA_PACKETS_H

#include <stdint.h>
#include <string.h>

enum sdma_op {
	SDMA_NOP = 0,
	SDMA_COPY = 1,
	SDMA_FENCE = 5,
	SDMA_TRAP = 6,
	SDMA_POLL = 8,
	SDMA_ATOMIC = 10,
	SDMA_FILL = 11,
	SDMA_TIMESTAMP = 13,
};

#define SDMA_OP_MASK 0xff
#define SDMA_SUB_OP(n) ((uint32_t)(n) << 8)
#define SDMA_COPY_WINDOW (SDMA_COPY | SDMA_SUB_OP(4))
#define SDMA_COPY_SWAP (SDMA_COPY | SDMA_SUB_OP(9))

#define SDMA_COPY_DWORDS 7
#define SDMA_WINDOW_DWORDS 13
#define SDMA_FILL_DWORDS 5

/* These are a little below the fields' limits, so that every piece but the last
 * is whole pages. */
#define SDMA_MAX_COPY 0x3ffff000u
#define SDMA_MAX_FILL 0x3ff000u
/* The largest copy that Linux's own driver puts in one packet. */
#define SDMA_CAUTIOUS_COPY 0x400000u
#define SDMA_SWAP_ALIGN 64

/* Limits of a sub-window. Widths and pitches count elements. */
#define SDMA_WINDOW_MAX_XY (1u << 14)
#define SDMA_WINDOW_MAX_Z (1u << 11)
#define SDMA_WINDOW_MAX_PITCH (1u << 19)
#define SDMA_WINDOW_MAX_SLICE (1u << 28)
#define SDMA_WINDOW_MAX_ELEMENT 16

enum sdma_compare {
	SDMA_AT_MOST = 2,
	SDMA_EQUAL = 3,
};

static inline uint32_t *sdma_put_u64(uint32_t *out, uint64_t value)
{
	/* x86-64 has the engine's byte order. */
	memcpy(out, &value, sizeof(value));
	return out + 2;
}

/* @header is SDMA_COPY or SDMA_COPY_SWAP; @size is not 0. */
static inline uint32_t *sdma_encode_linear(uint32_t *out, uint32_t header,
					   uint64_t dst, uint64_t src,
					   uint32_t size)
{
	out[0] = header;
	out[1] = size - 1;
	out[2] = 0;
	return sdma_put_u64(sdma_put_u64(out + 3, src), dst);
}

/* One side of a sub-window copy. All fields are in bytes, and multiples of the
 * element size. An unused slice pitch is 0. */
struct sdma_surface {
	uint64_t address, pitch, slice;
};

static inline uint32_t *sdma_put_surface(uint32_t *out,
					 struct sdma_surface side,
					 unsigned int log2_element)
{
	out = sdma_put_u64(out, side.address & ~(uint64_t)3);
	out[0] = (uint32_t)(side.address & 3) >> log2_element;
	out[1] = (uint32_t)((side.pitch >> log2_element) - 1) << 13;
	out[2] = side.slice ? (uint32_t)(side.slice >> log2_element) - 1 : 0;
	return out + 3;
}

static inline uint32_t *
sdma_encode_window(uint32_t *out, struct sdma_surface dst,
		   struct sdma_surface src, unsigned int log2_element,
		   uint32_t elements, uint32_t rows, uint32_t slices)
{
	*out++ = SDMA_COPY_WINDOW | log2_element << 29;
	out = sdma_put_surface(out, src, log2_element);
	out = sdma_put_surface(out, dst, log2_element);
	out[0] = (elements - 1) | (rows - 1) << 16;
	out[1] = slices - 1;
	return out + 2;
}

/* @dst and @size are multiples of 4. */
static inline uint32_t *sdma_encode_fill(uint32_t *out, uint64_t dst,
					 uint32_t pattern, uint32_t size)
{
	*out++ = SDMA_FILL | 2u << 30;
	out = sdma_put_u64(out, dst);
	out[0] = pattern;
	out[1] = size - 4;
	return out + 2;
}

/* A 32-bit store, once earlier packets have finished. */
static inline uint32_t *sdma_encode_fence(uint32_t *out, uint64_t address,
					  uint32_t value)
{
	*out++ = SDMA_FENCE;
	out = sdma_put_u64(out, address);
	*out++ = value;
	return out;
}

static inline uint32_t *sdma_encode_trap(uint32_t *out, uint32_t event_id)
{
	out[0] = SDMA_TRAP;
	out[1] = event_id;
	return out + 2;
}

/* Poll a 32-bit word of memory, with no limit on retries, until it compares as
 * asked. */
static inline uint32_t *sdma_encode_poll(uint32_t *out, uint64_t address,
					 enum sdma_compare compare,
					 uint32_t value)
{
	*out++ = SDMA_POLL | (uint32_t)compare << 28 | 1u << 31;
	out = sdma_put_u64(out, address);
	out[0] = value;
	out[1] = UINT32_MAX;
	out[2] = 4 | 0xfffu << 16;
	return out + 3;
}

/* A 64-bit atomic add of -1, once earlier packets have finished. */
static inline uint32_t *sdma_encode_decrement(uint32_t *out, uint64_t address)
{
	*out++ = SDMA_ATOMIC | 47u << 25;
	out = sdma_put_u64(out, address);
	out = sdma_put_u64(out, UINT64_MAX);
	out = sdma_put_u64(out, 0);
	*out++ = 0;
	return out;
}

static inline uint32_t *sdma_encode_timestamp(uint32_t *out, uint64_t address)
{
	*out++ = SDMA_TIMESTAMP | SDMA_SUB_OP(2);
	return sdma_put_u64(out, address);
}

/* Let the engine see what the CPU has written to device memory over PCIe. */
static inline uint32_t *sdma_encode_hdp_flush(uint32_t *out)
{
	out[0] = SDMA_POLL;
	out[1] = 0;
	out[2] = 1u << 31;
	out[3] = out[4] = out[5] = 0;
	return out + 6;
}

#endif
