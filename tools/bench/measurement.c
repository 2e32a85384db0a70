#include "bench/measurement.h"

#include "bench/trial.h"
#include "common/child.h"

#define DEFAULT_REPEATS 5

const char *const unit_names[] = {
	[UNIT_NS] = "ns",	    [UNIT_RATIO] = "ratio",
	[UNIT_COUNT] = "count",	    [UNIT_BYTES] = "bytes",
	[UNIT_PERCENT] = "percent",
};

struct repeat {
	const struct measurement *measurement;
	double *value, *first; /* shared */
};

static void take(void *context)
{
	const struct repeat *repeat = context;
	struct reading reading =
		repeat->measurement->take(repeat->measurement->context);

	*repeat->value = reading.value;
	*repeat->first = reading.first;
}

bool measurements_take(const struct settings *settings,
		       struct measurement *const *list, size_t count)
{
	size_t repeats = settings->runs	   ? settings->runs
			 : settings->quick ? 1
					   : DEFAULT_REPEATS;
	double *values = child_shared(2 * count * repeats * sizeof(double));
	double *firsts = values + count * repeats;
	bool sound = true;

	/* Repeats are interleaved, so that a busy spell of the machine hits all
	 * measurements alike. */
	for (size_t i = 0; i < count * repeats; i++) {
		struct measurement *next = list[i % count];
		size_t place = i % count * repeats + i / count;
		struct repeat repeat = { next, &values[place], &firsts[place] };

		*repeat.value = *repeat.first = NAN;
		if (!next->take || next->cause[0])
			continue;
		trial_progress(i, count * repeats, "%s", next->name);
		next->failed = !trial_run(settings, take, &repeat, next->cause);
	}
	trial_progress_end();
	for (size_t i = 0; i < count; i++) {
		list[i]->values = summarize(&values[i * repeats], repeats);
		list[i]->firsts = summarize(&firsts[i * repeats], repeats);
		if (!list[i]->failed)
			continue;
		sound = false;
		cli_fail("%s: %s", list[i]->name, list[i]->cause);
	}
	return sound;
}

const char *verdict_of(double value, double target)
{
	if (isnan(value) || isnan(target))
		return "";
	return value <= target ? "holds" : "misses";
}

struct short_text value_text(double value, enum unit unit, bool bare)
{
	struct short_text out = { "" };

	if (isnan(value))
		return out;
	if (bare)
		snprintf(out.text, sizeof(out.text), "%.9g", value);
	else if (unit == UNIT_BYTES)
		out = text_bytes((uint64_t)value);
	else if (unit == UNIT_NS && value >= 100)
		out = text_duration(value);
	else if (unit == UNIT_NS)
		snprintf(out.text, sizeof(out.text), "%.1f ns", value);
	else
		snprintf(out.text, sizeof(out.text), "%.*f%s",
			 unit == UNIT_COUNT ? 0 : 2, value,
			 unit == UNIT_PERCENT ? "%" : "");
	return out;
}

void measurement_put_verdict(const struct measurement *measurement,
			     const char *verdict, struct table *table)
{
	if (measurement->cause[0])
		table_cell(table, "%s%s",
			   measurement->failed ? "" : "skipped: ",
			   measurement->cause);
	else
		table_cell(table, "%s", verdict);
}

void measurement_write(const struct measurement *measurement, struct json *json)
{
	const char *cause = measurement->cause[0] ? measurement->cause : NULL;

	json_double(json, "median", measurement->values.p50);
	json_double(json, "min", measurement->values.min);
	json_double(json, "max", measurement->values.max);
	json_string(json, "error", measurement->failed ? cause : NULL);
	json_string(json, "skipped", measurement->failed ? NULL : cause);
}
