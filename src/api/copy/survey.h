/*
 * Checking a batch's pageable operands together. It takes a system call to
 * learn that pages exist, so a survey asks about whole ranges that hold many
 * entries.
 */
#ifndef KFDRT_API_COPY_SURVEY_H
#define KFDRT_API_COPY_SURVEY_H

#include <stddef.h>
#include <stdint.h>

/* Fewer operands than this are checked as quickly one by one. */
#define SURVEY_MIN_OPERANDS 4

struct kfdrt_span {
	uint64_t start, end;
};

struct kfdrt_survey {
	struct kfdrt_span *spans;
	size_t count;
};

/*
 * Replace a list of operands by sorted ranges of pages that hold most of them.
 * Each range would pass kfdrt_pageable_check(), and no region has a byte of it.
 * A bad operand is in none, and nor is a good one that lies apart.
 */
void kfdrt_survey_run(struct kfdrt_survey *survey);

/* Return: a range that holds all of an operand, or NULL. */
const struct kfdrt_span *kfdrt_survey_find(const struct kfdrt_survey *survey,
					   uint64_t start, uint64_t end);

#endif
