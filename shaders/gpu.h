/* All that the shaders need to know of gfx942. */
#ifndef KFDRT_SHADERS_GPU_H
#define KFDRT_SHADERS_GPU_H

#include <stdbool.h>
#include <stdint.h>

#define GPU_KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define GPU_FUNCTION static inline __attribute__((always_inline))
#define GPU_UNROLL _Pragma("unroll")

/* The address spaces of ordinary memory, and of memory that nothing writes
 * while the kernel runs. */
#define GPU_GLOBAL __attribute__((address_space(1)))
#define GPU_CONSTANT __attribute__((address_space(4)))

/* Up to 16 bytes in a lane's registers, the first in the low bits of x. */
typedef uint32_t gpu_data __attribute__((ext_vector_type(4)));

/* KFD puts every queue in unaligned mode: vector accesses take any address. */
typedef gpu_data gpu_any16 __attribute__((aligned(1), may_alias));
typedef uint32_t gpu_any8
	__attribute__((ext_vector_type(2), aligned(1), may_alias));
typedef uint32_t gpu_any4 __attribute__((aligned(1), may_alias));
typedef uint16_t gpu_any2 __attribute__((aligned(1), may_alias));

GPU_FUNCTION uint32_t gpu_group(void)
{
	return __builtin_amdgcn_workgroup_id_x();
}

GPU_FUNCTION uint32_t gpu_item(void)
{
	return __builtin_amdgcn_workitem_id_x();
}

/*
 * This lane's number in its wave. The compiler takes each call for a new value,
 * so it keeps nothing derived from one in registers around a whole loop.
 */
GPU_FUNCTION uint32_t gpu_lane(void)
{
	uint32_t lane = gpu_item() % 64;

	__asm__ volatile("" : "+v"(lane));
	__builtin_assume(lane < 64);
	return lane;
}

/* An uninitialised value, which costs no instruction. */
GPU_FUNCTION gpu_data gpu_unset(void)
{
	gpu_data data;

	__asm__ volatile("" : "=v"(data));
	return data;
}

/* Force a @value that all lanes share to be computed here, and in scalar
 * registers. */
GPU_FUNCTION uint64_t gpu_scalar(uint64_t value)
{
	__asm__ volatile("" : "+s"(value));
	return value;
}

GPU_FUNCTION uint64_t gpu_join(uint32_t low, uint32_t high)
{
	return __builtin_bit_cast(uint64_t, ((gpu_any8){ low, high }));
}

/* Say that all lanes hold the same @value, so that it may be a scalar. */
GPU_FUNCTION uint32_t gpu_uniform(uint32_t value)
{
	return __builtin_amdgcn_readfirstlane(value);
}

/* Return: the @value of lane @lane. All lanes have to call this and the next
 * two together. */
GPU_FUNCTION uint32_t gpu_shuffle(uint32_t value, uint32_t lane)
{
	return __builtin_amdgcn_ds_bpermute(lane * 4, value);
}

GPU_FUNCTION uint32_t gpu_count(bool vote)
{
	return __builtin_popcountll(__builtin_amdgcn_ballot_w64(vote));
}

GPU_FUNCTION bool gpu_any(bool vote)
{
	return __builtin_amdgcn_ballot_w64(vote) != 0;
}

GPU_FUNCTION uint32_t gpu_top_bit(uint32_t value)
{
	return 0x80000000u >> __builtin_clz(value);
}

GPU_FUNCTION uint64_t gpu_multiply_high(uint64_t a, uint64_t b)
{
	return (unsigned __int128)a * b >> 64;
}

