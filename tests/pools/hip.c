/* HIP's pools, and its driver-style calls on allocations and pointers. */
#include "hip/support.h"

#include <fcntl.h>
#include <unistd.h>

#define SIZE ((size_t)4 << 20)

static hipMemPool_t create(int device, hipMemAllocationHandleType handles)
{
	hipMemPoolProps properties = {
		.allocType = hipMemAllocationTypePinned,
		.handleTypes = handles,
		.location = { hipMemLocationTypeDevice, device },
	};
	hipMemPool_t pool;

	OK(hipMemPoolCreate(&pool, &properties));
	return pool;
}

static hipMemPool_t current(void)
{
	hipMemPool_t pool;

	OK(hipDeviceGetMemPool(&pool, 0));
	return pool;
}

static uint64_t read_size(hipMemPool_t pool, hipMemPoolAttr which)
{
	uint64_t value;

	OK(hipMemPoolGetAttribute(pool, which, &value));
	return value;
}

static void keep_warm(hipMemPool_t pool)
{
	OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold,
				  &(uint64_t){ UINT64_MAX }));
}

START_TEST(data_passes_through_reused_memory_with_no_ioctl)
{
	char *source = buffer(PINNED, 4096, 1),
	     *result = buffer(PINNED, 4096, 0);
	void *first, *second;

	stall(stream);
	OK(hipMallocAsync(&first, SIZE, stream));
	OK(hipMemsetAsync(first, 0, 4096, stream));

	uint64_t before = counters().ioctls;

	OK(hipFreeAsync(first, stream));
	INVALID(hipFreeAsync(first, stream));
	OK(hipMallocAsync(&second, SIZE, stream));
	ck_assert(second == first && counters().ioctls == before);
	OK(hipMemcpyAsync(second, source, 4096, hipMemcpyDefault, stream));
	OK(hipMemcpyAsync(result, second, 4096, hipMemcpyDefault, stream));
	OK(hipFreeAsync(second, stream));
	release();
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(result, 4096, 1));
	ck_assert(read_size(current(), hipMemPoolAttrUsedMemHigh) == SIZE);
	ck_assert(!read_size(current(), hipMemPoolAttrReservedMemCurrent));
}
END_TEST

START_TEST(either_free_takes_either_kind_of_memory)
{
	char *plain = buffer(DEVICE, 4096, 1),
	     *result = buffer(PINNED, 4096, 0);
	void *pooled;

	OK(hipMallocAsync(&pooled, 1, stream));
	stall(stream);
	OK(hipFree(pooled));
	ck_assert(!read_size(current(), hipMemPoolAttrUsedMemCurrent));
	OK(hipMemcpyAsync(result, plain, 4096, hipMemcpyDefault, stream));
	OK(hipFreeAsync(plain, stream));
	release();
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(result, 4096, 1));
	INVALID(hipFree(plain));
	INVALID(hipFreeAsync(buffer(REGISTERED, 1, 0), stream));
	OK(hipFreeAsync(NULL, stream));
	OK(hipMallocAsync(&pooled, 0, stream));
	ck_assert_ptr_null(pooled);
}
END_TEST

START_TEST(hipMalloc_gets_what_pools_and_pending_frees_hold)
{
	void *memory;

	OK(kfdrt_set_option("memory_limit", "6M"));
	keep_warm(current());
	OK(hipMallocAsync(&memory, SIZE, stream));
	OK(hipFreeAsync(memory, stream));
	OK(hipMalloc(&memory, SIZE));
	stall(stream);
	OK(hipFreeAsync(memory, stream));
	release_later();
	OK(hipMalloc(&memory, SIZE));
	ck_assert(released());
	EXPECT(hipMallocAsync(&memory, SIZE, stream), hipErrorOutOfMemory);
}
END_TEST

START_TEST(other_allocations_get_what_pending_frees_hold)
{
	const hipMemAllocationProp properties = {
		.type = hipMemAllocationTypePinned,
		.location = { hipMemLocationTypeDevice, 0 },
	};
	hipMemGenericAllocationHandle_t handle;
	void *memory;

	OK(kfdrt_set_option("memory_limit", "6M"));
	OK(hipMalloc(&memory, SIZE));
	stall(stream);
	OK(hipFreeAsync(memory, stream));
	release_later();
	OK(_i ? hipMemCreate(&handle, SIZE, &properties, 0)
	      : hipMallocAsync(&memory, SIZE, stream));
	ck_assert(released());
}
END_TEST

