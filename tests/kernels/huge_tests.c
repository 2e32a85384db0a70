/*
 * Work too large to hold or to run whole. Memory is a function of the address,
 * and each sampled workgroup must write exactly its share.
 */
#include <stdlib.h>

#include "kernels/blocks.h"
#include "kernels/copy.h"
#include "kernels/table.h"
#include "rig.h"
#include "suite.h"

#define GIB (1ull << 30)
#define DST RIG_DATA
#define SRC (4 * RIG_DATA + 3)
#define SAMPLES 40

/* Every case copies [DST, DST + extent) from SRC, in rows of @width. */
static struct {
	uint64_t width, pitch, extent;
	uint64_t written, lowest, highest;
} span;

static uint8_t byte_at(uint64_t address)
{
	return address * 0x9e3779b97f4a7c15 >> 56;
}

static int read_source(void *context, uint64_t address, void *data, size_t size)
{
	(void)context;
	for (size_t i = 0; i < size; i++)
		((uint8_t *)data)[i] = byte_at(address + i);
	return address - SRC > span.extent - size;
}

static int check_write(void *context, uint64_t address, const void *data,
		       size_t size)
{
	uint64_t offset = address - DST;

	(void)context;
	for (size_t i = 0; i < size; i++)
		if (((const uint8_t *)data)[i] != byte_at(SRC + offset + i) ||
		    (offset + i) % span.pitch >= span.width)
			return 1;
	span.written += size;
	if (offset < span.lowest)
		span.lowest = offset;
	if (offset + size > span.highest)
		span.highest = offset + size;
	return offset > span.extent - size;
}

/* Bytes that are copied before @offset. */
static uint64_t rank(uint64_t offset)
{
	return offset / span.pitch * span.width + offset % span.pitch;
}

/* Run workgroup @x. Return: the rank of its first byte; *@end, past its last.
 */
static uint64_t run_group(struct rig *rig, uint32_t x, uint64_t *end)
{
	span.written = span.highest = 0;
	span.lowest = UINT64_MAX;
	ck_assert(rig_start(rig, x));
	*end = rank(span.highest);
	ck_assert_uint_eq(span.written, *end - rank(span.lowest));
	return rank(span.lowest);
}

/* The first group starts the work, the last ends it, and neighbours meet. */
static void sample(const struct kfdrt_blit *blit, struct rig_range table)
{
	struct rig *rig = rig_create();
	uint32_t groups = blit->grid / blit->workgroup;
	uint64_t seed = 1, end, next_end;

	rig->read = read_source;
	rig->write = check_write;
	rig->table = table;
	rig_prepare(rig, blit);
	ck_assert_uint_eq(run_group(rig, 0, &end), 0);
	run_group(rig, groups - 1, &end);
	ck_assert_uint_eq(end, rank(span.extent));
	for (int i = 0; i < SAMPLES; i++) {
		uint32_t x = harness_random(&seed) % (groups - 1);

		run_group(rig, x, &end);
		ck_assert_uint_eq(run_group(rig, x + 1, &next_end), end);
	}
	rig_destroy(rig);
}

static void sample_table(const struct kfdrt_table *table)
{
	struct kfdrt_blit blit;
	size_t bytes = kfdrt_table_finish(table, RIG_TABLE, &blit);

	ck_assert_uint_gt(bytes, 0);
	sample(&blit, (struct rig_range){ table->base, bytes });
	free(table->base);
}

START_TEST(one_copy_past_the_grid_limit)
{
	struct kfdrt_blit blit;

	span.width = span.pitch = span.extent = 190 * GIB + 32;
	kfdrt_blit_copy(&blit, DST, SRC, span.extent);
	sample(&blit, (struct rig_range){ 0 });
}
END_TEST

