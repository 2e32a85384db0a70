#include "api/memory/chunks.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/fork.h"

#include <stdlib.h>

/*
 * The cache has a separate budget, or shelf, for each of heap, device and
 * pinned memory. Each has room for the table or packets of a million entries.
 */
#define SHELVES (CHUNK_KERNARGS + 1)
#define SHELF_BYTES (32 * MIB)
#define KEPT_BYTES (2 * MIB)
#define KEPT_NS (SECOND / 2)

#define SHARED_MAX_BYTES (16 * KIB)
#define BUCKETS 256

static struct {
	pthread_mutex_t lock;
	LIST_HEAD(, kfdrt_chunk) buckets[BUCKETS];
	struct shelf {
		TAILQ_HEAD(ages, kfdrt_chunk) chunks; /* the newest first */
		_Atomic uint64_t bytes;
	} shelves[SHELVES];
} cache KFDRT_PER_PROCESS;

static struct shelf *shelf_of(const struct kfdrt_chunk *chunk)
{
	return &cache.shelves[min_u64(chunk->kind, SHELVES - 1)];
}

/* Small sizes are powers of two, and large ones have four to each doubling. */
static size_t round_size(size_t size)
{
	if (size > SHARED_MAX_BYTES)
		return kfdrt_slab_block_bytes(size);
	return bit_u64(64 - __builtin_clzll(max_u64(size, SLAB_MIN_BLOCK) - 1));
}

static size_t bucket_of(enum kfdrt_chunk_kind kind, int gpu, size_t size)
{
	return (kfdrt_hash(size + (size_t)gpu * CHUNK_KINDS + kind) >> 32) %
	       BUCKETS;
}

static struct kfdrt_chunk *create(enum kfdrt_chunk_kind kind,
				  struct kfdrt_gpu *gpu, size_t size)
{
	static const uint32_t flags[] = {
		[CHUNK_DEVICE] = BO_INTERNAL | BUFFER_DEVICE,
		[CHUNK_KERNARGS] =
			BO_INTERNAL | BUFFER_EVERY_GPU | BUFFER_UNCACHED,
		[CHUNK_STAGING] = BO_INTERNAL | BUFFER_EVERY_GPU,
	};
	const char *purpose =
		kind == CHUNK_STAGING ? "staging" : "kernargs and tables";
	struct kfdrt_chunk *chunk =
		malloc(sizeof(*chunk) + (kind == CHUNK_HEAP ? size : 0));

	if (!chunk) {
		kfdrt_set_error("out of host memory for %zu bytes of work",
				size);
		return NULL;
	}
	*chunk = (struct kfdrt_chunk){ .base = (uintptr_t)(chunk + 1),
				       .size = size,
				       .kind = kind };
	if (kind == CHUNK_HEAP)
		return chunk;
	if (size <= SHARED_MAX_BYTES
		    ? kfdrt_slab_take(gpu, size, flags[kind], purpose,
				      &chunk->block)
		    : kfdrt_bo_create(gpu, size, 0, flags[kind], purpose,
				      &chunk->block.object)) {
		free(chunk);
		return NULL;
	}
	chunk->base = kfdrt_block_address(&chunk->block);
	chunk->gpu = gpu->index;
	return chunk;
}

static void uncache(struct kfdrt_chunk *chunk)
{
	struct shelf *shelf = shelf_of(chunk);

	LIST_REMOVE(chunk, in_bucket);
	TAILQ_REMOVE(&shelf->chunks, chunk, in_age);
	shelf->bytes -= chunk->size;
}

struct kfdrt_chunk *kfdrt_chunk_take(enum kfdrt_chunk_kind kind,
				     struct kfdrt_gpu *gpu, size_t size)
{
	int index = kind == CHUNK_HEAP ? 0 : gpu->index;
	struct kfdrt_chunk *chunk;

	size = round_size(size);
	kfdrt_lock(&cache.lock, LOCK_CHUNKS);
	LIST_FOREACH(chunk, &cache.buckets[bucket_of(kind, index, size)],
		     in_bucket)
		if (chunk->size == size && chunk->kind == kind &&
		    chunk->gpu == index)
			break;
	if (chunk)
		uncache(chunk);
	kfdrt_unlock(&cache.lock);
	if (!chunk)
		return create(kind, gpu, size);
	chunk->next = NULL;
	return chunk;
}

static void destroy(struct kfdrt_object *chunk)
{
	kfdrt_block_free(&((struct kfdrt_chunk *)chunk)->block);
	free(chunk);
}

void kfdrt_chunk_abandon(struct kfdrt_chunk *chunk)
{
	kfdrt_object_add(&chunk->object, destroy);
}

/* Free the oldest chunks, if they were cached by @time, down to @bytes. */
static void evict(struct shelf *shelf, uint64_t bytes, uint64_t time)
{
	while (shelf->bytes > bytes) {
		kfdrt_lock(&cache.lock, LOCK_CHUNKS);
		struct kfdrt_chunk *chunk = TAILQ_LAST(&shelf->chunks, ages);
		bool goes = chunk && chunk->cached_at <= time;

		if (goes)
			uncache(chunk);
		kfdrt_unlock(&cache.lock);
		if (!goes)
			return;
		destroy(&chunk->object);
	}
}

static void give(struct kfdrt_chunk *chunk)
{
	struct shelf *shelf = shelf_of(chunk);

	if (chunk->size > SHELF_BYTES) {
		destroy(&chunk->object);
		return;
	}
	chunk->cached_at = kfdrt_now();
	kfdrt_lock(&cache.lock, LOCK_CHUNKS);
	LIST_INSERT_HEAD(
		&cache.buckets[bucket_of(chunk->kind, chunk->gpu, chunk->size)],
		chunk, in_bucket);
	TAILQ_INSERT_HEAD(&shelf->chunks, chunk, in_age);
	shelf->bytes += chunk->size;
	kfdrt_unlock(&cache.lock);
	evict(shelf, SHELF_BYTES, UINT64_MAX);
}

void kfdrt_chunks_give(struct kfdrt_chunk *chunks)
{
	for (struct kfdrt_chunk *next; chunks; chunks = next) {
		next = chunks->next;
		give(chunks);
	}
}

void kfdrt_chunks_trim(bool all)
{
	for (int i = 0; i < SHELVES; i++) {
		if (all)
			evict(&cache.shelves[i], 0, UINT64_MAX);
		else if (unlikely(cache.shelves[i].bytes > KEPT_BYTES))
			evict(&cache.shelves[i], KEPT_BYTES,
			      kfdrt_now() - KEPT_NS);
	}
	if (all)
		kfdrt_slabs_trim();
}
