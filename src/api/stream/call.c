#include "api/stream/call.h"

#include "api/stream/backlog.h"
#include "api/stream/run.h"
#include "api/stream/wait.h"

#include <inttypes.h>
#include <stdlib.h>

/*
 * Once all streams together hold PROCESS_CAPS times the cap, each may hold only
 * ALWAYS_ALLOWED_BYTES. That allowance keeps a stalled stream from stopping the
 * others.
 */
#define PROCESS_CAPS 4
#define ALWAYS_ALLOWED_BYTES (64 * KIB)
/* Collecting reads the timeline and writes the trace, so do it in bulk. */
#define COLLECT_EVERY 256

#define MARK(name) \
	{ .group_size = 1, .flags = COMMAND_MARK, .label.what = (name) }

static const struct kfdrt_command wait_mark = MARK("wait");
const struct kfdrt_command kfdrt_event_mark = MARK("event");

static uint64_t less(uint64_t value, uint64_t part)
{
	return value - min_u64(value, part);
}

static ALWAYS_INLINE uint64_t room_in(const struct kfdrt_cmdbuf *cmdbuf)
{
	uint64_t cap = kfdrt_option(OPTION_PENDING_CAP), held = 0;
	uint64_t shared =
		less(min_u64(cap, UINT64_MAX / PROCESS_CAPS) * PROCESS_CAPS,
		     kfdrt_pending_bytes);

	for (const struct kfdrt_arena *a = &cmdbuf->heap; a; a = a->next)
		held += a->held;
	return min_u64(less(cap, held),
		       max_u64(shared, less(ALWAYS_ALLOWED_BYTES, held)));
}

/* Return: whether there is room for @bytes. If not, there will be more once
 * *@point is reached. */
static bool find_room(struct kfdrt_call *call, uint64_t bytes,
		      struct kfdrt_point *point)
{
	struct kfdrt_cmdbuf *cmdbuf = call->cmdbuf;
	struct kfdrt_stream *stream = call->stream;
	struct kfdrt_chunk *spare = NULL;

	cmdbuf->target.room = room_in(cmdbuf);
	if (likely(cmdbuf->target.room > bytes))
		return true;
	*point = kfdrt_stream_tail(stream);
	/*
	 * An idle stream takes one call of any size. A side stream, or a call
	 * from the stream's own host function, is exempt too, since the pending
	 * work may be waiting for it.
	 */
	bool exempt = kfdrt_point_reached(*point) || stream->owner ||
		      kfdrt_in_host_function() == stream;

	for (struct kfdrt_arena *a = &cmdbuf->heap; a; a = a->next)
		kfdrt_arena_reclaim(a, &spare, &point->tick);
	kfdrt_chunks_give(spare);
	cmdbuf->target.room = exempt ? UINT64_MAX : room_in(cmdbuf);
	return cmdbuf->target.room > bytes;
}

static struct kfdrt_stream_buffer *lend_buffer(struct kfdrt_stream *stream)
{
	struct kfdrt_stream_buffer **link = &stream->buffers;

	while (*link && unlikely((*link)->lent))
		link = &(*link)->next;
	if (unlikely(!*link)) {
		*link = malloc(sizeof(**link));
		if (!*link)
			return NULL;
		kfdrt_cmdbuf_init(&(*link)->cmdbuf, stream->device,
				  &stream->timeline, &stream->lock);
		(*link)->next = NULL;
	}
	atomic_store_explicit(&(*link)->lent, true, memory_order_relaxed);
	return *link;
}

static ALWAYS_INLINE void describe(struct kfdrt_stream *stream,
				   struct kfdrt_target *target)
{
	target->pools = stream->pools;
	target->stream_flags = stream->flags;
	target->after = kfdrt_stream_is_settled(stream)
				? kfdrt_stream_tail(stream)
				: (struct kfdrt_point){ 0 };
}

uint64_t kfdrt_stream_target(kfdrt_stream *stream, struct kfdrt_target *target)
{
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	uint64_t number = stream->calls + 1;

	describe(stream, target);
	kfdrt_unlock(&stream->lock);
	return number;
}

static int borrow(struct kfdrt_call *call, struct kfdrt_stream *stream)
{
	struct kfdrt_stream_buffer *buffer;

	kfdrt_lock(&stream->lock, LOCK_STREAM);
	while (unlikely(!stream->active)) {
		kfdrt_unlock(&stream->lock);
		kfdrt_stream_activate(stream);
		kfdrt_lock(&stream->lock, LOCK_STREAM);
	}
	buffer = lend_buffer(stream);
	if (likely(buffer)) {
		describe(stream, &buffer->cmdbuf.target);
		call->mark_engine = stream->last_engine;
	}
	kfdrt_unlock(&stream->lock);
	if (unlikely(!buffer))
		return kfdrt_fail_memory();
	/* Set the fields one by one. The rest are set by the commit. */
	call->stream = stream;
	call->buffer = buffer;
	call->cmdbuf = &buffer->cmdbuf;
	call->first = NULL;
	call->link = &call->first;
	call->ticks = call->gpus = call->number = 0;
	call->rewind = buffer->cmdbuf.heap.cursor;
	call->all_quick = true;
	call->in_run = call->committed = call->published = false;
	kfdrt_cmdbuf_begin(call->cmdbuf);
	return 0;
}

