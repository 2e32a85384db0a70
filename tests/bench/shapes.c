#include "shapes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/table.h"

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

/* Sizes are log-uniform from @low to @high, multiples of @grain. */
static const struct {
	const char *name;
	size_t count, low, high, grain;
	size_t first; /* if not 0, the size of one of the entries */
} linear[LINEAR_SHAPES] = {
	{ "1M x 64 B", MIB, 64, 64, 16, 0 },
	{ "4096 x 4 KiB", 4096, 4 * KIB, 4 * KIB, 16, 0 },
	{ "16384 x 32 KiB", 16384, 32 * KIB, 32 * KIB, 16, 0 },
	{ "512 x 1 MiB", 512, MIB, MIB, 16, 0 },
	{ "4096 mixed, aligned", 4096, 16, MIB, 16, 0 },
	{ "4096 mixed, unaligned", 4096, 16, MIB, 1, 0 },
	{ "256 MiB + 65535 x 256 B", 65536, 256, 256, 16, 256 * MIB },
};

static void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory) {
		perror("calloc");
		exit(EXIT_FAILURE);
	}
	return memory;
}

static void shuffle(struct shape *shape, unsigned short seed[3])
{
	for (size_t i = shape->count - 1; i; i--) {
		size_t j = nrand48(seed) % (i + 1);
		struct shape_entry entry = shape->entries[i];

		shape->entries[i] = shape->entries[j];
		shape->entries[j] = entry;
	}
}

/* Sources, destinations and the list each have an order of their own. */
static struct shape make_linear(int number)
{
	struct shape shape = { .name = linear[number].name,
			       .count = linear[number].count };
	double ratio = (double)linear[number].high / (double)linear[number].low;
	unsigned short seed[3] = { 1, 2, 3 };

	shape.entries = allocate(shape.count, sizeof(*shape.entries));
	for (size_t i = 0; i < shape.count; i++) {
		size_t size = (size_t)((double)linear[number].low *
				       pow(ratio, erand48(seed)));

		if (!i && linear[number].first)
			size = linear[number].first;
		shape.entries[i].size = size - size % linear[number].grain;
		shape.entries[i].src = shape.bytes;
		shape.bytes += shape.entries[i].size;
	}
	shuffle(&shape, seed);
	for (size_t i = 0; i < shape.count; i++) {
		shape.entries[i].dst = shape.extent;
		shape.extent += shape.entries[i].size;
	}
	shuffle(&shape, seed);
	return shape;
}

static struct shape start_boxes(const char *name, size_t count, uint64_t extent)
{
	return (struct shape){
		.name = name,
		.count = count,
		.extent = extent,
		.boxes = allocate(count, sizeof(struct kfdrt_blit_box)),
	};
}

/* Cubes of 8 doubles a side, from one 64^3 grid to other places in another. */
static struct shape make_cubes(void)
{
	const uint64_t pitch = 512, slice = 64 * pitch;
	struct shape shape =
		start_boxes("256 boxes, 64 B x 8 x 8", 256, 64 * slice);

	for (size_t i = 0; i < shape.count; i++) {
		size_t from = i * 37 % 512, to = i * 101 % 512;

		shape.boxes[i] = (struct kfdrt_blit_box){
			to % 8 * 64 + to / 8 % 8 * 8 * pitch +
				to / 64 * 8 * slice,
			pitch,
			slice,
			from % 8 * 64 + from / 8 % 8 * 8 * pitch +
				from / 64 * 8 * slice,
			pitch,
			slice,
			64,
			8,
			8,
		};
	}
	return shape;
}

/* The faces, edges and corners of a 64^3 grid of doubles, packed. */
static struct shape make_halo(void)
{
	const uint64_t pitch = 512, slice = 64 * pitch;
	const uint64_t start[3] = { 0, 0, 63 }, length[3] = { 1, 64, 1 };
	struct shape shape = start_boxes("halo, 26 boxes", 26, 64 * slice);
	uint64_t packed = 0;

