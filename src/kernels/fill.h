/* The dispatch of a fill. It is inline, so that a single row costs little. */
#ifndef KFDRT_KERNELS_FILL_H
#define KFDRT_KERNELS_FILL_H

#include "kernels/layout.h"

#include <stdbool.h>

/** Whether a pattern has 1, 2, 4 or 8 bytes, and divides a row's @width. */
static inline bool kfdrt_pattern_fits(uint64_t size, uint64_t width)
{
	return size - 1 < sizeof(uint64_t) && !((size | width) & (size - 1));
}

/** The low @size bytes of such a pattern, repeated to 8. */
static inline uint64_t kfdrt_pattern_repeat(uint64_t pattern, uint64_t size)
{
	if (size == 1)
		return (uint8_t)pattern * (UINT64_MAX / UINT8_MAX);
	if (size == 2)
		return (uint16_t)pattern * (UINT64_MAX / UINT16_MAX);
	return size == 4 ? (uint32_t)pattern * (UINT64_MAX / UINT32_MAX)
			 : pattern;
}

/** As kfdrt_blit_fill_box() with a pattern of 8 bytes, but the kernargs go to
 * @args. */
static inline __attribute__((always_inline)) void
kfdrt_blit_fill_at(struct kfdrt_blit *blit, struct kfdrt_blit_fill_args *args,
		   const struct kfdrt_blit_box *box, uint64_t pattern)
{
	struct kfdrt_blit_shape shape = kfdrt_layout_shape(box);

	blit->kernel = KFDRT_BLIT_FILL;
	blit->args_size = sizeof(*args);
	*args = (struct kfdrt_blit_fill_args){
		.dst = kfdrt_layout_rows(box->dst, box->dst_pitch,
					 box->dst_slice, box->height),
		.shape = shape,
		.pattern = pattern,
		.tiling = kfdrt_layout_tiles(blit, shape.units * KFDRT_UNIT),
	};
}

#endif
