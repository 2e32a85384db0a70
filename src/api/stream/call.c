#include "api/stream/call.h"

#include "api/stream/backlog.h"
#include "api/stream/failure.h"
#include "api/stream/follow.h"
#include "api/stream/wait.h"
#include "base/clock.h"
#include "queues/aql.h"

#include <inttypes.h>

/* Return: 0 if there is room, else a tick at which there will be more. */
static uint64_t tick_for_room(struct kfdrt_stream *stream, uint64_t bytes)
{
	uint64_t tail = kfdrt_timeline_tail(&stream->timeline);
	uint64_t oldest = tail;

	/* An idle stream takes any one call. A host function may be what the
	 * rest is waiting for. */
	if (kfdrt_store_held(&stream->store, &oldest) + bytes <
		    kfdrt_option(OPTION_PENDING_CAP) ||
	    kfdrt_timeline_reached(&stream->timeline, tail) ||
	    kfdrt_in_host_function() == stream)
		return 0;
	return oldest;
}

bool kfdrt_call_fits(struct kfdrt_call *call, uint64_t bytes)
{
	return !tick_for_room(call->stream, bytes);
}

/* Unlocks on failure. */
static int wait_for_room(struct kfdrt_stream *stream, uint64_t bytes)
{
	uint64_t tick;

	while ((tick = tick_for_room(stream, bytes))) {
		int error;

		pthread_mutex_unlock(&stream->lock);
		if (stream->flags & KFDRT_STREAM_NONBLOCK)
			return kfdrt_fail(
				-EAGAIN,
				"the stream's pending work is at the cap of %" PRIu64
				" bytes (option pending_cap)",
				kfdrt_option(OPTION_PENDING_CAP));
		error = kfdrt_wait(
			(struct kfdrt_point){ &stream->timeline, tick },
			KFDRT_FOREVER);
		if (error)
			return error;
		pthread_mutex_lock(&stream->lock);
	}
	stream->store.grown = false;
	return 0;
}

void kfdrt_call_clear(struct kfdrt_call *call)
{
	call->count = 0;
	call->first = call->last = NULL;
	call->next_flags = COMMAND_FIRST;
	call->store->noted_count = 0;
	call->store->call++;
}

void kfdrt_call_begin_detached(struct kfdrt_call *call,
			       struct kfdrt_device *device,
			       struct kfdrt_store *store)
{
	call->stream = NULL;
	call->device = device;
	call->store = store;
	call->stream_flags = 0;
	kfdrt_call_clear(call);
	call->unseen = call->dry = false;
	call->gpus = call->written_gpus = 0;
	call->rewind = store->plain.cursor;
}

static void begin_locked(struct kfdrt_call *call, struct kfdrt_stream *stream)
{
	kfdrt_stream_refresh(stream);
	kfdrt_call_begin_detached(call, stream->device, &stream->store);
	call->stream = stream;
	call->stream_flags = stream->flags;
}

int kfdrt_call_begin(struct kfdrt_call *call, struct kfdrt_stream *stream,
		     uint64_t bytes)
{
	int error = kfdrt_check_handle(stream, "stream");

	if (unlikely(error))
		return error;
	pthread_mutex_lock(&stream->lock);
	if (unlikely(bytes || stream->store.grown)) {
		error = wait_for_room(stream, bytes);
		if (error)
			return error;
	}
	begin_locked(call, stream);
	return 0;
}

struct kfdrt_command *kfdrt_call_add_host(struct kfdrt_call *call,
					  struct kfdrt_label label,
					  int (*run)(void *body), void *body)
{
	struct kfdrt_command *command =
		kfdrt_call_add(call, COMMAND_HOST, call->device, label);

	if (command) {
		command->run = run;
		command->body = body;
	}
	return command;
}

struct kfdrt_command *kfdrt_call_add_mark(struct kfdrt_call *call,
					  const char *what)
{
	int engine = call->stream->last_engine;
	struct kfdrt_command *command = kfdrt_call_add(
		call, engine == KFDRT_AQL_ENGINE ? COMMAND_AQL : COMMAND_SDMA,
		call->device, (struct kfdrt_label){ .what = what });

	if (command) {
		command->engine = (int8_t)engine;
		command->flags |= COMMAND_MARK;
		command->packet = kfdrt_aql_barrier(
			kfdrt_option(OPTION_SYSTEM_FENCES) ? AQL_SCOPE_SYSTEM
							   : AQL_SCOPE_NONE,
			NULL);
	}
	return command;
}

