/*
 * Handles that can be checked. A handle is a slot's index under a serial number
 * that no other handle of any kind ever has, so a stale, foreign or made-up one
 * is refused without being dereferenced. Finding takes no lock and writes
 * nothing; adding and destroying take the table's lock, but only for the slot.
 */
#ifndef KFDRT_HIP_HANDLE_H
#define KFDRT_HIP_HANDLE_H

#include <kfdrt/hip.h>

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

#define HIP_CACHE_LINE 64
#define HIP_HANDLE_INDEX_BITS 20
#define HIP_NO_OWNER (-1)

struct hip_slot {
	_Atomic uintptr_t handle;
	void *object;
	int owner; /* the device whose reset destroys it */
	uint32_t next_free; /* an index plus one, or 0 */
};

struct hip_table {
	alignas(HIP_CACHE_LINE) struct hip_slot *_Atomic slots;
	uint32_t capacity; /* a power of two */
	const char *kind;
	pthread_mutex_t lock;
	uint32_t used, first_free;
	struct hip_table *next;
};

/* A table of at most 2^@bits live objects. @bits <= HIP_HANDLE_INDEX_BITS. */
#define HIP_TABLE(name, bits)       \
	{ .capacity = 1U << (bits), \
	  .kind = (name),           \
	  .lock = PTHREAD_MUTEX_INITIALIZER }

extern struct hip_table hip_streams, hip_events, hip_arrays, hip_modules;

/* The object behind @handle, or NULL. */
static inline void *hip_handle_find(struct hip_table *table, const void *handle)
{
	struct hip_slot *slot =
		atomic_load_explicit(&table->slots, memory_order_acquire);
	uintptr_t value = (uintptr_t)handle;

	if (!slot || value < (uintptr_t)1 << HIP_HANDLE_INDEX_BITS)
		return NULL;
	slot += value & (table->capacity - 1);
	if (atomic_load_explicit(&slot->handle, memory_order_acquire) != value)
		return NULL;
	return slot->object;
}

/* Return: a handle, or NULL with hipErrorOutOfMemory recorded. */
void *hip_handle_add(struct hip_table *table, void *object, int owner);

/* Free an object, or else record why not and leave it usable. */
typedef hipError_t hip_destructor(void *object);

/*
 * Pass the object behind @handle to @destroy. If that fails, the handle stays
 * valid. If there is no such object, fail with @unknown.
 */
hipError_t hip_handle_destroy(struct hip_table *table, const void *handle,
			      hip_destructor *destroy, hipError_t unknown);

/* Likewise for all objects of device @owner. Return: the last failure. */
hipError_t hip_handle_sweep(struct hip_table *table, int owner,
			    hip_destructor *destroy);

/* Pass each object of device @owner to @visit, with the table's lock held. */
void hip_handle_each(struct hip_table *table, int owner,
		     void (*visit)(void *object));

/* In the child of a fork: make every inherited handle unknown. */
void hip_handles_forget(void);

#define hip_fail_handle(error, table, handle)               \
	hip_fail(error, "%p is no live %s of this process", \
		 (const void *)(handle), (table)->kind)

#endif
