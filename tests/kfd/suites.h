/* The KFD layer on its own, below streams and the address map. */
#ifndef KFDRT_TESTS_KFD_SUITES_H
#define KFDRT_TESTS_KFD_SUITES_H

#include "kfd/gpu.h"
#include "kfd/machine.h"

static inline struct kfdrt_gpu *open_gpu(int index)
{
	struct kfdrt_gpu *gpu = NULL;

	ck_ok(kfdrt_gpu_open(index, &gpu));
	return gpu;
}

void add_startup_tests(Suite *suite);
void add_queue_tests(Suite *suite);
void add_log_tests(Suite *suite);

#endif
