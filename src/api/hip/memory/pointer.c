/* Questions about pointers. */
#include "hip/memory/pointer.h"

#include "hip/common/error.h"
#include "hip/common/handle.h"
#include "hip/common/thread.h"
#include "hip/memory/tag.h"

void hip_pointer_describe(const void *pointer, struct kfdrt_pointer_info *info)
{
	if (!pointer || kfdrt_pointer_info(pointer, info, sizeof(*info)))
		*info = (struct kfdrt_pointer_info){
			.kind = KFDRT_MEMORY_PAGEABLE
		};
}

/* Whether an operand may run from @first into the @next that follows it. */
static bool joins(const struct kfdrt_pointer_info *first,
		  const struct kfdrt_pointer_info *next)
{
	if (first->kind == KFDRT_MEMORY_REGISTERED)
		return next->kind == KFDRT_MEMORY_REGISTERED;
	return first->flags & next->flags & KFDRT_POINTER_VIRTUAL;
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

	while (end < (uintptr_t)pointer + size) {
		struct kfdrt_pointer_info next;

		hip_pointer_describe((void *)end, &next);
		if (!may_cross || !joins(info, &next))
			return hip_invalid(
				"%zu bytes at %p overrun the %zu bytes at %p",
				size, pointer, end - (uintptr_t)info->base,
				info->base);
		end += next.size;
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

/* Return: whether the tag at @base can hold HIP_TAG_SYNC_MEMOPS. Memory that
 * has no tag can take that bit alone, which leaves it without an owner. */
static bool find_sync_tag(const void *base, uint64_t *tag)
{
	int device;

	*tag = UINT64_MAX;
	return hip_tag_find(base, tag, &device) ||
	       !(*tag & ~HIP_TAG_SYNC_MEMOPS);
}

bool hip_pointer_syncs_memops(const struct kfdrt_pointer_info *info)
{
	uint64_t tag;

	return info->base && find_sync_tag(info->base, &tag) &&
	       tag & HIP_TAG_SYNC_MEMOPS;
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

/* One question of hipPointerGetAttribute(). */
struct query {
	const void *pointer;
	struct kfdrt_pointer_info info;
	hipPointerAttribute_t all;
	const char *problem; /* why it has failed */
};

static struct query start_query(const void *pointer)
{
	struct query query = { .pointer = pointer };

	hip_pointer_describe(pointer, &query.info);
	query.all = attributes_of(pointer, &query.info);
	return query;
}

static hipError_t refuse(struct query *query, hipError_t error,
			 const char *problem)
{
	query->problem = problem;
	return error;
}

static bool is_out_of_reach(const struct query *query)
{
	return query->all.type == hipMemoryTypeDevice &&
	       query->all.device != hip_thread.device &&
	       !(query->info.devices >> hip_thread.device & 1);
}

static bool is_ipc_capable(const struct query *query)
{
	return query->all.type == hipMemoryTypeDevice &&
	       !(query->info.flags & KFDRT_POINTER_VIRTUAL);
}

/*
 * Each value has the width that HIP stores: a flag is one byte. For an unknown
 * pointer most are stored as zeros, and then refused. No error is recorded.
 */
static hipError_t answer(struct query *query, hipPointer_attribute attribute,
			 void *value)
{
	const struct kfdrt_pointer_info *info = &query->info;
	const hipPointerAttribute_t *all = &query->all;

	switch ((int)attribute) {
	case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
		*(uint32_t *)value =
			hip_handle_find(&hip_arrays, query->pointer)
				? hipMemoryTypeArray
				: all->type;
		return hipSuccess;
	case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS:
		*(uint32_t *)value = all->allocationFlags;
		return hipSuccess;
	case HIP_POINTER_ATTRIBUTE_CONTEXT:
		if (info->base)
			return hipDevicePrimaryCtxRetain(value, all->device);
		break;
	case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
		if (is_out_of_reach(query))
			return refuse(query, hipErrorInvalidValue,
				      "the current device has no access to it");
		*(void **)value = all->devicePointer;
		break;
	case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
		*(void **)value = all->hostPointer;
		if (all->type == hipMemoryTypeDevice)
			return refuse(query, hipErrorInvalidValue,
				      "it is device memory");
		break;
	case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
		*(bool *)value = hip_pointer_syncs_memops(info);
		break;
	case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
		*(uint32_t *)value = (uint32_t)info->id;
		break;
	case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
		*(bool *)value = all->isManaged;
		break;
	case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
		*(int *)value = all->device;
		break;
	case HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE:
		*(int *)value = is_ipc_capable(query);
		break;
	case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
		*(void **)value = info->base;
		break;
	case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
		if (info->size > UINT32_MAX)
			return refuse(
				query, hipErrorInvalidValue,
				"its size needs more than 32 bits; use hipMemGetAddressRange()");
		*(uint32_t *)value = (uint32_t)info->size;
		break;
	case HIP_POINTER_ATTRIBUTE_MAPPED:
		*(bool *)value = info->base;
		break;
	case HIP_POINTER_ATTRIBUTE_P2P_TOKENS:
	case HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
	case HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
	case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
		return refuse(query, hipErrorNotSupported,
			      "HIP does not support that attribute");
	default:
		return refuse(query, hipErrorInvalidValue,
			      "there is no such attribute");
	}
	if (info->base)
		return hipSuccess;
	return refuse(query, hipErrorInvalidValue,
		      "it was neither allocated nor registered through HIP");
}

hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute,
				  hipDeviceptr_t pointer)
{
	if (!value || !pointer)
		return hip_invalid("value or pointer is null");

	struct query query = start_query(pointer);
	hipError_t error = answer(&query, attribute, value);

	if (query.problem)
		hip_record(error, "attribute %d of %p: %s", attribute, pointer,
			   query.problem);
	return error;
}

/* As in HIP, an attribute that does not apply is no failure of this call. */
hipError_t hipDrvPointerGetAttributes(unsigned int count,
				      hipPointer_attribute *attributes,
				      void **values, hipDeviceptr_t pointer)
{
	if (!count || !attributes || !values || !pointer)
		return hip_invalid("the pointer or an array is null or empty");

	struct query query = start_query(pointer);

	for (unsigned int i = 0; i < count; i++) {
		if (!values[i])
			return hip_invalid("value %u is null", i);
		(void)answer(&query, attributes[i], values[i]);
	}
	return hipSuccess;
}

hipError_t hipPointerSetAttribute(const void *value,
				  hipPointer_attribute attribute,
				  hipDeviceptr_t pointer)
{
	const unsigned int *sync = value;
	struct kfdrt_pointer_info info;
	uint64_t tag;

	if (!value || !pointer)
		return hip_invalid("value or pointer is null");
	if (attribute != HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS || *sync > 1)
		return hip_invalid("only SYNC_MEMOPS can be set, to 0 or 1");
	hip_pointer_describe(pointer, &info);
	if (!info.base)
		return hip_fail(hipErrorInvalidDevicePointer,
				"%p lies in no allocation", pointer);
	if (!find_sync_tag(info.base, &tag))
		return hip_fail(
			hipErrorNotSupported,
			"%p is a variable, or has a tag of the native API",
			pointer);
	return hip_result(kfdrt_pointer_set_tag(
		info.base, *sync ? tag | HIP_TAG_SYNC_MEMOPS
				 : tag & ~HIP_TAG_SYNC_MEMOPS));
}

hipError_t hipMemPtrGetInfo(void *pointer, size_t *size)
{
	struct kfdrt_pointer_info info = { 0 };
	hipError_t error = size ? hipSuccess : hip_fail_null(size);

	if (!error && pointer)
		error = hip_range_known(pointer, 1, &info);
	if (!error)
		*size = info.size;
	return error;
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