int kfdrt_call_wait_for(struct kfdrt_call *call, struct kfdrt_point point)
{
	struct kfdrt_command *mark;

	if (point.timeline == &call->stream->timeline ||
	    kfdrt_point_reached(point))
		return 0;
	mark = kfdrt_call_add_mark(call, "wait");
	if (!mark)
		return -ENOMEM;
	mark->wait = point;
	call->gpus |= point.timeline->gpus;
	kfdrt_call_order(call);
	return 0;
}

/* A lone dispatch may weaken its fences. All else starts from a full release.
 */
static int apply_agent_fences(struct kfdrt_call *call, bool *unreleased)
{
	struct kfdrt_command *first = call->first, *last = call->last;
	struct kfdrt_command *release;

	*unreleased = call->count == 1 && first->kind == COMMAND_AQL &&
		      first->device == call->device && first->label.packets &&
		      !(first->flags & COMMAND_FENCED) &&
		      !kfdrt_option(OPTION_SYSTEM_FENCES);
	if (*unreleased) {
		first->packet.dispatch.header = kfdrt_aql_header(
			AQL_DISPATCH,
			call->stream->unreleased ? AQL_SCOPE_AGENT
						 : AQL_SCOPE_SYSTEM,
			AQL_SCOPE_AGENT);
		return 0;
	}
	if (!call->stream->unreleased)
		return 0;
	call->last = NULL;
	kfdrt_call_order(call);
	release = kfdrt_call_add_mark(call, "release");
	if (!release)
		return -ENOMEM;
	release->packet = kfdrt_aql_barrier(AQL_SCOPE_SYSTEM, NULL);
	release->next = first;
	if (last)
		call->last = last;
	return 0;
}

static bool is_quick(const struct kfdrt_call *call)
{
	for (const struct kfdrt_command *c = call->first; c; c = c->next)
		if (!(c->flags & COMMAND_QUICK))
			return false;
	return kfdrt_call_is_next(call);
}

/* Waking a thread would cost more than this work does. */
static int run_in_caller(struct kfdrt_call *call)
{
	struct kfdrt_stream *stream = call->stream;
	int error = kfdrt_stream_failure(stream, 0);

	if (!error && kfdrt_times_wanted(stream->flags))
		error = kfdrt_times_attach(stream, call->first);
	if (error)
		return error;
	stream->calls++;
	for (struct kfdrt_command *c = call->first; c; c = c->next)
		kfdrt_run_host_command(c);
	return 0;
}

/* Secure what the commands need: queues, a thread, a signal, timestamps. */
static int secure(struct kfdrt_call *call, bool *one_by_one)
{
	struct kfdrt_stream *stream = call->stream;
	int error = 0;

	for (struct kfdrt_command *c = call->first; c && !error; c = c->next) {
		if (unlikely(c->kind == COMMAND_HOST)) {
			error = kfdrt_backlog_need_worker(stream);
			continue;
		}
		c->pool = kfdrt_call_pool(call, c->device, c->engine);
		error = kfdrt_pool_ensure(c->pool);
		call->gpus |= bit_u64(c->device->gpu->index);
		/* Completions that are not atomic must not coincide. */
		*one_by_one |= !c->device->gpu->host_atomics;
	}
	if (likely(!error))
		error = kfdrt_stream_failure(stream, call->gpus);
	if (likely(!error))
		error = kfdrt_timeline_reserve(&stream->timeline,
					       call->device->gpu, call->count);
	return error;
}

/* Whether someone is likely to sleep on the group from @first up to @next. */
static bool is_slept_on(const struct kfdrt_command *first,
			const struct kfdrt_command *next)
{
	if (!next)
		return first->next || kfdrt_label_is_long(&first->label);
	for (; next->kind != COMMAND_HOST; next = next->next)
		if (kfdrt_command_ends_group(next))
			return false;
	return true;
}

/* Return: the call's last tick. */
static uint64_t number_commands(struct kfdrt_call *call, bool one_by_one)
{
	uint64_t tick = kfdrt_timeline_tail(&call->stream->timeline);
	struct kfdrt_command *group = call->first;

	for (struct kfdrt_command *c = group; one_by_one && c; c = c->next)
		c->flags |= COMMAND_FIRST;
	while (group) {
		struct kfdrt_command *next = group->next;
		uint64_t after = tick++;

		for (; next && !(next->flags & COMMAND_FIRST);
		     next = next->next)
			tick++;
		bool interrupt = is_slept_on(group, next) &&
				 kfdrt_stream_uses_interrupts(call->stream);

		for (; group != next; group = group->next) {
			group->after = after;
			group->until = tick;
			if (interrupt)
				group->flags |= COMMAND_INTERRUPT;
		}
	}
	call->last->flags |= COMMAND_ENDS_CALL;
	return tick;
}

