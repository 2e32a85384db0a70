/*
 * From a kernel descriptor to the first state of a workgroup's waves. Layout:
 * "Kernel Descriptor" and "Initial Kernel Execution State" in LLVM's
 * AMDGPUUsage.
 */
#include "code.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct descriptor {
	uint32_t lds_bytes, private_bytes, kernarg_bytes, reserved0;
	uint64_t entry_offset;
	uint32_t reserved1[5];
	uint32_t rsrc3, rsrc1, rsrc2;
	uint16_t properties, preload;
	uint32_t reserved2;
};
static_assert(sizeof(struct descriptor) == ISA_DESCRIPTOR_BYTES, "64 bytes");
static_assert(offsetof(struct descriptor, rsrc3) == 44, "after the gap");

enum property {
	PRIVATE_SEGMENT_BUFFER = 1 << 0,
	DISPATCH_POINTER = 1 << 1,
	QUEUE_POINTER = 1 << 2,
	KERNARG_POINTER = 1 << 3,
	DISPATCH_ID = 1 << 4,
	FLAT_SCRATCH_INIT = 1 << 5,
	PRIVATE_SEGMENT_SIZE = 1 << 6,
	WAVE32 = 1 << 10,
};

enum {
	RSRC2_PRIVATE = 1 << 0,
	RSRC2_GROUP_ID_X = 1 << 7,
	RSRC2_GROUP_INFO = 1 << 10,
	ENTRY_ALIGNMENT = 256,
	PRELOAD_PROLOGUE_BYTES = 256,
	LDS_GRANULE = 512,
	PRIVATE_GRANULE = 16,
	/*
	 * Fresh registers are filled with this byte, which makes an unmapped
	 * address and a NaN.
	 */
	POISON = 0xff,
};

static uint32_t round_up(uint32_t value, uint32_t unit)
{
	return (value + unit - 1) / unit * unit;
}

static const char *check_shape(struct isa_dispatch *dispatch)
{
	uint64_t lanes = 1;

	for (unsigned i = 0; i < 3; i++) {
		uint32_t size = dispatch->group_size[i];

		if (!size || !dispatch->grid[i])
			return "a dimension is zero";
		lanes *= size;
		if (lanes > ISA_MAX_GROUP_LANES)
			return "the workgroup has over 1024 work-items";
		dispatch->groups[i] = (dispatch->grid[i] - 1) / size + 1;
	}
	if (dispatch->lds_bytes > ISA_MAX_LDS_BYTES)
		return "the workgroup asks for over 64 KiB of LDS";
	if (dispatch->private_bytes > ISA_MAX_PRIVATE_BYTES)
		return "a work-item asks for over 128 KiB of private memory";
	return NULL;
}

static const char *read_descriptor(struct isa_dispatch *dispatch,
				   const struct descriptor *kd)
{
	uint32_t registers = (isa_field(kd->rsrc1, 0, 6) + 1) * 8;

	dispatch->rsrc1 = kd->rsrc1;
	dispatch->rsrc2 = kd->rsrc2;
	dispatch->kernarg_bytes = kd->kernarg_bytes;
	dispatch->fixed_lds_bytes = kd->lds_bytes;
	dispatch->fixed_private_bytes = kd->private_bytes;
	dispatch->uses_scratch = kd->rsrc2 & RSRC2_PRIVATE;
	dispatch->entry = dispatch->descriptor_address + kd->entry_offset;
	dispatch->user_sgpr_count = isa_field(kd->rsrc2, 1, 5);
	dispatch->vgpr_count = (isa_field(kd->rsrc3, 0, 6) + 1) * 4;
	if (dispatch->vgpr_count > registers)
		return "accum_offset lies beyond the wave's registers";
	dispatch->agpr_count = registers - dispatch->vgpr_count;
	if (dispatch->entry % ENTRY_ALIGNMENT)
		return "the entry point is not aligned to 256 bytes";
	if (dispatch->user_sgpr_count > ISA_MAX_USER_SGPRS)
		return "over 16 user SGPRs";
	if (kd->properties & WAVE32)
		return "gfx942 has no wave32";
	if (kd->properties & (PRIVATE_SEGMENT_BUFFER | FLAT_SCRATCH_INIT))
		return "scratch SGPRs are asked for, but gfx942 sets up scratch itself";
	return NULL;
}

