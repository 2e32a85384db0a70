/* As much of amdgpu's render node as libdrm and compute runtimes use. */
#ifndef KFDSIM_KERNEL_DRM_H
#define KFDSIM_KERNEL_DRM_H

#include "fs/handle.h"

#define GPU_VA_START UINT64_C(0x10000)
#define GPU_VA_END (UINT64_C(1) << 47)
#define GB_ADDR_CONFIG 0x2a114042

/** Return: an enum call. */
unsigned drm_call(unsigned request);

/** Return: the request as DRM defines it, or 0 if it is not simulated. */
unsigned drm_request(unsigned call);

int drm_ioctl(const struct handle *file, unsigned call, void *data);

#endif
