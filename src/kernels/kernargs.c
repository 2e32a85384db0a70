#include "kernels/kernargs.h"

#include "kernels/parser.h"

#define AT(field) offsetof(struct kfdrt_co_grid_args, field)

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

/* Write the hidden arguments that follow the grid's, one by one. */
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
	for (uint32_t i = kernel->grid_arg_count; i < kernel->hidden_count;
	     i++) {
		const struct kfdrt_co_arg *arg =
			&kernel->args[kernel->arg_count + i];

		kfdrt_co_put(kernargs + arg->offset, &values[arg->kind],
			     arg->size);
	}
}

int kfdrt_co_write_kernargs(const struct kfdrt_co_kernel *kernel,
			    const struct kfdrt_co_launch *launch,
			    void *kernargs)
{
	if (!kfdrt_co_is_usual(kernel))
		write_hidden(kernel, launch, kernargs);
	return kfdrt_co_write_usual(kernel, launch, kernargs);
}
