/* Limits on kernels. Each is an option, and so holds for every device. */
#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/device/device.h"

#include <stdio.h>
#include <stdlib.h>

#define STACK_STEP 16
/* A queue's scratch descriptor has 32 bits for one XCC's bytes. */
#define XCC_SCRATCH_BYTES ((size_t)4 << 30)

static const char *option_of(hipLimit_t limit)
{
	return limit == hipLimitStackSize	    ? "stack_bytes"
	       : limit == hipLimitMallocHeapSize    ? "heap_bytes"
	       : limit == hipExtLimitScratchCurrent ? "scratch_bytes"
						    : NULL;
}

static hipError_t refuse(hipLimit_t limit)
{
	if ((int)limit >= hipLimitRange)
		return hip_invalid("there is no limit %d", limit);
	return hip_fail(hipErrorUnsupportedLimit, "limit %d is not supported",
			limit);
}

hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit)
{
	struct kfdrt_device_info info;
	char text[32];
	hipError_t error = value ? hip_device_describe(hip_thread.device, &info)
				 : hip_fail_null(value);

	if (error)
		return error;
	if (limit == hipExtLimitScratchMin)
		*value = 0;
	else if (limit == hipExtLimitScratchMax)
		*value = info.xccs * XCC_SCRATCH_BYTES;
	else if (!option_of(limit))
		return refuse(limit);
	else if (!(error = hip_result(kfdrt_get_option(option_of(limit), text,
						       sizeof(text)))))
		*value = strtoull(text, NULL, 10);
	return error;
}

hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value)
{
	struct kfdrt_device_info info;
	char text[32];
	hipError_t error =
		option_of(limit) ? hip_device_describe(hip_thread.device, &info)
				 : refuse(limit);

	if (error)
		return error;
	if (limit == hipExtLimitScratchCurrent
		    ? value > info.xccs * XCC_SCRATCH_BYTES
		    : value >= info.memory_bytes)
		return hip_invalid("%zu bytes are more than the device has",
				   value);
	if (limit == hipLimitStackSize)
		value = value ? (value + STACK_STEP - 1) & -STACK_STEP
			      : STACK_STEP;
	snprintf(text, sizeof(text), "%zu", value);
	return hip_result(kfdrt_set_option(option_of(limit), text));
}
