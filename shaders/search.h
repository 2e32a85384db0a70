/* Finding the record of a table that covers a position on its line. */
#ifndef KFDRT_SHADERS_SEARCH_H
#define KFDRT_SHADERS_SEARCH_H

#include "move.h"

GPU_FUNCTION uint64_t word_at(uint64_t address)
{
	return *(const GPU_CONSTANT uint64_t *)address;
}

/* Where the record at @record begins: the unit after its predecessor's end. */
GPU_FUNCTION uint64_t record_start(uint64_t record)
{
	return (word_at(record - sizeof(uint64_t)) + KFDRT_UNIT - 1) &
	       ~(uint64_t)(KFDRT_UNIT - 1);
}

GPU_FUNCTION uint64_t first_record(const struct kfdrt_blit_table_args *args)
{
	uint32_t words = 1;

	GPU_UNROLL
	for (int level = KFDRT_INDEX_LEVELS; level; level--)
		words += args->capacity >> (level * KFDRT_INDEX_BITS);
	return args->table + words * (uint32_t)sizeof(uint64_t);
}

/* The first of @node's ends that is past @position, read by all lanes at
 * once. */
GPU_FUNCTION uint32_t search_node(uint64_t ends, uint32_t stride,
				  uint32_t count, uint32_t node,
				  uint64_t position)
{
	uint32_t first = node * KFDRT_INDEX_FANOUT;
	uint32_t found = first;

	GPU_UNROLL
	for (uint32_t i = 0; i < KFDRT_INDEX_FANOUT; i += KFDRT_WAVE) {
		uint32_t index = first + i + gpu_item() % KFDRT_WAVE;
		uint64_t end = word_at(ends + min32(index, count - 1) * stride);

		found += gpu_count((index < count) & (end <= position));
	}
	return found;
}

/* Which record covers @position, if each has 2^64 / @density bytes of the
 * line. */
GPU_FUNCTION uint32_t record_by_density(uint64_t position, uint64_t density)
{
	return (uint32_t)gpu_multiply_high(position + KFDRT_UNIT / 2, density);
}

/* Records are @stride bytes apart. @position is before the line's end. */
GPU_FUNCTION uint32_t find_record(const struct kfdrt_blit_table_args *args,
				  uint32_t stride, uint64_t position)
{
	uint64_t ends = first_record(args) + stride - sizeof(uint64_t);
	uint64_t level_ends = args->table;
	uint32_t node = 0;

	/* Records of one size, the common case, need no search. */
	uint32_t guess = min32(args->count - 1,
			       record_by_density(position, args->density));
	uint64_t end = ends + guess * stride;
	uint64_t before = word_at(end - stride);

	if (position - before < word_at(end) - before)
		return guess;

	GPU_UNROLL
	for (int level = KFDRT_INDEX_LEVELS; level; level--) {
		uint32_t shift = level * KFDRT_INDEX_BITS;
		/* The very last end is past every position. */
		uint32_t keys = (args->count - 1) >> shift;

		if (keys)
			node = search_node(level_ends, sizeof(uint64_t), keys,
					   node, position);
		level_ends +=
			(args->capacity >> shift) * (uint32_t)sizeof(uint64_t);
	}
	return search_node(ends, stride, args->count, node, position);
}

#endif
