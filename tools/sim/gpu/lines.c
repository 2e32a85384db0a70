#include "lines.h"

#include <stdlib.h>
#include <string.h>

/* Open addressing in a table twice the capacity, so a probe always ends. */
static uint32_t slot_for(const struct lines *lines, const uint8_t *host)
{
	uint32_t last = 2 * lines->capacity - 1;
	uint32_t slot = (uintptr_t)host / LINE_BYTES * 0x9e3779b97f4a7c15 >> 40;

	slot &= last;
	while (lines->slots[slot] && lines->slots[slot]->host != host)
		slot = (slot + 1) & last;
	return slot;
}

struct line *lines_find(const struct lines *lines, const uint8_t *host)
{
	return lines->count ? lines->slots[slot_for(lines, host)] : NULL;
}

static bool allocate(struct lines *lines)
{
	if (!lines->pool)
		lines->pool = malloc(lines->capacity * sizeof(struct line));
	if (!lines->slots)
		lines->slots = calloc(lines->capacity, 2 * sizeof(void *));
	return lines->pool && lines->slots;
}

struct line *lines_get(struct lines *lines, uint8_t *host)
{
	if (!allocate(lines))
		return NULL;

	uint32_t slot = slot_for(lines, host);

	if (!lines->slots[slot] && lines->count < lines->capacity) {
		struct line *line = &lines->pool[lines->count++];

		line->held = 0;
		line->host = host;
		line->slot = slot;
		lines->slots[slot] = line;
	}
	return lines->slots[slot];
}

void lines_clear(struct lines *lines)
{
	while (lines->count)
		lines->slots[lines->pool[--lines->count].slot] = NULL;
}

static void overlay_half(uint64_t held, const uint8_t *from, uint8_t *to)
{
	while (held) {
		/* Adding the lowest set bit clears the run that it begins. */
		uint64_t rest = held & (held + (held & -held));
		unsigned first = __builtin_ctzll(held);
		unsigned end = 64 - __builtin_clzll(held ^ rest);

		memcpy(to + first, from + first, end - first);
		held = rest;
	}
}

void line_overlay(const struct line *line, uint8_t *bytes)
{
	if (!~line->held) {
		memcpy(bytes, line->bytes, LINE_BYTES);
		return;
	}
	overlay_half((uint64_t)line->held, line->bytes, bytes);
	overlay_half((uint64_t)(line->held >> 64), line->bytes + 64,
		     bytes + 64);
}

void lines_free(struct lines *lines)
{
	free(lines->pool);
	free(lines->slots);
}
