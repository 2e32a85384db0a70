/* The ioctls' lines in --trace. */
#ifndef KFDSIM_KERNEL_TRACE_H
#define KFDSIM_KERNEL_TRACE_H

#include <stddef.h>

/* How much of the arguments is kept from before the call. */
#define TRACE_ARGUMENTS 128

void trace_ioctl(unsigned call, const void *before, const void *after,
		 size_t size, int error);

#endif
