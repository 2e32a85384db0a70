/*
 * HIP runs a copy of another device's memory on that device's null stream, and
 * programs rely on the order that results. Here the copy stays in its stream,
 * which is ordered with that null stream before and after it.
 */
#ifndef KFDRT_HIP_OWNERS_H
#define KFDRT_HIP_OWNERS_H

#include "hip/stream/stream.h"

/*
 * Return a mask with the bit of the device that the memory was allocated on, or
 * 0.
 */
static inline uint64_t hip_owner_of(const struct kfdrt_pointer_info *info)
{
	return info->kind == KFDRT_MEMORY_PAGEABLE || info->device < 0
		       ? 0
		       : (uint64_t)1 << info->device;
}

/* Likewise, but 0 for anything but device memory. */
static inline uint64_t
hip_device_owner_of(const struct kfdrt_pointer_info *info)
{
	return info->kind == KFDRT_MEMORY_DEVICE ? hip_owner_of(info) : 0;
}

/*
 * Return the bit of the one device whose memory a copy uses, or 0 if it uses
 * that of no device or of two.
 */
uint64_t hip_copy_owner(const void *dst, const void *src);

/*
 * Make @stream wait for the null streams of the devices in *@owners. Its own
 * device, and any that has no null stream of HIP's, are taken out of the set.
 */
hipError_t hip_owners_precede(const struct hip_stream *stream,
			      uint64_t *owners);

/* Make the null streams of that set wait for @stream. */
hipError_t hip_owners_follow(const struct hip_stream *stream, uint64_t owners);

#endif
