/*
 * The life of a stream. It is spare until it is created, then live, then
 * draining from its destruction until its work is done, and then spare again.
 *
 * Independently of that, it is active from its first call until it is seen to
 * be idle. Only active streams hold memory, and only they are visited by
 * operations on all streams.
 */
#include "api/stream/call.h"
#include "api/stream/reports.h"
#include "api/stream/scheduler.h"
#include "api/stream/wait.h"
#include "base/fork.h"

#include <stdlib.h>

/* This many of a GPU's streams may stay active while idle, so that they start
 * again fast. */
#define KEPT_ACTIVE 16
/* How many old streams each new one looks at, which keeps the lists short. */
#define SWEPT_AT_ONCE 2

static struct {
	pthread_mutex_t lock;
	struct kfdrt_stream *_Atomic all;
	uint32_t count;
	struct streams {
		struct kfdrt_stream_list active, draining, spare;
		_Atomic size_t active_count;
		/* It is never spare, since ordered streams point into it. */
		struct kfdrt_stream *default_stream;
	} by_gpu[KFDRT_MAX_DEVICES];
} registry KFDRT_PER_PROCESS;

struct kfdrt_stream *kfdrt_streams(void)
{
	return registry.all;
}

static struct streams *streams_of(const struct kfdrt_device *device)
{
	return &registry.by_gpu[device->gpu->index];
}

/* A TAILQ that is all zeros is empty, but needs initialising before an insert
 * at its tail. */
static struct kfdrt_stream_list *usable(struct kfdrt_stream_list *list)
{
	if (TAILQ_EMPTY(list))
		TAILQ_INIT(list);
	return list;
}

static void free_buffers(struct kfdrt_stream_buffer *buffer)
{
	for (struct kfdrt_stream_buffer *next; buffer; buffer = next) {
		next = buffer->next;
		kfdrt_cmdbuf_finish(&buffer->cmdbuf);
		free(buffer);
	}
}

/* Put the stream back on its device's common pools. Return: its old pools,
 * whose reference is now the caller's. */
static struct kfdrt_pools *take_pools(struct kfdrt_stream *stream)
{
	struct kfdrt_pools *pools = stream->pools;

	stream->pools = &stream->device->pools;
	stream->previous_queue = stream->direct = NULL;
	return pools;
}

/* Add @change to the number of streams that should each have an AQL queue. */
static void count_for_queue(const struct kfdrt_stream *stream, int change)
{
	if (!(stream->flags & KFDRT_STREAM_LAZY))
		kfdrt_pool_of(stream->pools, KFDRT_AQL_ENGINE)->streams +=
			change;
}

static bool is_idle(struct kfdrt_stream *stream)
{
	for (const struct kfdrt_stream_buffer *b = stream->buffers; b;
	     b = b->next)
		if (b->lent)
			return false;
	return !stream->busy && kfdrt_point_reached(kfdrt_stream_tail(stream));
}

/* Keep a little in each buffer, and move the rest to *@spare. */
static void rewind_buffers(struct kfdrt_stream *stream,
			   struct kfdrt_chunk **spare)
{
	for (struct kfdrt_stream_buffer *b = stream->buffers; b; b = b->next)
		for (struct kfdrt_arena *a = &b->cmdbuf.heap; a; a = a->next)
			kfdrt_arena_reset(a, true, spare);
	atomic_store_explicit(&stream->timeline.gpus,
			      bit_u64(stream->device->gpu->index),
			      memory_order_relaxed);
}

static bool is_warm(const struct kfdrt_stream *stream)
{
	for (const struct kfdrt_stream_buffer *b = stream->buffers; b;
	     b = b->next)
		if (b->cmdbuf.heap.warm)
			return true;
	return false;
}

static void make_spare(struct kfdrt_stream *stream)
{
	struct streams *streams = streams_of(stream->device);

	kfdrt_times_finish(stream);
	kfdrt_lock(&registry.lock, LOCK_STREAMS);
	if (!stream->death && stream != streams->default_stream)
		TAILQ_INSERT_HEAD(&streams->spare, stream, among_unused);
	kfdrt_unlock(&registry.lock);
}

/* Take an idle stream off the active list, unless a wait has yet to report its
 * error. If it has been destroyed, it becomes spare. */
