#include "kfd/hwqueue.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/lock.h"
#include "base/util.h"
#include "kfd/bo.h"
#include "kfd/events.h"
#include "kfd/inventory.h"
#include "kfd/ioctl.h"
#include "kfd/sysfs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define FULL_SHARE 100

/* The three priorities that ROCr uses, one in each of KFD's classes of pipe
 * priority. */
#define LOW_PRIORITY 0
#define NORMAL_PRIORITY 7
#define HIGH_PRIORITY 11

struct kfdrt_save_area {
	struct kfdrt_buffer *buffer;
	struct kfdrt_queue_error error;
};

/* The layout of SDMA doorbells, in bytes within each of the two doorbell
 * pages. */
#define FIRST_SDMA_DOORBELL 0x800
#define ENGINE_DOORBELLS 80
#define DOORBELL_BLOCK 32

#define EXCEPTION_DRAIN_NS (100 * MILLISECOND)

/* This guards the two arrays below. It also keeps a queue's id from being
 * reused while a destroy is retried. */
static KFDRT_PER_PROCESS pthread_mutex_t lock;

/* A process has one set of doorbells on each GPU, for as long as it lives. */
static KFDRT_PER_PROCESS char *doorbells[KFD_MAX_GPUS];

/* When the interrupts of each GPU's destroyed queues will all have arrived. */
static KFDRT_PER_PROCESS uint64_t drained_at[KFD_MAX_GPUS];

static int create_save_area(struct kfdrt_hwqueue *queue,
			    struct kfd_create_queue *args)
{
	struct kfdrt_gpu *gpu = queue->gpu;
	struct kfdrt_save_sizes sizes = kfdrt_node_save_sizes(gpu->node);
	struct kfdrt_save_area *area = calloc(1, sizeof(*area));
	int error;

	if (!area)
		return kfdrt_fail_memory();
	error = kfdrt_buffer_create(gpu, sizes.total, BUFFER_EXECUTABLE,
				    "context-save area", &area->buffer);
	if (error) {
		free(area);
		return error;
	}
	/* The contexts of all XCCs come first, and then all their debug
	 * data. */
	for (uint32_t xcc = 0; xcc < gpu->xccs; xcc++) {
		struct kfd_save_header header = {
			.debug_offset = (gpu->xccs - xcc) * sizes.context,
			.debug_size = gpu->xccs * sizes.debug,
			.err_payload_addr = (uintptr_t)&area->error.bits,
			.err_event_id = kfdrt_event_id(),
		};

		memcpy((char *)area->buffer->address +
			       (size_t)xcc * sizes.context,
		       &header, sizeof(header));
	}
	args->ctx_save_restore_address = (uintptr_t)area->buffer->address;
	args->ctx_save_restore_size = sizes.context;
	args->ctl_stack_size = sizes.control_stack;
	area->error.signal = queue->inactive;
	queue->save_area = area;
	return 0;
}

static void destroy_save_area(struct kfdrt_hwqueue *queue)
{
	if (!queue->save_area)
		return;
	kfdrt_buffer_destroy(queue->save_area->buffer);
	free(queue->save_area);
	queue->save_area = NULL;
}

static void choose_sdma_engine(const struct kfdrt_hwqueue *queue,
			       struct kfd_create_queue *args)
{
	if (kfdrt_kfd_version().minor_version >= KFD_MINOR_SDMA_BY_ENGINE) {
		args->queue_type = KFD_QUEUE_SDMA_BY_ENGINE;
		args->sdma_engine_id = queue->engine;
	} else if ((uint32_t)queue->engine < queue->gpu->sdma_host_engines) {
		args->queue_type = KFD_QUEUE_SDMA;
	} else {
		args->queue_type = KFD_QUEUE_SDMA_XGMI;
	}
}

static int fail_to_create(const struct kfdrt_hwqueue *queue,
			  const struct kfd_create_queue *args, int error)
{
	struct kfd_version version = kfdrt_kfd_version();
	char kind[160];
	int cause;

	if (queue->save_area)
		snprintf(
			kind, sizeof(kind),
			"an AQL queue with ctl_stack_size %#x, ctx_save_restore_size %#x, a save area of %#zx bytes for %u XCCs",
			args->ctl_stack_size, args->ctx_save_restore_size,
			queue->save_area->buffer->size, queue->gpu->xccs);
	else
		snprintf(kind, sizeof(kind),
			 "a queue on SDMA engine %d with type %u",
			 queue->engine, args->queue_type);
	cause = kfdrt_ioctl_fail(
		error, KFD_CREATE_QUEUE,
		"of %s and a ring of %#x bytes, on GPU %d (node %u, KFD %u.%u),",
		kind, args->ring_size, queue->gpu->index,
		queue->gpu->node->number, version.major_version,
		version.minor_version);
	/* These mean that KFD is out of doorbells or ids, of SDMA queues, or of
	 * the node's total of queues. */
	if (error == -ENOSPC || error == -ENOMEM || error == -EPERM)
		return kfdrt_advise_fail(
			-ENOSPC,
			"KFD grants no more queues, which all processes on the GPU share");
	return cause;
}

