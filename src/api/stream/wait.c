#include "api/stream/wait.h"

#include "api/stream/backlog.h"
#include "api/stream/interrupt.h"
#include "api/stream/run.h"

#define SHORTEST_NAP (20 * MICROSECOND)
#define LONGEST_NAP (10 * MILLISECOND)
#define LONGEST_SLEEP (100 * MILLISECOND)

struct waiter {
	struct kfdrt_stream *stream;
	struct kfdrt_point point;
	uint64_t age;
	bool interrupted; /* An interrupt is known to be coming. */
	uint64_t progress, progress_at; /* for the watchdog */
};

void kfdrt_look_for_faults(uint64_t now)
{
	static _Atomic uint64_t next_look;
	uint64_t due = next_look;
	uint64_t age;

	if (now < due || !atomic_compare_exchange_strong(
				 &next_look, &due, now + KFDRT_FAULT_LOOK_NS))
		return;
	age = kfdrt_event_age();
	kfdrt_event_sleep(&age, 0);
}

void kfdrt_wake_nappers(struct kfdrt_stream *stream)
{
	stream->pulse++;
	if (stream->nappers)
		kfdrt_futex_wake(&stream->pulse, INT_MAX);
}

uint64_t kfdrt_spin_length(const struct kfdrt_stream *stream)
{
	uint64_t mode = kfdrt_stream_wait_mode(stream);

	return mode == WAIT_SPIN   ? UINT64_MAX
	       : mode == WAIT_AUTO ? KFDRT_SPIN_NS
				   : 0;
}

uint64_t kfdrt_nap_length(uint64_t waited)
{
	return min_u64(max_u64(waited / 16, SHORTEST_NAP), LONGEST_NAP);
}

bool kfdrt_sleep_on_event(uint64_t *age, uint64_t waited, uint64_t left)
{
	uint64_t ns = min_u64(max_u64(waited / 4, MILLISECOND), LONGEST_SLEEP);
	int woken = kfdrt_event_sleep(age, min_u64(ns, left) / MILLISECOND);

	if (woken > 0)
		kfdrt_host_counts.interrupts++;
	return woken >= 0;
}

/* Return: false if no interrupt is coming, or KFD would not sleep. */
static bool sleep_until_interrupt(struct waiter *waiter, uint64_t waited,
				  uint64_t left)
{
	if (left < MILLISECOND ||
	    !(waiter->interrupted = waiter->interrupted ||
				    kfdrt_interrupt_request(waiter->point)))
		return false;
	if (!waiter->age)
		waiter->age = kfdrt_event_age();
	return kfdrt_point_reached(waiter->point) || kfdrt_is_shut() ||
	       kfdrt_stream_has_failed(waiter->stream, 0) ||
	       kfdrt_sleep_on_event(&waiter->age, waited, left);
}

static void spin(struct kfdrt_point point)
{
	for (int i = 0; i < KFDRT_SPINS_PER_LOOK && !kfdrt_point_reached(point);
	     i++)
		kfdrt_spin_pause();
}

/* A number that changes as the stream's work goes on. Within a run only the
 * queue's read pointer shows that. */
static uint64_t read_progress(struct kfdrt_stream *stream)
{
	uint64_t progress = kfdrt_timeline_completed(&stream->timeline);

	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (stream->previous_queue && progress < stream->published)
		progress += kfdrt_queue_read(stream->previous_queue);
	kfdrt_unlock(&stream->lock);
	return progress;
}

static int check_watchdog(struct waiter *waiter, uint64_t now)
{
	uint64_t limit = kfdrt_option(OPTION_WATCHDOG_MS) * MILLISECOND;
	uint64_t progress;

	if (!limit)
		return 0;
	progress = read_progress(waiter->stream);
	if (progress != waiter->progress) {
		waiter->progress = progress;
		waiter->progress_at = now;
	}
	if (now - waiter->progress_at < limit)
		return 0;
	return kfdrt_stream_trip_watchdog(waiter->stream);
}

