/* Contexts, choosing devices, stream attributes, sticky faults and logging. */
#include "support.h"

#include <stdio.h>
#include <unistd.h>

static int current_device(void)
{
	int index;

	OK(hipGetDevice(&index));
	return index;
}

START_TEST(a_context_names_its_device)
{
	int last = device_count() - 1, active, index;
	hipCtx_t first, other, found;

	OK(hipCtxGetCurrent(&first));
	OK(hipDevicePrimaryCtxGetState(last, NULL, &active));
	ck_assert_int_eq(active, !last);
	OK(hipDevicePrimaryCtxRetain(&other, last));
	ck_assert_int_eq(other == first, !last);
	OK(hipCtxPushCurrent(other));
	OK(hipCtxGetDevice(&index));
	ck_assert_int_eq(index, last);
	OK(hipCtxPushCurrent(other));
	OK(hipCtxSetCurrent(first));
	ck_assert_int_eq(current_device(), 0);
	OK(hipCtxPopCurrent(&found));
	ck_assert_ptr_eq(found, first);
	OK(hipCtxPopCurrent(&found));
	ck_assert_ptr_eq(found, other);
	EXPECT(hipCtxPopCurrent(&found), hipErrorInvalidContext);

	OK(hipCtxCreate(&found, 0, last));
	ck_assert_ptr_eq(found, other);
	OK(hipCtxDestroy(found));
	EXPECT(hipCtxPopCurrent(NULL), hipErrorInvalidContext);
	OK(hipSetDevice(last));
	OK(hipDevicePrimaryCtxGetState(last, NULL, &active));
	ck_assert(active);
}
END_TEST

START_TEST(bad_contexts_are_refused)
{
	hipCtx_t context;

	EXPECT(hipCtxPushCurrent(NULL), hipErrorInvalidContext);
	EXPECT(hipCtxSetCurrent((hipCtx_t)&context), hipErrorInvalidContext);
	INVALID(hipCtxCreate(&context, 0, device_count()));
	INVALID(hipCtxGetCurrent(NULL));
	EXPECT(hipDevicePrimaryCtxRetain(&context, -1), hipErrorInvalidDevice);
	EXPECT(hipCtxSynchronize(), hipErrorNotSupported);
	OK(hipCtxGetCurrent(&context));
	for (int i = 0; i < 256; i++)
		OK(hipCtxPushCurrent(context));
	EXPECT(hipCtxPushCurrent(context), hipErrorOutOfMemory);
	OK(hipCtxSetCurrent(context));
}
END_TEST

START_TEST(valid_devices_yield_to_a_device_that_was_set)
{
	int last = device_count() - 1, bad = last + 1;

	EXPECT(hipSetValidDevices(&bad, 1), hipErrorInvalidDevice);
	INVALID(hipSetValidDevices(NULL, 1));
	OK(hipSetValidDevices(&last, 1));
	ck_assert_int_eq(current_device(), last);
	OK(hipSetDevice(0));
	OK(hipSetValidDevices(&last, 1));
	ck_assert_int_eq(current_device(), 0);
}
END_TEST

/* The offsets are those of HIP's hipDeviceProp_tR0000. */
START_TEST(the_old_properties_have_the_old_layout)
{
	hipError_t (*get)(void *, int), (*choose)(int *, const void *);
	int old[792 / sizeof(int) + 1], index = -1;
	hipDeviceProp_t p;

	*(void **)&get = dlsym(RTLD_DEFAULT, "hipGetDeviceProperties");
	*(void **)&choose = dlsym(RTLD_DEFAULT, "hipChooseDevice");
	memset(old, 0x5a, sizeof(old));
	OK(get(old, 0));
	OK(hipGetDeviceProperties(&p, 0));
	ck_assert_str_eq((char *)old, p.name);
	ck_assert_int_eq(old[276 / 4], 64);
	ck_assert_int_eq(old[336 / 4], p.multiProcessorCount);
	ck_assert_str_eq((char *)old + 396, p.gcnArchName);
	ck_assert_int_eq(old[784 / 4], p.pageableMemoryAccess);
	ck_assert_int_eq(old[792 / 4], 0x5a5a5a5a);
	OK(choose(&index, old));
	ck_assert_int_eq(index, 0);
	INVALID(choose(&index, NULL));
	INVALID(hipChooseDevice(NULL, &p));
}
END_TEST

