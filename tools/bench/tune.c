/* Measuring a board's crossovers. docs/tuning.md describes each experiment. */
#include "bench/tune.h"

#include "bench/crossover.h"
#include "bench/job.h"
#include "bench/trial.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define BATCH_ENTRIES 16
#define LARGE_BYTES (256 * MIB)
#define SMALL_ENTRY_BYTES 256
/* An entry takes TABLE_ENTRY_BYTES in the shader's table, or PAIR_ENTRY_BYTES
 * if the batch has at least PAIRS_MIN_ENTRIES of one size. */
#define TABLE_ENTRY_BYTES 24
#define PAIR_ENTRY_BYTES 11
#define PAIRS_MIN_ENTRIES 64
#define MAX_ENGINES 16
/* The first experiments find this many settings about SDMA engines. */
#define ENGINE_SETTINGS 3

/* Makes the job that times @way, 0 or 1, at @point. */
typedef struct job job_maker(const struct tuning *tuning,
			     enum direction direction, int way, uint64_t point,
			     char profile[CAUSE_SIZE]);

/* How an experiment's timings give the value of its setting. */
enum rule {
	RULE_FROM, /* the first point for the second way */
	RULE_HALF_FROM, /* half of that */
	RULE_UP_TO, /* the last point for the first way */
	RULE_BEST,
	RULE_ONE_DIRECTION,
};

struct experiment {
	const char *key, *varied, *ways[2];
	job_maker *make;
	enum direction direction;
	uint64_t least, most; /* points double from one to the other */
	enum rule rule;
	bool scales; /* with --scale */
};

static size_t large_bytes(const struct tuning *tuning)
{
	return LARGE_BYTES / tuning->settings->scale;
}

static bool is_integrated(const struct tuning *tuning)
{
	return tuning->settings->machine.gpu.flags & KFDRT_DEVICE_INTEGRATED;
}

static struct job blocks(enum direction direction, const char *engine,
			 size_t count, size_t size)
{
	return (struct job){ .shape = &shape_blocks,
			     .count = count,
			     .size = size,
			     .direction = direction,
			     .method = METHOD_BATCH,
			     .engine = engine };
}

/* Add the settings about SDMA engines, which were found first, to the profile
 * of a later experiment. */
static void use_found(const struct tuning *tuning, char profile[CAUSE_SIZE])
{
	for (size_t i = 0; i < ENGINE_SETTINGS; i++) {
		const struct tuned *found = &tuning->found[i];

		if (!found->cause[0])
			text_append(profile, CAUSE_SIZE, "%s = %" PRIu64 "\n",
				    found->key, found->value);
	}
}

static struct job by_engine_count(const struct tuning *tuning,
				  enum direction direction, int way,
				  uint64_t engines, char profile[CAUSE_SIZE])
{
	(void)way;
	text_append(profile, CAUSE_SIZE,
		    "sdma_engines = %" PRIu64 "\nsdma_share_bytes = 4096\n",
		    engines);
	return blocks(direction, "sdma", BATCH_ENTRIES,
		      large_bytes(tuning) / BATCH_ENTRIES);
}

static struct job by_sharing(const struct tuning *tuning,
			     enum direction direction, int way, uint64_t bytes,
			     char profile[CAUSE_SIZE])
{
	(void)tuning;
	text_append(profile, CAUSE_SIZE,
		    "sdma_engines = %d\nsdma_share_bytes = 4096\n", way + 1);
	return blocks(direction, "sdma", BATCH_ENTRIES, bytes / BATCH_ENTRIES);
}

static struct job by_engine(const struct tuning *tuning,
			    enum direction direction, int way, uint64_t size,
			    char profile[CAUSE_SIZE])
{
	use_found(tuning, profile);
	return blocks(direction, way ? "sdma" : "shader", BATCH_ENTRIES, size);
}

static struct job by_box_engine(const struct tuning *tuning,
				enum direction direction, int way,
				uint64_t size, char profile[CAUSE_SIZE])
{
	struct job job = by_engine(tuning, direction, way, size, profile);

	job.shape = &shape_boxes;
	return job;
}

