/* Allocating, registering and releasing memory. */
#include "hip/memory/alloc.h"

#include "hip/common/error.h"
#include "hip/device/device.h"
#include "hip/memory/async.h"
#include "hip/memory/pointer.h"
#include "hip/memory/tag.h"
#include "hip/stream/record.h"

#define PITCH_ALIGNMENT 256
#define HOST_ALLOC_FLAGS                             \
	(hipHostAllocPortable | hipHostAllocMapped | \
	 hipHostAllocWriteCombined | hipHostMallocUncached)
#define REGISTER_FLAGS                                               \
	(hipHostRegisterPortable | hipHostRegisterMapped |           \
	 hipHostRegisterIoMemory | hipExtHostRegisterCoarseGrained | \
	 hipExtHostRegisterUncached)

typedef int allocator(kfdrt_device *device, size_t size, uint32_t flags,
		      void **pointer);

hipError_t hip_hand_over(void *memory, uint64_t tag, void **pointer)
{
	hipError_t error = hip_result(kfdrt_pointer_set_tag(memory, tag));

	if (error)
		kfdrt_free(memory);
	else
		*pointer = memory;
	return error;
}

hipError_t hip_tag_import(const void *pointer)
{
	struct kfdrt_pointer_info info;
	uint64_t tag;
	int device;

	hip_pointer_describe(pointer, &info);
	if (hip_tag_find(info.base, &tag, &device))
		return hipSuccess;
	return hip_result(
		kfdrt_pointer_set_tag(info.base, hip_tag(info.device, 0)));
}

static hipError_t allocate(allocator *native, uint32_t native_flags,
			   void **pointer, size_t size, uint64_t tag_bits)
{
	struct hip_device *device;
	void *memory;
	hipError_t error = hip_capture_forbid("allocation");

	if (error)
		return error;
	if (!pointer)
		return hip_fail_null(pointer);
	*pointer = NULL;
	error = hip_device_current(&device);
	if (error || !size)
		return error;

	int result = native(device->native, size, native_flags, &memory);

	if (result == -ENOMEM && hip_async_make_room(&result))
		result = native(device->native, size, native_flags, &memory);
	/* With the other arguments known to be good, the size is too large. */
	if (result == -E2BIG || result == -EINVAL)
		return hip_fail_as(hipErrorOutOfMemory);
	if (result)
		return hip_result(result);
	return hip_hand_over(memory, hip_tag(device->index, tag_bits), pointer);
}

hipError_t hipMalloc(void **pointer, size_t size)
{
	return allocate(kfdrt_alloc_device, 0, pointer, size, 0);
}

hipError_t hipExtMallocWithFlags(void **pointer, size_t size,
				 unsigned int flags)
{
	switch (flags) {
	case hipDeviceMallocDefault:
		return hipMalloc(pointer, size);
	case hipDeviceMallocFinegrained:
		return allocate(kfdrt_alloc_device, KFDRT_ALLOC_COHERENT,
				pointer, size, flags);
	case hipDeviceMallocUncached:
		return allocate(kfdrt_alloc_device, KFDRT_ALLOC_UNCACHED,
				pointer, size, flags);
	case hipMallocSignalMemory:
		if (size != sizeof(uint64_t))
			return hip_invalid("a signal has 8 bytes, not %zu",
					   size);
		return allocate(kfdrt_alloc_host, KFDRT_ALLOC_COHERENT, pointer,
				size, flags);
	case hipDeviceMallocContiguous:
		return allocate(kfdrt_alloc_device,
				KFDRT_ALLOC_CONTIGUOUS | KFDRT_ALLOC_UNCACHED,
				pointer, size, flags);
	default:
		return hip_invalid("allocation flags %#x are unknown", flags);
	}
}