static void deactivate(struct kfdrt_stream *stream)
{
	struct streams *streams = streams_of(stream->device);
	struct kfdrt_stream_buffer *buffers = NULL;
	struct kfdrt_chunk *spare = NULL;
	struct kfdrt_pools *pools = NULL;
	bool ends = false;

	kfdrt_lock(&registry.lock, LOCK_STREAMS);
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	bool idle = is_idle(stream);

	if (idle)
		rewind_buffers(stream, &spare);
	if (idle && !stream->has_late && !kfdrt_stream_has_report(stream)) {
		if (stream->active) {
			TAILQ_REMOVE(&streams->active, stream, among_active);
			streams->active_count--;
		}
		stream->active = stream->ahead = false;
		stream->direct = NULL;
		ends = stream->state == STREAM_DRAINING;
		if (ends || !is_warm(stream)) {
			buffers = stream->buffers;
			stream->buffers = NULL;
		}
	}
	if (ends) {
		TAILQ_REMOVE(&streams->draining, stream, among_unused);
		stream->state = STREAM_SPARE;
		stream->owner = NULL;
		count_for_queue(stream, -1);
		pools = take_pools(stream);
	}
	kfdrt_unlock(&stream->lock);
	kfdrt_unlock(&registry.lock);
	free_buffers(buffers);
	kfdrt_chunks_give(spare);
	kfdrt_pools_put(pools);
	if (ends)
		make_spare(stream);
	else if (idle && kfdrt_tracing())
		kfdrt_times_collect(stream);
}

void kfdrt_stream_retire(struct kfdrt_stream *stream)
{
	struct kfdrt_chunk *spare = NULL;
	bool idle, stays;

	kfdrt_lock(&stream->lock, LOCK_STREAM);
	idle = stream->active && is_idle(stream);
	stays = stream->state == STREAM_LIVE &&
		streams_of(stream->device)->active_count <= KEPT_ACTIVE;
	if (idle && stays)
		rewind_buffers(stream, &spare);
	kfdrt_unlock(&stream->lock);
	kfdrt_chunks_give(spare);
	if (idle && !stays)
		deactivate(stream);
}

/* Move the first of the active or the draining streams to the end of its list,
 * and deactivate it if it can be. Return: false if there is none. */
static bool sweep(struct streams *streams, bool draining)
{
	kfdrt_lock(&registry.lock, LOCK_STREAMS);
	struct kfdrt_stream *oldest =
		TAILQ_FIRST(draining ? &streams->draining : &streams->active);

	if (oldest && draining) {
		TAILQ_REMOVE(&streams->draining, oldest, among_unused);
		TAILQ_INSERT_TAIL(&streams->draining, oldest, among_unused);
	} else if (oldest) {
		TAILQ_REMOVE(&streams->active, oldest, among_active);
		TAILQ_INSERT_TAIL(&streams->active, oldest, among_active);
	}
	kfdrt_unlock(&registry.lock);
	if (oldest && kfdrt_point_reached(kfdrt_stream_tail(oldest)))
		deactivate(oldest);
	return oldest;
}

void kfdrt_stream_activate(struct kfdrt_stream *stream)
{
	struct streams *streams = streams_of(stream->device);

	for (int i = 0;
	     i < SWEPT_AT_ONCE && streams->active_count >= KEPT_ACTIVE; i++)
		sweep(streams, false);
	kfdrt_lock(&registry.lock, LOCK_STREAMS);
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (!stream->active) {
		TAILQ_INSERT_TAIL(usable(&streams->active), stream,
				  among_active);
		streams->active_count++;
	}
	stream->active = true;
	kfdrt_unlock(&stream->lock);
	kfdrt_unlock(&registry.lock);
}

void kfdrt_streams_trim(void)
{
	for (int i = 0; i < KFDRT_MAX_DEVICES; i++)
		for (size_t left = registry.by_gpu[i].active_count; left;
		     left--)
			sweep(&registry.by_gpu[i], false);
}

int kfdrt_active_tails(const struct kfdrt_device *device, uint32_t flags,
		       struct kfdrt_points *tails)
{
	struct kfdrt_stream *stream;
	int error = 0;

	kfdrt_lock(&registry.lock, LOCK_STREAMS);
	TAILQ_FOREACH(stream, &streams_of(device)->active, among_active)
		if (!error && (!flags || stream->flags & flags))
			error = kfdrt_points_add(tails,
						 kfdrt_stream_tail(stream));
	kfdrt_unlock(&registry.lock);
	return error;
}

static struct kfdrt_stream *add_stream(struct kfdrt_device *device)
{
	struct kfdrt_stream *stream =
		aligned_alloc(CPU_CACHE_LINE, sizeof(*stream));

	if (!stream)
		return NULL;
	*stream = (struct kfdrt_stream){
		.generation = device->generation,
		.device = device,
		.pools = &device->pools,
		.timeline.gpus = bit_u64(device->gpu->index),
		.held_from = NOT_HELD,
		.backlog_end = &stream->backlog,
		.number = ++registry.count,
		.next = registry.all,
	};
	TAILQ_INIT(&stream->parking.behind);
	TAILQ_INIT(&stream->parking.waiters);
	registry.all = stream;
	return stream;
}

/* Find a spare stream, or make a new one. Hold the registry's lock. */
static int find_unused(struct kfdrt_device *device, uint32_t flags,
		       struct kfdrt_stream **found)
{
	struct streams *streams = streams_of(device);

