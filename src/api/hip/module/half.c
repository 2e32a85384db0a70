/*
 * Conversions of 16-bit floats. Host code from older compilers calls these, and
 * counts on HIP's library to have them.
 */
#include <stdint.h>
#include <string.h>

#define HALF_SIGN 0x8000u
#define HALF_INFINITY 0x7c00u
#define HALF_QUIET 0x0200u
#define HALF_MIN_NORMAL 0x0400u
#define FLOAT_INFINITY 0x7f800000u
/* How the two formats differ, in the fraction's length and the exponent's bias.
 */
#define EXTRA_BITS 13
#define EXTRA_BIAS (112u << 23)

#pragma GCC visibility push(default)
float __gnu_h2f_ieee(uint16_t half);
uint16_t __gnu_f2h_ieee(float value);
#pragma GCC visibility pop

float __gnu_h2f_ieee(uint16_t half)
{
	uint32_t size = half & ~HALF_SIGN, bits = size << EXTRA_BITS;
	float value = (float)size * 0x1p-24F;

	if (size >= HALF_MIN_NORMAL) {
		bits = size >= HALF_INFINITY ? bits | FLOAT_INFINITY
					     : bits + EXTRA_BIAS;
		memcpy(&value, &bits, sizeof(value));
	}
	return half & HALF_SIGN ? -value : value;
}

/* Shift right, rounding to the nearest and ties to even. */
static uint32_t round_off(uint32_t bits, uint32_t shift)
{
	return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

uint16_t __gnu_f2h_ieee(float value)
{
	uint32_t bits, sign, half;

	memcpy(&bits, &value, sizeof(bits));
	sign = bits >> 16 & HALF_SIGN;
	bits &= INT32_MAX;
	if (bits > FLOAT_INFINITY)
		return sign | HALF_INFINITY | HALF_QUIET;
	if (bits >= EXTRA_BIAS + (HALF_MIN_NORMAL << EXTRA_BITS)) {
		half = round_off(bits - EXTRA_BIAS, EXTRA_BITS);
		return sign | (half < HALF_INFINITY ? half : HALF_INFINITY);
	}

	/* A subnormal half counts steps of 2^-24. */
	uint32_t shift = 126 - (bits >> 23);

	return shift > 24
		       ? sign
		       : sign | round_off((bits & 0x7fffff) | 0x800000, shift);
}
