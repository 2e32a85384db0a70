/* Choosing a profile's settings from timings. All times must be above 0. */
#ifndef KFDRT_TOOLS_BENCH_CROSSOVER_H
#define KFDRT_TOOLS_BENCH_CROSSOVER_H

#include <stddef.h>

/*
 * Two ways were timed at @count rising sizes. Find where to change from the
 * first to the second so that the least is lost over all sizes. One stray
 * timing cannot outvote its neighbours, and a near tie goes to the first way.
 *
 * Return: the index of the first size for the second way; @count for never.
 */
size_t crossover_find(const double *first, const double *second, size_t count);

/* Return: the index of the first time that is nearly the best. */
size_t first_near_best(const double *times, size_t count);

/*
 * One direction was timed alone on 1, 2, 4 and more engines, up to all of them.
 * With half of them it leaves the rest to the other direction. With more, two
 * directions take turns. Choose the count whose worse case, running alone or
 * beside the other direction, loses less.
 *
 * Return: the index in @times of the count that one direction should get.
 */
size_t engines_for_direction(const double *times, size_t count);

#endif
