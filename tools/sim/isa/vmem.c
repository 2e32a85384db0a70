/* FLAT, GLOBAL and SCRATCH instructions. MUBUF shares most of their table. */
#include "access.h"
#include "lanes.h"

ISA_LANE_LOOP static void add_addresses(uint64_t *restrict address,
					const uint32_t *restrict rows,
					unsigned words, uint64_t base)
{
	if (words == 2)
		for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
			address[lane] = base + ISA_GET_U64(rows, lane);
	else if (words == 1)
		for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
			address[lane] = base + rows[lane];
	else
		for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
			address[lane] = base;
}

static uint64_t lanes_within(const uint64_t *address, uint64_t aperture)
{
	uint64_t lanes = 0;

	for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
		lanes |= (uint64_t)((address[lane] ^ aperture) >> 32 == 0)
			 << lane;
	return lanes;
}

void isa_access_space(struct isa_wave *wave, const struct isa_insn *insn,
		      enum isa_space space, uint64_t lanes, unsigned size)
{
	const struct isa_op *op = insn->op;
	unsigned data = insn->src[ISA_SRC_DATA].index;

	if (!lanes || wave->state == ISA_WAVE_STOPPED)
		return;
	if (op->flags & ISA_UPDATE)
		isa_update(wave, insn, space, lanes, data,
			   op->atomic == ISA_CMPSWAP ? data + size / 4 : data);
	else if (space == ISA_SPACE_GLOBAL)
		isa_move_global(wave, lanes, size, insn->access);
	else
		isa_move_local(wave, space, lanes, size, op->flags & ISA_STORE);
}

void isa_run_flat(struct isa_wave *wave, const struct isa_insn *insn)
{
	const struct isa_dispatch *dispatch = wave->group->dispatch;
	const struct isa_operand *vaddr = &insn->src[ISA_SRC_ADDRESS];
	uint64_t *address = wave->group->tmp.address;
	uint64_t exec = isa_exec(wave), lds = 0, private = 0;
	unsigned size = insn->op->bytes;

	wave->flat_queues = 0;
	if (!exec)
		return;
	add_addresses(address, isa_vgpr(wave, vaddr->index), vaddr->words,
		      isa_read(wave, &insn->src[ISA_SRC_BASE]) +
			      (uint64_t)insn->immediate);
	if (insn->segment == ISA_SEGMENT_SCRATCH) {
		private = exec;
	} else if (insn->segment == ISA_SEGMENT_FLAT) {
		lds = exec & lanes_within(address, dispatch->shared_base);
		private = exec & lanes_within(address, dispatch->private_base);
		wave->flat_queues = (lds != 0) << ISA_QUEUE_LDS |
				    (lds != exec) << ISA_QUEUE_VECTOR;
	}
	if (insn->op->flags & ISA_STORE)
		isa_gather_data(wave, insn->op, insn->src[ISA_SRC_DATA].index);
	isa_access_space(wave, insn, ISA_SPACE_GLOBAL, exec & ~lds & ~private,
			 size);
	isa_access_space(wave, insn, ISA_SPACE_LDS, lds, size);
	isa_access_space(wave, insn, ISA_SPACE_PRIVATE, private, size);
	isa_deliver(wave, insn);
}

static void write_back(struct isa_wave *wave, const struct isa_insn *insn)
{
	isa_control_cache(wave, ISA_BUFFER_WBL2, insn->access);
}

static void invalidate(struct isa_wave *wave, const struct isa_insn *insn)
{
	isa_control_cache(wave, ISA_BUFFER_INV, insn->access);
}

#define MOVE(opcode, mnemonic, size, options) \
	{ .name = #mnemonic,                  \
	  .encoding = ISA_VMEM,               \
	  .code = (opcode),                   \
	  .bytes = (size),                    \
	  .flags = (options) }
