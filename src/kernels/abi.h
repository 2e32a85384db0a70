/*
 * What the built-in shaders read: their kernargs and tables. Host code and
 * shaders both include this file; docs/shaders.md explains the scheme.
 */
#ifndef KFDRT_KERNELS_ABI_H
#define KFDRT_KERNELS_ABI_H

#include <stdint.h>

#ifndef KFDRT_WAVE
#define KFDRT_WAVE 64
#endif

/* A lane moves aligned units of the destination, several in each step. */
#define KFDRT_UNIT 16
#define KFDRT_LANE_UNITS 4
#define KFDRT_STEP_UNITS (KFDRT_WAVE * KFDRT_LANE_UNITS)
#define KFDRT_STEP (KFDRT_STEP_UNITS * KFDRT_UNIT)

/*
 * A long copy's steps start on the destination's cache lines, so that no two
 * waves write parts of one. Shorter ones would waste too much in padding.
 */
#define KFDRT_CACHE_LINE 128
#define KFDRT_LONG_COPY 16384
#define KFDRT_LEAD_MASK(span) \
	((span) < KFDRT_LONG_COPY ? KFDRT_UNIT - 1 : KFDRT_CACHE_LINE - 1)

/* Each wave takes one tile of the work: @steps steps in a row. */
struct kfdrt_blit_tiling {
	uint32_t steps;
	uint32_t group_waves;
};

/*
 * A table lays its records' work end to end on a line of byte positions. The
 * last field of each record is where it ends. The table holds, in this order:
 * the end of every 64^3-th record, of every 64^2-th and of every 64th; a zero,
 * which is the end that precedes the first record; and the records.
 */
#define KFDRT_INDEX_LEVELS 3
#define KFDRT_INDEX_BITS 6
#define KFDRT_INDEX_FANOUT (1 << KFDRT_INDEX_BITS)

struct kfdrt_blit_table_args {
	uint64_t table;
	uint64_t length; /* of the line; a multiple of the unit */
	uint64_t density; /* records per position, times 2^64 */
	uint32_t count;
	uint32_t capacity; /* records that the index was laid out for */
	struct kfdrt_blit_tiling tiling;
};

/*
 * An entry starts at the first unit after its predecessor's end. Its bytes
 * follow a lead that makes their positions agree with @dst in the bits of
 * KFDRT_LEAD_MASK(end - start). An indirect destination gets room for a lead
 * of 15 bytes.
 */
struct kfdrt_blit_entry {
	uint64_t dst; /* the top byte holds KFDRT_BLIT_SWAP and its kin */
	uint64_t src;
	uint64_t end;
};

#define KFDRT_BLIT_SWAP 1u
#define KFDRT_BLIT_INDIRECT_SRC 2u
#define KFDRT_BLIT_INDIRECT_DST 4u
#define KFDRT_BLIT_FLAG_SHIFT 56

/*
 * A batch's table may start with pairs, which are copies of one size. A pair
 * holds its addresses as offsets from two bases, in units of 2^shift bytes.
 * Each has the same room on the line, and its lead is the bits of its
 * destination in KFDRT_LEAD_MASK(size). The tiles of the pairs come before
 * those of the records.
 */
struct kfdrt_blit_pair {
	uint32_t dst, src;
};

/* Up to here, @density finds the pair that covers a position exactly. */
#define KFDRT_PAIR_MAX_BYTES (1u << 20)

/* All zeros if there are none. */
struct kfdrt_blit_pairs {
	uint64_t dst, src; /* the bases */
	uint64_t tiles_end;
	uint64_t density; /* (2^64 - 1) / stride */
	uint32_t count;
	uint32_t size, stride; /* of each copy, and of its room on the line */
	uint32_t shift;
	uint64_t bytes; /* of the table that precede the records' index */
};

struct kfdrt_blit_batch_args {
	struct kfdrt_blit_table_args table;
	struct kfdrt_blit_pairs pairs;
};

/* One side of a box. Row y of slice z: base + (z height + y) pitch + z gap. */
struct kfdrt_blit_rows {
	uint64_t base;
	uint64_t pitch;
	uint64_t gap;
};

