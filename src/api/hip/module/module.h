/* Modules that a program loads, and the loader that the registry shares. */
#ifndef KFDRT_HIP_MODULE_H
#define KFDRT_HIP_MODULE_H

#include "hip/module/managed.h"

/* What a handle of the table hip_modules stands for. */
struct hip_module {
	kfdrt_module *native;
	struct hip_managed *managed;
};

/*
 * Load @device's code from an image, whose size may be KFDRT_UNKNOWN_SIZE.
 * Call with cancellation disabled, and with no lock held.
 */
hipError_t hip_module_load(const struct hip_device *device, const void *image,
			   size_t size, kfdrt_module **module);

hipError_t hip_modules_reset(int device);

#endif
