/* HIP's handles, flags and argument structs. Include <kfdrt/hip.h>, not this.
 */
#ifndef KFDRT_HIP_TYPES_H
#define KFDRT_HIP_TYPES_H

#include "hip_errors.h"

#include <stddef.h>
#include <stdint.h>

typedef int hipDevice_t;
typedef void *hipDeviceptr_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipArray *hipArray_t;
typedef const struct hipArray *hipArray_const_t;

/* ---- Devices ---- */

#define hipCpuDeviceId (-1)
#define hipInvalidDeviceId (-2)

#define hipDeviceScheduleAuto 0x0
#define hipDeviceScheduleSpin 0x1
#define hipDeviceScheduleYield 0x2
#define hipDeviceScheduleBlockingSync 0x4
#define hipDeviceScheduleMask 0x7
#define hipDeviceMapHost 0x8
#define hipDeviceLmemResizeToMax 0x10

/* ---- Memory ---- */

#define hipDeviceMallocDefault 0x0
#define hipDeviceMallocFinegrained 0x1
#define hipMallocSignalMemory 0x2
#define hipDeviceMallocUncached 0x3
#define hipDeviceMallocContiguous 0x4

#define hipHostMallocDefault 0x0
#define hipHostMallocPortable 0x1
#define hipHostMallocMapped 0x2
#define hipHostMallocWriteCombined 0x4
#define hipHostMallocUncached 0x10000000
#define hipHostAllocUncached hipHostMallocUncached
#define hipHostMallocNumaUser 0x20000000
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000
#define hipHostAllocDefault 0x0
#define hipHostAllocPortable 0x1
#define hipHostAllocMapped 0x2
#define hipHostAllocWriteCombined 0x4

#define hipMemAttachGlobal 0x1
#define hipMemAttachHost 0x2
#define hipMemAttachSingle 0x4

#define hipHostRegisterDefault 0x0
#define hipHostRegisterPortable 0x1
#define hipHostRegisterMapped 0x2
#define hipHostRegisterIoMemory 0x4
#define hipHostRegisterReadOnly 0x8
#define hipExtHostRegisterCoarseGrained 0x8
#define hipExtHostRegisterUncached 0x80000000

typedef enum hipMemoryType {
	hipMemoryTypeUnregistered = 0,
	hipMemoryTypeHost = 1,
	hipMemoryTypeDevice = 2,
	hipMemoryTypeManaged = 3,
	hipMemoryTypeArray = 10,
	hipMemoryTypeUnified = 11,
} hipMemoryType;

typedef struct hipPointerAttribute_t {
	hipMemoryType type;
	int device;
	void *devicePointer, *hostPointer;
	int isManaged;
	unsigned int allocationFlags;
} hipPointerAttribute_t;

typedef enum hipPointer_attribute {
	HIP_POINTER_ATTRIBUTE_CONTEXT = 1,
	HIP_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
	HIP_POINTER_ATTRIBUTE_DEVICE_POINTER = 3,
	HIP_POINTER_ATTRIBUTE_HOST_POINTER = 4,
	HIP_POINTER_ATTRIBUTE_P2P_TOKENS = 5,
	HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS = 6,
	HIP_POINTER_ATTRIBUTE_BUFFER_ID = 7,
	HIP_POINTER_ATTRIBUTE_IS_MANAGED = 8,
	HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
	HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE = 10,
	HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
	HIP_POINTER_ATTRIBUTE_RANGE_SIZE = 12,
	HIP_POINTER_ATTRIBUTE_MAPPED = 13,
	HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES = 14,
	HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE = 15,
	HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS = 16,
	HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE = 17,
} hipPointer_attribute;

typedef enum hipMemLocationType {
	hipMemLocationTypeInvalid = 0,
	hipMemLocationTypeDevice = 1,
	hipMemLocationTypeHost = 2,
	hipMemLocationTypeHostNuma = 3,
	hipMemLocationTypeHostNumaCurrent = 4,
} hipMemLocationType;

typedef struct hipMemLocation {
	hipMemLocationType type;
	int id;
} hipMemLocation;

