/*
 * The planner's decisions: which GPU and engine take an entry, and how its
 * memory is brought within their reach. These are pure functions, so the same
 * facts always give the same route.
 */
#ifndef KFDRT_API_COPY_ROUTE_H
#define KFDRT_API_COPY_ROUTE_H

#include "api/copy/box.h"
#include "api/device/device.h"
#include "api/kfdrt.h"
#include "api/memory/region.h"
#include "base/options.h"
#include "sdma/packets.h"

#define COPY_INDIRECT (KFDRT_COPY_INDIRECT_SRC | KFDRT_COPY_INDIRECT_DST)
#define COPY_KNOWN (KFDRT_COPY_KNOWN_DST | KFDRT_COPY_KNOWN_SRC)
#define COPY_READ_ORDERS (KFDRT_COPY_READ_IN_CALL | KFDRT_COPY_READ_ANY_TIME)
#define COPY_ENGINES (KFDRT_COPY_SHADER | KFDRT_COPY_SDMA | KFDRT_COPY_CPU)

/* Where an operand is, as far as a GPU is concerned. */
enum kfdrt_place {
	PLACE_DEVICE,
	PLACE_HOST, /* host memory that GPUs have mapped */
	PLACE_FAULTING, /* host memory that a shader's faults map */
	PLACE_PAGEABLE,
	PLACE_LAZY,
};

/* One end of a copy, which is its destination or its source. */
struct kfdrt_end {
	uint8_t place;
	int8_t owner; /* of device memory, else KFDRT_HOST */
	bool cpu; /* The CPU copies it at full speed. */
};

static ALWAYS_INLINE struct kfdrt_end kfdrt_end_of(int owner,
						   unsigned int traits)
{
	/* Over PCIe the CPU reads device memory at a crawl. */
	if (owner != KFDRT_HOST)
		return (struct kfdrt_end){
			PLACE_DEVICE, (int8_t)owner,
			traits & REGION_UNIFIED &&
				!kfdrt_option(OPTION_NO_CPU_ACCESS)
		};
	return (struct kfdrt_end){ traits & REGION_LAZY	    ? PLACE_LAZY
				   : traits & REGION_FAULTS ? PLACE_FAULTING
							    : PLACE_HOST,
				   KFDRT_HOST, true };
}

/* How an entry's memory is brought within reach of the engine that copies
 * it. */
enum kfdrt_way {
	WAY_DIRECT,
	WAY_CPU,
	/* If pinning fails, the entry is staged or copied by the CPU. */
	WAY_PINNED,
	WAY_STAGED,
	WAY_LAZY,
	WAY_COUNT,
};

struct kfdrt_route {
	const char *why;
	uint8_t way;
	uint8_t engine; /* enum kfdrt_engine */
	uint8_t link;
	uint8_t far_side; /* the side that is staged or lazy */
	int8_t gpu;
	int8_t peer; /* the other GPU of a LINK_PEER copy */
	bool forced;
};

/* Whether both ends are in device memory. */
static inline bool kfdrt_route_is_local(const struct kfdrt_route *route)
{
	return route->link >= LINK_LOCAL;
}

/* What holds for a whole batch. */
struct kfdrt_policy {
	const struct kfdrt_profile *profile;
	int gpu; /* the stream's */
	/* The engine that the option "engine" forces: one of COPY_ENGINES, or
	 * 0. */
	uint32_t forced;
	uint64_t mean_bytes;
	bool pitched; /* Some entry has several rows. */
	/* The CPU can copy the whole batch now, sooner than a GPU would. */
	bool small_and_idle;
	bool linear_sdma;
};

static ALWAYS_INLINE struct kfdrt_policy
kfdrt_policy_start(const struct kfdrt_device *device)
{
	static_assert(KFDRT_COPY_SHADER == 0x80 << FORCE_SHADER &&
			      KFDRT_COPY_SDMA == 0x80 << FORCE_SDMA &&
			      KFDRT_COPY_CPU == 0x80 << FORCE_CPU,
		      "the option's values select the flags");

	return (struct kfdrt_policy){
		.profile = &device->profile,
		.gpu = device->gpu->index,
		.forced = 0x80 << kfdrt_option(OPTION_ENGINE) & COPY_ENGINES,
		.linear_sdma = kfdrt_option(OPTION_LINEAR_SDMA),
	};
}

/* Whether the CPU should copy so many bytes, given that it can and that the
 * stream is idle. */
static inline bool kfdrt_is_cpu_sized(const struct kfdrt_policy *policy,
				      uint64_t bytes)
{
	return bytes <= policy->profile->cpu_max_bytes;
}

static inline uint32_t kfdrt_forced_engine(const struct kfdrt_policy *policy,
					   uint32_t flags)
{
	return policy->forced ? policy->forced : flags & COPY_ENGINES;
}

/* Choose between the shader and SDMA for entries over @link. */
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

/*
 * Choose the GPU. An entry runs on the GPU that owns its memory. A peer copy
 * runs on the stream's GPU, and so does an indirect copy, whose memory is
 * unknown.
 */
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

