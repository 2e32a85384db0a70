/*
 * The part of HIP that kfdrt's libamdhip64.so.7 provides, for C and C++
 * programs on a machine without ROCm. Names, layouts and numbers are HIP's, so
 * a program built against this header runs on ROCm too, and the reverse. Do not
 * include it together with ROCm's headers.
 *
 * Under `clang -x hip -nogpuinc -nogpulib` it also gives what kernels need.
 */
#ifndef KFDRT_HIP_H
#define KFDRT_HIP_H

#include "hip_errors.h"
#include "hip_properties.h"
#include "hip_types.h"

/* What hipRuntimeGetVersion() and hipDriverGetVersion() report: 7.15.0. */
#define HIP_VERSION 71500000

#ifdef __cplusplus
#define KFDRT_HIP_DEFAULT(value) = (value)
extern "C" {
#else
#define KFDRT_HIP_DEFAULT(value)
#endif

#pragma GCC visibility push(default)

/* ---- Errors ---- */

hipError_t hipGetLastError(void);
hipError_t hipExtGetLastError(void);
hipError_t hipPeekAtLastError(void);
const char *hipGetErrorName(hipError_t error);
const char *hipGetErrorString(hipError_t error);
hipError_t hipDrvGetErrorName(hipError_t error, const char **name);
hipError_t hipDrvGetErrorString(hipError_t error, const char **text);

/**
 * Why this thread's last failed HIP call failed. Valid until its next failure.
 * This one function is not part of HIP.
 */
const char *kfdrt_hip_last_error(void);

/* ---- Finding a call by its name ---- */

#define HIP_GET_PROC_ADDRESS_DEFAULT 0
#define HIP_GET_PROC_ADDRESS_LEGACY_STREAM 1
#define HIP_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM 2
#define hipEnableDefault 0
#define hipEnableLegacyStream 1
#define hipEnablePerThreadDefaultStream 2

typedef enum hipDriverProcAddressQueryResult {
	HIP_GET_PROC_ADDRESS_SUCCESS = 0,
	HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND = 1,
	HIP_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT = 2,
} hipDriverProcAddressQueryResult;

typedef enum hipDriverEntryPointQueryResult {
	hipDriverEntryPointSuccess = 0,
	hipDriverEntryPointSymbolNotFound = 1,
	hipDriverEntryPointVersionNotSufficent = 2,
} hipDriverEntryPointQueryResult;

hipError_t
hipGetProcAddress(const char *name, void **function, int version,
		  uint64_t flags,
		  hipDriverProcAddressQueryResult *status KFDRT_HIP_DEFAULT(0));
hipError_t hipGetDriverEntryPoint(
	const char *name, void **function, unsigned long long flags,
	hipDriverEntryPointQueryResult *status KFDRT_HIP_DEFAULT(0));

/* ---- Devices ---- */

#define hipGetDeviceProperties hipGetDevicePropertiesR0600

hipError_t hipInit(unsigned int flags);
hipError_t hipRuntimeGetVersion(int *version);
hipError_t hipDriverGetVersion(int *version);
hipError_t hipGetDeviceCount(int *count);
hipError_t hipDeviceGet(hipDevice_t *device, int index);
hipError_t hipGetDevice(int *index);
hipError_t hipSetDevice(int index);
hipError_t hipGetDeviceFlags(unsigned int *flags);
hipError_t hipSetDeviceFlags(unsigned int flags);
hipError_t hipDeviceSynchronize(void);
hipError_t hipDeviceReset(void);
hipError_t hipDeviceCanAccessPeer(int *can, int index, int peer);
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned int flags);
hipError_t hipDeviceDisablePeerAccess(int peer);
hipError_t hipMemGetInfo(size_t *available, size_t *total);

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t *properties, int index);
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute,
				 int index);
hipError_t hipDeviceGetName(char *name, int size, hipDevice_t index);
hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t index);
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t index);
hipError_t hipDeviceComputeCapability(int *major, int *minor,
				      hipDevice_t index);
hipError_t hipDeviceGetPCIBusId(char *id, int size, int index);
hipError_t hipDeviceGetByPCIBusId(int *index, const char *id);

