/* shaders/gpu.h for an NVIDIA GPU, so that nvcc compiles the same shaders. */
#ifndef KFDRT_STANDIN_GPU_H
#define KFDRT_STANDIN_GPU_H

#include <stdint.h>

#define GPU_KERNEL __global__ void
#define GPU_FUNCTION static __device__ __forceinline__
#define GPU_UNROLL _Pragma("unroll")
#define GPU_GLOBAL
#define GPU_CONSTANT

#define ALL_LANES 0xffffffffu

typedef uint4 gpu_data;

GPU_FUNCTION uint32_t gpu_group(void)
{
	return blockIdx.x;
}

GPU_FUNCTION uint32_t gpu_item(void)
{
	return threadIdx.x;
}

GPU_FUNCTION uint32_t gpu_lane(void)
{
	return threadIdx.x % KFDRT_WAVE;
}

GPU_FUNCTION gpu_data gpu_unset(void)
{
	return make_uint4(0, 0, 0, 0);
}

GPU_FUNCTION uint64_t gpu_scalar(uint64_t value)
{
	return value;
}

GPU_FUNCTION uint64_t gpu_join(uint32_t low, uint32_t high)
{
	return (uint64_t)high << 32 | low;
}

GPU_FUNCTION uint32_t gpu_uniform(uint32_t value)
{
	return value;
}

GPU_FUNCTION uint32_t gpu_shuffle(uint32_t value, uint32_t lane)
{
	return __shfl_sync(ALL_LANES, value, lane);
}

GPU_FUNCTION uint32_t gpu_count(bool vote)
{
	return __popc(__ballot_sync(ALL_LANES, vote));
}

GPU_FUNCTION bool gpu_any(bool vote)
{
	return __any_sync(ALL_LANES, vote);
}

GPU_FUNCTION uint32_t gpu_top_bit(uint32_t value)
{
	return 0x80000000u >> __clz(value);
}

GPU_FUNCTION uint64_t gpu_multiply_high(uint64_t a, uint64_t b)
{
	return __umul64hi(a, b);
}

template <typename T> GPU_FUNCTION T &global(uint64_t address)
{
	return *(T *)address;
}

/*
 * This GPU has no unaligned accesses. Read the one or two aligned blocks that
 * hold the bytes, and shift.
 */
GPU_FUNCTION gpu_data gpu_load(uint64_t address, uint32_t size)
{
	uint32_t skip = address % 16;
	uint32_t bits = skip % 4 * 8;

	if (size == 1)
		return make_uint4(global<uint8_t>(address), 0, 0, 0);
	/* An aligned load needs no shift, and so is not waited for here. */
	if (!skip)
		return global<uint4>(address);

	uint4 a = global<uint4>(address - skip);
	uint4 b = gpu_unset();

	if (skip + size > 16)
		b = global<uint4>(address - skip + 16);
	if (skip & 8) {
		a = make_uint4(a.z, a.w, b.x, b.y);
		b = make_uint4(b.z, b.w, 0, 0);
	}
	if (skip & 4) {
		a = make_uint4(a.y, a.z, a.w, b.x);
		b.x = b.y;
	}
	return make_uint4(__funnelshift_r(a.x, a.y, bits),
			  __funnelshift_r(a.y, a.z, bits),
			  __funnelshift_r(a.z, a.w, bits),
			  __funnelshift_r(a.w, b.x, bits));
}

/* The shifts would make each load wait for the one before. */
GPU_FUNCTION void gpu_load_units(gpu_data *data, uint64_t base,
				 const uint32_t *offsets, uint32_t count)
{
	if (base % 16) {
		for (uint32_t i = 0; i < count; i++)
			data[i] = gpu_load(base + offsets[i], 16);
		return;
	}
	for (uint32_t i = 0; i < count; i++)
		data[i] = global<uint4>(base + offsets[i]);
}

/* Whole units are aligned in the destination. Only pieces may not be. */
GPU_FUNCTION void gpu_store(uint64_t address, uint32_t size, gpu_data data)
{
	if (size == 16) {
		global<uint4>(address) = data;
	} else if (address % size) {
		for (uint32_t i = 0; i < size; i++)
			global<uint8_t>(address + i) =
				gpu_join(data.x, data.y) >> i * 8;
	} else if (size == 8) {
		global<uint2>(address) = make_uint2(data.x, data.y);
	} else if (size == 4) {
		global<uint32_t>(address) = data.x;
	} else if (size == 2) {
		global<uint16_t>(address) = data.x;
	} else {
		global<uint8_t>(address) = data.x;
	}
}

GPU_FUNCTION void gpu_await_loads(void)
{
}

/* A volatile access is a relaxed one at system scope. */
GPU_FUNCTION uint64_t gpu_system_load(uint64_t address, uint32_t size)
{
	return size == 4 ? global<volatile uint32_t>(address)
			 : global<volatile uint64_t>(address);
}

GPU_FUNCTION void gpu_system_acquire(void)
{
	asm volatile("fence.acquire.sys;" ::: "memory");
}

GPU_FUNCTION void gpu_system_release(void)
{
	asm volatile("fence.release.sys;" ::: "memory");
}

GPU_FUNCTION void gpu_system_store(uint64_t address, uint32_t size,
				   uint64_t value)
{
	gpu_system_release();
	if (size == 4)
		global<volatile uint32_t>(address) = value;
	else
		global<volatile uint64_t>(address) = value;
}

GPU_FUNCTION void gpu_system_add(uint64_t address, uint32_t size,
				 uint64_t value)
{
	gpu_system_release();
	if (size == 4)
		atomicAdd_system((unsigned int *)address, value);
	else
		atomicAdd_system((unsigned long long *)address, value);
}

GPU_FUNCTION void gpu_converge(void)
{
	__syncwarp();
}

GPU_FUNCTION void gpu_pause(void)
{
	for (long long start = clock64(); clock64() - start < 512;)
		continue;
}

/* Nanoseconds. */
GPU_FUNCTION uint64_t gpu_clock(void)
{
	uint64_t now;

	asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
	return gpu_join(gpu_shuffle(now, 0), gpu_shuffle(now >> 32, 0));
}

#endif
