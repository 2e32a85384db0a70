/* Scalar memory instructions, and the clocks. */
#include "access.h"
#include "bits.h"

#include <string.h>
#include <time.h>

#define S_MEMREALTIME 37

void isa_run_smem(struct isa_wave *wave, const struct isa_insn *insn)
{
	const struct isa_op *op = insn->op;
	bool store = op->flags & ISA_STORE;
	uint32_t *data = &wave->s[store ? insn->src[ISA_SRC_DATA].index
					: insn->dst.index];
	uint64_t base = isa_read(wave, &insn->src[ISA_SRC_BASE]);
	uint64_t offset = isa_read(wave, &insn->src[ISA_SRC_OFFSET]) +
			  (uint64_t)insn->immediate;
	size_t size = op->bytes;

	if (op->flags & ISA_BUFFER) {
		struct isa_buffer buffer;
		int64_t limit;

		if (!isa_read_buffer(wave, insn, &buffer))
			return;
		base = buffer.base;
		limit = buffer.records * isa_max(buffer.stride, 1);
		size = isa_limit(limit - (int64_t)offset, 0, op->bytes) & ~3;
		memset(data, 0, op->bytes);
	}
	wave->group->counts.writes += store;
	/* The hardware ignores the low two bits of the address. */
	if (size)
		isa_access_global(wave, (base + offset) & ~3ULL, data, size,
				  insn->access);
}

static void read_clock(struct isa_wave *wave, const struct isa_insn *insn)
{
	const struct isa_group *group = wave->group;
	const struct isa_memory *memory = group->dispatch->memory;
	bool realtime = insn->op->code == S_MEMREALTIME;
	struct timespec now;
	uint64_t nanoseconds;

	if (memory->clock) {
		isa_write(wave, &insn->dst,
			  memory->clock(group->place.context, realtime));
		return;
	}
	clock_gettime(CLOCK_MONOTONIC, &now);
	nanoseconds = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
	isa_write(wave, &insn->dst, realtime ? nanoseconds / 10 : nanoseconds);
}

static void invalidate(struct isa_wave *wave, const struct isa_insn *insn)
{
	(void)insn;
	isa_control_cache(wave, ISA_DCACHE_INV, 0);
}

static void write_back(struct isa_wave *wave, const struct isa_insn *insn)
{
	(void)insn;
	isa_control_cache(wave, ISA_DCACHE_WB, 0);
}

#define OP(opcode, mnemonic, size, options, function) \
	{ .name = #mnemonic,                          \
	  .encoding = ISA_SMEM,                       \
	  .code = (opcode),                           \
	  .bytes = (size),                            \
	  .flags = (options),                         \
	  .run = (function) }

static const struct isa_op ops[] = {
	OP(0, s_load_dword, 4, ISA_LOAD, NULL),
	OP(1, s_load_dwordx2, 8, ISA_LOAD, NULL),
	OP(2, s_load_dwordx4, 16, ISA_LOAD, NULL),
	OP(3, s_load_dwordx8, 32, ISA_LOAD, NULL),
	OP(4, s_load_dwordx16, 64, ISA_LOAD, NULL),
	OP(8, s_buffer_load_dword, 4, ISA_LOAD | ISA_BUFFER, NULL),
	OP(9, s_buffer_load_dwordx2, 8, ISA_LOAD | ISA_BUFFER, NULL),
	OP(10, s_buffer_load_dwordx4, 16, ISA_LOAD | ISA_BUFFER, NULL),
	OP(11, s_buffer_load_dwordx8, 32, ISA_LOAD | ISA_BUFFER, NULL),
	OP(12, s_buffer_load_dwordx16, 64, ISA_LOAD | ISA_BUFFER, NULL),
	OP(16, s_store_dword, 4, ISA_STORE, NULL),
	OP(17, s_store_dwordx2, 8, ISA_STORE, NULL),
	OP(18, s_store_dwordx4, 16, ISA_STORE, NULL),
	OP(32, s_dcache_inv, 0, 0, invalidate),
	OP(33, s_dcache_wb, 0, 0, write_back),
	OP(34, s_dcache_inv_vol, 0, 0, invalidate),
	OP(35, s_dcache_wb_vol, 0, 0, write_back),
	OP(36, s_memtime, 8, 0, read_clock),
	OP(S_MEMREALTIME, s_memrealtime, 8, 0, read_clock),
};

const struct isa_table isa_smem_table = { ops, ISA_COUNT(ops) };
