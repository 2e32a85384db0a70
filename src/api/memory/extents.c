#include "api/memory/extents.h"

#include <stdlib.h>

/* ---- The treap ---- */

/* Fibonacci hashing alone would keep the pattern of evenly spaced extents. */
static uint64_t priority(const struct kfdrt_extent *extent)
{
	uint64_t hash = kfdrt_hash(extent->start);

	return kfdrt_hash(hash ^ hash >> 32);
}

/* The side of @node on which @extent belongs. */
static bool side_of(const struct kfdrt_extent *node,
		    const struct kfdrt_extent *extent)
{
	return extent->size != node->size ? extent->size > node->size
					  : extent->start > node->start;
}

static void tree_insert(struct kfdrt_extent **link, struct kfdrt_extent *extent)
{
	struct kfdrt_extent **ends[2] = { &extent->children[0],
					  &extent->children[1] };
	struct kfdrt_extent *node;

	while (*link && priority(*link) > priority(extent))
		link = &(*link)->children[side_of(*link, extent)];
	/* Split the subtree that was here into the extent's two subtrees. */
	for (node = *link; node;) {
		bool side = side_of(node, extent);

		*ends[!side] = node;
		ends[!side] = &node->children[side];
		node = node->children[side];
	}
	*ends[0] = *ends[1] = NULL;
	*link = extent;
}

static void tree_remove(struct kfdrt_extent **link,
			const struct kfdrt_extent *extent)
{
	struct kfdrt_extent *trees[2] = { extent->children[0],
					  extent->children[1] };

	while (*link && *link != extent)
		link = &(*link)->children[side_of(*link, extent)];
	/* Its two subtrees are joined in its place. */
	while (trees[0] && trees[1]) {
		bool side = priority(trees[1]) > priority(trees[0]);

		*link = trees[side];
		link = &trees[side]->children[!side];
		trees[side] = *link;
	}
	*link = trees[0] ? trees[0] : trees[1];
}

struct kfdrt_extent *kfdrt_best_fit(const struct kfdrt_free_list *list,
				    uint64_t size)
{
	struct kfdrt_extent *best = NULL;

	for (struct kfdrt_extent *node = list->tree; node;
	     node = node->children[node->size < size])
		if (node->size >= size)
			best = node;
	return best;
}

struct kfdrt_extent *kfdrt_largest_extent(const struct kfdrt_free_list *list)
{
	struct kfdrt_extent *node = list->tree;

	while (node && node->children[1])
		node = node->children[1];
	return node;
}

/* ---- Free lists ---- */

static bool is_queued(const struct kfdrt_extent *extent)
{
	return extent->list->timeline || kfdrt_extent_is_whole(extent);
}

/* Put @extent in its list. It is queued behind @earlier, or last if that is
 * NULL. */
static void enter_list(struct kfdrt_extent *extent,
		       struct kfdrt_extent *earlier)
{
	struct kfdrt_free_list *list = extent->list;

	if (list->timeline && !list->tree)
		LIST_INSERT_HEAD(&extent->segment->heap->pending, list,
				 among_pending);
	tree_insert(&list->tree, extent);
	if (earlier)
		TAILQ_INSERT_AFTER(&list->queue, earlier, extent, link);
	else if (is_queued(extent))
		TAILQ_INSERT_TAIL(&list->queue, extent, link);
	extent->vacant = true;
}

static void leave_list(struct kfdrt_extent *extent)
{
	struct kfdrt_free_list *list = extent->list;

	tree_remove(&list->tree, extent);
	if (is_queued(extent))
		TAILQ_REMOVE(&list->queue, extent, link);
	if (list->timeline && !list->tree)
		LIST_REMOVE(list, among_pending);
	extent->vacant = false;
}

struct kfdrt_free_list *kfdrt_heap_list(struct kfdrt_heap *heap,
					struct kfdrt_timeline *timeline)
{
	struct kfdrt_free_list **bucket =
		&heap->buckets[kfdrt_hash((uintptr_t)timeline) >>
			       (64 - FREE_LIST_BUCKET_BITS)];
	struct kfdrt_free_list *list;

	for (list = *bucket; list; list = list->next_in_bucket)
		if (list->timeline == timeline)
			return list;
	list = calloc(1, sizeof(*list));
	if (!list) {
		(void)kfdrt_fail_memory();
		return NULL;
	}
	list->timeline = timeline;
	TAILQ_INIT(&list->queue);
	list->next_in_bucket = *bucket;
	*bucket = list;
	return list;
}

/* ---- Splitting and merging ---- */

void kfdrt_extent_forget(struct kfdrt_extent *extent)
{
	if (extent->allocation)
		kfdrt_allocation_destroy(extent->allocation);
	extent->allocation = NULL;
}