	if (flags & STREAM_ORDER_FLAGS && !streams->default_stream &&
	    !(streams->default_stream = add_stream(device)))
		return kfdrt_fail_memory();
	if (flags & KFDRT_STREAM_DEFAULT) {
		*found = streams->default_stream;
		if ((*found)->state == STREAM_LIVE)
			return kfdrt_fail(-EBUSY,
					  "GPU %d has a default stream already",
					  device->gpu->index);
		if ((*found)->state == STREAM_DRAINING)
			TAILQ_REMOVE(&streams->draining, *found, among_unused);
	} else if ((*found = TAILQ_FIRST(&streams->spare))) {
		TAILQ_REMOVE(&streams->spare, *found, among_unused);
	} else if (!(*found = add_stream(device))) {
		return kfdrt_fail_memory();
	}
	return 0;
}

int kfdrt_stream_new(struct kfdrt_device *device, uint32_t flags,
		     const struct kfdrt_queue_class *queue_class,
		     struct kfdrt_stream **created)
{
	struct streams *streams = streams_of(device);
	struct kfdrt_pools *pools;
	struct kfdrt_stream *stream;
	int error;

	for (int i = 0; i < SWEPT_AT_ONCE && sweep(streams, true); i++)
		continue;
	error = kfdrt_pools_take(&device->pools, queue_class,
				 flags & KFDRT_STREAM_EXCLUSIVE, &pools);
	if (error)
		return error;
	if (kfdrt_option(OPTION_NO_RESIDENT))
		flags &= ~KFDRT_STREAM_RESIDENT;
	if (flags & KFDRT_STREAM_RESIDENT)
		error = kfdrt_pool_ensure(&pools->resident);
	kfdrt_lock(&registry.lock, LOCK_STREAMS);
	if (!error)
		error = find_unused(device, flags, &stream);
	if (!error) {
		kfdrt_lock(&stream->lock, LOCK_STREAM);
		if (stream->state == STREAM_DRAINING)
			count_for_queue(stream, -1);
		stream->state = STREAM_LIVE;
		stream->flags = flags;
		stream->pools = pools;
		count_for_queue(stream, 1);
		stream->direct = NULL;
		stream->calls = 0;
		/* Without agent fences, expect runs of one dispatch, each
		 * followed by a wait. */
		stream->run.length = stream->run.last_length =
			!(flags & KFDRT_STREAM_AGENT_FENCES);
		stream->run.needed = true;
		stream->last_engine = KFDRT_AQL_ENGINE;
		kfdrt_order_attach(stream, streams->default_stream);
		kfdrt_unlock(&stream->lock);
		*created = stream;
	}
	kfdrt_unlock(&registry.lock);
	if (error)
		kfdrt_pools_put(pools);
	else if (!(flags & KFDRT_STREAM_LAZY))
		kfdrt_pool_provide(kfdrt_pool_of(pools, KFDRT_AQL_ENGINE), 0);
	return error;
}

void kfdrt_side_stream_share(struct kfdrt_stream *side,
			     struct kfdrt_stream *owner)
{
	kfdrt_pools_hold(owner->pools);
	kfdrt_lock(&side->lock, LOCK_STREAM);
	struct kfdrt_pools *old = take_pools(side);

	side->pools = owner->pools;
	kfdrt_unlock(&side->lock);
	kfdrt_pools_put(old);
}

void kfdrt_stream_drain(struct kfdrt_stream *stream)
{
	kfdrt_lock(&registry.lock, LOCK_STREAMS);
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (stream->state == STREAM_LIVE) {
		stream->state = STREAM_DRAINING;
		TAILQ_INSERT_TAIL(usable(&streams_of(stream->device)->draining),
				  stream, among_unused);
	}
	kfdrt_unlock(&stream->lock);
	kfdrt_unlock(&registry.lock);
	deactivate(stream);
}

void kfdrt_streams_alert(void)
{
	for (struct kfdrt_stream *s = registry.all; s; s = s->next)
		kfdrt_wake_nappers(s);
	kfdrt_scheduler_alert();
	/* Sleepers on KFD's event look again by themselves, but not as soon. */
	if (registry.all)
		kfdrt_event_wake();
}

void kfdrt_streams_stop(void)
{
	for (struct kfdrt_stream *s = registry.all; s; s = s->next)
		kfdrt_pools_put(take_pools(s));
}

void kfdrt_streams_close(void)
{
	/* A stream's steps may refer to the timelines of others. */
	for (struct kfdrt_stream *s = registry.all; s; s = s->next) {
		kfdrt_times_finish(s);
		while (kfdrt_late_error_take(s, UINT64_MAX))
			continue;
		free_buffers(s->buffers);
	}
	while (registry.all) {
		struct kfdrt_stream *stream = registry.all;

		registry.all = stream->next;
		kfdrt_timeline_free(&stream->timeline);
		free(stream);
	}
	registry.count = 0;
	memset(registry.by_gpu, 0, sizeof(registry.by_gpu));
	kfdrt_scheduler_close();
}
