#include "kernels/blocks.h"

#include "base/barrier.h"
#include "kernels/layout.h"

#include <emmintrin.h>
#include <stdbool.h>

/* A list of so many bytes is written past the cache, which saves reading the
 * table's lines first. */
#define LONG_LIST 4096
/* The hardware's own prefetching stops at the end of each page. */
#define AHEAD_BYTES 4096
/* A list is copied a cache line at a time, as four vectors. */
#define LINE_BYTES 64

typedef int32_t words __attribute__((vector_size(16), aligned(4), may_alias));

/* Copy numbers from @place on, and return the place of the first that is bad.
 * Each is read once, so a list that changes gets no bad one past the check. */
static size_t copy_good(void *to, const void *list, size_t place, size_t count,
			size_t width, uint64_t limit)
{
	for (; place < count; place++) {
		uint64_t number = kfdrt_block_number(list, place, width);

		if (number >= limit)
			break;
		if (width == sizeof(uint32_t))
			((uint32_t *)to)[place] = (uint32_t)number;
		else
			((uint64_t *)to)[place] = number;
	}
	return place;
}

size_t kfdrt_blocks_copy_list(void *to, const void *list, size_t count,
			      size_t width, uint64_t limit)
{
	/* SSE2 compares only signed words, so both sides get their top bits
	 * flipped. */
	int32_t last = (int32_t)(limit > UINT32_MAX ? UINT32_MAX : limit - 1);
	int32_t odd = width == sizeof(uint32_t) ? last : 0;
	words most = (words){ last, odd, last, odd } ^ INT32_MIN, over = { 0 };
	size_t bytes = count * width, at = 0;
	bool streams = bytes >= LONG_LIST && (uintptr_t)to % sizeof(words) == 0;

	/* One pass copies, and shows whether a number needs a closer look. */
	for (; at < bytes - bytes % LINE_BYTES; at += LINE_BYTES) {
		const words *from = (const words *)((const char *)list + at);
		words *line = (words *)((char *)to + at);
		words a = from[0], b = from[1], c = from[2], d = from[3];

		__builtin_prefetch(
			(const void *)((uintptr_t)from + AHEAD_BYTES));
		if (streams) {
			_mm_stream_si128((__m128i *)line, (__m128i)a);
			_mm_stream_si128((__m128i *)line + 1, (__m128i)b);
			_mm_stream_si128((__m128i *)line + 2, (__m128i)c);
			_mm_stream_si128((__m128i *)line + 3, (__m128i)d);
		} else {
			line[0] = a;
			line[1] = b;
			line[2] = c;
			line[3] = d;
		}
		over |= ((a ^ INT32_MIN) > most) | ((b ^ INT32_MIN) > most) |
			((c ^ INT32_MIN) > most) | ((d ^ INT32_MIN) > most);
	}
	if (streams)
		kfdrt_store_fence();
	if (_mm_movemask_epi8((__m128i)over))
		at = 0;
	return copy_good(to, list, at / width, count, width, limit);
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
