/* The command processor, on the kernel's rings: gfx_v9_4_3.c in Linux. */
#include "engines.h"

#include "interrupts.h"
#include "memory.h"
#include "mmio.h"
#include "packets.h"
#include "ring.h"
#include "run_list.h"
#include "user_queue.h"

#define SELECT_REGISTER 0
#define WRITE_DATA_ONE_ADDRESS (1u << 16)
#define WAIT_EQUAL 3
#define WAIT_AFTER_WRITING 1
#define RELEASE_32_BITS 1
#define RELEASE_64_BITS 2
#define RESOURCES_OF_HIQ 1
#define UNMAP_BY_DOORBELL 0
#define UNMAP_BY_PASID 1

/* Packets name the GC registers of their own XCC by the first XCC's numbers. */
static uint32_t register_at(const struct ring *ring, uint32_t number)
{
	bool own = (number >= GC_BASE0 && number < GC_END0) ||
		   (number >= GC_BASE1 && number < GC_END1);

	return own ? number + ring->unit * DIE_STRIDE : number;
}

static uint32_t read_register(const struct ring *ring, uint32_t number)
{
	return mmio_read(ring->package, register_at(ring, number));
}

static void write_register(const struct ring *ring, uint32_t number,
			   uint32_t value)
{
	mmio_write(ring->package, register_at(ring, number), value);
}

static void write_data(const struct ring *ring, uint32_t length)
{
	uint32_t control = ring_word(ring, 1);
	uint32_t stride = !(control & WRITE_DATA_ONE_ADDRESS);
	uint64_t to = ring_pair(ring, 2);

	for (uint32_t i = 0; i + 4 < length; i++) {
		uint32_t value = ring_word(ring, 4 + i);

		if (FIELD(control, 8, 4) == SELECT_REGISTER)
			write_register(ring, to + i * stride, value);
		else
			memory_store32(ring->package, to + 4ull * i * stride,
				       value);
	}
}

/* Return: whether the wait is over. */
static bool wait_reg_mem(const struct ring *ring)
{
	uint32_t control = ring_word(ring, 1), reference = ring_word(ring, 4);
	uint32_t value;

	if (FIELD(control, 0, 3) != WAIT_EQUAL) {
		package_complain(ring->package,
				 "WAIT_REG_MEM %#x is not emulated", control);
		return true;
	}
	if (FIELD(control, 4, 2) != SELECT_REGISTER) {
		value = memory_load32(ring->package, ring_pair(ring, 2));
	} else if (FIELD(control, 6, 2) == WAIT_AFTER_WRITING) {
		write_register(ring, ring_word(ring, 2), reference);
		/*
		 * Whatever such a write starts has finished when it returns, so
		 * there is nothing to wait for.
		 */
		return true;
	} else {
		value = read_register(ring, ring_word(ring, 2));
	}
	return !((value ^ reference) & ring_word(ring, 5));
}

static void release_mem(const struct ring *ring)
{
	uint32_t control = ring_word(ring, 2);

	if (FIELD(control, 29, 3) == RELEASE_32_BITS)
		memory_store32(ring->package, ring_pair(ring, 3),
			       ring_word(ring, 5));
	else if (FIELD(control, 29, 3) == RELEASE_64_BITS)
		memory_store64(ring->package, ring_pair(ring, 3),
			       ring_pair(ring, 5));
	if (FIELD(control, 24, 3))
		ih_post(ring->package,
			(struct interrupt){
				IH_CLIENT_GRBM_CP, IH_SOURCE_END_OF_PIPE,
				ring->id, .node = ih_node_of_xcc(ring->unit) });
}

