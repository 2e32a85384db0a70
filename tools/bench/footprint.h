/* The memory and threads that the process holds now. If an amount cannot be
 * read, the trial is skipped. */
#ifndef KFDRT_TOOLS_BENCH_FOOTPRINT_H
#define KFDRT_TOOLS_BENCH_FOOTPRINT_H

/* The bytes that malloc() has handed out. */
double footprint_heap(void);

/* The bytes of GPU buffers, in pinned or device memory. */
double footprint_pinned(void);

/* The number of threads, without the simulator's. */
double footprint_threads(void);

#endif