#define ATOMIC(opcode, mnemonic, size, operation) \
	{ .name = #mnemonic,                      \
	  .encoding = ISA_VMEM,                   \
	  .code = (opcode),                       \
	  .bytes = (size),                        \
	  .flags = ISA_UPDATE,                    \
	  .atomic = ISA_##operation }
#define ATOMICS(opcode, mnemonic, operation)    \
	ATOMIC(opcode, mnemonic, 4, operation), \
		ATOMIC((opcode) + 32, mnemonic##_x2, 8, operation)

static const struct isa_op ops[] = {
	ISA_ENTRY(MUBUF, 40, "buffer_wbl2", NO, NO, NO, NO, 0,
		  .run = write_back),
	ISA_ENTRY(MUBUF, 41, "buffer_inv", NO, NO, NO, NO, 0,
		  .run = invalidate),
	MOVE(16, load_ubyte, 1, ISA_LOAD),
	MOVE(17, load_sbyte, 1, ISA_LOAD | ISA_SIGNED),
	MOVE(18, load_ushort, 2, ISA_LOAD),
	MOVE(19, load_sshort, 2, ISA_LOAD | ISA_SIGNED),
	MOVE(20, load_dword, 4, ISA_LOAD),
	MOVE(21, load_dwordx2, 8, ISA_LOAD),
	MOVE(22, load_dwordx3, 12, ISA_LOAD),
	MOVE(23, load_dwordx4, 16, ISA_LOAD),
	MOVE(32, load_ubyte_d16, 1, ISA_LOAD | ISA_LOW_HALF),
	MOVE(33, load_ubyte_d16_hi, 1, ISA_LOAD | ISA_HIGH_HALF),
	MOVE(34, load_sbyte_d16, 1, ISA_LOAD | ISA_SIGNED | ISA_LOW_HALF),
	MOVE(35, load_sbyte_d16_hi, 1, ISA_LOAD | ISA_SIGNED | ISA_HIGH_HALF),
	MOVE(36, load_short_d16, 2, ISA_LOAD | ISA_LOW_HALF),
	MOVE(37, load_short_d16_hi, 2, ISA_LOAD | ISA_HIGH_HALF),
	MOVE(38, load_lds_ubyte, 1, ISA_LOAD | ISA_TO_LDS),
	MOVE(39, load_lds_sbyte, 1, ISA_LOAD | ISA_SIGNED | ISA_TO_LDS),
	MOVE(40, load_lds_ushort, 2, ISA_LOAD | ISA_TO_LDS),
	MOVE(41, load_lds_sshort, 2, ISA_LOAD | ISA_SIGNED | ISA_TO_LDS),
	MOVE(42, load_lds_dword, 4, ISA_LOAD | ISA_TO_LDS),
	MOVE(24, store_byte, 1, ISA_STORE),
	MOVE(25, store_byte_d16_hi, 1, ISA_STORE | ISA_HIGH_HALF),
	MOVE(26, store_short, 2, ISA_STORE),
	MOVE(27, store_short_d16_hi, 2, ISA_STORE | ISA_HIGH_HALF),
	MOVE(28, store_dword, 4, ISA_STORE),
	MOVE(29, store_dwordx2, 8, ISA_STORE),
	MOVE(30, store_dwordx3, 12, ISA_STORE),
	MOVE(31, store_dwordx4, 16, ISA_STORE),
	ATOMICS(64, atomic_swap, SWAP),
	ATOMICS(65, atomic_cmpswap, CMPSWAP),
	ATOMICS(66, atomic_add, ADD),
	ATOMICS(67, atomic_sub, SUB),
	ATOMICS(68, atomic_smin, SMIN),
	ATOMICS(69, atomic_umin, UMIN),
	ATOMICS(70, atomic_smax, SMAX),
	ATOMICS(71, atomic_umax, UMAX),
	ATOMICS(72, atomic_and, AND),
	ATOMICS(73, atomic_or, OR),
	ATOMICS(74, atomic_xor, XOR),
	ATOMICS(75, atomic_inc, INC),
	ATOMICS(76, atomic_dec, DEC),
	ATOMIC(77, atomic_add_f32, 4, FADD),
	ATOMIC(78, atomic_pk_add_f16, 4, ADD_F16X2),
	ATOMIC(79, atomic_add_f64, 8, FADD),
	ATOMIC(80, atomic_min_f64, 8, FMIN),
	ATOMIC(81, atomic_max_f64, 8, FMAX),
	ATOMIC(82, atomic_pk_add_bf16, 4, ADD_BF16X2),
};

const struct isa_table isa_vmem_table = { ops, ISA_COUNT(ops) };
