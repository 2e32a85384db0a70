/*
 * Matrix instructions, D = A B + C, dense (MFMA) and sparse (SMFMAC). They
 * ignore EXEC and always round to nearest.
 *
 * The lanes form strips, each as long as a side of D. A lane holds a run of
 * elements along k: of one row of A, and of one column of B. The strips go
 * through the blocks first, and then on along k. In C and D, a strip of one
 * register is one row.
 */
#include "lanes.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
	MAX_SIZE = 32,
	MAX_LANE_ELEMENTS = 16,
	MAX_RESULT_WORDS = 32,
	/* For f64, the bits of blgp negate the sources. */
	NEGATE_A = 1,
	NEGATE_B = 2,
	NEGATE_C = 4,
};

/* A double holds any element exactly. */
struct factors {
	double a[MAX_LANE_ELEMENTS][ISA_WAVE_LANES];
	double b[MAX_LANE_ELEMENTS][ISA_WAVE_LANES];
	/* Sparse: two bits for each element of A, its place among four. */
	uint32_t places[ISA_WAVE_LANES];
};

/* Element @n of @lane, in the registers at @rows. */
static double element(const uint32_t *rows, unsigned type, unsigned n,
		      unsigned lane)
{
	unsigned at = n * isa_element_bits(type);
	uint32_t bits = rows[at / 32 * ISA_WAVE_LANES + lane] >> at % 32;

	switch (type) {
	case ISA_ELEMENT_I8:
		return isa_sign_extend(bits, 8);
	case ISA_ELEMENT_FP8:
		return isa_from_f8(ISA_FP8, bits);
	case ISA_ELEMENT_BF8:
		return isa_from_f8(ISA_BF8, bits);
	case ISA_ELEMENT_F16:
		return isa_from_f16(bits);
	case ISA_ELEMENT_BF16:
		return isa_from_f32(bits << 16);
	case ISA_ELEMENT_XF32:
		/* An xf32 keeps only the top ten bits of the fraction. */
		return isa_from_f32(
			isnan(isa_from_f32(bits)) ? bits : bits & ~0x1fffU);
	case ISA_ELEMENT_F32:
		return isa_from_f32(bits);
	default:
		return ISA_GET_F64(rows, lane);
	}
}

/* Each 2^cbsz neighbouring blocks share the A of the abid-th among them. */
static unsigned lane_of_a(const struct isa_insn *insn, unsigned lane)
{
	unsigned size = insn->op->shape.size;

	return ((lane / size >> insn->cbsz << insn->cbsz) + insn->abid) * size +
	       lane % size;
}

/* blgp repeats a half or a quarter of the lanes, or rotates them by 16. */
static unsigned lane_of_b(const struct isa_insn *insn, unsigned lane)
{
	if (insn->blgp >= 4)
		return lane % 16 + 16 * (insn->blgp - 4U);
	if (insn->blgp == 3)
		return (lane + 16) % ISA_WAVE_LANES;
	return lane % 32 + 32 * (insn->blgp - 1U);
}

static void read_factor(struct isa_wave *wave, const struct isa_insn *insn,
			bool second, double (*out)[ISA_WAVE_LANES])
{
	const struct isa_shape *shape = &insn->op->shape;
	const uint32_t *rows = isa_vgpr(wave, insn->src[second].index);
	unsigned type = second ? shape->b : shape->a;
	unsigned count = isa_lane_elements(shape) >> (shape->sparse && !second);
	bool wide = type == ISA_ELEMENT_F64;
	bool negate = wide && (insn->blgp & (second ? NEGATE_B : NEGATE_A));
	/* Only f32 elements have their denormals flushed as MODE says. */
	bool flush =
		type == ISA_ELEMENT_F32 && isa_flushes(wave, ISA_F32, false);

	for (unsigned lane = 0; lane < ISA_WAVE_LANES; lane++) {
		unsigned from = lane;

		if (!second && insn->cbsz)
			from = lane_of_a(insn, lane);
		else if (second && insn->blgp && !wide)
			from = lane_of_b(insn, lane);
		for (unsigned n = 0; n < count; n++) {
			double value = element(rows, type, n, from);

			if (flush && fabs(value) < FLT_MIN)
				value = copysign(0, value);
			out[n][lane] = negate ? -value : value;
		}
	}
}

