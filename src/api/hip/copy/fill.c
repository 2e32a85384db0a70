/* The hipMemset calls. libkfdrt refuses an overrun. */
#include "hip/copy/box.h"
#include "hip/copy/transfer.h"
#include "hip/memory/pointer.h"

/*
 * HIP refuses to fill pageable memory. kfdrt accepts it if the GPU can access
 * it, as it can with XNACK.
 */
static hipError_t check_memory(const void *dst)
{
	struct kfdrt_pointer_info info;
	struct hip_device *device;
	uint32_t features = 0;

	hip_pointer_describe(dst, &info);
	if (info.kind != KFDRT_MEMORY_PAGEABLE)
		return hipSuccess;

	hipError_t error = hip_device_current(&device);

	if (!error)
		error = hip_device_features(device, &features);
	if (error || features & KFDRT_DEVICE_XNACK)
		return error;
	return hip_range_known(dst, 1, &info);
}

static hipError_t submit(const struct kfdrt_box *box, uint32_t value,
			 size_t value_size, hipStream_t handle)
{
	struct hip_transfer transfer = { *box, 0, value, (uint32_t)value_size,
					 HIP_EARLY_AT_START };
	hipError_t error = box->width ? check_memory(box->dst) : hipSuccess;

	return error ? error : hip_transfer_submit(&transfer, handle);
}

static __attribute__((noinline)) hipError_t submit_row(void *dst,
						       uint32_t value,
						       size_t value_size,
						       size_t bytes,
						       hipStream_t handle)
{
	struct kfdrt_box box = { dst, NULL, bytes, .height = 1, .depth = 1 };

	return submit(&box, value, value_size, handle);
}

/*
 * The common case skips struct hip_transfer and calls libkfdrt directly. If
 * libkfdrt refuses, the general path applies HIP's rules.
 */
static inline hipError_t fill(void *dst, uint32_t value, size_t value_size,
			      size_t count, hipStream_t handle)
{
	const struct hip_stream *stream = hip_stream_if_plain(handle);
	size_t bytes = hip_box_bytes(count, value_size);

	if (stream && bytes) {
		int result = kfdrt_fill(stream->native, dst, value, value_size,
					bytes, KFDRT_COPY_KNOWN_DST);

		if (result != -EREMOTE && result != -EINVAL)
			return hip_result(result);
	}
	return submit_row(dst, value, value_size, bytes, handle);
}

static hipError_t fill_box(hipPitchedPtr dst, uint32_t value, size_t value_size,
			   hipExtent extent, hipStream_t handle)
{
	const struct hip_side no_source = { 0 };
	struct kfdrt_box box = { 0 };
	struct hip_side side;

	if (!extent.width || !extent.height || !extent.depth)
		return submit(&box, value, value_size, handle);
	if (dst.pitch < extent.width)
		return hip_invalid(
			"a pitch of %zu is less than the width of %zu",
			dst.pitch, extent.width);

	hipError_t error =
		hip_side_in_memory(dst.ptr, dst.pitch, dst.ysize,
				   make_hipPos(0, 0, 0), extent, &side);

	if (error)
		return error;
	hip_box_between(&side, &no_source, extent, 0, &box);
	return submit(&box, value, value_size, handle);
}

static hipError_t fill_rows(void *dst, size_t pitch, uint32_t value,
			    size_t value_size, size_t width, size_t height,
			    hipStream_t handle)
{
	return fill_box(make_hipPitchedPtr(dst, pitch, width, height), value,
			value_size, make_hipExtent(width, height, 1), handle);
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
	return fill_box(dst, (uint8_t)value, 1, extent, handle);
}

hipError_t hipMemset2DAsync(void *dst, size_t pitch, int value, size_t width,
			    size_t height, hipStream_t handle)
{
	return fill_rows(dst, pitch, (uint8_t)value, 1, width, height, handle);
}

hipError_t hipMemset(void *dst, int value, size_t size)
{
	return hipMemsetAsync(dst, value, size, HIP_BLOCKING_NULL);
}

hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count)
{
	return hipMemset(dst, value, count);
}

hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count)
{
	return hipMemsetD16Async(dst, value, count, HIP_BLOCKING_NULL);
}

hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count)
{
	return hipMemsetD32Async(dst, value, count, HIP_BLOCKING_NULL);
}

hipError_t hipMemset2D(void *dst, size_t pitch, int value, size_t width,
		       size_t height)
{
	return hipMemset2DAsync(dst, pitch, value, width, height,
				HIP_BLOCKING_NULL);
}

hipError_t hipMemset3D(hipPitchedPtr dst, int value, hipExtent extent)
{
	return hipMemset3DAsync(dst, value, extent, HIP_BLOCKING_NULL);
}

hipError_t hipMemsetD2D8Async(hipDeviceptr_t dst, size_t pitch,
			      unsigned char value, size_t width, size_t height,
			      hipStream_t handle)
{
	return fill_rows(dst, pitch, value, sizeof(value), width, height,
			 handle);
}

hipError_t hipMemsetD2D8(hipDeviceptr_t dst, size_t pitch, unsigned char value,
			 size_t width, size_t height)
{
	return hipMemsetD2D8Async(dst, pitch, value, width, height,
				  HIP_BLOCKING_NULL);
}

hipError_t hipMemsetD2D16Async(hipDeviceptr_t dst, size_t pitch,
			       unsigned short value, size_t width,
			       size_t height, hipStream_t handle)
{
	return fill_rows(dst, pitch, value, sizeof(value), width, height,
			 handle);
}

hipError_t hipMemsetD2D16(hipDeviceptr_t dst, size_t pitch,
			  unsigned short value, size_t width, size_t height)
{
	return hipMemsetD2D16Async(dst, pitch, value, width, height,
				   HIP_BLOCKING_NULL);
}

hipError_t hipMemsetD2D32Async(hipDeviceptr_t dst, size_t pitch,
			       unsigned int value, size_t width, size_t height,
			       hipStream_t handle)
{
	return fill_rows(dst, pitch, value, sizeof(value), width, height,
			 handle);
}

hipError_t hipMemsetD2D32(hipDeviceptr_t dst, size_t pitch, unsigned int value,
			  size_t width, size_t height)
{
	return hipMemsetD2D32Async(dst, pitch, value, width, height,
				   HIP_BLOCKING_NULL);
}
