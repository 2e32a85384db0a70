/* Cutting work into units, tiles and workgroups. Private to this folder. */
#ifndef KFDRT_KERNELS_LAYOUT_H
#define KFDRT_KERNELS_LAYOUT_H

#include "kernels/builtin.h"

#define KFDRT_GROUP_SIZE 256

/*
 * Workgroups go to the XCCs in turn. Below this many waves each is a workgroup
 * of its own, so that small work still spreads over all XCCs and their CUs.
 */
#define KFDRT_FEW_WAVES 2048

/* Tiles grow past one step only to keep the grid below 2^31 work-items. */
#define KFDRT_MAX_WAVES (1u << 24)

/** Set @blit's grid for a line of @length > 0 bytes. */
static inline struct kfdrt_blit_tiling
kfdrt_layout_tiles(struct kfdrt_blit *blit, uint64_t length)
{
	uint64_t waves = (length + KFDRT_STEP - 1) / KFDRT_STEP;
	struct kfdrt_blit_tiling tiling = { .steps = 1, .group_waves = 1 };

	if (waves > KFDRT_MAX_WAVES) {
		tiling.steps = (waves + KFDRT_MAX_WAVES - 1) / KFDRT_MAX_WAVES;
		waves = (waves + tiling.steps - 1) / tiling.steps;
	}
	if (waves >= KFDRT_FEW_WAVES)
		tiling.group_waves = KFDRT_GROUP_SIZE / KFDRT_WAVE;
	blit->workgroup = tiling.group_waves * KFDRT_WAVE;
	blit->grid = (waves * KFDRT_WAVE + blit->workgroup - 1) &
		     ~(uint64_t)(blit->workgroup - 1);
	return tiling;
}

/** A dispatch of one workgroup. */
static inline void kfdrt_layout_single(struct kfdrt_blit *blit,
				       enum kfdrt_blit_kernel kernel,
				       uint16_t items, uint16_t args_size)
{
	blit->kernel = kernel;
	blit->grid = items;
	blit->workgroup = items;
	blit->args_size = args_size;
}

static inline struct kfdrt_blit_divisor kfdrt_layout_divisor(uint64_t value)
{
	return (struct kfdrt_blit_divisor){ value, UINT64_MAX / value };
}

static inline struct kfdrt_blit_shape
kfdrt_layout_shape(const struct kfdrt_blit_box *box)
{
	uint64_t strides = KFDRT_UNIT | (box->height > 1 ? box->dst_pitch : 0) |
			   (box->depth > 1 ? box->dst_slice : 0);
	uint64_t grain = strides & -strides;

	/*
	 * Rows start a multiple of the grain apart, so this bounds every row's
	 * lead.
	 */
	uint64_t lead = (box->dst & (grain - 1)) + KFDRT_UNIT - grain;
	uint64_t row_units = (lead + box->width + KFDRT_UNIT - 1) / KFDRT_UNIT;

	return (struct kfdrt_blit_shape){
		.width = box->width,
		.units = row_units * box->height * box->depth,
		.row_units = kfdrt_layout_divisor(row_units),
		.height = kfdrt_layout_divisor(box->height),
	};
}

/** Set @blit's grid for a table at @address, and return its kernargs. */
static inline struct kfdrt_blit_table_args
kfdrt_layout_table(struct kfdrt_blit *blit, uint64_t address, uint64_t length,
		   uint32_t count, uint32_t capacity)
{
	return (struct kfdrt_blit_table_args){
		.table = address,
		.length = length,
		/*
		 * The shader uses this only for a first guess, which it checks.
		 */
		.density = (uint64_t)(int64_t)(0x1p64 * count /
					       (double)(int64_t)length),
		.count = count,
		.capacity = capacity,
		.tiling = kfdrt_layout_tiles(blit, length),
	};
}

static inline struct kfdrt_blit_rows kfdrt_layout_rows(uint64_t base,
						       uint64_t pitch,
						       uint64_t slice,
						       uint64_t height)
{
	return (struct kfdrt_blit_rows){ base, pitch, slice - height * pitch };
}

#endif
