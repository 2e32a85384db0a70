/*
 * Checking a batch's pageable operands together. It takes a system call to
 * learn that pages exist, so one call asks about a whole range that holds many
 * entries.
 */
#ifndef KFDRT_API_COPY_PAGEABLE_RANGES_H
#define KFDRT_API_COPY_PAGEABLE_RANGES_H

#include <stddef.h>
#include <stdint.h>

/* Fewer operands than this are checked as quickly one by one. */
#define RANGE_MIN_OPERANDS 4

struct kfdrt_span {
	uint64_t start, end;
};

struct kfdrt_pageable_ranges {
	struct kfdrt_span *spans;
	size_t count;
};

/*
 * Replace a list of operands by sorted ranges of pages that hold most of them.
 * Each range would pass kfdrt_pageable_check(), and overlaps no region. An
 * invalid operand is in no range, and neither is a valid one that lies far from
 * the others.
 */
void kfdrt_pageable_ranges_check(struct kfdrt_pageable_ranges *ranges);

/* Return: a range that holds all of an operand, or NULL. */
const struct kfdrt_span *
kfdrt_pageable_ranges_find(const struct kfdrt_pageable_ranges *ranges,
			   uint64_t start, uint64_t end);

#endif
