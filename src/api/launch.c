/* Launching a user's kernel. */
#include "api/launch.h"

#include "api/cmdbuf/dispatch.h"
#include "api/services/heap.h"
#include "api/services/hostcall.h"
#include "api/services/printf.h"
#include "api/work.h"
#include "kernels/kernargs.h"
#include "queues/aql.h"

#include <inttypes.h>

/* As in HIP 6: work-items in x, and workgroups in y and z. */
#define MAX_GRID_X UINT32_MAX
#define MAX_GROUPS_YZ 65536

#define LAUNCH_FLAGS (KFDRT_LAUNCH_COOPERATIVE | KFDRT_LAUNCH_ITEMS)

enum shape_fault {
	SHAPE_PARTIAL,
	SHAPE_GROUP_TOO_LARGE,
	SHAPE_NOT_AS_REQUIRED,
	SHAPE_GRID_TOO_LARGE,
};

static __attribute__((cold, noinline)) int
explain_shape(enum shape_fault fault, const struct kfdrt_co_kernel *code,
	      const struct kfdrt_launch *launch, int axis, uint32_t size)
{
	switch (fault) {
	case SHAPE_PARTIAL:
		return kfdrt_fail(
			-EINVAL,
			"%s was compiled for whole workgroups, and %u work-items do not divide into groups of %u",
			code->name, launch->groups[axis], size);
	case SHAPE_GROUP_TOO_LARGE:
		return kfdrt_fail(
			-EINVAL, "%s takes workgroups of at most %u work-items",
			code->name, code->max_workgroup);
	case SHAPE_NOT_AS_REQUIRED:
		return kfdrt_fail(
			-EINVAL,
			"%s needs a workgroup of %u in dimension %d, not %u",
			code->name, code->required_workgroup[axis], axis, size);
	default:
		return kfdrt_fail(
			-E2BIG,
			"a grid has at most %u work-items in x, and %u workgroups in y and z",
			MAX_GRID_X, MAX_GROUPS_YZ);
	}
}

/* The compiler has to see that this is not 0. */
#define refuse_shape(...) \
	(explain_shape(__VA_ARGS__) == -E2BIG ? -E2BIG : -EINVAL)

static ALWAYS_INLINE int check_shape(const struct kfdrt_co_kernel *code,
				     const struct kfdrt_launch *launch,
				     uint32_t flags,
				     struct kfdrt_co_launch *shape)
{
	uint64_t items = 1;

	shape->dimensions = 1;
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		uint32_t groups = launch->groups[i] + !launch->groups[i];
		uint32_t size = launch->group_size[i] + !launch->group_size[i];
		uint32_t remainder = 0;

		if (unlikely(flags & KFDRT_LAUNCH_ITEMS)) {
			size = min_u64(size, groups);
			remainder = groups % size;
			groups /= size;
			if (remainder && code->uniform_workgroups)
				return refuse_shape(SHAPE_PARTIAL, code, launch,
						    i, size);
		}
		items *= size;
		if (items > code->max_workgroup)
			return refuse_shape(SHAPE_GROUP_TOO_LARGE, code, launch,
					    i, size);
		if (unlikely(code->required_workgroup[i]) &&
		    code->required_workgroup[i] != size)
			return refuse_shape(SHAPE_NOT_AS_REQUIRED, code, launch,
					    i, size);
		if (i ? groups > MAX_GROUPS_YZ
		      : (uint64_t)groups * size > MAX_GRID_X)
			return refuse_shape(SHAPE_GRID_TOO_LARGE, code, launch,
					    i, size);
		shape->groups[i] = groups;
		shape->group_size[i] = size;
		shape->remainder[i] = remainder;
		if ((groups | size) > 1)
			shape->dimensions = i + 1;
	}
	return 0;
}

/* @flags are the launch's, which the caller may know to be 0. */
static ALWAYS_INLINE int check_inline(const struct kfdrt_kernel *kernel,
				      const struct kfdrt_launch *launch,
				      uint32_t flags,
				      struct kfdrt_co_launch *shape)
{
	const struct kfdrt_co_kernel *code = kernel->code;
	const struct kfdrt_gpu *gpu = kernel->device->gpu;
	uint64_t lds_bytes = (uint64_t)code->lds_size + launch->lds_bytes;

