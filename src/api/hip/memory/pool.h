/* Memory pools, and which of them each device allocates from. */
#ifndef KFDRT_HIP_POOL_H
#define KFDRT_HIP_POOL_H

#include "hip/device/device.h"
#include "kfdrt.h"

struct hip_pool {
	kfdrt_mempool *native;
	struct hip_device *device;
	hipMemAllocationType type;
	hipMemAllocationHandleType handle_types;
	_Atomic uint8_t access[KFDRT_MAX_DEVICES]; /* hipMemAccessFlags */
};

/* Fail with hipErrorInvalidValue unless @handle is a live pool. */
hipError_t hip_pool_find(hipMemPool_t handle, struct hip_pool **pool);

/* The pool that hipMallocAsync() takes @device's memory from. */
hipError_t hip_pool_current(struct hip_device *device, struct hip_pool **pool);

/* Destroy @device's pools. What was allocated from them stays until freed. */
void hip_pools_reset(int device);

#endif
