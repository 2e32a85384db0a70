/*
 * Working off a stream's backlog. A caller publishes what it can by itself. If
 * something is left, the stream goes to a worker, to run a host command, or to
 * the scheduler, to wait; and from each of them on to the other.
 */
#ifndef KFDRT_API_STREAM_BACKLOG_H
#define KFDRT_API_STREAM_BACKLOG_H

#include "api/stream/private.h"

/* See to it that a locked stream's backlog is being worked off, and unlock.
 * Return: whether this thread has left it empty. */
bool kfdrt_backlog_start(struct kfdrt_stream *stream);

/* Only publish what can be, and leave the rest to a later start. */
void kfdrt_backlog_flush(struct kfdrt_stream *stream);

/* For the scheduler: go on with a stream that was parked. */
void kfdrt_backlog_resume(struct kfdrt_stream *stream);

/* End a hold, if there is one. */
void kfdrt_backlog_release(struct kfdrt_stream *stream);

/* The stream has failed: wait until no thread touches its work's memory. */
void kfdrt_backlog_quiesce(struct kfdrt_stream *stream);

#endif
