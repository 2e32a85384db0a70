/* The same blocks of every layer, by two lists of numbers, in one dispatch. */
#include "rows.h"

/* What the two lists hold at one place. */
struct pair {
	uint64_t dst, src;
};

/* Where a step begins. All lanes share it. */
struct step {
	struct kfdrt_blit_layer layer;
	uint32_t place; /* in the lists */
	uint64_t unit; /* within that block */
};

GPU_FUNCTION uint64_t read_number(uint64_t list, uint32_t place, uint32_t width)
{
	uint64_t address = list + place * width;

	return width == sizeof(uint64_t)
		       ? *(const GPU_GLOBAL uint64_t *)address
		       : *(const GPU_GLOBAL uint32_t *)address;
}

/* Read both lists at @place. Past their end, read their last numbers. */
GPU_FUNCTION struct pair read_pair(const struct kfdrt_blit_blocks_args *args,
				   uint32_t place, uint32_t width)
{
	uint64_t dst = args->dst.address, src = args->src.address;
	struct pair pair;

	if (args->flags & KFDRT_BLOCKS_DST_IN_TABLE)
		dst += args->table;
	if (args->flags & KFDRT_BLOCKS_SRC_IN_TABLE)
		src += args->table;
	place = min32(place, args->count - 1);
	pair.dst = read_number(dst, place, width);
	pair.src = read_number(src, place, width);
	return pair;
}

/* Read the pairs at @count places, with all the loads in flight together. */
GPU_FUNCTION void read_pairs(const struct kfdrt_blit_blocks_args *args,
			     const uint32_t *places, struct pair *pairs,
			     uint32_t count)
{
	if (args->flags & KFDRT_BLOCKS_WIDE) {
		GPU_UNROLL for (uint32_t i = 0; i < count; i++) pairs[i] =
			read_pair(args, places[i], sizeof(uint64_t));
	} else {
		GPU_UNROLL for (uint32_t i = 0; i < count; i++) pairs[i] =
			read_pair(args, places[i], sizeof(uint32_t));
	}
}

GPU_FUNCTION bool is_good(const struct kfdrt_blit_blocks_args *args,
			  struct pair pair)
{
	return (pair.dst < args->dst.limit) & (pair.src < args->src.limit);
}

GPU_FUNCTION void report(const struct kfdrt_blit_blocks_args *args,
			 uint32_t place)
{
	gpu_data data = gpu_unset();
	struct pair pair;

	read_pairs(args, &place, &pair, 1);

	bool in_src = pair.dst < args->dst.limit;
	uint64_t number =
		min64(in_src ? pair.src : pair.dst, KFDRT_REPORT_MOST);
	uint64_t word = number << KFDRT_REPORT_SHIFT |
			(in_src ? KFDRT_REPORT_SRC : 0) | place;

	data.x = (uint32_t)word;
	data.y = word >> 32;
	gpu_store(args->report, sizeof(word), data);
}

/* Take the step if it lies inside one good block. */
GPU_FUNCTION bool take_whole_step(const struct kfdrt_blit_blocks_args *args,
				  const struct step *step)
{
	struct pair pair;

	if (step->unit * KFDRT_UNIT + KFDRT_STEP > args->size)
		return false;
	read_pairs(args, &step->place, &pair, 1);

	uint64_t dst = step->layer.dst + pair.dst * step->layer.dst_stride;
	uint64_t src = step->layer.src + pair.src * step->layer.src_stride;
	int64_t offset = unit_offset(dst, step->unit);

	if (gpu_any(!is_good(args, pair) | (offset < 0)))
		return false;
	copy_step(dst + offset, src + offset);
	return true;
}

/*
 * The offset of unit @x in the block at @dst. A unit that would stick out of
 * the block is shifted inside it, and so writes a few of its neighbour's bytes
 * again.
 */
GPU_FUNCTION uint64_t offset_in_block(uint64_t dst, uint64_t x, uint64_t size,
				      uint32_t piece)
{
	uint32_t lead = x ? (uint32_t)dst & (piece - 1) : 0;

	return min64((piece == 1 ? x : x * KFDRT_UNIT) - lead, size - piece);
}

/* Return: the place of a bad number that this lane met, or one past the
 * lists. */
GPU_FUNCTION uint32_t take_ragged_step(
	const struct kfdrt_blit_blocks_args *args, const struct step *step)
{
	uint32_t piece = args->size < KFDRT_UNIT ? 1 : KFDRT_UNIT;
	uint32_t lane = gpu_lane(), bad = UINT32_MAX;
	uint32_t places[KFDRT_LANE_UNITS];
	struct pair pairs[KFDRT_LANE_UNITS];
	struct parts parts;

	FOR_EACH_UNIT(k)
		places[k] = step->place + wraps(step->unit, lane_unit(lane, k),
						args->block_units);
	read_pairs(args, places, pairs, KFDRT_LANE_UNITS);
	FOR_EACH_UNIT(k) {
		const struct kfdrt_blit_layer *layer = &step->layer;
		uint64_t x =
			step->unit + lane_unit(lane, k) -
			(places[k] - step->place) * args->block_units.value;
		uint64_t dst = layer->dst + pairs[k].dst * layer->dst_stride;
		uint64_t src = layer->src + pairs[k].src * layer->src_stride;
		uint64_t offset = offset_in_block(dst, x, args->size, piece);
		bool good = is_good(args, pairs[k]);

		bad = good ? bad : min32(bad, places[k]);
		parts.dst[k] = dst + offset;
		parts.src[k] = src + offset;
		parts.size[k] =
			good && places[k] < args->count ? KFDRT_UNIT | 1 : 0;
	}
	if (piece == KFDRT_UNIT)
		copy_pieces(&parts, KFDRT_UNIT);
	else
		copy_pieces(&parts, 1);
	return bad;
}

GPU_FUNCTION void take_step(const struct kfdrt_blit_blocks_args *args,
			    uint64_t number)
{
	uint32_t layer = (uint32_t)divide(number, args->layer_steps);
	uint64_t unit = (number - layer * args->layer_steps.value) *
			(uint64_t)KFDRT_STEP_UNITS;
	struct step step;
	uint32_t bad;

	step.layer = ((const GPU_CONSTANT struct kfdrt_blit_layer *)
			      args->table)[layer];
	step.place = (uint32_t)divide(unit, args->block_units);
	step.unit = unit - step.place * args->block_units.value;
	if (take_whole_step(args, &step))
		return;
	bad = take_ragged_step(args, &step);
	/* Every layer meets the same numbers, so only the first reports. */
	if (bad < args->count && !layer)
		report(args, bad);
}

GPU_FUNCTION void copy_blocks(const struct kfdrt_blit_blocks_args *args)
{
	uint64_t number = tile_start(args->tiling) / (uint64_t)KFDRT_STEP;
	uint64_t stop = min64(number + args->tiling.steps, args->steps);

	for (; number < stop; number++)
		take_step(args, gpu_scalar(number));
}

GPU_KERNEL kfdrt_blocks(struct kfdrt_blit_blocks_args args)
{
	copy_blocks(&args);
}
