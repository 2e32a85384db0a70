/* The memory encodings: SMEM, DS, FLAT (with GLOBAL and SCRATCH) and MUBUF. */
#include "decode.h"
#include "wave.h"

enum {
	NO_SADDR = 0x7f,
	BUFFER_WBL2 = 40,
	BUFFER_INV = 41,
};

static unsigned data_words(const struct isa_op *op)
{
	return (op->bytes + 3U) / 4;
}

static unsigned cache_bits(uint32_t word, unsigned sc0, unsigned sc1,
			   unsigned nt)
{
	return (isa_field(word, sc0, 1) ? ISA_SC0 : 0) |
	       (isa_field(word, sc1, 1) ? ISA_SC1 : 0) |
	       (isa_field(word, nt, 1) ? ISA_NT : 0);
}

static unsigned access_kind(const struct isa_op *op)
{
	if (op->flags & ISA_UPDATE)
		return ISA_ATOMIC;
	if (op->flags & ISA_STORE)
		return ISA_WRITE;
	return op->flags & ISA_LOAD ? ISA_READ : 0;
}

void isa_decode_smem(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	uint32_t low = decoder->low, high = decoder->high;
	const struct isa_op *op =
		isa_find_op(decoder, ISA_SMEM, isa_field(low, 18, 8));
	bool immediate = isa_field(low, 17, 1), both = isa_field(low, 14, 1);

	if (!op)
		return;
	if (op->bytes)
		*(op->flags & ISA_STORE ? &insn->src[ISA_SRC_DATA]
					: &insn->dst) =
			isa_sgpr_operand(decoder, isa_field(low, 6, 7),
					 data_words(op));
	if (op->run)
		return;
	insn->run = isa_run_smem;
	insn->access = access_kind(op) | ISA_SCALAR |
		       (isa_field(low, 16, 1) ? ISA_SC0 : 0);
	insn->src[ISA_SRC_BASE] =
		isa_sgpr_operand(decoder, 2 * isa_field(low, 0, 6),
				 op->flags & ISA_BUFFER ? 4 : 2);
	if (immediate)
		insn->immediate = isa_sign_extend(high, 21);
	if (both || !immediate)
		insn->src[ISA_SRC_OFFSET] = isa_sgpr_operand(
			decoder, isa_field(high, both ? 25 : 0, 7), 1);
}

void isa_decode_ds(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	uint32_t low = decoder->low, high = decoder->high;
	const struct isa_op *op =
		isa_find_op(decoder, ISA_DS, isa_field(low, 17, 8));
	unsigned bank = isa_field(low, 25, 1) ? ISA_AGPR : 0;
	unsigned words;
	bool two;

	if (!op)
		return;
	if (isa_field(low, 16, 1))
		isa_refuse(decoder, "gfx942 has no GDS");
	if (!op->run)
		insn->run = isa_run_lds;
	words = data_words(op);
	two = op->flags & ISA_TWO;
	insn->immediate = (int32_t)isa_field(low, 0, 16);
	insn->src[ISA_SRC_ADDRESS] =
		isa_vgpr_operand(decoder, isa_field(high, 0, 8), 1);
	if (op->flags & (ISA_STORE | ISA_UPDATE))
		insn->src[ISA_SRC_DATA] = isa_vgpr_operand(
			decoder, bank + isa_field(high, 8, 8), words);
	if ((two && (op->flags & ISA_STORE)) || op->atomic == ISA_CMPSWAP ||
	    op->atomic == ISA_MSKOR)
		insn->src[ISA_SRC_DATA2] = isa_vgpr_operand(
			decoder, bank + isa_field(high, 16, 8), words);
	if (op->flags & ISA_LOAD)
		insn->dst = isa_vgpr_operand(decoder, bank + (high >> 24),
					     two ? 2 * words : words);
}

