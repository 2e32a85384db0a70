/* Loading what clang makes, in each code object version, and running it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/parser.h"
#include "rig.h"
#include "suite.h"

#define POISON 0xa5
#define MAX_FILE (1 << 20)

static struct kfdrt_co *object;
static struct rig *rig;
static uint32_t out[64];

static int write_out(void *context, uint64_t address, const void *data,
		     size_t size)
{
	(void)context;
	if (address - RIG_DATA > sizeof(out) - size)
		return 1;
	memcpy((char *)out + (address - RIG_DATA), data, size);
	return 0;
}

static void load(int version)
{
	char *file = rig_allocate(MAX_FILE), path[4096], why[200];
	FILE *stream;
	size_t size;

	snprintf(path, sizeof(path), "%s/tests/kernels/sample-v%d.hsaco",
		 TOP_BUILDDIR, version);
	if (!(stream = fopen(path, "rb")))
		abort();
	size = fread(file, 1, MAX_FILE, stream);
	fclose(stream);
	ck_assert_msg(!kfdrt_co_parse(file, size, (struct kfdrt_co_target){ 0 },
				      &object, why, sizeof(why)),
		      "%s", why);
	free(file);

	rig = rig_create();
	rig->write = write_out;
	free(rig->image.bytes);
	rig->image.size = kfdrt_co_image_size(object);
	rig->image.bytes = rig_allocate(rig->image.size);
	memset(rig->image.bytes, POISON, rig->image.size);
	kfdrt_co_write_image(object, rig->image.bytes, RIG_IMAGE);
}

static void unload(void)
{
	if (rig)
		rig_destroy(rig);
	kfdrt_co_free(object);
	rig = NULL;
	object = NULL;
}

static const struct kfdrt_co_kernel *find(const char *name)
{
	const struct kfdrt_co_kernel *kernel =
		kfdrt_co_find_kernel(object, name);

	ck_assert_ptr_nonnull(kernel);
	return kernel;
}

static void run(const char *name, const struct kfdrt_co_launch *launch)
{
	const struct kfdrt_co_kernel *kernel = find(name);
	uint8_t kernargs[512];

	memset(kernargs, POISON, sizeof(kernargs));
	memset(out, POISON, sizeof(out));
	ck_assert_int_eq(kfdrt_co_write_kernargs(kernel, launch, kernargs), 0);
	ck_assert_uint_eq(kernargs[kernel->kernarg_size], POISON);
	rig->dispatch = (struct isa_dispatch){ .grid = { 1, 1, 1 },
					       .group_size = { 1, 1, 1 } };
	rig_prepare_kernel(rig, kernel->descriptor,
			   (struct rig_range){ kernargs, sizeof(kernargs) });
	ck_assert(rig_start(rig, 0));
}

START_TEST(kernels_and_variables_are_listed)
{
	load(_i);
	ck_assert_uint_eq(kfdrt_co_kernel_count(object), 5);
	ck_assert_str_eq(kfdrt_co_kernel_at(object, 0)->name, "echo");
	ck_assert_ptr_null(kfdrt_co_kernel_at(object, 5));
	ck_assert_ptr_null(kfdrt_co_find_kernel(object, "numbers"));
	ck_assert_uint_eq(find("echo")->arg_count, 4);
	ck_assert_uint_eq(find("echo")->explicit_size, 32);
	ck_assert_uint_eq(find("echo")->needs, 0);
	ck_assert_uint_eq(find("nothing")->kernarg_size, 0);
	ck_assert_uint_eq(find("hungry")->lds_size, 400);
	ck_assert_uint_ge(find("hungry")->private_size, 800);
	ck_assert_uint_eq(find("hungry")->max_workgroup, 1024);
	/* It lists the hostcall buffer, but no code here could wake the host.
	 */
	ck_assert_uint_eq(find("reveal")->needs, 0);

	const struct kfdrt_co_variable *numbers =
		kfdrt_co_find_variable(object, "numbers");

	ck_assert_uint_eq(kfdrt_co_variable_count(object), 4);
	ck_assert_ptr_eq(kfdrt_co_variable_at(object, 2), numbers);
	ck_assert_ptr_null(kfdrt_co_variable_at(object, 4));
	ck_assert_ptr_null(kfdrt_co_find_variable(object, "echo.kd"));
	ck_assert_uint_eq(numbers->size, 16);
	ck_assert_uint_eq(((uint8_t *)rig->image.bytes)[numbers->offset + 4],
			  20);
}
END_TEST

