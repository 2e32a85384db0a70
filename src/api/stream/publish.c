#include "api/stream/publish.h"

#include "api/stream/interrupt.h"
#include "api/stream/packets.h"
#include "api/stream/resident.h"
#include "base/clock.h"
#include "queues/scratch.h"

#define MAX_UNRUNG 32

/* One pass over a backlog. It holds one queue's lock at a time. */
struct pass {
	struct kfdrt_stream *stream;
	enum kfdrt_publisher publisher;
	struct kfdrt_stall *stall;
	/* The tick that counts as published once the doorbells are rung. */
	uint64_t published;
	struct kfdrt_queue *locked;
	unsigned int unrung_count;
	struct kfdrt_queue *unrung[MAX_UNRUNG];
};

/* The next command, and what it needs of a queue. */
struct request {
	const struct kfdrt_command *command;
	struct kfdrt_device *device;
	struct kfdrt_pool *pool;
	/* The points to wait for, in its own stream and in another. One that
	 * needs no wait has no timeline. */
	struct kfdrt_point after, wait;
	enum kfdrt_tenancy tenancy;
	bool waits_on_blocking; /* @wait is behind work that may block. */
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
	kfdrt_unlock(&queue->lock);
	pass->locked = NULL;
}

static void enter_queue(struct pass *pass, struct kfdrt_queue *queue)
{
	if (pass->locked == queue)
		return;
	leave_queue(pass);
	kfdrt_lock(&queue->lock, LOCK_QUEUE);
	pass->locked = queue;
}

static void ring_all(struct pass *pass)
{
	if (pass->locked) {
		kfdrt_queue_ring(pass->locked);
		kfdrt_unlock(&pass->locked->lock);
	}
	for (unsigned int i = 0; i < pass->unrung_count; i++) {
		kfdrt_lock(&pass->unrung[i]->lock, LOCK_QUEUE);
		kfdrt_queue_ring(pass->unrung[i]);
		kfdrt_unlock(&pass->unrung[i]->lock);
	}
	pass->locked = NULL;
	pass->unrung_count = 0;
	if (pass->published)
		pass->stream->published = pass->published;
}

/* Record why the pass stops. Return: false, which callers return to end the
 * pass. */
static bool stall(struct pass *pass, enum kfdrt_stall_kind kind)
{
	pass->stall->kind = kind;
	return false;
}

static bool stall_until(struct pass *pass, struct kfdrt_point point)
{
	pass->stall->point = point;
	return stall(pass, STALL_POINT);
}

static bool stall_in_line(struct pass *pass, struct kfdrt_pool *pool)
{
	pass->stall->pool = pool;
	return stall(pass, STALL_LINE);
}

static bool stall_for_good(struct pass *pass, struct kfdrt_stream *culprit)
{
	pass->stall->culprit = culprit;
	return stall(pass, STALL_FAILED);
}

static void claim(struct kfdrt_stream *stream, struct kfdrt_queue *queue)
{
	if (stream->claimed)
		stream->claimed->claimant = NULL;
	stream->claimed = queue;
	if (queue)
		queue->claimant = &stream->timeline;
}

static void start_group(struct kfdrt_stream *stream,
			const struct kfdrt_submission *head)
{
	const struct kfdrt_command *first = head->command;
	struct kfdrt_group *group = &stream->group;

	group->left = head->flags & SUBMISSION_SERIAL ? 1 : first->group_size;
	group->after = group->until;
	group->until += group->left;
	group->scattered = false;
	group->queue = NULL;
	/* A group of several commands always interrupts, since a waiter could
	 * not request an interrupt from several queues. */
	group->interrupts =
		(group->left > 1 || (group->until == head->end &&
				     !(head->flags & SUBMISSION_IN_RUN) &&
				     kfdrt_command_is_long(first))) &&
		kfdrt_stream_uses_interrupts(stream);
}

/* Move on from the head's command, which went to @queue, or else to the host or
 * the resident kernel. Return: its tick if that ends a group, or 0. */
