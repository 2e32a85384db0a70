/*
 * The steps of a submission: begin, add commands, commit, end.
 *
 * The stream's lock is held only within the begin and the commit. Nothing is
 * visible before the commit, and whatever can fail does so before anything is.
 */
#ifndef KFDRT_API_STREAM_CALL_H
#define KFDRT_API_STREAM_CALL_H

#include "api/stream/private.h"

struct kfdrt_call {
	struct kfdrt_stream *stream;
	struct kfdrt_stream_buffer *buffer;
	/* @buffer's, which is empty at the begin. */
	struct kfdrt_cmdbuf *cmdbuf;
	struct kfdrt_submission *first, **link;
	uint64_t ticks, gpus;
	uint64_t number;
	uintptr_t rewind; /* where its heap memory starts */
	int mark_engine; /* the engine that the stream used last */
	bool all_quick;
	bool in_run; /* It is one dispatch, which may leave its tick open. */
	bool committed;
	/* All of it is in rings, so its commands are no longer needed. */
	bool published;
	struct kfdrt_point end; /* set by the commit */
};

/* The mark that writes an event's timestamp. */
extern const struct kfdrt_command kfdrt_event_mark;

/*
 * Begin a call by borrowing one of the stream's command buffers. If @bytes more
 * would pass the option pending_cap, this first waits for room, or fails with
 * -EAGAIN on a non-blocking stream.
 */
int kfdrt_call_begin(struct kfdrt_call *call, struct kfdrt_stream *stream,
		     uint64_t bytes);

/* Open the uses of kfdrt_untracked and kfdrt_pageable_writes, if @commands need
 * them. */
static inline int kfdrt_call_use_unnamed(struct kfdrt_call *call,
					 const struct kfdrt_commands *commands)
{
	struct kfdrt_user *user = &call->cmdbuf->user;

	if (commands->any_flags & COMMAND_UNTRACKED &&
	    kfdrt_use_open(user, &kfdrt_untracked))
		return -ENOMEM;
	return unlikely(commands->any_flags & COMMAND_WRITES_PAGEABLE)
		       ? kfdrt_use_open(user, &kfdrt_pageable_writes)
		       : 0;
}

/* Add a list of commands, and get the queues and threads that they need. */
int kfdrt_call_add(struct kfdrt_call *call,
		   const struct kfdrt_commands *commands);

/* Add a mark. It may wait for a point, and write a timestamp of the
 * caller's. */
int kfdrt_call_add_mark(struct kfdrt_call *call, struct kfdrt_point wait,
			struct kfdrt_timestamp *timestamp);

/* Make later commands wait for @point, unless it is reached or in this
 * stream. */
int kfdrt_call_add_wait(struct kfdrt_call *call, struct kfdrt_point point);

/* Lock the stream, and make sure that the append will work. On failure it is
 * unlocked. -ERESTART: the call has to be recorded again. */
int kfdrt_call_reserve(struct kfdrt_call *call);

/* Put the call in the backlog of its locked stream. */
void kfdrt_call_append(struct kfdrt_call *call);

/* Reserve, append and publish, unless there has been an @error; then end. */
int kfdrt_call_commit(struct kfdrt_call *call, int error);

/*
 * Submit the call's recording directly, in place of the add and the commit. It
 * has to be one command that can follow the stream's last on the same queue, or
 * join a run in the backlog. kfdrt_mark_follow() does the same for a mark that
 * only writes a timestamp.
 *
 * Return: false, with nothing done, if that is not possible.
 */
bool kfdrt_call_follow(struct kfdrt_call *call);
bool kfdrt_mark_follow(struct kfdrt_stream *stream,
		       struct kfdrt_timestamp *timestamp,
		       struct kfdrt_point *end);

/* Give the buffer back, whether or not the call has been appended. */
void kfdrt_call_end(struct kfdrt_call *call);

/* These two hand out ticks, under the stream's lock. Call the second only if
 * the first returns true. It returns the last of the ticks. */
static ALWAYS_INLINE bool kfdrt_ticks_reserve(struct kfdrt_stream *stream,
					      uint64_t ticks, uint64_t gpus)
{
	return kfdrt_timeline_has_room(&stream->timeline, ticks) &&
	       !kfdrt_stream_has_failed(stream, gpus);
}

static ALWAYS_INLINE uint64_t kfdrt_ticks_commit(struct kfdrt_stream *stream,
						 uint64_t ticks)
{
	uint64_t tail = kfdrt_timeline_tail(&stream->timeline) + ticks;

	stream->calls++;
	atomic_store_explicit(&stream->timeline.tail, tail,
			      memory_order_release);
	return tail;
}

/* Queue the waits that the default stream's implicit order requires. Every
 * user's call does this once its handle is checked. */
static inline int kfdrt_stream_enter(struct kfdrt_stream *stream)
{
	return kfdrt_stream_is_behind(stream) ? kfdrt_order_catch_up(stream)
					      : 0;
}

/* Record and submit a call, ignoring captures and the implicit order. *@end
 * gets the point after it. If @end is NULL, the call's tick may stay open. */
int kfdrt_submit_now(struct kfdrt_stream *stream, kfdrt_recorder *record,
		     void *arguments, struct kfdrt_point *end);

/* Submit, in the same way, a mark that may wait for @wait and may write
 * @timestamp. */
int kfdrt_submit_mark(struct kfdrt_stream *stream, struct kfdrt_point wait,
		      struct kfdrt_timestamp *timestamp,
		      struct kfdrt_point *end);

/* Submit, in the same way, a wait for @point. This ends a hold on that point's
 * stream. */
int kfdrt_submit_wait(struct kfdrt_stream *stream, struct kfdrt_point point);

/* Get the point for an event that is recorded now. @timestamp may be NULL. */
int kfdrt_stream_mark(struct kfdrt_stream *stream,
		      struct kfdrt_timestamp *timestamp,
		      struct kfdrt_point *point);

/* Get the point at which all of @stream's work is done and visible. This closes
 * its open tick and ends a hold. */
struct kfdrt_point kfdrt_stream_end(struct kfdrt_stream *stream);

#endif
