/* Priorities, CU masks, additions to values, and the links between GPUs. */
#ifndef KFDRT_STREAMS_H
#define KFDRT_STREAMS_H

#include "kfdrt.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Devices ---- */

#define KFDRT_DEVICE_COOPERATIVE 0x40 /* it takes cooperative launches */

/**
 * Return the error that has stopped @device for good, with its cause, or 0. It
 * makes no system call, and so knows only what some wait has noticed.
 */
int kfdrt_device_fault(kfdrt_device *device);

#define KFDRT_LINK_XGMI 0x1 /* otherwise PCIe */
#define KFDRT_LINK_ATOMICS 0x2

struct kfdrt_link_info {
	uint32_t flags;
	/* KFD's measure of distance: 15 for a hop of xGMI, 20 for one of PCIe.
	 */
	uint32_t weight;
};

/**
 * Describe the link from GPU @index to GPU @peer, without opening either.
 * -ENOENT: there is none.
 */
int kfdrt_link_info(int index, int peer, struct kfdrt_link_info *info,
		    size_t info_size);

/* ---- Streams ---- */

/* Which queue's workgroups start first when several have some waiting. Not for
 * the DEFAULT stream. */
#define KFDRT_STREAM_HIGH_PRIORITY 0x400
#define KFDRT_STREAM_LOW_PRIORITY 0x800

/* How many different CU masks one GPU's streams may have at once. */
#define KFDRT_MAX_CU_MASKS 128

/**
 * As kfdrt_stream_create(), for a stream whose kernels and shader copies run
 * only on some compute units. Bit i of the @words words at @cu_mask allows unit
 * i / xccs of XCC i % xccs. The mask is copied, and bits past the last unit are
 * ignored. -EINVAL: it allows no unit. -ENOSPC: the GPU has KFDRT_MAX_CU_MASKS
 * other masks in use.
 */
int kfdrt_stream_create_masked(kfdrt_device *device, uint32_t flags,
			       const uint32_t *cu_mask, size_t words,
			       kfdrt_stream **stream);

/**
 * Change how later waits for @stream wait. @flags is KFDRT_STREAM_SPIN,
 * KFDRT_STREAM_SLEEP, or 0 for the default; anything else gets -EINVAL.
 */
int kfdrt_stream_set_wait(kfdrt_stream *stream, uint32_t flags);

/* The flag of a KFDRT_WORK_WRITE_VALUE that is kfdrt_stream_add_value(). */
#define KFDRT_VALUE_ADD 0x1

/**
 * As kfdrt_stream_write_value(), but add @value to the word, atomically with
 * respect to other GPUs and the CPU. The sum wraps, so a negative subtracts.
 * -ENOTSUP: it is in host memory, and the GPU lacks KFDRT_DEVICE_HOST_ATOMICS.
 */
int kfdrt_stream_add_value(kfdrt_stream *stream, void *address, size_t width,
			   uint64_t value);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
