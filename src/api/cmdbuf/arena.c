#include "api/cmdbuf/arena.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/options.h"

#define STEADY_STEP (64 * KIB)
#define LARGEST_STEP (16 * MIB)
#define KEPT_BYTES (256 * KIB)

/* The busy_until of a chunk that the call being recorded has filled, since its
 * last tick is not known yet. */
#define BUSY_WITH_OPEN_CALL UINT64_MAX

_Atomic uint64_t kfdrt_pending_bytes KFDRT_PER_PROCESS;

static void count(struct kfdrt_arena *arena, int64_t bytes)
{
	arena->held += bytes;
	if (arena->timeline)
		kfdrt_pending_bytes += bytes;
}

static void start_in(struct kfdrt_arena *arena, const struct kfdrt_chunk *chunk)
{
	arena->cursor = chunk ? chunk->base : 0;
	arena->end = chunk ? chunk->base + chunk->size : 0;
}

static void push(struct kfdrt_arena *arena, struct kfdrt_chunk *chunk)
{
	if (arena->chunks)
		arena->chunks->busy_until = BUSY_WITH_OPEN_CALL;
	chunk->next = arena->chunks;
	arena->chunks = chunk;
	arena->turned = true;
	start_in(arena, chunk);
}

static void drop(struct kfdrt_arena *arena, struct kfdrt_chunk **link,
		 struct kfdrt_chunk **spare)
{
	struct kfdrt_chunk *chunk = *link;

	if (chunk == arena->warm)
		arena->warm = NULL;
	else
		count(arena, -(int64_t)chunk->size);
	*link = chunk->next;
	chunk->next = *spare;
	*spare = chunk;
}

static bool is_free(const struct kfdrt_arena *arena,
		    const struct kfdrt_chunk *chunk)
{
	return arena->timeline && chunk->busy_until != BUSY_WITH_OPEN_CALL &&
	       kfdrt_timeline_reached(arena->timeline, chunk->busy_until);
}

void kfdrt_arena_reclaim(struct kfdrt_arena *arena, struct kfdrt_chunk **spare,
			 uint64_t *oldest)
{
	if (!arena->chunks)
		return;
	for (struct kfdrt_chunk **link = &arena->chunks->next; *link;) {
		if (*link != arena->warm && is_free(arena, *link)) {
			drop(arena, link, spare);
			continue;
		}
		if (*link != arena->warm)
			*oldest = min_u64(*oldest, (*link)->busy_until);
		link = &(*link)->next;
	}
}

/* Take the warm chunk off the list, if it is free and has @size bytes. */
static struct kfdrt_chunk *reuse_warm(struct kfdrt_arena *arena, size_t size)
{
	struct kfdrt_chunk *warm = arena->warm, **link = &arena->chunks;

	if (!warm || warm == *link || warm->size < size ||
	    !is_free(arena, warm))
		return NULL;
	/* The warm chunk is always on the list. */
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference) */
	while (*link != warm)
		link = &(*link)->next;
	*link = warm->next;
	return warm;
}

/* Chunks start small, for the many streams and graphs that do little. They grow
 * with what is pending, up to a step that is small beside the cap. Work that is
 * repeated between waits soon fits in one chunk, and then takes no other. */
static size_t next_step(const struct kfdrt_arena *arena)
{
	uint64_t step = arena->chunks		    ? 4 * arena->chunks->size
			: arena->kind == CHUNK_HEAP ? 512
			: arena->timeline	    ? KIB
						    : 0;

	step = max_u64(min_u64(step, STEADY_STEP),
		       arena->timeline ? max_u64(arena->held, arena->burst)
				       : 0);
	return min_u64(step, min_u64(LARGEST_STEP,
				     kfdrt_option(OPTION_PENDING_CAP) / 8));
}

void *kfdrt_arena_turn(struct kfdrt_arena *arena, size_t size, size_t alignment)
{
	size_t needed = size + 1 + (alignment > SLAB_MIN_BLOCK ? alignment : 0);
	struct kfdrt_chunk *chunk = NULL;

	if (arena->timeline)
		kfdrt_arena_reclaim(arena, &chunk, &(uint64_t){ 0 });
	kfdrt_chunks_give(chunk);
	chunk = reuse_warm(arena, needed);
	if (!chunk) {
		chunk = kfdrt_chunk_take(arena->kind, arena->gpu,
					 max_u64(needed, next_step(arena)));
		if (!chunk)
			return NULL;
		count(arena, (int64_t)chunk->size);
	}
	push(arena, chunk);
	return kfdrt_arena_take(arena, size, alignment);
}

void kfdrt_arena_settle(struct kfdrt_arena *arena, uint64_t tick)
{
	for (struct kfdrt_chunk *c = arena->chunks; c; c = c->next)
		if (c->busy_until == BUSY_WITH_OPEN_CALL)
			c->busy_until = tick;
	arena->turned = false;
}

void kfdrt_arena_reset(struct kfdrt_arena *arena, bool keep,
		       struct kfdrt_chunk **spare)
{
	struct kfdrt_chunk *kept = keep ? arena->warm : NULL;

	arena->burst = keep ? min_u64(arena->held, KEPT_BYTES) : 0;
	for (struct kfdrt_chunk **link = &arena->chunks; *link;) {
		if (keep && !kept && (*link)->size <= KEPT_BYTES)
			kept = *link;
		if (*link == kept)
			link = &kept->next;
		else
			drop(arena, link, spare);
	}
	start_in(arena, kept);
}

int kfdrt_arena_warm(struct kfdrt_arena *arena, size_t size, size_t resident)
{
	struct kfdrt_chunk *chunk;

	if (arena->warm && arena->warm->size >= size)
		return 0;
	chunk = kfdrt_chunk_take(arena->kind, arena->gpu, size);
	if (!chunk)
		return -ENOMEM;
	if (arena->kind == CHUNK_HEAP)
		memset((void *)chunk->base, 0, resident);
	else
		kfdrt_fault_in((void *)chunk->base, resident);
	if (arena->warm)
		count(arena, (int64_t)arena->warm->size);
	arena->warm = chunk;
	push(arena, chunk);
	return 0;
}
