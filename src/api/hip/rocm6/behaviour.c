/*
 * libamdhip64.so.6: where ROCm 6 differs from 7. Every call arrives through
 * stubs.s, and goes on to libamdhip64.so.7 or to a function of this file.
 */
#include "hip/loader/self.h"

#include <kfdrt/hip.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* 6.4.0, the last release with this ABI. */
#define VERSION 60400000

/* stubs.s has one of these for each name. */
struct call {
	void *_Atomic target;
	char name[];
};

void *hip6_enter(struct call *call);

/* The names here are our own stubs, so the newer library's are looked up. */
static void *find_newer(void *_Atomic *cache, const char *name)
{
	if (!*cache)
		*cache = hip_library_symbol(kfdrt_hip_last_error, name);
	return *cache;
}

#define NEWER(name)                                            \
	({                                                     \
		static void *_Atomic cache;                    \
		(__typeof__(name) *)find_newer(&cache, #name); \
	})

/* ---- Versions and lookups ---- */

static hipError_t get_version(int *version)
{
	hipError_t error = NEWER(hipRuntimeGetVersion)(version);

	if (!error)
		*version = VERSION;
	return error;
}

static hipError_t get_proc_address(const char *name, void **function,
				   int version, uint64_t flags,
				   hipDriverProcAddressQueryResult *status)
{
	hipError_t error = NEWER(hipGetProcAddress)(name, function, version,
						    flags, status);
	Dl_info found;

	if (!error && dladdr(*function, &found) &&
	    found.dli_saddr != (void *)kfdrt_hip_last_error)
		*function = hip_library_symbol(get_version, found.dli_sname);
	return error;
}

/* ---- Layouts ---- */

/* HIP_MEMSET_NODE_PARAMS, which hipMemsetParams has replaced. */
struct old_fill {
	void *dst;
	size_t pitch;
	unsigned int value, element_size;
	size_t width, height;
};

static const hipMemsetParams *convert_fill(const struct old_fill *old,
					   hipMemsetParams *fill)
{
	if (!old)
		return NULL;
	*fill = (hipMemsetParams){ .dst = old->dst,
				   .pitch = old->pitch,
				   .value = old->value,
				   .elementSize = old->element_size,
				   .width = old->width,
				   .height = old->height };
	return fill;
}

static hipError_t add_fill(hipGraphNode_t *node, hipGraph_t graph,
			   const hipGraphNode_t *dependencies, size_t count,
			   const struct old_fill *old, hipCtx_t context)
{
	hipMemsetParams fill;

	return NEWER(hipDrvGraphAddMemsetNode)(node, graph, dependencies, count,
					       convert_fill(old, &fill),
					       context);
}

static hipError_t update_fill(hipGraphExec_t executable, hipGraphNode_t node,
			      const struct old_fill *old, hipCtx_t context)
{
	hipMemsetParams fill;

	return NEWER(hipDrvGraphExecMemsetNodeSetParams)(
		executable, node, convert_fill(old, &fill), context);
}

/* Until 6.3, a hipLaunchAttributeValue was half of its present size. */
#define OLD_ATTRIBUTE_BYTES 32

static hipError_t get_attribute(hipGraphNode_t node, hipLaunchAttributeID id,
				void *old)
{
	hipLaunchAttributeValue value = { 0 };
	hipError_t error = NEWER(hipGraphKernelNodeGetAttribute)(
		node, id, old ? &value : NULL);

	if (!error && old)
		memcpy(old, &value, OLD_ATTRIBUTE_BYTES);
	return error;
}

static hipError_t set_attribute(hipGraphNode_t node, hipLaunchAttributeID id,
				const void *old)
{
	hipLaunchAttributeValue value = { 0 };

	if (old)
		memcpy(&value, old, OLD_ATTRIBUTE_BYTES);
	return NEWER(hipGraphKernelNodeSetAttribute)(node, id,
						     old ? &value : NULL);
}

/* ---- Freeing ---- */

static atomic_bool uses_pools;

/* ROCm 6 waits for the device before it frees a pool's memory too. */
static hipError_t free_when_idle(void *pointer)
{
	hipError_t waited = uses_pools && pointer
				    ? NEWER(hipDeviceSynchronize)()
				    : hipSuccess;

	return waited ? waited : NEWER(hipFree)(pointer);
}

/* ---- Copies ---- */

/* ROCm 6 lets a linear copy name the wrong direction, and programs do. It asks
 * only that one end is not pageable, as hipMemcpyDeviceToDevice does. */
static hipMemcpyKind either_way(hipMemcpyKind kind)
{
	return kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToHost
		       ? hipMemcpyDeviceToDevice
		       : kind;
}

#define COPY_CALLS(X) \
	X(hipMemcpy)  \
	X(hipMemcpy_spt)
#define STREAM_COPY_CALLS(X)  \
	X(hipMemcpyAsync)     \
	X(hipMemcpyAsync_spt) \
	X(hipMemcpyWithStream)

#define DEFINE_COPY(name)                                                 \
	static hipError_t lenient_##name(void *dst, const void *src,      \
					 size_t size, hipMemcpyKind kind) \
	{                                                                 \
		return NEWER(name)(dst, src, size, either_way(kind));     \
	}
