/* Devices. Each is opened by the first call that needs more than its facts. */
#ifndef KFDRT_HIP_DEVICE_H
#define KFDRT_HIP_DEVICE_H

#include "kfdrt.h"
#include <kfdrt/hip.h>

#include <stdatomic.h>
#include <stdbool.h>

struct hip_device {
	/* Set once, before the device is published. */
	kfdrt_device *native;
	int index;

	_Atomic uint64_t features; /* with bit 32 set, once they are known */
	_Atomic uint64_t enabled_peers;
};

/* hipErrorInvalidDevice unless device @index exists. */
hipError_t hip_device_check(int index);

/* Fail if any device is known to have stopped for good, as HIP does. */
hipError_t hip_devices_fault(void);

hipError_t hip_device_describe(int index, struct kfdrt_device_info *info);
hipError_t hip_device_open(int index, struct hip_device **device);

/* Open this thread's device. It fails for good once that has faulted. */
hipError_t hip_device_current(struct hip_device **device);

/* Whether some thread has chosen or used the device. */
bool hip_device_is_active(int index);

/* hipSetDeviceFlags(), for any device. hipGetDeviceFlags() will give those of
 * @flags that are in @kept. */
hipError_t hip_device_set_flags(int index, unsigned int flags,
				unsigned int kept);

hipError_t hip_check_cache_config(hipFuncCache_t config);

/* Its KFDRT_DEVICE_* flags. The first call asks, which opening does not. */
hipError_t hip_device_features(struct hip_device *device, uint32_t *features);

extern struct hip_device *_Atomic hip_open_devices[KFDRT_MAX_DEVICES]
	__attribute__((visibility("hidden")));

/* NULL unless it is open. */
static inline struct hip_device *hip_device_if_open(int index)
{
	return (unsigned int)index < KFDRT_MAX_DEVICES ? hip_open_devices[index]
						       : NULL;
}

/* The KFDRT_STREAM_* flags that hipSetDeviceFlags() has chosen. */
uint32_t hip_device_wait_flags(const struct hip_device *device);

/* In the child of a fork: no device is open. */
void hip_devices_forget(void);

#endif
