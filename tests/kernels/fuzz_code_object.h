#ifndef KFDRT_TESTS_KERNELS_FUZZ_CODE_OBJECT_H
#define KFDRT_TESTS_KERNELS_FUZZ_CODE_OBJECT_H

#include <stddef.h>
#include <stdint.h>

/** Parse @data and use all of the result. Aborts if a promise is broken. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
