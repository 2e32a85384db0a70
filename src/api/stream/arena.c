#include "api/stream/arena.h"

#include "base/error.h"
#include "base/options.h"

#include <stdlib.h>

#define FIRST_CHUNK (64 * KIB)
#define LARGEST_STEP (16 * MIB)

/* The open call's last tick is not known yet. */
#define BUSY_WITH_OPEN_CALL UINT64_MAX

struct kfdrt_chunk {
	struct kfdrt_chunk *next;
	uintptr_t base;
	size_t size;
	uint64_t busy_until;
	struct kfdrt_buffer *buffer;
};

static struct kfdrt_chunk *create_chunk(const struct kfdrt_arena *arena,
					size_t size)
{
	/* Host kernargs are uncached, as ROCr's are. */
	uint32_t flags = arena->kind == ARENA_DEVICE
				 ? BUFFER_DEVICE
				 : BUFFER_UNCACHED | BUFFER_EVERY_GPU;
	struct kfdrt_chunk *chunk = calloc(1, sizeof(*chunk));

	if (chunk && arena->kind == ARENA_PLAIN)
		chunk->base = (uintptr_t)aligned_alloc(KFDRT_PAGE, size);
	if (!chunk || (arena->kind == ARENA_PLAIN && !chunk->base)) {
		kfdrt_set_error("out of host memory for %zu bytes of work",
				size);
		goto fail;
	}
	if (arena->kind != ARENA_PLAIN) {
		if (kfdrt_buffer_create(arena->gpu, size, flags,
					"kernargs and tables", &chunk->buffer))
			goto fail;
		chunk->base = (uintptr_t)chunk->buffer->address;
	}
	chunk->size = size;
	return chunk;
fail:
	free(chunk);
	return NULL;
}

static void unlink_chunk(struct kfdrt_chunk **link)
{
	struct kfdrt_chunk *chunk = *link;

	*link = chunk->next;
	if (chunk->buffer)
		kfdrt_buffer_destroy(chunk->buffer);
	else
		free((void *)chunk->base);
	free(chunk);
}

static bool is_free(const struct kfdrt_arena *arena,
		    const struct kfdrt_chunk *chunk)
{
	return chunk != arena->current && arena->timeline &&
	       chunk->busy_until != BUSY_WITH_OPEN_CALL &&
	       kfdrt_timeline_reached(arena->timeline, chunk->busy_until);
}

static void use_chunk(struct kfdrt_arena *arena, struct kfdrt_chunk *chunk)
{
	arena->current = chunk;
	arena->cursor = chunk ? chunk->base : 0;
	arena->end = chunk ? chunk->base + chunk->size : 0;
}

/* Chunks double, up to a step that is small beside the cap. A large request
 * gets a quarter more, so that a slightly larger one fits later. */
static size_t next_size(const struct kfdrt_arena *arena, size_t request,
			size_t capacity)
{
	uint64_t step =
		min_u64(LARGEST_STEP, kfdrt_option(OPTION_PENDING_CAP) / 8);

	if (!arena->timeline)
		return align_up(request + KFDRT_PAGE, KFDRT_PAGE);
	step = min_u64(max_u64(capacity, FIRST_CHUNK), step);
	return align_up(max_u64(request + request / 4 + 1, step), KFDRT_PAGE);
}

void *kfdrt_arena_turn(struct kfdrt_arena *arena, size_t size)
{
	struct kfdrt_chunk **link = &arena->chunks;
	struct kfdrt_chunk *old = arena->current;
	size_t capacity = 0;

	while (*link && !((*link)->size > size && is_free(arena, *link))) {
		/* Ever larger requests must not pile up ever more chunks. */
		if ((*link)->size > LARGEST_STEP && is_free(arena, *link)) {
			unlink_chunk(link);
			continue;
		}
		capacity += (*link)->size;
		link = &(*link)->next;
	}
	if (!*link)
		*link = create_chunk(arena, next_size(arena, size, capacity));
	if (!*link)
		return NULL;
	if (old)
		old->busy_until =
			arena->cursor == old->base ? 0 : BUSY_WITH_OPEN_CALL;
	use_chunk(arena, *link);
	arena->turned = true;
	arena->cursor += size;
	return (void *)(*link)->base;
}

void kfdrt_arena_settle(struct kfdrt_arena *arena, uint64_t tick)
{
	for (struct kfdrt_chunk *c = arena->chunks; c; c = c->next)
		if (c->busy_until == BUSY_WITH_OPEN_CALL)
			c->busy_until = tick;
	arena->turned = false;
}

void kfdrt_arena_reset(struct kfdrt_arena *arena)
{
	use_chunk(arena, arena->chunks);
}

int kfdrt_arena_warm(struct kfdrt_arena *arena, size_t size, size_t resident)
{
	struct kfdrt_chunk *chunk;

	if (arena->chunks && arena->chunks->size >= size)
		return 0;
	chunk = create_chunk(arena, align_up(size, KFDRT_PAGE));
	if (!chunk)
		return -ENOMEM;
	if (arena->kind == ARENA_PLAIN)
		memset((void *)chunk->base, 0, resident);
	else
		kfdrt_fault_in((void *)chunk->base, resident);
	chunk->next = arena->chunks;
	arena->chunks = chunk;
	if (arena->current)
		arena->current->busy_until =
			kfdrt_timeline_tail(arena->timeline);
	use_chunk(arena, chunk);
	return 0;
}

uint64_t kfdrt_arena_held(struct kfdrt_arena *arena, uint64_t *oldest)
{
	uint64_t held = 0;

	for (struct kfdrt_chunk *c = arena->chunks; c; c = c->next) {
		if (c == arena->current) {
			held += arena->cursor - c->base;
		} else if (!is_free(arena, c)) {
			held += c->size;
			*oldest = min_u64(*oldest, c->busy_until);
		}
	}
	return held;
}

void kfdrt_arena_trim(struct kfdrt_arena *arena, size_t keep)
{
	struct kfdrt_chunk **link = &arena->chunks;

	if (*link && (*link)->size <= keep)
		link = &(*link)->next;
	while (*link)
		unlink_chunk(link);
	kfdrt_arena_reset(arena);
}
