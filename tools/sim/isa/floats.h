/* Floating-point formats, and the operations that C's library lacks. */
#ifndef KFDSIM_ISA_FLOATS_H
#define KFDSIM_ISA_FLOATS_H

#include "insn.h"

union isa_f32 {
	uint32_t bits;
	float value;
};

union isa_f64 {
	uint64_t bits;
	double value;
};

ISA_INLINE float isa_from_f32(uint32_t bits)
{
	return (union isa_f32){ .bits = bits }.value;
}

ISA_INLINE uint32_t isa_to_f32(float value)
{
	return (union isa_f32){ .value = value }.bits;
}

ISA_INLINE double isa_from_f64(uint64_t bits)
{
	return (union isa_f64){ .bits = bits }.value;
}

ISA_INLINE uint64_t isa_to_f64(double value)
{
	return (union isa_f64){ .value = value }.bits;
}

/* Convert the f16 in the low 16 bits. */
double isa_from_f16(uint32_t bits);
/** This rounds in the host's current direction. */
uint32_t isa_to_f16(double value);
uint32_t isa_to_f16_toward_zero(double value);
uint32_t isa_to_bf16(float value);

/** Bring a finite @value within the range of f16. */
double isa_limit_f16(double value);

/*
 * gfx942's 8-bit floats, by the bits of their fractions. Their exponents' bias
 * is one more than IEEE's would be. They have no infinity and no -0, and that
 * pattern, 0x80, is their NaN.
 */
enum isa_f8 {
	ISA_BF8 = 2,
	ISA_FP8 = 3,
};

/* Convert the 8-bit float in the low 8 bits. */
float isa_from_f8(enum isa_f8 format, uint32_t bits);

/**
 * Round to nearest, or with @random not NULL add that many 2^-32 of the last
 * place and truncate. An overflow gives NaN unless it is to @saturate.
 */
uint32_t isa_to_f8(enum isa_f8 format, float value, const uint32_t *random,
		   bool saturate);

/** Truncate and saturate; a NaN gives 0. */
int64_t isa_to_integer(double value, int64_t low, int64_t high);

/* A NaN loses to a number, and -0 is less than +0. */
double isa_fmin(double a, double b);
double isa_fmax(double a, double b);
double isa_fmedian(double a, double b, double c);

/** The bit of v_cmp_class for a float with fields of these widths. */
uint32_t isa_float_class(uint64_t bits, unsigned exponent_bits,
			 unsigned fraction_bits);

/*
 * The steps of a division of @numerator by @denominator, for enum isa_type
 * @type. Scaling keeps the iterations between them clear of denormals and
 * overflow; its flag tells the last multiply-add to scale the quotient back.
 */
double isa_div_scale(unsigned type, double value, double denominator,
		     double numerator);
bool isa_div_scale_flag(unsigned type, double denominator, double numerator);
float isa_div_fmas_f32(float a, float b, float c, bool scaled);
double isa_div_fmas_f64(double a, double b, double c, bool scaled);
double isa_div_fixup(unsigned type, double quotient, double denominator,
		     double numerator);

/** The 53 bits of 2/pi that matter, as the @segment-th, to the sine of @x. */
double isa_trig_preop(double x, uint32_t segment);

#endif
