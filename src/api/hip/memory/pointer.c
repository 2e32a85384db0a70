/* Questions about pointers. */
#include "hip/memory/pointer.h"

#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/memory/tag.h"

void hip_pointer_describe(const void *pointer, struct kfdrt_pointer_info *info)
{
	if (!pointer || kfdrt_pointer_info(pointer, info, sizeof(*info)))
		*info = (struct kfdrt_pointer_info){
			.kind = KFDRT_MEMORY_PAGEABLE
		};
}

/* Give the end of the registration that starts at @end, or else @end. */
static uintptr_t next_registration(uintptr_t end)
{
	struct kfdrt_pointer_info next;

	hip_pointer_describe((void *)end, &next);
	return next.kind == KFDRT_MEMORY_REGISTERED ? end + next.size : end;
}

static hipError_t check_range(const void *pointer, size_t size, bool may_cross,
			      struct kfdrt_pointer_info *info)
{
	hip_pointer_describe(pointer, info);
	if (!pointer || !size || size > UINTPTR_MAX - (uintptr_t)pointer)
		return hip_invalid("%zu bytes at %p are no range", size,
				   pointer);
	if (info->kind == KFDRT_MEMORY_PAGEABLE)
		return hipSuccess;

	uintptr_t end = (uintptr_t)info->base + info->size;

	may_cross &= info->kind == KFDRT_MEMORY_REGISTERED;
	while (end < (uintptr_t)pointer + size) {
		uintptr_t further = may_cross ? next_registration(end) : end;

		if (further == end)
			return hip_invalid(
				"%zu bytes at %p overrun the %zu bytes at %p",
				size, pointer, end - (uintptr_t)info->base,
				info->base);
		end = further;
	}
	return hipSuccess;
}

hipError_t hip_range_check(const void *pointer, size_t size,
			   struct kfdrt_pointer_info *info)
{
	return check_range(pointer, size, false, info);
}

hipError_t hip_operand_check(const void *pointer, size_t size,
			     struct kfdrt_pointer_info *info)
{
	return check_range(pointer, size, true, info);
}

hipError_t hip_range_known(const void *pointer, size_t size,
			   struct kfdrt_pointer_info *info)
{
	hipError_t error = hip_range_check(pointer, size, info);

	if (!error && info->kind == KFDRT_MEMORY_PAGEABLE)
		return hip_invalid(
			"%p was neither allocated nor registered through HIP",
			pointer);
	return error;
}

bool hip_pointer_is_managed(const struct kfdrt_pointer_info *info)
{
	uint64_t tag;
	int device;

	return info->kind == KFDRT_MEMORY_MANAGED ||
	       (info->kind == KFDRT_MEMORY_PINNED &&
		hip_tag_find(info->base, &tag, &device) &&
		tag & HIP_TAG_MANAGED);
}

static hipMemoryType type_of(const struct kfdrt_pointer_info *info)
{
	switch (info->kind) {
	case KFDRT_MEMORY_PAGEABLE:
		return hipMemoryTypeUnregistered;
	case KFDRT_MEMORY_DEVICE:
		return hipMemoryTypeDevice;
	default:
		return hip_pointer_is_managed(info) ? hipMemoryTypeManaged
						    : hipMemoryTypeHost;
	}
}

static hipPointerAttribute_t
attributes_of(const void *pointer, const struct kfdrt_pointer_info *info)
{
	hipMemoryType type = type_of(info);
	uint64_t tag;
	int device;

	if (type == hipMemoryTypeUnregistered)
		return (hipPointerAttribute_t){ .device = hipInvalidDeviceId };
	if (!hip_tag_find(info->base, &tag, &device)) {
		tag = 0;
		device = info->device < 0 ? hip_thread.device : info->device;
	}
	return (hipPointerAttribute_t){
		.type = type,
		.device = device,
		.devicePointer = (void *)pointer,
		.hostPointer =
			type == hipMemoryTypeDevice ? NULL : (void *)pointer,
		.isManaged = type == hipMemoryTypeManaged,
		.allocationFlags = (unsigned int)tag,
	};
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes,
				   const void *pointer)
{
	struct kfdrt_pointer_info info;

	if (!attributes)
		return hip_fail_null(attributes);
	hip_pointer_describe(pointer, &info);
	*attributes = attributes_of(pointer, &info);
	return hipSuccess;
}

/* Each value has the width that HIP stores: a flag is one byte. */
hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute,
				  hipDeviceptr_t pointer)
{
	struct kfdrt_pointer_info info;
	hipError_t error = value ? hip_range_known(pointer, 1, &info)
				 : hip_fail_null(value);

	if (error)
		return error;

	hipPointerAttribute_t all = attributes_of(pointer, &info);

	switch (attribute) {
	case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
		*(uint32_t *)value = all.type;
		return hipSuccess;
	case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
		*(void **)value = all.devicePointer;
		return hipSuccess;
	case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
		*(void **)value = all.hostPointer;
		return all.hostPointer
			       ? hipSuccess
			       : hip_invalid("%p is device memory", pointer);
	case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
		*(uint32_t *)value = (uint32_t)info.id;
		return hipSuccess;
	case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
		*(bool *)value = all.isManaged;
		return hipSuccess;
	case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
		*(int *)value = all.device;
		return hipSuccess;
	case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
		*(void **)value = info.base;
		return hipSuccess;
	case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
		if (info.size > UINT32_MAX)
			return hip_invalid(
				"the size needs more than this attribute's 32 bits; use hipMemGetAddressRange()");
		*(uint32_t *)value = (uint32_t)info.size;
		return hipSuccess;
	case HIP_POINTER_ATTRIBUTE_MAPPED:
		*(bool *)value = true;
		return hipSuccess;
	default:
		break;
	}
	if (attribute < HIP_POINTER_ATTRIBUTE_CONTEXT ||
	    attribute > HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE)
		return hip_invalid("%d is no pointer attribute", attribute);
	return hip_fail(hipErrorNotSupported,
			"pointer attribute %d is not supported", attribute);
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *size,
				 hipDeviceptr_t pointer)
{
	struct kfdrt_pointer_info info;

	hip_pointer_describe(pointer, &info);
	if (info.kind == KFDRT_MEMORY_PAGEABLE)
		return hip_fail(hipErrorNotFound, "%p lies in no allocation",
				pointer);
	if (base)
		*base = info.base;
	if (size)
		*size = info.size;
	return hipSuccess;
}

hipError_t hipHostGetDevicePointer(void **device_pointer, void *pointer,
				   unsigned int flags)
{
	struct kfdrt_pointer_info info;

	if (!device_pointer)
		return hip_fail_null(device_pointer);
	if (flags)
		return hip_invalid("flags are %#x, not 0", flags);

	hipError_t error = hip_range_known(pointer, 1, &info);

	if (!error)
		*device_pointer = pointer;
	return error;
}

hipError_t hipHostGetFlags(unsigned int *flags, void *pointer)
{
	struct kfdrt_pointer_info info;
	hipError_t error = flags ? hip_range_known(pointer, 1, &info)
				 : hip_fail_null(flags);

	if (error)
		return error;
	if (type_of(&info) != hipMemoryTypeHost)
		return hip_invalid("%p is not pinned host memory", pointer);
	*flags = attributes_of(pointer, &info).allocationFlags;
	return hipSuccess;
}
