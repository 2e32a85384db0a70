/* Fill the rows of one box with a pattern. A linear fill has one row. */
#include "rows.h"

GPU_FUNCTION void fill_part(uint64_t row, uint64_t offset, uint32_t size,
			    uint64_t pattern)
{
	if (size == KFDRT_UNIT) {
		gpu_store(row + offset, KFDRT_UNIT,
			  pattern_at(pattern, offset));
		return;
	}
	FOR_EACH_PIECE(piece) {
		if (size & piece) {
			gpu_store(row + offset, piece,
				  pattern_at(pattern, offset));
			offset += piece;
		}
	}
}

GPU_FUNCTION void fill_step(const struct kfdrt_blit_fill_args *args,
			    uint64_t unit)
{
	struct origin origin = find_origin(&args->shape, unit);
	struct kfdrt_blit_rows dst = rebase(args->dst, &origin);
	int64_t offset = unit_offset(dst.base, origin.x);
	uint32_t lane = gpu_lane();

	if (step_is_whole(offset, args->shape.width)) {
		FOR_EACH_UNIT(k)
			gpu_store(unit_address(dst.base + offset, lane, k),
				  KFDRT_UNIT,
				  pattern_at(args->pattern, offset));
		return;
	}
	for (uint32_t k = 0; k * KFDRT_WAVE < origin.units; k++) {
		uint32_t own = lane_unit(lane, k);
		struct place place = find_place(&args->shape, &origin, own);
		uint64_t row = row_address(dst, place);
		uint32_t size;

		offset = unit_offset(row, place.x);
		size = clip_to_row(&offset, args->shape.width);
		if (own < origin.units)
			fill_part(row, offset, size, args->pattern);
	}
}

GPU_KERNEL kfdrt_fill(struct kfdrt_blit_fill_args args)
{
	uint64_t at = tile_start(args.tiling);
	uint64_t stop = min64(at + tile_size(args.tiling),
			      args.shape.units * KFDRT_UNIT);

	for (; at < stop; at += KFDRT_STEP)
		fill_step(&args, at / KFDRT_UNIT);
}
