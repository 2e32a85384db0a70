/*
 * A device's cache and bank settings. gfx942 has a fixed L1 cache and LDS, so a
 * preference is checked and has no effect, as in AMD's HIP.
 */
#include "hip/stream/stream.h"

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config)
{
	if (!config)
		return hip_fail_null(config);
	*config = hipFuncCachePreferNone;
	return hipInit(0);
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config)
{
	if (!config)
		return hip_fail_null(config);
	*config = hipSharedMemBankSizeFourByte;
	return hipInit(0);
}

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config)
{
	hipError_t error = hip_check_cache_config(config);

	if (!error)
		error = hip_capture_forbid("a cache setting");
	return error ? error : hipInit(0);
}

hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config)
{
	if ((unsigned int)config > hipSharedMemBankSizeEightByte)
		return hip_invalid("%d is no bank size", config);

	hipError_t error = hip_capture_forbid("a bank setting");

	return error ? error : hipInit(0);
}
