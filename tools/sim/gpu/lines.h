/* A bounded set of cache lines, each with the bytes of it that are held. */
#ifndef KFDSIM_GPU_LINES_H
#define KFDSIM_GPU_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LINE_BYTES 128u

typedef unsigned __int128 line_mask;

struct line {
	line_mask held; /* A bit for each byte that is held. */
	uint8_t *host; /* The memory that it stands for, aligned. */
	uint32_t slot;
	uint8_t bytes[LINE_BYTES];
};

/*
 * To make an empty set, zero it and set the capacity. It allocates on first
 * use.
 */
struct lines {
	uint32_t capacity; /* A power of two. */
	uint32_t count;
	struct line *pool;
	struct line **slots;
};

struct line *lines_find(const struct lines *lines, const uint8_t *host);

/**
 * Find a line, or add it. Return: NULL if the set is full or memory is short.
 */
struct line *lines_get(struct lines *lines, uint8_t *host);

void lines_clear(struct lines *lines);
void lines_free(struct lines *lines);

/** The mask of @size bytes, at least one, from @offset. */
static inline line_mask line_mask_of(size_t offset, size_t size)
{
	return ~(line_mask)0 >> (LINE_BYTES - size) << offset;
}

/** Copy the bytes that @line holds, and no others, over the line at @bytes. */
void line_overlay(const struct line *line, uint8_t *bytes);

#endif
