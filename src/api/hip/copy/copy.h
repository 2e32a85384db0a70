/* What the copy calls share. */
#ifndef KFDRT_HIP_COPY_H
#define KFDRT_HIP_COPY_H

#include "hip/common/error.h"
#include "kfdrt.h"

#include <stdbool.h>

/*
 * Check the direction of a single copy, and give the flags of its native call.
 * Programs rely on HIP being done with pageable memory, and with a copy from
 * host to host, when even an Async call returns.
 */
static inline hipError_t hip_copy_direction(hipMemcpyKind kind, uint32_t *flags)
{
	static const uint32_t by_kind[] = {
		[hipMemcpyHostToHost] = KFDRT_COPY_HOST_SYNC,
		[hipMemcpyHostToDevice] =
			KFDRT_COPY_HOST_SYNC | KFDRT_COPY_KNOWN_DST,
		[hipMemcpyDeviceToHost] =
			KFDRT_COPY_HOST_SYNC | KFDRT_COPY_KNOWN_SRC,
		[hipMemcpyDeviceToDevice] = KFDRT_COPY_HOST_SYNC |
					    KFDRT_COPY_KNOWN_DST |
					    KFDRT_COPY_KNOWN_SRC,
		[hipMemcpyDefault] = KFDRT_COPY_HOST_SYNC,
	};

	if (__builtin_expect((unsigned int)kind <= hipMemcpyDefault, 1)) {
		*flags = by_kind[kind];
		return hipSuccess;
	}
	*flags = by_kind[hipMemcpyDeviceToDevice] | KFDRT_COPY_SDMA;
	if (kind == hipMemcpyDeviceToDeviceNoCU)
		return hipSuccess;
	return hip_fail(hipErrorInvalidMemcpyDirection, "%d is no direction",
			kind);
}

/* The flags of a batch's native call. With early returns, a batch also waits
 * where HIP's does. */
static inline uint32_t hip_batch_flags(void)
{
	return kfdrt_returns_early() ? KFDRT_COPY_PAGEABLE_SYNC : 0;
}

/* Return: whether @order is a valid access order. */
static inline bool hip_copy_order(hipMemcpySrcAccessOrder order,
				  uint32_t *flags)
{
	*flags = order == hipMemcpySrcAccessOrderDuringApiCall
			 ? KFDRT_COPY_READ_IN_CALL
		 : order == hipMemcpySrcAccessOrderAny
			 ? KFDRT_COPY_READ_ANY_TIME
			 : 0;
	return *flags || order == hipMemcpySrcAccessOrderStream;
}

#endif
