/* A block copy whose layers and lists have been resolved. */
#ifndef KFDRT_API_COPY_BLOCKS_H
#define KFDRT_API_COPY_BLOCKS_H

#include "api/copy/move.h"

struct kfdrt_block_copy {
	struct kfdrt_plan plan;
	/*
	 * One move for each layer. Its box has two rows, which are the layer's
	 * first and last blocks, and its unused slice pitches hold the strides.
	 * This is NULL if one dispatch on the stream's GPU takes the layers as
	 * they are.
	 */
	struct kfdrt_move *layers;
	/* The two lists of numbers, indexed by enum kfdrt_side. Each is
	 * described as the source of a linear move to pageable memory. */
	struct kfdrt_move lists[2];
	uint64_t limits[2];
	size_t layer_count, count, width;
};

/* Report that entry @place of a list holds the bad @number. Return: -EINVAL. */
int kfdrt_fail_block_number(enum kfdrt_side side, size_t place,
			    uint64_t number);

/*
 * The host work for a struct kfdrt_block_copy that no dispatch can do. It
 * fetches the lists, and runs a move for each block of each layer. The blocks
 * of a bad number are left out, and it fails once the others are done.
 */
kfdrt_host_work kfdrt_expand_blocks;

#endif
