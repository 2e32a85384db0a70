/*
 * Direct submission of a launch, or of one copy, box or fill in mapped memory.
 * Recording would cost more than all the rest, so these are encoded in the ring
 * itself, by the functions that check, route and encode a recorded one.
 */
#include "api/cmdbuf/dispatch.h"
#include "api/copy/linear.h"
#include "api/copy/sdma_writer.h"
#include "api/stream/direct.h"
#include "api/stream/publish.h"
#include "kernels/copy.h"
#include "kernels/fill.h"
#include "kernels/table.h"
#include "sdma/ring.h"

/* ---- The steps of a dispatch. The stream is locked. ---- */

/* Return: the queue for direct submission, or NULL. The stream's buffer has to
 * be free too. */
static ALWAYS_INLINE struct kfdrt_queue *find_queue(struct kfdrt_stream *stream)
{
	struct kfdrt_queue *queue = kfdrt_direct_queue(stream);

	return likely(queue && !stream->buffers->lent) ? queue : NULL;
}

static ALWAYS_INLINE struct kfdrt_use *
find_use(const struct kfdrt_stream *stream,
	 const struct kfdrt_resource *resource)
{
	return kfdrt_use_find(&stream->buffers->cmdbuf.user, resource);
}

static ALWAYS_INLINE struct kfdrt_pool *
shader_pool(const struct kfdrt_stream *stream)
{
	return kfdrt_pool_of(stream->pools, KFDRT_AQL_ENGINE);
}

/* Return: whether the queue is now locked, and still the stream's. */
static ALWAYS_INLINE bool keep_queue(struct kfdrt_stream *stream,
				     struct kfdrt_queue *queue)
{
	kfdrt_lock_hot(&queue->lock, LOCK_QUEUE);
	if (likely(kfdrt_queue_is_kept(queue, &stream->timeline,
				       TENANCY_KERNEL)))
		return true;
	kfdrt_unlock(&queue->lock);
	return false;
}

/* Lock the stream's AQL queue, and find room in it and for the kernargs. If
 * that works, write both and close the dispatch. */
static ALWAYS_INLINE bool open_dispatch(struct kfdrt_stream *stream,
					struct kfdrt_queue *queue, size_t size,
					size_t alignment,
					struct kfdrt_dispatch *dispatch)
{
	struct kfdrt_cmdbuf *cmdbuf = &stream->buffers->cmdbuf;
	const struct kfdrt_device *device = stream->device;
	struct kfdrt_arena *arena = kfdrt_wants_device(stream->flags, device, 0)
					    ? cmdbuf->kernargs
					    : &cmdbuf->pinned;

	if (unlikely(!kfdrt_arena_has_room(arena, size, alignment) ||
		     !device->code || !keep_queue(stream, queue)))
		return false;
	/* Two more packets are for a completion and an interrupt. */
	if (unlikely(queue->code_version != device->code_version ||
		     !kfdrt_aql_has_room(queue, 3))) {
		kfdrt_unlock(&queue->lock);
		return false;
	}
	dispatch->slot = kfdrt_aql_slot(queue);
	dispatch->kernargs = kfdrt_arena_take(arena, size, alignment);
	dispatch->arena = arena;
	return true;
}

/* @local is as for COMMAND_LOCAL. Return: the tick, with the queue unlocked. */
static ALWAYS_INLINE uint64_t
close_dispatch(struct kfdrt_stream *stream, struct kfdrt_queue *queue,
	       const struct kfdrt_dispatch *dispatch, uint32_t first_dword,
	       bool local, bool blocks, const char *what)
{
	const struct kfdrt_arena *arena = dispatch->arena;
	struct kfdrt_mark done;

	if (kfdrt_arena_needs_flush(arena))
		kfdrt_gpu_flush_writes(arena->gpu,
				       kfdrt_arena_spare_byte(arena));
	done = kfdrt_direct_tick(stream, queue, what,
				 kfdrt_run_goes_on(stream));
	if (blocks)
		kfdrt_note_blocking(stream, queue, queue->last.tick);
	kfdrt_aql_finish(queue, dispatch->slot, first_dword,
			 local && kfdrt_stream_has_agent_fences(stream),
			 done.signal);
	queue->counts.dispatches++;
	kfdrt_queue_ring_as(queue, true);
	kfdrt_unlock_hot(&queue->lock);
	return kfdrt_direct_published(stream, false);
}

/* Close the dispatch of a built-in shader, whose kernargs are in place
 * already. */
