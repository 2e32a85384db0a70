/* The pure parts of the benchmark: crossovers, percentiles, axes and shapes. */
#include "bench/crossover.h"
#include "bench/plot.h"
#include "bench/shapes.h"
#include "bench/statistics.h"
#include "tools/command.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SIZES 16

/* A latency and a bandwidth, at sizes that double from 4 KiB. */
static void model(double *times, double latency_ns, double bytes_per_ns)
{
	for (int i = 0; i < SIZES; i++)
		times[i] = latency_ns + (double)(4 * KIB << i) / bytes_per_ns;
}

START_TEST(crossover_of_two_lines)
{
	double quick_start[SIZES], high_rate[SIZES];

	/* They meet at 400,000 bytes, so 512 KiB is the first size past it. */
	model(quick_start, 5000, 25);
	model(high_rate, 13000, 50);
	ck_assert_uint_eq(crossover_find(quick_start, high_rate, SIZES), 7);
}
END_TEST

START_TEST(one_way_wins_throughout)
{
	double fast[SIZES], slow[SIZES];

	model(fast, 5000, 50);
	model(slow, 9000, 25);
	ck_assert_uint_eq(crossover_find(fast, slow, SIZES), SIZES);
	ck_assert_uint_eq(crossover_find(slow, fast, SIZES), 0);
	ck_assert_uint_eq(crossover_find(fast, slow, 0), 0);
}
END_TEST

START_TEST(near_tie_goes_to_the_first_way)
{
	double first[SIZES], second[SIZES];

	model(first, 5000, 50);
	model(second, 4950, 50.5);
	ck_assert_uint_eq(crossover_find(first, second, SIZES), SIZES);
}
END_TEST

/* Away from the crossover itself, no one timing moves it, however wild. */
START_TEST(stray_timing_is_outvoted)
{
	double first[SIZES], second[SIZES];

	for (int stray = 0; stray < SIZES; stray++) {
		model(first, 5000, 25);
		model(second, 13000, 50);
		(stray < 7 ? first : second)[stray] *= 1000;
		if (stray < 4 || stray > 9)
			ck_assert_uint_eq(crossover_find(first, second, SIZES),
					  7);
	}
}
END_TEST

START_TEST(noise_moves_it_by_one_size_at_most)
{
	double first[SIZES], second[SIZES];
	uint64_t seed = 1;

	for (int round = 0; round < 1000; round++) {
		model(first, 5000, 25);
		model(second, 13000, 50);
		for (int i = 0; i < SIZES; i++) {
			first[i] *= 1 + (double)(harness_random(&seed) % 100) /
						1000;
			second[i] *= 1 + (double)(harness_random(&seed) % 100) /
						 1000;
		}
		ck_assert_int_le(
			abs((int)crossover_find(first, second, SIZES) - 7), 1);
	}
}
END_TEST

START_TEST(least_setting_that_is_nearly_best)
{
	ck_assert_uint_eq(first_near_best((double[]){ 200, 101, 100, 140 }, 4),
			  1);
	ck_assert_uint_eq(first_near_best((double[]){ 200, 110, 100, 100 }, 4),
			  2);
	ck_assert_uint_eq(first_near_best((double[]){ 5 }, 1), 0);
}
END_TEST

START_TEST(a_direction_takes_all_engines_only_for_a_large_gain)
{
	ck_assert_uint_eq(engines_for_direction((double[]){ 130, 100 }, 2), 0);
	ck_assert_uint_eq(engines_for_direction((double[]){ 190, 100 }, 2), 1);
	ck_assert_uint_eq(engines_for_direction((double[]){ 100, 120 }, 2), 0);
	ck_assert_uint_eq(engines_for_direction((double[]){ 200, 120, 100 }, 3),
			  1);
	ck_assert_uint_eq(engines_for_direction((double[]){ 5 }, 1), 0);
}
END_TEST

