/* Users' code objects, loaded on a device. */
#ifndef KFDRT_API_MODULE_H
#define KFDRT_API_MODULE_H

#include "api/device/device.h"
#include "kernels/code_object.h"

struct kfdrt_kernel {
	uint32_t generation;
	uint32_t scratch_bytes; /* of a work-item, its stack included */
	struct kfdrt_device *device;
	const struct kfdrt_co_kernel *code;
	uint64_t descriptor;
};

#endif
