/* The names of the numbers that AMD's tracers give to calls and to commands. */
#include <kfdrt/hip.h>

#include <string.h>

#define FIRST_CALL 1
#define FIRST_OPENCL_COMMAND 0x11f0
#define FIRST_AMD_COMMAND 0x4501

/*
 * Names in the order of their numbers, each ended by a NUL. An empty one is a
 * number that is not in use. Pointers to them would need relocating at load.
 */
/* clang-format off */
static const char calls[] =
	"__hipPopCallConfiguration\0__hipPushCallConfiguration\0"
	"hipArray3DCreate\0hipArrayCreate\0hipArrayDestroy\0"
	"hipChooseDeviceR0000\0hipConfigureCall\0hipCtxCreate\0hipCtxDestroy\0"
	"hipCtxDisablePeerAccess\0hipCtxEnablePeerAccess\0"
	"hipCtxGetApiVersion\0hipCtxGetCacheConfig\0hipCtxGetCurrent\0"
	"hipCtxGetDevice\0hipCtxGetFlags\0hipCtxGetSharedMemConfig\0"
	"hipCtxPopCurrent\0hipCtxPushCurrent\0hipCtxSetCacheConfig\0"
	"hipCtxSetCurrent\0hipCtxSetSharedMemConfig\0hipCtxSynchronize\0"
	"hipDestroyExternalMemory\0hipDestroyExternalSemaphore\0"
	"hipDeviceCanAccessPeer\0hipDeviceComputeCapability\0"
	"hipDeviceDisablePeerAccess\0hipDeviceEnablePeerAccess\0hipDeviceGet\0"
	"hipDeviceGetAttribute\0hipDeviceGetByPCIBusId\0"
	"hipDeviceGetCacheConfig\0hipDeviceGetLimit\0hipDeviceGetName\0"
	"hipDeviceGetP2PAttribute\0hipDeviceGetPCIBusId\0"
	"hipDeviceGetSharedMemConfig\0hipDeviceGetStreamPriorityRange\0"
	"hipDevicePrimaryCtxGetState\0hipDevicePrimaryCtxRelease\0"
	"hipDevicePrimaryCtxReset\0hipDevicePrimaryCtxRetain\0"
	"hipDevicePrimaryCtxSetFlags\0hipDeviceReset\0"
	"hipDeviceSetCacheConfig\0hipDeviceSetSharedMemConfig\0"
	"hipDeviceSynchronize\0hipDeviceTotalMem\0\0hipDrvMemcpy2DUnaligned\0"
	"hipDrvMemcpy3D\0hipDrvMemcpy3DAsync\0hipEventCreate\0"
	"hipEventCreateWithFlags\0hipEventDestroy\0hipEventElapsedTime\0"
	"hipEventQuery\0hipEventRecord\0hipEventSynchronize\0"
	"hipExtGetLinkTypeAndHopCount\0hipExtLaunchKernel\0"
	"hipExtLaunchMultiKernelMultiDevice\0hipExtMallocWithFlags\0"
	"hipExtModuleLaunchKernel\0hipExtStreamCreateWithCUMask\0"
	"hipExtStreamGetCUMask\0hipExternalMemoryGetMappedBuffer\0hipFree\0"
	"hipFreeArray\0hipFreeHost\0hipFreeMipmappedArray\0"
	"hipFuncGetAttribute\0hipFuncGetAttributes\0hipFuncSetAttribute\0"
	"hipFuncSetCacheConfig\0hipFuncSetSharedMemConfig\0hipGetDevice\0"
	"hipGetDeviceCount\0hipGetDeviceFlags\0hipGetDevicePropertiesR0000\0\0"
	"\0hipGetLastError\0hipGetMipmappedArrayLevel\0hipGetSymbolAddress\0"
	"hipGetSymbolSize\0hipHccModuleLaunchKernel\0hipHostAlloc\0"
	"hipHostFree\0hipHostGetDevicePointer\0hipHostGetFlags\0"
	"hipHostMalloc\0hipHostRegister\0hipHostUnregister\0"
	"hipImportExternalMemory\0hipImportExternalSemaphore\0hipInit\0"
	"hipIpcCloseMemHandle\0hipIpcGetEventHandle\0hipIpcGetMemHandle\0"
	"hipIpcOpenEventHandle\0hipIpcOpenMemHandle\0hipLaunchByPtr\0"
	"hipLaunchCooperativeKernel\0hipLaunchCooperativeKernelMultiDevice\0"
	"hipLaunchKernel\0hipMalloc\0hipMalloc3D\0hipMalloc3DArray\0"
	"hipMallocArray\0hipMallocHost\0hipMallocManaged\0"
	"hipMallocMipmappedArray\0hipMallocPitch\0hipMemAdvise\0"
	"hipMemAllocHost\0hipMemAllocPitch\0hipMemGetAddressRange\0"
	"hipMemGetInfo\0hipMemPrefetchAsync\0hipMemPtrGetInfo\0"
	"hipMemRangeGetAttribute\0hipMemRangeGetAttributes\0hipMemcpy\0"
	"hipMemcpy2D\0hipMemcpy2DAsync\0hipMemcpy2DFromArray\0"
	"hipMemcpy2DFromArrayAsync\0hipMemcpy2DToArray\0"
	"hipMemcpy2DToArrayAsync\0hipMemcpy3D\0hipMemcpy3DAsync\0"
	"hipMemcpyAsync\0hipMemcpyAtoH\0hipMemcpyDtoD\0hipMemcpyDtoDAsync\0"
	"hipMemcpyDtoH\0hipMemcpyDtoHAsync\0hipMemcpyFromArray\0"
	"hipMemcpyFromSymbol\0hipMemcpyFromSymbolAsync\0hipMemcpyHtoA\0"
	"hipMemcpyHtoD\0hipMemcpyHtoDAsync\0hipMemcpyParam2D\0"
	"hipMemcpyParam2DAsync\0hipMemcpyPeer\0hipMemcpyPeerAsync\0"
	"hipMemcpyToArray\0hipMemcpyToSymbol\0hipMemcpyToSymbolAsync\0"
	"hipMemcpyWithStream\0hipMemset\0hipMemset2D\0hipMemset2DAsync\0"
	"hipMemset3D\0hipMemset3DAsync\0hipMemsetAsync\0hipMemsetD16\0"
	"hipMemsetD16Async\0hipMemsetD32\0hipMemsetD32Async\0hipMemsetD8\0"
	"hipMemsetD8Async\0hipModuleGetFunction\0hipModuleGetGlobal\0"
	"hipModuleGetTexRef\0hipModuleLaunchKernel\0hipModuleLoad\0"
	"hipModuleLoadData\0hipModuleLoadDataEx\0"
	"hipModuleOccupancyMaxActiveBlocksPerMultiprocessor\0"
	"hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags\0"
	"hipModuleOccupancyMaxPotentialBlockSize\0"
	"hipModuleOccupancyMaxPotentialBlockSizeWithFlags\0hipModuleUnload\0"
	"hipOccupancyMaxActiveBlocksPerMultiprocessor\0"
	"hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags\0"
	"hipOccupancyMaxPotentialBlockSize\0hipPeekAtLastError\0"
	"hipPointerGetAttributes\0hipProfilerStart\0hipProfilerStop\0\0"
	"hipSetDevice\0hipSetDeviceFlags\0hipSetupArgument\0"
	"hipSignalExternalSemaphoresAsync\0hipStreamAddCallback\0"
	"hipStreamAttachMemAsync\0hipStreamCreate\0hipStreamCreateWithFlags\0"
	"hipStreamCreateWithPriority\0hipStreamDestroy\0hipStreamGetFlags\0"
	"hipStreamGetPriority\0hipStreamQuery\0hipStreamSynchronize\0"
	"hipStreamWaitEvent\0hipStreamWaitValue32\0hipStreamWaitValue64\0"
	"hipStreamWriteValue32\0hipStreamWriteValue64\0"
	"hipWaitExternalSemaphoresAsync\0hipCreateSurfaceObject\0"
	"hipDestroySurfaceObject\0hipGraphAddKernelNode\0"
	"hipGraphAddMemcpyNode\0hipGraphAddMemsetNode\0hipGraphCreate\0"
	"hipGraphDestroy\0hipGraphExecDestroy\0hipGraphInstantiate\0"
	"hipGraphLaunch\0hipMipmappedArrayCreate\0hipMipmappedArrayDestroy\0"
	"hipMipmappedArrayGetLevel\0hipStreamBeginCapture\0"
	"hipStreamEndCapture\0hipTexRefGetAddress\0hipTexRefGetFlags\0"
	"hipTexRefGetFormat\0hipTexRefGetMaxAnisotropy\0"
	"hipTexRefGetMipMappedArray\0hipTexRefGetMipmapLevelBias\0"
	"hipTexRefGetMipmapLevelClamp\0hipTexRefSetAddress\0"
	"hipTexRefSetAddress2D\0hipTexRefSetBorderColor\0hipTexRefSetFormat\0"
	"hipTexRefSetMaxAnisotropy\0hipTexRefSetMipmapLevelClamp\0"
	"hipTexRefSetMipmappedArray\0hipGLGetDevices\0"
	"hipGraphAddDependencies\0hipGraphAddEmptyNode\0"
	"hipGraphExecKernelNodeSetParams\0hipGraphGetNodes\0"
	"hipGraphGetRootNodes\0hipGraphKernelNodeGetParams\0"
	"hipGraphKernelNodeSetParams\0hipGraphMemcpyNodeGetParams\0"
	"hipGraphMemcpyNodeSetParams\0hipGraphMemsetNodeGetParams\0"
	"hipGraphMemsetNodeSetParams\0hipGraphicsGLRegisterBuffer\0"
	"hipGraphicsMapResources\0hipGraphicsResourceGetMappedPointer\0"
	"hipGraphicsUnmapResources\0hipGraphicsUnregisterResource\0"
	"hipGraphAddChildGraphNode\0hipGraphAddEventRecordNode\0"
	"hipGraphAddEventWaitNode\0hipGraphAddHostNode\0"
	"hipGraphAddMemcpyNode1D\0hipGraphAddMemcpyNodeFromSymbol\0"
	"hipGraphAddMemcpyNodeToSymbol\0hipGraphChildGraphNodeGetGraph\0"
	"hipGraphClone\0hipGraphDestroyNode\0hipGraphEventRecordNodeGetEvent\0"
	"hipGraphEventRecordNodeSetEvent\0hipGraphEventWaitNodeGetEvent\0"
	"hipGraphEventWaitNodeSetEvent\0hipGraphExecChildGraphNodeSetParams\0"
	"hipGraphExecEventRecordNodeSetEvent\0"
	"hipGraphExecEventWaitNodeSetEvent\0hipGraphExecHostNodeSetParams\0"
	"hipGraphExecMemcpyNodeSetParams\0hipGraphExecMemcpyNodeSetParams1D\0"
	"hipGraphExecMemcpyNodeSetParamsFromSymbol\0"
	"hipGraphExecMemcpyNodeSetParamsToSymbol\0"
	"hipGraphExecMemsetNodeSetParams\0hipGraphExecUpdate\0"
	"hipGraphGetEdges\0hipGraphHostNodeGetParams\0"
	"hipGraphHostNodeSetParams\0hipGraphInstantiateWithFlags\0"
	"hipGraphMemcpyNodeSetParams1D\0"
	"hipGraphMemcpyNodeSetParamsFromSymbol\0"
	"hipGraphMemcpyNodeSetParamsToSymbol\0hipGraphNodeFindInClone\0"
	"hipGraphNodeGetDependencies\0hipGraphNodeGetDependentNodes\0"
	"hipGraphNodeGetType\0hipGraphRemoveDependencies\0"
	"hipStreamGetCaptureInfo\0hipStreamGetCaptureInfo_v2\0"
	"hipStreamIsCapturing\0hipStreamUpdateCaptureDependencies\0"
	"hipDrvPointerGetAttributes\0hipGraphicsGLRegisterImage\0"
	"hipGraphicsSubResourceGetMappedArray\0hipPointerGetAttribute\0\0"
	"hipThreadExchangeStreamCaptureMode\0hipDeviceGetUuid\0"
	"hipGetChannelDesc\0hipGraphKernelNodeGetAttribute\0"
	"hipGraphKernelNodeSetAttribute\0hipLaunchHostFunc\0"
	"hipDeviceGetDefaultMemPool\0hipDeviceGetMemPool\0"
	"hipDeviceSetMemPool\0hipFreeAsync\0hipMallocAsync\0"
	"hipMallocFromPoolAsync\0hipMemPoolCreate\0hipMemPoolDestroy\0"
	"hipMemPoolExportPointer\0hipMemPoolExportToShareableHandle\0"
	"hipMemPoolGetAccess\0hipMemPoolGetAttribute\0"
	"hipMemPoolImportFromShareableHandle\0hipMemPoolImportPointer\0"
	"hipMemPoolSetAccess\0hipMemPoolSetAttribute\0hipMemPoolTrimTo\0"
	"hipMemAddressFree\0hipMemAddressReserve\0hipMemCreate\0"
	"hipMemExportToShareableHandle\0hipMemGetAccess\0"
	"hipMemGetAllocationGranularity\0"
	"hipMemGetAllocationPropertiesFromHandle\0"
	"hipMemImportFromShareableHandle\0hipMemMap\0hipMemMapArrayAsync\0"
	"hipMemRelease\0hipMemRetainAllocationHandle\0hipMemSetAccess\0"
	"hipMemUnmap\0hipDeviceSetGraphMemAttribute\0"
	"hipDeviceGetGraphMemAttribute\0hipDeviceGraphMemTrim\0"
	"hipDeviceSetLimit\0hipTexRefSetArray\0hipTexRefSetFlags\0"
	"hipTexRefSetMipmapLevelBias\0hipDriverGetVersion\0hipGraphUpload\0"
	"hipRuntimeGetVersion\0hipUserObjectCreate\0hipUserObjectRelease\0"
	"hipUserObjectRetain\0hipGraphRetainUserObject\0"
	"hipGraphReleaseUserObject\0hipGraphDebugDotPrint\0"
	"hipGraphKernelNodeCopyAttributes\0hipGraphNodeGetEnabled\0"
	"hipGraphNodeSetEnabled\0hipPointerSetAttribute\0"
	"hipGraphAddMemAllocNode\0hipGraphAddMemFreeNode\0"
	"hipGraphMemAllocNodeGetParams\0hipGraphMemFreeNodeGetParams\0"
	"hipModuleLaunchCooperativeKernel\0"
	"hipModuleLaunchCooperativeKernelMultiDevice\0"
	"hipArray3DGetDescriptor\0hipArrayGetDescriptor\0hipArrayGetInfo\0"
	"hipStreamGetDevice\0hipExternalMemoryGetMappedMipmappedArray\0"
	"hipChooseDeviceR0600\0hipDrvGraphAddMemcpyNode\0"
	"hipDrvGraphAddMemsetNode\0hipDrvGraphMemcpyNodeGetParams\0"
	"hipDrvGraphMemcpyNodeSetParams\0hipGetDevicePropertiesR0600\0"
	"hipGraphAddExternalSemaphoresSignalNode\0"
	"hipGraphAddExternalSemaphoresWaitNode\0"
	"hipGraphExecExternalSemaphoresSignalNodeSetParams\0"
	"hipGraphExecExternalSemaphoresWaitNodeSetParams\0"
	"hipGraphExternalSemaphoresSignalNodeGetParams\0"
	"hipGraphExternalSemaphoresSignalNodeSetParams\0"
	"hipGraphExternalSemaphoresWaitNodeGetParams\0"
	"hipGraphExternalSemaphoresWaitNodeSetParams\0hipExtGetLastError\0"
	"hipGraphAddNode\0hipGetProcAddress\0hipGraphExecGetFlags\0"
	"hipGraphExecNodeSetParams\0hipGraphInstantiateWithParams\0"
	"hipGraphNodeSetParams\0hipDrvGraphAddMemFreeNode\0"
	"hipDrvGraphExecMemcpyNodeSetParams\0"
	"hipDrvGraphExecMemsetNodeSetParams\0hipTexRefGetArray\0"
	"hipTexRefGetBorderColor\0hipStreamBeginCaptureToGraph\0"
	"hipGetFuncBySymbol\0\0\0\0\0\0\0\0hipMemcpy2DArrayToArray\0"
	"hipMemcpyAtoA\0hipMemcpyAtoD\0hipMemcpyAtoHAsync\0hipMemcpyDtoA\0"
	"hipMemcpyHtoAAsync\0hipSetValidDevices\0\0hipStreamBatchMemOp\0"
	"hipGraphAddBatchMemOpNode\0hipGraphBatchMemOpNodeGetParams\0"
	"hipGraphBatchMemOpNodeSetParams\0"
	"hipGraphExecBatchMemOpNodeSetParams\0hipEventRecordWithFlags\0"
	"hipLinkAddData\0hipLinkAddFile\0hipLinkComplete\0hipLinkCreate\0"
	"hipLinkDestroy\0hipLaunchKernelExC\0hipDrvLaunchKernelEx\0"
	"hipModuleGetFunctionCount\0hipMemsetD2D16\0hipMemsetD2D16Async\0"
	"hipMemsetD2D32\0hipMemsetD2D32Async\0hipMemsetD2D8\0"
	"hipMemsetD2D8Async\0hipStreamGetAttribute\0hipStreamSetAttribute\0"
	"hipModuleLoadFatBinary\0hipMemcpy3DBatchAsync\0hipMemcpy3DPeer\0"
	"hipMemcpy3DPeerAsync\0hipMemcpyBatchAsync\0hipGetDriverEntryPoint\0"
	"hipMemPrefetchAsync_v2\0hipMemAdvise_v2\0hipStreamGetId\0"
	"hipLibraryLoadData\0hipLibraryLoadFromFile\0hipLibraryUnload\0"
	"hipLibraryGetKernel\0hipLibraryGetKernelCount\0"
	"hipMemGetHandleForAddressRange\0hipStreamCopyAttributes\0"
	"hipKernelGetLibrary\0hipLibraryEnumerateKernels\0hipKernelGetName\0"
	"hipOccupancyAvailableDynamicSMemPerBlock\0hipKernelGetParamInfo\0"
	"hipExtDisableLogging\0hipExtEnableLogging\0hipExtSetLoggingParams\0"
	"hipMemSetMemPool\0hipMemGetMemPool\0"
	"hipMipmappedArrayGetMemoryRequirements\0hipKernelGetAttribute\0"
	"hipKernelSetAttribute\0hipKernelGetFunction\0"
	"hipMemPrefetchBatchAsync\0hipOccupancyMaxActiveClusters\0"
	"hipOccupancyMaxPotentialClusterSize\0hipGreenCtxCreate\0"
	"hipExecutionCtxDestroy\0hipExecutionCtxStreamCreate\0"
	"hipDeviceGetDevResource\0hipDevSmResourceSplitByCount\0"
	"hipDevSmResourceSplit\0hipDevResourceGenerateDesc\0"
	"hipDeviceGetExecutionCtx\0hipExecutionCtxGetDevResource\0"
	"hipExecutionCtxGetDevice\0hipExecutionCtxGetId\0"
	"hipStreamGetDevResource\0hipExecutionCtxRecordEvent\0"
	"hipExecutionCtxSynchronize\0hipExecutionCtxWaitEvent\0"
	"hipLibraryGetGlobal\0hipLibraryGetManaged\0hipMemDiscardBatchAsync\0"
	"hipDrvMemDiscardBatchAsync\0hipMemDiscardAndPrefetchBatchAsync\0"
	"hipDrvMemDiscardAndPrefetchBatchAsync\0";

