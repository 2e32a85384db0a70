/* The workloads: which bytes of two buffers go where. They need no GPU, and are
 * the same in every run. */
#ifndef KFDRT_TOOLS_BENCH_SHAPES_H
#define KFDRT_TOOLS_BENCH_SHAPES_H

#include "bench/runtime.h"

/* A direction says what kind of memory each of the two buffers is. */
enum buffer {
	BUFFER_TO,
	BUFFER_FROM,
};

enum direction {
	H2D,
	D2H,
	D2D,
	PEER,
	REGISTERED_H2D,
	REGISTERED_D2H,
	PAGEABLE_H2D,
	PAGEABLE_D2H,
	PAGEABLE_BOTH,
	/* Only --tune uses this one. No shape has it. */
	H2H,
	DIRECTION_COUNT,
};

enum method {
	METHOD_BATCH,
	METHOD_LOOP,
	METHOD_PREPARED,
	METHOD_COUNT,
};

extern const char *const direction_names[DIRECTION_COUNT];
extern const enum memory direction_memory[DIRECTION_COUNT][2];
extern const char *const method_names[METHOD_COUNT];

/* One end of a piece. */
struct place {
	uint64_t offset;
	uint32_t row_pitch, slice_pitch;
	enum buffer buffer;
};

/* A piece is one entry of a batch. A linear copy has a height and a depth of
 * 1. */
struct piece {
	struct place dst, src;
	uint32_t width, height, depth;
};

/* No piece writes what another reads, so running them again changes nothing. */
struct layout {
	struct piece *pieces;
	size_t count;
	size_t buffer_bytes[2];
	uint64_t bytes;
	bool boxes;
};

/* --quick runs the shape. */
#define SHAPE_QUICK 0x01
/* It has one entry, which is timed at many sizes up to the shape's. */
#define SHAPE_SWEEP 0x02
/* It is submitted entry by entry, behind a kernel that blocks the stream. */
#define SHAPE_STALLED 0x04
/* It copies nothing, and launches a kernel that ends at once. */
#define SHAPE_KERNEL 0x08
/* --scale divides its size as well as its count. */
#define SHAPE_SCALE_SIZE 0x10
/* Up to three more processes run it at the same time, on other GPUs. */
#define SHAPE_EVERY_GPU 0x20
/* kfdrt runs it on a resident stream. */
#define SHAPE_RESIDENT 0x40

struct shape {
	const char *name, *about;
	void (*lay_out)(struct layout *layout, size_t count, size_t size);
	size_t count, size;
	unsigned int directions, methods; /* masks */
	unsigned int flags;
};

/* The list ends with a NULL name. */
extern const struct shape shapes[];

/* --tune uses these two at any count and size: shuffled blocks, and boxes of
 * short rows. */
extern const struct shape shape_blocks, shape_boxes;

/* Lay out @shape. The caller frees the result's @pieces. */
struct layout shape_layout(const struct shape *shape, size_t count,
			   size_t size);

/* Make the layout's copies with memcpy(), in two buffers in host memory. */
void layout_apply(const struct layout *layout, char *const buffers[2]);

#endif