	if (launch->reserved[0] | launch->reserved[1] | launch->reserved[2])
		return kfdrt_fail(-EINVAL, "a reserved field is not 0");
	if (!launch->groups[0] || !launch->group_size[0])
		return kfdrt_fail(-EINVAL,
				  "the grid or its workgroup is empty");
	if (lds_bytes > gpu->lds_bytes)
		return kfdrt_fail(-EINVAL,
				  "%s would need %" PRIu64
				  " bytes of LDS, and there are %u",
				  code->name, lds_bytes, gpu->lds_bytes);
	if (code->private_size > KFDRT_SCRATCH_MAX_LANE_BYTES)
		return kfdrt_fail(
			-E2BIG,
			"%s needs %u bytes of scratch a work-item; the most is %u",
			code->name, code->private_size,
			KFDRT_SCRATCH_MAX_LANE_BYTES);
	/* Field by field: clearing the whole would take longer than the
	 * rest. */
	shape->dynamic_lds = launch->lds_bytes;
	shape->lds_aperture = gpu->lds_aperture;
	shape->scratch_aperture = gpu->scratch_aperture;
	shape->queue = shape->hostcall = shape->printf_buffer = 0;
	shape->heap = shape->grid_sync = 0;
	shape->args = launch->arguments;
	shape->packed = launch->packed;
	shape->packed_size = launch->packed_size;
	return kfdrt_check_flags(flags, LAUNCH_FLAGS)
		       ? -EINVAL
		       : check_shape(code, launch, flags, shape);
}

static __attribute__((noinline)) int
check_launch(const struct kfdrt_kernel *kernel,
	     const struct kfdrt_launch *launch, struct kfdrt_co_launch *shape)
{
	return check_inline(kernel, launch, launch->flags, shape);
}

static uint64_t count_groups(const struct kfdrt_co_launch *shape)
{
	uint64_t groups = 1;

	for (int i = 0; i < 3; i++)
		if (__builtin_mul_overflow(
			    groups, shape->groups[i] + !!shape->remainder[i],
			    &groups))
			return UINT64_MAX;
	return groups;
}

/* A workgroup that waits at the grid's barrier keeps its place, so all have to
 * fit at once. */
static int prepare_grid(struct kfdrt_cmdbuf *cmdbuf,
			const struct kfdrt_launch_call *call,
			struct kfdrt_co_launch *shape)
{
	const struct kfdrt_kernel *kernel = call->kernel;
	const uint16_t *size = shape->group_size;
	uint64_t groups = count_groups(shape);
	uint32_t room = kernel->device->gpu->compute_units *
			kfdrt_groups_per_unit(
				kernel, (uint64_t)size[0] * size[1] * size[2],
				shape->dynamic_lds);

	if (groups > room)
		return kfdrt_fail(
			-EOVERFLOW,
			"the GPU holds %u such workgroups of %s at once, and a cooperative grid of %" PRIu64
			" would hang",
			room, kernel->code->name, groups);
	return kfdrt_grid_record(cmdbuf, groups, call->grids,
				 &shape->grid_sync);
}

static int prepare_services(struct kfdrt_cmdbuf *cmdbuf,
			    const struct kfdrt_kernel *kernel,
			    struct kfdrt_co_launch *shape)
{
	uint32_t needs = kernel->code->needs;
	int error = 0;

	/*
	 * The services need host atomics. Compilers ask for services that a
	 * kernel never uses, so launch it without them, and do not refuse it.
	 */
	if (!kernel->device->gpu->host_atomics)
		return 0;
	if (needs & KFDRT_CO_NEEDS_HEAP)
		error = kfdrt_kernel_heap_get(kernel->device, &shape->heap);
	if (!error && needs & KFDRT_CO_NEEDS_HOSTCALL)
		error = kfdrt_hostcall_get(kernel->device, &shape->hostcall);
	if (!error && needs & KFDRT_CO_NEEDS_PRINTF)
		error = kfdrt_printf_reserve(cmdbuf, &shape->printf_buffer);
	return error;
}

