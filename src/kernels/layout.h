/* Cutting work into units, tiles and workgroups. Private to this folder. */
#ifndef KFDRT_KERNELS_LAYOUT_H
#define KFDRT_KERNELS_LAYOUT_H

#include "kernels/builtin.h"

/** Set @blit's grid for a line of @length > 0 bytes. */
struct kfdrt_blit_tiling kfdrt_layout_tiles(struct kfdrt_blit *blit,
					    uint64_t length);

struct kfdrt_blit_shape kfdrt_layout_shape(const struct kfdrt_blit_box *box);

static inline struct kfdrt_blit_rows kfdrt_layout_rows(uint64_t base,
						       uint64_t pitch,
						       uint64_t slice,
						       uint64_t height)
{
	return (struct kfdrt_blit_rows){ base, pitch, slice - height * pitch };
}

#endif
