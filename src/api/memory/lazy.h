/* Lazy registrations: host memory that is mapped on the GPUs only while copies
 * need it. Thread-safe. */
#ifndef KFDRT_API_MEMORY_LAZY_H
#define KFDRT_API_MEMORY_LAZY_H

#include "api/memory/region.h"

/* The size of the region's pieces, a power of two. The region is cut at its
 * multiples, and a piece's number is its address divided by it. */
uint64_t kfdrt_lazy_piece_bytes(const struct kfdrt_region *region);

/* How many pieces may be mapped at once; at least 1. */
size_t kfdrt_lazy_budget(const struct kfdrt_region *region);

/*
 * Map @count distinct pieces on every open GPU, and hold them until
 * kfdrt_lazy_release(). This takes all or none, and @count is at most the
 * budget.
 *
 * Pieces that nobody holds are unmapped to make room, the least recently used
 * first. If other callers hold too many, this waits for its turn, in order of
 * arrival. So hold pieces only for work that can run at once.
 */
int kfdrt_lazy_acquire(const struct kfdrt_region *region,
		       const uint64_t *pieces, size_t count);
void kfdrt_lazy_release(const struct kfdrt_region *region,
			const uint64_t *pieces, size_t count);

/* The rest is for this folder. */

struct kfdrt_lazy;

/* @piece_bytes is a power of two, and @flags are those of pieces.h. */
int kfdrt_lazy_create(uint64_t piece_bytes, size_t budget, uint32_t flags,
		      struct kfdrt_lazy **lazy);

/* Unmap and free it. No piece may be held any more. NULL is ignored. */
void kfdrt_lazy_destroy(struct kfdrt_lazy *lazy);
uint64_t kfdrt_lazy_mapped_bytes(const struct kfdrt_lazy *lazy);

#endif
