/* Work-items together: ids, LDS, barriers, atomics, lanes and waiting. */
#include "rig.h"

#include <string.h>

#define LANES 256

/* With room for the hidden arguments, which unoptimised code may load. */
#define KERNARGS(...) ((const uint64_t[40]){ __VA_ARGS__ })
#define ADDRESS(pointer) ((uintptr_t)(pointer))

/* Each test runs at each level, with spans and without. */
static struct rig *rig_for(int variant, const char *kernel)
{
	struct rig *rig = rig_create_level("group_kernels", variant / 2);

	rig->slow = variant % 2;
	rig_select(rig, kernel);
	return rig;
}

static void run(int variant, const char *kernel, const uint64_t *kernargs,
		uint32_t lanes)
{
	struct rig *rig = rig_for(variant, kernel);

	rig_launch(rig, kernargs, lanes, lanes);
	rig_destroy(rig);
}

START_TEST(every_item_of_partial_groups_runs_once)
{
	static uint32_t out[8][16][12], expected[8][16][12];
	struct rig *rig = rig_for(_i, "identify");

	memset(out, 0, sizeof(out));
	rig->dispatch.grid[1] = 16;
	rig->dispatch.grid[2] = 7;
	rig->dispatch.group_size[1] = 7;
	rig->dispatch.group_size[2] = 3;
	rig_launch(rig, KERNARGS(ADDRESS(out), 12 | 16ULL << 32), 12, 5);
	for (uint32_t z = 0; z < 7; z++)
		for (uint32_t y = 0; y < 16; y++)
			for (uint32_t x = 0; x < 12; x++)
				expected[z][y][x] =
					x | y << 8 | z << 16 | RIG_XCC << 24;
	ck_assert_mem_eq(out, expected, sizeof(out));
	rig_destroy(rig);
}
END_TEST

START_TEST(barriers_order_lds)
{
	uint64_t values[LANES], expected[LANES];

	harness_fill(values, sizeof(values), _i);
	for (size_t i = 0; i < LANES; i++)
		expected[i] = values[i] + (i ? expected[i - 1] : 0);
	run(_i, "prefix_sums", KERNARGS(ADDRESS(values)), LANES);
	ck_assert_mem_eq(values, expected, sizeof(values));
}
END_TEST

START_TEST(lds_has_every_width)
{
	uint32_t in[LANES], out[LANES] = { 0 }, expected[LANES] = { 0 };

	harness_fill(in, sizeof(in), _i);
	for (size_t i = 0; i < 192; i += 2) {
		uint32_t value = in[190 - i];

		expected[i] = (uint32_t)(int8_t)value + (value >> 16) +
			      (value ^ ~value * 3) + 10 * value;
	}
	run(_i, "lds_widths", KERNARGS(ADDRESS(in), ADDRESS(out)), LANES);
	ck_assert_mem_eq(out, expected, sizeof(out));
}
END_TEST

START_TEST(flat_addresses_reach_each_aperture)
{
	uint32_t values[LANES], expected[LANES];

	harness_fill(values, sizeof(values), _i);
	for (uint32_t i = 0; i < LANES; i++)
		expected[i] = 3 * values[i] + 3 + 2 * (values[i] + i % 3);
	run(_i, "apertures", KERNARGS(ADDRESS(values)), LANES);
	ck_assert_mem_eq(values, expected, sizeof(values));
}
END_TEST

static void check_atomics(int variant, const char *kernel, size_t size)
{
	uint64_t mask = size == 8 ? UINT64_MAX : UINT32_MAX,
		 sign = mask / 2 + 1;
	uint64_t in[128], out[18] = { 0 }, expected[7] = { 0 };

	harness_fill(in, sizeof(in), variant);
	for (size_t i = 0; i < RIG_COUNT(in); i++) {
		uint64_t value = in[i] & mask;

		expected[0] = expected[6] = (expected[0] + value) & mask;
		expected[1] = (expected[1] - value) & mask;
		expected[2] ^= value;
		expected[3] |= value & 0xf0f;
		if (value > expected[4])
			expected[4] = value;
		if ((value ^ sign) < (expected[5] ^ sign))
			expected[5] = value;
	}
	run(variant, kernel, KERNARGS(ADDRESS(in), ADDRESS(out)),
	    RIG_COUNT(in));
	for (size_t space = 0; space < 2; space++) {
		uint64_t cells[9] = { 0 };

		for (size_t i = 0; i < 9; i++)
			memcpy(&cells[i], (char *)out + (9 * space + i) * size,
			       size);
		ck_assert_mem_eq(cells, expected, sizeof(expected));
		/* Each value was swapped out once, or is still there. */
		ck_assert_uint_eq((cells[7] + cells[8]) & mask, expected[0]);
	}
}

