/* Libraries, and what can be asked about a kernel. */
#include "guests.h"

#include <math.h>

#define BOUNDED_LDS 4000

float __gnu_h2f_ieee(uint16_t half);
uint16_t __gnu_f2h_ieee(float value);

static hipLibrary_t load_library(void)
{
	hipLibrary_t library;

	OK(hipLibraryLoadFromFile(&library, guests_path("hostcall"), NULL, NULL,
				  0, NULL, NULL, 0));
	return library;
}

START_TEST(a_library_describes_and_runs_its_kernels)
{
	hipLibrary_t library = load_library(), owner;
	hipKernel_t kernels[16] = { 0 }, bounded;
	int *out = zeros(sizeof(int));
	dim3 one = { 1, 1, 1 };
	size_t offset, size;
	unsigned int count;
	const char *name;

	OK(hipLibraryGetKernelCount(&count, library));
	ck_assert_uint_eq(count, 12);
	OK(hipLibraryEnumerateKernels(kernels, COUNT(kernels), library));
	ck_assert(kernels[11] && !kernels[12]);
	OK(hipKernelGetName(&name, kernels[0]));
	ck_assert_str_eq(name, "allocate");

	OK(hipLibraryGetKernel(&bounded, library, "bounded"));
	OK(hipKernelGetLibrary(&owner, bounded));
	ck_assert_ptr_eq(owner, library);
	OK(hipKernelGetParamInfo(bounded, 1, &offset, &size));
	ck_assert(offset == 8 && size == 1);
	INVALID(hipKernelGetParamInfo(bounded, 2, &offset, &size));
	OK(hipLaunchKernel(bounded, one, one, (void *[]){ &out, "y" }, 0,
			   stream));
	OK(hipStreamSynchronize(stream));
	ck_assert_int_eq(*out, 'y');

	OK(hipLibraryGetGlobal(NULL, &size, library, "variable"));
	ck_assert_uint_eq(size, sizeof(int));
	EXPECT(hipLibraryGetManaged(NULL, &size, library, "variable"),
	       hipErrorNotFound);

	OK(hipLibraryUnload(library));
	EXPECT(hipLibraryUnload(library), hipErrorInvalidHandle);
	EXPECT(hipKernelGetName(&name, bounded), hipErrorInvalidHandle);
	EXPECT(hipLaunchKernel(bounded, one, one, NULL, 0, stream),
	       hipErrorInvalidDeviceFunction);
}
END_TEST

START_TEST(a_library_loads_when_asked_and_again_after_a_reset)
{
	hipLibrary_t library = load_library(), bad;
	hipKernel_t kernel;

	OK(hipLibraryLoadData(&bad, "words", NULL, NULL, 0, NULL, NULL, 0));
	EXPECT(hipLibraryGetKernel(&kernel, bad, "ask"), hipErrorInvalidImage);
	OK(hipLibraryUnload(bad));
	for (int i = 0; i < 2; i++) {
		OK(hipLibraryGetKernel(&kernel, library, "ask"));
		ck_assert_str_eq(hipKernelNameRef((hipFunction_t)kernel),
				 "ask");
		OK(hipDeviceReset());
		ck_assert_ptr_null(hipKernelNameRef((hipFunction_t)kernel));
	}
	OK(hipLibraryUnload(library));
}
END_TEST

