#include "api/stream/wait.h"

#include "api/stream/call.h"
#include "api/stream/failure.h"
#include "api/stream/publish.h"
#include "base/clock.h"
#include "kfd/events.h"

#include <linux/futex.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* About what a sleep and its wake-up cost. */
#define SPIN_NS (100 * MICROSECOND)
#define SPINS_PER_CLOCK_READ 32
#define SHORTEST_NAP (20 * MICROSECOND)
#define LONGEST_NAP (10 * MILLISECOND)
#define LONGEST_SLEEP (100 * MILLISECOND)
#define FAULT_LOOK_NS MILLISECOND

struct waiter {
	struct kfdrt_stream *stream;
	uint64_t tick;
	uint64_t age;
	uint64_t completed, progress_at; /* for the watchdog */
};

/* Faults show only in an ioctl. All who do not sleep in one share a look. */
static void look_for_faults(uint64_t now)
{
	static _Atomic uint64_t next_look;
	uint64_t due = next_look;
	uint64_t age;

	if (now < due || !atomic_compare_exchange_strong(&next_look, &due,
							 now + FAULT_LOOK_NS))
		return;
	age = kfdrt_event_age();
	kfdrt_event_sleep(&age, 0);
}

/* Sleep unless the stream's pulse has moved on from @pulse. */
static void nap(struct kfdrt_stream *stream, uint32_t pulse, uint64_t waited,
		uint64_t left)
{
	uint64_t ns = min_u64(max_u64(waited / 16, SHORTEST_NAP), LONGEST_NAP);
	struct timespec length = { .tv_nsec = (long)min_u64(ns, left) };

	stream->nappers++;
	syscall(SYS_futex, &stream->pulse, FUTEX_WAIT_PRIVATE, pulse, &length,
		NULL, 0);
	stream->nappers--;
}

void kfdrt_wake_nappers(struct kfdrt_stream *stream)
{
	stream->pulse++;
	if (stream->nappers)
		syscall(SYS_futex, &stream->pulse, FUTEX_WAKE_PRIVATE, INT_MAX,
			NULL, NULL, 0);
}

static int check_alive(struct kfdrt_stream *stream)
{
	if (kfdrt_runtime.closing)
		return kfdrt_fail(-ESHUTDOWN, "the last GPU has been closed");
	return kfdrt_stream_failure(stream, 0);
}

int kfdrt_pause(struct kfdrt_stream *stream, uint64_t since)
{
	uint64_t now = kfdrt_now();

	nap(stream, stream->pulse, now - since, KFDRT_FOREVER);
	look_for_faults(now);
	return check_alive(stream);
}

static bool is_announced(const struct waiter *waiter)
{
	return waiter->stream->announced[0] == waiter->tick ||
	       waiter->stream->announced[1] == waiter->tick;
}

static bool get_interrupt(const struct waiter *waiter)
{
	struct kfdrt_stream *stream = waiter->stream;

	if (!kfdrt_stream_uses_interrupts(stream))
		return false;
	/* Not blocking on the lock keeps the timeout honest. */
	if (!is_announced(waiter) && stream->published == waiter->tick &&
	    !pthread_mutex_trylock(&stream->lock)) {
		if (!is_announced(waiter))
			kfdrt_publish_interrupt(stream, waiter->tick);
		pthread_mutex_unlock(&stream->lock);
	}
	return is_announced(waiter);
}

/* Return: false if KFD would not sleep. */
static bool sleep_on_event(struct waiter *waiter, uint64_t waited,
			   uint64_t left)
{
	uint64_t ns = min_u64(max_u64(waited / 4, MILLISECOND), LONGEST_SLEEP);
	int woken;

	if (!waiter->age)
		waiter->age = kfdrt_event_age();
	if (kfdrt_timeline_reached(&waiter->stream->timeline, waiter->tick) ||
	    kfdrt_faulted_gpus() & waiter->stream->timeline.gpus)
		return true;
	woken = kfdrt_event_sleep(&waiter->age,
				  min_u64(ns, left) / MILLISECOND);
	if (woken > 0)
		kfdrt_runtime.interrupts++;
	return woken >= 0;
}

static void spin(const struct waiter *waiter)
{
	for (int i = 0; i < SPINS_PER_CLOCK_READ; i++) {
		if (kfdrt_timeline_reached(&waiter->stream->timeline,
					   waiter->tick))
			return;
		kfdrt_spin_pause();
	}
}

static int check_watchdog(struct waiter *waiter, uint64_t now)
{
	uint64_t limit = kfdrt_option(OPTION_WATCHDOG_MS) * MILLISECOND;
	uint64_t completed;

	if (!limit)
		return 0;
	completed = kfdrt_timeline_completed(&waiter->stream->timeline);
	if (completed != waiter->completed) {
		waiter->completed = completed;
		waiter->progress_at = now;
	}
	if (now - waiter->progress_at < limit)
		return 0;
	return kfdrt_stream_trip_watchdog(waiter->stream);
}