/* The index register holds several sets of places, and abid picks one. */
static void read_places(struct isa_wave *wave, const struct isa_insn *insn,
			uint32_t *places)
{
	const uint32_t *row = isa_vgpr(wave, insn->src[ISA_SRC_INDEX].index);
	unsigned shift = insn->abid * isa_lane_elements(&insn->op->shape) % 32;

	for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
		places[lane] = row[lane] >> shift;
}

static double fuse_f32(double a, double b, double sum, bool saturate)
{
	float result = fmaf((float)a, (float)b, (float)sum);

	if (saturate && isinf(result) && isfinite(a * b + sum))
		return copysignf(FLT_MAX, result);
	return result;
}

/*
 * Add to @sums row @i of the product of @block. With f32 and f64 elements each
 * step is a fused multiply-add. Narrower ones are summed more exactly than the
 * result can show, and rounded once.
 */
ISA_LANE_LOOP static void add_row(double *restrict sums,
				  const struct factors *restrict factors,
				  const struct isa_shape *shape, unsigned block,
				  unsigned i, bool saturate)
{
	const size_t size = shape->size;
	const unsigned count = isa_lane_elements(shape) >> shape->sparse;

	for (size_t strip = block * size; strip < ISA_WAVE_LANES;
	     strip += size * shape->blocks) {
		for (unsigned n = 0; n < count; n++) {
			double a = factors->a[n][strip + i];
			unsigned k = n;
			const double *b;

			if (shape->sparse)
				k = n / 2 * 4 +
				    (factors->places[strip + i] >> 2 * n & 3);
			b = &factors->b[k][strip];
			if (shape->a == ISA_ELEMENT_F64)
				for (size_t j = 0; j < size; j++)
					sums[j] = fma(a, b[j], sums[j]);
			else if (shape->a == ISA_ELEMENT_F32)
				for (size_t j = 0; j < size; j++)
					sums[j] = fuse_f32(a, b[j], sums[j],
							   saturate);
			else
				for (size_t j = 0; j < size; j++)
					sums[j] += a * b[j];
		}
	}
}

/* @size lanes of C or D, of @type, between registers and doubles. */
static void read_row(double *sums, const uint32_t *row, unsigned type,
		     size_t size)
{
	for (size_t j = 0; j < size; j++) {
		if (type == ISA_F32)
			sums[j] = ISA_GET_F32(row, j);
		else
			sums[j] = type == ISA_F64 ? ISA_GET_F64(row, j)
						  : ISA_GET_I32(row, j);
	}
}

static void write_row(uint32_t *row, const double *sums, unsigned type,
		      size_t size, bool saturate)
{
	double high = type == ISA_I32 ? INT32_MAX : (double)FLT_MAX;
	double low = type == ISA_I32 ? INT32_MIN : -high;

	for (size_t j = 0; j < size; j++) {
		double sum = sums[j];

		if (saturate && type != ISA_F64 && isfinite(sum))
			sum = fmin(fmax(sum, low), high);
		if (type == ISA_F32)
			ISA_PUT_F32(row, j, (float)sum);
		else if (type == ISA_I32)
			ISA_PUT_I32(row, j, (int64_t)sum);
		else
			ISA_PUT_F64(row, j, sum);
	}
}

/* Copy C, which may be one constant for all its elements. */
static void read_addend(struct isa_wave *wave, const struct isa_insn *insn,
			uint32_t *rows)
{
	const struct isa_operand *c = &insn->src[2];
	size_t count = (size_t)insn->dst.words * ISA_WAVE_LANES;
	bool wide = insn->op->dst == ISA_F64;

	if (c->kind == ISA_VGPR) {
		memcpy(rows, isa_vgpr(wave, c->index), count * sizeof(*rows));
	} else {
		uint64_t value = isa_read(wave, c);

		for (size_t i = 0; i < count; i++)
			rows[i] =
				value >> (wide && (i & ISA_ROW_HIGH) ? 32 : 0);
	}
	for (size_t i = 0; wide && (insn->blgp & NEGATE_C) && i < count; i++)
		rows[i] ^= i & ISA_ROW_HIGH ? 1U << 31 : 0;
}

