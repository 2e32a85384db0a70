/*
 * Each matrix instruction gives the product that three plain loops do. The
 * shape is read from its name, and the matrices are laid out by the formulas
 * of AMD's guide, which go from an element to its register and lane.
 */
#include "rig.h"
#include "sim/isa/floats.h"
#include "sim/isa/wave.h"
#include "words.h"

#include <stdalign.h>
#include <stdio.h>
#include <string.h>

enum {
	ROUNDS = 24,
	/* First registers. D takes the place of C, or of A and B. */
	REG_A = 0,
	REG_B = 8,
	REG_INDEX = 12,
	REG_C = 32,
	/* The inline constant 2, as an integer and as a float. */
	TWO = 130,
	TWO_POINT_0 = 244,
};

struct product {
	unsigned size, depth, blocks;
	char a_type[8], b_type[8], d_type[8];
	bool sparse, wide, constant;
	unsigned cbsz, abid, blgp;
	unsigned a, b, c, d; /* First registers. */
	/* The values by lane and element, before any broadcast. */
	int a_values[ISA_WAVE_LANES][16], b_values[ISA_WAVE_LANES][16];
	int c_values[ISA_WAVE_LANES][32];
	uint32_t indices[ISA_WAVE_LANES];
};

static uint64_t seed;
static struct isa_wave *wave;

static unsigned below(unsigned limit)
{
	return harness_random(&seed) % limit;
}

static unsigned bits_of(const char *type)
{
	if (strchr(type, '8'))
		return 8;
	if (strstr(type, "16"))
		return 16;
	return strstr(type, "64") ? 64 : 32;
}

static uint64_t encode(const char *type, int value)
{
	if (type[0] == 'i')
		return (uint64_t)value;
	if (bits_of(type) == 8)
		return isa_to_f8(type[0] == 'f' ? ISA_FP8 : ISA_BF8,
				 (float)value, NULL, false);
	if (bits_of(type) == 16)
		return type[0] == 'f' ? isa_to_f16(value)
				      : isa_to_bf16((float)value);
	if (bits_of(type) == 64)
		return isa_to_f64(value);
	/* The low 13 bits of an xf32 must make no difference. */
	return isa_to_f32((float)value) |
	       (type[0] == 'x' && value ? below(0x2000) : 0);
}

static uint8_t *byte_of(unsigned reg, unsigned lane, unsigned byte)
{
	return (uint8_t *)&isa_vgpr(wave, reg + byte / 4)[lane] + byte % 4;
}

/* Return: a small value, which is now element @n of @lane from @reg on. */
static int fill(const char *type, unsigned reg, unsigned lane, unsigned n)
{
	int value = (int)below(15) - 7;
	uint64_t bits = encode(type, value);
	unsigned size = bits_of(type) / 8;

	for (unsigned i = 0; i < size; i++)
		*byte_of(reg, lane, n * size + i) = (uint8_t)(bits >> 8 * i);
	return value;
}

static void parse_name(struct product *p, const char *name)
{
	int used = 0;

	*p = (struct product){ .blocks = 1, .sparse = name[2] == 's' };
	ck_assert_int_eq(sscanf(name, "v_%*[a-z]_%3s_%ux%*ux%u_%n", p->d_type,
				&p->size, &p->depth, &used),
			 3);
	name += used;
	if (sscanf(name, "%ub_%n", &p->blocks, &used) == 1)
		name += used;
	if (sscanf(name, "%7[^_]_%7s", p->a_type, p->b_type) == 1)
		memcpy(p->b_type, p->a_type, sizeof(p->b_type));
	p->wide = bits_of(p->d_type) == 64;
}

static void choose_operands(struct product *p)
{
	unsigned file = below(2) * ISA_AGPR;

	p->a = REG_A + below(2) * ISA_AGPR;
	p->b = REG_B + below(2) * ISA_AGPR;
	p->c = REG_C + file;
	p->d = p->sparse || below(2) ? p->c : REG_A + file;
	p->constant = !p->sparse && below(4) == 0;
	if (p->sparse) {
		p->cbsz = below(2);
		p->abid = below(bits_of(p->a_type) / 4);
		return;
	}
	p->blgp = below(8);
	p->cbsz = p->wide ? 0 : below(__builtin_ctz(p->blocks) + 1);
	p->abid = below(1U << p->cbsz);
}

static void fill_operands(struct product *p)
{
	unsigned in = p->size * p->depth * p->blocks / ISA_WAVE_LANES;
	unsigned out = p->size * p->size * p->blocks / ISA_WAVE_LANES;

	for (unsigned lane = 0; lane < ISA_WAVE_LANES; lane++) {
		for (unsigned n = 0; n < in >> p->sparse; n++)
			p->a_values[lane][n] = fill(p->a_type, p->a, lane, n);
		for (unsigned n = 0; n < in; n++)
			p->b_values[lane][n] = fill(p->b_type, p->b, lane, n);
		for (unsigned n = 0; n < out; n++)
			p->c_values[lane][n] = fill(p->d_type, p->c, lane, n);
		p->indices[lane] = (uint32_t)harness_random(&seed);
		isa_vgpr(wave, REG_INDEX)[lane] = p->indices[lane];
	}
}

