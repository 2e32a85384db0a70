/* The tables behind handles. */
#include "hip/common/handle.h"

#include "hip/common/error.h"

#include <stdlib.h>

#define TABLE(name, bits)           \
	{ .capacity = 1U << (bits), \
	  .kind = (name),           \
	  .lock = PTHREAD_MUTEX_INITIALIZER }

struct hip_table hip_streams = TABLE("stream", 16);
struct hip_table hip_events = TABLE("event", HIP_HANDLE_INDEX_BITS);
struct hip_table hip_arrays = TABLE("array", 16);
struct hip_table hip_modules = TABLE("module", 16);
struct hip_table hip_graphs = TABLE("graph", 16);

static _Atomic uintptr_t last_serial;

/* Slots never move, as readers take no lock. Unused ones cost no memory. */
static struct hip_slot *take_slot(struct hip_table *table)
{
	struct hip_slot *slot = NULL;

	if (!table->slots)
		table->slots = calloc(table->capacity, sizeof(*slot));

	if (!table->slots) {
		(void)hip_fail_memory();
	} else if (table->first_free) {
		slot = &table->slots[table->first_free - 1];
		table->first_free = slot->next_free;
	} else if (table->used < table->capacity) {
		slot = &table->slots[table->used++];
	} else {
		hip_record(hipErrorOutOfMemory,
			   "the limit of %u live %ss is reached",
			   table->capacity, table->kind);
	}
	return slot;
}

void *hip_handle_add(struct hip_table *table, void *object, int owner)
{
	uintptr_t handle = 0;

	pthread_mutex_lock(&table->lock);

	struct hip_slot *slot = take_slot(table);

	if (slot) {
		handle = ++last_serial << HIP_HANDLE_INDEX_BITS |
			 (uintptr_t)(slot - table->slots);
		slot->object = object;
		slot->owner = owner;
		atomic_store_explicit(&slot->handle, handle,
				      memory_order_release);
	}
	pthread_mutex_unlock(&table->lock);
	return (void *)handle;
}

static void *free_slot(struct hip_table *table, uint32_t index)
{
	struct hip_slot *slot = &table->slots[index];
	void *object = slot->object;

	slot->handle = 0;
	slot->object = NULL;
	slot->next_free = table->first_free;
	table->first_free = index + 1;
	return object;
}

void *hip_handle_remove(struct hip_table *table, const void *handle)
{
	void *object = NULL;

	pthread_mutex_lock(&table->lock);
	if (hip_handle_find(table, handle))
		object = free_slot(table,
				   (uintptr_t)handle & (table->capacity - 1));
	pthread_mutex_unlock(&table->lock);
	return object;
}

void hip_handle_sweep(struct hip_table *table, int owner,
		      void (*destroy)(void *object))
{
	pthread_mutex_lock(&table->lock);
	for (uint32_t i = 0; i < table->used; i++) {
		if (!table->slots[i].handle || table->slots[i].owner != owner)
			continue;

		void *object = free_slot(table, i);

		pthread_mutex_unlock(&table->lock);
		destroy(object);
		pthread_mutex_lock(&table->lock);
	}
	pthread_mutex_unlock(&table->lock);
}

/* Another thread may have held the lock, so trust nothing but the array. */
static void forget(struct hip_table *table)
{
	for (uint32_t i = 0; i < table->used; i++)
		table->slots[i].handle = 0;
	table->used = 0;
	table->first_free = 0;
	pthread_mutex_init(&table->lock, NULL);
}

void hip_handles_forget(void)
{
	forget(&hip_streams);
	forget(&hip_events);
	forget(&hip_arrays);
	forget(&hip_modules);
	forget(&hip_graphs);
}
