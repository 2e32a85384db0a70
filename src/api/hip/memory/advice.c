/* Advice on ranges of memory, and reading it back. */
#include "hip/common/error.h"
#include "hip/device/device.h"
#include "hip/memory/pointer.h"
#include "hip/stream/stream.h"

#include <assert.h>
#include <stdbool.h>

/* HIP and libkfdrt number locations alike, so they need no conversion. */
/* NOLINTBEGIN(misc-redundant-expression) */
static_assert(KFDRT_HOST == hipCpuDeviceId, "the host");
static_assert(KFDRT_NOWHERE == hipInvalidDeviceId, "nowhere");
/* NOLINTEND(misc-redundant-expression) */

static hipError_t convert(hipMemoryAdvise advice, enum kfdrt_advice *native)
{
	static const struct {
		hipMemoryAdvise theirs;
		enum kfdrt_advice ours;
	} pairs[] = {
		{ hipMemAdviseSetReadMostly, KFDRT_ADVISE_READ_MOSTLY },
		{ hipMemAdviseUnsetReadMostly, KFDRT_ADVISE_NOT_READ_MOSTLY },
		{ hipMemAdviseSetPreferredLocation, KFDRT_ADVISE_PREFER },
		{ hipMemAdviseUnsetPreferredLocation, KFDRT_ADVISE_PREFER },
		{ hipMemAdviseSetAccessedBy, KFDRT_ADVISE_ACCESSED_BY },
		{ hipMemAdviseUnsetAccessedBy, KFDRT_ADVISE_NOT_ACCESSED_BY },
		{ hipMemAdviseSetCoarseGrain, KFDRT_ADVISE_COARSE_GRAIN },
		{ hipMemAdviseUnsetCoarseGrain, KFDRT_ADVISE_FINE_GRAIN },
	};

	for (size_t i = 0; i < sizeof(pairs) / sizeof(pairs[0]); i++) {
		if (pairs[i].theirs == advice) {
			*native = pairs[i].ours;
			return hipSuccess;
		}
	}
	return hip_invalid("%d is no advice", advice);
}

static hipError_t find_target(hipMemoryAdvise advice, hipMemLocation location,
			      int *target)
{
	bool placeless = advice == hipMemAdviseSetReadMostly ||
			 advice == hipMemAdviseUnsetReadMostly;
	struct hip_device *device;

	if (location.type < hipMemLocationTypeDevice ||
	    location.type > hipMemLocationTypeHostNumaCurrent)
		return hip_invalid("%d is no type of location", location.type);

	*target = KFDRT_HOST;
	if (placeless || location.type != hipMemLocationTypeDevice)
		return hip_device_current(&device);
	*target = location.id;
	return hip_device_open(location.id, &device);
}

hipError_t hipMemAdvise_v2(const void *pointer, size_t size,
			   hipMemoryAdvise advice, hipMemLocation location)
{
	struct kfdrt_pointer_info info;
	enum kfdrt_advice native;
	int target;
	hipError_t error = hip_capture_forbid("advice");

	if (!error && (!pointer || !size))
		error = hip_invalid("%zu bytes at %p are no range", size,
				    pointer);
	if (!error)
		error = find_target(advice, location, &target);
	if (!error)
		error = hip_range_check(pointer, size, &info);
	if (!error)
		error = convert(advice, &native);
	if (error)
		return error;

	if (advice == hipMemAdviseUnsetPreferredLocation)
		target = KFDRT_NOWHERE;
	if (kfdrt_advise(pointer, size, native, target))
		return hip_fail_as(hipErrorInvalidValue);
	return hipSuccess;
}

hipError_t hipMemAdvise(const void *pointer, size_t size,
			hipMemoryAdvise advice, int index)
{
	return hipMemAdvise_v2(pointer, size, advice, hip_location_of(index));
}

static void list_devices(int *list, size_t room, uint64_t devices)
{
	for (size_t i = 0; i < room; i++) {
		list[i] =
			devices ? __builtin_ctzll(devices) : hipInvalidDeviceId;
		devices &= devices - 1;
	}
}

