#include "bench/compiled.h"
#include "bench/runtime.h"
#include "bench/trial.h"
#include "common/locate.h"

#include <dlfcn.h>
#include <kfdrt/hip.h>

#define OWN_HIP "libamdhip64.so.7"

#define REQUIRED(X)                  \
	X(hipGetErrorString)         \
	X(hipSetDevice)              \
	X(hipDeviceEnablePeerAccess) \
	X(hipMalloc)                 \
	X(hipHostMalloc)             \
	X(hipHostRegister)           \
	X(hipStreamCreate)           \
	X(hipStreamSynchronize)      \
	X(hipMemcpyAsync)            \
	X(hipMemcpy3DAsync)          \
	X(hipModuleLoadData)         \
	X(hipModuleGetFunction)      \
	X(hipModuleLaunchKernel)     \
	X(hipEventCreate)            \
	X(hipEventRecord)            \
	X(hipEventElapsedTime)

/* ROCm 6 lacks the first two, and only --scaling and --host-cost call the
 * others. */
#define OPTIONAL(X)                   \
	X(hipMemcpyBatchAsync)        \
	X(hipMemcpy3DBatchAsync)      \
	X(hipFree)                    \
	X(hipStreamDestroy)           \
	X(hipDeviceSynchronize)       \
	X(hipEventCreateWithFlags)    \
	X(hipStreamWaitEvent)         \
	X(hipStreamWaitValue32)       \
	X(__hipRegisterFatBinary)     \
	X(__hipRegisterFunction)      \
	X(__hipPushCallConfiguration) \
	X(__hipPopCallConfiguration)  \
	X(hipLaunchKernel)            \
	X(hipMemsetAsync)             \
	X(hipMemcpy2DAsync)           \
	X(hipDeviceGetDefaultMemPool) \
	X(hipMemPoolSetAttribute)     \
	X(hipMallocAsync)             \
	X(hipFreeAsync)               \
	X(hipStreamBeginCapture)      \
	X(hipStreamEndCapture)        \
	X(hipGraphInstantiate)        \
	X(hipGraphLaunch)

#define DECLARE(name) __typeof__(name) *(name);

static struct {
	REQUIRED(DECLARE)
	OPTIONAL(DECLARE)
} hip;

