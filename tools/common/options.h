/* The library's options, under the names of their environment variables. */
#ifndef KFDRT_TOOLS_OPTIONS_H
#define KFDRT_TOOLS_OPTIONS_H

#include <stdint.h>

struct option_variable {
	char name[48];
};

/* "host_waits" gives "KFDRT_HOST_WAITS". */
struct option_variable option_variable(const char *option);

/* The value of a number; 1 for a switch that is on; otherwise 0. */
uint64_t option_value(const char *option);

#endif
