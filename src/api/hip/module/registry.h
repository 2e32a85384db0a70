/*
 * The kernels and variables that a program's fat binaries have registered.
 * Registering only records names: a binary is parsed and loaded, on one device
 * at a time, when something in it is first used there.
 */
#ifndef KFDRT_HIP_REGISTRY_H
#define KFDRT_HIP_REGISTRY_H

#include "hip/common/thread.h"
#include "hip/device/device.h"

/*
 * This grows whenever a kernel may have been unloaded, which invalidates every
 * thread's cache.
 */
extern _Atomic uint64_t hip_registry_generation
	__attribute__((visibility("hidden")));

static inline struct hip_cached_kernel *
hip_kernel_cache_slot(struct hip_workspace *workspace,
		      const struct hip_device *device, const void *stub)
{
	/* Fibonacci hashing: stubs lie at even strides. */
	uint64_t hash = ((uintptr_t)stub + device->index) * 0x9e3779b97f4a7c15;

	return &workspace->kernels[hash >> (64 - HIP_KERNEL_CACHE_BITS)];
}

/* Return: whether the thread has recently found @stub. This takes no lock. */
static inline bool hip_registry_cached(const struct hip_device *device,
				       const void *stub,
				       const kfdrt_kernel **kernel)
{
	struct hip_workspace *workspace = hip_thread.workspace;
	const struct hip_cached_kernel *cached;

	if (!workspace)
		return false;
	cached = hip_kernel_cache_slot(workspace, device, stub);
	*kernel = cached->kernel;
	return cached->stub == stub && cached->device == device->index &&
	       cached->generation == hip_registry_generation;
}

/*
 * Find @stub's kernel, in the thread's cache if possible. As in HIP, @stub may
 * also be a hipFunction_t.
 */
hipError_t hip_registry_kernel(struct hip_device *device, const void *stub,
			       const kfdrt_kernel **kernel);

hipError_t hip_registry_variable(struct hip_device *device, const void *shadow,
				 void **pointer, size_t *size);

void hip_registry_reset(int device);
void hip_registry_forget(void);

#endif
