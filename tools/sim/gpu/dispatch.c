/*
 * A workgroup runs until it ends or has had its slice. Only then does another
 * start beside it, so most kernels need a single set of registers, while groups
 * that wait for each other still all become resident.
 */
#include "dispatch.h"

#include "amd_queue.h"
#include "cache.h"
#include "page_table.h"
#include "pcie.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The budgets and slices count wave instructions. */
#define RUN_BUDGET 16384
#define GROUP_SLICE 8192
/* All the workgroups that only poll or sleep share this. */
#define WAITING_BUDGET 1024
#define WAITING_SLICE 32

/* What a compute unit shares among its resident workgroups. */
#define CU_SIMDS 4
#define SIMD_WAVES 8
#define SIMD_REGISTERS 512
#define LDS_GRANULE 512

#define MAX_SPARE_GROUPS 4
#define KERNARG_ALIGNMENT 16
#define LDS_APERTURE (1ull << 48)
#define SCRATCH_APERTURE (2ull << 48)

struct workgroup {
	struct workgroup *next;
	struct isa_group *waves;
	struct shader_context context;
	bool waiting;
};

static void check_shape(struct gpu_queue *queue,
			const struct aql_dispatch_packet *packet)
{
	uint64_t lanes = 1;

	if (packet->dimensions < 1 || packet->dimensions > 3)
		hw_fail(queue, GPU_ERROR_DISPATCH_DIMENSIONS,
			"a dispatch has %u dimensions", packet->dimensions);
	for (unsigned i = 0; i < 3; i++) {
		bool unused = i >= packet->dimensions;

		if (!packet->grid[i] || !packet->group_size[i] ||
		    (unused && (packet->grid[i] | packet->group_size[i]) != 1))
			hw_fail(queue, GPU_ERROR_DISPATCH_DIMENSIONS,
				"a dispatch of %u dimensions has grid %u and workgroup %u along %c",
				packet->dimensions, packet->grid[i],
				packet->group_size[i], "xyz"[i]);
		lanes *= packet->group_size[i];
	}
	if (lanes > ISA_MAX_GROUP_LANES)
		hw_fail(queue, GPU_ERROR_DISPATCH_WORKGROUP_SIZE,
			"a workgroup has %" PRIu64 " work-items", lanes);
}

static void check_packet(struct gpu_queue *queue,
			 const struct aql_dispatch_packet *packet)
{
	check_shape(queue, packet);
	if (packet->lds_bytes > ISA_MAX_LDS_BYTES)
		hw_fail(queue, GPU_ERROR_DISPATCH_GROUP_SEGMENT,
			"a dispatch asks for %u bytes of LDS",
			packet->lds_bytes);
	if (!packet->descriptor || packet->descriptor % ISA_DESCRIPTOR_BYTES)
		hw_fail(queue, GPU_ERROR_DISPATCH_CODE,
			"kernel descriptor %#" PRIx64
			" is null or not 64-aligned",
			packet->descriptor);
	if (packet->kernargs % KERNARG_ALIGNMENT)
		hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
			"kernargs at %#" PRIx64 " are not 16-aligned",
			packet->kernargs);
}

static _Noreturn void fail_for_memory(struct gpu_queue *queue)
{
	hw_fail(queue, GPU_ERROR_WAVE_ABORT,
		"the host has no memory left to run this kernel in");
}

void dispatch_begin(struct dispatch *dispatch, struct gpu_queue *queue,
		    const union aql_packet *packet, uint64_t slot)
{
	const struct aql_dispatch_packet *fields = &packet->dispatch;
	struct isa_dispatch *isa = &dispatch->isa;
	struct gpu *gpu = queue->gpu;

	check_packet(queue, fields);
	if (!gpu->code)
		gpu->code = isa_code_create();
	if (!gpu->code || (hw.options.hostile && !cache_create(gpu)))
		fail_for_memory(queue);

	memcpy(isa->descriptor, hw_host(queue, fields->descriptor, GPU_READ),
	       sizeof(isa->descriptor));
	isa->memory = &shader_memory;
	isa->descriptor_address = fields->descriptor;
	isa->packet_address = slot;
	isa->queue_address = amd_queue_address(queue);
	isa->kernarg_address = fields->kernargs;
	isa->dispatch_id = queue->read;
	for (unsigned i = 0; i < 3; i++) {
		isa->grid[i] = fields->grid[i];
		isa->group_size[i] = fields->group_size[i];
	}
	isa->lds_bytes = fields->lds_bytes;
	isa->private_bytes = fields->private_bytes;
	isa->shared_base = LDS_APERTURE;
	isa->private_base = SCRATCH_APERTURE;
	isa->strict = hw.options.hostile;
	isa->doorbell_id = queue->config.doorbell_id;

	dispatch->packet = *packet;
	dispatch->start_time = amd_queue_start_time(queue);
	dispatch->prepared = false;
	dispatch->started = 0;
	dispatch->turn = &dispatch->resident;
	dispatch->stalled_since = 0;
	dispatch->next_look = 0;
}

