/* Filling the kernargs of a user's kernel. */
#include <assert.h>
#include <errno.h>
#include <string.h>

#include "kernels/parser.h"

/* How every compiler starts the hidden arguments, from version 5 on. Layout:
 * LLVM's AMDGPUUsage, "Code Object V5 Metadata". */
struct grid_args {
	uint32_t groups[3];
	uint16_t group_size[3], remainder[3];
	uint64_t reserved[2], global_offset[3];
	uint16_t dimensions;
};

#define AT(field) offsetof(struct grid_args, field)
#define SHAPE_BYTES AT(reserved)

static_assert(offsetof(struct kfdrt_co_launch, remainder) == AT(remainder) &&
		      offsetof(struct kfdrt_co_launch, dimensions) ==
			      SHAPE_BYTES,
	      "a launch starts as these arguments do");

void kfdrt_co_find_grid_args(struct kfdrt_co_kernel *kernel)
{
	static const struct {
		uint8_t offset, size, kind, count;
	} runs[] = {
		{ AT(groups), 4, KFDRT_ARG_GROUPS, 3 },
		{ AT(group_size), 2, KFDRT_ARG_GROUP_SIZE, 3 },
		{ AT(remainder), 2, KFDRT_ARG_REMAINDER, 3 },
		{ AT(global_offset), 8, KFDRT_ARG_ZERO, 3 },
		{ AT(dimensions), 2, KFDRT_ARG_DIMENSIONS, 1 },
	};
	const struct kfdrt_co_arg *hidden = kernel->args + kernel->arg_count;
	uint32_t found = 0;

	for (size_t r = 0; r < sizeof(runs) / sizeof(*runs); r++)
		for (uint32_t i = 0; i < runs[r].count; i++, found++) {
			uint32_t kind = runs[r].kind;

			if (found == kernel->hidden_count ||
			    hidden[found].kind != (kind == KFDRT_ARG_ZERO
							   ? kind
							   : kind + i) ||
			    hidden[found].size != runs[r].size ||
			    hidden[found].offset != hidden->offset +
							    runs[r].offset +
							    i * runs[r].size)
				return;
		}
	kernel->grid_arg_count = found;
}

/* Nearly all arguments have one of these sizes, which need no call. */
static inline void put(char *to, const void *from, size_t size)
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

static int write_explicit(const struct kfdrt_co_kernel *kernel,
			  const struct kfdrt_co_launch *launch, char *kernargs)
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
		put(kernargs + arg->offset, *value, arg->size);
	}
	return 0;
}

static void write_grid(const struct kfdrt_co_launch *launch, char *grid)
{
	memcpy(grid, launch, SHAPE_BYTES);
	memset(grid + AT(global_offset), 0, AT(dimensions) - AT(global_offset));
	memcpy(grid + AT(dimensions), &launch->dimensions,
	       sizeof(launch->dimensions));
}

/* One by one, the hidden arguments that write_grid() has not written. */
static __attribute__((noinline)) void
write_hidden(const struct kfdrt_co_kernel *kernel,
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
	for (uint32_t i = kernel->grid_arg_count; i < kernel->hidden_count;
	     i++) {
		const struct kfdrt_co_arg *arg =
			&kernel->args[kernel->arg_count + i];

		put(kernargs + arg->offset, &values[arg->kind], arg->size);
	}
}

int kfdrt_co_write_kernargs(const struct kfdrt_co_kernel *kernel,
			    const struct kfdrt_co_launch *launch,
			    void *kernargs)
{
	if (write_explicit(kernel, launch, kernargs))
		return -EINVAL;
	if (kernel->grid_arg_count)
		write_grid(launch,
			   (char *)kernargs +
				   kernel->args[kernel->arg_count].offset);
	if (kernel->hidden_count > kernel->grid_arg_count)
		write_hidden(kernel, launch, kernargs);
	return 0;
}
