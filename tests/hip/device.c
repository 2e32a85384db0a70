/* Devices, errors, symbol versions, reset and fork. */
#include "support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE 4096

START_TEST(symbols_have_hips_versions)
{
	static const char *const symbols[][2] = {
		{ "hipMemcpyAsync", "hip_4.2" },
		{ "__hipRegisterFatBinary", "hip_4.2" },
		{ "hipStreamBeginCapture", "hip_4.3" },
		{ "hipGraphCreate", "hip_4.3" },
		{ "hipStreamWaitValue32", "hip_4.4" },
		{ "hipMemcpy_spt", "hip_5.2" },
		{ "hipLaunchHostFunc", "hip_5.3" },
		{ "hipGetDevicePropertiesR0600", "hip_6.0" },
		{ "hipStreamBatchMemOp", "hip_6.4" },
		{ "hipMemcpyBatchAsync", "hip_7.1" },
		{ "hipMemcpy3DBatchAsync", "hip_7.1" },
		{ "hipMemAdvise_v2", "hip_7.1" },
		{ "hipMemPrefetchBatchAsync", "hip_7.2" },
		{ "hipDrvMemDiscardAndPrefetchBatchAsync", "hip_7.2" },
	};
	void *library = dlopen("libamdhip64.so.7", RTLD_NOW | RTLD_NOLOAD);
	int version = 0;

	ck_assert_ptr_nonnull(library);
	for (size_t i = 0; i < COUNT(symbols); i++)
		ck_assert_msg(dlvsym(library, symbols[i][0], symbols[i][1]),
			      "no %s@%s", symbols[i][0], symbols[i][1]);
	ck_assert_ptr_null(dlsym(library, "hip_record"));
	dlclose(library);

	OK(hipRuntimeGetVersion(&version));
	ck_assert_int_ge(version, 71300000);
	OK(hipDriverGetVersion(&version));
	ck_assert_int_ge(version, 71300000);
}
END_TEST

static void *look_at_fresh_state(void *unused)
{
	int device = -1;

	OK(hipPeekAtLastError());
	OK(hipGetDevice(&device));
	ck_assert_int_eq(device, 0);
	return unused;
}

START_TEST(the_last_error_outlasts_success_and_is_the_threads_own)
{
	pthread_t thread;

	EXPECT(hipSetDevice(999), hipErrorInvalidDevice);
	OK(hipSetDevice(device_count() - 1));
	ck_assert_int_eq(
		pthread_create(&thread, NULL, look_at_fresh_state, NULL), 0);
	pthread_join(thread, NULL);
	EXPECT(hipPeekAtLastError(), hipErrorInvalidDevice);
	EXPECT(hipGetLastError(), hipErrorInvalidDevice);
	OK(hipGetLastError());
	ck_assert_ptr_nonnull(strstr(kfdrt_hip_last_error(), "device 999"));

	ck_assert_str_eq(hipGetErrorName(712),
			 "hipErrorHostMemoryAlreadyRegistered");
	ck_assert_str_eq(hipGetErrorName(12345), "hipErrorUnknown");
	ck_assert_str_eq(hipGetErrorString(2), "out of memory");
}
END_TEST

START_TEST(amd_log_level_prints_the_cause)
{
	FILE *log = tmpfile();
	int saved = dup(STDERR_FILENO);
	char text[256] = "";

	ck_assert(log && saved >= 0);
	dup2(fileno(log), STDERR_FILENO);
	unsetenv("AMD_LOG_LEVEL");
	(void)hipSetDevice(998);
	setenv("AMD_LOG_LEVEL", "1", 1);
	(void)hipSetDevice(999);
	unsetenv("AMD_LOG_LEVEL");
	dup2(saved, STDERR_FILENO);
	close(saved);
	ck_assert_int_gt(pread(fileno(log), text, sizeof(text) - 1, 0), 0);
	fclose(log);
	ck_assert_ptr_nonnull(
		strstr(text, "hipErrorInvalidDevice: there is no device 999"));
	ck_assert_ptr_null(strstr(text, "998"));
}
END_TEST

