/* A dump, as kfdrt_dump() wrote it. docs/dumps.md gives the format. */
#ifndef KFDRT_TOOLS_DECODE_DUMP_H
#define KFDRT_TOOLS_DECODE_DUMP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DUMP_VERSION 1
#define DUMP_MAX_BYTES ((size_t)256 << 20)
#define DUMP_MAX_LINE 65536
#define DUMP_MAX_RECORDS ((size_t)1 << 20) /* of each type, data apart */

#define SIGNAL_BYTES 64
#define SIGNAL_VALUE_OFFSET 8

struct dump_gpu {
	int64_t index;
	uint64_t id;
	const char *name;
};

struct dump_fault {
	int64_t gpu;
	uint64_t address;
	const char *cause;
};

/* Positions are counts of bytes, which never wrap. */
struct dump_queue {
	uint64_t number, id;
	int64_t gpu, engine;
	const char *kind;
	uint64_t base, size, read, write;
	uint64_t at; /* of the first of its dwords */
	size_t first_word, words; /* in the dump's array */
};

struct dump_halt {
	uint64_t queue;
	uint64_t inactive; /* what firmware wrote to queue_inactive_signal */
	uint64_t exceptions; /* KFD's bits */
	const char *cause;
};

struct dump_stream {
	uint64_t number;
	int64_t gpu;
	uint64_t submitted, published, completed, backlog;
};

struct dump_signal {
	uint64_t address;
	int64_t value;
	int64_t stream;
};

struct dump_range {
	uint64_t start, size;
	int64_t gpu;
	const char *kind;
	const struct dump_range *outer; /* an earlier one that covers start */
};

struct dump_list {
	void *items;
	size_t count;
};

/* Its strings point into @text. The lists from @halts on are sorted. */
struct dump {
	char *text;
	const char *reason;
	struct dump_list gpus, faults, queues, halts, streams, signals, ranges;
	struct dump_list words; /* uint32_t */

	bool found; /* the first line of a dump of our version was there */
	size_t error_line; /* 0 if no one line is at fault */
	char error[200];
};

#define DUMP_FOR_EACH(type, item, list)                                 \
	for (const struct type *(item) = (list).items;                  \
	     (item) &&                                                  \
	     (item) < (const struct type *)(list).items + (list).count; \
	     (item)++)

/*
 * Parse @size bytes from malloc(), with a NUL after them, which the dump takes
 * over. On failure it holds the cause, and every record before the damage.
 */
bool dump_parse(struct dump *dump, char *text, size_t size);
void dump_free(struct dump *dump);

/* ---- lookup.c. Each returns NULL if there is none. ---- */

void dump_index(struct dump *dump);
const struct dump_halt *dump_halt(const struct dump *dump, uint64_t queue);
const struct dump_stream *dump_stream(const struct dump *dump, int64_t number);
const struct dump_signal *dump_signal_at(const struct dump *dump,
					 uint64_t address);
const struct dump_range *dump_range_at(const struct dump *dump,
				       uint64_t address);

struct address_name {
	char text[160];
};

/* As "device memory on GPU 0 +0x100". @size is how much is touched there. */
struct address_name dump_name_address(const struct dump *dump, uint64_t address,
				      uint64_t size);

#endif
