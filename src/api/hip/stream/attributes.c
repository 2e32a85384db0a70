/* Asking about a stream, and changing how it is waited for. */
#include "hip/stream/stream.h"

#include <assert.h>
#include <string.h>

static_assert(sizeof(hipAccessPolicyWindow) == 32, "HIP's layout");
static_assert(sizeof(hipLaunchAttributeValue) == 64, "HIP's layout");

/* Find a stream for a call that needs @argument not to be null. */
#define find_for(argument, handle, stream) \
	((argument) ? hip_stream_find(handle, stream) : hip_fail_null(argument))

hipError_t hipStreamGetFlags(hipStream_t handle, unsigned int *flags)
{
	struct hip_stream *stream;
	hipError_t error = handle ? find_for(flags, handle, &stream)
				  : hip_fail_null(handle);

	if (!error)
		*flags = stream->flags;
	return error;
}

hipError_t hipStreamGetPriority(hipStream_t handle, int *priority)
{
	struct hip_stream *stream;
	hipError_t error = find_for(priority, handle, &stream);

	if (!error)
		*priority = stream->priority;
	return error;
}

hipError_t hipStreamGetDevice(hipStream_t handle, hipDevice_t *index)
{
	struct hip_stream *stream;
	hipError_t error = find_for(index, handle, &stream);

	if (!error)
		*index = stream->device->index;
	return error;
}

/* Tracers call this in the middle of other calls, so it records no error. */
int hipGetStreamDeviceId(hipStream_t handle)
{
	const struct hip_stream *stream = hip_handle_find(&hip_streams, handle);

	if (!handle || handle == hipStreamLegacy ||
	    handle == hipStreamPerThread)
		return hip_thread.device;
	return stream ? stream->device->index : -1;
}

hipError_t hipStreamGetId(hipStream_t handle, unsigned long long *id)
{
	struct hip_stream *stream;
	hipError_t error = find_for(id, handle, &stream);

	if (!error)
		*id = stream->id;
	return error;
}

hipError_t hipExtStreamGetCUMask(hipStream_t handle, uint32_t words,
				 uint32_t *mask)
{
	struct kfdrt_device_info info;
	struct hip_stream *stream;
	hipError_t error = find_for(mask, handle, &stream);

	if (!error)
		error = hip_device_describe(stream->device->index, &info);
	if (error)
		return error;

	uint32_t needed = (info.compute_units + 31) / 32;

	if (words < needed)
		return hip_invalid("a mask of %u compute units needs %u words",
				   info.compute_units, needed);
	if (stream->cu_mask)
		memcpy(mask, stream->cu_mask, needed * sizeof(*mask));
	else
		for (uint32_t i = 0; i < needed; i++)
			mask[i] = hip_cu_word(info.compute_units, i);
	return hipSuccess;
}

hipError_t hipStreamGetAttribute(hipStream_t handle, hipStreamAttrID attribute,
				 hipStreamAttrValue *value)
{
	struct hip_stream *stream;
	hipError_t error = find_for(value, handle, &stream);

	if (error)
		return error;
	if (attribute == hipStreamAttributePriority)
		value->priority = stream->priority;
	else if (attribute == hipStreamAttributeSynchronizationPolicy)
		value->syncPolicy = stream->policy;
	else
		return hip_invalid("a stream has no attribute %d", attribute);
	return hipSuccess;
}

static hipError_t set_policy(struct hip_stream *stream,
			     hipSynchronizationPolicy policy)
{
	uint32_t flags;

	switch (policy) {
	case hipSyncPolicyAuto:
		flags = hip_device_wait_flags(stream->device);
		break;
	case hipSyncPolicySpin:
		flags = KFDRT_STREAM_SPIN;
		break;
	case hipSyncPolicyYield:
		flags = 0;
		break;
	case hipSyncPolicyBlockingSync:
		flags = KFDRT_STREAM_SLEEP;
		break;
	default:
		return hip_invalid("%d is no synchronization policy", policy);
	}
	stream->policy = policy;
	return hip_result(kfdrt_stream_set_wait(stream->native, flags));
}

static void follow_device(void *object)
{
	struct hip_stream *stream = object;

	if (stream && stream->policy == hipSyncPolicyAuto)
		(void)kfdrt_stream_set_wait(
			stream->native, hip_device_wait_flags(stream->device));
}

/* As in HIP, the flags hold for the streams that exist already, too. */
hipError_t hipSetDeviceFlags(unsigned int flags)
{
	int index = hip_thread.device;
	hipError_t error =
		hip_device_set_flags(index, flags, hipDeviceScheduleMask);

	if (!error) {
		follow_device(hip_null_streams[index]);
		hip_handle_each(&hip_streams, index, follow_device);
	}
	return error;
}

hipError_t hipStreamSetAttribute(hipStream_t handle, hipStreamAttrID attribute,
				 const hipStreamAttrValue *value)
{
	struct hip_stream *stream;
	hipError_t error = find_for(value, handle, &stream);

	if (!error)
		error = hip_stream_check_captures(stream,
						  "setting an attribute");
	if (error)
		return error;
	if (attribute != hipStreamAttributeSynchronizationPolicy)
		return hip_invalid("attribute %d of a stream cannot be set",
				   attribute);
	return set_policy(stream, value->syncPolicy);
}

/* As in HIP, the priority stays what it was when the stream was created. */
hipError_t hipStreamCopyAttributes(hipStream_t dst, hipStream_t src)
{
	struct hip_stream *to, *from;
	hipError_t error = hip_stream_find(src, &from);

	if (!error)
		error = hip_stream_find(dst, &to);
	return error ? error : set_policy(to, from->policy);
}
