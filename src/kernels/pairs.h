/*
 * The builder of a table for copies that are nearly all of one size. Each of
 * those takes a pair of 32-bit offsets. The few others follow the pairs, in a
 * table as kernels/table.h makes it, and what is said there holds here too.
 */
#ifndef KFDRT_KERNELS_PAIRS_H
#define KFDRT_KERNELS_PAIRS_H

#include <stdbool.h>

#include "kernels/table.h"

/* At most one copy in so many may be other than a pair. */
#define KFDRT_PAIRS_PER_OTHER 8

struct kfdrt_pairs {
	struct kfdrt_blit_pair *first, *next;
	uint64_t size; /* of a pair's copy; 0 if there is no table any more */
	uint64_t dst, src; /* the addresses that offsets count from */
	uint64_t misfit; /* the bits of a difference that an offset cannot hold
			  */
	uint64_t shift;
	struct kfdrt_table others;
};

/** Bytes for a table of up to @capacity copies. */
static inline size_t kfdrt_pairs_bytes(size_t capacity)
{
	return capacity * sizeof(struct kfdrt_blit_pair) +
	       kfdrt_table_bytes(capacity / KFDRT_PAIRS_PER_OTHER);
}

/**
 * Start a table in @memory for copies like the one from @src to @dst, whose
 * @size is from 1 to KFDRT_PAIR_MAX_BYTES. Their addresses are expected to
 * agree with its own in the bits below the lowest that is set in @spread. The
 * more bits that is, the further they may lie from it: from 2 GiB up to 256
 * GiB.
 */
void kfdrt_pairs_begin(struct kfdrt_pairs *pairs, void *memory, size_t capacity,
		       uint64_t dst, uint64_t src, uint64_t size,
		       uint64_t spread);

/* This is the slow path of kfdrt_pairs_add(), for a copy that is not a pair. */
void kfdrt_pairs_add_other(struct kfdrt_pairs *pairs, uint64_t dst,
			   uint64_t src, uint64_t size);

/**
 * Add a copy that is not empty. If too many are other than pairs, the table is
 * given up: @pairs->size becomes 0, and further copies are ignored. So they are
 * by a builder that is all zeros.
 */
static inline __attribute__((always_inline)) void
kfdrt_pairs_add(struct kfdrt_pairs *pairs, uint64_t dst, uint64_t src,
		uint64_t size)
{
	if (!pairs->size)
		return;

	uint64_t to = dst - pairs->dst, from = src - pairs->src;

	if (__builtin_expect(
		    size == pairs->size && !((to | from) & pairs->misfit), 1))
		*pairs->next++ = (struct kfdrt_blit_pair){
			(uint32_t)(to >> pairs->shift),
			(uint32_t)(from >> pairs->shift)
		};
	else
		kfdrt_pairs_add_other(pairs, dst, src, size);
}

/** As kfdrt_table_finish(), for a table that has a copy and was not given up.
 */
size_t kfdrt_pairs_finish(const struct kfdrt_pairs *pairs, uint64_t address,
			  struct kfdrt_blit *blit);

#endif
