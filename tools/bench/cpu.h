/* Where the measuring thread runs, and the CPU time that it takes. */
#ifndef KFDRT_TOOLS_BENCH_CPU_H
#define KFDRT_TOOLS_BENCH_CPU_H

#include <stdbool.h>
#include <stdint.h>

/* Return: the next CPU after @after, wrapping around, that the process may use.
 * A CPU of NUMA node @node is preferred. Call this before cpu_pin(), which
 * leaves only one CPU allowed. */
int cpu_next(int after, int node);

bool cpu_is_allowed(int cpu);

/*
 * Pin the calling thread alone. Warm the runtime first: a thread that it starts
 * later inherits the pin, and then competes with the caller.
 */
void cpu_pin(int cpu);

/* Return: the CPU time that the calling thread has used. */
uint64_t cpu_thread_ns(void);

/* The time that @clock shows between two readings with nothing in between. */
double clock_overhead(uint64_t (*clock)(void));

/*
 * Call @round for @seconds, and three times at least. Each call must return the
 * time between two readings of cpu_thread_ns(). Return: the median of those
 * times, less the clock's own cost.
 */
double cpu_median_round(double (*round)(void *context), void *context,
			double seconds);

/* The CPU time of the process's threads, leaving out the simulator's. */
uint64_t cpu_process_ns(void);

#endif
