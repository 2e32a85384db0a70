/* Linux: kfd_chardev.c, kfd_queue.c, kfd_device_queue_manager.c. */
#include "kernel/queues.h"

#include "kernel/events.h"
#include "kernel/memory.h"
#include "kernel/mmio.h"
#include "kernel/svm.h"
#include "kernel/user.h"
#include "machine/faults.h"
#include "machine/shared.h"

#include <stdlib.h>

#define ENOTSUPP 524
#define MAX_QUEUES_PER_PROCESS 1024
#define MAX_QUEUES_PER_GPU 255
#define EOP_SIZE 4096
#define RING_ALIGNMENT 256

/* Linux: pipe_priority_map[] in kfd_mqd_manager.c. */
#define FIRST_MEDIUM_PRIORITY 7
#define FIRST_HIGH_PRIORITY 11

/* Doorbell numbers. Compute queues never reach those kept for SDMA. */
#define FIRST_SDMA_DOORBELL 0x100
#define DOORBELLS_PER_ENGINE 10
#define DOORBELL_MIRROR 512

/* A trap handler's interrupt: a doorbell, and above it a mask of exceptions. */
#define TRAP_DATA_BITS 24
#define TRAP_DOORBELL_BITS 10
#define TRAP_CODES 0x1ff
#define WAVE_CODES 0x3f

enum held {
	HELD_WRITE_POINTER,
	HELD_READ_POINTER,
	HELD_RING,
	HELD_EOP,
	HELD_SAVE_AREA,
	HELD_COUNT,
};

struct queue {
	struct device *device;
	struct gpu_queue *hardware;
	bool sdma, gws;
	unsigned priority, masked_units;
	unsigned engine;
	int slot; /* Its place on the SDMA engine, or -1. */
	unsigned doorbell;
	/* This much metadata follows the ring, in the same buffer. */
	uint32_t metadata_size;
	uint64_t save_area;
	struct span svm_save_area;
	struct gpu_mapping *held[HELD_COUNT];
};

static int check_ring(uint64_t address, uint32_t *size, uint32_t percentage,
		      uint32_t priority)
{
	if ((percentage & 0xff) > KFD_MAX_QUEUE_PERCENTAGE)
		return refuse(EINVAL, "queue_percentage is over 100");
	if (priority > KFD_MAX_QUEUE_PRIORITY)
		return refuse(EINVAL, "queue_priority is over 15");
	if (address >= USER_ADDRESS_END)
		return refuse(EFAULT, "the ring is at no user address");
	if (*size & (*size - 1))
		return refuse(EINVAL, "ring_size %u is no power of two", *size);
	*size = max_u64(*size, ABI_MIN_RING_SIZE);
	return 0;
}

static int check_arguments(struct abi_create_queue *args)
{
	unsigned last_type = kfd_at_least(KFD_MINOR_LINUX_6_12)
				     ? ABI_QUEUE_SDMA_BY_ENGINE
				     : KFD_IOC_QUEUE_TYPE_SDMA_XGMI;
	int error = check_ring(args->ring_base_address, &args->ring_size,
			       args->queue_percentage, args->queue_priority);

	if (error)
		return error;
	if (kfd_at_least(KFD_MINOR_METADATA_RING) &&
	    args->metadata_ring_size & (args->metadata_ring_size - 1))
		return refuse(EINVAL, "metadata_ring_size is no power of two");
	if ((args->read_pointer_address | args->write_pointer_address |
	     args->eop_buffer_address | args->ctx_save_restore_address) >=
	    USER_ADDRESS_END)
		return refuse(EFAULT, "a buffer is at no user address");
	if (args->queue_type > last_type)
		return refuse(ENOTSUPP, "this KFD has no queue type %u",
			      args->queue_type);
	if (args->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE)
		return refuse(ENOSYS, "PM4 queues are not simulated");
	return 0;
}

/*
 * Find the mapping of a queue's buffer. The buffer must begin in that mapping's
 * first page, and have its size.
 */
