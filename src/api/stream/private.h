/*
 * A stream is an order of work, a timeline that counts its completions, and a
 * backlog of work that is not in a ring yet. To publish a command is to move it
 * from the backlog to a ring.
 *
 * A stream owns no thread, and no hardware queue unless it is exclusive. While
 * it is idle it holds hardly any memory.
 *
 * A destroyed stream is kept, and is reused once it is idle, with its timeline
 * still counting. So a point stays valid until the last close, and needs no
 * reference count.
 */
#ifndef KFDRT_API_STREAM_PRIVATE_H
#define KFDRT_API_STREAM_PRIVATE_H

#include "api/device/timestamp.h"
#include "api/device/trace.h"
#include "api/device/workers.h"
#include "api/kfdrt.h"
#include "api/stream/reuse.h"
#include "api/stream/stream.h"
#include "kfd/events.h"

#define NOT_HELD UINT64_MAX
#define STREAM_ORDER_FLAGS (KFDRT_STREAM_DEFAULT | KFDRT_STREAM_ORDERED)

#define SUBMISSION_SERIAL 0x1 /* Each command is a group of its own. */
#define SUBMISSION_IN_CALLER 0x2 /* The caller runs its host commands. */
/* It is part of a run, and so ends with no interrupt however long it is. */
#define SUBMISSION_IN_RUN 0x4

/* One submission of a list of commands to a stream. Other submissions may share
 * the commands. */
struct kfdrt_submission {
	struct kfdrt_submission *next;
	const struct kfdrt_command *command; /* the next to be published */
	/* The point of another stream that a mark waits for. */
	struct kfdrt_point wait;
	/* A list, with one for each command that is timed. */
	struct kfdrt_timestamp *timestamp;
	uint64_t end; /* its last tick */
	uint64_t call;
	int8_t mark_engine;
	uint8_t flags;
};

/* A command buffer that a stream lends to one call at a time. There is more
 * than one only if threads have made calls on the stream at once. */
struct kfdrt_stream_buffer {
	struct kfdrt_cmdbuf cmdbuf;
	_Atomic bool lent;
	struct kfdrt_stream_buffer *next;
};

enum kfdrt_stream_state {
	STREAM_SPARE,
	STREAM_LIVE,
	STREAM_DRAINING, /* destroyed, though its work may be pending */
};

TAILQ_HEAD(kfdrt_stream_list, kfdrt_stream);

/* The lock guards all that is not atomic, unless a comment names another. */
struct kfdrt_stream {
	_Alignas(CPU_CACHE_LINE) uint32_t generation;
	_Atomic uint32_t flags;
	struct kfdrt_device *device;
	/* The pools that it borrows from on its own device. It holds a
	 * reference to them. */
	struct kfdrt_pools *pools;
	struct kfdrt_inline_lock lock;
	struct kfdrt_timeline timeline;
	uint64_t calls;
	struct kfdrt_stream_buffer *buffers;
	/*
	 * The queue of its last command, if the next may be written directly
	 * after it (see direct.h). Clear this when the next command needs more
	 * than a tick, or when the stream loses its buffers.
	 */
	struct kfdrt_queue *direct;
	/* The engine of its last command, where a mark costs least. */
	int last_engine;
	/* During a hold, the ticks after this stay in the backlog. Otherwise it
	 * is NOT_HELD. */
	_Atomic uint64_t held_from;
	/* Its latest run of dispatches (see run.h). */
	struct kfdrt_run {
		/*
		 * The stream's last tick if more dispatches may share it, and
		 * otherwise 0. Another stream may have closed the tick in its
		 * queue without clearing this.
		 */
		_Atomic uint64_t open;
		_Atomic bool needed; /* The next dispatch starts a new run. */
		/* The dispatches in this run and in the one before, and the
		 * length at which this one is expected to end, or 0. */
		uint32_t length, last_length, expected;
	} run;

