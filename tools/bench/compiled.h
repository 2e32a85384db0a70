/*
 * What clang puts into a HIP program for a kernel, so that a benchmark in C can
 * make the same calls as kernel<<<...>>>().
 */
#ifndef KFDRT_TOOLS_BENCH_COMPILED_H
#define KFDRT_TOOLS_BENCH_COMPILED_H

#include "hip/module/hooks.h"

/* The self-test's kernel that takes (dst, src, factor, count). Like any that
 * uses blockDim, it has hidden arguments too. */
#define SCALE_KERNEL "scale"
#define SCALE_LANES 64

/* Put a code object for gfx942 in a fat binary, which is never freed. */
const struct hip_fat_wrapper *fat_binary_of(const void *object, size_t size);

#endif