int kfdrt_call_begin(struct kfdrt_call *call, struct kfdrt_stream *stream,
		     uint64_t bytes)
{
	struct kfdrt_point point;
	int error;

	kfdrt_assert_unlocked();
	while (!(error = borrow(call, stream)) &&
	       unlikely(!find_room(call, bytes, &point))) {
		kfdrt_call_end(call);
		if (stream->flags & KFDRT_STREAM_NONBLOCK) {
			/* The caller will try again until @point is reached. */
			kfdrt_run_end(point);
			return kfdrt_fail(
				-EAGAIN,
				"the stream's pending work is at the cap of %" PRIu64
				" bytes, or that of all streams at %d times as much (option pending_cap)",
				kfdrt_option(OPTION_PENDING_CAP), PROCESS_CAPS);
		}
		error = kfdrt_wait(point, KFDRT_FOREVER);
		if (error)
			return error;
	}
	return error;
}

/* Until the append, a submission's @end counts only its own ticks. */
static struct kfdrt_submission *
add_submission(struct kfdrt_call *call, const struct kfdrt_command *first,
	       uint64_t ticks)
{
	struct kfdrt_submission *submission =
		kfdrt_cmdbuf_alloc(call->cmdbuf, sizeof(*submission));

	if (unlikely(!submission))
		return NULL;
	*submission = (struct kfdrt_submission){
		.command = first, .end = ticks, .mark_engine = KFDRT_AQL_ENGINE
	};
	*call->link = submission;
	call->link = &submission->next;
	call->ticks += ticks;
	return submission;
}

static int add_timestamps(struct kfdrt_submission *submission)
{
	struct kfdrt_timestamp **link = &submission->timestamp;

	for (const struct kfdrt_command *c = submission->command; c;
	     c = c->next) {
		/* A compound command times its own steps. */
		if (c->flags & COMMAND_COMPOUND)
			continue;
		int error = kfdrt_timestamp_take(c->device, link);

		if (error)
			return error;
		(*link)->step = kfdrt_command_step(c);
		link = &(*link)->next;
		*link = NULL;
	}
	return 0;
}

int kfdrt_call_add(struct kfdrt_call *call,
		   const struct kfdrt_commands *commands)
{
	const struct kfdrt_target *target = &call->cmdbuf->target;
	struct kfdrt_submission *submission;
	bool serial = kfdrt_option(OPTION_ONE_ENGINE);
	int error = 0;

	if (!commands->count)
		return 0;
	submission = add_submission(call, commands->first, commands->count);
	if (unlikely(!submission))
		return -ENOMEM;
	for (const struct kfdrt_command *c = commands->first; c && !error;
	     c = c->next) {
		if (unlikely(c->kind == KFDRT_ENGINE_CPU))
			continue;
		error = kfdrt_pool_ensure(kfdrt_command_pool(call->stream, c));
		/* Without atomics, two completions at once could lose a
		 * count. */
		serial |= !c->device->gpu->host_atomics;
		if (c->device == target->device)
			call->mark_engine = (int)c->engine;
	}
	submission->flags = (serial ? SUBMISSION_SERIAL : 0) |
			    (call->in_run ? SUBMISSION_IN_RUN : 0);
	call->gpus |= commands->gpus;
	call->all_quick &= !!(commands->all_flags & COMMAND_QUICK);
	if (unlikely(commands->any_on_host) && !error) {
		if (call->all_quick && kfdrt_cmdbuf_is_next(call->cmdbuf)) {
			submission->flags |= SUBMISSION_IN_CALLER;
			call->cmdbuf->needs_idle = true;
		} else {
			error = kfdrt_workers_ensure(true);
		}
	}
	if (likely(!error))
		error = kfdrt_call_use_unnamed(call, commands);
	if (unlikely(kfdrt_stream_is_timed(call->stream)) && !error)
		error = add_timestamps(submission);
	return error;
}

int kfdrt_call_add_mark(struct kfdrt_call *call, struct kfdrt_point wait,
			struct kfdrt_timestamp *timestamp)
{
	struct kfdrt_submission *submission = add_submission(
		call, timestamp ? &kfdrt_event_mark : &wait_mark, 1);

	if (!submission)
		return -ENOMEM;
	submission->wait = wait;
	submission->timestamp = timestamp;
	submission->mark_engine = (int8_t)call->mark_engine;
	call->all_quick = false;
	call->gpus |= bit_u64(call->stream->device->gpu->index) |
		      (wait.timeline ? wait.timeline->gpus : 0);
	/* Only a timestamp needs a queue. The host can do any other mark. */
	return timestamp
		       ? kfdrt_pool_ensure(kfdrt_pool_of(
				 call->cmdbuf->target.pools, call->mark_engine))
		       : 0;
}

