#include "floats.h"

#include <float.h>
#include <math.h>

enum {
	F16_SIGN = 0x8000,
	F16_INFINITY = 0x7c00,
	F16_QUIET = 0x200,
	F8_SIGN = 0x80,
	F8_NAN = 0x80,
	F8_MAX = 0x7f,
};

double isa_from_f16(uint32_t bits)
{
	uint64_t sign = (uint64_t)(bits & F16_SIGN) << 48;
	uint64_t exponent = isa_field(bits, 10, 5), fraction = bits & 0x3ff;

	if (!exponent)
		return isa_from_f64(sign |
				    isa_to_f64((double)fraction * 0x1p-24));
	exponent = exponent == 31 ? 2047 : exponent + 1023 - 15;
	return isa_from_f64(sign | exponent << 52 | fraction << 42);
}

static uint32_t round_to_f16(double value, double (*to_whole)(double))
{
	uint32_t sign = signbit(value) ? F16_SIGN : 0, bits;
	int exponent;

	if (isnan(value))
		return sign | F16_INFINITY | F16_QUIET |
		       (isa_to_f64(value) >> 42 & 0x3ff);
	if (isinf(value))
		return sign | F16_INFINITY;
	/* The direction of rounding decides whether an overflow is infinite. */
	if (fabs(value) > 65535)
		value = copysign(65535, value);
	exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
	/* The leading one, and any carry of the rounding, add to the exponent.
	 */
	bits = (uint32_t)fabs(to_whole(ldexp(value, 10 - exponent)));
	return sign | (bits + ((uint32_t)(exponent + 14) << 10));
}

uint32_t isa_to_f16(double value)
{
	return round_to_f16(value, rint);
}

uint32_t isa_to_f16_toward_zero(double value)
{
	return round_to_f16(value, trunc);
}

double isa_limit_f16(double value)
{
	return isfinite(value) && fabs(value) > 65504 ? copysign(65504, value)
						      : value;
}

/* The exponent of the smallest normal number. */
static int f8_least_exponent(enum isa_f8 format)
{
	return format == ISA_FP8 ? -7 : -15;
}

float isa_from_f8(enum isa_f8 format, uint32_t bits)
{
	int exponent = (int)isa_field(bits, format, 7 - format);
	uint32_t digits = isa_field(bits, 0, format);
	float value;

	if ((bits & 0xff) == F8_NAN)
		return -NAN;
	if (exponent) {
		digits |= 1U << format;
		exponent--;
	}
	exponent += f8_least_exponent(format) - (int)format;
	value = (float)digits * isa_from_f32((uint32_t)(exponent + 127) << 23);
	return bits & F8_SIGN ? -value : value;
}

uint32_t isa_to_f8(enum isa_f8 format, float value, const uint32_t *random,
		   bool saturate)
{
	int least = f8_least_exponent(format), exponent;
	/* Both formats overflow well below this, and infinity does likewise. */
	double size = fmin(fabsf(value), 0x1p20);
	uint32_t bits;

	if (isnan(value))
		return F8_NAN;
	exponent = size < ldexp(1, least) ? least : ilogb(size);
	size = ldexp(size, (int)format - exponent);
	bits = (uint32_t)(random ? size + *random * 0x1p-32 : rint(size)) +
	       ((uint32_t)(exponent - least) << format);
	if (bits > F8_MAX && !saturate)
		return F8_NAN;
	if (bits > F8_MAX)
		bits = F8_MAX;
	return bits && signbit(value) ? bits | F8_SIGN : bits;
}

