/* A number that is measured several times, each time by a fresh process. */
#ifndef KFDRT_TOOLS_BENCH_MEASUREMENT_H
#define KFDRT_TOOLS_BENCH_MEASUREMENT_H

#include "bench/bench.h"
#include "bench/statistics.h"
#include "common/table.h"
#include "common/text.h"

#include <math.h>

enum unit {
	UNIT_NS,
	UNIT_RATIO,
	UNIT_COUNT,
	UNIT_BYTES,
	UNIT_PERCENT,
};

/* A reading is what one process measured. A call's cost is given warm, and also
 * as the first call after a wait. Other figures have NaN for the latter. */
struct reading {
	double value, first;
};

static inline struct reading reading_of(double value)
{
	return (struct reading){ value, NAN };
}

struct measurement {
	/* The caller sets these and zeroes the rest. Without @take, nothing is
	 * measured. */
	struct reading (*take)(const void *context);
	const void *context;
	char name[64];

	/* They are NaN if it was not, or could not be, measured. */
	struct summary values, firsts;
	char cause[CAUSE_SIZE];
	bool failed; /* Otherwise a cause says why it was skipped. */
};

extern const char *const unit_names[];

/* Take every repeat of every measurement, and print the cause of each failure.
 * Return: true if nothing failed. */
bool measurements_take(const struct settings *settings,
		       struct measurement *const *list, size_t count);

/* Return: "holds" if @value is at most @target, "misses" if it is more, and ""
 * if either is NaN. */
const char *verdict_of(double value, double target);

/* Format @value with its unit, or if @bare as a plain number for CSV. NaN gives
 * no text. */
struct short_text value_text(double value, enum unit unit, bool bare);

/* Add a cell with the measurement's cause if it has one, or else @verdict. */
void measurement_put_verdict(const struct measurement *measurement,
			     const char *verdict, struct table *table);

/* Add the median, min, max, error and skipped to an open object. */
void measurement_write(const struct measurement *measurement,
		       struct json *json);

#endif
