/*
 * Running vector arithmetic: gather each source into rows of lanes, let the
 * table's lane function compute, and merge its result under EXEC.
 */
#include "lanes.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

enum {
	HALF_WAVE = ISA_WAVE_LANES / 2,
};

/*
 * The lanes' bits come from a table, because not every host's vector unit can
 * shift each element by its own count.
 */
#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
static const uint32_t lane_bit[HALF_WAVE] = {
	FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
	FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28),
};

ISA_INLINE void broadcast(uint32_t *restrict row, uint32_t value)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < ISA_WAVE_LANES; i++)
		row[i] = value;
}

ISA_INLINE void expand_half(uint32_t *restrict row, uint32_t mask)
{
	for (size_t i = 0; i < HALF_WAVE; i++)
		row[i] = (mask & lane_bit[i]) != 0;
}

ISA_INLINE uint32_t compress_half(const uint32_t *row)
{
	uint32_t mask = 0;

	for (size_t i = 0; i < HALF_WAVE; i++)
		mask |= -row[i] & lane_bit[i];
	return mask;
}

ISA_INLINE void merge_half(uint32_t *restrict dst, const uint32_t *restrict row,
			   uint32_t exec)
{
	for (size_t i = 0; i < HALF_WAVE; i++) {
		uint32_t keep = -(uint32_t)((exec & lane_bit[i]) == 0);

		dst[i] = (dst[i] & keep) | (row[i] & ~keep);
	}
}

ISA_LANE_LOOP static void merge(uint32_t *restrict dst,
				const uint32_t *restrict rows, unsigned words,
				uint64_t exec)
{
	for (unsigned w = 0; w < words; w++) {
		merge_half(dst, rows, (uint32_t)exec);
		merge_half(dst + HALF_WAVE, rows + HALF_WAVE,
			   (uint32_t)(exec >> 32));
		dst += ISA_WAVE_LANES;
		rows += ISA_WAVE_LANES;
	}
}

void isa_merge(uint32_t *dst, const uint32_t *rows, unsigned words,
	       uint64_t exec)
{
	if (exec == ISA_ALL_LANES)
		memcpy(dst, rows, sizeof(*dst) * ISA_WAVE_LANES * words);
	else
		merge(dst, rows, words, exec);
}

ISA_LANE_LOOP static void fill_rows(uint32_t *restrict rows, uint64_t value,
				    unsigned words)
{
	broadcast(rows, (uint32_t)value);
	if (words > 1)
		broadcast(rows + ISA_ROW_HIGH, (uint32_t)(value >> 32));
}

ISA_LANE_LOOP static void expand_mask(uint32_t *restrict row, uint64_t mask)
{
	expand_half(row, (uint32_t)mask);
	expand_half(row + HALF_WAVE, (uint32_t)(mask >> 32));
}

ISA_LANE_LOOP static uint64_t compress_mask(const uint32_t *row)
{
	return compress_half(row) | (uint64_t)compress_half(row + HALF_WAVE)
					    << 32;
}

/* The lanes of @operand: its registers, or @spare filled with its value. */
ISA_INLINE const uint32_t *rows_of(struct isa_wave *wave,
				   const struct isa_operand *operand,
				   uint32_t *spare)
{
	if (operand->kind == ISA_VGPR)
		return isa_vgpr(wave, operand->index);
	if (operand->kind != ISA_ABSENT)
		fill_rows(spare, isa_read(wave, operand), operand->words);
	return spare;
}

ISA_INLINE void begin(struct isa_wave *wave, const struct isa_insn *insn,
		      struct isa_lanes *in)
{
	uint32_t *mask = wave->group->tmp.source[ISA_SRC_MASK];

	in->exec = isa_exec(wave);
	in->code = insn->op->code;
	in->mode = wave->mode;
	in->src[ISA_SRC_MASK] = mask;
	if (insn->src[ISA_SRC_MASK].kind != ISA_ABSENT)
		expand_mask(mask, isa_read(wave, &insn->src[ISA_SRC_MASK]));
}

ISA_INLINE void finish(struct isa_wave *wave, const struct isa_insn *insn,
		       uint64_t exec)
{
	const uint32_t *result = wave->group->tmp.result;
	uint64_t mask;

	if (insn->dst.kind != ISA_ABSENT)
		isa_merge(isa_vgpr(wave, insn->dst.index), result,
			  insn->dst.words, exec);
	if (insn->mask_dst.kind == ISA_ABSENT)
		return;
	mask = compress_mask(result + ISA_ROW_FLAG) & exec;
	isa_set_pair(wave, insn->mask_dst.index, mask);
	if (insn->op->flags & ISA_TO_EXEC)
		isa_set_pair(wave, ISA_EXEC, mask);
}