static struct gpu_mapping *find_exact(const struct device *device,
				      uint64_t address, uint64_t size)
{
	struct gpu_mapping *mapping =
		spans_first(&device->mappings, address, address + 1);
	uint64_t start = address & ~(PAGE - 1);

	size &= ~(PAGE - 1);
	if (!mapping || mapping->span.start != start ||
	    (size && mapping->allocation->size != size))
		return NULL;
	return mapping;
}

static void let_go(struct queue *queue, enum held which)
{
	if (queue->held[which])
		queue->held[which]->queue_references--;
	queue->held[which] = NULL;
}

static int hold(struct queue *queue, enum held which, uint64_t address,
		uint64_t size)
{
	static const char *const names[HELD_COUNT] = {
		"write pointer", "read pointer",      "ring",
		"EOP buffer",	 "context-save area",
	};
	struct gpu_mapping *mapping = find_exact(queue->device, address, size);

	if (!mapping)
		return refuse(EINVAL,
			      "the %s at %#" PRIx64 " must begin a mapping of "
			      "exactly %#" PRIx64 " bytes on this GPU",
			      names[which], address, max_u64(size, PAGE));
	let_go(queue, which);
	mapping->queue_references++;
	queue->held[which] = mapping;
	return 0;
}

static int hold_compute_buffers(struct queue *queue,
				const struct abi_create_queue *args)
{
	const struct board *board = machine.gpu[queue->device->index].board;
	struct save_area area = board_save_area(board);
	uint64_t start = args->ctx_save_restore_address & ~(PAGE - 1);
	uint64_t total =
		align_up(((uint64_t)args->ctx_save_restore_size + area.debug) *
				 board->xccs,
			 PAGE);

	if (args->eop_buffer_address) {
		int error =
			args->eop_buffer_size < EOP_SIZE
				? refuse(EINVAL, "the EOP buffer needs 4 KiB")
				: hold(queue, HELD_EOP,
				       args->eop_buffer_address,
				       align_up(args->eop_buffer_size, PAGE));

		if (error)
			return error;
	}
	if (args->ctl_stack_size != area.control_stack)
		return refuse(EINVAL, "ctl_stack_size is %#x, not %#x",
			      args->ctl_stack_size, area.control_stack);
	if (args->ctx_save_restore_size < area.size)
		return refuse(EINVAL, "ctx_save_restore_size %#x is under %#x",
			      args->ctx_save_restore_size, area.size);
	if (svm_holds_save_area(queue->device, start, start + total)) {
		queue->svm_save_area = (struct span){ start, start + total };
		return 0;
	}
	return hold(queue, HELD_SAVE_AREA, args->ctx_save_restore_address,
		    total);
}

/* Linux 7.2 rounds a new ring up to pages, so none escapes find_exact(). */
static uint64_t ring_extent(const struct queue *queue, uint32_t ring_size)
{
	uint64_t size = (uint64_t)ring_size + queue->metadata_size;

	return kfd_at_least(KFD_MINOR_LINUX_7_2) ? align_up(size, PAGE) : size;
}

/* Before Linux 6.12 nothing was checked, and a bad buffer faulted later. */
static int hold_buffers(struct queue *queue,
			const struct abi_create_queue *args)
{
	int error;

	if (!kfd_at_least(KFD_MINOR_LINUX_6_12))
		return 0;
	error = hold(queue, HELD_WRITE_POINTER, args->write_pointer_address,
		     PAGE);
	if (!error)
		error = hold(queue, HELD_READ_POINTER,
			     args->read_pointer_address, PAGE);
	if (!error)
		error = hold(queue, HELD_RING, args->ring_base_address,
			     ring_extent(queue, args->ring_size));
	if (!error && !queue->sdma)
		error = hold_compute_buffers(queue, args);
	return error;
}

static unsigned engine_count(const struct device *device)
{
	return HOST_SDMA_ENGINES +
	       machine.gpu[device->index].board->xgmi_engines;
}

static unsigned shared_resource(const struct device *device, unsigned engine,
				unsigned slot)
{
	return (device->index * GPU_MAX_SDMA_ENGINES + engine) *
		       QUEUES_PER_SDMA_ENGINE +
	       slot;
}

