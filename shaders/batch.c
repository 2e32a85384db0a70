/* Any number of linear copies, swaps and indirect copies in one dispatch. */
#include "search.h"

#define ENTRY_SIZE ((uint32_t)sizeof(struct kfdrt_blit_entry))
#define PAIR_SIZE ((uint32_t)sizeof(struct kfdrt_blit_pair))

/* The entries that a wave's tile lies in: the table's pairs, or its records. */
struct list {
	uint64_t first;
	uint32_t count;
	bool paired;
	const struct kfdrt_blit_pairs *pairs;
};

/*
 * A table lays its entries end to end on a line of byte positions (see
 * docs/shaders.md). An entry's bytes are at [@low, @high) on that line, and its
 * share of the line stops at @end.
 */
struct entry {
	uint64_t dst, src; /* the addresses that position 0 would have */
	uint64_t low, high, end;
	bool swap;
};

/* An entry clipped to one step. Consecutive lanes hold consecutive entries. */
struct window {
	uint64_t dst, src; /* the addresses at the step's start */
	uint32_t bounds; /* low, high and whether to swap, for one shuffle */
	uint32_t end;
};

#define BOUNDS_HIGH_SHIFT 16
#define BOUNDS_SWAP 0x8000u

/*
 * Read an indirect operand's address from its slot. A slot may have any
 * alignment, so this uses a vector load even if all lanes have @shared the
 * slot.
 */
GPU_FUNCTION uint64_t read_slot(uint64_t address, bool shared)
{
	gpu_data data = gpu_load(address, sizeof(uint64_t));

	if (shared)
		return gpu_join(gpu_uniform(data.x), gpu_uniform(data.y));
	return gpu_join(data.x, data.y);
}

GPU_FUNCTION struct entry read_record(uint64_t address, bool shared, bool mixed)
{
	const GPU_CONSTANT struct kfdrt_blit_entry *record =
		(const GPU_CONSTANT struct kfdrt_blit_entry *)address;
	uint64_t dst = record->dst;
	uint64_t src = record->src;
	uint32_t flags = mixed ? dst >> KFDRT_BLIT_FLAG_SHIFT : 0;
	uint64_t start = record_start(address);
	uint32_t mask = KFDRT_LEAD_MASK(record->end - start);
	struct entry entry;

	entry.end = entry.high = record->end;
	entry.swap = flags & KFDRT_BLIT_SWAP;
	if (mixed)
		dst &= ((uint64_t)1 << KFDRT_BLIT_FLAG_SHIFT) - 1;
	if (flags & KFDRT_BLIT_INDIRECT_SRC)
		src = read_slot(src, shared);
	if (flags & KFDRT_BLIT_INDIRECT_DST) {
		dst = read_slot(dst, shared);
		mask = KFDRT_UNIT - 1;
		entry.high -= KFDRT_UNIT - 1 - dst % KFDRT_UNIT;
	}
	entry.low = start + ((dst - start) & mask);
	entry.dst = dst - entry.low;
	entry.src = src - entry.low;
	return entry;
}

GPU_FUNCTION struct entry read_pair(const struct list *list, uint32_t index)
{
	const GPU_CONSTANT struct kfdrt_blit_pair *pair =
		(const GPU_CONSTANT struct kfdrt_blit_pair
			 *)(list->first + index * PAIR_SIZE);
	const struct kfdrt_blit_pairs *all = list->pairs;
	uint64_t dst = all->dst + ((uint64_t)pair->dst << all->shift);
	uint64_t src = all->src + ((uint64_t)pair->src << all->shift);
	uint64_t start = (uint64_t)index * all->stride;
	struct entry entry;

	entry.low = start + (dst & KFDRT_LEAD_MASK(all->size));
	entry.high = entry.low + all->size;
	entry.end = start + all->stride;
	entry.dst = dst - entry.low;
	entry.src = src - entry.low;
	entry.swap = false;
	return entry;
}

GPU_FUNCTION struct entry read_entry(const struct list *list, uint32_t index,
				     bool shared, bool mixed)
{
	if (list->paired)
		return read_pair(list, index);
	return read_record(list->first + index * ENTRY_SIZE, shared, mixed);
}

GPU_FUNCTION uint32_t within(uint64_t at, uint64_t position, uint32_t span)
{
	return at < position ? 0 : (uint32_t)min64(at - position, span);
}

GPU_FUNCTION struct window clip(struct entry entry, uint64_t position,
				uint32_t span)
{
	struct window window;

	window.dst = entry.dst + position;
	window.src = entry.src + position;
	window.bounds = within(entry.low, position, span) |
			within(entry.high, position, span)
				<< BOUNDS_HIGH_SHIFT |
			(entry.swap ? BOUNDS_SWAP : 0);
	window.end = within(entry.end, position, span + 1);
	return window;
}

GPU_FUNCTION uint64_t shuffle64(uint64_t value, uint32_t from)
{
	return gpu_join(gpu_shuffle((uint32_t)value, from),
			gpu_shuffle(value >> 32, from));
}

