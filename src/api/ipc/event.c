/*
 * Events that processes share, through a page of pinned memory. A record takes
 * a slot that is not pending, and has its stream write the slot's next count.
 * A wait is for the count of the latest record, so it never depends on records
 * ending in the order in which they were made.
 */
#include "api/stream/event.h"

#include "api/device/device.h"
#include "api/ipc/channel.h"
#include "api/stream/stream.h"
#include "kfd/gem.h"

#include <stdlib.h>

#define SLOT_BITS 7
#define SLOTS 127

/*
 * If a record's process has gone, the record is completed at the third periodic
 * check. By then every process that waits for it has made a check of its own,
 * and knows that it failed.
 */
#define LOOKS_TO_END 3

struct slot {
	/* The slot is pending while this is above done. It is odd while a
	 * record is being made, and the record's count afterwards. */
	_Atomic uint64_t count;
	_Atomic uint64_t done;
	/* The last count whose process ended before completing it. */
	_Atomic uint64_t failed;
	_Atomic uint64_t process;
};

struct page {
	/* The latest record: its count, and in the low bits its slot. */
	_Atomic uint64_t latest;
	struct slot slots[SLOTS];
};

static_assert(sizeof(struct page) <= KFDRT_PAGE, "it is one page");

struct shared_event {
	struct kfdrt_event_link link;
	struct page *page;
	uint64_t process; /* this one's name */
	_Atomic uint64_t own; /* the latest record through this event */
	/* Whether anything here has waited for another's record, and whether a
	 * stream has. */
	atomic_bool awaited, gates;
	unsigned int looks_gone;
	TAILQ_ENTRY(shared_event) among;
};

TAILQ_HEAD(events, shared_event);

static pthread_mutex_t lock KFDRT_PER_PROCESS;

/* A destroyed event keeps its page until no stream uses that. */
static struct {
	struct kfdrt_object object; /* has the last close call close_all() */
	struct events live, destroyed;
} state KFDRT_PER_PROCESS;

static int fail_abandoned(void)
{
	return kfdrt_fail(
		-ESRCH,
		"the process that recorded a shared event ended before the event was reached");
}

static void look_at(struct shared_event *event)
{
	bool found_gone = false;

	for (struct slot *slot = event->page->slots;
	     event->awaited && slot < event->page->slots + SLOTS; slot++) {
		uint64_t count = slot->count;

		if (count % 2 || slot->done >= count ||
		    !kfdrt_channel_is_gone(slot->process) ||
		    slot->done >= count)
			continue;
		found_gone = true;
		slot->failed = count;
		if (event->looks_gone >= LOOKS_TO_END - 1)
			slot->done = count;
	}
	if (found_gone && !event->looks_gone && event->gates)
		kfdrt_defer_error(fail_abandoned(), "%s", kfdrt_error_text());
	event->looks_gone = found_gone ? event->looks_gone + 1 : 0;
}

static void look(void)
{
	struct shared_event *event;

	kfdrt_lock(&lock, LOCK_IPC);
	TAILQ_FOREACH(event, &state.live, among)
		look_at(event);
	TAILQ_FOREACH(event, &state.destroyed, among)
		look_at(event);
	kfdrt_unlock(&lock);
}

/* Pause in a wait that began at @start. It spins at first. */
static int pause_since(uint64_t start, uint64_t timeout_ns)
{
	uint64_t waited = kfdrt_now() - start;

	if (kfdrt_is_shut())
		return kfdrt_fail_shut();
	if (waited >= timeout_ns)
		return kfdrt_fail(-ETIMEDOUT, "the event has not been reached");
	if (waited > 100 * MICROSECOND)
		kfdrt_nap(min_u64(waited / 16, MILLISECOND));
	return 0;
}

/* Return: a slot's number, with its count before this in *@count, or an
 * error. */
static int take_slot(struct shared_event *event, uint64_t *count)
{
	uint64_t start = kfdrt_now();
	int error;

	do {
		for (int i = 0; i < SLOTS; i++) {
			struct slot *slot = &event->page->slots[i];

			*count = slot->done;
			if (slot->count == *count &&
			    atomic_compare_exchange_strong(&slot->count, count,
							   *count + 1))
				return i;
		}
		event->awaited = true;
	} while (!(error = pause_since(start, KFDRT_FOREVER)));
	return error;
}

static int record(struct kfdrt_event_link *link, kfdrt_stream *stream)
{
	struct shared_event *event = (struct shared_event *)link;
	uint64_t count;
	int index = take_slot(event, &count), error;
	struct slot *slot;

	if (index < 0)
		return index;
	slot = &event->page->slots[index];
	slot->process = event->process;
	error = kfdrt_stream_write_value(stream, (void *)&slot->done,
					 sizeof(slot->done), count + 2);
	slot->count = error ? count : count + 2;
	if (!error)
		event->page->latest = event->own =
			(count + 2) << SLOT_BITS | index;
	return error;
}

