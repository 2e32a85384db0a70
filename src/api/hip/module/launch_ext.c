/* Launches with events, attributes or a cooperative grid. */
#include "hip/module/launch.h"

_Static_assert(sizeof(hipLaunchAttribute) == 72, "HIP's layout");
_Static_assert(sizeof(hipLaunchConfig_t) == 56, "HIP's layout");
_Static_assert(sizeof(HIP_LAUNCH_CONFIG) == 56, "HIP's layout");

/*
 * The only flag lets the kernel run out of order. Running it in order is also
 * correct, so the flag is ignored.
 */
hipError_t hipExtLaunchKernel(const void *stub, dim3 grid, dim3 block,
			      void **arguments, size_t shared_bytes,
			      hipStream_t handle, hipEvent_t start,
			      hipEvent_t stop, int flags)
{
	(void)flags;
	return hip_launch(&(struct hip_launch){
		.function = stub,
		.grid = grid,
		.block = block,
		.shared_bytes = shared_bytes,
		.arguments = arguments,
		.handle = handle,
		.start = start,
		.stop = stop,
		.bad_shape = hipErrorInvalidConfiguration,
		.bad_stream = hipErrorInvalidValue,
	});
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t threads_x,
				    uint32_t threads_y, uint32_t threads_z,
				    uint32_t block_x, uint32_t block_y,
				    uint32_t block_z, size_t shared_bytes,
				    hipStream_t handle, void **arguments,
				    void **extra, hipEvent_t start,
				    hipEvent_t stop, uint32_t flags)
{
	(void)flags;
	return hip_launch(&(struct hip_launch){
		.function = function,
		.is_handle = true,
		.grid = { threads_x, threads_y, threads_z },
		.block = { block_x, block_y, block_z },
		.shared_bytes = shared_bytes,
		.arguments = arguments,
		.extra = extra,
		.handle = handle,
		.flags = KFDRT_LAUNCH_ITEMS,
		.start = start,
		.stop = stop,
		.bad_shape = hipErrorInvalidConfiguration,
		.bad_stream = hipErrorContextIsDestroyed,
	});
}

hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t threads_x,
				    uint32_t threads_y, uint32_t threads_z,
				    uint32_t block_x, uint32_t block_y,
				    uint32_t block_z, size_t shared_bytes,
				    hipStream_t handle, void **arguments,
				    void **extra, hipEvent_t start,
				    hipEvent_t stop)
{
	return hipExtModuleLaunchKernel(function, threads_x, threads_y,
					threads_z, block_x, block_y, block_z,
					shared_bytes, handle, arguments, extra,
					start, stop, 0);
}

/* HIP's headers have declared those two with C++ linkage too. */
#define ALSO_NAMED(function, name)                               \
	extern __typeof__(function) function##_cpp __asm__(name) \
		__attribute__((alias(#function), visibility("default")))

// clang-format off
ALSO_NAMED(hipExtModuleLaunchKernel, "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j");
ALSO_NAMED(hipHccModuleLaunchKernel, "_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_");
// clang-format on

hipError_t hipLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block,
				      void **arguments,
				      unsigned int shared_bytes,
				      hipStream_t handle)
{
	int room;

	/* This call alone counts too much shared memory as too large a grid. */
	if (shared_bytes &&
	    !hipDeviceGetAttribute(&room,
				   hipDeviceAttributeMaxSharedMemoryPerBlock,
				   hip_thread.device) &&
	    shared_bytes > (unsigned int)room)
		return hip_fail(hipErrorCooperativeLaunchTooLarge,
				"a block has %d bytes of shared memory, not %u",
				room, shared_bytes);
	return hip_launch(&(struct hip_launch){
		.function = stub,
		.grid = grid,
		.block = block,
		.shared_bytes = shared_bytes,
		.arguments = arguments,
		.handle = handle,
		.flags = KFDRT_LAUNCH_COOPERATIVE,
		.bad_shape = hipErrorInvalidConfiguration,
		.bad_stream = hipErrorInvalidValue,
	});
}

hipError_t hipModuleLaunchCooperativeKernel(
	hipFunction_t function, unsigned int grid_x, unsigned int grid_y,
	unsigned int grid_z, unsigned int block_x, unsigned int block_y,
	unsigned int block_z, unsigned int shared_bytes, hipStream_t handle,
	void **arguments)
{
	return hip_launch(&(struct hip_launch){
		.function = function,
		.is_handle = true,
		.grid = { grid_x, grid_y, grid_z },
		.block = { block_x, block_y, block_z },
		.shared_bytes = shared_bytes,
		.arguments = arguments,
		.handle = handle,
		.flags = KFDRT_LAUNCH_COOPERATIVE,
		.bad_shape = hipErrorInvalidValue,
		.bad_stream = hipErrorContextIsDestroyed,
	});
}

static hipError_t apply(const hipLaunchAttribute *attribute,
			struct hip_launch *call)
{
	const hipLaunchAttributeValue *value = &attribute->val;

	switch (attribute->id) {
	case hipLaunchAttributeCooperative:
		if (value->cooperative)
			call->flags |= KFDRT_LAUNCH_COOPERATIVE;
		return hipSuccess;
	case hipLaunchAttributeClusterDimension:
		if (!value->clusterDim.x || !value->clusterDim.y ||
		    !value->clusterDim.z)
			return hip_fail(hipErrorInvalidConfiguration,
					"the cluster is empty");
		if ((value->clusterDim.x | value->clusterDim.y |
		     value->clusterDim.z) > 1)
			return hip_fail(hipErrorInvalidClusterSize,
					"gfx942 has no clusters of blocks");
		return hipSuccess;
	case hipLaunchAttributeExtDynDataPrefetch:
		return hip_fail(hipErrorNotSupported,
				"gfx942 cannot prefetch for a launch");
	default:
		return hip_invalid("a launch takes no attribute %d",
				   attribute->id);
	}
}

static hipError_t launch_with(struct hip_launch *call,
			      const hipLaunchAttribute *attributes,
			      unsigned int count)
{
	hipError_t error =
		count && !attributes ? hip_fail_null(attrs) : hipSuccess;

	for (unsigned int i = 0; i < count && !error; i++)
		error = apply(&attributes[i], call);
	call->bad_shape = hipErrorInvalidConfiguration;
	return error ? error : hip_launch(call);
}

hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *stub,
			      void **arguments)
{
	if (!stub)
		return hip_fail(hipErrorInvalidDeviceFunction,
				"the function is null");
	if (!config)
		return hip_fail(hipErrorInvalidConfiguration, "config is null");

	struct hip_launch call = {
		.function = stub,
		.grid = config->gridDim,
		.block = config->blockDim,
		.shared_bytes = config->dynamicSmemBytes,
		.arguments = arguments,
		.handle = config->stream,
		.bad_stream = hipErrorInvalidValue,
	};

	return launch_with(&call, config->attrs, config->numAttrs);
}

hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *config,
				hipFunction_t function, void **arguments,
				void **extra)
{
	if (!config)
		return hip_fail_null(config);

	struct hip_launch call = {
		.function = function,
		.is_handle = true,
		.grid = { config->gridDimX, config->gridDimY,
			  config->gridDimZ },
		.block = { config->blockDimX, config->blockDimY,
			   config->blockDimZ },
		.shared_bytes = config->sharedMemBytes,
		.arguments = arguments,
		.extra = extra,
		.handle = config->hStream,
		.bad_stream = hipErrorContextIsDestroyed,
	};

	return launch_with(&call, config->attrs, config->numAttrs);
}
