/* Launching kernels. */
#include "hip/common/thread.h"
#include "hip/module/registry.h"
#include "hip/stream/stream.h"

#define MAX_BLOCK 1024
#define MAX_EXTRA_WORDS 16

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block,
				      size_t shared_bytes, hipStream_t handle)
{
	struct hip_workspace *workspace = hip_workspace();

	if (!workspace)
		return hip_fail_memory();
	if (workspace->launch_depth == HIP_MAX_NESTED_LAUNCHES)
		return hip_fail(
			hipErrorLaunchOutOfResources,
			"launches nest more than %d deep in each other's arguments",
			HIP_MAX_NESTED_LAUNCHES);
	workspace->launches[workspace->launch_depth++] =
		(struct hip_configuration){ grid, block, shared_bytes, handle };
	return hipSuccess;
}

/* The stub launches whatever this returns, so a failure gives an empty grid. */
hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block,
				     size_t *shared_bytes, hipStream_t *handle)
{
	struct hip_workspace *workspace = hip_thread.workspace;
	struct hip_configuration top = { 0 };
	hipError_t error = hipSuccess;

	if (workspace && workspace->launch_depth)
		top = workspace->launches[--workspace->launch_depth];
	else
		error = hip_fail(hipErrorMissingConfiguration,
				 "a kernel was called without <<<...>>>");
	*grid = top.grid;
	*block = top.block;
	*shared_bytes = top.shared_bytes;
	*handle = top.stream;
	return error;
}

/* The two launch calls differ in the @error that a bad shape gets. */
static hipError_t set_shape(struct kfdrt_launch *launch, dim3 grid, dim3 block,
			    size_t shared_bytes, hipError_t error)
{
	uint64_t threads = 1;

	*launch = (struct kfdrt_launch){
		.groups = { grid.x, grid.y, grid.z },
		.group_size = { block.x, block.y, block.z },
		.lds_bytes = (uint32_t)shared_bytes,
	};
	for (int i = 0; i < 3; i++) {
		uint64_t items =
			(uint64_t)launch->groups[i] * launch->group_size[i];

		threads *= launch->group_size[i];
		if (!items || items > UINT32_MAX || threads > MAX_BLOCK)
			return hip_fail(
				error,
				"cannot launch %u x %u x %u blocks of %u x %u x %u threads",
				grid.x, grid.y, grid.z, block.x, block.y,
				block.z);
	}
	if (shared_bytes > UINT32_MAX)
		return hip_invalid("%zu bytes of shared memory are too many",
				   shared_bytes);
	return hipSuccess;
}

hipError_t hipLaunchKernel(const void *stub, dim3 grid, dim3 block,
			   void **arguments, size_t shared_bytes,
			   hipStream_t handle)
{
	const kfdrt_kernel *kernel;
	struct kfdrt_launch launch;
	struct hip_stream *stream;
	hipError_t error = hip_stream_for_work(handle, &stream);

	if (!error)
		error = hip_registry_kernel(stream->device, stub, &kernel);
	if (!error)
		error = set_shape(&launch, grid, block, shared_bytes,
				  hipErrorInvalidConfiguration);
	if (error)
		return error;
	launch.arguments = arguments;
	return hip_result(kfdrt_launch(stream->native, kernel, &launch));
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

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x,
				 unsigned int grid_y, unsigned int grid_z,
				 unsigned int block_x, unsigned int block_y,
				 unsigned int block_z,
				 unsigned int shared_bytes, hipStream_t handle,
				 void **arguments, void **extra)
{
	dim3 grid = { grid_x, grid_y, grid_z };
	dim3 block = { block_x, block_y, block_z };
	struct kfdrt_launch launch;
	struct hip_stream *stream;

	if (!function)
		return hip_fail(hipErrorInvalidHandle, "the function is null");
	if (arguments && extra)
		return hip_invalid("arguments are given in both forms");

	hipError_t error = set_shape(&launch, grid, block, shared_bytes,
				     hipErrorInvalidValue);

	if (!error && extra)
		error = read_extra(extra, &launch);
	if (!error)
		error = hip_stream_for_work(handle, &stream);
	if (error)
		return error;
	launch.arguments = arguments;
	return hip_result(kfdrt_launch(
		stream->native, (const kfdrt_kernel *)function, &launch));
}

hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *stub)
{
	const kfdrt_kernel *kernel;
	struct hip_device *device;
	hipError_t error = function ? hip_device_current(&device)
				    : hip_fail_null(function);

	if (!error)
		error = hip_registry_kernel(device, stub, &kernel);
	if (!error)
		*function = (hipFunction_t)kernel;
	return error;
}

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *stub)
{
	struct kfdrt_device_info device;
	struct kfdrt_kernel_info kernel;
	hipFunction_t function;
	hipError_t error = attributes ? hipGetFuncBySymbol(&function, stub)
				      : hip_fail_null(attributes);

	if (!error)
		error = hip_device_describe(hip_thread.device, &device);
	if (!error)
		error = hip_result(
			kfdrt_kernel_info((const kfdrt_kernel *)function,
					  &kernel, sizeof(kernel)));
	if (error)
		return error;

	*attributes = (hipFuncAttributes){
		.binaryVersion = 94,
		.localSizeBytes = kernel.scratch_bytes,
		.maxDynamicSharedSizeBytes =
			(int)(device.lds_bytes - kernel.lds_bytes),
		.maxThreadsPerBlock = (int)kernel.max_group_size,
		.sharedSizeBytes = kernel.lds_bytes,
	};
	return hipSuccess;
}
