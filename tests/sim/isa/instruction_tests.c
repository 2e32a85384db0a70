/* Instructions that C does not reach give the values worked out for them. */
#include "rig.h"

#include <stdalign.h>
#include <string.h>

#define MEMORY_BYTES 2048

/* Of the memory that each case starts with. */
#define BYTE(offset) ((0x80U + (offset)) & 0xff)
#define HALF(offset) (BYTE(offset) | BYTE((offset) + 1) << 8)
#define WORD(offset) (HALF(offset) | HALF((offset) + 2) << 16)

static uint32_t f32(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

struct registers {
	uint32_t v[4];
};

#define CASE(name, text, ...)                                 \
	static struct registers expect_##name(uint32_t lane)  \
	{                                                     \
		(void)lane;                                   \
		return (struct registers){ { __VA_ARGS__ } }; \
	}
#include "instructions.def"
#undef CASE

static const struct {
	const char *name;
	struct registers (*expect)(uint32_t lane);
} cases[] = {
#define CASE(name, ...) { #name, expect_##name },
#include "instructions.def" // NOLINT(readability-duplicate-include)
};

START_TEST(instructions_give_their_values)
{
	static alignas(16) uint8_t memory[MEMORY_BYTES];
	struct registers out[ISA_WAVE_LANES];
	const void *kernargs[40] = { memory, out };
	struct rig *rig = rig_create_level("instruction_kernels", 1);

	for (unsigned i = 0; i < MEMORY_BYTES; i++)
		memory[i] = BYTE(i);
	rig_select(rig, cases[_i].name);
	rig->dispatch.lds_bytes = 2048;
	rig_launch(rig, kernargs, ISA_WAVE_LANES, ISA_WAVE_LANES);
	for (uint32_t lane = 0; lane < ISA_WAVE_LANES; lane++) {
		struct registers expected = cases[_i].expect(lane);

		for (unsigned i = 0; i < 4; i++)
			if (out[lane].v[i] != expected.v[i])
				ck_abort_msg(
					"%s: v%u of lane %u is %#x, not %#x",
					cases[_i].name, i, lane, out[lane].v[i],
					expected.v[i]);
	}
	rig_destroy(rig);
}
END_TEST

TCase *instruction_tests(void)
{
	TCase *tests = tcase_create("instructions");

	tcase_add_loop_test(tests, instructions_give_their_values, 0,
			    RIG_COUNT(cases));
	return tests;
}
