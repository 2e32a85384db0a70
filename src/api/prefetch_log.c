#include "api/prefetch_log.h"

#include "api/device/handle.h"
#include "api/memory/managed.h"
#include "base/fork.h"

#include <stdlib.h>

struct entry {
	struct kfdrt_object object;
	LIST_ENTRY(entry) link;
	struct kfdrt_point done;
	size_t count;
	struct kfdrt_range ranges[];
};

static struct {
	pthread_mutex_t lock;
	LIST_HEAD(, entry) entries; /* the newest first */
	/* The log is pruned whenever it has doubled, in ranges. */
	size_t ranges, prune_above;
} state KFDRT_PER_PROCESS;

/* The caller holds the lock, or is the last close. */
static void release(struct kfdrt_object *object)
{
	struct entry *entry = (struct entry *)object;

	state.ranges -= entry->count;
	LIST_REMOVE(entry, link);
	free(entry);
}

static void prune(void)
{
	struct entry *next;

	for (struct entry *entry = LIST_FIRST(&state.entries); entry;
	     entry = next) {
		next = LIST_NEXT(entry, link);
		if (kfdrt_point_reached(entry->done))
			kfdrt_object_destroy(&entry->object);
	}
	state.prune_above = 2 * state.ranges;
}

void kfdrt_prefetch_log_add(struct kfdrt_timeline *timeline,
			    const struct kfdrt_range *ranges, size_t count)
{
	size_t bytes = count * sizeof(*ranges);
	struct entry *entry = count ? malloc(sizeof(*entry) + bytes) : NULL;

	if (!entry)
		return;
	entry->done =
		(struct kfdrt_point){ timeline, kfdrt_timeline_tail(timeline) };
	entry->count = count;
	memcpy(entry->ranges, ranges, bytes);
	kfdrt_lock(&state.lock, LOCK_PREFETCH_LOG);
	kfdrt_object_add(&entry->object, release);
	LIST_INSERT_HEAD(&state.entries, entry, link);
	state.ranges += count;
	if (state.ranges > state.prune_above)
		prune();
	kfdrt_unlock(&state.lock);
}

/* The newest pending range that has the page at @start, or NULL. It lowers
 * *@end to where the answer may change. */
static const struct kfdrt_range *find_newest(uint64_t start, uint64_t *end)
{
	const struct entry *entry;

	LIST_FOREACH(entry, &state.entries, link) {
		for (size_t i = entry->count; i--;) {
			const struct kfdrt_range *range = &entry->ranges[i];
			uint64_t first = (uintptr_t)range->pointer;
			uint64_t last =
				align_up(first + range->size, KFDRT_PAGE);

			first = align_down(first, KFDRT_PAGE);
			if (!range->size || last <= start)
				continue;
			*end = min_u64(*end, first > start ? first : last);
			if (first <= start)
				return range;
		}
	}
	return NULL;
}

/* Give the target of the part from @start to *@end, which it may shorten. */
static int read_part(uint64_t start, uint64_t *end, int *location)
{
	const struct kfdrt_range *pending;
	struct kfdrt_range_info info;
	int error;

	kfdrt_lock(&state.lock, LOCK_PREFETCH_LOG);
	prune();
	pending = find_newest(start, end);
	if (pending)
		*location = pending->location;
	kfdrt_unlock(&state.lock);
	if (pending)
		return 0;
	error = kfdrt_range_info((void *)start, *end - start, &info,
				 sizeof(info));
	if (!error)
		*location = info.last_prefetch;
	return error;
}

int kfdrt_prefetch_target(const void *pointer, size_t size, int *location)
{
	KFDRT_KEEP_OPEN;
	const struct kfdrt_region *region =
		kfdrt_is_shut() ? NULL : kfdrt_region_find((uintptr_t)pointer);
	uint64_t start = (uintptr_t)pointer, end = start + size;
	int error = location ? kfdrt_managed_check(pointer, size, region)
			     : kfdrt_fail_null("location");

	if (error)
		return error;
	*location = KFDRT_NOWHERE;
	/* A prefetch passes over every other kind of memory. */
	if (region && region->kind != KFDRT_MEMORY_MANAGED)
		return 0;
	for (uint64_t at = start, until; at < end; at = until) {
		int part;

		until = end;
		error = read_part(at, &until, &part);
		if (error || (at > start && part != *location)) {
			*location = KFDRT_NOWHERE;
			break;
		}
		*location = part;
	}
	return error;
}
