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

/* What a recording may assume about where and when its commands will run. */
struct kfdrt_target {
	struct kfdrt_device *device;
	struct kfdrt_pools *pools; /* for that device's own commands */
	uint32_t stream_flags;
	/* The end of the stream's earlier work. It has no timeline if that is
	 * unknown, or if the commands will run at some later time. */
	struct kfdrt_point after;
	uint64_t room; /* the bytes that snapshots may take */
	bool dry; /* The commands are for a plan, and will never run. */
};

/* Why a call has to wait for its own commands before it returns. */
enum kfdrt_sync {
	SYNC_NONE,
	SYNC_SOURCES, /* Its sources must have been read by then. */
	SYNC_ASKED, /* The caller's flags ask for it. */
};

struct kfdrt_cmdbuf {
	struct kfdrt_target target;
	struct kfdrt_commands commands;

	/* What a recording asks of whoever submits it. */
	/* The submitter runs this at once, ahead of the stream. */
	const struct kfdrt_command *prologue;
	/* With -ERESTART, the submitter waits for this many bytes under the cap
	 * and records again. */
	uint64_t room_needed;
	enum kfdrt_sync sync;
	/* The recording assumes an idle stream. If other work is queued first,
	 * it must be made again. */
	bool needs_idle;
	/* GPUs whose memory the CPU has written, and that need an HDP flush. */
	uint64_t written_gpus;

	/* The arenas of device memory follow these two, in a list. */
	struct kfdrt_arena heap, pinned;
	/* The arena that last served a request for kernargs on the target's
	 * GPU. Direct submission uses it. */
	struct kfdrt_arena *kernargs;
	struct kfdrt_user user;
	_Atomic uint32_t references; /* Only a graph's buffer is counted. */

	/* A graph's event node has no commands. It records @event if @records
	 * is set, and otherwise waits for it. */
	bool records;
	kfdrt_event *event;
};

/* @timeline and @lock are those of struct kfdrt_user, and NULL in a graph. */
void kfdrt_cmdbuf_init(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_device *device,
		       struct kfdrt_timeline *timeline,
		       struct kfdrt_inline_lock *lock);

/* Free all that the buffer holds. No work may use it any more. */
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

/* Start a recording over, and forget the memory that it has named so far. */
void kfdrt_cmdbuf_restart(struct kfdrt_cmdbuf *cmdbuf);

/* Let the GPUs see what the recording has written to their memory. */
void kfdrt_cmdbuf_flush_writes(struct kfdrt_cmdbuf *cmdbuf);

/* Whether the commands would start at once. It reads memory that a GPU
 * writes. */
static inline bool kfdrt_cmdbuf_is_next(const struct kfdrt_cmdbuf *cmdbuf)
{
	return cmdbuf->target.after.timeline &&
	       kfdrt_point_reached(cmdbuf->target.after);
}

static inline bool kfdrt_cmdbuf_is_graph(const struct kfdrt_cmdbuf *cmdbuf)
{
	return !cmdbuf->user.timeline && !cmdbuf->target.dry;
}

/*
 * Allocate host memory that lasts as long as the commands. This and the
 * functions below that return a pointer give NULL, with the cause set, for
 * -ENOMEM.
 */
static inline void *kfdrt_cmdbuf_alloc(struct kfdrt_cmdbuf *cmdbuf, size_t size)
{
	return kfdrt_arena_alloc(&cmdbuf->heap, size, sizeof(uint64_t));
}

struct kfdrt_arena *kfdrt_cmdbuf_device_arena(struct kfdrt_cmdbuf *cmdbuf,
					      struct kfdrt_gpu *gpu);

/* End the current group, so that later commands wait for all that have been
 * added. */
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
	/* Set the fields one by one, since clearing the whole struct would
	 * double the cost. */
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
