/* Launching a kernel on one device. */
#include "hip/module/launch.h"

#include "hip/module/registry.h"
#include "hip/stream/record.h"

#define MAX_EXTRA_WORDS 16

#define INLINE inline __attribute__((always_inline))

static hipError_t refuse_shape(const struct hip_launch *call)
{
	const dim3 *grid = &call->grid, *block = &call->block;
	bool threads = call->flags & KFDRT_LAUNCH_ITEMS;
	hipError_t error = threads && !(grid->x && grid->y && grid->z)
				   ? hipErrorInvalidValue
				   : call->bad_shape;

	return hip_fail(error,
			"cannot launch %u x %u x %u %s of %u x %u x %u threads",
			grid->x, grid->y, grid->z,
			threads ? "threads in blocks" : "blocks", block->x,
			block->y, block->z);
}

static INLINE void describe(const struct hip_launch *call,
			    struct kfdrt_launch *launch)
{
	*launch = (struct kfdrt_launch){
		.groups = { call->grid.x, call->grid.y, call->grid.z },
		.group_size = { call->block.x, call->block.y, call->block.z },
		.lds_bytes = (uint32_t)call->shared_bytes,
		.flags = call->flags,
		.arguments = call->arguments,
	};
}

static hipError_t set_shape(const struct hip_launch *call,
			    struct kfdrt_launch *launch)
{
	uint64_t threads = 1;

	describe(call, launch);
	for (int i = 0; i < 3; i++) {
		uint64_t items =
			(uint64_t)launch->groups[i] * launch->group_size[i];

		threads *= launch->group_size[i];
		if (!items || threads > HIP_MAX_BLOCK ||
		    (items > UINT32_MAX && !(call->flags & KFDRT_LAUNCH_ITEMS)))
			return refuse_shape(call);
	}
	if (call->shared_bytes > UINT32_MAX)
		return hip_invalid("%zu bytes of shared memory are too many",
				   call->shared_bytes);
	return hipSuccess;
}

static hipError_t read_extra(void **extra, struct kfdrt_launch *launch)
{
	const size_t *size = NULL;

	for (int i = 0; extra[i] != HIP_LAUNCH_PARAM_END; i += 2) {
		if (i == MAX_EXTRA_WORDS)
			return hip_invalid("extra has no end");
		if (extra[i] == HIP_LAUNCH_PARAM_BUFFER_POINTER)
			launch->packed = extra[i + 1];
		else if (extra[i] == HIP_LAUNCH_PARAM_BUFFER_SIZE)
			size = extra[i + 1];
		else
			return hip_invalid("%p is no tag of extra", extra[i]);
	}
	if (launch->packed && !size)
		return hip_invalid("extra has a buffer but no size");
	launch->packed_size = launch->packed ? *size : 0;
	return hipSuccess;
}

/*
 * Return HIP's specific error for either of two mistakes, and otherwise @error.
 */
static hipError_t name_mistake(hipError_t error,
			       const struct hip_stream *stream,
			       const struct kfdrt_grid *grid)
{
	const uint32_t *block = grid->launch.group_size;
	struct kfdrt_kernel_info info;

	if (error != hipErrorInvalidValue ||
	    kfdrt_kernel_info(grid->kernel, &info, sizeof(info)))
		return error;
	if (info.device != stream->device->index)
		return hip_fail(
			hipErrorInvalidHandle,
			"%s is loaded on device %d, and the stream is on device %d",
			info.name, info.device, stream->device->index);
	if (block[0] * block[1] * block[2] > info.max_group_size)
		return hip_fail(hipErrorLaunchFailure,
				"%s takes blocks of at most %u threads",
				info.name, info.max_group_size);
	return error;
}

hipError_t hip_launch_result(int result, const struct hip_stream *stream,
			     const struct kfdrt_grid *grid)
{
	if (result == -EOVERFLOW)
		return hip_fail_as(hipErrorCooperativeLaunchTooLarge);
	return name_mistake(hip_result(result), stream, grid);
}

hipError_t hip_launch_translate(const struct hip_launch *call,
				struct hip_stream *stream,
				struct kfdrt_grid *grid)
{
	hipError_t error = hipSuccess;

	grid->stream = stream->native;
	grid->kernel = call->function;
	if (!call->is_handle)
		error = hip_registry_kernel(stream->device, call->function,
					    &grid->kernel);
	else if (!call->function)
		error = hip_fail(hipErrorInvalidHandle, "the function is null");
	if (!error)
		error = set_shape(call, &grid->launch);
	if (error || !call->extra)
		return error;
	error = call->arguments
			? hip_invalid("arguments are given in both forms")
			: read_extra(call->extra, &grid->launch);
	return error ? name_mistake(error, stream, grid) : hipSuccess;
}

