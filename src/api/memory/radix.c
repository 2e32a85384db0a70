#include "api/memory/radix.h"

#include "base/error.h"

#include <stdlib.h>

#define ROOT_CELLS_PER_PAGE (KFDRT_PAGE / sizeof(kfdrt_map_cell))

kfdrt_map_cell kfdrt_map_root[MAP_ROOT_CELLS];

/* A cell of level n covers 1 << shifts[n + 1] bytes. */
static const uint8_t shifts[] = {
	MAP_ADDRESS_BITS,
	MAP_ROOT_SHIFT,
	MAP_HUGE_SHIFT,
	MAP_PAGE_SHIFT,
	MAP_PAGE_SHIFT - MAP_FINE_BITS,
	MAP_PAGE_SHIFT - 2 * MAP_FINE_BITS,
	0,
};

struct node {
	struct node *next, *next_spare;
	kfdrt_map_cell cells[];
};

static struct node *nodes;

/* Empty arrays, by depth. A lookup of a freed address may still be reading one,
 * so it is reused only at its own depth, and is never freed. */
static struct node *spares[ARRAY_SIZE(shifts)];

/* Bit n: page n of the root has been written. The others are never touched. */
static uint64_t root_pages;

/* The cells of one array, and where it stands in the tree. */
struct level {
	kfdrt_map_cell *cells;
	uint64_t base;
	unsigned int depth;
};

static const struct level root = { .cells = kfdrt_map_root };

static unsigned int cell_shift(struct level level)
{
	return shifts[level.depth + 1];
}

static size_t cell_count(struct level level)
{
	return bit_u64(shifts[level.depth] - cell_shift(level));
}

/* The cells that a range meets are those from first_cell() to last_cell(). */
static size_t first_cell(struct level level, uint64_t start)
{
	return (max_u64(start, level.base) - level.base) >> cell_shift(level);
}

static size_t last_cell(struct level level, uint64_t end)
{
	return min_u64((end - 1 - level.base) >> cell_shift(level),
		       cell_count(level) - 1);
}

static uintptr_t get(struct level level, size_t index)
{
	return atomic_load_explicit(&level.cells[index], memory_order_relaxed);
}

static void set(struct level level, size_t index, uintptr_t value)
{
	if (!level.depth)
		root_pages |= bit_u64(index / ROOT_CELLS_PER_PAGE);
	atomic_store_explicit(&level.cells[index], value, memory_order_release);
}

/* The level under cell @index, given that cell's @value. */
static struct level below(struct level level, size_t index, uintptr_t value)
{
	return (struct level){
		.cells = (kfdrt_map_cell *)(value - MAP_NODE),
		.base = level.base + ((uint64_t)index << cell_shift(level)),
		.depth = level.depth + 1,
	};
}

static struct node *take_node(struct level level)
{
	struct node *node = spares[level.depth];

	if (node) {
		spares[level.depth] = node->next_spare;
		return node;
	}
	node = calloc(1, sizeof(*node) +
				 cell_count(level) * sizeof(kfdrt_map_cell));
	if (node) {
		node->next = nodes;
		nodes = node;
	}
	return node;
}

/* Put finer cells, in which the same region is found, in the place of one. */
static int split(struct level level, size_t index)
{
	const struct kfdrt_region *region = (const void *)get(level, index);
	struct level finer = below(level, index, MAP_NODE);
	struct node *node = take_node(finer);

	if (!node)
		return kfdrt_fail_memory();
	finer.cells = node->cells;
	for (size_t i = first_cell(finer, region->start);
	     i <= last_cell(finer, region->end); i++)
		set(finer, i, (uintptr_t)region);
	set(level, index, (uintptr_t)node->cells + MAP_NODE);
	return 0;
}

static int insert(struct level level, struct kfdrt_region *region)
{
	size_t last = last_cell(level, region->end);

	for (size_t i = first_cell(level, region->start); i <= last; i++) {
		int error = 0;

		if (!get(level, i)) {
			set(level, i, (uintptr_t)region);
			continue;
		}
		/* Regions share no byte, so the last level never splits. */
		if (!(get(level, i) & MAP_NODE))
			error = split(level, i);
		if (!error)
			error = insert(below(level, i, get(level, i)), region);
		if (error)
			return error;
	}
	return 0;
}

/*
 * If @region covered a whole array, that is empty now, so take it out of the
 * tree. Later regions there then need fewer cells, as when a pool cuts its
 * memory anew.
 */
static void prune(struct level level, size_t index,
		  const struct kfdrt_region *region)
{
	struct level finer = below(level, index, get(level, index));
	struct node *node = CONTAINER_OF(finer.cells, struct node, cells);

	if (region->start > finer.base ||
	    region->end < finer.base + bit_u64(cell_shift(level)))
		return;
	set(level, index, 0);
	node->next_spare = spares[finer.depth];
	spares[finer.depth] = node;
}

static void erase(struct level level, const struct kfdrt_region *region)
{
	size_t last = last_cell(level, region->end);

	for (size_t i = first_cell(level, region->start); i <= last; i++) {
		uintptr_t value = get(level, i);

		if (value & MAP_NODE) {
			erase(below(level, i, value), region);
			prune(level, i, region);
		} else if (value == (uintptr_t)region) {
			set(level, i, 0);
		}
	}
}

static struct kfdrt_region *first(struct level level, uint64_t start,
				  uint64_t end)
{
	size_t last = last_cell(level, end);

	for (size_t i = first_cell(level, start); i <= last; i++) {
		uintptr_t value = get(level, i);
		struct kfdrt_region *region =
			value & MAP_NODE
				? first(below(level, i, value), start, end)
				: (struct kfdrt_region *)value;

		if (region && region->start < end && start < region->end)
			return region;
	}
	return NULL;
}

int kfdrt_radix_insert(struct kfdrt_region *region)
{
	int error = insert(root, region);

	if (error)
		erase(root, region);
	return error;
}

void kfdrt_radix_remove(const struct kfdrt_region *region)
{
	erase(root, region);
}

struct kfdrt_region *kfdrt_radix_first(uint64_t start, uint64_t end)
{
	return start < end ? first(root, start, end) : NULL;
}

static void clear_root(void)
{
	memset(spares, 0, sizeof(spares));
	for (; root_pages; root_pages &= root_pages - 1)
		memset(&kfdrt_map_root[__builtin_ctzll(root_pages) *
				       ROOT_CELLS_PER_PAGE],
		       0, KFDRT_PAGE);
}

void kfdrt_radix_clear(void)
{
	clear_root();
	while (nodes) {
		struct node *node = nodes;

		nodes = node->next;
		free(node);
	}
}

/*
 * Empty the tree in a forked child. The root is too large to be
 * KFDRT_PER_PROCESS, and the arrays are not freed since they may be half built.
 */
static void forget_parent(void)
{
	clear_root();
	nodes = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_parent);
}
