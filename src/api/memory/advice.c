#include "api/memory/advice.h"

#include "base/error.h"

#include <stdlib.h>

/* A range with the same advice. It starts where the span before it ends, and
 * the last span ends at UINT64_MAX. */
struct span {
	uint64_t end;
	struct kfdrt_range_info info;
};

struct kfdrt_advice_map {
	size_t count;
	struct span spans[];
};

static struct span unadvised(const struct kfdrt_allocation *allocation)
{
	bool device = allocation->region.kind == KFDRT_MEMORY_DEVICE;

	return (struct span){
		.end = UINT64_MAX,
		.info = { .preferred = KFDRT_NOWHERE,
			  .last_prefetch = KFDRT_NOWHERE,
			  .coarse_grain = device && !(allocation->flags &
						      (KFDRT_ALLOC_UNCACHED |
						       KFDRT_ALLOC_COHERENT)) },
	};
}

static struct kfdrt_range_info advised(struct kfdrt_range_info info,
				       enum kfdrt_advice advice, int location)
{
	uint64_t gpu = location >= 0 && location < KFDRT_MAX_DEVICES
			       ? bit_u64(location)
			       : 0;

	switch (advice) {
	case KFDRT_ADVISE_READ_MOSTLY:
	case KFDRT_ADVISE_NOT_READ_MOSTLY:
		info.read_mostly = advice == KFDRT_ADVISE_READ_MOSTLY;
		break;
	case KFDRT_ADVISE_PREFER:
		info.preferred = location;
		break;
	case KFDRT_ADVISE_ACCESSED_BY:
		info.accessed_by |= gpu;
		break;
	case KFDRT_ADVISE_NOT_ACCESSED_BY:
		info.accessed_by &= ~gpu;
		break;
	case KFDRT_ADVISE_COARSE_GRAIN:
	case KFDRT_ADVISE_FINE_GRAIN:
		info.coarse_grain = advice == KFDRT_ADVISE_COARSE_GRAIN;
		break;
	}
	return info;
}

/* Extend the map to @end with @info, unless it reaches that far already. */
static void extend(struct kfdrt_advice_map *map, uint64_t end,
		   struct kfdrt_range_info info)
{
	struct span *last = map->count ? &map->spans[map->count - 1] : NULL;

	if (last && last->end >= end)
		return;
	if (last && !memcmp(&last->info, &info, sizeof(info)))
		last->end = end;
	else
		map->spans[map->count++] = (struct span){ end, info };
}

int kfdrt_advice_set(struct kfdrt_allocation *allocation, uint64_t start,
		     uint64_t end, enum kfdrt_advice advice, int location)
{
	const struct span whole = unadvised(allocation);
	const struct span *old =
		allocation->advice ? allocation->advice->spans : &whole;
	size_t count = allocation->advice ? allocation->advice->count : 1;
	struct kfdrt_advice_map *map =
		malloc(sizeof(*map) + (count + 2) * sizeof(struct span));

	if (!map)
		return kfdrt_fail_memory();
	map->count = 0;
	start = align_down(start, KFDRT_PAGE);
	end = align_up(end, KFDRT_PAGE);
	for (size_t i = 0; i < count; i++) {
		extend(map, min_u64(old[i].end, start), old[i].info);
		extend(map, min_u64(old[i].end, end),
		       advised(old[i].info, advice, location));
		extend(map, old[i].end, old[i].info);
	}
	free(allocation->advice);
	allocation->advice = map;
	return 0;
}

struct kfdrt_range_info
kfdrt_advice_read(const struct kfdrt_allocation *allocation, uint64_t start,
		  uint64_t end)
{
	const struct span *span;
	struct kfdrt_range_info info;

	if (!allocation->advice)
		return unadvised(allocation).info;
	for (span = allocation->advice->spans; span->end <= start; span++)
		;
	for (info = span->info; span->end < end;) {
		span++;
		info.accessed_by &= span->info.accessed_by;
		info.read_mostly &= span->info.read_mostly;
		info.coarse_grain &= span->info.coarse_grain;
		if (info.preferred != span->info.preferred)
			info.preferred = KFDRT_NOWHERE;
	}
	return info;
}
