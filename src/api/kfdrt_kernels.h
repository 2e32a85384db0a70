/* More about kernels: their arguments, occupancy and cooperative launches. */
#ifndef KFDRT_KERNELS_H
#define KFDRT_KERNELS_H

#include "kfdrt.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* All workgroups run at once, so that they can wait for each other. -EOVERFLOW:
 * there are more than kfdrt_kernel_occupancy() times the compute units. */
#define KFDRT_LAUNCH_COOPERATIVE 0x1
/* groups counts work-items. The last workgroup of a dimension may be partial,
 * unless the kernel was compiled for whole ones. */
#define KFDRT_LAUNCH_ITEMS 0x2

/** Give a module's kernel number @index, from 0, in the order of their names.
 * -ENOENT: there are no more. */
int kfdrt_module_kernel_at(kfdrt_module *module, size_t index,
			   kfdrt_kernel **kernel);

/**
 * Say where argument number @index, from 0, lies among a kernel's packed
 * arguments. Either output may be NULL. -ENOENT: there are no more.
 */
int kfdrt_kernel_argument(const kfdrt_kernel *kernel, size_t index,
			  size_t *offset, size_t *size);

/**
 * Say how many workgroups of @group_size work-items one compute unit holds at
 * once, if each has @lds_bytes beyond what the kernel declares. It may be 0.
 */
int kfdrt_kernel_occupancy(const kfdrt_kernel *kernel, uint32_t group_size,
			   size_t lds_bytes, uint32_t *groups);

/* The arguments of one kfdrt_launch(). */
struct kfdrt_grid {
	kfdrt_stream *stream;
	const kfdrt_kernel *kernel;
	struct kfdrt_launch launch;
};

/**
 * Launch @count grids, each on a different GPU. If one is cooperative, all have
 * to be, and their kernels can then wait for each other too. All are checked
 * before any is queued. -ENOTSUP: a stream is capturing.
 */
int kfdrt_launch_grids(const struct kfdrt_grid *parts, size_t count);

/**
 * Free all that @device's kernels have got from malloc or new. The caller sees
 * to it that none of them is running.
 */
int kfdrt_kernel_heap_reset(kfdrt_device *device);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
