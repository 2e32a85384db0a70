/* Telling the encodings apart, operands, and the scalar encodings. */
#include "decode.h"

#include <stdio.h>
#include <string.h>

enum {
	ZERO = 128,
	LAST_POSITIVE = 192,
	LAST_NEGATIVE = 208,
	FIRST_FLOAT = 240,
	LAST_FLOAT = 248,
	SDWA = 249,
	DPP = 250,
	RESERVED_SGPR = 125,
	S_SETREG_IMM32 = 20,
	S_SET_GPR_IDX_ON = 17,
};

const struct isa_table *const isa_tables[] = {
	&isa_scalar_table,
	&isa_control_table,
	&isa_integer_table,
	&isa_smem_table,
	&isa_vmem_table,
	&isa_compare_table,
	&isa_crosslane_table,
	&isa_lds_table,
	&isa_float_table,
	&isa_matrix_table,
	&isa_format_table,
	&isa_left_out_table,
	NULL,
};

void isa_refuse(struct isa_decoder *decoder, const char *why)
{
	if (!decoder->error)
		decoder->error = why;
}

const struct isa_op *isa_find_op(struct isa_decoder *decoder, unsigned encoding,
				 unsigned code)
{
	decoder->insn->encoding = encoding;
	decoder->insn->code = code;
	for (size_t t = 0; isa_tables[t]; t++) {
		for (size_t i = 0; i < isa_tables[t]->count; i++) {
			const struct isa_op *op = &isa_tables[t]->ops[i];

			if (op->code != code || op->encoding != encoding)
				continue;
			decoder->insn->op = op;
			decoder->insn->run = op->run;
			if (!(op->flags & ISA_LEFT_OUT))
				return op;
			isa_refuse(decoder, "the simulator lacks this opcode");
			return NULL;
		}
	}
	isa_refuse(decoder, "unknown opcode");
	return NULL;
}

struct isa_operand isa_sgpr_operand(struct isa_decoder *decoder, unsigned index,
				    unsigned words)
{
	if (index + words > ISA_SGPRS ||
	    (index <= RESERVED_SGPR && index + words > RESERVED_SGPR))
		isa_refuse(decoder, "no such scalar register");
	if (index & (words > 2 ? 3 : words - 1))
		isa_refuse(decoder, "misaligned scalar registers");
	return (struct isa_operand){ .kind = ISA_SGPR,
				     .index = index,
				     .words = words };
}

struct isa_operand isa_vgpr_operand(struct isa_decoder *decoder, unsigned index,
				    unsigned words)
{
	struct isa_insn *insn = decoder->insn;
	uint16_t *needed = index >= ISA_AGPR ? &insn->agprs : &insn->vgprs;
	unsigned end = index % ISA_AGPR + words;

	if (end > ISA_AGPR)
		isa_refuse(decoder, "no such vector register");
	if (words > 1 && index % 2)
		isa_refuse(decoder, "misaligned vector registers");
	if (end > *needed)
		*needed = end;
	return (struct isa_operand){ .kind = ISA_VGPR,
				     .index = index,
				     .words = words };
}

/* 0.5, 1, 2 and 4, each with its negative, and 1/(2 pi). */
static uint64_t inline_float(unsigned n, unsigned type)
{
	uint64_t step = n / 2, negative = n % 2;
	bool inverse_two_pi = n == LAST_FLOAT - FIRST_FLOAT;

	if (type == ISA_F16 || type == ISA_F16X2)
		return inverse_two_pi ? 0x3118
				      : negative << 15 | (14 + step) << 10;
	if (type < ISA_U64)
		return inverse_two_pi ? 0x3e22f983
				      : negative << 31 | (126 + step) << 23;
	return inverse_two_pi ? 0x3fc45f306dc9c882
			      : negative << 63 | (1022 + step) << 52;
}

static uint64_t constant(struct isa_decoder *decoder, unsigned field,
			 unsigned type)
{
	if (field <= LAST_POSITIVE)
		return field - ZERO;
	if (field <= LAST_NEGATIVE)
		return (uint64_t)LAST_POSITIVE - field;
	if (field >= FIRST_FLOAT && field <= LAST_FLOAT)
		return inline_float(field - FIRST_FLOAT, type);
	if (field != ISA_LITERAL || !decoder->has_literal)
		isa_refuse(decoder, "unknown operand");
	if (type == ISA_F64)
		return (uint64_t)decoder->high << 32;
	if (type == ISA_I64)
		return (uint64_t)(int64_t)(int32_t)decoder->high;
	return decoder->high;
}

struct isa_operand isa_source_operand(struct isa_decoder *decoder,
				      unsigned field, unsigned type,
				      unsigned words)
{
	struct isa_operand operand = { .words = words };

	if (type == ISA_NO)
		return (struct isa_operand){ 0 };
	if (field >= ISA_FIRST_VGPR) {
		operand = isa_vgpr_operand(decoder, field - ISA_FIRST_VGPR,
					   words);
	} else if (field < ISA_SGPRS) {
		operand = isa_sgpr_operand(decoder, field, words);
	} else if ((field >= ISA_SHARED_BASE && field <= ISA_PRIVATE_LIMIT) ||
		   (field >= ISA_VCCZ && field <= ISA_SCC)) {
		operand.kind = ISA_SPECIAL;
		operand.index = field;
	} else {
		operand.kind = ISA_CONSTANT;
		operand.value = constant(decoder, field, type);
	}
	operand.type = type;
	return operand;
}