/* The most entries that a table takes, then entries of many GiB. */
START_TEST(batch_at_the_limits)
{
	size_t count = _i ? 300 : KFDRT_TABLE_MAX_RECORDS;
	struct kfdrt_table table;
	uint64_t seed = 2, at = 0;

	kfdrt_table_begin(&table, rig_allocate(kfdrt_table_bytes(count)),
			  count);
	for (size_t i = 0; i < count; i++) {
		uint64_t random = harness_random(&seed);
		uint64_t size = 1 + (i % 50 ? random % 200
					    : random % (_i ? 60 * GIB : 90000));

		kfdrt_table_add(&table, DST + at, SRC + at, size);
		at += size;
	}
	span.width = span.pitch = span.extent = at;
	sample_table(&table);
}
END_TEST

static const struct {
	uint64_t width, pitch, height, depth;
} boxes[] = {
	{ 1, 1042, (1ull << 32) + 77, 3 },
	{ 3, 7, 3, (1ull << 32) + 5 },
	{ 70 * GIB + 1, 71 * GIB + 3, 2, 2 },
	{ 4080, 4096, 257, 100003 },
};

START_TEST(box_with_an_axis_past_32_bits)
{
	uint64_t pitch = boxes[_i].pitch, slice = pitch * boxes[_i].height;
	struct kfdrt_blit_box box = {
		DST,
		pitch,
		slice,
		SRC,
		pitch,
		slice,
		boxes[_i].width,
		boxes[_i].height,
		boxes[_i].depth,
	};
	struct kfdrt_table table;

	span.width = box.width;
	span.pitch = pitch;
	span.extent = slice * box.depth - pitch + box.width;
	kfdrt_table_begin(&table, rig_allocate(kfdrt_table_box_bytes(1)), 1);
	kfdrt_table_add_box(&table, &box);
	sample_table(&table);
}
END_TEST

static const struct {
	uint64_t size, stride, count, layers, first;
} block_copies[] = {
	{ 70 * GIB + 16, 71 * GIB, 2, 2, 0 },
	{ 4080, 4096, 100003, 257, 5 },
	{ 7, 9, 1000, 3, (1ull << 32) - 500 },
	{ 48, 64, 1 << 24, 90, 0 },
};

/* Both lists count up from @first, and the layers follow one another. */
START_TEST(blocks_past_32_bits)
{
	uint64_t stride = block_copies[_i].stride,
		 first = block_copies[_i].first;
	uint64_t count = block_copies[_i].count,
		 layers = block_copies[_i].layers;
	size_t at = layers * sizeof(struct kfdrt_blit_layer);
	size_t bytes = at + count * sizeof(uint64_t);
	struct kfdrt_blit_layer *table = rig_allocate(bytes);
	uint64_t *list = (uint64_t *)(table + layers);
	struct kfdrt_blit blit = {
		.args.blocks = { .table = RIG_TABLE,
				 .dst = { at, first + count },
				 .src = { RIG_TABLE + at, first + count },
				 .size = block_copies[_i].size,
				 .count = count,
				 .flags = KFDRT_BLOCKS_WIDE |
					  KFDRT_BLOCKS_DST_IN_TABLE }
	};

	for (uint64_t i = 0; i < layers; i++)
		table[i] = (struct kfdrt_blit_layer){
			DST + (i * count - first) * stride,
			SRC + (i * count - first) * stride, stride, stride
		};
	for (uint64_t i = 0; i < count; i++)
		list[i] = first + i;
	span.width = block_copies[_i].size;
	span.pitch = stride;
	span.extent = (layers * count - 1) * stride + span.width;
	kfdrt_blit_blocks(&blit, layers, stride);
	sample(&blit, (struct rig_range){ table, bytes });
	free(table);
}
END_TEST

TCase *huge_tests(void)
{
	TCase *tests = tcase_create("huge");

	tcase_add_test(tests, one_copy_past_the_grid_limit);
	tcase_add_loop_test(tests, batch_at_the_limits, 0, 2);
	tcase_add_loop_test(tests, box_with_an_axis_past_32_bits, 0,
			    sizeof(boxes) / sizeof(boxes[0]));
	tcase_add_loop_test(tests, blocks_past_32_bits, 0,
			    sizeof(block_copies) / sizeof(block_copies[0]));
	return tests;
}
