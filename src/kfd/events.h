/*
 * Sleeping until the GPU interrupts, and learning of faults. Thread-safe.
 *
 * One signal event serves the whole process. KFD counts the event's interrupts
 * as its "age", and each sleeper passes the last age that it saw, so that it
 * misses none.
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

/* The age at which to start sleeping. No interrupt after this call is
 * missed. */
uint64_t kfdrt_event_age(void);

/*
 * Sleep until there is an interrupt newer than *@age, a new fault, or the
 * timeout, and update *@age. A timeout of 0 only polls. Faults are recorded for
 * kfdrt_gpu_fault().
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

/* Bit i is set if GPU i has faulted. */
static inline uint64_t kfdrt_faulted_gpus(void)
{
	return atomic_load_explicit(&kfdrt_faulted, memory_order_acquire);
}

/* The faulted GPUs that run none of our queues any more. An error in one queue
 * does not stop the GPU's other queues. */
uint64_t kfdrt_stopped_gpus(void);

/* The first fault of a faulted GPU. A VM fault or a reset is remembered even
 * after the last close. */
const struct kfdrt_fault *kfdrt_gpu_fault(int index);

/* The rest is for this folder. */

/* Create the event page and the events, which last as long as the process. */
int kfdrt_events_start(struct kfdrt_gpu *gpu);

/* At the last close, forget the queues' errors, since those queues are gone. */
void kfdrt_events_close(void);

/* Start or stop checking an AQL queue for errors whenever a sleep ends. */
void kfdrt_events_watch(struct kfdrt_queue_error *error);
void kfdrt_events_unwatch(struct kfdrt_queue_error *error);

#endif
