/* Cooperative grids, and HIP's other ways to launch. */
#include "guests.h"

#define WHOLE_LDS 65536

static int *sequence(int count)
{
	int *values = zeros(count * sizeof(int));

	for (int i = 0; i < count; i++)
		values[i] = i;
	return values;
}

static void expect_rotated(const int *values, int count, int steps)
{
	int wrong = 0;

	for (int i = 0; i < count; i++)
		wrong += values[i] != (i + steps) % count;
	ck_assert_int_eq(wrong, 0);
}

static hipError_t rotate(hipFunction_t function, int blocks, int shared_bytes,
			 hipStream_t on, int *values)
{
	return hipModuleLaunchCooperativeKernel(function, blocks, 1, 1, 1, 1, 1,
						shared_bytes, on,
						(void *[]){ &values });
}

static int units(void)
{
	return attribute(hipDeviceAttributeMultiprocessorCount);
}

/* 6144 bytes of LDS leave room for ten blocks, where 6145 take another step. */
START_TEST(the_largest_cooperative_grid_runs_and_no_larger)
{
	hipFunction_t function = guest("rotate");
	int shared_bytes = _i ? 6145 : 6144, blocks;

	OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function,
							      1, shared_bytes));
	ck_assert_int_eq(blocks, _i ? 9 : 10);
	blocks *= units();

	int *values = sequence(blocks);

	EXPECT(rotate(function, blocks + 1, shared_bytes, stream, values),
	       hipErrorCooperativeLaunchTooLarge);
	OK(rotate(function, blocks, shared_bytes, stream, values));
	OK(hipStreamSynchronize(stream));
	expect_rotated(values, blocks, 1);
}
END_TEST

START_TEST(full_grids_on_several_streams_all_finish)
{
	hipFunction_t function = guest("rotate");
	hipStream_t streams[3];
	int *values[3];

	for (int i = 0; i < 3; i++) {
		OK(hipStreamCreateWithFlags(&streams[i], hipStreamNonBlocking));
		values[i] = sequence(units());
	}
	for (int i = 0; i < 6; i++)
		OK(rotate(function, units(), WHOLE_LDS, streams[i % 3],
			  values[i % 3]));
	OK(hipDeviceSynchronize());
	for (int i = 0; i < 3; i++)
		expect_rotated(values[i], units(), 2);
}
END_TEST

START_TEST(a_cooperative_launch_can_be_replayed)
{
	hipFunction_t function = guest("rotate");
	int *values = sequence(20);
	struct kfdrt_launch launch = { .groups = { 20 },
				       .group_size = { 1 },
				       .lds_bytes = 4,
				       .flags = KFDRT_LAUNCH_COOPERATIVE,
				       .arguments = (void *[]){ &values } };

	replay(function, &launch, 3);
	expect_rotated(values, 20, 3);
}
END_TEST

START_TEST(grids_on_two_devices_wait_for_each_other)
{
	hipFunctionLaunchParams list[2];
	int *values = sequence(2 * 3 * 70);
	void *arguments[] = { &values };

	if (device_count() < 2)
		harness_skip("there is one GPU");
	/* The order of the grids need not be that of their devices. */
	for (int i = 0; i < 2; i++) {
		OK(hipSetDevice(1 - i));
		list[i] = (hipFunctionLaunchParams){ guest("rotate_grids"),
						     3,
						     1,
						     1,
						     70,
						     1,
						     1,
						     0,
						     NULL,
						     arguments };
		OK(hipStreamCreate(&list[i].hStream));
	}
	for (int i = 0; i < 2; i++)
		OK(hipModuleLaunchCooperativeKernelMultiDevice(list, 2, 0));
	expect_rotated(values, 2 * 3 * 70, 2);

	/* Had the first grid been queued, it would wait for ever. */
	list[1].kernelParams = NULL;
	INVALID(hipModuleLaunchCooperativeKernelMultiDevice(list, 2, 0));
	list[1] = list[0];
	EXPECT(hipModuleLaunchCooperativeKernelMultiDevice(list, 2, 0),
	       hipErrorInvalidDevice);
	OK(hipStreamSynchronize(list[0].hStream));
	expect_rotated(values, 2 * 3 * 70, 2);
}
END_TEST

