/* A GPU's second-level trap handler, which KFD's own jumps to. */
#ifndef KFDRT_KFD_TRAP_H
#define KFDRT_KFD_TRAP_H

#include "kfd/gpu.h"

/* Install the handler at @address. It takes effect at once, even for waves that
 * are running. */
int kfdrt_trap_handler_set(const struct kfdrt_gpu *gpu, uint64_t address);

/* KFD keeps the address for the life of the process: call this before the code
 * is freed. */
void kfdrt_trap_handler_clear(const struct kfdrt_gpu *gpu);

#endif