/* The CPU copies device memory only on an integrated GPU. On any other, compare
 * copies from host to host. */
static struct job by_cpu(const struct tuning *tuning, enum direction direction,
			 int way, uint64_t size, char profile[CAUSE_SIZE])
{
	text_append(profile, CAUSE_SIZE, "caller_max_bytes = 1 GiB\n");
	return blocks(is_integrated(tuning) ? direction : H2H,
		      way ? "shader" : "cpu", 1, size);
}

static struct job by_pinning(const struct tuning *tuning,
			     enum direction direction, int way, uint64_t size,
			     char profile[CAUSE_SIZE])
{
	use_found(tuning, profile);
	text_append(profile, CAUSE_SIZE, "pin_min_bytes = %s\n",
		    way ? "0" : "never");
	return blocks(direction, "auto", 1, size);
}

/* An integrated GPU stages a copy only if SDMA is forced. */
static struct job by_staging(const struct tuning *tuning,
			     enum direction direction, int way, uint64_t half,
			     char profile[CAUSE_SIZE])
{
	(void)way;
	text_append(profile, CAUSE_SIZE,
		    "pin_min_bytes = never\nstage_bytes = %" PRIu64 "\n", half);
	return blocks(direction, is_integrated(tuning) ? "sdma" : "auto", 1,
		      large_bytes(tuning) / 4);
}

static struct job by_table(const struct tuning *tuning,
			   enum direction direction, int way, uint64_t bytes,
			   char profile[CAUSE_SIZE])
{
	size_t count = bytes / TABLE_ENTRY_BYTES;

	(void)tuning;
	if (count >= PAIRS_MIN_ENTRIES)
		count = bytes / PAIR_ENTRY_BYTES;
	text_append(profile, CAUSE_SIZE, "device_table_bytes = %s\n",
		    way ? "0" : "never");
	return blocks(direction, "shader", count, SMALL_ENTRY_BYTES);
}

#define SHADER_OR_SDMA(key, make, direction)             \
	{ key,	    "entry bytes", { "shader", "sdma" }, \
	  make,	    direction,	   4 * KIB,              \
	  16 * MIB, RULE_FROM,	   true }

#define COUNT_ENGINES(key, rule)                                       \
	{ key,	       "engines", { "sdma" }, by_engine_count, H2D, 1, \
	  MAX_ENGINES, rule,	  false }

static const struct experiment experiments[] = {
	COUNT_ENGINES("sdma_engines", RULE_BEST),
	COUNT_ENGINES("sdma_direction_engines", RULE_ONE_DIRECTION),
	{ "sdma_share_bytes",
	  "batch bytes",
	  { "one engine", "two" },
	  by_sharing,
	  H2D,
	  32 * KIB,
	  128 * MIB,
	  RULE_HALF_FROM,
	  true },
	SHADER_OR_SDMA("sdma_to_device_min_bytes", by_engine, H2D),
	SHADER_OR_SDMA("sdma_to_host_min_bytes", by_engine, D2H),
	SHADER_OR_SDMA("sdma_local_min_bytes", by_engine, D2D),
	SHADER_OR_SDMA("sdma_peer_min_bytes", by_engine, PEER),
	SHADER_OR_SDMA("sdma_host_min_bytes", by_engine, H2H),
	SHADER_OR_SDMA("sdma_box_min_bytes", by_box_engine, H2D),
	{ "cpu_max_bytes",
	  "bytes",
	  { "cpu", "shader" },
	  by_cpu,
	  H2D,
	  256,
	  16 * MIB,
	  RULE_UP_TO,
	  true },
	{ "pin_min_bytes",
	  "bytes",
	  { "unpinned", "pinned" },
	  by_pinning,
	  PAGEABLE_H2D,
	  64 * KIB,
	  256 * MIB,
	  RULE_FROM,
	  true },
	{ "stage_bytes",
	  "bytes in a half",
	  { "staged" },
	  by_staging,
	  PAGEABLE_H2D,
	  64 * KIB,
	  16 * MIB,
	  RULE_BEST,
	  true },
	{ "device_table_bytes",
	  "table bytes",
	  { "host", "device" },
	  by_table,
	  D2D,
	  256,
	  4 * MIB,
	  RULE_FROM,
	  true },
};

