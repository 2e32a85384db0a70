#include "rig.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IMAGE_BYTES (2 << 20)
/* Odd and small, so that waves are suspended at all kinds of places. */
#define SLICE 997
#define STACK_BYTES 1024

static bool map(void *context, uint64_t address, unsigned access,
		struct isa_span *span)
{
	const struct rig *rig = context;

	(void)access;
	/* One page, so that a wave's accesses often cross an end. */
	*span = (struct isa_span){ address & ~4095ULL, 4096,
				   (void *)(address & ~4095ULL), NULL };
	return !rig->slow && address >= RIG_FIRST_ADDRESS;
}

static int load(void *context, uint64_t address, void *data, size_t size,
		unsigned access)
{
	struct rig *rig = context;

	if (address < RIG_FIRST_ADDRESS)
		return -EFAULT;
	memcpy(data, (void *)address, size);
	if (!(access & (ISA_FETCH | ISA_SCALAR))) {
		rig->reads++;
		rig->last_access = access;
	}
	return 0;
}

static int store(void *context, uint64_t address, const void *data, size_t size,
		 unsigned access)
{
	struct rig *rig = context;

	if (address < RIG_FIRST_ADDRESS)
		return -EFAULT;
	memcpy((void *)address, data, size);
	rig->writes++;
	rig->last_access = access;
	return 0;
}

static int update(void *context, uint64_t address,
		  const struct isa_atomic *atomic, unsigned access,
		  uint64_t *old)
{
	(void)context, (void)access;
	if (address < RIG_FIRST_ADDRESS)
		return -EFAULT;
	*old = isa_atomic_apply(atomic, (void *)address);
	return 0;
}

static void control(void *context, enum isa_cache_op op, unsigned access)
{
	struct rig *rig = context;

	rig->last_cache_op = op;
	rig->last_access = access;
}

static const struct isa_memory memory = {
	.map = map,
	.read = load,
	.write = store,
	.atomic = update,
	.cache = control,
};

static void load_object(struct rig *rig, const char *object)
{
	char path[4096];
	const Elf64_Ehdr *header;
	const Elf64_Phdr *segments;
	FILE *file;

	snprintf(path, sizeof(path), TOP_BUILDDIR "/tests/sim/isa/%s", object);
	file = fopen(path, "rb");
	rig->file = malloc(IMAGE_BYTES);
	rig->image = aligned_alloc(4096, IMAGE_BYTES);
	ck_assert_msg(file && rig->file && rig->image, "cannot load %s", path);
	ck_assert_uint_lt(fread(rig->file, 1, IMAGE_BYTES, file),
			  IMAGE_BYTES / 2);
	fclose(file);
	header = (void *)rig->file;
	segments = (void *)(rig->file + header->e_phoff);
	for (unsigned i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD)
			memcpy(rig->image + segments[i].p_vaddr,
			       rig->file + segments[i].p_offset,
			       segments[i].p_filesz);
}

struct rig *rig_create(const char *object)
{
	struct rig *rig = calloc(1, sizeof(*rig));

	ck_assert_ptr_nonnull(rig);
	rig->code = isa_code_create();
	rig->group = isa_group_create();
	ck_assert(rig->code && rig->group);
	rig->dispatch = (struct isa_dispatch){
		.memory = &memory,
		.shared_base = 1ULL << 48,
		.private_base = 2ULL << 48,
		.strict = true,
	};
	if (object)
		load_object(rig, object);
	return rig;
}

struct rig *rig_create_level(const char *stem, int level)
{
	char name[64];

	snprintf(name, sizeof(name), "%s-O%c.hsaco", stem, "013"[level]);
	return rig_create(name);
}

void rig_destroy(struct rig *rig)
{
	isa_code_destroy(rig->code);
	isa_group_destroy(rig->group);
	free(rig->file);
	free(rig->image);
	free(rig);
}

static const uint8_t *find_symbol(const struct rig *rig, const char *name)
{
	const Elf64_Ehdr *header = (void *)rig->file;
	const Elf64_Shdr *sections = (void *)(rig->file + header->e_shoff);

	for (unsigned i = 0; i < header->e_shnum; i++) {
		const Elf64_Shdr *table = &sections[i];
		const Elf64_Sym *symbols;
		const char *names;

		if (table->sh_type != SHT_DYNSYM)
			continue;
		symbols = (void *)(rig->file + table->sh_offset);
		names = (char *)rig->file + sections[table->sh_link].sh_offset;
		for (size_t s = 0; s < table->sh_size / sizeof(*symbols); s++)
			if (!strcmp(names + symbols[s].st_name, name))
				return rig->image + symbols[s].st_value;
	}
	ck_abort_msg("no symbol %s", name);
}

void rig_select(struct rig *rig, const char *name)
{
	struct isa_dispatch *dispatch = &rig->dispatch;
	const uint8_t *descriptor;
	char symbol[128];

	snprintf(symbol, sizeof(symbol), "%s.kd", name);
	descriptor = find_symbol(rig, symbol);
	dispatch->descriptor_address = (uintptr_t)descriptor;
	memcpy(dispatch->descriptor, descriptor, ISA_DESCRIPTOR_BYTES);
	memcpy(&dispatch->lds_bytes, descriptor, 4);
	memcpy(&dispatch->private_bytes, descriptor + 4, 4);
	dispatch->private_bytes += STACK_BYTES;
}

enum isa_status rig_prepare(struct rig *rig, const void *kernargs,
			    uint32_t grid, uint32_t group_size)
{
	struct isa_dispatch *dispatch = &rig->dispatch;

	dispatch->kernarg_address = (uintptr_t)kernargs;
	dispatch->grid[0] = grid;
	dispatch->group_size[0] = group_size;
	dispatch->packet_address = (uintptr_t)&rig->packet;
	for (unsigned i = 0; i < 3; i++) {
		if (i && !dispatch->grid[i])
			dispatch->grid[i] = dispatch->group_size[i] = 1;
		rig->packet.grid[i] = dispatch->grid[i];
		rig->packet.group_size[i] = dispatch->group_size[i];
	}
	return isa_dispatch_prepare(dispatch, rig, &rig->stop);
}

enum isa_status rig_run(struct rig *rig)
{
	const uint32_t *groups = rig->dispatch.groups;
	enum isa_status status = ISA_DONE;

	for (uint32_t i = 0;
	     i < groups[0] * groups[1] * groups[2] && status == ISA_DONE; i++) {
		const struct isa_place place = {
			.id = { i % groups[0], i / groups[0] % groups[1],
				i / groups[0] / groups[1] },
			.xcc = RIG_XCC,
			.context = rig,
		};

		if (isa_group_start(rig->group, &rig->dispatch, &place))
			return ISA_NO_MEMORY;
		do {
			status = isa_group_run(rig->group, rig->code, SLICE);
			rig->instructions +=
				isa_group_counts(rig->group)->instructions;
		} while (status == ISA_RUNNING);
	}
	rig->stop = *isa_group_stop(rig->group);
	return status;
}

void rig_launch(struct rig *rig, const void *kernargs, uint32_t grid,
		uint32_t group_size)
{
	if (rig_prepare(rig, kernargs, grid, group_size) != ISA_DONE ||
	    rig_run(rig) != ISA_DONE)
		ck_abort_msg("%s", rig->stop.message);
}
