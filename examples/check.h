/* What the examples share. On an error they say why, and stop. */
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

/* How many GPUs, from the first on, can all reach each other's memory. */
static inline int count_linked_gpus(void)
{
	int count;

	check(kfdrt_device_count(&count));
	for (int i = 1; i < count; i++) {
		struct kfdrt_device_info info;
		uint64_t earlier = (UINT64_C(1) << i) - 1;

		check(kfdrt_device_info(i, &info, sizeof(info)));
		if ((info.peers & earlier) != earlier)
			return i;
	}
	return count;
}

#endif