static void decode_data(struct isa_decoder *decoder, unsigned data,
			unsigned dst)
{
	struct isa_insn *insn = decoder->insn;
	const struct isa_op *op = insn->op;
	unsigned bank = isa_field(decoder->high, 23, 1) ? ISA_AGPR : 0;
	unsigned words = data_words(op);

	insn->access |= access_kind(op);
	if (op->flags & (ISA_STORE | ISA_UPDATE))
		insn->src[ISA_SRC_DATA] = isa_vgpr_operand(
			decoder, bank + data,
			op->atomic == ISA_CMPSWAP ? 2 * words : words);
	if ((op->flags & ISA_LOAD) ||
	    ((op->flags & ISA_UPDATE) && (insn->access & ISA_SC0)))
		insn->dst = isa_vgpr_operand(decoder, bank + dst, words);
}

static void decode_flat_address(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	unsigned vaddr = isa_field(decoder->high, 0, 8);
	unsigned saddr = isa_field(decoder->high, 16, 7);
	bool scratch = insn->segment == ISA_SEGMENT_SCRATCH;
	bool flat = insn->segment == ISA_SEGMENT_FLAT;
	bool based = !flat && saddr != NO_SADDR;
	bool scratch_vaddr = isa_field(decoder->low, 13, 1);

	insn->immediate = flat ? (int32_t)isa_field(decoder->low, 0, 12)
			       : isa_sign_extend(decoder->low, 13);
	if (scratch_vaddr && !scratch)
		isa_refuse(decoder, "unsupported load to LDS");
	if (based)
		insn->src[ISA_SRC_BASE] =
			isa_sgpr_operand(decoder, saddr, scratch ? 1 : 2);
	if (!scratch || scratch_vaddr)
		insn->src[ISA_SRC_ADDRESS] = isa_vgpr_operand(
			decoder, vaddr, scratch || based ? 1 : 2);
}

void isa_decode_flat(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	const struct isa_op *op =
		isa_find_op(decoder, ISA_VMEM, isa_field(decoder->low, 18, 7));

	if (!op)
		return;
	insn->run = isa_run_flat;
	insn->segment = isa_field(decoder->low, 14, 2);
	if (insn->segment == ISA_SEGMENT_BUFFER ||
	    (insn->segment == ISA_SEGMENT_SCRATCH && (op->flags & ISA_UPDATE)))
		isa_refuse(decoder, "bad segment");
	insn->access = cache_bits(decoder->low, 16, 25, 17);
	decode_flat_address(decoder);
	decode_data(decoder, isa_field(decoder->high, 8, 8),
		    decoder->high >> 24);
}

void isa_decode_mubuf(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	uint32_t low = decoder->low, high = decoder->high;
	unsigned code = isa_field(low, 18, 7);
	bool cache = code == BUFFER_WBL2 || code == BUFFER_INV;

	insn->segment = ISA_SEGMENT_BUFFER;
	insn->access = cache_bits(low, 14, 15, 17);
	if (!isa_find_op(decoder, cache ? ISA_MUBUF : ISA_VMEM, code) || cache)
		return;
	if (isa_field(low, 16, 1))
		isa_refuse(decoder, "unsupported load to LDS");
	if (insn->op->atomic == ISA_ADD_BF16X2)
		isa_refuse(decoder, "unknown opcode");
	insn->run = isa_run_buffer;
	insn->immediate = (int32_t)isa_field(low, 0, 12);
	insn->has_offset = isa_field(low, 12, 1);
	insn->has_index = isa_field(low, 13, 1);
	if (insn->has_offset || insn->has_index)
		insn->src[ISA_SRC_ADDRESS] =
			isa_vgpr_operand(decoder, isa_field(high, 0, 8),
					 insn->has_offset + insn->has_index);
	insn->src[ISA_SRC_BASE] =
		isa_sgpr_operand(decoder, 4 * isa_field(high, 16, 5), 4);
	insn->src[ISA_SRC_OFFSET] =
		isa_source_operand(decoder, high >> 24, ISA_U32, 1);
	decode_data(decoder, isa_field(high, 8, 8), isa_field(high, 8, 8));
}
