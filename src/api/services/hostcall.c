#include "api/services/hostcall.h"

#include "api/device/workers.h"
#include "api/services/heap.h"
#include "api/services/messages.h"
#include "api/services/printf.h"
#include "base/barrier.h"
#include "base/clock.h"
#include "base/options.h"
#include "kfd/buffer.h"
#include "kfd/wakeup.h"
#include "queues/aql_layout.h"

#include <inttypes.h>
#include <stdlib.h>

#define SERVICE_PRINTF 2
#define SERVICE_MEMORY 3
#define CONTROL_READY 1

/* A wave does not check that a packet is free. Those that KFD has preempted
 * keep theirs while others run, so there are more packets than waves fit the
 * GPU. */
#define PACKETS_PER_WAVE 2

/* One printf is several hostcalls in a row, so the thread spins this long after
 * each. */
#define SPIN_NS (100 * MICROSECOND)
/* Interrupts can be lost, so a sleep grows from 1 ms only to this. */
#define LONGEST_SLEEP_MS 1024
#define POLLING_SLEEP_MS 4

/* The next three layouts are those of ockl's hostcall_impl.cl. A link is a
 * packet's index with a tag above it, and 0 ends a stack. */
struct header {
	uint64_t next;
	uint64_t active_lanes;
	uint32_t service;
	_Atomic uint32_t control;
};

typedef uint64_t payload[KFDRT_WAVE][KFDRT_SLOT_WORDS];

struct shared {
	struct header *headers;
	payload *payloads;
	struct amd_signal *doorbell;
	uint64_t free_stack;
	_Atomic uint64_t ready_stack;
	uint64_t index_mask;
	_Alignas(128) struct amd_signal signal;
};

struct kfdrt_hostcall {
	struct kfdrt_object object;
	struct kfdrt_device *device;
	struct kfdrt_buffer *buffer;
	/* A kernel can overwrite the buffer, so the host goes by these. */
	struct header *headers;
	payload *payloads;
	uint64_t packets, index_mask;
	struct kfdrt_wakeup wakeup;
	struct kfdrt_messages messages;
	pthread_t thread;
	bool started;
	_Atomic bool stopping;
};

static uint64_t serve_memory(struct kfdrt_device *device, uint64_t address,
			     uint64_t size)
{
	if (!address)
		return kfdrt_kernel_heap_grow(device, size);
	if (!kfdrt_kernel_heap_shrink(device, address))
		kfdrt_defer_error(-EPROTO,
				  "a kernel freed %#" PRIx64
				  ", which malloc has not given it",
				  address);
	return 0;
}

static uint64_t serve_lane(struct kfdrt_hostcall *hostcall, uint32_t service,
			   const uint64_t *request)
{
	uint64_t slot[KFDRT_SLOT_WORDS];

	memcpy(slot, request, sizeof(slot));
	if (service == SERVICE_PRINTF)
		return kfdrt_messages_add(&hostcall->messages, slot);
	if (service == SERVICE_MEMORY)
		return serve_memory(hostcall->device, slot[0], slot[1]);
	kfdrt_defer_error(
		-ENOTSUP,
		"a kernel asked the host for service %u; only printf, assert and malloc are served",
		service);
	return 0;
}

static void serve_packet(struct kfdrt_hostcall *hostcall, uint64_t index)
{
	struct header *header = &hostcall->headers[index];
	uint32_t service = header->service;

	for (uint64_t lanes = header->active_lanes; lanes; lanes &= lanes - 1) {
		uint64_t *slot =
			hostcall->payloads[index][__builtin_ctzll(lanes)];

		slot[0] = serve_lane(hostcall, service, slot);
	}
	/* Flush before the wave goes on, so that the output is out when the
	 * kernel ends. */
	if (service == SERVICE_PRINTF)
		kfdrt_printf_flush();
	atomic_store_explicit(&header->control, 0, memory_order_release);
}

/* A wave has one packet at a time, so the order among them does not matter.
 * Return: whether there were any. */
static bool serve_ready(struct kfdrt_hostcall *hostcall)
{
	struct shared *shared = hostcall->buffer->address;
	uint64_t link;

	if (!atomic_load_explicit(&shared->ready_stack, memory_order_relaxed))
		return false;
	link = atomic_exchange(&shared->ready_stack, 0);
	for (uint64_t n = 0; link; n++) {
		uint64_t index = link & hostcall->index_mask;

		if (index >= hostcall->packets || n == hostcall->packets ||
		    !(hostcall->headers[index].control & CONTROL_READY)) {
			kfdrt_defer_error(
				-EPROTO,
				"a kernel has damaged GPU %d's hostcall buffer",
				hostcall->device->gpu->index);
			break;
		}
		link = hostcall->headers[index].next;
		serve_packet(hostcall, index);
	}
	return true;
}

