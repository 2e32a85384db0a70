/* The vector arithmetic encodings, with SDWA and DPP. */
#include "decode.h"
#include "wave.h"

enum {
	SDWA = 249,
	DPP = 250,
	VOP3_FIRST_VOP2 = 256,
	VOP3_FIRST_VOP1 = 320,
	VOP3_FIRST_OWN = 448,
};

/* The operand fields, wherever the encoding keeps them. */
struct fields {
	unsigned dst, src[3], mask_in, mask_out;
};

static struct isa_operand source(struct isa_decoder *decoder, unsigned field,
				 unsigned type)
{
	unsigned flags = decoder->insn->op->flags;
	bool pair = (flags & (ISA_PACKED | ISA_PICK_WORD)) &&
		    isa_type_bits(type) == 32;
	bool agpr = (flags & ISA_AGPR_SRC) && type != ISA_NO;

	if ((agpr || type == ISA_U128) && field < ISA_FIRST_VGPR)
		isa_refuse(decoder, "the source must be a register");
	if (agpr)
		field += ISA_AGPR;
	return isa_source_operand(decoder, field, type,
				  pair ? 2 : isa_type_words(type));
}

static void decode_destination(struct isa_decoder *decoder, unsigned field)
{
	struct isa_insn *insn = decoder->insn;
	const struct isa_op *op = insn->op;
	bool pair = (op->flags & ISA_PACKED) && op->dst == ISA_F32;

	if (op->flags & ISA_AGPR_DST)
		field += ISA_AGPR;
	if (op->flags & ISA_SCALAR_DST)
		insn->dst = isa_sgpr_operand(decoder, field, 1);
	else
		insn->dst = isa_vgpr_operand(
			decoder, field, pair ? 2 : isa_type_words(op->dst));
	insn->dst.type = op->dst;
	if (op->flags & ISA_KEEP_HALF) {
		insn->dst.bits = 16;
		insn->dst.shift = op->flags & ISA_HIGH_HALF ? 16 : 0;
		insn->dst.modifiers = ISA_PRESERVE;
	}
}

static void decode_operands(struct isa_decoder *decoder, struct fields fields)
{
	struct isa_insn *insn = decoder->insn;
	const struct isa_op *op = insn->op;

	if (op->flags & ISA_ACCUMULATE)
		fields.src[2] = ISA_FIRST_VGPR + fields.dst;
	if (op->flags & ISA_LITERAL_C)
		fields.src[2] = ISA_LITERAL;
	if (op->flags & ISA_LITERAL_B) {
		fields.src[2] = fields.src[1];
		fields.src[1] = ISA_LITERAL;
	}
	for (unsigned i = 0; i < 3; i++)
		insn->src[i] = source(decoder, fields.src[i], op->src[i]);
	if (op->dst != ISA_NO)
		decode_destination(decoder, fields.dst);
	if (op->flags & ISA_MASK_IN) {
		if (fields.mask_in >= ISA_FIRST_VGPR)
			isa_refuse(decoder, "a lane mask must be scalar");
		insn->src[ISA_SRC_MASK] =
			isa_source_operand(decoder, fields.mask_in, ISA_U64, 2);
	}
	if (op->flags & ISA_MASK_OUT)
		insn->mask_dst = isa_sgpr_operand(decoder, fields.mask_out, 2);
}

static void set_sign(struct isa_decoder *decoder, unsigned i, bool neg,
		     bool abs)
{
	struct isa_operand *operand = &decoder->insn->src[i];

	if (!neg && !abs)
		return;
	if (!isa_type_is_float(operand->type) &&
	    !(decoder->insn->op->flags & ISA_RAW))
		isa_refuse(decoder, "neg or abs on an integer");
	operand->modifiers |= (neg ? ISA_NEG : 0) | (abs ? ISA_ABS : 0);
}

static bool uses_floats(const struct isa_op *op)
{
	return isa_type_is_float(op->dst) || isa_type_is_float(op->src[0]);
}

static bool has_modifiers(const struct isa_insn *insn)
{
	bool any = insn->clamp || insn->omod || insn->dpp.on ||
		   insn->dst.bits || insn->dst.modifiers;

	for (unsigned i = 0; i < 3; i++)
		any = any || insn->src[i].bits || insn->src[i].modifiers;
	return any;
}