/*
 * Where row @i of @block starts in C and D, in words. Rows of f64 go strip by
 * strip, the blocks taking turns. Other rows go four at a time into the same
 * strip of four registers, one block after another.
 */
static size_t place_of_row(const struct isa_op *op, size_t block, size_t i)
{
	size_t size = op->shape.size, lane;

	if (op->dst == ISA_F64) {
		lane = (i * op->shape.blocks + block) * size;
		return lane / ISA_WAVE_LANES * 2 * ISA_WAVE_LANES +
		       lane % ISA_WAVE_LANES;
	}
	lane = (block * size + i) / 4 * size;
	return (lane / ISA_WAVE_LANES * 4 + i % 4) * ISA_WAVE_LANES +
	       lane % ISA_WAVE_LANES;
}

static void multiply(struct isa_wave *wave, const struct isa_insn *insn)
{
	const struct isa_op *op = insn->op;
	const struct isa_shape *shape = &op->shape;
	uint32_t result[MAX_RESULT_WORDS * ISA_WAVE_LANES] = { 0 };
	bool saturate = wave->mode & ISA_MODE_FP16_OVFL;
	struct factors factors;

	read_factor(wave, insn, false, factors.a);
	read_factor(wave, insn, true, factors.b);
	if (shape->sparse)
		read_places(wave, insn, factors.places);
	read_addend(wave, insn, result);
	for (unsigned block = 0; block < shape->blocks; block++) {
		for (unsigned i = 0; i < shape->size; i++) {
			uint32_t *row = result + place_of_row(op, block, i);
			double sums[MAX_SIZE];

			read_row(sums, row, op->dst, shape->size);
			add_row(sums, &factors, shape, block, i, saturate);
			write_row(row, sums, op->dst, shape->size, saturate);
		}
	}
	isa_merge(isa_vgpr(wave, insn->dst.index), result, insn->dst.words,
		  ISA_ALL_LANES);
}