/* ---- Memory ---- */

hipError_t hipMalloc(void **pointer, size_t size);
hipError_t hipExtMallocWithFlags(void **pointer, size_t size,
				 unsigned int flags);
hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width,
			  size_t height);
hipError_t hipMalloc3D(hipPitchedPtr *pitched, hipExtent extent);
hipError_t
hipMallocManaged(void **pointer, size_t size,
		 unsigned int flags KFDRT_HIP_DEFAULT(hipMemAttachGlobal));
hipError_t hipHostMalloc(void **pointer, size_t size,
			 unsigned int flags KFDRT_HIP_DEFAULT(0));
hipError_t hipHostAlloc(void **pointer, size_t size,
			unsigned int flags KFDRT_HIP_DEFAULT(0));
hipError_t hipMallocHost(void **pointer, size_t size);
hipError_t hipFree(void *pointer);
hipError_t hipHostFree(void *pointer);
hipError_t hipFreeHost(void *pointer);

hipError_t hipHostRegister(void *pointer, size_t size, unsigned int flags);
hipError_t hipHostUnregister(void *pointer);
hipError_t hipHostGetDevicePointer(void **device_pointer, void *pointer,
				   unsigned int flags);
hipError_t hipHostGetFlags(unsigned int *flags, void *pointer);
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes,
				   const void *pointer);
hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute,
				  hipDeviceptr_t pointer);
hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *size,
				 hipDeviceptr_t pointer);

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w,
					  hipChannelFormatKind kind);
hipError_t hipMalloc3DArray(hipArray_t *handle,
			    const hipChannelFormatDesc *format,
			    hipExtent extent, unsigned int flags);
hipError_t hipMallocArray(hipArray_t *handle,
			  const hipChannelFormatDesc *format, size_t width,
			  size_t height KFDRT_HIP_DEFAULT(0),
			  unsigned int flags KFDRT_HIP_DEFAULT(0));
hipError_t hipArrayGetInfo(hipChannelFormatDesc *format, hipExtent *extent,
			   unsigned int *flags, hipArray_t handle);
hipError_t hipFreeArray(hipArray_t handle);

/* ---- Batches ---- */

hipError_t hipMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes,
			       size_t count, hipMemcpyAttributes *attributes,
			       size_t *starts, size_t attribute_count,
			       size_t *failed,
			       hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp *ops,
				 size_t *failed, unsigned long long flags,
				 hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemPrefetchBatchAsync(void **pointers, size_t *sizes,
				    size_t count, hipMemLocation *locations,
				    size_t *starts, size_t location_count,
				    unsigned long long flags,
				    hipStream_t handle);
hipError_t hipMemDiscardBatchAsync(void **pointers, size_t *sizes, size_t count,
				   unsigned long long flags,
				   hipStream_t handle);
__typeof__(hipMemDiscardBatchAsync) hipDrvMemDiscardBatchAsync;
__typeof__(hipMemPrefetchBatchAsync) hipMemDiscardAndPrefetchBatchAsync,
	hipDrvMemDiscardAndPrefetchBatchAsync;

/* ---- Single copies and fills ---- */

hipError_t hipMemcpy(void *dst, const void *src, size_t size,
		     hipMemcpyKind kind);
hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size,
			  hipMemcpyKind kind,
			  hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size,
			       hipMemcpyKind kind, hipStream_t handle);
hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t size);
hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t size);
hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size);
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t size,
			      hipStream_t handle);
hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t size,
			      hipStream_t handle);
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src,
			      size_t size, hipStream_t handle);
hipError_t hipMemcpyPeer(void *dst, int dst_device, const void *src,
			 int src_device, size_t size);
hipError_t hipMemcpyPeerAsync(void *dst, int dst_device, const void *src,
			      int src_device, size_t size,
			      hipStream_t handle KFDRT_HIP_DEFAULT(0));

hipError_t hipMemcpy2D(void *dst, size_t dst_pitch, const void *src,
		       size_t src_pitch, size_t width, size_t height,
		       hipMemcpyKind kind);
