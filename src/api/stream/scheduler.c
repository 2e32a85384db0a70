#include "api/stream/scheduler.h"

#include "api/stream/backlog.h"
#include "api/stream/interrupt.h"
#include "api/stream/wait.h"
#include "base/clock.h"
#include "base/fork.h"

/* With more streams than this to watch, the scheduler naps and does not request
 * an interrupt from each. */
#define MAX_INTERRUPTS 16

enum activity {
	STOPPED,
	AWAKE,
	NAPPING,
	ASLEEP, /* on KFD's event */
};

/* What a pass finds to wait for. */
struct outlook {
	struct kfdrt_point points[MAX_INTERRUPTS];
	size_t watched;
	/* Something has to be polled, so an interrupt is not enough. */
	bool polling;
	uint64_t spin_ns;
};

static struct {
	pthread_mutex_t lock;
	struct kfdrt_job job;
	enum activity activity;
	/* A futex that counts the changes which the scheduler has to look
	 * at. */
	_Atomic uint32_t pulse;
	uint64_t since; /* when the last such change happened */
	LIST_HEAD(, kfdrt_stream) watched, heads;
	struct kfdrt_stream_list polled;
} scheduler KFDRT_PER_PROCESS;

static bool run(struct kfdrt_job *job);

/* Something changed at the time @since. Unlock, and wake or start the
 * scheduler. */
static void unlock_and_wake(uint64_t since)
{
	enum activity was = scheduler.activity;

	scheduler.activity = AWAKE;
	scheduler.since = max_u64(scheduler.since, since);
	scheduler.pulse++;
	if (was == STOPPED)
		scheduler.job =
			(struct kfdrt_job){ .run = run, .kind = JOB_SCHEDULER };
	kfdrt_unlock(&scheduler.lock);
	if (was == STOPPED)
		kfdrt_workers_queue(&scheduler.job);
	else if (was == NAPPING)
		kfdrt_futex_wake(&scheduler.pulse, 1);
	else if (was == ASLEEP)
		kfdrt_event_wake();
}

static void add_polled(struct kfdrt_stream *stream)
{
	if (TAILQ_EMPTY(&scheduler.polled))
		TAILQ_INIT(&scheduler.polled);
	TAILQ_INSERT_TAIL(&scheduler.polled, stream, parking.link);
}

static bool needs_watching(struct kfdrt_stream *producer)
{
	uint64_t awaited = producer->parking.first_awaited;

	return awaited && (awaited <= producer->published ||
			   kfdrt_stream_has_failed(producer, 0));
}

/* Return: whether the scheduler has to look. */
static bool watch(struct kfdrt_stream *producer)
{
	if (!needs_watching(producer))
		return false;
	if (!producer->parking.watched)
		LIST_INSERT_HEAD(&scheduler.watched, producer,
				 parking.among_watched);
	producer->parking.watched = true;
	return true;
}

static bool add_waiter(struct kfdrt_stream *stream, struct kfdrt_point point)
{
	struct kfdrt_stream *producer = kfdrt_stream_of(point.timeline);
	struct kfdrt_stream_list *waiters = &producer->parking.waiters;
	struct kfdrt_stream *before = TAILQ_LAST(waiters, kfdrt_stream_list);

	/* Waits mostly come in the order of their ticks, or else in reverse. */
	if (before && point.tick < TAILQ_FIRST(waiters)->parking.tick)
		before = NULL;
	while (before && before->parking.tick > point.tick)
		before = TAILQ_PREV(before, kfdrt_stream_list, parking.link);
	stream->parking.tick = point.tick;
	if (before)
		TAILQ_INSERT_AFTER(waiters, before, stream, parking.link);
	else
		TAILQ_INSERT_HEAD(waiters, stream, parking.link);
	producer->parking.first_awaited = TAILQ_FIRST(waiters)->parking.tick;
	return watch(producer);
}

static void make_head(struct kfdrt_stream *stream, struct kfdrt_pool *pool)
{
	stream->parking.line = pool;
	LIST_INSERT_HEAD(&scheduler.heads, stream, parking.among_heads);
	add_polled(stream);
}

static bool join_line(struct kfdrt_stream *stream, struct kfdrt_pool *pool)
{
	struct kfdrt_stream *head;

	LIST_FOREACH(head, &scheduler.heads, parking.among_heads)
		if (head->parking.line == pool)
			break;
	pool->contended = true;
	if (!head)
		make_head(stream, pool);
	else if (head == stream)
		add_polled(stream);
	else
		TAILQ_INSERT_TAIL(&head->parking.behind, stream, parking.link);
	return !head;
}

