/* Calls that are found by name: those that work, and those that are left out.
 */
#include "harness/harness.h"

#include <kfdrt/hip.h>

#include <dlfcn.h>
#include <string.h>

#define DECOY TOP_BUILDDIR "/tests/loader/rocm/libhiprtc.so.7"

static void *find(const char *name, int version, uint64_t flags)
{
	hipDriverProcAddressQueryResult status;
	void *function;
	hipError_t error =
		hipGetProcAddress(name, &function, version, flags, &status);

	ck_assert_int_eq(error, function ? hipSuccess : hipErrorInvalidValue);
	ck_assert_int_eq(status,
			 function ? HIP_GET_PROC_ADDRESS_SUCCESS
				  : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
	return function;
}

START_TEST(a_lookup_follows_version_and_flags)
{
	const uint64_t own = HIP_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
	char long_name[4096] = "hipFree";
	void *function;

	ck_assert_ptr_eq(find("hipMemcpy", 700, 0), hipMemcpy);
	ck_assert_ptr_eq(find("hipMemcpy", 700, own), hipMemcpy_spt);
	ck_assert_ptr_eq(find("hipFree", 700, own), hipFree);
	ck_assert_ptr_eq(find("hipGetDeviceProperties", 600, own),
			 hipGetDevicePropertiesR0600);
	ck_assert_ptr_eq(find("hipGetDeviceProperties", 507, 0),
			 dlsym(RTLD_DEFAULT, "hipGetDeviceProperties"));
	ck_assert_int_eq(
		hipGetDriverEntryPoint_spt("hipMemset", &function, 0, NULL),
		hipSuccess);
	ck_assert_ptr_eq(function, hipMemset_spt);

	memset(long_name + strlen(long_name), 'x', 4000);
	ck_assert_ptr_null(find(long_name, 700, 0));
	ck_assert_ptr_null(find("malloc", 700, 0));
	ck_assert_int_eq(hipGetProcAddress("", &function, 700, 0, NULL),
			 hipErrorInvalidValue);
	ck_assert_int_eq(hipGetProcAddress("hipFree", &function, 700, 3, NULL),
			 hipErrorInvalidValue);
}
END_TEST

START_TEST(a_call_that_is_left_out_names_itself)
{
	static const char *const names[] = {
#define UNSUPPORTED(feature, name) #name,
#include "hip/loader/unsupported.def"
	};

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		hipError_t (*call)(void) = find(names[i], 700, 0);

		ck_assert_int_eq(call(), hipErrorNotSupported);
		ck_assert_int_eq(hipGetLastError(), hipErrorNotSupported);
		ck_assert_ptr_nonnull(strstr(kfdrt_hip_last_error(), names[i]));
	}
}
END_TEST

START_TEST(hiprtc_is_the_programs_own)
{
	int (*call)(long, long, long, long, long, long, long, long) =
		find("hiprtcLinkAddData", 700, 0);

	ck_assert_ptr_nonnull(dlopen(DECOY, RTLD_NOW));
	ck_assert_int_eq(call(1, 2, 3, 4, 5, 6, 7, 8), 204);

	/* The decoy lacks this one, which is HIPRTC_ERROR_INTERNAL_ERROR. */
	call = find("hiprtcVersion", 700, 0);
	ck_assert_int_eq(call(0, 0, 0, 0, 0, 0, 0, 0), 11);
	ck_assert_ptr_nonnull(strstr(kfdrt_hip_last_error(), "libhiprtc"));
}
END_TEST

static Suite *make_suite(void)
{
	Suite *suite = suite_create("names");
	TCase *tcase = tcase_create("names");

	tcase_add_test(tcase, a_lookup_follows_version_and_flags);
	tcase_add_test(tcase, a_call_that_is_left_out_names_itself);
	tcase_add_test(tcase, hiprtc_is_the_programs_own);
	suite_add_tcase(suite, tcase);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = { "--board mi300a", NULL };

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
