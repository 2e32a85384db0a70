/* A layout's two buffers in a runtime's memory, and a model of their bytes. */
#ifndef KFDRT_TOOLS_BENCH_BUFFERS_H
#define KFDRT_TOOLS_BENCH_BUFFERS_H

#include "bench/shapes.h"

struct buffers {
	const struct runtime *runtime;
	const struct layout *layout;
	void *stream;
	const enum memory *kinds;
	char *real[2], *model[2];
	char *bounce;
};

struct buffers buffers_create(const struct runtime *runtime, void *stream,
			      const struct layout *layout,
			      enum direction direction);

/* The layout, with the buffers' addresses. */
struct work buffers_work(const struct buffers *buffers);

/* Fill both with random bytes. */
void buffers_load(const struct buffers *buffers);

/* End the trial unless the layout, and nothing else, has happened since. */
void buffers_verify(const struct buffers *buffers);

#endif
