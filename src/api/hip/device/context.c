/*
 * Contexts. As in AMD's HIP, a context is only another name for a device. It is
 * never created or destroyed, and popping one leaves the current device alone.
 */
#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/device/device.h"

static struct ihipCtx_t {
	char unused;
} contexts[KFDRT_MAX_DEVICES];

static hipError_t find(hipCtx_t context, int *index)
{
	uintptr_t offset = (uintptr_t)context - (uintptr_t)contexts;

	if (offset >= KFDRT_MAX_DEVICES)
		return hip_fail(hipErrorInvalidContext, "%p is no context",
				(void *)context);
	*index = (int)offset;
	return hip_device_check(*index);
}

static hipError_t push(int index)
{
	struct hip_workspace *workspace = hip_workspace();

	if (!workspace)
		return hip_fail_memory();
	if (workspace->context_depth == HIP_MAX_CONTEXT_DEPTH)
		return hip_fail(hipErrorOutOfMemory,
				"a thread can push at most %d contexts",
				HIP_MAX_CONTEXT_DEPTH);
	workspace->contexts[workspace->context_depth++] = (uint8_t)index;
	return hipSuccess;
}

/* The top of this thread's stack, or NULL. */
static hipCtx_t top(void)
{
	const struct hip_workspace *workspace = hip_thread.workspace;

	if (!workspace || !workspace->context_depth)
		return NULL;
	return &contexts[workspace->contexts[workspace->context_depth - 1]];
}

static void pop(void)
{
	if (top())
		hip_thread.workspace->context_depth--;
}

hipError_t hipCtxCreate(hipCtx_t *context, unsigned int flags,
			hipDevice_t index)
{
	hipError_t error = hipInit(0);

	if (error)
		return error;
	if (!context)
		return hip_fail_null(context);
	if (hip_device_check(index))
		return hip_invalid("%s", kfdrt_hip_last_error());
	error = hip_device_set_flags(index, flags, flags);
	if (!error)
		error = push(index);
	if (!error)
		*context = &contexts[index];
	return error;
}

hipError_t hipCtxDestroy(hipCtx_t context)
{
	int index;
	hipError_t error =
		context ? find(context, &index) : hip_fail_null(context);

	if (!error && top() == context)
		pop();
	return error;
}

hipError_t hipCtxGetCurrent(hipCtx_t *context)
{
	return hipDevicePrimaryCtxRetain(context, hip_thread.device);
}

hipError_t hipCtxPushCurrent(hipCtx_t context)
{
	int index;
	hipError_t error = find(context, &index);

	if (!error)
		error = push(index);
	if (!error)
		hip_thread.device = index;
	return error;
}

hipError_t hipCtxPopCurrent(hipCtx_t *context)
{
	if (!top())
		return hip_fail(hipErrorInvalidContext,
				"this thread has pushed no context");
	if (context)
		*context = top();
	pop();
	return hipSuccess;
}

hipError_t hipCtxSetCurrent(hipCtx_t context)
{
	int index;
	hipError_t error = context ? find(context, &index) : hipSuccess;

	if (error)
		return error;
	pop();
	return context ? hipCtxPushCurrent(context) : hipSuccess;
}

hipError_t hipCtxGetDevice(hipDevice_t *index)
{
	return hipGetDevice(index);
}

/* AMD's HIP does nothing in these two, so no repeat or null context fails. */
static hipError_t set_peer_access(hipCtx_t context, bool on, unsigned int flags)
{
	struct hip_device *device;
	hipError_t error;
	int peer;

	if (!context)
		return hipSuccess;
	error = find(context, &peer);
	if (!error)
		error = hip_device_current(&device);
	if (error || peer == device->index ||
	    on == (device->enabled_peers >> peer & 1))
		return error;
	return on ? hipDeviceEnablePeerAccess(peer, flags)
		  : hipDeviceDisablePeerAccess(peer);
}

hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned int flags)
{
	return set_peer_access(peer, true, flags);
}

hipError_t hipCtxDisablePeerAccess(hipCtx_t peer)
{
	return set_peer_access(peer, false, 0);
}

hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig *config)
{
	return hipDeviceGetSharedMemConfig(config);
}

static hipError_t refuse(const char *call)
{
	return hip_fail(hipErrorNotSupported,
			"%s is not supported, as in AMD's HIP", call);
}

hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig config)
{
	(void)config;
	return refuse(__func__);
}

hipError_t hipCtxGetCacheConfig(hipFuncCache_t *config)
{
	(void)config;
	return refuse(__func__);
}

hipError_t hipCtxSetCacheConfig(hipFuncCache_t config)
{
	hipError_t error = hip_check_cache_config(config);

	return error ? error : refuse(__func__);
}

hipError_t hipCtxGetApiVersion(hipCtx_t context, unsigned int *version)
{
	(void)context, (void)version;
	return refuse(__func__);
}

hipError_t hipCtxGetFlags(unsigned int *flags)
{
	(void)flags;
	return refuse(__func__);
}

hipError_t hipCtxSynchronize(void)
{
	return refuse(__func__);
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t index)
{
	hipError_t error = hip_device_check(index);

	if (error)
		return error;
	if (!context)
		return hip_fail_null(context);
	*context = &contexts[index];
	return hipSuccess;
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t index)
{
	return hip_device_check(index);
}

/* AMD's HIP frees nothing here, and programs go on to use their memory. */
hipError_t hipDevicePrimaryCtxReset(hipDevice_t index)
{
	return hip_device_check(index);
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t index, unsigned int *flags,
				       int *active)
{
	hipError_t error = hip_device_check(index);

	if (!error && flags)
		*flags = 0;
	if (!error && active)
		*active = hip_device_is_active(index);
	return error;
}

hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t index, unsigned int flags)
{
	hipError_t error = hip_device_check(index);

	(void)flags;
	return error ? error
		     : hip_fail(hipErrorContextAlreadyInUse,
				"use hipSetDeviceFlags() for a device's flags");
}