void kfdrt_scheduler_leave_line(struct kfdrt_stream *stream)
{
	struct kfdrt_parking *parking = &stream->parking;

	kfdrt_lock(&scheduler.lock, LOCK_SCHEDULER);
	struct kfdrt_stream *next = TAILQ_FIRST(&parking->behind);

	LIST_REMOVE(stream, parking.among_heads);
	if (next) {
		TAILQ_REMOVE(&parking->behind, next, parking.link);
		TAILQ_CONCAT(&next->parking.behind, &parking->behind,
			     parking.link);
		make_head(next, parking->line);
	}
	parking->line->contended = next != NULL;
	parking->line = NULL;
	unlock_and_wake(kfdrt_now());
}

/*
 * Direct submission hands out a tick and publishes it within one hold of its
 * stream's lock, and does not notify the scheduler. A stream that has seen the
 * tick in between must let that hold end, or it would wait for a notification
 * that never comes.
 */
static void let_direct_finish(struct kfdrt_point point)
{
	struct kfdrt_stream *producer = kfdrt_stream_of(point.timeline);

	if (point.tick <= producer->published)
		return;
	kfdrt_lock(&producer->lock, LOCK_STREAM);
	kfdrt_unlock(&producer->lock);
}

void kfdrt_scheduler_park(struct kfdrt_stream *stream,
			  const struct kfdrt_stall *stall)
{
	uint64_t since = stream->stalled_since, now = kfdrt_now();
	bool news = true;

	if (stall->kind == STALL_POINT)
		let_direct_finish(stall->point);
	kfdrt_lock(&scheduler.lock, LOCK_SCHEDULER);
	stream->parking.gate = stall->kind == STALL_GATE ? stall->gate : NULL;
	stream->parking.due = stall->kind == STALL_RETRY
				      ? now + kfdrt_nap_length(now - since)
				      : 0;
	if (stall->kind == STALL_POINT)
		news = add_waiter(stream, stall->point);
	else if (stall->kind == STALL_LINE)
		news = join_line(stream, stall->pool);
	else
		add_polled(stream);
	if (news)
		unlock_and_wake(since);
	else
		kfdrt_unlock(&scheduler.lock);
}

void kfdrt_scheduler_watch(struct kfdrt_stream *producer)
{
	kfdrt_lock(&scheduler.lock, LOCK_SCHEDULER);
	if (!producer->parking.watched && watch(producer))
		unlock_and_wake(kfdrt_now());
	else
		kfdrt_unlock(&scheduler.lock);
}

/* Move the waiters whose ticks have come, or never will, to @ready. */
static void look_at_ticks(struct kfdrt_stream_list *ready,
			  struct outlook *outlook)
{
	struct kfdrt_stream *next;

	for (struct kfdrt_stream *producer = LIST_FIRST(&scheduler.watched);
	     producer; producer = next) {
		struct kfdrt_parking *parking = &producer->parking;
		uint64_t done =
			kfdrt_stream_has_failed(producer, 0)
				? UINT64_MAX
				: kfdrt_timeline_completed(&producer->timeline);
		struct kfdrt_stream *waiter;

		next = LIST_NEXT(producer, parking.among_watched);
		while ((waiter = TAILQ_FIRST(&parking->waiters)) &&
		       waiter->parking.tick <= done) {
			TAILQ_REMOVE(&parking->waiters, waiter, parking.link);
			TAILQ_INSERT_TAIL(ready, waiter, parking.link);
		}
		parking->first_awaited = waiter ? waiter->parking.tick : 0;
		if (!needs_watching(producer)) {
			LIST_REMOVE(producer, parking.among_watched);
			parking->watched = false;
			continue;
		}
		outlook->spin_ns =
			max_u64(outlook->spin_ns, kfdrt_spin_length(producer));
		if (outlook->watched++ < MAX_INTERRUPTS)
			outlook->points[outlook->watched - 1] =
				(struct kfdrt_point){ &producer->timeline,
						      parking->first_awaited };
	}
}

static bool is_gate_shut(struct kfdrt_stream *stream)
{
	const struct kfdrt_command *gate = stream->parking.gate;
	struct kfdrt_stream *root = kfdrt_stream_root(stream);
	bool shut;

	root->touching++;
	shut = !kfdrt_stream_must_stop(stream) && gate->run(gate->body, NULL);
	root->touching--;
	return shut;
}

/* Resume those of @polled that may go on, and leave the rest in it. Return:
 * whether a gate has opened. */