static ALWAYS_INLINE const char *
kfdrt_gpu_engine_reason(const struct kfdrt_policy *policy, uint32_t forced,
			enum kfdrt_link link)
{
	if (forced & (KFDRT_COPY_SHADER | KFDRT_COPY_SDMA))
		return "the engine is forced";
	if (kfdrt_gpu_engine(policy, 0, link) == KFDRT_ENGINE_SDMA)
		return "the mean entry reaches the profile's SDMA crossover";
	if (policy->profile->sdma_min_bytes[link] == PROFILE_NEVER)
		return "the profile never prefers SDMA for this direction";
	if (policy->pitched)
		return "one dispatch takes boxes of any shapes";
	return "the mean entry is below the profile's SDMA crossover";
}

static ALWAYS_INLINE bool route_either(const struct kfdrt_end ends[2],
				       enum kfdrt_place place)
{
	return ends[DST].place == place || ends[SRC].place == place;
}

static ALWAYS_INLINE const char *
route_shader_only_reason(const struct kfdrt_policy *policy,
			 const struct kfdrt_end ends[2], uint32_t flags,
			 uint64_t address_bits, uint32_t forced)
{
	if (flags & COPY_INDIRECT)
		return "only a shader follows an indirect operand";
	if (flags & KFDRT_COPY_SWAP && policy->linear_sdma)
		return "SDMA is kept to linear copies";
	if (flags & KFDRT_COPY_SWAP && address_bits % SDMA_SWAP_ALIGN)
		return "SDMA swaps only 64-byte aligned ranges";
	if (route_either(ends, PLACE_FAULTING) && !(forced & KFDRT_COPY_SDMA))
		return "with XNACK a shader touches the pages in place";
	return NULL;
}

/* Whether @engine cannot touch the operand where it is, so that it has to be
 * staged or mapped first. */
static ALWAYS_INLINE bool route_is_far(struct kfdrt_end end,
				       enum kfdrt_engine engine)
{
	return end.place >= PLACE_PAGEABLE ||
	       (end.place == PLACE_FAULTING && engine == KFDRT_ENGINE_SDMA);
}

static ALWAYS_INLINE const char *
route_cpu_reason(const struct kfdrt_policy *policy,
		 const struct kfdrt_end ends[2], enum kfdrt_engine engine,
		 uint32_t forced)
{
	if (!ends[DST].cpu || !ends[SRC].cpu)
		return NULL;
	if (forced == KFDRT_COPY_CPU)
		return "the engine is forced";
	if (route_is_far(ends[DST], engine) && route_is_far(ends[SRC], engine))
		return "no GPU has either operand mapped";
	if (forced)
		return NULL;
	if (policy->small_and_idle)
		return "the stream is idle, and a GPU round trip would cost more";
	if (!route_either(ends, PLACE_DEVICE) &&
	    (ends[DST].place != PLACE_HOST || ends[SRC].place != PLACE_HOST))
		return "both operands are host memory, and not both are mapped";
	if (route_either(ends, PLACE_PAGEABLE))
		return "the CPU reaches device memory, so staging would copy twice";
	return NULL;
}

static ALWAYS_INLINE void route_find_link(struct kfdrt_route *route,
					  const struct kfdrt_end ends[2])
{
	bool to_device = ends[DST].place == PLACE_DEVICE;
	bool from_device = ends[SRC].place == PLACE_DEVICE;

	route->link = kfdrt_link_between(to_device, from_device);
	route->peer = KFDRT_HOST;
	if (route->link == LINK_LOCAL && ends[DST].owner != ends[SRC].owner) {
		route->link = LINK_PEER;
		route->peer =
			ends[ends[DST].owner == route->gpu ? SRC : DST].owner;
	}
}

/*
 * Route one entry. @ends is indexed by enum kfdrt_side, and @address_bits is
 * its addresses ORed together. This is inline so that a single copy pays only
 * for the cases that it can meet.
 */
static ALWAYS_INLINE struct kfdrt_route
kfdrt_route(const struct kfdrt_policy *policy, const struct kfdrt_end ends[2],
	    uint32_t flags, uint64_t address_bits)
{
	uint32_t forced = kfdrt_forced_engine(policy, flags);
	struct kfdrt_route route = {
		.gpu = (int8_t)kfdrt_route_gpu(policy->gpu, ends, flags),
		.forced = forced != 0,
		.why = route_shader_only_reason(policy, ends, flags,
						address_bits, forced),
	};
	const char *why_cpu;

	route_find_link(&route, ends);
	if (!route.why) {
		route.engine = kfdrt_gpu_engine(policy, forced, route.link);
		route.why = kfdrt_gpu_engine_reason(policy, forced, route.link);
	}
	why_cpu = route_cpu_reason(policy, ends, route.engine, forced);
	if (why_cpu) {
		route.way = WAY_CPU;
		route.engine = KFDRT_ENGINE_CPU;
		route.why = why_cpu;
	} else if (route_is_far(ends[DST], route.engine) ||
		   route_is_far(ends[SRC], route.engine)) {
		route.far_side =
			route_is_far(ends[DST], route.engine) ? DST : SRC;
		route.way =
			route_either(ends, PLACE_LAZY) ? WAY_LAZY : WAY_STAGED;
	}
	return route;
}

#endif