START_TEST(the_default_pool_stands_in_for_a_destroyed_one)
{
	hipMemLocation location = { hipMemLocationTypeDevice, 0 };
	hipMemPool_t pool = create(0, hipMemHandleTypeNone), standard, managed;
	void *memory;

	OK(hipDeviceGetDefaultMemPool(&standard, 0));
	INVALID(hipMemPoolDestroy(standard));
	OK(hipMemGetMemPool(&managed, &location, hipMemAllocationTypeManaged));
	ck_assert(current() == standard && managed != standard);
	INVALID(hipMemSetMemPool(&location, hipMemAllocationTypeManaged, pool));
	OK(hipDeviceSetMemPool(0, pool));
	OK(hipMallocAsync(&memory, 100, stream));
	ck_assert(read_size(pool, hipMemPoolAttrUsedMemCurrent) == 100);
	OK(hipMemPoolDestroy(pool));
	INVALID(hipMemPoolTrimTo(pool, 0));
	ck_assert(current() == standard);
	OK(hipMemsetAsync(memory, 0, 100, stream));
	OK(hipFreeAsync(memory, stream));
	EXPECT(hipDeviceGetDefaultMemPool(&pool, -1), hipErrorInvalidDevice);
	INVALID(hipDeviceGetMemPool(&pool, device_count()));
}
END_TEST

START_TEST(a_reset_destroys_pools_and_their_memory)
{
	hipMemPool_t old = current();
	size_t available, total;
	void *memory;

	OK(kfdrt_set_option("memory_limit", "64M"));
	keep_warm(old);
	OK(hipMallocAsync(&memory, SIZE, stream));
	OK(hipDeviceReset());
	OK(hipMemGetInfo(&available, &total));
	ck_assert_uint_eq(available, total);
	INVALID(hipFree(memory));
	INVALID(hipMemPoolTrimTo(old, 0));
	ck_assert(!read_size(current(), hipMemPoolAttrReleaseThreshold));
}
END_TEST

START_TEST(attributes_have_their_own_widths)
{
	int flag[2] = { 5, 7 };

	OK(hipMemPoolSetAttribute(current(), hipMemPoolReuseAllowOpportunistic,
				  flag));
	OK(hipMemPoolGetAttribute(current(), hipMemPoolReuseAllowOpportunistic,
				  flag));
	ck_assert(flag[0] == 1 && flag[1] == 7);
	keep_warm(current());
	ck_assert(read_size(current(), hipMemPoolAttrReleaseThreshold) ==
		  UINT64_MAX);
	INVALID(hipMemPoolGetAttribute(current(), 0, flag));
	INVALID(hipMemPoolSetAttribute(current(), 9, flag));
	INVALID(hipMemPoolSetAttribute(current(), hipMemPoolAttrUsedMemHigh,
				       &(uint64_t){ 1 }));
}
END_TEST

START_TEST(access_is_given_pool_by_pool)
{
	hipMemAccessDesc access = { { hipMemLocationTypeDevice, 1 },
				    hipMemAccessFlagsProtReadWrite };
	hipMemAccessFlags flags;
	void *memory, *seen;
	int linked = 0;

	if (device_count() < 2 || hipDeviceCanAccessPeer(&linked, 1, 0) ||
	    !linked)
		harness_skip("it needs two linked GPUs");
	OK(hipMallocAsync(&memory, SIZE, stream));
	OK(hipMemPoolGetAccess(&flags, current(), &access.location));
	ck_assert(flags == hipMemAccessFlagsProtNone);
	OK(hipSetDevice(1));
	INVALID(hipPointerGetAttribute(
		&seen, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, memory));
	OK(hipMemPoolSetAccess(current(), &access, 1));
	OK(hipMemPoolGetAccess(&flags, current(), &access.location));
	OK(hipPointerGetAttribute(&seen, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER,
				  memory));
	ck_assert(flags == access.flags && seen == memory);
	access.flags = hipMemAccessFlagsProtNone;
	EXPECT(hipMemPoolSetAccess(current(), &access, 1),
	       hipErrorInvalidDevice);
	EXPECT(hipDeviceSetMemPool(1, current()), hipErrorInvalidDevice);
}
END_TEST

