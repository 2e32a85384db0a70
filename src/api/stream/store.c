#include "api/stream/store.h"

#include "base/error.h"

#include <stdlib.h>

#define FIRST_SLOTS 256
#define KEPT_CHUNK_BYTES (256 * KIB)

void kfdrt_store_init(struct kfdrt_store *store, struct kfdrt_gpu *gpu,
		      struct kfdrt_timeline *timeline)
{
	*store = (struct kfdrt_store){
		.plain = { .timeline = timeline,
			   .kind = ARENA_PLAIN,
			   .next = &store->host },
		.host = { .timeline = timeline,
			  .kind = ARENA_HOST,
			  .gpu = gpu },
	};
}

void kfdrt_store_trim(struct kfdrt_store *store)
{
	while (store->host.next) {
		struct kfdrt_arena *arena = store->host.next;

		store->host.next = arena->next;
		kfdrt_arena_trim(arena, 0);
		free(arena);
	}
	kfdrt_arena_trim(&store->plain, KEPT_CHUNK_BYTES);
	kfdrt_arena_trim(&store->host, KEPT_CHUNK_BYTES);
	kfdrt_buffer_destroy(store->staging);
	store->staging = NULL;
}

void kfdrt_store_free(struct kfdrt_store *store)
{
	kfdrt_store_trim(store);
	kfdrt_arena_trim(&store->plain, 0);
	kfdrt_arena_trim(&store->host, 0);
	free(store->touches);
	free(store->noted);
}

struct kfdrt_arena *kfdrt_store_device_arena(struct kfdrt_store *store,
					     struct kfdrt_gpu *gpu)
{
	struct kfdrt_arena *arena = store->host.next;

	while (arena && arena->gpu != gpu)
		arena = arena->next;
	if (arena)
		return arena;
	arena = malloc(sizeof(*arena));
	if (!arena) {
		(void)kfdrt_fail_memory();
		return NULL;
	}
	*arena = (struct kfdrt_arena){ .timeline = store->host.timeline,
				       .kind = ARENA_DEVICE,
				       .gpu = gpu,
				       .next = store->host.next };
	store->host.next = arena;
	return arena;
}

int kfdrt_store_cover_slot(struct kfdrt_store *store, uint32_t slot)
{
	size_t slots = max_u64(FIRST_SLOTS, 2 * (uint64_t)slot);
	struct kfdrt_touch *touches;
	uint32_t *noted;

	if (slot < store->slots)
		return 0;
	touches = reallocarray(store->touches, slots, sizeof(*touches));
	if (!touches)
		return kfdrt_fail_memory();
	store->touches = touches;
	noted = reallocarray(store->noted, slots + 1, sizeof(*noted));
	if (!noted)
		return kfdrt_fail_memory();
	store->noted = noted;
	memset(touches + store->slots, 0,
	       (slots - store->slots) * sizeof(*touches));
	store->slots = slots;
	return 0;
}

void kfdrt_store_reset(struct kfdrt_store *store)
{
	store->grown = false;
	for (struct kfdrt_arena *a = &store->plain; a; a = a->next)
		kfdrt_arena_reset(a);
}

uint64_t kfdrt_store_held(struct kfdrt_store *store, uint64_t *oldest)
{
	uint64_t held = 0;

	for (struct kfdrt_arena *a = &store->plain; a; a = a->next)
		held += kfdrt_arena_held(a, oldest);
	return held;
}
