/*
 * A stream: an order, a timeline and a backlog. It owns no hardware queue
 * unless it is exclusive, no thread, and while it is idle hardly any memory.
 *
 * A destroyed stream is kept, and reused once it is idle, with its timeline
 * counting on. So a point stays valid until the last close, and needs no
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

#define SUBMISSION_SERIAL 0x1 /* each command is a group of its own */
#define SUBMISSION_IN_CALLER 0x2 /* its host commands need no worker */
#define SUBMISSION_IN_RUN 0x4 /* it brings no interrupt, however long it is */

/* One run of a list of commands on a stream. The commands may be shared. */
struct kfdrt_submission {
	struct kfdrt_submission *next;
	const struct kfdrt_command *command; /* the next to be published */
	struct kfdrt_point wait; /* of a mark, in another stream */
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
	STREAM_DRAINING, /* destroyed, with work that may be pending */
};

TAILQ_HEAD(kfdrt_stream_list, kfdrt_stream);

/* The lock guards all that is not atomic, unless a comment names another. */
struct kfdrt_stream {
	_Alignas(CPU_CACHE_LINE) uint32_t generation;
	_Atomic uint32_t flags;
	struct kfdrt_device *device;
	struct kfdrt_pools *pools; /* on its own device; it holds a reference */
	struct kfdrt_inline_lock lock;
	struct kfdrt_timeline timeline;
	uint64_t calls;
	struct kfdrt_stream_buffer *buffers;
	/* The queue of its last command, if another may be written straight
	 * after that. Whoever makes the stream need more than a tick, or takes
	 * its buffers, clears this. */
	struct kfdrt_queue *direct;
	int last_engine; /* where a mark costs least */
	_Atomic uint64_t held_from; /* later ticks stay in the backlog */
	/* Its latest run of dispatches (see run.h). */
	struct kfdrt_run {
		/* The tail, if more dispatches may share it, or else 0. Another
		 * stream may have closed it in its queue. */
		_Atomic uint64_t open;
		_Atomic bool needed; /* The next dispatch starts a new run. */
		uint32_t length, last_length, expected;
	} run;

	/* The implicit order. While these two differ, the stream has to catch
	 * up with others. One that never does points the first at the second.
	 */
	const _Atomic uint64_t *leader;
	_Atomic uint64_t leader_seen;
	_Atomic bool
		ahead; /* it has work that the default stream is not behind */

	/* A side stream runs a part of its owner's work, which ends at that
	 * tick. Its errors and times are the owner's. */
	struct kfdrt_stream *_Atomic owner;
	uint64_t owner_tick;

	/* Work that is not in a ring yet, or has not run on the host. While
	 * @busy is set, one thread, the scheduler or a worker is in charge of
	 * it. */
	struct kfdrt_submission *backlog, **backlog_end;
	bool busy;
	/* The group that is being published. */
	struct kfdrt_group {
		uint64_t after, until; /* the last ticks before it and in it */
		uint32_t left; /* commands; 0 between groups */
		bool interrupts;
		bool on_host; /* the host stands in for its next command */
		bool scattered; /* over more than one queue */
		struct kfdrt_queue *queue;
	} group;
	struct kfdrt_queue
		*previous_queue; /* that took all of the last group */
	struct kfdrt_queue *claimed;
	_Atomic uint64_t published; /* the ticks that have left the backlog */
	_Atomic uint64_t blocking; /* the last of them that may take any time */
	_Atomic uint64_t announced[2]; /* ticks at which an interrupt comes */
	/* Threads that are touching its work's memory, outside the lock. */
	_Atomic uint32_t touching;
	_Atomic uint32_t pulse, nappers; /* a futex for progress on the host */
	struct kfdrt_job job;
	uint64_t stalled_since; /* 0 until the next command has had to wait */

	/* Under the scheduler's lock. */
	struct kfdrt_parking {
		TAILQ_ENTRY(kfdrt_stream) link; /* in whichever list it waits */
		uint64_t tick, due;
		const struct kfdrt_command *gate; /* whose word is polled */
		/* At the head of a pool's line: that, and those behind it. */
		struct kfdrt_pool *line;
		struct kfdrt_stream_list behind;
		LIST_ENTRY(kfdrt_stream) among_heads;
		/* Those that wait for its ticks, the earliest first. */
		struct kfdrt_stream_list waiters;
		_Atomic uint64_t first_awaited;
		bool watched;
		LIST_ENTRY(kfdrt_stream) among_watched;
	} parking;