START_TEST(a_grid_can_be_counted_in_threads)
{
	/* Only the hostcall build is compiled for whole blocks. */
	hipFunction_t any = guest_of("buffered", "count_threads");
	int *count = zeros(sizeof(int));
	void *arguments[] = { &count };
	hipEvent_t start, stop;
	float ms = -1;

	OK(hipEventCreate(&start));
	OK(hipEventCreate(&stop));
	OK(hipExtModuleLaunchKernel(any, 100, 3, 1, 64, 2, 4, 0, stream,
				    arguments, NULL, start, stop, 0));
	OK(hipEventSynchronize(stop));
	ck_assert_int_eq(*count, 300);
	OK(hipEventElapsedTime(&ms, start, stop));
	ck_assert(ms >= 0);
	INVALID(hipHccModuleLaunchKernel(guest("count_threads"), 100, 1, 1, 64,
					 1, 1, 0, stream, arguments, NULL, NULL,
					 NULL));
	OK(hipEventDestroy(stop));
	INVALID(hipExtModuleLaunchKernel(any, 1, 1, 1, 1, 1, 1, 0, stream,
					 arguments, NULL, start, stop, 0));
	OK(hipEventDestroy(start));
	OK(hipStreamSynchronize(stream));
	ck_assert_int_eq(*count, 300);
}
END_TEST

START_TEST(attributes_choose_the_kind_of_launch)
{
	int *values = sequence(5);
	hipLaunchAttribute attributes[2] = {
		{ .id = hipLaunchAttributeCooperative, .val.cooperative = 1 },
		{ .id = hipLaunchAttributeClusterDimension,
		  .val.clusterDim = { 1, 1, 1 } },
	};
	hipLaunchConfig_t config = { { 5, 1, 1 }, { 1, 1, 1 }, 4,
				     stream,	  attributes,  2 };
	HIP_LAUNCH_CONFIG driver = {
		5, 1, 1, 1, 1, 1, 4, stream, attributes, 2
	};
	hipFunction_t function = guest("rotate");
	void *arguments[] = { &values };

	OK(hipLaunchKernelExC(&config, function, arguments));
	OK(hipDrvLaunchKernelEx(&driver, function, arguments, NULL));
	attributes[1].val.clusterDim.x = 5;
	EXPECT(hipLaunchKernelExC(&config, function, arguments),
	       hipErrorInvalidClusterSize);
	attributes[1].id = hipLaunchAttributePriority;
	INVALID(hipDrvLaunchKernelEx(&driver, function, arguments, NULL));
	OK(hipStreamSynchronize(stream));
	expect_rotated(values, 5, 2);
}
END_TEST

START_TEST(arguments_can_be_set_up_one_by_one)
{
	hipFunction_t function = guest("bounded");
	int *out = zeros(128 * sizeof(int));
	dim3 one = { 1, 1, 1 };

	OK(hipConfigureCall(one, (dim3){ 128, 1, 1 }, 0, stream));
	OK(hipSetupArgument("x", 1, 8));
	OK(hipSetupArgument(&out, 8, 0));
	INVALID(hipSetupArgument(&out, 8, SIZE_MAX - 4));
	OK(hipLaunchByPtr(function));
	OK(hipStreamSynchronize(stream));
	ck_assert_int_eq(out[127], 'x');
	EXPECT(hipLaunchByPtr(function), hipErrorMissingConfiguration);
	OK(hipConfigureCall(one, one, 0, stream));
	INVALID(hipLaunchByPtr(function));
	EXPECT(LAUNCH(function, 1, 129, &out, "x"), hipErrorLaunchFailure);
}
END_TEST

START_TEST(the_limit_on_the_stack_applies_to_loaded_kernels)
{
	hipFunction_t function = guest("recurse");
	int *value = zeros(sizeof(int)), before, after;
	size_t limit;

	OK(hipFuncGetAttribute(&before, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
			       function));
	OK(hipDeviceSetLimit(hipLimitStackSize, 16380));
	OK(hipDeviceGetLimit(&limit, hipLimitStackSize));
	ck_assert_uint_eq(limit, 16384);
	OK(hipFuncGetAttribute(&after, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
			       function));
	ck_assert_int_eq(after - before, 16384 - 1024);
	*value = 100;
	OK(LAUNCH(function, 1, 1, &value));
	OK(hipStreamSynchronize(stream));
	ck_assert_int_eq(*value, 5050);
	INVALID(hipDeviceSetLimit(hipLimitStackSize, 1 << 20));
	EXPECT(hipDeviceSetLimit(hipExtLimitScratchMax, 0),
	       hipErrorUnsupportedLimit);
}
END_TEST

void add_launch_tests(Suite *suite)
{
	TCase *group = add_group(suite, "launches");

	tcase_add_loop_test(
		group, the_largest_cooperative_grid_runs_and_no_larger, 0, 2);
	tcase_add_test(group, full_grids_on_several_streams_all_finish);
	tcase_add_test(group, a_cooperative_launch_can_be_replayed);
	tcase_add_test(group, grids_on_two_devices_wait_for_each_other);
	tcase_add_test(group, a_grid_can_be_counted_in_threads);
	tcase_add_test(group, attributes_choose_the_kind_of_launch);
	tcase_add_test(group, arguments_can_be_set_up_one_by_one);
	tcase_add_test(group, the_limit_on_the_stack_applies_to_loaded_kernels);
}