hipError_t hipMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src,
			    size_t src_pitch, size_t width, size_t height,
			    hipMemcpyKind kind,
			    hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemcpy2DToArray(hipArray_t dst, size_t x, size_t y,
			      const void *src, size_t pitch, size_t width,
			      size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2DToArrayAsync(hipArray_t dst, size_t x, size_t y,
				   const void *src, size_t pitch, size_t width,
				   size_t height, hipMemcpyKind kind,
				   hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemcpy2DFromArray(void *dst, size_t pitch, hipArray_const_t src,
				size_t x, size_t y, size_t width, size_t height,
				hipMemcpyKind kind);
hipError_t hipMemcpy2DFromArrayAsync(void *dst, size_t pitch,
				     hipArray_const_t src, size_t x, size_t y,
				     size_t width, size_t height,
				     hipMemcpyKind kind,
				     hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy);
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy,
			    hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms *copy);
hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms *copy,
				hipStream_t handle KFDRT_HIP_DEFAULT(0));

hipError_t hipMemset(void *dst, int value, size_t size);
hipError_t hipMemsetAsync(void *dst, int value, size_t size,
			  hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count);
hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count);
hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count);
hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value,
			    size_t count,
			    hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value,
			     size_t count,
			     hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count,
			     hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemset2D(void *dst, size_t pitch, int value, size_t width,
		       size_t height);
hipError_t hipMemset2DAsync(void *dst, size_t pitch, int value, size_t width,
			    size_t height,
			    hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemset3D(hipPitchedPtr dst, int value, hipExtent extent);
hipError_t hipMemset3DAsync(hipPitchedPtr dst, int value, hipExtent extent,
			    hipStream_t handle KFDRT_HIP_DEFAULT(0));

/* ---- Managed memory ---- */

hipError_t hipMemPrefetchAsync(const void *pointer, size_t size, int index,
			       hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemPrefetchAsync_v2(const void *pointer, size_t size,
				  hipMemLocation location, unsigned int flags,
				  hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemAdvise(const void *pointer, size_t size,
			hipMemoryAdvise advice, int index);
hipError_t hipMemAdvise_v2(const void *pointer, size_t size,
			   hipMemoryAdvise advice, hipMemLocation location);
hipError_t hipMemRangeGetAttribute(void *value, size_t value_size,
				   hipMemRangeAttribute attribute,
				   const void *pointer, size_t size);
hipError_t hipMemRangeGetAttributes(void **values, size_t *value_sizes,
				    hipMemRangeAttribute *attributes,
				    size_t count, const void *pointer,
				    size_t size);

/* ---- Streams and events ---- */

hipError_t hipStreamCreate(hipStream_t *handle);
hipError_t hipStreamCreateWithFlags(hipStream_t *handle, unsigned int flags);
hipError_t hipStreamCreateWithPriority(hipStream_t *handle, unsigned int flags,
				       int priority);
hipError_t hipStreamDestroy(hipStream_t handle);
hipError_t hipStreamSynchronize(hipStream_t handle);
hipError_t hipStreamQuery(hipStream_t handle);
hipError_t hipStreamGetFlags(hipStream_t handle, unsigned int *flags);
hipError_t hipStreamGetPriority(hipStream_t handle, int *priority);
hipError_t hipStreamGetDevice(hipStream_t handle, hipDevice_t *index);
hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);

hipError_t hipLaunchHostFunc(hipStream_t handle, hipHostFn_t function,
			     void *context);
hipError_t hipStreamAddCallback(hipStream_t handle,
				hipStreamCallback_t function, void *context,
				unsigned int flags);
hipError_t hipStreamWaitValue32(hipStream_t handle, void *address,
				uint32_t value, unsigned int flags,
				uint32_t mask KFDRT_HIP_DEFAULT(UINT32_MAX));
hipError_t hipStreamWaitValue64(hipStream_t handle, void *address,
				uint64_t value, unsigned int flags,
				uint64_t mask KFDRT_HIP_DEFAULT(UINT64_MAX));
hipError_t hipStreamWriteValue32(hipStream_t handle, void *address,
				 uint32_t value, unsigned int flags);
hipError_t hipStreamWriteValue64(hipStream_t handle, void *address,
				 uint64_t value, unsigned int flags);
hipError_t hipStreamBatchMemOp(hipStream_t handle, unsigned int count,
			       hipStreamBatchMemOpParams *ops,
			       unsigned int flags);

hipError_t hipEventCreate(hipEvent_t *handle);
hipError_t hipEventCreateWithFlags(hipEvent_t *handle, unsigned int flags);
hipError_t hipEventDestroy(hipEvent_t handle);
hipError_t hipEventRecord(hipEvent_t handle,
			  hipStream_t on KFDRT_HIP_DEFAULT(0));
hipError_t hipEventRecordWithFlags(hipEvent_t handle, hipStream_t on,
				   unsigned int flags);
hipError_t hipEventQuery(hipEvent_t handle);
hipError_t hipEventSynchronize(hipEvent_t handle);
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start,
			       hipEvent_t stop);
hipError_t hipStreamWaitEvent(hipStream_t on, hipEvent_t handle,
			      unsigned int flags KFDRT_HIP_DEFAULT(0));

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode);
hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t *graph);
hipError_t hipStreamIsCapturing(hipStream_t handle,
				hipStreamCaptureStatus *status);
