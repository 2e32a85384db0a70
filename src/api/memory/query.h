/* Questions about addresses. region.h declares what the other layers use. */
#ifndef KFDRT_API_MEMORY_QUERY_H
#define KFDRT_API_MEMORY_QUERY_H

#include <stdint.h>

/* Return: -EINVAL unless every page of the range is mapped in the process. */
int kfdrt_check_mapped(uint64_t address, uint64_t size);

#endif