typedef enum hipMemoryAdvise {
	hipMemAdviseSetReadMostly = 1,
	hipMemAdviseUnsetReadMostly = 2,
	hipMemAdviseSetPreferredLocation = 3,
	hipMemAdviseUnsetPreferredLocation = 4,
	hipMemAdviseSetAccessedBy = 5,
	hipMemAdviseUnsetAccessedBy = 6,
	hipMemAdviseSetCoarseGrain = 100,
	hipMemAdviseUnsetCoarseGrain = 101,
} hipMemoryAdvise;

typedef enum hipMemRangeAttribute {
	hipMemRangeAttributeReadMostly = 1,
	hipMemRangeAttributePreferredLocation = 2,
	hipMemRangeAttributeAccessedBy = 3,
	hipMemRangeAttributeLastPrefetchLocation = 4,
	hipMemRangeAttributeCoherencyMode = 100,
} hipMemRangeAttribute;

typedef enum hipMemRangeCoherencyMode {
	hipMemRangeCoherencyModeFineGrain = 0,
	hipMemRangeCoherencyModeCoarseGrain = 1,
} hipMemRangeCoherencyMode;

/* ---- Arrays ---- */

#define hipArrayDefault 0x0
#define hipArrayLayered 0x1
#define hipArraySurfaceLoadStore 0x2
#define hipArrayCubemap 0x4
#define hipArrayTextureGather 0x8

typedef enum hipChannelFormatKind {
	hipChannelFormatKindSigned = 0,
	hipChannelFormatKindUnsigned = 1,
	hipChannelFormatKindFloat = 2,
	hipChannelFormatKindNone = 3,
} hipChannelFormatKind;

typedef struct hipChannelFormatDesc {
	int x, y, z, w; /* bits */
	hipChannelFormatKind f;
} hipChannelFormatDesc;

/* ---- Copies ---- */

typedef enum hipMemcpyKind {
	hipMemcpyHostToHost = 0,
	hipMemcpyHostToDevice = 1,
	hipMemcpyDeviceToHost = 2,
	hipMemcpyDeviceToDevice = 3,
	hipMemcpyDefault = 4,
	hipMemcpyDeviceToDeviceNoCU = 1024,
} hipMemcpyKind;

typedef enum hipMemcpyFlags {
	hipMemcpyFlagDefault = 0x0,
	hipMemcpyFlagPreferOverlapWithCompute = 0x1,
	hipMemcpyFlagExtPreferCE = 0x100,
	hipMemcpyFlagExtOpSwap = 0x200,
	hipMemcpyFlagExtOpIndirectSrc = 0x400,
	hipMemcpyFlagExtOpIndirectDst = 0x800,
} hipMemcpyFlags;

typedef enum hipMemcpySrcAccessOrder {
	hipMemcpySrcAccessOrderInvalid = 0,
	hipMemcpySrcAccessOrderStream = 1,
	hipMemcpySrcAccessOrderDuringApiCall = 2,
	hipMemcpySrcAccessOrderAny = 3,
} hipMemcpySrcAccessOrder;

typedef struct hipMemcpyAttributes {
	hipMemcpySrcAccessOrder srcAccessOrder;
	hipMemLocation srcLocHint, dstLocHint;
	unsigned int flags;
} hipMemcpyAttributes;

typedef struct hipExtent {
	size_t width, height, depth;
} hipExtent;

typedef struct hipPos {
	size_t x, y, z;
} hipPos;

typedef struct hipOffset3D {
	size_t x, y, z;
} hipOffset3D;

typedef struct hipPitchedPtr {
	void *ptr;
	size_t pitch, xsize, ysize;
} hipPitchedPtr;

typedef struct hipMemcpy3DParms {
	hipArray_t srcArray;
	hipPos srcPos;
	hipPitchedPtr srcPtr;
	hipArray_t dstArray;
	hipPos dstPos;
	hipPitchedPtr dstPtr;
	hipExtent extent;
	hipMemcpyKind kind;
} hipMemcpy3DParms;

typedef struct hipMemcpy3DPeerParms {
	hipArray_t srcArray;
	hipPos srcPos;
	hipPitchedPtr srcPtr;
	int srcDevice;
	hipArray_t dstArray;
	hipPos dstPos;
	hipPitchedPtr dstPtr;
	int dstDevice;
	hipExtent extent;
} hipMemcpy3DPeerParms;

typedef enum hipMemcpy3DOperandType {
	hipMemcpyOperandTypePointer = 1,
	hipMemcpyOperandTypeArray = 2,
} hipMemcpy3DOperandType;