START_TEST(peers_are_a_hop_of_xgmi_apart)
{
	uint32_t type, hops;
	hipCtx_t peer;
	int value;

	INVALID(hipExtGetLinkTypeAndHopCount(0, 0, &type, &hops));
	EXPECT(hipExtGetLinkTypeAndHopCount(0, device_count(), &type, &hops),
	       hipErrorInvalidDevice);
	if (device_count() < 2)
		harness_skip("there is one GPU");
	OK(hipExtGetLinkTypeAndHopCount(0, 1, &type, &hops));
	ck_assert(type == 4 && hops == 1);
	for (int which = 0; which < 4; which++) {
		OK(hipDeviceGetP2PAttribute(&value, which, 1, 0));
		ck_assert_int_eq(value, which ? 1 : 4);
	}
	INVALID(hipDeviceGetP2PAttribute(&value, 4, 1, 0));

	OK(hipDevicePrimaryCtxRetain(&peer, 1));
	OK(hipCtxEnablePeerAccess(peer, 0));
	OK(hipCtxEnablePeerAccess(peer, 0));
	EXPECT(hipDeviceEnablePeerAccess(1, 0),
	       hipErrorPeerAccessAlreadyEnabled);
}
END_TEST

static void add_and_subtract(hipStream_t on)
{
	uint32_t *words = memset(buffer(PINNED, 8, 0), 0, 8);

	OK(hipStreamWriteValue64(on, words, 5ULL << 32 | 1,
				 hipExtStreamWriteValueIncrement));
	OK(hipStreamWriteValue32(on, words, 3,
				 hipExtStreamWriteValueDecrement));
	OK(hipStreamSynchronize(on));
	ck_assert_uint_eq(words[0], -2U);
	ck_assert_uint_eq(words[1], 5);
}

START_TEST(a_priority_is_clamped_and_reaches_kfd)
{
	int least, greatest, priority;
	hipStreamAttrValue value;
	hipStream_t on;

	OK(hipDeviceGetStreamPriorityRange(&least, &greatest));
	ck_assert(least == 1 && greatest == -1);
	OK(hipStreamCreateWithPriority(&on, 0, _i * 100));
	OK(hipStreamGetPriority(on, &priority));
	OK(hipStreamGetAttribute(on, hipStreamAttributePriority, &value));
	ck_assert(priority == _i && value.priority == _i);
	INVALID(hipStreamSetAttribute(on, hipStreamAttributePriority, &value));
	add_and_subtract(on);
	ck_assert_uint_eq(harness_stat("live_high_queues", 0), _i < 0);
	ck_assert_uint_eq(harness_stat("live_low_queues", 0), _i > 0);
}
END_TEST

START_TEST(a_cu_mask_is_kept_and_reaches_kfd)
{
	uint32_t units = attribute(hipDeviceAttributeMultiprocessorCount);
	uint32_t words = (units + 31) / 32, mask = _i ? 0xffff : 0, found[16];
	uint32_t allowed = 0;
	hipStream_t on;

	INVALID(hipExtStreamCreateWithCUMask(&on, 0, &mask));
	OK(hipExtStreamCreateWithCUMask(&on, 1, &mask));
	memset(found, 0xff, sizeof(found));
	INVALID(hipExtStreamGetCUMask(on, words - 1, found));
	OK(hipExtStreamGetCUMask(on, COUNT(found), found));
	for (uint32_t i = 0; i < words; i++)
		allowed += __builtin_popcount(found[i]);
	ck_assert_uint_eq(allowed, _i ? 16 : units);
	add_and_subtract(on);
	ck_assert_uint_eq(harness_stat("live_masked_units", 0),
			  units - allowed);
	OK(hipStreamDestroy(on));
	ck_assert_uint_eq(harness_stat("live_masked_units", 0), 0);
}
END_TEST

START_TEST(a_stream_has_an_id_and_a_policy)
{
	const hipStreamAttrID policy = hipStreamAttributeSynchronizationPolicy;
	unsigned long long own, null, legacy;
	hipStreamAttrValue value;

	OK(hipStreamGetId(stream, &own));
	OK(hipStreamGetId(NULL, &null));
	OK(hipStreamGetId(hipStreamLegacy, &legacy));
	ck_assert(own != null && null == legacy);
	ck_assert_int_eq(hipGetStreamDeviceId(stream), 0);
	ck_assert_int_eq(hipGetStreamDeviceId(UNKNOWN_STREAM), -1);
	OK(hipGetLastError());

	value.syncPolicy = hipSyncPolicySpin;
	OK(hipStreamSetAttribute(NULL, policy, &value));
	OK(hipStreamGetAttribute(stream, policy, &value));
	ck_assert_int_eq(value.syncPolicy, hipSyncPolicyAuto);
	OK(hipStreamCopyAttributes(stream, NULL));
	OK(hipStreamGetAttribute(stream, policy, &value));
	ck_assert_int_eq(value.syncPolicy, hipSyncPolicySpin);
	stall(stream);
	release_later();
	OK(hipStreamSynchronize(stream));
	ck_assert_uint_eq(harness_stat("event_sleeps", HARNESS_ALL_GPUS), 0);
	value.syncPolicy = 0;
	INVALID(hipStreamSetAttribute(stream, policy, &value));
}
END_TEST

