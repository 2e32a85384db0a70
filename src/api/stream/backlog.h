/*
 * Working off a stream's backlog, which is the work that is not in a ring yet.
 * The calling thread publishes what it can. If something is left, the stream
 * passes to a worker to run a host command, or to the scheduler to wait. Those
 * two pass it between them until the backlog is empty.
 */
#ifndef KFDRT_API_STREAM_BACKLOG_H
#define KFDRT_API_STREAM_BACKLOG_H

#include "api/stream/private.h"

/* Make sure that some thread is working off a locked stream's backlog, and
 * unlock the stream. Return: whether this thread has emptied the backlog. */
bool kfdrt_backlog_start(struct kfdrt_stream *stream);

/* Publish what can be published now, and leave the rest to a later
 * kfdrt_backlog_start(). */
void kfdrt_backlog_flush(struct kfdrt_stream *stream);

/* For the scheduler: go on with a stream that was parked. */
void kfdrt_backlog_resume(struct kfdrt_stream *stream);

/* End the hold of kfdrt_stream_hold(), if there is one. */
void kfdrt_backlog_release(struct kfdrt_stream *stream);

/* The stream has failed: wait until no thread touches its work's memory. */
void kfdrt_backlog_quiesce(struct kfdrt_stream *stream);

#endif
