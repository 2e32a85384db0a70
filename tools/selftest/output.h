/* The self-test's results, as they come: for people, as TAP or as JSON. */
#ifndef KFDRT_TOOLS_SELFTEST_OUTPUT_H
#define KFDRT_TOOLS_SELFTEST_OUTPUT_H

#include "common/json.h"
#include "selftest/ladder.h"

enum format {
	FORMAT_TEXT,
	FORMAT_TAP,
	FORMAT_JSON
};

struct output {
	enum format format;
	bool failures_only; /* as in the later rounds of a soak */
	struct json json;
	uint64_t counts[STATUSES];
	uint64_t shown;
	unsigned int rounds; /* that have ended */

	struct cure cure; /* of all failures on all GPUs */
	bool uncured; /* some failure has no cure */
	bool every_engine; /* all SDMA engines of some GPU have failed */
};

void output_start(struct output *output, const struct settings *settings);
void output_gpu(struct output *output, int gpu, const char *name);

/*
 * Call both for each trial. They are separate so that a failure is printed
 * before its retries, which take time.
 */
void output_outcome(struct output *output, const struct trial *trial,
		    const struct outcome *outcome);
void output_diagnosis(struct output *output, const struct trial *trial,
		      const struct outcome *outcome,
		      const struct diagnosis *diagnosis);

void output_round(struct output *output, uint64_t seed, double seconds);
void output_end(struct output *output, double seconds);

/* The ladder itself, without running it. */
void output_ladder(enum format format);

#endif
