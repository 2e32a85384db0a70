#include "api/stream/publish.h"

#include "api/stream/failure.h"
#include "queues/aql.h"
#include "queues/scratch.h"
#include "sdma/ring.h"

/* Two waits, an invalidation, the packet, a completion and an interrupt. */
#define AQL_FRAME_PACKETS 6
#define MAX_UNRUNG 32
/* Copying this much to a ring costs about what waking a thread does. */
#define WAKE_DWORDS (64 * KIB / sizeof(uint32_t))

/* One pass over a backlog. It holds one queue's lock at a time. */
struct pass {
	struct kfdrt_stream *stream;
	struct kfdrt_point *awaited;
	struct kfdrt_queue *locked;
	unsigned int unrung_count;
	struct kfdrt_queue *unrung[MAX_UNRUNG];

	/* A deferred body that the locked queue's ring still lacks. */
	struct {
		uint32_t *at;
		const uint32_t *body;
		size_t dwords;
	} hole;
};

static void leave_queue(struct pass *pass)
{
	struct kfdrt_queue *queue = pass->locked;
	unsigned int i = 0;

	if (!queue)
		return;
	while (i < pass->unrung_count && pass->unrung[i] != queue)
		i++;
	if (i == MAX_UNRUNG)
		kfdrt_queue_ring(queue);
	else if (i == pass->unrung_count)
		pass->unrung[pass->unrung_count++] = queue;
	pthread_mutex_unlock(&queue->lock);
	pass->locked = NULL;
}

static void ring_all(struct pass *pass)
{
	if (pass->locked) {
		kfdrt_queue_ring(pass->locked);
		pthread_mutex_unlock(&pass->locked->lock);
	}
	for (unsigned int i = 0; i < pass->unrung_count; i++) {
		pthread_mutex_lock(&pass->unrung[i]->lock);
		kfdrt_queue_ring(pass->unrung[i]);
		pthread_mutex_unlock(&pass->unrung[i]->lock);
	}
	pass->locked = NULL;
	pass->unrung_count = 0;
}

/* Stay on the same queue, where order is free, unless another stream has been
 * there since. */
static struct kfdrt_queue *enter_queue(struct pass *pass,
				       struct kfdrt_pool *pool)
{
	struct kfdrt_stream *stream = pass->stream;
	struct kfdrt_queue *queue = stream->previous_queue;

	if (pass->locked && pass->locked->pool == pool)
		return pass->locked;
	leave_queue(pass);
	if (likely(queue && queue->pool == pool)) {
		pthread_mutex_lock(&queue->lock);
		if (likely(queue->last.timeline == &stream->timeline))
			return pass->locked = queue;
		pthread_mutex_unlock(&queue->lock);
	}
	return pass->locked = kfdrt_pool_borrow(pool, &stream->timeline);
}

static bool is_gated(struct kfdrt_stream *stream)
{
	return !kfdrt_timeline_reached(&stream->timeline, stream->gate);
}

/* Whether a packet may wait for @point. */
static bool is_firm(struct kfdrt_point point)
{
	struct kfdrt_stream *producer = kfdrt_stream_of(point.timeline);

	return !kfdrt_option(OPTION_HOST_WAITS) &&
	       point.tick <= producer->published && !is_gated(producer);
}

static enum kfdrt_stall stall_until(struct pass *pass, struct kfdrt_point point)
{
	*pass->awaited = point;
	return STALL_POINT;
}

static void push_aql_preamble(struct kfdrt_queue *queue,
			      const struct kfdrt_command *command,
			      const struct kfdrt_mark waits[2])
{
	uint64_t code_version = command->device->code_version;
	const union aql_packet *own = command->body;
	union aql_packet packet;

	for (int i = 0; i < 2; i++) {
		if (likely(!waits[i].signal))
			continue;
		packet = kfdrt_aql_wait(waits[i]);
		kfdrt_aql_push(queue, &packet);
		queue->counts.waits++;
	}
	if (unlikely(queue->code_version != code_version) &&
	    command->device->code) {
		packet = kfdrt_aql_call_pm4(command->device->invalidate,
					    PM4_INVALIDATE_DWORDS);
		kfdrt_aql_push(queue, &packet);
		queue->code_version = code_version;
	}
	for (uint32_t i = 0; i < command->body_count; i++)
		kfdrt_aql_push(queue, &own[i]);
}

