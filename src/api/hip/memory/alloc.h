/* What the calls that allocate and free memory share. */
#ifndef KFDRT_HIP_ALLOC_H
#define KFDRT_HIP_ALLOC_H

#include "kfdrt.h"
#include <kfdrt/hip.h>

/* Tag new @memory and store it in *@pointer. On failure it is freed. */
hipError_t hip_hand_over(void *memory, uint64_t tag, void **pointer);

/*
 * Tag the memory that kfdrt_ipc_open() returned as @pointer. All opens of one
 * allocation share a mapping. As in HIP, that belongs to the device that opened
 * it first, whose reset closes it. A later open leaves the tag as it is.
 */
hipError_t hip_tag_import(const void *pointer);

/* Refuse @pointer unless it is one that the program may free. */
hipError_t hip_find_allocation(const void *pointer, uint64_t *tag, int *device);

/* As kfdrt_alloc_managed(). Where the kernel has no SVM, coherent pinned memory
 * stands in, as it does in AMD's HIP. */
int hip_alloc_managed(kfdrt_device *device, size_t size, uint32_t flags,
		      void **pointer);

#endif
