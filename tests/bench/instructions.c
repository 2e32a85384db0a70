/*
 * instructions FUNCTION[:CASE]: call one function of the library in rounds,
 * with a wait after each, and print how many calls or batch entries a round
 * has. instructions.sh counts that function's instructions in the last round.
 */
#include "bench/compiled.h"
#include "bench/statistics.h"

#include <kfdrt.h>
#include <kfdrt/hip.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Enough for locks to become biased to a thread that makes single calls. */
#define ROUNDS 6
#define CALLS 256
#define COPY_BYTES 4096
#define ENTRIES 4096
#define LAYERS 64
#define PREPARED_ENTRIES 16
#define GRAPH_KERNELS 128
#define GRAPH_CALLS 16
#define ROW_BYTES 64
#define ENTRY_BYTES 16
#define LAYER_BYTES ((size_t)ENTRIES * ENTRY_BYTES)
#define BUFFER_BYTES ((size_t)ENTRIES * COPY_BYTES)

struct row {
	const char *function;
	void (*set_up)(void);
	int (*call)(size_t index);
	size_t calls, entries; /* in a round, and in a call */
};

static kfdrt_device *gpu;
static kfdrt_stream *stream;
static hipStream_t hip_stream;
static kfdrt_batch *batch;
static kfdrt_kernel *kernel;
static hipFunction_t function;
static hipGraphExec_t executable;
static char image[1 << 16];
static void *device, *source;
static void *dsts[ENTRIES], *srcs[ENTRIES];
static size_t sizes[ENTRIES];
static struct kfdrt_copy copies[ENTRIES];
static struct kfdrt_layer layers[LAYERS];

static void check(int error)
{
	if (!error)
		return;
	fprintf(stderr, "error %d: %s\n", error, kfdrt_last_error());
	exit(EXIT_FAILURE);
}

/* Copies go from @source to @device, with both ends shuffled. */
static void lay_out(size_t count, size_t size)
{
	uint32_t *to = shuffled(count, 1), *from = shuffled(count, 2);

	for (size_t i = 0; i < count; i++) {
		dsts[i] = (char *)device + to[i] * size;
		srcs[i] = (char *)source + from[i] * size;
		sizes[i] = size;
		copies[i] = (struct kfdrt_copy){ .dst = dsts[i],
						 .src = srcs[i],
						 .size = size };
	}
	free(to);
	free(from);
}

static void set_up_copies(void)
{
	lay_out(CALLS, COPY_BYTES);
}

static void set_up_batch(void)
{
	lay_out(ENTRIES, ENTRY_BYTES);
}

static void set_up_pages(void)
{
	lay_out(ENTRIES, COPY_BYTES);
}

static void set_up_pageable(void)
{
	static char pageable[ENTRIES * ENTRY_BYTES];

	source = pageable;
	set_up_batch();
}

static void set_up_rows(void)
{
	check(hipMalloc(&source, BUFFER_BYTES));
	lay_out(CALLS, (size_t)2 * COPY_BYTES);
}

static void set_up_replay(void)
{
	lay_out(PREPARED_ENTRIES, ENTRY_BYTES);
	check(kfdrt_prepare_copies(gpu, copies, PREPARED_ENTRIES, 0, NULL,
				   &batch));
}

static size_t read_image(void)
{
	FILE *file = fopen(SELFTEST_HSACO, "re");
	size_t size;

	if (!file) {
		perror(SELFTEST_HSACO);
		exit(EXIT_FAILURE);
	}
	size = fread(image, 1, sizeof(image), file);
	fclose(file);
	return size;
}

/* The self-test's kernel "hold" ends at once if the word it is given is set. */
static void set_up_launch(void)
{
	kfdrt_module *module;

	check(kfdrt_module_load(gpu, image, read_image(), &module));
	check(kfdrt_module_kernel(module, "hold", &kernel));
	*(uint32_t *)source = 1;
}

/* With the two calls that kernel<<<...>>>() makes first, unless the kernel is a
 * module's. */
