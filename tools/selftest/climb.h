/* Runs the rungs on each GPU. Only child processes ever open a GPU. */
#ifndef KFDRT_TOOLS_SELFTEST_CLIMB_H
#define KFDRT_TOOLS_SELFTEST_CLIMB_H

#include "common/cli.h"
#include "selftest/output.h"

/* If the count is 0, the open rung still runs, and reports the cause. */
struct machine {
	int count;
	struct kfdrt_device_info gpus[KFDRT_MAX_DEVICES];
};

struct climb {
	struct settings settings;
	struct cli_list only, skip;
	struct output output;
	const struct machine *machine;
};

const struct machine *survey_machine(const struct settings *settings);

/* Whether @pattern names a rung of some machine. */
bool pattern_is_known(const char *pattern);

void climb_gpu(struct climb *climb, int gpu, uint64_t seed);

#endif
