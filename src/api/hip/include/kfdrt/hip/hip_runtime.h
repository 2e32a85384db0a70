/*
 * <hip/hip_runtime.h>, for sources that were written for ROCm. It adds more of
 * the kernel language to <hip/hip_runtime_api.h>, as far as the compiler's
 * builtins reach. What needs ROCm's device libraries, such as the maths
 * functions and a kernel's printf, is not here.
 */
#ifndef KFDRT_HIP_RUNTIME_H
#define KFDRT_HIP_RUNTIME_H

#include "hip_runtime_api.h"

/* ROCm's header includes these, so its programs often do not. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#ifdef __cplusplus
#include <array>
#include <cstdint>
#include <tuple>
#endif

#ifdef __HIP__

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

template <class T, class U>
__device__ __forceinline__ T atomicSub(T *address, U value)
{
	return atomicAdd(address, -static_cast<T>(value));
}

__device__ __forceinline__ void __threadfence_block()
{
	__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
}

/* ---- Between the lanes of a wave ---- */

__device__ __forceinline__ unsigned int __lane_id()
{
	return __builtin_amdgcn_mbcnt_hi(~0u,
					 __builtin_amdgcn_mbcnt_lo(~0u, 0));
}

__device__ __forceinline__ unsigned long long __ballot(int predicate)
{
	return __builtin_amdgcn_ballot_w64(predicate);
}

__device__ __forceinline__ int __any(int predicate)
{
	return __ballot(predicate) != 0;
}

__device__ __forceinline__ int __all(int predicate)
{
	return __ballot(!predicate) == 0;
}

/* Returns the value that another lane holds. It moves 32 bits at a time. */
template <class T>
__device__ __forceinline__ T kfdrt_hip_from_lane(T value, unsigned int lane)
{
	int words[(sizeof(T) + 3) / 4] = {};

	__builtin_memcpy(words, &value, sizeof(T));
	for (int &word : words)
		word = __builtin_amdgcn_ds_bpermute(4 * lane, word);
	__builtin_memcpy(&value, words, sizeof(T));
	return value;
}

/*
 * A shuffle works within sections of `width` lanes, which is a power of two. A
 * lane whose source lies past its section's end keeps its own value.
 */
template <class T>
__device__ __forceinline__ T __shfl(T value, int lane, int width = warpSize)
{
	return kfdrt_hip_from_lane(value, (__lane_id() & -width) |
						  (lane & (width - 1)));
}

template <class T>
__device__ __forceinline__ T __shfl_up(T value, unsigned int delta,
				       int width = warpSize)
{
	unsigned int self = __lane_id(), below = self & (width - 1);

	return kfdrt_hip_from_lane(value, delta > below ? self : self - delta);
}

template <class T>
__device__ __forceinline__ T __shfl_down(T value, unsigned int delta,
					 int width = warpSize)
{
	unsigned int self = __lane_id(), above = ~self & (width - 1);

	return kfdrt_hip_from_lane(value, delta > above ? self : self + delta);
}

template <class T>
__device__ __forceinline__ T __shfl_xor(T value, int mask, int width = warpSize)
{
	unsigned int self = __lane_id(), last = self | (width - 1);
	unsigned int other = self ^ mask;

	return kfdrt_hip_from_lane(value, other > last ? self : other);
}

#endif /* __HIP__ */

#endif
