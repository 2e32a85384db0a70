/* What the built-in shaders ask of the GPU. code.sh checks their instructions.
 */
#include <stdlib.h>
#include <string.h>

#include "kernels/code_object.h"
#include "kernels/copy.h"
#include "rig.h"
#include "suite.h"

/* Of a SIMD's 512 vector and 800 scalar registers, what 8 waves can each have.
 */
#define FULL_OCCUPANCY_VGPRS 64
#define FULL_OCCUPANCY_SGPRS 80 /* and 16 for the trap handler */

#define MOST_CUS 304

/* Offsets in a kernel descriptor. */
#define DESCRIPTOR_RSRC1 48
#define DESCRIPTOR_PRELOAD 58

static struct kfdrt_co *parse_builtin(struct kfdrt_co_target target)
{
	struct kfdrt_co *object;
	char why[200];
	size_t size;
	const void *file = kfdrt_blit_code_object(&size);

	ck_assert_msg(
		!kfdrt_co_parse(file, size, target, &object, why, sizeof(why)),
		"%s", why);
	return object;
}

START_TEST(each_shader_is_lean)
{
	struct kfdrt_co *object = parse_builtin((struct kfdrt_co_target){ 0 });
	const struct kfdrt_co_kernel *kernel =
		kfdrt_co_find_kernel(object, kfdrt_blit_name(_i));
	struct rig *rig = rig_create();
	const uint8_t *descriptor =
		(uint8_t *)rig->image.bytes + rig->descriptors[_i];

	ck_assert_ptr_nonnull(kernel);
	ck_assert_uint_eq(kernel->descriptor, rig->descriptors[_i]);
	ck_assert_uint_eq(kernel->private_size, 0);
	ck_assert(!kernel->dynamic_stack);
	ck_assert_uint_eq(kernel->lds_size, 0);
	ck_assert_uint_eq(kernel->hidden_count, 0);
	ck_assert_uint_eq(kernel->kernarg_size, kernel->explicit_size);
	ck_assert_uint_eq(kernel->kernarg_align, KFDRT_BLIT_ARGS_ALIGN);
	ck_assert_uint_eq(descriptor[DESCRIPTOR_PRELOAD], 0);
	ck_assert_uint_le(((descriptor[DESCRIPTOR_RSRC1] & 0x3f) + 1) * 8,
			  FULL_OCCUPANCY_VGPRS);
	ck_assert_uint_le(kernel->sgprs, FULL_OCCUPANCY_SGPRS);
	rig_destroy(rig);
	kfdrt_co_free(object);
}
END_TEST

START_TEST(the_image_suits_any_mode_and_address)
{
	struct kfdrt_co *object =
		parse_builtin((struct kfdrt_co_target){ _i & 1, _i & 2 });
	char *loaded = rig_allocate(kfdrt_co_image_size(object));
	struct rig *rig = rig_create();

	ck_assert_uint_eq(kfdrt_co_kernel_count(object), KFDRT_BLIT_KERNELS);
	ck_assert_uint_eq(kfdrt_co_variable_count(object), 0);
	ck_assert_uint_eq(kfdrt_co_image_align(object), KFDRT_BLIT_IMAGE_ALIGN);
	kfdrt_co_write_image(object, loaded, RIG_IMAGE * (_i + 1));
	ck_assert_int_eq(memcmp(loaded, rig->image.bytes, rig->image.size), 0);
	free(loaded);
	rig_destroy(rig);
	kfdrt_co_free(object);
}
END_TEST

/* Workgroups go to the XCCs in turn, so their number says how far work spreads.
 */
START_TEST(grids_spread_as_far_as_the_work_can)
{
	for (uint64_t steps = 1; steps < 1ull << 36; steps += 1 + steps / 8) {
		struct kfdrt_blit blit;

		kfdrt_blit_copy(&blit, 0, 0, steps * (uint64_t)KFDRT_STEP);

		uint64_t groups = blit.grid / blit.workgroup;
		uint64_t waves = blit.grid / KFDRT_WAVE;

		ck_assert_uint_ge(groups, steps < MOST_CUS ? steps : MOST_CUS);
		ck_assert_uint_ge(waves * blit.args.copy.tiling.steps, steps);
		ck_assert_uint_le(waves, steps + 3);
		ck_assert_uint_lt(blit.grid, 1u << 31);
	}
}
END_TEST

TCase *property_tests(void)
{
	TCase *tests = tcase_create("properties");

	tcase_add_loop_test(tests, each_shader_is_lean, 0, KFDRT_BLIT_KERNELS);
	tcase_add_loop_test(tests, the_image_suits_any_mode_and_address, 0, 4);
	tcase_add_test(tests, grids_spread_as_far_as_the_work_can);
	return tests;
}
