/* The host's monotonic clock. All times are in nanoseconds. */
#ifndef KFDRT_BASE_CLOCK_H
#define KFDRT_BASE_CLOCK_H

#include "base/lock.h"

#include <stdint.h>
#include <time.h>

#define MICROSECOND ((uint64_t)1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

static inline uint64_t kfdrt_read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t kfdrt_now(void)
{
	return kfdrt_read_clock(CLOCK_MONOTONIC);
}

/* This is much cheaper than kfdrt_now(), and up to a few milliseconds behind
 * it. */
static inline uint64_t kfdrt_roughly_now(void)
{
	return kfdrt_read_clock(CLOCK_MONOTONIC_COARSE);
}

static inline void kfdrt_nap(uint64_t ns)
{
	KFDRT_NO_CANCEL;
	struct timespec length = { (time_t)(ns / SECOND), (long)(ns % SECOND) };

	nanosleep(&length, NULL);
}

#endif
