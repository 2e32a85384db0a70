/* Virtual memory. A handle is the number of a backing, whose tag keeps the
 * properties that it was created with. */
#include "hip/common/error.h"
#include "hip/device/device.h"
#include "hip/memory/async.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define RECOMMENDED_GRANULE ((size_t)2 << 20)

_Static_assert(sizeof(hipMemAllocationProp) == 32, "HIP's layout");
_Static_assert(sizeof(hipMemAccessDesc) == 12, "HIP's layout");

union properties {
	uint64_t tag;
	struct {
		uint8_t handle_type : 4, location_type : 4;
		uint8_t compression, rdma;
		uint16_t usage;
		int16_t location;
	};
};

_Static_assert(sizeof(union properties) == sizeof(uint64_t), "it fits a tag");

static kfdrt_backing backing_of(hipMemGenericAllocationHandle_t handle)
{
	return (uintptr_t)handle;
}

static hipError_t give_handle(int result, const kfdrt_backing *backing,
			      hipMemGenericAllocationHandle_t *handle)
{
	if (!result)
		*handle = (hipMemGenericAllocationHandle_t)(uintptr_t)*backing;
	return hip_result(result);
}

static hipError_t check_no_flags(unsigned long long flags)
{
	return flags ? hip_invalid("flags %#llx are unknown", flags)
		     : hipSuccess;
}

static hipError_t check_location(hipMemLocation location)
{
	char path[64];

	if (location.type < hipMemLocationTypeDevice ||
	    location.type > hipMemLocationTypeHostNumaCurrent)
		return hip_invalid("location type %d is unknown",
				   location.type);
	if (location.type == hipMemLocationTypeDevice)
		return hip_device_check(location.id)
			       ? hip_invalid("there is no device %d",
					     location.id)
			       : hipSuccess;
	if (location.type != hipMemLocationTypeHostNuma || !location.id)
		return hipSuccess;
	snprintf(path, sizeof(path), "/sys/devices/system/node/node%d",
		 location.id);
	return access(path, F_OK)
		       ? hip_invalid("there is no NUMA node %d", location.id)
		       : hipSuccess;
}

static hipError_t check_properties(const hipMemAllocationProp *properties)
{
	if (!properties)
		return hip_fail_null(properties);
	if (properties->type != hipMemAllocationTypePinned &&
	    properties->type != hipMemAllocationTypeUncached)
		return hip_invalid(
			"allocation type %d is neither pinned nor uncached",
			properties->type);
	return check_location(properties->location);
}

/* Give the native location, with its device open. */
static hipError_t open_location(hipMemLocation location, int *index)
{
	struct hip_device *device;
	hipError_t error = check_location(location);

	*index = location.type == hipMemLocationTypeDevice ? location.id
							   : KFDRT_HOST;
	return error || *index == KFDRT_HOST ? error
					     : hip_device_open(*index, &device);
}

hipError_t hipMemAddressReserve(void **pointer, size_t size, size_t alignment,
				void *hint, unsigned long long flags)
{
	struct hip_device *device;
	hipError_t error = check_no_flags(flags);

	if (!error)
		error = hip_device_current(&device);
	return error ? error
		     : hip_result(
			       kfdrt_reserve(size, alignment, hint, pointer));
}

hipError_t hipMemAddressFree(void *pointer, size_t size)
{
	return hip_result(kfdrt_unreserve(pointer, size));
}

hipError_t
hipMemGetAllocationGranularity(size_t *granularity,
			       const hipMemAllocationProp *properties,
			       hipMemAllocationGranularity_flags option)
{
	hipError_t error = granularity ? check_properties(properties)
				       : hip_fail_null(granularity);

	if (error)
		return error;
	if (option != hipMemAllocationGranularityMinimum &&
	    option != hipMemAllocationGranularityRecommended)
		return hip_invalid("option %d is unknown", option);
	*granularity = option ? RECOMMENDED_GRANULE : KFDRT_GRANULE;
	return hipSuccess;
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *handle, size_t size,
			const hipMemAllocationProp *properties,
			unsigned long long flags)
{
	bool on_device = properties &&
			 properties->location.type == hipMemLocationTypeDevice;
	hipError_t error =
		handle ? check_no_flags(flags) : hip_fail_null(handle);
	struct hip_device *device;
	kfdrt_backing backing;

	if (!error)
		error = on_device ? hip_device_open(properties->location.id,
						    &device)
				  : hip_device_current(&device);
	if (!error)
		error = check_properties(properties);
	if (error)
		return error;
	if (properties->requestedHandleTypes &
	    ~hipMemHandleTypePosixFileDescriptor)
		return hip_fail(hipErrorNotSupported,
				"memory is shared only as a file descriptor");

	union properties kept = { 0 };
	uint32_t native = on_device ? 0 : KFDRT_BACKING_HOST;

	kept.handle_type = properties->requestedHandleTypes;
	kept.location_type = properties->location.type;
	kept.location = (int16_t)properties->location.id;
	kept.compression = properties->allocFlags.compressionType;
	kept.rdma = properties->allocFlags.gpuDirectRDMACapable;
	kept.usage = properties->allocFlags.usage;
	if (properties->type == hipMemAllocationTypeUncached)
		native |= KFDRT_ALLOC_UNCACHED;

	int result = kfdrt_backing_create(device->native, size, native,
					  kept.tag, &backing);

	if (result == -ENOMEM && hip_async_make_room(&result))
		result = kfdrt_backing_create(device->native, size, native,
					      kept.tag, &backing);
	return give_handle(result, &backing, handle);
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle)
{
	return hip_result(kfdrt_backing_release(backing_of(handle)));
}

hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t *handle,
					void *pointer)
{
	kfdrt_backing backing;

	return handle ? give_handle(kfdrt_backing_retain(pointer, &backing),
				    &backing, handle)
		      : hip_fail_null(handle);
}

hipError_t
hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *properties,
					hipMemGenericAllocationHandle_t handle)
{
	struct kfdrt_backing_info info;
	hipError_t error =
		properties ? hip_result(kfdrt_backing_info(backing_of(handle),
							   &info, sizeof(info)))
			   : hip_fail_null(properties);

	if (error)
		return error;

	union properties kept = { info.tag };

	*properties = (hipMemAllocationProp){
		.type = info.flags & KFDRT_ALLOC_UNCACHED
				? hipMemAllocationTypeUncached
				: hipMemAllocationTypePinned,
		.requestedHandleTypes = kept.handle_type,
		.location = { kept.location_type, kept.location },
		.allocFlags = { kept.compression, kept.rdma, kept.usage },
	};
	return hipSuccess;
}

hipError_t hipMemExportToShareableHandle(void *descriptor,
					 hipMemGenericAllocationHandle_t handle,
					 hipMemAllocationHandleType type,
					 unsigned long long flags)
{
	hipMemAllocationProp properties;
	hipError_t error = check_no_flags(flags);

	if (!error)
		error = hipMemGetAllocationPropertiesFromHandle(&properties,
								handle);
	if (error)
		return error;
	if (!type || type != properties.requestedHandleTypes)
		return hip_invalid(
			"the memory was not created for handle type %d", type);
	return hip_result(kfdrt_backing_export(backing_of(handle), descriptor));
}

/* Programs built before ROCm 7.1 pass a descriptor's address, and later ones
 * the descriptor itself. */
static int read_descriptor(const void *descriptor)
{
	intptr_t value = (intptr_t)descriptor;

	return value > UINT32_MAX ? *(const int *)descriptor : (int)value;
}

hipError_t
hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t *handle,
				void *descriptor,
				hipMemAllocationHandleType type)
{
	union properties kept = { 0 };
	struct hip_device *device;
	kfdrt_backing backing;
	hipError_t error;

	if (!handle)
		return hip_fail_null(handle);
	if (type != hipMemHandleTypePosixFileDescriptor || !descriptor)
		return hip_invalid(
			"%p of type %d is not a file descriptor, cast to a pointer",
			descriptor, type);
	error = hip_device_current(&device);
	if (error)
		return error;
	kept.handle_type = type;
	kept.location_type = hipMemLocationTypeDevice;
	kept.location = (int16_t)device->index;
	return give_handle(kfdrt_backing_import(device->native,
						read_descriptor(descriptor),
						kept.tag, &backing),
			   &backing, handle);
}

hipError_t hipMemMap(void *pointer, size_t size, size_t offset,
		     hipMemGenericAllocationHandle_t handle,
		     unsigned long long flags)
{
	if (offset || flags)
		return hip_invalid("the offset and the flags have to be 0");
	return hip_result(kfdrt_map(pointer, size, backing_of(handle), 0));
}

hipError_t hipMemMapArrayAsync(hipArrayMapInfo *list, unsigned int count,
			       hipStream_t stream)
{
	(void)stream;
	if (!list || !count)
		return hip_invalid("the list is null or empty");
	return hip_fail(hipErrorNotSupported, "there are no sparse arrays");
}

hipError_t hipMemUnmap(void *pointer, size_t size)
{
	return hip_result(kfdrt_unmap(pointer, size));
}

hipError_t hipMemSetAccess(void *pointer, size_t size,
			   const hipMemAccessDesc *list, size_t count)
{
	hipError_t error = list && count
				   ? hipSuccess
				   : hip_invalid("the list is null or empty");
	int index;

	for (size_t i = 0; i < count && !error; i++) {
		error = open_location(list[i].location, &index);
		if (!error)
			error = hip_result(kfdrt_set_access(
				pointer, size, index,
				(enum kfdrt_access)list[i].flags));
	}
	return error;
}

hipError_t hipMemGetAccess(unsigned long long *flags,
			   const hipMemLocation *location, void *pointer)
{
	enum kfdrt_access allowed;
	hipError_t error;
	int index;

	if (!flags || !location || location->type != hipMemLocationTypeDevice)
		return hip_invalid(
			"an argument is null, or the location is not a device");
	error = open_location(*location, &index);
	if (!error)
		error = hip_result(kfdrt_get_access(pointer, index, &allowed));
	if (!error)
		*flags = allowed;
	return error;
}

hipError_t hipMemGetHandleForAddressRange(void *descriptor,
					  hipDeviceptr_t pointer, size_t size,
					  hipMemRangeHandleType type,
					  unsigned long long flags)
{
	hipError_t error;
	size_t offset;
	int fd, state;

	if (!descriptor || type != hipMemRangeHandleTypeDmaBufFd || flags)
		return hip_invalid(
			"the result is null, or the type or flags are unknown");
	error = hip_result(kfdrt_export_range(pointer, size, &fd, &offset));
	if (error)
		return error;
	if (offset < KFDRT_GRANULE) {
		memcpy(descriptor, &fd, sizeof(fd));
		return hipSuccess;
	}
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	close(fd);
	pthread_setcancelstate(state, NULL);
	/*
	 * The caller cannot learn the range's offset in the dma-buf, and so
	 * would access the wrong bytes.
	 */
	return hip_fail(
		hipErrorNotSupported,
		"%p is %zu bytes into its dma-buf; name the start of an allocation of more than 512 KiB, or of a mapping",
		pointer, offset);
}
