/* What the many ways to launch a kernel share. */
#ifndef KFDRT_HIP_LAUNCH_H
#define KFDRT_HIP_LAUNCH_H

#include "hip/stream/stream.h"
#include "kfdrt.h"

#define HIP_MAX_BLOCK 1024

struct hip_launch {
	const void *function; /* a host stub or a hipFunction_t */
	bool is_handle; /* it is known to be the latter */
	dim3 grid, block;
	size_t shared_bytes;
	void **arguments, **extra;
	hipStream_t handle;
	uint32_t flags; /* KFDRT_LAUNCH_* */
	hipEvent_t start, stop; /* or null */
	/*
	 * The errors for a bad grid or block, and for a bad stream, differ
	 * among HIP's calls. A @bad_stream of 0 keeps the usual error.
	 */
	hipError_t bad_shape, bad_stream;
};

/* Check @call, and give what libkfdrt needs to launch it on @stream. */
hipError_t hip_launch_translate(const struct hip_launch *call,
				struct hip_stream *stream,
				struct kfdrt_grid *grid);

/* What HIP returns for libkfdrt's @result of launching @grid. */
hipError_t hip_launch_result(int result, const struct hip_stream *stream,
			     const struct kfdrt_grid *grid);

hipError_t hip_launch(const struct hip_launch *call);

/*
 * Launch as a graph's kernel node does. @function is a host stub or a
 * hipFunction_t.
 */
hipError_t hip_launch_any(const void *function, dim3 grid, dim3 block,
			  size_t shared_bytes, void **arguments, void **extra,
			  uint32_t flags, hipStream_t handle);

#endif