static bool claim_slot(struct queue *queue, unsigned engine, unsigned slot)
{
	struct device *device = queue->device;
	unsigned partition = machine.gpu[device->index].partition;
	unsigned first = FIRST_SDMA_DOORBELL +
			 (partition * engine_count(device) + engine) *
				 DOORBELLS_PER_ENGINE;

	if ((device->sdma_slots[engine] & 1u << slot) ||
	    !shared_claim(process->shared_fd,
			  shared_resource(device, engine, slot)))
		return false;
	device->sdma_slots[engine] |= 1u << slot;
	queue->engine = engine;
	queue->slot = (int)slot;
	if (!faults.unaligned_doorbells)
		first = align_up(first, 4);
	queue->doorbell = first + slot % 2 * DOORBELL_MIRROR + slot / 2;
	return true;
}

static int place_sdma(struct queue *queue, const struct abi_create_queue *args)
{
	unsigned first = 0, end = HOST_SDMA_ENGINES;

	if (args->queue_type == KFD_IOC_QUEUE_TYPE_SDMA_XGMI) {
		first = HOST_SDMA_ENGINES;
		end = engine_count(queue->device);
	} else if (args->queue_type == ABI_QUEUE_SDMA_BY_ENGINE) {
		first = args->sdma_engine_id;
		end = first + 1;
	}
	for (unsigned slot = 0; slot < QUEUES_PER_SDMA_ENGINE; slot++)
		for (unsigned engine = first; engine < end; engine++)
			if (claim_slot(queue, engine, slot))
				return 0;
	if (first == end)
		return refuse(ENOMEM, "this GPU has no xGMI engines");
	return refuse(ENOMEM, "an SDMA engine has 8 queues for all processes");
}

static void place_aql(struct queue *queue)
{
	bool taken[MAX_QUEUES_PER_GPU + 1] = { false };

	for (uint32_t id = 0; id < process->queues.capacity; id++) {
		const struct queue *other = ids_get(&process->queues, id);

		if (other && other->device == queue->device && !other->sdma)
			taken[other->doorbell] = true;
	}
	while (taken[queue->doorbell])
		queue->doorbell++;
}

static int place(struct queue *queue, const struct abi_create_queue *args)
{
	const struct device *device = queue->device;

	if (device->aql_queues + device->sdma_queues >= MAX_QUEUES_PER_GPU)
		return refuse(ENOSPC, "a process has 255 queues on a GPU");
	if (faults_refuse_queue(device->index, queue->sdma, device->aql_queues,
				device->sdma_queues)) {
		stats_add(STAT_INJECTED_ERRORS, (int)device->index, 1);
		return queue->sdma ? -ENOMEM : -ENOSPC;
	}
	if (queue->sdma)
		return place_sdma(queue, args);
	place_aql(queue);
	return 0;
}

static void count(const struct queue *queue, int change)
{
	struct device *device = queue->device;

	*(queue->sdma ? &device->sdma_queues : &device->aql_queues) += change;
	process->queue_count += change;
	stats_add(STAT_LIVE_QUEUES, (int)device->index, change);
	if (queue->sdma)
		return;
	if (queue->priority >= FIRST_HIGH_PRIORITY)
		stats_add(STAT_LIVE_HIGH_QUEUES, (int)device->index, change);
	if (queue->priority < FIRST_MEDIUM_PRIORITY)
		stats_add(STAT_LIVE_LOW_QUEUES, (int)device->index, change);
	stats_add(STAT_LIVE_MASKED_UNITS, (int)device->index,
		  (int64_t)queue->masked_units * change);
}

static uint64_t ring_base(uint64_t address)
{
	return address / RING_ALIGNMENT * RING_ALIGNMENT;
}

