/* `kfdrt bench --scaling`: each figure among a few objects and among many. */
#ifndef KFDRT_TOOLS_BENCH_SCALING_H
#define KFDRT_TOOLS_BENCH_SCALING_H

#include "bench/measurement.h"
#include "bench/population.h"

enum {
	FEW,
	MANY,
	POPULATION_SIZES
};

/* How a call treats the streams that have work pending. */
enum pending_rule {
	PENDING_IGNORED,
	PENDING_VISITED,
	PENDING_AWAITED,
};

struct scaling_case;

struct scaling_figure {
	const char *name, *about;
	double (*measure)(struct population *population,
			  const struct scaling_case *what);
	/* Bit i is set if it applies to population i. */
	unsigned int populations;
	bool hip;
	enum unit unit;

	/* A figure that is a time measures @call. Its target is for the time
	 * among many objects, divided by the time among few. */
	void (*call)(const struct population *population);
	enum pending_rule pending;

	/* Any other figure is an amount that @read gives. Its target is for the
	 * amount among many objects. */
	double (*read)(void);

	double target; /* NaN means none. */
};

/* What one process measures. */
struct scaling_case {
	const struct settings *settings;
	const struct scaling_figure *figure;
	enum population_kind kind;
	size_t members;
	const char *engine;
	const char *library; /* It is NULL for kfdrt's own API. */
};

struct scaling_row {
	struct scaling_case cases[POPULATION_SIZES];
	struct measurement measurements[POPULATION_SIZES];
};

#define SCALING_FIGURES 19
extern const struct scaling_figure scaling_figures[SCALING_FIGURES];

/* Whether a call's cost may grow with the population. */
static inline bool must_visit(const struct scaling_case *what)
{
	return what->kind == POPULATION_PENDING &&
	       what->figure->pending != PENDING_IGNORED;
}

/* The calling thread's CPU nanoseconds for one call. */
double scaling_call_cost(struct population *population,
			 const struct scaling_case *what);

/* What each further member adds to an amount. */
double scaling_member_cost(struct population *population,
			   const struct scaling_case *what);

/* These return what a burst of host work adds to an amount: at its peak, and
 * once the process has been idle for a while. */
double scaling_burst_peak(struct population *population,
			  const struct scaling_case *what);
double scaling_burst_left(struct population *population,
			  const struct scaling_case *what);

/* Return: name @index among the populations and figures that --only takes, or
 * NULL past the last. */
const char *scaling_name(size_t index);

/* There must be one row at least. */
void scaling_print(const struct settings *settings,
		   const struct scaling_row *rows, size_t count);

#endif
