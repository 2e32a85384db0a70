/* Climbing the ladder on each GPU. This process never opens one itself. */
#ifndef KFDRT_TOOLS_SELFTEST_CLIMB_H
#define KFDRT_TOOLS_SELFTEST_CLIMB_H

#include "common/cli.h"
#include "selftest/output.h"

/* With a count of 0 the open rung finds out why. */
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
