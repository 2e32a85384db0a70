/* Allocation, registration and questions about pointers. */
#include "support.h"

#include <sys/mman.h>

#define SIZE 16384

START_TEST(pointers_are_described)
{
	static const hipMemoryType types[KINDS] = {
		hipMemoryTypeDevice, hipMemoryTypeHost, hipMemoryTypeHost,
		hipMemoryTypeManaged, hipMemoryTypeUnregistered
	};
	int device = device_count() - 1;
	hipPointerAttribute_t got;
	void *base = NULL;
	size_t size = 0;

	OK(hipSetDevice(device));

	char *inside = buffer(_i, SIZE, 0) + 100;

	OK(hipSetDevice(0));
	OK(hipPointerGetAttributes(&got, inside));
	ck_assert_int_eq(got.type, types[_i]);
	ck_assert_int_eq(got.isManaged, _i == MANAGED);
	ck_assert_int_eq(got.device,
			 _i == PAGEABLE ? hipInvalidDeviceId : device);
	ck_assert_ptr_eq(got.devicePointer, _i == PAGEABLE ? NULL : inside);
	ck_assert_ptr_eq(got.hostPointer,
			 _i == PAGEABLE || _i == DEVICE ? NULL : inside);
	if (_i == PAGEABLE) {
		EXPECT(hipMemGetAddressRange(&base, &size, inside),
		       hipErrorNotFound);
		INVALID(hipPointerGetAttribute(
			&device, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, inside));
		return;
	}
	OK(hipMemGetAddressRange(NULL, &size, inside));
	OK(hipPointerGetAttribute(&base, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR,
				  inside));
	ck_assert_ptr_eq(base, inside - 100);
	ck_assert_uint_eq(size, SIZE);
}
END_TEST

START_TEST(allocation_is_checked)
{
	void *memory = &memory;
	unsigned int flags;

	INVALID(hipMalloc(NULL, 1));
	OK(hipMalloc(&memory, 0));
	ck_assert_ptr_null(memory);
	EXPECT(hipMalloc(&memory, (size_t)1 << 45), hipErrorOutOfMemory);
	EXPECT(hipMalloc(&memory, SIZE_MAX), hipErrorOutOfMemory);
	INVALID(hipMallocManaged(&memory, 0, hipMemAttachGlobal));
	INVALID(hipMallocManaged(&memory, 1, 0));
	INVALID(hipHostMalloc(
		&memory, 1, hipHostMallocCoherent | hipHostMallocNonCoherent));
	INVALID(hipExtMallocWithFlags(&memory, 4, hipMallocSignalMemory));

	for (flags = 0; flags <= hipDeviceMallocUncached; flags++) {
		OK(hipExtMallocWithFlags(&memory, 8, flags));
		OK(hipMemset(memory, 0, 8));
		OK(hipFree(memory));
	}
	OK(hipHostMalloc(&memory, SIZE,
			 hipHostAllocMapped | hipHostMallocNonCoherent));
	OK(hipHostGetFlags(&flags, (char *)memory + 1));
	ck_assert_uint_eq(flags, hipHostAllocMapped | hipHostMallocNonCoherent);
	INVALID(hipHostFree((char *)memory + 1));
	OK(hipHostFree(memory));
	INVALID(hipHostFree(memory));
	OK(hipFree(NULL));
	INVALID(hipFree(buffer(PAGEABLE, SIZE, 0)));
	INVALID(hipFree(buffer(REGISTERED, SIZE, 0)));
}
END_TEST

START_TEST(host_memory_gets_no_more_coherence_than_in_hip)
{
	static const struct {
		unsigned int hip;
		uint32_t native;
	} flags[] = {
		{ hipHostMallocDefault, 0 },
		{ hipHostMallocMapped | hipHostMallocCoherent, 0 },
		{ hipHostMallocNonCoherent, 0 },
		{ hipHostMallocUncached, KFDRT_ALLOC_UNCACHED },
		{ hipHostMallocNumaUser, KFDRT_ALLOC_USER_POLICY },
	};

	for (size_t i = 0; i < sizeof(flags) / sizeof(flags[0]); i++) {
		struct kfdrt_pointer_info info;
		void *memory;

		OK(hipHostMalloc(&memory, SIZE, flags[i].hip));
		ck_assert_int_eq(
			kfdrt_pointer_info(memory, &info, sizeof(info)), 0);
		ck_assert_uint_eq(info.flags, flags[i].native);
		OK(hipHostFree(memory));
	}
}
END_TEST

