/* What a program can ask about a kernel. */
#ifndef KFDRT_HIP_ATTRIBUTE_H
#define KFDRT_HIP_ATTRIBUTE_H

#include "hip/module/function.h"

/* gfx942 hands out LDS in steps of this many bytes. */
#define HIP_LDS_STEP 512

/* The record of a host stub's kernel on the current device, or of a handle. */
hipError_t hip_function_of_stub(const void *stub,
				struct hip_function **function);

#endif
