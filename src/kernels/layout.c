#include "kernels/layout.h"

#include <assert.h>

static_assert(KFDRT_STEP_UNITS <= 256, "the box shader's 16-bit reciprocals");
static_assert(sizeof(struct kfdrt_blit_entry) == 24, "no padding after end");
static_assert(sizeof(struct kfdrt_blit_box_record) == 104, "likewise");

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
		.row_units = kfdrt_layout_divisor(row_units),
		.height = kfdrt_layout_divisor(box->height),
	};
}
