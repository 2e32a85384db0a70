/*
 * Random programs, checked against memcpy(). Each thread has buffers of every
 * kind, each with a shadow in plain memory. Its work hops between streams and
 * GPUs, always with a wait between, and work that may run side by side touches
 * different cells of the buffers. So the shadows can be updated at once.
 */
#ifndef KFDRT_TESTS_API_MODEL_H
#define KFDRT_TESTS_API_MODEL_H

#include "api/work.h"

#define MODEL_GPUS 3
#define MODEL_BUFFERS (KIND_COUNT + MODEL_GPUS)
#define MODEL_CELLS 12
#define MODEL_CELL (24 * KIB)
#define MODEL_BYTES (MODEL_CELLS * MODEL_CELL)
#define MODEL_SLOTS 64
#define MODEL_ENTRIES 12
#define MODEL_CHUNKS 4
#define MODEL_NODES 9

/* A program's streams. The threads share the default stream, and the streams
 * before it have no implicit order. */
enum {
	MODEL_PLAIN_STREAMS = 3,
	MODEL_DEFAULT = 3,
	MODEL_ORDERED,
	MODEL_STREAMS
};

struct buffer {
	enum kind kind;
	kfdrt_device *owner;
	uint8_t *memory, *shadow;
	/* Where each registration starts, and last where the buffer ends. */
	size_t seams[MODEL_CHUNKS + 1];
	/* The last prepared batch that uses it, if any, and where that ran. */
	kfdrt_batch *prepared;
	kfdrt_stream *prepared_on;
};

/* For each buffer, a mask of its cells. */
struct cells {
	uint16_t of[MODEL_BUFFERS];
};

/* A place in a buffer. It stays valid when the buffer's memory is replaced. */
struct place {
	const struct buffer *buffer;
	size_t at;
};

/* One call, which may be submitted, prepared, captured or made a node. */
struct action {
	enum kfdrt_work_kind kind;
	uint32_t flags;
	uint64_t pattern;
	size_t pattern_size;
	struct cells cells;
	size_t count;
	struct entry {
		struct place dst, src;
		/* Its pointers are not used. A linear entry has one row. */
		struct kfdrt_box box;
	} entries[MODEL_ENTRIES];
};

struct model_graph {
	kfdrt_graph *handle;
	size_t count;
	struct node {
		struct action action;
		size_t number;
		/* A mask of the nodes that it follows, directly or not. */
		uint32_t ancestors;
	} nodes[MODEL_NODES];
};

struct program {
	uint64_t seed;
	kfdrt_device *const *devices;
	int device_count;
	struct buffer buffers[MODEL_BUFFERS];
	/* No work writes these, so they may be read at any time. */
	struct buffer constants[3];
	kfdrt_stream *streams[MODEL_STREAMS], *stream;
	kfdrt_event *event;
	uint32_t *baton, batons;
	uint64_t *slots;
	size_t slots_used;
	/* The cells that the next action must leave alone. */
	struct cells taken;
	/* The last destination, which later actions like to read. */
	struct place written;
	/* Set while a kernel spins, when no step may wait on the host. */
	bool spinning;
	struct model_graph graph;
};

static inline uint64_t pick(struct program *program, uint64_t choices)
{
	return harness_random(&program->seed) % choices;
}

static inline size_t pick_size(struct program *program)
{
	return 1 + pick(program, MODEL_CELL >> pick(program, 14));
}

static inline kfdrt_device *pick_device(struct program *program)
{
	return program->devices[pick(program, program->device_count)];
}

/* model_actions.c: random actions on cells that are not taken, which they
 * take. */
enum {
	ALLOW_LAZY = 1,
	ALLOW_SWAP = 2
};
uint32_t pick_engine(struct program *program);
struct place pick_place(struct program *program, size_t span, bool lazy_too);
void pick_batch(struct program *program, enum kfdrt_work_kind kind,
		size_t count, unsigned int allowed, struct action *action);
void pick_fill(struct program *program, struct action *action);
void pick_compute(struct program *program, kfdrt_device *device,
		  struct action *action);
void pick_action(struct program *program, kfdrt_device *device,
		 struct action *action);

/* The result lasts until this thread's next description of work. */
struct kfdrt_work *action_work(const struct action *action,
			       kfdrt_device *device);
void action_apply(const struct action *action);

/* Submit one random piece of work, and do the same to the shadows. */
void model_step(struct program *program);

/* Some of those steps. */
void model_prefetch(struct program *program);
void model_discard(struct program *program);
void model_advise(struct program *program);
void model_renew(struct program *program);
void model_race(struct program *program);
void model_change_stream(struct program *program);
void model_crowd(struct program *program);
void model_reside(struct program *program);
void model_spin(struct program *program);
void model_new_graph(struct program *program);
void model_replay_graph(struct program *program);

/* Give @buffer memory of its kind, which holds the sequence for @seed. */
void model_allocate(struct program *program, struct buffer *buffer,
		    uint64_t seed);

/* Update the graph's nodes after @buffer's memory has been replaced. */
void model_mend_graph(struct program *program, const struct buffer *buffer);

#endif