static int a_element(const struct product *p, unsigned block, unsigned i,
		     unsigned k)
{
	unsigned run = p->size * p->depth * p->blocks / ISA_WAVE_LANES;
	unsigned lane, set = p->cbsz ? 0 : p->abid;
	int sum = 0;

	if (!p->sparse)
		block = block - block % (1U << p->cbsz) + p->abid;
	lane = i + p->size * (block + p->blocks * (k / run));
	if (!p->sparse)
		return p->a_values[lane][k % run];
	/* Two stored elements for each four, with two bits of index each. */
	for (unsigned n = k % run / 4 * 2, end = n + 2; n < end; n++)
		if ((p->indices[lane] >> (set * run + 2 * n) & 3) == k % 4)
			sum += p->a_values[lane][n];
	return sum;
}

static int b_element(const struct product *p, unsigned block, unsigned k,
		     unsigned j)
{
	/* For each blgp, the quarter of the wave that each quarter reads. */
	static const char quarters[8][5] = { "0123", "0101", "2323", "1230",
					     "0000", "1111", "2222", "3333" };
	unsigned run = p->size * p->depth * p->blocks / ISA_WAVE_LANES;
	unsigned lane = j + p->size * (block + p->blocks * (k / run));

	if (!p->wide)
		lane = lane % 16 + 16 * (quarters[p->blgp][lane / 16] - '0');
	return p->b_values[lane][k % run];
}

static void check_element(const struct product *p, const char *name,
			  unsigned block, unsigned i, unsigned j)
{
	unsigned height = p->wide ? 1 : 4, area = p->size * p->size;
	unsigned blocks_in_reg = (64 * height + area - 1) / area;
	unsigned strips = 64 / blocks_in_reg / p->size;
	unsigned n = block / blocks_in_reg * (p->size / strips) +
		     i / (height * strips) * height + i % height;
	unsigned lane = j + p->size * (block % blocks_in_reg +
				       i / height % strips * blocks_in_reg);
	unsigned negated = p->wide ? p->blgp : 0;
	int c = p->constant ? 2 : p->c_values[lane][n], sum = 0;
	uint32_t word = isa_vgpr(wave, p->d + (p->wide ? 2 * n + 1 : n))[lane];
	double got = p->d_type[0] == 'i' ? (double)(int32_t)word
					 : isa_from_f32(word);

	if (p->wide)
		got = isa_from_f64((uint64_t)word << 32 |
				   isa_vgpr(wave, p->d + 2 * n)[lane]);
	for (unsigned k = 0; k < p->depth; k++)
		sum += a_element(p, block, i, k) * b_element(p, block, k, j);
	sum = ((negated ^ negated >> 1) & 1 ? -sum : sum) +
	      (negated & 4 ? -c : c);
	if (got != sum)
		ck_abort_msg(
			"%s cbsz:%u abid:%u blgp:%u: D[%u][%u] of block %u is %g, not %d",
			name, p->cbsz, p->abid, p->blgp, i, j, block, got, sum);
}

static void assemble(uint32_t *code, const struct product *p, uint32_t opcode)
{
	uint32_t c = 256 + (p->sparse ? REG_INDEX : REG_C);

	if (p->constant)
		c = p->d_type[0] == 'i' ? TWO : TWO_POINT_0;
	code[0] = 0xd3800000 | opcode << 16 | p->d / ISA_AGPR << 15 |
		  p->abid << 11 | p->cbsz << 8 | p->d % ISA_AGPR;
	code[1] = p->blgp << 29 | p->b / ISA_AGPR << 28 |
		  p->a / ISA_AGPR << 27 | c << 18 | (256 + REG_B) << 9 |
		  (256 + REG_A);
	code[2] = END;
}

START_TEST(products_match_plain_loops)
{
	static alignas(ISA_LINE_BYTES) uint32_t code[ISA_LINE_BYTES / 4];
	static struct product p;
	/* From rsrc3 on: 64 registers in each file. */
	static const uint32_t registers[] = { 15, 15 };
	const struct isa_op *op = &isa_matrix_table.ops[_i];
	struct rig *rig = rig_create(NULL);
	const struct isa_place place = { .context = rig };

	seed = _i;
	rig->dispatch.descriptor_address = (uintptr_t)code;
	memcpy(rig->dispatch.descriptor + 44, registers, sizeof(registers));
	/* Only one lane is active, which must make no difference. */
	ck_assert_int_eq(rig_prepare(rig, NULL, 1, 1), ISA_DONE);
	for (unsigned round = 0; round < ROUNDS; round++) {
		ck_assert_int_eq(
			isa_group_start(rig->group, &rig->dispatch, &place), 0);
		wave = rig->group->waves[0];
		parse_name(&p, op->name);
		choose_operands(&p);
		fill_operands(&p);
		assemble(code, &p, op->code);
		isa_code_invalidate(rig->code);
		ck_assert_int_eq(isa_group_run(rig->group, rig->code, 2),
				 ISA_DONE);
		for (unsigned n = 0; n < p.blocks * p.size * p.size; n++)
			check_element(&p, op->name, n / p.size / p.size,
				      n / p.size % p.size, n % p.size);
	}
	rig_destroy(rig);
}
END_TEST

TCase *matrix_tests(void)
{
	TCase *tests = tcase_create("matrices");

	tcase_add_loop_test(tests, products_match_plain_loops, 0,
			    (int)isa_matrix_table.count);
	return tests;
}
