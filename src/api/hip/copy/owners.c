#include "hip/copy/owners.h"

#include "hip/memory/pointer.h"

uint64_t hip_copy_owner(const void *dst, const void *src)
{
	struct kfdrt_pointer_info to, from;

	hip_pointer_describe(dst, &to);
	hip_pointer_describe(src, &from);

	uint64_t owners = hip_device_owner_of(&to) | hip_device_owner_of(&from);

	return owners & (owners - 1) ? 0 : owners;
}

/* Give NULL if HIP has not opened the device, or if the program has taken its
 * default stream through the native API. */
static hipError_t find_null_stream(int index, struct hip_stream **null)
{
	const struct hip_thread before = hip_thread;
	hipError_t error;

	*null = hip_null_streams[index];
	if (*null || !hip_device_if_open(index))
		return hipSuccess;
	hip_thread.device = index;
	error = hip_stream_find(NULL, null);
	hip_thread.device = before.device;
	if (error != hipErrorIllegalState)
		return error;
	hip_thread.last_error = before.last_error;
	*null = NULL;
	return hipSuccess;
}

hipError_t hip_owners_precede(const struct hip_stream *stream, uint64_t *owners)
{
	*owners &= ~((uint64_t)1 << stream->device->index);
	for (uint64_t left = *owners; left; left &= left - 1) {
		struct hip_stream *null;
		hipError_t error =
			find_null_stream(__builtin_ctzll(left), &null);

		if (error)
			return error;
		if (!null) {
			*owners ^= left & -left;
			continue;
		}
		/*
		 * Any call on the null stream first orders it after its
		 * device's blocking streams. Making it wait for itself does
		 * just that.
		 */
		int result =
			kfdrt_stream_wait_stream(null->native, null->native);

		if (!result)
			result = kfdrt_stream_wait_stream(stream->native,
							  null->native);
		if (result)
			return hip_result(result);
	}
	return hipSuccess;
}

hipError_t hip_owners_follow(const struct hip_stream *stream, uint64_t owners)
{
	int result = 0;

	for (; owners && !result; owners &= owners - 1)
		result = kfdrt_stream_wait_stream(
			hip_null_streams[__builtin_ctzll(owners)]->native,
			stream->native);
	return hip_result(result);
}
