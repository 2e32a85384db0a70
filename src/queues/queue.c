#include "queues/queue.h"

#include "base/error.h"
#include "base/fork.h"
#include "queues/aql.h"

#include <stdlib.h>

static struct {
	pthread_mutex_t lock;
	struct kfdrt_queue *queues;
	struct kfdrt_queue_counts retired;
	_Atomic uint32_t numbers;
} registry KFDRT_PER_PROCESS;

/* KFD refuses a ring or pointer page that is part of a larger buffer. */
static int allocate_memory(struct kfdrt_queue *queue)
{
	struct kfdrt_gpu *gpu = queue->hw.gpu;
	bool aql = kfdrt_queue_is_aql(queue);
	int error;

	queue->size = aql ? KFDRT_AQL_PACKETS * sizeof(union aql_packet)
			  : KFDRT_SDMA_RING_BYTES;
	error = kfdrt_buffer_create(
		gpu, queue->size, BUFFER_UNCACHED | BUFFER_EXECUTABLE,
		aql ? "AQL ring" : "SDMA ring", &queue->hw.ring);
	if (!error)
		error = kfdrt_buffer_create(gpu, KFDRT_PAGE, BUFFER_UNCACHED,
					    "queue pointers", &queue->page);
	if (error)
		return error;

	queue->ring = queue->hw.ring->address;
	if (aql) {
		kfdrt_aql_prepare(queue);
	} else {
		struct kfdrt_sdma_page *page = queue->page->address;

		queue->hw.write_pointer = &page->write;
		queue->hw.read_pointer = &page->read;
	}
	return 0;
}

static void free_memory(struct kfdrt_queue *queue)
{
	kfdrt_buffer_destroy(queue->scratch);
	kfdrt_buffer_destroy(queue->page);
	kfdrt_buffer_destroy(queue->hw.ring);
	free(queue);
}

int kfdrt_queue_create(struct kfdrt_gpu *gpu, int engine,
		       const struct kfdrt_queue_class *queue_class,
		       struct kfdrt_queue **created)
{
	struct kfdrt_queue *queue =
		aligned_alloc(CPU_CACHE_LINE, sizeof(*queue));
	int error;

	if (!queue)
		return kfdrt_fail_memory();
	*queue = (struct kfdrt_queue){
		.hw = { .gpu = gpu,
			.engine = engine,
			.queue_class = queue_class },
		.counts.queues = 1,
		.number = registry.numbers++,
	};
	error = allocate_memory(queue);
	if (!error)
		error = kfdrt_hwqueue_create(&queue->hw);
	if (error) {
		free_memory(queue);
		return error;
	}
	kfdrt_lock(&registry.lock, LOCK_QUEUES);
	queue->next = registry.queues;
	registry.queues = queue;
	kfdrt_unlock(&registry.lock);
	*created = queue;
	return 0;
}

static void add_counts(void *totals, struct kfdrt_queue *queue)
{
	struct kfdrt_queue_counts *sum = totals;

	sum->queues += queue->counts.queues;
	sum->doorbells += queue->counts.doorbells;
	sum->dispatches += queue->counts.dispatches;
	sum->sdma_packets += queue->counts.sdma_packets;
	sum->waits += queue->counts.waits;
	sum->direct += queue->counts.direct;
}

void kfdrt_queue_destroy(struct kfdrt_queue *queue)
{
	struct kfdrt_queue **link = &registry.queues;

	kfdrt_lock(&registry.lock, LOCK_QUEUES);
	while (*link != queue)
		link = &(*link)->next;
	*link = queue->next;
	add_counts(&registry.retired, queue);
	kfdrt_unlock(&registry.lock);

	kfdrt_hwqueue_destroy(&queue->hw);
	free_memory(queue);
}

static void visit_all(void (*visit)(void *, struct kfdrt_queue *),
		      void *context)
{
	for (struct kfdrt_queue *q = registry.queues; q; q = q->next) {
		kfdrt_lock(&q->lock, LOCK_QUEUE);
		visit(context, q);
		kfdrt_unlock(&q->lock);
	}
}

void kfdrt_each_queue(void (*visit)(void *context, struct kfdrt_queue *queue),
		      void *context)
{
	kfdrt_lock(&registry.lock, LOCK_QUEUES);
	visit_all(visit, context);
	kfdrt_unlock(&registry.lock);
}

struct kfdrt_queue_counts kfdrt_queue_totals(void)
{
	kfdrt_lock(&registry.lock, LOCK_QUEUES);
	struct kfdrt_queue_counts totals = registry.retired;

	visit_all(add_counts, &totals);
	kfdrt_unlock(&registry.lock);
	return totals;
}

void kfdrt_queue_ring(struct kfdrt_queue *queue)
{
	if (queue->rung != queue->tail)
		kfdrt_queue_ring_as(queue, kfdrt_queue_is_aql(queue));
}