static hipError_t read_attribute(const struct kfdrt_range_info *info,
				 hipMemRangeAttribute attribute, int *value,
				 size_t size)
{
	bool is_list = attribute == hipMemRangeAttributeAccessedBy;

	if (!value || !size || size % sizeof(*value) ||
	    (!is_list && size != sizeof(*value)))
		return hip_invalid("%zu bytes at %p do not suit attribute %d",
				   size, (void *)value, attribute);

	switch (attribute) {
	case hipMemRangeAttributeReadMostly:
		*value = info->read_mostly != 0;
		return hipSuccess;
	case hipMemRangeAttributePreferredLocation:
		*value = info->preferred;
		return hipSuccess;
	case hipMemRangeAttributeAccessedBy:
		list_devices(value, size / sizeof(*value), info->accessed_by);
		return hipSuccess;
	case hipMemRangeAttributeLastPrefetchLocation:
		*value = info->last_prefetch;
		return hipSuccess;
	case hipMemRangeAttributeCoherencyMode:
		*value = info->coarse_grain
				 ? hipMemRangeCoherencyModeCoarseGrain
				 : hipMemRangeCoherencyModeFineGrain;
		return hipSuccess;
	}
	return hip_invalid("%d is no range attribute", attribute);
}

static bool takes_advice(const struct kfdrt_pointer_info *memory)
{
	return memory->kind != KFDRT_MEMORY_DEVICE &&
	       (memory->kind != KFDRT_MEMORY_PINNED ||
		hip_pointer_is_managed(memory));
}

hipError_t hipMemRangeGetAttributes(void **values, size_t *value_sizes,
				    hipMemRangeAttribute *attributes,
				    size_t count, const void *pointer,
				    size_t size)
{
	struct kfdrt_pointer_info memory;
	struct kfdrt_range_info info;

	if (!values || !value_sizes || !attributes || !count)
		return hip_invalid("an array is null or empty");

	hipError_t error = hip_range_check(pointer, size, &memory);

	if (!error && kfdrt_range_info(pointer, size, &info, sizeof(info)))
		error = hip_fail_as(hipErrorInvalidValue);
	for (size_t i = 0; i < count && !error; i++) {
		if (attributes[i] != hipMemRangeAttributeCoherencyMode &&
		    !takes_advice(&memory))
			return hip_invalid(
				"%p is device or pinned memory, which has only a coherency mode",
				pointer);
		/*
		 * HIP reports a prefetch's target as soon as the prefetch is
		 * queued.
		 */
		if (attributes[i] == hipMemRangeAttributeLastPrefetchLocation &&
		    kfdrt_prefetch_target(pointer, size, &info.last_prefetch))
			return hip_fail_as(hipErrorInvalidValue);
		error = read_attribute(&info, attributes[i], values[i],
				       value_sizes[i]);
	}
	return error;
}

hipError_t hipMemRangeGetAttribute(void *value, size_t value_size,
				   hipMemRangeAttribute attribute,
				   const void *pointer, size_t size)
{
	return hipMemRangeGetAttributes(&value, &value_size, &attribute, 1,
					pointer, size);
}

/*
 * The CPU and every stream can access managed memory at all times, so as in HIP
 * this only checks its arguments.
 */
hipError_t hipStreamAttachMemAsync(hipStream_t handle, void *pointer,
				   size_t size, unsigned int flags)
{
	struct kfdrt_pointer_info info;
	struct hip_stream *stream;
	uint32_t features;
	hipError_t error;

	if (!pointer)
		return hip_fail_null(pointer);
	if (flags != hipMemAttachGlobal && flags != hipMemAttachHost &&
	    flags != hipMemAttachSingle)
		return hip_invalid("attachment flags %#x are unknown", flags);
	if (flags == hipMemAttachSingle && !handle)
		return hip_invalid(
			"memory cannot be for the null stream alone");
	error = hip_stream_find(handle, &stream);
	if (!error)
		error = hip_device_features(stream->device, &features);
	if (error)
		return error;

	hip_pointer_describe(pointer, &info);
	if (!info.base && (!size || !(features & KFDRT_DEVICE_XNACK)))
		return hip_invalid(
			"%p is pageable memory, which needs XNACK and a size",
			pointer);
	if (info.base && info.kind != KFDRT_MEMORY_DEVICE && size &&
	    size != info.size)
		return hip_invalid("the size is %zu, and neither 0 nor all %zu",
				   size, info.size);
	return hipSuccess;
}