static uint64_t pop(struct kfdrt_stream *stream, struct kfdrt_queue *queue)
{
	struct kfdrt_submission *head = stream->backlog;
	struct kfdrt_timestamp *timestamp = head->timestamp;
	struct kfdrt_group *group = &stream->group;

	if (unlikely(timestamp) &&
	    !(head->command->flags & (COMMAND_MARK | COMMAND_COMPOUND))) {
		head->timestamp = timestamp->next;
		timestamp->written =
			(struct kfdrt_point){ &stream->timeline, group->until };
		timestamp->step.call = head->call;
		kfdrt_times_add(stream, timestamp);
	}
	head->command = head->command->next;
	if (!head->command && !(stream->backlog = head->next))
		stream->backlog_end = &stream->backlog;
	if (unlikely(stream->claimed))
		claim(stream, NULL);
	stream->stalled_since = 0;
	group->on_host = false;
	group->scattered |= !queue || (group->queue && group->queue != queue);
	group->queue = queue ? queue : group->queue;
	if (--group->left)
		return 0;
	stream->previous_queue = group->scattered ? NULL : queue;
	if (group->interrupts && queue)
		kfdrt_interrupt_announce(stream, group->until);
	return group->until;
}

void kfdrt_publish_host_done(struct kfdrt_stream *stream)
{
	uint64_t published = pop(stream, NULL);

	if (published)
		stream->published = published;
	kfdrt_timeline_complete(&stream->timeline, stream->group.until);
	/* The host's part of a group ends with no interrupt, so only now may a
	 * waiter count on those of the other parts. */
	if (published && stream->group.interrupts && stream->group.queue)
		kfdrt_interrupt_announce(stream, published);
}

/* The host does the command: a gate by polling, and a mark or a kernel that has
 * to be skipped by doing nothing. */
static bool place_on_host(struct pass *pass,
			  const struct kfdrt_command *command)
{
	struct kfdrt_stream *stream = pass->stream;
	struct kfdrt_point after = { &stream->timeline, stream->group.after };

	if (!kfdrt_point_reached(after))
		return stall_until(pass, after);
	if (command->flags & COMMAND_PEEKS) {
		pass->stall->gate = command;
		if (command->run(command->body, NULL))
			return stall(pass, STALL_GATE);
	} else if (command->kind == KFDRT_ENGINE_CPU ||
		   command->flags & COMMAND_GATE) {
		return stall(pass, STALL_HOST);
	}
	ring_all(pass);
	pass->published = 0;
	pass->stall->progressed = true;
	kfdrt_publish_host_done(stream);
	return true;
}

/* Make @timeline depend on the GPUs of @point. If one of them faults, the work
 * behind @point then fails too, and does not hang. */
static void depend_on(struct kfdrt_timeline *timeline, struct kfdrt_point point)
{
	if (point.timeline && point.timeline != timeline &&
	    point.timeline->gpus & ~timeline->gpus &&
	    !kfdrt_point_reached(point))
		timeline->gpus |= point.timeline->gpus;
}

static bool is_blocked(struct kfdrt_stream *stream)
{
	return !kfdrt_timeline_reached(&stream->timeline, stream->blocking);
}

/* Whether others are in line for @pool, and it is not this stream's turn. */
static bool must_yield(const struct pass *pass, const struct kfdrt_pool *pool)
{
	return unlikely(pool->contended) &&
	       !(pass->publisher == BY_SCHEDULER &&
		 pass->stream->parking.line == pool);
}

/* Try the queue of the stream's last group, where the command needs no wait to
 * stay in order. */
static bool stay(struct pass *pass, const struct request *request)
{
	struct kfdrt_queue *queue = pass->stream->previous_queue;

	if (!queue || queue->pool != request->pool)
		return false;
	enter_queue(pass, queue);
	return kfdrt_queue_is_kept(queue, &pass->stream->timeline,
				   request->tenancy);
}

