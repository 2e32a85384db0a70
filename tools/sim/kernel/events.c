/* Linux: kfd_events.c. */
#include "kernel/events.h"

#include "kernel/memory.h"
#include "kernel/user.h"
#include "machine/faults.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FIRST_OTHER_ID 0x40000000u
#define EVENT_PAGE_SIZE (KFD_SIGNAL_EVENT_LIMIT * sizeof(uint64_t))
#define SLOTS_BEFORE_MMAP 256
#define UNSIGNALED UINT64_MAX
#define WAIT_FOREVER UINT32_MAX
#define NANOSECONDS_PER_MS 1000000
#define NANOSECONDS 1000000000

/* As many waiters as the largest kmalloc() holds. */
#define MAX_WAITERS (4 * MIB / 56)
#define WAITERS_ON_STACK 16

struct event {
	uint32_t type;
	bool auto_reset;
	bool signaled;
	uint64_t age;
	struct abi_event_data report;
};

struct waiter {
	struct event *event; /* NULL once that is destroyed. */
	bool queued;
	bool activated;
	bool uses_age;
};

struct wait {
	struct wait *next;
	struct waiter *waiters;
	uint32_t count;
	_Atomic uint32_t wakeups;
};

static struct ids *table_of(uint32_t id)
{
	return id < FIRST_OTHER_ID ? &process->signal_events
				   : &process->other_events;
}

static struct event *find(uint32_t id)
{
	return id > INT32_MAX ? NULL
			      : ids_get(table_of(id), id % FIRST_OTHER_ID);
}

static _Atomic uint64_t *slot(uint32_t id)
{
	return (_Atomic uint64_t *)process->event_page->bytes + id;
}

/* Return: whether anything was waiting on it. */
static bool wake_waiters(const struct event *event, bool destroyed)
{
	bool any = false;

	for (struct wait *wait = process->waits; wait; wait = wait->next) {
		for (uint32_t i = 0; i < wait->count; i++) {
			struct waiter *waiter = &wait->waiters[i];

			if (waiter->event != event)
				continue;
			if (destroyed)
				waiter->event = NULL;
			if (!waiter->queued)
				continue;
			any = waiter->activated = true;
			wait->wakeups++;
			syscall(SYS_futex, &wait->wakeups, FUTEX_WAKE_PRIVATE,
				1);
		}
	}
	return any;
}

static void set(struct event *event)
{
	bool awaited = wake_waiters(event, false);

	event->signaled = !event->auto_reset || !awaited;
	event->age++;
}

static void use_page(struct buffer *page, uint64_t slots)
{
	memset(page->bytes, 0xff, EVENT_PAGE_SIZE);
	process->event_page = page;
	process->event_slots = min_u64(slots, FIRST_OTHER_ID);
}

static int take_page(uint64_t handle)
{
	const struct allocation *allocation = allocation_find(handle);

	if (process->event_page)
		return refuse(EINVAL, "the process has an event page already");
	if (!allocation)
		return refuse(EINVAL,
			      "event_page_offset is no buffer's handle");
	if (!allocation->buffer)
		return refuse(EINVAL, "the event page cannot be a userptr");
	if (allocation->size < EVENT_PAGE_SIZE)
		return refuse(EINVAL, "the event page must be 32 KiB");
	use_page(buffer_get(allocation->buffer),
		 allocation->size / sizeof(uint64_t));
	process->event_page_handle = handle;
	return 0;
}

int events_map_page(uint64_t size, struct buffer **page)
{
	if (!process->event_page || size > EVENT_PAGE_SIZE)
		return refuse(EINVAL, "no event page yet, or more than 32 KiB");
	process->event_slots = size / sizeof(uint64_t);
	*page = process->event_page;
	return 0;
}

/* Return: its id, or -errno. */
static int add_signal_event(struct event *event)
{
	int id;

	/* No GPU can reach the page that KFD makes for itself. */
	if (!process->event_page) {
		struct buffer *page;

		if (buffer_create(0, EVENT_PAGE_SIZE, 0, &page))
			return -ENOMEM;
		use_page(page, SLOTS_BEFORE_MMAP);
	}
	id = ids_add(&process->signal_events, event, process->event_slots);
	if (id == -ENOSPC)
		return refuse(ENOSPC,
			      "all %u slots of the event page are taken",
			      process->event_slots);
	if (id > 0)
		*slot(id) = UNSIGNALED;
	return id;
}

int ioctl_create_event(void *data)
{
	struct kfd_ioctl_create_event_args *args = data;
	bool has_slot = args->event_type == KFD_IOC_EVENT_SIGNAL ||
			args->event_type == KFD_IOC_EVENT_DEBUG_EVENT;
	int id = args->event_page_offset ? take_page(args->event_page_offset)
					 : 0;
	struct event *event;

	if (id)
		return id;
	event = malloc(sizeof(*event));
	if (!event)
		return -ENOMEM;
	*event = (struct event){ args->event_type, args->auto_reset, .age = 1 };
	args->event_page_offset = 0;
	id = has_slot ? add_signal_event(event)
		      : ids_add(&process->other_events, event, FIRST_OTHER_ID);
	if (id < 0) {
		free(event);
		return id;
	}
	args->event_id = has_slot ? (uint32_t)id : FIRST_OTHER_ID + id;
	args->event_trigger_data = args->event_id;
	if (has_slot) {
		args->event_page_offset = abi_mmap_offset(ABI_MMAP_EVENTS, 0);
		args->event_slot_index = id;
	}
	stats_add(STAT_LIVE_EVENTS, NO_GPU, 1);
	return 0;
}

