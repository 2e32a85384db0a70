#include "hip/module/attribute.h"

#include "hip/common/error.h"
#include "hip/module/registry.h"

#define GFX942_VERSION 94

hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *stub)
{
	const kfdrt_kernel *kernel;
	struct hip_device *device;
	hipError_t error = function ? hip_device_current(&device)
				    : hip_fail_null(function);

	if (!error)
		error = hip_registry_kernel(device, stub, &kernel);
	return error ? error : hip_function_add(kernel, function);
}

hipError_t hip_function_of_stub(const void *stub,
				struct hip_function **function)
{
	hipFunction_t handle;
	hipError_t error = hipGetFuncBySymbol(&handle, stub);

	return error ? error
		     : hip_function_get(handle, hipErrorInvalidDeviceFunction,
					function);
}

/*
 * The scratch size is read each time, because it depends on the current stack
 * limit.
 */
static hipFuncAttributes describe(const struct hip_function *function)
{
	struct kfdrt_kernel_info info = function->info;

	(void)kfdrt_kernel_info(function->kernel, &info, sizeof(info));
	return (hipFuncAttributes){
		.binaryVersion = GFX942_VERSION,
		.ptxVersion = GFX942_VERSION,
		.localSizeBytes = info.scratch_bytes,
		.maxDynamicSharedSizeBytes = function->max_shared_bytes,
		.maxThreadsPerBlock = (int)info.max_group_size,
		.numRegs = (int)info.vgprs,
		.preferredShmemCarveout = function->carveout,
		.sharedSizeBytes = info.lds_bytes,
	};
}

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *stub)
{
	struct hip_function *function;
	hipError_t error = attributes ? hip_function_of_stub(stub, &function)
				      : hip_fail_null(attributes);

	if (!error)
		*attributes = describe(function);
	return error;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
			       hipFunction_t handle)
{
	struct hip_function *function;
	hipError_t error =
		value ? hip_function_get(handle, hipErrorInvalidHandle,
					 &function)
		      : hip_fail_null(value);

	if (error)
		return error;

	const hipFuncAttributes all = describe(function);
	/* In the order of hipFunction_attribute. */
	const int values[] = { all.maxThreadsPerBlock,
			       (int)all.sharedSizeBytes,
			       (int)all.constSizeBytes,
			       (int)all.localSizeBytes,
			       all.numRegs,
			       all.ptxVersion,
			       all.binaryVersion,
			       all.cacheModeCA,
			       all.maxDynamicSharedSizeBytes,
			       all.preferredShmemCarveout };

	if ((unsigned int)attribute >= sizeof(values) / sizeof(*values))
		return hip_invalid("a function has no attribute %d", attribute);
	/*
	 * This call alone returns the most that a launch can have, whatever the
	 * program has set.
	 */
	*value = attribute == HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
			 ? function->shared_room
			 : values[attribute];
	return hipSuccess;
}

hipError_t hipFuncSetAttribute(const void *stub, hipFuncAttribute attribute,
			       int value)
{
	struct hip_function *function;
	hipError_t error = hip_function_of_stub(stub, &function);

	if (error)
		return error;
	if ((unsigned int)attribute > hipFuncAttributeMax)
		return hip_invalid("a function has no attribute %d", attribute);
	if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize) {
		if (value < 0 || value > function->shared_room)
			return hip_invalid(
				"%s has room for 0 to %d bytes of dynamic shared memory, not %d",
				function->info.name, function->shared_room,
				value);
		function->max_shared_bytes = value;
	} else if (attribute == hipFuncAttributePreferredSharedMemoryCarveout) {
		if (value < -1 || value > 100)
			return hip_invalid("a carveout is -1 to 100, not %d",
					   value);
		function->carveout = value;
	}
	return hipSuccess;
}

/*
 * gfx942's LDS is separate from its L1 cache and has fixed banks, so these two
 * hints are checked and then ignored.
 */
hipError_t hipFuncSetCacheConfig(const void *stub, hipFuncCache_t config)
{
	static const uint8_t carveouts[] = { [hipFuncCachePreferShared] = 100,
					     [hipFuncCachePreferL1] = 1,
					     [hipFuncCachePreferEqual] = 50 };
	struct hip_function *function;
	hipError_t error = hip_function_of_stub(stub, &function);

	if (!error)
		error = hip_check_cache_config(config);
	if (!error)
		function->carveout = carveouts[config];
	return error;
}

hipError_t hipFuncSetSharedMemConfig(const void *stub,
				     hipSharedMemConfig config)
{
	struct hip_function *function;
	hipError_t error = hip_function_of_stub(stub, &function);

	if (!error && (unsigned int)config > hipSharedMemBankSizeEightByte)
		error = hip_invalid("bank size %d is unknown", config);
	return error;
}

const char *hipKernelNameRef(hipFunction_t handle)
{
	const struct hip_function *function = hip_function_find(handle);

	return function ? function->info.name : NULL;
}

hipError_t hipKernelGetAttribute(int *value, hipFunction_attribute attribute,
				 hipKernel_t kernel, hipDevice_t device)
{
	hipError_t error = hip_device_check(device);

	if (!error)
		error = hipFuncGetAttribute(value, attribute,
					    (hipFunction_t)kernel);
	if (!error &&
	    attribute == HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
		*value = hip_function_find(kernel)->max_shared_bytes &
			 -HIP_LDS_STEP;
	return error;
}

/* The two attributes that can be set have the same numbers in both calls. */
hipError_t hipKernelSetAttribute(hipFunction_attribute attribute, int value,
				 hipKernel_t kernel, hipDevice_t device)
{
	hipError_t error =
		kernel ? hip_device_check(device) : hip_fail_null(kernel);

	if (!error &&
	    attribute != HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
	    attribute != HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
		error = hip_invalid("attribute %d cannot be set", attribute);
	return error ? error
		     : hipFuncSetAttribute(kernel, (hipFuncAttribute)attribute,
					   value);
}
