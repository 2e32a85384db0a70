/* The many objects among which `kfdrt bench --scaling` makes its calls. */
#ifndef KFDRT_TOOLS_BENCH_CROWD_H
#define KFDRT_TOOLS_BENCH_CROWD_H

#include "bench/runtime.h"

#define CROWD_COPY_BYTES (4 * KIB)

enum population {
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
struct crowd {
	const struct runtime *runtime;
	void *stream, *device, *host;
	void **members;
	size_t count;

	/* This stream waits for the gate, and stalled members wait for it. */
	void *staller;
	_Atomic uint32_t *gate;
};

extern const struct population_text populations[POPULATION_COUNT];

/* Make room for @count members, and run one copy. */
struct crowd crowd_open(const struct runtime *runtime, size_t count);

void crowd_populate(struct crowd *crowd, enum population population);

/* Each of these three is one copy from the host to the device buffer. */
void crowd_copy(const struct crowd *crowd, void *stream);
kfdrt_batch *crowd_new_batch(const struct crowd *crowd);
kfdrt_graph *crowd_new_graph(const struct crowd *crowd);

/* Give the node of such a graph the same work again. */
void crowd_update_graph(const struct crowd *crowd, kfdrt_graph *graph);

/* Stall the members, which must be streams, and queue a copy on each. */
void crowd_stall(struct crowd *crowd);
void crowd_release(struct crowd *crowd);

#endif
