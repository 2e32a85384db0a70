/*
 * Waiting on the host. A wait spins briefly and then sleeps until it is woken:
 * by an interrupt, or by the thread that works off the stream's backlog. Every
 * sleep is limited to a fraction of the time waited so far, so a wait that gets
 * no interrupt is only a little late.
 */
#ifndef KFDRT_API_STREAM_WAIT_H
#define KFDRT_API_STREAM_WAIT_H

#include "api/stream/private.h"
#include "base/futex.h"

/* A wait spins for this long, which is about what a sleep and its wake-up
 * cost. */
#define KFDRT_SPIN_NS (100 * MICROSECOND)
#define KFDRT_SPINS_PER_LOOK 32
#define KFDRT_FAULT_LOOK_NS MILLISECOND

/* Wait for @point, and do nothing to make it come. Return: -ESHUTDOWN if the
 * library is closing. */
int kfdrt_await(struct kfdrt_point point, uint64_t timeout_ns);

/*
 * Demand @point, which makes sure that it will be reached: close its tick if
 * that is open, and end a hold on its stream.
 *
 * Return: whether that took a barrier packet.
 */
bool kfdrt_demand(struct kfdrt_point point);

/*
 * Demand @point before a wait of @timeout_ns. Work that finished long ago
 * should not make a short wait time out, so this gives the barrier a moment to
 * run. It does not do so for a stream with agent fences, such as HIP's.
 */
void kfdrt_demand_within(struct kfdrt_point point, uint64_t timeout_ns);

/* Wait, on a user's behalf, for a point that has been demanded. -EDEADLK: the
 * caller is a host function of that stream. */
int kfdrt_wait_demanded(struct kfdrt_point point, uint64_t timeout_ns);

/* Demand @point, and then wait for it in that way. */
int kfdrt_wait(struct kfdrt_point point, uint64_t timeout_ns);

/* Like kfdrt_wait(), and then report the late errors up to @point. */
int kfdrt_wait_and_report(struct kfdrt_point point, uint64_t timeout_ns);

/* Wake the stream's waiters, because the host has published or completed some
 * of its work. */
void kfdrt_wake_nappers(struct kfdrt_stream *stream);

/* The rest are the parts of a wait, which the scheduler shares. */

/* How long a wait for @stream spins. */
uint64_t kfdrt_spin_length(const struct kfdrt_stream *stream);

/* How long to sleep when nothing will wake us, after having @waited so far. */
uint64_t kfdrt_nap_length(uint64_t waited);

/* Sleep for at most @left. Return: false if KFD would not sleep. */
bool kfdrt_sleep_on_event(uint64_t *age, uint64_t waited, uint64_t left);

/* Poll KFD for faults, which show only in an ioctl. All threads together do
 * this at most once in KFDRT_FAULT_LOOK_NS. */
void kfdrt_look_for_faults(uint64_t now);

#endif
