/*
 * <hip/hip_runtime_api.h>, for sources that were written for ROCm. To the calls
 * of <kfdrt/hip.h> it adds the macros and C++ overloads that they expect.
 */
#ifndef KFDRT_HIP_RUNTIME_API_H
#define KFDRT_HIP_RUNTIME_API_H

#include "../hip.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define HIP_VERSION_MAJOR (HIP_VERSION / 10000000)
#define HIP_VERSION_MINOR (HIP_VERSION / 100000 % 100)
#define HIP_VERSION_PATCH (HIP_VERSION % 100000)

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

/* Programs compare a hipError_t with this too. */
#define HIP_SUCCESS hipSuccess

/* A host compiler ignores these, so that it can share headers with kernels. */
#ifndef __HIP__
#define __host__
#define __device__
#define __forceinline__ inline
#define HIP_SYMBOL(variable) (&(variable))
#endif

#ifdef __cplusplus

/* ---- Allocating into a pointer of any type ---- */

template <class T>
inline hipError_t hipHostAlloc(T **pointer, size_t size, unsigned int flags = 0)
{
	return hipHostAlloc((void **)pointer, size, flags);
}

template <class T>
inline hipError_t hipMallocPitch(T **pointer, size_t *pitch, size_t width,
				 size_t height)
{
	return hipMallocPitch((void **)pointer, pitch, width, height);
}

template <class T>
inline hipError_t hipMallocAsync(T **pointer, size_t size, hipStream_t stream)
{
	return hipMallocAsync((void **)pointer, size, stream);
}

template <class T>
inline hipError_t hipMallocFromPoolAsync(T **pointer, size_t size,
					 hipMemPool_t pool, hipStream_t stream)
{
	return hipMallocFromPoolAsync((void **)pointer, size, pool, stream);
}

template <class T>
inline hipError_t hipMallocAsync(T **pointer, size_t size, hipMemPool_t pool,
				 hipStream_t stream)
{
	return hipMallocFromPoolAsync(pointer, size, pool, stream);
}

/* ---- Naming a device variable directly, without HIP_SYMBOL ---- */

template <class T>
inline hipError_t hipGetSymbolAddress(void **pointer, T &variable)
{
	return hipGetSymbolAddress(pointer, (const void *)&variable);
}

template <class T> inline hipError_t hipGetSymbolSize(size_t *size, T &variable)
{
	return hipGetSymbolSize(size, (const void *)&variable);
}

template <class T>
inline hipError_t hipMemcpyToSymbol(T &variable, const void *src, size_t size,
				    size_t offset = 0,
				    hipMemcpyKind kind = hipMemcpyHostToDevice)
{
	return hipMemcpyToSymbol((const void *)&variable, src, size, offset,
				 kind);
}

template <class T>
inline hipError_t
hipMemcpyFromSymbol(void *dst, T &variable, size_t size, size_t offset = 0,
		    hipMemcpyKind kind = hipMemcpyDeviceToHost)
{
	return hipMemcpyFromSymbol(dst, (const void *)&variable, size, offset,
				   kind);
}

template <class T>
inline hipError_t
hipMemcpyToSymbolAsync(T &variable, const void *src, size_t size, size_t offset,
		       hipMemcpyKind kind, hipStream_t stream = 0)
{
	return hipMemcpyToSymbolAsync((const void *)&variable, src, size,
				      offset, kind, stream);
}

template <class T>
inline hipError_t hipMemcpyFromSymbolAsync(void *dst, T &variable, size_t size,
					   size_t offset, hipMemcpyKind kind,
					   hipStream_t stream = 0)
{
	return hipMemcpyFromSymbolAsync(dst, (const void *)&variable, size,
					offset, kind, stream);
}

/* ---- Naming a kernel without a cast ---- */

template <class... Parameters>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(
	int *blocks, void (*kernel)(Parameters...), int block_size,
	size_t shared_bytes)
{
	return hipOccupancyMaxActiveBlocksPerMultiprocessor(
		blocks, (const void *)kernel, block_size, shared_bytes);
}

template <class... Parameters>
inline hipError_t
hipOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size,
				  void (*kernel)(Parameters...),
				  size_t shared_bytes = 0, int limit = 0)
{
	return hipOccupancyMaxPotentialBlockSize(grid_size, block_size,
						 (const void *)kernel,
						 shared_bytes, limit);
}

template <class... Parameters>
inline hipError_t
hipLaunchCooperativeKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block,
			   void **arguments, unsigned int shared_bytes,
			   hipStream_t stream)
{
	return hipLaunchCooperativeKernel((const void *)kernel, grid, block,
					  arguments, shared_bytes, stream);
}

#endif /* __cplusplus */

#endif
