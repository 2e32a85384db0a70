#include "api/stream/stream.h"

#include "api/stream/backlog.h"
#include "api/stream/call.h"
#include "api/stream/task.h"

#include <stdlib.h>

#define WAIT_FLAGS (KFDRT_STREAM_SPIN | KFDRT_STREAM_SLEEP)
#define KERNARG_FLAGS \
	(KFDRT_STREAM_HOST_KERNARGS | KFDRT_STREAM_DEVICE_KERNARGS)
#define STREAM_FLAGS                                          \
	(WAIT_FLAGS | KERNARG_FLAGS | KFDRT_STREAM_NONBLOCK | \
	 KFDRT_STREAM_EXCLUSIVE | KFDRT_STREAM_AGENT_FENCES | \
	 KFDRT_STREAM_TIMESTAMPS)

static struct registry {
	pthread_mutex_t lock; /* guards additions, and each stream's state */
	struct kfdrt_stream *_Atomic streams;
	uint32_t count;
} registry = { .lock = PTHREAD_MUTEX_INITIALIZER };

struct kfdrt_stream *kfdrt_streams(void)
{
	return registry.streams;
}

void kfdrt_keep_error(struct kfdrt_kept_error *kept, int error, uint64_t tick)
{
	const char *cause = kfdrt_error_text();

	if (kept->error)
		return;
	memcpy(kept->cause, cause, strlen(cause) + 1);
	kept->tick = tick;
	kept->error = error;
}

static void close_own_queues(struct kfdrt_stream *stream)
{
	if (stream->pools == &stream->device->pools)
		return;
	kfdrt_pools_close(stream->pools);
	free(stream->pools);
	stream->pools = &stream->device->pools;
	stream->previous_queue = NULL;
}

/* Make a destroyed stream spare, if it has finished. */
static void reap(struct kfdrt_stream *stream)
{
	struct kfdrt_timeline *timeline = &stream->timeline;

	if (pthread_mutex_trylock(&stream->lock))
		return;
	if (!stream->touching &&
	    kfdrt_timeline_reached(timeline, kfdrt_timeline_tail(timeline))) {
		close_own_queues(stream);
		kfdrt_times_collect(stream);
		kfdrt_times_free(&stream->times);
		kfdrt_store_trim(&stream->store);
		stream->timeline.gpus = bit_u64(stream->device->gpu->index);
		/* A late error has yet to reach an event's or the device's
		 * wait. */
		if (!stream->death.error && !stream->late.error)
			stream->state = STREAM_SPARE;
	}
	pthread_mutex_unlock(&stream->lock);
}

static struct kfdrt_stream *add_stream(struct kfdrt_device *device)
{
	struct kfdrt_stream *stream =
		aligned_alloc(CPU_CACHE_LINE, sizeof(*stream));

	if (!stream)
		return NULL;
	*stream = (struct kfdrt_stream){
		.generation = kfdrt_runtime.generation,
		.device = device,
		.pools = &device->pools,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.timeline.gpus = bit_u64(device->gpu->index),
		.held_from = NOT_HELD,
		.backlog_end = &stream->backlog,
		.work_arrived = PTHREAD_COND_INITIALIZER,
		.number = ++registry.count,
		.next = registry.streams,
	};
	kfdrt_store_init(&stream->store, device->gpu, &stream->timeline);
	registry.streams = stream;
	return stream;
}

static struct kfdrt_stream *take_stream(struct kfdrt_device *device)
{
	struct kfdrt_stream *found = NULL;

	pthread_mutex_lock(&registry.lock);
	for (struct kfdrt_stream *s = registry.streams; s; s = s->next) {
		if (s->state == STREAM_DRAINING)
			reap(s);
		if (s->state == STREAM_SPARE && s->device == device)
			found = s;
	}
	if (!found)
		found = add_stream(device);
	if (found)
		found->state = STREAM_LIVE;
	pthread_mutex_unlock(&registry.lock);
	return found;
}

static int check_stream_flags(struct kfdrt_gpu *gpu, uint32_t flags)
{
	if ((flags & WAIT_FLAGS) == WAIT_FLAGS ||
	    (flags & KERNARG_FLAGS) == KERNARG_FLAGS)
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

int kfdrt_stream_create(kfdrt_device *device, uint32_t flags,
			kfdrt_stream **stream)
{
	int error = kfdrt_check_handle(device, "device");
	struct kfdrt_pools *own = NULL;
	struct kfdrt_stream *created;

	if (!error)
		error = check_stream_flags(device->gpu, flags);
	if (error)
		return error;
	if (!stream)
		return kfdrt_fail_null("stream");
	if (flags & KFDRT_STREAM_EXCLUSIVE) {
		own = malloc(sizeof(*own));
		if (!own)
			return kfdrt_fail_memory();
		kfdrt_pools_init(own, device->gpu, true);
	}
	created = take_stream(device);
	if (!created) {
		free(own);
		return kfdrt_fail_memory();
	}
	pthread_mutex_lock(&created->lock);
	created->flags = flags;
	created->pools = own ? own : &device->pools;
	created->calls = 0;
	created->last_engine = KFDRT_AQL_ENGINE;
	pthread_mutex_unlock(&created->lock);
	*stream = created;
	return 0;
}

void kfdrt_stream_destroy(kfdrt_stream *stream)
{
	struct kfdrt_point end;

	if (!kfdrt_is_live(stream))
		return;
	/* If this fails the stream has, and its work will not run anyway. */
	kfdrt_stream_end(stream, &end);
	pthread_mutex_lock(&registry.lock);
	stream->state = STREAM_DRAINING;
	reap(stream);
	pthread_mutex_unlock(&registry.lock);
}

kfdrt_device *kfdrt_stream_device(const kfdrt_stream *stream)
{
	return kfdrt_is_live(stream) ? stream->device : NULL;
}

int kfdrt_stream_gpu(const kfdrt_stream *stream, struct kfdrt_gpu **gpu)
{
	int error = kfdrt_check_handle(stream, "stream");

	if (!error)
		*gpu = stream->device->gpu;
	return error;
}

int kfdrt_side_stream(struct kfdrt_device *device, struct kfdrt_stream **side)
{
	struct kfdrt_stream *stream = NULL;
	int error;

	*side = device->side;
	if (*side)
		return 0;
	error = kfdrt_stream_create(device, 0, &stream);
	if (error)
		return error;
	if (atomic_compare_exchange_strong(&device->side, side, stream))
		*side = stream;
	else
		kfdrt_stream_destroy(stream);
	return 0;
}

void kfdrt_streams_stop(void)
{
	for (struct kfdrt_stream *s = registry.streams; s; s = s->next)
		kfdrt_backlog_alert(s);
	for (struct kfdrt_stream *s = registry.streams; s; s = s->next)
		if (s->has_worker)
			pthread_join(s->worker, NULL);
	for (struct kfdrt_stream *s = registry.streams; s; s = s->next)
		close_own_queues(s);
}

void kfdrt_streams_close(void)
{
	while (registry.streams) {
		struct kfdrt_stream *stream = registry.streams;

		registry.streams = stream->next;
		kfdrt_backlog_drop(stream);
		kfdrt_times_collect(stream);
		kfdrt_times_free(&stream->times);
		kfdrt_store_free(&stream->store);
		kfdrt_timeline_free(&stream->timeline);
		pthread_cond_destroy(&stream->work_arrived);
		pthread_mutex_destroy(&stream->lock);
		free(stream);
	}
	registry.count = 0;
}

void kfdrt_streams_after_fork(void)
{
	registry = (struct registry){ .lock = PTHREAD_MUTEX_INITIALIZER };
}
