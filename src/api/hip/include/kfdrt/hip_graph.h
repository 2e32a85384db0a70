/* HIP's graphs. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_GRAPH_API_H
#define KFDRT_HIP_GRAPH_API_H

typedef struct hipGraphNode *hipGraphNode_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct hipUserObject *hipUserObject_t;

typedef enum hipGraphNodeType {
	hipGraphNodeTypeKernel = 0,
	hipGraphNodeTypeMemcpy = 1,
	hipGraphNodeTypeMemset = 2,
	hipGraphNodeTypeHost = 3,
	hipGraphNodeTypeGraph = 4,
	hipGraphNodeTypeEmpty = 5,
	hipGraphNodeTypeWaitEvent = 6,
	hipGraphNodeTypeEventRecord = 7,
	hipGraphNodeTypeExtSemaphoreSignal = 8,
	hipGraphNodeTypeExtSemaphoreWait = 9,
	hipGraphNodeTypeMemAlloc = 10,
	hipGraphNodeTypeMemFree = 11,
	hipGraphNodeTypeMemcpyFromSymbol = 12,
	hipGraphNodeTypeMemcpyToSymbol = 13,
	hipGraphNodeTypeBatchMemOp = 14,
	hipGraphNodeTypeCount = 15,
} hipGraphNodeType;

typedef enum hipGraphExecUpdateResult {
	hipGraphExecUpdateSuccess = 0,
	hipGraphExecUpdateError = 1,
	hipGraphExecUpdateErrorTopologyChanged = 2,
	hipGraphExecUpdateErrorNodeTypeChanged = 3,
	hipGraphExecUpdateErrorFunctionChanged = 4,
	hipGraphExecUpdateErrorParametersChanged = 5,
	hipGraphExecUpdateErrorNotSupported = 6,
	hipGraphExecUpdateErrorUnsupportedFunctionChange = 7,
} hipGraphExecUpdateResult;

typedef enum hipStreamUpdateCaptureDependenciesFlags {
	hipStreamAddCaptureDependencies = 0,
	hipStreamSetCaptureDependencies = 1,
} hipStreamUpdateCaptureDependenciesFlags;

typedef enum hipGraphMemAttributeType {
	hipGraphMemAttrUsedMemCurrent = 0,
	hipGraphMemAttrUsedMemHigh = 1,
	hipGraphMemAttrReservedMemCurrent = 2,
	hipGraphMemAttrReservedMemHigh = 3,
} hipGraphMemAttributeType;

typedef enum hipUserObjectFlags {
	hipUserObjectNoDestructorSync = 1,
} hipUserObjectFlags;

typedef enum hipUserObjectRetainFlags {
	hipGraphUserObjectMove = 1,
} hipUserObjectRetainFlags;

typedef enum hipGraphInstantiateFlags {
	hipGraphInstantiateFlagAutoFreeOnLaunch = 1,
	hipGraphInstantiateFlagUpload = 2,
	hipGraphInstantiateFlagDeviceLaunch = 4,
	hipGraphInstantiateFlagUseNodePriority = 8,
} hipGraphInstantiateFlags;

typedef enum hipGraphInstantiateResult {
	hipGraphInstantiateSuccess = 0,
	hipGraphInstantiateError = 1,
	hipGraphInstantiateInvalidStructure = 2,
	hipGraphInstantiateNodeOperationNotSupported = 3,
	hipGraphInstantiateMultipleDevicesNotSupported = 4,
} hipGraphInstantiateResult;

typedef enum hipGraphDebugDotFlags {
	hipGraphDebugDotFlagsVerbose = 1 << 0,
	hipGraphDebugDotFlagsKernelNodeParams = 1 << 2,
	hipGraphDebugDotFlagsMemcpyNodeParams = 1 << 3,
	hipGraphDebugDotFlagsMemsetNodeParams = 1 << 4,
	hipGraphDebugDotFlagsHostNodeParams = 1 << 5,
	hipGraphDebugDotFlagsEventNodeParams = 1 << 6,
	hipGraphDebugDotFlagsExtSemasSignalNodeParams = 1 << 7,
	hipGraphDebugDotFlagsExtSemasWaitNodeParams = 1 << 8,
	hipGraphDebugDotFlagsKernelNodeAttributes = 1 << 9,
	hipGraphDebugDotFlagsHandles = 1 << 10,
} hipGraphDebugDotFlags;

typedef struct hipKernelNodeParams {
	dim3 blockDim;
	void **extra;
	void *func;
	dim3 gridDim;
	void **kernelParams;
	unsigned int sharedMemBytes;
} hipKernelNodeParams;

typedef struct hipMemcpyNodeParams {
	int flags;
	int reserved[3];
	hipMemcpy3DParms copyParams;
} hipMemcpyNodeParams;

typedef struct hipMemsetParams {
	void *dst;
	unsigned int elementSize;
	size_t height;
	size_t pitch;
	unsigned int value;
	size_t width;
} hipMemsetParams;

typedef struct hipHostNodeParams {
	hipHostFn_t fn;
	void *userData;
} hipHostNodeParams;

typedef struct hipChildGraphNodeParams {
	hipGraph_t graph;
} hipChildGraphNodeParams;

typedef struct hipEventWaitNodeParams {
	hipEvent_t event;
} hipEventWaitNodeParams;

typedef struct hipEventRecordNodeParams {
	hipEvent_t event;
} hipEventRecordNodeParams;

typedef struct hipMemAllocNodeParams {
	hipMemPoolProps poolProps;
	const hipMemAccessDesc *accessDescs;
	size_t accessDescCount;
	size_t bytesize;
	void *dptr;
} hipMemAllocNodeParams;

typedef struct hipMemFreeNodeParams {
	void *dptr;
} hipMemFreeNodeParams;

typedef struct hipBatchMemOpNodeParams {
	hipCtx_t ctx;
	unsigned int count;
	hipStreamBatchMemOpParams *paramArray;
	unsigned int flags;
} hipBatchMemOpNodeParams;

typedef struct hipGraphNodeParams {
	hipGraphNodeType type;
	int reserved0[3];
	union {
		long long reserved1[29];
		hipKernelNodeParams kernel;
		hipMemcpyNodeParams memcpy;
		hipMemsetParams memset;
		hipHostNodeParams host;
		hipChildGraphNodeParams graph;
		hipEventWaitNodeParams eventWait;
		hipEventRecordNodeParams eventRecord;
		hipMemAllocNodeParams alloc;
		hipMemFreeNodeParams free;
	};
	long long reserved2;
} hipGraphNodeParams;

typedef struct hipGraphEdgeData {
	unsigned char from_port;
	unsigned char reserved[5];
	unsigned char to_port;
	unsigned char type;
} hipGraphEdgeData;

typedef struct hipGraphInstantiateParams {
	hipGraphNode_t errNode_out;
	unsigned long long flags;
	hipGraphInstantiateResult result_out;
	hipStream_t uploadStream;
} hipGraphInstantiateParams;

#define hipKernelNodeAttrID hipLaunchAttributeID
#define hipKernelNodeAttrValue hipLaunchAttributeValue
#define hipKernelNodeAttributeAccessPolicyWindow \
	hipLaunchAttributeAccessPolicyWindow
#define hipKernelNodeAttributeCooperative hipLaunchAttributeCooperative
#define hipKernelNodeAttributePriority hipLaunchAttributePriority

/* ---- Capture ---- */

