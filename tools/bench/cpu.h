/* Where the measuring thread runs, and the CPU time that it takes. */
#ifndef KFDRT_TOOLS_BENCH_CPU_H
#define KFDRT_TOOLS_BENCH_CPU_H

#include <stdbool.h>
#include <stdint.h>

/* The first CPU past @after that the process may use, wrapping round; of NUMA
 * node @node if it has such a CPU. Call it before pinning. */
int cpu_next(int after, int node);

bool cpu_is_allowed(int cpu);

/*
 * Pin the calling thread alone. Warm the runtime first: a thread that it starts
 * later inherits the pin, and then competes with the caller.
 */
void cpu_pin(int cpu);

uint64_t cpu_thread_ns(void);

/* The time that @clock shows between two readings with nothing in between. */
double clock_overhead(uint64_t (*clock)(void));

/*
 * Call @round for @seconds, and three times at least. It returns the time
 * between two readings of cpu_thread_ns(). Return: the median of those times,
 * less the clock's own cost.
 */
double cpu_median_round(double (*round)(void *context), void *context,
			double seconds);

/* The CPU time of the process's threads, leaving out the simulator's. */
uint64_t cpu_process_ns(void);

#endif
