/* DS instructions: a workgroup's local data share. */
#include "access.h"
#include "lanes.h"

#include <string.h>

ISA_LANE_LOOP static void offset_addresses(uint64_t *restrict address,
					   const uint32_t *restrict row,
					   uint32_t offset)
{
	for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
		address[lane] = row[lane] + offset;
}

static void set_addresses(struct isa_wave *wave, const uint32_t *row,
			  uint32_t offset)
{
	offset_addresses(wave->group->tmp.address, row, offset);
}

static void move(struct isa_wave *wave, const struct isa_op *op, unsigned index)
{
	uint64_t exec = isa_exec(wave);
	bool store = op->flags & ISA_STORE;

	if (store)
		isa_gather_data(wave, op, index);
	isa_move_local(wave, ISA_SPACE_LDS, exec, op->bytes, store);
	if (!store)
		isa_scatter_data(wave, op, index, exec);
}

static void address_one_of_two(struct isa_wave *wave,
			       const struct isa_insn *insn, const uint32_t *row,
			       unsigned i)
{
	const struct isa_op *op = insn->op;
	uint32_t unit = op->bytes * (op->flags & ISA_STRIDE_64 ? 64U : 1U);

	set_addresses(wave, row, isa_field(insn->words[0], 8 * i, 8) * unit);
}

/* No register is written until both have been read, as they may be the same. */
static void exchange_two(struct isa_wave *wave, const struct isa_insn *insn)
{
	const uint32_t *row = isa_vgpr(wave, insn->src[ISA_SRC_ADDRESS].index);
	struct isa_temporaries *tmp = &wave->group->tmp;
	const struct isa_op *op = insn->op;
	size_t size = (size_t)op->bytes * ISA_WAVE_LANES;
	uint64_t exec = isa_exec(wave);

	for (unsigned i = 0; i < 2; i++) {
		unsigned data = insn->src[ISA_SRC_DATA + i].index;

		address_one_of_two(wave, insn, row, i);
		isa_update(wave, insn, ISA_SPACE_LDS, exec, data, data);
		memcpy(tmp->source[i], tmp->data, size);
	}
	for (unsigned i = 0; i < 2; i++) {
		memcpy(tmp->data, tmp->source[i], size);
		isa_scatter_data(wave, op, insn->dst.index + i * op->bytes / 4,
				 exec);
	}
}

static uint32_t address_in_m0(const struct isa_wave *wave,
			      const struct isa_insn *insn)
{
	return (wave->s[ISA_M0] & 0xffff) + (uint32_t)insn->immediate;
}

static void move_by_lane(struct isa_wave *wave, const struct isa_insn *insn)
{
	const struct isa_op *op = insn->op;

	isa_address_words(wave, address_in_m0(wave, insn));
	move(wave, op,
	     op->flags & ISA_STORE ? insn->src[ISA_SRC_DATA].index
				   : insn->dst.index);
}

/* Add or subtract the number of active lanes. Each gets the same old value. */
static void count_lanes(struct isa_wave *wave, const struct isa_insn *insn)
{
	uint64_t exec = isa_exec(wave);
	const struct isa_atomic atomic = {
		.size = 4,
		.op = insn->op->atomic,
		.data = (uint64_t)__builtin_popcountll(exec),
	};
	uint32_t old;
	uint8_t *counter;

	if (!exec)
		return;
	wave->group->tmp.address[0] = address_in_m0(wave, insn) & ~3U;
	counter = isa_local_bytes(wave, ISA_SPACE_LDS, 0, 4);
	if (!counter)
		return;
	old = (uint32_t)isa_atomic_apply(&atomic, counter);
	ISA_EACH_LANE(lane, exec)
	isa_vgpr(wave, insn->dst.index)[lane] = old;
}

static void move_two(struct isa_wave *wave, const struct isa_insn *insn,
		     const uint32_t *row)
{
	const struct isa_op *op = insn->op;
	uint32_t *saved = wave->group->tmp.source[0];

	/* The first load may overwrite the address register. */
	isa_merge(saved, row, 1, ISA_ALL_LANES);
	for (unsigned i = 0; i < 2; i++) {
		address_one_of_two(wave, insn, saved, i);
		move(wave, op,
		     op->flags & ISA_STORE
			     ? insn->src[ISA_SRC_DATA + i].index
			     : insn->dst.index + i * op->bytes / 4);
	}
}

