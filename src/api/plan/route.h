/*
 * The planner's decisions: which GPU and engine take an entry, and how its
 * memory gets within reach. Pure: the same facts give the same route.
 */
#ifndef KFDRT_API_PLAN_ROUTE_H
#define KFDRT_API_PLAN_ROUTE_H

#include "api/kfdrt.h"
#include "api/plan/profile.h"

#define COPY_INDIRECT (KFDRT_COPY_INDIRECT_SRC | KFDRT_COPY_INDIRECT_DST)
#define COPY_ENGINES (KFDRT_COPY_SHADER | KFDRT_COPY_SDMA | KFDRT_COPY_CPU)

/* Where an operand is, as far as a GPU is concerned. */
enum kfdrt_place {
	PLACE_DEVICE,
	PLACE_HOST, /* mapped */
	PLACE_FAULTING, /* mapped when a shader touches it */
	PLACE_PAGEABLE,
	PLACE_LAZY,
};

struct kfdrt_end {
	uint8_t place;
	int8_t owner; /* of device memory, else KFDRT_HOST */
	bool cpu; /* the CPU copies it at full speed */
};

enum kfdrt_way {
	WAY_DIRECT,
	WAY_CPU,
	WAY_STAGED,
	WAY_LAZY,
	WAY_COUNT,
};

struct kfdrt_route {
	const char *why;
	uint8_t way;
	uint8_t engine; /* enum kfdrt_engine */
	uint8_t link;
	uint8_t far_side; /* the one that is staged or lazy */
	int8_t gpu;
	int8_t peer; /* on LINK_PEER */
	bool forced;
};

/* What holds for a whole batch. */
struct kfdrt_policy {
	const struct kfdrt_profile *profile;
	int gpu; /* the stream's */
	uint32_t forced; /* by the option "engine": one of COPY_ENGINES, or 0 */
	uint64_t mean_bytes;
	bool pitched; /* some entry has several rows */
	bool small_and_next; /* the CPU can do it all now, sooner than a GPU */
	bool linear_sdma;
};

static inline uint32_t kfdrt_forced_engine(const struct kfdrt_policy *policy,
					   uint32_t flags)
{
	return policy->forced ? policy->forced : flags & COPY_ENGINES;
}

/* Of the two engines on a GPU, the one for plain entries over @link. */
static inline enum kfdrt_engine
kfdrt_gpu_engine(const struct kfdrt_policy *policy, uint32_t forced,
		 enum kfdrt_link link)
{
	uint64_t least = policy->profile->sdma_min_bytes[link];

	if (forced & (KFDRT_COPY_SHADER | KFDRT_COPY_SDMA))
		return forced & KFDRT_COPY_SDMA ? KFDRT_ENGINE_SDMA
						: KFDRT_ENGINE_SHADER;
	if (policy->pitched && least != PROFILE_NEVER)
		least = policy->profile->sdma_box_min_bytes;
	return policy->mean_bytes >= least ? KFDRT_ENGINE_SDMA
					   : KFDRT_ENGINE_SHADER;
}

const char *kfdrt_gpu_engine_reason(const struct kfdrt_policy *policy,
				    uint32_t forced, enum kfdrt_link link);

/* An entry runs on the GPU that owns its memory, a peer copy on the stream's.
 * So does an indirect one, whose memory is unknown. */
static inline int
kfdrt_route_gpu(int stream_gpu, const struct kfdrt_end ends[2], uint32_t flags)
{
	int dst = (int)ends[0].owner, src = (int)ends[1].owner;

	if (flags & COPY_INDIRECT)
		return stream_gpu;
	if (dst == KFDRT_HOST || src == KFDRT_HOST)
		return dst == src ? stream_gpu : dst == KFDRT_HOST ? src : dst;
	return dst == src ? dst : stream_gpu;
}

/* @ends is by enum kfdrt_side. @address_bits is all addresses ORed together. */
struct kfdrt_route kfdrt_route(const struct kfdrt_policy *policy,
			       const struct kfdrt_end ends[2], uint32_t flags,
			       uint64_t address_bits);

#endif
