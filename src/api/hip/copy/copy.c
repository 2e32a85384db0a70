/* Single linear copies. */
#include "hip/copy/copy.h"

#include "hip/copy/transfer.h"
#include "hip/stream/record.h"

static hipError_t translate(void *dst, const void *src, size_t size,
			    hipMemcpyKind kind, struct hip_transfer *transfer)
{
	*transfer = (struct hip_transfer){
		.box = { dst, src, size, .height = 1, .depth = 1 },
		.early = HIP_EARLY_WITHIN_DEVICE,
	};
	return hip_copy_direction(kind, &transfer->flags);
}

static bool copies_itself(void *dst, const void *src, hipMemcpyKind kind)
{
	return dst == src && dst && kind == hipMemcpyDefault;
}

static __attribute__((noinline)) hipError_t submit(void *dst, const void *src,
						   size_t size,
						   hipMemcpyKind kind,
						   hipStream_t handle)
{
	struct hip_transfer transfer;
	hipError_t error = translate(dst, src, size, kind, &transfer);

	return error ? error : hip_transfer_submit(&transfer, handle);
}

/* The common case skips struct hip_transfer and calls libkfdrt directly. */
hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size,
			  hipMemcpyKind kind, hipStream_t handle)
{
	struct hip_stream *stream;
	uint32_t flags;

	if (hip_is_blocking(handle))
		return submit(dst, src,
			      copies_itself(dst, src, kind) ? 0 : size, kind,
			      handle);

	hipError_t error = hip_copy_direction(kind, &flags);

	if (!error)
		error = hip_stream_or_capture(handle, &stream);
	if (error || !size)
		return error;
	if (!hip_is_capturing(stream)) {
		if (copies_itself(dst, src, kind))
			return hipSuccess;

		int result = kfdrt_copy(stream->native, dst, src, size,
					flags | KFDRT_COPY_LOCAL);

		if (__builtin_expect(result != -EXDEV, 1))
			return hip_result(result);
	}
	return submit(dst, src, size, kind, handle);
}

hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size,
			       hipMemcpyKind kind, hipStream_t handle)
{
	struct hip_transfer transfer;
	hipError_t error =
		translate(dst, src, copies_itself(dst, src, kind) ? 0 : size,
			  kind, &transfer);

	return error ? error : hip_transfer_block(&transfer, handle);
}

hipError_t hipMemcpy(void *dst, const void *src, size_t size,
		     hipMemcpyKind kind)
{
	return hipMemcpyAsync(dst, src, size, kind, HIP_BLOCKING_NULL);
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t size)
{
	return hipMemcpy(dst, src, size, hipMemcpyHostToDevice);
}

hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t size)
{
	return hipMemcpy(dst, src, size, hipMemcpyDeviceToHost);
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size)
{
	return hipMemcpy(dst, src, size, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t size,
			      hipStream_t handle)
{
	return hipMemcpyAsync(dst, src, size, hipMemcpyHostToDevice, handle);
}

hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t size,
			      hipStream_t handle)
{
	return hipMemcpyAsync(dst, src, size, hipMemcpyDeviceToHost, handle);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src,
			      size_t size, hipStream_t handle)
{
	return hipMemcpyAsync(dst, src, size, hipMemcpyDeviceToDevice, handle);
}

/* The addresses say where the memory is, so the devices are only checked. */
hipError_t hipMemcpyPeerAsync(void *dst, int dst_device, const void *src,
			      int src_device, size_t size, hipStream_t handle)
{
	struct hip_transfer transfer;
	hipError_t error = hip_device_check(dst_device);

	if (!error)
		error = hip_device_check(src_device);
	if (!error)
		error = translate(dst, src, size, hipMemcpyDeviceToDevice,
				  &transfer);
	if (error)
		return error;
	transfer.early = HIP_EARLY_ALWAYS;
	return hip_transfer_submit(&transfer, handle);
}

hipError_t hipMemcpyPeer(void *dst, int dst_device, const void *src,
			 int src_device, size_t size)
{
	return hipMemcpyPeerAsync(dst, dst_device, src, src_device, size,
				  HIP_BLOCKING_NULL);
}
