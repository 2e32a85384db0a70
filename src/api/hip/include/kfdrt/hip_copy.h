/*
 * HIP's driver-style arrays, copies and fills. Include <kfdrt/hip.h>, not this.
 */
#ifndef KFDRT_HIP_COPY_API_H
#define KFDRT_HIP_COPY_API_H

typedef enum hipArray_Format {
	HIP_AD_FORMAT_UNSIGNED_INT8 = 0x01,
	HIP_AD_FORMAT_UNSIGNED_INT16 = 0x02,
	HIP_AD_FORMAT_UNSIGNED_INT32 = 0x03,
	HIP_AD_FORMAT_SIGNED_INT8 = 0x08,
	HIP_AD_FORMAT_SIGNED_INT16 = 0x09,
	HIP_AD_FORMAT_SIGNED_INT32 = 0x0a,
	HIP_AD_FORMAT_HALF = 0x10,
	HIP_AD_FORMAT_FLOAT = 0x20,
} hipArray_Format;

typedef struct HIP_ARRAY_DESCRIPTOR {
	size_t Width, Height;
	hipArray_Format Format;
	unsigned int NumChannels;
} HIP_ARRAY_DESCRIPTOR;

typedef struct HIP_ARRAY3D_DESCRIPTOR {
	size_t Width, Height, Depth;
	hipArray_Format Format;
	unsigned int NumChannels, Flags;
} HIP_ARRAY3D_DESCRIPTOR;

/* An end's memory type says which of its three addresses counts. With
 * hipMemoryTypeUnified it is the device pointer, which may point anywhere. */
typedef struct hip_Memcpy2D {
	size_t srcXInBytes, srcY;
	hipMemoryType srcMemoryType;
	const void *srcHost;
	hipDeviceptr_t srcDevice;
	hipArray_t srcArray;
	size_t srcPitch;
	size_t dstXInBytes, dstY;
	hipMemoryType dstMemoryType;
	void *dstHost;
	hipDeviceptr_t dstDevice;
	hipArray_t dstArray;
	size_t dstPitch;
	size_t WidthInBytes, Height;
} hip_Memcpy2D;

typedef struct HIP_MEMCPY3D {
	size_t srcXInBytes, srcY, srcZ, srcLOD;
	hipMemoryType srcMemoryType;
	const void *srcHost;
	hipDeviceptr_t srcDevice;
	hipArray_t srcArray;
	size_t srcPitch, srcHeight;
	size_t dstXInBytes, dstY, dstZ, dstLOD;
	hipMemoryType dstMemoryType;
	void *dstHost;
	hipDeviceptr_t dstDevice;
	hipArray_t dstArray;
	size_t dstPitch, dstHeight;
	size_t WidthInBytes, Height, Depth;
} HIP_MEMCPY3D;

hipError_t hipArrayCreate(hipArray_t *handle,
			  const HIP_ARRAY_DESCRIPTOR *descriptor);
hipError_t hipArray3DCreate(hipArray_t *handle,
			    const HIP_ARRAY3D_DESCRIPTOR *descriptor);
hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR *descriptor,
				 hipArray_t handle);
hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR *descriptor,
				   hipArray_t handle);
hipError_t hipGetChannelDesc(hipChannelFormatDesc *format,
			     hipArray_const_t handle);
hipError_t hipArrayDestroy(hipArray_t handle);

hipError_t hipMemcpyParam2D(const hip_Memcpy2D *copy);
hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D *copy,
				 hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D *copy);
hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D *copy);
hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, hipStream_t handle);

/* In these, x positions, widths and sizes count bytes. */
hipError_t hipMemcpy2DArrayToArray(hipArray_t dst, size_t dst_x, size_t dst_y,
				   hipArray_const_t src, size_t src_x,
				   size_t src_y, size_t width, size_t height,
				   hipMemcpyKind kind);
/* These two run on from the end of a row into the next. */
hipError_t hipMemcpyToArray(hipArray_t dst, size_t x, size_t y, const void *src,
			    size_t size, hipMemcpyKind kind);
hipError_t hipMemcpyFromArray(void *dst, hipArray_const_t src, size_t x,
			      size_t y, size_t size, hipMemcpyKind kind);
/* These stay within an array's first row. */
hipError_t hipMemcpyHtoA(hipArray_t dst, size_t x, const void *src,
			 size_t size);
hipError_t hipMemcpyHtoAAsync(hipArray_t dst, size_t x, const void *src,
			      size_t size, hipStream_t handle);
hipError_t hipMemcpyAtoH(void *dst, hipArray_t src, size_t x, size_t size);
hipError_t hipMemcpyAtoHAsync(void *dst, hipArray_t src, size_t x, size_t size,
			      hipStream_t handle);
hipError_t hipMemcpyDtoA(hipArray_t dst, size_t x, hipDeviceptr_t src,
			 size_t size);
hipError_t hipMemcpyAtoD(hipDeviceptr_t dst, hipArray_t src, size_t x,
			 size_t size);
hipError_t hipMemcpyAtoA(hipArray_t dst, size_t dst_x, hipArray_t src,
			 size_t src_x, size_t size);

/* As in HIP, and unlike in CUDA, @width counts bytes. */
hipError_t hipMemsetD2D8(hipDeviceptr_t dst, size_t pitch, unsigned char value,
			 size_t width, size_t height);
hipError_t hipMemsetD2D16(hipDeviceptr_t dst, size_t pitch,
			  unsigned short value, size_t width, size_t height);
hipError_t hipMemsetD2D32(hipDeviceptr_t dst, size_t pitch, unsigned int value,
			  size_t width, size_t height);
hipError_t hipMemsetD2D8Async(hipDeviceptr_t dst, size_t pitch,
			      unsigned char value, size_t width, size_t height,
			      hipStream_t handle);
hipError_t hipMemsetD2D16Async(hipDeviceptr_t dst, size_t pitch,
			       unsigned short value, size_t width,
			       size_t height, hipStream_t handle);
hipError_t hipMemsetD2D32Async(hipDeviceptr_t dst, size_t pitch,
			       unsigned int value, size_t width, size_t height,
			       hipStream_t handle);

#endif
