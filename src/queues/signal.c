#include "queues/signal.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/lock.h"
#include "base/util.h"
#include "kfd/buffer.h"

#include <stdlib.h>

#define FIRST_BLOCK_SIGNALS 128
#define MAX_BLOCK_SIGNALS 65536

struct block {
	struct block *next;
	struct kfdrt_buffer *buffer;
};

static struct {
	pthread_mutex_t lock;
	struct block *blocks;
	struct kfdrt_signal **spare; /* with room for every signal */
	size_t spare_count, total;
} pool KFDRT_PER_PROCESS;

static int grow(struct kfdrt_gpu *gpu)
{
	size_t count = min_u64(max_u64(pool.total, FIRST_BLOCK_SIGNALS),
			       MAX_BLOCK_SIGNALS);
	struct kfdrt_signal **spare =
		realloc(pool.spare, (pool.total + count) * sizeof(void *));
	struct kfdrt_signal *signals;
	struct block *block;
	int error;

	if (!spare)
		return kfdrt_fail_memory();
	pool.spare = spare;
	block = malloc(sizeof(*block));
	if (!block)
		return kfdrt_fail_memory();
	error = kfdrt_buffer_create(gpu, count * sizeof(*signals),
				    BUFFER_UNCACHED | BUFFER_EVERY_GPU,
				    "signals", &block->buffer);
	if (error) {
		free(block);
		return error;
	}
	block->next = pool.blocks;
	pool.blocks = block;
	pool.total += count;
	signals = block->buffer->address;
	while (count--)
		spare[pool.spare_count++] = &signals[count];
	return 0;
}

int kfdrt_signal_take(struct kfdrt_gpu *gpu, int64_t value,
		      struct kfdrt_signal **signal)
{
	kfdrt_lock(&pool.lock, LOCK_SIGNALS);
	int error = pool.spare_count ? 0 : grow(gpu);

	if (!error) {
		*signal = pool.spare[--pool.spare_count];
		kfdrt_signal_reset(*signal, value);
	}
	kfdrt_unlock(&pool.lock);
	return error;
}

void kfdrt_signal_give(struct kfdrt_signal *signal)
{
	kfdrt_lock(&pool.lock, LOCK_SIGNALS);
	pool.spare[pool.spare_count++] = signal;
	kfdrt_unlock(&pool.lock);
}

void kfdrt_signals_close(void)
{
	while (pool.blocks) {
		struct block *block = pool.blocks;

		pool.blocks = block->next;
		kfdrt_buffer_destroy(block->buffer);
		free(block);
	}
	free(pool.spare);
	pool.spare = NULL;
	pool.spare_count = pool.total = 0;
}
