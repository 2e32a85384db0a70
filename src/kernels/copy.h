/* The dispatch of one linear copy. It is inline, as every small copy makes one.
 */
#ifndef KFDRT_KERNELS_COPY_H
#define KFDRT_KERNELS_COPY_H

#include "kernels/layout.h"

/** Copy @size > 0 bytes. The kernargs go to @args instead of to @blit. */
static inline __attribute__((always_inline)) void
kfdrt_blit_copy_at(struct kfdrt_blit *blit, void *args, uint64_t dst,
		   uint64_t src, uint64_t size)
{
	if (size <= KFDRT_WAVE) {
		kfdrt_layout_single(blit, KFDRT_BLIT_BYTES, size,
				    sizeof(blit->args.bytes));
		*(struct kfdrt_blit_bytes_args *)args =
			(struct kfdrt_blit_bytes_args){ dst, src };
		return;
	}
	blit->kernel = KFDRT_BLIT_COPY;
	blit->args_size = sizeof(blit->args.copy);
	*(struct kfdrt_blit_copy_args *)args = (struct kfdrt_blit_copy_args){
		.dst = dst,
		.src = src,
		.size = size,
		.tiling = kfdrt_layout_tiles(
			blit, (dst & KFDRT_LEAD_MASK(size)) + size),
	};
}

/** Copy @size > 0 bytes. */
static inline void kfdrt_blit_copy(struct kfdrt_blit *blit, uint64_t dst,
				   uint64_t src, uint64_t size)
{
	kfdrt_blit_copy_at(blit, &blit->args, dst, src, size);
}

#endif
