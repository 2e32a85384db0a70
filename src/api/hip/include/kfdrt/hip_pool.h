/* HIP's memory pools and driver-style allocation. Include <kfdrt/hip.h>, not
 * this. */
#ifndef KFDRT_HIP_POOL_API_H
#define KFDRT_HIP_POOL_API_H

#include "hip_virtual.h"

/* ---- More calls on allocations and pointers ---- */

hipError_t hipMemAllocHost(void **pointer, size_t size);
hipError_t hipMemAllocPitch(hipDeviceptr_t *pointer, size_t *pitch,
			    size_t width, size_t height,
			    unsigned int element_bytes);
hipError_t hipMemPtrGetInfo(void *pointer, size_t *size);
hipError_t hipPointerSetAttribute(const void *value,
				  hipPointer_attribute attribute,
				  hipDeviceptr_t pointer);
hipError_t hipDrvPointerGetAttributes(unsigned int count,
				      hipPointer_attribute *attributes,
				      void **values, hipDeviceptr_t pointer);
hipError_t hipStreamAttachMemAsync(
	hipStream_t handle, void *pointer, size_t size KFDRT_HIP_DEFAULT(0),
	unsigned int flags KFDRT_HIP_DEFAULT(hipMemAttachSingle));

/* ---- Memory pools ---- */

typedef struct ihipMemPoolHandle_t *hipMemPool_t;

/* The first three are of type int, and the rest of uint64_t. */
typedef enum hipMemPoolAttr {
	hipMemPoolReuseFollowEventDependencies = 1,
	hipMemPoolReuseAllowOpportunistic = 2,
	hipMemPoolReuseAllowInternalDependencies = 3,
	hipMemPoolAttrReleaseThreshold = 4,
	hipMemPoolAttrReservedMemCurrent = 5,
	hipMemPoolAttrReservedMemHigh = 6,
	hipMemPoolAttrUsedMemCurrent = 7,
	hipMemPoolAttrUsedMemHigh = 8,
} hipMemPoolAttr;

typedef struct hipMemPoolProps {
	hipMemAllocationType allocType;
	hipMemAllocationHandleType handleTypes;
	hipMemLocation location;
	void *win32SecurityAttributes;
	size_t maxSize;
	unsigned char reserved[56];
} hipMemPoolProps;

typedef struct hipMemPoolPtrExportData {
	unsigned char reserved[64];
} hipMemPoolPtrExportData;

hipError_t hipMallocAsync(void **pointer, size_t size, hipStream_t handle);
hipError_t hipMallocFromPoolAsync(void **pointer, size_t size,
				  hipMemPool_t pool_handle, hipStream_t handle);
hipError_t hipFreeAsync(void *pointer, hipStream_t handle);

hipError_t hipMemPoolCreate(hipMemPool_t *handle,
			    const hipMemPoolProps *properties);
hipError_t hipMemPoolDestroy(hipMemPool_t handle);
hipError_t hipMemPoolTrimTo(hipMemPool_t handle, size_t keep_bytes);
hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute,
				  void *value);
hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute,
				  void *value);
hipError_t hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t handle,
			       hipMemLocation *location);
hipError_t hipMemPoolSetAccess(hipMemPool_t handle,
			       const hipMemAccessDesc *list, size_t count);

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *handle, int index);
hipError_t hipDeviceGetMemPool(hipMemPool_t *handle, int index);
hipError_t hipDeviceSetMemPool(int index, hipMemPool_t handle);
hipError_t hipMemGetMemPool(hipMemPool_t *handle, hipMemLocation *location,
			    hipMemAllocationType type);
hipError_t hipMemSetMemPool(hipMemLocation *location, hipMemAllocationType type,
			    hipMemPool_t handle);

hipError_t hipMemPoolExportToShareableHandle(void *shared, hipMemPool_t handle,
					     hipMemAllocationHandleType type,
					     unsigned int flags);
hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t *handle,
					       void *shared,
					       hipMemAllocationHandleType type,
					       unsigned int flags);
hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData *data,
				   void *pointer);
hipError_t hipMemPoolImportPointer(void **pointer, hipMemPool_t handle,
				   hipMemPoolPtrExportData *data);

#endif
