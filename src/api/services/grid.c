#include "api/services/grid.h"

#include "api/cmdbuf/dispatch.h"
#include "api/services/upload.h"
#include "kfd/buffer.h"

#include <stdlib.h>

#define COUNTER_BYTES 8

struct grid_sync {
	struct kfdrt_grids grids;
	uint32_t arrivals[2];
	uint32_t groups;
};

/*
 * A GPU runs one cooperative kernel at a time, so launches on the same GPUs can
 * share a counter. Launches on different sets of GPUs must not.
 */
struct counter {
	struct kfdrt_object object;
	uint64_t gpus;
	struct kfdrt_buffer *buffer;
	struct counter *next;
};

static struct {
	pthread_mutex_t lock;
	struct counter *first;
} counters KFDRT_PER_PROCESS;

/* The last close releases all of them. */
static void release(struct kfdrt_object *object)
{
	struct counter *counter = (struct counter *)object;

	counters.first = NULL;
	kfdrt_buffer_destroy(counter->buffer);
	free(counter);
}

static int add_counter(uint64_t gpus)
{
	struct counter *counter = malloc(sizeof(*counter));
	int error = counter ? kfdrt_buffer_create(
				      kfdrt_gpu_at(__builtin_ctzll(gpus)),
				      COUNTER_BYTES,
				      BUFFER_UNCACHED | BUFFER_EVERY_GPU,
				      "the grids' barrier", &counter->buffer)
			    : kfdrt_fail_memory();

	if (error) {
		free(counter);
		return error;
	}
	counter->gpus = gpus;
	counter->next = counters.first;
	counters.first = counter;
	kfdrt_object_add(&counter->object, release);
	return 0;
}

int kfdrt_grids_take_counter(uint64_t gpus, uint64_t *address)
{
	const struct counter *counter;
	int error = 0;

	kfdrt_lock(&counters.lock, LOCK_HOSTCALL);
	counter = counters.first;
	while (counter && counter->gpus != gpus)
		counter = counter->next;
	if (!counter && !(error = add_counter(gpus)))
		counter = counters.first;
	if (!error)
		*address = (uintptr_t)counter->buffer->address;
	kfdrt_unlock(&counters.lock);
	return error;
}

int kfdrt_grid_record(struct kfdrt_cmdbuf *cmdbuf, uint32_t groups,
		      const struct kfdrt_grids *grids, uint64_t *address)
{
	struct kfdrt_device *device = cmdbuf->target.device;
	struct grid_sync sync = { .groups = groups };
	struct kfdrt_arena *arena = &cmdbuf->pinned;
	void *memory;

	if (grids)
		sync.grids = *grids;
	if (!device->gpu->host_atomics &&
	    (grids || !kfdrt_cpu_may_write(device)))
		return kfdrt_fail(
			-ENOTSUP,
			"the grid's barrier needs atomics in host memory, which GPU %d lacks",
			device->gpu->index);
	/* Every workgroup polls it, which should not cross PCIe. */
	if (kfdrt_cpu_may_write(device)) {
		arena = kfdrt_cmdbuf_device_arena(cmdbuf, device->gpu);
		cmdbuf->written_gpus |= bit_u64(device->gpu->index);
	}
	/* Nothing else may share a line of the L2 with what the kernel
	 * writes. */
	memory = arena ? kfdrt_arena_alloc(arena, KFDRT_GPU_CACHE_LINE,
					   KFDRT_GPU_CACHE_LINE)
		       : NULL;
	if (!memory)
		return -ENOMEM;
	memcpy(memory, &sync, sizeof(sync));
	*address = (uintptr_t)memory;
	return 0;
}
