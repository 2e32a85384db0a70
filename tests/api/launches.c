/* Loading code objects and launching their kernels. */
#include "api/suites.h"

static kfdrt_kernel *find(const char *name)
{
	kfdrt_kernel *kernel;

	OK(kfdrt_module_kernel(rig_module(gpu), name, &kernel));
	return kernel;
}

START_TEST(a_kernel_has_its_lds)
{
	uint32_t *words = (uint32_t *)rig_alloc(REGISTERED, KIB, 1);
	uint32_t *before = (uint32_t *)rig_read(words, KIB);

	rig_launch(stream, "reverse", 1, 256, (void *[]){ &words });
	rig_sync(stream);
	for (int i = 0; i < 256; i++)
		ck_assert_uint_eq(words[i], before[255 - i]);
}

START_TEST(hidden_arguments_are_filled_beside_packed_ones)
{
	uint32_t *out = (uint32_t *)rig_alloc(PINNED, 24, 1);
	struct kfdrt_launch launch = { { 5, 3, 2 },
				       { 8, 4, 2 },
				       .packed = &out,
				       .packed_size = sizeof(out) };

	OK(kfdrt_launch(stream, find("shape"), &launch));
	rig_sync(stream);
	SAME(out, ((uint32_t[]){ 5, 3, 2, 8, 4, 2 }), 24);
}

START_TEST(scratch_grows_to_each_kernel)
{
	uint32_t *out = (uint32_t *)rig_alloc(PINNED, 2 * KIB, 1),
		 *second = out + 256;
	uint32_t *flag = rig_stall(stream);
	uint32_t few = 20, many = 300;

	rig_launch(stream, "small_stack", 4, 64, (void *[]){ &out, &few });
	rig_launch(stream, "large_stack", 4, 64, (void *[]){ &second, &many });
	rig_release(flag);
	rig_sync(stream);
	for (uint32_t i = 0; i < 256; i++) {
		ck_assert_uint_eq(out[i], i % 64 * 190);
		ck_assert_uint_eq(second[i], i % 64 * 44850);
	}
}

START_TEST(each_load_has_fresh_code_and_variables)
{
	struct kfdrt_launch launch = { .groups = { 1 }, .group_size = { 1 } };
	size_t size, variable_size;
	void *code = rig_code(&size), *variable;

	OK(kfdrt_set_option("safe", _i ? "on" : "off"));
	for (int round = 0; round < 3; round++) {
		kfdrt_module *module;
		kfdrt_kernel *kernel;

		OK(kfdrt_module_load(gpu, code, size, &module));
		OK(kfdrt_module_kernel(module, "count", &kernel));
		OK(kfdrt_module_variable(module, "counter", &variable,
					 &variable_size));
		ck_assert_uint_eq(variable_size, 4);
		OK(kfdrt_launch(stream, kernel, &launch));
		rig_sync(stream);
		SAME(variable, &(uint32_t){ 42 }, 4);
		OK(kfdrt_launch(stream, kernel, &launch));
		kfdrt_module_unload(module);
		OK(kfdrt_stream_wait(stream, 0));
	}
}

START_TEST(bad_launches_are_refused)
{
	void *pointer = NULL;
	const struct kfdrt_launch good = {
		{ 1 }, { 256 }, .arguments = (void *[]){ &pointer }
	};
	struct kfdrt_launch bad[6] = { good, good, good, good, good, good };
	struct kfdrt_kernel_info info;
	kfdrt_module *module;
	kfdrt_kernel *kernel;

	bad[0].groups[0] = 0;
	bad[1].group_size[1] = 5;
	bad[2].lds_bytes = 64 * KIB;
	bad[3].flags = 0x80000000;
	bad[4].arguments = NULL;
	bad[5].groups[0] = UINT32_MAX;
	for (size_t i = 0; i < COUNT(bad); i++)
		FAILS(kfdrt_launch(stream, find("reverse"), &bad[i]),
		      i == 5 ? -E2BIG : -EINVAL);
	FAILS(kfdrt_module_load(gpu, "not a code object", 17, &module),
	      -ENOEXEC);
	FAILS(kfdrt_module_kernel(rig_module(gpu), "absent", &kernel), -ENOENT);
	CAUSE_HAS("absent");
	OK(kfdrt_kernel_info(find("reverse"), &info, sizeof(info)));
	ck_assert_uint_eq(info.lds_bytes, KIB);
	ck_assert_uint_eq(info.arguments, 1);
	ck_assert_uint_eq(rig_count().dispatches, 0);
}

void add_kernel_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "launches");

	tcase_add_test(tests, a_kernel_has_its_lds);
	tcase_add_test(tests, hidden_arguments_are_filled_beside_packed_ones);
	tcase_add_test(tests, scratch_grows_to_each_kernel);
	tcase_add_loop_test(tests, each_load_has_fresh_code_and_variables, 0,
			    2);
	tcase_add_test(tests, bad_launches_are_refused);
}