static int hip_launch(size_t i)
{
	float factor = 2;
	uint32_t count = SCALE_LANES;
	void *arguments[] = { &dsts[i], &srcs[i], &factor, &count };
	dim3 grid = { 1, 1, 1 }, block = { SCALE_LANES, 1, 1 };
	size_t shared_bytes;
	hipStream_t on;

	if (function)
		return hipModuleLaunchKernel(function, 1, 1, 1, SCALE_LANES, 1,
					     1, 0, hip_stream, arguments, NULL);
	check(__hipPushCallConfiguration(grid, block, 0, hip_stream));
	check(__hipPopCallConfiguration(&grid, &block, &shared_bytes, &on));
	return hipLaunchKernel(hip_launch, grid, block, arguments, shared_bytes,
			       on);
}

static void set_up_stub(void)
{
	set_up_copies();
	__hipRegisterFunction(
		__hipRegisterFatBinary(fat_binary_of(image, read_image())),
		hip_launch, SCALE_KERNEL, SCALE_KERNEL);
}

static void set_up_module(void)
{
	hipModule_t module;

	set_up_copies();
	read_image();
	check(hipModuleLoadData(&module, image));
	check(hipModuleGetFunction(&function, module, SCALE_KERNEL));
}

static void set_up_graph(void)
{
	hipGraph_t graph;

	set_up_stub();
	check(hipStreamBeginCapture(hip_stream, hipStreamCaptureModeGlobal));
	for (size_t i = 0; i < GRAPH_KERNELS; i++)
		check(hip_launch(i));
	check(hipStreamEndCapture(hip_stream, &graph));
	check(hipGraphInstantiate(&executable, graph, NULL, NULL, 0));
}

static int hip_graph(size_t i)
{
	(void)i;
	return hipGraphLaunch(executable, hip_stream);
}

static int hip_fill(size_t i)
{
	return hipMemsetAsync(dsts[i], 1, sizes[i], hip_stream);
}

static int hip_copy_2d(size_t i)
{
	const size_t pitch = (size_t)2 * ROW_BYTES;

	return hipMemcpy2DAsync(dsts[i], pitch, srcs[i], pitch, ROW_BYTES,
				COPY_BYTES / ROW_BYTES, hipMemcpyDefault,
				hip_stream);
}

static int hip_alloc_and_free(size_t i)
{
	void *memory;

	check(hipMallocAsync(&memory, sizes[i], hip_stream));
	return hipFreeAsync(memory, hip_stream);
}

static int copy(size_t i)
{
	return kfdrt_copy(stream, dsts[i], srcs[i], sizes[i], 0);
}

static int hip_copy(size_t i)
{
	return hipMemcpyAsync(dsts[i], srcs[i], sizes[i], hipMemcpyDefault,
			      hip_stream);
}

static int copy_batch(size_t i)
{
	(void)i;
	return kfdrt_copy_batch(stream, copies, ENTRIES, 0, NULL);
}

static int copy_arrays(size_t i)
{
	(void)i;
	return kfdrt_copy_arrays(stream, dsts, (const void *const *)srcs, sizes,
				 ENTRIES, 0, NULL);
}

static int hip_batch(size_t i)
{
	return hipMemcpyBatchAsync(dsts, srcs, sizes, ENTRIES, NULL, NULL, 0,
				   &i, hip_stream);
}

static void set_up_layers(void)
{
	for (size_t i = 0; i < LAYERS; i++)
		layers[i] = (struct kfdrt_layer){
			.dst = (char *)device + i * LAYER_BYTES,
			.src = (char *)source + i * LAYER_BYTES
		};
}

/* Each end of each layer is an allocation of its own. */
static void set_up_layers_apart(void)
{
	for (size_t i = 0; i < LAYERS; i++) {
		void *src;

		check(kfdrt_alloc_device(gpu, LAYER_BYTES, 0, &layers[i].dst));
		check(kfdrt_alloc_host(gpu, LAYER_BYTES, 0, &src));
		layers[i].src = src;
	}
}

static int copy_blocks(size_t layer_count, size_t count)
{
	static uint32_t numbers[ENTRIES];

	for (size_t i = 0; i < ENTRIES; i++)
		numbers[i] = i * 389 % ENTRIES;
	return kfdrt_copy_blocks(
		stream,
		&(struct kfdrt_blocks){ layers, layer_count, ENTRY_BYTES,
					ENTRIES, ENTRIES, numbers, numbers,
					count, sizeof(*numbers), 0 },
		0, NULL);
}

