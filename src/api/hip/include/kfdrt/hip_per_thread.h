/*
 * The forms in which the null stream means hipStreamPerThread, which
 * -fgpu-default-stream=per-thread selects. Include <kfdrt/hip.h>, not this.
 */
#ifndef KFDRT_HIP_PER_THREAD_H
#define KFDRT_HIP_PER_THREAD_H

/* Renaming by the linker's name keeps C++'s default arguments. */
#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
#define KFDRT_HIP_PRAGMA(text) _Pragma(#text)
#define KFDRT_HIP_PER_THREAD(name)                         \
	KFDRT_HIP_PRAGMA(redefine_extname name name##_spt) \
	__typeof__(name) name##_spt
#else
#define KFDRT_HIP_PER_THREAD(name) __typeof__(name) name##_spt
#endif

KFDRT_HIP_PER_THREAD(hipEventRecord);
KFDRT_HIP_PER_THREAD(hipGetDriverEntryPoint);
KFDRT_HIP_PER_THREAD(hipGetProcAddress);
KFDRT_HIP_PER_THREAD(hipGraphLaunch);
KFDRT_HIP_PER_THREAD(hipLaunchCooperativeKernel);
KFDRT_HIP_PER_THREAD(hipLaunchHostFunc);
KFDRT_HIP_PER_THREAD(hipLaunchKernel);
KFDRT_HIP_PER_THREAD(hipMemcpy);
KFDRT_HIP_PER_THREAD(hipMemcpy2D);
KFDRT_HIP_PER_THREAD(hipMemcpy2DAsync);
KFDRT_HIP_PER_THREAD(hipMemcpy2DFromArray);
KFDRT_HIP_PER_THREAD(hipMemcpy2DFromArrayAsync);
KFDRT_HIP_PER_THREAD(hipMemcpy2DToArray);
KFDRT_HIP_PER_THREAD(hipMemcpy2DToArrayAsync);
KFDRT_HIP_PER_THREAD(hipMemcpy3D);
KFDRT_HIP_PER_THREAD(hipMemcpy3DAsync);
KFDRT_HIP_PER_THREAD(hipMemcpyAsync);
KFDRT_HIP_PER_THREAD(hipMemcpyFromArray);
KFDRT_HIP_PER_THREAD(hipMemcpyFromSymbol);
KFDRT_HIP_PER_THREAD(hipMemcpyFromSymbolAsync);
KFDRT_HIP_PER_THREAD(hipMemcpyToSymbol);
KFDRT_HIP_PER_THREAD(hipMemcpyToSymbolAsync);
KFDRT_HIP_PER_THREAD(hipMemset);
KFDRT_HIP_PER_THREAD(hipMemset2D);
KFDRT_HIP_PER_THREAD(hipMemset2DAsync);
KFDRT_HIP_PER_THREAD(hipMemset3D);
KFDRT_HIP_PER_THREAD(hipMemset3DAsync);
KFDRT_HIP_PER_THREAD(hipMemsetAsync);
KFDRT_HIP_PER_THREAD(hipStreamAddCallback);
KFDRT_HIP_PER_THREAD(hipStreamBeginCapture);
KFDRT_HIP_PER_THREAD(hipStreamEndCapture);
KFDRT_HIP_PER_THREAD(hipStreamGetCaptureInfo);
KFDRT_HIP_PER_THREAD(hipStreamGetCaptureInfo_v2);
KFDRT_HIP_PER_THREAD(hipStreamGetFlags);
KFDRT_HIP_PER_THREAD(hipStreamGetPriority);
KFDRT_HIP_PER_THREAD(hipStreamIsCapturing);
KFDRT_HIP_PER_THREAD(hipStreamQuery);
KFDRT_HIP_PER_THREAD(hipStreamSynchronize);
KFDRT_HIP_PER_THREAD(hipStreamWaitEvent);

#undef KFDRT_HIP_PER_THREAD

#endif