static size_t kernarg_alignment(const struct kfdrt_co_kernel *code)
{
	return max_u64(code->kernarg_align, KFDRT_GPU_CACHE_LINE);
}

static uint32_t first_dword(const struct kfdrt_co_launch *shape)
{
	return kfdrt_aql_header(AQL_DISPATCH, AQL_SCOPE_SYSTEM,
				AQL_SCOPE_SYSTEM) |
	       (uint32_t)shape->dimensions << 16;
}

/* Write all of @packet between its first dword and its signal. */
static ALWAYS_INLINE void encode(struct aql_dispatch *packet, void *kernargs,
				 const struct kfdrt_kernel *kernel,
				 const struct kfdrt_co_launch *shape,
				 uint32_t scratch_bytes)
{
	const struct kfdrt_co_kernel *code = kernel->code;

#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		packet->group_size[i] = shape->group_size[i];
		packet->grid[i] = shape->groups[i] * shape->group_size[i] +
				  shape->remainder[i];
	}
	packet->reserved0 = 0;
	packet->scratch_bytes = scratch_bytes;
	packet->lds_bytes = code->lds_size + shape->dynamic_lds;
	packet->descriptor = kernel->descriptor;
	packet->kernargs = (uintptr_t)kernargs;
	packet->reserved1 = 0;
}

static int add_dispatch(struct kfdrt_cmdbuf *cmdbuf,
			const struct kfdrt_kernel *kernel,
			const struct kfdrt_co_launch *shape)
{
	const struct kfdrt_co_kernel *code = kernel->code;
	struct kfdrt_label label = { .what = "kernel",
				     .entries = 1,
				     .packets = 1 };
	uint16_t flags = COMMAND_BLOCKING | COMMAND_UNTRACKED;
	struct kfdrt_command *command;
	void *kernargs;

	/* The kernel writes its grid's counter, in memory that the CPU
	 * reuses. */
	flags |= shape->grid_sync ? COMMAND_COOPERATIVE | COMMAND_FENCED
				  : COMMAND_LOCAL;
	kernargs = kfdrt_cmdbuf_kernargs(cmdbuf, kernel->device,
					 code->kernarg_size,
					 kernarg_alignment(code));
	command = kernargs ? kfdrt_cmdbuf_add(cmdbuf, KFDRT_ENGINE_SHADER,
					      kernel->device, label, flags)
			   : NULL;
	if (!command)
		return -ENOMEM;
	command->scratch_bytes = kfdrt_kernel_scratch(kernel);
	command->packet.dwords[0] = first_dword(shape);
	command->packet.dispatch.completion = 0;
	encode(&command->packet.dispatch, kernargs, kernel, shape,
	       command->scratch_bytes);
	if (kfdrt_co_write_kernargs(code, shape, kernargs))
		return kfdrt_fail(
			-EINVAL,
			"%s takes %u arguments of %u bytes in all, and some are missing",
			code->name, code->arg_count, code->explicit_size);
	return 0;
}

int kfdrt_record_grid(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	const struct kfdrt_launch_call *call = arguments;
	const struct kfdrt_kernel *kernel = call->kernel;
	int error = kfdrt_check_handle(kernel, "kernel");
	const struct kfdrt_region *image;
	struct kfdrt_co_launch shape;

	if (!error)
		error = call->launch
				? check_launch(kernel, call->launch, &shape)
				: kfdrt_fail_null("launch");
	if (error)
		return error;
	if (kernel->device != cmdbuf->target.device)
		return kfdrt_fail(
			-EINVAL,
			"%s is loaded on GPU %d, and the stream is on GPU %d",
			kernel->code->name, kernel->device->gpu->index,
			cmdbuf->target.device->gpu->index);
	if (unlikely(call->launch->flags & KFDRT_LAUNCH_COOPERATIVE))
		error = prepare_grid(cmdbuf, call, &shape);
	if (unlikely(kernel->code->needs) && !error)
		error = prepare_services(cmdbuf, kernel, &shape);
	if (!error)
		error = add_dispatch(cmdbuf, kernel, &shape);
	if (unlikely(shape.printf_buffer) && !error)
		error = kfdrt_printf_record(cmdbuf, kernel->object,
					    shape.printf_buffer);
	/* An unload waits for all pending kernels anyway. But it has to make a
	 * graph stale, so a graph needs a use of the module. */
	if (unlikely(kfdrt_cmdbuf_is_graph(cmdbuf)) && !error)
		error = kfdrt_region_use(&cmdbuf->user, kernel->descriptor,
					 &image);
	return error;
}

