/* Percentiles of samples, and seeded shuffles. */
#ifndef KFDRT_TOOLS_BENCH_STATISTICS_H
#define KFDRT_TOOLS_BENCH_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

/* Percentiles are by nearest rank, so each is one of the samples. With no
 * samples, all four are NaN. */
struct summary {
	double min, p50, p99, max;
};

/* Samples that are NaN were not taken, and do not count. */
struct summary summarize(const double *samples, size_t count);

/* The next number of the sequence that *@state seeds (SplitMix64). */
static inline uint64_t random_next(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

/* The numbers below @count in a random order. The caller frees them. */
uint32_t *shuffled(size_t count, uint64_t seed);

#endif
