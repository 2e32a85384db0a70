/*
 * A stream's backlog, and the thread that works it off. A caller publishes what
 * it can by itself, so the thread starts only when something has to wait or to
 * run on the host. Each stream has its own, so that one blocks no other.
 */
#ifndef KFDRT_API_STREAM_BACKLOG_H
#define KFDRT_API_STREAM_BACKLOG_H

#include "api/stream/stream.h"

/* These two need the stream's lock. */
int kfdrt_backlog_need_worker(struct kfdrt_stream *stream);
void kfdrt_backlog_append(struct kfdrt_stream *stream,
			  struct kfdrt_command *first,
			  struct kfdrt_command *last);

/* Unlock after an append. A thread that was woken sooner would sleep on the
 * lock, and cost a second system call. */
static inline void kfdrt_backlog_unlock(struct kfdrt_stream *stream)
{
	bool wake = stream->wake_due;

	stream->wake_due = false;
	pthread_mutex_unlock(&stream->lock);
	if (unlikely(wake))
		pthread_cond_signal(&stream->work_arrived);
}

int kfdrt_backlog_restart(struct kfdrt_stream *stream);

/* End a hold, and see to it that the backlog is being worked off. */
static inline int kfdrt_backlog_release(struct kfdrt_stream *stream)
{
	if (likely(stream->held_from == NOT_HELD && !stream->unattended))
		return 0;
	return kfdrt_backlog_restart(stream);
}

/* The stream has failed: wait until its thread has let go of users' memory. */
void kfdrt_backlog_quiesce(struct kfdrt_stream *stream);

/* Make the thread notice that the library is closing. */
void kfdrt_backlog_alert(struct kfdrt_stream *stream);

/* Abandon the backlog, once no GPU can run the stream's work any more. */
void kfdrt_backlog_drop(struct kfdrt_stream *stream);

int kfdrt_run_host_command(const struct kfdrt_command *command);

/* The stream whose host command this thread is running, or NULL. */
struct kfdrt_stream *kfdrt_in_host_function(void);

#endif