START_TEST(an_imported_pointer_shares_its_bytes)
{
	const hipMemAllocationHandleType type =
		hipMemHandleTypePosixFileDescriptor;
	hipMemPool_t pool = create(0, type), imported;
	char *source = buffer(PINNED, 4096, 1);
	hipMemPoolPtrExportData data;
	void *memory, *view;
	int fd, other = open("/dev/zero", O_RDONLY);

	INVALID(hipMemPoolExportToShareableHandle(&fd, current(), type, 0));
	OK(hipMemPoolExportToShareableHandle(&fd, pool, type, 0));
	INVALID(hipMemPoolImportFromShareableHandle(
		&imported, (void *)(intptr_t)other, type, 0));
	OK(hipMemPoolImportFromShareableHandle(&imported, (void *)(intptr_t)fd,
					       type, 0));
	close(other);
	close(fd);

	/* The second allocation lies at an offset in the pool's memory. */
	for (int i = 0; i < 2; i++)
		OK(hipMallocFromPoolAsync(&memory, 4096, pool, stream));
	OK(hipMemPoolExportPointer(&data, memory));
	for (int i = 0; i < 2; i++)
		OK(hipMemPoolImportPointer(&view, imported, &data));
	OK(hipFreeAsync(view, stream));
	stall(stream);
	OK(hipMemcpyAsync(view, source, 4096, hipMemcpyDefault, stream));
	OK(hipFreeAsync(view, stream));
	INVALID(hipFreeAsync(view, stream));
	release();
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(memory, 4096, 1));

	/* The same addresses are by now another allocation. */
	OK(hipFreeAsync(memory, stream));
	OK(hipMallocFromPoolAsync(&view, 4096, pool, stream));
	ck_assert_ptr_eq(view, memory);
	INVALID(hipMemPoolImportPointer(&view, imported, &data));
}
END_TEST

START_TEST(a_malloc_pointer_is_unregistered)
{
	hipPointer_attribute which[] = { HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
					 HIP_POINTER_ATTRIBUTE_RANGE_SIZE };
	char *memory = buffer(PAGEABLE, 1, 0);
	unsigned int type = 9, size = 9;
	int device = 9;

	OK(hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE,
				  memory));
	ck_assert_uint_eq(type, hipMemoryTypeUnregistered);
	OK(hipDrvPointerGetAttributes(2, which, (void *[]){ &device, &size },
				      memory));
	ck_assert(device == hipInvalidDeviceId && !size);
	OK(hipGetLastError());
	INVALID(hipMemPtrGetInfo(memory, &(size_t){ 0 }));
	EXPECT(hipPointerSetAttribute(
		       &(int){ 1 }, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory),
	       hipErrorInvalidDevicePointer);
}
END_TEST

START_TEST(pool_memory_has_pointer_attributes)
{
	const hipPointer_attribute sync = HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS;
	hipCtx_t context, expected;
	char *memory;
	size_t size;
	bool set;

	/* The second round gets the same memory, which has to start afresh. */
	for (int i = 0; i < 2; i++) {
		OK(hipMallocAsync((void **)&memory, 1000, stream));
		OK(hipMemPtrGetInfo(memory + 5, &size));
		OK(hipPointerGetAttribute(&set, sync, memory));
		ck_assert(size == 1000 && !set);
		OK(hipPointerSetAttribute(&(int){ 1 }, sync, memory + 5));
		OK(hipPointerGetAttribute(&set, sync, memory));
		OK(hipPointerGetAttribute(
			&context, HIP_POINTER_ATTRIBUTE_CONTEXT, memory));
		OK(hipCtxGetCurrent(&expected));
		ck_assert(set && context == expected);
		OK(hipFreeAsync(memory, stream));
	}
}
END_TEST

START_TEST(the_coherency_mode_follows_the_allocation)
{
	const unsigned int flags[] = { hipDeviceMallocDefault,
				       hipDeviceMallocFinegrained };
	void *memory;
	int mode;

	OK(hipExtMallocWithFlags(&memory, 4096, flags[_i]));
	OK(hipMemRangeGetAttribute(&mode, sizeof(mode),
				   hipMemRangeAttributeCoherencyMode, memory,
				   4096));
	ck_assert_int_eq(mode, _i ? hipMemRangeCoherencyModeFineGrain
				  : hipMemRangeCoherencyModeCoarseGrain);
}
END_TEST

START_TEST(contiguous_memory_needs_a_discrete_gpu)
{
	hipPointerAttribute_t attributes;
	struct kfdrt_device_info info;
	void *memory;

	ck_assert(!kfdrt_device_info(0, &info, sizeof(info)));
	if (info.flags & KFDRT_DEVICE_INTEGRATED || info.kfd_minor < 16) {
		EXPECT(hipExtMallocWithFlags(&memory, 1,
					     hipDeviceMallocContiguous),
		       hipErrorNotSupported);
		return;
	}
	OK(hipExtMallocWithFlags(&memory, 4096, hipDeviceMallocContiguous));
	OK(hipPointerGetAttributes(&attributes, memory));
	ck_assert(attributes.allocationFlags == hipDeviceMallocContiguous);
	OK(hipMemcpy(memory, buffer(PINNED, 4096, 1), 4096, hipMemcpyDefault));
	ck_assert(holds(memory, 4096, 1));
}
END_TEST

