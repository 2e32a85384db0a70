/* Questions about addresses. region.h declares what the other layers use. */
#ifndef KFDRT_API_MEMORY_QUERY_H
#define KFDRT_API_MEMORY_QUERY_H

#include <stdint.h>

/* -EINVAL unless every page of a range is in a mapping of the process. */
int kfdrt_check_mapped(uint64_t address, uint64_t size);

#endif
