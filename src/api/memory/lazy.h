/* Host memory that is mapped only while copies need it. Thread-safe. */
#ifndef KFDRT_API_MEMORY_LAZY_H
#define KFDRT_API_MEMORY_LAZY_H

#include "api/memory/region.h"

/* A lazy region is cut at the multiples of this power of two. A piece's number
 * is its address divided by it. */
uint64_t kfdrt_lazy_piece_bytes(const struct kfdrt_region *region);

/* How many pieces may be mapped at once; at least 1. */
size_t kfdrt_lazy_budget(const struct kfdrt_region *region);

/*
 * Map distinct pieces, at most the budget, on every open GPU and hold them: all
 * or none. Pieces that nobody holds make room, the longest unused first.
 * If others hold too many, callers wait their turn, in order of arrival. So
 * hold pieces only for work that can run at once.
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

/* Nothing holds a piece by now. NULL is ignored. */
void kfdrt_lazy_destroy(struct kfdrt_lazy *lazy);
uint64_t kfdrt_lazy_mapped_bytes(const struct kfdrt_lazy *lazy);

#endif
