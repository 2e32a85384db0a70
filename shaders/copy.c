/* One linear copy, with its operands in the kernargs. */
#include "move.h"

/* The grid is one work-item per byte. */
GPU_KERNEL kfdrt_bytes(struct kfdrt_blit_bytes_args args)
{
	gpu_store(args.dst + gpu_item(), 1, gpu_load(args.src + gpu_item(), 1));
}

/*
 * Copy the bytes [@low, @high) of a step. A unit that would stick out of that
 * range is shifted inside it. It then writes a few of its neighbour's bytes
 * again, which saves copying in pieces.
 */
GPU_FUNCTION void copy_edge(uint64_t dst, uint64_t src, uint32_t low,
			    uint32_t high)
{
	uint32_t lane = gpu_lane();
	gpu_data data[KFDRT_LANE_UNITS];
	uint32_t past[KFDRT_LANE_UNITS];

	FOR_EACH_UNIT(k) {
		uint32_t unit = max32(lane_unit(lane, k) * KFDRT_UNIT, low);

		past[k] = min32(unit + KFDRT_UNIT, high);
		data[k] = gpu_unset();
		if (lane_unit(lane, k) * KFDRT_UNIT < high)
			data[k] = gpu_load(src + past[k] - KFDRT_UNIT,
					   KFDRT_UNIT);
	}
	gpu_await_loads();
	FOR_EACH_UNIT(k)
		if (lane_unit(lane, k) * KFDRT_UNIT < high)
			gpu_store(dst + past[k] - KFDRT_UNIT, KFDRT_UNIT,
				  data[k]);
}

GPU_KERNEL kfdrt_copy(struct kfdrt_blit_copy_args args)
{
	uint32_t lead = args.dst & KFDRT_LEAD_MASK(args.size);
	uint64_t end = lead + args.size;
	uint64_t at = tile_start(args.tiling);
	uint64_t stop = min64(at + tile_size(args.tiling), end);

	for (; at < stop; at += KFDRT_STEP) {
		uint32_t low = at ? 0 : lead;
		uint32_t high =
			(uint32_t)gpu_scalar(min64(end - at, KFDRT_STEP));
		uint64_t dst = gpu_scalar(args.dst - lead + at);
		uint64_t src = gpu_scalar(args.src - lead + at);

		if (high - low == KFDRT_STEP)
			copy_step(dst, src);
		else
			copy_edge(dst, src, low, high);
	}
}
