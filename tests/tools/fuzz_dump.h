#ifndef KFDRT_TESTS_TOOLS_FUZZ_DUMP_H
#define KFDRT_TESTS_TOOLS_FUZZ_DUMP_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
