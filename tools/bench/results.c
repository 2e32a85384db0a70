/* Results as a table, JSON or CSV. */
#include "bench/results.h"

#include "common/table.h"
#include "common/text.h"

#include <inttypes.h>
#include <math.h>

const char *results_note(const struct results *results, size_t *position)
{
	const struct settings *settings = results->settings;
	bool simulated = settings->machine.simulated;
	const char *const notes[] = {
		simulated && !settings->force
			? "This is the simulator, which does not predict time. Only host costs and counts are given."
			: NULL,
		simulated && settings->force
			? "This is the simulator. Completion times, GPU times and bandwidths say nothing about any board."
			: NULL,
		simulated
			? "Enqueue is the calling thread's CPU time in a run's calls."
			: "Enqueue is the time in a run's calls.",
		times_wanted(settings)
			? "Complete is the time from the first call to the end of the wait, and gives the bandwidth. GPU is the time between timestamps around the work."
			: NULL,
		settings->scale > 1 ? "The shapes are scaled down." : NULL,
		results->lacks_batches
			? "The other library has no batch calls, so compare with its loops."
			: NULL,
	};

	while (*position < COUNT_OF(notes))
		if (notes[(*position)++])
			return notes[*position - 1];
	return NULL;
}

const char *result_remark(const struct result *result)
{
	if (result->cause[0])
		return result->cause;
	return result->blocked ? "a call waited for the stalled stream" : "";
}

static void add_names(struct table *table, const struct result *result)
{
	table_cell(table, "%s", result->job.shape->name);
	table_cell(table, "%s", direction_names[result->job.direction]);
	table_cell(table, "%s", method_names[result->job.method]);
	table_cell(table, "%s", result_side(result));
	table_cell(table, "%" PRIu64, result->entries);
}

static void add_time(struct table *table, double ns)
{
	table_cell(table, "%s", isnan(ns) ? "" : text_duration(ns).text);
}

static void add_number(struct table *table, int digits, double value)
{
	if (isnan(value))
		table_cell(table, "%s", "");
	else
		table_cell(table, "%.*f", digits, value);
}

static void add_readable_row(struct table *table, const struct result *result,
			     bool timed)
{
	const struct summary *enqueue = &result->summaries[METRIC_ENQUEUE];
	const struct summary *complete = &result->summaries[METRIC_COMPLETE];

	add_names(table, result);
	table_cell(table, "%s", text_bytes(result->bytes).text);
	table_cell(table, "%zu", result->runs);
	add_time(table, enqueue->p50);
	add_time(table, enqueue->p99);
	add_time(table, enqueue->max);
	if (timed) {
		add_time(table, complete->p50);
		add_time(table, complete->p99);
		add_time(table, complete->max);
		add_time(table, result->summaries[METRIC_GPU].p50);
		add_number(table, 2, result_bandwidth(result));
	} else {
		for (int i = 0; i < COUNT_KINDS; i++)
			add_number(table, i == COUNT_IOCTLS, result->counts[i]);
	}
	table_cell(table, "%s", result_remark(result));
}

#define NAMES "shape", "direction", "method", "engine", ">entries", ">bytes"

static void print_table(const struct results *results)
{
	static const char *const timed[] = {
		NAMES,	">runs", ">enqueue", ">p99",  ">max", ">complete",
		">p99", ">max",	 ">GPU",     ">GB/s", "",
	};
	static const char *const counted[] = {
		NAMES,	       ">runs", ">enqueue",   ">p99",	 ">max",
		">dispatches", ">SDMA", ">doorbells", ">ioctls", "",
	};
	bool is_timed = times_wanted(results->settings);
	struct table table = {
		.headings = is_timed ? timed : counted,
		.columns = is_timed ? COUNT_OF(timed) : COUNT_OF(counted),
	};
	const char *note;

	puts(machine_summary(results->settings).text);
	for (size_t at = 0; (note = results_note(results, &at));)
		text_wrap(stdout, 0, note);
	puts("Times are medians unless marked. Bytes were verified unless a row says otherwise.\n");
	for (size_t i = 0; i < results->count; i++)
		add_readable_row(&table, &results->all[i], is_timed);
	table_print(&table, stdout);
	table_free(&table);
}

static void add_csv_row(struct table *table, const struct settings *settings,
			const struct result *result)
{
	add_names(table, result);
	table_cell(table, "%" PRIu64, result->bytes);
	table_cell(table, "%zu", result->runs);
	for (int i = 0; i < METRIC_COUNT; i++) {
		add_number(table, 0, result->summaries[i].p50);
		add_number(table, 0, result->summaries[i].p99);
		add_number(table, 0, result->summaries[i].max);
	}
	add_number(table, 6, result_bandwidth(result));
	for (int i = 0; i < COUNT_KINDS; i++)
		add_number(table, 2, result->counts[i]);
	table_cell(table, "%d", settings->machine.simulated);
	table_cell(table, "%s", result_remark(result));
}

