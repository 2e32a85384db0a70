#include "api/memory/lazy.h"

#include "api/memory/allocation.h"
#include "base/error.h"

#include <stdlib.h>

#define MAX_BUCKETS 16384

/*
 * A frame is one unit of the budget, and holds one mapped piece. It is assigned
 * to a piece under the lock, and then filled without the lock, so that mapping
 * a piece holds up only those who need it. A frame unmaps its old piece before
 * it maps the new one, so the budget is never exceeded.
 */
struct frame {
	uint64_t piece;
	size_t holders;
	LIST_ENTRY(frame) in_bucket;
	TAILQ_ENTRY(frame) in_idle;

	bool filling; /* A holder is changing the fields below. */
	struct kfdrt_pin pin;
	uint64_t mapped_piece, mapped_bytes;
};

LIST_HEAD(bucket, frame);

struct kfdrt_lazy {
	uint64_t piece_bytes;
	size_t budget;
	uint32_t flags;
	_Atomic uint64_t mapped_bytes;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	uint64_t tickets, serving;
	size_t frames, held_frames;
	TAILQ_HEAD(, frame) idle; /* the longest unused first */
	size_t bucket_count;
	struct bucket buckets[];
};

static struct kfdrt_lazy *lazy_of(const struct kfdrt_region *region)
{
	return kfdrt_allocation_of(region)->lazy;
}

int kfdrt_lazy_create(uint64_t piece_bytes, size_t budget, uint32_t flags,
		      struct kfdrt_lazy **lazy)
{
	/* An odd count spreads the strides of a KV cache. */
	size_t buckets = min_u64(budget, MAX_BUCKETS) | 1;
	struct kfdrt_lazy *made =
		calloc(1, sizeof(*made) + buckets * sizeof(struct bucket));

	if (!made)
		return kfdrt_fail_memory();
	made->piece_bytes = piece_bytes;
	made->budget = budget;
	made->flags = flags;
	made->bucket_count = buckets;
	TAILQ_INIT(&made->idle);
	*lazy = made;
	return 0;
}

void kfdrt_lazy_destroy(struct kfdrt_lazy *lazy)
{
	if (!lazy)
		return;
	for (size_t i = 0; i < lazy->bucket_count; i++) {
		struct frame *next;

		for (struct frame *frame = LIST_FIRST(&lazy->buckets[i]); frame;
		     frame = next) {
			next = LIST_NEXT(frame, in_bucket);
			kfdrt_pin_release(&frame->pin);
			free(frame);
		}
	}
	free(lazy);
}

uint64_t kfdrt_lazy_mapped_bytes(const struct kfdrt_lazy *lazy)
{
	return lazy->mapped_bytes;
}

uint64_t kfdrt_lazy_piece_bytes(const struct kfdrt_region *region)
{
	return lazy_of(region)->piece_bytes;
}

size_t kfdrt_lazy_budget(const struct kfdrt_region *region)
{
	return lazy_of(region)->budget;
}

static struct bucket *bucket_of(struct kfdrt_lazy *lazy, uint64_t piece)
{
	return &lazy->buckets[piece % lazy->bucket_count];
}

static struct frame *find_locked(struct kfdrt_lazy *lazy, uint64_t piece)
{
	struct frame *frame;

	LIST_FOREACH(frame, bucket_of(lazy, piece), in_bucket)
		if (frame->piece == piece)
			break;
	return frame;
}

static void hold_locked(struct kfdrt_lazy *lazy, struct frame *frame)
{
	if (frame->holders++)
		return;
	TAILQ_REMOVE(&lazy->idle, frame, in_idle);
	lazy->held_frames++;
}

/* Add up to @count idle frames, which have no piece and are the first to be
 * used. */
static int grow_locked(struct kfdrt_lazy *lazy, size_t count)
{
	for (; count && lazy->frames < lazy->budget; count--) {
		struct frame *frame = calloc(1, sizeof(*frame));

		if (!frame)
			return kfdrt_fail_memory();
		frame->piece = UINT64_MAX;
		LIST_INSERT_HEAD(bucket_of(lazy, frame->piece), frame,
				 in_bucket);
		TAILQ_INSERT_HEAD(&lazy->idle, frame, in_idle);
		lazy->frames++;
	}
	return 0;
}

