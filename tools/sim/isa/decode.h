/* What the decoders of the encodings share. */
#ifndef KFDSIM_ISA_DECODE_H
#define KFDSIM_ISA_DECODE_H

#include "insn.h"

struct isa_decoder {
	struct isa_insn *insn;
	uint32_t low, high; /* The instruction's words. */
	bool has_literal; /* Whether @high may be read as a literal. */
	const char *error; /* The first reason to refuse it. */
};

void isa_refuse(struct isa_decoder *decoder, const char *why);

/** Look up the table entry, or refuse and return NULL. */
const struct isa_op *isa_find_op(struct isa_decoder *decoder, unsigned encoding,
				 unsigned code);

struct isa_operand isa_sgpr_operand(struct isa_decoder *decoder, unsigned index,
				    unsigned words);
struct isa_operand isa_vgpr_operand(struct isa_decoder *decoder, unsigned index,
				    unsigned words);

/** A source field of up to nine bits, of @type and @words registers. */
struct isa_operand isa_source_operand(struct isa_decoder *decoder,
				      unsigned field, unsigned type,
				      unsigned words);

ISA_INLINE unsigned isa_type_words(unsigned type)
{
	if (type == ISA_U128)
		return 4;
	return type >= ISA_U64 ? 2 : 1;
}

void isa_decode_short_vector(struct isa_decoder *decoder);
void isa_decode_vop3(struct isa_decoder *decoder);
void isa_decode_vop3p(struct isa_decoder *decoder);
void isa_decode_smem(struct isa_decoder *decoder);
void isa_decode_ds(struct isa_decoder *decoder);
void isa_decode_flat(struct isa_decoder *decoder);
void isa_decode_mubuf(struct isa_decoder *decoder);
void isa_decode_mtbuf(struct isa_decoder *decoder);

#endif
