/* Allocating and freeing in stream order. */
#ifndef KFDRT_HIP_ASYNC_H
#define KFDRT_HIP_ASYNC_H

#include <stdbool.h>

/*
 * When memory is short, get back what pools can spare. First wait for the frees
 * that HIP would have waited for in hipFreeAsync(): those of other memory.
 * Return: whether to try again. If a wait fails, *@result is its error.
 */
bool hip_async_make_room(int *result);

#endif
