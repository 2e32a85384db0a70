#include "sdma/engines.h"

#include "base/error.h"
#include "base/options.h"
#include "kfd/topology.h"

int kfdrt_sdma_check_engine(const struct kfdrt_gpu *gpu, unsigned int engine)
{
	if (engine < kfdrt_sdma_engine_count(gpu))
		return 0;
	return kfdrt_fail(-EINVAL,
			  "GPU %d has %u SDMA engines, so no engine %u",
			  gpu->index, kfdrt_sdma_engine_count(gpu), engine);
}

/* Move the engines of @wanted from *@left to the list, from @first onwards. */
static void take(struct kfdrt_sdma_choice *choice, uint32_t *left,
		 uint32_t wanted, unsigned int first)
{
	uint32_t found = wanted & *left;
	uint32_t later = found >> first << first;

	*left &= ~found;
	for (uint32_t mask = later; mask; mask &= mask - 1)
		choice->engines[choice->count++] = __builtin_ctz(mask);
	for (uint32_t mask = found & ~later; mask; mask &= mask - 1)
		choice->engines[choice->count++] = __builtin_ctz(mask);
}

/* ROCr refuses to let a host engine stand in for these on an xGMI link. */
static bool needs_peer_engine(const struct kfdrt_gpu *gpu,
			      const struct kfdrt_gpu *peer)
{
	return gpu->sdma_peer_engines &&
	       kfdrt_nodes_same_hive(gpu->node, peer->node);
}

void kfdrt_sdma_choose(const struct kfdrt_gpu *gpu,
		       const struct kfdrt_gpu *peer, bool to_device,
		       struct kfdrt_sdma_choice *choice)
{
	uint32_t all = bit_u64(kfdrt_sdma_engine_count(gpu)) - 1;
	uint32_t host = bit_u64(gpu->sdma_host_engines) - 1;
	uint32_t left = all & ~kfdrt_option(OPTION_SDMA_EXCLUDE);

	choice->count = 0;
	if (peer) {
		take(choice, &left, kfdrt_gpu_peer_engines(gpu, peer), 0);
		choice->suited = max_u64(choice->count, 1);
		/* With no recommendation, give each peer another engine. */
		if (needs_peer_engine(gpu, peer))
			take(choice, &left, ~host,
			     (gpu->sdma_host_engines + peer->index) %
				     KFDRT_SDMA_ENGINES);
		else
			take(choice, &left, all, 0);
	} else {
		take(choice, &left, host,
		     kfdrt_sdma_lead_engine(gpu, to_device));
		choice->suited = max_u64(choice->count, 1);
		take(choice, &left, all, 0);
	}
	if (kfdrt_option(OPTION_ONE_ENGINE))
		choice->suited = 1;
}
