/*
 * The kernels and variables that a program's fat binaries have registered.
 * Registering only records names: a binary is parsed and loaded, on one device
 * at a time, when something in it is first used there.
 */
#ifndef KFDRT_HIP_REGISTRY_H
#define KFDRT_HIP_REGISTRY_H

#include "hip/device/device.h"

/*
 * As in HIP, a hipFunction_t may stand for a @stub. This takes no lock if the
 * thread has recently found the same stub.
 */
hipError_t hip_registry_kernel(struct hip_device *device, const void *stub,
			       const kfdrt_kernel **kernel);

hipError_t hip_registry_variable(struct hip_device *device, const void *shadow,
				 void **pointer, size_t *size);

void hip_registry_reset(int device);
void hip_registry_forget(void);

#endif
