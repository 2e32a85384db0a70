/* The ioctls by name, for counters, faults and the trace. */
#ifndef KFDSIM_MACHINE_CALLS_H
#define KFDSIM_MACHINE_CALLS_H

/* A KFD ioctl is known by its own number. DRM's follow. */
enum call {
	CALL_UNKNOWN,
	CALL_KFD_END = 0x29,
	CALL_DRM_VERSION = CALL_KFD_END,
	CALL_DRM_GET_CAP,
	CALL_DRM_GEM_CLOSE,
	CALL_DRM_PRIME_FD_TO_HANDLE,
	CALL_DRM_PRIME_HANDLE_TO_FD,
	CALL_AMDGPU_GEM_CREATE,
	CALL_AMDGPU_GEM_MMAP,
	CALL_AMDGPU_GEM_VA,
	CALL_AMDGPU_INFO,
	CALL_COUNT,
};

const char *call_name(unsigned call);

/** Letter case is ignored. Return: the call, or -1. */
int call_find(const char *name);

#endif
