/* The tables behind handles. */
#include "hip/common/handle.h"

#include "hip/common/error.h"

#include <stdbool.h>
#include <stdlib.h>

struct hip_table hip_streams = HIP_TABLE("stream", 16);
struct hip_table hip_events = HIP_TABLE("event", HIP_HANDLE_INDEX_BITS);
struct hip_table hip_arrays = HIP_TABLE("array", 16);
struct hip_table hip_modules = HIP_TABLE("module", 16);

static _Atomic uintptr_t last_serial;

/* The tables that have ever held a handle. */
static struct hip_table *_Atomic used_tables;

static void set_up(struct hip_table *table)
{
	table->slots = calloc(table->capacity, sizeof(struct hip_slot));
	if (!table->slots)
		return;

	struct hip_table *first = used_tables;

	do
		table->next = first;
	while (!atomic_compare_exchange_weak(&used_tables, &first, table));
}

/* Slots never move, as readers take no lock. Unused ones cost no memory. */
static struct hip_slot *take_slot(struct hip_table *table)
{
	struct hip_slot *slot = NULL;

	if (!table->slots)
		set_up(table);

	if (table->first_free) {
		slot = &table->slots[table->first_free - 1];
		table->first_free = slot->next_free;
	} else if (table->slots && table->used < table->capacity) {
		slot = &table->slots[table->used++];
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

	if (!slot && !table->slots)
		(void)hip_fail_memory();
	else if (!slot)
		hip_record(hipErrorOutOfMemory,
			   "the limit of %u live %ss is reached",
			   table->capacity, table->kind);
	return (void *)handle;
}

/*
 * Call with the lock held. It is dropped for @destroy, which may wait for the
 * GPU. Meanwhile the slot is neither valid nor free.
 */
static hipError_t destroy_slot(struct hip_table *table, uint32_t index,
			       hip_destructor *destroy)
{
	struct hip_slot *slot = &table->slots[index];
	uintptr_t handle = atomic_exchange(&slot->handle, 0);

	pthread_mutex_unlock(&table->lock);

	hipError_t error = destroy(slot->object);

	pthread_mutex_lock(&table->lock);
	if (error) {
		slot->handle = handle;
		return error;
	}
	slot->object = NULL;
	slot->next_free = table->first_free;
	table->first_free = index + 1;
	return hipSuccess;
}

hipError_t hip_handle_destroy(struct hip_table *table, const void *handle,
			      hip_destructor *destroy, hipError_t unknown)
{
	uint32_t index = (uintptr_t)handle & (table->capacity - 1);

	pthread_mutex_lock(&table->lock);

	bool found = hip_handle_find(table, handle);
	hipError_t error =
		found ? destroy_slot(table, index, destroy) : unknown;

	pthread_mutex_unlock(&table->lock);
	return found ? error : hip_fail_handle(unknown, table, handle);
}

hipError_t hip_handle_sweep(struct hip_table *table, int owner,
			    hip_destructor *destroy)
{
	hipError_t last = hipSuccess;

	pthread_mutex_lock(&table->lock);
	for (uint32_t i = 0; i < table->used; i++) {
		if (!table->slots[i].handle || table->slots[i].owner != owner)
			continue;

		hipError_t error = destroy_slot(table, i, destroy);

		if (error)
			last = error;
	}
	pthread_mutex_unlock(&table->lock);
	return last;
}

void hip_handle_each(struct hip_table *table, int owner,
		     void (*visit)(void *object))
{
	pthread_mutex_lock(&table->lock);
	for (uint32_t i = 0; i < table->used; i++)
		if (table->slots[i].handle && table->slots[i].owner == owner)
			visit(table->slots[i].object);
	pthread_mutex_unlock(&table->lock);
}

/*
 * Another thread may have been changing the table at the fork, so this does not
 * follow the free list.
 */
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
	for (struct hip_table *table = used_tables; table; table = table->next)
		forget(table);
}
