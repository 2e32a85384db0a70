#include "sdma/engines.h"

#include "base/error.h"
#include "base/options.h"
#include "kfd/inventory.h"

/* Each GPU's engines for each peer, as a mask; 0 until it is needed. */
static _Atomic uint32_t assigned[KFD_MAX_GPUS][KFD_MAX_GPUS];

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

/* ROCr's gang factor: how many engines it takes to fill a link. */
static unsigned int engines_to_fill(const struct kfdrt_gpu *gpu,
				    const struct kfdrt_io_link *link)
{
	unsigned int least = gpu->integrated ? 2 : 1;

	if (link->type != KFD_LINK_XGMI)
		return 1;
	return link->min_bandwidth
		       ? max_u64(link->max_bandwidth / link->min_bandwidth,
				 least)
		       : least;
}

/*
 * As in ROCr, a peer gets the engine that KFD has dedicated to its link, or
 * else the next in turn. If other links have all the xGMI engines, as on eight
 * MI308X, it gets a host engine.
 */
static uint32_t assign(const struct kfdrt_gpu *gpu,
		       const struct kfdrt_gpu *peer)
{
	struct kfdrt_io_link link = kfdrt_inventory_link(gpu->node, peer->node);
	unsigned int turn = peer->index - (peer->index > gpu->index);
	unsigned int width = engines_to_fill(gpu, &link);
	unsigned int first = 0, count = gpu->sdma_host_engines;
	uint32_t engines = kfdrt_link_dedicated_engine(&link);

	if (engines)
		return engines;
	if (needs_peer_engine(gpu, peer)) {
		uint32_t dedicated =
			kfdrt_inventory_dedicated_engines(gpu->node);

		first = gpu->sdma_host_engines;
		count = gpu->sdma_peer_engines;
		if (first && dedicated >> first == bit_u64(count) - 1)
			return bit_u64(first - 1);
	}
	for (unsigned int i = 0; i < min_u64(width, count); i++)
		engines |= bit_u64(first + (turn * width + i) % count);
	return engines;
}

static uint32_t engines_for(const struct kfdrt_gpu *gpu,
			    const struct kfdrt_gpu *peer)
{
	_Atomic uint32_t *known = &assigned[gpu->index][peer->index];
	uint32_t engines = atomic_load_explicit(known, memory_order_relaxed);

	if (unlikely(!engines)) {
		engines = assign(gpu, peer);
		atomic_store_explicit(known, engines, memory_order_relaxed);
	}
	return engines;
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
		uint32_t own = engines_for(gpu, peer);

		take(choice, &left, own, 0);
		choice->suited = max_u64(choice->count, 1);
		take(choice, &left, needs_peer_engine(gpu, peer) ? ~host : all,
		     own ? __builtin_ctz(own) : 0);
	} else {
		take(choice, &left, host,
		     kfdrt_sdma_lead_engine(gpu, to_device));
		choice->suited = max_u64(choice->count, 1);
		take(choice, &left, all, 0);
	}
	if (kfdrt_option(OPTION_ONE_ENGINE))
		choice->suited = 1;
}
