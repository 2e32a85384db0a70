/*
 * KV-cache offload: move a request's blocks of every layer to a registered host
 * pool in one block copy, and later bring them back to other blocks.
 */
#include "check.h"

#define LAYERS 32
#define BLOCK_BYTES 4096
#define DEVICE_BLOCKS 128
#define POOL_BLOCKS 512
#define REQUEST_BLOCKS 48

#define LAYER_BYTES ((size_t)DEVICE_BLOCKS * BLOCK_BYTES)
#define POOL_BYTES ((size_t)POOL_BLOCKS * LAYERS * BLOCK_BYTES)

static void *layers[LAYERS];
static char *pool;

/* Block tables, scattered as an allocator would leave them. */
static size_t first_block(size_t i)
{
	return i * 37 % DEVICE_BLOCKS;
}

static size_t second_block(size_t i)
{
	return (i * 59 + 7) % DEVICE_BLOCKS;
}

static char *in_layer(size_t layer, size_t block)
{
	return (char *)layers[layer] + block * BLOCK_BYTES;
}

static uint32_t content(size_t layer, size_t i)
{
	return (uint32_t)(layer << 16 | i);
}

/* Each layer is an allocation of its own. A block of the pool has all layers.
 */
static void swap(kfdrt_stream *stream, int out)
{
	const size_t pool_stride = (size_t)LAYERS * BLOCK_BYTES;
	uint32_t on_device[REQUEST_BLOCKS], in_pool[REQUEST_BLOCKS];
	struct kfdrt_layer ends[LAYERS];
	struct kfdrt_blocks blocks = {
		.layers = ends,
		.layer_count = LAYERS,
		.block_size = BLOCK_BYTES,
		.dst_blocks = out ? POOL_BLOCKS : DEVICE_BLOCKS,
		.src_blocks = out ? DEVICE_BLOCKS : POOL_BLOCKS,
		.dst_numbers = out ? in_pool : on_device,
		.src_numbers = out ? on_device : in_pool,
		.count = REQUEST_BLOCKS,
		.number_size = sizeof(uint32_t),
	};

	for (size_t i = 0; i < REQUEST_BLOCKS; i++) {
		on_device[i] = out ? first_block(i) : second_block(i);
		in_pool[i] = i * 101 % POOL_BLOCKS;
	}
	for (size_t layer = 0; layer < LAYERS; layer++) {
		char *host = pool + layer * BLOCK_BYTES;

		ends[layer] = (struct kfdrt_layer){
			.dst = out ? host : layers[layer],
			.src = out ? layers[layer] : host,
			.dst_stride = out ? pool_stride : BLOCK_BYTES,
			.src_stride = out ? BLOCK_BYTES : pool_stride,
		};
	}
	check(kfdrt_copy_blocks(stream, &blocks, 0, NULL));
}

static size_t count_wrong_words(kfdrt_stream *stream, size_t layer)
{
	static uint32_t words[DEVICE_BLOCKS][BLOCK_BYTES / sizeof(uint32_t)];
	size_t wrong = 0;

	check(kfdrt_copy(stream, words, layers[layer], LAYER_BYTES, 0));
	check(kfdrt_stream_wait(stream, KFDRT_FOREVER));
	for (size_t i = 0; i < REQUEST_BLOCKS; i++)
		for (size_t word = 0; word < BLOCK_BYTES / sizeof(uint32_t);
		     word++)
			wrong += words[second_block(i)][word] !=
				 content(layer, i);
	return wrong;
}

int main(void)
{
	kfdrt_stream *stream;
	kfdrt_device *gpu;
	size_t wrong = 0;

	check(kfdrt_open(0, &gpu));
	check(kfdrt_stream_create(gpu, 0, &stream));
	pool = checked_malloc(POOL_BYTES);
	check(kfdrt_register(pool, POOL_BYTES, NULL, 0));
	for (size_t layer = 0; layer < LAYERS; layer++) {
		check(kfdrt_alloc_device(gpu, LAYER_BYTES, 0, &layers[layer]));
		for (size_t i = 0; i < REQUEST_BLOCKS; i++)
			check(kfdrt_fill(stream,
					 in_layer(layer, first_block(i)),
					 content(layer, i), sizeof(uint32_t),
					 BLOCK_BYTES, 0));
	}

	swap(stream, 1);
	/* Other requests take the blocks. */
	for (size_t layer = 0; layer < LAYERS; layer++)
		check(kfdrt_fill(stream, layers[layer], 0xff, 1, LAYER_BYTES,
				 0));
	swap(stream, 0);

	for (size_t layer = 0; layer < LAYERS; layer++)
		wrong += count_wrong_words(stream, layer);
	printf("%d blocks out and back, %zu wrong words\n",
	       LAYERS * REQUEST_BLOCKS, wrong);
	kfdrt_close(gpu);
	free(pool);
	return wrong != 0;
}
