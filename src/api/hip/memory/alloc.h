/* The allocation that hipMallocManaged() and managed variables share. */
#ifndef KFDRT_HIP_ALLOC_H
#define KFDRT_HIP_ALLOC_H

#include "kfdrt.h"

/* As kfdrt_alloc_managed(). Where the kernel has no SVM, coherent pinned memory
 * stands in, as it does in AMD's HIP. */
int hip_alloc_managed(kfdrt_device *device, size_t size, uint32_t flags,
		      void **pointer);

#endif
