#include "api/stream/backlog.h"

#include "api/stream/failure.h"
#include "api/stream/publish.h"
#include "api/stream/wait.h"
#include "base/clock.h"

#include <signal.h>

static _Thread_local struct kfdrt_stream *running;

struct kfdrt_stream *kfdrt_in_host_function(void)
{
	return running;
}

int kfdrt_run_host_command(const struct kfdrt_command *command)
{
	int error;

	if (command->timed)
		command->timed->start_ns = kfdrt_now();
	error = command->run ? command->run(command->body) : 0;
	if (command->timed)
		command->timed->end_ns = kfdrt_now();
	return error;
}

static void skip_rest_of_call(struct kfdrt_command *command)
{
	while (!(command->flags & COMMAND_ENDS_CALL)) {
		command = command->next;
		if (!(command->flags & COMMAND_CLEANUP))
			kfdrt_command_skip(command);
	}
}

/* This and the next drop the stream's lock while they wait or run. */
static int run_head(struct kfdrt_stream *stream)
{
	struct kfdrt_command *command = stream->backlog;
	struct kfdrt_point after = { &stream->timeline, command->after };
	int result, error;

	pthread_mutex_unlock(&stream->lock);
	error = kfdrt_await(after, KFDRT_FOREVER);
	pthread_mutex_lock(&stream->lock);
	/* Whoever has been told of a failure may have freed the operands. */
	if (error || (error = kfdrt_stream_failure(stream, 0)))
		return error;
	stream->touching = !(command->flags & COMMAND_SLOW) ||
			   command->flags & COMMAND_GATE;
	pthread_mutex_unlock(&stream->lock);
	running = stream;
	result = kfdrt_run_host_command(command);
	running = NULL;
	pthread_mutex_lock(&stream->lock);
	stream->touching = false;
	if (result == -ESHUTDOWN)
		return result;
	if (result)
		kfdrt_keep_error(&stream->late, result, command->until);
	if (result && command->flags & COMMAND_VITAL)
		skip_rest_of_call(command);
	kfdrt_publish_host_done(stream);
	return 0;
}

static int sit_out(struct kfdrt_stream *stream, enum kfdrt_stall stall,
		   struct kfdrt_point awaited, uint64_t since)
{
	int error;

	pthread_mutex_unlock(&stream->lock);
	error = stall == STALL_POINT ? kfdrt_await(awaited, KFDRT_FOREVER)
				     : kfdrt_pause(stream, since);
	pthread_mutex_lock(&stream->lock);
	return error;
}

/* Return: 0 once nothing is left that may be published. */
static int work_off(struct kfdrt_stream *stream)
{
	uint64_t since = kfdrt_now();
	int error = 0;

	while (!error && !kfdrt_runtime.closing) {
		const struct kfdrt_command *head = stream->backlog;
		struct kfdrt_point awaited = { 0 };
		enum kfdrt_stall stall = kfdrt_publish(stream, &awaited);

		kfdrt_wake_nappers(stream);
		if (stall == STALL_NONE)
			break;
		if (stream->backlog != head)
			since = kfdrt_now();
		error = stall == STALL_HOST
				? run_head(stream)
				: sit_out(stream, stall, awaited, since);
	}
	return error;
}

static void *work(void *argument)
{
	struct kfdrt_stream *stream = argument;

	pthread_setname_np(pthread_self(), "kfdrt-stream");
	pthread_mutex_lock(&stream->lock);
	while (!kfdrt_runtime.closing) {
		int error;

		if (!stream->working) {
			pthread_cond_wait(&stream->work_arrived, &stream->lock);
			continue;
		}
		error = work_off(stream);
		if (error && !kfdrt_runtime.closing) {
			kfdrt_keep_error(&stream->death, error, 0);
			if (kfdrt_stream_has_stopped(stream))
				kfdrt_backlog_drop(stream);
			kfdrt_wake_nappers(stream);
			break;
		}
		stream->working = false;
	}
	pthread_mutex_unlock(&stream->lock);
	return NULL;
}

int kfdrt_backlog_need_worker(struct kfdrt_stream *stream)
{
	static const int own_faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL,
					  SIGTRAP };
	sigset_t blocked, previous;
	int error;

	if (stream->has_worker)
		return 0;
	/* The program's signals are for the program's threads. */
	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(own_faults); i++)
		sigdelset(&blocked, own_faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &previous);
	error = pthread_create(&stream->worker, NULL, work, stream);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (error)
		return kfdrt_fail(-ENOMEM,
				  "cannot start the stream's thread: %s",
				  strerror(error));
	stream->has_worker = true;
	kfdrt_runtime.threads++;
	return 0;
}

/* If the thread cannot start, the work stays, and the next wait tries again. */
static int attend(struct kfdrt_stream *stream)
{
	struct kfdrt_point awaited;
	int error;

	if (stream->working || likely(!kfdrt_publish(stream, &awaited)))
		return 0;
	error = kfdrt_backlog_need_worker(stream);
	stream->unattended = error != 0;
	stream->working = stream->wake_due = !error;
	return error;
}

void kfdrt_backlog_append(struct kfdrt_stream *stream,
			  struct kfdrt_command *first,
			  struct kfdrt_command *last)
{
	*stream->backlog_end = first;
	stream->backlog_end = &last->next;
	attend(stream);
}

int kfdrt_backlog_restart(struct kfdrt_stream *stream)
{
	pthread_mutex_lock(&stream->lock);
	stream->held_from = NOT_HELD;
	stream->unattended = false;
	int error = attend(stream);

	kfdrt_backlog_unlock(stream);
	return error;
}

void kfdrt_backlog_quiesce(struct kfdrt_stream *stream)
{
	for (bool touching = running != stream; touching;) {
		pthread_mutex_lock(&stream->lock);
		touching = stream->touching;
		pthread_mutex_unlock(&stream->lock);
		if (touching)
			kfdrt_nap(100 * MICROSECOND);
	}
}

void kfdrt_backlog_alert(struct kfdrt_stream *stream)
{
	pthread_mutex_lock(&stream->lock);
	pthread_cond_signal(&stream->work_arrived);
	pthread_mutex_unlock(&stream->lock);
	kfdrt_wake_nappers(stream);
}

void kfdrt_backlog_drop(struct kfdrt_stream *stream)
{
	for (struct kfdrt_command *c = stream->backlog; c; c = c->next)
		if (c->flags & COMMAND_CLEANUP)
			c->run(c->body);
	stream->backlog = NULL;
	stream->backlog_end = &stream->backlog;
}

int kfdrt_stream_hold(kfdrt_stream *stream)
{
	int error = kfdrt_check_handle(stream, "stream");

	if (error)
		return error;
	pthread_mutex_lock(&stream->lock);
	if (stream->held_from == NOT_HELD)
		stream->held_from = kfdrt_timeline_tail(&stream->timeline);
	pthread_mutex_unlock(&stream->lock);
	return 0;
}

int kfdrt_stream_ring(kfdrt_stream *stream)
{
	int error = kfdrt_check_handle(stream, "stream");

	return error ? error : kfdrt_backlog_release(stream);
}
