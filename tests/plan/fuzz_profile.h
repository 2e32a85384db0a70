#ifndef KFDRT_TESTS_PLAN_FUZZ_PROFILE_H
#define KFDRT_TESTS_PLAN_FUZZ_PROFILE_H

#include <stddef.h>
#include <stdint.h>

#define TEST_GPU "AMD Instinct MI300X"

/** Parse @data as a profile for TEST_GPU. Aborts if a promise is broken. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
