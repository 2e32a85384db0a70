#include "bench/host_cost.h"

#include "bench/compiled.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define QUICK_MAX_ENTRIES 16384

#define PAGE (4 * KIB)
#define SMALL 16
/* A launch scales an array of this size. */
#define ARRAY (SCALE_LANES * sizeof(float))

#define BATCH(count, size)                                                  \
	.cost = probe_batch, .load.entries = (count), .load.bytes = (size), \
	.base = "copy"
#define PREPARED(count)                                                       \
	.cost = probe_replay, .load = { .entries = (count), .bytes = SMALL }, \
	.native = true, .base = "native-copy", .most = 2
#define HIP_CALL(name, function, size, share)                                 \
	.cost = probe_calls, .load = { .each = (function), .bytes = (size) }, \
	.base = (name), .most = 1.0 / (share)

static const struct figure figures[] = {
	{ "copy", "one hipMemcpyAsync, pinned to device memory",
	  HIP_CALL("copy", NULL, PAGE, 20) },
	{ "hip-launch",
	  "kernel<<<...>>>() with four arguments, and hidden ones",
	  HIP_CALL("hip-launch", hip_launch_each, ARRAY, 20),
	  .no_engine = true },
	{ "hip-module-launch", "a hipModuleLaunchKernel of the same kernel",
	  HIP_CALL("hip-module-launch", hip_module_launch_each, ARRAY, 20),
	  .no_engine = true },
	{ "hip-memset", "a hipMemsetAsync of device memory",
	  HIP_CALL("hip-memset", hip_fill_each, PAGE, 20) },
	{ "hip-copy-2d", "a hipMemcpy2DAsync of 64 rows, within the device",
	  .cost = probe_copy_2d, .load.on_device = true, .load.bytes = PAGE,
	  .base = "hip-copy-2d", .most = 1.0 / 12 },
	{ "hip-graph-128", "a hipGraphLaunch of a chain of 128 such kernels",
	  .cost = probe_hip_graph, .load = { .entries = 128, .bytes = ARRAY },
	  .base = "hip-graph-128", .most = 1.0 / 40, .no_engine = true },
	{ "hip-malloc-free",
	  "a hipMallocAsync and its hipFreeAsync, in a pool that stays",
	  .cost = probe_pool, .load.bytes = PAGE, .base = "hip-malloc-free",
	  .most = 1.0 / 20, .no_engine = true },
	{ "batch-pages", "an entry of a hipMemcpyBatchAsync of 4096",
	  BATCH(4096, PAGE), .most = 1.0 / 150 },
	{ "batch-pageable", "a small entry of 4096, from pageable memory",
	  BATCH(4096, SMALL), .load.pageable = true, .most = 0.1 },
	{ "batch-256", "a small entry of 256", BATCH(256, SMALL),
	  .most = 0.01 },
	{ "batch-4k", "a small entry of 4096", BATCH(4096, SMALL),
	  .most = 0.01 },
	{ "batch-64k", "a small entry of 65,536", BATCH(65536, SMALL),
	  .most = 0.01 },
	{ "batch-1m", "a small entry of 1,048,576", BATCH(1048576, SMALL),
	  .most = 0.01 },
	{ "batch-in-turn", "an entry of 4096 that take 160 allocations in turn",
	  BATCH(4096, SMALL), .load.allocations = 160, .most = 0.01 },
	{ "batch-scattered", "an entry of 16,384 over 10,000 allocations",
	  BATCH(16384, SMALL), .load.allocations = 10000,
	  .load.scattered = true, .most = 0.05 },
	{ "native-copy", "one kfdrt_copy", .cost = probe_calls,
	  .load.bytes = PAGE, .native = true, .most = NAN },
	{ "prepared-16", "a kfdrt_replay of 16 entries", PREPARED(16) },
	{ "prepared-4k", "a kfdrt_replay of 4096 entries", PREPARED(4096) },
	{ "prepared-64k", "a kfdrt_replay of 65,536 entries", PREPARED(65536) },
	{ "prepared-lone", "a kfdrt_replay of 4096 entries, alone after a wait",
	  .cost = probe_lone_replay,
	  .load = { .entries = 4096, .bytes = SMALL }, .native = true,
	  .most = NAN },
	{ "launch", "a kfdrt_launch of a kernel with one argument",
	  .cost = probe_kernel_launch, .native = true, .most = NAN },
	{ "graph-128", "a kfdrt_graph_replay of a chain of 128 such kernels",
	  .cost = probe_graph, .load.entries = 128, .native = true,
	  .most = NAN },
	{ "two-threads", "a copy beside another thread's, over one alone",
	  probe_two_threads, .load.bytes = PAGE, .unit = UNIT_RATIO,
	  .most = 1.25 },
	{ "start", "from loading the library to its first finished copy",
	  probe_start_ns, .base = "start", .most = 0.01 },
	{ "start-threads", "the threads started by then", probe_start_threads,
	  .unit = UNIT_COUNT, .most = 0 },
	{ "size", "the library and all that it loads beyond libc, stripped",
	  probe_start_bytes, .unit = UNIT_BYTES, .most = MIB },
	{ "register-lazy", "registering 1 TiB lazily, in elapsed time",
	  probe_lazy_registration, .native = true, .most = 10e6 },
	{ "idle", "the share of a CPU that is taken after a copy", probe_idle,
	  .unit = UNIT_PERCENT, .most = 1 },
	{ "waiting", "the same while waiting for a long kernel", probe_waiting,
	  .unit = UNIT_PERCENT, .most = 1 },
};

