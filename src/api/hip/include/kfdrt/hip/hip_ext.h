/*
 * <hip/hip_ext.h>, for sources that were written for ROCm. It adds the form of
 * hipExtLaunchKernel() that takes a kernel's arguments as a function call does.
 */
#ifndef KFDRT_HIP_EXT_H
#define KFDRT_HIP_EXT_H

#include "hip_runtime.h"

#ifdef __cplusplus

/* The events, which may be null, record when the kernel starts and stops. */
template <class... Parameters, class... Arguments>
inline void hipExtLaunchKernelGGL(void (*kernel)(Parameters...), dim3 grid,
				  dim3 block, uint32_t shared_bytes,
				  hipStream_t stream, hipEvent_t start,
				  hipEvent_t stop, uint32_t flags,
				  Arguments... arguments)
{
	/* This call converts each argument to the type of its parameter. */
	[&](Parameters... values) {
		void *addresses[] = { (void *)&values..., nullptr };

		hipExtLaunchKernel((const void *)kernel, grid, block, addresses,
				   shared_bytes, stream, start, stop, flags);
	}(arguments...);
}

#endif

#endif
