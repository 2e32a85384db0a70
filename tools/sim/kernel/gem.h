/* Buffers as a render node's ioctls name them, and the mappings made there. */
#ifndef KFDSIM_KERNEL_GEM_H
#define KFDSIM_KERNEL_GEM_H

#include "fs/handle.h"
#include "kernel/buffer.h"

#include <libdrm/amdgpu_drm.h>

/** Whether @file has a handle for @buffer. */
bool gem_is_open(const struct handle *file, const struct buffer *buffer);

int gem_create(const struct handle *file, union drm_amdgpu_gem_create *args);
int gem_import(const struct handle *file, struct drm_prime_handle *args);
int gem_export(const struct handle *file, struct drm_prime_handle *args);
int gem_mmap_offset(const struct handle *file, union drm_amdgpu_gem_mmap *args);
int gem_change_mapping(const struct handle *file,
		       const struct drm_amdgpu_gem_va *args);
int gem_close(const struct handle *file, const struct drm_gem_close *args);

#endif
