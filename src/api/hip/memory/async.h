/* Allocating and freeing in stream order. */
#ifndef KFDRT_HIP_ASYNC_H
#define KFDRT_HIP_ASYNC_H

#include <stdbool.h>

/*
 * When memory is short, wait for the pending hipFreeAsync() calls on memory
 * that is not from a pool, which HIP would have done at once, and then trim the
 * pools. Return: whether to try again. If a wait fails, *@result is its error.
 */
bool hip_async_make_room(int *result);

#endif