hipError_t hipStreamGetCaptureInfo(hipStream_t handle,
				   hipStreamCaptureStatus *status,
				   unsigned long long *id);
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode);
hipError_t hipGraphDestroy(hipGraph_t graph);

/* ---- Kernels ---- */

hipError_t hipModuleLoad(hipModule_t *handle, const char *path);
hipError_t hipModuleLoadData(hipModule_t *handle, const void *image);
hipError_t hipModuleLoadFatBinary(hipModule_t *handle, const void *image);
hipError_t hipModuleLoadDataEx(hipModule_t *handle, const void *image,
			       unsigned int option_count, hipJitOption *options,
			       void **values);
hipError_t hipModuleUnload(hipModule_t handle);
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t handle,
				const char *name);
hipError_t hipModuleGetGlobal(hipDeviceptr_t *pointer, size_t *size,
			      hipModule_t handle, const char *name);
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x,
				 unsigned int grid_y, unsigned int grid_z,
				 unsigned int block_x, unsigned int block_y,
				 unsigned int block_z,
				 unsigned int shared_bytes, hipStream_t handle,
				 void **arguments, void **extra);

hipError_t hipLaunchKernel(const void *stub, dim3 grid, dim3 block,
			   void **arguments,
			   size_t shared_bytes KFDRT_HIP_DEFAULT(0),
			   hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *stub);
hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes,
				const void *stub);
hipError_t hipGetSymbolAddress(void **pointer, const void *symbol);
hipError_t hipGetSymbolSize(size_t *size, const void *symbol);
hipError_t
hipMemcpyToSymbol(const void *symbol, const void *src, size_t size,
		  size_t offset KFDRT_HIP_DEFAULT(0),
		  hipMemcpyKind kind KFDRT_HIP_DEFAULT(hipMemcpyHostToDevice));
hipError_t hipMemcpyFromSymbol(
	void *dst, const void *symbol, size_t size,
	size_t offset KFDRT_HIP_DEFAULT(0),
	hipMemcpyKind kind KFDRT_HIP_DEFAULT(hipMemcpyDeviceToHost));
hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *src,
				  size_t size, size_t offset,
				  hipMemcpyKind kind,
				  hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t size,
				    size_t offset, hipMemcpyKind kind,
				    hipStream_t handle KFDRT_HIP_DEFAULT(0));

/* The compiler turns kernel<<<...>>>() into these. */
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block,
				      size_t shared_bytes KFDRT_HIP_DEFAULT(0),
				      hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block,
				     size_t *shared_bytes, hipStream_t *handle);

/* Each of these may use the types of those above it. */
// clang-format off
#include "hip_stream.h"
#include "hip_copy.h"
#include "hip_pool.h"
#include "hip_virtual.h"
#include "hip_kernel.h"
#include "hip_graph.h"
#include "hip_per_thread.h"
// clang-format on

#pragma GCC visibility pop

#ifdef __cplusplus
}

#include "hip_language.h"
#endif

#endif
