/* Finding, choosing and opening devices, and access between them. */
#include "hip/device/device.h"

#include "hip/common/error.h"
#include "hip/common/thread.h"

#include <stdlib.h>

struct hip_device *_Atomic hip_open_devices[KFDRT_MAX_DEVICES];

static _Atomic unsigned int device_flags[KFDRT_MAX_DEVICES];
static atomic_bool chosen[KFDRT_MAX_DEVICES];
static _Atomic int device_count;

hipError_t hipGetDeviceCount(int *count)
{
	if (!count)
		return hip_fail_null(count);

	*count = device_count;
	if (*count)
		return hipSuccess;
	if (kfdrt_device_count(count)) {
		*count = 0;
		return hip_fail_as(hipErrorNoDevice);
	}
	device_count = *count;
	return hipSuccess;
}

hipError_t hip_device_check(int index)
{
	int count;
	hipError_t error = hipGetDeviceCount(&count);

	if (error)
		return error;
	if (index < 0 || index >= count)
		return hip_fail(hipErrorInvalidDevice,
				"there is no device %d among %d", index, count);
	return hipSuccess;
}

hipError_t hip_device_describe(int index, struct kfdrt_device_info *info)
{
	hipError_t error = hip_device_check(index);

	if (error)
		return error;
	return hip_result(kfdrt_device_info(index, info, sizeof(*info)));
}

/* libkfdrt counts opens, so a thread that loses a race just closes its own. */
static hipError_t open_first(int index)
{
	struct hip_device *rival = NULL, *device = calloc(1, sizeof(*device));

	if (!device)
		return hip_fail_memory();
	device->index = index;

	int result = kfdrt_open(index, &device->native);

	if (result) {
		free(device);
		return result == -ENOMEM ? hip_fail_as(hipErrorOutOfMemory)
					 : hip_fail_as(hipErrorNotInitialized);
	}
	if (!atomic_compare_exchange_strong(&hip_open_devices[index], &rival,
					    device)) {
		kfdrt_close(device->native);
		free(device);
	}
	return hipSuccess;
}

hipError_t hip_device_open(int index, struct hip_device **device)
{
	while (!(*device = hip_device_if_open(index))) {
		hipError_t error = hip_device_check(index);

		if (!error)
			error = open_first(index);
		if (error)
			return error;
	}
	return hipSuccess;
}

hipError_t hip_devices_fault(void)
{
	for (int i = 0, count = device_count; i < count; i++) {
		const struct hip_device *device = hip_device_if_open(i);
		int result = device ? kfdrt_device_fault(device->native) : 0;

		if (result)
			return hip_result(result);
	}
	return hipSuccess;
}

hipError_t hip_device_current(struct hip_device **device)
{
	hipError_t error = hip_device_open(hip_thread.device, device);

	return error ? error : hip_devices_fault();
}

bool hip_device_is_active(int index)
{
	return chosen[index] || hip_device_if_open(index);
}

/* Once any device has faulted, that fault stays the last error. */
hipError_t hipPeekAtLastError(void)
{
	hipError_t fault = hip_devices_fault();

	return fault ? fault : hip_thread.last_error;
}

hipError_t hipGetLastError(void)
{
	hipError_t error = hipPeekAtLastError();

	hip_thread.last_error = hipSuccess;
	return error;
}

hipError_t hipExtGetLastError(void)
{
	return hipGetLastError();
}

hipError_t hip_device_features(struct hip_device *device, uint32_t *features)
{
	if (!device->features) {
		struct kfdrt_device_info info;
		hipError_t error = hip_device_describe(device->index, &info);

		if (error)
			return error;
		device->features = (uint64_t)1 << 32 | info.flags;
	}
	*features = (uint32_t)device->features;
	return hipSuccess;
}

void hip_devices_forget(void)
{
	for (int i = 0; i < device_count; i++) {
		hip_open_devices[i] = NULL;
		chosen[i] = false;
	}
	device_count = 0;
}

hipError_t hipInit(unsigned int flags)
{
	if (flags)
		return hip_invalid("flags are %#x, not 0", flags);
	return hip_device_check(0);
}

hipError_t hipRuntimeGetVersion(int *version)
{
	if (!version)
		return hip_fail_null(version);
	*version = HIP_VERSION;
	return hipSuccess;
}

hipError_t hipDriverGetVersion(int *version)
{
	return hipRuntimeGetVersion(version);
}

hipError_t hipDeviceGet(hipDevice_t *device, int index)
{
	if (!device)
		return hip_fail_null(device);

	hipError_t error = hip_device_check(index);

	if (!error)
		*device = index;
	return error;
}

