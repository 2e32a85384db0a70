#include "process.h"

#include "faults.h"
#include "interrupts.h"
#include "page_walk.h"

#include <stdlib.h>

/* The width of an event's id tells what sent it. */
#define END_OF_PIPE_ID_BITS 32
#define SDMA_TRAP_ID_BITS 28
#define FIRST_USER_SDMA_RING 2

/* kfd_int_process_v9.c in Linux. */
#define SQ_ENCODING_INSTRUCTION (1u << 26)
#define SQ_PRIVILEGED (1u << 13)
#define ERROR_SHIFT 10

static void post(const struct process *process, struct interrupt vector)
{
	const struct process_context *context = &process->context;

	vector.pasid = context->pasid;
	vector.vmid = context->vmid;
	vector.node = vector.source == IH_SOURCE_SDMA_TRAP
			      ? ih_node_of_die(context->xcc / 2)
			      : ih_node_of_xcc(context->xcc);
	ih_post(process->package, vector);
}

/* The 24 bits of an s_sendmsg are scattered over two words. */
static void post_message(const struct process *process, uint32_t data,
			 uint32_t flags)
{
	post(process,
	     (struct interrupt){
		     IH_CLIENT_SE0SH, IH_SOURCE_SQ_MESSAGE,
		     .data = { FIELD(data, 0, 12) | FIELD(data, 12, 4) << 28 |
				       SQ_ENCODING_INSTRUCTION | flags,
			       FIELD(data, 16, 8) } });
}

static void on_interrupt(void *owner, uint32_t event_id, unsigned id_bits)
{
	if (id_bits == END_OF_PIPE_ID_BITS)
		post(owner, (struct interrupt){ IH_CLIENT_GRBM_CP,
						IH_SOURCE_END_OF_PIPE,
						.data = { event_id } });
	else if (id_bits == SDMA_TRAP_ID_BITS)
		post(owner,
		     (struct interrupt){ IH_CLIENT_SDMA0, IH_SOURCE_SDMA_TRAP,
					 FIRST_USER_SDMA_RING,
					 .data = { event_id } });
	else
		post_message(owner, event_id, 0);
}

static void on_trap_interrupt(void *owner, uint32_t data)
{
	post_message(owner, data, SQ_PRIVILEGED);
}

/* The processor sends a packet's error code, and a trap handler a wave's mask.
 */
static void on_queue_error(void *owner, uint32_t queue_id, enum gpu_error error)
{
	if (queue_id & QUEUE_ID_SDMA)
		return;
	if (error < GPU_ERROR_DISPATCH_DIMENSIONS)
		on_trap_interrupt(owner,
				  queue_id | 1u << (error - 1) << ERROR_SHIFT);
	else
		post(owner,
		     (struct interrupt){
			     IH_CLIENT_GRBM_CP, IH_SOURCE_BAD_OPCODE,
			     .data = { queue_id | error << ERROR_SHIFT } });
}

static void on_vm_fault(void *owner, const struct gpu_vm_fault *fault)
{
	const struct process *process = owner;

	fault_report(process->package, &process->context, fault);
}

static enum gpu_walk on_walk(void *owner, struct gpu_vm_fault *access,
			     struct gpu_range *range)
{
	const struct process *process = owner;
	enum page_state state =
		page_walk(process->package, process->context.root,
			  access->address, range);

	access->present = state == PAGE_MAPPED;
	if (access->present && range->access & access->access)
		return GPU_WALK_MAPPED;
	if (state == PAGE_REFUSED || !process->context.retry)
		return GPU_WALK_FAULT;
	fault_retry(process->package, &process->context, access);
	return GPU_WALK_RETRY;
}

void process_start_model(const struct device_options *options)
{
	gpu_setup(&(struct gpu_options){
		.hooks = { .interrupt = on_interrupt,
			   .trap_interrupt = on_trap_interrupt,
			   .vm_fault = on_vm_fault,
			   .queue_error = on_queue_error,
			   .walk = on_walk },
		.hostile = options->hostile,
		.seed = options->seed,
		.trace = options->trace ? stderr : NULL,
	});
}

struct process *process_create(struct package *package,
			       const struct process_context *context)
{
	const struct board *board = package->options->board;
	struct process *process = malloc(sizeof(*process));
	unsigned xccs = package_partition_xccs(package);
	const struct gpu_config config = {
		.owner = process,
		.index = (package->index * board_package_xccs(board) +
			  context->xcc) /
			 xccs,
		.device = package->index,
		.xccs = xccs,
		.cus_per_xcc = board->cus_per_xcc,
		.host_atomics = true,
	};
	struct gpu *gpu = process ? gpu_create(&config) : NULL;

	if (!gpu) {
		free(process);
		return NULL;
	}
	*process = (struct process){ package->processes, package, gpu, 0,
				     *context };
	package->processes = process;
	return process;
}

void process_reap(struct package *package)
{
	for (struct process **link = &package->processes; *link;) {
		struct process *process = *link;

		if (process->queues) {
			link = &process->next;
			continue;
		}
		*link = process->next;
		gpu_destroy(process->gpu);
		free(process);
	}
}

uint64_t process_load64(const struct process *process, uint64_t address)
{
	struct gpu_range range;

	if (address % sizeof(uint64_t) ||
	    page_walk(process->package, process->context.root, address,
		      &range) != PAGE_MAPPED)
		return 0;

	const uint64_t *words = range.host;

	return __atomic_load_n(&words[(address - range.address) / 8],
			       __ATOMIC_ACQUIRE);
}

/* KFD puts the two addresses at the start of its own handler's memory. */
void process_load_trap_handler(const struct process *process)
{
	uint64_t at = process->context.trap_memory;

	gpu_set_trap_handler(process->gpu, process_load64(process, at),
			     process_load64(process, at + 8));
}

void process_flush(const struct process *process)
{
	gpu_unmap(process->gpu, 0, UINT64_MAX);
}

void process_invalidate(const struct package *package, uint16_t pasid,
			uint16_t vmids)
{
	for (const struct process *process = package->processes; process;
	     process = process->next)
		if (process->context.pasid == pasid ||
		    vmids >> process->context.vmid & 1)
			process_flush(process);
}
