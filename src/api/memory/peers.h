/* Which GPUs each region is mapped on, as GPUs are opened and paired. */
#ifndef KFDRT_API_MEMORY_PEERS_H
#define KFDRT_API_MEMORY_PEERS_H

#include "kfd/gpu.h"

/* The GPUs that map all of @owner's device memory, including @owner. Hold the
 * GPUs' lock shared. */
uint64_t kfdrt_peer_users(const struct kfdrt_gpu *owner);

/* Undo every kfdrt_enable_peer(). */
void kfdrt_peers_reset(void);

#endif
