/* The *_spt calls: the same calls, with the per-thread stream as the null one.
 */
#include "hip/copy/transfer.h"

static hipStream_t own(hipStream_t handle)
{
	return !handle || handle == hipStreamLegacy ? hipStreamPerThread
						    : handle;
}

hipError_t hipEventRecord_spt(hipEvent_t handle, hipStream_t on)
{
	return hipEventRecord(handle, own(on));
}

hipError_t hipGetDriverEntryPoint_spt(const char *name, void **function,
				      unsigned long long flags,
				      hipDriverEntryPointQueryResult *status)
{
	return hipGetDriverEntryPoint(
		name, function, flags ? flags : hipEnablePerThreadDefaultStream,
		status);
}

hipError_t hipGetProcAddress_spt(const char *name, void **function, int version,
				 uint64_t flags,
				 hipDriverProcAddressQueryResult *status)
{
	return hipGetProcAddress(
		name, function, version,
		flags ? flags : HIP_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
		status);
}

hipError_t hipGraphLaunch_spt(hipGraphExec_t exec, hipStream_t handle)
{
	return hipGraphLaunch(exec, own(handle));
}

hipError_t hipLaunchCooperativeKernel_spt(const void *stub, dim3 grid,
					  dim3 block, void **arguments,
					  unsigned int shared_bytes,
					  hipStream_t handle)
{
	return hipLaunchCooperativeKernel(stub, grid, block, arguments,
					  shared_bytes, own(handle));
}

hipError_t hipLaunchHostFunc_spt(hipStream_t handle, hipHostFn_t function,
				 void *context)
{
	return hipLaunchHostFunc(own(handle), function, context);
}

hipError_t hipLaunchKernel_spt(const void *stub, dim3 grid, dim3 block,
			       void **arguments, size_t shared_bytes,
			       hipStream_t handle)
{
	return hipLaunchKernel(stub, grid, block, arguments, shared_bytes,
			       own(handle));
}

