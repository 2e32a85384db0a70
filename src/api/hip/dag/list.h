/* A growable array of pointers or handles. A zeroed struct is an empty list. */
#ifndef KFDRT_HIP_LIST_H
#define KFDRT_HIP_LIST_H

#include <kfdrt/hip.h>

struct hip_list {
	void **at;
	size_t count, capacity;
};

/*
 * Make the array at *@array, of items of @size bytes, hold @count of them.
 * @array is the address of a pointer.
 */
hipError_t hip_grow(void *array, size_t *capacity, size_t count, size_t size);

/* Make room, so that @more pushes cannot fail. */
static inline hipError_t hip_list_reserve(struct hip_list *list, size_t more)
{
	return hip_grow(&list->at, &list->capacity, list->count + more,
			sizeof(void *));
}

static inline void hip_list_push(struct hip_list *list, void *item)
{
	list->at[list->count++] = item;
}

/* Return: the last place that holds @item, or NULL. */
void **hip_list_find(const struct hip_list *list, const void *item);

/* Take out @item, which is there, and keep the order of the rest. */
void hip_list_remove(struct hip_list *list, const void *item);

void hip_list_free(struct hip_list *list);

#endif
