/*
 * Prints what the HIP library that it is given does where ROCm 6 and 7 differ.
 * It passes ROCm 6's structs, if the library says that it is that release.
 */
#include <kfdrt/hip.h>

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *library;

#define HIP(name) ((__typeof__(name) *)dlsym(library, #name))
#define MUST(call) must((call), #call)

static void must(hipError_t error, const char *call)
{
	if (!error)
		return;
	fprintf(stderr, "%s: %d\n", call, error);
	exit(1);
}

static void last_error(void)
{
	hipError_t failed = HIP(hipSetDevice)(-1);

	HIP(hipGetErrorString)(failed);
	printf("after a failure: %d\n", HIP(hipPeekAtLastError)());
	MUST(HIP(hipSetDevice)(0));
	printf("after a success: %d\n", HIP(hipGetLastError)());
}

static void query_in_capture(void)
{
	hipStream_t stream, other;
	hipEvent_t event;
	hipGraph_t graph;

	MUST(HIP(hipStreamCreate)(&stream));
	MUST(HIP(hipStreamCreate)(&other));
	MUST(HIP(hipEventCreate)(&event));
	MUST(HIP(hipEventRecord)(event, other));
	MUST(HIP(hipEventSynchronize)(event));
	MUST(HIP(hipStreamBeginCapture)(stream, hipStreamCaptureModeGlobal));
	printf("a query during a capture: %d\n", HIP(hipEventQuery)(event));
	if (!HIP(hipStreamEndCapture)(stream, &graph))
		MUST(HIP(hipGraphDestroy)(graph));
	MUST(HIP(hipEventDestroy)(event));
	MUST(HIP(hipStreamDestroy)(stream));
	MUST(HIP(hipStreamDestroy)(other));
}

static void set_late(void *flag)
{
	usleep(100000);
	*(atomic_int *)flag = 1;
}

static void free_from_pool(void)
{
	static atomic_int done;
	hipStream_t stream;
	void *pointer;

	MUST(HIP(hipStreamCreate)(&stream));
	MUST(HIP(hipMallocAsync)(&pointer, 4096, stream));
	MUST(HIP(hipLaunchHostFunc)(stream, set_late, &done));
	MUST(HIP(hipMemsetAsync)(pointer, 0, 4096, stream));
	MUST(HIP(hipFree)(pointer));
	printf("freeing a pool's memory waits: %d\n", done);
	MUST(HIP(hipStreamDestroy)(stream));
}

static void old_fill(void)
{
	struct {
		void *dst;
		size_t pitch;
		unsigned int value, element_size;
		size_t width, height;
	} fill = { NULL, 64, 0x1234, 2, 8, 3 };
	hipMemsetParams read;
	hipGraphNode_t node;
	hipGraph_t graph;
	hipCtx_t context;

	MUST(HIP(hipMalloc)(&fill.dst, 4096));
	MUST(HIP(hipCtxGetCurrent)(&context));
	MUST(HIP(hipGraphCreate)(&graph, 0));
	MUST(HIP(hipDrvGraphAddMemsetNode)(&node, graph, NULL, 0, (void *)&fill,
					   context));
	MUST(HIP(hipGraphMemsetNodeGetParams)(node, &read));
	printf("a fill: %zu %x %u %zu %zu\n", read.pitch, read.value,
	       read.elementSize, read.width, read.height);
	MUST(HIP(hipGraphDestroy)(graph));
	MUST(HIP(hipFree)(fill.dst));
}

static void wrong_direction(void)
{
	int in = 42, out = 0;
	void *device;

	MUST(HIP(hipMalloc)(&device, sizeof(in)));
	MUST(HIP(hipMemcpy)(device, &in, sizeof(in), hipMemcpyDeviceToHost));
	MUST(HIP(hipMemcpyAsync)(&out, device, sizeof(in),
				 hipMemcpyHostToDevice, NULL));
	MUST(HIP(hipFree)(device));
	printf("copies in the wrong direction: %d\n", out);
}

int main(int argc, char **argv)
{
	hipError_t (*get_version)(int *version);
	int version;

	library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
	if (!library) {
		fputs("usage: releases LIBRARY\n", stderr);
		return 2;
	}
	MUST(HIP(hipGetProcAddress)("hipRuntimeGetVersion",
				    (void **)&get_version, 600, 0, NULL));
	MUST(get_version(&version));
	printf("release %d\n", version / 10000000);
	last_error();
	query_in_capture();
	if (version / 10000000 == 6) {
		free_from_pool();
		old_fill();
		wrong_direction();
	}
	return 0;
}
