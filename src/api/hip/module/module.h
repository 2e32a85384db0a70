/* Code that a program loads by hand, and the loader that the registry shares.
 */
#ifndef KFDRT_HIP_MODULE_H
#define KFDRT_HIP_MODULE_H

#include "hip/module/managed.h"

/*
 * Load @device's code from an image, whose size may be FATBIN_UNKNOWN_SIZE.
 * Unless @managed is NULL, also create its managed variables; what has then
 * been stored is the caller's to release, after a failure too.
 */
hipError_t hip_module_load(const struct hip_device *device, const void *image,
			   size_t size, kfdrt_module **module,
			   struct hip_managed **managed);

void hip_modules_reset(int device);

#endif