hipError_t hipGetDevice(int *index)
{
	return hipDeviceGet(index, hip_thread.device);
}

hipError_t hipSetDevice(int index)
{
	hipError_t error = hipDeviceGet(&hip_thread.device, index);

	if (error)
		return error;
	hip_thread.has_set_device = true;
	if (!chosen[index])
		chosen[index] = true;
	return hip_devices_fault();
}

/*
 * The first device in the list becomes this thread's, unless the thread has
 * called hipSetDevice().
 */
hipError_t hipSetValidDevices(int *indices, int count)
{
	int devices;
	hipError_t error = hipGetDeviceCount(&devices);

	if (error || !count)
		return error;
	if (!indices || count < 0 || count > devices)
		return hip_invalid(
			"the call takes a list of at most %d devices", devices);
	for (int i = 0; i < count && !error; i++)
		error = hip_device_check(indices[i]);
	if (!error && !hip_thread.has_set_device)
		hip_thread.device = indices[0];
	return error;
}

hipError_t hipGetDeviceFlags(unsigned int *flags)
{
	if (!flags)
		return hip_fail_null(flags);
	*flags = device_flags[hip_thread.device];
	return hip_device_check(hip_thread.device);
}

hipError_t hip_device_set_flags(int index, unsigned int flags,
				unsigned int kept)
{
	const unsigned int known = hipDeviceScheduleMask | hipDeviceMapHost |
				   hipDeviceLmemResizeToMax;
	unsigned int schedule = flags & hipDeviceScheduleMask;

	if (flags & ~known || schedule & (schedule - 1))
		return hip_invalid("device flags %#x are unknown or at odds",
				   flags);

	hipError_t error = hip_device_check(index);

	if (!error)
		device_flags[index] = flags & kept;
	return error;
}

hipError_t hip_check_cache_config(hipFuncCache_t config)
{
	if ((unsigned int)config > hipFuncCachePreferEqual)
		return hip_invalid("%d is no cache preference", config);
	return hipSuccess;
}

uint32_t hip_device_wait_flags(const struct hip_device *device)
{
	switch (device_flags[device->index] & hipDeviceScheduleMask) {
	case hipDeviceScheduleSpin:
		return KFDRT_STREAM_SPIN;
	case hipDeviceScheduleBlockingSync:
		return KFDRT_STREAM_SLEEP;
	default:
		return 0;
	}
}

hipError_t hipMemGetInfo(size_t *available, size_t *total)
{
	struct hip_device *device;
	size_t unwanted;
	hipError_t error = hip_device_current(&device);

	if (error)
		return error;
	return hip_result(kfdrt_device_memory(device->native,
					      available ? available : &unwanted,
					      total ? total : &unwanted));
}

hipError_t hipDeviceCanAccessPeer(int *can, int index, int peer)
{
	struct kfdrt_device_info info;

	if (!can)
		return hip_fail_null(can);

	hipError_t error = hip_device_check(peer);

	if (!error)
		error = hip_device_describe(index, &info);
	if (!error)
		*can = peer != index && info.peers >> peer & 1;
	return error;
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned int flags)
{
	struct hip_device *device, *other;
	int can;

	if (flags)
		return hip_invalid("flags are %#x, not 0", flags);

	hipError_t error =
		hipDeviceCanAccessPeer(&can, hip_thread.device, peer);

	if (!error && !can)
		error = hip_fail(hipErrorInvalidDevice,
				 "device %d is no peer of device %d", peer,
				 hip_thread.device);
	if (!error)
		error = hip_device_current(&device);
	if (!error)
		error = hip_device_open(peer, &other);
	if (!error)
		error = hip_result(
			kfdrt_enable_peer(device->native, other->native));
	if (error)
		return error;

	uint64_t bit = (uint64_t)1 << peer;

	if (atomic_fetch_or(&device->enabled_peers, bit) & bit)
		return hip_fail(hipErrorPeerAccessAlreadyEnabled,
				"device %d has access to device %d already",
				device->index, peer);
	return hipSuccess;
}

/*
 * The peer's memory stays mapped, so a kernel that still accesses it does not
 * fault.
 */
hipError_t hipDeviceDisablePeerAccess(int peer)
{
	struct hip_device *device;
	hipError_t error = hip_device_check(peer);

	if (!error)
		error = hip_device_current(&device);
	if (error)
		return error;

	uint64_t bit = (uint64_t)1 << peer;

	if (!(atomic_fetch_and(&device->enabled_peers, ~bit) & bit))
		return hip_fail(hipErrorPeerAccessNotEnabled,
				"device %d has not enabled access to device %d",
				device->index, peer);
	return hipSuccess;
}