typedef struct hipMemcpy3DOperand {
	hipMemcpy3DOperandType type;
	union {
		struct {
			void *ptr;
			size_t rowLength, layerHeight; /* 0: packed */
			hipMemLocation locHint;
		} ptr;
		struct {
			hipArray_t array;
			hipOffset3D offset;
		} array;
	} op;
} hipMemcpy3DOperand;

/* Lengths count elements: the array's if there is one, and otherwise bytes. */
typedef struct hipMemcpy3DBatchOp {
	hipMemcpy3DOperand src, dst;
	hipExtent extent;
	hipMemcpySrcAccessOrder srcAccessOrder;
	unsigned int flags;
} hipMemcpy3DBatchOp;

static inline hipExtent make_hipExtent(size_t width, size_t height,
				       size_t depth)
{
	hipExtent extent = { width, height, depth };

	return extent;
}

static inline hipPos make_hipPos(size_t x, size_t y, size_t z)
{
	hipPos position = { x, y, z };

	return position;
}

static inline hipPitchedPtr make_hipPitchedPtr(void *pointer, size_t pitch,
					       size_t xsize, size_t ysize)
{
	hipPitchedPtr pitched = { pointer, pitch, xsize, ysize };

	return pitched;
}

/* ---- Streams and events ---- */

#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)

#define hipStreamDefault 0x0
#define hipStreamNonBlocking 0x1

#define hipEventDefault 0x0
#define hipEventBlockingSync 0x1
#define hipEventDisableTiming 0x2
#define hipEventInterprocess 0x4
#define hipEventDisableSystemFence 0x20000000
#define hipEventReleaseToDevice 0x40000000
#define hipEventReleaseToSystem 0x80000000
#define hipEventRecordExternal 0x1
#define hipEventWaitExternal 0x1

#define hipStreamWaitValueGte 0x0
#define hipStreamWaitValueEq 0x1
#define hipStreamWaitValueAnd 0x2
#define hipStreamWaitValueNor 0x3
#define hipExtStreamWriteValueIncrement 0x1000
#define hipExtStreamWriteValueDecrement 0x1001

typedef void (*hipHostFn_t)(void *context);
typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status,
				    void *context);

typedef enum hipStreamBatchMemOpType {
	hipStreamMemOpWaitValue32 = 1,
	hipStreamMemOpWriteValue32 = 2,
	hipStreamMemOpWaitValue64 = 4,
	hipStreamMemOpWriteValue64 = 5,
} hipStreamBatchMemOpType;

struct kfdrt_hip_value_op {
	hipStreamBatchMemOpType operation;
	hipDeviceptr_t address;
	union {
		uint32_t value;
		uint64_t value64;
	};
	unsigned int flags;
	hipDeviceptr_t alias;
};

typedef union hipStreamBatchMemOpParams_union {
	hipStreamBatchMemOpType operation;
	struct kfdrt_hip_value_op waitValue, writeValue;
	uint64_t pad[6];
} hipStreamBatchMemOpParams;

typedef enum hipStreamCaptureMode {
	hipStreamCaptureModeGlobal = 0,
	hipStreamCaptureModeThreadLocal = 1,
	hipStreamCaptureModeRelaxed = 2,
} hipStreamCaptureMode;

typedef enum hipStreamCaptureStatus {
	hipStreamCaptureStatusNone = 0,
	hipStreamCaptureStatusActive = 1,
	hipStreamCaptureStatusInvalidated = 2,
} hipStreamCaptureStatus;

/* ---- Kernels ---- */

#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)

typedef struct dim3 {
	uint32_t x, y, z;
#ifdef __cplusplus
	constexpr dim3(uint32_t nx = 1, uint32_t ny = 1, uint32_t nz = 1)
	    : x(nx), y(ny), z(nz)
	{
	}
#endif
} dim3;

typedef struct hipFuncAttributes {
	int binaryVersion, cacheModeCA;
	size_t constSizeBytes, localSizeBytes;
	int maxDynamicSharedSizeBytes, maxThreadsPerBlock, numRegs;
	int preferredShmemCarveout, ptxVersion;
	size_t sharedSizeBytes;
} hipFuncAttributes;

/* No option changes the loading of a compiled code object. */
typedef int hipJitOption;

#endif