#define OP(opcode, name, D, size, depth, blocks, A, B, sparse)             \
	ISA_ENTRY(VOP3P, opcode, #name, D, NO, NO, NO, 0, .run = multiply, \
		  .shape = { size, depth, blocks, ISA_ELEMENT_##A,         \
			     ISA_ELEMENT_##B, sparse })

static const struct isa_op ops[] = {
	OP(62, v_mfma_f32_16x16x8_xf32, F32, 16, 8, 1, XF32, XF32, false),
	OP(63, v_mfma_f32_32x32x4_xf32, F32, 32, 4, 1, XF32, XF32, false),
	OP(64, v_mfma_f32_32x32x1_2b_f32, F32, 32, 1, 2, F32, F32, false),
	OP(65, v_mfma_f32_16x16x1_4b_f32, F32, 16, 1, 4, F32, F32, false),
	OP(66, v_mfma_f32_4x4x1_16b_f32, F32, 4, 1, 16, F32, F32, false),
	OP(68, v_mfma_f32_32x32x2_f32, F32, 32, 2, 1, F32, F32, false),
	OP(69, v_mfma_f32_16x16x4_f32, F32, 16, 4, 1, F32, F32, false),
	OP(72, v_mfma_f32_32x32x4_2b_f16, F32, 32, 4, 2, F16, F16, false),
	OP(73, v_mfma_f32_16x16x4_4b_f16, F32, 16, 4, 4, F16, F16, false),
	OP(74, v_mfma_f32_4x4x4_16b_f16, F32, 4, 4, 16, F16, F16, false),
	OP(76, v_mfma_f32_32x32x8_f16, F32, 32, 8, 1, F16, F16, false),
	OP(77, v_mfma_f32_16x16x16_f16, F32, 16, 16, 1, F16, F16, false),
	OP(80, v_mfma_i32_32x32x4_2b_i8, I32, 32, 4, 2, I8, I8, false),
	OP(81, v_mfma_i32_16x16x4_4b_i8, I32, 16, 4, 4, I8, I8, false),
	OP(82, v_mfma_i32_4x4x4_16b_i8, I32, 4, 4, 16, I8, I8, false),
	OP(86, v_mfma_i32_32x32x16_i8, I32, 32, 16, 1, I8, I8, false),
	OP(87, v_mfma_i32_16x16x32_i8, I32, 16, 32, 1, I8, I8, false),
	OP(93, v_mfma_f32_32x32x4_2b_bf16, F32, 32, 4, 2, BF16, BF16, false),
	OP(94, v_mfma_f32_16x16x4_4b_bf16, F32, 16, 4, 4, BF16, BF16, false),
	OP(95, v_mfma_f32_4x4x4_16b_bf16, F32, 4, 4, 16, BF16, BF16, false),
	OP(96, v_mfma_f32_32x32x8_bf16, F32, 32, 8, 1, BF16, BF16, false),
	OP(97, v_mfma_f32_16x16x16_bf16, F32, 16, 16, 1, BF16, BF16, false),
	OP(98, v_smfmac_f32_16x16x32_f16, F32, 16, 32, 1, F16, F16, true),
	OP(100, v_smfmac_f32_32x32x16_f16, F32, 32, 16, 1, F16, F16, true),
	OP(102, v_smfmac_f32_16x16x32_bf16, F32, 16, 32, 1, BF16, BF16, true),
	OP(104, v_smfmac_f32_32x32x16_bf16, F32, 32, 16, 1, BF16, BF16, true),
	OP(106, v_smfmac_i32_16x16x64_i8, I32, 16, 64, 1, I8, I8, true),
	OP(108, v_smfmac_i32_32x32x32_i8, I32, 32, 32, 1, I8, I8, true),
	OP(110, v_mfma_f64_16x16x4_f64, F64, 16, 4, 1, F64, F64, false),
	OP(111, v_mfma_f64_4x4x4_4b_f64, F64, 4, 4, 4, F64, F64, false),
	OP(112, v_mfma_f32_16x16x32_bf8_bf8, F32, 16, 32, 1, BF8, BF8, false),
	OP(113, v_mfma_f32_16x16x32_bf8_fp8, F32, 16, 32, 1, BF8, FP8, false),
	OP(114, v_mfma_f32_16x16x32_fp8_bf8, F32, 16, 32, 1, FP8, BF8, false),
	OP(115, v_mfma_f32_16x16x32_fp8_fp8, F32, 16, 32, 1, FP8, FP8, false),
	OP(116, v_mfma_f32_32x32x16_bf8_bf8, F32, 32, 16, 1, BF8, BF8, false),
	OP(117, v_mfma_f32_32x32x16_bf8_fp8, F32, 32, 16, 1, BF8, FP8, false),
	OP(118, v_mfma_f32_32x32x16_fp8_bf8, F32, 32, 16, 1, FP8, BF8, false),
	OP(119, v_mfma_f32_32x32x16_fp8_fp8, F32, 32, 16, 1, FP8, FP8, false),
	OP(120, v_smfmac_f32_16x16x64_bf8_bf8, F32, 16, 64, 1, BF8, BF8, true),
	OP(121, v_smfmac_f32_16x16x64_bf8_fp8, F32, 16, 64, 1, BF8, FP8, true),
	OP(122, v_smfmac_f32_16x16x64_fp8_bf8, F32, 16, 64, 1, FP8, BF8, true),
	OP(123, v_smfmac_f32_16x16x64_fp8_fp8, F32, 16, 64, 1, FP8, FP8, true),
	OP(124, v_smfmac_f32_32x32x32_bf8_bf8, F32, 32, 32, 1, BF8, BF8, true),
	OP(125, v_smfmac_f32_32x32x32_bf8_fp8, F32, 32, 32, 1, BF8, FP8, true),
	OP(126, v_smfmac_f32_32x32x32_fp8_bf8, F32, 32, 32, 1, FP8, BF8, true),
	OP(127, v_smfmac_f32_32x32x32_fp8_fp8, F32, 32, 32, 1, FP8, FP8, true),
};

const struct isa_table isa_matrix_table = { ops, ISA_COUNT(ops) };
