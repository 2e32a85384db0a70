/*
 * Messages between the launcher and its agent in the guest, over one virtio
 * port. Both ends are the same program, so the format needs no version.
 */
#ifndef KFDRT_VM_CHANNEL_H
#define KFDRT_VM_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>
#include <time.h>

#define MESSAGE_MAX_SIZE 32000

enum message_type {
	/* From the agent. */
	MESSAGE_READY,
	MESSAGE_WANT_INPUT, /* The launcher sends one MESSAGE_INPUT for each. */
	MESSAGE_OUTPUT, /* The value is 1 for stdout or 2 for stderr. */
	MESSAGE_TAINTED, /* The kernel has noted an oops or a warning. */
	MESSAGE_EXIT, /* The value is a status as from waitpid(). */

	/* From the launcher. */
	MESSAGE_START,
	MESSAGE_INPUT, /* An empty one ends the input. */
	MESSAGE_CLOSE, /* Nobody reads the output that the value names. */
	MESSAGE_SIGNAL, /* The value goes to the command's process group. */
	MESSAGE_TIMEOUT, /* Log what is blocked, and kill the command. */
};

/* What the command inherits, beside its environment. */
struct message_start {
	struct timespec time;
	struct rlimit open_files, stack;
	mode_t umask;
	/*
	 * Stdout and stderr are one file, so the order of their output must be
	 * kept.
	 */
	bool one_output;
};

struct message {
	uint32_t type;
	int32_t value;
	uint64_t size;
	union {
		char bytes[MESSAGE_MAX_SIZE];
		struct message_start start;
	};
};

struct inbox {
	struct message message;
	size_t filled;
};

enum receipt {
	RECEIVED_PART,
	RECEIVED_MESSAGE,
	RECEIVED_END
};

/* Read once, and no further than the end of the next message. */
enum receipt channel_receive(int channel, struct inbox *inbox);

/* A failure is not reported, as the next channel_receive() shows it. */
void channel_send(int channel, const struct message *message);

/* Send a message that has only a value. */
void channel_tell(int channel, enum message_type type, int value);

#endif
