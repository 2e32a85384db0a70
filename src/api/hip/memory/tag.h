/*
 * The tag of each allocation and registration records what HIP knows of it and
 * libkfdrt does not. Arrays, variables and memory from the native API have no
 * such tag, so hipFree() refuses them. A tag is not an identifier: allocations
 * of one device with the same flags have the same tag.
 */
#ifndef KFDRT_HIP_TAG_H
#define KFDRT_HIP_TAG_H

#include "kfdrt.h"

#include <stdbool.h>

/* The low 32 bits are the flags, as the program gave them. */
#define HIP_TAG_REGISTERED ((uint64_t)1 << 32)
#define HIP_TAG_MANAGED ((uint64_t)1 << 33)
#define HIP_TAG_SYNC_MEMOPS ((uint64_t)1 << 34)
#define HIP_TAG_POOL ((uint64_t)1 << 35)
/* The top 24 bits are the owner: "HI", and the device that was current. */
#define HIP_TAG_OWNER_SHIFT 40
#define HIP_TAG_OWNER_MASK (UINT64_MAX << HIP_TAG_OWNER_SHIFT)
#define HIP_TAG_FIRST_OWNER ((uint64_t)0x4849 << 8)

static inline uint64_t hip_tag(int device, uint64_t bits)
{
	return (HIP_TAG_FIRST_OWNER + device) << HIP_TAG_OWNER_SHIFT | bits;
}

/* Return: whether memory of HIP's starts at @base. */
static inline bool hip_tag_find(const void *base, uint64_t *tag, int *device)
{
	if (kfdrt_pointer_tag(base, tag))
		return false;

	uint64_t index = (*tag >> HIP_TAG_OWNER_SHIFT) - HIP_TAG_FIRST_OWNER;

	*device = (int)index;
	return index < KFDRT_MAX_DEVICES;
}

#endif