START_TEST(pitched_allocations_hold_their_rows)
{
	hipPitchedPtr box;
	size_t pitch, size;
	void *memory;

	OK(hipMallocPitch(&memory, &pitch, 257, 3));
	OK(hipMemGetAddressRange(NULL, &size, memory));
	ck_assert(pitch == 512 && size == 3 * pitch);
	OK(hipMalloc3D(&box, make_hipExtent(256, 3, 2)));
	OK(hipMemGetAddressRange(NULL, &size, box.ptr));
	ck_assert(box.pitch == 256 && box.ysize == 3 && size == 6 * box.pitch);
	INVALID(hipMallocPitch(&memory, &pitch, SIZE_MAX, 1));
	EXPECT(hipMalloc3D(&box, make_hipExtent(256, (size_t)1 << 28,
						(size_t)1 << 28)),
	       hipErrorOutOfMemory);
}
END_TEST

START_TEST(a_free_waits_for_the_whole_device)
{
	char *unrelated = buffer(DEVICE, SIZE, 0);

	stall(stream);
	release_later();
	OK(hipFree(unrelated));
	ck_assert(released());
}
END_TEST

START_TEST(registration_is_checked)
{
	char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	INVALID(hipHostRegister(NULL, SIZE, 0));
	INVALID(hipHostRegister(memory, 0, 0));
	INVALID(hipHostRegister(memory, SIZE_MAX, 0));
	for (int bit = 4; bit < 31; bit++)
		INVALID(hipHostRegister(memory, SIZE, 1U << bit));

	/* Pages that cannot be locked, after some that can. */
	ck_assert_int_eq(mprotect(memory + SIZE / 2, SIZE / 2, PROT_NONE), 0);
	INVALID(hipHostRegister(memory, SIZE, 0));
	OK(hipHostRegister(memory, SIZE / 2, 0));
	OK(hipHostUnregister(memory));
	munmap(memory, SIZE);
}
END_TEST

START_TEST(read_only_pages_serve_as_a_source)
{
	char *memory = buffer(PAGEABLE, SIZE, 1),
	     *device = buffer(DEVICE, SIZE, 0);

	harness_need_svm();
	ck_assert_int_eq(mprotect(memory, SIZE, PROT_READ), 0);
	OK(hipHostRegister(memory, SIZE, hipHostRegisterReadOnly));
	OK(hipMemcpyHtoD(device, memory, SIZE));
	INVALID(hipMemcpyDtoH(memory, device, SIZE));
	ck_assert(holds(device, SIZE, 1));
	OK(hipHostUnregister(memory));
	ck_assert_int_eq(mprotect(memory, SIZE, PROT_READ | PROT_WRITE), 0);
}
END_TEST

START_TEST(every_gpu_can_write_under_every_flag)
{
	static const unsigned int flags[] = { 0,   0x1,	       0x2,	  0x4,
					      0x8, 0x80000000, 0x8000000f };
	char *memory = buffer(PAGEABLE, SIZE, 0) + 3;

	ck_assert_int_eq(kfdrt_set_option("engine", "shader"), 0);
	for (size_t i = 0; i < COUNT(flags); i++) {
		OK(hipHostRegister(memory, 5000, flags[i]));
		for (int device = device_count(); device--;) {
			char value = (char)(i * 16 + device);

			OK(hipSetDevice(device));
			OK(hipMemset(memory, value, 5000));
			ck_assert(memory[0] == value && memory[4999] == value);
		}
		OK(hipHostUnregister(memory));
	}
}
END_TEST

