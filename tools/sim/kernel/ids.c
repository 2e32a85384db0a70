#include "kernel/ids.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int ids_add(struct ids *ids, void *item, uint32_t limit)
{
	uint32_t id = ids->lowest_free;

	while (ids_get(ids, id))
		id++;
	if (id >= limit)
		return -ENOSPC;
	if (id >= ids->capacity) {
		uint32_t capacity = 2 * id + 16;
		void **items = reallocarray(ids->items, capacity, sizeof(item));

		if (!items)
			return -ENOMEM;
		memset(items + ids->capacity, 0,
		       (capacity - ids->capacity) * sizeof(item));
		ids->items = items;
		ids->capacity = capacity;
	}
	ids->items[id] = item;
	ids->lowest_free = id + 1;
	return (int)id;
}

void *ids_get(const struct ids *ids, uint32_t id)
{
	return id < ids->capacity ? ids->items[id] : NULL;
}

void ids_remove(struct ids *ids, uint32_t id)
{
	ids->items[id] = NULL;
	if (id < ids->lowest_free)
		ids->lowest_free = id;
}
