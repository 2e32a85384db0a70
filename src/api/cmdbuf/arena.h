/*
 * A command buffer's memory of one kind. An arena hands out exactly what is
 * asked from its current chunk, takes another when that is full, and never
 * waits. A stream's arena gives a full chunk back once the timeline has passed
 * the last call that used it; a graph's keeps all until it is freed.
 */
#ifndef KFDRT_API_CMDBUF_ARENA_H
#define KFDRT_API_CMDBUF_ARENA_H

#include "api/memory/chunks.h"
#include "queues/timeline.h"

struct kfdrt_arena {
	uintptr_t cursor, end;
	struct kfdrt_chunk *chunks; /* the current one first */
	/* One of those, from kfdrt_stream_warm(). It is never given back. */
	struct kfdrt_chunk *warm;
	uint64_t held; /* the total size of the chunks other than @warm */
	/* How much it held at the last reset, up to the size that a reset
	 * keeps. The next chunk is at least this large. */
	uint64_t burst;
	struct kfdrt_timeline *timeline; /* NULL in a graph */
	struct kfdrt_gpu *gpu;
	enum kfdrt_chunk_kind kind;
	/* The call that is being recorded has moved on to another chunk. */
	bool turned;
	struct kfdrt_arena *next;
};

/* The bytes that the arenas of all streams hold. */
extern _Atomic uint64_t kfdrt_pending_bytes;

/* The slow path of kfdrt_arena_alloc(), which moves on to another chunk. */
void *kfdrt_arena_turn(struct kfdrt_arena *arena, size_t size,
		       size_t alignment);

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

/* Allocate @size bytes. Return: NULL, with the cause set, on failure. */
static inline void *kfdrt_arena_alloc(struct kfdrt_arena *arena, size_t size,
				      size_t alignment)
{
	return kfdrt_arena_has_room(arena, size, alignment)
		       ? kfdrt_arena_take(arena, size, alignment)
		       : kfdrt_arena_turn(arena, size, alignment);
}

/* A byte that an HDP flush may overwrite. Every allocation leaves one spare
 * byte after it. */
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

/* The call that was being recorded has ended. Keep the chunks that it filled
 * until @tick. */
void kfdrt_arena_settle(struct kfdrt_arena *arena, uint64_t tick);

/* Move the full chunks that are free by now to the list *@spare. Lower *@oldest
 * to the first tick at which another will be. */
void kfdrt_arena_reclaim(struct kfdrt_arena *arena, struct kfdrt_chunk **spare,
			 uint64_t *oldest);

/* Empty an arena that no pending work uses, and move its chunks to *@spare.
 * With @keep, it keeps its warm chunk or else one small chunk. */
void kfdrt_arena_reset(struct kfdrt_arena *arena, bool keep,
		       struct kfdrt_chunk **spare);

/* Give the arena a warm chunk of at least @size bytes. If the chunk is new,
 * fault in its first @resident bytes. */
int kfdrt_arena_warm(struct kfdrt_arena *arena, size_t size, size_t resident);

#endif