START_TEST(overlap_is_judged_by_the_byte)
{
	const hipError_t taken = hipErrorHostMemoryAlreadyRegistered;
	char *memory = buffer(PAGEABLE, SIZE, 0), *src = buffer(DEVICE, 100, 1);

	OK(hipHostRegister(memory + 100, 100, 0));
	EXPECT(hipHostRegister(memory + 100, 100, 0), taken);
	EXPECT(hipHostRegister(memory, 101, 0), taken);
	EXPECT(hipHostRegister(memory + 199, 100, 0), taken);
	EXPECT(hipHostRegister(memory, SIZE, 0), taken);
	EXPECT(hipHostRegister(buffer(PINNED, SIZE, 0) + 1, 1, 0), taken);
	EXPECT(hipHostRegister(buffer(MANAGED, SIZE, 0), SIZE, 0), taken);

	OK(hipHostRegister(memory, 100, 0));
	OK(hipHostRegister(memory + 200, 100, 0));
	OK(hipHostUnregister(memory + 100));
	OK(hipMemcpyDtoH(memory + 200, src, 100));
	ck_assert(holds(memory + 200, 100, 1));
}
END_TEST

START_TEST(only_the_start_of_a_registration_unregisters)
{
	const hipError_t unknown = hipErrorHostMemoryNotRegistered;
	char *memory = buffer(REGISTERED, SIZE, 0);

	INVALID(hipHostUnregister(NULL));
	EXPECT(hipHostUnregister(buffer(PAGEABLE, SIZE, 0)), unknown);
	EXPECT(hipHostUnregister(buffer(PINNED, SIZE, 0)), unknown);
	EXPECT(hipHostUnregister(memory + 1), unknown);
	OK(hipHostUnregister(memory));
	EXPECT(hipHostUnregister(memory), unknown);
}
END_TEST

START_TEST(unregistering_waits_for_work_on_the_range_alone)
{
	char *used = buffer(REGISTERED, SIZE, 0),
	     *unused = buffer(REGISTERED, SIZE, 0);
	char *src = buffer(DEVICE, SIZE, 1);

	stall(stream);
	OK(hipMemcpyDtoHAsync(used, src, SIZE, stream));
	OK(hipHostUnregister(unused));
	release_later();
	OK(hipHostUnregister(used));
	ck_assert(holds(used, SIZE, 1));
}
END_TEST

START_TEST(the_device_pointer_is_the_host_pointer)
{
	char *memory = buffer(REGISTERED, SIZE, 0);
	void *got = NULL;

	INVALID(hipHostGetDevicePointer(NULL, memory, 0));
	INVALID(hipHostGetDevicePointer(&got, memory, 1));
	INVALID(hipHostGetDevicePointer(&got, NULL, 0));
	INVALID(hipHostGetDevicePointer(&got, memory + SIZE, 0));
	OK(hipHostGetDevicePointer(&got, memory + 77, 0));
	ck_assert_ptr_eq(got, memory + 77);
	OK(hipHostUnregister(memory));
	INVALID(hipHostGetDevicePointer(&got, memory, 0));
}
END_TEST

void add_memory_tests(Suite *suite)
{
	TCase *group = add_group(suite, "memory");

	tcase_add_loop_test(group, pointers_are_described, 0, KINDS);
	tcase_add_test(group, allocation_is_checked);
	tcase_add_test(group, host_memory_gets_no_more_coherence_than_in_hip);
	tcase_add_test(group, pitched_allocations_hold_their_rows);
	tcase_add_test(group, a_free_waits_for_the_whole_device);
	tcase_add_test(group, registration_is_checked);
	tcase_add_test(group, read_only_pages_serve_as_a_source);
	tcase_add_test(group, every_gpu_can_write_under_every_flag);
	tcase_add_test(group, overlap_is_judged_by_the_byte);
	tcase_add_test(group, only_the_start_of_a_registration_unregisters);
	tcase_add_test(group, unregistering_waits_for_work_on_the_range_alone);
	tcase_add_test(group, the_device_pointer_is_the_host_pointer);
}