static ALWAYS_INLINE uint64_t close_blit(struct kfdrt_stream *stream,
					 struct kfdrt_queue *queue,
					 const struct kfdrt_dispatch *dispatch,
					 struct kfdrt_blit *blit, bool local,
					 const char *what)
{
	blit->args_size = 0;
	kfdrt_blit_encode(&dispatch->slot->dispatch, dispatch->kernargs,
			  stream->device, blit);
	return close_dispatch(stream, queue, dispatch, kfdrt_blit_first_dword(),
			      local, false, what);
}

/* Boxes and fills share one copy of the two, to keep the library small. */
static __attribute__((noinline)) bool
open_shared(struct kfdrt_stream *stream, size_t size,
	    struct kfdrt_dispatch *dispatch)
{
	return stream->direct->pool == shader_pool(stream) &&
	       open_dispatch(stream, stream->direct, size, KFDRT_GPU_CACHE_LINE,
			     dispatch);
}

static __attribute__((noinline)) uint64_t
close_shared(struct kfdrt_stream *stream, const struct kfdrt_dispatch *dispatch,
	     struct kfdrt_blit *blit, bool local, const char *what)
{
	return close_blit(stream, stream->direct, dispatch, blit, local, what);
}

/* ---- Launches ---- */

bool kfdrt_launch_open(kfdrt_stream *stream, const struct kfdrt_device *device,
		       size_t size, size_t alignment, uint32_t scratch_bytes,
		       struct kfdrt_dispatch *dispatch)
{
	struct kfdrt_queue *queue;

	if (unlikely(!kfdrt_is_live(stream) || stream->device != device))
		return false;
	kfdrt_lock_hot(&stream->lock, LOCK_STREAM);
	queue = find_queue(stream);
	if (likely(queue && queue->pool == shader_pool(stream) &&
		   !queue->pool->contended &&
		   (dispatch->use = find_use(stream, &kfdrt_untracked)) &&
		   open_dispatch(stream, queue, size, alignment, dispatch))) {
		if (likely(queue->scratch_lane_bytes >= scratch_bytes))
			return true;
		kfdrt_launch_abandon(stream, dispatch);
		return false;
	}
	kfdrt_unlock(&stream->lock);
	return false;
}

void kfdrt_launch_abandon(kfdrt_stream *stream,
			  const struct kfdrt_dispatch *dispatch)
{
	dispatch->arena->cursor = (uintptr_t)dispatch->kernargs;
	kfdrt_unlock(&stream->direct->lock);
	kfdrt_unlock(&stream->lock);
}

void kfdrt_launch_close(kfdrt_stream *stream,
			const struct kfdrt_dispatch *dispatch,
			uint32_t first_dword)
{
	kfdrt_use_renew(dispatch->use,
			close_dispatch(stream, stream->direct, dispatch,
				       first_dword, true, true, "kernel"));
	kfdrt_unlock_hot(&stream->lock);
}

/* ---- Copies ---- */

/* An operand that one of the stream's earlier calls has named too. */
struct operand {
	struct kfdrt_end end;
	struct kfdrt_use *use;
};

static ALWAYS_INLINE bool find_operand(const struct kfdrt_stream *stream,
				       int gpu, enum kfdrt_side side,
				       uint64_t address, uint64_t span,
				       struct operand *operand)
{
	const struct kfdrt_region *region = kfdrt_region_candidate(address);
	struct kfdrt_mapped mapped;

	if (unlikely(!kfdrt_find_mapped(&mapped, region, gpu, side, address,
					span)))
		return false;
	operand->end = kfdrt_end_of(mapped.owner, mapped.traits);
	operand->use = find_use(stream, &region->resource);
	return likely(operand->use);
}

struct copy {
	struct operand to, from;
	struct kfdrt_route route;
};

