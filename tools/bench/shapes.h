/* The workloads: which bytes of two buffers go where. Pure and seeded. */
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

struct place {
	uint64_t offset;
	uint32_t row_pitch, slice_pitch;
	enum buffer buffer;
};

/* A linear copy has a height and a depth of 1. */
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

#define SHAPE_QUICK 0x01 /* --quick runs it */
#define SHAPE_SWEEP 0x02 /* one entry, at many sizes up to the shape's */
#define SHAPE_STALLED 0x04 /* entry by entry, behind a long kernel */
#define SHAPE_KERNEL 0x08 /* a kernel that ends at once, and no copy */
#define SHAPE_SCALE_SIZE 0x10 /* scaling divides the size as well */
#define SHAPE_EVERY_GPU 0x20 /* up to three more processes, on other GPUs */
#define SHAPE_RESIDENT 0x40 /* the native runtime has a resident stream */

struct shape {
	const char *name, *about;
	void (*lay_out)(struct layout *layout, size_t count, size_t size);
	size_t count, size;
	unsigned int directions, methods; /* masks */
	unsigned int flags;
};

/* The list ends with a NULL name. */
extern const struct shape shapes[];

/* For tuning: shuffled blocks, and boxes of short rows, of any number and size.
 */
extern const struct shape shape_blocks, shape_boxes;

/* The caller frees its pieces. */
struct layout shape_layout(const struct shape *shape, size_t count,
			   size_t size);

/* Do to two buffers in host memory what the runtime should. */
void layout_apply(const struct layout *layout, char *const buffers[2]);

#endif
