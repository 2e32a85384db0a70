#include "kfd/events.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/lock.h"
#include "base/util.h"
#include "kfd/bo.h"
#include "kfd/inventory.h"
#include "kfd/ioctl.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#define FIRST_AGE 1
#define MEMORY_EVENT_GRACE_MS 250

enum {
	SIGNAL,
	MEMORY,
	RESET,
	EVENTS
};

static KFDRT_PER_PROCESS pthread_mutex_t lock;
static struct kfdrt_fault faults[KFD_MAX_GPUS];

static KFDRT_PER_PROCESS struct {
	struct kfdrt_bo *page;
	bool page_taken; /* KFD accepts an event page only once. */
	bool created[EVENTS];
	uint32_t ids[EVENTS];
	uint32_t slot;
	_Atomic uint64_t age; /* the newest that any sleeper has seen */

	/* The lock guards writes to these two. */
	/* The GPUs on which KFD will never run our queues again. */
	_Atomic uint64_t stopped;
	LIST_HEAD(, kfdrt_queue_error) queues;
} state;

KFDRT_PER_PROCESS _Atomic uint64_t kfdrt_faulted; /* written under the lock */

/* KFD can take the page and still fail to create the event. It then refuses to
 * free the page with EPERM, whereas any other mapped buffer gets EBUSY. */
static bool page_was_taken(void)
{
	struct kfd_free args = { .handle = state.page->handle };

	return kfdrt_ioctl(KFD_FREE_MEMORY_OF_GPU, &args) == -EPERM;
}

static int create_event(int which, uint32_t type, const char *name)
{
	/* Without auto_reset, an event that has fired ends every later wait. */
	struct kfd_create_event args = { .event_type = type, .auto_reset = 1 };
	bool offer_page = which == SIGNAL && !state.page_taken;
	int error;

	if (state.created[which])
		return 0;
	if (offer_page)
		args.event_page_offset = state.page->handle;
	error = kfdrt_ioctl(KFD_CREATE_EVENT, &args);
	if (offer_page)
		state.page_taken = !error || page_was_taken();
	if (error)
		return kfdrt_ioctl_fail(error, KFD_CREATE_EVENT,
					"of the %s event", name);
	state.created[which] = true;
	state.ids[which] = args.event_id;
	if (which == SIGNAL) {
		state.slot = args.event_slot_index;
		state.age = FIRST_AGE;
	}
	return 0;
}

int kfdrt_events_start(struct kfdrt_gpu *gpu)
{
	int error = 0;

	if (!state.page)
		error = kfdrt_bo_create(gpu, KFD_EVENT_PAGE_BYTES, 0,
					BUFFER_UNCACHED | BUFFER_EVERY_GPU |
						BO_INTERNAL,
					"the event page", &state.page);
	if (!error)
		error = create_event(SIGNAL, KFD_EVENT_SIGNAL, "signal");
	if (!error)
		error = create_event(MEMORY, KFD_EVENT_MEMORY, "VM fault");
	if (!error)
		error = create_event(RESET, KFD_EVENT_HW_EXCEPTION, "reset");
	return error;
}

uint64_t kfdrt_event_mailbox(void)
{
	return (uintptr_t)state.page->buffer.address +
	       state.slot * sizeof(uint64_t);
}

uint32_t kfdrt_event_id(void)
{
	return state.ids[SIGNAL];
}

uint64_t kfdrt_event_age(void)
{
	return state.age;
}

void kfdrt_event_wake(void)
{
	struct kfd_set_event args;

	/* The age is 0 until the event exists, and nobody sleeps before
	 * then. */
	if (!state.age)
		return;
	args = (struct kfd_set_event){ .event_id = state.ids[SIGNAL] };
	kfdrt_ioctl_release(KFD_SET_EVENT, &args);
}

uint64_t kfdrt_stopped_gpus(void)
{
	return state.stopped;
}

const struct kfdrt_fault *kfdrt_gpu_fault(int index)
{
	return &faults[index];
}

__attribute__((format(printf, 4, 5))) static void
record_locked(int gpu, int error, uint64_t address, const char *format, ...)
{
	struct kfdrt_fault *fault = &faults[gpu];
	va_list arguments;

	if (kfdrt_faulted & bit_u64(gpu))
		return;
	fault->error = error;
	fault->address = address;
	va_start(arguments, format);
	vsnprintf(fault->cause, sizeof(fault->cause), format, arguments);
	va_end(arguments);
	kfdrt_faulted |= bit_u64(gpu);
}

static const char *fault_reason(const struct kfd_memory_fault *fault)
{
	/* KFD sets the other flags for an absent page too, so test this
	 * first. */
	if (fault->not_present)
		return "the page is not mapped";
	if (fault->no_execute)
		return "the page is not executable";
	return fault->read_only ? "the page is read-only"
				: "the access was refused";
}

static void record_memory_fault_locked(const struct kfd_memory_fault *fault)
{
	int gpu = kfdrt_gpu_index_of(fault->gpu_id);

	if (gpu < 0)
		return;
	state.stopped |= bit_u64(gpu);
	if (fault->error_type)
		record_locked(
			gpu, -EIO, 0,
			"GPU %d had a hardware memory error (type %u); see the kernel's log",
			gpu, fault->error_type);
	else
		record_locked(gpu, -EFAULT, fault->va,
			      "GPU %d had a VM fault %s %#" PRIx64 ": %s", gpu,
			      fault->imprecise ? "near" : "at", fault->va,
			      fault_reason(fault));
}

