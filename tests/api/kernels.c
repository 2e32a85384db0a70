/* The kernels that the suites launch. */
#include <gpu.h>

#include "trap_kinds.h"

GPU_FUNCTION uint32_t global_index(void)
{
	return gpu_group() * __builtin_amdgcn_workgroup_size_x() + gpu_item();
}

/* Runs until the host sets the flag. */
GPU_KERNEL stall(GPU_GLOBAL uint32_t *flag)
{
	while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
		__builtin_amdgcn_s_sleep(127);
}

GPU_KERNEL add(GPU_GLOBAL uint8_t *bytes, uint32_t count, uint32_t amount)
{
	if (global_index() < count)
		bytes[global_index()] += amount;
}

/* Unlike additions, two of these give another result in the wrong order. */
GPU_KERNEL mix(GPU_GLOBAL uint8_t *bytes, uint32_t count, uint32_t amount)
{
	if (global_index() < count)
		bytes[global_index()] = bytes[global_index()] * 5 + amount;
}

GPU_KERNEL reverse(GPU_GLOBAL uint32_t *words)
{
	static __attribute__((address_space(3),
			      loader_uninitialized)) uint32_t shared[256];

	shared[gpu_item()] = words[gpu_item()];
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
	words[gpu_item()] = shared[255 - gpu_item()];
}

/* The first words of the hidden arguments: block counts and group sizes. */
GPU_KERNEL shape(GPU_GLOBAL uint32_t *out)
{
	const GPU_CONSTANT uint32_t *hidden =
		__builtin_amdgcn_implicitarg_ptr();

	for (int i = 0; i < 3; i++)
		out[i] = hidden[i];
	out[3] = __builtin_amdgcn_workgroup_size_x();
	out[4] = __builtin_amdgcn_workgroup_size_y();
	out[5] = __builtin_amdgcn_workgroup_size_z();
}

GPU_FUNCTION uint32_t sum_of_multiples(volatile uint32_t *array, uint32_t count)
{
	uint32_t sum = 0;

	for (uint32_t i = 0; i < count; i++)
		array[i] = i * gpu_item();
	for (uint32_t i = 0; i < count; i++)
		sum += array[i];
	return sum;
}

GPU_KERNEL small_stack(GPU_GLOBAL uint32_t *out, uint32_t count)
{
	volatile uint32_t array[20];

	out[global_index()] = sum_of_multiples(array, count);
}

GPU_KERNEL large_stack(GPU_GLOBAL uint32_t *out, uint32_t count)
{
	volatile uint32_t array[300];

	out[global_index()] = sum_of_multiples(array, count);
}

GPU_KERNEL huge_stack(GPU_GLOBAL uint32_t *out, uint32_t count)
{
	volatile uint32_t array[2048];

	out[global_index()] = sum_of_multiples(array, count);
}

__attribute__((visibility("protected"))) GPU_GLOBAL uint32_t counter = 41;
__attribute__((visibility("protected"))) GPU_GLOBAL uint64_t primes[3] = { 2, 3,
									   5 };

GPU_KERNEL count(void)
{
	counter++;
}

/* A debug trap with the flag of a division by zero up, if @flag. Return:
 * TRAP_PASSED if it keeps SCC, which the handler changes. */
GPU_FUNCTION uint32_t debug_trap(uint32_t flag, uint32_t enable)
{
	uint32_t set, clear;

	__asm__ volatile("s_setreg_b32 hwreg(HW_REG_MODE, 14, 1), %3\n"
			 "s_nop 2\n"
			 "s_setreg_b32 hwreg(HW_REG_TRAPSTS, 2, 1), %2\n"
			 "s_nop 2\n"
			 "s_cmp_eq_u32 0, 0\n"
			 "s_trap 3\n"
			 "s_cselect_b32 %0, 3, 0\n"
			 "s_cmp_eq_u32 0, 1\n"
			 "s_trap 3\n"
			 "s_cselect_b32 %1, 0, 4"
			 : "=s"(set), "=s"(clear)
			 : "s"(flag), "s"(enable)
			 : "scc");
	return set + clear;
}

GPU_KERNEL trap(GPU_GLOBAL uint32_t *words, uint32_t kind)
{
	uint32_t result = TRAP_PASSED;

	switch (kind) {
	case TRAP_DEBUG:
		result = debug_trap(0, 1);
		break;
	case TRAP_MASKED_MATH:
		result = debug_trap(1, 0);
		break;
	case TRAP_ENABLED_MATH:
		result = debug_trap(1, 1);
		break;
	case TRAP_ABORT:
		__builtin_trap();
	case TRAP_OTHER:
		__asm__ volatile("s_trap 5");
		break;
	case TRAP_ILLEGAL:
		__asm__ volatile(".long 0xbfff0000");
		break;
	case TRAP_APERTURE:
		result = gpu_system_load(0x0123456789abc000, 4);
		break;
	case TRAP_PAGE_FAULT:
		result = gpu_system_load(0x1000, 4);
		break;
	default:
		break;
	}
	words[global_index()] = result;
}
