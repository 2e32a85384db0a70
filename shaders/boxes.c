/* Any number of pitched boxes in one dispatch. */
#include "rows.h"
#include "search.h"

#define BOX_SIZE ((uint32_t)sizeof(struct kfdrt_blit_box_record))

GPU_FUNCTION void copy_box_step(const struct kfdrt_blit_box_record *box,
				uint64_t unit)
{
	struct origin origin = find_origin(&box->shape, unit);
	struct kfdrt_blit_rows dst = rebase(box->dst, &origin);
	struct kfdrt_blit_rows src = rebase(box->src, &origin);
	int64_t offset = unit_offset(dst.base, origin.x);
	struct parts parts;

	if (step_is_whole(offset, box->shape.width)) {
		copy_step(gpu_scalar(dst.base + offset),
			  gpu_scalar(src.base + offset));
		return;
	}
	FOR_EACH_UNIT(k) {
		uint32_t own = lane_unit(gpu_lane(), k);
		struct place place = find_place(&box->shape, &origin, own);
		uint64_t row = row_address(dst, place);

		offset = unit_offset(row, place.x);
		parts.size[k] = clip_to_row(&offset, box->shape.width);
		if (own >= origin.units)
			parts.size[k] = 0;
		parts.dst[k] = row + offset;
		parts.src[k] = row_address(src, place) + offset;
	}
	copy_parts(&parts);
}

GPU_KERNEL kfdrt_boxes(struct kfdrt_blit_table_args args)
{
	uint64_t at = tile_start(args.tiling);
	uint64_t stop = min64(at + tile_size(args.tiling), args.length);
	uint64_t record;

	if (at >= args.length)
		return;
	record = first_record(&args) +
		 find_record(&args, BOX_SIZE, at) * BOX_SIZE;
	do {
		struct kfdrt_blit_box_record box =
			*(const GPU_CONSTANT struct kfdrt_blit_box_record *)
				record;

		copy_box_step(&box, (at - record_start(record)) / KFDRT_UNIT);
		at += KFDRT_STEP;
		if (at == box.end)
			record += BOX_SIZE;
	} while (at < stop);
}