COPY_CALLS(DEFINE_COPY)

#define DEFINE_STREAM_COPY(name)                                              \
	static hipError_t lenient_##name(void *dst, const void *src,          \
					 size_t size, hipMemcpyKind kind,     \
					 hipStream_t handle)                  \
	{                                                                     \
		return NEWER(name)(dst, src, size, either_way(kind), handle); \
	}
STREAM_COPY_CALLS(DEFINE_STREAM_COPY)

/* ---- Calls that ROCm 6 allows during any capture ---- */

/* Each takes up to four integers or pointers, and ignores any more. */
typedef uintptr_t word;
typedef hipError_t short_call(word, word, word, word);

static hipError_t call_relaxed(void *function, word a, word b, word c, word d)
{
	hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;

	NEWER(hipThreadExchangeStreamCaptureMode)(&mode);

	hipError_t error = ((short_call *)function)(a, b, c, d);

	NEWER(hipThreadExchangeStreamCaptureMode)(&mode);
	return error;
}

#define RELAXED_CALLS(X)               \
	X(hipDeviceSetCacheConfig)     \
	X(hipDeviceSetMemPool)         \
	X(hipDeviceSetSharedMemConfig) \
	X(hipEventQuery)               \
	X(hipMallocManaged)            \
	X(hipMemAdvise)                \
	X(hipMemPoolCreate)            \
	X(hipMemPoolDestroy)

#define DEFINE_RELAXED(name)                                             \
	static hipError_t relaxed_##name(word a, word b, word c, word d) \
	{                                                                \
		return call_relaxed(NEWER(name), a, b, c, d);            \
	}
RELAXED_CALLS(DEFINE_RELAXED)

/* ---- Choosing ---- */

#define LIST_COPY(name) { #name, lenient_##name },
#define LIST_RELAXED(name) { #name, relaxed_##name },

static const struct {
	const char *name;
	void *function;
} replacements[] = {
	// clang-format off
	{ "hipDriverGetVersion", get_version },
	{ "hipDrvGraphAddMemsetNode", add_fill },
	{ "hipDrvGraphExecMemsetNodeSetParams", update_fill },
	{ "hipFree", free_when_idle },
	{ "hipGetProcAddress", get_proc_address },
	{ "hipGraphKernelNodeGetAttribute", get_attribute },
	{ "hipGraphKernelNodeSetAttribute", set_attribute },
	{ "hipRuntimeGetVersion", get_version },
	COPY_CALLS(LIST_COPY)
	STREAM_COPY_CALLS(LIST_COPY)
	RELAXED_CALLS(LIST_RELAXED)
	// clang-format on
};

static void *choose(const char *name)
{
	if (strstr(name, "Malloc") && strstr(name, "Async"))
		uses_pools = true;
	for (size_t i = 0; i < sizeof(replacements) / sizeof(*replacements);
	     i++)
		if (!strcmp(name, replacements[i].name))
			return replacements[i].function;
	return hip_library_symbol(kfdrt_hip_last_error, name);
}

/*
 * In ROCm 6, the last error is the result of the last call, even if that was a
 * success. So each call forgets the error before it, unless it is about errors.
 */
void *hip6_enter(struct call *call)
{
	if (!call->target)
		call->target = choose(call->name);
	if (NEWER(hipPeekAtLastError)() && !strstr(call->name, "Error"))
		NEWER(hipGetLastError)();
	return call->target;
}
