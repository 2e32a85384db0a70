/*
 * Direct submission, the one fast path. Most calls are one command that only
 * follows its stream's last, on the same queue. It needs no wait and no
 * backlog, so it is written straight to the ring. A mapped linear copy is not
 * even recorded first, though it is routed by the same rules as any other.
 *
 * All of it runs under the stream's lock, which a release of memory takes
 * before it reads the stream's use. Whatever is unusual is turned down with
 * nothing done. A copy does without KFDRT_KEEP_OPEN, whose two atomic
 * operations would add a quarter to its time.
 */
#include "api/cmdbuf/dispatch.h"
#include "api/copy/linear.h"
#include "api/copy/sdma_writer.h"
#include "api/stream/call.h"
#include "api/stream/interrupt.h"
#include "api/stream/packets.h"
#include "api/stream/publish.h"
#include "api/stream/run.h"
#include "kernels/copy.h"
#include "sdma/ring.h"

struct copy {
	uint64_t dst, src, size;
	struct kfdrt_use *uses[2];
	bool local; /* as for COMMAND_LOCAL */
};

/* Return: the pool that the copy belongs in, or NULL. */
static ALWAYS_INLINE struct kfdrt_pool *route(struct kfdrt_stream *stream,
					      const struct kfdrt_user *user,
					      struct copy *copy, uint32_t flags)
{
	const struct kfdrt_region *dst = kfdrt_region_candidate(copy->dst);
	const struct kfdrt_region *src = kfdrt_region_candidate(copy->src);
	const struct kfdrt_device *device = stream->device;
	struct kfdrt_policy policy = kfdrt_policy_start(device);
	struct kfdrt_mapped to, from;
	struct kfdrt_route route;
	unsigned int engine;

	if (unlikely(
		    !kfdrt_find_mapped(&to, dst, policy.gpu, DST, copy->dst,
				       copy->size) ||
		    !kfdrt_find_mapped(&from, src, policy.gpu, SRC, copy->src,
				       copy->size) ||
		    !(copy->uses[DST] = kfdrt_use_find(user, &dst->resource)) ||
		    !(copy->uses[SRC] = kfdrt_use_find(user, &src->resource))))
		return NULL;

	const struct kfdrt_end ends[] = { kfdrt_end_of(to.owner, to.traits),
					  kfdrt_end_of(from.owner,
						       from.traits) };

	policy.mean_bytes = copy->size;
	/* The last test reads memory that the GPU writes, so it is made only if
	 * the route can depend on it. */
	policy.small_and_idle = ends[DST].cpu && ends[SRC].cpu &&
				!kfdrt_forced_engine(&policy, flags) &&
				kfdrt_is_cpu_sized(&policy, copy->size) &&
				kfdrt_point_reached(kfdrt_stream_tail(stream));
	route = kfdrt_route(&policy, ends, flags, 0);
	if (!kfdrt_route_stays_linear(&route, flags))
		return NULL;
	copy->local = kfdrt_route_is_local(&route);
	if (route.engine == KFDRT_ENGINE_SHADER)
		return kfdrt_pool_of(stream->pools, KFDRT_AQL_ENGINE);
	engine = kfdrt_sdma_lead_engine(device->gpu,
					route.link == LINK_TO_DEVICE);
	if (unlikely(copy->size > SDMA_CAUTIOUS_COPY ||
		     kfdrt_sdma_spread(policy.profile, copy->size) > 1 ||
		     kfdrt_option(OPTION_SDMA_EXCLUDE) >> engine & 1))
		return NULL;
	return kfdrt_pool_of(stream->pools, (int)engine);
}

/* Return: the queue to follow on, or NULL. */
static ALWAYS_INLINE struct kfdrt_queue *
queue_to_follow(struct kfdrt_stream *stream)
{
	return likely(!kfdrt_stream_is_behind(stream) &&
		      kfdrt_ticks_reserve(stream, 1, 0))
		       ? stream->direct
		       : NULL;
}

