/* Arrays, which here are packed boxes of device memory. */
#ifndef KFDRT_HIP_ARRAY_H
#define KFDRT_HIP_ARRAY_H

#include <kfdrt/hip.h>

struct hip_array {
	char *memory;
	size_t element; /* bytes */
	hipExtent size; /* in elements; an unused dimension is 1 */
	hipExtent extent; /* as the program gave it */
	hipChannelFormatDesc format;
	unsigned int flags;
};

/* Fail with @unknown if there is no such array: HIP's calls differ in that. */
hipError_t hip_array_find(hipArray_const_t handle, hipError_t unknown,
			  const struct hip_array **array);
hipError_t hip_arrays_reset(int device);

#endif
