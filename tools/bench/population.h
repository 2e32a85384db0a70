/* The many objects among which `kfdrt bench --scaling` makes its calls. */
#ifndef KFDRT_TOOLS_BENCH_POPULATION_H
#define KFDRT_TOOLS_BENCH_POPULATION_H

#include "bench/runtime.h"

#define POPULATION_COPY_BYTES (4 * KIB)

enum population_kind {
	POPULATION_IDLE,
	POPULATION_DESTROYED,
	POPULATION_PENDING,
	POPULATION_ALLOCATIONS,
	POPULATION_BATCHES,
	POPULATION_GRAPHS,
	POPULATION_COUNT,
};

struct population_text {
	const char *name, *about;
};

/*
 * The members share their buffers with the calls that are measured, and those
 * that are not streams have been used on the same stream. So whatever a library
 * remembers about a buffer or a stream is as large as the population makes it.
 */
struct population {
	const struct runtime *runtime;
	void *stream, *device, *host;
	void **members;
	size_t count;

	/* This stream waits for the gate, and stalled members wait for it. */
	void *staller;
	_Atomic uint32_t *gate;
};

extern const struct population_text populations[POPULATION_COUNT];

/* Make room for @count members, and run one copy to warm the runtime up. */
struct population population_open(const struct runtime *runtime, size_t count);

/* Create the members, and use each of them once. */
void population_fill(struct population *population, enum population_kind kind);

/* Submit one copy from the host buffer to the device buffer, or make a batch or
 * a graph of that copy. */
void population_copy(const struct population *population, void *stream);
kfdrt_batch *population_new_batch(const struct population *population);
kfdrt_graph *population_new_graph(const struct population *population);

/* Give the node of such a graph the same work again. */
void population_update_graph(const struct population *population,
			     kfdrt_graph *graph);

/* Stall the members, which must be streams, and queue a copy on each. */
void population_stall(struct population *population);

/* Open the gate, so that the stalled copies run. */
void population_release(struct population *population);

#endif