/* Return: whether an engine of the stream's GPU takes the box. */
static ALWAYS_INLINE bool route(struct kfdrt_stream *stream,
				const struct kfdrt_blit_box *box, bool pitched,
				uint32_t flags, struct copy *copy)
{
	struct kfdrt_policy policy = kfdrt_policy_start(stream->device);

	if (!find_operand(stream, policy.gpu, DST, box->dst,
			  kfdrt_box_span(box, kfdrt_box_side(box, DST)),
			  &copy->to) ||
	    !find_operand(stream, policy.gpu, SRC, box->src,
			  kfdrt_box_span(box, kfdrt_box_side(box, SRC)),
			  &copy->from))
		return false;

	const struct kfdrt_end ends[] = { copy->to.end, copy->from.end };

	policy.mean_bytes = kfdrt_box_bytes(box);
	policy.pitched = pitched;
	/* The last test reads memory that the GPU writes, so it is made only if
	 * the route can depend on it. */
	policy.small_and_idle =
		!kfdrt_forced_engine(&policy, flags) && ends[DST].cpu &&
		ends[SRC].cpu &&
		kfdrt_is_cpu_sized(&policy, policy.mean_bytes) &&
		kfdrt_point_reached(kfdrt_stream_tail(stream));
	copy->route = kfdrt_route(&policy, ends, flags, 0);
	return kfdrt_route_stays_linear(&copy->route, flags);
}

/* A tick of 0 means that the copy was turned down. */
static ALWAYS_INLINE bool end_copy(const struct copy *copy, uint64_t tick)
{
	if (unlikely(!tick))
		return false;
	kfdrt_use_renew(copy->to.use, tick);
	kfdrt_use_renew(copy->from.use, tick);
	return true;
}

static ALWAYS_INLINE bool has_plain_flags(uint32_t flags)
{
	const uint32_t both = KFDRT_COPY_SHADER | KFDRT_COPY_SDMA;

	return likely(!(flags & ~LINEAR_CALL_FLAGS) && (flags & both) != both);
}

static ALWAYS_INLINE uint64_t copy_by_shader(struct kfdrt_stream *stream,
					     struct kfdrt_queue *queue,
					     const struct kfdrt_blit_box *row,
					     const struct kfdrt_route *route)
{
	struct kfdrt_dispatch dispatch;
	struct kfdrt_blit blit;

	if (unlikely(queue->pool != shader_pool(stream) ||
		     !open_dispatch(stream, queue,
				    sizeof(struct kfdrt_blit_copy_args),
				    KFDRT_GPU_CACHE_LINE, &dispatch)))
		return 0;
	kfdrt_blit_copy_at(&blit, dispatch.kernargs, row->dst, row->src,
			   row->width);
	return close_blit(stream, queue, &dispatch, &blit,
			  kfdrt_route_is_local(route), "copy");
}

static ALWAYS_INLINE uint64_t copy_by_sdma(struct kfdrt_stream *stream,
					   struct kfdrt_queue *queue,
					   const struct kfdrt_blit_box *row,
					   const struct kfdrt_route *route)
{
	const struct kfdrt_label label = { .bytes = row->width, .entries = 1 };
	const struct kfdrt_device *device = stream->device;
	unsigned int engine = kfdrt_sdma_lead_engine(
		device->gpu, route->link == LINK_TO_DEVICE);
	bool interrupt = unlikely(kfdrt_label_is_long(&label)) &&
			 kfdrt_stream_uses_interrupts(stream);
	uint32_t *start, *out;

	if (unlikely(row->width > SDMA_CAUTIOUS_COPY ||
		     kfdrt_sdma_spread(&device->profile, row->width) > 1 ||
		     kfdrt_option(OPTION_SDMA_EXCLUDE) >> engine & 1 ||
		     queue->pool != kfdrt_pool_of(stream->pools, (int)engine) ||
		     !keep_queue(stream, queue)))
		return 0;
	start = kfdrt_sdma_open(queue, SDMA_COPY_DWORDS);
	if (likely(start)) {
		out = kfdrt_sdma_put_flush(queue, start);
		out = sdma_encode_linear(out, SDMA_COPY, row->dst, row->src,
					 row->width);
		out = kfdrt_sdma_put_completion(
			queue, out,
			kfdrt_direct_tick(stream, queue, "copy", false));
		if (unlikely(interrupt))
			out = kfdrt_sdma_put_interrupt(out);
		kfdrt_sdma_close(queue, start, out);
		queue->counts.sdma_packets++;
		kfdrt_queue_ring_as(queue, false);
	}
	kfdrt_unlock_hot(&queue->lock);
	return likely(start) ? kfdrt_direct_published(stream, interrupt) : 0;
}