/* A KIQ maps the kernel's other rings. */
static void map_ring(const struct ring *kiq)
{
	uint32_t selectors = ring_word(kiq, 1);
	uint32_t queue = FIELD(selectors, 13, 3),
		 pipe = FIELD(selectors, 16, 2);
	uint32_t micro_engine = 1 + FIELD(selectors, 18, 1);
	uint32_t doorbell = DOORBELL_OFFSET(ring_word(kiq, 2));
	const struct ring *known = ring_find(kiq->package, doorbell);

	/* Each XCC of a partition is given the same HIQ. The first runs it. */
	if (!known || known->unit == kiq->unit)
		pm4_start_ring(kiq->package, kiq->unit, ring_pair(kiq, 3),
			       doorbell, queue << 4 | micro_engine << 2 | pipe);
}

static void unmap_queues(const struct ring *ring)
{
	uint32_t selector = FIELD(ring_word(ring, 1), 4, 2);
	uint32_t which = ring_word(ring, 2);

	if (selector == UNMAP_BY_DOORBELL)
		ring_stop(ring_find(ring->package, DOORBELL_OFFSET(which)));
	else
		user_queue_preempt(ring->package, ring->unit,
				   selector == UNMAP_BY_PASID ? which : 0);
}

static uint32_t run_packet(struct ring *ring)
{
	struct package *package = ring->package;
	uint32_t header = ring_word(ring, 0), length = pm4_length(header);

	if (length == 1 || PM4_OPCODE(header) == PM4_NOP)
		return length;

	uint32_t first = ring_word(ring, 1);

	package_trace(package, "XCC %u, doorbell %#x: PM4 %08x %08x",
		      ring->unit, ring->doorbell, header, first);
	switch (PM4_OPCODE(header)) {
	case PM4_ACQUIRE_MEM: /* The kernel's rings go through no cache. */
	case PM4_RUN_CLEANER_SHADER: /* Each wave starts with fresh registers.
				      */
		break;
	case PM4_WRITE_DATA:
		write_data(ring, length);
		break;
	case PM4_WAIT_REG_MEM:
		return wait_reg_mem(ring) ? length : 0;
	case PM4_INDIRECT_BUFFER:
		ring_call(ring, FIELD(ring_word(ring, 3), 24, 4),
			  ring_pair(ring, 1), FIELD(ring_word(ring, 3), 0, 20));
		break;
	case PM4_COPY_DATA:
		memory_store32(package, ring_pair(ring, 4),
			       read_register(ring, ring_word(ring, 2)));
		break;
	case PM4_RELEASE_MEM:
		release_mem(ring);
		break;
	case PM4_SET_UCONFIG_REG:
		write_register(ring, UCONFIG_REGISTERS + FIELD(first, 0, 16),
			       ring_word(ring, 2));
		break;
	case PM4_INVALIDATE_TLBS:
		process_invalidate(package, FIELD(first, 5, 16), 0);
		break;
	case PM4_SET_RESOURCES:
		if (FIELD(first, 29, 3) == RESOURCES_OF_HIQ)
			ring->vmids = first;
		break;
	case PM4_MAP_QUEUES:
		map_ring(ring);
		break;
	case PM4_UNMAP_QUEUES:
		unmap_queues(ring);
		break;
	case PM4_QUERY_STATUS:
		memory_store64(package, ring_pair(ring, 3), ring_pair(ring, 5));
		break;
	case PM4_RUN_LIST:
		run_list(ring, ring_pair(ring, 1) & ~3ull,
			 FIELD(ring_word(ring, 3), 0, 20));
		break;
	default:
		package_complain(package, "PM4 packet %#010x is not emulated",
				 header);
	}
	return length;
}

void pm4_start_ring(struct package *package, unsigned xcc, uint64_t mqd,
		    uint32_t doorbell, uint32_t id)
{
	uint32_t control = memory_load32(package, mqd + CP_HQD_PQ_CONTROL);

	ring_start(&(struct ring){
		.package = package,
		.run_packet = run_packet,
		.unit = xcc,
		.doorbell = doorbell,
		.id = id,
		.read_report = memory_load64(package,
					     mqd + CP_HQD_PQ_RPTR_REPORT_ADDR),
		.packets = { memory_load64(package, mqd + CP_HQD_PQ_BASE) << 8,
			     PQ_CONTROL_BYTES(control) / 4 - 1, 0, 0 },
	});
}