/* Return: an error if there is no point in going on. */
static int check_prospects(struct waiter *waiter, uint64_t now)
{
	struct kfdrt_stream *stream = waiter->stream;
	int error = kfdrt_is_shut() ? kfdrt_fail_shut()
				    : kfdrt_stream_failure(stream, 0);

	if (!error && stream->owner)
		error = kfdrt_stream_failure(kfdrt_stream_root(stream), 0);
	if (!error && stream->published < waiter->point.tick)
		error = kfdrt_workers_ensure(false);
	return error ? error : check_watchdog(waiter, now);
}

int kfdrt_await(struct kfdrt_point point, uint64_t timeout_ns)
{
	if (kfdrt_point_reached(point))
		return 0;

	struct kfdrt_stream *stream = kfdrt_stream_of(point.timeline);
	uint64_t start = kfdrt_now();
	struct waiter waiter = { stream, point, .progress_at = start };

	kfdrt_assert_unlocked();
	for (uint64_t now = start;; now = kfdrt_now()) {
		uint64_t waited = now - start;
		uint32_t pulse = stream->pulse;
		int error;

		/* A short wait makes no system call. */
		if (waited >= min_u64(KFDRT_FAULT_LOOK_NS, timeout_ns))
			kfdrt_look_for_faults(now);
		if (kfdrt_point_reached(point))
			return 0;
		error = check_prospects(&waiter, now);
		if (error)
			return error;
		if (waited >= timeout_ns)
			return kfdrt_stream_timed_out(stream, timeout_ns);

		uint64_t left = timeout_ns - waited;
		uint64_t spin_ns = kfdrt_spin_length(stream);

		/* KFD cannot sleep for less than a millisecond. */
		if (waited < spin_ns || (spin_ns && left < MILLISECOND)) {
			spin(point);
		} else if (!sleep_until_interrupt(&waiter, waited, left)) {
			stream->nappers++;
			kfdrt_futex_wait(
				&stream->pulse, pulse,
				min_u64(kfdrt_nap_length(waited), left));
			stream->nappers--;
		}
	}
}

bool kfdrt_demand(struct kfdrt_point point)
{
	bool closed = kfdrt_run_end(point);

	kfdrt_backlog_release(kfdrt_stream_of(point.timeline));
	return closed;
}

/* Give the barrier that has just closed @point a moment to run. */
static void spin_for_barrier(struct kfdrt_point point)
{
	for (uint64_t end = kfdrt_now() + KFDRT_SPIN_NS;
	     !kfdrt_point_reached(point) && kfdrt_now() < end;)
		spin(point);
}

void kfdrt_streams_end_runs(void)
{
	for (struct kfdrt_stream *s = kfdrt_streams(); s; s = s->next) {
		struct kfdrt_point tail = kfdrt_stream_tail(s);

		if (s->run.open && kfdrt_run_end(tail))
			spin_for_barrier(tail);
	}
}

void kfdrt_demand_within(struct kfdrt_point point, uint64_t timeout_ns)
{
	if (kfdrt_demand(point) && timeout_ns < KFDRT_SPIN_NS &&
	    !kfdrt_stream_has_agent_fences(kfdrt_stream_of(point.timeline)))
		spin_for_barrier(point);
}

int kfdrt_wait_demanded(struct kfdrt_point point, uint64_t timeout_ns)
{
	struct kfdrt_stream *stream;
	int error;

	if (kfdrt_point_reached(point))
		return 0;
	stream = kfdrt_stream_of(point.timeline);
	if (timeout_ns && kfdrt_in_host_function() == kfdrt_stream_root(stream))
		return kfdrt_fail(
			-EDEADLK,
			"a host function cannot wait for its own stream");
	error = kfdrt_await(point, timeout_ns);
	if (error && error != -ETIMEDOUT && kfdrt_stream_must_stop(stream))
		kfdrt_backlog_quiesce(stream);
	return error;
}

int kfdrt_wait(struct kfdrt_point point, uint64_t timeout_ns)
{
	if (kfdrt_point_reached(point))
		return 0;
	kfdrt_demand(point);
	return kfdrt_wait_demanded(point, timeout_ns);
}
