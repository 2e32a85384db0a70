/*
 * A stream: an order, a timeline and a backlog. It owns no hardware queue
 * unless it is exclusive.
 *
 * A destroyed stream is kept, and reused once it is idle, with its timeline
 * counting on. So a point stays valid until the last close, and needs no
 * reference count. A stream's lock is taken before a pool's, and is not held
 * while waiting for the stream.
 */
#ifndef KFDRT_API_STREAM_STREAM_H
#define KFDRT_API_STREAM_STREAM_H

#include "api/stream/command.h"
#include "api/stream/store.h"
#include "api/stream/times.h"

#define NOT_HELD UINT64_MAX

/* An error with its cause, kept for another thread to report. */
struct kfdrt_kept_error {
	_Atomic int error;
	uint64_t tick;
	char cause[KFDRT_ERROR_MAX];
};

enum kfdrt_stream_state {
	STREAM_LIVE,
	STREAM_DRAINING, /* destroyed, with work that may be pending */
	STREAM_SPARE,
};

struct kfdrt_stream {
	_Alignas(CPU_CACHE_LINE) uint32_t generation;
	_Atomic uint32_t flags;
	struct kfdrt_device *device;
	struct kfdrt_pools *pools; /* on its own device */
	pthread_mutex_t lock;
	struct kfdrt_timeline timeline;
	uint64_t calls;
	uint64_t unseen_until; /* work that touches memory we cannot name */
	int last_engine; /* where a mark costs least */
	/* The last packet released at agent scope only. */
	_Atomic bool unreleased;
	uint64_t released; /* if so, the last tick that did more */
	_Atomic uint64_t held_from; /* later ticks stay in the backlog */

	/* Commands that are not in a ring yet, or have not run on the host. */
	struct kfdrt_command *backlog, **backlog_end;
	_Atomic uint64_t published; /* the ticks that have left it */
	_Atomic uint64_t gate; /* the last tick that a ring holds a gate for */
	_Atomic uint64_t announced[2]; /* ticks at which an interrupt comes */
	/* The queue that took all of a group, or NULL. */
	struct kfdrt_queue *previous_queue, *group_queue;
	bool group_interrupts;

	struct kfdrt_store store;
	struct kfdrt_times times;

	/* The thread that works off the backlog. */
	pthread_t worker;
	pthread_cond_t work_arrived;
	bool has_worker, working;
	bool wake_due; /* by whoever holds the lock, after unlocking */
	bool touching; /* without the lock, it uses users' memory or a queue */
	_Atomic bool unattended; /* it is needed, and could not be started */
	_Atomic uint32_t pulse, nappers; /* a futex for its progress */

	uint32_t number;
	enum kfdrt_stream_state state;
	struct kfdrt_stream *next;
	struct kfdrt_kept_error late; /* of host work, reported once */
	struct kfdrt_kept_error death; /* by the watchdog, for good */
};

static inline struct kfdrt_stream *
kfdrt_stream_of(struct kfdrt_timeline *timeline)
{
	return (struct kfdrt_stream *)((char *)timeline -
				       offsetof(struct kfdrt_stream, timeline));
}

/* Before a call, under the lock: a stream that was seen idle starts afresh. */
static inline void kfdrt_stream_refresh(struct kfdrt_stream *stream)
{
	struct kfdrt_timeline *timeline = &stream->timeline;

	if (!kfdrt_timeline_seen(timeline, kfdrt_timeline_tail(timeline)))
		return;
	kfdrt_store_reset(&stream->store);
	atomic_store_explicit(&timeline->gpus,
			      bit_u64(stream->device->gpu->index),
			      memory_order_relaxed);
}

/* Whether all its work is done and visible, so that the CPU may act now. */
static inline bool kfdrt_stream_is_idle(struct kfdrt_stream *stream)
{
	return !stream->unreleased && stream->held_from == NOT_HELD &&
	       kfdrt_timeline_reached(&stream->timeline,
				      kfdrt_timeline_tail(&stream->timeline));
}

/* The first of all streams, spare ones too. The list needs no lock. */
struct kfdrt_stream *kfdrt_streams(void);

/* The stream for the library's own copies on @device. */
int kfdrt_side_stream(struct kfdrt_device *device, struct kfdrt_stream **side);

/* Keep this thread's last cause, unless one is kept already. Needs the lock. */
void kfdrt_keep_error(struct kfdrt_kept_error *kept, int error, uint64_t tick);

/* Closing: stop threads and exclusive queues; once no queue is left, free. */
void kfdrt_streams_stop(void);
void kfdrt_streams_close(void);
void kfdrt_streams_after_fork(void);

#endif