static int start(struct queue *queue, struct abi_create_queue *args)
{
	struct device *device = queue->device;
	struct gpu_queue_config config = {
		.type = queue->sdma ? GPU_QUEUE_SDMA : GPU_QUEUE_AQL,
		.doorbell_id = queue->doorbell,
		.engine = queue->engine,
		.ring = ring_base(args->ring_base_address),
		.read_pointer = args->read_pointer_address,
		.write_pointer = args->write_pointer_address,
		.ring_size = args->ring_size,
	};
	struct buffer *doorbells;
	int error = mmio_doorbell_page(device, &doorbells);
	int id = error ? error
		       : ids_add(&process->queues, queue,
				 MAX_QUEUES_PER_PROCESS);

	if (id < 0)
		return -ENOMEM;
	config.id = id;
	config.doorbell = (uint64_t *)doorbells->bytes + queue->doorbell;
	config.doorbell_on_bus = config.doorbell;
	if (machine.stats)
		config.doorbell = NULL;
	if (gpu_queue_create(device->gpu, &config, &queue->hardware)) {
		ids_remove(&process->queues, id);
		return -ENOMEM;
	}
	if (!(args->queue_percentage & 0xff) || !config.ring)
		gpu_queue_update(queue->hardware, config.ring, config.ring_size,
				 false);
	mmio_connect(device, queue->doorbell, queue->hardware);
	count(queue, 1);
	stats_add(queue->sdma ? STAT_SDMA_QUEUES : STAT_AQL_QUEUES,
		  (int)device->index, 1);
	args->queue_id = id;
	args->doorbell_offset = abi_mmap_offset(ABI_MMAP_DOORBELL, device->id) |
				queue->doorbell * sizeof(uint64_t);
	return 0;
}

static void release(struct queue *queue)
{
	for (int which = 0; which < HELD_COUNT; which++)
		let_go(queue, which);
	if (queue->slot >= 0) {
		queue->device->sdma_slots[queue->engine] &=
			~(1u << queue->slot);
		shared_release(process->shared_fd,
			       shared_resource(queue->device, queue->engine,
					       queue->slot));
	}
	free(queue);
}

int ioctl_create_queue(void *data)
{
	struct abi_create_queue *args = data;
	struct device *device;
	struct queue *queue;
	int error = check_arguments(args);

	if (!error)
		error = device_bound(args->gpu_id, ESRCH, &device);
	if (error)
		return error;
	if (args->queue_type == ABI_QUEUE_SDMA_BY_ENGINE &&
	    args->sdma_engine_id >= engine_count(device))
		return refuse(EINVAL, "no SDMA engine %u",
			      args->sdma_engine_id);
	queue = malloc(sizeof(*queue));
	if (!queue)
		return -ENOMEM;
	*queue = (struct queue){
		.device = device,
		.sdma = args->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
		.priority = args->queue_priority,
		.slot = -1,
		.save_area = args->ctx_save_restore_address,
	};
	if (!queue->sdma && kfd_at_least(KFD_MINOR_METADATA_RING))
		queue->metadata_size = args->metadata_ring_size;
	error = hold_buffers(queue, args);
	if (!error)
		error = place(queue, args);
	if (!error)
		error = start(queue, args);
	if (error)
		release(queue);
	return error;
}

int ioctl_destroy_queue(void *data)
{
	uint32_t id = ((struct kfd_ioctl_destroy_queue_args *)data)->queue_id;
	struct queue *queue = ids_get(&process->queues, id);

	if (!queue)
		return refuse(EINVAL, "no queue %u", id);
	current.gpu = (int)queue->device->index;
	mmio_connect(queue->device, queue->doorbell, NULL);
	gpu_queue_destroy(queue->hardware);
	ids_remove(&process->queues, id);
	count(queue, -1);
	release(queue);
	return 0;
}

int ioctl_update_queue(void *data)
{
	struct kfd_ioctl_update_queue_args *args = data;
	struct queue *queue = ids_get(&process->queues, args->queue_id);
	uint64_t ring = args->ring_base_address;
	int error = check_ring(ring, &args->ring_size, args->queue_percentage,
			       args->queue_priority);

	if (error)
		return error;
	if (!queue)
		return refuse(EFAULT, "no queue %u", args->queue_id);
	if (ring && kfd_at_least(KFD_MINOR_LINUX_6_12) &&
	    hold(queue, HELD_RING, ring,
		 (uint64_t)args->ring_size + queue->metadata_size))
		return -EFAULT;
	count(queue, -1);
	queue->priority = args->queue_priority;
	count(queue, 1);
	gpu_queue_update(queue->hardware, ring_base(ring), args->ring_size,
			 ring && (args->queue_percentage & 0xff));
	return 0;
}