int kfdrt_record_launch(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	const struct kfdrt_work *work = arguments;
	struct kfdrt_launch_call call = { work->kernel.kernel,
					  work->kernel.launch, NULL };

	return kfdrt_record_grid(cmdbuf, &call);
}

static ALWAYS_INLINE bool open_launch(kfdrt_stream *stream,
				      const struct kfdrt_kernel *kernel,
				      uint32_t scratch_bytes,
				      struct kfdrt_dispatch *dispatch)
{
	return likely(kfdrt_launch_open(
		stream, kernel->device, kernel->code->kernarg_size,
		kernarg_alignment(kernel->code), scratch_bytes, dispatch));
}

/*
 * These two submit a launch directly. They return false, with nothing queued,
 * if it has to be recorded. So does one that fails, since a recording finds its
 * errors in the proper order.
 *
 * The usual launch has no flags, and its kernel asks only for its grid. It is
 * checked after the open, so that its shape need not be kept over a call.
 */
static ALWAYS_INLINE bool launch_usual(kfdrt_stream *stream,
				       const struct kfdrt_kernel *kernel,
				       const struct kfdrt_launch *launch)
{
	uint32_t scratch_bytes = kfdrt_kernel_scratch(kernel);
	struct kfdrt_dispatch dispatch;
	struct kfdrt_co_launch shape;

	if (!open_launch(stream, kernel, scratch_bytes, &dispatch))
		return false;
	if (likely(!check_inline(kernel, launch, 0, &shape))) {
		encode(&dispatch.slot->dispatch, dispatch.kernargs, kernel,
		       &shape, scratch_bytes);
		if (likely(!kfdrt_co_write_usual(kernel->code, &shape,
						 dispatch.kernargs))) {
			kfdrt_launch_close(stream, &dispatch,
					   first_dword(&shape));
			return true;
		}
	}
	kfdrt_launch_abandon(stream, &dispatch);
	return false;
}

static __attribute__((noinline)) bool
launch_unusual(kfdrt_stream *stream, const struct kfdrt_kernel *kernel,
	       const struct kfdrt_launch *launch)
{
	uint32_t scratch_bytes = kfdrt_kernel_scratch(kernel);
	struct kfdrt_dispatch dispatch;
	struct kfdrt_co_launch shape;

	/* These two add commands or memory to a recording. */
	if (launch->flags & KFDRT_LAUNCH_COOPERATIVE ||
	    kernel->code->needs & KFDRT_CO_NEEDS_PRINTF)
		return false;
	if (check_launch(kernel, launch, &shape) ||
	    prepare_services(NULL, kernel, &shape) ||
	    !open_launch(stream, kernel, scratch_bytes, &dispatch))
		return false;
	if (kfdrt_co_write_kernargs(kernel->code, &shape, dispatch.kernargs)) {
		kfdrt_launch_abandon(stream, &dispatch);
		return false;
	}
	encode(&dispatch.slot->dispatch, dispatch.kernargs, kernel, &shape,
	       scratch_bytes);
	kfdrt_launch_close(stream, &dispatch, first_dword(&shape));
	return true;
}

int kfdrt_launch(kfdrt_stream *stream, const kfdrt_kernel *kernel,
		 const struct kfdrt_launch *launch)
{
	if (likely(kfdrt_is_live(kernel) && launch) &&
	    (likely(!launch->flags && kfdrt_co_is_usual(kernel->code))
		     ? launch_usual(stream, kernel, launch)
		     : launch_unusual(stream, kernel, launch)))
		return 0;
	return kfdrt_submit(
		stream, kfdrt_record_grid,
		&(struct kfdrt_launch_call){ kernel, launch, NULL });
}
