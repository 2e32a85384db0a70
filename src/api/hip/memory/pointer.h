/* What a pointer is, and whether a range lies within its memory. */
#ifndef KFDRT_HIP_POINTER_H
#define KFDRT_HIP_POINTER_H

#include "kfdrt.h"
#include <kfdrt/hip.h>
#include <stdbool.h>

/* Anything that libkfdrt does not know, NULL included, is pageable. */
void hip_pointer_describe(const void *pointer, struct kfdrt_pointer_info *info);

/* Whether it is managed memory, or pinned memory that stands in for some. */
bool hip_pointer_is_managed(const struct kfdrt_pointer_info *info);

/* Whether HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS is set on it. */
bool hip_pointer_syncs_memops(const struct kfdrt_pointer_info *info);

/* Refuse a range that is null, empty or overruns its allocation. */
hipError_t hip_range_check(const void *pointer, size_t size,
			   struct kfdrt_pointer_info *info);

/* As hip_range_check(), and refuse pageable memory too. */
hipError_t hip_range_known(const void *pointer, size_t size,
			   struct kfdrt_pointer_info *info);

/*
 * As hip_range_check(), for an operand of a copy. That may run on from one
 * registration, or mapping of virtual memory, into the next, if there is no gap
 * between them.
 */
hipError_t hip_operand_check(const void *pointer, size_t size,
			     struct kfdrt_pointer_info *info);

/* The location that the older calls spell as a device or hipCpuDeviceId. */
static inline hipMemLocation hip_location_of(int index)
{
	return (hipMemLocation){ index == hipCpuDeviceId
					 ? hipMemLocationTypeHost
					 : hipMemLocationTypeDevice,
				 index };
}

#endif
