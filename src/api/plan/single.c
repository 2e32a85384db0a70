/* One plain copy. It needs no table and no writer: all of its cost is fixed. */
#include "api/plan/plain.h"
#include "api/plan/sdma_writer.h"
#include "api/stream/dispatch.h"
#include "api/stream/follow.h"
#include "kernels/copy.h"

struct single {
	uint64_t dst, src, size;
	uint32_t slots[2]; /* of its regions */
	struct kfdrt_policy policy;
	uint32_t forced;
	enum kfdrt_link link;
	int engine; /* as for a pool */
};

/* The SDMA engine that a writer would give one packet to, or -1 if it might
 * not. */
static ALWAYS_INLINE int sdma_engine(const struct kfdrt_device *device,
				     enum kfdrt_link link, uint64_t size)
{
	if (unlikely(size > SDMA_CAUTIOUS_COPY ||
		     size / 2 >= device->profile.sdma_share_bytes ||
		     device->gpu->sdma_host_engines < 2 ||
		     kfdrt_option(OPTION_SDMA_EXCLUDE) ||
		     kfdrt_option(OPTION_ONE_ENGINE)))
		return -1;
	return link == LINK_TO_DEVICE;
}

/* Fill in all that follows @copy's size. */
static ALWAYS_INLINE bool route(struct single *copy,
				const struct kfdrt_device *device,
				struct kfdrt_stream *stream, uint32_t flags)
{
	const struct kfdrt_region *dst = kfdrt_region_candidate(copy->dst);
	const struct kfdrt_region *src = kfdrt_region_candidate(copy->src);
	int gpu = device->gpu->index;

	if (unlikely(copy->size - 1 >= PLAIN_MAX_BYTES ||
		     !kfdrt_is_plain(dst, gpu, DST, copy->dst, copy->size) ||
		     !kfdrt_is_plain(src, gpu, SRC, copy->src, copy->size)))
		return false;
	copy->slots[DST] = dst->slot;
	copy->slots[SRC] = src->slot;
	copy->link = kfdrt_plain_link(dst, src);
	copy->policy = kfdrt_policy_start(device);
	copy->policy.mean_bytes = copy->size;
	copy->forced = kfdrt_forced_engine(&copy->policy, flags);
	if (unlikely(kfdrt_may_not_be_for_gpu(device, stream, flags,
					      copy->forced, copy->link,
					      copy->size)))
		return false;
	copy->engine = KFDRT_AQL_ENGINE;
	if (kfdrt_gpu_engine(&copy->policy, copy->forced, copy->link) !=
	    KFDRT_ENGINE_SDMA)
		return true;
	copy->engine = sdma_engine(device, copy->link, copy->size);
	return copy->engine >= 0;
}

static ALWAYS_INLINE struct kfdrt_label label_of(const struct single *copy)
{
	return (struct kfdrt_label){ "copy", NULL, copy->size, 1, 1 };
}

static bool add_packet(struct kfdrt_call *call, const struct single *copy,
		       struct kfdrt_label label)
{
	struct kfdrt_command *command;
	uint32_t *packet;

	if (unlikely(!kfdrt_call_pool(call, call->device, copy->engine)->count))
		return false;
	packet = kfdrt_call_alloc(call, SDMA_COPY_DWORDS * sizeof(*packet));
	command =
		packet ? kfdrt_call_add(call, COMMAND_SDMA, call->device, label)
		       : NULL;
	if (unlikely(!command))
		return false;
	sdma_encode_linear(packet, SDMA_COPY, copy->dst, copy->src, copy->size);
	command->engine = (int8_t)copy->engine;
	command->body = packet;
	command->body_count = SDMA_COPY_DWORDS;
	return true;
}

bool kfdrt_build_single(struct kfdrt_call *call, struct kfdrt_copy entry,
			uint32_t flags)
{
	struct single copy = { .dst = (uintptr_t)entry.dst,
			       .src = (uintptr_t)entry.src,
			       .size = entry.size };
	struct kfdrt_label label = label_of(&copy);
	struct kfdrt_blit blit;

	if (unlikely(!kfdrt_has_plain_form(entry) ||
		     !route(&copy, call->device, call->stream, flags) ||
		     kfdrt_store_touch(call->store, copy.slots[DST]) ||
		     kfdrt_store_touch(call->store, copy.slots[SRC])))
		return false;
	label.why =
		kfdrt_gpu_engine_reason(&copy.policy, copy.forced, copy.link);
	if (copy.engine != KFDRT_AQL_ENGINE)
		return add_packet(call, &copy, label);
	kfdrt_blit_copy(&blit, copy.dst, copy.src, copy.size);
	return !kfdrt_call_add_blit(call, call->device, &blit, label);
}

