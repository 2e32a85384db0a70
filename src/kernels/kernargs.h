/* Filling the kernargs of a user's kernel. */
#ifndef KFDRT_KERNELS_KERNARGS_H
#define KFDRT_KERNELS_KERNARGS_H

#include <errno.h>
#include <string.h>

#include "kernels/code_object.h"

/* How every compiler starts the hidden arguments, from version 5 on. Layout:
 * LLVM's AMDGPUUsage, "Code Object V5 Metadata". */
struct __attribute__((packed, may_alias)) kfdrt_co_grid_args {
	uint32_t groups[3];
	uint16_t group_size[3], remainder[3];
	uint64_t reserved[2], global_offset[3];
	uint16_t dimensions;
};

/* Nearly all arguments have one of these sizes, which need no call. */
static inline void kfdrt_co_put(char *to, const void *from, size_t size)
{
	if (__builtin_expect(size == 8, 1))
		memcpy(to, from, 8);
	else if (__builtin_expect(size == 4, 1))
		memcpy(to, from, 4);
	else if (size == 2)
		memcpy(to, from, 2);
	else
		memcpy(to, from, size);
}

static inline int kfdrt_co_write_explicit(const struct kfdrt_co_kernel *kernel,
					  const struct kfdrt_co_launch *launch,
					  char *kernargs)
{
	const struct kfdrt_co_arg *arg = kernel->args;
	const struct kfdrt_co_arg *end = arg + kernel->arg_count;
	void *const *value = launch->args;

	if (!kernel->explicit_size)
		return 0;
	if (!value) {
		if (!launch->packed ||
		    launch->packed_size < kernel->explicit_size)
			return -EINVAL;
		memcpy(kernargs, launch->packed, kernel->explicit_size);
		return 0;
	}
	for (; arg < end; arg++, value++) {
		if (!*value)
			return -EINVAL;
		kfdrt_co_put(kernargs + arg->offset, *value, arg->size);
	}
	return 0;
}

static inline __attribute__((always_inline)) void
kfdrt_co_write_grid(const struct kfdrt_co_launch *launch,
		    struct kfdrt_co_grid_args *grid)
{
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		grid->groups[i] = launch->groups[i];
		grid->group_size[i] = launch->group_size[i];
		grid->remainder[i] = launch->remainder[i];
		grid->global_offset[i] = 0;
	}
	grid->dimensions = launch->dimensions;
}

/* Whether kfdrt_co_write_usual() writes all of a kernel's arguments. */
static inline bool kfdrt_co_is_usual(const struct kfdrt_co_kernel *kernel)
{
	return kernel->hidden_count == kernel->grid_arg_count;
}

/* The part of kfdrt_co_write_kernargs() that writes the explicit arguments and
 * the grid's. It is inline so that @launch can stay in registers. */
static inline __attribute__((always_inline)) int
kfdrt_co_write_usual(const struct kfdrt_co_kernel *kernel,
		     const struct kfdrt_co_launch *launch, char *kernargs)
{
	if (kernel->grid_arg_count)
		kfdrt_co_write_grid(
			launch,
			(void *)(kernargs +
				 kernel->args[kernel->arg_count].offset));
	return kfdrt_co_write_explicit(kernel, launch, kernargs);
}

#endif