int ioctl_destroy_event(void *data)
{
	uint32_t id = ((struct kfd_ioctl_destroy_event_args *)data)->event_id;
	struct event *event = find(id);

	if (!event)
		return refuse(EINVAL, "no event %u", id);
	wake_waiters(event, true);
	ids_remove(table_of(id), id % FIRST_OTHER_ID);
	free(event);
	stats_add(STAT_LIVE_EVENTS, NO_GPU, -1);
	return 0;
}

int events_set(uint32_t id)
{
	struct event *event = find(id);

	if (!event || event->type != KFD_IOC_EVENT_SIGNAL)
		return refuse(EINVAL, "no signal event %u", id);
	set(event);
	return 0;
}

int ioctl_set_event(void *data)
{
	return events_set(((struct kfd_ioctl_set_event_args *)data)->event_id);
}

int ioctl_reset_event(void *data)
{
	uint32_t id = ((struct kfd_ioctl_reset_event_args *)data)->event_id;
	struct event *event = find(id);

	if (!event || event->type != KFD_IOC_EVENT_SIGNAL)
		return refuse(EINVAL, "no signal event %u", id);
	event->signaled = false;
	return 0;
}

static int init_waiter(struct waiter *waiter, uint64_t address)
{
	struct abi_event_data data;
	struct event *event;

	if (user_read(&data, address, sizeof(data)))
		return refuse(EFAULT, "the events cannot be read");
	event = find(data.event_id);
	if (!event)
		return refuse(EINVAL, "no event %u", data.event_id);
	waiter->event = event;
	waiter->uses_age = event->type == KFD_IOC_EVENT_SIGNAL &&
			   data.last_age && kfd_at_least(KFD_MINOR_EVENT_AGE);
	waiter->activated = event->signaled ||
			    (waiter->uses_age && data.last_age != event->age);
	waiter->queued = !waiter->activated;
	event->signaled &= !event->auto_reset;
	return 0;
}

static uint32_t outcome(const struct wait *wait, bool all)
{
	uint32_t activated = 0;

	for (uint32_t i = 0; i < wait->count; i++) {
		if (!wait->waiters[i].event)
			return KFD_IOC_WAIT_RESULT_FAIL;
		if (wait->waiters[i].activated && !all)
			return KFD_IOC_WAIT_RESULT_COMPLETE;
		activated += wait->waiters[i].activated;
	}
	return activated == wait->count ? KFD_IOC_WAIT_RESULT_COMPLETE
					: KFD_IOC_WAIT_RESULT_TIMEOUT;
}

static int report(const struct waiter *waiter, uint64_t address)
{
	const struct event *event = waiter->event;

	if (!event)
		return refuse(EINVAL, "an event was destroyed during the wait");
	if (!waiter->activated)
		return 0;
	if (event->type == KFD_IOC_EVENT_MEMORY)
		return user_write(address, &event->report.memory,
				  sizeof(event->report.memory));
	if (event->type == KFD_IOC_EVENT_HW_EXCEPTION)
		return user_write(address, &event->report.hardware,
				  sizeof(event->report.hardware));
	return waiter->uses_age
		       ? user_write(address, &event->age, sizeof(event->age))
		       : 0;
}

static uint64_t monotonic_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NANOSECONDS + now.tv_nsec;
}

/* Return: 0 if woken, -ETIMEDOUT or -EINTR. A @deadline of 0 is never. */
static int sleep_once(struct wait *wait, uint64_t deadline)
{
	struct timespec until = { (time_t)(deadline / NANOSECONDS),
				  (long)(deadline % NANOSECONDS) };
	struct call_context call = current;
	uint32_t seen = wait->wakeups;
	int error = 0;

	kernel_unlock();
	if (syscall(SYS_futex, &wait->wakeups, FUTEX_WAIT_BITSET_PRIVATE, seen,
		    deadline ? &until : NULL, NULL, FUTEX_BITSET_MATCH_ANY) &&
	    errno != EAGAIN)
		error = -errno;
	kernel_lock();
	current = call;
	return error;
}