void isa_run_plain(struct isa_wave *wave, const struct isa_insn *insn)
{
	struct isa_temporaries *tmp = &wave->group->tmp;
	struct isa_lanes in;

	begin(wave, insn, &in);
	if (in.exec) {
		in.src[0] = rows_of(wave, &insn->src[0], tmp->source[0]);
		in.src[1] = rows_of(wave, &insn->src[1], tmp->source[1]);
		in.src[2] = rows_of(wave, &insn->src[2], tmp->source[2]);
		insn->op->lanes(tmp->result, &in);
	}
	finish(wave, insn, in.exec);
}

static bool flushes(const struct isa_wave *wave, const struct isa_op *op,
		    unsigned type, bool result)
{
	return isa_type_is_float(type) && !(op->flags & ISA_RAW) &&
	       ((op->flags & ISA_FLUSH) || isa_flushes(wave, type, result));
}

static void flush_denormals(uint32_t *rows, unsigned type)
{
	uint32_t *top = type == ISA_F64 ? rows + ISA_ROW_HIGH : rows;
	uint32_t sign = type == ISA_F16 ? 0x8000 : 0x80000000;
	uint32_t exponent = type == ISA_F16 ? 0x7c00 : 0x7f800000;

	if (type == ISA_F64)
		exponent = 0x7ff00000;
	for (size_t i = 0; i < ISA_WAVE_LANES; i++) {
		uint32_t kept = top[i] & sign;

		if (top[i] & exponent)
			continue;
		rows[i] = 0;
		top[i] = kept;
	}
}

ISA_LANE_LOOP static void modify_rows(uint32_t *restrict rows,
				      const struct isa_operand *operand)
{
	unsigned bits = isa_type_bits(operand->type);
	uint32_t *top = bits == 64 ? rows + ISA_ROW_HIGH : rows;
	uint32_t sign = bits == 16 ? 0x8000 : 0x80000000;
	uint32_t clear = operand->modifiers & ISA_ABS ? sign : 0;
	uint32_t flip = operand->modifiers & ISA_NEG ? sign : 0;

	if (operand->type == ISA_F16X2)
		flip = flip >> 16 |
		       (operand->modifiers & ISA_NEG_HIGH ? sign : 0);
	if (operand->bits) {
		uint32_t mask = (1U << operand->bits) - 1,
			 shift = operand->shift;
		uint32_t extend =
			operand->modifiers & ISA_SEXT ? mask / 2 + 1 : 0;

		for (size_t i = 0; i < ISA_WAVE_LANES; i++)
			rows[i] = ((rows[i] >> shift & mask) ^ extend) - extend;
	}
	if (clear | flip)
		for (size_t i = 0; i < ISA_WAVE_LANES; i++)
			top[i] = (top[i] & ~clear) ^ flip;
}

static const uint32_t *modified(const struct isa_wave *wave,
				const struct isa_op *op,
				const struct isa_operand *operand,
				const uint32_t *rows, uint32_t *spare)
{
	bool flush = flushes(wave, op, operand->type, false);

	if (!operand->bits && !operand->modifiers && !flush)
		return rows;
	if (rows != spare)
		memcpy(spare, rows,
		       sizeof(*rows) * ISA_WAVE_LANES * operand->words);
	modify_rows(spare, operand);
	if (flush)
		flush_denormals(spare, operand->type);
	if (operand->modifiers & ISA_WIDEN)
		for (size_t i = 0; i < ISA_WAVE_LANES; i++)
			spare[i] = isa_to_f32((float)isa_from_f16(spare[i]));
	return spare;
}

static double scale_and_clamp(const struct isa_wave *wave,
			      const struct isa_insn *insn, double value)
{
	static const double factors[] = { 1, 2, 4, 0.5 };

	value *= factors[insn->omod];
	if (!insn->clamp ||
	    (isnan(value) && !(wave->mode & ISA_MODE_DX10_CLAMP)))
		return value;
	return isa_fmin(isa_fmax(value, 0), 1);
}

static void modify_floats(const struct isa_wave *wave,
			  const struct isa_insn *insn, uint32_t *out,
			  uint64_t exec)
{
	unsigned type = insn->op->dst, mode = wave->mode;

	ISA_EACH_LANE(i, insn->clamp || insn->omod ? exec : 0)
	{
		double value;

		if (type == ISA_F16) {
			value = scale_and_clamp(wave, insn,
						ISA_GET_F16(out, i));
			ISA_PUT_F16(out, i, value);
		} else if (type == ISA_F32) {
			value = scale_and_clamp(wave, insn,
						ISA_GET_F32(out, i));
			ISA_PUT_F32(out, i, (float)value);
		} else {
			value = scale_and_clamp(wave, insn,
						ISA_GET_F64(out, i));
			ISA_PUT_F64(out, i, value);
		}
	}
	if (flushes(wave, insn->op, type, true))
		flush_denormals(out, type);
}

