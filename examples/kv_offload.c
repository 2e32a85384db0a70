/*
 * KV-cache offload: move a request's blocks of every layer to a registered host
 * pool in one batch, and later bring them back to other blocks.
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

static char *in_pool(size_t layer, size_t i)
{
	return pool + (i * 101 % POOL_BLOCKS * LAYERS + layer) * BLOCK_BYTES;
}

static uint32_t content(size_t layer, size_t i)
{
	return (uint32_t)(layer << 16 | i);
}

static void swap(kfdrt_stream *stream, int out)
{
	static struct kfdrt_copy copies[LAYERS * REQUEST_BLOCKS];
	size_t count = 0;

	for (size_t layer = 0; layer < LAYERS; layer++) {
		for (size_t i = 0; i < REQUEST_BLOCKS; i++) {
			char *device = in_layer(layer, out ? first_block(i)
							   : second_block(i));
			char *host = in_pool(layer, i);

			copies[count++] =
				(struct kfdrt_copy){ .dst = out ? host : device,
						     .src = out ? device : host,
						     .size = BLOCK_BYTES };
		}
	}
	check(kfdrt_copy_batch(stream, copies, count, 0, NULL));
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
