/* A sorted set of address ranges that do not overlap. */
#ifndef KFDSIM_KERNEL_SPANS_H
#define KFDSIM_KERNEL_SPANS_H

#include <stddef.h>
#include <stdint.h>

/* The first member of whatever a set holds. */
struct span {
	uint64_t start;
	uint64_t end;
};

struct spans {
	struct span **items;
	size_t count;
	size_t capacity;
};

/** Return: the lowest span that meets [@start, @end), or NULL. */
void *spans_first(const struct spans *set, uint64_t start, uint64_t end);

/** Return: 0 or -ENOMEM. @span must overlap none in the set. */
int spans_insert(struct spans *set, struct span *span);
void spans_remove(struct spans *set, const struct span *span);

/**
 * If a span lies across @at, cut it there; the upper part is a copy of its
 * @size bytes. Aborts if memory is short, since munmap() cannot be refused.
 * Return: the upper part, or NULL if nothing was cut.
 */
void *spans_split(struct spans *set, uint64_t at, size_t size);

/* The body may remove and free @item. */
#define SPANS_EACH(item, set, from, to)                \
	for (uint64_t next_ = (from);                  \
	     ((item) = spans_first(set, next_, to)) && \
	     (next_ = ((const struct span *)(item))->end);)

#endif
