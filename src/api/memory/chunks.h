/*
 * The memory that work needs while it is pending: commands, kernargs, tables,
 * snapshots and staging buffers. It comes in chunks, from one bounded cache for
 * the process, so that a repeated load makes no system call and a peak is not
 * kept. Thread-safe.
 */
#ifndef KFDRT_API_MEMORY_CHUNKS_H
#define KFDRT_API_MEMORY_CHUNKS_H

#include "api/device/handle.h"
#include "api/memory/slab.h"

enum kfdrt_chunk_kind {
	CHUNK_HEAP, /* ordinary memory, which only the CPU reads */
	CHUNK_DEVICE,
	CHUNK_KERNARGS, /* pinned for every GPU, and uncached as ROCr's are */
	CHUNK_STAGING, /* pinned for every GPU */
	CHUNK_KINDS,
};

struct kfdrt_chunk {
	struct kfdrt_object object; /* used only once it is abandoned */
	uintptr_t base; /* aligned to 256 bytes, or on the heap to 8 */
	size_t size;
	/* These are for whoever has taken it. */
	struct kfdrt_chunk *next;
	uint64_t busy_until;

	enum kfdrt_chunk_kind kind;
	int gpu;
	struct kfdrt_block block;
	uint64_t cached_at;
	LIST_ENTRY(kfdrt_chunk) in_bucket;
	TAILQ_ENTRY(kfdrt_chunk) in_age;
};

/* Return: a chunk of at least @size bytes, or NULL with the cause set. */
struct kfdrt_chunk *kfdrt_chunk_take(enum kfdrt_chunk_kind kind,
				     struct kfdrt_gpu *gpu, size_t size);

/* Give back @chunks and all that follow it. Hold no lock. */
void kfdrt_chunks_give(struct kfdrt_chunk *chunks);

/* Keep @chunk, which a GPU may still touch, until the last close. */
void kfdrt_chunk_abandon(struct kfdrt_chunk *chunk);

/* Free the chunks that have been cached for a while, keeping a few MiB. With
 * @all, empty the cache. */
void kfdrt_chunks_trim(bool all);

#endif