/* This and the next return the copy's tick, or 0. */
static ALWAYS_INLINE uint64_t send_dispatch(struct kfdrt_stream *stream,
					    const struct single *copy)
{
	const size_t args_size = sizeof(struct kfdrt_blit_copy_args);
	const struct kfdrt_label label = label_of(copy);
	struct kfdrt_arena *arena = &stream->store.host;
	struct kfdrt_follower follower;
	union aql_packet *slot;
	struct kfdrt_blit blit;
	void *kernargs;

	if (unlikely(!stream->device->code ||
		     stream->flags & KFDRT_STREAM_DEVICE_KERNARGS ||
		     !kfdrt_arena_has_room(arena, args_size, CPU_CACHE_LINE) ||
		     !kfdrt_follow_begin_aql(&follower, stream, 1)))
		return 0;
	kernargs = kfdrt_arena_take(arena, args_size, CPU_CACHE_LINE);
	slot = kfdrt_aql_slot(follower.queue);
	/* The branches are alike so that each knows its kernargs' size. */
	/* NOLINTNEXTLINE(bugprone-branch-clone) */
	if (copy->size > KFDRT_WAVE) {
		kfdrt_blit_copy(&blit, copy->dst, copy->src, copy->size);
		kfdrt_blit_encode(&slot->dispatch, kernargs, stream->device,
				  &blit);
	} else {
		kfdrt_blit_copy(&blit, copy->dst, copy->src, copy->size);
		kfdrt_blit_encode(&slot->dispatch, kernargs, stream->device,
				  &blit);
	}
	kfdrt_follow_end_aql(&follower, slot, kfdrt_blit_first_dword(), &label);
	return follower.tick;
}

static ALWAYS_INLINE uint64_t send_packet(struct kfdrt_stream *stream,
					  const struct single *copy)
{
	const struct kfdrt_label label = label_of(copy);
	struct kfdrt_follower follower;
	uint32_t *out = kfdrt_follow_begin_sdma(&follower, stream, copy->engine,
						SDMA_COPY_DWORDS);

	if (unlikely(!out))
		return 0;
	out = sdma_encode_linear(out, SDMA_COPY, copy->dst, copy->src,
				 copy->size);
	kfdrt_follow_end_sdma(&follower, out, &label);
	return follower.tick;
}

/* The lookups come under the stream's lock, which is what a free waits for. */
static ALWAYS_INLINE bool send_locked(struct kfdrt_stream *stream,
				      struct single *copy, uint32_t flags)
{
	struct kfdrt_store *store = &stream->store;
	uint64_t tick;

	if (unlikely(!route(copy, stream->device, stream, flags) ||
		     !kfdrt_store_is_ready(store, copy->slots[DST]) ||
		     !kfdrt_store_is_ready(store, copy->slots[SRC])))
		return false;
	kfdrt_stream_refresh(stream);
	tick = copy->engine == KFDRT_AQL_ENGINE ? send_dispatch(stream, copy)
						: send_packet(stream, copy);
	if (unlikely(!tick))
		return false;
	kfdrt_store_touch_until(store, copy->slots[DST], tick);
	kfdrt_store_touch_until(store, copy->slots[SRC], tick);
	return true;
}

bool kfdrt_send_single(struct kfdrt_stream *stream, void *dst, const void *src,
		       size_t size, uint32_t flags)
{
	const uint32_t both = KFDRT_COPY_SHADER | KFDRT_COPY_SDMA;
	struct single copy = { .dst = (uintptr_t)dst,
			       .src = (uintptr_t)src,
			       .size = size };
	bool sent;

	if (unlikely(flags & ~PLAIN_CALL_FLAGS || (flags & both) == both ||
		     !kfdrt_is_live(stream)))
		return false;
	pthread_mutex_lock(&stream->lock);
	sent = send_locked(stream, &copy, flags);
	pthread_mutex_unlock(&stream->lock);
	return sent;
}
