/* The figures of `kfdrt bench --scaling`, and the calls that they time. */
#include "bench/footprint.h"
#include "bench/scaling.h"

#include <math.h>

#define ONLY(population) (1U << POPULATION_##population)
#define ALL ((1U << POPULATION_COUNT) - 1)

#define NATIVE_CALL(function) \
	scaling_call_cost, ALL, .call = (function), .target = 2
/* Batches and graphs need the native API. The command has a copy of the library
 * linked in, which cannot share a process with the HIP library's. */
#define HIP_CALL(function)                                                     \
	scaling_call_cost, ALL & ~(ONLY(BATCHES) | ONLY(GRAPHS)), .hip = true, \
		.call = (function), .target = 2
#define OF_A_MEMBER(reader)                                             \
	scaling_member_cost, ONLY(IDLE) | ONLY(BATCHES) | ONLY(GRAPHS), \
		.unit = UNIT_BYTES, .read = (reader), .target = 4 * KIB

/* These two are made by the first call that needs them, which is not timed. */
static kfdrt_batch *own_batch(const struct population *population)
{
	static kfdrt_batch *batch;

	if (!batch)
		batch = population_new_batch(population);
	return batch;
}

static kfdrt_graph *own_graph(const struct population *population)
{
	static kfdrt_graph *graph;

	if (!graph)
		graph = population_new_graph(population);
	return graph;
}

static void create_stream(const struct population *population)
{
	population->runtime->destroy_stream(population->runtime->new_stream());
}

static void copy(const struct population *population)
{
	population_copy(population, population->stream);
}

static void copy_and_wait(const struct population *population)
{
	population_copy(population, population->stream);
	population->runtime->wait(population->stream);
}

static void allocate(const struct population *population)
{
	population->runtime->release(population->runtime->alloc(
		MEMORY_DEVICE, POPULATION_COPY_BYTES));
}

static void prepare(const struct population *population)
{
	kfdrt_batch_destroy(population_new_batch(population));
}

static void replay(const struct population *population)
{
	native_check(kfdrt_replay(population->stream, own_batch(population)));
}

static void create_graph(const struct population *population)
{
	kfdrt_graph_destroy(population_new_graph(population));
}

static void replay_graph(const struct population *population)
{
	native_check(
		kfdrt_graph_replay(population->stream, own_graph(population)));
}

static void update_graph(const struct population *population)
{
	population_update_graph(population, own_graph(population));
}

static void wait_for_device(const struct population *population)
{
	population->runtime->wait_all();
}

static void copy_on_null_stream(const struct population *population)
{
	population_copy(population, NULL);
}

const struct scaling_figure scaling_figures[] = {
	{ "stream", "kfdrt_stream_create and kfdrt_stream_destroy",
	  NATIVE_CALL(create_stream) },
	{ "copy", "a kfdrt_copy of 4 KiB, pinned to device memory",
	  NATIVE_CALL(copy) },
	{ "copy-wait", "that copy and a kfdrt_stream_wait that does not spin",
	  NATIVE_CALL(copy_and_wait) },
	{ "alloc", "kfdrt_alloc_device and kfdrt_free, of 4 KiB",
	  NATIVE_CALL(allocate) },
	{ "prepare", "preparing and destroying a batch of one entry",
	  NATIVE_CALL(prepare) },
	{ "replay", "a kfdrt_replay of such a batch", NATIVE_CALL(replay) },
	{ "graph", "building, instantiating and destroying a graph of one copy",
	  NATIVE_CALL(create_graph) },
	{ "graph-replay", "a kfdrt_graph_replay of such a graph",
	  NATIVE_CALL(replay_graph) },
	{ "graph-update", "updating its node and instantiating it again",
	  NATIVE_CALL(update_graph) },
	{ "device-wait", "a kfdrt_device_wait", NATIVE_CALL(wait_for_device),
	  .pending = PENDING_AWAITED },
	{ "hip-stream", "hipStreamCreate and hipStreamDestroy",
	  HIP_CALL(create_stream) },
	{ "hip-alloc", "hipMalloc and hipFree, of 4 KiB", HIP_CALL(allocate),
	  .pending = PENDING_AWAITED },
	{ "hip-null-copy", "a hipMemcpyAsync of 4 KiB on the null stream",
	  HIP_CALL(copy_on_null_stream), .pending = PENDING_VISITED },
	{ "heap", "the memory from malloc that each further member takes",
	  OF_A_MEMBER(footprint_heap) },
	{ "pinned",
	  "the pinned and device memory that each further member takes",
	  OF_A_MEMBER(footprint_pinned) },
	{ "threads-peak",
	  "the most threads in a burst of host functions and pageable copies",
	  scaling_burst_peak, ONLY(IDLE), .unit = UNIT_COUNT,
	  .read = footprint_threads, .target = 16 },
	{ "threads-left", "those that are left after 3 s of idleness",
	  scaling_burst_left, ONLY(IDLE), .unit = UNIT_COUNT,
	  .read = footprint_threads, .target = 0 },
	{ "pinned-peak",
	  "the most pinned and device memory that this burst adds",
	  scaling_burst_peak, ONLY(IDLE), .unit = UNIT_BYTES,
	  .read = footprint_pinned, .target = NAN },
	{ "pinned-left", "what is left of it after 3 s of idleness",
	  scaling_burst_left, ONLY(IDLE), .unit = UNIT_BYTES,
	  .read = footprint_pinned, .target = 64 * MIB },
};