bool kfdrt_copy_direct(kfdrt_stream *stream, void *dst, const void *src,
		       size_t size, uint32_t flags)
{
	const struct kfdrt_blit_box row =
		kfdrt_box_linear((uintptr_t)dst, (uintptr_t)src, size);
	struct kfdrt_queue *queue;
	struct copy copy;
	bool done;

	if (unlikely(!has_plain_flags(flags) || size - 1 >= LINEAR_MAX_BYTES ||
		     !kfdrt_is_live(stream)))
		return false;
	kfdrt_lock_hot(&stream->lock, LOCK_STREAM);
	queue = find_queue(stream);
	done = queue && route(stream, &row, false, flags, &copy) &&
	       end_copy(&copy, copy.route.engine == KFDRT_ENGINE_SHADER
				       ? copy_by_shader(stream, queue, &row,
							&copy.route)
				       : copy_by_sdma(stream, queue, &row,
						      &copy.route));
	kfdrt_unlock_hot(&stream->lock);
	return done;
}

/* Copy one box. Its table of one record lies right after the kernargs. */
static ALWAYS_INLINE uint64_t box_by_shader(struct kfdrt_stream *stream,
					    const struct kfdrt_blit_box *box,
					    const struct kfdrt_route *route)
{
	struct kfdrt_blit_table_args *args;
	struct kfdrt_dispatch dispatch;
	struct kfdrt_table table;
	struct kfdrt_blit blit;

	if (unlikely(route->engine != KFDRT_ENGINE_SHADER ||
		     !open_shared(stream,
				  sizeof(*args) + kfdrt_table_box_bytes(1),
				  &dispatch)))
		return 0;
	args = dispatch.kernargs;
	kfdrt_table_begin(&table, args + 1, 1);
	kfdrt_table_add_box(&table, box);
	blit.kernel = table.kernel;
	*args = kfdrt_layout_table(&blit, (uintptr_t)(args + 1), table.length,
				   1, 1);
	return close_shared(stream, &dispatch, &blit,
			    kfdrt_route_is_local(route), "boxes");
}

bool kfdrt_box_direct(kfdrt_stream *stream, const struct kfdrt_box *given,
		      uint32_t flags)
{
	struct kfdrt_blit_box box;
	struct copy copy;
	bool done;

	if (unlikely(!has_plain_flags(flags) || given->flags ||
		     given->reserved || kfdrt_box_is_empty(given) ||
		     !kfdrt_is_live(stream) || kfdrt_box_import(given, &box)))
		return false;
	if (kfdrt_box_is_linear(&box))
		return kfdrt_copy_direct(stream, given->dst, given->src,
					 box.width, flags);
	kfdrt_lock_hot(&stream->lock, LOCK_STREAM);
	done = find_queue(stream) && route(stream, &box, true, flags, &copy) &&
	       end_copy(&copy, box_by_shader(stream, &box, &copy.route));
	kfdrt_unlock_hot(&stream->lock);
	return done;
}

/* ---- Fills ---- */

static ALWAYS_INLINE bool fill_locked(struct kfdrt_stream *stream, uint64_t dst,
				      uint64_t size, uint64_t pattern,
				      uint32_t flags)
{
	const struct kfdrt_blit_box row = kfdrt_box_linear(dst, dst, size);
	struct kfdrt_policy policy = kfdrt_policy_start(stream->device);
	struct kfdrt_dispatch dispatch;
	struct kfdrt_blit blit;
	struct operand to;

	if (unlikely(!find_queue(stream) ||
		     kfdrt_forced_engine(&policy, flags) & ~KFDRT_COPY_SHADER ||
		     !find_operand(stream, policy.gpu, DST, dst, size, &to) ||
		     !open_shared(stream, sizeof(struct kfdrt_blit_fill_args),
				  &dispatch)))
		return false;
	kfdrt_blit_fill_at(&blit, dispatch.kernargs, &row, pattern);
	kfdrt_use_renew(to.use,
			close_shared(stream, &dispatch, &blit, true, "fill"));
	return true;
}

bool kfdrt_fill_direct(kfdrt_stream *stream, void *dst, uint64_t pattern,
		       size_t pattern_size, size_t size, uint32_t flags)
{
	bool done;

	if (unlikely(flags & ~(KFDRT_COPY_SHADER | KFDRT_COPY_KNOWN_DST) ||
		     !size || !kfdrt_pattern_fits(pattern_size, size) ||
		     !kfdrt_is_live(stream)))
		return false;
	kfdrt_lock_hot(&stream->lock, LOCK_STREAM);
	done = fill_locked(stream, (uintptr_t)dst, size,
			   kfdrt_pattern_repeat(pattern, pattern_size), flags);
	kfdrt_unlock_hot(&stream->lock);
	return done;
}
