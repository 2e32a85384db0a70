#include "kernel/spans.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Return: the index of the first span that ends after @address. */
static size_t position(const struct spans *set, uint64_t address)
{
	size_t low = 0, high = set->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (set->items[middle]->end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

void *spans_first(const struct spans *set, uint64_t start, uint64_t end)
{
	size_t at = position(set, start);

	if (start >= end || at == set->count || set->items[at]->start >= end)
		return NULL;
	return set->items[at];
}

int spans_insert(struct spans *set, struct span *span)
{
	size_t at = position(set, span->start);

	if (set->count == set->capacity) {
		size_t capacity = set->capacity ? 2 * set->capacity : 32;
		void *items =
			reallocarray(set->items, capacity, sizeof(void *));

		if (!items)
			return -ENOMEM;
		set->items = items;
		set->capacity = capacity;
	}
	memmove(set->items + at + 1, set->items + at,
		(set->count++ - at) * sizeof(void *));
	set->items[at] = span;
	return 0;
}

void spans_remove(struct spans *set, const struct span *span)
{
	size_t at = position(set, span->start);

	memmove(set->items + at, set->items + at + 1,
		(--set->count - at) * sizeof(void *));
}

void *spans_split(struct spans *set, uint64_t at, size_t size)
{
	struct span *lower = spans_first(set, at, at + 1);
	struct span *upper;

	if (!lower || lower->start == at)
		return NULL;
	upper = malloc(size);
	if (upper) {
		memcpy(upper, lower, size);
		lower->end = upper->start = at;
	}
	if (!upper || spans_insert(set, upper)) {
		fputs("kfdsim: out of memory\n", stderr);
		abort();
	}
	return upper;
}