static void choose_runner(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	const struct isa_op *op = insn->op;
	bool float_result = isa_type_is_float(op->dst);
	/*
	 * On a comparison of floats, clamp only asks for an exception on NaN.
	 */
	bool float_compare = op->encoding == ISA_VOPC && uses_floats(op);

	if (insn->omod && !float_result)
		isa_refuse(decoder, "omod on an integer");
	if (insn->clamp && !float_result && !float_compare && !op->saturating)
		isa_refuse(decoder, "unsupported clamp");
	if (op->run) {
		if (has_modifiers(insn))
			isa_refuse(decoder, "unsupported modifier");
	} else if (op->flags & ISA_PACKED) {
		insn->run = isa_run_packed;
		/*
		 * Only VOP3P has op_sel_hi. Elsewhere, each half of the result
		 * takes the same half of the sources.
		 */
		for (unsigned i = 0; op->encoding != ISA_VOP3P && i < 3; i++)
			insn->src[i].modifiers |= ISA_HIGH_FROM_HIGH;
	} else if (has_modifiers(insn) || uses_floats(op)) {
		insn->run = isa_run_modified;
	} else {
		insn->run = isa_run_plain;
	}
}

/* BYTE_0 to BYTE_3, WORD_0, WORD_1 or DWORD. */
static void select_field(struct isa_decoder *decoder,
			 struct isa_operand *operand, unsigned select)
{
	if (select > 6 || operand->words > 1)
		isa_refuse(decoder, "bad SDWA selection");
	operand->bits = 0;
	if (select < 6) {
		operand->bits = select < 4 ? 8 : 16;
		operand->shift = select % 4 * operand->bits;
	}
}

static void decode_sdwa(struct isa_decoder *decoder, struct fields fields)
{
	static const uint8_t unused_bits[] = { 0, ISA_SEXT, ISA_PRESERVE, 0 };
	struct isa_insn *insn = decoder->insn;
	uint32_t word = decoder->high;
	bool compare = insn->op->encoding == ISA_VOPC;

	fields.src[0] = isa_field(word, 0, 8);
	if (!isa_field(word, 23, 1))
		fields.src[0] += ISA_FIRST_VGPR;
	if (isa_field(word, 31, 1))
		fields.src[1] -= ISA_FIRST_VGPR;
	if (compare && isa_field(word, 15, 1))
		fields.mask_out = isa_field(word, 8, 7);
	decode_operands(decoder, fields);
	if (insn->op->flags & ISA_PACKED)
		isa_refuse(decoder, "SDWA on packed operands");
	if (insn->op->flags & ISA_SELECT_ONLY) {
		select_field(decoder, &insn->src[0], isa_field(word, 16, 3));
		return;
	}
	for (unsigned i = 0; i < 2 && insn->src[i].kind != ISA_ABSENT; i++) {
		unsigned byte = isa_field(word, 16 + 8 * i, 8);

		select_field(decoder, &insn->src[i], byte & 7);
		insn->src[i].modifiers = byte & 8 ? ISA_SEXT : 0;
		set_sign(decoder, i, byte & 16, byte & 32);
	}
	if (compare)
		return;
	select_field(decoder, &insn->dst, isa_field(word, 8, 3));
	if (isa_field(word, 11, 2) == 3)
		isa_refuse(decoder, "bad SDWA dst_unused");
	insn->dst.modifiers = unused_bits[isa_field(word, 11, 2)];
	insn->clamp = isa_field(word, 13, 1);
	insn->omod = isa_field(word, 14, 2);
}

static void decode_dpp(struct isa_decoder *decoder, struct fields fields)
{
	uint32_t word = decoder->high;

	fields.src[0] = ISA_FIRST_VGPR + isa_field(word, 0, 8);
	decode_operands(decoder, fields);
	decoder->insn->dpp = (struct isa_dpp){
		.on = true,
		.control = isa_field(word, 8, 9),
		.zero_invalid = isa_field(word, 19, 1),
		.banks = isa_field(word, 24, 4),
		.rows = isa_field(word, 28, 4),
	};
	if (!isa_dpp_valid(decoder->insn->dpp.control))
		isa_refuse(decoder, "unknown DPP pattern");
	for (unsigned i = 0; i < 2; i++)
		set_sign(decoder, i, isa_field(word, 20 + 2 * i, 1),
			 isa_field(word, 21 + 2 * i, 1));
}

static const struct isa_op *find_short(struct isa_decoder *decoder)
{
	uint32_t word = decoder->low;

	if (word >> 25 == 0x3f)
		return isa_find_op(decoder, ISA_VOP1, isa_field(word, 9, 8));
	if (word >> 25 == 0x3e)
		return isa_find_op(decoder, ISA_VOPC, isa_field(word, 17, 8));
	return isa_find_op(decoder, ISA_VOP2, word >> 25);
}