static struct kfdrt_queue *borrow(struct pass *pass,
				  const struct request *request)
{
	struct kfdrt_stream *stream = pass->stream;
	struct kfdrt_pool *pool = request->pool;

	leave_queue(pass);
	for (;;) {
		uint32_t count = pool->count;
		bool grow;

		pass->locked = kfdrt_pool_borrow(pool, &stream->timeline,
						 request->tenancy, &grow);
		if (pass->locked || !grow)
			return pass->locked;
		ring_all(pass);
		kfdrt_unlock(&stream->lock);
		kfdrt_pool_grow(pool, count);
		kfdrt_lock(&stream->lock, LOCK_STREAM);
	}
}

/* No queue may take the command now, so wait for it on the host. Return:
 * whether to try it again at once. */
static bool do_without_queue(struct pass *pass, const struct request *request)
{
	const struct kfdrt_submission *head = pass->stream->backlog;

	if (request->wait.timeline)
		return stall_until(pass, request->wait);
	if (request->command->flags & COMMAND_GATE ||
	    (request->command->flags == COMMAND_MARK && !head->timestamp)) {
		pass->stream->group.on_host = true;
		return true;
	}
	return request->tenancy == TENANCY_WAIT
		       ? stall_until(pass, request->after)
		       : stall_in_line(pass, request->pool);
}

/* Lock a queue that may take the command. */
static bool find_queue(struct pass *pass, struct request *request)
{
	struct kfdrt_stream *stream = pass->stream;
	bool yields = must_yield(pass, request->pool);

	if (unlikely(stream->claimed)) {
		enter_queue(pass, stream->claimed);
	} else if (likely(!(yields && request->tenancy) &&
			  stay(pass, request))) {
		return true;
	}
	request->after =
		(struct kfdrt_point){ &stream->timeline, stream->group.after };
	if ((stream->claimed && stream->claimed == stream->previous_queue) ||
	    kfdrt_point_reached(request->after))
		request->after.timeline = NULL;
	else if (is_blocked(stream))
		request->tenancy = max_u64(request->tenancy, TENANCY_WAIT);
	if (stream->claimed)
		return true;
	if ((yields && request->tenancy) ||
	    (request->tenancy == TENANCY_GATE &&
	     kfdrt_option(OPTION_HOST_WAITS)) ||
	    !borrow(pass, request))
		return false;
	if (pass->locked == stream->previous_queue)
		request->after.timeline = NULL;
	return true;
}

/*
 * Give the locked queue enough scratch for @command. That needs an idle queue,
 * so this may first claim it and stall. Return: whether to try again at once.
 */
static bool grow_scratch(struct pass *pass, const struct kfdrt_command *command)
{
	struct kfdrt_stream *stream = pass->stream;
	struct kfdrt_queue *queue = pass->locked;
	bool idle = kfdrt_point_reached(queue->last);
	int error;

	/* Do not claim the queue while another stream's group is half
	 * published, since the rest of that group may need it. */
	if (idle || queue->last.timeline == &stream->timeline ||
	    queue->last.tick <=
		    kfdrt_stream_of(queue->last.timeline)->published)
		claim(stream, queue);
	if (!idle)
		return stall_until(pass, queue->last);
	ring_all(pass);
	kfdrt_unlock(&stream->lock);
	error = kfdrt_scratch_grow(queue, command->scratch_bytes);
	if (error) {
		kfdrt_set_error("a kernel did not run, for lack of scratch: %s",
				kfdrt_error_text());
		kfdrt_late_error_keep(stream, error, stream->group.until);
	}
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (error)
		claim(stream, NULL);
	stream->group.on_host = error != 0;
	return true;
}

/* Tell the pool and other streams what now stands at the end of @queue. */
static void note_tenancy(struct kfdrt_stream *stream, struct kfdrt_queue *queue,
			 const struct request *request)
{
	struct kfdrt_point end = { &stream->timeline, stream->group.until };
	bool waits = request->waits_on_blocking ||
		     request->command->flags & COMMAND_GATE;

	depend_on(end.timeline, request->wait);
	depend_on(end.timeline, queue->last);
	queue->last = end;
	queue->last_what = request->command->label.what;
	if (!request->tenancy)
		return;
	if (request->tenancy >= TENANCY_WAIT)
		queue->waiting = (struct kfdrt_point){
			end.timeline, waits ? end.tick : stream->blocking
		};
	kfdrt_note_blocking(stream, queue,
			    waits || request->command->flags & COMMAND_BLOCKING
				    ? end.tick
				    : stream->blocking);
}