	/*
	 * The implicit order (see order.c). While *@leader differs from
	 * @leader_seen, the stream has to wait for other streams first. In a
	 * stream that is outside that order, @leader points at @leader_seen.
	 */
	const _Atomic uint64_t *leader;
	_Atomic uint64_t leader_seen;
	/* It has work that the default stream does not wait for yet. */
	_Atomic bool ahead;

	/*
	 * A side stream is one that the library creates to run a part of
	 * @owner's work, which ends at the owner's tick @owner_tick. Its errors
	 * and times go to the owner.
	 */
	struct kfdrt_stream *_Atomic owner;
	uint64_t owner_tick;

	/*
	 * The backlog: work that is not in a ring yet, or has not run on the
	 * host. While @busy is set, exactly one thread is in charge of it: a
	 * caller, the scheduler or a worker.
	 */
	struct kfdrt_submission *backlog, **backlog_end;
	bool busy;
	/* The group that is being published. */
	struct kfdrt_group {
		uint64_t after, until; /* the last ticks before it and in it */
		uint32_t left; /* commands yet to go; 0 between groups */
		bool interrupts;
		/* The host does its next command in place of a GPU. */
		bool on_host;
		bool scattered; /* It did not all go to one queue. */
		struct kfdrt_queue *queue;
	} group;
	/* The queue that took all of the previous group, or NULL. */
	struct kfdrt_queue *previous_queue;
	/* The queue whose claimant it is, or NULL. */
	struct kfdrt_queue *claimed;
	_Atomic uint64_t published; /* the ticks that have left the backlog */
	/* The last published tick whose work may take any time. */
	_Atomic uint64_t blocking;
	_Atomic uint64_t announced[2]; /* ticks at which an interrupt comes */
	/* How many threads are touching its work's memory without the lock. */
	_Atomic uint32_t touching;
	/* @pulse is a futex that changes when the host advances the stream.
	 * @nappers counts the threads that sleep on it. */
	_Atomic uint32_t pulse, nappers;
	struct kfdrt_job job;
	/* When its next command first had to wait, or 0. */
	uint64_t stalled_since;

	/* Where the stream waits while the scheduler has it. The scheduler's
	 * lock guards this. */
	struct kfdrt_parking {
		TAILQ_ENTRY(kfdrt_stream) link; /* in whichever list it waits */
		uint64_t tick, due;
		const struct kfdrt_command *gate; /* whose word is polled */
		/* If it is first in line for a pool's queue: that pool, and the
		 * streams behind it. */
		struct kfdrt_pool *line;
		struct kfdrt_stream_list behind;
		LIST_ENTRY(kfdrt_stream) among_heads;
		/* The streams that wait for its ticks, the earliest tick
		 * first. */
		struct kfdrt_stream_list waiters;
		_Atomic uint64_t first_awaited;
		bool watched;
		LIST_ENTRY(kfdrt_stream) among_watched;
	} parking;

	/* The lock in capture.c guards this. The stream on which a capture
	 * began is its origin, and holds its graph and members. */
	struct {
		struct kfdrt_stream *_Atomic origin;
		size_t node;
		LIST_ENTRY(kfdrt_stream) link;
		struct kfdrt_graph *graph;
		uint64_t id;
		LIST_HEAD(, kfdrt_stream) members;
	} capture;

	/* The latest points that it has waited for. They are kept only once a
	 * memory pool exists. */
	struct kfdrt_point awaited[KFDRT_AWAITED_POINTS];
	unsigned int awaited_count;

	/* The lock in times.c guards these. */
	struct kfdrt_timestamps pending_times, finished_times;
	bool collecting;

	/* These change only under both the lock in stream.c and the stream's
	 * own lock. */
	enum kfdrt_stream_state state;
	bool active;
	TAILQ_ENTRY(kfdrt_stream) among_active, among_unused;
	uint32_t number;
	struct kfdrt_stream *next;

	struct kfdrt_late_error *late, **late_end;
	/* A late error whose cause could not be kept, for lack of memory. */
	int unexplained_error;
	_Atomic bool has_late;
	/* The error with which the stream has failed for good, or 0. That can
	 * happen without a GPU fault. */
	_Atomic int death;
	char death_cause[KFDRT_ERROR_MAX];
};