static int map_doorbell(struct kfdrt_hwqueue *queue, uint64_t offset)
{
	char **base = &doorbells[queue->gpu->index];

	if (!*base) {
		void *mapping =
			mmap(NULL, KFD_DOORBELL_BYTES, PROT_READ | PROT_WRITE,
			     MAP_SHARED, kfdrt_kfd_fd(),
			     (off_t)align_down(offset, KFD_DOORBELL_BYTES));

		if (mapping == MAP_FAILED)
			return kfdrt_fail(
				-ENOMEM,
				"mmap of the doorbells of GPU %d at offset %#" PRIx64
				" failed: %s",
				queue->gpu->index, offset,
				kfdrt_errno_text(-errno).text);
		*base = mapping;
	}
	queue->doorbell = (uint64_t *)(*base + offset % KFD_DOORBELL_BYTES);
	return 0;
}

static void destroy_locked(const struct kfdrt_hwqueue *queue)
{
	struct kfd_destroy_queue args = { .queue_id = queue->id };

	kfdrt_ioctl_release(KFD_DESTROY_QUEUE, &args);
}

static uint32_t priority_of(const struct kfdrt_hwqueue *queue)
{
	if (!queue->queue_class || !queue->queue_class->priority)
		return NORMAL_PRIORITY;
	return queue->queue_class->priority > 0 ? HIGH_PRIORITY : LOW_PRIORITY;
}

static int set_cu_mask(const struct kfdrt_hwqueue *queue)
{
	struct kfd_set_cu_mask args = {
		.queue_id = queue->id,
		.num_cu_mask = queue->queue_class->mask_words * 32,
		.cu_mask_ptr = (uintptr_t)queue->queue_class->cu_mask,
	};
	int error = kfdrt_ioctl(KFD_SET_CU_MASK, &args);

	return error ? kfdrt_ioctl_fail(error, KFD_SET_CU_MASK,
					"for queue %u of GPU %d", queue->id,
					queue->gpu->index)
		     : 0;
}

/*
 * Kernels on gfx942 do not use the global wave sync hardware. ROCr asks for it
 * all the same, because KFD then has the queue's waves spread evenly over the
 * SIMDs, and runs no other process's cooperative queue at the same time.
 */
static int make_cooperative(const struct kfdrt_hwqueue *queue)
{
	struct kfd_alloc_queue_gws args = { .queue_id = queue->id,
					    .num_gws = 1 };
	int error = kfdrt_ioctl(KFD_ALLOC_QUEUE_GWS, &args);

	if (!error)
		return 0;
	kfdrt_ioctl_fail(error, KFD_ALLOC_QUEUE_GWS, "for queue %u of GPU %d",
			 queue->id, queue->gpu->index);
	return kfdrt_advise_fail(-ENOTSUP, "the GPU has no cooperative queue");
}

static int create_locked(struct kfdrt_hwqueue *queue,
			 struct kfd_create_queue *args)
{
	int error = kfdrt_ioctl(KFD_CREATE_QUEUE, args);

	if (error)
		return fail_to_create(queue, args, error);
	queue->id = args->queue_id;
	if (queue->queue_class && queue->queue_class->mask_words)
		error = set_cu_mask(queue);
	else if (queue->queue_class && queue->queue_class->cooperative)
		error = make_cooperative(queue);
	if (!error)
		error = map_doorbell(queue, args->doorbell_offset);
	if (error)
		destroy_locked(queue);
	return error;
}

/*
 * Each wave that traps, and each rejected packet, sends an interrupt that names
 * its queue by doorbell. KFD does not drain them as it destroys the queue, and
 * would charge those that are left to the next queue that gets the doorbell.
 * Return with the lock held, once none is left on @gpu.
 */
static void lock_when_drained(const struct kfdrt_gpu *gpu)
{
	for (;;) {
		kfdrt_lock(&lock, LOCK_HWQUEUE);
		uint64_t now = kfdrt_now(), end = drained_at[gpu->index];

		if (now >= end)
			return;
		kfdrt_unlock(&lock);
		kfdrt_nap(end - now);
	}
}

