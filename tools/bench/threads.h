/* The threads of this process. */
#ifndef KFDRT_TOOLS_BENCH_THREADS_H
#define KFDRT_TOOLS_BENCH_THREADS_H

#include <sys/types.h>

#define MAX_THREADS 256

/* The simulator's are left out. With NULL it only counts, and has no limit.
 * Return: how many, or -1 without /proc. */
int list_threads(pid_t threads[MAX_THREADS]);

#endif