int kfdrt_extent_take(struct kfdrt_extent *extent, uint64_t size)
{
	struct kfdrt_extent *rest = NULL;

	if (extent->size > size) {
		rest = malloc(sizeof(*rest));
		if (!rest)
			return kfdrt_fail_memory();
		*rest = (struct kfdrt_extent){ .start = extent->start + size,
					       .size = extent->size - size,
					       .segment = extent->segment,
					       .below = extent,
					       .above = extent->above,
					       .list = extent->list,
					       .tick = extent->tick };
		enter_list(rest, rest->list->timeline ? extent : NULL);
	}
	leave_list(extent);
	if (!rest)
		return 0;
	if (rest->above)
		rest->above->below = rest;
	extent->above = rest;
	extent->size = size;
	return 0;
}

/* Merge the extent above into @extent. Neither may be in a list. */
static void absorb_above(struct kfdrt_extent *extent)
{
	struct kfdrt_extent *above = extent->above;

	extent->size += above->size;
	extent->above = above->above;
	if (extent->above)
		extent->above->below = extent;
	kfdrt_extent_forget(above);
	free(above);
}

static bool is_in(const struct kfdrt_extent *extent,
		  const struct kfdrt_free_list *list)
{
	return extent && extent->vacant && extent->list == list;
}

struct kfdrt_extent *kfdrt_extent_move(struct kfdrt_extent *extent,
				       struct kfdrt_free_list *list,
				       uint64_t tick)
{
	const struct kfdrt_extent *last =
		TAILQ_LAST(&list->queue, kfdrt_extent_queue);

	/* This keeps the queue in order, and covers the neighbours' ticks. */
	if (last)
		tick = max_u64(tick, last->tick);
	if (extent->vacant)
		leave_list(extent);
	if (is_in(extent->above, list)) {
		leave_list(extent->above);
		absorb_above(extent);
	}
	if (is_in(extent->below, list)) {
		extent = extent->below;
		leave_list(extent);
		absorb_above(extent);
	}
	extent->list = list;
	extent->tick = tick;
	enter_list(extent, NULL);
	return extent;
}

/* ---- Segments ---- */

void kfdrt_heap_init(struct kfdrt_heap *heap)
{
	TAILQ_INIT(&heap->idle.queue);
}

struct kfdrt_extent *kfdrt_heap_add(struct kfdrt_heap *heap,
				    struct kfdrt_allocation *backing,
				    uint64_t start, uint64_t size)
{
	struct kfdrt_segment *segment = malloc(sizeof(*segment));

	if (!segment) {
		(void)kfdrt_fail_memory();
		return NULL;
	}
	*segment = (struct kfdrt_segment){
		.first = { start, size, segment, .list = &heap->idle },
		.heap = heap,
		.backing = backing,
		.size = size,
	};
	LIST_INSERT_HEAD(&heap->segments, segment, link);
	heap->reserved += size;
	return &segment->first;
}

static void release_segment(struct kfdrt_segment *segment)
{
	while (segment->first.above)
		absorb_above(&segment->first);
	kfdrt_extent_forget(&segment->first);
	kfdrt_allocation_destroy(segment->backing);
	segment->heap->reserved -= segment->size;
	LIST_REMOVE(segment, link);
	free(segment);
}

void kfdrt_heap_collect(struct kfdrt_heap *heap)
{
	struct kfdrt_free_list *next;

	for (struct kfdrt_free_list *list = LIST_FIRST(&heap->pending); list;
	     list = next) {
		struct kfdrt_extent *oldest;

		next = LIST_NEXT(list, among_pending);
		while ((oldest = TAILQ_FIRST(&list->queue)) &&
		       kfdrt_timeline_reached(list->timeline, oldest->tick))
			kfdrt_extent_move(oldest, &heap->idle, 0);
	}
}

void kfdrt_heap_shrink(struct kfdrt_heap *heap, uint64_t keep)
{
	struct kfdrt_extent *whole;

	while (heap->reserved > keep &&
	       (whole = TAILQ_FIRST(&heap->idle.queue))) {
		leave_list(whole);
		release_segment(whole->segment);
	}
}

void kfdrt_heap_finish(struct kfdrt_heap *heap)
{
	struct kfdrt_segment *next_segment;
	struct kfdrt_free_list *next;

	for (struct kfdrt_segment *segment = LIST_FIRST(&heap->segments);
	     segment; segment = next_segment) {
		next_segment = LIST_NEXT(segment, link);
		release_segment(segment);
	}
	for (size_t i = 0; i < ARRAY_SIZE(heap->buckets); i++)
		for (struct kfdrt_free_list *list = heap->buckets[i]; list;
		     list = next) {
			next = list->next_in_bucket;
			free(list);
		}
}
