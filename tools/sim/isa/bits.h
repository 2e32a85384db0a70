/* Integer operations that scalar and vector instructions share. */
#ifndef KFDSIM_ISA_BITS_H
#define KFDSIM_ISA_BITS_H

#include "insn.h"

ISA_INLINE int64_t isa_min(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

ISA_INLINE int64_t isa_max(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

ISA_INLINE int64_t isa_limit(int64_t value, int64_t low, int64_t high)
{
	return isa_min(isa_max(value, low), high);
}

ISA_INLINE int64_t isa_median(int64_t a, int64_t b, int64_t c)
{
	return isa_limit(c, isa_min(a, b), isa_max(a, b));
}

/* The searches give -1 when there is no such bit. */
ISA_INLINE int isa_lowest_one(uint64_t value)
{
	return value ? __builtin_ctzll(value) : -1;
}

ISA_INLINE int isa_leading_zeros(uint64_t value, int bits)
{
	return value ? __builtin_clzll(value) - (64 - bits) : -1;
}

ISA_INLINE int isa_leading_signs(int64_t value, int bits)
{
	return isa_leading_zeros((uint64_t)(value < 0 ? ~value : value), bits);
}

ISA_INLINE uint64_t isa_reverse(uint64_t value)
{
	const uint64_t nibbles = 0x0f0f0f0f0f0f0f0f, pairs = 0x3333333333333333,
		       singles = 0x5555555555555555;

	value = __builtin_bswap64(value);
	value = (value & nibbles) << 4 | (value >> 4 & nibbles);
	value = (value & pairs) << 2 | (value >> 2 & pairs);
	return (value & singles) << 1 | (value >> 1 & singles);
}

ISA_INLINE uint64_t isa_extract(uint64_t value, unsigned low, unsigned bits)
{
	return bits < 64 ? value >> low & ((1ULL << bits) - 1) : value >> low;
}

ISA_INLINE int64_t isa_extract_signed(int64_t value, unsigned low,
				      unsigned bits)
{
	value >>= low;
	if (!bits || bits >= 64)
		return bits ? value : 0;
	return (int64_t)((uint64_t)value << (64 - bits)) >> (64 - bits);
}

/* The C type in which an operand of each enum isa_type is computed. */
typedef uint32_t isa_value_NO;
typedef uint32_t isa_value_U16;
typedef int32_t isa_value_I16;
typedef double isa_value_F16;
typedef uint32_t isa_value_U32;
typedef int32_t isa_value_I32;
typedef float isa_value_F32;
typedef uint32_t isa_value_F16X2;
typedef uint64_t isa_value_U64;
typedef int64_t isa_value_I64;
typedef double isa_value_F64;

#endif
