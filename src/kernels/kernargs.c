/* Filling the kernargs of a user's kernel. */
#include <errno.h>
#include <string.h>

#include "kernels/parser.h"

/* Nearly all arguments have one of these sizes, which need no call. */
static inline void put(char *to, const void *from, size_t size)
{
	if (size == 8)
		memcpy(to, from, 8);
	else if (size == 4)
		memcpy(to, from, 4);
	else if (size == 2)
		memcpy(to, from, 2);
	else
		memcpy(to, from, size);
}

static int write_explicit(const struct kfdrt_co_kernel *kernel,
			  const struct kfdrt_co_launch *launch, char *kernargs)
{
	if (!kernel->explicit_size)
		return 0;
	if (!launch->args) {
		if (!launch->packed ||
		    launch->packed_size < kernel->explicit_size)
			return -EINVAL;
		memcpy(kernargs, launch->packed, kernel->explicit_size);
		return 0;
	}
	for (uint32_t i = 0; i < kernel->arg_count; i++) {
		const struct kfdrt_co_arg *arg = &kernel->args[i];

		if (!launch->args[i])
			return -EINVAL;
		put(kernargs + arg->offset, launch->args[i], arg->size);
	}
	return 0;
}

static void write_hidden(const struct kfdrt_co_kernel *kernel,
			 const struct kfdrt_co_launch *launch, char *kernargs)
{
	uint64_t values[KFDRT_ARG_KINDS] = {
		[KFDRT_ARG_DIMENSIONS] = launch->dimensions,
		[KFDRT_ARG_DYNAMIC_LDS] = launch->dynamic_lds,
		[KFDRT_ARG_LDS_APERTURE] = launch->lds_aperture >> 32,
		[KFDRT_ARG_SCRATCH_APERTURE] = launch->scratch_aperture >> 32,
		[KFDRT_ARG_QUEUE] = launch->queue,
		[KFDRT_ARG_HOSTCALL] = launch->hostcall,
		[KFDRT_ARG_PRINTF] = launch->printf_buffer,
		[KFDRT_ARG_HEAP] = launch->heap,
		[KFDRT_ARG_GRID_SYNC] = launch->grid_sync,
	};

	for (int axis = 0; axis < 3; axis++) {
		values[KFDRT_ARG_GROUPS + axis] = launch->groups[axis];
		values[KFDRT_ARG_GROUP_SIZE + axis] = launch->group_size[axis];
		values[KFDRT_ARG_REMAINDER + axis] = launch->remainder[axis];
	}
	for (uint32_t i = 0; i < kernel->hidden_count; i++) {
		const struct kfdrt_co_arg *arg =
			&kernel->args[kernel->arg_count + i];

		put(kernargs + arg->offset, &values[arg->kind], arg->size);
	}
}

int kfdrt_co_write_kernargs(const struct kfdrt_co_kernel *kernel,
			    const struct kfdrt_co_launch *launch,
			    void *kernargs)
{
	int error = write_explicit(kernel, launch, kernargs);

	if (!error && kernel->hidden_count)
		write_hidden(kernel, launch, kernargs);
	return error;
}