static inline struct kfdrt_stream *
kfdrt_stream_of(struct kfdrt_timeline *timeline)
{
	return CONTAINER_OF(timeline, struct kfdrt_stream, timeline);
}

static inline struct kfdrt_stream *
kfdrt_stream_root(struct kfdrt_stream *stream)
{
	struct kfdrt_stream *owner = stream->owner;

	return owner ? owner : stream;
}

static inline struct kfdrt_point kfdrt_stream_tail(struct kfdrt_stream *stream)
{
	return (struct kfdrt_point){ &stream->timeline,
				     kfdrt_timeline_tail(&stream->timeline) };
}

/* Whether all of the stream's work is published, so that the CPU may act as
 * soon as the tail is reached. Hold its lock. */
static inline bool kfdrt_stream_is_settled(const struct kfdrt_stream *stream)
{
	return !stream->busy && stream->held_from == NOT_HELD;
}

static inline bool
kfdrt_stream_has_agent_fences(const struct kfdrt_stream *stream)
{
	return stream->flags & KFDRT_STREAM_AGENT_FENCES;
}

/* The pool from which a command of @stream gets its queue, unless it is a
 * mark. */
static inline struct kfdrt_pool *
kfdrt_command_pool(const struct kfdrt_stream *stream,
		   const struct kfdrt_command *command)
{
	struct kfdrt_device *device = command->device;

	if (unlikely(command->flags & COMMAND_COOPERATIVE))
		return &device->pools.cooperative;
	return kfdrt_pool_of(device == stream->device ? stream->pools
						      : &device->pools,
			     command->engine);
}

static inline bool kfdrt_stream_is_timed(const struct kfdrt_stream *stream)
{
	return stream->flags & KFDRT_STREAM_TIMESTAMPS || kfdrt_tracing();
}

static inline uint64_t kfdrt_stream_wait_mode(const struct kfdrt_stream *stream)
{
	if (stream->flags & KFDRT_STREAM_SPIN)
		return WAIT_SPIN;
	return stream->flags & KFDRT_STREAM_SLEEP ? WAIT_SLEEP
						  : kfdrt_option(OPTION_WAIT);
}

static inline bool
kfdrt_stream_uses_interrupts(const struct kfdrt_stream *stream)
{
	return !kfdrt_option(OPTION_POLLING) &&
	       kfdrt_stream_wait_mode(stream) != WAIT_SPIN;
}

/* ---- stream.c ---- */

/* The head of the list of all streams, including spare ones. Walking it needs
 * no lock. */
struct kfdrt_stream *kfdrt_streams(void);

/* Create or reuse a stream. The caller has checked @flags and @queue_class. */
int kfdrt_stream_new(struct kfdrt_device *device, uint32_t flags,
		     const struct kfdrt_queue_class *queue_class,
		     struct kfdrt_stream **created);

/* Make a new side stream share the queues of @owner, which is on the same
 * device. */
void kfdrt_side_stream_share(struct kfdrt_stream *side,
			     struct kfdrt_stream *owner);

/* kfdrt_stream_destroy(), for a stream that is not held or capturing, and whose
 * last tick is not open. */
void kfdrt_stream_drain(struct kfdrt_stream *stream);

/* Add @stream to the active streams. Only those may have work pending. */
void kfdrt_stream_activate(struct kfdrt_stream *stream);

/* If @stream is idle, take back its memory. A few streams keep a little, so
 * that they start again fast. */
void kfdrt_stream_retire(struct kfdrt_stream *stream);

/* Add the tails of @device's active streams that have one of @flags, or of all
 * of them if that is 0. */
int kfdrt_active_tails(const struct kfdrt_device *device, uint32_t flags,
		       struct kfdrt_points *tails);

/* ---- create.c ---- */

