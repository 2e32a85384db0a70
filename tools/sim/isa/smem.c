/* Scalar memory instructions, and the clocks. */
#include "access.h"
#include "bits.h"
#include "buffer.h"

#include <string.h>
#include <time.h>

#define S_MEMREALTIME 37

static void update(struct isa_wave *wave, const struct isa_insn *insn,
		   uint64_t address)
{
	const uint32_t *data = &wave->s[insn->src[ISA_SRC_DATA].index];
	unsigned size = insn->op->bytes;
	struct isa_atomic atomic = { .size = size, .op = insn->op->atomic };
	uint64_t old;

	memcpy(&atomic.data, data, size);
	if (atomic.op == ISA_CMPSWAP)
		memcpy(&atomic.compare, data + size / 4, size);
	if (!isa_atomic_aligned(wave, address, size))
		return;
	old = isa_atomic_global(wave, address, &atomic, insn->access);
	if (insn->dst.kind != ISA_ABSENT)
		isa_write(wave, &insn->dst, old);
}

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
	uint64_t address;

	if (op->flags & ISA_BUFFER) {
		struct isa_buffer buffer = isa_read_buffer(wave, insn);
		int64_t limit = buffer.records * isa_max(buffer.stride, 1);

		base = buffer.base;
		size = isa_limit(limit - (int64_t)offset, 0, op->bytes) & ~3;
		if ((op->flags & ISA_UPDATE) && size < op->bytes)
			size = 0;
		/* What is out of range reads as zero. */
		if (insn->dst.kind != ISA_ABSENT)
			memset(data + size / 4, 0, op->bytes - size);
	}
	/* The hardware ignores the low two bits of the address. */
	address = (base + offset) & ~3ULL;
	wave->group->counts.writes += store;
	if (size && (op->flags & ISA_UPDATE))
		update(wave, insn, address);
	else if (size)
		isa_access_global(wave, address, data, size, insn->access);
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
#define ATOMIC(opcode, mnemonic, size, options, operation) \
	ISA_ENTRY(SMEM, opcode, mnemonic, NO, NO, NO, NO,  \
		  ISA_UPDATE | (options), .bytes = (size), \
		  .atomic = ISA_##operation)
/* Define an atomic in 32 and 64 bits, each through a buffer and by address. */
#define ATOMICS(n, stem, operation)                                           \
	ATOMIC(64 + (n), "s_buffer_atomic_" #stem, 4, ISA_BUFFER, operation), \
		ATOMIC(96 + (n), "s_buffer_atomic_" #stem "_x2", 8,           \
		       ISA_BUFFER, operation),                                \
		ATOMIC(128 + (n), "s_atomic_" #stem, 4, 0, operation),        \
		ATOMIC(160 + (n), "s_atomic_" #stem "_x2", 8, 0, operation)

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
	OP(24, s_buffer_store_dword, 4, ISA_STORE | ISA_BUFFER, NULL),
	OP(25, s_buffer_store_dwordx2, 8, ISA_STORE | ISA_BUFFER, NULL),
	OP(26, s_buffer_store_dwordx4, 16, ISA_STORE | ISA_BUFFER, NULL),
	OP(32, s_dcache_inv, 0, 0, invalidate),
	OP(33, s_dcache_wb, 0, 0, write_back),
	OP(34, s_dcache_inv_vol, 0, 0, invalidate),
	OP(35, s_dcache_wb_vol, 0, 0, write_back),
	OP(36, s_memtime, 8, ISA_LOAD, read_clock),
	OP(S_MEMREALTIME, s_memrealtime, 8, ISA_LOAD, read_clock),
	ATOMICS(0, swap, SWAP),
	ATOMICS(1, cmpswap, CMPSWAP),
	ATOMICS(2, add, ADD),
	ATOMICS(3, sub, SUB),
	ATOMICS(4, smin, SMIN),
	ATOMICS(5, umin, UMIN),
	ATOMICS(6, smax, SMAX),
	ATOMICS(7, umax, UMAX),
	ATOMICS(8, and, AND),
	ATOMICS(9, or, OR),
	ATOMICS(10, xor, XOR),
	ATOMICS(11, inc, INC),
	ATOMICS(12, dec, DEC),
};

const struct isa_table isa_smem_table = { ops, ISA_COUNT(ops) };