hipError_t hipMalloc3D(hipPitchedPtr *pitched, hipExtent extent)
{
	size_t pitch, size;

	if (!pitched)
		return hip_fail_null(pitched);
	*pitched = make_hipPitchedPtr(NULL, 0, extent.width, extent.height);

	if (__builtin_add_overflow(extent.width, PITCH_ALIGNMENT - 1, &pitch))
		return hip_invalid("a width of %zu is too large", extent.width);
	pitch -= pitch % PITCH_ALIGNMENT;
	if (__builtin_mul_overflow(pitch, extent.height, &size) ||
	    __builtin_mul_overflow(size, extent.depth, &size))
		return hip_fail(
			hipErrorOutOfMemory,
			"%zu x %zu x %zu bytes exceed the address space",
			extent.width, extent.height, extent.depth);
	pitched->pitch = pitch;
	return hipMalloc(&pitched->ptr, size);
}

hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width,
			  size_t height)
{
	hipPitchedPtr pitched;

	if (!pointer || !pitch)
		return hip_invalid("pointer or pitch is null");

	hipError_t error =
		hipMalloc3D(&pitched, make_hipExtent(width, height, 1));

	*pointer = pitched.ptr;
	*pitch = pitched.pitch;
	return error;
}

hipError_t hipMemAllocPitch(hipDeviceptr_t *pointer, size_t *pitch,
			    size_t width, size_t height,
			    unsigned int element_bytes)
{
	if (!width || !height)
		return hip_invalid("%zu x %zu bytes are empty", width, height);
	if (element_bytes != 4 && element_bytes != 8 && element_bytes != 16)
		return hip_invalid("an element has 4, 8 or 16 bytes, not %u",
				   element_bytes);
	return hipMallocPitch(pointer, pitch, width, height);
}

int hip_alloc_managed(kfdrt_device *device, size_t size, uint32_t flags,
		      void **pointer)
{
	int result = kfdrt_alloc_managed(device, size, flags, pointer);

	if (result != -ENOTSUP)
		return result;
	return kfdrt_alloc_host(device, size, flags | KFDRT_ALLOC_COHERENT,
				pointer);
}

hipError_t hipMallocManaged(void **pointer, size_t size, unsigned int flags)
{
	if (!size)
		return hip_invalid("a managed allocation cannot be empty");
	if (flags != hipMemAttachGlobal && flags != hipMemAttachHost)
		return hip_invalid("managed memory flags %#x are unknown",
				   flags);
	return allocate(hip_alloc_managed, 0, pointer, size,
			flags | HIP_TAG_MANAGED);
}

/* Like HIP, this ignores the flags that it does not know. Plain pinned memory
 * is what HIP calls coherent: KFDRT_ALLOC_COHERENT asks for more, and would
 * keep another socket's pages out of an MI300A's caches. */
hipError_t hipHostMalloc(void **pointer, size_t size, unsigned int flags)
{
	unsigned int caching =
		flags & (hipHostMallocUncached | hipHostMallocCoherent |
			 hipHostMallocNonCoherent);
	uint32_t native_flags = 0;

	if (caching & (caching - 1))
		return hip_invalid("host memory flags %#x are at odds", flags);
	if (caching == hipHostMallocUncached)
		native_flags |= KFDRT_ALLOC_UNCACHED;
	if (flags & hipHostMallocNumaUser)
		native_flags |= KFDRT_ALLOC_USER_POLICY;
	return allocate(kfdrt_alloc_host, native_flags, pointer, size, flags);
}

hipError_t hipHostAlloc(void **pointer, size_t size, unsigned int flags)
{
	if (flags & ~HOST_ALLOC_FLAGS)
		return hip_invalid(
			"flags %#x are for hipHostMalloc() alone, or unknown",
			flags & ~HOST_ALLOC_FLAGS);
	return hipHostMalloc(pointer, size, flags);
}

hipError_t hipMallocHost(void **pointer, size_t size)
{
	return hipHostMalloc(pointer, size, hipHostMallocDefault);
}

hipError_t hipMemAllocHost(void **pointer, size_t size)
{
	return hipMallocHost(pointer, size);
}