const char *const side_names[SIDE_COUNT] = { "shader", "sdma", "against" };

struct attempt {
	const struct figure *figure;
	struct probe probe;
};

struct survey {
	const struct settings *settings;
	const char *own_library;
	struct finding findings[COUNT_OF(figures)];
	struct attempt attempts[COUNT_OF(figures)][SIDE_COUNT];
	size_t count;
};

const char *figure_name(size_t index)
{
	return index < COUNT_OF(figures) ? figures[index].name : NULL;
}

static struct reading take(const void *context)
{
	const struct attempt *attempt = context;

	if (attempt->probe.engine)
		setenv("KFDRT_ENGINE", attempt->probe.engine, 1);
	return attempt->figure->cost
		       ? attempt->figure->cost(&attempt->probe)
		       : reading_of(attempt->figure->measure(&attempt->probe));
}

static bool is_measured(const struct settings *settings,
			const struct figure *figure, enum side side)
{
	if (side == SIDE_AGAINST)
		return !figure->native && settings->against;
	if (side == SIDE_SDMA && figure->no_engine &&
	    is_selected(&settings->engines, side_names[SIDE_SHADER]))
		return false;
	return is_selected(&settings->engines, side_names[side]);
}

static struct measurement *plan(struct survey *survey, size_t index,
				enum side side)
{
	const struct settings *settings = survey->settings;
	const struct figure *figure = survey->findings[index].figure;
	struct measurement *measurement = &survey->findings[index].sides[side];
	struct attempt *attempt = &survey->attempts[index][side];

	*attempt = (struct attempt){
		figure,
		{ settings, settings->against, NULL, figure->load },
	};
	if (side != SIDE_AGAINST) {
		attempt->probe.library =
			figure->native ? NULL : survey->own_library;
		attempt->probe.engine = side_names[side];
	}
	if (is_measured(settings, figure, side))
		measurement->take = take;
	measurement->context = attempt;
	snprintf(measurement->name, sizeof(measurement->name), "%s, %s",
		 figure->name, side_names[side]);
	return measurement;
}

static bool is_wanted(const struct settings *settings,
		      const struct figure *figure)
{
	if (settings->quick && !settings->only.count)
		return figure->load.entries <= QUICK_MAX_ENTRIES;
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		if (figures[i].base && !strcmp(figures[i].base, figure->name) &&
		    is_selected(&settings->only, figures[i].name))
			return true;
	return is_selected(&settings->only, figure->name);
}

static void set_base(const struct survey *survey, struct finding *finding)
{
	for (size_t i = 0; finding->figure->base && i < survey->count; i++)
		if (!strcmp(survey->findings[i].figure->name,
			    finding->figure->base))
			finding->base = &survey->findings[i];
}

int bench_host_cost(const struct settings *settings)
{
	static struct survey survey;
	struct measurement *list[COUNT_OF(figures) * SIDE_COUNT];
	bool sound;

	survey.settings = settings;
	survey.own_library = own_hip_library();
	if (!survey.own_library)
		return EXIT_FAILURE;
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		if (is_wanted(settings, &figures[i]))
			survey.findings[survey.count++].figure = &figures[i];
	for (size_t i = 0; i < survey.count * SIDE_COUNT; i++)
		list[i] = plan(&survey, i / SIDE_COUNT, i % SIDE_COUNT);
	sound = measurements_take(settings, list, survey.count * SIDE_COUNT);
	for (size_t i = 0; i < survey.count; i++)
		set_base(&survey, &survey.findings[i]);
	findings_print(settings, survey.findings, survey.count);
	return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
