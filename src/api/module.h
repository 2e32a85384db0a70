/* Users' code objects, loaded on a device. */
#ifndef KFDRT_API_MODULE_H
#define KFDRT_API_MODULE_H

#include "api/device/device.h"
#include "api/kfdrt.h"
#include "base/options.h"
#include "kernels/code_object.h"
#include "queues/scratch.h"

struct kfdrt_kernel {
	uint32_t generation;
	struct kfdrt_device *device;
	const struct kfdrt_co *object;
	const struct kfdrt_co_kernel *code;
	uint64_t descriptor;
};

/* Return the scratch bytes of one work-item. If the kernel's stack has no fixed
 * size, that includes the option stack_bytes. */
static inline uint32_t kfdrt_kernel_scratch(const struct kfdrt_kernel *kernel)
{
	uint64_t fixed = kernel->code->private_size;

	if (likely(!kernel->code->dynamic_stack))
		return fixed;
	return max_u64(fixed, min_u64(fixed + kfdrt_option(OPTION_STACK_BYTES),
				      KFDRT_SCRATCH_MAX_LANE_BYTES));
}

#endif