START_TEST(device_flags_reach_streams_that_exist)
{
	hipStream_t waited = _i ? stream : NULL;

	OK(hipStreamSynchronize(waited));
	OK(hipSetDeviceFlags(hipDeviceScheduleSpin));
	stall(waited);
	release_later();
	OK(hipStreamSynchronize(waited));
	ck_assert_uint_eq(harness_stat("event_sleeps", HARNESS_ALL_GPUS), 0);
}
END_TEST

START_TEST(a_fault_sticks_to_every_device)
{
	const hipError_t fault = hipErrorIllegalAddress;
	char *memory = buffer(DEVICE, 4096, 1);
	hipStream_t other;
	void *more;

	harness_inject("vm-fault:gpu=0");
	OK(hipMemsetAsync(memory, 0, 4096, stream));
	EXPECT(hipStreamSynchronize(stream), fault);
	EXPECT(hipGetLastError(), fault);
	EXPECT(hipGetLastError(), fault);
	EXPECT(hipMalloc(&more, 1), fault);
	EXPECT(hipStreamCreate(&other), fault);
	EXPECT(hipGetLastError(), fault);
	if (device_count() > 1) {
		EXPECT(hipSetDevice(1), fault);
		EXPECT(hipMalloc(&more, 1), fault);
		EXPECT(hipDeviceSynchronize(), fault);
		EXPECT(hipGetLastError(), fault);
	}
}
END_TEST

/* How many bytes a write of @word sends to stderr. It fails for NULL. */
static off_t logged(uint32_t *word)
{
	int saved = dup(STDERR_FILENO);
	FILE *file = tmpfile();

	ck_assert(saved >= 0 && file);
	dup2(fileno(file), STDERR_FILENO);

	hipError_t error = hipStreamWriteValue32(stream, word, 1, 0);
	off_t size = lseek(STDERR_FILENO, 0, SEEK_END);

	dup2(saved, STDERR_FILENO);
	close(saved);
	fclose(file);
	EXPECT(error, word ? hipSuccess : hipErrorInvalidValue);
	return size;
}

START_TEST(logging_is_switched_at_run_time)
{
	uint32_t *word = (uint32_t *)buffer(PINNED, 4, 0);

	OK(hipExtSetLoggingParams(1, 0, SIZE_MAX));
	OK(hipExtEnableLogging());
	ck_assert(logged(NULL) && !logged(word));
	OK(hipExtSetLoggingParams(4, 0, SIZE_MAX));
	ck_assert(!logged(word));
	OK(hipExtEnableLogging());
	ck_assert(logged(word));
	OK(hipExtDisableLogging());
	ck_assert(!logged(NULL) && !logged(word));
}
END_TEST

START_TEST(tracers_numbers_have_names)
{
	ck_assert_str_eq(hipApiName(1), "__hipPopCallConfiguration");
	ck_assert_str_eq(hipApiName(107), "hipLaunchKernel");
	ck_assert_str_eq(hipApiName(0), "unknown");
	ck_assert_str_eq(hipApiName(UINT32_MAX), "unknown");
	ck_assert_str_eq(hipGetCmdName(0x11f0), "KernelExecution");
	ck_assert_str_eq(hipGetCmdName(0x120d), "SvmUnmap");
	ck_assert_str_eq(hipGetCmdName(0x4504), "BatchCopyBuffer");
	ck_assert_str_eq(hipGetCmdName(0x120e), "Unknown command kind");
	ck_assert_str_eq(hipGetErrorString(hipErrorIllegalAddress),
			 "an illegal memory access was encountered");
}
END_TEST

static Suite *make_suite(void)
{
	Suite *suite = suite_create("contexts");
	TCase *group = add_group(suite, "contexts");

	tcase_add_test(group, a_context_names_its_device);
	tcase_add_test(group, bad_contexts_are_refused);
	tcase_add_test(group, valid_devices_yield_to_a_device_that_was_set);
	tcase_add_test(group, the_old_properties_have_the_old_layout);
	tcase_add_test(group, logging_is_switched_at_run_time);
	tcase_add_test(group, tracers_numbers_have_names);
	if (!harness_simulated())
		return suite;
	tcase_add_test(group, peers_are_a_hop_of_xgmi_apart);
	tcase_add_loop_test(group, a_priority_is_clamped_and_reaches_kfd, -1,
			    2);
	tcase_add_loop_test(group, a_cu_mask_is_kept_and_reaches_kfd, 0, 2);
	tcase_add_test(group, a_stream_has_an_id_and_a_policy);
	tcase_add_loop_test(group, device_flags_reach_streams_that_exist, 0, 2);
	tcase_add_test(group, a_fault_sticks_to_every_device);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = { "--board mi300x --gpus 2",
						NULL };

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