static int sleep_on(struct wait *wait, struct kfd_ioctl_wait_events_args *args)
{
	uint64_t deadline = 0;
	struct wait **link = &process->waits;
	int error = 0;

	if (args->timeout != WAIT_FOREVER)
		deadline = monotonic_now() +
			   (uint64_t)args->timeout * NANOSECONDS_PER_MS;
	wait->next = process->waits;
	process->waits = wait;
	stats_add(STAT_EVENT_SLEEPS, NO_GPU, 1);
	gpu_kick();
	while (!error &&
	       outcome(wait, args->wait_for_all) == KFD_IOC_WAIT_RESULT_TIMEOUT)
		error = sleep_once(wait, deadline);
	while (*link != wait)
		link = &(*link)->next;
	*link = wait->next;
	if (error != -EINTR)
		return 0;

	/*
	 * Restore the timeout and the events, so that the caller's retry misses
	 * nothing.
	 */
	if (deadline)
		args->timeout =
			(deadline - min_u64(deadline, monotonic_now())) /
			NANOSECONDS_PER_MS;
	for (uint32_t i = 0; i < wait->count; i++) {
		struct event *event = wait->waiters[i].event;

		if (event && wait->waiters[i].activated && event->auto_reset)
			set(event);
	}
	return error;
}

static int run_wait(struct wait *wait, struct kfd_ioctl_wait_events_args *args)
{
	const size_t stride = sizeof(struct abi_event_data);
	int error = 0;

	for (uint32_t i = 0; i < wait->count && !error; i++)
		error = init_waiter(&wait->waiters[i],
				    args->events_ptr + i * stride);
	if (!error && args->timeout &&
	    outcome(wait, args->wait_for_all) == KFD_IOC_WAIT_RESULT_TIMEOUT)
		error = sleep_on(wait, args);
	if (error)
		return error;
	args->wait_result = outcome(wait, args->wait_for_all);
	if (args->wait_result == KFD_IOC_WAIT_RESULT_FAIL)
		return refuse(EIO, "an event was destroyed during the wait");
	if (args->wait_result == KFD_IOC_WAIT_RESULT_TIMEOUT)
		return 0;
	for (uint32_t i = 0; i < wait->count && !error; i++)
		error = report(&wait->waiters[i],
			       args->events_ptr + i * stride);
	return error;
}

int ioctl_wait_events(void *data)
{
	struct kfd_ioctl_wait_events_args *args = data;
	struct waiter few[WAITERS_ON_STACK];
	struct wait wait = { .waiters = few, .count = args->num_events };
	int error;

	if (wait.count > WAITERS_ON_STACK)
		wait.waiters = wait.count > MAX_WAITERS
				       ? NULL
				       : malloc(wait.count * sizeof(*few));
	error = wait.waiters ? run_wait(&wait, args) : -ENOMEM;
	if (error)
		args->wait_result = KFD_IOC_WAIT_RESULT_FAIL;
	if (wait.waiters != few)
		free(wait.waiters);
	return error;
}

static bool acknowledge(uint32_t id)
{
	struct event *event = id < KFD_SIGNAL_EVENT_LIMIT ? find(id) : NULL;

	if (!event || *slot(id) == UNSIGNALED)
		return false;
	*slot(id) = UNSIGNALED;
	set(event);
	return true;
}

/* If the slot of the interrupt's own id is unchanged, KFD checks every slot. */
void events_on_interrupt(void *owner, uint32_t id, unsigned id_bits)
{
	(void)owner;
	if (id_bits < 32)
		id &= (1u << id_bits) - 1;
	kernel_lock();
	if (!acknowledge(id))
		for (id = 1; id < process->signal_events.capacity; id++)
			acknowledge(id);
	kernel_unlock();
}

static void broadcast(uint32_t type, const struct abi_event_data *data)
{
	for (uint32_t id = 0; id < process->other_events.capacity; id++) {
		struct event *event = ids_get(&process->other_events, id);

		if (event && event->type == type) {
			event->report = *data;
			set(event);
		}
	}
}

/*
 * Linux: event_interrupt_wq_v9(), which never reports NoExecute. NotPresent and
 * ReadOnly are separate bits, and a write to an absent page sets both.
 */
void events_on_vm_fault(void *owner, const struct gpu_vm_fault *fault)
{
	struct device *device = owner;
	struct abi_event_data
		data = { .memory = {
				 .failure.NotPresent = !fault->present,
				 .failure.ReadOnly = fault->access == GPU_WRITE,
				 .va = fault->address & ~(PAGE - 1),
				 .gpu_id = device->id,
			 } };

	kernel_lock();
	/* Nothing undoes this eviction, so later queues never run either. */
	gpu_suspend(device->gpu);
	broadcast(KFD_IOC_EVENT_MEMORY, &data);
	kernel_unlock();
}

void events_signal_reset(struct device *device)
{
	struct abi_event_data
		data = { .hardware = {
				 .reset_type = KFD_HW_EXCEPTION_WHOLE_GPU_RESET,
				 .reset_cause = KFD_HW_EXCEPTION_GPU_HANG,
				 .memory_lost = 1,
				 .gpu_id = device->id,
			 } };

	stats_add(STAT_RESETS, (int)device->index, 1);
	broadcast(KFD_IOC_EVENT_HW_EXCEPTION, &data);
}

void events_on_reset(void *owner)
{
	kernel_lock();
	events_signal_reset(owner);
	kernel_unlock();
}