static bool poll(struct kfdrt_stream_list *polled, uint64_t now,
		 struct outlook *outlook)
{
	struct kfdrt_stream *next;
	bool opened = false;

	for (struct kfdrt_stream *stream = TAILQ_FIRST(polled); stream;
	     stream = next) {
		next = TAILQ_NEXT(stream, parking.link);
		outlook->polling = true;
		if (!stream->parking.due && kfdrt_spin_length(stream))
			outlook->spin_ns =
				max_u64(outlook->spin_ns, KFDRT_SPIN_NS);
		if (now < stream->parking.due ||
		    (stream->parking.gate && is_gate_shut(stream)))
			continue;
		opened |= stream->parking.gate != NULL;
		TAILQ_REMOVE(polled, stream, parking.link);
		kfdrt_backlog_resume(stream);
	}
	return opened;
}

static bool can_sleep(const struct outlook *outlook)
{
	if (outlook->polling || outlook->watched > MAX_INTERRUPTS)
		return false;
	for (size_t i = 0; i < outlook->watched; i++)
		if (!kfdrt_interrupt_request(outlook->points[i]) ||
		    kfdrt_point_reached(outlook->points[i]))
			return false;
	return true;
}

/* Spin, nap or sleep for a while, unless the pulse has moved on from @pulse. */
static void rest(const struct outlook *outlook, uint32_t pulse, uint64_t waited)
{
	uint64_t age = kfdrt_event_age();
	enum activity activity;

	if (waited < outlook->spin_ns) {
		for (int i = 0;
		     i < KFDRT_SPINS_PER_LOOK && scheduler.pulse == pulse; i++)
			kfdrt_spin_pause();
		return;
	}
	activity = can_sleep(outlook) ? ASLEEP : NAPPING;
	kfdrt_lock(&scheduler.lock, LOCK_SCHEDULER);
	if (scheduler.pulse == pulse)
		scheduler.activity = activity;
	kfdrt_unlock(&scheduler.lock);
	if (scheduler.pulse != pulse)
		return;
	if (activity == NAPPING ||
	    !kfdrt_sleep_on_event(&age, waited, KFDRT_FOREVER))
		kfdrt_futex_wait(&scheduler.pulse, pulse,
				 kfdrt_nap_length(waited));
}

static bool run(struct kfdrt_job *job)
{
	struct kfdrt_stream_list ready, polled;

	(void)job;
	TAILQ_INIT(&ready);
	TAILQ_INIT(&polled);
	for (;;) {
		struct outlook outlook = { 0 };
		uint64_t now = kfdrt_now(), since;
		struct kfdrt_stream *stream;
		bool progress;
		uint32_t pulse;

		kfdrt_lock(&scheduler.lock, LOCK_SCHEDULER);
		look_at_ticks(&ready, &outlook);
		TAILQ_CONCAT(&polled, &scheduler.polled, parking.link);
		progress = !TAILQ_EMPTY(&ready);
		bool stops =
			kfdrt_is_shut() ||
			(!progress && !outlook.watched && TAILQ_EMPTY(&polled));

		scheduler.activity = stops ? STOPPED : AWAKE;
		pulse = scheduler.pulse;
		since = min_u64(scheduler.since, now);
		kfdrt_unlock(&scheduler.lock);
		if (stops)
			return false;

		while ((stream = TAILQ_FIRST(&ready))) {
			TAILQ_REMOVE(&ready, stream, parking.link);
			kfdrt_backlog_resume(stream);
		}
		if (poll(&polled, now, &outlook) || progress) {
			kfdrt_lock(&scheduler.lock, LOCK_SCHEDULER);
			unlock_and_wake(kfdrt_now());
			continue;
		}
		if (now - since >= KFDRT_FAULT_LOOK_NS)
			kfdrt_look_for_faults(now);
		/* The scheduler's own thread cannot run other jobs, so start
		 * one if they lack a thread. */
		kfdrt_workers_ensure(false);
		rest(&outlook, pulse, now - since);
	}
}

void kfdrt_scheduler_alert(void)
{
	kfdrt_lock(&scheduler.lock, LOCK_SCHEDULER);
	if (scheduler.activity == STOPPED)
		kfdrt_unlock(&scheduler.lock);
	else
		unlock_and_wake(0);
}

void kfdrt_scheduler_close(void)
{
	scheduler.activity = STOPPED;
	LIST_INIT(&scheduler.watched);
	LIST_INIT(&scheduler.heads);
	TAILQ_INIT(&scheduler.polled);
}