/* Create a stream on @device for a part of @owner's work, which is in its call
 * number @call. It has @owner's priority and CU mask. @owner may be NULL. */
int kfdrt_side_stream(struct kfdrt_device *device, struct kfdrt_stream *owner,
		      uint64_t call, struct kfdrt_stream **side);

/* ---- order.c ---- */

/* Make a new stream follow others as its flags say. */
void kfdrt_order_attach(struct kfdrt_stream *stream,
			struct kfdrt_stream *default_stream);

/* Note that an ordered stream has just taken work. Hold its lock. */
void kfdrt_order_move_ahead(struct kfdrt_stream *stream);

int kfdrt_order_catch_up(struct kfdrt_stream *stream);

static inline bool kfdrt_stream_is_behind(const struct kfdrt_stream *stream)
{
	return unlikely(*stream->leader != stream->leader_seen);
}

/* ---- failure.c ---- */

static inline bool kfdrt_stream_has_failed(const struct kfdrt_stream *stream,
					   uint64_t gpus)
{
	return unlikely(kfdrt_faulted_gpus() & (stream->timeline.gpus | gpus) ||
			stream->death);
}

/* Set the cause to the fault of the first of @gpus, and return its error. */
int kfdrt_gpu_failure(uint64_t gpus);

int kfdrt_stream_report_failure(struct kfdrt_stream *stream, uint64_t gpus)
	__attribute__((cold));

/* Return: 0, or the reason why work that depends on @stream and on @gpus will
 * never finish. Hold no lock. */
static inline int kfdrt_stream_failure(struct kfdrt_stream *stream,
				       uint64_t gpus)
{
	return kfdrt_stream_has_failed(stream, gpus)
		       ? kfdrt_stream_report_failure(stream, gpus)
		       : 0;
}

/* Whether its work is to stop, because it or its owner has failed. */
static inline bool kfdrt_stream_must_stop(struct kfdrt_stream *stream)
{
	return kfdrt_stream_has_failed(stream, 0) ||
	       (stream->owner && kfdrt_stream_has_failed(stream->owner, 0));
}

/* Whether every GPU that could run the stream's pending work has stopped. */
static inline bool kfdrt_stream_has_stopped(const struct kfdrt_stream *stream)
{
	return !(stream->timeline.gpus & ~kfdrt_stopped_gpus());
}

/* The functions below read or set this thread's cause. Hold no lock. */

/* Fail @stream for good, unless it has failed already. */
void kfdrt_stream_kill(struct kfdrt_stream *stream, int error);

/* Keep a late error for a wait to report. That is the error of a step, which
 * ends at @tick, that failed after its call had returned. */
void kfdrt_late_error_keep(struct kfdrt_stream *stream, int error,
			   uint64_t tick);

/* Return the first late error up to @tick, and forget all of them up to
 * there. */
int kfdrt_late_error_take(struct kfdrt_stream *stream, uint64_t tick);

/* How many streams have a late error, plus 1 once shaders may leave reports
 * (see reports.h). */
extern _Atomic size_t kfdrt_late_streams;

/* These fail a wait, with a cause that names the stream's queues and
 * packets. */
int kfdrt_stream_timed_out(struct kfdrt_stream *stream, uint64_t timeout_ns);
int kfdrt_stream_trip_watchdog(struct kfdrt_stream *stream);

/* ---- dump.c ---- */

/* If the option "dump" names a file, dump with this thread's last cause as the
 * reason, and add to the cause where the dump is. */
void kfdrt_dump_on_failure(void);

/* ---- times.c ---- */

/* Keep the timestamp of a step that has been published, or has run on the
 * host. */
void kfdrt_times_add(struct kfdrt_stream *stream,
		     struct kfdrt_timestamp *timestamp);

/* Move the finished steps to the trace, and to the list that the user reads.
 * Hold no lock. */
void kfdrt_times_collect(struct kfdrt_stream *stream);

/* Do the same, and then drop the steps that the user has not read. */
void kfdrt_times_finish(struct kfdrt_stream *stream);

#endif