hipError_t hipStreamBeginCaptureToGraph(hipStream_t handle, hipGraph_t into,
					const hipGraphNode_t *dependencies,
					const hipGraphEdgeData *edge_data,
					size_t count,
					hipStreamCaptureMode mode);
hipError_t hipStreamGetCaptureInfo_v2(
	hipStream_t handle, hipStreamCaptureStatus *status,
	unsigned long long *id KFDRT_HIP_DEFAULT(NULL),
	hipGraph_t *graph KFDRT_HIP_DEFAULT(NULL),
	const hipGraphNode_t **dependencies KFDRT_HIP_DEFAULT(NULL),
	size_t *count KFDRT_HIP_DEFAULT(NULL));
hipError_t
hipStreamUpdateCaptureDependencies(hipStream_t handle,
				   hipGraphNode_t *dependencies, size_t count,
				   unsigned int flags KFDRT_HIP_DEFAULT(0));

/* ---- Graphs and their shape ---- */

hipError_t hipGraphCreate(hipGraph_t *handle, unsigned int flags);
hipError_t hipGraphClone(hipGraph_t *copy, hipGraph_t handle);
hipError_t hipGraphNodeFindInClone(hipGraphNode_t *found, hipGraphNode_t handle,
				   hipGraph_t in);
hipError_t hipGraphAddDependencies(hipGraph_t handle,
				   const hipGraphNode_t *from,
				   const hipGraphNode_t *to, size_t count);
hipError_t hipGraphRemoveDependencies(hipGraph_t handle,
				      const hipGraphNode_t *from,
				      const hipGraphNode_t *to, size_t count);