START_TEST(pointers_are_relocated_and_the_rest_is_zero)
{
	uint64_t address = RIG_DATA;

	load(_i);
	run("follow",
	    &(struct kfdrt_co_launch){ .args = (void *[]){ &address } });
	ck_assert_uint_eq(out[0], 30);
	ck_assert_uint_eq(out[1], 77);
	ck_assert_uint_eq(out[2], 0);
}
END_TEST

START_TEST(arguments_arrive_by_pointer_or_packed)
{
	struct {
		uint8_t small;
		uint64_t out;
		uint16_t medium;
		uint32_t large[3];
	} all = { 7, RIG_DATA, 0x1234, { 1, 2, 3 } };
	void *each[] = { &all.small, &all.out, &all.medium, all.large };
	struct kfdrt_co_launch ways[] = {
		{ .args = each }, { .packed = &all, .packed_size = sizeof(all) }
	};
	char kernargs[512];

	load(_i);
	for (int way = 0; way < 2; way++) {
		run("echo", &ways[way]);
		ck_assert_uint_eq(out[0], 7);
		ck_assert_uint_eq(out[1], 0x1234);
		ck_assert_uint_eq(out[2], 3);
	}
	each[2] = NULL;
	ways[1].packed_size--;
	for (int way = 0; way < 2; way++)
		ck_assert_int_eq(kfdrt_co_write_kernargs(find("echo"),
							 &ways[way], kernargs),
				 -EINVAL);
	run("nothing", &(struct kfdrt_co_launch){ 0 });
}
END_TEST

/* Offsets: "Code Object V5 Metadata" in LLVM's AMDGPUUsage. */
START_TEST(hidden_arguments_are_filled)
{
	uint64_t address = RIG_DATA;
	uint32_t words = 26;
	struct kfdrt_co_launch launch = {
		.groups = { 100000, 2, 3 },
		.group_size = { 4, 5, 6 },
		.remainder = { 1, 2, 3 },
		.dimensions = 3,
		.queue = 0x7f0012345000,
		.args = (void *[]){ &address, &words },
	};
	const char *hidden = (const char *)out;

	load(5);
	run("reveal", &launch);
	ck_assert_mem_eq(hidden, launch.groups, 12);
	ck_assert_mem_eq(hidden + 12, launch.group_size, 6);
	ck_assert_mem_eq(hidden + 18, launch.remainder, 6);
	ck_assert_mem_eq(hidden + 40, (uint64_t[3]){ 0 },
			 24); /* global offsets */
	ck_assert_mem_eq(hidden + 64, &launch.dimensions, 2);
	ck_assert_mem_eq(hidden + 80, (uint64_t[3]){ 0 },
			 24); /* hostcall to heap */
	ck_assert_mem_eq(hidden + 200, &launch.queue, 8);
}
END_TEST

/* clang lists these for other kernels or other GPUs than the samples'. */
START_TEST(rarer_hidden_arguments_are_filled)
{
	const struct kfdrt_co_arg args[] = {
		{ 0, 4, KFDRT_ARG_DYNAMIC_LDS },
		{ 4, 4, KFDRT_ARG_LDS_APERTURE },
		{ 8, 4, KFDRT_ARG_SCRATCH_APERTURE },
	};
	struct kfdrt_co_kernel kernel = { .hidden_count = 3, .args = args };
	struct kfdrt_co_launch launch = {
		.dynamic_lds = 512,
		.lds_aperture = 1ull << 48,
		.scratch_aperture = 2ull << 48,
	};

	ck_assert_int_eq(kfdrt_co_write_kernargs(&kernel, &launch, out), 0);
	ck_assert_mem_eq(out, ((uint32_t[]){ 512, 0x10000, 0x20000 }), 12);
}
END_TEST

TCase *loader_tests(void)
{
	TCase *tests = tcase_create("loader");

	tcase_add_checked_fixture(tests, NULL, unload);
	tcase_add_loop_test(tests, kernels_and_variables_are_listed, 4, 6);
	tcase_add_loop_test(tests, pointers_are_relocated_and_the_rest_is_zero,
			    4, 6);
	tcase_add_loop_test(tests, arguments_arrive_by_pointer_or_packed, 4, 6);
	tcase_add_test(tests, hidden_arguments_are_filled);
	tcase_add_test(tests, rarer_hidden_arguments_are_filled);
	return tests;
}