	for (size_t i = 0; i < shape.count; i++) {
		size_t side = i + (i >= 13); /* 13 is the whole grid */
		size_t x = side % 3, y = side / 3 % 3, z = side / 9;
		uint64_t width = length[x] * sizeof(double);

		shape.boxes[i] = (struct kfdrt_blit_box){
			packed,
			width,
			width * length[y],
			start[x] * sizeof(double) + start[y] * pitch +
				start[z] * slice,
			pitch,
			slice,
			width,
			length[y],
			length[z],
		};
		packed += width * length[y] * length[z];
	}
	return shape;
}

static struct shape make_thin(const char *name, uint64_t pitch)
{
	struct shape shape = start_boxes(name, 1, pitch * MIB);

	shape.boxes[0] =
		(struct kfdrt_blit_box){ 0, pitch, 0, 0, pitch, 0, 1, MIB, 1 };
	return shape;
}

struct shape shape_make(int number)
{
	struct shape shape;

	switch (number - LINEAR_SHAPES) {
	case 0:
		shape = make_cubes();
		break;
	case 1:
		shape = make_halo();
		break;
	case 2:
		shape = make_thin("1 B x 1M rows, pitch 1024", 1024);
		break;
	case 3:
		shape = make_thin("1 B x 1M rows, pitch 1042", 1042);
		break;
	default:
		return make_linear(number);
	}
	for (size_t i = 0; i < shape.count; i++)
		shape.bytes += shape.boxes[i].width * shape.boxes[i].height *
			       shape.boxes[i].depth;
	return shape;
}

void shape_free(struct shape *shape)
{
	free(shape->entries);
	free(shape->boxes);
}

size_t shape_table_bytes(const struct shape *shape)
{
	return shape->boxes ? kfdrt_table_box_bytes(shape->count)
			    : kfdrt_table_bytes(shape->count);
}

struct lists shape_lists(const struct shape *shape, uint64_t dst, uint64_t src)
{
	struct lists lists = { allocate(shape->count, sizeof(void *)),
			       allocate(shape->count, sizeof(void *)),
			       allocate(shape->count, sizeof(size_t)),
			       shape->count };

	for (size_t i = 0; i < shape->count; i++) {
		lists.dsts[i] = (void *)(dst + shape->entries[i].dst);
		lists.srcs[i] = (void *)(src + shape->entries[i].src);
		lists.sizes[i] = shape->entries[i].size;
	}
	return lists;
}

void lists_free(struct lists *lists)
{
	free((void *)lists->dsts);
	free((void *)lists->srcs);
	free(lists->sizes);
}

size_t shape_plan_boxes(const struct shape *shape, uint64_t dst, uint64_t src,
			void *memory, uint64_t address, struct kfdrt_blit *blit)
{
	size_t count = shape->count;
	struct kfdrt_table table;

	kfdrt_table_begin(&table, memory, count);
	for (size_t i = 0; i < count; i++) {
		struct kfdrt_blit_box box = shape->boxes[i];

		box.dst += dst;
		box.src += src;
		kfdrt_table_add_box(&table, &box);
	}
	return kfdrt_table_finish(&table, address, blit);
}

static void model_box(const struct kfdrt_blit_box *box, char *dst,
		      const char *src)
{
	for (uint64_t z = 0; z < box->depth; z++)
		for (uint64_t y = 0; y < box->height; y++)
			memcpy(dst + box->dst + z * box->dst_slice +
				       y * box->dst_pitch,
			       src + box->src + z * box->src_slice +
				       y * box->src_pitch,
			       box->width);
}

void shape_model(const struct shape *shape, char *dst, const char *src)
{
	for (size_t i = 0; i < shape->count; i++) {
		if (shape->boxes)
			model_box(&shape->boxes[i], dst, src);
		else
			memcpy(dst + shape->entries[i].dst,
			       src + shape->entries[i].src,
			       shape->entries[i].size);
	}
}