hipError_t hipGraphGetEdges(hipGraph_t handle, hipGraphNode_t *from,
			    hipGraphNode_t *to, size_t *count);
hipError_t hipGraphGetNodes(hipGraph_t handle, hipGraphNode_t *nodes,
			    size_t *count);
hipError_t hipGraphGetRootNodes(hipGraph_t handle, hipGraphNode_t *nodes,
				size_t *count);
hipError_t hipGraphNodeGetDependencies(hipGraphNode_t handle,
				       hipGraphNode_t *nodes, size_t *count);
hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t handle,
					 hipGraphNode_t *nodes, size_t *count);
hipError_t hipGraphNodeGetType(hipGraphNode_t handle, hipGraphNodeType *type);
hipError_t hipGraphDestroyNode(hipGraphNode_t handle);
hipError_t hipGraphDebugDotPrint(hipGraph_t handle, const char *path,
				 unsigned int flags);

/* ---- Nodes ---- */

hipError_t hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph,
			   const hipGraphNode_t *dependencies, size_t count,
			   hipGraphNodeParams *params);
hipError_t hipGraphNodeSetParams(hipGraphNode_t node,
				 hipGraphNodeParams *params);
hipError_t hipGraphExecNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
				     hipGraphNodeParams *params);
hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph,
				const hipGraphNode_t *dependencies,
				size_t count);

hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
				 const hipGraphNode_t *dependencies,
				 size_t count,
				 const hipKernelNodeParams *params);
hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t handle,
				       hipKernelNodeParams *params);
hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t handle,
				       const hipKernelNodeParams *params);
hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t exec,
					   hipGraphNode_t node,
					   const hipKernelNodeParams *params);
hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t handle,
					  hipKernelNodeAttrID id,
					  hipKernelNodeAttrValue *value);
hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t handle,
					  hipKernelNodeAttrID id,
					  const hipKernelNodeAttrValue *value);
hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from,
					    hipGraphNode_t to);

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
				 const hipGraphNode_t *dependencies,
				 size_t count, const hipMemcpy3DParms *params);
hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node,
				       hipMemcpy3DParms *params);
hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node,
				       const hipMemcpy3DParms *params);
hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t exec,
					   hipGraphNode_t node,
					   hipMemcpy3DParms *params);
hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph,
				   const hipGraphNode_t *dependencies,
				   size_t count, void *dst, const void *src,
				   size_t size, hipMemcpyKind kind);
hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *dst,
					 const void *src, size_t size,
					 hipMemcpyKind kind);
hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec,
					     hipGraphNode_t node, void *dst,
					     const void *src, size_t size,
					     hipMemcpyKind kind);
hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t *node,
					   hipGraph_t graph,
					   const hipGraphNode_t *dependencies,
					   size_t count, void *dst,
					   const void *symbol, size_t size,
					   size_t offset, hipMemcpyKind kind);
hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *dst,
						 const void *symbol,
						 size_t size, size_t offset,
						 hipMemcpyKind kind);
hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(
	hipGraphExec_t exec, hipGraphNode_t node, void *dst, const void *symbol,
	size_t size, size_t offset, hipMemcpyKind kind);
hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *node, hipGraph_t graph,
					 const hipGraphNode_t *dependencies,
					 size_t count, const void *symbol,
					 const void *src, size_t size,
					 size_t offset, hipMemcpyKind kind);
hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node,
					       const void *symbol,
					       const void *src, size_t size,
					       size_t offset,
					       hipMemcpyKind kind);
hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(
	hipGraphExec_t exec, hipGraphNode_t node, const void *symbol,
	const void *src, size_t size, size_t offset, hipMemcpyKind kind);
hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *dependencies,
				    size_t count, const HIP_MEMCPY3D *params,
				    hipCtx_t context);
hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node,
					  HIP_MEMCPY3D *params);
hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node,
					  const HIP_MEMCPY3D *params);
hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t exec,
					      hipGraphNode_t node,
					      const HIP_MEMCPY3D *params,
					      hipCtx_t context);

hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
				 const hipGraphNode_t *dependencies,
				 size_t count, const hipMemsetParams *params);
hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node,
				       hipMemsetParams *params);
hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node,
				       const hipMemsetParams *params);
hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t exec,
					   hipGraphNode_t node,
					   const hipMemsetParams *params);
hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *dependencies,
				    size_t count, const hipMemsetParams *params,
				    hipCtx_t context);
hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t exec,
					      hipGraphNode_t node,
					      const hipMemsetParams *params,
					      hipCtx_t context);