static hipError_t record(hipEvent_t event, hipStream_t handle, bool capturing)
{
	return hipEventRecordWithFlags(event, handle,
				       capturing ? hipEventRecordExternal : 0);
}

static hipError_t launch(const struct hip_launch *call)
{
	struct hip_stream *stream;
	struct kfdrt_grid grid;
	hipError_t error = hip_stream_or_capture(call->handle, &stream);

	if (error == hipErrorInvalidHandle && call->bad_stream)
		return hip_fail(call->bad_stream, "%s", kfdrt_hip_last_error());
	if (!error)
		error = hip_launch_translate(call, stream, &grid);
	if (!error && call->start)
		error = record(call->start, call->handle,
			       hip_is_capturing(stream));
	if (error)
		return error;

	if (hip_is_capturing(stream)) {
		error = hip_capture_kernel(stream, call->function, grid.kernel,
					   &grid.launch);
	} else {
		int result =
			kfdrt_launch(grid.stream, grid.kernel, &grid.launch);

		if (result)
			error = hip_launch_result(result, stream, &grid);
	}
	if (!error && call->stop)
		error = record(call->stop, call->handle,
			       hip_is_capturing(stream));
	return error;
}

hipError_t hip_launch(const struct hip_launch *call)
{
	const hipEvent_t events[] = { call->start, call->stop };

	for (int i = 0; i < 2; i++)
		if (events[i] && !hip_handle_find(&hip_events, events[i]))
			return hip_fail_handle(hipErrorInvalidValue,
					       &hip_events, events[i]);
	return launch(call);
}

/* Return: whether @call needs none of HIP's own checks. libkfdrt refuses every
 * shape that HIP does, but it takes an extent of 0 in y or z for 1. */
static INLINE bool is_plain(const struct hip_launch *call)
{
	return !call->extra && call->shared_bytes <= UINT32_MAX &&
	       call->grid.y && call->grid.z && call->block.y && call->block.z;
}

/*
 * The common case calls libkfdrt directly. If libkfdrt refuses, the general
 * path finds HIP's error for the launch.
 */
static INLINE hipError_t submit(struct hip_launch call)
{
	struct hip_stream *stream = hip_stream_if_plain(call.handle);
	const kfdrt_kernel *kernel = call.function;

	if (stream && is_plain(&call) &&
	    (call.is_handle ||
	     hip_registry_cached(stream->device, call.function, &kernel))) {
		struct kfdrt_launch native;
		int result;

		describe(&call, &native);
		result = kfdrt_launch(stream->native, kernel, &native);
		if (__builtin_expect(!result, 1))
			return hipSuccess;
		if (result != -EINVAL && result != -E2BIG)
			return hip_result(result);
	}

	/* Copy it here, so that the fast path can keep @call in registers. */
	struct hip_launch copy = call;

	return launch(&copy);
}

hipError_t hipLaunchKernel(const void *stub, dim3 grid, dim3 block,
			   void **arguments, size_t shared_bytes,
			   hipStream_t handle)
{
	return submit((struct hip_launch){
		.function = stub,
		.grid = grid,
		.block = block,
		.shared_bytes = shared_bytes,
		.arguments = arguments,
		.handle = handle,
		.bad_shape = hipErrorInvalidConfiguration,
	});
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x,
				 unsigned int grid_y, unsigned int grid_z,
				 unsigned int block_x, unsigned int block_y,
				 unsigned int block_z,
				 unsigned int shared_bytes, hipStream_t handle,
				 void **arguments, void **extra)
{
	return submit((struct hip_launch){
		.function = function,
		.is_handle = true,
		.grid = { grid_x, grid_y, grid_z },
		.block = { block_x, block_y, block_z },
		.shared_bytes = shared_bytes,
		.arguments = arguments,
		.extra = extra,
		.handle = handle,
		.bad_shape = hipErrorInvalidValue,
	});
}

hipError_t hip_launch_any(const void *function, dim3 grid, dim3 block,
			  size_t shared_bytes, void **arguments, void **extra,
			  uint32_t flags, hipStream_t handle)
{
	return hip_launch(&(struct hip_launch){
		.function = function,
		.grid = grid,
		.block = block,
		.shared_bytes = shared_bytes,
		.arguments = arguments,
		.extra = extra,
		.handle = handle,
		.flags = flags,
		.bad_shape = hipErrorInvalidConfiguration,
	});
}
