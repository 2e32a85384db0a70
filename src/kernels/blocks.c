#include "kernels/blocks.h"

#include "base/barrier.h"
#include "kernels/layout.h"

#include <emmintrin.h>
#include <stdbool.h>
#include <string.h>

/* A list of so many bytes is written past the cache, which saves reading the
 * table's lines first. */
#define LONG_LIST 4096
/* The hardware's own prefetching stops at the end of each page. */
#define AHEAD_BYTES 4096

typedef uint32_t words __attribute__((vector_size(16), aligned(4), may_alias));

size_t kfdrt_blocks_find_bad(const void *list, size_t place, size_t count,
			     size_t width, uint64_t limit)
{
	while (place < count && kfdrt_block_number(list, place, width) < limit)
		place++;
	return place;
}

size_t kfdrt_blocks_copy_list(void *to, const void *list, size_t count,
			      size_t width, uint64_t limit)
{
	uint32_t last = limit > UINT32_MAX ? UINT32_MAX : (uint32_t)limit - 1;
	uint32_t odd = width == sizeof(uint32_t) ? last : 0;
	words most = { last, odd, last, odd }, over = { 0 };
	size_t whole = count * width / sizeof(words);
	size_t place = whole * sizeof(words) / width;
	bool streams = count * width >= LONG_LIST &&
		       (uintptr_t)to % sizeof(words) == 0;

	/* One pass copies, and shows whether a number needs a closer look. */
#pragma GCC unroll 2
	for (size_t i = 0; i < whole; i++) {
		words some = ((const words *)list)[i];

		__builtin_prefetch((const void *)((uintptr_t)list +
						  i * sizeof(words) +
						  AHEAD_BYTES));
		over |= (words)(some > most);
		if (streams)
			_mm_stream_si128((__m128i *)to + i, (__m128i)some);
		else
			((words *)to)[i] = some;
	}
	if (streams)
		kfdrt_store_fence();
	memcpy((words *)to + whole, (const words *)list + whole,
	       (count - place) * width);
	if (over[0] | over[1] | over[2] | over[3])
		place = 0;
	return kfdrt_blocks_find_bad(list, place, count, width, limit);
}

void kfdrt_blit_blocks(struct kfdrt_blit *blit, uint64_t layers,
		       uint64_t dst_bits)
{
	struct kfdrt_blit_blocks_args *args = &blit->args.blocks;
	uint64_t lead = dst_bits % KFDRT_UNIT ? KFDRT_UNIT - 1 : 0;
	uint64_t units = args->size < KFDRT_UNIT
				 ? args->size
				 : (lead + args->size - 1) / KFDRT_UNIT + 1;
	uint64_t steps =
		(units * args->count - 1) / (uint64_t)KFDRT_STEP_UNITS + 1;

	blit->kernel = KFDRT_BLIT_BLOCKS;
	blit->args_size = sizeof(*args);
	args->steps = steps * layers;
	args->layer_steps = kfdrt_layout_divisor(steps);
	args->block_units = kfdrt_layout_divisor(units);
	args->tiling =
		kfdrt_layout_tiles(blit, args->steps * (uint64_t)KFDRT_STEP);
}
