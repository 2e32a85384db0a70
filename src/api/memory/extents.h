/*
 * The bookkeeping of a memory pool. The pool holds segments of device memory.
 * Each segment is cut into extents, which are either lent to the user or
 * vacant.
 *
 * A vacant extent is in one free list. Each stream has a list of the extents
 * that were freed on it. That stream may reuse them at once, and others may
 * once it has reached their ticks. The idle list has those that any stream may
 * reuse. Neighbours merge only within a list, so that a pending free never
 * holds up idle memory.
 *
 * An operation on one extent takes time logarithmic in the length of its list.
 * Callers serialise all of these.
 */
#ifndef KFDRT_API_MEMORY_EXTENTS_H
#define KFDRT_API_MEMORY_EXTENTS_H

#include "api/memory/allocation.h"

#define FREE_LIST_BUCKET_BITS 6

struct kfdrt_extent {
	uint64_t start, size;
	struct kfdrt_segment *segment;
	struct kfdrt_extent *below, *above; /* its neighbours there */
	/* The list that it is in or will go back to, and its tick there. */
	struct kfdrt_free_list *list;
	uint64_t tick;
	bool vacant;
	/* The stream that it was last lent to. */
	struct kfdrt_timeline *borrower;
	/* The allocation at its start, or NULL. A vacant extent keeps the last
	 * one, hidden, as the next request is likely to be the same. */
	struct kfdrt_allocation *allocation;
	struct kfdrt_extent *children[2];
	TAILQ_ENTRY(kfdrt_extent) link;
};

struct kfdrt_segment {
	struct kfdrt_extent first;
	struct kfdrt_heap *heap;
	struct kfdrt_allocation *backing;
	uint64_t size;
	LIST_ENTRY(kfdrt_segment) link;
};

struct kfdrt_free_list {
	struct kfdrt_timeline *timeline; /* NULL for the idle list */
	struct kfdrt_extent *tree; /* a treap, by size and then address */
	/* A stream's list queues all of its extents, the earliest tick first.
	 * The idle list queues only those that are whole segments. */
	TAILQ_HEAD(kfdrt_extent_queue, kfdrt_extent) queue;
	LIST_ENTRY(kfdrt_free_list) among_pending;
	struct kfdrt_free_list *next_in_bucket;
};

struct kfdrt_heap {
	uint64_t reserved; /* the bytes of all segments */
	LIST_HEAD(, kfdrt_segment) segments;
	struct kfdrt_free_list idle;
	LIST_HEAD(, kfdrt_free_list) pending; /* streams' lists, unless empty */
	struct kfdrt_free_list *buckets[1 << FREE_LIST_BUCKET_BITS];
};

static inline bool kfdrt_extent_is_whole(const struct kfdrt_extent *extent)
{
	return !extent->below && !extent->above;
}

/* Prepare a heap that is all zeros. */
void kfdrt_heap_init(struct kfdrt_heap *heap);

/* Release every segment, lent or not. No work may be pending. */
void kfdrt_heap_finish(struct kfdrt_heap *heap);

/* Get the free list of @timeline's stream, which lasts as long as the heap.
 * Return: NULL, with the cause set, if host memory is short. */
struct kfdrt_free_list *kfdrt_heap_list(struct kfdrt_heap *heap,
					struct kfdrt_timeline *timeline);

/* Take over @backing as a new segment. Return: its one extent, which counts as
 * lent; or NULL, with the cause set, if host memory is short. */
struct kfdrt_extent *kfdrt_heap_add(struct kfdrt_heap *heap,
				    struct kfdrt_allocation *backing,
				    uint64_t start, uint64_t size);

/* Move to the idle list the extents whose ticks have been reached. */
void kfdrt_heap_collect(struct kfdrt_heap *heap);

/* Release idle segments while more than @keep bytes are reserved. */
void kfdrt_heap_shrink(struct kfdrt_heap *heap, uint64_t keep);

/* The smallest extent of at least @size bytes, or NULL. */
struct kfdrt_extent *kfdrt_best_fit(const struct kfdrt_free_list *list,
				    uint64_t size);

/* The largest extent, or NULL. */
struct kfdrt_extent *kfdrt_largest_extent(const struct kfdrt_free_list *list);

/* Lend the first @size bytes of a vacant extent. -ENOMEM changes nothing. */
int kfdrt_extent_take(struct kfdrt_extent *extent, uint64_t size);

/* Put a lent or vacant extent in @list, at @tick. Return: the extent that it
 * has become a part of. */
struct kfdrt_extent *kfdrt_extent_move(struct kfdrt_extent *extent,
				       struct kfdrt_free_list *list,
				       uint64_t tick);

/* Destroy the allocation that an extent has kept, if any. */
void kfdrt_extent_forget(struct kfdrt_extent *extent);

#endif
