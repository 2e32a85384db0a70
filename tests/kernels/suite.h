#ifndef KFDRT_TESTS_KERNELS_SUITE_H
#define KFDRT_TESTS_KERNELS_SUITE_H

#include "harness/harness.h"

TCase *blit_tests(void);
TCase *bundle_tests(void);
TCase *huge_tests(void);
TCase *property_tests(void);
TCase *loader_tests(void);
TCase *refusal_tests(void);
TCase *resident_tests(void);

#endif