/* Return: how many SGPRs the descriptor's properties fill. */
static unsigned fill_user_sgprs(struct isa_dispatch *dispatch,
				unsigned properties)
{
	const uint64_t pairs[] = { dispatch->packet_address,
				   dispatch->queue_address,
				   dispatch->kernarg_address,
				   dispatch->dispatch_id };
	uint32_t *sgprs = dispatch->user_sgprs;
	unsigned count = 0;

	memset(dispatch->user_sgprs, POISON, sizeof(dispatch->user_sgprs));
	for (unsigned i = 0; i < ISA_COUNT(pairs); i++) {
		if (!(properties & DISPATCH_POINTER << i))
			continue;
		sgprs[count++] = (uint32_t)pairs[i];
		sgprs[count++] = (uint32_t)(pairs[i] >> 32);
	}
	if (properties & PRIVATE_SEGMENT_SIZE)
		sgprs[count++] = round_up(dispatch->private_bytes, 4);
	return count;
}

static enum isa_status refuse(const struct isa_dispatch *dispatch,
			      struct isa_stop *stop, enum isa_status status,
			      const char *why)
{
	stop->pc = dispatch->descriptor_address;
	snprintf(stop->message, sizeof(stop->message),
		 "kernel descriptor at %#" PRIx64 ": %s", stop->pc, why);
	return status;
}

enum isa_status isa_dispatch_prepare(struct isa_dispatch *dispatch,
				     void *context, struct isa_stop *stop)
{
	struct descriptor kd;
	const char *error = check_shape(dispatch);
	unsigned filled, preloaded;

	memcpy(&kd, dispatch->descriptor, sizeof(kd));
	*stop = (struct isa_stop){ 0 };
	if (!error)
		error = read_descriptor(dispatch, &kd);
	if (error)
		return refuse(dispatch, stop, ISA_VIOLATION, error);
	filled = fill_user_sgprs(dispatch, kd.properties);
	preloaded = isa_field(kd.preload, 0, 7);
	if (filled + preloaded > dispatch->user_sgpr_count)
		return refuse(dispatch, stop, ISA_VIOLATION,
			      "it enables more user SGPRs than it counts");
	if (!preloaded || dispatch->no_preload)
		return ISA_DONE;
	dispatch->entry += PRELOAD_PROLOGUE_BYTES;
	stop->address = dispatch->kernarg_address + 4 * (kd.preload >> 7);
	stop->access = ISA_READ;
	if (dispatch->memory->read(context, stop->address,
				   dispatch->user_sgprs + filled, 4 * preloaded,
				   ISA_READ))
		return refuse(dispatch, stop, ISA_FAULT,
			      "the kernargs to preload cannot be read");
	return ISA_DONE;
}

struct isa_group *isa_group_create(void)
{
	struct isa_group *group =
		aligned_alloc(64, round_up(sizeof(*group), 64));

	if (group)
		memset(group, 0, offsetof(struct isa_group, lds));
	return group;
}

void isa_group_destroy(struct isa_group *group)
{
	if (!group)
		return;
	/*
	 * The group may be parked inside a memory access that will never
	 * return.
	 */
	isa_code_leave(group);
	for (unsigned i = 0; i < ISA_MAX_WAVES; i++)
		free(group->waves[i]);
	free(group->private_memory);
	free(group);
}

/* Registers are left untouched, so that unused ones cost no memory. */
static int reserve(struct isa_group *group, size_t private_bytes)
{
	for (unsigned i = 0; i < group->wave_count; i++) {
		struct isa_wave *wave = group->waves[i];

		if (wave)
			continue;
		wave = aligned_alloc(64, round_up(sizeof(*wave), 64));
		if (!wave)
			return -ENOMEM;
		memset(wave->s, 0, sizeof(wave->s));
		memset(&wave->loads, 0, sizeof(wave->loads));
		group->waves[i] = wave;
	}
	if (private_bytes > group->private_capacity) {
		free(group->private_memory);
		group->private_memory = malloc(private_bytes);
		group->private_capacity =
			group->private_memory ? private_bytes : 0;
		if (!group->private_memory)
			return -ENOMEM;
	}
	return 0;
}

static void poison(struct isa_wave *wave, const struct isa_dispatch *dispatch)
{
	size_t row = ISA_WAVE_LANES * sizeof(uint32_t);

	memset(wave->s, POISON, sizeof(wave->s));
	memset(isa_vgpr(wave, 0), POISON, dispatch->vgpr_count * row);
	if (dispatch->agpr_count <= ISA_VGPRS - ISA_AGPR)
		memset(isa_vgpr(wave, ISA_AGPR), POISON,
		       dispatch->agpr_count * row);
	isa_loads_reset(&wave->loads);
}

