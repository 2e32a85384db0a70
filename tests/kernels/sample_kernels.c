/* Kernels that use what a loader must provide. Compiled for the GPU. */
#include <gpu.h>

#define EXPORTED __attribute__((visibility("default")))

struct triple {
	uint32_t values[3];
};

EXPORTED uint32_t numbers[4] = { 10, 20, 30, 40 };
EXPORTED uint32_t zeros[5000];
EXPORTED uint32_t *exported_pointer = &numbers[2];

static uint32_t secret = 77;
EXPORTED uint32_t *local_pointer = &secret;

GPU_KERNEL follow(GPU_GLOBAL uint32_t *out)
{
	out[0] = *exported_pointer;
	out[1] = *local_pointer;
	out[2] = zeros[4999];
}

GPU_KERNEL echo(uint8_t small, GPU_GLOBAL uint32_t *out, uint16_t medium,
		struct triple large)
{
	out[0] = small;
	out[1] = medium;
	out[2] = large.values[2];
}

/* Copies its hidden arguments out, and so has all of them. */
GPU_KERNEL reveal(GPU_GLOBAL uint64_t *out, uint32_t words)
{
	const GPU_CONSTANT uint64_t *hidden =
		__builtin_amdgcn_implicitarg_ptr();

	for (uint32_t i = 0; i < words; i++)
		out[i] = hidden[i];
}

GPU_KERNEL hungry(GPU_GLOBAL uint32_t *out, uint32_t index)
{
	static volatile __attribute__((
		address_space(3), loader_uninitialized)) uint32_t shared[100];
	volatile uint32_t own[200];

	own[index] = shared[index];
	*out = own[index];
}

GPU_KERNEL nothing(void)
{
}
