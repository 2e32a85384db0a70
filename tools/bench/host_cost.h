/* The figures of `kfdrt bench --host-cost`, and their targets. */
#ifndef KFDRT_TOOLS_BENCH_HOST_COST_H
#define KFDRT_TOOLS_BENCH_HOST_COST_H

#include "bench/measurement.h"
#include "bench/probes.h"

/* A figure is measured with each of two engines forced, and through the other
 * library. */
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
	/* The call copies nothing, so it is measured with one engine only. */
	bool no_engine;
	/* The call is of kfdrt's own API, and HIP has none like it. */
	bool native;
	enum unit unit;

	/* The target is @most times the figure @base, or else @most itself. The
	 * base of a native figure is kfdrt's, and otherwise the other
	 * library's. NaN means no target. */
	const char *base;
	double most;
};

/* What was measured for one figure. */
struct finding {
	const struct figure *figure;
	struct measurement sides[SIDE_COUNT];
	/* The finding that the target is a multiple of, or NULL. */
	const struct finding *base;
};

extern const char *const side_names[SIDE_COUNT];

/* The name of figure @index, or NULL. */
const char *figure_name(size_t index);

void findings_print(const struct settings *settings,
		    const struct finding *findings, size_t count);

#endif
