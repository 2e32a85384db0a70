/* Vector integer arithmetic: lane functions and table entries from the list. */
#include "lanes.h"

#define SATURATE_U16(x) isa_limit(x, 0, UINT16_MAX)
#define SATURATE_I16(x) isa_limit(x, INT16_MIN, INT16_MAX)
#define SATURATE_U32(x) isa_limit(x, 0, UINT32_MAX)
#define SATURATE_I32(x) isa_limit(x, INT32_MIN, INT32_MAX)

ISA_INLINE int64_t i24(uint32_t value)
{
	return isa_sign_extend(value, 24);
}

ISA_INLINE int64_t u24(uint32_t value)
{
	return value & 0xffffff;
}

ISA_INLINE uint32_t count_ones(uint32_t value)
{
	return (uint32_t)__builtin_popcount(value);
}

ISA_INLINE uint32_t funnel(uint32_t high, uint32_t low, uint32_t shift)
{
	return low >> shift | high << 1 << (31 - shift);
}

/* Bit 64 of the exact sum. */
ISA_INLINE bool sum_is_negative(int64_t a, int64_t b)
{
	return (a >> 1) + (b >> 1) + (a & b & 1) < 0;
}

static int64_t dot(uint32_t a, uint32_t b, unsigned bits, bool is_signed)
{
	int64_t sum = 0;

	for (unsigned i = 0; i < 32; i += bits)
		sum += is_signed ? isa_extract_signed(a, i, bits) *
					   isa_extract_signed(b, i, bits)
				 : (int64_t)(isa_extract(a, i, bits) *
					     isa_extract(b, i, bits));
	return sum;
}

static int64_t differences(uint32_t a, uint32_t b, unsigned bits)
{
	int64_t sum = 0;

	for (unsigned i = 0; i < 32; i += bits) {
		int64_t difference = (int64_t)isa_extract(a, i, bits) -
				     (int64_t)isa_extract(b, i, bits);

		sum += isa_max(difference, -difference);
	}
	return sum;
}

/* Bytes in which @b is zero do not count. */
static int64_t masked_differences(uint32_t a, uint32_t b)
{
	for (unsigned i = 0; i < 32; i += 8)
		if (!isa_field(b, i, 8))
			a &= ~(0xffU << i);
	return differences(a, b, 8);
}

/* Four 16-bit sums, each of which takes @a from one byte further on. */
static uint64_t sliding_differences(uint64_t a, uint32_t b, uint64_t sums,
				    bool masked)
{
	uint64_t result = 0;

	for (unsigned i = 0; i < 64; i += 16, a >>= 8) {
		int64_t sum = masked ? masked_differences((uint32_t)a, b)
				     : differences((uint32_t)a, b, 8);

		result |= (((sums >> i) + (uint64_t)sum) & 0xffff) << i;
	}
	return result;
}

static void v_mqsad_u32_u8(uint32_t *restrict out, const struct isa_lanes *in)
{
	for (size_t i = 0; i < 4 * (size_t)ISA_WAVE_LANES; i++) {
		size_t lane = i % ISA_WAVE_LANES, word = i / ISA_WAVE_LANES;
		uint64_t a = ISA_GET_U64(in->src[0], lane) >> 8 * word;

		out[i] = in->src[2][i] +
			 masked_differences((uint32_t)a, in->src[1][lane]);
	}
}

static uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t round_up)
{
	uint32_t result = 0;

	for (unsigned i = 0; i < 32; i += 8)
		result |= (isa_field(a, i, 8) + isa_field(b, i, 8) +
			   isa_field(round_up, i, 1)) /
				  2
			  << i;
	return result;
}

/* A selector picks a byte, the sign of a 16-bit word, zeros or ones. */
static uint32_t permute_bytes(uint64_t bytes, uint32_t selectors)
{
	uint32_t result = 0;

	for (unsigned i = 0; i < 32; i += 8) {
		uint32_t selector = isa_field(selectors, i, 8);
		uint32_t byte = selector == 12 ? 0 : 0xff;

		if (selector < 8)
			byte = bytes >> 8 * selector & 0xff;
		else if (selector < 12)
			byte = (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff;
		result |= byte << i;
	}
	return result;
}

/*
 * This move is common, so it copies the two rows of words directly and never
 * joins them into 64-bit values.
 */
static void v_mov_b64(uint32_t *restrict out, const struct isa_lanes *in)
{
	isa_merge(out, in->src[0], 2, ISA_ALL_LANES);
}

#define OP(format, opcode, name, D, A, B, C, options, result) \
	ISA_LANE_LOOP ISA_LANES(name, ALL, D, A, B, C, false, result, 0)
#define SATURATING(format, opcode, name, D, A, B, C, options, result) \
	OP(format, opcode, name, D, A, B, C, options, result)         \
	ISA_LANES(name##_clamp, ACTIVE, D, A, B, C, false,            \
		  SATURATE_##D(result), 0)
#define CARRY(format, opcode, name, D, A, B, C, options, result, flag) \
	ISA_LANE_LOOP ISA_LANES(name, ALL, D, A, B, C, true, result, flag)
#include "integer.def"
#undef OP
#undef SATURATING
#undef CARRY

#define OP(format, opcode, name, D, A, B, C, options, result) \
	ISA_ENTRY(format, opcode, #name, D, A, B, C, options, .lanes = (name)),
#define SATURATING(format, opcode, name, D, A, B, C, options, result)          \
	ISA_ENTRY(format, opcode, #name, D, A, B, C, options, .lanes = (name), \
		  .saturating = name##_clamp),
#define CARRY(format, opcode, name, D, A, B, C, options, result, flag) \
	OP(format, opcode, name, D, A, B, C, (options) | ISA_MASK_OUT, result)

static const struct isa_op ops[] = {
	ISA_ENTRY(VOP1, 56, "v_mov_b64", U64, U64, NO, NO, 0,
		  .lanes = v_mov_b64),
	ISA_ENTRY(VOP3, 487, "v_mqsad_u32_u8", U128, U64, U32, U128, 0,
		  .lanes = v_mqsad_u32_u8),
#include "integer.def" // NOLINT(readability-duplicate-include)
};

const struct isa_table isa_integer_table = { ops, ISA_COUNT(ops) };