	/* Under the lock of captures. The stream that a capture was begun on is
	 * its origin, and holds its graph and members. */
	struct {
		struct kfdrt_stream *_Atomic origin;
		size_t node;
		LIST_ENTRY(kfdrt_stream) link;
		struct kfdrt_graph *graph;
		uint64_t id;
		LIST_HEAD(, kfdrt_stream) members;
	} capture;

	/* The latest points that it has waited for, while there are pools. */
	struct kfdrt_point awaited[KFDRT_AWAITED_POINTS];
	unsigned int awaited_count;

	/* Under the lock of times. */
	struct kfdrt_timestamps pending_times, finished_times;
	bool collecting;

	/* These change under both the lock of streams and its own. */
	enum kfdrt_stream_state state;
	bool active;
	TAILQ_ENTRY(kfdrt_stream) among_active, among_unused;
	uint32_t number;
	struct kfdrt_stream *next;

	struct kfdrt_late_error *late, **late_end;
	int unexplained_error; /* a late one, for which memory was lacking */
	_Atomic bool has_late;
	/* It has failed for good, though no GPU need have. */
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

/* Under the lock: whether the CPU may act as soon as the tail is reached. */
static inline bool kfdrt_stream_is_settled(const struct kfdrt_stream *stream)
{
	return !stream->busy && stream->held_from == NOT_HELD;
}

static inline bool
kfdrt_stream_has_agent_fences(const struct kfdrt_stream *stream)
{
	return stream->flags & KFDRT_STREAM_AGENT_FENCES;
}

/* The pool from which a command of @stream gets its queue, unless it is a mark.
 */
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

/* The first of all streams, spare ones too. The list needs no lock. */
struct kfdrt_stream *kfdrt_streams(void);

/* Create or reuse a stream. The caller has checked @flags and @queue_class. */
int kfdrt_stream_new(struct kfdrt_device *device, uint32_t flags,
		     const struct kfdrt_queue_class *queue_class,
		     struct kfdrt_stream **created);

/* Have a new side stream use the very queues of @owner, on the same device. */
void kfdrt_side_stream_share(struct kfdrt_stream *side,
			     struct kfdrt_stream *owner);

/* kfdrt_stream_destroy(), for a stream that is not held or capturing, and whose
 * last tick is not open. */
void kfdrt_stream_drain(struct kfdrt_stream *stream);

/* Put @stream among the active ones, which are all that may have work pending.
 */
void kfdrt_stream_activate(struct kfdrt_stream *stream);

/* If @stream is idle, take back its memory. A few keep a little, to start fast.
 */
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

/* Under its lock: an ordered stream has just taken work. */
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

/* 0, or why work that depends on @stream and on @gpus will never finish. Hold
 * no lock. */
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

/* The rest take this thread's last cause, or set it. Hold no lock. */

/* Fail @stream for good, unless it has failed already. */
void kfdrt_stream_kill(struct kfdrt_stream *stream, int error);

/* Keep the error of the step that ends at @tick, for a wait to report. */
void kfdrt_late_error_keep(struct kfdrt_stream *stream, int error,
			   uint64_t tick);

/* Return the first kept error up to @tick, and forget all that far. */
int kfdrt_late_error_take(struct kfdrt_stream *stream, uint64_t tick);

/* How many streams have one, plus 1 once shaders may leave reports. */
extern _Atomic size_t kfdrt_late_streams;

/* These name the queues and packets in the cause. */
int kfdrt_stream_timed_out(struct kfdrt_stream *stream, uint64_t timeout_ns);
int kfdrt_stream_trip_watchdog(struct kfdrt_stream *stream);

/* ---- dump.c ---- */

/* If the option "dump" names a file, dump with this thread's last cause as the
 * reason, and add to the cause where the dump is. */
void kfdrt_dump_on_failure(void);

/* ---- times.c ---- */

/* A timed step has been published, or has run. */
void kfdrt_times_add(struct kfdrt_stream *stream,
		     struct kfdrt_timestamp *timestamp);

/* Pass on the steps that have finished. Hold no lock. */
void kfdrt_times_collect(struct kfdrt_stream *stream);

/* Likewise, and then drop those that have not been read. */
void kfdrt_times_finish(struct kfdrt_stream *stream);

#endif