/*
 * Share the queue's open tick, or else take a new one. A tick is handed out
 * before any packet can complete it. Return: its completion, which has no
 * signal if it @stays_open.
 */
static ALWAYS_INLINE struct kfdrt_mark take_tick(struct kfdrt_stream *stream,
						 struct kfdrt_queue *queue,
						 const char *what,
						 bool stays_open)
{
	uint64_t tick = kfdrt_timeline_tail(&stream->timeline) + !queue->open;

	kfdrt_run_set_open(stream, stays_open ? tick : 0);
	queue->last.tick = kfdrt_ticks_commit(stream, !queue->open);
	queue->last_what = what;
	queue->counts.direct++;
	return stays_open ? (struct kfdrt_mark){ 0 }
			  : kfdrt_timeline_mark(&stream->timeline, tick);
}

/* Return: the tick. */
static ALWAYS_INLINE uint64_t mark_published(struct kfdrt_stream *stream,
					     bool interrupt)
{
	uint64_t tick = kfdrt_timeline_tail(&stream->timeline);

	if (unlikely(interrupt))
		kfdrt_interrupt_announce(stream, tick);
	atomic_store_explicit(&stream->published, tick, memory_order_release);
	return tick;
}

static ALWAYS_INLINE void renew(struct kfdrt_use *use, uint64_t tick)
{
	atomic_store_explicit(&use->tick, tick, memory_order_relaxed);
}

static ALWAYS_INLINE bool write_dispatch(struct kfdrt_stream *stream,
					 struct kfdrt_queue *queue,
					 struct kfdrt_cmdbuf *cmdbuf,
					 const struct copy *copy)
{
	const size_t args_size = sizeof(struct kfdrt_blit_copy_args);
	const struct kfdrt_device *device = stream->device;
	struct kfdrt_arena *arena = kfdrt_wants_device(stream->flags, device, 0)
					    ? cmdbuf->kernargs
					    : &cmdbuf->pinned;
	union aql_packet *slot = kfdrt_aql_slot(queue);
	struct kfdrt_mark done;
	struct kfdrt_blit blit;
	void *kernargs;

	/* Two more packets are for a completion and an interrupt. */
	if (unlikely(!device->code ||
		     queue->code_version != device->code_version ||
		     !kfdrt_arena_has_room(arena, args_size,
					   KFDRT_GPU_CACHE_LINE) ||
		     !kfdrt_aql_has_room(queue, 3)))
		return false;
	kernargs = kfdrt_arena_take(arena, args_size, KFDRT_GPU_CACHE_LINE);
	/* The branches are alike so that each knows its kernargs' size. */
	/* NOLINTNEXTLINE(bugprone-branch-clone) */
	if (copy->size > KFDRT_WAVE) {
		kfdrt_blit_copy(&blit, copy->dst, copy->src, copy->size);
		kfdrt_blit_encode(&slot->dispatch, kernargs, device, &blit);
	} else {
		kfdrt_blit_copy(&blit, copy->dst, copy->src, copy->size);
		kfdrt_blit_encode(&slot->dispatch, kernargs, device, &blit);
	}
	if (kfdrt_arena_needs_flush(arena))
		kfdrt_gpu_flush_writes(arena->gpu,
				       kfdrt_arena_spare_byte(arena));
	done = take_tick(stream, queue, "copy", kfdrt_run_goes_on(stream));
	kfdrt_aql_finish(queue, slot, kfdrt_blit_first_dword(),
			 copy->local && kfdrt_stream_has_agent_fences(stream),
			 done.signal);
	queue->counts.dispatches++;
	kfdrt_queue_ring_as(queue, true);
	return true;
}

