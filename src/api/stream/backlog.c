#include "api/stream/backlog.h"

#include "api/stream/executor.h"
#include "api/stream/publish.h"
#include "api/stream/run.h"
#include "api/stream/scheduler.h"
#include "api/stream/wait.h"
#include "base/clock.h"

static _Thread_local struct kfdrt_stream *running;

kfdrt_stream *kfdrt_in_host_function(void)
{
	return running;
}

static int run_command(struct kfdrt_stream *stream,
		       const struct kfdrt_submission *head)
{
	const struct kfdrt_command *command = head->command;
	struct kfdrt_timestamp *timestamp =
		command->flags & COMMAND_COMPOUND ? NULL : head->timestamp;
	struct kfdrt_stream *outer = running;
	uint64_t start = timestamp ? kfdrt_now() : 0;
	int error;

	kfdrt_assert_unlocked();
	running = kfdrt_stream_root(stream);
	error = kfdrt_execute(stream, head->call, command);
	running = outer;
	if (timestamp && error != -EAGAIN) {
		timestamp->step.start_ns = start;
		timestamp->step.end_ns = kfdrt_now();
	}
	return error;
}

/*
 * Run the host command at the head of the backlog, with the lock dropped
 * meanwhile. Return: false if it is a gate whose condition does not hold yet.
 */
static bool run_head(struct kfdrt_stream *stream)
{
	const struct kfdrt_submission *head = stream->backlog;
	uint16_t flags = head->command->flags;
	struct kfdrt_stream *root = kfdrt_stream_root(stream);
	/* A failed wait must not block on a user's function, so that does not
	 * count as touching memory. */
	bool touches = !(flags & COMMAND_BLOCKING), runs;
	int error = 0;

	kfdrt_unlock(&stream->lock);
	root->touching += touches;
	/* Once a failure has been reported, the user may have freed the
	 * operands. */
	runs = !kfdrt_stream_must_stop(stream) && !kfdrt_is_shut();
	if (runs)
		error = run_command(stream, head);
	root->touching -= touches;
	/* If polling a gate fails, it is polled again, since the stream may not
	 * go on before the condition holds. */
	bool shut = error && flags & COMMAND_GATE;

	if (error && !shut && !kfdrt_stream_must_stop(stream))
		kfdrt_late_error_keep(stream, error, stream->group.until);
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (runs && !shut && !kfdrt_stream_must_stop(stream) &&
	    !kfdrt_is_shut())
		kfdrt_publish_host_done(stream);
	return !shut;
}

static void allow_direct(struct kfdrt_stream *stream)
{
	if (!kfdrt_stream_is_timed(stream) && stream->active &&
	    stream->buffers && stream->held_from == NOT_HELD &&
	    !stream->capture.origin &&
	    (stream->ahead || !(stream->flags & KFDRT_STREAM_ORDERED)))
		stream->direct = stream->previous_queue;
}

static bool work(struct kfdrt_job *job);

/* Fail @stream because @culprit has failed. Its backlog stays as it is, and the
 * stream busy, until the last close. */
static void give_up(struct kfdrt_stream *stream, struct kfdrt_stream *culprit)
{
	int error = kfdrt_stream_failure(culprit, 0);

	if (error)
		kfdrt_stream_kill(stream, error);
	/* If a side stream fails, so does its owner. */
	if (error && stream->owner)
		kfdrt_stream_kill(stream->owner, error);
}

/*
 * Publish, hand the stream to a worker or the scheduler if anything is left,
 * and unlock it. If the caller is a worker, it requeues its job by its return
 * value instead.
 */
static enum kfdrt_stall_kind advance(struct kfdrt_stream *stream,
				     enum kfdrt_publisher publisher)
{
	struct kfdrt_stall stall;

	for (;;) {
		kfdrt_publish(stream, publisher, &stall);
		if (likely(stall.kind != STALL_HOST) ||
		    publisher != BY_CALLER ||
		    !(stream->backlog->flags & SUBMISSION_IN_CALLER))
			break;
		run_head(stream);
	}
	if (likely(stall.kind == STALL_NONE)) {
		stream->busy = false;
		allow_direct(stream);
	} else if (stall.kind == STALL_HOST) {
		stream->job.run = work;
		stream->job.kind =
			stream->backlog->command->flags & COMMAND_BLOCKING
				? JOB_USER
				: JOB_LIBRARY;
	}
	/* The first stream in a pool's line keeps its place until it has
	 * published something or waits for something else. */
	if (publisher == BY_SCHEDULER && stream->parking.line &&
	    (stall.kind != STALL_LINE || stall.progressed))
		kfdrt_scheduler_leave_line(stream);
	kfdrt_unlock(&stream->lock);

	/* Threads are woken only now, or they would sleep again on the lock. */
	if (unlikely(stall.kind == STALL_FAILED))
		give_up(stream, stall.culprit);
	else if (stall.kind == STALL_HOST && publisher != BY_WORKER)
		kfdrt_workers_queue(&stream->job);
	else if (stall.kind > STALL_HOST)
		kfdrt_scheduler_park(stream, &stall);
	kfdrt_scheduler_notify(stream);
	if (publisher != BY_CALLER || unlikely(stream->nappers))
		kfdrt_wake_nappers(stream);
	return stall.kind;
}

static bool work(struct kfdrt_job *job)
{
	struct kfdrt_stream *stream =
		CONTAINER_OF(job, struct kfdrt_stream, job);

	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (run_head(stream))
		return advance(stream, BY_WORKER) == STALL_HOST;
	kfdrt_unlock(&stream->lock);
	kfdrt_scheduler_park(stream,
			     &(struct kfdrt_stall){ .kind = STALL_RETRY });
	return false;
}

bool kfdrt_backlog_start(struct kfdrt_stream *stream)
{
	bool unheld = stream->held_from == NOT_HELD;
	uint64_t tail = kfdrt_timeline_tail(&stream->timeline);

	if (stream->busy) {
		kfdrt_unlock(&stream->lock);
		return false;
	}
	stream->busy = true;
	return advance(stream, BY_CALLER) == STALL_NONE &&
	       (unheld || stream->published >= tail);
}

void kfdrt_backlog_flush(struct kfdrt_stream *stream)
{
	struct kfdrt_stall stall;

	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (!stream->busy) {
		stream->busy = true;
		kfdrt_publish(stream, BY_CALLER, &stall);
		stream->busy = false;
	}
	kfdrt_unlock(&stream->lock);
}

void kfdrt_backlog_resume(struct kfdrt_stream *stream)
{
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	advance(stream, BY_SCHEDULER);
}

void kfdrt_backlog_release(struct kfdrt_stream *stream)
{
	if (likely(stream->held_from == NOT_HELD))
		return;
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	stream->held_from = NOT_HELD;
	kfdrt_backlog_start(stream);
}

void kfdrt_backlog_quiesce(struct kfdrt_stream *stream)
{
	stream = kfdrt_stream_root(stream);
	while (running != stream && stream->touching)
		kfdrt_nap(100 * MICROSECOND);
}

int kfdrt_stream_hold(kfdrt_stream *stream)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(stream, "stream");

	if (error)
		return error;
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (stream->held_from == NOT_HELD) {
		kfdrt_run_end_locked(stream);
		stream->held_from = kfdrt_timeline_tail(&stream->timeline);
	}
	stream->direct = NULL;
	kfdrt_unlock(&stream->lock);
	return 0;
}

int kfdrt_stream_ring(kfdrt_stream *stream)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(stream, "stream");

	if (error)
		return error;
	kfdrt_backlog_release(stream);
	return kfdrt_workers_ensure(false);
}
