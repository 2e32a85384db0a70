/* A KFD event by which waves wake one thread. It is separate from the event
 * that stream waits sleep on, so that neither wakes the other's sleepers. */
#ifndef KFDRT_KFD_WAKEUP_H
#define KFDRT_KFD_WAKEUP_H

#include <stdint.h>

struct kfdrt_wakeup {
	uint64_t mailbox; /* where a wave writes @id before it interrupts */
	uint32_t id;
};

/* Create the event. A GPU has to be open. */
int kfdrt_wakeup_create(struct kfdrt_wakeup *wakeup);

/* One that is all zeros is ignored. */
void kfdrt_wakeup_destroy(const struct kfdrt_wakeup *wakeup);

/* Sleep until the event is set. Return at once if it has been set since the
 * last sleep. */
void kfdrt_wakeup_sleep(const struct kfdrt_wakeup *wakeup, uint32_t timeout_ms);
void kfdrt_wakeup_set(const struct kfdrt_wakeup *wakeup);

#endif
