/*
 * The form that all work takes, whether it goes straight to a ring, waits in a
 * backlog or is kept for replay.
 *
 * A command runs on one engine and completes one tick of its stream's timeline.
 * Commands form groups. Those of a group run side by side, after all of the
 * group before, so a group's last tick names a point in the stream.
 */
#ifndef KFDRT_API_STREAM_COMMAND_H
#define KFDRT_API_STREAM_COMMAND_H

#include "api/runtime.h"

enum kfdrt_command_kind {
	COMMAND_AQL,
	COMMAND_SDMA,
	COMMAND_HOST,
};

#define COMMAND_FIRST 0x001 /* of its group */
#define COMMAND_INTERRUPT 0x002 /* wake sleepers when it is done */
#define COMMAND_SLOW 0x004 /* a user's code, which may take any time */
#define COMMAND_GATE 0x008 /* waits for a user's value; see queues/pool.h */
#define COMMAND_MARK 0x010 /* does no work of its own */
#define COMMAND_DEFERRED 0x020 /* long: the stream's thread may copy it */
#define COMMAND_QUICK 0x040 /* host work that an idle stream's caller does */
#define COMMAND_VITAL 0x080 /* if it fails, the rest of its call is skipped */
#define COMMAND_CLEANUP 0x100 /* host work that is never skipped */
#define COMMAND_ENDS_CALL 0x200
#define COMMAND_FENCED 0x400 /* speaks with others, so needs system scope */
#define COMMAND_FOLDED 0x800 /* stands for its @rest too */

/* What plans, timelines and reports of a hang say of a command. */
struct kfdrt_label {
	const char *what, *why;
	uint64_t bytes;
	uint32_t entries, packets;
};

/* Such work outlasts a waiter's spin, so it brings its own interrupt. */
static inline bool kfdrt_label_is_long(const struct kfdrt_label *label)
{
	return label->bytes >= MIB || label->entries >= 64;
}

struct kfdrt_command {
	struct kfdrt_command *next;
	uint64_t after; /* the previous group's last tick */
	uint64_t until; /* its own group's */
	struct kfdrt_point wait; /* in another stream */
	struct kfdrt_device *device;
	struct kfdrt_pool *pool;
	union {
		struct kfdrt_signal *stamp; /* takes the GPU's times */
		struct kfdrt_step *timed; /* takes a host command's */
	};
	union {
		/* A host command, or a gate's stand-in. NULL does nothing. */
		int (*run)(void *body);
		/* The remainder of its group, in a prepared batch. */
		const struct kfdrt_command *rest;
	};
	/* Its argument; or SDMA dwords; or AQL packets that precede @packet. */
	void *body;
	uint32_t body_count;
	uint32_t scratch_bytes;
	uint16_t flags;
	uint8_t kind;
	int8_t engine; /* as for a pool */
	struct kfdrt_label label;
	union aql_packet packet; /* without its completion signal */
};

static inline bool kfdrt_command_ends_group(const struct kfdrt_command *command)
{
	return !command->next || command->next->flags & COMMAND_FIRST;
}

/* Leave nothing of a command but its tick. */
static inline void kfdrt_command_skip(struct kfdrt_command *command)
{
	command->kind = COMMAND_HOST;
	command->run = NULL;
	command->timed = NULL;
}

static inline struct kfdrt_step
kfdrt_command_step(const struct kfdrt_command *command)
{
	static const uint32_t engines[] = { [COMMAND_AQL] = KFDRT_ENGINE_SHADER,
					    [COMMAND_SDMA] = KFDRT_ENGINE_SDMA,
					    [COMMAND_HOST] = KFDRT_ENGINE_CPU };

	return (struct kfdrt_step){
		.what = command->label.what,
		.why = command->label.why ? command->label.why : "",
		.entries = command->label.entries,
		.bytes = command->label.bytes,
		.packets = command->label.packets,
		.engine = engines[command->kind],
		.device = command->kind == COMMAND_HOST
				  ? KFDRT_HOST
				  : command->device->gpu->index,
		.sdma_engine = command->engine,
	};
}

#endif
