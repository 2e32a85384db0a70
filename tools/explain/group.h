/* A group of like entries, as the command line describes it. */
#ifndef KFDRT_TOOLS_EXPLAIN_GROUP_H
#define KFDRT_TOOLS_EXPLAIN_GROUP_H

#include <kfdrt.h>
#include <stdbool.h>

enum kind {
	KIND_DEVICE,
	KIND_PINNED,
	KIND_REGISTERED,
	KIND_LAZY,
	KIND_MANAGED,
	KIND_PAGEABLE,
	KIND_COUNT,
};

struct end {
	enum kind kind;
	int gpu;
};

struct group {
	uint64_t count;
	uint64_t width, height, depth, pitch;
	uint64_t offset; /* from an aligned address, at both ends */
	struct end from, to;
	uint32_t flags;
	bool box, adjacent;
};

/* Parse one operand, modifying @text. An end that names no GPU gets @gpu. On a
 * mistake, print a message and exit. */
struct group group_parse(char *text, int gpu);

/* Return: the distance from one entry to the next, if they are adjacent. */
static inline uint64_t group_stride(const struct group *group)
{
	return group->pitch * group->height * group->depth;
}

#endif
