/* What the host asks of one work-item of the kernel "obey", and its answer. */
#ifndef KFDRT_TESTS_SDMA_COPY_ORDER_H
#define KFDRT_TESTS_SDMA_COPY_ORDER_H

#include <stdint.h>

struct copy_order {
	uint64_t ring; /* With 0, the work-item makes no call. */
	uint64_t dst, src, size;
	int64_t ticket, result;
};

#endif
