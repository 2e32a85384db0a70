/* The threads of this process. */
#ifndef KFDRT_TOOLS_BENCH_THREADS_H
#define KFDRT_TOOLS_BENCH_THREADS_H

#include <sys/types.h>

#define MAX_THREADS 256

/* List the process's threads, leaving out the simulator's. If @threads is NULL,
 * only count them, with no limit. Return: their number, or -1 with errno
 * set. */
int list_threads(pid_t threads[MAX_THREADS]);

#endif
