/* Launching a kernel on several devices at once. */
#include "hip/module/launch.h"

#include <string.h>

#define KNOWN_FLAGS                                 \
	(hipCooperativeLaunchMultiDeviceNoPreSync | \
	 hipCooperativeLaunchMultiDeviceNoPostSync)

_Static_assert(sizeof(hipLaunchParams) == 56, "HIP's layout");
_Static_assert(sizeof(hipFunctionLaunchParams) == 56, "HIP's layout");

struct launches {
	struct kfdrt_grid grids[KFDRT_MAX_DEVICES];
	struct hip_stream *first_stream;
	size_t count;
	uint64_t devices;
};

/* @too_many is the call's error for more launches than there are devices. */
static hipError_t begin(struct launches *all, const void *list, int64_t count,
			unsigned int flags, hipError_t too_many)
{
	int devices;
	hipError_t error = hipGetDeviceCount(&devices);

	all->count = all->devices = 0;
	if (error)
		return error;
	if (!list || count <= 0)
		return hip_invalid("the list of launches is null or empty");
	if (count > devices)
		return hip_fail(too_many, "there are only %d devices", devices);
	if (flags & ~KNOWN_FLAGS)
		return hip_invalid("flags %#x are unknown", flags);
	return hipSuccess;
}

static hipError_t add(struct launches *all, const struct hip_launch *call)
{
	struct kfdrt_grid *grid = &all->grids[all->count];
	const struct kfdrt_launch *first = &all->grids[0].launch;
	struct kfdrt_kernel_info info;
	struct hip_stream *stream;
	hipError_t error;

	if (!call->handle || call->handle == hipStreamLegacy)
		return hip_fail(hipErrorInvalidHandle,
				"launch %zu is for the null stream",
				all->count);
	error = hip_stream_for_work(call->handle, &stream);
	if (error == hipErrorInvalidHandle)
		return hip_invalid("%s", kfdrt_hip_last_error());
	if (error)
		return error;
	if (all->devices >> stream->device->index & 1)
		return hip_fail(hipErrorInvalidDevice,
				"two of the launches are for device %d",
				stream->device->index);
	error = hip_launch_translate(call, stream, grid);
	if (error)
		return error;
	if (!kfdrt_kernel_info(grid->kernel, &info, sizeof(info)) &&
	    info.device != stream->device->index)
		return hip_fail(
			hipErrorInvalidDevice,
			"launch %zu is for device %d, and %s is loaded on device %d",
			all->count, stream->device->index, info.name,
			info.device);
	if (memcmp(grid->launch.groups, first->groups, sizeof(first->groups)) !=
		    0 ||
	    memcmp(grid->launch.group_size, first->group_size,
		   sizeof(first->group_size)) != 0 ||
	    grid->launch.lds_bytes != first->lds_bytes)
		return hip_invalid(
			"launch %zu differs from the first in its grid, block or shared memory",
			all->count);
	all->devices |= (uint64_t)1 << stream->device->index;
	if (!all->count++)
		all->first_stream = stream;
	return hipSuccess;
}

static hipError_t wait_for_all(const struct launches *all)
{
	int result = 0;

	for (size_t i = 0; i < all->count && !result; i++)
		result = kfdrt_stream_wait(all->grids[i].stream, KFDRT_FOREVER);
	return hip_result(result);
}

/* As in HIP, it is the host that waits before and after. */
static hipError_t run(const struct launches *all, unsigned int flags)
{
	hipError_t error = hipSuccess;

	if (!(flags & hipCooperativeLaunchMultiDeviceNoPreSync))
		error = wait_for_all(all);
	if (!error)
		error = hip_launch_result(
			kfdrt_launch_grids(all->grids, all->count),
			all->first_stream, all->grids);
	if (!error && !(flags & hipCooperativeLaunchMultiDeviceNoPostSync))
		error = wait_for_all(all);
	return error;
}

static hipError_t launch_stubs(const hipLaunchParams *list, int count,
			       unsigned int flags, uint32_t launch_flags)
{
	struct launches all;
	hipError_t error =
		begin(&all, list, count, flags, hipErrorInvalidDevice);

	for (int i = 0; i < count && !error; i++) {
		struct hip_launch call = {
			.function = list[i].func,
			.grid = list[i].gridDim,
			.block = list[i].blockDim,
			.shared_bytes = list[i].sharedMem,
			.arguments = list[i].args,
			.handle = list[i].stream,
			.flags = launch_flags,
			.bad_shape = hipErrorInvalidConfiguration,
		};

		error = add(&all, &call);
		if (!error && list[i].func != list[0].func)
			error = hip_invalid(
				"launch %d has another kernel than the first",
				i);
	}
	return error ? error : run(&all, flags);
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *list,
						 int count, unsigned int flags)
{
	return launch_stubs(list, count, flags, KFDRT_LAUNCH_COOPERATIVE);
}

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *list, int count,
					      unsigned int flags)
{
	return launch_stubs(list, count, flags, 0);
}

hipError_t hipModuleLaunchCooperativeKernelMultiDevice(
	hipFunctionLaunchParams *list, unsigned int count, unsigned int flags)
{
	struct launches all;
	hipError_t error =
		begin(&all, list, count, flags, hipErrorInvalidValue);

	for (unsigned int i = 0; i < count && !error; i++) {
		const hipFunctionLaunchParams *each = &list[i];
		struct hip_launch call = {
			.function = each->function,
			.is_handle = true,
			.grid = { each->gridDimX, each->gridDimY,
				  each->gridDimZ },
			.block = { each->blockDimX, each->blockDimY,
				   each->blockDimZ },
			.shared_bytes = each->sharedMemBytes,
			.arguments = each->kernelParams,
			.handle = each->hStream,
			.flags = KFDRT_LAUNCH_COOPERATIVE,
			.bad_shape = hipErrorInvalidConfiguration,
		};

		error = add(&all, &call);
	}
	return error ? error : run(&all, flags);
}
