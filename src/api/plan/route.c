#include "api/plan/route.h"

#include "api/plan/box.h"
#include "sdma/packets.h"

const char *kfdrt_gpu_engine_reason(const struct kfdrt_policy *policy,
				    uint32_t forced, enum kfdrt_link link)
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

static bool either(const struct kfdrt_end ends[2], enum kfdrt_place place)
{
	return ends[DST].place == place || ends[SRC].place == place;
}

static const char *shader_only_reason(const struct kfdrt_policy *policy,
				      const struct kfdrt_end ends[2],
				      uint32_t flags, uint64_t address_bits,
				      uint32_t forced)
{
	if (flags & COPY_INDIRECT)
		return "only a shader follows an indirect operand";
	if (flags & KFDRT_COPY_SWAP && policy->linear_sdma)
		return "SDMA is kept to linear copies";
	if (flags & KFDRT_COPY_SWAP && address_bits % SDMA_SWAP_ALIGN)
		return "SDMA swaps only 64-byte aligned ranges";
	if (either(ends, PLACE_FAULTING) && !(forced & KFDRT_COPY_SDMA))
		return "with XNACK a shader touches the pages in place";
	return NULL;
}

static bool is_far(struct kfdrt_end end, enum kfdrt_engine engine)
{
	return end.place >= PLACE_PAGEABLE ||
	       (end.place == PLACE_FAULTING && engine == KFDRT_ENGINE_SDMA);
}

static const char *cpu_reason(const struct kfdrt_policy *policy,
			      const struct kfdrt_end ends[2],
			      enum kfdrt_engine engine, uint32_t forced)
{
	if (!ends[DST].cpu || !ends[SRC].cpu)
		return NULL;
	if (forced == KFDRT_COPY_CPU)
		return "the engine is forced";
	if (is_far(ends[DST], engine) && is_far(ends[SRC], engine))
		return "no GPU has either operand mapped";
	if (forced)
		return NULL;
	if (policy->small_and_next)
		return "the stream is idle, and a GPU round trip would cost more";
	if (!either(ends, PLACE_DEVICE) &&
	    (ends[DST].place != PLACE_HOST || ends[SRC].place != PLACE_HOST))
		return "both operands are host memory, and not both are mapped";
	if (either(ends, PLACE_PAGEABLE))
		return "the CPU reaches device memory, so staging would copy twice";
	return NULL;
}

static void find_link(struct kfdrt_route *route, const struct kfdrt_end ends[2])
{
	bool to_device = ends[DST].place == PLACE_DEVICE;
	bool from_device = ends[SRC].place == PLACE_DEVICE;

	route->link = 2 * to_device + from_device;
	route->peer = KFDRT_HOST;
	if (route->link == LINK_LOCAL && ends[DST].owner != ends[SRC].owner) {
		route->link = LINK_PEER;
		route->peer =
			ends[ends[DST].owner == route->gpu ? SRC : DST].owner;
	}
}

struct kfdrt_route kfdrt_route(const struct kfdrt_policy *policy,
			       const struct kfdrt_end ends[2], uint32_t flags,
			       uint64_t address_bits)
{
	uint32_t forced = kfdrt_forced_engine(policy, flags);
	struct kfdrt_route route = {
		.gpu = (int8_t)kfdrt_route_gpu(policy->gpu, ends, flags),
		.forced = forced != 0,
		.why = shader_only_reason(policy, ends, flags, address_bits,
					  forced),
	};
	const char *why_cpu;

	find_link(&route, ends);
	if (!route.why) {
		route.engine = kfdrt_gpu_engine(policy, forced, route.link);
		route.why = kfdrt_gpu_engine_reason(policy, forced, route.link);
	}
	why_cpu = cpu_reason(policy, ends, route.engine, forced);
	if (why_cpu) {
		route.way = WAY_CPU;
		route.engine = KFDRT_ENGINE_CPU;
		route.why = why_cpu;
	} else if (is_far(ends[DST], route.engine) ||
		   is_far(ends[SRC], route.engine)) {
		route.far_side = is_far(ends[DST], route.engine) ? DST : SRC;
		route.way = either(ends, PLACE_LAZY) ? WAY_LAZY : WAY_STAGED;
	}
	return route;
}
