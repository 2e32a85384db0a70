/* A long kernel that holds a stream, and a timer that ends it. */
#ifndef KFDRT_TOOLS_BENCH_STALL_H
#define KFDRT_TOOLS_BENCH_STALL_H

#include "bench/runtime.h"

#include <pthread.h>
#include <semaphore.h>

/* Zero it before its first use. It may be used again after stall_end(). */
struct stall {
	_Atomic uint32_t *gate;
	unsigned int milliseconds;
	pthread_t timer;
	sem_t cancel;
};

/* Launch a kernel that blocks @stream. A timer ends it after @milliseconds, so
 * that a caller which waits for the stream does not hang. */
void stall_begin(struct stall *stall, const struct runtime *runtime,
		 void *stream, unsigned int milliseconds);

/* Let the kernel end. Return: whether the timer had done so already. */
bool stall_end(struct stall *stall);

#endif