/* The CUs that the mask leaves out are counted, but keep running. */
int ioctl_set_cu_mask(void *data)
{
	const struct kfd_ioctl_set_cu_mask_args *args = data;
	struct queue *queue = ids_get(&process->queues, args->queue_id);
	uint32_t mask[1024 / 32] = { 0 };

	if (!args->num_cu_mask || args->num_cu_mask % 32)
		return refuse(EINVAL, "num_cu_mask is no multiple of 32");
	if (user_read(mask, args->cu_mask_ptr,
		      min_u64(args->num_cu_mask / 8, sizeof(mask))))
		return refuse(EFAULT, "the mask cannot be read");
	if (!queue)
		return refuse(EFAULT, "no queue %u", args->queue_id);

	const struct board *board = machine.gpu[queue->device->index].board;

	count(queue, -1);
	queue->masked_units = 0;
	for (unsigned i = 0; i < board->xccs * board->cus_per_xcc; i++)
		queue->masked_units += !(mask[i / 32] >> i % 32 & 1);
	count(queue, 1);
	return 0;
}

/* Linux: pqm_set_gws(). On gfx942 it only marks the queue as cooperative. */
int ioctl_alloc_queue_gws(void *data)
{
	struct kfd_ioctl_alloc_queue_gws_args *args = data;
	struct queue *queue = ids_get(&process->queues, args->queue_id);
	bool taken = false;

	if (!queue)
		return refuse(EINVAL, "no queue %u", args->queue_id);
	current.gpu = (int)queue->device->index;
	for (uint32_t id = 0; id < process->queues.capacity; id++) {
		const struct queue *other = ids_get(&process->queues, id);

		taken |= other && other->device == queue->device && other->gws;
	}
	args->first_gws = 0;
	if (args->num_gws && taken)
		return refuse(EBUSY, "a process has GWS on one queue of a GPU");
	if (!args->num_gws && !taken)
		return refuse(EINVAL, "no queue on this GPU has GWS");
	queue->gws = args->num_gws;
	return 0;
}

bool queues_use_svm(uint64_t start, uint64_t end)
{
	for (uint32_t id = 0; id < process->queues.capacity; id++) {
		const struct queue *queue = ids_get(&process->queues, id);

		if (queue && queue->svm_save_area.start < end &&
		    start < queue->svm_save_area.end)
			return true;
	}
	return false;
}

/* Linux: send_exception_work_handler(), which uses CPU addresses. */
static void tell_runtime(const struct queue *queue, uint64_t mask)
{
	struct abi_save_header header;
	uint64_t errors;

	if (user_read(&header, queue->save_area, sizeof(header)))
		return;
	if (!user_read(&errors, header.error_address, sizeof(errors))) {
		errors |= mask;
		user_write(header.error_address, &errors, sizeof(errors));
	}
	events_set(header.error_event_id);
}

void queues_on_error(void *owner, uint32_t id, enum gpu_error error)
{
	const struct queue *queue;

	kernel_lock();
	current = (struct call_context){ "queue error", NO_GPU };
	queue = ids_get(&process->queues, id);
	if (queue && queue->device == owner) {
		if (queue->sdma) {
			gpu_suspend(queue->device->gpu);
			events_signal_reset(queue->device);
		} else if (process->runtime_enabled) {
			tell_runtime(queue, UINT64_C(1) << (error - 1));
		}
	}
	kernel_unlock();
}

/* Linux: event_interrupt_wq_v9() and kfd_set_dbg_ev_from_interrupt(). */
void queues_on_trap(void *owner, uint32_t data)
{
	uint32_t doorbell = data & ((1u << TRAP_DOORBELL_BITS) - 1);
	uint32_t mask = data >> TRAP_DOORBELL_BITS & TRAP_CODES;
	bool told = false;

	kernel_lock();
	current = (struct call_context){ "trap", NO_GPU };
	for (uint32_t id = 0; id < process->queues.capacity && !told; id++) {
		const struct queue *queue = ids_get(&process->queues, id);

		told = mask & WAVE_CODES && process->runtime_enabled && queue &&
		       queue->device == owner && queue->doorbell == doorbell;
		if (told)
			tell_runtime(queue, mask);
	}
	kernel_unlock();
	if (!told)
		events_on_interrupt(owner, data, TRAP_DATA_BITS);
}