static int copy_one_block(size_t i)
{
	(void)i;
	return copy_blocks(1, 1);
}

static int copy_one_layer(size_t i)
{
	(void)i;
	return copy_blocks(1, ENTRIES);
}

static int copy_layers(size_t i)
{
	(void)i;
	return copy_blocks(LAYERS, ENTRIES);
}

static int launch(size_t i)
{
	void *arguments[] = { &source };

	(void)i;
	return kfdrt_launch(stream, kernel,
			    &(struct kfdrt_launch){ .groups = { 1 },
						    .group_size = { 64 },
						    .arguments = arguments });
}

static int replay(size_t i)
{
	(void)i;
	return kfdrt_replay(stream, batch);
}

static const struct row rows[] = {
	{ "kfdrt_copy", set_up_copies, copy, CALLS, 1 },
	{ "hipMemcpyAsync", set_up_copies, hip_copy, CALLS, 1 },
	{ "kfdrt_copy_batch", set_up_batch, copy_batch, 1, ENTRIES },
	{ "kfdrt_copy_arrays", set_up_batch, copy_arrays, 1, ENTRIES },
	{ "hipMemcpyBatchAsync", set_up_batch, hip_batch, 1, ENTRIES },
	{ "hipMemcpyBatchAsync:pages", set_up_pages, hip_batch, 1, ENTRIES },
	{ "hipMemcpyBatchAsync:pageable", set_up_pageable, hip_batch, 1,
	  ENTRIES },
	{ "hipLaunchKernel", set_up_stub, hip_launch, CALLS, 1 },
	{ "hipModuleLaunchKernel", set_up_module, hip_launch, CALLS, 1 },
	{ "hipMemsetAsync", set_up_copies, hip_fill, CALLS, 1 },
	{ "hipMemcpy2DAsync", set_up_rows, hip_copy_2d, CALLS, 1 },
	{ "hipGraphLaunch", set_up_graph, hip_graph, GRAPH_CALLS, 1 },
	{ "hipMallocAsync", set_up_copies, hip_alloc_and_free, CALLS, 1 },
	{ "kfdrt_copy_blocks:one", set_up_layers, copy_one_block, 1, 1 },
	{ "kfdrt_copy_blocks:layer", set_up_layers, copy_one_layer, 1, 1 },
	{ "kfdrt_copy_blocks", set_up_layers, copy_layers, 1, 1 },
	{ "kfdrt_copy_blocks:apart", set_up_layers_apart, copy_layers, 1, 1 },
	{ "kfdrt_launch", set_up_launch, launch, CALLS, 1 },
	{ "kfdrt_replay", set_up_replay, replay, CALLS, 1 },
};

static void open_runtime(bool through_hip)
{
	if (through_hip) {
		check(hipStreamCreate(&hip_stream));
		check(hipMalloc(&device, BUFFER_BYTES));
		check(hipHostMalloc(&source, BUFFER_BYTES,
				    hipHostMallocDefault));
		return;
	}
	check(kfdrt_open(0, &gpu));
	check(kfdrt_stream_create(gpu, 0, &stream));
	check(kfdrt_alloc_device(gpu, BUFFER_BYTES, 0, &device));
	check(kfdrt_alloc_host(gpu, BUFFER_BYTES, 0, &source));
}

/* Callgrind clears its counts whenever this function is entered. */
__attribute__((noinline)) static void run_round(const struct row *row)
{
	for (size_t i = 0; i < row->calls; i++)
		check(row->call(i));
	check(stream ? kfdrt_stream_wait(stream, KFDRT_FOREVER)
		     : (int)hipStreamSynchronize(hip_stream));
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < sizeof(rows) / sizeof(*rows); i++) {
		if (strcmp(argv[1], rows[i].function) != 0)
			continue;
		open_runtime(argv[1][0] == 'h');
		rows[i].set_up();
		for (int round = 0; round < ROUNDS; round++)
			run_round(&rows[i]);
		printf("%zu\n", rows[i].calls * rows[i].entries);
		return EXIT_SUCCESS;
	}
	fputs("usage: instructions FUNCTION[:CASE]\n", stderr);
	return EXIT_FAILURE;
}
