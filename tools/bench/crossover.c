#include "bench/crossover.h"

#include <math.h>

/* Differences below this share of a time are taken for noise. */
#define TIE 0.03

/* The most that one size counts for, as a share of the better time. */
#define MAX_LOSS 0.25

/* Return: the loss from taking @time instead of @other, as a share of
 * @other. */
static double loss(double time, double other)
{
	return fmin(fdim(time / other, 1), MAX_LOSS);
}

size_t crossover_find(const double *first, const double *second, size_t count)
{
	double gain = 0, best_gain = 0;
	size_t best = count;

	for (size_t i = count; i-- > 0;) {
		double handicapped = second[i] * (1 + TIE);

		gain += loss(first[i], handicapped) -
			loss(handicapped, first[i]);
		if (gain > best_gain) {
			best_gain = gain;
			best = i;
		}
	}
	return best;
}

size_t first_near_best(const double *times, size_t count)
{
	size_t best = 0, first = 0;

	for (size_t i = 1; i < count; i++)
		if (times[i] < times[best])
			best = i;
	while (first < best && times[first] > times[best] * (1 + TIE))
		first++;
	return first;
}

size_t engines_for_direction(const double *times, size_t count)
{
	size_t best = first_near_best(times, count);
	size_t half = first_near_best(times, count > 1 ? count - 1 : 1);
	double lost_alone = times[half] / times[best];
	double lost_in_turns = 2 * times[best] / times[half];

	return lost_alone > lost_in_turns ? best : half;
}
