#include "bench/host_cost.h"

#include "bench/runtime.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define QUICK_MAX_ENTRIES 16384

#define BATCH(count) probe_batch, .entries = (count), .base = "copy"
#define PREPARED(count)                                   \
	probe_replay, .entries = (count), .native = true, \
		.base = "native-copy", .most = 2

static const struct figure figures[] = {
	{ "copy", "one hipMemcpyAsync of 4 KiB, pinned to device memory",
	  probe_copy, .base = "copy", .most = 0.1 },
	{ "batch-256", "an entry of a hipMemcpyBatchAsync of 256", BATCH(256),
	  .most = 0.01 },
	{ "batch-4k", "an entry of 4096", BATCH(4096), .most = 0.01 },
	{ "batch-64k", "an entry of 65,536", BATCH(65536), .most = 0.01 },
	{ "batch-1m", "an entry of 1,048,576", BATCH(1048576), .most = 0.01 },
	{ "batch-in-turn", "an entry of 4096 that take 160 allocations in turn",
	  BATCH(4096), .allocations = 160, .most = 0.01 },
	{ "batch-scattered", "an entry of 16,384 over 10,000 allocations",
	  BATCH(16384), .allocations = 10000, .scattered = true, .most = 0.05 },
	{ "native-copy", "one kfdrt_copy", probe_copy, .native = true,
	  .most = NAN },
	{ "prepared-16", "a kfdrt_replay of 16 entries", PREPARED(16) },
	{ "prepared-4k", "a kfdrt_replay of 4096 entries", PREPARED(4096) },
	{ "prepared-64k", "a kfdrt_replay of 65,536 entries", PREPARED(65536) },
	{ "prepared-lone", "a kfdrt_replay of 4096 entries, alone after a wait",
	  probe_lone_replay, .entries = 4096, .native = true, .most = NAN },
	{ "launch", "a kfdrt_launch of a kernel with one argument",
	  probe_kernel_launch, .native = true, .most = NAN },
	{ "graph-128", "a kfdrt_graph_replay of a chain of 128 such kernels",
	  probe_graph, .entries = 128, .native = true, .most = NAN },
	{ "two-threads", "a copy beside another thread's, over one alone",
	  probe_two_threads, .unit = UNIT_RATIO, .most = 1.25 },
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

static double take(const void *context)
{
	const struct attempt *attempt = context;

	if (attempt->probe.engine)
		setenv("KFDRT_ENGINE", attempt->probe.engine, 1);
	return attempt->figure->measure(&attempt->probe);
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
		{ settings, settings->against, NULL, figure->entries,
		  figure->allocations, figure->scattered },
	};
	if (side != SIDE_AGAINST) {
		attempt->probe.library =
			figure->native ? NULL : survey->own_library;
		attempt->probe.engine = side_names[side];
	}
	if (side == SIDE_AGAINST
		    ? !figure->native && settings->against
		    : is_selected(&settings->engines, side_names[side]))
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
		return figure->entries <= QUICK_MAX_ENTRIES;
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		if (figures[i].base && !strcmp(figures[i].base, figure->name) &&
		    is_selected(&settings->only, figures[i].name))
			return true;
	return is_selected(&settings->only, figure->name);
}

static double limit_of(const struct survey *survey, const struct figure *figure,
		       enum side side)
{
	for (size_t i = 0; figure->base && i < survey->count; i++) {
		const struct finding *base = &survey->findings[i];

		if (!strcmp(base->figure->name, figure->base))
			return figure->most *
			       base->sides[figure->native ? side : SIDE_AGAINST]
				       .values.p50;
	}
	return figure->most;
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
		for (int side = 0; side < SIDE_AGAINST; side++)
			survey.findings[i].limits[side] = limit_of(
				&survey, survey.findings[i].figure, side);
	findings_print(settings, survey.findings, survey.count);
	return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