void kfdrt_call_flush_writes(const struct kfdrt_call *call)
{
	for_each_gpu(index, call->written_gpus) {
		struct kfdrt_gpu *gpu = kfdrt_gpu_at(index);

		kfdrt_gpu_flush_writes(
			gpu, kfdrt_arena_spare_byte(kfdrt_store_device_arena(
				     call->store, gpu)));
	}
}

static int submit(struct kfdrt_call *call, bool unreleased)
{
	struct kfdrt_stream *stream = call->stream;
	struct kfdrt_command *last = call->last;
	bool one_by_one = kfdrt_option(OPTION_ONE_ENGINE);
	int error = secure(call, &one_by_one);

	if (unlikely(error))
		return error;
	call->end.tick = number_commands(call, one_by_one);
	if (unlikely(kfdrt_times_wanted(call->stream_flags))) {
		error = kfdrt_times_attach(stream, call->first);
		if (error)
			return error;
	}

	kfdrt_call_flush_writes(call);
	stream->calls++;
	if (unlikely(call->gpus & ~stream->timeline.gpus))
		stream->timeline.gpus |= call->gpus;
	if (call->unseen)
		stream->unseen_until = call->end.tick;
	if (last->kind != COMMAND_HOST && last->device == call->device)
		stream->last_engine = (int)last->engine;
	if (!unreleased)
		stream->released = call->end.tick;
	atomic_store_explicit(&stream->unreleased, unreleased,
			      memory_order_relaxed);
	atomic_store_explicit(&stream->timeline.tail, call->end.tick,
			      memory_order_release);
	kfdrt_backlog_append(stream, call->first, last);
	return 0;
}

/* Most calls are one command that can just follow their stream's last. */
static bool follow(struct kfdrt_call *call)
{
	struct kfdrt_stream *stream = call->stream;

	if (call->count != 1 || call->gpus & ~stream->timeline.gpus)
		return false;
	kfdrt_call_flush_writes(call);
	call->written_gpus = 0;
	if (!kfdrt_follow_command(stream, call->first))
		return false;
	call->end.tick++;
	if (call->unseen)
		stream->unseen_until = call->end.tick;
	return true;
}

int kfdrt_call_finish(struct kfdrt_call *call, int error)
{
	struct kfdrt_stream *stream = call->stream;
	struct kfdrt_arena *plain = &stream->store.plain;
	bool unreleased = false, submitted = false;

	call->end =
		(struct kfdrt_point){ &stream->timeline,
				      kfdrt_timeline_tail(&stream->timeline) };
	uint64_t before = call->end.tick;

	if (unlikely(call->stream_flags & KFDRT_STREAM_AGENT_FENCES) &&
	    !error && !call->dry)
		error = apply_agent_fences(call, &unreleased);
	if (likely(!error && call->count && !call->dry)) {
		if (likely(follow(call))) {
			submitted = true;
		} else if (is_quick(call)) {
			error = run_in_caller(call);
		} else {
			error = submit(call, unreleased);
			submitted = !error;
		}
	}
	/* Once in a ring, a command is not needed any more. */
	if ((!submitted || !stream->backlog) && !plain->turned)
		plain->cursor = call->rewind;
	kfdrt_store_end_call(&stream->store,
			     submitted ? call->end.tick : before, submitted);
	kfdrt_backlog_unlock(stream);
	return error;
}

int kfdrt_stream_end(struct kfdrt_stream *stream, struct kfdrt_point *end)
{
	struct kfdrt_call call;
	int error = 0;

	*end = (struct kfdrt_point){ &stream->timeline,
				     kfdrt_timeline_tail(&stream->timeline) };
	if (unlikely(stream->flags & KFDRT_STREAM_AGENT_FENCES)) {
		pthread_mutex_lock(&stream->lock);
		begin_locked(&call, stream);
		error = kfdrt_call_finish(&call, 0);
		*end = call.end;
	}
	kfdrt_backlog_release(stream);
	return error;
}
