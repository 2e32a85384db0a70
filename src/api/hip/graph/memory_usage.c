/* The calls that report and trim the memory that a device's graphs use. */
#include "hip/common/error.h"
#include "hip/dag/memory.h"

hipError_t hipDeviceGraphMemTrim(int index)
{
	hipError_t error = hip_device_check(index);

	return error ? error : hip_graph_memory_trim(index);
}

static hipError_t check_attribute(int index, hipGraphMemAttributeType attribute,
				  const void *value)
{
	hipError_t error = hip_device_check(index);

	if (error)
		return error;
	if ((unsigned int)attribute > hipGraphMemAttrReservedMemHigh)
		return hip_invalid("%d is no attribute of graph memory",
				   attribute);
	return value ? hipSuccess : hip_fail_null(value);
}

hipError_t hipDeviceGetGraphMemAttribute(int index,
					 hipGraphMemAttributeType attribute,
					 void *value)
{
	hipError_t error = check_attribute(index, attribute, value);

	if (!error)
		*(uint64_t *)value = hip_graph_memory_usage(index, attribute);
	return error;
}

hipError_t hipDeviceSetGraphMemAttribute(int index,
					 hipGraphMemAttributeType attribute,
					 void *value)
{
	hipError_t error = check_attribute(index, attribute, value);

	if (error)
		return error;
	if ((attribute != hipGraphMemAttrUsedMemHigh &&
	     attribute != hipGraphMemAttrReservedMemHigh) ||
	    *(const uint64_t *)value)
		return hip_invalid(
			"only a high mark can be set, and only to 0");
	hip_graph_memory_clear_peak(index, attribute);
	return hipSuccess;
}
