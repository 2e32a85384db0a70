/*
 * A command buffer: commands, their kernargs and tables, and the set of memory
 * that they use. It knows no stream. A direct call records into one that its
 * stream lends it, and a graph's node into one of its own.
 *
 * Recording holds no lock and queues nothing, so a recording that fails is
 * simply dropped. One thread at a time may record into a buffer.
 */
#ifndef KFDRT_API_CMDBUF_CMDBUF_H
#define KFDRT_API_CMDBUF_CMDBUF_H

#include "api/cmdbuf/arena.h"
#include "api/cmdbuf/command.h"
#include "api/memory/uses.h"

/* The facts that a recording may go by. */
struct kfdrt_target {
	struct kfdrt_device *device;
	struct kfdrt_pools *pools; /* for that device's own commands */
	uint32_t stream_flags;
	/* All earlier work is done by this tick of this timeline. NULL if the
	 * commands will run at some later time. */
	struct kfdrt_point after;
	uint64_t room; /* the bytes that snapshots may take */
	bool dry; /* the commands will only be shown */
};

/* Why a call has to wait for its own commands before it returns. */
enum kfdrt_sync {
	SYNC_NONE,
	SYNC_SOURCES, /* so that they have been read */
	SYNC_ASKED, /* KFDRT_COPY_HOST_SYNC */
};

struct kfdrt_cmdbuf {
	struct kfdrt_target target;
	struct kfdrt_commands commands;

	/* What a recording asks of whoever submits it. */
	const struct kfdrt_command *prologue; /* run this at once */
	uint64_t room_needed; /* with -ERESTART: record again with this room */
	enum kfdrt_sync sync;
	bool needs_idle; /* it is only right if no other work slips in first */
	uint64_t written_gpus; /* whose memory the CPU has written */

	struct kfdrt_arena heap,
		pinned; /* the device arenas follow in a list */
	/* The one that last served when its own GPU's memory was asked for. */
	struct kfdrt_arena *kernargs;
	struct kfdrt_user user;
	_Atomic uint32_t references; /* to a graph's */

	/* A graph's has no commands if it records this event, or waits for it.
	 */
	bool records;
	kfdrt_event *event;
};

/* @timeline and @lock are those of struct kfdrt_user, and NULL in a graph. */
void kfdrt_cmdbuf_init(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_device *device,
		       struct kfdrt_timeline *timeline,
		       struct kfdrt_inline_lock *lock);

/* Free all that it holds. No work uses it any more. */
void kfdrt_cmdbuf_finish(struct kfdrt_cmdbuf *cmdbuf);

/* Start a recording, or start it over. */
static inline void kfdrt_cmdbuf_begin(struct kfdrt_cmdbuf *cmdbuf)
{
	cmdbuf->commands = (struct kfdrt_commands){ 0 };
	cmdbuf->prologue = NULL;
	cmdbuf->room_needed = cmdbuf->written_gpus = 0;
	cmdbuf->sync = SYNC_NONE;
	cmdbuf->needs_idle = false;
}

/* Likewise, and forget the memory that it has named so far. */
void kfdrt_cmdbuf_restart(struct kfdrt_cmdbuf *cmdbuf);

/* Let the GPUs see what the recording has written to their memory. */
void kfdrt_cmdbuf_flush_writes(struct kfdrt_cmdbuf *cmdbuf);

/* Whether the commands would start at once. It reads memory that a GPU writes.
 */
static inline bool kfdrt_cmdbuf_is_next(const struct kfdrt_cmdbuf *cmdbuf)
{
	return cmdbuf->target.after.timeline &&
	       kfdrt_point_reached(cmdbuf->target.after);
}

static inline bool kfdrt_cmdbuf_is_graph(const struct kfdrt_cmdbuf *cmdbuf)
{
	return !cmdbuf->user.timeline && !cmdbuf->target.dry;
}

/* Memory that lasts as long as the commands. NULL means -ENOMEM, with the cause
 * set; so it does from all below that return a pointer. */
static inline void *kfdrt_cmdbuf_alloc(struct kfdrt_cmdbuf *cmdbuf, size_t size)
{
	return kfdrt_arena_alloc(&cmdbuf->heap, size, sizeof(uint64_t));
}

struct kfdrt_arena *kfdrt_cmdbuf_device_arena(struct kfdrt_cmdbuf *cmdbuf,
					      struct kfdrt_gpu *gpu);

/* Later commands wait for all that have been added. */
static inline void kfdrt_cmdbuf_barrier(struct kfdrt_cmdbuf *cmdbuf)
{
	cmdbuf->commands.group = NULL;
}

static ALWAYS_INLINE struct kfdrt_command *
kfdrt_cmdbuf_add(struct kfdrt_cmdbuf *cmdbuf, enum kfdrt_engine kind,
		 struct kfdrt_device *device, struct kfdrt_label label,
		 uint16_t flags)
{
	struct kfdrt_command *command =
		kfdrt_cmdbuf_alloc(cmdbuf, sizeof(*command));

	if (unlikely(!command))
		return NULL;
	/* Field by field: clearing the whole costs as much as the rest. */
	command->device = device;
	command->body_count = command->scratch_bytes = 0;
	command->flags = flags;
	command->kind = kind;
	command->engine = KFDRT_AQL_ENGINE;
	command->label = label;
	kfdrt_commands_add(&cmdbuf->commands, command);
	return command;
}

/* Add host work. Its body is a copy of @size bytes, or @body itself if 0. */
int kfdrt_cmdbuf_add_host(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_label label,
			  uint16_t flags, kfdrt_host_work *run,
			  const void *body, size_t size);

/* The pool from which commands for an engine will get their queue. */
static inline struct kfdrt_pool *
kfdrt_target_pool(const struct kfdrt_target *target,
		  struct kfdrt_device *device, int engine)
{
	return kfdrt_pool_of(device == target->device ? target->pools
						      : &device->pools,
			     engine);
}

/* Make a buffer for a graph, with one reference. */
struct kfdrt_cmdbuf *kfdrt_cmdbuf_create(struct kfdrt_device *device,
					 uint32_t stream_flags);

/* Drop a reference to such a buffer. NULL is ignored. */
void kfdrt_cmdbuf_put(struct kfdrt_cmdbuf *cmdbuf);

#endif
