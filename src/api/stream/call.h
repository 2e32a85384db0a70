/*
 * One submission: begin, add commands, finish.
 *
 * The stream is locked in between. Nothing is visible before the finish, and
 * whatever can fail does so before anything is, so a call happens whole or not
 * at all.
 */
#ifndef KFDRT_API_STREAM_CALL_H
#define KFDRT_API_STREAM_CALL_H

#include "api/stream/stream.h"

struct kfdrt_call {
	struct kfdrt_stream *stream; /* NULL while a batch is prepared */
	struct kfdrt_device *device;
	struct kfdrt_store *store;
	uint32_t stream_flags;
	uint32_t count;
	struct kfdrt_command *first, *last;
	uint16_t next_flags;
	bool unseen; /* it touches memory that it cannot name */
	bool dry; /* it is only being planned */
	uint64_t gpus; /* that it depends on */
	uint64_t written_gpus; /* whose memory the CPU has written */
	uintptr_t rewind; /* where its plain memory starts */
	struct kfdrt_point end; /* once it is submitted */
};

/*
 * Lock @stream for a call that needs @bytes beside its commands, first waiting,
 * or failing with -EAGAIN, if that would pass the cap.
 */
int kfdrt_call_begin(struct kfdrt_call *call, struct kfdrt_stream *stream,
		     uint64_t bytes);

/* Start a call that builds a prepared batch in @store. It is never finished. */
void kfdrt_call_begin_detached(struct kfdrt_call *call,
			       struct kfdrt_device *device,
			       struct kfdrt_store *store);

/* Submit the call or, if @error is set or it is dry, forget it. Unlocks. */
int kfdrt_call_finish(struct kfdrt_call *call, int error);

/* Forget the commands that have been added, and the memory that they touch. */
void kfdrt_call_clear(struct kfdrt_call *call);

/* Let the GPUs see what the call has written to their memory. */
void kfdrt_call_flush_writes(const struct kfdrt_call *call);

/* Whether the call can have @bytes more without passing the cap. */
bool kfdrt_call_fits(struct kfdrt_call *call, uint64_t bytes);

static inline bool kfdrt_call_is_next(const struct kfdrt_call *call)
{
	return call->stream && kfdrt_stream_is_idle(call->stream);
}

/* Memory that lasts until the call's work is done. NULL means -ENOMEM, with the
 * cause set; so it does from all below that return a pointer. */
static inline void *kfdrt_call_alloc(struct kfdrt_call *call, size_t size)
{
	return kfdrt_arena_alloc(&call->store->plain, size, sizeof(uint64_t));
}

/* Later commands wait for all that have been added. */
static inline void kfdrt_call_order(struct kfdrt_call *call)
{
	call->next_flags = COMMAND_FIRST;
}

static inline struct kfdrt_command *kfdrt_call_add(struct kfdrt_call *call,
						   enum kfdrt_command_kind kind,
						   struct kfdrt_device *device,
						   struct kfdrt_label label)
{
	struct kfdrt_command *command =
		kfdrt_call_alloc(call, sizeof(*command));

	if (unlikely(!command))
		return NULL;
	/* Field by field: clearing the whole costs as much as the rest. */
	command->next = NULL;
	command->until = 0;
	command->wait.timeline = NULL;
	command->device = device;
	command->stamp = NULL;
	command->run = NULL;
	command->body_count = 0;
	command->scratch_bytes = 0;
	command->flags = call->next_flags;
	command->kind = kind;
	command->engine = KFDRT_AQL_ENGINE;
	command->label = label;

	*(call->last ? &call->last->next : &call->first) = command;
	call->last = command;
	call->count++;
	call->next_flags = 0;
	return command;
}

struct kfdrt_command *kfdrt_call_add_host(struct kfdrt_call *call,
					  struct kfdrt_label label,
					  int (*run)(void *body), void *body);

/* A command that only completes, on whichever queue the stream is on. */
struct kfdrt_command *kfdrt_call_add_mark(struct kfdrt_call *call,
					  const char *what);

/* Make later commands wait for @point, unless it is reached or in this stream.
 */
int kfdrt_call_wait_for(struct kfdrt_call *call, struct kfdrt_point point);

/* The pool from which the call's commands for an engine will get their queue.
 */
static inline struct kfdrt_pool *kfdrt_call_pool(const struct kfdrt_call *call,
						 struct kfdrt_device *device,
						 int engine)
{
	bool own = call->stream && device == call->device;

	return kfdrt_pool_of(own ? call->stream->pools : &device->pools,
			     engine);
}

/* The point at which all that @stream holds is done and visible. Ends a hold.
 */
int kfdrt_stream_end(struct kfdrt_stream *stream, struct kfdrt_point *end);

#endif