START_TEST(properties_agree_with_the_native_facts)
{
	struct kfdrt_device_info info;
	hipDeviceProp_t p;
	size_t available, total;
	int value;

	ck_assert_int_eq(kfdrt_device_info(0, &info, sizeof(info)), 0);
	OK(hipGetDeviceProperties(&p, 0));
	ck_assert_str_eq(p.name, info.name);
	ck_assert_uint_eq(p.totalGlobalMem, info.memory_bytes);
	ck_assert_ptr_eq(strstr(p.gcnArchName, "gfx942:sramecc"),
			 p.gcnArchName);
	ck_assert_ptr_nonnull(strstr(
		p.gcnArchName, p.pageableMemoryAccess ? ":xnack+" : ":xnack-"));
	ck_assert_int_eq(p.pageableMemoryAccess,
			 !!(info.flags & KFDRT_DEVICE_XNACK));
	ck_assert_int_eq(attribute(hipDeviceAttributeMultiprocessorCount),
			 info.compute_units);
	ck_assert_int_eq(attribute(hipDeviceAttributeNumberOfXccs), info.xccs);
	ck_assert_int_eq(attribute(hipDeviceAttributeIntegrated),
			 !!(info.flags & KFDRT_DEVICE_INTEGRATED));
	ck_assert_int_eq(attribute(hipDeviceAttributeWarpSize), 64);
	ck_assert_int_eq(
		attribute(hipDeviceAttributeCanUseHostPointerForRegisteredMem),
		1);
	ck_assert_int_eq(attribute(hipDeviceAttributeCooperativeLaunch), 1);
	ck_assert(attribute(hipDeviceAttributeStreamPrioritiesSupported));
	ck_assert(attribute(hipDeviceAttributeMemoryPoolsSupported));
	ck_assert(
		attribute(hipDeviceAttributeVirtualMemoryManagementSupported));
	ck_assert(attribute(hipDeviceAttributeDmaBufSupported));
	INVALID(hipDeviceGetAttribute(&value, 5000, 0));
	INVALID(hipDeviceGetAttribute(NULL, hipDeviceAttributeWarpSize, 0));
	EXPECT(hipGetDeviceProperties(&p, device_count()),
	       hipErrorInvalidDevice);
	OK(hipMemGetInfo(&available, &total));
	ck_assert(available && available <= total);
}
END_TEST

/* Attributes are given by number, to check the header's against HIP's too. */
START_TEST(properties_are_those_of_amds_hip)
{
	static const int refused[] = { 21, 33, 55, 64, 86, 96, 10001, 10023 };
	hipDeviceProp_t p;
	void *pointer;
	int value;

	OK(hipGetDeviceProperties(&p, 0));
	ck_assert_int_eq(p.clockInstructionRate, 1000000);
	ck_assert_int_eq(p.asyncEngineCount, 8);
	ck_assert_int_eq(p.maxGridSize[1], 65535);
	ck_assert_int_eq(p.maxGridSize[2], 65535);
	ck_assert_int_eq(p.ECCEnabled, 0);
	ck_assert_int_eq(p.unifiedAddressing, p.integrated);
	ck_assert_int_eq(attribute(hipDeviceAttributeUnifiedAddressing), 1);
	ck_assert_int_eq(attribute(62), p.pciDeviceID);
	ck_assert_int_eq(attribute(70), p.l2CacheSize);
	ck_assert_int_eq(attribute(79), 256);
	ck_assert_int_eq(attribute(10012), p.asicRevision);
	for (size_t i = 0; i < COUNT(refused); i++)
		INVALID(hipDeviceGetAttribute(&value, refused[i], 0));
	for (int hdp = 10005; hdp <= 10006; hdp++) {
		memset(&pointer, 0xff, sizeof(pointer));
		OK(hipDeviceGetAttribute((int *)&pointer, hdp, 0));
		ck_assert_ptr_null(pointer);
	}
	if (!harness_simulated())
		return;
	ck_assert_int_eq(p.asicRevision, 1);
	ck_assert_int_eq(p.l2CacheSize, (p.integrated ? 24 : 4) << 20);
}
END_TEST

START_TEST(a_pci_address_leads_back_to_its_device)
{
	char id[16];
	int found;

	for (int i = 0; i < device_count(); i++) {
		OK(hipDeviceGetPCIBusId(id, sizeof(id), i));
		OK(hipDeviceGetByPCIBusId(&found, id));
		ck_assert_int_eq(found, i);
	}
	INVALID(hipDeviceGetPCIBusId(id, 5, 0));
	INVALID(hipDeviceGetByPCIBusId(&found, "ffff:ff:1f.7"));
	INVALID(hipDeviceGetByPCIBusId(&found, ""));
}
END_TEST