static int assign_locked(struct kfdrt_lazy *lazy, const uint64_t *pieces,
			 size_t count)
{
	size_t unheld = 0, missing = 0;
	struct frame *frame;
	int error;

	for (size_t i = 0; i < count; i++) {
		frame = find_locked(lazy, pieces[i]);
		missing += !frame;
		unheld += !frame || !frame->holders;
	}
	if (unheld > lazy->budget - lazy->held_frames)
		return -EAGAIN;
	error = grow_locked(lazy, missing);
	if (error)
		return error;

	/* Hold the pieces that have a frame first, so that the others cannot
	 * evict them. */
	for (size_t i = 0; i < count; i++)
		if ((frame = find_locked(lazy, pieces[i])))
			hold_locked(lazy, frame);
	for (size_t i = 0; missing && i < count; i++) {
		if (find_locked(lazy, pieces[i]))
			continue;
		frame = TAILQ_FIRST(&lazy->idle);
		hold_locked(lazy, frame);
		LIST_REMOVE(frame, in_bucket);
		frame->piece = pieces[i];
		LIST_INSERT_HEAD(bucket_of(lazy, pieces[i]), frame, in_bucket);
	}
	return 0;
}

static int fill(const struct kfdrt_region *region, struct frame *frame,
		uint64_t piece)
{
	struct kfdrt_lazy *lazy = lazy_of(region);
	struct kfdrt_pin_request request = {
		.start = max_u64(piece * lazy->piece_bytes, region->start),
		.end = min_u64((piece + 1) * lazy->piece_bytes, region->end),
		.piece_bytes = lazy->piece_bytes,
		.flags = lazy->flags,
	};
	int error;

	kfdrt_pin_release(&frame->pin);
	lazy->mapped_bytes -= frame->mapped_bytes;
	frame->mapped_bytes = 0;

	error = kfdrt_pin_take(&frame->pin, &request);
	if (error)
		return error;
	frame->mapped_piece = piece;
	frame->mapped_bytes = request.end - request.start;
	lazy->mapped_bytes += frame->mapped_bytes;
	return 0;
}

static int fill_locked(const struct kfdrt_region *region, uint64_t piece)
{
	struct kfdrt_lazy *lazy = lazy_of(region);
	struct frame *frame = find_locked(lazy, piece);
	int error;

	while (frame->filling)
		pthread_cond_wait(&lazy->changed, &lazy->lock);
	if (frame->mapped_bytes && frame->mapped_piece == piece)
		return 0;
	frame->filling = true;
	kfdrt_unlock(&lazy->lock);
	error = fill(region, frame, piece);
	kfdrt_lock(&lazy->lock, LOCK_LAZY);
	frame->filling = false;
	pthread_cond_broadcast(&lazy->changed);
	return error;
}

int kfdrt_lazy_acquire(const struct kfdrt_region *region,
		       const uint64_t *pieces, size_t count)
{
	struct kfdrt_lazy *lazy = lazy_of(region);
	uint64_t ticket;
	bool assigned;
	int error;

	kfdrt_lock(&lazy->lock, LOCK_LAZY);
	ticket = lazy->tickets++;
	while (lazy->serving != ticket ||
	       (error = assign_locked(lazy, pieces, count)) == -EAGAIN)
		pthread_cond_wait(&lazy->changed, &lazy->lock);
	lazy->serving++;
	pthread_cond_broadcast(&lazy->changed);
	assigned = !error;
	for (size_t i = 0; !error && i < count; i++)
		error = fill_locked(region, pieces[i]);
	kfdrt_unlock(&lazy->lock);
	if (error && assigned)
		kfdrt_lazy_release(region, pieces, count);
	return error;
}

void kfdrt_lazy_release(const struct kfdrt_region *region,
			const uint64_t *pieces, size_t count)
{
	struct kfdrt_lazy *lazy = lazy_of(region);

	kfdrt_lock(&lazy->lock, LOCK_LAZY);
	for (size_t i = 0; i < count; i++) {
		struct frame *frame = find_locked(lazy, pieces[i]);

		if (--frame->holders)
			continue;
		TAILQ_INSERT_TAIL(&lazy->idle, frame, in_idle);
		lazy->held_frames--;
	}
	pthread_cond_broadcast(&lazy->changed);
	kfdrt_unlock(&lazy->lock);
}
