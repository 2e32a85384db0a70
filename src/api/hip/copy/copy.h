/* What the copy calls share. */
#ifndef KFDRT_HIP_COPY_H
#define KFDRT_HIP_COPY_H

#include "hip/common/error.h"
#include "kfdrt.h"

#include <stdbool.h>

/* Check a copy's direction, and give the native flags that it implies. */
static inline hipError_t hip_copy_direction(hipMemcpyKind kind, uint32_t *flags)
{
	*flags = 0;
	if (__builtin_expect((unsigned int)kind <= hipMemcpyDefault, 1))
		return hipSuccess;
	*flags = KFDRT_COPY_SDMA;
	if (kind == hipMemcpyDeviceToDeviceNoCU)
		return hipSuccess;
	return hip_fail(hipErrorInvalidMemcpyDirection, "%d is no direction",
			kind);
}

/* Return: whether @order is one of the three that there are. */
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