hipError_t hip_find_allocation(const void *pointer, uint64_t *tag, int *device)
{
	struct kfdrt_pointer_info info;
	bool found = hip_tag_find(pointer, tag, device);

	/* Another process may have exported a pointer into an allocation. */
	if (!found) {
		hip_pointer_describe(pointer, &info);
		found = info.flags & KFDRT_POINTER_IMPORTED &&
			hip_tag_find(info.base, tag, device);
	}
	if (!found || *tag & HIP_TAG_REGISTERED)
		return hip_invalid("no allocation starts at %p", pointer);
	return hipSuccess;
}

hipError_t hipFree(void *pointer)
{
	struct hip_device *device;
	hipError_t error = hip_capture_forbid("freeing memory");
	uint64_t tag;
	int index;

	if (error)
		return error;
	/* Programs free NULL to have the device opened ahead of time. */
	if (!pointer)
		return hip_device_current(&device);
	if (hip_graph_memory_free(pointer, NULL, &error))
		return error;
	error = hip_find_allocation(pointer, &tag, &index);
	if (!error && tag & HIP_TAG_POOL)
		return hip_result(kfdrt_free_async(NULL, pointer));
	if (!error)
		error = hip_device_open(index, &device);
	if (error)
		return error;

	/* HIP documents this wait, so programs use a free as a barrier. */
	int result = kfdrt_device_wait(device->native, KFDRT_FOREVER);

	error = hip_result(result);
	/* A fault or reset fails every later wait too, so free in spite of it.
	 */
	if (error && result != -EFAULT && result != -EIO)
		return error;
	result = kfdrt_free(pointer);
	return error ? error : hip_result(result);
}

hipError_t hipHostFree(void *pointer)
{
	return hipFree(pointer);
}

hipError_t hipFreeHost(void *pointer)
{
	return hipFree(pointer);
}

hipError_t hipHostRegister(void *pointer, size_t size, unsigned int flags)
{
	struct kfdrt_register_options options = {
		.flags = flags & hipExtHostRegisterUncached
				 ? KFDRT_REGISTER_UNCACHED
				 : 0,
	};
	struct hip_device *device;
	hipError_t error = hip_capture_forbid("registration");

	if (error)
		return error;
	if (!pointer || !size)
		return hip_invalid("%zu bytes at %p are no range", size,
				   pointer);
	if (flags & ~REGISTER_FLAGS)
		return hip_invalid("registration flags %#x are unknown", flags);
	error = hip_device_current(&device);
	if (error)
		return error;

	int result = kfdrt_register(pointer, size, &options, sizeof(options));

	/* ReadOnly is also the coarse-grain flag, so it cannot forbid writes.
	 * Only pages that the CPU cannot write are registered read-only. */
	if (result == -EINVAL) {
		options.flags |= KFDRT_REGISTER_READ_ONLY;
		result = kfdrt_register(pointer, size, &options,
					sizeof(options));
	}
	if (result == -EEXIST)
		return hip_fail_as(hipErrorHostMemoryAlreadyRegistered);
	if (result)
		return hip_fail_as(hipErrorInvalidValue);

	error = hip_result(kfdrt_pointer_set_tag(
		pointer, hip_tag(device->index, flags | HIP_TAG_REGISTERED)));
	if (error)
		kfdrt_unregister(pointer);
	return error;
}

hipError_t hipHostUnregister(void *pointer)
{
	hipError_t error = hip_capture_forbid("unregistering");
	int result = -ENOENT, index;
	uint64_t tag;

	if (error)
		return error;
	if (!pointer)
		return hip_fail_null(pointer);
	if (hip_tag_find(pointer, &tag, &index) && tag & HIP_TAG_REGISTERED)
		result = kfdrt_unregister(pointer);
	if (result == -ENOENT)
		return hip_fail(hipErrorHostMemoryNotRegistered,
				"no registration starts at %p", pointer);
	return hip_result(result);
}