static _Noreturn void stop(struct gpu_queue *queue, enum isa_status status,
			   const struct isa_stop *why)
{
	switch (status) {
	case ISA_FAULT: /* The page tables have reported it. */
		hw_abort();
	case ISA_TRAP: /* In a trap handler. */
	case ISA_ILLEGAL:
	case ISA_HAZARD:
		hw_fail(queue, GPU_ERROR_ILLEGAL_INSTRUCTION, "%s",
			why->message);
	case ISA_NO_MEMORY:
		fail_for_memory(queue);
	default:
		hw_fail(queue, GPU_ERROR_MEMORY_VIOLATION, "%s", why->message);
	}
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* A stride that is coprime to the count visits every workgroup once. */
static void choose_order(struct dispatch *dispatch, unsigned xccs)
{
	dispatch->position = 0;
	dispatch->stride = 1;
	dispatch->first_xcc = 0;
	if (!hw.options.hostile)
		return;
	dispatch->first_xcc = hw_random(xccs);
	dispatch->position = hw_random(dispatch->groups);
	do
		dispatch->stride = hw_random(dispatch->groups);
	while (common_divisor(dispatch->stride, dispatch->groups) != 1);
}

/* As on a board, workgroups that wait for more than fit will wait for ever. */
static unsigned groups_per_cu(const struct isa_dispatch *isa)
{
	unsigned lanes =
		isa->group_size[0] * isa->group_size[1] * isa->group_size[2];
	unsigned waves = SIMD_REGISTERS / (isa->vgpr_count + isa->agpr_count);
	unsigned granules = (isa->lds_bytes + LDS_GRANULE - 1) / LDS_GRANULE;
	unsigned groups = CU_SIMDS * (waves < SIMD_WAVES ? waves : SIMD_WAVES) /
			  ((lanes + ISA_WAVE_LANES - 1) / ISA_WAVE_LANES);

	if (granules && groups > ISA_MAX_LDS_BYTES / LDS_GRANULE / granules)
		groups = ISA_MAX_LDS_BYTES / LDS_GRANULE / granules;
	return groups ? groups : 1;
}

/* Preloaded kernargs are read here, after the read pointer has moved. */
static void prepare(struct dispatch *dispatch, struct gpu_queue *queue)
{
	struct shader_context context = { queue, &dispatch->isa, 0, false };
	const uint32_t *groups = dispatch->isa.groups;
	struct isa_stop why;
	enum isa_status status =
		isa_dispatch_prepare(&dispatch->isa, &context, &why);

	if (status == ISA_VIOLATION ||
	    (status == ISA_FAULT && !queue->gpu->halted && !queue->destroyed))
		hw_fail(queue, GPU_ERROR_DISPATCH_CODE, "%s", why.message);
	if (status != ISA_DONE)
		stop(queue, status, &why);
	if (__builtin_mul_overflow((uint64_t)groups[0] * groups[1], groups[2],
				   &dispatch->groups))
		hw_fail(queue, GPU_ERROR_DISPATCH_DIMENSIONS,
			"a dispatch has more than 2^64 workgroups");
	pcie_count(queue->gpu, GPU_COUNT_PCIE_KERNARG_BYTES,
		   dispatch->isa.kernarg_address, dispatch->isa.kernarg_bytes);
	choose_order(dispatch, queue->gpu->config.xccs);
	dispatch->max_resident = queue->gpu->config.xccs *
				 queue->gpu->config.cus_per_xcc *
				 groups_per_cu(&dispatch->isa);
	dispatch->prepared = true;
}

static struct isa_place next_place(struct dispatch *dispatch,
				   const struct gpu_config *config)
{
	const uint32_t *groups = dispatch->isa.groups;
	uint64_t number = dispatch->position;

	dispatch->started++;
	dispatch->position = (number + dispatch->stride) % dispatch->groups;
	return (struct isa_place){
		.id = { number % groups[0], number / groups[0] % groups[1],
			number / groups[0] / groups[1] },
		.xcc = (number + dispatch->first_xcc) % config->xccs,
		.cu = number / config->xccs % config->cus_per_xcc,
	};
}

/*
 * Start the next workgroup, and add it at the end of the list of resident ones.
 */
static bool start_group(struct dispatch *dispatch, struct gpu_queue *queue)
{
	const struct gpu_config *config = &queue->gpu->config;
	struct workgroup *group = dispatch->spare;

	if (dispatch->started == dispatch->groups ||
	    dispatch->resident_count >= dispatch->max_resident)
		return false;
	if (!group && !(group = calloc(1, sizeof(*group))))
		fail_for_memory(queue);
	dispatch->spare = group->next;
	group->next = NULL;
	*dispatch->turn = group;
	dispatch->resident_count++;

	struct isa_place place = next_place(dispatch, config);

	place.context = &group->context;
	group->context = (struct shader_context){ queue, &dispatch->isa,
						  place.xcc, false };
	group->waiting = false;
	if (!group->waves)
		group->waves = isa_group_create();
	if (!group->waves ||
	    isa_group_start(group->waves, &dispatch->isa, &place))
		fail_for_memory(queue);
	hw_count(queue->gpu, GPU_COUNT_WORKGROUPS, 1);
	hw_count(queue->gpu, GPU_COUNT_XCC_WORKGROUPS + place.xcc, 1);
	return true;
}

static void free_groups(struct workgroup **list)
{
	while (*list) {
		struct workgroup *group = *list;

		*list = group->next;
		if (group->waves)
			isa_group_destroy(group->waves);
		free(group);
	}
}

static void end_group(struct dispatch *dispatch)
{
	struct workgroup *group = *dispatch->turn;

	*dispatch->turn = group->next;
	group->next = NULL;
	if (--dispatch->resident_count >= MAX_SPARE_GROUPS) {
		free_groups(&group);
		return;
	}
	group->next = dispatch->spare;
	dispatch->spare = group;
}

static uint64_t slice_for(const struct dispatch *dispatch,
			  const struct workgroup *group)
{
	if (group->waiting)
		return WAITING_SLICE +
		       WAITING_BUDGET / dispatch->resident_count;
	if (hw.options.hostile && !hw_random(8))
		return 1 + hw_random(256);
	return GROUP_SLICE;
}

/* Return: whether the group has ended. */
static bool run_group(struct workgroup *group, uint64_t slice, uint64_t *work)
{
	struct gpu_queue *queue = group->context.queue;
	const struct isa_counts *counts = isa_group_counts(group->waves);
	uint64_t ran = 0, writes = 0;
	enum isa_status status;
	bool slept = false;

	group->context.polled = false;
	/*
	 * Keep running after an s_sleep, or a delay loop that counts its sleeps
	 * would take far too long.
	 */
	do {
		status = isa_group_run(group->waves, queue->gpu->code,
				       slice - ran);
		hw_count(queue->gpu, GPU_COUNT_INSTRUCTIONS,
			 counts->instructions);
		ran += counts->instructions + 1;
		writes += counts->writes;
		slept |= status == ISA_SLEEPING;
	} while (status == ISA_SLEEPING && group->waiting && ran < slice);
	*work += ran;

	if (status >= ISA_TRAP)
		stop(queue, status, isa_group_stop(group->waves));
	group->waiting = status != ISA_DONE &&
			 (slept || (group->context.polled && !writes));
	return status == ISA_DONE;
}

/* Return: whether any group did more than wait. */
static bool run_groups(struct dispatch *dispatch, struct gpu_queue *queue,
		       uint64_t *work)
{
	uint64_t until = *work + RUN_BUDGET;
	bool moved = false;

	while (*work < until) {
		bool fresh = !*dispatch->turn;

		if (fresh && !start_group(dispatch, queue)) {
			dispatch->turn = &dispatch->resident;
			break;
		}

		struct workgroup *group = *dispatch->turn;
		bool ended = run_group(group, slice_for(dispatch, group), work);

		moved |= fresh || !group->waiting;
		if (ended) {
			end_group(dispatch);
			continue;
		}
		dispatch->turn = &group->next;
		/*
		 * Go back to the older workgroups, so that they finish before
		 * more start.
		 */
		if (fresh && !group->waiting) {
			dispatch->turn = &dispatch->resident;
			break;
		}
	}
	return moved;
}

enum hw_progress dispatch_run(struct dispatch *dispatch,
			      struct gpu_queue *queue, uint64_t *work)
{
	if (hw.now < dispatch->next_look && !hw.kicked)
		return HW_STALLED;
	if (!dispatch->prepared)
		prepare(dispatch, queue);

	queue->client = "shader";

	bool moved = run_groups(dispatch, queue, work);

	queue->client = queue->engine->name;
	if (moved || !dispatch->stalled_since)
		dispatch->stalled_since = moved ? 0 : hw.now;
	dispatch->next_look =
		moved ? 0
		      : hw.now + hw_back_off(hw.now - dispatch->stalled_since);
	return moved ? HW_BUSY : HW_STALLED;
}

void dispatch_release(struct dispatch *dispatch)
{
	free_groups(&dispatch->resident);
	free_groups(&dispatch->spare);
}
