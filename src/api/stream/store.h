/*
 * What the work of a stream, or of a prepared batch, holds on to: its arenas,
 * its staging buffers, and a note of the memory that it touches.
 */
#ifndef KFDRT_API_STREAM_STORE_H
#define KFDRT_API_STREAM_STORE_H

#include "api/stream/arena.h"

struct kfdrt_touch {
	uint64_t tick; /* after which the slot's memory is left alone */
	uint64_t call; /* that last noted it */
};

struct kfdrt_store {
	struct kfdrt_arena plain, host; /* the device arenas follow in a list */
	bool grown; /* since the last look at the cap */
	_Atomic uint64_t
		pinned; /* bytes of pageable memory, for pending copies */

	uint64_t call; /* a number for the open call */
	struct kfdrt_touch *touches; /* by slot */
	uint32_t *noted; /* the slots that the open call touches; one spare */
	uint32_t noted_count, slots;

	/* Two halves, which take turns. Stream order keeps calls apart. */
	struct kfdrt_buffer *staging;
};

/* @timeline is NULL for a prepared batch. */
void kfdrt_store_init(struct kfdrt_store *store, struct kfdrt_gpu *gpu,
		      struct kfdrt_timeline *timeline);

/* With nothing pending, free all but a little memory, or all of it. */
void kfdrt_store_trim(struct kfdrt_store *store);
void kfdrt_store_free(struct kfdrt_store *store);

/* Return: NULL, with the cause set, on failure. */
struct kfdrt_arena *kfdrt_store_device_arena(struct kfdrt_store *store,
					     struct kfdrt_gpu *gpu);

int kfdrt_store_cover_slot(struct kfdrt_store *store, uint32_t slot);

/* Ahead of a touch. @slot need not be covered. */
static inline void kfdrt_store_prefetch(const struct kfdrt_store *store,
					uint32_t slot)
{
	__builtin_prefetch((void *)((uintptr_t)store->touches +
				    slot * sizeof(*store->touches)));
}

/* Note that the open call touches these regions or prepared batches. */
static inline int kfdrt_store_touch_all(struct kfdrt_store *store,
					const uint32_t *slots, size_t count)
{
	uint32_t noted = store->noted_count;
	uint64_t call = store->call;

	for (size_t i = 0; i < count; i++) {
		uint32_t slot = slots[i];

		if (unlikely(slot >= store->slots)) {
			int error = kfdrt_store_cover_slot(store, slot);

			if (error)
				return error;
		}
		/* No branch: in a scattered batch it could not be predicted. */
		store->noted[noted] = slot;
		noted += store->touches[slot].call != call;
		store->touches[slot].call = call;
	}
	store->noted_count = noted;
	return 0;
}

static inline int kfdrt_store_touch(struct kfdrt_store *store, uint32_t slot)
{
	return kfdrt_store_touch_all(store, &slot, 1);
}

/* Whether a call that is never opened may use the store, and touch @slot. */
static inline bool kfdrt_store_is_ready(const struct kfdrt_store *store,
					uint32_t slot)
{
	return !store->grown && slot < store->slots;
}

/* The touch of such a call, whose work is done at @tick. */
static inline void kfdrt_store_touch_until(struct kfdrt_store *store,
					   uint32_t slot, uint64_t tick)
{
	store->touches[slot].tick = tick;
}

/* The tick of the last call that touched @slot; 0 if none has. */
static inline uint64_t kfdrt_store_last_touch(const struct kfdrt_store *store,
					      uint32_t slot)
{
	return slot < store->slots ? store->touches[slot].tick : 0;
}

/* End the open call, whose work, if it was @submitted, is done at @tick. */
static inline void kfdrt_store_end_call(struct kfdrt_store *store,
					uint64_t tick, bool submitted)
{
	for (uint32_t i = 0; submitted && i < store->noted_count; i++)
		store->touches[store->noted[i]].tick = tick;
	for (struct kfdrt_arena *a = &store->plain; a; a = a->next) {
		if (unlikely(a->turned)) {
			kfdrt_arena_settle(a, tick);
			store->grown = true;
		}
	}
}

/* Nothing is pending. */
void kfdrt_store_reset(struct kfdrt_store *store);

/* As kfdrt_arena_held(), for all arenas. */
uint64_t kfdrt_store_held(struct kfdrt_store *store, uint64_t *oldest);

#endif
