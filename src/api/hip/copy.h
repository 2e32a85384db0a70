/* What the copy calls share. */
#ifndef KFDRT_HIP_COPY_H
#define KFDRT_HIP_COPY_H

#include "error.h"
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

/* Check @starts, which gives the first of @count entries in each of its runs.
 */
hipError_t hip_check_runs(const size_t *starts, size_t runs, size_t count);

/* One past the last entry of run number @run. */
static inline size_t hip_run_end(const size_t *starts, size_t runs,
				 size_t count, size_t run)
{
	return run + 1 < runs ? starts[run + 1] : count;
}

#endif
