/* What AQL and SDMA queues have in common: their lifetime and doorbell. */
#include "hw.h"

#include <errno.h>
#include <stdlib.h>

#define LONGEST_DELAY (400 * MICROSECOND)

UNSANITIZED static uint64_t *doorbell_of(struct gpu_queue *queue)
{
	return queue->config.doorbell ? queue->config.doorbell
				      : &queue->trapped_doorbell;
}

int gpu_queue_create(struct gpu *gpu, const struct gpu_queue_config *config,
		     struct gpu_queue **queue)
{
	const struct hw_engine *engine =
		config->type == GPU_QUEUE_AQL ? &aql_engine : &sdma_engine;
	struct gpu_queue *made = calloc(1, engine->queue_size);

	if (!made)
		return -ENOMEM;
	made->gpu = gpu;
	made->engine = engine;
	made->config = *config;
	made->read = made->limit = config->start;
	made->active = true;
	__atomic_store_n(doorbell_of(made), DOORBELL_SILENT, __ATOMIC_RELAXED);

	hw_lock();

	int error = hw_start_thread();

	if (!error) {
		made->next = hw.queues;
		hw.queues = made;
	}
	hw_unlock();
	if (error) {
		free(made);
		return error;
	}
	*queue = made;
	gpu_kick();
	return 0;
}

void hw_free_queue(struct gpu_queue *queue)
{
	if (queue->engine->release)
		queue->engine->release(queue);
	free(queue->parked);
	free(queue);
}

void gpu_queue_destroy(struct gpu_queue *queue)
{
	struct gpu_queue **link = &hw.queues;

	hw_lock();
	while (*link != queue)
		link = &(*link)->next;
	*link = queue->next;
	if (hw.upcoming == queue)
		hw.upcoming = queue->next;
	if (hw.running == queue)
		queue->destroyed = true;
	else
		hw_free_queue(queue);
	hw_unlock();
}

void gpu_queue_update(struct gpu_queue *queue, uint64_t ring,
		      uint64_t ring_size, bool active)
{
	hw_lock();
	if (ring && ring_size) {
		queue->config.ring = ring;
		queue->config.ring_size = ring_size;
	}
	queue->active = active;
	hw_unlock();
	gpu_kick();
}

bool gpu_queue_preempt(struct gpu_queue *queue, uint64_t *read)
{
	hw_lock();
	queue->active = false;
	*read = queue->read;

	bool empty = !queue->has_work;

	hw_unlock();
	return empty;
}

UNSANITIZED void gpu_queue_ring(struct gpu_queue *queue, uint64_t value)
{
	uint64_t *doorbell = doorbell_of(queue);
	uint64_t old = __atomic_load_n(doorbell, __ATOMIC_RELAXED);

	if (!queue->config.doorbell)
		atomic_fetch_add(&queue->gpu->counters[GPU_COUNT_DOORBELLS], 1);
	/*
	 * An AQL queue's producers may ring out of order, so keep the highest
	 * value.
	 */
	do {
		if (queue->config.type == GPU_QUEUE_AQL &&
		    old != DOORBELL_SILENT && old > value)
			break;
	} while (!__atomic_compare_exchange_n(doorbell, &old, value, true,
					      __ATOMIC_RELEASE,
					      __ATOMIC_RELAXED));
	gpu_kick();
}

bool hw_take_doorbell(struct gpu_queue *queue, uint64_t *value)
{
	uint64_t *doorbell = doorbell_of(queue);

	if (__atomic_load_n(doorbell, __ATOMIC_RELAXED) == DOORBELL_SILENT)
		return false;
	*value = __atomic_exchange_n(doorbell, DOORBELL_SILENT,
				     __ATOMIC_ACQUIRE);
	if (queue->config.doorbell)
		atomic_fetch_add(&queue->gpu->counters[GPU_COUNT_DOORBELLS], 1);
	return *value != DOORBELL_SILENT;
}

bool hw_maybe_delay(struct gpu_queue *queue, unsigned odds)
{
	if (!hw.options.hostile || hw_random(odds))
		return false;
	queue->delayed_until = hw_nanoseconds() + hw_random(LONGEST_DELAY);
	return true;
}
