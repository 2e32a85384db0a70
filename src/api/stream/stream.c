/*
 * The life of a stream: spare, live, draining, and spare again. Apart from that
 * it is active from its first call until it is seen idle. Only active streams
 * hold memory, and only they are visited by whatever concerns all streams.
 */
#include "api/stream/call.h"
#include "api/stream/capture.h"
#include "api/stream/reports.h"
#include "api/stream/scheduler.h"
#include "api/stream/wait.h"
#include "base/fork.h"

#include <stdlib.h>

#define WAIT_FLAGS (KFDRT_STREAM_SPIN | KFDRT_STREAM_SLEEP)
#define KERNARG_FLAGS \
	(KFDRT_STREAM_HOST_KERNARGS | KFDRT_STREAM_DEVICE_KERNARGS)
#define ORDER_FLAGS (KFDRT_STREAM_DEFAULT | KFDRT_STREAM_ORDERED)
#define PRIORITY_FLAGS (KFDRT_STREAM_HIGH_PRIORITY | KFDRT_STREAM_LOW_PRIORITY)
#define STREAM_FLAGS                                                        \
	(WAIT_FLAGS | KERNARG_FLAGS | ORDER_FLAGS | KFDRT_STREAM_NONBLOCK | \
	 KFDRT_STREAM_EXCLUSIVE | KFDRT_STREAM_AGENT_FENCES |               \
	 KFDRT_STREAM_TIMESTAMPS | PRIORITY_FLAGS | KFDRT_STREAM_LAZY |     \
	 KFDRT_STREAM_RESIDENT)

static_assert(KFDRT_POOL_MASKS == KFDRT_MAX_CU_MASKS, "the public limit");

/* So many of a GPU's streams may stay active while idle, to start again fast.
 */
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

/* A list that is all zeros is empty, but cannot take a tail. */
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

/* Return: its pools, whose reference is now the caller's. */
static struct kfdrt_pools *take_pools(struct kfdrt_stream *stream)
{
	struct kfdrt_pools *pools = stream->pools;

	stream->pools = &stream->device->pools;
	stream->previous_queue = stream->direct = NULL;
	return pools;
}

/* Count a stream in (1) or out (-1) of those that are owed an AQL queue. */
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

/* Hold the registry's lock. */
static int find_unused(struct kfdrt_device *device, uint32_t flags,
		       struct kfdrt_stream **found)
{
	struct streams *streams = streams_of(device);

