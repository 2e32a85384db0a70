/*
 * Streams, as the rest of the library sees them: something to submit recordings
 * to. Their struct is in private.h, which only this folder includes.
 */
#ifndef KFDRT_API_STREAM_STREAM_H
#define KFDRT_API_STREAM_STREAM_H

#include "api/cmdbuf/graph.h"

/*
 * The one way to queue work: check the handle, record a call with no lock held,
 * and submit it whole or not at all. On a stream that is capturing, the
 * recording becomes a node instead.
 */
int kfdrt_submit(kfdrt_stream *stream, kfdrt_recorder *record, void *arguments);

/* Submit a graph in the same way. The caller keeps the library open, and checks
 * the handles. */
int kfdrt_submit_graph(kfdrt_stream *stream, struct kfdrt_graph *graph);

/*
 * The fast path: write one copy, box or fill of mapped memory straight to the
 * ring, if it only follows its stream's last command. Nothing has been checked
 * before, not even the handle. Return: false, with nothing done, if it has to
 * be submitted.
 */
bool kfdrt_copy_direct(kfdrt_stream *stream, void *dst, const void *src,
		       size_t size, uint32_t flags);
bool kfdrt_box_direct(kfdrt_stream *stream, const struct kfdrt_box *box,
		      uint32_t flags);
bool kfdrt_fill_direct(kfdrt_stream *stream, void *dst, uint64_t pattern,
		       size_t pattern_size, size_t size, uint32_t flags);

/* The same fast path for a graph of one command. If it @is_batch, it has to
 * belong to the stream's GPU. */
bool kfdrt_graph_direct(kfdrt_stream *stream, struct kfdrt_graph *graph,
			bool is_batch);

/* Where a launch is being written. The caller uses only @slot and @kernargs. */
struct kfdrt_dispatch {
	union aql_packet *slot;
	void *kernargs;
	struct kfdrt_arena *arena;
	struct kfdrt_use *use;
};

/*
 * The same fast path for a kernel of @device, whose kernargs have @size and
 * @alignment. If kfdrt_launch_open() returns true, the stream and its queue are
 * locked. Write the kernargs, and all of the slot except its first dword and
 * its signal. Then call kfdrt_launch_close() or kfdrt_launch_abandon().
 */
bool kfdrt_launch_open(kfdrt_stream *stream, const struct kfdrt_device *device,
		       size_t size, size_t alignment, uint32_t scratch_bytes,
		       struct kfdrt_dispatch *dispatch);
void kfdrt_launch_close(kfdrt_stream *stream,
			const struct kfdrt_dispatch *dispatch,
			uint32_t first_dword);
void kfdrt_launch_abandon(kfdrt_stream *stream,
			  const struct kfdrt_dispatch *dispatch);

/* Record a call into a buffer of its own, for a graph. */
int kfdrt_record_node(struct kfdrt_device *device, uint32_t stream_flags,
		      kfdrt_recorder *record, void *arguments,
		      struct kfdrt_cmdbuf **recorded);

/* Fill in @target as for the next call on @stream. Return: that call's
 * number. */
uint64_t kfdrt_stream_target(kfdrt_stream *stream, struct kfdrt_target *target);

/*
 * Wait for the work that can touch a resource which no new call can name. With
 * @untracked, kernels and indirect copies can touch it too.
 *
 * Return: 0 once nothing will touch it, because the work is done or its GPU has
 * stopped for good. Otherwise an error, and the resource has to stay.
 */
int kfdrt_wait_for_users(const struct kfdrt_resource *resource, bool untracked);

/* Wait for a stream that the library uses for itself. This reports only that
 * stream's errors, and leaves deferred errors for the user's next wait. */
int kfdrt_stream_wait_internal(kfdrt_stream *stream);

/* Have @device run an empty packet, behind no stream's work, and wait for
 * it. */
int kfdrt_round_trip(struct kfdrt_device *device);

/* The stream whose host command this thread is running, or NULL. */
kfdrt_stream *kfdrt_in_host_function(void);

/* Close every open tick, so that a stream whose work is done can be seen to be
 * idle. Each gets KFDRT_SPIN_NS to complete. */
void kfdrt_streams_end_runs(void);

/* Take back the memory that idle streams hold, except for warmed streams. */
void kfdrt_streams_trim(void);

/*
 * The last close calls these in turn. The first wakes every waiter. The second
 * destroys the exclusive queues, once the workers have gone. The third frees
 * the streams, once no queue is left.
 */
void kfdrt_streams_alert(void);
void kfdrt_streams_stop(void);
void kfdrt_streams_close(void);

#endif
