/*
 * A hipFunction_t or hipKernel_t is the native kernel itself, so a launch looks
 * nothing up. Each one that a program has been given has a record here, by
 * which it is told from other pointers.
 */
#ifndef KFDRT_HIP_FUNCTION_H
#define KFDRT_HIP_FUNCTION_H

#include "hip/device/device.h"

struct hip_function {
	const kfdrt_kernel *kernel;
	struct kfdrt_kernel_info info;
	int shared_room; /* the LDS that the kernel leaves for a launch */
	int unit_lds, units; /* of its device */
	/* A program sets and reads these two. They change nothing on gfx942. */
	_Atomic int max_shared_bytes, carveout;
	_Atomic(hipLibrary_t) library; /* or null */
};

/* Give @kernel a record, unless it has one, and store its handle. */
hipError_t hip_function_add(const kfdrt_kernel *kernel, hipFunction_t *handle);

/* The record, which lasts as long as the module, or NULL. */
struct hip_function *hip_function_find(const void *handle);

/* Likewise, but fail with @unknown. */
hipError_t hip_function_get(const void *handle, hipError_t unknown,
			    struct hip_function **function);

/* Call this before unloading @module. */
void hip_functions_remove(kfdrt_module *module);
void hip_functions_forget(void);

#endif
