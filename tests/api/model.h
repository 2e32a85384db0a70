/*
 * Random programs, checked against memcpy(). Each thread has buffers of every
 * kind, each with a shadow in plain memory. Its work hops between streams and
 * GPUs, always with a wait between, so the shadows can be updated at once.
 */
#ifndef KFDRT_TESTS_API_MODEL_H
#define KFDRT_TESTS_API_MODEL_H

#include "api/rig.h"

#define MODEL_GPUS 3
#define MODEL_STREAMS 3
#define MODEL_BUFFERS (KIND_COUNT + MODEL_GPUS)
#define MODEL_CELLS 12
#define MODEL_CELL (24 * KIB)
#define MODEL_BYTES (MODEL_CELLS * MODEL_CELL)
#define MODEL_SLOTS 64

struct buffer {
	enum kind kind;
	kfdrt_device *owner;
	uint8_t *memory, *shadow;
	/* The last prepared batch that uses it, if any, and where that ran. */
	kfdrt_batch *prepared;
	kfdrt_stream *prepared_on;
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
	uint16_t taken[MODEL_BUFFERS]; /* cells that the open batch uses */
};

static inline uint64_t pick(struct program *program, uint64_t choices)
{
	return harness_random(&program->seed) % choices;
}

static inline size_t pick_size(struct program *program)
{
	return 1 + pick(program, MODEL_CELL >> pick(program, 14));
}

/* Submit one random piece of work, and do the same to the shadows. */
void model_step(struct program *program);

/* Some of those pieces. */
void model_prefetch(struct program *program);
void model_discard(struct program *program);
void model_advise(struct program *program);
void model_renew(struct program *program);

#endif