uint32_t isa_to_bf16(float value)
{
	uint32_t bits = isa_to_f32(value);

	if (isnan(value))
		return bits >> 16 | 0x40;
	return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

int64_t isa_to_integer(double value, int64_t low, int64_t high)
{
	if (isnan(value))
		return 0;
	if (value <= (double)low)
		return low;
	return value >= (double)high ? high : (int64_t)value;
}

double isa_fmin(double a, double b)
{
	if (isnan(a) || isnan(b))
		return isnan(a) ? (isnan(b) ? a + b : b) : a;
	return a < b || (a == b && signbit(a)) ? a : b;
}

double isa_fmax(double a, double b)
{
	return -isa_fmin(-a, -b);
}

double isa_fmedian(double a, double b, double c)
{
	if (isnan(a) || isnan(b) || isnan(c))
		return isa_fmin(isa_fmin(a, b), c);
	return isa_fmax(isa_fmin(a, b), isa_fmin(isa_fmax(a, b), c));
}

uint32_t isa_float_class(uint64_t bits, unsigned exponent_bits,
			 unsigned fraction_bits)
{
	uint64_t all_ones = (1ULL << exponent_bits) - 1;
	uint64_t exponent = bits >> fraction_bits & all_ones;
	uint64_t fraction = bits & ((1ULL << fraction_bits) - 1);
	bool negative = bits >> (exponent_bits + fraction_bits) & 1;
	/* Zero, denormal, normal, infinite. */
	unsigned size = exponent ? 2 + (exponent == all_ones) : fraction != 0;

	if (exponent == all_ones && fraction)
		return 1U << (fraction >> (fraction_bits - 1));
	return 1U << (negative ? 5 - size : 6 + size);
}

struct division {
	double smallest; /* Normal number. */
	int scale, max_gap, precision;
};

static const struct division *division_of(unsigned type)
{
	static const struct division f32 = { FLT_MIN, 64, 96, FLT_MANT_DIG };
	static const struct division f64 = { DBL_MIN, 128, 768, DBL_MANT_DIG };

	return type == ISA_F64 ? &f64 : &f32;
}

/* The exponent as the format stores it, less the bias. */
static int stored_exponent(const struct division *format, double value)
{
	return fabs(value) < format->smallest ? ilogb(format->smallest) - 1
					      : ilogb(value);
}

/* The powers of two by which to scale the two sides. */
struct scaling {
	int denominator, numerator;
};

static struct scaling choose_scaling(unsigned type, double denominator,
				     double numerator)
{
	const struct division *format = division_of(type);
	int up = format->scale;
	bool tiny_quotient, tiny_reciprocal;

	if (!isfinite(denominator) || !isfinite(numerator) ||
	    denominator == 0 || numerator == 0)
		return (struct scaling){ 0, 0 };
	tiny_quotient = fabs(numerator / denominator) < format->smallest;
	tiny_reciprocal = fabs(denominator) > 1 / format->smallest;
	if (stored_exponent(format, numerator) -
		    stored_exponent(format, denominator) >=
	    format->max_gap)
		return (struct scaling){ up, 0 };
	if (fabs(denominator) < format->smallest)
		return (struct scaling){ up, up };
	if (tiny_reciprocal)
		return (struct scaling){ -up, tiny_quotient ? 0 : -up };
	if (tiny_quotient)
		return (struct scaling){ 0, up };
	if (fabs(numerator) < ldexp(format->smallest, format->precision))
		return (struct scaling){ up, up };
	return (struct scaling){ 0, 0 };
}

double isa_div_scale(unsigned type, double value, double denominator,
		     double numerator)
{
	struct scaling scaling = choose_scaling(type, denominator, numerator);

	if (denominator == 0 || numerator == 0)
		return NAN;
	return ldexp(value, value == denominator ? scaling.denominator
						 : scaling.numerator);
}

bool isa_div_scale_flag(unsigned type, double denominator, double numerator)
{
	struct scaling scaling = choose_scaling(type, denominator, numerator);

	return scaling.denominator != scaling.numerator;
}

float isa_div_fmas_f32(float a, float b, float c, bool scaled)
{
	if (!scaled)
		return fmaf(a, b, c);
	return (float)ldexp(fma((double)a, b, c), fabsf(c) >= 1 ? 64 : -64);
}

double isa_div_fmas_f64(double a, double b, double c, bool scaled)
{
	double sum = fma(a, b, c), result, error;

	if (!scaled || fabs(c) >= 1)
		return scaled ? ldexp(sum, 128) : sum;
	/*
	 * The result must be rounded only once. So the error of the sum decides
	 * a tie between two denormals.
	 */
	result = ldexp(sum, -128);
	error = fma(a, b, c - sum);
	if (error != 0 && fabs(sum - ldexp(result, 128)) == 0x1p-947)
		return ldexp(nextafter(sum, copysign(INFINITY, error)), -128);
	return result;
}

double isa_div_fixup(unsigned type, double quotient, double denominator,
		     double numerator)
{
	const struct division *format = division_of(type);
	double sign = !signbit(denominator) != !signbit(numerator) ? -1 : 1;

	if (!isfinite(denominator) || !isfinite(numerator) ||
	    denominator == 0 || numerator == 0)
		return numerator / denominator;
	if (ilogb(numerator) - ilogb(denominator) <
	    ilogb(format->smallest) - format->precision)
		return copysign(0, sign);
	return copysign(isfinite(quotient) ? quotient : INFINITY, sign);
}

double isa_trig_preop(double x, uint32_t segment)
{
	/* The first 1201 bits of the fraction of 2/pi. */
	static const uint64_t digits[] = {
		0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
		0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c,
		0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
		0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
		0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
		0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08,
		0x56033046fc7b0000,
	};
	unsigned exponent = isa_to_f64(x) >> 52 & 0x7ff;
	unsigned shift =
		segment % 32 * 53 + (exponent > 1077 ? exponent - 1077 : 0);
	uint64_t bits = 0;

	for (unsigned i = shift; i < shift + 53; i++)
		bits = bits << 1 | (i / 64 < ISA_COUNT(digits) &&
				    digits[i / 64] >> (63 - i % 64) & 1);
	return ldexp((double)bits,
		     -53 - (int)shift + (exponent >= 1968 ? 128 : 0));
}
