/* Vector floating point: lane functions and table entries from the list. */
#include "lanes.h"

#include <math.h>

#define TO_I32(x) isa_to_integer(x, INT32_MIN, INT32_MAX)
#define TO_U32(x) isa_to_integer(x, 0, UINT32_MAX)

/* Stays below 1 even where the exact fraction would round up to it. */
static double fraction(double value, double epsilon)
{
	double part = value - floor(value);

	return part > 1 - epsilon ? 1 - epsilon : part;
}

static double mantissa(double value)
{
	int unused;

	return frexp(value, &unused);
}

static int exponent(double value)
{
	return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

static double radians(double turns)
{
	return 2 * M_PI * remainder(turns, 1);
}

static uint32_t signed_norm(double value)
{
	return isa_to_integer(rint(value * INT16_MAX), -INT16_MAX, INT16_MAX) &
	       0xffff;
}

static uint32_t unsigned_norm(double value)
{
	return isa_to_integer(rint(value * UINT16_MAX), 0, UINT16_MAX);
}

/* Not fused: the product is rounded. */
static double mad_f16(double a, double b, double c)
{
	return isa_from_f16(isa_to_f16(a * b)) + c;
}

static uint32_t fma_f16(uint32_t a, uint32_t b, uint32_t c)
{
	return isa_to_f16(
		fma(isa_from_f16(a), isa_from_f16(b), isa_from_f16(c)));
}

static double dot_f16(uint32_t a, uint32_t b)
{
	return isa_from_f16(a) * isa_from_f16(b) +
	       isa_from_f16(a >> 16) * isa_from_f16(b >> 16);
}

#define OP(format, opcode, name, D, A, B, C, options, result) \
	ISA_LANES(name, ACTIVE, D, A, B, C, false, result, 0)
#define CARRY(format, opcode, name, D, A, B, C, options, result, flag) \
	ISA_LANES(name, ACTIVE, D, A, B, C, true, result, flag)
#include "floating.def"
#undef OP
#undef CARRY

#define OP(format, opcode, name, D, A, B, C, options, result) \
	ISA_ENTRY(format, opcode, #name, D, A, B, C, options, .lanes = (name)),
#define CARRY(format, opcode, name, D, A, B, C, options, result, flag) \
	OP(format, opcode, name, D, A, B, C, (options) | ISA_MASK_OUT, result)

static const struct isa_op ops[] = {
#include "floating.def" // NOLINT(readability-duplicate-include)
};

const struct isa_table isa_float_table = { ops, ISA_COUNT(ops) };