/* @size is a constant: 1, 2, 4, 8 or 16. @address has any alignment. */
GPU_FUNCTION gpu_data gpu_load(uint64_t address, uint32_t size)
{
	gpu_data data = 0;

	if (size == 16)
		data = *(const GPU_GLOBAL gpu_any16 *)address;
	else if (size == 8)
		data.xy = *(const GPU_GLOBAL gpu_any8 *)address;
	else if (size == 4)
		data.x = *(const GPU_GLOBAL gpu_any4 *)address;
	else if (size == 2)
		data.x = *(const GPU_GLOBAL gpu_any2 *)address;
	else
		data.x = *(const GPU_GLOBAL uint8_t *)address;
	return data;
}

/* Load 16 bytes at each of @count @offsets from @base, all in flight at once.
 * The offsets are multiples of 16. */
GPU_FUNCTION void gpu_load_units(gpu_data *data, uint64_t base,
				 const uint32_t *offsets, uint32_t count)
{
	GPU_UNROLL for (uint32_t i = 0; i < count; i++) data[i] =
		gpu_load(base + offsets[i], 16);
}

GPU_FUNCTION void gpu_store(uint64_t address, uint32_t size, gpu_data data)
{
	if (size == 16)
		*(GPU_GLOBAL gpu_any16 *)address = data;
	else if (size == 8)
		*(GPU_GLOBAL gpu_any8 *)address = data.xy;
	else if (size == 4)
		*(GPU_GLOBAL gpu_any4 *)address = data.x;
	else if (size == 2)
		*(GPU_GLOBAL gpu_any2 *)address = data.x;
	else
		*(GPU_GLOBAL uint8_t *)address = data.x;
}

/*
 * Loads and stores share one counter. Without this between conditional loads
 * and conditional stores, each store would wait for the one before.
 */
GPU_FUNCTION void gpu_await_loads(void)
{
	__builtin_amdgcn_s_waitcnt(0x0f70); /* vmcnt(0) alone */
}

/* Load an aligned word of 4 or 8 bytes, bypassing every cache that the host
 * cannot see. */
GPU_FUNCTION uint64_t gpu_system_load(uint64_t address, uint32_t size)
{
	if (size == 4)
		return __atomic_load_n((GPU_GLOBAL uint32_t *)address,
				       __ATOMIC_RELAXED);
	return __atomic_load_n((GPU_GLOBAL uint64_t *)address,
			       __ATOMIC_RELAXED);
}

/* Later loads see all that was released before what earlier loads saw. */
GPU_FUNCTION void gpu_system_acquire(void)
{
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "");
}

GPU_FUNCTION void gpu_system_release(void)
{
	/* clang 19 may drop the wait that the fence's write-back needs. */
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
	__asm__ volatile("s_waitcnt vmcnt(0)" ::: "memory");
}

GPU_FUNCTION void gpu_system_store(uint64_t address, uint32_t size,
				   uint64_t value)
{
	gpu_system_release();
	if (size == 4)
		__atomic_store_n((GPU_GLOBAL uint32_t *)address,
				 (uint32_t)value, __ATOMIC_RELAXED);
	else
		__atomic_store_n((GPU_GLOBAL uint64_t *)address, value,
				 __ATOMIC_RELAXED);
}

GPU_FUNCTION void gpu_system_add(uint64_t address, uint32_t size,
				 uint64_t value)
{
	gpu_system_release();
	if (size == 4)
		__atomic_fetch_add((GPU_GLOBAL uint32_t *)address,
				   (uint32_t)value, __ATOMIC_RELAXED);
	else
		__atomic_fetch_add((GPU_GLOBAL uint64_t *)address, value,
				   __ATOMIC_RELAXED);
}

/* A release by any lane after this covers what all lanes have stored before. */
GPU_FUNCTION void gpu_converge(void)
{
	__builtin_amdgcn_wave_barrier();
}

/* The constant clock, which timestamps go by too. */
GPU_FUNCTION uint64_t gpu_clock(void)
{
	return __builtin_amdgcn_s_memrealtime();
}

GPU_FUNCTION void gpu_pause(void)
{
	__builtin_amdgcn_s_sleep(8); /* about 512 clocks */
}

#endif