/* Copy a long body into the ring with the stream's lock dropped, so that nobody
 * has to wait for that lock meanwhile. */
static void copy_body(struct pass *pass, uint32_t *to, const void *body,
		      size_t dwords)
{
	struct kfdrt_stream *stream = pass->stream,
			    *root = kfdrt_stream_root(stream);

	root->touching++;
	kfdrt_unlock(&stream->lock);
	/* Once a failure has been reported, the user may have freed the body.
	 * Write NOPs instead. */
	if (kfdrt_stream_must_stop(stream))
		memset(to, 0, dwords * sizeof(*to));
	else
		memcpy(to, body, dwords * sizeof(*to));
	root->touching--;
	if (pass->publisher == BY_CALLER)
		leave_queue(pass);
	else
		ring_all(pass);
	kfdrt_lock(&stream->lock, LOCK_STREAM);
}

static bool write_command(struct pass *pass, const struct request *request)
{
	const struct kfdrt_command *command = request->command;
	struct kfdrt_stream *stream = pass->stream;
	const struct kfdrt_submission *head = stream->backlog;
	struct kfdrt_queue *queue = pass->locked;
	struct kfdrt_group *group = &stream->group;
	struct kfdrt_frame frame = {
		.done = kfdrt_timeline_mark(&stream->timeline, group->until),
		.timestamp = head->timestamp ? head->timestamp->signal : NULL,
		.agent_fences = kfdrt_stream_has_agent_fences(stream),
		.alone = group->until == group->after + 1,
		.interrupt = group->interrupts,
	};
	/* The log prints a body when its frame is written, so with a log it
	 * cannot be copied later. */
	bool later = !kfdrt_queue_is_aql(queue) &&
		     command->body_count > KFDRT_LONG_BODY_DWORDS &&
		     !kfdrt_logging();
	uint32_t *body = NULL;

	if (group->until == stream->run.open)
		frame.done.signal = NULL;
	if (unlikely(request->after.timeline))
		frame.waits[0] = kfdrt_timeline_mark(request->after.timeline,
						     request->after.tick);
	if (unlikely(request->wait.timeline))
		frame.waits[1] = kfdrt_timeline_mark(request->wait.timeline,
						     request->wait.tick);
	if (unlikely(!kfdrt_command_fits(queue, command))) {
		if (!stream->claimed && must_yield(pass, queue->pool))
			return stall_in_line(pass, queue->pool);
		/* Claim the queue, or other streams' small commands could keep
		 * taking the room for ever. */
		claim(stream, queue);
		return stall(pass, STALL_RETRY);
	}
	if (kfdrt_queue_is_aql(queue))
		kfdrt_write_aql(queue, request->device, command, &frame);
	else
		body = kfdrt_write_sdma(queue, command, &frame, !later);
	note_tenancy(stream, queue, request);
	pass->published = max_u64(pass->published, pop(stream, queue));
	pass->stall->progressed = true;
	if (unlikely(later))
		copy_body(pass, body, command->body, command->body_count);
	return true;
}

/* Whether a packet may wait for another stream's point, which is not
 * reached. */
static bool may_wait(struct pass *pass, struct request *request)
{
	struct kfdrt_stream *producer = kfdrt_stream_of(request->wait.timeline);

	if (kfdrt_stream_has_failed(producer, 0))
		return stall_for_good(pass, producer);
	if (kfdrt_option(OPTION_HOST_WAITS) ||
	    request->wait.tick > producer->published)
		return stall_until(pass, request->wait);
	request->waits_on_blocking = is_blocked(producer);
	if (request->waits_on_blocking)
		request->tenancy = TENANCY_WAIT;
	return true;
}

