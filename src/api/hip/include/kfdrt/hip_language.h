/*
 * What C++ and `clang -x hip` add: typed overloads, and the core of the kernel
 * language, made of the compiler's builtins so that no device library is
 * needed. Include <kfdrt/hip.h>, not this.
 */
#ifndef KFDRT_HIP_LANGUAGE_H
#define KFDRT_HIP_LANGUAGE_H

template <class T> inline hipError_t hipMalloc(T **pointer, size_t size)
{
	return hipMalloc(reinterpret_cast<void **>(pointer), size);
}

template <class T>
inline hipError_t hipHostMalloc(T **pointer, size_t size,
				unsigned int flags = hipHostMallocDefault)
{
	return hipHostMalloc(reinterpret_cast<void **>(pointer), size, flags);
}

template <class T>
inline hipError_t hipMallocManaged(T **pointer, size_t size,
				   unsigned int flags = hipMemAttachGlobal)
{
	return hipMallocManaged(reinterpret_cast<void **>(pointer), size,
				flags);
}

#ifdef __HIP__

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads, ...) \
	__attribute__((amdgpu_flat_work_group_size(1, threads)))

#define HIP_SYMBOL(variable) (&(variable))
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
	(kernel)<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)

/* clang's wrapper of <new> names these. A kernel that calls them does not link.
 */
extern "C" __device__ void *malloc(size_t size);
extern "C" __device__ void free(void *pointer);

/* Properties, not macros, as programs also use these names for variables. */
#define KFDRT_HIP_AXIS(axis, value)                                 \
	__declspec(property(get = get_##axis)) unsigned int axis;   \
	static __device__ __forceinline__ unsigned int get_##axis() \
	{                                                           \
		return value;                                       \
	}
#define KFDRT_HIP_COORDINATES(name, READ)  \
	struct kfdrt_hip_##name {          \
		KFDRT_HIP_AXIS(x, READ(x)) \
		KFDRT_HIP_AXIS(y, READ(y)) \
		KFDRT_HIP_AXIS(z, READ(z)) \
	};                                 \
	static constexpr __device__ kfdrt_hip_##name name = {}

#define KFDRT_HIP_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define KFDRT_HIP_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define KFDRT_HIP_THREADS(axis) __builtin_amdgcn_workgroup_size_##axis()
#define KFDRT_HIP_BLOCKS(axis) \
	(__builtin_amdgcn_grid_size_##axis() / KFDRT_HIP_THREADS(axis))

KFDRT_HIP_COORDINATES(threadIdx, KFDRT_HIP_THREAD);
KFDRT_HIP_COORDINATES(blockIdx, KFDRT_HIP_BLOCK);
KFDRT_HIP_COORDINATES(blockDim, KFDRT_HIP_THREADS);
KFDRT_HIP_COORDINATES(gridDim, KFDRT_HIP_BLOCKS);

static constexpr int warpSize = 64;

__device__ __forceinline__ void __syncthreads()
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__device__ __forceinline__ void __threadfence()
{
	__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
}

__device__ __forceinline__ void __threadfence_system()
{
	__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}

/* The operand's type follows from the address alone, so a literal converts. */
#define KFDRT_HIP_ATOMIC(name, builtin)                                     \
	template <class T, class U>                                         \
	__device__ __forceinline__ T name(T *address, U value)              \
	{                                                                   \
		return builtin(address, static_cast<T>(value),              \
			       __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
	}

KFDRT_HIP_ATOMIC(atomicAdd, __hip_atomic_fetch_add)
KFDRT_HIP_ATOMIC(atomicAnd, __hip_atomic_fetch_and)
KFDRT_HIP_ATOMIC(atomicOr, __hip_atomic_fetch_or)
KFDRT_HIP_ATOMIC(atomicXor, __hip_atomic_fetch_xor)
KFDRT_HIP_ATOMIC(atomicMin, __hip_atomic_fetch_min)
KFDRT_HIP_ATOMIC(atomicMax, __hip_atomic_fetch_max)
KFDRT_HIP_ATOMIC(atomicExch, __hip_atomic_exchange)

template <class T, class U, class V>
__device__ __forceinline__ T atomicCAS(T *address, U expected, V value)
{
	T old = static_cast<T>(expected);

	__hip_atomic_compare_exchange_strong(
		address, &old, static_cast<T>(value), __ATOMIC_RELAXED,
		__ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
	return old;
}

#endif /* __HIP__ */

#endif
