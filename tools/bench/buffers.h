/* A layout's two buffers in a runtime's memory, and the bytes that they should
 * hold. */
#ifndef KFDRT_TOOLS_BENCH_BUFFERS_H
#define KFDRT_TOOLS_BENCH_BUFFERS_H

#include "bench/shapes.h"

struct buffers {
	const struct runtime *runtime;
	const struct layout *layout;
	void *stream;
	const enum memory *kinds;
	/* Both are indexed by enum buffer. A model is a copy in host memory. */
	char *real[2], *model[2];
	/* Pinned memory through which device memory is loaded and read back. */
	char *bounce;
};

struct buffers buffers_create(const struct runtime *runtime, void *stream,
			      const struct layout *layout,
			      enum direction direction);

/* Return: the layout's entries, with addresses in the real buffers. */
struct work buffers_work(const struct buffers *buffers);

/* Fill both buffers, and their models, with the same random bytes. */
void buffers_load(const struct buffers *buffers);

/* Fail the trial unless the layout's copies, and nothing else, have changed the
 * buffers since buffers_load(). */
void buffers_verify(const struct buffers *buffers);

#endif
