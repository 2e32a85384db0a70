/* The results of the shapes, and the forms that they are shown in. */
#ifndef KFDRT_TOOLS_BENCH_RESULTS_H
#define KFDRT_TOOLS_BENCH_RESULTS_H

#include "bench/job.h"

/* The results of one shape are consecutive in @all. */
struct results {
	const struct settings *settings;
	struct result *all;
	size_t count;
	/* The other library has no batch calls. */
	bool lacks_batches;
};

/* A side is one of kfdrt's engines or, after those, the other library. */
#define RESULT_SIDES (ENGINE_COUNT + 1)
#define OTHER_LIBRARY "against"

static inline const char *result_side(const struct result *result)
{
	return result->job.engine ? result->job.engine : OTHER_LIBRARY;
}

/* Return: what went wrong, or "" if nothing did. */
const char *result_remark(const struct result *result);

/* Return: the next note on how to read the figures, or NULL after the last. Set
 * *@position to 0 before the first call. */
const char *results_note(const struct results *results, size_t *position);

void results_print(const struct results *results);
void results_write_html(const struct results *results, FILE *out);

#endif