void isa_decode_short_vector(struct isa_decoder *decoder)
{
	uint32_t word = decoder->low;
	struct fields fields = {
		.dst = isa_field(word, 17, 8),
		.src = { isa_field(word, 0, 9),
			 ISA_FIRST_VGPR + isa_field(word, 9, 8) },
		.mask_in = ISA_VCC,
		.mask_out = ISA_VCC,
	};

	if (!find_short(decoder))
		return;
	decoder->has_literal = fields.src[0] != SDWA && fields.src[0] != DPP;
	if (fields.src[0] == SDWA)
		decode_sdwa(decoder, fields);
	else if (fields.src[0] == DPP)
		decode_dpp(decoder, fields);
	else
		decode_operands(decoder, fields);
	choose_runner(decoder);
}

static const struct isa_op *find_vop3(struct isa_decoder *decoder)
{
	unsigned code = isa_field(decoder->low, 16, 10);

	if (code < VOP3_FIRST_VOP2)
		return isa_find_op(decoder, ISA_VOPC, code);
	if (code < VOP3_FIRST_VOP1)
		return isa_find_op(decoder, ISA_VOP2, code - VOP3_FIRST_VOP2);
	if (code < VOP3_FIRST_OWN)
		return isa_find_op(decoder, ISA_VOP1, code - VOP3_FIRST_VOP1);
	return isa_find_op(decoder, ISA_VOP3, code);
}

static struct fields long_fields(const struct isa_decoder *decoder)
{
	return (struct fields){
		.dst = isa_field(decoder->low, 0, 8),
		.src = { isa_field(decoder->high, 0, 9),
			 isa_field(decoder->high, 9, 9),
			 isa_field(decoder->high, 18, 9) },
	};
}

static void select_high_half(struct isa_decoder *decoder,
			     struct isa_operand *operand)
{
	if (operand->kind == ISA_ABSENT || isa_type_bits(operand->type) != 16)
		isa_refuse(decoder, "op_sel on an operand without halves");
	operand->shift = 16;
	operand->bits = 16;
}

void isa_decode_vop3(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	const struct isa_op *op = find_vop3(decoder);
	struct fields fields = long_fields(decoder);
	unsigned abs = isa_field(decoder->low, 8, 3);
	unsigned op_sel = isa_field(decoder->low, 11, 4);
	unsigned neg = isa_field(decoder->high, 29, 3);

	if (!op)
		return;
	fields.mask_in = op->src[2] == ISA_NO ? fields.src[2] : ISA_VCC;
	fields.mask_out = fields.dst;
	if ((op->flags & ISA_MASK_OUT) && op->encoding != ISA_VOPC) {
		fields.mask_out = isa_field(decoder->low, 8, 7);
		abs = op_sel = 0;
	}
	decode_operands(decoder, fields);
	if (op->flags & ISA_BYTE_DST) {
		select_field(decoder, &insn->dst, op_sel >> 2);
		insn->dst.modifiers = ISA_PRESERVE;
		op_sel &= 3;
	}
	for (unsigned i = 0; i < 3; i++) {
		set_sign(decoder, i, neg >> i & 1, abs >> i & 1);
		if (op_sel >> i & 1)
			select_high_half(decoder, &insn->src[i]);
	}
	if (op_sel & 8) {
		select_high_half(decoder, &insn->dst);
		insn->dst.modifiers = ISA_PRESERVE;
	}
	insn->clamp = isa_field(decoder->low, 15, 1);
	insn->omod = isa_field(decoder->high, 27, 2);
	choose_runner(decoder);
}

