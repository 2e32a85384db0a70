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
	struct kfdrt_cmdbuf *cmdbuf; /* of that, and empty at the begin */
	struct kfdrt_submission *first, **link;
	uint64_t ticks, gpus;
	uint64_t number;
	uintptr_t rewind; /* where its heap memory starts */
	int mark_engine; /* that the stream is on */
	bool all_quick;
	bool in_run; /* It is one dispatch, which may leave its tick open. */
	bool committed;
	bool published; /* all of it, so that its commands are not needed any
			   more */
	struct kfdrt_point end; /* once it is committed */
};

/* The mark that writes an event's timestamp. */
extern const struct kfdrt_command kfdrt_event_mark;

/* Borrow a command buffer that has room for @bytes, first waiting, or failing
 * with -EAGAIN, if that would pass the cap. */
int kfdrt_call_begin(struct kfdrt_call *call, struct kfdrt_stream *stream,
		     uint64_t bytes);

/* Open the uses that stand for memory which commands do not name. */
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

/* Add a mark. It may wait for a point, and write a timestamp of the caller's.
 */
int kfdrt_call_add_mark(struct kfdrt_call *call, struct kfdrt_point wait,
			struct kfdrt_timestamp *timestamp);

/* Make later commands wait for @point, unless it is reached or in this stream.
 */
int kfdrt_call_add_wait(struct kfdrt_call *call, struct kfdrt_point point);

/* Lock the stream, and make sure that the append will work. On failure it is
 * unlocked. -ERESTART: the call has to be recorded again. */
int kfdrt_call_reserve(struct kfdrt_call *call);

/* Put the call in the backlog of its locked stream. */
void kfdrt_call_append(struct kfdrt_call *call);

/* Reserve, append and publish, unless there has been an @error; then end. */
int kfdrt_call_commit(struct kfdrt_call *call, int error);

/* Direct submission of the call's recording, in place of the add and the
 * commit. Return: false, with nothing done, unless it is one command that can
 * just follow the stream's last, or join a run in the backlog. Likewise for a
 * mark that only writes a timestamp. */
bool kfdrt_call_follow(struct kfdrt_call *call);
bool kfdrt_mark_follow(struct kfdrt_stream *stream,
		       struct kfdrt_timestamp *timestamp,
		       struct kfdrt_point *end);

/* Give the buffer back, whether or not the call has been appended. */
void kfdrt_call_end(struct kfdrt_call *call);

/* The pair that hands out ticks, under the stream's lock. The first is true if
 * the second may be called, and that returns the last tick. */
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

/* What every call of a user starts with, once the handle is good. */
static inline int kfdrt_stream_enter(struct kfdrt_stream *stream)
{
	return kfdrt_stream_is_behind(stream) ? kfdrt_order_catch_up(stream)
					      : 0;
}

/* Submit a recording with no regard to captures or the implicit order. @end may
 * be NULL, and only then can the recording's tick stay open. */
int kfdrt_submit_now(struct kfdrt_stream *stream, kfdrt_recorder *record,
		     void *arguments, struct kfdrt_point *end);

/* Likewise a call that only waits for a point, writes a timestamp, both or
 * neither. */
int kfdrt_submit_mark(struct kfdrt_stream *stream, struct kfdrt_point wait,
		      struct kfdrt_timestamp *timestamp,
		      struct kfdrt_point *end);

/* Likewise a wait for @point. It ends a hold of that point's stream. */
int kfdrt_submit_wait(struct kfdrt_stream *stream, struct kfdrt_point point);

/* The point of an event that is recorded now. @timestamp may be NULL. */
int kfdrt_stream_mark(struct kfdrt_stream *stream,
		      struct kfdrt_timestamp *timestamp,
		      struct kfdrt_point *point);

/* The point at which all that @stream holds is done and visible. Ends a hold.
 */
struct kfdrt_point kfdrt_stream_end(struct kfdrt_stream *stream);

#endif