	if (flags & ORDER_FLAGS && !streams->default_stream &&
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

static int create(struct kfdrt_device *device, uint32_t flags,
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
		/* Short of agent fences, expect one call and then a wait. */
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

static int check_stream_flags(struct kfdrt_gpu *gpu, uint32_t flags)
{
	if ((flags & WAIT_FLAGS) == WAIT_FLAGS ||
	    (flags & KERNARG_FLAGS) == KERNARG_FLAGS ||
	    (flags & PRIORITY_FLAGS) == PRIORITY_FLAGS ||
	    (flags & KFDRT_STREAM_DEFAULT &&
	     flags & (KFDRT_STREAM_ORDERED | KFDRT_STREAM_EXCLUSIVE |
		      PRIORITY_FLAGS)))
		return kfdrt_fail(-EINVAL, "flags 0x%x contradict each other",
				  flags);
	if (flags & KFDRT_STREAM_DEVICE_KERNARGS &&
	    !kfdrt_gpu_cpu_writable(gpu))
		return kfdrt_fail(
			-ENOTSUP,
			"the CPU cannot write kernargs to GPU %d's memory",
			gpu->index);
	return kfdrt_check_flags(flags, STREAM_FLAGS);
}

/* A mask that allows every unit is no mask, so that it needs no queues. */
static int read_cu_mask(const struct kfdrt_gpu *gpu, const uint32_t *cu_mask,
			size_t words, struct kfdrt_queue_class *queue_class)
{
	uint32_t units = min_u64(gpu->compute_units, KFDRT_CU_MASK_WORDS * 32);
	uint32_t allowed = 0;

	if (!cu_mask)
		return kfdrt_fail_null("cu_mask");
	for (uint32_t i = 0; i < units && i / 32 < words; i++) {
		uint32_t bit = cu_mask[i / 32] & 1U << i % 32;

		queue_class->cu_mask[i / 32] |= bit;
		allowed += bit != 0;
	}
	if (!allowed)
		return kfdrt_fail(
			-EINVAL,
			"the mask allows none of the %u compute units of GPU %d",
			units, gpu->index);
	if (allowed < units)
		queue_class->mask_words = divide_up(units, 32);
	return 0;
}

static int create_checked(kfdrt_device *device, uint32_t flags,
			  struct kfdrt_queue_class *queue_class,
			  kfdrt_stream **stream)
{
	int error = check_stream_flags(device->gpu, flags);

	if (error)
		return error;
	if (flags & PRIORITY_FLAGS)
		queue_class->priority =
			flags & KFDRT_STREAM_HIGH_PRIORITY ? 1 : -1;
	return stream ? create(device, flags, queue_class, stream)
		      : kfdrt_fail_null("stream");
}

int kfdrt_stream_create(kfdrt_device *device, uint32_t flags,
			kfdrt_stream **stream)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_queue_class queue_class = { 0 };
	int error = kfdrt_check_handle(device, "device");

	return error ? error
		     : create_checked(device, flags, &queue_class, stream);
}

int kfdrt_stream_create_masked(kfdrt_device *device, uint32_t flags,
			       const uint32_t *cu_mask, size_t words,
			       kfdrt_stream **stream)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_queue_class queue_class = { 0 };
	int error = kfdrt_check_handle(device, "device");

	if (!error && flags & KFDRT_STREAM_DEFAULT)
		error = kfdrt_fail(-EINVAL,
				   "the default stream cannot have a CU mask");
	if (!error)
		error = read_cu_mask(device->gpu, cu_mask, words, &queue_class);
	return error ? error
		     : create_checked(device, flags, &queue_class, stream);
}

int kfdrt_stream_set_wait(kfdrt_stream *stream, uint32_t flags)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(stream, "stream");

	if (!error)
		error = kfdrt_check_flags(flags, WAIT_FLAGS);
	if (!error)
		error = check_stream_flags(stream->device->gpu, flags);
	if (error)
		return error;
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	stream->flags = (stream->flags & ~WAIT_FLAGS) | flags;
	kfdrt_unlock(&stream->lock);
	return 0;
}

int kfdrt_side_stream(struct kfdrt_device *device, struct kfdrt_stream *owner,
		      uint64_t call, struct kfdrt_stream **side)
{
	const uint32_t inherited =
		WAIT_FLAGS | KERNARG_FLAGS | KFDRT_STREAM_TIMESTAMPS;
	const struct kfdrt_pools *like = owner && owner->device == device
						 ? owner->pools
						 : &device->pools;
	int error = create(device,
			   (owner ? owner->flags & inherited : 0) |
				   KFDRT_STREAM_LAZY,
			   &like->queue_class, side);

	if (error || !owner)
		return error;
	kfdrt_lock(&(*side)->lock, LOCK_STREAM);
	(*side)->owner = kfdrt_stream_root(owner);
	(*side)->calls = call;
	kfdrt_unlock(&(*side)->lock);
	return 0;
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

void kfdrt_stream_destroy(kfdrt_stream *stream)
{
	KFDRT_KEEP_OPEN;

	if (!kfdrt_is_live(stream))
		return;
	kfdrt_capture_leave(stream);
	kfdrt_stream_end(stream);
	kfdrt_stream_drain(stream);
}

kfdrt_device *kfdrt_stream_device(const kfdrt_stream *stream)
{
	return kfdrt_is_live(stream) ? stream->device : NULL;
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