static bool push_aql(struct kfdrt_queue *queue, struct kfdrt_command *command,
		     const struct kfdrt_mark waits[2], struct kfdrt_mark done)
{
	union aql_packet *packet = &command->packet;

	if (!kfdrt_aql_has_room(queue, command->body_count + AQL_FRAME_PACKETS))
		return false;
	push_aql_preamble(queue, command, waits);
	if (unlikely(command->stamp)) {
		/* Times land in the completion signal, so it has to be one that
		 * no later packet overwrites. */
		packet->dispatch.completion = (uintptr_t)command->stamp;
		kfdrt_aql_push(queue, packet);
		*packet = kfdrt_aql_barrier(AQL_SCOPE_NONE, NULL);
	}
	packet->dispatch.completion = (uintptr_t)done.signal;
	kfdrt_aql_push(queue, packet);
	if (command->flags & COMMAND_INTERRUPT)
		kfdrt_aql_push_interrupt(queue);
	queue->counts.dispatches += command->label.packets;
	return true;
}

static bool push_sdma(struct pass *pass, const struct kfdrt_command *command,
		      const struct kfdrt_mark waits[2], struct kfdrt_mark done)
{
	/* The log shows a body as it is pushed. */
	bool later = command->flags & COMMAND_DEFERRED &&
		     pass->stream->working && !kfdrt_logging();
	struct kfdrt_sdma_submission submission = {
		.waits = { waits[0], waits[1] },
		.exact = command->until == command->after + 1,
		.body = later ? NULL : command->body,
		.dwords = command->body_count,
		.stamp = command->stamp,
		.done = done,
		.interrupt = command->flags & COMMAND_INTERRUPT,
	};
	uint32_t *at = kfdrt_sdma_push(pass->locked, &submission);

	if (!at)
		return false;
	if (later) {
		pass->hole.at = at;
		pass->hole.body = command->body;
		pass->hole.dwords = command->body_count;
	}
	pass->locked->counts.sdma_packets += command->label.packets;
	return true;
}

/* A gate gets a queue to itself. Failing that, the host polls in its stead. */
static enum kfdrt_stall enter_gate(struct pass *pass,
				   struct kfdrt_command *command)
{
	struct kfdrt_stream *stream = pass->stream;
	struct kfdrt_point gate = { &stream->timeline, command->until };

	leave_queue(pass);
	if (!kfdrt_option(OPTION_HOST_WAITS))
		pass->locked = kfdrt_pool_borrow_gated(
			command->pool, stream->previous_queue, gate);
	if (pass->locked)
		return STALL_NONE;
	command->kind = COMMAND_HOST;
	command->timed = NULL;
	return STALL_HOST;
}

static enum kfdrt_stall grow_scratch(struct pass *pass,
				     struct kfdrt_command *command)
{
	struct kfdrt_queue *queue = pass->locked;
	int error;

	if (!kfdrt_point_reached(queue->last))
		return stall_until(pass, queue->last);
	error = kfdrt_scratch_grow(queue, command->scratch_bytes);
	if (!error)
		return STALL_NONE;
	kfdrt_set_error("a kernel did not run, for lack of scratch: %s",
			kfdrt_error_text());
	kfdrt_keep_error(&pass->stream->late, error, command->until);
	kfdrt_command_skip(command);
	return STALL_HOST;
}

