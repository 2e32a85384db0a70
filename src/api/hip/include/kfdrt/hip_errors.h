/* HIP's error codes. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_ERRORS_H
#define KFDRT_HIP_ERRORS_H

/* clang-format off */
#define KFDRT_HIP_ERRORS(X) \
	X(hipSuccess, 0, "no error") \
	X(hipErrorInvalidValue, 1, "invalid argument") \
	X(hipErrorOutOfMemory, 2, "out of memory") \
	X(hipErrorNotInitialized, 3, "the runtime could not start") \
	X(hipErrorDeinitialized, 4, "the runtime has shut down") \
	X(hipErrorProfilerDisabled, 5, "the profiler is off") \
	X(hipErrorProfilerNotInitialized, 6, "the profiler is not set up") \
	X(hipErrorProfilerAlreadyStarted, 7, "the profiler is running") \
	X(hipErrorProfilerAlreadyStopped, 8, "the profiler is not running") \
	X(hipErrorInvalidConfiguration, 9, "invalid grid or block size") \
	X(hipErrorInvalidPitchValue, 12, "invalid pitch") \
	X(hipErrorInvalidSymbol, 13, "not a device variable") \
	X(hipErrorInvalidDevicePointer, 17, "not a device pointer") \
	X(hipErrorInvalidMemcpyDirection, 21, "invalid copy direction") \
	X(hipErrorInsufficientDriver, 35, "the kernel driver is too old") \
	X(hipErrorMissingConfiguration, 52, "the launch has no configuration") \
	X(hipErrorPriorLaunchFailure, 53, "an earlier launch failed") \
	X(hipErrorInvalidDeviceFunction, 98, "not a kernel") \
	X(hipErrorNoDevice, 100, "no usable GPU") \
	X(hipErrorInvalidDevice, 101, "no such device") \
	X(hipErrorInvalidImage, 200, "invalid code object") \
	X(hipErrorInvalidContext, 201, "invalid context") \
	X(hipErrorContextAlreadyCurrent, 202, "the context is current") \
	X(hipErrorMapFailed, 205, "mapping failed") \
	X(hipErrorUnmapFailed, 206, "unmapping failed") \
	X(hipErrorArrayIsMapped, 207, "the array is mapped") \
	X(hipErrorAlreadyMapped, 208, "already mapped") \
	X(hipErrorNoBinaryForGpu, 209, "no code for this GPU") \
	X(hipErrorAlreadyAcquired, 210, "already acquired") \
	X(hipErrorNotMapped, 211, "not mapped") \
	X(hipErrorNotMappedAsArray, 212, "not mapped as an array") \
	X(hipErrorNotMappedAsPointer, 213, "not mapped as a pointer") \
	X(hipErrorECCNotCorrectable, 214, "uncorrectable memory error") \
	X(hipErrorUnsupportedLimit, 215, "no such limit") \
	X(hipErrorContextAlreadyInUse, 216, "the context is in use") \
	X(hipErrorPeerAccessUnsupported, 217, "the peer is out of reach") \
	X(hipErrorInvalidKernelFile, 218, "invalid kernel file") \
	X(hipErrorInvalidGraphicsContext, 219, "invalid graphics context") \
	X(hipErrorInvalidSource, 300, "invalid kernel source") \
	X(hipErrorFileNotFound, 301, "cannot read the file") \
	X(hipErrorSharedObjectSymbolNotFound, 302, "a library lacks a symbol") \
	X(hipErrorSharedObjectInitFailed, 303, "cannot load a library") \
	X(hipErrorOperatingSystem, 304, "a system call failed") \
	X(hipErrorInvalidHandle, 400, "invalid handle") \
	X(hipErrorIllegalState, 401, "not allowed in this state") \
	X(hipErrorNotFound, 500, "not found") \
	X(hipErrorNotReady, 600, "not finished yet") \
	X(hipErrorIllegalAddress, 700, "the GPU touched a forbidden address") \
	X(hipErrorLaunchOutOfResources, 701, "the launch needs too much") \
	X(hipErrorLaunchTimeOut, 702, "the kernel timed out") \
	X(hipErrorPeerAccessAlreadyEnabled, 704, "peer access is on already") \
	X(hipErrorPeerAccessNotEnabled, 705, "peer access is off") \
	X(hipErrorSetOnActiveProcess, 708, "too late to set this") \
	X(hipErrorContextIsDestroyed, 709, "the context is gone") \
	X(hipErrorAssert, 710, "a kernel's assertion failed") \
	X(hipErrorHostMemoryAlreadyRegistered, 712, "already registered") \
	X(hipErrorHostMemoryNotRegistered, 713, "not registered") \
	X(hipErrorLaunchFailure, 719, "the GPU failed to run the work") \
	X(hipErrorCooperativeLaunchTooLarge, 720, "too many blocks at once") \
	X(hipErrorNotSupported, 801, "not supported") \
	X(hipErrorStreamCaptureUnsupported, 900, "not allowed in a capture") \
	X(hipErrorStreamCaptureInvalidated, 901, "the capture has failed") \
	X(hipErrorStreamCaptureMerge, 902, "two captures would merge") \
	X(hipErrorStreamCaptureUnmatched, 903, "the capture began elsewhere") \
	X(hipErrorStreamCaptureUnjoined, 904, "the capture has a loose end") \
	X(hipErrorStreamCaptureIsolation, 905, "a wait leaves the capture") \
	X(hipErrorStreamCaptureImplicit, 906, "a wait for a capturing stream") \
	X(hipErrorCapturedEvent, 907, "the event belongs to a capture") \
	X(hipErrorStreamCaptureWrongThread, 908, "another thread's capture") \
	X(hipErrorGraphExecUpdateFailure, 910, "cannot update the graph") \
	X(hipErrorInvalidChannelDescriptor, 911, "invalid channel format") \
	X(hipErrorInvalidTexture, 912, "invalid texture") \
	X(hipErrorInvalidResourceType, 914, "invalid kind of resource") \
	X(hipErrorInvalidResourceConfiguration, 915, "invalid resource set") \
	X(hipErrorStreamDetached, 916, "the stream's context is gone") \
	X(hipErrorUnknown, 999, "unknown error") \
	X(hipErrorRuntimeMemory, 1052, "a memory call of the runtime failed") \
	X(hipErrorRuntimeOther, 1053, "a call of the runtime failed") \
	X(hipErrorInvalidClusterSize, 1054, "invalid cluster size")

#define KFDRT_HIP_ENUMERATOR(name, code, text) name = (code),
typedef enum hipError_t {
	KFDRT_HIP_ERRORS(KFDRT_HIP_ENUMERATOR)
	hipErrorMemoryAllocation = hipErrorOutOfMemory,
	hipErrorInitializationError = hipErrorNotInitialized,
	hipErrorInvalidResourceHandle = hipErrorInvalidHandle
} hipError_t;
#undef KFDRT_HIP_ENUMERATOR
/* clang-format on */

#endif