static const char opencl_commands[] =
	"KernelExecution\0Task\0NativeKernel\0CopyDeviceToHost\0"
	"CopyHostToDevice\0CopyDeviceToDevice\0ReadImage\0WriteImage\0"
	"CopyImage\0CopyImageToBuffer\0CopyBufferToImage\0MapBuffer\0"
	"MapImage\0UnmapMemObject\0Marker\0AcquireGLObjects\0"
	"ReleaseGLObjects\0CopyDeviceToHost2D\0CopyHostToDevice2D\0"
	"CopyDeviceToDevice2D\0User\0Barrier\0MigrateMemObjects\0FillBuffer\0"
	"FillImage\0SvmFree\0SvmMemcpy\0SvmMemFill\0SvmMap\0SvmUnmap\0";

static const char amd_commands[] =
	"StreamWait\0StreamWrite\0BatchStreamOp\0BatchCopyBuffer\0"
	"BatchWriteBuffer\0BatchReadBuffer\0";
/* clang-format on */

/* Return: name number @index of the @size bytes at @names, or NULL. */
static const char *nth(const char *names, size_t size, uint32_t index)
{
	const char *last = names + size - 1;

	for (; index && names < last; index--)
		names += strlen(names) + 1;
	return names < last && *names ? names : NULL;
}

const char *hipApiName(uint32_t id)
{
	const char *name = nth(calls, sizeof(calls), id - FIRST_CALL);

	return name ? name : "unknown";
}

const char *hipGetCmdName(unsigned int command)
{
	const char *name =
		command >= FIRST_AMD_COMMAND
			? nth(amd_commands, sizeof(amd_commands),
			      command - FIRST_AMD_COMMAND)
			: nth(opencl_commands, sizeof(opencl_commands),
			      command - FIRST_OPENCL_COMMAND);

	if (!command)
		return "InternalMarker";
	return name ? name : "Unknown command kind";
}