START_TEST(atomics_count_every_lane)
{
	float narrow = 0;
	double wide = 0;

	check_atomics(_i, "atomics32", 4);
	check_atomics(_i, "atomics64", 8);
	run(_i, "float_atomics", KERNARGS(ADDRESS(&narrow), ADDRESS(&wide)),
	    100);
	ck_assert(narrow == 4950 && wide == 2475);
}
END_TEST

START_TEST(lanes_exchange_values)
{
	uint32_t in[64], out[8][64], expected[8][64], sum = 0, odd = 0;

	harness_fill(in, sizeof(in), _i);
	for (uint32_t i = 0; i < 64; i++) {
		sum += in[i];
		expected[0][i] = sum;
		expected[1][i] = i ? in[i - 1] : 0;
		expected[2][i] = i / 4 % 2 ? 0 : in[i ^ 3];
		expected[3][i] = in[i * 5 % 64];
		expected[4][(i + 9) % 64] = in[i];
		expected[5][i] = in[i ^ 6];
		expected[6][i] = in[37];
		expected[7][i] = odd;
		odd += in[i] % 2;
	}
	run(_i, "cross_lanes", KERNARGS(ADDRESS(in), ADDRESS(out)), 64);
	for (size_t row = 0; row < 8; row++)
		ck_assert_mem_eq(out[row], expected[row], sizeof(out[row]));
}
END_TEST

START_TEST(buffers_are_bounded_word_by_word)
{
	uint8_t in[1024], out[1024], expected[1024];

	harness_fill(in, sizeof(in), _i);
	memset(out, 0xee, sizeof(out));
	memset(expected, 0xee, sizeof(expected));
	memset(expected, 0, 520);
	memcpy(expected, in, 100);
	run(_i, "buffer_copy",
	    KERNARGS(ADDRESS(in), ADDRESS(out), 100 | 520ULL << 32), 64);
	ck_assert_mem_eq(out, expected, sizeof(out));
}
END_TEST

START_TEST(unaligned_units_cross_spans)
{
	enum {
		UNITS = 1000,
		BYTES = 16 * UNITS
	};
	static uint8_t in[BYTES + 16], out[BYTES + 16];
	struct rig *rig = rig_for(_i, "copy_units");

	harness_fill(in, sizeof(in), _i);
	memset(out, 0, sizeof(out));
	rig_launch(rig, KERNARGS(ADDRESS(in + 3), ADDRESS(out + 5)), UNITS,
		   LANES);
	ck_assert(!memcmp(out + 5, in + 3, BYTES));
	ck_assert(!out[4] && !out[BYTES + 5]);
	/* A wave's adjacent bytes are one call. */
	if (rig->slow)
		ck_assert_uint_eq(rig->writes, (UNITS + 63) / 64);
	rig_destroy(rig);
}
END_TEST

START_TEST(a_spinning_wave_gives_way)
{
	uint32_t flags[2] = { 0 };

	run(_i, "hand_over", KERNARGS(ADDRESS(flags)), LANES);
	ck_assert_uint_eq(flags[1], 2);
}
END_TEST

START_TEST(a_sleeping_group_resumes)
{
	struct rig *rig = rig_for(_i, "await_host");
	uint32_t flags[2] = { 0 };
	const uint64_t *kernargs = KERNARGS(ADDRESS(flags));

	ck_assert_int_eq(rig_prepare(rig, kernargs, 128, 128), ISA_DONE);
	ck_assert_int_eq(rig_run(rig), ISA_SLEEPING);
	ck_assert_int_eq(isa_group_run(rig->group, rig->code, 100000),
			 ISA_SLEEPING);
	ck_assert_uint_eq(isa_group_counts(rig->group)->writes, 0);
	flags[0] = 1;
	ck_assert_int_eq(isa_group_run(rig->group, rig->code, 100000),
			 ISA_DONE);
	ck_assert_uint_eq(flags[1], 2);
	rig_destroy(rig);
}
END_TEST

TCase *group_tests(void)
{
	const TTest *const all[] = {
		every_item_of_partial_groups_runs_once,
		barriers_order_lds,
		lds_has_every_width,
		flat_addresses_reach_each_aperture,
		atomics_count_every_lane,
		lanes_exchange_values,
		buffers_are_bounded_word_by_word,
		unaligned_units_cross_spans,
		a_spinning_wave_gives_way,
		a_sleeping_group_resumes,
	};
	TCase *tests = tcase_create("groups");

	for (size_t i = 0; i < RIG_COUNT(all); i++)
		tcase_add_loop_test(tests, all[i], 0, 2 * RIG_LEVELS);
	return tests;
}
