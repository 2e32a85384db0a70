#include "kernels/layout.h"

#include <assert.h>

#define GROUP_SIZE 256

/*
 * Workgroups go to the XCCs in turn. Below this many waves each is a workgroup
 * of its own, so that small work still spreads over all XCCs and their CUs.
 */
#define FEW_WAVES 2048

/* Tiles grow past one step only to keep the grid below 2^31 work-items. */
#define MAX_WAVES (1u << 24)

static_assert(KFDRT_STEP_UNITS <= 256, "the box shader's 16-bit reciprocals");
static_assert(sizeof(struct kfdrt_blit_entry) == 24, "no padding after end");
static_assert(sizeof(struct kfdrt_blit_box_record) == 104, "likewise");

struct kfdrt_blit_tiling kfdrt_layout_tiles(struct kfdrt_blit *blit,
					    uint64_t length)
{
	uint64_t waves = (length + KFDRT_STEP - 1) / KFDRT_STEP;
	struct kfdrt_blit_tiling tiling = { .steps = 1, .group_waves = 1 };

	if (waves > MAX_WAVES) {
		tiling.steps = (waves + MAX_WAVES - 1) / MAX_WAVES;
		waves = (waves + tiling.steps - 1) / tiling.steps;
	}
	if (waves >= FEW_WAVES)
		tiling.group_waves = GROUP_SIZE / KFDRT_WAVE;
	blit->workgroup = tiling.group_waves * KFDRT_WAVE;
	blit->grid = (waves * KFDRT_WAVE + blit->workgroup - 1) &
		     ~(uint64_t)(blit->workgroup - 1);
	return tiling;
}

static struct kfdrt_blit_divisor divisor(uint64_t value)
{
	return (struct kfdrt_blit_divisor){ value, UINT64_MAX / value };
}

struct kfdrt_blit_shape kfdrt_layout_shape(const struct kfdrt_blit_box *box)
{
	uint64_t strides = KFDRT_UNIT | (box->height > 1 ? box->dst_pitch : 0) |
			   (box->depth > 1 ? box->dst_slice : 0);
	uint64_t grain = strides & -strides;

	/* Rows start a multiple of the grain apart, so none is further in. */
	uint64_t lead = (box->dst & (grain - 1)) + KFDRT_UNIT - grain;
	uint64_t row_units = (lead + box->width + KFDRT_UNIT - 1) / KFDRT_UNIT;

	return (struct kfdrt_blit_shape){
		.width = box->width,
		.units = row_units * box->height * box->depth,
		.row_units = divisor(row_units),
		.height = divisor(box->height),
	};
}
