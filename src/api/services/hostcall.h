/*
 * Hostcalls, by which the kernels of ROCm's device libraries print and get
 * memory. A wave takes a packet from a stack in pinned memory, fills it, pushes
 * it on another, interrupts, and spins until a thread of ours has answered.
 */
#ifndef KFDRT_API_SERVICES_HOSTCALL_H
#define KFDRT_API_SERVICES_HOSTCALL_H

#include "api/device/device.h"

/* Give the address of @device's buffer. The first call makes it and starts its
 * thread, which last until the last close. Hold no lock. */
int kfdrt_hostcall_get(struct kfdrt_device *device, uint64_t *address);

#endif
