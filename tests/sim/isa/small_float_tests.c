/* Conversions to small floats are right around every one of their values. */
#include "rig.h"
#include "sim/isa/floats.h"

#include <fenv.h>
#include <math.h>

/* The value of @code in a format without a sign, by the usual definition. */
static double value_of(unsigned code, int fraction_bits, int bias)
{
	int exponent = (int)code >> fraction_bits;
	double fraction = ldexp(code % (1U << fraction_bits), -fraction_bits);

	return exponent ? ldexp(1 + fraction, exponent - bias)
			: ldexp(fraction, 1 - bias);
}

static void check_f8(enum isa_f8 format, double value, const uint32_t *random,
		     unsigned code)
{
	for (unsigned sign = 0; sign <= 0x80; sign += 0x80) {
		float source = (float)(sign ? -value : value);
		unsigned plain = code ? code | sign : 0;
		unsigned saturated = code == 0x80 ? 0x7f | sign : plain;

		if (isa_to_f8(format, source, random, false) != plain ||
		    isa_to_f8(format, source, random, true) != saturated)
			ck_abort_msg("%a does not give %#x", source, plain);
	}
}

START_TEST(eight_bits_round_between_neighbours)
{
	const enum isa_f8 format = _i ? ISA_FP8 : ISA_BF8;
	const int bits = _i ? 3 : 2, bias = _i ? 8 : 16;
	const uint32_t small = 0xbfffffff, large = 0xc0000000;

	for (unsigned code = 0; code < 0x80; code++) {
		double low = value_of(code, bits, bias);
		double step = value_of(code + 1, bits, bias) - low;

		ck_assert(isa_from_f8(format, code) == low);
		ck_assert(!code || isa_from_f8(format, code | 0x80) == -low);
		check_f8(format, low, NULL, code);
		check_f8(format, low + step * 0.499, NULL, code);
		check_f8(format, low + step * 0.5, NULL, code + code % 2);
		check_f8(format, low + step * 0.501, NULL, code + 1);
		check_f8(format, low + step / 4, &small, code);
		check_f8(format, low + step / 4, &large, code + 1);
	}
	check_f8(format, INFINITY, NULL, 0x80);
	ck_assert(isnan(isa_from_f8(format, 0x80)));
	ck_assert_uint_eq(isa_to_f8(format, NAN, NULL, true), 0x80);
}
END_TEST

START_TEST(halves_round_in_each_direction)
{
	/* Whether each sign rounds away from zero, a quarter step on. */
	static const struct {
		int direction;
		unsigned positive, negative;
	} modes[] = { { FE_TONEAREST, 0, 0 },
		      { FE_UPWARD, 1, 0 },
		      { FE_DOWNWARD, 0, 1 },
		      { FE_TOWARDZERO, 0, 0 } };

	ck_assert_int_eq(fesetround(modes[_i].direction), 0);
	for (unsigned code = 0; code < 0x7c00; code++) {
		double low = value_of(code, 10, 15);
		double above = low + (value_of(code + 1, 10, 15) - low) / 4;

		if (isa_to_f16(low) != code ||
		    isa_to_f16(above) != code + modes[_i].positive ||
		    isa_to_f16(-above) != 0x8000 + code + modes[_i].negative)
			ck_abort_msg("wrong just above %#x", code);
	}
	fesetround(FE_TONEAREST);
}
END_TEST

TCase *small_float_tests(void)
{
	TCase *tests = tcase_create("small floats");

	tcase_add_loop_test(tests, eight_bits_round_between_neighbours, 0, 2);
	tcase_add_loop_test(tests, halves_round_in_each_direction, 0, 4);
	return tests;
}
