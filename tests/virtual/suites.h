/* Virtual memory and sharing between processes, through the native API. */
#ifndef KFDRT_TESTS_VIRTUAL_SUITES_H
#define KFDRT_TESTS_VIRTUAL_SUITES_H

#include "api/rig.h"

#include <kfdrt.h>

#define PAGE ((size_t)KFDRT_GRANULE)

/* Write harness_fill()'s sequence for @seed, and wait. */
void upload(void *memory, size_t size, uint64_t seed);

void add_mapping_tests(Suite *suite);
void add_ipc_tests(Suite *suite);

#endif
