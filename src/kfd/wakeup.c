#include "kfd/wakeup.h"

#include "base/clock.h"
#include "kfd/events.h"
#include "kfd/ioctl.h"

int kfdrt_wakeup_create(struct kfdrt_wakeup *wakeup)
{
	struct kfd_create_event args = { .event_type = KFD_EVENT_SIGNAL,
					 .auto_reset = 1 };
	int error = kfdrt_ioctl(KFD_CREATE_EVENT, &args);

	if (error)
		return kfdrt_ioctl_fail(error, KFD_CREATE_EVENT,
					"of the hostcall event");
	/* A signal event's id is the index of its slot in the event page. */
	wakeup->id = args.event_id;
	wakeup->mailbox =
		kfdrt_event_mailbox() +
		((uint64_t)args.event_id - kfdrt_event_id()) * sizeof(uint64_t);
	return 0;
}

void kfdrt_wakeup_destroy(const struct kfdrt_wakeup *wakeup)
{
	struct kfd_set_event args = { .event_id = wakeup->id };

	if (wakeup->mailbox)
		kfdrt_ioctl_release(KFD_DESTROY_EVENT, &args);
}

void kfdrt_wakeup_sleep(const struct kfdrt_wakeup *wakeup, uint32_t timeout_ms)
{
	struct kfd_event event;
	struct kfd_wait_events args = { .events_ptr = (uintptr_t)&event,
					.num_events = 1,
					.timeout = timeout_ms };

	memset(&event, 0, sizeof(event));
	event.event_id = wakeup->id;
	/* If KFD will not sleep, the caller polls, but must not spin. */
	if (kfdrt_ioctl(KFD_WAIT_EVENTS, &args))
		kfdrt_nap(10 * MILLISECOND);
}

void kfdrt_wakeup_set(const struct kfdrt_wakeup *wakeup)
{
	struct kfd_set_event args = { .event_id = wakeup->id };

	kfdrt_ioctl_release(KFD_SET_EVENT, &args);
}
