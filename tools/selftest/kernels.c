/* The self-test's own gfx942 kernels. Workgroups are one wave. */
#include <gpu.h>

#include "kernels.h"

/* s_getreg operand: bits 3:0 of hardware register 20, XCC_ID. */
#define XCC_ID (20 | 0 << 6 | (4 - 1) << 11)

GPU_FUNCTION uint32_t lane_index(void)
{
	return gpu_group() * KERNEL_LANES + gpu_item();
}

GPU_KERNEL locate(GPU_GLOBAL uint32_t *places)
{
	places[gpu_group()] = LOCATE_MARK | __builtin_amdgcn_s_getreg(XCC_ID);
}

/* Each workgroup reads what its neighbour, on another XCC, wrote last. */
GPU_KERNEL rotate(GPU_GLOBAL uint32_t *dst, const GPU_GLOBAL uint32_t *src)
{
	uint32_t i = lane_index();

	dst[i] = src[(i + KERNEL_LANES) % ROTATE_WORDS] + 1;
}

GPU_KERNEL unaligned(uint64_t dst, uint64_t src)
{
	uint32_t i = lane_index();

	gpu_store(dst + i * UNALIGNED_DST_STEP, 16,
		  gpu_load(src + i * UNALIGNED_SRC_STEP, 16));
}

/* Volatile, and indexed by its own data: the array cannot live in registers. */
GPU_KERNEL spill(GPU_GLOBAL uint32_t *dst, const GPU_GLOBAL uint32_t *src)
{
	volatile uint32_t words[SPILL_WORDS];
	uint32_t i = lane_index();
	uint32_t first = src[i];

	for (uint32_t k = 0; k < SPILL_WORDS; k++)
		words[k] = first + k * i;
	dst[i] = words[first % SPILL_WORDS];
}

GPU_KERNEL hold(uint64_t gate)
{
	while (!gpu_system_load(gate, 4))
		gpu_pause();
}

/* The benchmark launches this as a typical HIP kernel. */
GPU_KERNEL scale(GPU_GLOBAL float *dst, const GPU_GLOBAL float *src,
		 float factor, uint32_t count)
{
	uint32_t i =
		gpu_group() * __builtin_amdgcn_workgroup_size_x() + gpu_item();

	if (i < count)
		dst[i] = src[i] * factor;
}

GPU_KERNEL pass_trap(GPU_GLOBAL uint32_t *word)
{
	__builtin_debugtrap();
	*word = 1;
}

GPU_KERNEL abort_wave(void)
{
	__builtin_trap();
}
