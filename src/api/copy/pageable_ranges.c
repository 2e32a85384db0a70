#include "api/copy/pageable_ranges.h"

#include "api/memory/query.h"
#include "api/memory/region.h"
#include "kfd/cause.h"
#include "kfd/space.h"

static bool is_plain_memory(struct kfdrt_span pages)
{
	struct kfdrt_space space;

	return !kfdrt_space_find(pages.start, pages.end, &space) &&
	       !kfdrt_check_mapped(pages.start, pages.end - pages.start) &&
	       !kfdrt_range_is_claimed(pages.start, pages.end);
}

/* Try one range for all of @operands, and failing that, one for those on either
 * side of their middle. Ranges overwrite operands that have been dealt with. */
static void cover(struct kfdrt_pageable_ranges *ranges,
		  struct kfdrt_span *operands, size_t count)
{
	struct kfdrt_span all = { UINT64_MAX, 0 };
	uint64_t last_start = 0, middle;
	size_t below = 0;

	if (count < RANGE_MIN_OPERANDS)
		return;
	for (size_t i = 0; i < count; i++) {
		all.start = min_u64(all.start, operands[i].start);
		all.end = max_u64(all.end, operands[i].end);
		last_start = max_u64(last_start, operands[i].start);
	}
	middle = all.start + (last_start - all.start) / 2;
	all.start = align_down(all.start, KFDRT_PAGE);
	all.end = align_up(all.end, KFDRT_PAGE);
	if (is_plain_memory(all)) {
		ranges->spans[ranges->count++] = all;
		return;
	}
	if (last_start - all.start < KFDRT_PAGE)
		return;
	for (size_t i = 0; i < count; i++) {
		struct kfdrt_span operand = operands[i];

		if (operand.start > middle)
			continue;
		operands[i] = operands[below];
		operands[below++] = operand;
	}
	cover(ranges, operands, below);
	cover(ranges, operands + below, count - below);
}

void kfdrt_pageable_ranges_check(struct kfdrt_pageable_ranges *ranges)
{
	size_t operands = ranges->count;
	struct kfdrt_saved_cause saved;

	kfdrt_save_cause(&saved);
	ranges->count = 0;
	cover(ranges, ranges->spans, operands);
	kfdrt_restore_cause(&saved, 0);
}

const struct kfdrt_span *
kfdrt_pageable_ranges_find(const struct kfdrt_pageable_ranges *ranges,
			   uint64_t start, uint64_t end)
{
	const struct kfdrt_span *span = ranges->spans;

	if (!ranges->count)
		return NULL;
	for (size_t left = ranges->count; left > 1; left -= left / 2)
		if (span[left / 2].start <= start)
			span += left / 2;
	return span->start <= start && end <= span->end ? span : NULL;
}