int kfdrt_await(struct kfdrt_point point, uint64_t timeout_ns)
{
	if (kfdrt_point_reached(point))
		return 0;

	struct kfdrt_stream *stream = kfdrt_stream_of(point.timeline);
	uint64_t mode = kfdrt_stream_wait_mode(stream);
	uint64_t start = kfdrt_now();
	struct waiter waiter = { stream, point.tick, .progress_at = start };

	for (uint64_t now = start;; now = kfdrt_now()) {
		uint64_t waited = now - start;
		uint32_t pulse = stream->pulse;
		int error;

		/* A short wait makes no system call. */
		if (waited >= min_u64(FAULT_LOOK_NS, timeout_ns))
			look_for_faults(now);
		if (kfdrt_point_reached(point))
			return 0;
		error = check_alive(stream);
		if (!error)
			error = check_watchdog(&waiter, now);
		if (error)
			return error;
		if (waited >= timeout_ns)
			return kfdrt_stream_timed_out(stream, timeout_ns);

		uint64_t left = timeout_ns - waited;

		if (mode == WAIT_SPIN ||
		    (mode == WAIT_AUTO && waited < SPIN_NS))
			spin(&waiter);
		else if (left < MILLISECOND || !get_interrupt(&waiter) ||
			 !sleep_on_event(&waiter, waited, left))
			nap(stream, pulse, waited, left);
	}
}

int kfdrt_wait(struct kfdrt_point point, uint64_t timeout_ns)
{
	struct kfdrt_stream *stream;
	int error;

	if (kfdrt_point_reached(point))
		return 0;
	stream = kfdrt_stream_of(point.timeline);
	if (timeout_ns && kfdrt_in_host_function() == stream)
		return kfdrt_fail(
			-EDEADLK,
			"a host function cannot wait for its own stream");
	error = kfdrt_backlog_release(stream);
	if (!error)
		error = kfdrt_await(point, timeout_ns);
	if (error && error != -ETIMEDOUT && kfdrt_stream_has_failed(stream, 0))
		kfdrt_backlog_quiesce(stream);
	return error;
}

int kfdrt_wait_and_report(struct kfdrt_point point, uint64_t timeout_ns)
{
	int error = kfdrt_wait(point, timeout_ns);
	struct kfdrt_stream *stream;

	if (error || !point.timeline)
		return error;
	stream = kfdrt_stream_of(point.timeline);
	/* SDMA can complete a copy that faulted, before KFD stops it. */
	if (unlikely(kfdrt_faulted_gpus() & stream->timeline.gpus))
		return kfdrt_stream_failure(stream, 0);
	if (likely(!stream->late.error && !kfdrt_times_wanted(stream->flags)))
		return 0;
	pthread_mutex_lock(&stream->lock);
	kfdrt_times_collect(stream);
	if (stream->late.error && stream->late.tick <= point.tick) {
		kfdrt_set_error("%s", stream->late.cause);
		error = atomic_exchange(&stream->late.error, 0);
	}
	pthread_mutex_unlock(&stream->lock);
	return error;
}

int kfdrt_stream_wait(kfdrt_stream *stream, uint64_t timeout_ns)
{
	int error = kfdrt_check_handle(stream, "stream");
	struct kfdrt_point end;

	if (!error)
		error = kfdrt_stream_end(stream, &end);
	if (!error)
		error = kfdrt_wait_and_report(end, timeout_ns);
	return error;
}

int kfdrt_device_wait(kfdrt_device *device, uint64_t timeout_ns)
{
	int error = kfdrt_check_handle(device, "device");
	uint64_t start = kfdrt_now();
	char cause[KFDRT_ERROR_MAX];

	if (error)
		return error;
	/* One stream may be waiting for what a later one holds back. */
	for (struct kfdrt_stream *s = kfdrt_streams(); s; s = s->next)
		if (s->device == device)
			kfdrt_backlog_release(s);
	/* One stream's failure is no reason not to wait for the others. */
	for (struct kfdrt_stream *s = kfdrt_streams(); s; s = s->next) {
		uint64_t waited = min_u64(kfdrt_now() - start, timeout_ns);
		int result = s->device == device
				     ? kfdrt_stream_wait(s, timeout_ns - waited)
				     : 0;

		if (result && (!error || error == -ETIMEDOUT)) {
			error = result;
			snprintf(cause, sizeof(cause), "%s",
				 kfdrt_error_text());
		}
	}
	if (error)
		kfdrt_set_error("%s", cause);
	return error;
}