static void *listen(void *argument)
{
	struct kfdrt_hostcall *hostcall = argument;
	uint32_t sleep_ms = LONGEST_SLEEP_MS;
	uint64_t spin_until = 0;

	pthread_setname_np(pthread_self(), "kfdrt-hostcall");
	while (!hostcall->stopping) {
		if (serve_ready(hostcall)) {
			spin_until = kfdrt_now() + SPIN_NS;
			sleep_ms = 1;
		} else if (kfdrt_now() < spin_until) {
			kfdrt_spin_pause();
		} else {
			kfdrt_wakeup_sleep(
				&hostcall->wakeup,
				kfdrt_option(OPTION_POLLING)
					? min_u64(sleep_ms, POLLING_SLEEP_MS)
					: sleep_ms);
			sleep_ms = min_u64(4 * (uint64_t)sleep_ms,
					   LONGEST_SLEEP_MS);
		}
	}
	return NULL;
}

static void release(struct kfdrt_object *object)
{
	struct kfdrt_hostcall *hostcall = (struct kfdrt_hostcall *)object;
	KFDRT_NO_CANCEL;

	if (hostcall->started) {
		hostcall->stopping = true;
		kfdrt_wakeup_set(&hostcall->wakeup);
		pthread_join(hostcall->thread, NULL);
	}
	kfdrt_wakeup_destroy(&hostcall->wakeup);
	kfdrt_buffer_destroy(hostcall->buffer);
	kfdrt_messages_free(&hostcall->messages);
	free(hostcall);
}

static int lay_out(struct kfdrt_hostcall *hostcall)
{
	struct kfdrt_gpu *gpu = hostcall->device->gpu;
	uint64_t packets = (uint64_t)gpu->compute_units * gpu->waves_per_unit *
			   PACKETS_PER_WAVE;
	uint64_t front = align_up(sizeof(struct shared) +
					  packets * sizeof(struct header),
				  KFDRT_PAGE);
	uint64_t link = 0;
	struct shared *shared;
	int error = kfdrt_buffer_create(gpu, front + packets * sizeof(payload),
					BUFFER_UNCACHED, "the hostcall buffer",
					&hostcall->buffer);

	if (error)
		return error;
	shared = hostcall->buffer->address;
	hostcall->headers = (struct header *)(shared + 1);
	hostcall->payloads = (payload *)((char *)shared + front);
	hostcall->packets = packets;
	hostcall->index_mask = UINT64_MAX >> __builtin_clzll(packets - 1);
	/* The first tag is 1, so that the link to packet 0 is not 0. */
	for (uint64_t index = packets; index--;) {
		hostcall->headers[index].next = link;
		link = hostcall->index_mask + 1 + index;
	}
	shared->headers = hostcall->headers;
	shared->payloads = hostcall->payloads;
	shared->doorbell = &shared->signal;
	shared->free_stack = link;
	shared->index_mask = hostcall->index_mask;
	shared->signal =
		(struct amd_signal){ .kind = AMD_SIGNAL_USER,
				     .mailbox = hostcall->wakeup.mailbox,
				     .event_id = hostcall->wakeup.id };
	return 0;
}

static int create(struct kfdrt_device *device)
{
	struct kfdrt_hostcall *hostcall = calloc(1, sizeof(*hostcall));
	int error;

	if (!hostcall)
		return kfdrt_fail_memory();
	hostcall->device = device;
	error = kfdrt_wakeup_create(&hostcall->wakeup);
	if (!error)
		error = lay_out(hostcall);
	if (!error &&
	    (error = kfdrt_thread_start(&hostcall->thread, listen, hostcall)))
		error = kfdrt_fail(-ENOMEM,
				   "cannot start the hostcall thread: %s",
				   strerror(error));
	hostcall->started = !error;
	if (error) {
		release(&hostcall->object);
		return error;
	}
	kfdrt_object_add(&hostcall->object, release);
	device->hostcall = hostcall;
	return 0;
}

int kfdrt_hostcall_get(struct kfdrt_device *device, uint64_t *address)
{
	static pthread_mutex_t lock KFDRT_PER_PROCESS;
	int error = 0;

	if (unlikely(!device->hostcall)) {
		KFDRT_NO_CANCEL;

		kfdrt_lock(&lock, LOCK_HOSTCALL);
		error = device->hostcall ? 0 : create(device);
		kfdrt_unlock(&lock);
	}
	if (!error)
		*address = (uintptr_t)device->hostcall->buffer->address;
	return error;
}
