/* Kernels that start SDMA copies. */
#include <api/kfdrt_sdma.h>
#include <gpu.h>

#include "copy_order.h"

GPU_FUNCTION uint32_t global_index(void)
{
	return gpu_group() * __builtin_amdgcn_workgroup_size_x() + gpu_item();
}

/* Each work-item carries out one order. */
GPU_KERNEL obey(GPU_GLOBAL struct copy_order *orders, uint32_t wait)
{
	GPU_GLOBAL struct copy_order *order = &orders[global_index()];
	struct kfdrt_sdma_ring *ring = (struct kfdrt_sdma_ring *)order->ring;

	if (!ring)
		return;
	order->ticket = kfdrt_sdma_copy(ring, (void *)order->dst,
					(void *)order->src, order->size);
	if (wait)
		order->result = kfdrt_sdma_wait(ring, order->ticket);
}

GPU_KERNEL wait_all(struct kfdrt_sdma_ring *ring)
{
	kfdrt_sdma_wait_all(ring);
}

/*
 * In each round a work-item stores a word, has the engine copy it, and reads
 * the copy. Both words are in the caches by the second round.
 */
GPU_KERNEL relay(struct kfdrt_sdma_ring *ring, uint32_t *from, uint32_t *to,
		 GPU_GLOBAL uint32_t *sums, uint32_t rounds)
{
	uint32_t i = global_index(), sum = 0;

	for (uint32_t round = 1; round <= rounds; round++) {
		from[i] = i * round;
		kfdrt_sdma_wait(ring, kfdrt_sdma_copy(ring, &to[i], &from[i],
						      sizeof(*to)));
		sum += to[i];
	}
	sums[i] = sum;
}

/* Copy byte after byte without a wait, and count the calls that have
 * returned. */
GPU_KERNEL flood(struct kfdrt_sdma_ring *ring, uint8_t *to, const uint8_t *from,
		 uint32_t rounds, GPU_GLOBAL uint32_t *progress)
{
	for (uint32_t round = 0; round < rounds; round++) {
		uint32_t at = global_index() * rounds + round;

		kfdrt_sdma_copy(ring, &to[at], &from[at], 1);
		if (!global_index())
			__atomic_store_n(progress, round + 1, __ATOMIC_RELAXED);
	}
	kfdrt_sdma_wait_all(ring);
}
