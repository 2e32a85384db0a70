/* What the benchmark asks of the simulator, when it runs under one. */
#ifndef KFDRT_TOOLS_BENCH_SIMULATOR_H
#define KFDRT_TOOLS_BENCH_SIMULATOR_H

#include <stdbool.h>

bool simulator_is_loaded(void);

/* Return: the total of counter @name over all GPUs, or NaN if there is no
 * simulator or it has no such counter. */
double simulator_counter(const char *name);

#endif