START_TEST(the_last_prefetch_is_the_last_asked_for)
{
	int location;

	harness_need_svm();

	char *memory = buffer(MANAGED, 4096, 0);

	stall(stream);
	OK(hipMemPrefetchAsync(memory, 4096, hipCpuDeviceId, stream));
	OK(hipMemRangeGetAttribute(&location, sizeof(location),
				   hipMemRangeAttributeLastPrefetchLocation,
				   memory, 4096));
	ck_assert_int_eq(location, hipCpuDeviceId);
	release();
}
END_TEST

START_TEST(a_box_may_start_in_a_later_mapping)
{
	const hipMemAccessDesc access = { { hipMemLocationTypeDevice, 0 },
					  hipMemAccessFlagsProtReadWrite };
	const hipMemAllocationProp properties = {
		.type = hipMemAllocationTypePinned, .location = access.location
	};
	hipMemGenericAllocationHandle_t backing;
	char *memory;

	OK(hipMemAddressReserve((void **)&memory, 3 * SIZE, 0, NULL, 0));
	OK(hipMemCreate(&backing, SIZE, &properties, 0));
	OK(hipMemMap(memory, SIZE, 0, backing, 0));
	OK(hipMemMap(memory + SIZE, SIZE, 0, backing, 0));
	OK(hipMemSetAccess(memory, 2 * SIZE, &access, 1));

	hipMemcpy3DParms box = {
		.srcPtr = { buffer(PINNED, 4096, 1), 4096, 4096, 1 },
		.dstPtr = { memory, SIZE, SIZE, 3 },
		.dstPos = { 0, 1, 0 },
		.extent = { 4096, 1, 1 },
		.kind = hipMemcpyDefault,
	};

	OK(hipMemcpy3D(&box));
	ck_assert(holds(memory + SIZE, 4096, 1));
	box.dstPos.y = 2;
	INVALID(hipMemcpy3D(&box));
}
END_TEST

START_TEST(driver_style_calls_are_checked)
{
	char *managed = buffer(MANAGED, 4096, 0);
	size_t pitch, size;
	void *memory;

	OK(hipMemAllocPitch(&memory, &pitch, 300, 3, 4));
	OK(hipMemPtrGetInfo(memory, &size));
	ck_assert(pitch == 512 && size == 3 * pitch);
	INVALID(hipMemAllocPitch(&memory, &pitch, 300, 3, 2));
	INVALID(hipMemAllocPitch(&memory, &pitch, 0, 3, 4));
	INVALID(hipHostAlloc(&memory, 1, hipHostMallocCoherent));
	OK(hipMemAllocHost(&memory, 1));
	OK(hipHostGetFlags(&(unsigned int){ 0 }, memory));
	OK(hipStreamAttachMemAsync(stream, managed, 0, hipMemAttachSingle));
	INVALID(hipStreamAttachMemAsync(stream, managed, 1, hipMemAttachHost));
	INVALID(hipStreamAttachMemAsync(NULL, managed, 0, hipMemAttachSingle));
}
END_TEST

static Suite *make_suite(void)
{
	Suite *suite = suite_create("hip pools");
	TCase *tests = add_group(suite, "pools");

	tcase_add_test(tests, data_passes_through_reused_memory_with_no_ioctl);
	tcase_add_test(tests, either_free_takes_either_kind_of_memory);
	tcase_add_test(tests, hipMalloc_gets_what_pools_and_pending_frees_hold);
	tcase_add_loop_test(
		tests, other_allocations_get_what_pending_frees_hold, 0, 2);
	tcase_add_test(tests, the_default_pool_stands_in_for_a_destroyed_one);
	tcase_add_test(tests, a_reset_destroys_pools_and_their_memory);
	tcase_add_test(tests, attributes_have_their_own_widths);
	tcase_add_test(tests, access_is_given_pool_by_pool);
	tcase_add_test(tests, an_imported_pointer_shares_its_bytes);
	tcase_add_test(tests, a_malloc_pointer_is_unregistered);
	tcase_add_test(tests, pool_memory_has_pointer_attributes);
	tcase_add_loop_test(tests, the_coherency_mode_follows_the_allocation, 0,
			    2);
	tcase_add_test(tests, contiguous_memory_needs_a_discrete_gpu);
	tcase_add_test(tests, the_last_prefetch_is_the_last_asked_for);
	tcase_add_test(tests, a_box_may_start_in_a_later_mapping);
	tcase_add_test(tests, driver_style_calls_are_checked);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300x --gpus 2 --hostile 1",
		"--board mi300a --gpus 2",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
