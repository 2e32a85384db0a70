/*
 * A kernel that sends its results to the host while it goes on computing. Each
 * workgroup has two tiles of device memory: it fills one while an SDMA engine
 * copies the other out. The host does nothing between the launch and its wait.
 *
 * Build it with `clang -x hip`, and link -lamdhip64 and -lkfdrt.
 */
#include "check.h"

#include <kfdrt/hip.h>
#include <kfdrt_sdma.h>

constexpr unsigned groups = 8, threads = 256, steps = 6;
constexpr unsigned tile_words = 1024, words = groups * steps * tile_words;

struct tile {
	unsigned words[tile_words];
};

__host__ __device__ static unsigned result(unsigned index)
{
	return index * index + 1;
}

__global__ void produce(kfdrt_sdma_ring *ring, tile *tiles, tile *output)
{
	/* The tickets of the copies from the tile to fill next, and the other.
	 */
	int64_t older = 0, newer = 0;

	for (unsigned step = 0; step < steps; step++) {
		unsigned number = blockIdx.x * steps + step;
		tile *mine = &tiles[2 * blockIdx.x + step % 2];

		if (threadIdx.x == 0)
			kfdrt_sdma_wait(ring, older);
		__syncthreads();
		for (unsigned i = threadIdx.x; i < tile_words; i += threads)
			mine->words[i] = result(number * tile_words + i);
		__syncthreads();
		older = newer;
		if (threadIdx.x == 0)
			newer = kfdrt_sdma_copy(ring, &output[number], mine,
						sizeof(tile));
	}
	/* With this, a wait for the kernel covers its copies too. */
	if (threadIdx.x == 0)
		kfdrt_sdma_wait(ring, newer);
}

static void check_hip(hipError_t error)
{
	if (error == hipSuccess)
		return;
	fprintf(stderr, "%s\n", kfdrt_hip_last_error());
	exit(EXIT_FAILURE);
}

int main()
{
	kfdrt_sdma_queue *queue;
	kfdrt_sdma_ring *ring;
	tile *tiles, *output;
	kfdrt_device *gpu;
	unsigned wrong = 0;

	/* HIP and the native API number the GPUs alike, and share memory. */
	check(kfdrt_open(0, &gpu));
	check(kfdrt_sdma_queue_create(gpu, KFDRT_HOST, 0, &queue, &ring));
	check_hip(hipMalloc(&tiles, sizeof(tile) * 2 * groups));
	check_hip(hipHostMalloc(&output, sizeof(tile) * groups * steps));

	produce<<<groups, threads>>>(ring, tiles, output);
	check_hip(hipDeviceSynchronize());

	for (unsigned i = 0; i < words; i++)
		wrong += output[i / tile_words].words[i % tile_words] !=
			 result(i);
	printf("%u tiles, %u wrong words\n", groups * steps, wrong);
	check_hip(hipHostFree(output));
	check_hip(hipFree(tiles));
	kfdrt_sdma_queue_destroy(queue);
	kfdrt_close(gpu);
	return wrong != 0;
}
