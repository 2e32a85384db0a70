/* HIP's virtual memory and sharing between processes. Include <kfdrt/hip.h>,
 * not this. */
#ifndef KFDRT_HIP_VIRTUAL_API_H
#define KFDRT_HIP_VIRTUAL_API_H

/* ---- Virtual memory ---- */

typedef struct ihipMemGenericAllocationHandle *hipMemGenericAllocationHandle_t;
typedef struct hipArrayMapInfo hipArrayMapInfo;

typedef enum hipMemAllocationType {
	hipMemAllocationTypeInvalid = 0,
	hipMemAllocationTypePinned = 1,
	hipMemAllocationTypeManaged = 2,
	hipMemAllocationTypeUncached = 0x40000000,
	hipMemAllocationTypeMax = 0x7fffffff,
} hipMemAllocationType;

typedef enum hipMemAllocationHandleType {
	hipMemHandleTypeNone = 0,
	hipMemHandleTypePosixFileDescriptor = 1,
	hipMemHandleTypeWin32 = 2,
	hipMemHandleTypeWin32Kmt = 4,
	hipMemHandleTypeFabric = 8,
} hipMemAllocationHandleType;

typedef enum hipMemAccessFlags {
	hipMemAccessFlagsProtNone = 0,
	hipMemAccessFlagsProtRead = 1,
	hipMemAccessFlagsProtReadWrite = 3,
} hipMemAccessFlags;

typedef struct hipMemAccessDesc {
	hipMemLocation location;
	hipMemAccessFlags flags;
} hipMemAccessDesc;

typedef struct hipMemAllocationProp {
	hipMemAllocationType type;
	union {
		hipMemAllocationHandleType requestedHandleType;
		hipMemAllocationHandleType requestedHandleTypes;
	};
	hipMemLocation location;
	void *win32HandleMetaData;
	struct {
		unsigned char compressionType, gpuDirectRDMACapable;
		unsigned short usage;
	} allocFlags;
} hipMemAllocationProp;

typedef enum hipMemAllocationGranularity_flags {
	hipMemAllocationGranularityMinimum = 0,
	hipMemAllocationGranularityRecommended = 1,
} hipMemAllocationGranularity_flags;

typedef enum hipMemRangeHandleType {
	hipMemRangeHandleTypeDmaBufFd = 1,
	hipMemRangeHandleTypeMax = 0x7fffffff,
} hipMemRangeHandleType;

hipError_t hipMemAddressReserve(void **pointer, size_t size, size_t alignment,
				void *hint, unsigned long long flags);
hipError_t hipMemAddressFree(void *pointer, size_t size);
hipError_t
hipMemGetAllocationGranularity(size_t *granularity,
			       const hipMemAllocationProp *properties,
			       hipMemAllocationGranularity_flags option);
hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *handle, size_t size,
			const hipMemAllocationProp *properties,
			unsigned long long flags);
hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle);
hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t *handle,
					void *pointer);
hipError_t
hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *properties,
					hipMemGenericAllocationHandle_t handle);
hipError_t hipMemExportToShareableHandle(void *descriptor,
					 hipMemGenericAllocationHandle_t handle,
					 hipMemAllocationHandleType type,
					 unsigned long long flags);
hipError_t
hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t *handle,
				void *descriptor,
				hipMemAllocationHandleType type);
hipError_t hipMemMap(void *pointer, size_t size, size_t offset,
		     hipMemGenericAllocationHandle_t handle,
		     unsigned long long flags);
hipError_t hipMemMapArrayAsync(hipArrayMapInfo *list, unsigned int count,
			       hipStream_t stream);
hipError_t hipMemUnmap(void *pointer, size_t size);
hipError_t hipMemSetAccess(void *pointer, size_t size,
			   const hipMemAccessDesc *list, size_t count);
hipError_t hipMemGetAccess(unsigned long long *flags,
			   const hipMemLocation *location, void *pointer);
hipError_t hipMemGetHandleForAddressRange(void *descriptor,
					  hipDeviceptr_t pointer, size_t size,
					  hipMemRangeHandleType type,
					  unsigned long long flags);

/* ---- Sharing between processes ---- */

#define HIP_IPC_HANDLE_SIZE 64
#define hipIpcMemLazyEnablePeerAccess 0x1

typedef struct hipIpcMemHandle_st {
	char reserved[HIP_IPC_HANDLE_SIZE];
} hipIpcMemHandle_t;

typedef struct hipIpcEventHandle_st {
	char reserved[HIP_IPC_HANDLE_SIZE];
} hipIpcEventHandle_t;

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *pointer);
hipError_t hipIpcOpenMemHandle(void **pointer, hipIpcMemHandle_t handle,
			       unsigned int flags);
hipError_t hipIpcCloseMemHandle(void *pointer);
hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t *handle, hipEvent_t event);
hipError_t hipIpcOpenEventHandle(hipEvent_t *event, hipIpcEventHandle_t handle);

#endif
