/*
 * Memory for pending work. An arena hands out exactly what is asked from its
 * current chunk. A full chunk is busy until the timeline passes the last call
 * that used it; if none is free the arena grows, and never waits.
 *
 * Its stream's lock guards it.
 */
#ifndef KFDRT_API_STREAM_ARENA_H
#define KFDRT_API_STREAM_ARENA_H

#include "kfd/buffer.h"
#include "queues/timeline.h"

enum kfdrt_arena_kind {
	ARENA_PLAIN, /* for the CPU alone */
	ARENA_HOST, /* pinned, for every GPU */
	ARENA_DEVICE,
};

struct kfdrt_chunk;

struct kfdrt_arena {
	uintptr_t cursor, end;
	struct kfdrt_chunk *current;
	struct kfdrt_chunk *chunks; /* in a fixed order, so that loads repeat */
	/* NULL if nothing is ever given back, as in a prepared batch. */
	struct kfdrt_timeline *timeline;
	struct kfdrt_gpu *gpu;
	enum kfdrt_arena_kind kind;
	bool turned; /* the open call has moved on to another chunk */
	struct kfdrt_arena *next;
};

void *kfdrt_arena_turn(struct kfdrt_arena *arena, size_t size);

/* Whether kfdrt_arena_alloc() can do without another chunk, and so not fail. */
static inline bool kfdrt_arena_has_room(const struct kfdrt_arena *arena,
					size_t size, size_t alignment)
{
	return likely(align_up(arena->cursor, alignment) + size < arena->end);
}

/* kfdrt_arena_alloc(), once there is known to be room. */
static inline void *kfdrt_arena_take(struct kfdrt_arena *arena, size_t size,
				     size_t alignment)
{
	uintptr_t start = align_up(arena->cursor, alignment);

	arena->cursor = start + size;
	return (void *)start;
}

/* @alignment is at most a page. Return: NULL, with the cause set, on failure.
 */
static inline void *kfdrt_arena_alloc(struct kfdrt_arena *arena, size_t size,
				      size_t alignment)
{
	return kfdrt_arena_has_room(arena, size, alignment)
		       ? kfdrt_arena_take(arena, size, alignment)
		       : kfdrt_arena_turn(arena, size);
}

/* A byte that is not handed out. Each allocation leaves one behind it. */
static inline void *kfdrt_arena_spare_byte(const struct kfdrt_arena *arena)
{
	return (void *)arena->cursor;
}

/* Give back [@from, @to), if it is the end of what has been handed out. */
static inline void kfdrt_arena_shrink(struct kfdrt_arena *arena,
				      const void *from, const void *to)
{
	if (arena->cursor == (uintptr_t)to)
		arena->cursor = (uintptr_t)from;
}

/* The open call has ended, and needs the chunks that it left until @tick. */
void kfdrt_arena_settle(struct kfdrt_arena *arena, uint64_t tick);

/* Nothing is pending: start again from the first chunk. */
void kfdrt_arena_reset(struct kfdrt_arena *arena);

/* Make the first chunk one of at least @size bytes. If it is new, fault its
 * first @resident in. */
int kfdrt_arena_warm(struct kfdrt_arena *arena, size_t size, size_t resident);

/* The bytes that pending work holds, and in *@oldest, if that is higher, the
 * first tick at which some come free. */
uint64_t kfdrt_arena_held(struct kfdrt_arena *arena, uint64_t *oldest);

/* Free the chunks, but for a first one of at most @keep bytes. */
void kfdrt_arena_trim(struct kfdrt_arena *arena, size_t keep);

#endif
