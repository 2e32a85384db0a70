/* Which SDMA engines suit a copy. */
#ifndef KFDRT_SDMA_ENGINES_H
#define KFDRT_SDMA_ENGINES_H

#include "queues/pool.h"

/* How many engines @gpu has that a pool can serve. */
static inline unsigned int kfdrt_sdma_engine_count(const struct kfdrt_gpu *gpu)
{
	return min_u64(gpu->sdma_host_engines + gpu->sdma_peer_engines,
		       KFDRT_SDMA_ENGINES);
}

/* Check an engine that a user has named. */
int kfdrt_sdma_check_engine(const struct kfdrt_gpu *gpu, unsigned int engine);

/* The engine that is tried first for a copy that stays off the links to peers.
 * As in ROCr on gfx94x, engine 1 leads towards the device. */
static inline unsigned int kfdrt_sdma_lead_engine(const struct kfdrt_gpu *gpu,
						  bool to_device)
{
	return to_device && gpu->sdma_host_engines > 1 &&
	       !kfdrt_option(OPTION_ONE_ENGINE);
}

struct kfdrt_sdma_choice {
	uint8_t engines[KFDRT_SDMA_ENGINES]; /* the best first */
	unsigned int count;
	/* This many suit the copy. The rest are fallbacks. */
	unsigned int suited;
};

/*
 * List the engines for copies between @gpu and @peer or, if that is NULL, the
 * host. Those that the option sdma_exclude names are left out.
 */
void kfdrt_sdma_choose(const struct kfdrt_gpu *gpu,
		       const struct kfdrt_gpu *peer, bool to_device,
		       struct kfdrt_sdma_choice *choice);

#endif
