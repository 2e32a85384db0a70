/* The layouts that programs built against HIP 7 expect, on x86-64. */
#include <kfdrt/hip.h>

#include <assert.h>

#define SIZE(type, size) static_assert(sizeof(type) == (size), #type)
#define AT(type, field, offset) \
	static_assert(offsetof(type, field) == (offset), #type "." #field)

SIZE(hipError_t, 4);
SIZE(dim3, 12);
SIZE(hipExtent, 24);
SIZE(hipPos, 24);
SIZE(hipOffset3D, 24);
SIZE(hipPitchedPtr, 32);
SIZE(hipChannelFormatDesc, 20);

SIZE(hipMemLocation, 8);
AT(hipMemLocation, id, 4);

SIZE(hipMemcpyAttributes, 24);
AT(hipMemcpyAttributes, srcLocHint, 4);
AT(hipMemcpyAttributes, dstLocHint, 12);
AT(hipMemcpyAttributes, flags, 20);

SIZE(hipMemcpy3DOperand, 40);
AT(hipMemcpy3DOperand, op.ptr.ptr, 8);
AT(hipMemcpy3DOperand, op.ptr.rowLength, 16);
AT(hipMemcpy3DOperand, op.ptr.layerHeight, 24);
AT(hipMemcpy3DOperand, op.ptr.locHint, 32);
AT(hipMemcpy3DOperand, op.array.array, 8);
AT(hipMemcpy3DOperand, op.array.offset, 16);

SIZE(hipMemcpy3DBatchOp, 112);
AT(hipMemcpy3DBatchOp, dst, 40);
AT(hipMemcpy3DBatchOp, extent, 80);
AT(hipMemcpy3DBatchOp, srcAccessOrder, 104);
AT(hipMemcpy3DBatchOp, flags, 108);

SIZE(hipMemcpy3DParms, 160);
AT(hipMemcpy3DParms, srcPos, 8);
AT(hipMemcpy3DParms, srcPtr, 32);
AT(hipMemcpy3DParms, dstArray, 64);
AT(hipMemcpy3DParms, dstPos, 72);
AT(hipMemcpy3DParms, dstPtr, 96);
AT(hipMemcpy3DParms, extent, 128);
AT(hipMemcpy3DParms, kind, 152);

SIZE(hipMemcpy3DPeerParms, 168);
AT(hipMemcpy3DPeerParms, srcDevice, 64);
AT(hipMemcpy3DPeerParms, dstDevice, 136);

SIZE(hipPointerAttribute_t, 32);
AT(hipPointerAttribute_t, devicePointer, 8);
AT(hipPointerAttribute_t, isManaged, 24);

SIZE(hipStreamBatchMemOpParams, 48);
AT(hipStreamBatchMemOpParams, waitValue.address, 8);
AT(hipStreamBatchMemOpParams, waitValue.value64, 16);
AT(hipStreamBatchMemOpParams, waitValue.flags, 24);

SIZE(hipFuncAttributes, 56);
AT(hipFuncAttributes, localSizeBytes, 16);
AT(hipFuncAttributes, sharedSizeBytes, 48);

SIZE(hipDeviceProp_t, 1472);
AT(hipDeviceProp_t, totalGlobalMem, 288);
AT(hipDeviceProp_t, managedMemory, 652);
AT(hipDeviceProp_t, pageableMemoryAccess, 672);
AT(hipDeviceProp_t, concurrentManagedAccess, 676);
AT(hipDeviceProp_t, gcnArchName, 1160);
AT(hipDeviceProp_t, isLargeBar, 1464);
