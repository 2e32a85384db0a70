/* Finding what an address in a dump belongs to. */
#include "decode/dump.h"

#include "common/text.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

/* Allocations lie in buffer objects, and nothing nests much deeper. */
#define MAX_NESTING 8

/* One search serves the four lists, by the number that starts each item. */
static_assert(offsetof(struct dump_halt, queue) == 0, "the sort key");
static_assert(offsetof(struct dump_stream, number) == 0, "the sort key");
static_assert(offsetof(struct dump_signal, address) == 0, "the sort key");
static_assert(offsetof(struct dump_range, start) == 0, "the sort key");

static int compare_keys(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

/* Of two that start together, the inner one comes last. */
static int compare_ranges(const void *a, const void *b)
{
	const struct dump_range *left = a, *right = b;
	int order = compare_keys(a, b);

	return order ? order : compare_keys(&right->size, &left->size);
}

static void sort(struct dump_list *list, size_t size,
		 int (*compare)(const void *, const void *))
{
	if (list->count)
		qsort(list->items, list->count, size, compare);
}

/* The last item whose key is @key or less. */
static const void *search(const struct dump_list *list, size_t size,
			  uint64_t key)
{
	const char *items = list->items;
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_keys(items + middle * size, &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? items + (low - 1) * size : NULL;
}

static const struct dump_range *covering(const struct dump_range *range,
					 uint64_t address)
{
	for (int depth = 0; range && depth < MAX_NESTING; depth++) {
		if (address - range->start < range->size)
			return range;
		range = range->outer;
	}
	return NULL;
}

void dump_index(struct dump *dump)
{
	struct dump_range *ranges = dump->ranges.items;

	sort(&dump->halts, sizeof(struct dump_halt), compare_keys);
	sort(&dump->streams, sizeof(struct dump_stream), compare_keys);
	sort(&dump->signals, sizeof(struct dump_signal), compare_keys);
	sort(&dump->ranges, sizeof(struct dump_range), compare_ranges);
	for (size_t i = 1; i < dump->ranges.count; i++)
		ranges[i].outer = covering(&ranges[i - 1], ranges[i].start);
}

const struct dump_halt *dump_halt(const struct dump *dump, uint64_t queue)
{
	const struct dump_halt *halt =
		search(&dump->halts, sizeof(*halt), queue);

	return halt && halt->queue == queue ? halt : NULL;
}

const struct dump_stream *dump_stream(const struct dump *dump, int64_t number)
{
	const struct dump_stream *stream =
		search(&dump->streams, sizeof(*stream), number);

	return stream && stream->number == (uint64_t)number ? stream : NULL;
}

const struct dump_signal *dump_signal_at(const struct dump *dump,
					 uint64_t address)
{
	const struct dump_signal *signal =
		search(&dump->signals, sizeof(*signal), address);

	return signal && address - signal->address < SIGNAL_BYTES ? signal
								  : NULL;
}

const struct dump_range *dump_range_at(const struct dump *dump,
				       uint64_t address)
{
	return covering(
		search(&dump->ranges, sizeof(struct dump_range), address),
		address);
}

struct address_name dump_name_address(const struct dump *dump, uint64_t address,
				      uint64_t size)
{
	const struct dump_signal *signal = dump_signal_at(dump, address);
	const struct dump_range *range = dump_range_at(dump, address);
	const size_t room = sizeof(struct address_name);
	struct address_name name = { "" };

	if (signal) {
		text_append(name.text, room, "signal of stream %" PRId64,
			    signal->stream);
	} else if (range) {
		uint64_t offset = address - range->start;

		text_append(name.text, room, "%.80s", range->kind);
		if (range->gpu >= 0)
			text_append(name.text, room, " of GPU %" PRId64,
				    range->gpu);
		if (offset)
			text_append(name.text, room, " +0x%" PRIx64, offset);
		if (size > range->size - offset)
			text_append(name.text, room, ", running past its end");
	} else {
		text_append(name.text, room, "not in the address map");
	}
	return name;
}