/* Lock a queue that can take @command now. */
static enum kfdrt_stall find_queue(struct pass *pass,
				   struct kfdrt_command *command)
{
	struct kfdrt_stream *stream = pass->stream;
	struct kfdrt_queue *previous = stream->previous_queue;

	if (unlikely(is_gated(stream)) &&
	    !(previous && previous->pool == command->pool))
		return stall_until(pass,
				   (struct kfdrt_point){ &stream->timeline,
							 stream->gate });
	if (unlikely(command->flags & COMMAND_GATE))
		return enter_gate(pass, command);
	if (unlikely(enter_queue(pass, command->pool)->scratch_lane_bytes <
		     command->scratch_bytes))
		return grow_scratch(pass, command);
	return STALL_NONE;
}

/* If @point fails, so does work behind it, which must say so and not hang. */
static void depend_on(struct kfdrt_timeline *timeline, struct kfdrt_point point)
{
	if (point.timeline && point.timeline != timeline &&
	    point.timeline->gpus & ~timeline->gpus &&
	    !kfdrt_point_reached(point))
		timeline->gpus |= point.timeline->gpus;
}

/* Whether this thread is the one to copy a deferred body. */
static bool may_copy(struct kfdrt_stream *stream,
		     const struct kfdrt_command *command)
{
	/* Whoever has been told of a failure may have freed the body. */
	if (kfdrt_stream_has_failed(stream, 0))
		return false;
	/* An idle GPU should not have to wait for a thread to wake. */
	return stream->working ||
	       (command->body_count <= WAKE_DWORDS &&
		kfdrt_timeline_reached(&stream->timeline, command->after));
}

static enum kfdrt_stall place(struct pass *pass, struct kfdrt_command *command)
{
	struct kfdrt_stream *stream = pass->stream;
	struct kfdrt_timeline *timeline = &stream->timeline;
	struct kfdrt_point after = { timeline, command->after };
	struct kfdrt_mark waits[2] = { 0 }, done;
	struct kfdrt_queue *queue;
	enum kfdrt_stall stall;

	if (unlikely(command->kind == COMMAND_HOST ||
		     (command->flags & COMMAND_DEFERRED &&
		      !may_copy(stream, command))))
		return STALL_HOST;
	if (unlikely(!kfdrt_point_reached(command->wait))) {
		if (!is_firm(command->wait))
			return stall_until(pass, command->wait);
		depend_on(timeline, command->wait);
		waits[1] = kfdrt_timeline_mark(command->wait.timeline,
					       command->wait.tick);
	}
	stall = find_queue(pass, command);
	if (unlikely(stall))
		return stall;
	queue = pass->locked;
	if (unlikely(queue != stream->previous_queue) &&
	    !kfdrt_point_reached(after)) {
		if (kfdrt_option(OPTION_HOST_WAITS))
			return stall_until(pass, after);
		waits[0] = kfdrt_timeline_mark(timeline, after.tick);
	}

	done = kfdrt_timeline_mark(timeline, command->until);
	if (!(command->kind == COMMAND_AQL
		      ? push_aql(queue, command, waits, done)
		      : push_sdma(pass, command, waits, done)))
		return STALL_RETRY;
	depend_on(timeline, queue->last);
	queue->last = (struct kfdrt_point){ timeline, command->until };
	queue->last_what = command->label.what;
	if (command->flags & COMMAND_SLOW || waits[0].signal || waits[1].signal)
		queue->slow = queue->last;
	if (unlikely(command->flags & COMMAND_GATE))
		stream->gate = command->until;
	return STALL_NONE;
}

void kfdrt_publish_announce(struct kfdrt_stream *stream, uint64_t tick)
{
	bool older = stream->announced[1] < stream->announced[0];

	atomic_store_explicit(&stream->announced[older], tick,
			      memory_order_relaxed);
}

