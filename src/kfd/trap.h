/* A GPU's second-level trap handler, which KFD's own jumps to. */
#ifndef KFDRT_KFD_TRAP_H
#define KFDRT_KFD_TRAP_H

#include "kfd/gpu.h"

/* It holds at once, for waves that are already running too. */
int kfdrt_trap_handler_set(const struct kfdrt_gpu *gpu, uint64_t address);

/* KFD keeps the address for the life of the process: call this before the code
 * is freed. */
void kfdrt_trap_handler_clear(const struct kfdrt_gpu *gpu);

#endif
