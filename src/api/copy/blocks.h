/* A block copy whose layers and lists have been resolved. */
#ifndef KFDRT_API_COPY_BLOCKS_H
#define KFDRT_API_COPY_BLOCKS_H

#include "api/copy/move.h"

struct kfdrt_block_copy {
	struct kfdrt_plan plan;
	/* A layer's box has two rows, which are its first and last blocks. Its
	 * slice pitches, which it does not need, hold the strides. This is NULL
	 * if one dispatch on the stream's GPU takes the layers as they are. */
	struct kfdrt_move *layers;
	/* By side. A list is the source of a linear move to pageable memory. */
	struct kfdrt_move lists[2];
	uint64_t limits[2];
	size_t layer_count, count, width;
};

/* Set the cause, and return -EINVAL. */
int kfdrt_fail_block_number(enum kfdrt_side side, size_t place,
			    uint64_t number);

/*
 * The host work for a struct kfdrt_block_copy that no dispatch can do. It
 * fetches the lists, and runs a move for each block of each layer. The blocks
 * of a bad number are left out, and it fails once the others are done.
 */
kfdrt_host_work kfdrt_expand_blocks;

#endif
