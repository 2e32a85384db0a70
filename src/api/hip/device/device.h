/*
 * Devices. Each is opened by the first call that needs more than its
 * properties.
 */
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

/* Fail with hipErrorInvalidDevice unless device @index exists. */
hipError_t hip_device_check(int index);

/* Fail if any device is known to have faulted or been reset, as HIP does. */
hipError_t hip_devices_fault(void);

hipError_t hip_device_describe(int index, struct kfdrt_device_info *info);
hipError_t hip_device_open(int index, struct hip_device **device);

/* Open this thread's current device. After a fault, this always fails. */
hipError_t hip_device_current(struct hip_device **device);

/* Whether some thread has chosen or used the device. */
bool hip_device_is_active(int index);

/*
 * Do what hipSetDeviceFlags() does, for any device. hipGetDeviceFlags() will
 * return those of @flags that are in @kept.
 */
hipError_t hip_device_set_flags(int index, unsigned int flags,
				unsigned int kept);

hipError_t hip_check_cache_config(hipFuncCache_t config);

/*
 * Get the device's KFDRT_DEVICE_* flags. They are read at the first call, and
 * not when the device is opened.
 */
hipError_t hip_device_features(struct hip_device *device, uint32_t *features);

extern struct hip_device *_Atomic hip_open_devices[KFDRT_MAX_DEVICES]
	__attribute__((visibility("hidden")));

/* Return the device if it is open, and otherwise NULL. */
static inline struct hip_device *hip_device_if_open(int index)
{
	return (unsigned int)index < KFDRT_MAX_DEVICES ? hip_open_devices[index]
						       : NULL;
}

/* The KFDRT_STREAM_* flags that hipSetDeviceFlags() has chosen. */
uint32_t hip_device_wait_flags(const struct hip_device *device);

/* In the child of a fork, mark every device as not open. */
void hip_devices_forget(void);

#endif