hipError_t hipGraphAddHostNode(hipGraphNode_t *node, hipGraph_t graph,
			       const hipGraphNode_t *dependencies, size_t count,
			       const hipHostNodeParams *params);
hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node,
				     hipHostNodeParams *params);
hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node,
				     const hipHostNodeParams *params);
hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t exec,
					 hipGraphNode_t node,
					 const hipHostNodeParams *params);

hipError_t hipGraphAddBatchMemOpNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *dependencies,
				     size_t count,
				     const hipBatchMemOpNodeParams *params);
hipError_t hipGraphBatchMemOpNodeGetParams(hipGraphNode_t node,
					   hipBatchMemOpNodeParams *params);
hipError_t hipGraphBatchMemOpNodeSetParams(hipGraphNode_t node,
					   hipBatchMemOpNodeParams *params);
hipError_t
hipGraphExecBatchMemOpNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
				    const hipBatchMemOpNodeParams *params);

hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph,
				      const hipGraphNode_t *dependencies,
				      size_t count, hipEvent_t event);
hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node,
					   hipEvent_t *event);
hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node,
					   hipEvent_t event);
hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec,
					       hipGraphNode_t node,
					       hipEvent_t event);
hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *dependencies,
				    size_t count, hipEvent_t event);
hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node,
					 hipEvent_t *event);
hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event);
hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec,
					     hipGraphNode_t node,
					     hipEvent_t event);

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *dependencies,
				     size_t count, hipGraph_t child);
hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t handle,
					  hipGraph_t *child);
hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t exec,
					       hipGraphNode_t node,
					       hipGraph_t child);

/* ---- Memory that graphs allocate ---- */

hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph,
				   const hipGraphNode_t *dependencies,
				   size_t count, hipMemAllocNodeParams *params);
hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node,
					 hipMemAllocNodeParams *params);
hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
				  const hipGraphNode_t *dependencies,
				  size_t count, void *pointer);
hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *dependencies,
				     size_t count, hipDeviceptr_t pointer);
hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *pointer);
hipError_t hipDeviceGetGraphMemAttribute(int index,
					 hipGraphMemAttributeType attribute,
					 void *value);
hipError_t hipDeviceSetGraphMemAttribute(int index,
					 hipGraphMemAttributeType attribute,
					 void *value);
hipError_t hipDeviceGraphMemTrim(int index);

/* ---- Executable graphs ---- */

hipError_t hipGraphInstantiate(hipGraphExec_t *handle, hipGraph_t graph,
			       hipGraphNode_t *culprit, char *log,
			       size_t log_size);
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *handle,
					hipGraph_t graph,
					unsigned long long flags);
hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *handle,
					 hipGraph_t graph,
					 hipGraphInstantiateParams *params);
hipError_t hipGraphExecDestroy(hipGraphExec_t handle);
hipError_t hipGraphExecGetFlags(hipGraphExec_t handle,
				unsigned long long *flags);
hipError_t hipGraphExecUpdate(hipGraphExec_t handle, hipGraph_t source,
			      hipGraphNode_t *culprit,
			      hipGraphExecUpdateResult *result);
hipError_t hipGraphNodeGetEnabled(hipGraphExec_t handle,
				  hipGraphNode_t original,
				  unsigned int *enabled);
hipError_t hipGraphNodeSetEnabled(hipGraphExec_t handle,
				  hipGraphNode_t original,
				  unsigned int enabled);
hipError_t hipGraphUpload(hipGraphExec_t handle, hipStream_t on);
hipError_t hipGraphLaunch(hipGraphExec_t handle, hipStream_t on);

/* ---- User objects ---- */

hipError_t hipUserObjectCreate(hipUserObject_t *handle, void *context,
			       hipHostFn_t destroy, unsigned int count,
			       unsigned int flags);
hipError_t hipUserObjectRetain(hipUserObject_t handle,
			       unsigned int count KFDRT_HIP_DEFAULT(1));
hipError_t hipUserObjectRelease(hipUserObject_t handle,
				unsigned int count KFDRT_HIP_DEFAULT(1));
hipError_t hipGraphRetainUserObject(hipGraph_t handle, hipUserObject_t object,
				    unsigned int count KFDRT_HIP_DEFAULT(1),
				    unsigned int flags KFDRT_HIP_DEFAULT(0));
hipError_t hipGraphReleaseUserObject(hipGraph_t handle, hipUserObject_t object,
				     unsigned int count KFDRT_HIP_DEFAULT(1));

#endif
