#include "bench/simulator.h"

#include <dlfcn.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define READER "kfdsim_stat"
#define ALL_GPUS (-1)

bool simulator_is_loaded(void)
{
	return dlsym(RTLD_DEFAULT, READER) != NULL;
}

double simulator_counter(const char *name)
{
	int (*read)(const char *name, int gpu, uint64_t *value) =
		dlsym(RTLD_DEFAULT, READER);
	uint64_t value;

	return read && !read(name, ALL_GPUS, &value) ? (double)value : NAN;
}