/* The direction, for fesetround(), in which MODE has @op round. */
static int rounding(const struct isa_wave *wave, const struct isa_op *op)
{
	static const int directions[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD,
					  FE_TOWARDZERO };
	/* A conversion from f64 rounds as f64 does. */
	unsigned type = op->src[0] == ISA_F64 ? ISA_F64 : op->dst;

	if (!isa_type_is_float(op->dst) || (op->flags & ISA_NEAREST))
		return FE_TONEAREST;
	return directions[isa_mode_field(wave, 0, type)];
}

static void compute(struct isa_wave *wave, const struct isa_insn *insn,
		    const struct isa_lanes *in, uint32_t *out)
{
	const struct isa_op *op = insn->op;
	int direction = rounding(wave, op);

	if (direction != FE_TONEAREST)
		fesetround(direction);
	(insn->clamp && op->saturating ? op->saturating : op->lanes)(out, in);
	if (direction != FE_TONEAREST)
		fesetround(FE_TONEAREST);
	if (isa_type_is_float(op->dst))
		modify_floats(wave, insn, out, in->exec);
}

/* The lanes of source @i. DPP moves the first's, and narrows in->exec. */
ISA_INLINE const uint32_t *source_rows(struct isa_wave *wave,
				       const struct isa_insn *insn, unsigned i,
				       struct isa_lanes *in)
{
	struct isa_temporaries *tmp = &wave->group->tmp;
	const uint32_t *rows = rows_of(wave, &insn->src[i], tmp->source[i]);

	if (i || !insn->dpp.on)
		return rows;
	in->exec = isa_dpp_shuffle(&insn->dpp, isa_exec(wave), rows,
				   tmp->shuffled, insn->src[0].words);
	return tmp->shuffled;
}

/* Move the result into its field of the destination. */
ISA_LANE_LOOP static void place_field(uint32_t *restrict out,
				      const uint32_t *restrict old,
				      const struct isa_operand *dst)
{
	uint32_t mask = (1U << dst->bits) - 1, shift = dst->shift;
	uint32_t extend = dst->modifiers & ISA_SEXT ? mask / 2 + 1 : 0;
	uint32_t keep = dst->modifiers & ISA_PRESERVE ? ~(mask << shift) : 0;

	for (size_t i = 0; i < ISA_WAVE_LANES; i++)
		out[i] = (((out[i] & mask) ^ extend) - extend) << shift |
			 (old[i] & keep);
}

void isa_run_modified(struct isa_wave *wave, const struct isa_insn *insn)
{
	struct isa_temporaries *tmp = &wave->group->tmp;
	struct isa_lanes in;

	begin(wave, insn, &in);
	for (unsigned i = 0; i < 3; i++)
		in.src[i] = modified(wave, insn->op, &insn->src[i],
				     source_rows(wave, insn, i, &in),
				     tmp->source[i]);
	compute(wave, insn, &in, tmp->result);
	if (insn->dst.bits)
		place_field(tmp->result, isa_vgpr(wave, insn->dst.index),
			    &insn->dst);
	finish(wave, insn, in.exec);
}

static void compute_half(struct isa_wave *wave, const struct isa_insn *insn,
			 struct isa_lanes *in, bool high)
{
	struct isa_temporaries *tmp = &wave->group->tmp;

	for (unsigned i = 0; i < 3; i++) {
		struct isa_operand half = insn->src[i];
		const uint32_t *rows = source_rows(wave, insn, i, in);
		bool from_high = half.modifiers & (high ? ISA_HIGH_FROM_HIGH
							: ISA_LOW_FROM_HIGH);
		bool negate = half.modifiers & (high ? ISA_NEG_HIGH : ISA_NEG);

		if (from_high && half.words > 1)
			rows += ISA_ROW_HIGH;
		else if (from_high)
			half.shift = half.bits = 16;
		half.words = 1;
		half.modifiers = negate ? ISA_NEG : 0;
		in->src[i] =
			modified(wave, insn->op, &half, rows, tmp->source[i]);
	}
	compute(wave, insn, in, tmp->result + (high ? ISA_ROW_HIGH : 0));
}

void isa_run_packed(struct isa_wave *wave, const struct isa_insn *insn)
{
	uint32_t *result = wave->group->tmp.result;
	struct isa_lanes in;

	begin(wave, insn, &in);
	compute_half(wave, insn, &in, false);
	compute_half(wave, insn, &in, true);
	if (insn->dst.words == 1)
		for (size_t i = 0; i < ISA_WAVE_LANES; i++)
			result[i] |= result[ISA_ROW_HIGH + i] << 16;
	finish(wave, insn, in.exec);
}