struct kfdrt_blit_divisor {
	uint64_t value;
	uint64_t reciprocal; /* (2^64 - 1) / value */
};

struct kfdrt_blit_shape {
	uint64_t width; /* bytes */
	uint64_t units; /* of the whole box */
	struct kfdrt_blit_divisor
		row_units; /* enough for any row's alignment */
	struct kfdrt_blit_divisor height;
};

/* A box takes whole steps of the line, so a wave is in one box at a time. */
struct kfdrt_blit_box_record {
	struct kfdrt_blit_rows dst;
	struct kfdrt_blit_rows src;
	struct kfdrt_blit_shape shape;
	uint64_t end;
};

/* Block n of a layer lies at dst + n dst_stride, and at src + n src_stride. */
struct kfdrt_blit_layer {
	uint64_t dst, src;
	uint64_t dst_stride, src_stride;
};

/* A list of block numbers, of which those below @limit are good. */
struct kfdrt_blit_list {
	uint64_t address;
	uint64_t limit;
};

#define KFDRT_BLOCKS_DST_IN_TABLE 1u /* that list's address is an offset */
#define KFDRT_BLOCKS_SRC_IN_TABLE 2u
#define KFDRT_BLOCKS_WIDE 4u /* numbers have 64 bits, not 32 */

/*
 * A bad number is reported in one word, which racing lanes cannot tear. It
 * holds the number's place in its list, which list that is, and the number, cut
 * down to KFDRT_REPORT_MOST. A bad number is never 0, so neither is the word.
 */
#define KFDRT_REPORT_SRC (1u << 24)
#define KFDRT_REPORT_SHIFT 25
#define KFDRT_REPORT_MOST (UINT64_MAX >> KFDRT_REPORT_SHIFT)

/*
 * The table holds the layers, and then the lists that came from the host. A
 * layer takes whole steps of the line, so a wave is in one layer at a time. The
 * units of a block of fewer than KFDRT_UNIT bytes are single bytes.
 */
struct kfdrt_blit_blocks_args {
	uint64_t table; /* first, as in struct kfdrt_blit_table_args */
	struct kfdrt_blit_list dst, src;
	uint64_t report; /* the address of that word */
	uint64_t size; /* of a block */
	uint32_t count; /* of each list */
	uint32_t flags;
	uint64_t steps; /* of all layers */
	struct kfdrt_blit_divisor layer_steps, block_units;
	struct kfdrt_blit_tiling tiling;
};

struct kfdrt_blit_bytes_args {
	uint64_t dst;
	uint64_t src;
};

struct kfdrt_blit_copy_args {
	uint64_t dst;
	uint64_t src;
	uint64_t size; /* at least one unit */
	struct kfdrt_blit_tiling tiling;
};

struct kfdrt_blit_fill_args {
	struct kfdrt_blit_rows dst;
	struct kfdrt_blit_shape shape;
	uint64_t pattern; /* the first 8 bytes of every row */
	struct kfdrt_blit_tiling tiling;
};

struct kfdrt_blit_write_args {
	uint64_t address;
	uint64_t value;
	uint32_t size;
	uint32_t adds; /* 1: add the value atomically instead of storing it */
};

/* In these conditions, m is *address & mask, in the width of the word. */
enum kfdrt_blit_condition {
	KFDRT_BLIT_EQ, /* m == value */
	KFDRT_BLIT_NE, /* m != value */
	KFDRT_BLIT_GE, /* m >= value, unsigned */
	KFDRT_BLIT_REACHED, /* m - value is not negative: survives a wrap */
	KFDRT_BLIT_AND, /* m & value has a bit set */
	KFDRT_BLIT_NOR, /* ~(m | value) & mask has a bit set */
};

/* For a 32-bit word, @value and @mask are in the upper halves. */
struct kfdrt_blit_wait_args {
	uint64_t address;
	uint64_t cancel;
	uint64_t value;
	uint64_t mask;
	uint32_t size;
	uint32_t condition;
};

#endif
