/*
 * Single copies and fills. Each call is translated to a transfer, and one
 * function then orders it, queues it and waits for it.
 */
#ifndef KFDRT_HIP_TRANSFER_H
#define KFDRT_HIP_TRANSFER_H

#include "hip/stream/stream.h"

/*
 * A blocking call is implemented as its Async form, with one of these handles
 * for the null stream or the per-thread stream. No real handle is this small.
 */
#define HIP_BLOCKING_NULL ((hipStream_t)0xffffe)
#define HIP_BLOCKING_PER_THREAD ((hipStream_t)0xfffff)

static inline bool hip_is_blocking(hipStream_t handle)
{
	return handle == HIP_BLOCKING_NULL || handle == HIP_BLOCKING_PER_THREAD;
}

/* When HIP's blocking call returns before its work is done. */
enum hip_early_return {
	HIP_EARLY_NEVER,
	HIP_EARLY_ALWAYS,
	HIP_EARLY_BETWEEN_DEVICES, /* both ends are device memory */
	/* Both are the same device's, and not both are set to SYNC_MEMOPS. */
	HIP_EARLY_WITHIN_DEVICE,
	/* The destination is the start of coarse-grained device memory. */
	HIP_EARLY_AT_START,
};

struct hip_transfer {
	/*
	 * The width is 0 if there is nothing to do, and the pitches are 0 in a
	 * linear call.
	 */
	struct kfdrt_box box;
	uint32_t flags; /* of the native call */
	uint32_t pattern, pattern_size; /* of a fill; the size is 0 in a copy */
	enum hip_early_return early;
};

/* Run or capture a transfer. @handle may be one of the blocking ones. */
hipError_t hip_transfer_submit(const struct hip_transfer *transfer,
			       hipStream_t handle);

/* Run a transfer as a blocking call does, but on any stream. */
hipError_t hip_transfer_block(const struct hip_transfer *transfer,
			      hipStream_t handle);

/* Do what hipMemcpyFromArray() does, on the stream @handle. */
hipError_t hip_copy_from_array(void *dst, hipArray_const_t src, size_t x,
			       size_t y, size_t size, hipMemcpyKind kind,
			       hipStream_t handle);

#endif