/* Apply source @i's four VOP3P bits, whose meaning depends on the opcode. */
static void modify_packed(struct isa_decoder *decoder, unsigned i,
			  unsigned field)
{
	struct isa_operand *operand = &decoder->insn->src[i];
	unsigned flags = decoder->insn->op->flags;
	bool sel = isa_field(decoder->low, 11 + i, 1);
	bool sel_hi = i < 2 ? isa_field(decoder->high, 27 + i, 1)
			    : isa_field(decoder->low, 14, 1);
	bool neg = isa_field(decoder->high, 29 + i, 1);
	bool neg_hi = isa_field(decoder->low, 8 + i, 1);

	if (flags & ISA_MIXED) {
		if (sel_hi) {
			*operand = source(decoder, field, ISA_F16);
			operand->modifiers = ISA_WIDEN;
			if (sel)
				select_high_half(decoder, operand);
		}
		set_sign(decoder, i, neg, neg_hi);
	} else if ((neg || neg_hi) && !uses_floats(decoder->insn->op)) {
		isa_refuse(decoder, "unsupported neg");
	} else if (flags & ISA_PACKED) {
		operand->modifiers = (sel ? ISA_LOW_FROM_HIGH : 0) |
				     (sel_hi ? ISA_HIGH_FROM_HIGH : 0) |
				     (neg ? ISA_NEG : 0) |
				     (neg_hi ? ISA_NEG_HIGH : 0);
	} else if (flags & ISA_PICK_WORD) {
		if (operand->kind == ISA_SPECIAL)
			isa_refuse(decoder, "unsupported operand");
		operand->words = 1;
		operand->index += sel;
		operand->value >>= sel ? 32 : 0;
	} else if (sel || !sel_hi) {
		isa_refuse(decoder, "unsupported op_sel");
	} else {
		operand->modifiers =
			(neg ? ISA_NEG : 0) | (neg_hi ? ISA_NEG_HIGH : 0);
	}
}

/* Matrices are in vector registers: the accumulation ones if @agpr. */
static struct isa_operand matrix_operand(struct isa_decoder *decoder,
					 unsigned field, bool agpr,
					 unsigned words)
{
	if (field < ISA_FIRST_VGPR)
		isa_refuse(decoder, "a matrix must be in vector registers");
	return isa_vgpr_operand(
		decoder, field % ISA_FIRST_VGPR + (agpr ? ISA_AGPR : 0), words);
}

static void decode_broadcasts(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	const struct isa_shape *shape = &insn->op->shape;

	insn->cbsz = isa_field(decoder->low, 8, 3);
	insn->abid = isa_field(decoder->low, 11, 4);
	insn->blgp = isa_field(decoder->high, 29, 3);
	if (shape->sparse) {
		/* Here abid picks a set of indices, unless cbsz is set. */
		if (insn->cbsz & 3)
			insn->abid = 0;
		insn->cbsz = insn->blgp = 0;
	} else if (shape->a == ISA_ELEMENT_F64 || !insn->cbsz) {
		insn->cbsz = insn->abid = 0;
	} else if (1U << insn->cbsz > shape->blocks ||
		   insn->abid >> insn->cbsz) {
		isa_refuse(decoder, "cbsz or abid is beyond the blocks");
	}
}

static void decode_matrix(struct isa_decoder *decoder, struct fields fields)
{
	struct isa_insn *insn = decoder->insn;
	const struct isa_op *op = insn->op;
	const struct isa_shape *shape = &op->shape;
	unsigned in =
		isa_lane_elements(shape) * isa_element_bits(shape->a) / 32;
	unsigned out = shape->size * shape->size * shape->blocks /
		       ISA_WAVE_LANES * isa_type_words(op->dst);
	bool agpr = isa_field(decoder->low, 15, 1);

	insn->dst =
		matrix_operand(decoder, ISA_FIRST_VGPR + fields.dst, agpr, out);
	insn->src[0] = matrix_operand(decoder, fields.src[0],
				      isa_field(decoder->high, 27, 1),
				      shape->sparse ? in / 2 : in);
	insn->src[1] = matrix_operand(decoder, fields.src[1],
				      isa_field(decoder->high, 28, 1), in);
	if (shape->sparse) {
		insn->src[2] = insn->dst;
		insn->src[ISA_SRC_INDEX] =
			matrix_operand(decoder, fields.src[2], false, 1);
	} else if (fields.src[2] >= ISA_SGPRS &&
		   fields.src[2] < ISA_FIRST_VGPR) {
		insn->src[2] =
			isa_source_operand(decoder, fields.src[2], op->dst,
					   isa_type_words(op->dst));
	} else {
		insn->src[2] =
			matrix_operand(decoder, fields.src[2], agpr, out);
	}
	decode_broadcasts(decoder);
}

void isa_decode_vop3p(struct isa_decoder *decoder)
{
	struct isa_insn *insn = decoder->insn;
	struct fields fields = long_fields(decoder);

	if (!isa_find_op(decoder, ISA_VOP3P, isa_field(decoder->low, 16, 7)))
		return;
	if (insn->op->shape.size) {
		decode_matrix(decoder, fields);
		return;
	}
	decode_operands(decoder, fields);
	for (unsigned i = 0; i < 3 && insn->src[i].kind != ISA_ABSENT; i++)
		modify_packed(decoder, i, fields.src[i]);
	insn->clamp = isa_field(decoder->low, 15, 1);
	choose_runner(decoder);
}