void isa_run_lds(struct isa_wave *wave, const struct isa_insn *insn)
{
	const struct isa_op *op = insn->op;
	const uint32_t *row = isa_vgpr(wave, insn->src[ISA_SRC_ADDRESS].index);
	unsigned data = insn->src[ISA_SRC_DATA].index;
	const struct isa_operand *second = &insn->src[ISA_SRC_DATA2];

	if (op->flags & ISA_TWO) {
		move_two(wave, insn, row);
		return;
	}
	set_addresses(wave, row, (uint32_t)insn->immediate);
	if (!(op->flags & ISA_UPDATE)) {
		move(wave, op, op->flags & ISA_STORE ? data : insn->dst.index);
		return;
	}
	/* Unlike FLAT, DS gives the value to compare with first. */
	isa_update(wave, insn, ISA_SPACE_LDS, isa_exec(wave),
		   second->kind == ISA_VGPR ? second->index : data, data);
	if (op->flags & ISA_LOAD)
		isa_scatter_data(wave, op, insn->dst.index, isa_exec(wave));
}

#define MOVE(opcode, mnemonic, size, options) \
	{ .name = #mnemonic,                  \
	  .encoding = ISA_DS,                 \
	  .code = (opcode),                   \
	  .bytes = (size),                    \
	  .flags = (options) }
