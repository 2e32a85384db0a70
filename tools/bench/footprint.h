/* What the process holds now. A trial that cannot read it is skipped. */
#ifndef KFDRT_TOOLS_BENCH_FOOTPRINT_H
#define KFDRT_TOOLS_BENCH_FOOTPRINT_H

/* The bytes that malloc() has handed out. */
double footprint_heap(void);

/* The bytes of GPU buffers, in pinned or device memory. */
double footprint_pinned(void);

/* The simulator's threads are left out. */
double footprint_threads(void);

#endif
