/* Single linear copies. */
#include "hip/copy/copy.h"

#include "hip/stream/stream.h"

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size,
			  hipMemcpyKind kind, hipStream_t handle)
{
	struct hip_stream *stream;
	uint32_t flags;
	hipError_t error = hip_copy_direction(kind, &flags);

	if (!error)
		error = hip_stream_for_work(handle, &stream);
	if (error || !size || (dst == src && dst && kind == hipMemcpyDefault))
		return error;
	return hip_result(kfdrt_copy(stream->native, dst, src, size, flags));
}

hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size,
			       hipMemcpyKind kind, hipStream_t handle)
{
	return hip_stream_finish(hipMemcpyAsync(dst, src, size, kind, handle),
				 handle);
}

hipError_t hipMemcpy(void *dst, const void *src, size_t size,
		     hipMemcpyKind kind)
{
	return hipMemcpyWithStream(dst, src, size, kind, NULL);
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
	hipError_t error = hip_device_check(dst_device);

	if (!error)
		error = hip_device_check(src_device);
	if (error)
		return error;
	return hipMemcpyAsync(dst, src, size, hipMemcpyDeviceToDevice, handle);
}

hipError_t hipMemcpyPeer(void *dst, int dst_device, const void *src,
			 int src_device, size_t size)
{
	return hip_stream_finish(hipMemcpyPeerAsync(dst, dst_device, src,
						    src_device, size, NULL),
				 NULL);
}