int kfdrt_call_add_wait(struct kfdrt_call *call, struct kfdrt_point point)
{
	if (point.timeline == &call->stream->timeline ||
	    kfdrt_point_reached(point))
		return 0;
	return kfdrt_call_add_mark(call, point, NULL);
}

static __attribute__((cold)) int reserve_slowly(struct kfdrt_call *call)
{
	struct kfdrt_stream *stream = call->stream;
	int error = 0;

	/* What its finished work depended on does not matter any more. */
	if (kfdrt_point_reached(kfdrt_stream_tail(stream)))
		stream->timeline.gpus = bit_u64(stream->device->gpu->index);
	if (!kfdrt_stream_has_failed(stream, call->gpus)) {
		error = kfdrt_timeline_reserve(
			&stream->timeline, stream->device->gpu, call->ticks);
		if (error)
			kfdrt_unlock(&stream->lock);
		return error;
	}
	kfdrt_unlock(&stream->lock);
	error = kfdrt_stream_failure(stream, call->gpus);
	return error ? error : -ERESTART;
}

int kfdrt_call_reserve(struct kfdrt_call *call)
{
	struct kfdrt_stream *stream = call->stream;

	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (unlikely(call->cmdbuf->needs_idle) &&
	    (!kfdrt_stream_is_settled(stream) ||
	     kfdrt_stream_tail(stream).tick !=
		     call->cmdbuf->target.after.tick)) {
		kfdrt_unlock(&stream->lock);
		return -ERESTART;
	}
	/* A call with no ticks needs no signal, unless it is warming the
	 * stream. */
	if (likely(kfdrt_ticks_reserve(stream, call->ticks, call->gpus)) ||
	    (!call->ticks && !call->cmdbuf->heap.warm))
		return 0;
	return reserve_slowly(call);
}

void kfdrt_call_append(struct kfdrt_call *call)
{
	struct kfdrt_stream *stream = call->stream;
	uint64_t tick = kfdrt_timeline_tail(&stream->timeline);
	bool stays_open;

	call->end =
		(struct kfdrt_point){ &stream->timeline, tick + call->ticks };
	if (!call->first)
		return;
	call->committed = true;
	/* Only the tail can be open, and other work ends a run in any case. */
	if (stream->run.open || !call->in_run)
		kfdrt_run_end_locked(stream);
	stays_open = call->in_run && !kfdrt_stream_is_timed(stream) &&
		     kfdrt_run_goes_on(stream);
	kfdrt_run_set_open(stream, stays_open ? call->end.tick : 0);
	/* The steps of a side stream belong to one call of its owner's. */
	stream->calls -= stream->owner != NULL;
	call->number = stream->calls + 1;
	if (!stream->backlog)
		stream->group.until = tick;
	for (struct kfdrt_submission *s = call->first; s; s = s->next) {
		s->end = tick += s->end;
		s->call = call->number;
	}
	*stream->backlog_end = call->first;
	stream->backlog_end = call->link;
	stream->direct = NULL;
	stream->last_engine = call->mark_engine;
	if (unlikely(call->gpus & ~stream->timeline.gpus))
		stream->timeline.gpus |= call->gpus;
	kfdrt_ticks_commit(stream, call->ticks);
	if (stream->flags & KFDRT_STREAM_ORDERED && unlikely(!stream->ahead))
		kfdrt_order_move_ahead(stream);
}

static void drop_timestamps(const struct kfdrt_call *call)
{
	for (const struct kfdrt_submission *s = call->first; s; s = s->next) {
		struct kfdrt_timestamp *next;

		for (struct kfdrt_timestamp *t = s->timestamp;
		     t && !(s->command->flags & COMMAND_MARK); t = next) {
			next = t->next;
			kfdrt_timestamp_give(t);
		}
	}
}

void kfdrt_call_end(struct kfdrt_call *call)
{
	struct kfdrt_cmdbuf *cmdbuf = call->cmdbuf;
	struct kfdrt_stream *stream = call->stream;

	if (unlikely(!call->committed))
		drop_timestamps(call);
	if ((!call->committed || call->published) && !cmdbuf->heap.turned)
		cmdbuf->heap.cursor = call->rewind;
	kfdrt_uses_close(&cmdbuf->user, call->committed ? call->end.tick : 0);
	for (struct kfdrt_arena *a = &cmdbuf->heap; a; a = a->next)
		if (unlikely(a->turned))
			kfdrt_arena_settle(
				a, call->committed
					   ? call->end.tick
					   : kfdrt_stream_tail(stream).tick);
	atomic_store_explicit(&call->buffer->lent, false, memory_order_release);
	if (unlikely(kfdrt_stream_is_timed(stream)) && call->committed &&
	    call->number % COLLECT_EVERY == 0)
		kfdrt_times_collect(stream);
}

int kfdrt_call_commit(struct kfdrt_call *call, int error)
{
	if (likely(!error))
		error = kfdrt_call_reserve(call);
	if (likely(!error)) {
		kfdrt_call_append(call);
		call->published = kfdrt_backlog_start(call->stream);
	}
	kfdrt_call_end(call);
	return error;
}
