#include "bench/statistics.h"

#include "common/cli.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static int compare(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static size_t rank(size_t percent, size_t count)
{
	return howmany(percent * count, 100) - 1;
}

struct summary summarize(const double *samples, size_t count)
{
	double *sorted = cli_need(calloc(count + 1, sizeof(*sorted)));
	struct summary summary = { NAN, NAN, NAN, NAN };
	size_t taken = 0;

	for (size_t i = 0; i < count; i++)
		if (!isnan(samples[i]))
			sorted[taken++] = samples[i];
	qsort(sorted, taken, sizeof(*sorted), compare);
	if (taken)
		summary = (struct summary){ sorted[0], sorted[rank(50, taken)],
					    sorted[rank(99, taken)],
					    sorted[taken - 1] };
	free(sorted);
	return summary;
}

uint32_t *shuffled(size_t count, uint64_t seed)
{
	uint32_t *order = cli_need(calloc(count + 1, sizeof(*order)));

	for (size_t i = 0; i < count; i++) {
		size_t other = random_next(&seed) % (i + 1);

		order[i] = order[other];
		order[other] = (uint32_t)i;
	}
	return order;
}