START_TEST(peer_access_is_switched_once)
{
	int can = -1;

	OK(hipDeviceCanAccessPeer(&can, 0, 0));
	ck_assert_int_eq(can, 0);
	EXPECT(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
	EXPECT(hipDeviceCanAccessPeer(&can, 0, device_count()),
	       hipErrorInvalidDevice);
	OK(hipDeviceCanAccessPeer(&can, 0, device_count() - 1));
	ck_assert(can || !harness_simulated() || device_count() == 1);
	if (!can)
		return;

	int peer = device_count() - 1;

	INVALID(hipDeviceEnablePeerAccess(peer, 1));
	OK(hipDeviceEnablePeerAccess(peer, 0));
	EXPECT(hipDeviceEnablePeerAccess(peer, 0),
	       hipErrorPeerAccessAlreadyEnabled);
	OK(hipDeviceDisablePeerAccess(peer));
	EXPECT(hipDeviceDisablePeerAccess(peer), hipErrorPeerAccessNotEnabled);
}
END_TEST

START_TEST(a_reset_releases_what_the_device_held)
{
	char *memory = buffer(DEVICE, SIZE, 0),
	     *registered = buffer(REGISTERED, SIZE, 1);
	unsigned int flags;

	INVALID(hipSetDeviceFlags(hipDeviceScheduleSpin |
				  hipDeviceScheduleYield));
	OK(hipSetDeviceFlags(hipDeviceScheduleBlockingSync | hipDeviceMapHost));
	OK(hipGetDeviceFlags(&flags));
	ck_assert_uint_eq(flags, hipDeviceScheduleBlockingSync);
	OK(hipMemsetAsync(memory, 0, SIZE, hipStreamPerThread));

	OK(hipDeviceReset());
	INVALID(hipFree(memory));
	EXPECT(hipStreamQuery(stream), hipErrorInvalidResourceHandle);
	OK(hipGetDeviceFlags(&flags));
	ck_assert_uint_eq(flags, hipDeviceScheduleAuto);
	OK(hipHostRegister(registered, SIZE, 0));
	memory = buffer(DEVICE, SIZE, 0);
	OK(hipMemcpy_spt(memory, registered, SIZE, hipMemcpyHostToDevice));
	ck_assert(holds(memory, SIZE, 1));
}
END_TEST

START_TEST(device_and_pinned_copies_start_no_thread)
{
	void *device, *pinned = buffer(PINNED, SIZE, 1);

	OK(hipMalloc(&device, SIZE));
	OK(hipMemcpyHtoDAsync(device, pinned, SIZE, hipStreamPerThread));
	OK(hipMemcpyDtoH(pinned, device, SIZE));
	ck_assert(holds(pinned, SIZE, 1));
	ck_assert_uint_eq(counters().threads, 0);
}
END_TEST

/* Return: the number of the step that failed, or 0. */
static int use_in_child(void *inherited, const char *registered)
{
	char *fresh;

	if (hipStreamQuery(stream) != hipErrorInvalidResourceHandle)
		return 1;
	if (hipFree(inherited) != hipErrorInvalidValue)
		return 2;
	if (hipHostMalloc((void **)&fresh, SIZE, 0) ||
	    hipMemcpy(fresh, registered, SIZE, hipMemcpyDefault))
		return 3;
	return memcmp(fresh, registered, SIZE) ? 4 : 0;
}

START_TEST(a_forked_child_starts_afresh)
{
	char *memory = buffer(DEVICE, SIZE, 0),
	     *registered = buffer(REGISTERED, SIZE, 1);
	pid_t child = fork();
	int status;

	if (!child)
		_exit(use_in_child(memory, registered));
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
	OK(hipMemcpyWithStream(memory, registered, SIZE, hipMemcpyHostToDevice,
			       stream));
	ck_assert(holds(memory, SIZE, 1));
}
END_TEST

void add_device_tests(Suite *suite)
{
	TCase *group = add_group(suite, "device");

	tcase_add_test(group, symbols_have_hips_versions);
	tcase_add_test(group,
		       the_last_error_outlasts_success_and_is_the_threads_own);
	tcase_add_test(group, amd_log_level_prints_the_cause);
	tcase_add_test(group, properties_agree_with_the_native_facts);
	tcase_add_test(group, properties_are_those_of_amds_hip);
	tcase_add_test(group, a_pci_address_leads_back_to_its_device);
	tcase_add_test(group, peer_access_is_switched_once);
	tcase_add_test(group, a_reset_releases_what_the_device_held);
	tcase_add_test(group, device_and_pinned_copies_start_no_thread);
	if (CHILD_CAN_USE_GPU)
		tcase_add_test(group, a_forked_child_starts_afresh);
}
