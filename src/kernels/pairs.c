#include "kernels/pairs.h"

#include "kernels/layout.h"

void kfdrt_pairs_begin(struct kfdrt_pairs *pairs, void *memory, size_t capacity,
		       uint64_t dst, uint64_t src, uint64_t size,
		       uint64_t spread)
{
	/* Allocations may be no better aligned than a cache line. */
	unsigned int shift = __builtin_ctzll(spread | KFDRT_CACHE_LINE);
	uint64_t reach = (uint64_t)1 << (31 + shift);

	pairs->first = pairs->next = memory;
	pairs->size = size;
	pairs->dst = dst - reach;
	pairs->src = src - reach;
	pairs->misfit = ~((uint64_t)UINT32_MAX << shift);
	pairs->shift = shift;
	kfdrt_table_begin(&pairs->others, pairs->first + capacity,
			  capacity / KFDRT_PAIRS_PER_OTHER);
}

void kfdrt_pairs_add_other(struct kfdrt_pairs *pairs, uint64_t dst,
			   uint64_t src, uint64_t size)
{
	if (pairs->others.count < pairs->others.capacity)
		kfdrt_table_add(&pairs->others, dst, src, size);
	else
		pairs->size = 0;
}

/* The room on the line that is enough for any pair's lead and bytes. */
static uint64_t stride_of(const struct kfdrt_pairs *pairs)
{
	uint64_t mask = KFDRT_LEAD_MASK(pairs->size);
	uint64_t lead = (pairs->dst | UINT64_MAX << pairs->shift) & mask;

	return (lead + pairs->size + mask) & ~mask;
}

size_t kfdrt_pairs_finish(const struct kfdrt_pairs *pairs, uint64_t address,
			  struct kfdrt_blit *blit)
{
	const struct kfdrt_table *others = &pairs->others;
	uint64_t count = pairs->next - pairs->first, stride = stride_of(pairs);
	size_t offset = (char *)others->base - (char *)pairs->first;
	struct kfdrt_blit_batch_args *args = &blit->args.batch;
	size_t used = kfdrt_table_finish(others, address, blit);

	if (!used)
		args->table =
			(struct kfdrt_blit_table_args){ .table = address };
	args->table.tiling =
		kfdrt_layout_tiles(blit, count * stride + others->length);

	uint64_t tile = args->table.tiling.steps * (uint64_t)KFDRT_STEP;

	/* The pairs' last tile may be a short one, which takes one more wave.
	 */
	if (used)
		blit->grid += blit->workgroup;
	blit->kernel = KFDRT_BLIT_BATCH;
	blit->args_size = sizeof(*args);
	args->pairs = (struct kfdrt_blit_pairs){
		.dst = pairs->dst,
		.src = pairs->src,
		.tiles_end = (count * stride + tile - 1) / tile * tile,
		.density = UINT64_MAX / stride,
		.count = (uint32_t)count,
		.size = (uint32_t)pairs->size,
		.stride = (uint32_t)stride,
		.shift = (uint32_t)pairs->shift,
		.bytes = offset,
	};
	return used ? offset + used : count * sizeof(*pairs->first);
}