START_TEST(percentiles_are_by_nearest_rank)
{
	struct summary few = summarize((double[]){ 9, NAN, 1, 5, 3 }, 5);

	ck_assert(few.min == 1 && few.p50 == 3 && few.p99 == 9 && few.max == 9);
	ck_assert(isnan(summarize((double[]){ NAN }, 1).p50));
	ck_assert(isnan(summarize(NULL, 0).max));
}
END_TEST

static void check_axis(enum scale scale, double least, double most, double low,
		       double high)
{
	struct axis axis = { .scale = scale, .from = 100, .to = 300 };

	axis_include(&axis, least);
	axis_include(&axis, most);
	ck_assert(axis_round(&axis));
	ck_assert_double_eq_tol(axis.low / low, 1, 1e-9);
	ck_assert_double_eq_tol(axis.high / high, 1, 1e-9);
	ck_assert_double_eq_tol(axis_pixel(&axis, sqrt(low * high)), 200, 1e-6);
}

START_TEST(an_axis_ends_at_the_nearest_ticks)
{
	struct axis empty = { .scale = SCALE_NS };

	check_axis(SCALE_NS, 999, 1001, 100, 10000);
	check_axis(SCALE_NS, 1000, 1e6, 1000, 1e6);
	check_axis(SCALE_NS, 1000, 1000, 1000, 10000);
	check_axis(SCALE_RATE, 0.002, 40, 0.001, 100);
	check_axis(SCALE_BYTES, 8, 32 * MIB, 1, 32 * MIB);
	check_axis(SCALE_BYTES, 32 * KIB, 128 * MIB, 32 * KIB, GIB);
	axis_include(&empty, NAN);
	axis_include(&empty, 0);
	ck_assert(!axis_round(&empty));
}
END_TEST

/* Each byte of a buffer is read, or written, or neither. */
static void claim(char *const uses[2], const struct layout *layout,
		  const struct piece *piece, struct place place, char use)
{
	for (uint64_t z = 0; z < piece->depth; z++) {
		for (uint64_t y = 0; y < piece->height; y++) {
			uint64_t at = place.offset + y * place.row_pitch +
				      z * place.slice_pitch;
			char *row = uses[place.buffer] + at;

			if (at + piece->width >=
				    layout->buffer_bytes[place.buffer] ||
			    memchr(row, 'w', piece->width) ||
			    (use == 'w' && memchr(row, 'r', piece->width)))
				ck_abort_msg("a row at %zu clashes",
					     (size_t)at);
			memset(row, use, piece->width);
		}
	}
}

START_TEST(entries_of_a_shape_are_independent)
{
	for (const struct shape *shape = shapes; shape->name; shape++) {
		struct layout layout = shape_layout(
			shape, shape->count > 64 ? 64 : shape->count,
			shape->flags & SHAPE_SCALE_SIZE ? MIB : shape->size);
		char *uses[2] = { calloc(1, layout.buffer_bytes[0]),
				  calloc(1, layout.buffer_bytes[1]) };

		ck_assert(uses[0] && uses[1] && layout.count);
		for (size_t i = 0; i < layout.count; i++) {
			const struct piece *piece = &layout.pieces[i];

			claim(uses, &layout, piece, piece->src, 'r');
			claim(uses, &layout, piece, piece->dst, 'w');
		}
		free(uses[0]);
		free(uses[1]);
		free(layout.pieces);
	}
}
END_TEST

void add_bench_part_tests(Suite *suite)
{
	TCase *tcase = add_tcase(suite, "bench-parts");

	tcase_add_test(tcase, crossover_of_two_lines);
	tcase_add_test(tcase, one_way_wins_throughout);
	tcase_add_test(tcase, near_tie_goes_to_the_first_way);
	tcase_add_test(tcase, stray_timing_is_outvoted);
	tcase_add_test(tcase, noise_moves_it_by_one_size_at_most);
	tcase_add_test(tcase, least_setting_that_is_nearly_best);
	tcase_add_test(tcase,
		       a_direction_takes_all_engines_only_for_a_large_gain);
	tcase_add_test(tcase, percentiles_are_by_nearest_rank);
	tcase_add_test(tcase, an_axis_ends_at_the_nearest_ticks);
	tcase_add_test(tcase, entries_of_a_shape_are_independent);
}
