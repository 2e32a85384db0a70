/* A job runs one shape many times, with one direction, method and engine, and
 * then verifies the bytes. */
#ifndef KFDRT_TOOLS_BENCH_JOB_H
#define KFDRT_TOOLS_BENCH_JOB_H

#include "bench/shapes.h"
#include "bench/statistics.h"

enum engine {
	ENGINE_AUTO,
	ENGINE_SHADER,
	ENGINE_SDMA,
	ENGINE_CPU,
	ENGINE_COUNT,
};

/* These are the values of the library's option "engine". */
extern const char *const engine_names[ENGINE_COUNT];

struct job {
	const struct shape *shape;
	/* The arguments for shape_layout(). */
	size_t count, size;
	enum direction direction;
	enum method method;
	/* One of engine_names, or NULL to run the other library. */
	const char *engine;
	/* Lines of a profile that replaces the user's, or NULL. */
	const char *profile;
};

/* Each metric is a time in nanoseconds, for a whole run. */
enum metric {
	/* The time spent in the calls. */
	METRIC_ENQUEUE,
	/* The time from the first call to the end of the wait. */
	METRIC_COMPLETE,
	/* The time between timestamps around the work, in separate runs. */
	METRIC_GPU,
	METRIC_COUNT,
};

enum count {
	COUNT_DISPATCHES,
	COUNT_SDMA_PACKETS,
	COUNT_DOORBELLS,
	COUNT_IOCTLS,
	COUNT_KINDS,
};

/* Whatever was not measured is NaN. */
struct result {
	struct job job;
	char cause[CAUSE_SIZE]; /* empty unless it failed */
	bool unsupported; /* the library lacks the call */
	bool blocked; /* a call waited for the stalled stream */
	unsigned int processes;
	uint64_t entries, bytes;
	size_t runs;
	double counts[COUNT_KINDS]; /* of a run, with its wait */
	struct summary summaries[METRIC_COUNT];
	double *samples[METRIC_COUNT]; /* with --raw */
};

extern const char *const metric_names[METRIC_COUNT];
extern const char *const count_names[COUNT_KINDS];

/* Run @job in a trial. The caller passes @result to result_free(). */
void job_run(const struct settings *settings, const struct job *job,
	     struct result *result);
void result_free(struct result *result);

/* Bytes per nanosecond, which is GB/s, at the median completion time. */
static inline double result_bandwidth(const struct result *result)
{
	return (double)result->bytes / result->summaries[METRIC_COMPLETE].p50;
}

#endif
