#ifndef KFDRT_TESTS_KFD_FUZZ_TOPOLOGY_H
#define KFDRT_TESTS_KFD_FUZZ_TOPOLOGY_H

#include <stddef.h>
#include <stdint.h>

/* It aborts if a parser accepts what would harm the driver. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