#define ATOMIC(opcode, mnemonic, size, options, operation) \
	{ .name = #mnemonic,                               \
	  .encoding = ISA_DS,                              \
	  .code = (opcode),                                \
	  .bytes = (size),                                 \
	  .flags = ISA_UPDATE | (options),                 \
	  .atomic = ISA_##operation }
/*
 * Define an atomic in 32 and 64 bits, each with and without returning the old
 * value.
 */
#define ATOMICS(opcode, stem, type, operation)                             \
	ATOMIC(opcode, stem##_##type##32, 4, 0, operation),                \
		ATOMIC((opcode) + 32, stem##_rtn_##type##32, 4, ISA_LOAD,  \
		       operation),                                         \
		ATOMIC((opcode) + 64, stem##_##type##64, 8, 0, operation), \
		ATOMIC((opcode) + 96, stem##_rtn_##type##64, 8, ISA_LOAD,  \
		       operation)
#define BY_M0(opcode, mnemonic, options, ...)            \
	ISA_ENTRY(DS, opcode, #mnemonic, NO, NO, NO, NO, \
		  ISA_NO_ADDRESS | (options), .bytes = 4, __VA_ARGS__)
#define EXCHANGE_TWO(opcode, mnemonic, size, options)          \
	ISA_ENTRY(DS, opcode, #mnemonic, NO, NO, NO, NO,       \
		  ISA_UPDATE | ISA_LOAD | ISA_TWO | (options), \
		  .bytes = (size), .atomic = ISA_SWAP, .run = exchange_two)

static const struct isa_op ops[] = {
	MOVE(58, ds_read_u8, 1, ISA_LOAD),
	MOVE(57, ds_read_i8, 1, ISA_LOAD | ISA_SIGNED),
	MOVE(60, ds_read_u16, 2, ISA_LOAD),
	MOVE(59, ds_read_i16, 2, ISA_LOAD | ISA_SIGNED),
	MOVE(54, ds_read_b32, 4, ISA_LOAD),
	MOVE(118, ds_read_b64, 8, ISA_LOAD),
	MOVE(254, ds_read_b96, 12, ISA_LOAD),
	MOVE(255, ds_read_b128, 16, ISA_LOAD),
	MOVE(55, ds_read2_b32, 4, ISA_LOAD | ISA_TWO),
	MOVE(56, ds_read2st64_b32, 4, ISA_LOAD | ISA_TWO | ISA_STRIDE_64),
	MOVE(119, ds_read2_b64, 8, ISA_LOAD | ISA_TWO),
	MOVE(120, ds_read2st64_b64, 8, ISA_LOAD | ISA_TWO | ISA_STRIDE_64),
	MOVE(86, ds_read_u8_d16, 1, ISA_LOAD | ISA_LOW_HALF),
	MOVE(87, ds_read_u8_d16_hi, 1, ISA_LOAD | ISA_HIGH_HALF),
	MOVE(88, ds_read_i8_d16, 1, ISA_LOAD | ISA_SIGNED | ISA_LOW_HALF),
	MOVE(89, ds_read_i8_d16_hi, 1, ISA_LOAD | ISA_SIGNED | ISA_HIGH_HALF),
	MOVE(90, ds_read_u16_d16, 2, ISA_LOAD | ISA_LOW_HALF),
	MOVE(91, ds_read_u16_d16_hi, 2, ISA_LOAD | ISA_HIGH_HALF),
	MOVE(30, ds_write_b8, 1, ISA_STORE),
	MOVE(31, ds_write_b16, 2, ISA_STORE),
	MOVE(13, ds_write_b32, 4, ISA_STORE),
	MOVE(77, ds_write_b64, 8, ISA_STORE),
	MOVE(222, ds_write_b96, 12, ISA_STORE),
	MOVE(223, ds_write_b128, 16, ISA_STORE),
	MOVE(14, ds_write2_b32, 4, ISA_STORE | ISA_TWO),
	MOVE(15, ds_write2st64_b32, 4, ISA_STORE | ISA_TWO | ISA_STRIDE_64),
	MOVE(78, ds_write2_b64, 8, ISA_STORE | ISA_TWO),
	MOVE(79, ds_write2st64_b64, 8, ISA_STORE | ISA_TWO | ISA_STRIDE_64),
	MOVE(84, ds_write_b8_d16_hi, 1, ISA_STORE | ISA_HIGH_HALF),
	MOVE(85, ds_write_b16_d16_hi, 2, ISA_STORE | ISA_HIGH_HALF),
	ATOMICS(0, ds_add, u, ADD),
	ATOMICS(1, ds_sub, u, SUB),
	ATOMICS(2, ds_rsub, u, RSUB),
	ATOMICS(3, ds_inc, u, INC),
	ATOMICS(4, ds_dec, u, DEC),
	ATOMICS(5, ds_min, i, SMIN),
	ATOMICS(6, ds_max, i, SMAX),
	ATOMICS(7, ds_min, u, UMIN),
	ATOMICS(8, ds_max, u, UMAX),
	ATOMICS(9, ds_and, b, AND),
	ATOMICS(10, ds_or, b, OR),
	ATOMICS(11, ds_xor, b, XOR),
	ATOMICS(12, ds_mskor, b, MSKOR),
	ATOMICS(16, ds_cmpst, b, CMPSWAP),
	ATOMICS(17, ds_cmpst, f, FCMPSWAP),
	ATOMICS(18, ds_min, f, FMIN),
	ATOMICS(19, ds_max, f, FMAX),
	ATOMIC(45, ds_wrxchg_rtn_b32, 4, ISA_LOAD, SWAP),
	ATOMIC(109, ds_wrxchg_rtn_b64, 8, ISA_LOAD, SWAP),
	EXCHANGE_TWO(46, ds_wrxchg2_rtn_b32, 4, 0),
	EXCHANGE_TWO(47, ds_wrxchg2st64_rtn_b32, 4, ISA_STRIDE_64),
	EXCHANGE_TWO(110, ds_wrxchg2_rtn_b64, 8, 0),
	EXCHANGE_TWO(111, ds_wrxchg2st64_rtn_b64, 8, ISA_STRIDE_64),
	ATOMIC(52, ds_wrap_rtn_b32, 4, ISA_LOAD, WRAP),
	ATOMIC(126, ds_condxchg32_rtn_b64, 8, ISA_LOAD, CONDXCHG),
	BY_M0(29, ds_write_addtid_b32, ISA_STORE, .run = move_by_lane),
	BY_M0(182, ds_read_addtid_b32, ISA_LOAD, .run = move_by_lane),
	BY_M0(189, ds_consume, ISA_LOAD, .atomic = ISA_SUB, .run = count_lanes),
	BY_M0(190, ds_append, ISA_LOAD, .atomic = ISA_ADD, .run = count_lanes),
	ATOMIC(21, ds_add_f32, 4, 0, FADD),
	ATOMIC(53, ds_add_rtn_f32, 4, ISA_LOAD, FADD),
	ATOMIC(92, ds_add_f64, 8, 0, FADD),
	ATOMIC(124, ds_add_rtn_f64, 8, ISA_LOAD, FADD),
	ATOMIC(23, ds_pk_add_f16, 4, 0, ADD_F16X2),
	ATOMIC(183, ds_pk_add_rtn_f16, 4, ISA_LOAD, ADD_F16X2),
	ATOMIC(24, ds_pk_add_bf16, 4, 0, ADD_BF16X2),
	ATOMIC(184, ds_pk_add_rtn_bf16, 4, ISA_LOAD, ADD_BF16X2),
};

const struct isa_table isa_lds_table = { ops, ISA_COUNT(ops) };
