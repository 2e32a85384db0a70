/* The calls that compilers turn kernel<<<...>>>() into. */
#include "hip/module/launch.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ARGUMENT_BYTES ((size_t)1 << 20)

/* What hipSetupArgument() has gathered for the next hipLaunchByPtr(). */
static _Thread_local struct {
	char *bytes;
	size_t size;
} gathered __attribute__((tls_model("initial-exec")));

static inline hipError_t push(struct hip_workspace *workspace, dim3 grid,
			      dim3 block, size_t shared_bytes,
			      hipStream_t handle)
{
	struct hip_configuration *top =
		&workspace->launches[workspace->launch_depth++];

	top->grid = grid;
	top->block = block;
	top->shared_bytes = shared_bytes;
	top->stream = handle;
	return hipSuccess;
}

static __attribute__((cold, noinline)) hipError_t
push_slowly(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t handle)
{
	struct hip_workspace *workspace = hip_workspace();

	if (!workspace)
		return hip_fail_memory();
	if (workspace->launch_depth == HIP_MAX_NESTED_LAUNCHES)
		return hip_fail(
			hipErrorLaunchOutOfResources,
			"launches nest more than %d deep in each other's arguments",
			HIP_MAX_NESTED_LAUNCHES);
	return push(workspace, grid, block, shared_bytes, handle);
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block,
				      size_t shared_bytes, hipStream_t handle)
{
	struct hip_workspace *workspace = hip_thread.workspace;

	if (!workspace || workspace->launch_depth == HIP_MAX_NESTED_LAUNCHES)
		return push_slowly(grid, block, shared_bytes, handle);
	return push(workspace, grid, block, shared_bytes, handle);
}

static __attribute__((cold, noinline)) hipError_t refuse_pop(void)
{
	return hip_fail(hipErrorMissingConfiguration,
			"a kernel was called without <<<...>>>");
}

/*
 * The compiler's stub ignores the result and launches, so a failure sets an
 * empty grid, which the launch refuses.
 */
hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block,
				     size_t *shared_bytes, hipStream_t *handle)
{
	static const struct hip_configuration none;
	struct hip_workspace *workspace = hip_thread.workspace;
	const struct hip_configuration *top =
		workspace && workspace->launch_depth
			? &workspace->launches[--workspace->launch_depth]
			: &none;

	*grid = top->grid;
	*block = top->block;
	*shared_bytes = top->shared_bytes;
	*handle = top->stream;
	return top == &none ? refuse_pop() : hipSuccess;
}

hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t shared_bytes,
			    hipStream_t handle)
{
	return __hipPushCallConfiguration(grid, block, shared_bytes, handle);
}

hipError_t hipSetupArgument(const void *argument, size_t size, size_t offset)
{
	if (!argument)
		return hip_fail_null(argument);
	if (size > MAX_ARGUMENT_BYTES || offset > MAX_ARGUMENT_BYTES - size)
		return hip_invalid("a kernel's arguments end within %zu bytes",
				   MAX_ARGUMENT_BYTES);
	if (offset + size > gathered.size) {
		char *bytes = realloc(gathered.bytes, offset + size);

		if (!bytes)
			return hip_fail_memory();
		memset(bytes + gathered.size, 0, offset + size - gathered.size);
		gathered.bytes = bytes;
		gathered.size = offset + size;
	}
	if (size)
		memcpy(gathered.bytes + offset, argument, size);
	return hipSuccess;
}

hipError_t hipLaunchByPtr(const void *stub)
{
	void *extra[] = { HIP_LAUNCH_PARAM_BUFFER_POINTER, gathered.bytes,
			  HIP_LAUNCH_PARAM_BUFFER_SIZE, &gathered.size,
			  HIP_LAUNCH_PARAM_END };
	struct hip_launch call = { .function = stub,
				   .extra = extra,
				   .bad_shape = hipErrorInvalidValue };
	int state = hip_cancel_disable();
	hipError_t error = __hipPopCallConfiguration(
		&call.grid, &call.block, &call.shared_bytes, &call.handle);

	if (!error)
		error = hip_launch(&call);
	free(gathered.bytes);
	gathered.bytes = NULL;
	gathered.size = 0;
	hip_cancel_restore(state);
	return error;
}