static int wait(struct kfdrt_event_link *link, kfdrt_stream *stream,
		uint64_t timeout_ns)
{
	struct shared_event *event = (struct shared_event *)link;
	uint64_t latest = event->page->latest, count = latest >> SLOT_BITS;
	struct slot *slot =
		&event->page->slots[latest % bit_u64(SLOT_BITS) % SLOTS];
	uint64_t start = kfdrt_now();
	int error = 0;

	if (!latest || latest == event->own)
		return 1;
	while (!error && slot->done < count && slot->failed != count) {
		event->awaited = true;
		if (stream) {
			event->gates = true;
			return kfdrt_stream_wait_value(
				stream, (void *)&slot->done, sizeof(slot->done),
				KFDRT_WAIT_AT_LEAST, count, UINT64_MAX);
		}
		error = pause_since(start, timeout_ns);
	}
	return !error && slot->failed == count ? fail_abandoned() : error;
}

/* Free up to two destroyed events that nothing uses. Kernels cannot know their
 * pages. */
static void sweep(void)
{
	struct shared_event *event;

	for (int i = 0; i < 2 && (event = TAILQ_FIRST(&state.destroyed)); i++) {
		struct kfdrt_allocation *page = kfdrt_allocation_of(
			kfdrt_region_find((uintptr_t)event->page));

		TAILQ_REMOVE(&state.destroyed, event, among);
		if (!kfdrt_resource_is_idle(&page->region.resource)) {
			TAILQ_INSERT_TAIL(&state.destroyed, event, among);
			continue;
		}
		kfdrt_resource_revoke(&page->region.resource, true);
		kfdrt_allocation_release(page);
		free(event);
	}
}

static void release(struct kfdrt_event_link *link)
{
	struct shared_event *event = (struct shared_event *)link;

	kfdrt_lock(&lock, LOCK_IPC);
	TAILQ_REMOVE(&state.live, event, among);
	if (kfdrt_is_shut()) {
		free(event);
	} else {
		TAILQ_INSERT_HEAD(&state.destroyed, event, among);
		sweep();
	}
	kfdrt_unlock(&lock);
}

/* The last close frees the pages later. */
static void close_all(struct kfdrt_object *object)
{
	struct shared_event *event;

	kfdrt_lock(&lock, LOCK_IPC);
	while ((event = TAILQ_FIRST(&state.destroyed))) {
		TAILQ_REMOVE(&state.destroyed, event, among);
		free(event);
	}
	object->release = NULL;
	kfdrt_unlock(&lock);
}

/* Make an event for a shared page. A failure frees the page. */
static int wrap(void *page, kfdrt_event **made)
{
	struct shared_event *event = calloc(1, sizeof(*event));
	int error = event ? kfdrt_channel_name(&event->process)
			  : kfdrt_fail_memory();

	if (!error)
		error = kfdrt_event_create(0, made);
	if (error) {
		kfdrt_allocation_destroy(kfdrt_allocation_of(
			kfdrt_region_find((uintptr_t)page)));
		free(event);
		return error;
	}
	event->link = (struct kfdrt_event_link){ record, wait, release };
	event->page = page;
	kfdrt_event_set_link(*made, &event->link);
	kfdrt_lock(&lock, LOCK_IPC);
	if (!state.object.release) {
		TAILQ_INIT(&state.live);
		TAILQ_INIT(&state.destroyed);
		kfdrt_object_add(&state.object, close_all);
	}
	TAILQ_INSERT_HEAD(&state.live, event, among);
	sweep();
	kfdrt_unlock(&lock);
	return 0;
}

int kfdrt_ipc_event_create(kfdrt_device *device, kfdrt_event **event)
{
	KFDRT_KEEP_OPEN;
	void *page;
	int error = event ? kfdrt_check_handle(device, "device")
			  : kfdrt_fail_null("event");

	if (error)
		return error;
	kfdrt_bos_start_sharing();
	error = kfdrt_alloc_page(device->gpu, &page);
	return error ? error : wrap(page, event);
}

int kfdrt_ipc_event_export(kfdrt_event *event, struct kfdrt_ipc_handle *handle)
{
	KFDRT_KEEP_OPEN;
	const struct shared_event *shared;
	int error = kfdrt_check_handle(event, "event");

	if (error)
		return error;
	shared = (const struct shared_event *)kfdrt_event_link(event);
	if (!shared)
		return kfdrt_fail(-EINVAL,
				  "the event was not created for sharing");
	error = kfdrt_channel_offer(shared->page, KFDRT_MEMORY_PINNED, handle);
	return error ? error : kfdrt_channel_listen(look);
}

int kfdrt_ipc_event_open(kfdrt_device *device,
			 const struct kfdrt_ipc_handle *handle,
			 kfdrt_event **event)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_grant grant;
	void *page;
	int error = event ? kfdrt_check_handle(device, "device")
			  : kfdrt_fail_null("event");

	if (!error)
		error = kfdrt_channel_ask(handle, KFDRT_MEMORY_PINNED, false,
					  &grant);
	if (error)
		return error;
	/* The others can then tell that this process is still there. */
	error = kfdrt_channel_listen(look);
	if (!error)
		error = kfdrt_alloc_import(device->gpu, KFDRT_MEMORY_PINNED,
					   grant.fd, 0, KFDRT_PAGE, &page);
	kfdrt_close_fd(grant.fd);
	return error ? error : wrap(page, event);
}
