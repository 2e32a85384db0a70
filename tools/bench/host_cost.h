/* The figures of `kfdrt bench --host-cost`, and their targets. */
#ifndef KFDRT_TOOLS_BENCH_HOST_COST_H
#define KFDRT_TOOLS_BENCH_HOST_COST_H

#include "bench/measurement.h"
#include "bench/probes.h"

enum side {
	SIDE_SHADER,
	SIDE_SDMA,
	SIDE_AGAINST,
	SIDE_COUNT,
};

struct figure {
	const char *name, *about;
	/* A figure has one of these two. */
	double (*measure)(const struct probe *probe);
	struct reading (*cost)(const struct probe *probe);
	struct load load;
	bool no_engine; /* It copies nothing, so one engine's side will do. */
	bool native; /* HIP has no such call */
	enum unit unit;

	/* The target is @most times the figure @base, or else @most itself. The
	 * base of a native figure is kfdrt's, and otherwise the other
	 * library's. NaN means no target. */
	const char *base;
	double most;
};

struct finding {
	const struct figure *figure;
	struct measurement sides[SIDE_COUNT];
	const struct finding *base; /* or NULL */
};

extern const char *const side_names[SIDE_COUNT];

/* The name of figure @index, or NULL. */
const char *figure_name(size_t index);

void findings_print(const struct settings *settings,
		    const struct finding *findings, size_t count);

#endif
