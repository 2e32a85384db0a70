/* Launching a user's kernel. */
#include "api/cmdbuf/dispatch.h"
#include "api/module.h"
#include "api/work.h"
#include "queues/aql.h"
#include "queues/scratch.h"

#include <inttypes.h>

#define MAX_GROUP_SIZE 1024
/* As in HIP 6: work-items in x, and workgroups in y and z. */
#define MAX_GRID_X UINT32_MAX
#define MAX_GROUPS_YZ 65536

static int check_shape(const struct kfdrt_co_kernel *code,
		       const struct kfdrt_launch *launch,
		       struct kfdrt_co_launch *shape)
{
	uint64_t limit = min_u64(code->max_workgroup, MAX_GROUP_SIZE);
	uint64_t items = 1;

	shape->dimensions = 1;
	for (int i = 0; i < 3; i++) {
		uint64_t groups = max_u64(launch->groups[i], 1);
		uint64_t size = max_u64(launch->group_size[i], 1);

		items *= size;
		if (items > limit)
			return kfdrt_fail(
				-EINVAL,
				"%s takes workgroups of at most %" PRIu64
				" work-items",
				code->name, limit);
		if (code->required_workgroup[i] &&
		    code->required_workgroup[i] != size)
			return kfdrt_fail(
				-EINVAL,
				"%s needs a workgroup of %u in dimension %d, not %" PRIu64,
				code->name, code->required_workgroup[i], i,
				size);
		if (i ? groups > MAX_GROUPS_YZ : groups * size > MAX_GRID_X)
			return kfdrt_fail(
				-E2BIG,
				"a grid has at most %u work-items in x, and %u workgroups in y and z",
				MAX_GRID_X, MAX_GROUPS_YZ);
		shape->groups[i] = groups;
		shape->group_size[i] = size;
		if (groups * size > 1)
			shape->dimensions = i + 1;
	}
	return 0;
}

static int check_launch(const struct kfdrt_kernel *kernel,
			const struct kfdrt_launch *launch,
			struct kfdrt_co_launch *shape)
{
	const struct kfdrt_co_kernel *code = kernel->code;
	const struct kfdrt_gpu *gpu = kernel->device->gpu;
	uint64_t lds_bytes = (uint64_t)code->lds_size + launch->lds_bytes;

	if (launch->reserved[0] | launch->reserved[1] | launch->reserved[2])
		return kfdrt_fail(-EINVAL, "a reserved field is not 0");
	if (!launch->groups[0] || !launch->group_size[0])
		return kfdrt_fail(-EINVAL, "the grid is empty");
	if (lds_bytes > gpu->lds_bytes)
		return kfdrt_fail(-EINVAL,
				  "%s would need %" PRIu64
				  " bytes of LDS, and there are %u",
				  code->name, lds_bytes, gpu->lds_bytes);
	if (kernel->scratch_bytes > KFDRT_SCRATCH_MAX_LANE_BYTES)
		return kfdrt_fail(
			-E2BIG,
			"%s needs %u bytes of scratch a work-item; the most is %u",
			code->name, kernel->scratch_bytes,
			KFDRT_SCRATCH_MAX_LANE_BYTES);
	*shape = (struct kfdrt_co_launch){
		.dynamic_lds = launch->lds_bytes,
		.lds_aperture = gpu->lds_aperture,
		.scratch_aperture = gpu->scratch_aperture,
		.args = launch->arguments,
		.packed = launch->packed,
		.packed_size = launch->packed ? launch->packed_size : 0,
	};
	return kfdrt_check_flags(launch->flags, 0)
		       ? -EINVAL
		       : check_shape(code, launch, shape);
}

static int add_launch(struct kfdrt_cmdbuf *cmdbuf,
		      const struct kfdrt_kernel *kernel,
		      const struct kfdrt_co_launch *shape)
{
	const struct kfdrt_co_kernel *code = kernel->code;
	struct kfdrt_label label = { .what = "kernel",
				     .entries = 1,
				     .packets = 1 };
	struct kfdrt_command *command;
	const struct kfdrt_region *image;
	struct aql_dispatch *packet;
	void *kernargs;

	if (kernel->device != cmdbuf->target.device)
		return kfdrt_fail(
			-EINVAL,
			"%s is loaded on GPU %d, and the stream is on GPU %d",
			code->name, kernel->device->gpu->index,
			cmdbuf->target.device->gpu->index);
	kernargs = kfdrt_cmdbuf_kernargs(
		cmdbuf, cmdbuf->target.device, code->kernarg_size,
		min_u64(code->kernarg_align, KFDRT_PAGE));
	command =
		kernargs
			? kfdrt_cmdbuf_add(cmdbuf, KFDRT_ENGINE_SHADER,
					   cmdbuf->target.device, label,
					   COMMAND_BLOCKING | COMMAND_UNTRACKED)
			: NULL;
	if (!command)
		return -ENOMEM;
	if (kfdrt_co_write_kernargs(code, shape, kernargs))
		return kfdrt_fail(
			-EINVAL,
			"%s takes %u arguments of %u bytes in all, and some are missing",
			code->name, code->arg_count, code->explicit_size);

	packet = &command->packet.dispatch;
	*packet = (struct aql_dispatch){
		.header = kfdrt_aql_header(AQL_DISPATCH, AQL_SCOPE_SYSTEM,
					   AQL_SCOPE_SYSTEM),
		.dimensions = shape->dimensions,
		.scratch_bytes = kernel->scratch_bytes,
		.lds_bytes = code->lds_size + shape->dynamic_lds,
		.descriptor = kernel->descriptor,
		.kernargs = (uintptr_t)kernargs,
	};
	for (int i = 0; i < 3; i++) {
		packet->group_size[i] = shape->group_size[i];
		packet->grid[i] = shape->groups[i] * shape->group_size[i];
	}
	command->scratch_bytes = kernel->scratch_bytes;
	/* An unload waits for all pending kernels, but a graph has to hear of
	 * it. */
	return unlikely(kfdrt_cmdbuf_is_graph(cmdbuf))
		       ? kfdrt_region_use(&cmdbuf->user, kernel->descriptor,
					  &image)
		       : 0;
}

int kfdrt_record_launch(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	const struct kfdrt_work *work = arguments;
	const struct kfdrt_kernel *kernel = work->kernel.kernel;
	int error = kfdrt_check_handle(kernel, "kernel");
	struct kfdrt_co_launch shape;

	if (!error)
		error = work->kernel.launch
				? check_launch(kernel, work->kernel.launch,
					       &shape)
				: kfdrt_fail_null("launch");
	return error ? error : add_launch(cmdbuf, kernel, &shape);
}

int kfdrt_launch(kfdrt_stream *stream, const kfdrt_kernel *kernel,
		 const struct kfdrt_launch *launch)
{
	struct kfdrt_work work = { KFDRT_WORK_KERNEL,
				   .kernel = { kernel, launch } };

	return kfdrt_submit(stream, kfdrt_record_launch, &work);
}
