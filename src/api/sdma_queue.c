/* SDMA queues whose rings are written by users' kernels, with kfdrt_sdma.h. */
#include "api/kfdrt_sdma.h"
#include "api/services/upload.h"
#include "api/stream/stream.h"
#include "sdma/engines.h"

#include <stdlib.h>

static_assert((KFDRT_SDMA_DEPTH + 1) * (KFDRT_WAVE * KFDRT_SDMA_COPY_BYTES +
					KFDRT_SDMA_ADD_BYTES) <
		      KFDRT_SDMA_RING_SIZE,
	      "the unfinished submissions and one padding never fill the ring");

struct kfdrt_sdma_queue {
	struct kfdrt_object object;
	struct kfdrt_hwqueue hw;
	struct kfdrt_buffer *pointers, *doorbells;
	void *state; /* an allocation that holds the struct kfdrt_sdma_ring */
};

/* It leaves the state, which the last close frees with all allocations. */
static void release(struct kfdrt_object *object)
{
	struct kfdrt_sdma_queue *queue = (struct kfdrt_sdma_queue *)object;

	kfdrt_hwqueue_destroy(&queue->hw);
	kfdrt_buffer_destroy(queue->doorbells);
	kfdrt_buffer_destroy(queue->pointers);
	kfdrt_buffer_destroy(queue->hw.ring);
	free(queue);
}

static int allocate_memory(struct kfdrt_sdma_queue *queue)
{
	struct kfdrt_gpu *gpu = queue->hw.gpu;
	struct kfdrt_sdma_page *page;
	int error = kfdrt_buffer_create(gpu, KFDRT_SDMA_RING_SIZE,
					BUFFER_DEVICE | BUFFER_UNCACHED |
						BUFFER_EXECUTABLE,
					"SDMA ring", &queue->hw.ring);

	if (!error)
		error = kfdrt_buffer_create(gpu, KFDRT_PAGE, BUFFER_UNCACHED,
					    "queue pointers", &queue->pointers);
	if (error)
		return error;
	page = queue->pointers->address;
	queue->hw.write_pointer = &page->write;
	queue->hw.read_pointer = &page->read;
	return 0;
}

/* Take the best engine that has a queue left which waves can ring. */
static int take_engine(struct kfdrt_sdma_queue *queue, int destination,
		       uint64_t **doorbell)
{
	struct kfdrt_gpu *gpu = queue->hw.gpu;
	bool local = destination == gpu->index;
	struct kfdrt_sdma_choice choice;
	int error = 0;

	kfdrt_sdma_choose(gpu,
			  local || destination == KFDRT_HOST
				  ? NULL
				  : kfdrt_gpu_at(destination),
			  local, &choice);
	if (!choice.count)
		return kfdrt_fail(-ENOTSUP, "sdma_exclude leaves no engine");
	for (unsigned int i = 0; i < choice.count; i++) {
		queue->hw.engine = choice.engines[i];
		error = kfdrt_hwqueue_create(&queue->hw);
		if (!error)
			error = kfdrt_hwqueue_share_doorbell(
				&queue->hw, &queue->doorbells, doorbell);
		if (error != -ENOSPC && error != -ENOTSUP)
			break;
		kfdrt_hwqueue_destroy(&queue->hw);
	}
	return error;
}

static int start(struct kfdrt_device *device, struct kfdrt_sdma_queue *queue,
		 int destination)
{
	struct kfdrt_sdma_ring ring = { 0 };
	int error = allocate_memory(queue);

	if (!error)
		error = take_engine(queue, destination, &ring.doorbell);
	/* An upload needs a byte to spare. */
	if (!error)
		error = kfdrt_alloc_device(device, sizeof(ring) + 1,
					   KFDRT_ALLOC_UNCACHED, &queue->state);
	if (error)
		return error;
	ring.words = queue->hw.ring->address;
	ring.write_pointer = queue->hw.write_pointer;
	return kfdrt_upload(device, queue->state, &ring, sizeof(ring));
}

int kfdrt_sdma_queue_create(kfdrt_device *device, int destination,
			    uint32_t flags, kfdrt_sdma_queue **queue,
			    struct kfdrt_sdma_ring **ring)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(device, "device");
	struct kfdrt_sdma_queue *made;

	if (!error)
		error = queue && ring ? kfdrt_check_flags(flags, 0)
				      : kfdrt_fail_null("queue or ring");
	if (error)
		return error;
	if (destination != KFDRT_HOST &&
	    ((unsigned int)destination >= KFDRT_MAX_DEVICES ||
	     !kfdrt_devices[destination]))
		return kfdrt_fail(-EINVAL, "GPU %d is not open", destination);
	made = calloc(1, sizeof(*made));
	if (!made)
		return kfdrt_fail_memory();
	made->hw.gpu = device->gpu;
	error = start(device, made, destination);
	if (error) {
		kfdrt_free(made->state);
		release(&made->object);
		return error;
	}
	kfdrt_object_add(&made->object, release);
	*queue = made;
	*ring = made->state;
	return 0;
}

void kfdrt_sdma_queue_destroy(kfdrt_sdma_queue *queue)
{
	KFDRT_KEEP_OPEN;
	void *state;

	if (!kfdrt_is_live(queue) ||
	    kfdrt_wait_for_users(&kfdrt_untracked, false))
		return;
	/* The engine writes to the state, so the queue goes first. */
	state = queue->state;
	kfdrt_object_destroy(&queue->object);
	kfdrt_free(state);
}