static struct isa_operand scalar_source(struct isa_decoder *decoder,
					unsigned low, unsigned bits,
					unsigned type)
{
	return isa_source_operand(decoder, isa_field(decoder->low, low, bits),
				  type, isa_type_words(type));
}

static unsigned scalar_encoding(uint32_t word, unsigned *code)
{
	switch (word >> 23) {
	case 0x17d:
		*code = isa_field(word, 8, 8);
		return ISA_SOP1;
	case 0x17e:
		*code = isa_field(word, 16, 7);
		return ISA_SOPC;
	case 0x17f:
		*code = isa_field(word, 16, 7);
		return ISA_SOPP;
	default:
		*code = isa_field(word, 23, word >> 28 == 0xb ? 5 : 7);
		return word >> 28 == 0xb ? ISA_SOPK : ISA_SOP2;
	}
}

static void decode_scalar(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	unsigned code, encoding = scalar_encoding(decoder->low, &code);
	const struct isa_op *op = isa_find_op(decoder, encoding, code);

	if (!op)
		return;
	insn->immediate = isa_sign_extend(decoder->low, 16);
	if (op->flags & ISA_UNSIGNED_K)
		insn->immediate &= 0xffff;
	if (op->dst != ISA_NO)
		insn->dst = isa_sgpr_operand(decoder,
					     isa_field(decoder->low, 16, 7),
					     isa_type_words(op->dst));
	if (encoding == ISA_SOPK) {
		insn->src[0] = scalar_source(decoder, 16, 7, op->src[0]);
		insn->src[1].value = (uint32_t)insn->immediate;
	} else if (encoding != ISA_SOPP) {
		insn->src[0] = scalar_source(decoder, 0, 8, op->src[0]);
		insn->src[1] =
			op->flags & ISA_ACCUMULATE
				? insn->dst
				: scalar_source(decoder, 8, 8, op->src[1]);
	}
}

static bool scalar_has_literal(uint32_t word)
{
	unsigned code, encoding = scalar_encoding(word, &code);

	if (encoding == ISA_SOPP || encoding == ISA_SOPK)
		return encoding == ISA_SOPK && code == S_SETREG_IMM32;
	if (isa_field(word, 0, 8) == ISA_LITERAL)
		return true;
	if (encoding == ISA_SOPC && code == S_SET_GPR_IDX_ON)
		return false;
	return encoding != ISA_SOP1 && isa_field(word, 8, 8) == ISA_LITERAL;
}

unsigned isa_length(uint32_t word)
{
	unsigned source = isa_field(word, 0, 9), code = word >> 25;

	if (word >> 30 == 3)
		return 8;
	if (word >> 30 == 2)
		return scalar_has_literal(word) ? 8 : 4;
	if (source == ISA_LITERAL || source == SDWA || source == DPP)
		return 8;
	/* v_fmamk_f32, v_fmaak_f32, v_madmk_f16, v_madak_f16 */
	return code == 23 || code == 24 || code == 36 || code == 37 ? 8 : 4;
}

static void decode_long(struct isa_decoder *decoder)
{
	switch (decoder->low >> 26) {
	case 0x30:
		isa_decode_smem(decoder);
		break;
	case 0x34:
		if (decoder->low >> 23 == 0x1a7)
			isa_decode_vop3p(decoder);
		else
			isa_decode_vop3(decoder);
		break;
	case 0x36:
		isa_decode_ds(decoder);
		break;
	case 0x37:
		isa_decode_flat(decoder);
		break;
	case 0x38:
		isa_decode_mubuf(decoder);
		break;
	case 0x3a:
		isa_decode_mtbuf(decoder);
		break;
	default:
		isa_refuse(decoder, "unknown encoding");
	}
}

const char *isa_decode(const uint32_t words[2], struct isa_insn *insn)
{
	struct isa_decoder decoder = { .insn = insn, .low = words[0] };

	memset(insn, 0, sizeof(*insn));
	insn->encoding = ISA_ENCODINGS;
	insn->size = isa_length(words[0]);
	if (insn->size == 8)
		decoder.high = words[1];
	insn->words[0] = decoder.low;
	insn->words[1] = decoder.high;
	decoder.has_literal = decoder.low >> 30 != 3;
	if (decoder.low >> 31 == 0)
		isa_decode_short_vector(&decoder);
	else if (decoder.low >> 30 == 2)
		decode_scalar(&decoder);
	else
		decode_long(&decoder);
	if (decoder.error)
		insn->run = NULL;
	return decoder.error;
}

void isa_mnemonic(const struct isa_insn *insn, char *text, size_t size)
{
	static const char *const segments[] = { "flat_", "scratch_", "global_",
						"buffer_" };
	static const char *const encodings[ISA_ENCODINGS] = {
		"SOP1",	 "SOP2", "SOPK", "SOPC",  "SOPP",
		"SMEM",	 "VOP1", "VOP2", "VOPC",  "VOP3",
		"VOP3P", "DS",	 "FLAT", "MUBUF", "MTBUF",
	};
	const struct isa_op *op = insn->op;
	bool buffer = insn->segment == ISA_SEGMENT_BUFFER;
	bool shared = insn->encoding == ISA_VMEM;

	if (op)
		snprintf(text, size, "%s%s",
			 shared ? segments[insn->segment] : "", op->name);
	else if (insn->encoding < ISA_ENCODINGS)
		snprintf(text, size, "%s opcode %u",
			 encodings[shared && buffer ? ISA_MUBUF
						    : insn->encoding],
			 insn->code);
	else
		snprintf(text, size, "encoding %#x", insn->words[0] >> 26);
}
