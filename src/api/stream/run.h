/*
 * A run is a series of dispatches that follow one another in a stream and share
 * one tick. Only its last packet has a completion signal, and with agent fences
 * only its two ends have a system-scope fence.
 *
 * Nobody knows which dispatch will be the last, so the stream's newest tick
 * stays open until something needs it. kfdrt_aql_close_tick() then adds a
 * barrier packet that completes it. That happens in two ways:
 *
 * - The stream ends its run with kfdrt_run_end(), for a wait, an event, a hold,
 *   a trim, or work of another kind.
 * - Whoever has locked the queue closes the tick there: another stream, the
 *   pool, a trim of scratch, or a fenced command. Most of those cannot take the
 *   owning stream's lock, which ranks before the queue's. So stream->run.open
 *   may stay set, and only queue->open is exact.
 */
#ifndef KFDRT_API_STREAM_RUN_H
#define KFDRT_API_STREAM_RUN_H

#include "api/stream/private.h"

/* A run's memory is free only once it has ended, so it may hold this much. */
#define KFDRT_RUN_MAX_BYTES (256 * KIB)

/*
 * Whether a stream's recording is one dispatch that may leave its tick open. A
 * write to pageable memory may not, because later calls on any stream check
 * whether it is still pending.
 */
static inline bool kfdrt_run_admits(const struct kfdrt_cmdbuf *cmdbuf)
{
	const struct kfdrt_command *command = cmdbuf->commands.first;

	if (unlikely(cmdbuf->commands.count != 1 || cmdbuf->sync ||
		     command->kind != KFDRT_ENGINE_SHADER ||
		     command->device != cmdbuf->target.device ||
		     cmdbuf->commands.any_flags &
			     (COMMAND_FENCED | COMMAND_WRITES_PAGEABLE)))
		return false;
	for (const struct kfdrt_arena *a = &cmdbuf->heap; a; a = a->next)
		if (unlikely(a->turned) && a->held >= KFDRT_RUN_MAX_BYTES)
			return false;
	return true;
}

/*
 * Count a dispatch, under the stream's lock. Return: whether to leave its tick
 * open.
 *
 * Programs tend to repeat themselves. If the last two runs were as long as this
 * one is now, the dispatch closes the tick itself, which saves the barrier.
 */
static ALWAYS_INLINE bool kfdrt_run_goes_on(struct kfdrt_stream *stream)
{
	struct kfdrt_pool *pool =
		kfdrt_pool_of(stream->pools, KFDRT_AQL_ENGINE);
	uint32_t closing =
		atomic_load_explicit(&pool->closing, memory_order_relaxed);
	struct kfdrt_run *run = &stream->run;

	if (unlikely(closing)) {
		/* A race between streams only prolongs this. */
		atomic_store_explicit(&pool->closing, closing - 1,
				      memory_order_relaxed);
		return false;
	}
	if (unlikely(
		    atomic_load_explicit(&run->needed, memory_order_relaxed))) {
		atomic_store_explicit(&run->needed, false,
				      memory_order_relaxed);
		run->expected =
			run->length == run->last_length ? run->length : 0;
		run->last_length = run->length;
		run->length = 0;
	}
	return likely(++run->length != run->expected &&
		      !kfdrt_option(OPTION_SYSTEM_FENCES));
}

/*
 * Record which tick is open, or 0. Do this before the tick is handed out, so
 * that a thread which reads the new tail also sees that it is open. Hold the
 * stream's lock.
 */
static ALWAYS_INLINE void kfdrt_run_set_open(struct kfdrt_stream *stream,
					     uint64_t tick)
{
	atomic_store_explicit(&stream->run.open, tick, memory_order_release);
}

/* Close the stream's open tick, if it has one. Hold its lock. Return: whether
 * that took a packet. */
bool kfdrt_run_end_locked(struct kfdrt_stream *stream);

/* Close @point if it is its stream's open tick. Call this, without the stream's
 * lock, before a point is waited for, polled or kept. */
bool kfdrt_run_end(struct kfdrt_point point);

/* Add @cmdbuf's dispatch to a run that is still in the backlog. Hold the
 * stream's lock. Return: false, with nothing done, if no run can take it. */
bool kfdrt_run_join_backlog(struct kfdrt_stream *stream,
			    struct kfdrt_cmdbuf *cmdbuf);

#endif
