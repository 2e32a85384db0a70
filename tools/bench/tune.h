/* What `kfdrt bench --tune` has found. */
#ifndef KFDRT_TOOLS_BENCH_TUNE_H
#define KFDRT_TOOLS_BENCH_TUNE_H

#include "bench/bench.h"

#define TUNE_MAX_POINTS 24
#define TUNE_MAX_SETTINGS 16
#define TUNE_NEVER UINT64_MAX

/* One setting, with the median completion times that it rests on. */
struct tuned {
	const char *key;
	uint64_t value;
	const char *varied; /* what the points are */
	const char *ways[2]; /* the second is NULL if one way was timed */
	size_t count;
	uint64_t points[TUNE_MAX_POINTS];
	double times[2][TUNE_MAX_POINTS];
	char cause[CAUSE_SIZE]; /* why it has no value, or empty */
};

struct tuning {
	const struct settings *settings;
	struct tuned found[TUNE_MAX_SETTINGS];
	size_t count;
};

/* Write the text of the profile. @context is a struct tuning. */
void tuning_write_profile(const void *context, FILE *out);
void tuning_print_json(const struct tuning *tuning);

#endif
