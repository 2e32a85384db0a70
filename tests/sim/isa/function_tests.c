/* The same C gives the same results, interpreted and on the host. */
#include "functions.h"
#include "rig.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* No multiple of a wave, so that the last one is partial. */
#define VECTOR_RESULTS 2000
#define SCALAR_RESULTS 60

#define FUNCTION DEFINE_FUNCTION
#include "functions.def"
#undef FUNCTION

static const struct function {
	const char *name;
	u64 (*host)(u64 x, u64 y, u64 z);
} functions[] = {
#define FUNCTION(name, type, result) { #name, name },
#include "functions.def" // NOLINT(readability-duplicate-include)
};

/* Random bits, leaning to the edges of integers and of floats. */
static u64 random_input(u64 *seed)
{
	static const u64 edges[] = {
		0,
		1,
		UINT64_MAX,
		INT64_MAX,
		1ULL << 63,
		UINT32_MAX,
		INT32_MAX,
		1U << 31,
		0x8000,
		0x7fff,
		0x7c00,
		0x7f800000,
		0xff800000,
		0x00800000,
		0x7ff0000000000000,
		0x0010000000000000,
	};
	u64 kind = harness_random(seed), bits = harness_random(seed);
	f64 modest = (f64)(i32)bits / (f64)(1U << (kind >> 8) % 32);

	switch (kind % 8) {
	case 0:
		return edges[bits % RIG_COUNT(edges)];
	case 1:
		return bits >> (kind >> 8) % 64;
	case 2:
		return BITS(f64, modest);
	case 3:
		return BITS(f32x2, ((f32x2){ (f32)modest, (f32)(i8)bits / 4 }));
	default:
		return bits;
	}
}

static void compare(struct rig *rig, const struct function *function,
		    bool vector, u64 *seed)
{
	static u64 inputs[VECTOR_RESULTS][3], results[VECTOR_RESULTS];
	/* The compiler may load hidden arguments along with these. */
	const void *kernargs[40] = { inputs, results };
	u32 count = vector ? VECTOR_RESULTS : SCALAR_RESULTS;
	char name[64];

	for (u32 i = 0; i < count; i++) {
		for (u32 j = 0; j < 3; j++)
			inputs[i][j] = j && harness_random(seed) % 16 == 0
					       ? inputs[i][j - 1]
					       : random_input(seed);
		results[i] = harness_random(seed);
	}
	snprintf(name, sizeof(name), "%s_%s", vector ? "vector" : "scalar",
		 function->name);
	rig_select(rig, name);
	rig_launch(rig, kernargs, count, vector ? 256 : 1);
	for (u32 i = 0; i < count; i++) {
		const u64 *in = inputs[i];
		u64 expected = function->host(in[0], in[1], in[2]);

		if (results[i] != expected)
			ck_abort_msg("%s(%#" PRIx64 ", %#" PRIx64 ", %#" PRIx64
				     ") gave %#" PRIx64 ", not %#" PRIx64,
				     name, in[0], in[1], in[2], results[i],
				     expected);
	}
}

START_TEST(results_match_the_host)
{
	const char *chosen = getenv("TEST_SEED");
	u64 seed = (chosen ? strtoull(chosen, NULL, 0) << 32 : 0) + _i;

	for (int level = 0; level < RIG_LEVELS; level++) {
		struct rig *rig = rig_create_level("function_kernels", level);

		rig->slow = level == 1;
		compare(rig, &functions[_i], true, &seed);
		compare(rig, &functions[_i], false, &seed);
		rig_destroy(rig);
	}
}
END_TEST

TCase *function_tests(void)
{
	TCase *tests = tcase_create("functions");

	tcase_add_loop_test(tests, results_match_the_host, 0,
			    RIG_COUNT(functions));
	return tests;
}
