/*
 * The memory behind kernels' malloc. The allocator is in the kernels, as part
 * of ROCm's device libraries. The host gives it a zeroed block for its records
 * and some first slabs, and more memory whenever it asks by a hostcall.
 */
#ifndef KFDRT_API_SERVICES_HEAP_H
#define KFDRT_API_SERVICES_HEAP_H

#include "api/device/device.h"

/* Give the address of the records. The first call makes the heap, which lasts
 * until the last close. Hold no lock. */
int kfdrt_kernel_heap_get(struct kfdrt_device *device, uint64_t *address);

/* Return: the address of @size more bytes, or 0. */
uint64_t kfdrt_kernel_heap_grow(struct kfdrt_device *device, uint64_t size);

/* Return: whether kfdrt_kernel_heap_grow() had given @address. */
bool kfdrt_kernel_heap_shrink(struct kfdrt_device *device, uint64_t address);

#endif
