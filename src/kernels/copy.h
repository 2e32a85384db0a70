/* The dispatch of one linear copy. It is inline, as every small copy makes one.
 */
#ifndef KFDRT_KERNELS_COPY_H
#define KFDRT_KERNELS_COPY_H

#include "kernels/layout.h"

/** Copy @size > 0 bytes. */
static inline void kfdrt_blit_copy(struct kfdrt_blit *blit, uint64_t dst,
				   uint64_t src, uint64_t size)
{
	if (size <= KFDRT_WAVE) {
		kfdrt_layout_single(blit, KFDRT_BLIT_BYTES, size,
				    sizeof(blit->args.bytes));
		blit->args.bytes = (struct kfdrt_blit_bytes_args){ dst, src };
		return;
	}
	blit->kernel = KFDRT_BLIT_COPY;
	blit->args_size = sizeof(blit->args.copy);
	blit->args.copy = (struct kfdrt_blit_copy_args){
		.dst = dst,
		.src = src,
		.size = size,
		.tiling = kfdrt_layout_tiles(
			blit, (dst & KFDRT_LEAD_MASK(size)) + size),
	};
}

#endif