int kfdrt_hwqueue_create(struct kfdrt_hwqueue *queue)
{
	/* An AQL queue on gfx942 has no use for an EOP buffer. */
	struct kfd_create_queue args = {
		.ring_base_address = (uintptr_t)queue->ring->address,
		.write_pointer_address = (uintptr_t)queue->write_pointer,
		.read_pointer_address = (uintptr_t)queue->read_pointer,
		.ring_size = queue->ring->size,
		.gpu_id = queue->gpu->gpu_id,
		.queue_type = KFD_QUEUE_AQL,
		.queue_percentage = FULL_SHARE,
		.queue_priority = priority_of(queue),
	};
	int error = 0;

	queue->doorbell = NULL;
	queue->save_area = NULL;
	if (queue->engine == KFDRT_AQL_ENGINE)
		error = create_save_area(queue, &args);
	else
		choose_sdma_engine(queue, &args);
	if (error)
		return error;

	lock_when_drained(queue->gpu);
	error = create_locked(queue, &args);
	kfdrt_unlock(&lock);
	if (error) {
		destroy_save_area(queue);
	} else if (queue->save_area) {
		queue->save_area->error.gpu = queue->gpu->index;
		queue->save_area->error.queue_id = queue->id;
		kfdrt_events_watch(&queue->save_area->error);
	}
	return error;
}

static size_t engine_of_doorbell(size_t offset)
{
	return (offset % KFDRT_PAGE - FIRST_SDMA_DOORBELL) / ENGINE_DOORBELLS;
}

/*
 * A wave's store rings the engine in whose range its 32-byte block starts.
 * Newer kernels keep queues out of the blocks that two engines share; see
 * allocate_doorbell() in Linux's kfd_device_queue_manager.c.
 */
int kfdrt_hwqueue_share_doorbell(const struct kfdrt_hwqueue *queue,
				 struct kfdrt_buffer **page,
				 uint64_t **doorbell)
{
	size_t offset = (char *)queue->doorbell - doorbells[queue->gpu->index];
	int error;

	if (engine_of_doorbell(offset) !=
	    engine_of_doorbell(align_down(offset, DOORBELL_BLOCK)))
		return kfdrt_fail(
			-ENOTSUP,
			"this Linux gives SDMA engine %d a doorbell that a kernel cannot ring",
			queue->engine);
	error = kfdrt_buffer_create(queue->gpu, KFD_DOORBELL_BYTES,
				    BO_DOORBELLS | BUFFER_UNCACHED, "doorbells",
				    page);
	if (!error)
		*doorbell = (uint64_t *)((char *)(*page)->address + offset);
	return error;
}

struct kfdrt_halt kfdrt_hwqueue_halt(const struct kfdrt_hwqueue *queue)
{
	if (!queue->save_area)
		return (struct kfdrt_halt){ 0 };
	return kfdrt_queue_error_read(&queue->save_area->error);
}

void kfdrt_hwqueue_destroy(struct kfdrt_hwqueue *queue)
{
	if (!queue || !queue->doorbell)
		return;
	kfdrt_lock(&lock, LOCK_HWQUEUE);
	destroy_locked(queue);
	if (kfdrt_hwqueue_halt(queue).cause)
		drained_at[queue->gpu->index] =
			kfdrt_now() + EXCEPTION_DRAIN_NS;
	kfdrt_unlock(&lock);
	queue->doorbell = NULL;
	if (queue->save_area)
		kfdrt_events_unwatch(&queue->save_area->error);
	destroy_save_area(queue);
}

int kfdrt_hwqueue_reload(struct kfdrt_hwqueue *queue)
{
	struct kfd_update_queue args = {
		.ring_base_address = (uintptr_t)queue->ring->address,
		.queue_id = queue->id,
		.ring_size = queue->ring->size,
		.queue_priority = priority_of(queue),
	};
	int error = kfdrt_ioctl(KFD_UPDATE_QUEUE, &args);

	/* Even if that failed, the queue must not be left suspended. */
	args.queue_percentage = FULL_SHARE;
	int resumed = kfdrt_ioctl_release(KFD_UPDATE_QUEUE, &args);

	if (!error && !resumed)
		return 0;
	return kfdrt_ioctl_fail(resumed ? resumed : error, KFD_UPDATE_QUEUE,
				"to %s queue %u of GPU %d",
				resumed ? "resume" : "suspend", queue->id,
				queue->gpu->index);
}