/* Move what the window's entries, up to number @last, have in this step. */
GPU_FUNCTION void move_window(struct window window, uint32_t last, bool mixed)
{
	uint32_t lane = gpu_lane();
	uint32_t owner[KFDRT_LANE_UNITS] = { 0 };
	struct parts parts;

	/* Bisect, for each unit, only as deep as this step has entries. */
	for (uint32_t half = gpu_top_bit(last | 1); half; half /= 2)
		FOR_EACH_UNIT(k)
			if (gpu_shuffle(window.end, owner[k] + half - 1) <=
			    lane_unit(lane, k) * KFDRT_UNIT)
				owner[k] += half;

	FOR_EACH_UNIT(k) {
		uint32_t unit = lane_unit(lane, k) * KFDRT_UNIT;
		uint32_t bounds = gpu_shuffle(window.bounds, owner[k]);
		uint32_t low = max32(unit, bounds % BOUNDS_SWAP);
		uint32_t high =
			min32(unit + KFDRT_UNIT, bounds >> BOUNDS_HIGH_SHIFT);

		parts.dst[k] = shuffle64(window.dst, owner[k]) + low;
		parts.src[k] = shuffle64(window.src, owner[k]) + low;
		/* Compare as signed. An unsigned test would compile to a clamp
		 * that rocjitsu does not implement. */
		parts.size[k] = (int32_t)(high - low) > 0 ? high - low : 0;
		if (mixed && bounds & BOUNDS_SWAP) {
			swap_part(parts.dst[k], parts.src[k], parts.size[k]);
			parts.size[k] = 0;
		}
	}
	copy_parts(&parts);
}

/* How far a wave has come through its tile. */
struct cursor {
	uint64_t position, stop;
	uint32_t index; /* of the entry that covers @position */
};

/* Take the whole steps that lie inside the cursor's entry, if there are any. */
GPU_FUNCTION bool take_whole_steps(struct cursor *cursor,
				   const struct list *list, bool mixed)
{
	struct entry entry = read_entry(list, cursor->index, true, mixed);
	uint64_t stop = min64(entry.high, cursor->stop);
	uint64_t at = cursor->position;

	if ((at < entry.low) | (at + KFDRT_STEP > stop))
		return false;
	do {
		uint64_t dst = gpu_scalar(entry.dst + at);
		uint64_t src = gpu_scalar(entry.src + at);

		if (entry.swap)
			swap_step(dst, src);
		else
			copy_step(dst, src);
		at += KFDRT_STEP;
	} while (at + KFDRT_STEP <= stop);
	cursor->position = at;
	cursor->index += at >= entry.end;
	return true;
}

/* Take one step, or as much of it as one entry per lane covers. */
GPU_FUNCTION void take_ragged_step(struct cursor *cursor,
				   const struct list *list, bool mixed)
{
	uint32_t span = within(cursor->stop, cursor->position, KFDRT_STEP);
	uint32_t index = min32(cursor->index + gpu_lane(), list->count - 1);
	struct window window = clip(read_entry(list, index, false, mixed),
				    cursor->position, span);
	uint32_t finished = gpu_count(window.end <= span);

	if (finished == KFDRT_WAVE)
		span = gpu_uniform(gpu_shuffle(window.end, KFDRT_WAVE - 1));
	move_window(window, min32(finished, KFDRT_WAVE - 1), mixed);
	cursor->position += (span + KFDRT_UNIT - 1) / KFDRT_UNIT * KFDRT_UNIT;
	cursor->index += finished;
}

GPU_FUNCTION void run_batch(struct kfdrt_blit_table_args args,
			    struct kfdrt_blit_pairs pairs, bool mixed)
{
	struct cursor cursor = { tile_start(args.tiling), 0, 0 };
	struct list list = { args.table, pairs.count,
			     cursor.position < pairs.tiles_end, &pairs };
	uint64_t length = (uint64_t)pairs.count * pairs.stride;

	if (list.paired) {
		cursor.index =
			record_by_density(cursor.position, pairs.density);
	} else {
		cursor.position -= pairs.tiles_end;
		length = args.length;
		if (cursor.position >= length)
			return;
		args.table += pairs.bytes;
		list.first = first_record(&args);
		list.count = args.count;
		cursor.index = find_record(&args, ENTRY_SIZE, cursor.position);
	}
	cursor.stop = min64(cursor.position + tile_size(args.tiling), length);
	do {
		if (!take_whole_steps(&cursor, &list, mixed))
			take_ragged_step(&cursor, &list, mixed);
	} while (cursor.position < cursor.stop);
}

GPU_KERNEL kfdrt_batch(struct kfdrt_blit_batch_args args)
{
	run_batch(args.table, args.pairs, false);
}

GPU_KERNEL kfdrt_mixed(struct kfdrt_blit_table_args args)
{
	struct kfdrt_blit_pairs none = { 0 };

	run_batch(args, none, true);
}
