/* What a pointer is, and the memory that a program has got through HIP. */
#ifndef KFDRT_HIP_MEMORY_H
#define KFDRT_HIP_MEMORY_H

#include "kfdrt.h"
#include <kfdrt/hip.h>

#include <stdbool.h>

/* ---- pointer.c ---- */

/* Anything that libkfdrt does not know, NULL included, is pageable. */
void hip_pointer_describe(const void *pointer, struct kfdrt_pointer_info *info);

/* Refuse a range that is null, empty or overruns its allocation. */
hipError_t hip_range_check(const void *pointer, size_t size,
			   struct kfdrt_pointer_info *info);

/* As hip_range_check(), and refuse pageable memory too. */
hipError_t hip_range_known(const void *pointer, size_t size,
			   struct kfdrt_pointer_info *info);

/* The location that the older calls spell as a device or hipCpuDeviceId. */
static inline hipMemLocation hip_location_of(int index)
{
	return (hipMemLocation){ index == hipCpuDeviceId
					 ? hipMemLocationTypeHost
					 : hipMemLocationTypeDevice,
				 index };
}

/* ---- ledger.c: what libkfdrt cannot tell of the memory ---- */

struct hip_holding {
	void *base;
	int device; /* that was current */
	unsigned int flags; /* as the program gave them */
	bool registered;
};

/* On failure the memory is released, and the error recorded. */
hipError_t hip_ledger_add(struct hip_holding holding);

/* Return: whether a holding starts at @base. */
bool hip_ledger_find(const void *base, struct hip_holding *holding);

/* Free or unregister. Return: 0, -ENOENT, or libkfdrt's error. */
int hip_ledger_release(const void *base);

void hip_memory_reset(int device);
void hip_memory_forget(void);

#endif
