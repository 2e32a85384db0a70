/* Memory and events that processes share. */
#include "hip/memory/alloc.h"
#include "hip/memory/pointer.h"
#include "hip/stream/event.h"

_Static_assert(sizeof(hipIpcMemHandle_t) == sizeof(struct kfdrt_ipc_handle) &&
		       sizeof(hipIpcEventHandle_t) ==
			       sizeof(struct kfdrt_ipc_handle),
	       "HIP's handles are libkfdrt's");

/* @unreachable is the error for a sound handle that cannot be opened. */
static hipError_t open_result(int result, hipError_t unreachable)
{
	if (result == -EEXIST)
		return hip_fail_as(hipErrorInvalidContext);
	if (result == -ESRCH || result == -EACCES)
		return hip_fail_as(unreachable);
	return hip_result(result);
}

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *pointer)
{
	return hip_result(
		kfdrt_ipc_export(pointer, (struct kfdrt_ipc_handle *)handle));
}

hipError_t hipIpcOpenMemHandle(void **pointer, hipIpcMemHandle_t handle,
			       unsigned int flags)
{
	struct hip_device *device;
	hipError_t error;

	if (flags != hipIpcMemLazyEnablePeerAccess)
		return hip_invalid(
			"the flags have to be hipIpcMemLazyEnablePeerAccess");
	error = hip_device_current(&device);
	if (!error)
		error = open_result(
			kfdrt_ipc_open(device->native,
				       (struct kfdrt_ipc_handle *)&handle, 0,
				       pointer),
			hipErrorInvalidDevicePointer);
	return error ? error : hip_tag_import(*pointer);
}

hipError_t hipIpcCloseMemHandle(void *pointer)
{
	struct kfdrt_pointer_info info;

	hip_pointer_describe(pointer, &info);
	if (!(info.flags & KFDRT_POINTER_IMPORTED))
		return hip_invalid("%p is not memory of an open handle",
				   pointer);
	return hip_result(kfdrt_free(pointer));
}

hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t *handle, hipEvent_t event)
{
	struct hip_event *found;
	hipError_t error =
		handle && event
			? hip_event_find(event, &found)
			: hip_invalid("the handle or the event is null");

	if (error)
		return error;

	int result = kfdrt_ipc_event_export(found->native,
					    (struct kfdrt_ipc_handle *)handle);

	return result == -EINVAL ? hip_fail_as(hipErrorInvalidConfiguration)
				 : hip_result(result);
}

hipError_t hipIpcOpenEventHandle(hipEvent_t *event, hipIpcEventHandle_t handle)
{
	struct hip_device *device;
	kfdrt_event *native;
	hipError_t error =
		event ? hip_device_current(&device) : hip_fail_null(event);

	if (!error)
		error = open_result(
			kfdrt_ipc_event_open(device->native,
					     (struct kfdrt_ipc_handle *)&handle,
					     &native),
			hipErrorInvalidValue);
	return error ? error : hip_event_adopt(native, event);
}
