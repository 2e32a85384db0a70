/*
 * The table and dispatch of a block copy; see kernels/abi.h. These functions do
 * not touch the GPU.
 */
#ifndef KFDRT_KERNELS_BLOCKS_H
#define KFDRT_KERNELS_BLOCKS_H

#include "kernels/builtin.h"

/** The number at @place of a list whose numbers have @width 4 or 8 bytes. */
static inline uint64_t kfdrt_block_number(const void *list, size_t place,
					  size_t width)
{
	return width == sizeof(uint32_t) ? ((const uint32_t *)list)[place]
					 : ((const uint64_t *)list)[place];
}

/**
 * Copy a list to @to, which is only written and so may be write-combined.
 * That is fastest if @to is aligned to 16 bytes.
 * Return: the first place whose number is not below @limit, which is not 0; or
 * @count, and only then is the copy whole.
 */
size_t kfdrt_blocks_copy_list(void *to, const void *list, size_t count,
			      size_t width, uint64_t limit);

/**
 * Complete @blit, whose args.blocks is set as far as its flags, for a table of
 * @layers layers. @dst_bits is all their destinations' addresses and strides,
 * ORed together.
 */
void kfdrt_blit_blocks(struct kfdrt_blit *blit, uint64_t layers,
		       uint64_t dst_bits);

#endif