static ALWAYS_INLINE bool write_packet(struct kfdrt_stream *stream,
				       struct kfdrt_queue *queue,
				       const struct copy *copy, bool interrupt)
{
	uint32_t *start = kfdrt_sdma_open(queue, SDMA_COPY_DWORDS), *out;

	if (unlikely(!start))
		return false;
	out = kfdrt_sdma_put_flush(queue, start);
	out = sdma_encode_linear(out, SDMA_COPY, copy->dst, copy->src,
				 copy->size);
	out = kfdrt_sdma_put_completion(
		queue, out, take_tick(stream, queue, "copy", false));
	if (unlikely(interrupt))
		out = kfdrt_sdma_put_interrupt(out);
	kfdrt_sdma_close(queue, start, out);
	queue->counts.sdma_packets++;
	kfdrt_queue_ring_as(queue, false);
	return true;
}

static ALWAYS_INLINE bool submit_locked(struct kfdrt_stream *stream,
					struct copy *copy, uint32_t flags)
{
	const struct kfdrt_label label = { .bytes = copy->size, .entries = 1 };
	struct kfdrt_stream_buffer *buffer = stream->buffers;
	struct kfdrt_queue *queue = queue_to_follow(stream);
	bool interrupt, written;
	uint64_t tick;

	if (unlikely(!queue || buffer->lent ||
		     route(stream, &buffer->cmdbuf.user, copy, flags) !=
			     queue->pool))
		return false;
	interrupt = unlikely(kfdrt_label_is_long(&label)) &&
		    !kfdrt_queue_is_aql(queue) &&
		    kfdrt_stream_uses_interrupts(stream);
	kfdrt_lock(&queue->lock, LOCK_QUEUE);
	written =
		kfdrt_queue_is_kept(queue, &stream->timeline,
				    TENANCY_BOUNDED) &&
		(kfdrt_queue_is_aql(queue)
			 ? write_dispatch(stream, queue, &buffer->cmdbuf, copy)
			 : write_packet(stream, queue, copy, interrupt));
	kfdrt_unlock(&queue->lock);
	if (unlikely(!written))
		return false;

	tick = mark_published(stream, interrupt);
	renew(copy->uses[DST], tick);
	renew(copy->uses[SRC], tick);
	return true;
}

bool kfdrt_submit_direct(kfdrt_stream *stream, void *dst, const void *src,
			 size_t size, uint32_t flags)
{
	const uint32_t both = KFDRT_COPY_SHADER | KFDRT_COPY_SDMA;
	struct copy copy = { .dst = (uintptr_t)dst,
			     .src = (uintptr_t)src,
			     .size = size };
	bool done;

	if (unlikely(flags & ~LINEAR_CALL_FLAGS || (flags & both) == both ||
		     size - 1 >= LINEAR_MAX_BYTES || !kfdrt_is_live(stream)))
		return false;
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	done = submit_locked(stream, &copy, flags);
	kfdrt_unlock(&stream->lock);
	return done;
}

/* Write @command to @queue, which is the stream's last. Return: its tick, or 0.
 */
static uint64_t follow_on(struct kfdrt_stream *stream,
			  struct kfdrt_queue *queue,
			  const struct kfdrt_command *command,
			  struct kfdrt_signal *timestamp, bool in_run)
{
	struct kfdrt_frame frame = {
		.timestamp = timestamp,
		.agent_fences = kfdrt_stream_has_agent_fences(stream),
		.alone = true,
	};
	bool fits;

	kfdrt_lock(&queue->lock, LOCK_QUEUE);
	fits = kfdrt_queue_is_kept(queue, &stream->timeline, TENANCY_KERNEL) &&
	       queue->scratch_lane_bytes >= command->scratch_bytes &&
	       kfdrt_command_fits(queue, command);
	if (likely(fits)) {
		if (unlikely(command->flags & COMMAND_FENCED) &&
		    queue->unreleased)
			kfdrt_aql_close_tick(queue);
		frame.done = take_tick(stream, queue, command->label.what,
				       in_run && kfdrt_run_goes_on(stream));
		frame.interrupt = !in_run && kfdrt_command_is_long(command) &&
				  kfdrt_stream_uses_interrupts(stream);
		if (command->flags & COMMAND_BLOCKING)
			kfdrt_note_blocking(stream, queue, queue->last.tick);
		if (kfdrt_queue_is_aql(queue))
			kfdrt_write_aql(queue, stream->device, command, &frame);
		else
			kfdrt_write_sdma(queue, command, &frame, true);
		kfdrt_queue_ring(queue);
	}
	kfdrt_unlock(&queue->lock);
	return fits ? mark_published(stream, frame.interrupt) : 0;
}

