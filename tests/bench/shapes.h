/* The batches that the shaders are measured on, as offsets into two buffers. */
#ifndef KFDRT_TESTS_BENCH_SHAPES_H
#define KFDRT_TESTS_BENCH_SHAPES_H

#include "planner.h"

#define LINEAR_SHAPES 7
#define BOX_SHAPES 4

struct shape_entry {
	uint64_t dst, src, size;
};

struct shape {
	const char *name;
	size_t count;
	uint64_t bytes; /* copied */
	uint64_t extent; /* of each buffer */
	struct shape_entry *entries; /* one of these two is NULL */
	struct kfdrt_blit_box *boxes;
};

/** Make shape @number; the linear ones come first. Exits if memory is short. */
struct shape shape_make(int number);
void shape_free(struct shape *shape);

/** A linear shape's lists, for buffers at @dst and @src. Free them. */
struct lists shape_lists(const struct shape *shape, uint64_t dst, uint64_t src);
void lists_free(struct lists *lists);

/** Build the table of @shape's boxes in @memory. Return: as
 * kfdrt_table_finish(). */
size_t shape_plan_boxes(const struct shape *shape, uint64_t dst, uint64_t src,
			void *memory, uint64_t address,
			struct kfdrt_blit *blit);
size_t shape_table_bytes(const struct shape *shape);

/** Do @shape's copies with memcpy(). */
void shape_model(const struct shape *shape, char *dst, const char *src);

#endif
