#include "hip/dag/list.h"

#include "hip/common/error.h"

#include <stdlib.h>
#include <string.h>

hipError_t hip_grow(void *array, size_t *capacity, size_t count, size_t size)
{
	size_t larger = count > 2 * *capacity ? count : 2 * *capacity;
	void *items;

	if (count <= *capacity)
		return hipSuccess;
	memcpy(&items, array, sizeof(items));
	items = reallocarray(items, larger, size);
	if (!items)
		return hip_fail_memory();
	memcpy(array, &items, sizeof(items));
	*capacity = larger;
	return hipSuccess;
}

void **hip_list_find(const struct hip_list *list, const void *item)
{
	for (size_t i = list->count; i--;)
		if (list->at[i] == item)
			return &list->at[i];
	return NULL;
}

void hip_list_remove(struct hip_list *list, const void *item)
{
	void **place = hip_list_find(list, item);

	list->count--;
	memmove(place, place + 1,
		(size_t)(list->at + list->count - place) * sizeof(void *));
}

void hip_list_free(struct hip_list *list)
{
	free(list->at);
	*list = (struct hip_list){ 0 };
}
