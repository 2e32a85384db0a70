/*
 * Sleeping until the GPU interrupts, and hearing of faults. One signal event
 * serves the process; each sleeper keeps its own age of it. Thread-safe.
 */
#ifndef KFDRT_KFD_EVENTS_H
#define KFDRT_KFD_EVENTS_H

#include "kfd/gpu.h"
#include "kfd/queue_error.h"

#include <stdatomic.h>

/* Where a packet writes the event's id before it interrupts. Every open GPU has
 * the mailbox mapped. */
uint64_t kfdrt_event_mailbox(void);
uint32_t kfdrt_event_id(void);

/* An age from which to start: no interrupt after this call can be missed. */
uint64_t kfdrt_event_age(void);

/*
 * Sleep until an interrupt newer than *@age, a new fault or the timeout; 0 only
 * looks. Faults that are found go to kfdrt_gpu_fault().
 *
 * Return: 1 after an interrupt, else 0, or an error.
 */
int kfdrt_event_sleep(uint64_t *age, uint32_t timeout_ms);

/* Wake every sleeper, as an interrupt does. A thread that read its age before
 * this call cannot miss it. The thread's last error is left alone. */
void kfdrt_event_wake(void);

struct kfdrt_fault {
	int error; /* -EFAULT: a VM fault. -EIO: a reset or a queue's error. */
	uint64_t address; /* of a VM fault */
	char cause[256];
};

extern __attribute__((visibility("hidden"))) _Atomic uint64_t kfdrt_faulted;

/* Bit i: GPU i has faulted. */
static inline uint64_t kfdrt_faulted_gpus(void)
{
	return atomic_load_explicit(&kfdrt_faulted, memory_order_acquire);
}

/* Those of them that run nothing more. One queue's error leaves the others. */
uint64_t kfdrt_stopped_gpus(void);

/* The first fault of such a GPU. A VM fault or a reset outlasts a close. */
const struct kfdrt_fault *kfdrt_gpu_fault(int index);

/* The rest is for this folder. */

/* Create the event page and the events, which last as long as the process. */
int kfdrt_events_start(struct kfdrt_gpu *gpu);

/* Forget the faults that ended with their queues. */
void kfdrt_events_close(void);

/* Have an AQL queue's errors answered and recorded whenever a sleep ends. */
void kfdrt_events_watch(struct kfdrt_queue_error *error);
void kfdrt_events_unwatch(struct kfdrt_queue_error *error);

#endif
