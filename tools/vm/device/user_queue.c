#include "user_queue.h"

#include "memory.h"
#include "packets.h"

#include <inttypes.h>
#include <stdlib.h>

#define DOORBELL_ID(doorbell) FIELD(doorbell, 1, 10)
#define AQL_PACKET_BYTES 64

struct user_queue {
	struct user_queue *next;
	struct process *process;
	struct gpu_queue *model;
	struct queue_mapping mapping;
	/*
	 * The MQD holds this tag too. The kernel zeroes an MQD for a new queue,
	 * so a match shows that it is the same queue.
	 */
	uint32_t tag;
	bool mapped;
	uint64_t read; /* As of the last preemption. */
	/*
	 * A doorbell with a lower value was rung before the queue was mapped.
	 */
	uint64_t first_doorbell;
};

/*
 * The tag and the position are kept in two fields of the MQD that belong to the
 * firmware.
 */
static uint64_t tag_address(const struct queue_mapping *mapping)
{
	return mapping->mqd + (mapping->sdma ? (int)SDMA_RLC_CONTEXT_STATUS
					     : (int)CP_MQD_CONNECT_START_TIME);
}

static uint64_t position_address(const struct queue_mapping *mapping)
{
	return mapping->mqd +
	       (mapping->sdma ? (int)SDMA_RLC_RB_RPTR : (int)CP_HQD_PQ_WPTR);
}

static bool is_alive(const struct user_queue *queue)
{
	const uint32_t *tag =
		memory_kernel(queue->process->package,
			      tag_address(&queue->mapping), sizeof(*tag));

	return tag && *tag == queue->tag;
}

static struct user_queue *find(struct package *package,
			       const struct queue_mapping *mapping)
{
	struct user_queue *queue = package->queues;

	while (queue &&
	       (queue->mapping.mqd != mapping->mqd || !is_alive(queue)))
		queue = queue->next;
	return queue;
}

static void destroy(struct user_queue **link)
{
	struct user_queue *queue = *link;

	*link = queue->next;
	gpu_queue_destroy(queue->model);
	queue->process->queues--;
	free(queue);
}

struct process *user_queue_owner(struct package *package,
				 const struct queue_mapping *mapping)
{
	const struct user_queue *queue = find(package, mapping);

	return queue ? queue->process : NULL;
}

static struct gpu_queue_config read_mqd(struct package *package,
					const struct queue_mapping *mapping)
{
	uint64_t mqd = mapping->mqd;
	struct gpu_queue_config config = {
		.type = mapping->sdma ? GPU_QUEUE_SDMA : GPU_QUEUE_AQL,
		.id = DOORBELL_ID(mapping->doorbell),
		.doorbell_id = DOORBELL_ID(mapping->doorbell),
		.doorbell_on_bus = package->doorbells +
				   mapping->doorbell * sizeof(uint32_t) %
					   DOORBELL_BAR_SIZE,
		.write_pointer = mapping->write_pointer,
		.start = memory_load64(package, position_address(mapping)),
	};

	if (!mapping->sdma) {
		config.ring = memory_load64(package, mqd + CP_HQD_PQ_BASE) << 8;
		config.ring_size = PQ_CONTROL_BYTES(
			memory_load32(package, mqd + CP_HQD_PQ_CONTROL));
		config.read_pointer = memory_load64(
			package, mqd + CP_HQD_PQ_RPTR_REPORT_ADDR);
		return config;
	}
	config.id |= QUEUE_ID_SDMA;
	config.engine = memory_load32(package, mqd + SDMA_ENGINE_ID) %
			GPU_MAX_SDMA_ENGINES;
	config.ring = memory_load64(package, mqd + SDMA_RLC_RB_BASE) << 8;
	config.ring_size =
		RB_CNTL_BYTES(memory_load32(package, mqd + SDMA_RLC_RB_CNTL));
	config.read_pointer =
		join(memory_load32(package, mqd + SDMA_RLC_RB_RPTR_ADDR_LO),
		     memory_load32(package, mqd + SDMA_RLC_RB_RPTR_ADDR_HI));
	return config;
}

/*
 * Destroy the queues that were preempted with work, and whose process has since
 * died.
 */
