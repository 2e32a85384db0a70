/*
 * A libamdhip64 that does its copies on the CPU, for `kfdrt bench --against`.
 * Like ROCm 6 it has no batch calls. $MISBEHAVE says what it does to a copy of
 * 4096 bytes: "short", "long", "refuse", "crash" or "hang".
 */
#include <kfdrt/hip.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

#define VICTIM_BYTES 4096

static int misbehaves(const char *how, size_t size)
{
	const char *chosen = getenv("MISBEHAVE");

	return size == VICTIM_BYTES && chosen && !strcmp(chosen, how);
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size,
			  hipMemcpyKind kind, hipStream_t handle)
{
	if (misbehaves("refuse", size))
		return hipErrorInvalidValue;
	if (misbehaves("crash", size))
		raise(SIGKILL);
	if (misbehaves("hang", size))
		pause();
	memcpy(dst, src,
	       size - misbehaves("short", size) + misbehaves("long", size));
	return hipSuccess;
}

static char *row_of(hipPitchedPtr memory, size_t y, size_t z)
{
	return (char *)memory.ptr + (z * memory.ysize + y) * memory.pitch;
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t handle)
{
	for (size_t z = 0; z < copy->extent.depth; z++)
		for (size_t y = 0; y < copy->extent.height; y++)
			memcpy(row_of(copy->dstPtr, y, z),
			       row_of(copy->srcPtr, y, z), copy->extent.width);
	return hipSuccess;
}

hipError_t hipMalloc(void **pointer, size_t size)
{
	*pointer = malloc(size);
	return *pointer ? hipSuccess : hipErrorOutOfMemory;
}

hipError_t hipHostMalloc(void **pointer, size_t size, unsigned int flags)
{
	return hipMalloc(pointer, size);
}

const char *hipGetErrorString(hipError_t error)
{
	return error == hipErrorNotSupported ? "not supported" : "<i>no</i>";
}

#define SUCCEEDS(name, ...)          \
	hipError_t name(__VA_ARGS__) \
	{                            \
		return hipSuccess;   \
	}
#define LACKS(name, ...)                     \
	hipError_t name(__VA_ARGS__)         \
	{                                    \
		return hipErrorNotSupported; \
	}

SUCCEEDS(hipSetDevice, int index)
SUCCEEDS(hipStreamCreate, hipStream_t *handle)
SUCCEEDS(hipStreamSynchronize, hipStream_t handle)
SUCCEEDS(hipHostRegister, void *pointer, size_t size, unsigned int flags)
LACKS(hipDeviceEnablePeerAccess, int peer, unsigned int flags)
LACKS(hipEventCreate, hipEvent_t *handle)
LACKS(hipEventRecord, hipEvent_t handle, hipStream_t on)
LACKS(hipEventElapsedTime, float *milliseconds, hipEvent_t start,
      hipEvent_t stop)
LACKS(hipModuleLoadData, hipModule_t *handle, const void *image)
LACKS(hipModuleGetFunction, hipFunction_t *function, hipModule_t handle,
      const char *name)
LACKS(hipModuleLaunchKernel, hipFunction_t function, unsigned int grid_x,
      unsigned int grid_y, unsigned int grid_z, unsigned int block_x,
      unsigned int block_y, unsigned int block_z, unsigned int shared_bytes,
      hipStream_t handle, void **arguments, void **extra)

/* NOLINTEND(misc-unused-parameters) */
