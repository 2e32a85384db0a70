#include "api/memory/slab.h"

#include "base/error.h"
#include "base/fork.h"

#include <stdlib.h>

#define SLAB_BYTES KFD_HUGE_PAGE
/* The library's own slabs are small, as a program's first call makes one. */
#define INTERNAL_SLAB_BYTES (128 * KIB)

/* The slabs of one GPU, kind of memory and block size. */
struct pool {
	struct kfdrt_gpu *gpu;
	uint32_t flags, block_bytes;
	LIST_HEAD(, kfdrt_slab) with_room;
	/* One empty slab is kept, so that a loop of allocating and freeing
	 * makes no ioctl. */
	struct kfdrt_slab *empty;
	struct pool *next;
};

struct kfdrt_slab {
	struct pool *pool;
	struct kfdrt_bo *object;
	uint32_t blocks, used;
	/* Where the next search starts. It cycles, so a freed block is reused
	 * as late as possible. */
	uint32_t cursor;
	LIST_ENTRY(kfdrt_slab) link;
	uint64_t vacant[];
};

static pthread_mutex_t lock KFDRT_PER_PROCESS;
static struct pool *pools KFDRT_PER_PROCESS;

uint64_t kfdrt_slab_block_bytes(uint64_t size)
{
	if (size <= KFDRT_PAGE)
		return align_up(size, SLAB_MIN_BLOCK);
	/* Four sizes to each doubling waste at most a fifth. */
	return align_up(size,
			max_u64(bit_u64(63 - __builtin_clzll(size - 1)) / 4,
				KFDRT_PAGE));
}

static struct pool *find_pool(struct kfdrt_gpu *gpu, uint32_t block_bytes,
			      uint32_t flags)
{
	struct pool *pool;

	for (pool = pools; pool; pool = pool->next)
		if (pool->block_bytes == block_bytes && pool->gpu == gpu &&
		    pool->flags == flags)
			return pool;
	pool = malloc(sizeof(*pool));
	if (pool) {
		*pool = (struct pool){ .gpu = gpu,
				       .flags = flags,
				       .block_bytes = block_bytes,
				       .next = pools };
		pools = pool;
	}
	return pool;
}

static int create_slab(struct pool *pool, const char *purpose,
		       struct kfdrt_slab **result)
{
	uint32_t bytes =
		pool->flags & BO_INTERNAL ? INTERNAL_SLAB_BYTES : SLAB_BYTES;
	uint32_t blocks = bytes / pool->block_bytes;
	size_t words = divide_up(blocks, 64);
	struct kfdrt_slab *slab =
		calloc(1, sizeof(*slab) + words * sizeof(uint64_t));
	int error;

	if (!slab)
		return kfdrt_fail_memory();
	error = kfdrt_bo_create(pool->gpu, bytes, 0, pool->flags, purpose,
				&slab->object);
	if (error) {
		free(slab);
		return error;
	}
	slab->pool = pool;
	slab->blocks = blocks;
	for (size_t i = 0; i < words; i++)
		slab->vacant[i] =
			UINT64_MAX >> (64 - min_u64(blocks - 64 * i, 64));
	*result = slab;
	return 0;
}

static void destroy_slab(struct kfdrt_slab *slab)
{
	kfdrt_bo_destroy(slab->object);
	free(slab);
}

static uint32_t take_block(struct kfdrt_slab *slab)
{
	uint32_t word = slab->cursor / 64;
	uint64_t bits = slab->vacant[word] & UINT64_MAX << slab->cursor % 64;
	uint32_t block;

	while (!bits) {
		word = 64 * (word + 1) < slab->blocks ? word + 1 : 0;
		bits = slab->vacant[word];
	}
	block = 64 * word + __builtin_ctzll(bits);
	slab->vacant[word] &= ~bit_u64(block % 64);
	slab->cursor = block + 1 < slab->blocks ? block + 1 : 0;
	return block;
}

static int take_locked(struct pool *pool, const char *purpose,
		       struct kfdrt_block *block)
{
	struct kfdrt_slab *slab = LIST_FIRST(&pool->with_room);

	if (!slab) {
		int error = 0;

		slab = pool->empty;
		pool->empty = NULL;
		if (!slab)
			error = create_slab(pool, purpose, &slab);
		if (error)
			return error;
		LIST_INSERT_HEAD(&pool->with_room, slab, link);
	}
	*block = (struct kfdrt_block){ slab->object, slab,
				       take_block(slab) * pool->block_bytes };
	if (++slab->used == slab->blocks)
		LIST_REMOVE(slab, link);
	return 0;
}

int kfdrt_slab_take(struct kfdrt_gpu *gpu, uint32_t block_bytes, uint32_t flags,
		    const char *purpose, struct kfdrt_block *block)
{
	kfdrt_gpus_lock_shared();
	kfdrt_lock(&lock, LOCK_SLABS);
	struct pool *pool = find_pool(gpu, block_bytes, flags);
	int error =
		pool ? take_locked(pool, purpose, block) : kfdrt_fail_memory();

	kfdrt_unlock(&lock);
	kfdrt_gpus_unlock();
	return error;
}

static void give_block(struct kfdrt_slab *slab, uint32_t block)
{
	struct pool *pool = slab->pool;
	struct kfdrt_slab *surplus = NULL;

	kfdrt_lock(&lock, LOCK_SLABS);
	slab->vacant[block / 64] |= bit_u64(block % 64);
	if (slab->used-- == slab->blocks)
		LIST_INSERT_HEAD(&pool->with_room, slab, link);
	if (!slab->used) {
		LIST_REMOVE(slab, link);
		surplus = pool->empty;
		pool->empty = slab;
	}
	kfdrt_unlock(&lock);
	if (surplus)
		destroy_slab(surplus);
}

void kfdrt_block_free(const struct kfdrt_block *block)
{
	if (block->slab)
		give_block(block->slab,
			   block->offset / block->slab->pool->block_bytes);
	else
		kfdrt_bo_destroy(block->object);
}

void kfdrt_slabs_trim(void)
{
	kfdrt_lock(&lock, LOCK_SLABS);
	for (struct pool *pool = pools; pool; pool = pool->next) {
		struct kfdrt_slab *empty = pool->empty;

		pool->empty = NULL;
		kfdrt_unlock(&lock);
		if (empty)
			destroy_slab(empty);
		kfdrt_lock(&lock, LOCK_SLABS);
	}
	kfdrt_unlock(&lock);
}

void kfdrt_slabs_close(void)
{
	while (pools) {
		struct pool *pool = pools;

		pools = pool->next;
		free(pool);
	}
}