hipError_t hipMemcpy_spt(void *dst, const void *src, size_t size,
			 hipMemcpyKind kind)
{
	return hipMemcpyAsync(dst, src, size, kind, HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemcpy2D_spt(void *dst, size_t dst_pitch, const void *src,
			   size_t src_pitch, size_t width, size_t height,
			   hipMemcpyKind kind)
{
	return hipMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height,
				kind, HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemcpy2DAsync_spt(void *dst, size_t dst_pitch, const void *src,
				size_t src_pitch, size_t width, size_t height,
				hipMemcpyKind kind, hipStream_t handle)
{
	return hipMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height,
				kind, own(handle));
}

hipError_t hipMemcpy2DFromArray_spt(void *dst, size_t pitch,
				    hipArray_const_t src, size_t x, size_t y,
				    size_t width, size_t height,
				    hipMemcpyKind kind)
{
	return hipMemcpy2DFromArrayAsync(dst, pitch, src, x, y, width, height,
					 kind, HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemcpy2DFromArrayAsync_spt(void *dst, size_t pitch,
					 hipArray_const_t src, size_t x,
					 size_t y, size_t width, size_t height,
					 hipMemcpyKind kind, hipStream_t handle)
{
	return hipMemcpy2DFromArrayAsync(dst, pitch, src, x, y, width, height,
					 kind, own(handle));
}

hipError_t hipMemcpy2DToArray_spt(hipArray_t dst, size_t x, size_t y,
				  const void *src, size_t pitch, size_t width,
				  size_t height, hipMemcpyKind kind)
{
	return hipMemcpy2DToArrayAsync(dst, x, y, src, pitch, width, height,
				       kind, HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemcpy2DToArrayAsync_spt(hipArray_t dst, size_t x, size_t y,
				       const void *src, size_t pitch,
				       size_t width, size_t height,
				       hipMemcpyKind kind, hipStream_t handle)
{
	return hipMemcpy2DToArrayAsync(dst, x, y, src, pitch, width, height,
				       kind, own(handle));
}

hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms *copy)
{
	return hipMemcpy3DAsync(copy, HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms *copy,
				hipStream_t handle)
{
	return hipMemcpy3DAsync(copy, own(handle));
}

hipError_t hipMemcpyAsync_spt(void *dst, const void *src, size_t size,
			      hipMemcpyKind kind, hipStream_t handle)
{
	return hipMemcpyAsync(dst, src, size, kind, own(handle));
}

hipError_t hipMemcpyFromArray_spt(void *dst, hipArray_const_t src, size_t x,
				  size_t y, size_t size, hipMemcpyKind kind)
{
	return hip_copy_from_array(dst, src, x, y, size, kind,
				   HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemcpyFromSymbol_spt(void *dst, const void *symbol, size_t size,
				   size_t offset, hipMemcpyKind kind)
{
	return hipMemcpyFromSymbolAsync(dst, symbol, size, offset, kind,
					HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemcpyFromSymbolAsync_spt(void *dst, const void *symbol,
					size_t size, size_t offset,
					hipMemcpyKind kind, hipStream_t handle)
{
	return hipMemcpyFromSymbolAsync(dst, symbol, size, offset, kind,
					own(handle));
}

hipError_t hipMemcpyToSymbol_spt(const void *symbol, const void *src,
				 size_t size, size_t offset, hipMemcpyKind kind)
{
	return hipMemcpyToSymbolAsync(symbol, src, size, offset, kind,
				      HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemcpyToSymbolAsync_spt(const void *symbol, const void *src,
				      size_t size, size_t offset,
				      hipMemcpyKind kind, hipStream_t handle)
{
	return hipMemcpyToSymbolAsync(symbol, src, size, offset, kind,
				      own(handle));
}

hipError_t hipMemset_spt(void *dst, int value, size_t size)
{
	return hipMemsetAsync(dst, value, size, HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemset2D_spt(void *dst, size_t pitch, int value, size_t width,
			   size_t height)
{
	return hipMemset2DAsync(dst, pitch, value, width, height,
				HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemset2DAsync_spt(void *dst, size_t pitch, int value,
				size_t width, size_t height, hipStream_t handle)
{
	return hipMemset2DAsync(dst, pitch, value, width, height, own(handle));
}

hipError_t hipMemset3D_spt(hipPitchedPtr dst, int value, hipExtent extent)
{
	return hipMemset3DAsync(dst, value, extent, HIP_BLOCKING_PER_THREAD);
}

hipError_t hipMemset3DAsync_spt(hipPitchedPtr dst, int value, hipExtent extent,
				hipStream_t handle)
{
	return hipMemset3DAsync(dst, value, extent, own(handle));
}

hipError_t hipMemsetAsync_spt(void *dst, int value, size_t size,
			      hipStream_t handle)
{
	return hipMemsetAsync(dst, value, size, own(handle));
}

hipError_t hipStreamAddCallback_spt(hipStream_t handle,
				    hipStreamCallback_t function, void *context,
				    unsigned int flags)
{
	return hipStreamAddCallback(own(handle), function, context, flags);
}

hipError_t hipStreamBeginCapture_spt(hipStream_t handle,
				     hipStreamCaptureMode mode)
{
	return hipStreamBeginCapture(own(handle), mode);
}

hipError_t hipStreamEndCapture_spt(hipStream_t handle, hipGraph_t *graph)
{
	return hipStreamEndCapture(own(handle), graph);
}

hipError_t hipStreamGetCaptureInfo_spt(hipStream_t handle,
				       hipStreamCaptureStatus *status,
				       unsigned long long *id)
{
	return hipStreamGetCaptureInfo(own(handle), status, id);
}

hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t handle,
					  hipStreamCaptureStatus *status,
					  unsigned long long *id,
					  hipGraph_t *graph,
					  const hipGraphNode_t **dependencies,
					  size_t *count)
{
	return hipStreamGetCaptureInfo_v2(own(handle), status, id, graph,
					  dependencies, count);
}

hipError_t hipStreamGetFlags_spt(hipStream_t handle, unsigned int *flags)
{
	return hipStreamGetFlags(own(handle), flags);
}

hipError_t hipStreamGetPriority_spt(hipStream_t handle, int *priority)
{
	return hipStreamGetPriority(own(handle), priority);
}

hipError_t hipStreamIsCapturing_spt(hipStream_t handle,
				    hipStreamCaptureStatus *status)
{
	return hipStreamIsCapturing(own(handle), status);
}

hipError_t hipStreamQuery_spt(hipStream_t handle)
{
	return hipStreamQuery(own(handle));
}

hipError_t hipStreamSynchronize_spt(hipStream_t handle)
{
	return hipStreamSynchronize(own(handle));
}

hipError_t hipStreamWaitEvent_spt(hipStream_t on, hipEvent_t handle,
				  unsigned int flags)
{
	return hipStreamWaitEvent(own(on), handle, flags);
}
