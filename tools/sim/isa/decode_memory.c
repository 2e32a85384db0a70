/* The memory encodings: SMEM, DS, FLAT, GLOBAL, SCRATCH, MUBUF and MTBUF. */
#include "decode.h"
#include "wave.h"

enum {
	NO_SADDR = 0x7f,
	/* MUBUF and FLAT share the plain loads, stores and atomics. */
	FIRST_MOVE = 16,
	LAST_MOVE = 37,
	FIRST_ATOMIC = 64,
	ATOMIC_PK_ADD_BF16 = 82,
};

static unsigned data_words(const struct isa_op *op)
{
	return (op->bytes + 3U) / 4;
}

/* Outside DS, the value to compare with follows the new one. */
static unsigned source_words(const struct isa_op *op)
{
	return data_words(op) * (op->atomic == ISA_CMPSWAP ? 2 : 1);
}

static bool returns_data(const struct isa_insn *insn)
{
	if (insn->op->flags & ISA_UPDATE)
		return insn->access & ISA_SC0;
	return (insn->op->flags & ISA_LOAD) && !insn->to_lds;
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
	insn->access = access_kind(op) | ISA_SCALAR |
		       (isa_field(low, 16, 1) ? ISA_SC0 : 0);
	if (op->flags & (ISA_STORE | ISA_UPDATE))
		insn->src[ISA_SRC_DATA] = isa_sgpr_operand(
			decoder, isa_field(low, 6, 7), source_words(op));
	if (returns_data(insn))
		insn->dst = isa_sgpr_operand(decoder, isa_field(low, 6, 7),
					     data_words(op));
	if (op->run)
		return;
	insn->run = isa_run_smem;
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
	if (!(op->flags & ISA_NO_ADDRESS))
		insn->src[ISA_SRC_ADDRESS] =
			isa_vgpr_operand(decoder, isa_field(high, 0, 8), 1);
	if (op->flags & (ISA_STORE | ISA_UPDATE))
		insn->src[ISA_SRC_DATA] = isa_vgpr_operand(
			decoder, bank + isa_field(high, 8, 8), words);
	if (isa_has_data2(op))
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

	insn->access |= access_kind(op);
	if (op->flags & (ISA_STORE | ISA_UPDATE))
		insn->src[ISA_SRC_DATA] = isa_vgpr_operand(decoder, bank + data,
							   source_words(op));
	if (returns_data(insn))
		insn->dst =
			isa_vgpr_operand(decoder, bank + dst, data_words(op));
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
		isa_refuse(decoder, "SVE outside the scratch segment");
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
	insn->to_lds = op->flags & ISA_TO_LDS;
	if (insn->segment == ISA_SEGMENT_BUFFER ||
	    (insn->segment == ISA_SEGMENT_FLAT && insn->to_lds) ||
	    (insn->segment == ISA_SEGMENT_SCRATCH && (op->flags & ISA_UPDATE)))
		isa_refuse(decoder, "bad segment");
	insn->access = cache_bits(decoder->low, 16, 25, 17);
	decode_flat_address(decoder);
	decode_data(decoder, isa_field(decoder->high, 8, 8),
		    decoder->high >> 24);
}

/* The fields that MUBUF and MTBUF have in common. */
static void decode_buffer(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	uint32_t low = decoder->low, high = decoder->high;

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

void isa_decode_mubuf(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	unsigned code = isa_field(decoder->low, 18, 7);
	bool shared = (code >= FIRST_MOVE && code <= LAST_MOVE) ||
		      (code >= FIRST_ATOMIC && code != ATOMIC_PK_ADD_BF16);
	const struct isa_op *op =
		isa_find_op(decoder, shared ? ISA_VMEM : ISA_MUBUF, code);

	insn->segment = ISA_SEGMENT_BUFFER;
	insn->access = cache_bits(decoder->low, 14, 15, 17);
	if (!op || !op->bytes)
		return;
	if (!op->run)
		insn->run = isa_run_buffer;
	insn->to_lds = isa_field(decoder->low, 16, 1);
	if (insn->to_lds &&
	    (op->bytes > 4 || (op->flags & ~ISA_SIGNED) != ISA_LOAD))
		isa_refuse(decoder, "only loads of up to a word can go to LDS");
	decode_buffer(decoder);
}

void isa_decode_mtbuf(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;

	if (!isa_find_op(decoder, ISA_MTBUF, isa_field(decoder->low, 15, 4)))
		return;
	insn->segment = ISA_SEGMENT_BUFFER;
	/* SC0 is in the first word, and SC1 and NT are in the second. */
	insn->access =
		cache_bits((decoder->low & 0xffff) | (decoder->high & ~0xffffU),
			   14, 21, 22);
	decode_buffer(decoder);
}