/*
 * Linux resets all partitions of a GPU, and all GPUs of a hive, together. The
 * event keeps only the last node's id, and a reset of one queue looks the same,
 * so the whole hive fails: the other choice is a wait that never ends.
 */
static void record_reset_locked(const struct kfd_reset *reset)
{
	int found = kfdrt_gpu_index_of(reset->gpu_id);
	struct kfdrt_node named;

	if (found >= 0)
		named = *kfdrt_gpu_at(found)->node;
	else if (!kfdrt_inventory_find(reset->gpu_id, &named))
		return;
	for_each_gpu(index, kfdrt_acquired_gpus()) {
		const struct kfdrt_node *ours = kfdrt_gpu_at(index)->node;
		bool same = kfdrt_nodes_same_gpu(ours, &named);

		if (!same && !kfdrt_nodes_same_hive(ours, &named))
			continue;
		state.stopped |= bit_u64(index);
		record_locked(
			index, -EIO, 0,
			"%sGPU %d was reset after %s%s; see the kernel's log",
			same ? "" : "a GPU in the hive of ", (int)index,
			reset->reset_cause == KFD_RESET_BY_ECC ? "an ECC error"
							       : "a hang",
			reset->memory_lost ? ", and its memory is lost" : "");
	}
}

static void record_halt_locked(const struct kfdrt_queue_error *error,
			       struct kfdrt_halt halt)
{
	record_locked(error->gpu, -EIO, 0,
		      "GPU %d stopped AQL queue %u: %s (%s %#" PRIx64 ")",
		      error->gpu, error->queue_id, halt.cause,
		      halt.bits ? "error bits" : "queue_inactive_signal",
		      halt.bits ? halt.bits : halt.inactive);
}

/* Return: whether a wave's page fault was skipped, and has yet to be
 * recorded. */
static bool record_queue_errors_locked(bool with_page_faults)
{
	bool passed_over = false;
	struct kfdrt_queue_error *error;

	LIST_FOREACH(error, &state.queues, link) {
		struct kfdrt_halt halt = kfdrt_queue_error_answer(error);

		if (!halt.cause || kfdrt_faulted & bit_u64(error->gpu))
			continue;
		if (kfdrt_halt_is_page_fault(halt) && !with_page_faults)
			passed_over = true;
		else
			record_halt_locked(error, halt);
	}
	return passed_over;
}

/*
 * A wave's page fault is reported twice, in either order: by the trap handler,
 * and by the memory event, which alone has the address. This drops the lock.
 */
static void await_memory_event_locked(void)
{
	struct kfd_event event;
	struct kfd_wait_events args = { .events_ptr = (uintptr_t)&event,
					.num_events = 1,
					.timeout = MEMORY_EVENT_GRACE_MS };

	memset(&event, 0, sizeof(event));
	event.event_id = state.ids[MEMORY];
	kfdrt_unlock(&lock);
	kfdrt_ioctl(KFD_WAIT_EVENTS, &args);
	kfdrt_lock(&lock, LOCK_FAULTS);
	if (event.memory.gpu_id)
		record_memory_fault_locked(&event.memory);
}

static void record_faults(const struct kfd_event events[EVENTS])
{
	kfdrt_lock(&lock, LOCK_FAULTS);
	uint64_t before = kfdrt_faulted;

	if (events[MEMORY].memory.gpu_id)
		record_memory_fault_locked(&events[MEMORY].memory);
	if (events[RESET].reset.gpu_id)
		record_reset_locked(&events[RESET].reset);
	if (record_queue_errors_locked(false)) {
		await_memory_event_locked();
		record_queue_errors_locked(true);
	}
	bool news = kfdrt_faulted != before;

	kfdrt_unlock(&lock);
	/*
	 * This thread has consumed the fault's event, so a thread that is about
	 * to sleep would miss it. Setting the signal event wakes that thread.
	 */
	if (news)
		kfdrt_event_wake();
}

int kfdrt_event_sleep(uint64_t *age, uint32_t timeout_ms)
{
	struct kfd_event events[EVENTS];
	struct kfd_wait_events args = {
		.events_ptr = (uintptr_t)events,
		.num_events = EVENTS,
		.timeout = timeout_ms,
	};
	uint64_t before = max_u64(*age, FIRST_AGE);
	uint64_t newest = state.age;
	int error;

	/* KFD fills in only the events that fired. */
	memset(events, 0, sizeof(events));
	for (int i = 0; i < EVENTS; i++)
		events[i].event_id = state.ids[i];
	events[SIGNAL].last_event_age = before;

	error = kfdrt_ioctl(KFD_WAIT_EVENTS, &args);
	record_faults(events);
	if (error && error != -EINTR)
		return kfdrt_ioctl_fail(error, KFD_WAIT_EVENTS, "for %u ms",
					timeout_ms);
	*age = events[SIGNAL].last_event_age;
	while (*age > newest &&
	       !atomic_compare_exchange_weak(&state.age, &newest, *age))
		;
	return *age != before;
}

void kfdrt_events_watch(struct kfdrt_queue_error *error)
{
	kfdrt_lock(&lock, LOCK_FAULTS);
	LIST_INSERT_HEAD(&state.queues, error, link);
	kfdrt_unlock(&lock);
}

void kfdrt_events_unwatch(struct kfdrt_queue_error *error)
{
	kfdrt_lock(&lock, LOCK_FAULTS);
	LIST_REMOVE(error, link);
	kfdrt_unlock(&lock);
}

void kfdrt_events_close(void)
{
	kfdrt_lock(&lock, LOCK_FAULTS);
	kfdrt_faulted &= state.stopped;
	kfdrt_unlock(&lock);
}
