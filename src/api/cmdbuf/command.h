/*
 * Commands, the form that all work takes. A command never changes once it is
 * recorded, so any number of streams can be running it.
 *
 * A command runs on one engine and completes one tick of its stream's timeline.
 * It may share that tick with the dispatches before it (see stream/run.h).
 *
 * Commands form groups. The commands of a group run concurrently, after all of
 * the group before, so a group's last tick is a point in the stream.
 */
#ifndef KFDRT_API_CMDBUF_COMMAND_H
#define KFDRT_API_CMDBUF_COMMAND_H

#include "api/device/device.h"

/* It may take any time: a user's kernel, packets or function. */
#define COMMAND_BLOCKING 0x001
/* It is a gate: a wait for a user's value. If no queue can be spared, the host
 * calls its @run until that no longer returns -EAGAIN. */
#define COMMAND_GATE 0x002
/* The gate's @run only reads memory, and needs no executor. */
#define COMMAND_PEEKS 0x004
/* It is a mark, which does no work but may wait or write a timestamp. It runs
 * on the engine that the stream used last. */
#define COMMAND_MARK 0x008
/* The CPU, SDMA or a peer may act on it at once. So all earlier writes have to
 * be visible to them before it starts, and it has a completion of its own. */
#define COMMAND_FENCED 0x010
/* It takes longer than a waiter spins, whatever its label says. */
#define COMMAND_LONG 0x020
/* Its body is so large that a busy stream's caller leaves it to the
 * scheduler. */
#define COMMAND_DEFERRED 0x040
/* Host work that is so short that an idle stream's caller does it. */
#define COMMAND_QUICK 0x080
/* It is a compound command: host work that is made of steps, which it runs
 * through its executor. */
#define COMMAND_COMPOUND 0x100
/* It can touch memory that it does not name. */
#define COMMAND_UNTRACKED 0x200
/* It writes pageable memory after its call has returned. */
#define COMMAND_WRITES_PAGEABLE 0x400
/* A kernel whose workgroups wait for each other. It runs on its GPU's one
 * cooperative queue. */
#define COMMAND_COOPERATIVE 0x800
/* A user's kernel, a fill, or a copy that stays off host memory. Between two
 * such dispatches, agent-scope fences are enough. */
#define COMMAND_LOCAL 0x1000
/* Its body is a request by which the resident kernel can do it instead. */
#define COMMAND_RESIDENT 0x2000

/* How plans, traces and reports of a hang describe a command. */
struct kfdrt_label {
	const char *what, *why;
	uint64_t bytes;
	uint32_t entries, packets;
};

/* Whether the work is likely to take longer than a waiter spins. Such work ends
 * with an interrupt. */
static inline bool kfdrt_label_is_long(const struct kfdrt_label *label)
{
	return label->bytes >= MIB || label->entries >= 64;
}

struct kfdrt_cmdbuf;
struct kfdrt_executor;

/* Add a call's commands to @cmdbuf. It may be run more than once for a call. */
typedef int kfdrt_recorder(struct kfdrt_cmdbuf *cmdbuf, void *arguments);
typedef int kfdrt_host_work(const void *body, struct kfdrt_executor *executor);

/*
 * The interface through which a compound command runs its steps. Such a command
 * takes a staging buffer, a pin or lazy pieces only when its stream reaches it,
 * so a stalled stream holds none of them. The executor of a plan is @dry, and
 * only lists the steps.
 */
struct kfdrt_executor {
	bool dry;
	/* Do a step on this thread. The only errors are the step's own. */
	int (*run)(struct kfdrt_executor *executor, struct kfdrt_label label,
		   int (*step)(void *argument), void *argument);
	/* Queue GPU work, after all that was queued before. */
	int (*submit)(struct kfdrt_executor *executor, kfdrt_recorder *record,
		      void *arguments);
	/* Wait for that work, or for all but the newest submission. */
	int (*wait)(struct kfdrt_executor *executor, bool newest_too);
	/* A wait has failed, and a GPU may go on touching the work's memory. */
	bool unsettled;
};

struct kfdrt_command {
	struct kfdrt_command *next;
	struct kfdrt_device *device;
	kfdrt_host_work *run;
	/* The argument of @run, or SDMA dwords, or the AQL packets that precede
	 * @packet. */
	void *body;
	uint32_t body_count;
	uint32_t scratch_bytes;
	uint32_t group_size; /* 0 unless it is the first of its group */
	uint16_t flags;
	uint8_t kind; /* enum kfdrt_engine */
	int8_t engine; /* KFDRT_AQL_ENGINE, or an SDMA engine's number */
	struct kfdrt_label label;
	union aql_packet packet; /* with no completion signal */
};

static inline bool kfdrt_command_is_long(const struct kfdrt_command *command)
{
	return command->flags & COMMAND_LONG ||
	       kfdrt_label_is_long(&command->label);
}

/* A list of commands, which is what a stream takes. */
struct kfdrt_commands {
	struct kfdrt_command *first, *last;
	/* The first command of the open group, or NULL if the next command
	 * starts a group. */
	struct kfdrt_command *group;
	uint64_t gpus; /* The GPUs that the commands and their steps run on. */
	uint32_t count;
	uint16_t any_flags, all_flags;
	bool any_on_host;
};

/* Append @command, whose flags are final. */
static inline void kfdrt_commands_add(struct kfdrt_commands *list,
				      struct kfdrt_command *command)
{
	command->next = NULL;
	command->group_size = 0;
	if (!list->group)
		list->group = command;
	list->group->group_size++;
	*(list->count ? &list->last->next : &list->first) = command;
	list->last = command;
	list->any_flags |= command->flags;
	list->all_flags = list->count++ ? list->all_flags & command->flags
					: command->flags;
	if (command->kind == KFDRT_ENGINE_CPU)
		list->any_on_host = true;
	else
		list->gpus |= bit_u64(command->device->gpu->index);
}

static inline struct kfdrt_step kfdrt_host_step(struct kfdrt_label label)
{
	return (struct kfdrt_step){ .what = label.what,
				    .why = label.why ? label.why : "",
				    .entries = label.entries,
				    .bytes = label.bytes,
				    .packets = label.packets,
				    .engine = KFDRT_ENGINE_CPU,
				    .device = KFDRT_HOST,
				    .sdma_engine = -1 };
}

static inline struct kfdrt_step
kfdrt_command_step(const struct kfdrt_command *command)
{
	struct kfdrt_step step = kfdrt_host_step(command->label);

	if (command->kind != KFDRT_ENGINE_CPU) {
		step.engine = command->kind;
		step.device = command->device->gpu->index;
		step.sdma_engine = (int32_t)command->engine;
	}
	return step;
}

#endif
