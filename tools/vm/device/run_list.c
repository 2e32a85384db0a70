#include "run_list.h"

#include "memory.h"
#include "packets.h"
#include "user_queue.h"

#define VMIDS 16
#define SH_MEM_CONFIG_RETRY_DISABLE (1u << 12)

/* Fields of the two packets, by their offsets in bytes. */
enum {
	MAP_PROCESS_PASID = 4 * 1,
	MAP_PROCESS_PAGE_TABLE_BASE = 4 * 2,
	MAP_PROCESS_SH_MEM_CONFIG = 4 * 5,
	MAP_PROCESS_SQ_SHADER_TMA = 4 * 8,
	MAP_QUEUES_SELECTORS = 4 * 1,
	MAP_QUEUES_DOORBELL = 4 * 2,
	MAP_QUEUES_MQD_ADDR = 4 * 3,
	MAP_QUEUES_WPTR_ADDR = 4 * 5,
};

#define EXTENDED_ENGINE_SEL(selectors) FIELD(selectors, 2, 2)
#define ENGINE_SEL(selectors) FIELD(selectors, 26, 3)

struct list {
	struct package *package;
	uint64_t at, end;
};

static uint32_t header(const struct list *list)
{
	return memory_load32(list->package, list->at);
}

static void advance(struct list *list)
{
	list->at += 4ull * pm4_length(header(list));
}

/* Return: false unless a MAP_QUEUES came next, which is then taken. */
static bool take_queue(struct list *list, struct queue_mapping *mapping)
{
	struct package *package = list->package;
	uint64_t at = list->at;

	if (at >= list->end || PM4_OPCODE(header(list)) != PM4_MAP_QUEUES)
		return false;

	uint32_t selectors = memory_load32(package, at + MAP_QUEUES_SELECTORS);

	*mapping = (struct queue_mapping){
		.sdma = EXTENDED_ENGINE_SEL(selectors) || ENGINE_SEL(selectors),
		.doorbell = DOORBELL_OFFSET(
			memory_load32(package, at + MAP_QUEUES_DOORBELL)),
		.mqd = memory_load64(package, at + MAP_QUEUES_MQD_ADDR),
		.write_pointer =
			memory_load64(package, at + MAP_QUEUES_WPTR_ADDR),
	};
	advance(list);
	return true;
}

/* The field holds bits 8 to 47, and the top one is the sign. */
static uint64_t shader_address(uint64_t field)
{
	return (int64_t)(field << 24) >> 16;
}

static struct process_context take_context(struct list *list, unsigned xcc,
					   uint8_t vmid)
{
	struct package *package = list->package;
	uint64_t at = list->at;

	advance(list);
	return (struct process_context){
		.pasid = memory_load32(package, at + MAP_PROCESS_PASID),
		.vmid = vmid,
		.xcc = xcc,
		.retry = !(
			memory_load32(package, at + MAP_PROCESS_SH_MEM_CONFIG) &
			SH_MEM_CONFIG_RETRY_DISABLE),
		.root = memory_load64(package,
				      at + MAP_PROCESS_PAGE_TABLE_BASE),
		.trap_memory = shader_address(
			memory_load64(package, at + MAP_PROCESS_SQ_SHADER_TMA)),
	};
}

/*
 * PASIDs are reused, so a process is recognized only by a queue that it has
 * left in the model.
 */
static struct process *find_process(struct list queues,
				    const struct process_context *context)
{
	struct process *found = NULL, *owner;
	struct queue_mapping mapping;

	while (take_queue(&queues, &mapping)) {
		if (!(owner = user_queue_owner(queues.package, &mapping)))
			continue;
		owner->context = *context;
		found = owner;
	}
	return found;
}

static void map_process(struct list *list, unsigned xcc, uint8_t vmid)
{
	struct process_context context = take_context(list, xcc, vmid);
	struct process *process = find_process(*list, &context);
	struct queue_mapping mapping;

	if (!process && !(process = process_create(list->package, &context))) {
		package_complain(list->package,
				 "the host has no memory for a process");
		return;
	}
	while (take_queue(list, &mapping))
		user_queue_map(process, &mapping);
}

static uint8_t next_vmid(uint16_t vmids, uint8_t vmid)
{
	do
		vmid = (vmid + 1) % VMIDS;
	while (vmids && !(vmids >> vmid & 1));
	return vmid;
}

void run_list(const struct ring *hiq, uint64_t address, uint32_t dwords)
{
	struct list list = { hiq->package, address, address + 4ull * dwords };
	uint8_t vmid = 0;

	while (list.at < list.end) {
		uint32_t opcode = PM4_OPCODE(header(&list));

		/* An oversubscribed list ends by naming itself again. */
		if (opcode == PM4_RUN_LIST)
			break;
		if (opcode != PM4_MAP_PROCESS) {
			package_complain(list.package,
					 "a run list holds PM4 packet %#x",
					 opcode);
			break;
		}
		vmid = next_vmid(hiq->vmids, vmid);
		map_process(&list, hiq->unit, vmid);
	}
	process_reap(list.package);
}
