/* Vector floating point: lane functions and table entries from the list. */
#include "lanes.h"

#include <math.h>

#define TO_I32(x) isa_to_integer(x, INT32_MIN, INT32_MAX)
#define TO_U32(x) isa_to_integer(x, 0, UINT32_MAX)
#define TO_F8(format, x, random) \
	isa_to_f8(format, x, random, mode &ISA_MODE_FP16_OVFL)

/*
 * The result stays below 1, even where the exact fraction would round up to 1.
 */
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

/* This is not fused, so the product is rounded before the addition. */
static double mad_f16(double a, double b, double c)
{
	return isa_from_f16(isa_to_f16(a * b)) + c;
}

static double dot_f16(uint32_t a, uint32_t b)
{
	return isa_from_f16(a) * isa_from_f16(b) +
	       isa_from_f16(a >> 16) * isa_from_f16(b >> 16);
}

static uint64_t from_f8_pair(enum isa_f8 format, uint32_t bits)
{
	return isa_to_f32(isa_from_f8(format, bits)) |
	       (uint64_t)isa_to_f32(isa_from_f8(format, bits >> 8)) << 32;
}

static uint32_t put_byte(float value, uint32_t byte, uint32_t word)
{
	unsigned shift = 8 * (byte & 3);

	return (word & ~(0xffU << shift)) |
	       (uint32_t)isa_to_integer(rintf(value), 0, 255) << shift;
}

/* The face of a cube that a direction meets, where on it, and how far off. */
struct cube {
	float face, s, t, major;
};

static struct cube cube(float x, float y, float z)
{
	if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y))
		return z < 0 ? (struct cube){ 5, -x, -y, z }
			     : (struct cube){ 4, x, -y, z };
	if (fabsf(y) >= fabsf(x))
		return y < 0 ? (struct cube){ 3, x, -z, y }
			     : (struct cube){ 2, x, z, y };
	return x < 0 ? (struct cube){ 1, z, -y, x }
		     : (struct cube){ 0, -z, -y, x };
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
