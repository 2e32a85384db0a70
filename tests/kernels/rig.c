#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SLICE 1000000

static _Noreturn void stop(const char *why)
{
	fprintf(stderr, "rig: %s\n", why);
	exit(EXIT_FAILURE);
}

void *rig_allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		stop("out of memory");
	return memory;
}

static void *locate(struct rig_range range, uint64_t offset, size_t size)
{
	if (offset > range.size || size > range.size - offset)
		return NULL;
	return (char *)range.bytes + offset;
}

static int read_memory(void *context, uint64_t address, void *data, size_t size,
		       unsigned access)
{
	struct rig *rig = context;
	const void *bytes;

	if (address >= RIG_DATA)
		return rig->read(rig->context, address, data, size);
	if (address >= RIG_TABLE) {
		bytes = locate(rig->table, address - RIG_TABLE, size);
		rig->vector_table_reads += !(access & ISA_SCALAR);
	} else if (address >= RIG_KERNARGS) {
		bytes = locate(rig->kernargs, address - RIG_KERNARGS, size);
	} else {
		bytes = locate(rig->image, address - RIG_IMAGE, size);
	}
	if (bytes)
		memcpy(data, bytes, size);
	return !bytes;
}

static int write_memory(void *context, uint64_t address, const void *data,
			size_t size, unsigned access)
{
	struct rig *rig = context;

	(void)access;
	return address < RIG_DATA ||
	       rig->write(rig->context, address, data, size);
}

static const struct isa_memory memory = { .read = read_memory,
					  .write = write_memory };

struct rig *rig_create(void)
{
	struct rig *rig = rig_allocate(sizeof(*rig));

	rig->image.size = kfdrt_blit_image_size();
	rig->image.bytes = rig_allocate(rig->image.size);
	kfdrt_blit_write_image(rig->image.bytes, rig->descriptors);
	rig->code = isa_code_create();
	rig->group = isa_group_create();
	if (!rig->code || !rig->group)
		stop("out of memory");
	return rig;
}

void rig_destroy(struct rig *rig)
{
	isa_group_destroy(rig->group);
	isa_code_destroy(rig->code);
	free(rig->image.bytes);
	free(rig);
}

void rig_prepare_kernel(struct rig *rig, uint64_t descriptor,
			struct rig_range kernargs)
{
	struct isa_dispatch *dispatch = &rig->dispatch;
	struct isa_stop why;

	rig->kernargs = kernargs;
	dispatch->memory = &memory;
	dispatch->descriptor_address = RIG_IMAGE + descriptor;
	dispatch->kernarg_address = RIG_KERNARGS;
	dispatch->shared_base = 1ull << 48;
	dispatch->private_base = 2ull << 48;
	dispatch->strict = true;
	memcpy(dispatch->descriptor, (char *)rig->image.bytes + descriptor,
	       ISA_DESCRIPTOR_BYTES);
	if (isa_dispatch_prepare(dispatch, rig, &why) != ISA_DONE)
		stop(why.message);
}

void rig_prepare(struct rig *rig, const struct kfdrt_blit *blit)
{
	if (blit->grid % blit->workgroup || blit->grid >> 31)
		stop("the grid is out of bounds");
	rig->dispatch = (struct isa_dispatch){
		.grid = { blit->grid, 1, 1 },
		.group_size = { blit->workgroup, 1, 1 },
	};
	rig_prepare_kernel(
		rig, rig->descriptors[blit->kernel],
		(struct rig_range){ (void *)&blit->args, blit->args_size });
}

bool rig_resume(struct rig *rig)
{
	enum isa_status status;

	do {
		status = isa_group_run(rig->group, rig->code, SLICE);
		rig->instructions += isa_group_counts(rig->group)->instructions;
	} while (status == ISA_RUNNING);
	if (status != ISA_DONE && status != ISA_SLEEPING)
		stop(isa_group_stop(rig->group)->message);
	return status == ISA_DONE;
}

bool rig_start(struct rig *rig, uint32_t x)
{
	struct isa_place place = { .id = { x, 0, 0 }, .context = rig };

	if (isa_group_start(rig->group, &rig->dispatch, &place))
		stop("out of memory");
	return rig_resume(rig);
}

void rig_run(struct rig *rig, const struct kfdrt_blit *blit)
{
	rig_prepare(rig, blit);

	/* Backwards, since nothing may depend on the order. */
	for (uint32_t x = rig->dispatch.groups[0]; x--;)
		if (!rig_start(rig, x))
			stop("a copy went to sleep");
}
