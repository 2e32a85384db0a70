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

/* About what a sleep and its wake-up cost. */
#define KFDRT_SPIN_NS (100 * MICROSECOND)
#define KFDRT_SPINS_PER_LOOK 32
#define KFDRT_FAULT_LOOK_NS MILLISECOND

/* Only wait. -ESHUTDOWN: the library is closing. */
int kfdrt_await(struct kfdrt_point point, uint64_t timeout_ns);

/* See to it that @point will be reached: end its run, and its stream's hold.
 * Return: whether that took a packet. */
bool kfdrt_demand(struct kfdrt_point point);

/* Likewise before a wait. Work that has long been done should not make a short
 * wait time out, so this gives the packet a moment to run. A stream with agent
 * fences does without that, as HIP's do. */
void kfdrt_demand_within(struct kfdrt_point point, uint64_t timeout_ns);

/* Wait, on a user's behalf, for a point that has been demanded. -EDEADLK: the
 * caller is a host function of that stream. */
int kfdrt_wait_demanded(struct kfdrt_point point, uint64_t timeout_ns);

/* Demand @point, and then wait for it in that way. */
int kfdrt_wait(struct kfdrt_point point, uint64_t timeout_ns);

/* As kfdrt_wait(), and report what failed up to the point after its call. */
int kfdrt_wait_and_report(struct kfdrt_point point, uint64_t timeout_ns);

/* The host has published or completed some of the stream's work. */
void kfdrt_wake_nappers(struct kfdrt_stream *stream);

/* The rest are the parts of a wait, which the scheduler shares. */

/* How long a wait for @stream spins. */
uint64_t kfdrt_spin_length(const struct kfdrt_stream *stream);
uint64_t kfdrt_nap_length(uint64_t waited);

/* Sleep for at most @left. Return: false if KFD would not sleep. */
bool kfdrt_sleep_on_event(uint64_t *age, uint64_t waited, uint64_t left);

/* Faults show only in an ioctl. All who do not sleep in one share a look. */
void kfdrt_look_for_faults(uint64_t now);

#endif