static void add_samples(struct table *table, const struct settings *settings,
			const struct result *result)
{
	/* A failure gets one row, for its cause. */
	for (size_t run = 0; run < result->runs || !run; run++) {
		add_names(table, result);
		table_cell(table, "%" PRIu64, result->bytes);
		table_cell(table, "%zu", run);
		for (int i = 0; i < METRIC_COUNT; i++)
			add_number(table, 0,
				   result->samples[i] ? result->samples[i][run]
						      : NAN);
		table_cell(table, "%d", settings->machine.simulated);
		table_cell(table, "%s", result_remark(result));
	}
}

#define PERCENTILES(metric) \
	">" metric "_p50_ns", ">" metric "_p99_ns", ">" metric "_max_ns"

static void print_rows(const struct results *results)
{
	static const char *const summaries[] = {
		NAMES,
		">runs",
		PERCENTILES("enqueue"),
		PERCENTILES("complete"),
		PERCENTILES("gpu"),
		">gb_per_s",
		">dispatches",
		">sdma_packets",
		">doorbells",
		">ioctls",
		">simulated",
		"remark",
	};
	static const char *const samples[] = {
		NAMES,	   ">run",	 ">enqueue_ns", ">complete_ns",
		">gpu_ns", ">simulated", "remark",
	};
	const struct settings *settings = results->settings;
	struct table table = {
		.headings = settings->raw ? samples : summaries,
		.columns =
			settings->raw ? COUNT_OF(samples) : COUNT_OF(summaries),
	};

	for (size_t i = 0; i < results->count; i++)
		(settings->raw ? add_samples : add_csv_row)(&table, settings,
							    &results->all[i]);
	(settings->format == OUTPUT_CSV ? table_print_csv
					: table_print)(&table, stdout);
	table_free(&table);
}

static void write_metric(struct json *json, const struct result *result,
			 enum metric metric)
{
	const struct summary *summary = &result->summaries[metric];
	char key[32];

	snprintf(key, sizeof(key), "%s_ns", metric_names[metric]);
	if (isnan(summary->p50)) {
		json_string(json, key, NULL);
		return;
	}
	json_object(json, key);
	json_double(json, "min", summary->min);
	json_double(json, "p50", summary->p50);
	json_double(json, "p99", summary->p99);
	json_double(json, "max", summary->max);
	if (result->samples[metric]) {
		json_array(json, "samples");
		for (size_t run = 0; run < result->runs; run++)
			json_double(json, NULL, result->samples[metric][run]);
		json_end(json);
	}
	json_end(json);
}

static void write_result(struct json *json, const struct result *result)
{
	json_object(json, NULL);
	json_string(json, "shape", result->job.shape->name);
	json_string(json, "direction", direction_names[result->job.direction]);
	json_string(json, "method", method_names[result->job.method]);
	json_string(json, "engine", result_side(result));
	json_uint(json, "entries", result->entries);
	json_uint(json, "bytes", result->bytes);
	json_uint(json, "processes", result->processes);
	json_uint(json, "runs", result->runs);
	json_bool(json, "verified", !result->cause[0]);
	json_bool(json, "blocked", result->blocked);
	json_string(json, "error", result->cause[0] ? result->cause : NULL);
	for (int i = 0; i < METRIC_COUNT; i++)
		write_metric(json, result, i);
	json_double(json, "gb_per_s", result_bandwidth(result));
	for (int i = 0; i < COUNT_KINDS; i++)
		json_double(json, count_names[i], result->counts[i]);
	json_end(json);
}

static void print_json(const struct results *results)
{
	struct json json = { .out = stdout };
	const char *note;

	json_document(&json, "kfdrt-bench", 1);
	machine_write(results->settings, &json);
	json_uint(&json, "scale", results->settings->scale);
	json_array(&json, "notes");
	for (size_t at = 0; (note = results_note(results, &at));)
		json_string(&json, NULL, note);
	json_end(&json);
	json_array(&json, "results");
	for (size_t i = 0; i < results->count; i++)
		write_result(&json, &results->all[i]);
	json_end(&json);
	json_end(&json);
}

void results_print(const struct results *results)
{
	const struct settings *settings = results->settings;

	if (settings->format == OUTPUT_JSON)
		print_json(results);
	else if (settings->format == OUTPUT_CSV || settings->raw)
		print_rows(results);
	else
		print_table(results);
}