/* Return: the command's tick, or 0. */
static uint64_t follow(struct kfdrt_stream *stream,
		       const struct kfdrt_commands *commands, bool in_run)
{
	const struct kfdrt_command *command = commands->first;
	struct kfdrt_queue *queue = queue_to_follow(stream);
	bool blocks = commands->any_flags & COMMAND_BLOCKING;

	if (unlikely(!queue || commands->count != 1 || commands->any_on_host ||
		     command->flags & (COMMAND_GATE | COMMAND_DEFERRED |
				       COMMAND_COOPERATIVE) ||
		     command->body_count > KFDRT_LONG_BODY_DWORDS ||
		     command->device != stream->device ||
		     queue->pool !=
			     kfdrt_pool_of(stream->pools, command->engine) ||
		     (blocks && queue->pool->contended)))
		return 0;
	return follow_on(stream, queue, command, NULL, in_run);
}

bool kfdrt_call_follow(struct kfdrt_call *call)
{
	struct kfdrt_stream *stream = call->stream;
	uint64_t tick;

	if (unlikely(call->cmdbuf->needs_idle))
		return false;
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	tick = follow(stream, &call->cmdbuf->commands, call->in_run);
	call->published = tick;
	if (unlikely(!tick) && call->in_run &&
	    kfdrt_run_join_backlog(stream, call->cmdbuf))
		tick = stream->run.open;
	kfdrt_unlock(&stream->lock);
	call->end = (struct kfdrt_point){ &stream->timeline, tick };
	return call->committed = tick;
}

bool kfdrt_mark_follow(struct kfdrt_stream *stream,
		       struct kfdrt_timestamp *timestamp,
		       struct kfdrt_point *end)
{
	struct kfdrt_queue *queue;

	*end = (struct kfdrt_point){ &stream->timeline, 0 };
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	queue = queue_to_follow(stream);
	if (queue && queue->hw.gpu == stream->device->gpu)
		end->tick = follow_on(stream, queue, &kfdrt_event_mark,
				      timestamp->signal, false);
	kfdrt_unlock(&stream->lock);
	return end->tick;
}

static bool follow_schedule(struct kfdrt_stream *stream,
			    const struct kfdrt_schedule *schedule)
{
	const struct kfdrt_commands *commands = &schedule->segments->commands;
	struct kfdrt_stream_buffer *buffer = stream->buffers;
	struct kfdrt_use *use, *untracked = NULL;
	uint64_t tick;

	if (unlikely(!buffer || buffer->lent || schedule->cmdbuf.user.stale ||
		     commands->any_flags & COMMAND_WRITES_PAGEABLE ||
		     !(use = kfdrt_use_find(&buffer->cmdbuf.user,
					    &schedule->cmdbuf.user.resource)) ||
		     (commands->any_flags & COMMAND_UNTRACKED &&
		      !(untracked = kfdrt_use_find(&buffer->cmdbuf.user,
						   &kfdrt_untracked))) ||
		     !(tick = follow(stream, commands, false))))
		return false;
	renew(use, tick);
	if (untracked)
		renew(untracked, tick);
	return true;
}

bool kfdrt_graph_follow(struct kfdrt_stream *stream, struct kfdrt_graph *graph)
{
	bool done = false;

	kfdrt_lock(&graph->lock, LOCK_GRAPH);
	if (likely(graph->schedule && graph->schedule->segments &&
		   graph->schedule->lanes <= 1)) {
		kfdrt_lock(&stream->lock, LOCK_STREAM);
		done = follow_schedule(stream, graph->schedule);
		kfdrt_unlock(&stream->lock);
	}
	kfdrt_unlock(&graph->lock);
	return done;
}
