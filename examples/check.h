/* Error handling for the examples: say why, and stop. */
#ifndef KFDRT_EXAMPLES_CHECK_H
#define KFDRT_EXAMPLES_CHECK_H

#include <kfdrt.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(int error)
{
	if (!error)
		return;
	fprintf(stderr, "%s\n", kfdrt_last_error());
	exit(EXIT_FAILURE);
}

static inline void *checked_malloc(size_t size)
{
	void *memory = malloc(size);

	if (!memory) {
		perror("malloc");
		exit(EXIT_FAILURE);
	}
	return memory;
}

#endif