/* Turn a folded command into the next of those that it stands for. */
static void unfold(struct kfdrt_command *command)
{
	const struct kfdrt_command *next = command->rest;

	command->pool = next->pool;
	command->engine = next->engine;
	command->body = next->body;
	command->body_count = next->body_count;
	command->label = next->label;
	command->rest = next->next;
	command->flags &= ~(COMMAND_FIRST | (next->next ? 0 : COMMAND_FOLDED));
}

/* Take the head off the backlog. Return: its tick if that ends a group, or 0.
 */
static uint64_t pop(struct kfdrt_stream *stream, struct kfdrt_queue *queue)
{
	struct kfdrt_command *command = stream->backlog;

	if (command->flags & COMMAND_FIRST) {
		stream->group_queue = queue;
		stream->group_interrupts = false;
	} else if (stream->group_queue != queue) {
		stream->group_queue = NULL;
	}
	stream->group_interrupts |= queue && command->flags & COMMAND_INTERRUPT;
	if (unlikely(command->flags & COMMAND_FOLDED)) {
		unfold(command);
		return 0;
	}
	stream->backlog = command->next;
	if (!command->next)
		stream->backlog_end = &stream->backlog;
	if (!kfdrt_command_ends_group(command))
		return 0;
	stream->previous_queue = stream->group_queue;
	if (stream->group_interrupts)
		kfdrt_publish_announce(stream, command->until);
	return command->until;
}

static void set_published(struct kfdrt_stream *stream, uint64_t tick)
{
	if (tick)
		atomic_store_explicit(&stream->published, tick,
				      memory_order_release);
}

/* Callers must not wait for the stream's lock while a long body is copied. */
static void fill_hole(struct pass *pass)
{
	struct kfdrt_stream *stream = pass->stream;

	stream->touching = true;
	pthread_mutex_unlock(&stream->lock);
	memcpy(pass->hole.at, pass->hole.body,
	       pass->hole.dwords * sizeof(uint32_t));
	pass->hole.at = NULL;
	ring_all(pass);
	pthread_mutex_lock(&stream->lock);
	stream->touching = false;
}

enum kfdrt_stall kfdrt_publish(struct kfdrt_stream *stream,
			       struct kfdrt_point *awaited)
{
	enum kfdrt_stall stall = STALL_NONE;
	uint64_t published = 0;
	struct pass pass;

	pass.stream = stream;
	pass.awaited = awaited;
	pass.locked = NULL;
	pass.unrung_count = 0;
	pass.hole.at = NULL;
	while (stream->backlog && stream->backlog->until <= stream->held_from) {
		stall = place(&pass, stream->backlog);
		if (unlikely(stall))
			break;
		published = max_u64(published, pop(stream, pass.locked));
		if (unlikely(pass.hole.at)) {
			fill_hole(&pass);
			set_published(stream, published);
		}
	}
	ring_all(&pass);
	set_published(stream, published);
	return stall;
}

void kfdrt_publish_host_done(struct kfdrt_stream *stream)
{
	uint64_t until = stream->backlog->until;

	set_published(stream, pop(stream, NULL));
	kfdrt_timeline_complete(&stream->timeline, until);
}

void kfdrt_publish_interrupt(struct kfdrt_stream *stream, uint64_t tick)
{
	const struct kfdrt_sdma_submission trap = { .interrupt = true };
	struct kfdrt_queue *queue = stream->previous_queue;
	bool pushed = false;

	if (!queue)
		return;
	pthread_mutex_lock(&queue->lock);
	if (stream->published == tick && queue->last.tick == tick &&
	    queue->last.timeline == &stream->timeline) {
		if (!kfdrt_queue_is_aql(queue))
			pushed = kfdrt_sdma_push(queue, &trap);
		else if ((pushed = kfdrt_aql_has_room(queue, 1)))
			kfdrt_aql_push_interrupt(queue);
	}
	if (pushed) {
		kfdrt_queue_ring(queue);
		kfdrt_publish_announce(stream, tick);
	}
	pthread_mutex_unlock(&queue->lock);
}