/*
 * Whether the caller leaves the command to the scheduler. An idle GPU should
 * not have to wait for a thread to wake, so then only a very long body is left.
 */
static bool is_deferred(const struct pass *pass,
			const struct kfdrt_command *command)
{
	struct kfdrt_stream *stream = pass->stream;

	return unlikely(command->flags & COMMAND_DEFERRED) &&
	       pass->publisher == BY_CALLER &&
	       (command->body_count > KFDRT_LONG_BODY_DWORDS ||
		!kfdrt_timeline_reached(&stream->timeline,
					stream->group.after));
}

/* Return: whether the resident kernel has taken the head's command. */
static bool place_in_resident(struct pass *pass)
{
	leave_queue(pass);
	if (!kfdrt_resident_take(pass->stream))
		return false;
	pass->published = pop(pass->stream, NULL);
	pass->stall->progressed = true;
	return true;
}

/* Take the head's command a step further. Return: whether to go on. */
static bool place(struct pass *pass)
{
	struct kfdrt_stream *stream = pass->stream;
	const struct kfdrt_submission *head = stream->backlog;
	const struct kfdrt_command *command = head->command;
	bool mark = command->flags & COMMAND_MARK;
	struct request request = {
		.command = command,
		.device = mark ? stream->device : command->device,
		.tenancy = command->flags & COMMAND_GATE ? TENANCY_GATE
			   : command->flags & COMMAND_BLOCKING
				   ? TENANCY_KERNEL
				   : TENANCY_BOUNDED,
	};

	if (!stream->group.left)
		start_group(stream, head);
	if (unlikely(!kfdrt_point_reached(head->wait))) {
		request.wait = head->wait;
		if (!may_wait(pass, &request))
			return false;
	} else if (unlikely(command->flags == COMMAND_MARK) &&
		   !head->timestamp) {
		stream->group.on_host |= kfdrt_timeline_reached(
			&stream->timeline, stream->group.after);
	}
	if (unlikely(command->kind == KFDRT_ENGINE_CPU ||
		     stream->group.on_host))
		return place_on_host(pass, command);
	if (unlikely(command->flags & COMMAND_RESIDENT) &&
	    place_in_resident(pass))
		return true;
	if (is_deferred(pass, command))
		return stall(pass, STALL_DEFERRED);

	request.pool = mark ? kfdrt_pool_of(stream->pools, head->mark_engine)
			    : kfdrt_command_pool(stream, command);
	if (unlikely(!find_queue(pass, &request)))
		return do_without_queue(pass, &request);
	/* The queue may end with another stream's run. */
	kfdrt_aql_close_tick(pass->locked);
	if (unlikely(request.after.timeline) && kfdrt_option(OPTION_HOST_WAITS))
		return stall_until(pass, request.after);
	if (unlikely(pass->locked->scratch_lane_bytes < command->scratch_bytes))
		return grow_scratch(pass, command);
	return write_command(pass, &request);
}

static bool may_go_on(struct pass *pass)
{
	struct kfdrt_stream *stream = pass->stream;

	if (!stream->backlog || stream->backlog->end > stream->held_from)
		return false;
	if (likely(!kfdrt_stream_must_stop(stream) && !kfdrt_is_shut()))
		return true;
	claim(stream, NULL);
	return stall_for_good(pass, kfdrt_stream_has_failed(stream, 0)
					    ? stream
					    : kfdrt_stream_root(stream));
}

void kfdrt_publish(struct kfdrt_stream *stream, enum kfdrt_publisher publisher,
		   struct kfdrt_stall *result)
{
	struct pass pass;

	pass.stream = stream;
	pass.publisher = publisher;
	pass.stall = result;
	pass.published = 0;
	pass.locked = NULL;
	pass.unrung_count = 0;
	result->kind = STALL_NONE;
	result->progressed = false;
	while (may_go_on(&pass) && place(&pass))
		continue;
	ring_all(&pass);
	if (unlikely(result->kind) && !stream->stalled_since)
		stream->stalled_since = kfdrt_now();
}