static void destroy_orphans(struct package *package, uint32_t reused_doorbell)
{
	for (struct user_queue **link = &package->queues; *link;)
		if (!(*link)->mapped &&
		    ((*link)->mapping.doorbell == reused_doorbell ||
		     !is_alive(*link)))
			destroy(link);
		else
			link = &(*link)->next;
}

static struct user_queue *create(struct process *process,
				 const struct queue_mapping *mapping,
				 const struct gpu_queue_config *config)
{
	static uint32_t tags;
	struct package *package = process->package;
	struct user_queue *queue = calloc(1, sizeof(*queue));

	destroy_orphans(package, mapping->doorbell);
	if (!queue || gpu_queue_create(process->gpu, config, &queue->model)) {
		package_complain(package, "the host has no memory for a queue");
		free(queue);
		return NULL;
	}
	queue->process = process;
	queue->mapping = *mapping;
	queue->tag = ++tags | 1u << 31;
	queue->read = config->start;
	queue->next = package->queues;
	package->queues = queue;
	process->queues++;
	memory_store32(package, tag_address(mapping), queue->tag);
	return queue;
}

/* Doorbells are lost while a queue is not mapped, so read its write pointer. */
static void catch_up(struct user_queue *queue, uint64_t ring_size)
{
	uint64_t written =
		process_load64(queue->process, queue->mapping.write_pointer);

	if (written <= queue->read)
		return;
	/* AQL producers may hold slots that are not free yet. */
	queue->first_doorbell =
		queue->mapping.sdma
			? written
			: min_u64(written,
				  queue->read + ring_size / AQL_PACKET_BYTES) -
				  1;
	gpu_queue_ring(queue->model, queue->first_doorbell);
}

void user_queue_map(struct process *process,
		    const struct queue_mapping *mapping)
{
	struct package *package = process->package;
	struct gpu_queue_config config = read_mqd(package, mapping);
	struct user_queue *queue = find(package, mapping);

	package_trace(package,
		      "PASID %#x: %s %s queue %u, ring %#" PRIx64
		      ", doorbell %#x",
		      process->context.pasid, queue ? "resume" : "map",
		      mapping->sdma ? "SDMA" : "AQL", config.doorbell_id,
		      config.ring, mapping->doorbell);
	if (!mapping->sdma &&
	    !memory_load32(package, mapping->mqd + CP_HQD_AQL_CONTROL)) {
		package_complain(package, "users' PM4 queues are not emulated");
		return;
	}
	if (!queue && !(queue = create(process, mapping, &config)))
		return;
	queue->mapped = true;
	process_load_trap_handler(queue->process);
	/* A wave must not ring between the read of the pointer and its use. */
	gpu_suspend(queue->process->gpu);
	catch_up(queue, config.ring_size);
	gpu_resume(queue->process->gpu);
	gpu_queue_update(queue->model, config.ring, config.ring_size, true);
}

static bool is_chosen(const struct process *process, unsigned xcc,
		      uint16_t pasid)
{
	return process->context.xcc == xcc &&
	       (!pasid || process->context.pasid == pasid);
}

void user_queue_preempt(struct package *package, unsigned xcc, uint16_t pasid)
{
	for (struct user_queue **link = &package->queues; *link;) {
		struct user_queue *queue = *link;

		if (queue->mapped && is_chosen(queue->process, xcc, pasid)) {
			queue->mapped = false;
			if (gpu_queue_preempt(queue->model, &queue->read)) {
				memory_store64(
					package,
					position_address(&queue->mapping),
					queue->read);
				destroy(link);
				continue;
			}
		}
		link = &queue->next;
	}
	process_reap(package);
	/* The driver flushes no TLB of a process that it has evicted. */
	for (const struct process *process = package->processes; process;
	     process = process->next)
		if (is_chosen(process, xcc, pasid))
			process_flush(process);
}

void user_queue_doorbell(struct package *package, uint32_t doorbell,
			 uint64_t value)
{
	struct user_queue *queue = package->queues;

	while (queue && !(queue->mapped && queue->mapping.doorbell == doorbell))
		queue = queue->next;
	if (!queue || value < queue->first_doorbell)
		return;
	process_load_trap_handler(queue->process);
	gpu_queue_ring(queue->model, value);
}

void user_queue_destroy_all(struct package *package)
{
	while (package->queues)
		destroy(&package->queues);
	process_reap(package);
}