static uint64_t conclude(const struct tuned *found, enum rule rule)
{
	size_t at;

	if (rule == RULE_BEST)
		return found->points[first_near_best(found->times[0],
						     found->count)];
	if (rule == RULE_ONE_DIRECTION)
		return found->points[engines_for_direction(found->times[0],
							   found->count)];
	at = crossover_find(found->times[0], found->times[1], found->count);
	if (rule == RULE_UP_TO)
		return at ? found->points[at - 1] : 0;
	if (at == found->count)
		return TUNE_NEVER;
	return found->points[at] / (rule == RULE_HALF_FROM ? 2 : 1);
}

/* Return: false, with the cause in @found, if a job failed. */
static bool time_point(const struct tuning *tuning,
		       const struct experiment *experiment, uint64_t point,
		       struct tuned *found)
{
	for (int way = 0; way < 2 && found->ways[way]; way++) {
		char profile[CAUSE_SIZE] = "";
		struct job job = experiment->make(tuning, experiment->direction,
						  way, point, profile);
		struct result result;

		job.profile = profile;
		job_run(tuning->settings, &job, &result);
		found->times[way][found->count] =
			result.summaries[METRIC_COMPLETE].p50;
		result_free(&result);
		if (result.cause[0]) {
			text_append(found->cause, CAUSE_SIZE, "%s",
				    result.cause);
			return false;
		}
	}
	found->points[found->count++] = point;
	return true;
}

static uint64_t last_point(const struct tuning *tuning,
			   const struct experiment *experiment)
{
	const struct settings *settings = tuning->settings;

	if (experiment->make == by_engine_count)
		return settings->machine.gpu.sdma_host_engines;
	return experiment->most / (experiment->scales ? settings->scale : 1);
}

static bool run_experiment(struct tuning *tuning, size_t index)
{
	const struct experiment *experiment = &experiments[index];
	struct tuned *found = &tuning->found[tuning->count++];
	uint64_t step = tuning->settings->quick && experiment->scales ? 8 : 2;
	uint64_t point = experiment->least;

	*found = (struct tuned){
		.key = experiment->key,
		.varied = experiment->varied,
		.ways = { experiment->ways[0], experiment->ways[1] },
	};
	if (experiment->direction == PEER &&
	    tuning->settings->machine.peer < 0) {
		text_append(found->cause, CAUSE_SIZE, "the GPU has no peer");
		return true;
	}
	do {
		trial_progress(index, COUNT_OF(experiments), "%s at %" PRIu64,
			       found->key, point);
		if (!time_point(tuning, experiment, point, found))
			return false;
		point *= step;
	} while (point <= last_point(tuning, experiment));
	found->value = conclude(found, experiment->rule);
	return true;
}

int bench_tune(const struct settings *settings, const char *path)
{
	static struct tuning tuning;

	if (!times_wanted(settings))
		return cli_fail(
			"this is the simulator, whose times say nothing about a board; --force tunes it all the same");
	tuning.settings = settings;
	for (size_t i = 0; i < COUNT_OF(experiments); i++) {
		if (run_experiment(&tuning, i))
			continue;
		trial_progress_end();
		return cli_fail("%s: %s; no profile was written",
				tuning.found[i].key, tuning.found[i].cause);
	}
	trial_progress_end();
	if (settings->format == OUTPUT_JSON)
		tuning_print_json(&tuning);
	else if (!path)
		tuning_write_profile(&tuning, stdout);
	if (path && !write_file(path, tuning_write_profile, &tuning))
		return EXIT_FAILURE;
	return EXIT_SUCCESS;
}