static void set_sgprs(struct isa_wave *wave, const struct isa_group *group)
{
	const struct isa_dispatch *dispatch = group->dispatch;
	unsigned next = dispatch->user_sgpr_count;

	memcpy(wave->s, dispatch->user_sgprs, next * sizeof(uint32_t));
	for (unsigned i = 0; i < 3; i++) {
		if (dispatch->rsrc2 & RSRC2_GROUP_ID_X << i)
			wave->s[next++] = group->place.id[i];
		wave->s[ISA_TTMP + 8 + i] = group->place.id[i];
	}
	if (dispatch->rsrc2 & RSRC2_GROUP_INFO)
		wave->s[next] =
			(wave->index ? 0 : 1U << 31) | group->wave_count;
}

/* v0 holds x, y and z in ten bits each, as far as the kernel asks for them. */
static void set_item_ids(struct isa_wave *wave, const uint32_t size[3],
			 uint32_t rsrc2)
{
	static const uint32_t enabled[] = { 0x3ff, 0xfffff, ~0U, ~0U };
	uint32_t first = wave->index * ISA_WAVE_LANES;
	uint32_t left = size[0] * size[1] * size[2] - first;
	uint32_t mask = enabled[isa_field(rsrc2, 11, 2)];
	uint32_t x = first % size[0], y = first / size[0] % size[1];
	uint32_t z = first / size[0] / size[1];

	isa_set_pair(wave, ISA_EXEC,
		     left < ISA_WAVE_LANES ? (1ULL << left) - 1
					   : ISA_ALL_LANES);
	for (unsigned lane = 0; lane < ISA_WAVE_LANES; lane++) {
		wave->v[lane] = (x | y << 10 | z << 20) & mask;
		if (++x < size[0])
			continue;
		x = 0;
		y = y + 1 < size[1] ? y + 1 : 0;
		z += !y;
	}
}

static void start_wave(struct isa_group *group, unsigned index,
		       const uint32_t size[3])
{
	const struct isa_dispatch *dispatch = group->dispatch;
	struct isa_wave *wave = group->waves[index];
	size_t private_bytes = (size_t)group->private_bytes * ISA_WAVE_LANES;

	if (dispatch->strict)
		poison(wave, dispatch);
	wave->group = group;
	wave->index = index;
	wave->pc = dispatch->entry;
	wave->state = ISA_WAVE_READY;
	wave->scc = false;
	wave->flat_queues = 0;
	wave->trap = (struct isa_trap_state){ 0 };
	/* Rounding and denormals, DX10_CLAMP, IEEE, exceptions, FP16_OVFL. */
	wave->mode = isa_field(dispatch->rsrc1, 12, 8) |
		     isa_field(dispatch->rsrc1, 21, 1) << 8 |
		     isa_field(dispatch->rsrc1, 23, 1) << 9 |
		     isa_field(dispatch->rsrc2, 24, 7) << 12 |
		     isa_field(dispatch->rsrc1, 26, 1) << 23;
	wave->private_memory =
		private_bytes ? group->private_memory + index * private_bytes
			      : NULL;
	set_sgprs(wave, group);
	set_item_ids(wave, size, dispatch->rsrc2);
}

int isa_group_start(struct isa_group *group,
		    const struct isa_dispatch *dispatch,
		    const struct isa_place *place)
{
	uint32_t size[3], lanes = 1;

	for (unsigned i = 0; i < 3; i++) {
		uint32_t whole = dispatch->group_size[i];
		uint32_t left = dispatch->grid[i] - place->id[i] * whole;

		size[i] = left < whole ? left : whole;
		lanes *= size[i];
	}
	group->dispatch = dispatch;
	group->place = *place;
	group->wave_count = round_up(lanes, ISA_WAVE_LANES) / ISA_WAVE_LANES;
	group->live = group->at_barrier = group->turn = 0;
	group->lds_bytes = round_up(dispatch->lds_bytes, LDS_GRANULE);
	group->private_bytes =
		dispatch->uses_scratch
			? round_up(dispatch->private_bytes, PRIVATE_GRANULE)
			: 0;
	group->status = ISA_NO_MEMORY;
	if (reserve(group, (size_t)group->private_bytes * ISA_WAVE_LANES *
				   group->wave_count))
		return -ENOMEM;
	if (dispatch->strict)
		memset(group->lds, POISON, group->lds_bytes);
	for (unsigned i = 0; i < group->wave_count; i++)
		start_wave(group, i, size);
	group->live = group->wave_count;
	group->status = ISA_RUNNING;
	return 0;
}