#define NEED(name)                                                         \
	((void)(hip.name || (trial_skip("the library has no " #name), 0)), \
	 hip.name)
#define CALL(name, ...) check(#name, NEED(name)(__VA_ARGS__))

/* A list of boxes, in the forms that single calls and the batch call take. */
struct converted_boxes {
	hipMemcpy3DParms *singles;
	hipMemcpy3DBatchOp *ops;
};

static int device_index, peer_index;
static hipEvent_t stamps[2];

static inline void check(const char *name, hipError_t error)
{
	if (error)
		trial_fail("%s: %s", name, hip.hipGetErrorString(error));
}

static void *alloc(enum memory kind, size_t size)
{
	void *memory;

	if (kind == MEMORY_PEER) {
		CALL(hipDeviceEnablePeerAccess, peer_index, 0);
		CALL(hipSetDevice, peer_index);
		CALL(hipMalloc, &memory, size);
		CALL(hipSetDevice, device_index);
	} else if (kind == MEMORY_DEVICE) {
		CALL(hipMalloc, &memory, size);
	} else if (kind == MEMORY_PINNED) {
		CALL(hipHostMalloc, &memory, size, hipHostMallocDefault);
	} else {
		memory = pageable_alloc(size);
	}
	if (kind == MEMORY_REGISTERED)
		CALL(hipHostRegister, memory, size, hipHostRegisterDefault);
	return memory;
}

static void *new_stream(void)
{
	hipStream_t stream;

	CALL(hipStreamCreate, &stream);
	return stream;
}

static void copy(void *stream, void *dst, const void *src, size_t size)
{
	CALL(hipMemcpyAsync, dst, src, size, hipMemcpyDefault, stream);
}

static void await(void *stream)
{
	CALL(hipStreamSynchronize, stream);
}

static void release(void *memory)
{
	CALL(hipFree, memory);
}

static void destroy_stream(void *stream)
{
	CALL(hipStreamDestroy, stream);
}

static void wait_all(void)
{
	check("hipDeviceSynchronize", hip.hipDeviceSynchronize());
}

static void wait_stream(void *stream, void *other)
{
	static hipEvent_t event;

	if (!event)
		CALL(hipEventCreateWithFlags, &event, hipEventDisableTiming);
	CALL(hipEventRecord, event, other);
	CALL(hipStreamWaitEvent, stream, event, 0);
}

static void wait_value(void *stream, void *word)
{
	CALL(hipStreamWaitValue32, stream, word, 1, hipStreamWaitValueEq,
	     UINT32_MAX);
}

/* The benchmark's boxes state both pitches. */
static hipPitchedPtr pitched(const void *pointer, size_t row, size_t slice)
{
	return make_hipPitchedPtr((void *)pointer, row, row, slice / row);
}

static hipMemcpy3DOperand operand(hipPitchedPtr from)
{
	return (hipMemcpy3DOperand){
		.type = hipMemcpyOperandTypePointer,
		.op.ptr = { .ptr = from.ptr,
			    .rowLength = from.pitch,
			    .layerHeight = from.ysize },
	};
}

static void convert(struct work *work, bool prepare)
{
	struct converted_boxes *forms;

	(void)prepare;
	if (!work->boxes)
		return;
	work->converted = forms = pageable_alloc(sizeof(*forms));
	forms->singles = pageable_alloc(work->count * sizeof(*forms->singles));
	forms->ops = pageable_alloc(work->count * sizeof(*forms->ops));
	for (size_t i = 0; i < work->count; i++) {
		const struct kfdrt_box *box = &work->boxes[i];
		hipMemcpy3DParms single = {
			.dstPtr = pitched(box->dst, box->dst_row_pitch,
					  box->dst_slice_pitch),
			.srcPtr = pitched(box->src, box->src_row_pitch,
					  box->src_slice_pitch),
			.extent = { box->width, box->height, box->depth },
			.kind = hipMemcpyDefault,
		};

		forms->singles[i] = single;
		forms->ops[i] = (hipMemcpy3DBatchOp){
			.dst = operand(single.dstPtr),
			.src = operand(single.srcPtr),
			.extent = single.extent,
			.srcAccessOrder = hipMemcpySrcAccessOrderStream,
		};
	}
}

static void loop(void *stream, const struct work *work)
{
	const struct converted_boxes *forms = work->converted;

	for (size_t i = 0; i < work->count; i++)
		if (work->boxes)
			CALL(hipMemcpy3DAsync, &forms->singles[i], stream);
		else
			copy(stream, work->dsts[i], work->srcs[i],
			     work->sizes[i]);
}

/* Early versions of the two batch calls do not accept NULL for the index of the
 * failed entry. */
static void batch(void *stream, const struct work *work)
{
	size_t failed;

	CALL(hipMemcpyBatchAsync, work->dsts, work->srcs, work->sizes,
	     work->count, NULL, NULL, 0, &failed, stream);
}

static void box_batch(void *stream, const struct work *work)
{
	const struct converted_boxes *forms = work->converted;
	size_t failed;

	CALL(hipMemcpy3DBatchAsync, work->count, forms->ops, &failed, 0,
	     stream);
}

static hipFunction_t load_kernel(const char *name)
{
	hipFunction_t kernel;
	hipModule_t module;

	CALL(hipModuleLoadData, &module, selftest_hsaco);
	CALL(hipModuleGetFunction, &kernel, module, name);
	return kernel;
}

static void hold(void *stream, const void *gate)
{
	static hipFunction_t kernel;
	void *arguments[] = { &gate };

	if (!kernel)
		kernel = load_kernel(HOLD_KERNEL);
	CALL(hipModuleLaunchKernel, kernel, 1, 1, 1, HOLD_LANES, 1, 1, 0,
	     stream, arguments, NULL);
}

/* The host's stub of the kernel, as clang writes it. */
static __attribute__((noinline)) void scale(void *dst, const void *src,
					    float factor, uint32_t count)
{
	void *arguments[] = { &dst, &src, &factor, &count };
	size_t shared_bytes;
	hipStream_t stream;
	dim3 grid, block;

	CALL(__hipPopCallConfiguration, &grid, &block, &shared_bytes, &stream);
	CALL(hipLaunchKernel, scale, grid, block, arguments, shared_bytes,
	     stream);
}

/* The compiler passes six further arguments, and AMD's library reads them. */
typedef void register_function(struct hip_binary *binary, const void *stub,
			       const char *host_name, const char *name,
			       int limit, void *, void *, void *, void *,
			       void *);

static void register_scale(void)
{
	struct hip_binary *binary = NEED(__hipRegisterFatBinary)(fat_binary_of(
		selftest_hsaco,
		(uintptr_t)selftest_hsaco_end - (uintptr_t)selftest_hsaco));
	void *hook = NEED(__hipRegisterFunction);

	((register_function *)hook)(binary, scale, SCALE_KERNEL, SCALE_KERNEL,
				    -1, NULL, NULL, NULL, NULL, NULL);
}

void hip_launch_each(void *stream, const struct work *work)
{
	const dim3 grid = { 1, 1, 1 }, block = { SCALE_LANES, 1, 1 };
	static bool registered;

	if (!registered)
		register_scale();
	registered = true;
	for (size_t i = 0; i < work->count; i++) {
		CALL(__hipPushCallConfiguration, grid, block, 0, stream);
		scale(work->dsts[i], work->srcs[i], 2,
		      (uint32_t)(work->sizes[i] / sizeof(float)));
	}
}

void hip_module_launch_each(void *stream, const struct work *work)
{
	static hipFunction_t kernel;

	if (!kernel)
		kernel = load_kernel(SCALE_KERNEL);
	for (size_t i = 0; i < work->count; i++) {
		uint32_t count = (uint32_t)(work->sizes[i] / sizeof(float));
		float factor = 2;
		void *arguments[] = { &work->dsts[i], &work->srcs[i], &factor,
				      &count };

		CALL(hipModuleLaunchKernel, kernel, 1, 1, 1, SCALE_LANES, 1, 1,
		     0, stream, arguments, NULL);
	}
}

void hip_fill_each(void *stream, const struct work *work)
{
	for (size_t i = 0; i < work->count; i++)
		CALL(hipMemsetAsync, work->dsts[i], 1, work->sizes[i], stream);
}

/* As programs that care for speed do, it lets the pool keep its memory. */
void hip_alloc_and_free_each(void *stream, const struct work *work)
{
	static hipMemPool_t pool;
	void *memory;

	if (!pool) {
		CALL(hipDeviceGetDefaultMemPool, &pool, device_index);
		CALL(hipMemPoolSetAttribute, pool,
		     hipMemPoolAttrReleaseThreshold, &(uint64_t){ UINT64_MAX });
	}
	for (size_t i = 0; i < work->count; i++) {
		CALL(hipMallocAsync, &memory, work->sizes[i], stream);
		CALL(hipFreeAsync, memory, stream);
	}
}

void hip_copy_2d_each(void *stream, const struct work *work)
{
	for (size_t i = 0; i < work->count; i++)
		CALL(hipMemcpy2DAsync, work->dsts[i], COPY_2D_PITCH,
		     work->srcs[i], COPY_2D_PITCH, COPY_2D_PITCH / 2,
		     work->sizes[i] / COPY_2D_PITCH, hipMemcpyDefault, stream);
}

void hip_capture_launches(void *stream, struct work *work)
{
	hipGraphExec_t executable;
	hipGraph_t graph;

	CALL(hipStreamBeginCapture, stream, hipStreamCaptureModeGlobal);
	hip_launch_each(stream, work);
	CALL(hipStreamEndCapture, stream, &graph);
	CALL(hipGraphInstantiate, &executable, graph, NULL, NULL, 0);
	work->converted = executable;
}

void hip_launch_graph(void *stream, const struct work *work)
{
	CALL(hipGraphLaunch, work->converted, stream);
}

static void stamp(void *stream, int which)
{
	if (!stamps[which])
		CALL(hipEventCreate, &stamps[which]);
	CALL(hipEventRecord, stamps[which], stream);
}

static double stamped_ns(void)
{
	float milliseconds;

	CALL(hipEventElapsedTime, &milliseconds, stamps[0], stamps[1]);
	return milliseconds * 1e6;
}

const char *own_hip_library(void)
{
	static char path[PATH_MAX];

	if (locate_private_file("src/api/hip/.libs", OWN_HIP, path))
		return path;
	cli_fail("found no " OWN_HIP " in " PKGLIBDIR);
	return NULL;
}

static void *require(void *library, const char *name)
{
	void *function = dlsym(library, name);

	if (!function)
		trial_fail("the library has no %s", name);
	return function;
}

#define FIND_REQUIRED(name) hip.name = require(library, #name);
#define FIND_OPTIONAL(name) hip.name = dlsym(library, #name);

const struct runtime *runtime_open_hip(const char *path, int device, int peer)
{
	static struct runtime runtime = {
		.alloc = alloc,
		.new_stream = new_stream,
		.copy = copy,
		.wait = await,
		.release = release,
		.destroy_stream = destroy_stream,
		.wait_all = wait_all,
		.wait_stream = wait_stream,
		.wait_value = wait_value,
		.convert = convert,
		.loop = loop,
		.hold = hold,
		.stamp = stamp,
		.stamped_ns = stamped_ns,
	};
	void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);

	if (!library)
		trial_fail("%s", dlerror());
	REQUIRED(FIND_REQUIRED)
	OPTIONAL(FIND_OPTIONAL)
	runtime.batch = hip.hipMemcpyBatchAsync ? batch : NULL;
	runtime.box_batch = hip.hipMemcpy3DBatchAsync ? box_batch : NULL;
	device_index = device;
	peer_index = peer;
	CALL(hipSetDevice, device);
	return &runtime;
}