START_TEST(attributes_are_the_kernels_own_and_can_be_set)
{
	hipFunction_t function = guest("bounded");
	const int room = 65536 - BOUNDED_LDS;
	hipFuncAttributes all;

	OK(hipFuncGetAttributes(&all, function));
	ck_assert_int_eq(all.maxThreadsPerBlock, 128);
	ck_assert_uint_eq(all.sharedSizeBytes, BOUNDED_LDS);
	ck_assert_int_eq(all.maxDynamicSharedSizeBytes, room);
	ck_assert_int_gt(all.numRegs, 0);
	INVALID(hipFuncSetAttribute(function,
				    hipFuncAttributeMaxDynamicSharedMemorySize,
				    room + 1));
	OK(hipFuncSetAttribute(
		function, hipFuncAttributeMaxDynamicSharedMemorySize, 1024));
	OK(hipKernelSetAttribute(
		HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 50,
		(hipKernel_t)function, 0));
	OK(hipFuncGetAttributes(&all, function));
	ck_assert_int_eq(all.maxDynamicSharedSizeBytes, 1024);
	ck_assert_int_eq(all.preferredShmemCarveout, 50);
	EXPECT(hipFuncGetAttributes(&all, &all), hipErrorInvalidDeviceFunction);
}
END_TEST

START_TEST(occupancy_follows_waves_and_lds)
{
	static const int cases[][3] = {
		/* Threads, shared bytes, blocks. */
		{ 1, 0, 32 },	  { 65, 0, 16 },    { 1024, 0, 2 },
		{ 1025, 0, 0 },	  { 64, 20000, 3 }, { 64, 65536, 1 },
		{ 64, 65537, 0 },
	};
	hipFunction_t plain = guest("count_threads"),
		      bounded = guest("bounded");
	int units = attribute(hipDeviceAttributeMultiprocessorCount);
	int blocks, threads;
	size_t bytes;

	for (size_t i = 0; i < COUNT(cases); i++) {
		OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
			&blocks, plain, cases[i][0], cases[i][1]));
		ck_assert_int_eq(blocks, cases[i][2]);
	}
	OK(hipModuleOccupancyMaxPotentialBlockSize(&blocks, &threads, plain, 0,
						   200));
	ck_assert(threads == 256 && blocks == 8 * units);
	OK(hipModuleOccupancyMaxPotentialBlockSize(&blocks, &threads, bounded,
						   4192, 0));
	ck_assert(threads == 128 && blocks == 8 * units);
	OK(hipOccupancyAvailableDynamicSMemPerBlock(&bytes, bounded, 4, 128));
	ck_assert_uint_eq(bytes, 12288);
}
END_TEST

/* A value halfway between two halves goes to the even one. */
START_TEST(every_half_converts_both_ways)
{
	int wrong = 0;

	for (uint16_t half = 0; half < 0x7c00; half++) {
		int exponent = half >> 10, fraction = half & 0x3ff;
		float step = ldexpf(1, (exponent ? exponent : 1) - 25);
		float value = (float)(fraction + (exponent ? 1024 : 0)) * step;
		float middle = value + step / 2;

		wrong += __gnu_h2f_ieee(half) != value;
		wrong += __gnu_h2f_ieee(half | 0x8000) != -value;
		wrong += __gnu_f2h_ieee(-value) != (half | 0x8000);
		wrong += __gnu_f2h_ieee(middle) != half + (half & 1);
		wrong += __gnu_f2h_ieee(nextafterf(middle, 0)) != half;
		wrong += __gnu_f2h_ieee(nextafterf(middle, 1e9F)) != half + 1;
	}
	ck_assert_int_eq(wrong, 0);
	ck_assert(isinf(__gnu_h2f_ieee(0x7c00)));
	ck_assert(isnan(__gnu_h2f_ieee(__gnu_f2h_ieee(NAN))));
	ck_assert_uint_eq(__gnu_f2h_ieee(INFINITY), 0x7c00);
}
END_TEST

void add_function_tests(Suite *suite)
{
	TCase *group = add_group(suite, "functions");

	tcase_add_test(group, a_library_describes_and_runs_its_kernels);
	tcase_add_test(group,
		       a_library_loads_when_asked_and_again_after_a_reset);
	tcase_add_test(group, attributes_are_the_kernels_own_and_can_be_set);
	tcase_add_test(group, occupancy_follows_waves_and_lds);
	tcase_add_test(group, every_half_converts_both_ways);
}
