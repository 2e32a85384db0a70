/*
 * A caller makes the calls of a host-cost measurement, in rounds. A round is
 * one call, then many more, then an untimed wait. The first call is timed
 * apart from the rest, because the last round's wait has left the caches cold.
 */
#ifndef KFDRT_TOOLS_BENCH_CALLER_H
#define KFDRT_TOOLS_BENCH_CALLER_H

#include "bench/probes.h"

/* A round of single calls makes this many after its first. */
#define ROUND_CALLS 256

struct caller {
	const struct runtime *runtime;
	void *stream;
	struct work work;
	void (*submit)(void *stream, const struct work *work);
	bool call_per_entry;
	/* How often a round calls @submit after its first call. */
	size_t repeats;

	/* The CPU time of the last round's first call. */
	double first_ns;
	/* When that round's other calls began and ended, by clock_ns(). */
	uint64_t start_ns, end_ns;
};

/* Open the runtime that @probe measures. */
const struct runtime *probe_runtime(const struct probe *probe);

/* Make a caller with a stream of its own and @count entries of @size bytes,
 * in the memory that @probe asks for. It makes one call for each entry. */
struct caller caller_create(const struct probe *probe,
			    const struct runtime *runtime, size_t count,
			    size_t size);

/* Run one round. Return: the CPU time of the calls after the first. */
double caller_run_round(struct caller *caller);

/* Run rounds until they cause no more page faults, or time is up. */
void caller_warm(const struct probe *probe, struct caller *caller);

#endif
