/*
 * __managed__ variables. For a variable V, a code object has a pointer named V,
 * through which kernels reach it, and its initial value under "V.managed".
 */
#ifndef KFDRT_HIP_MANAGED_H
#define KFDRT_HIP_MANAGED_H

#include "hip/device/device.h"

/* A variable of a module that the program loaded with a hipModule call. */
struct hip_managed {
	struct hip_managed *next;
	void *memory;
	size_t size;
	char name[];
};

/*
 * Allocate memory for a registered variable. It is never freed. Return: NULL on
 * failure.
 */
void *hip_managed_allocate(size_t size, size_t alignment);

/* Point @module's kernels at @memory, unless it has no variable @name. */
hipError_t hip_managed_bind(const struct hip_device *device,
			    kfdrt_module *module, const char *name,
			    void *memory, size_t size);

/* Create and bind every variable of @module. */
hipError_t hip_managed_create_all(const struct hip_device *device,
				  kfdrt_module *module,
				  struct hip_managed **list);

const struct hip_managed *hip_managed_find(const struct hip_managed *list,
					   const char *name);

/* What cannot be freed stays in *@list. Return: 0, or libkfdrt's error. */
int hip_managed_free_all(struct hip_managed **list);

void hip_managed_forget(void);

#endif
