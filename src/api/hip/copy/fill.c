/*
 * The hipMemset calls. Like HIP's, they refuse pageable memory. The first byte
 * tells that, and libkfdrt refuses an overrun.
 */
#include "hip/copy/box.h"
#include "hip/memory/pointer.h"
#include "hip/stream/stream.h"

static hipError_t fill(void *dst, uint32_t value, size_t width, size_t count,
		       hipStream_t handle)
{
	size_t size = hip_box_bytes(count, width);
	struct kfdrt_pointer_info info;
	struct hip_stream *stream;
	hipError_t error = hip_stream_for_work(handle, &stream);

	if (error || !count)
		return error;
	error = hip_range_known(dst, 1, &info);
	if (error)
		return error;
	return hip_result(
		kfdrt_fill(stream->native, dst, value, width, size, 0));
}

hipError_t hipMemsetAsync(void *dst, int value, size_t size, hipStream_t handle)
{
	return fill(dst, (uint8_t)value, 1, size, handle);
}

hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value,
			    size_t count, hipStream_t handle)
{
	return fill(dst, value, sizeof(value), count, handle);
}

hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value,
			     size_t count, hipStream_t handle)
{
	return fill(dst, value, sizeof(value), count, handle);
}

hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count,
			     hipStream_t handle)
{
	return fill(dst, (uint32_t)value, sizeof(value), count, handle);
}

hipError_t hipMemset3DAsync(hipPitchedPtr dst, int value, hipExtent extent,
			    hipStream_t handle)
{
	const struct hip_side no_source = { 0 };
	struct kfdrt_pointer_info info;
	struct hip_stream *stream;
	struct hip_side side;
	struct kfdrt_box box;
	hipError_t error = hip_stream_for_work(handle, &stream);

	if (error || !extent.width || !extent.height || !extent.depth)
		return error;
	if (dst.pitch < extent.width)
		return hip_invalid(
			"a pitch of %zu is less than the width of %zu",
			dst.pitch, extent.width);
	error = hip_range_known(dst.ptr, 1, &info);
	if (!error)
		error = hip_side_in_memory(dst.ptr, dst.pitch, dst.ysize,
					   make_hipPos(0, 0, 0), extent, &side);
	if (error)
		return error;

	hip_box_between(&side, &no_source, extent, 0, &box);
	return hip_result(
		kfdrt_fill_box(stream->native, &box, (uint8_t)value, 1, 0));
}

hipError_t hipMemset2DAsync(void *dst, size_t pitch, int value, size_t width,
			    size_t height, hipStream_t handle)
{
	return hipMemset3DAsync(make_hipPitchedPtr(dst, pitch, width, height),
				value, make_hipExtent(width, height, 1),
				handle);
}

hipError_t hipMemset(void *dst, int value, size_t size)
{
	return hip_stream_finish(hipMemsetAsync(dst, value, size, NULL), NULL);
}

hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count)
{
	return hipMemset(dst, value, count);
}

hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count)
{
	return hip_stream_finish(hipMemsetD16Async(dst, value, count, NULL),
				 NULL);
}

hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count)
{
	return hip_stream_finish(hipMemsetD32Async(dst, value, count, NULL),
				 NULL);
}

hipError_t hipMemset2D(void *dst, size_t pitch, int value, size_t width,
		       size_t height)
{
	return hip_stream_finish(
		hipMemset2DAsync(dst, pitch, value, width, height, NULL), NULL);
}

hipError_t hipMemset3D(hipPitchedPtr dst, int value, hipExtent extent)
{
	return hip_stream_finish(hipMemset3DAsync(dst, value, extent, NULL),
				 NULL);
}
