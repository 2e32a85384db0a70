/* The decoder agrees with LLVM's disassembler on names, lengths and registers.
 */
#include "rig.h"
#include "sim/isa/insn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_SAMPLES 8192

struct sample {
	uint32_t words[2];
};

/* Compare the decoding of @words with LLVM's @text and @size in bytes. */
typedef void check_fn(const char *text, const uint32_t words[2], unsigned size);

/* The command that runs LLVM's @tool, or NULL. */
static const char *find_tool(const char *tool)
{
	static const char *const suffixes[] = { "-19", "-20", "-21", "-18",
						"" };
	static char name[64];
	char probe[128];

	for (size_t i = 0; i < RIG_COUNT(suffixes); i++) {
		snprintf(name, sizeof(name), "%s%s", tool, suffixes[i]);
		snprintf(probe, sizeof(probe),
			 "%s --version 2>/dev/null | grep -q amdgcn", name);
		if (system(probe) == 0)
			return name;
	}
	return NULL;
}

/* Whether @text names @operand, if it is a numbered register. */
static bool names_register(const char *text, const struct isa_operand *operand)
{
	unsigned first = operand->index % ISA_AGPR;
	const char *file = operand->index >= ISA_AGPR ? "a" : "v";
	char name[32];

	if (operand->kind == ISA_SGPR && first < 102)
		file = "s";
	else if (operand->kind != ISA_VGPR)
		return true;
	if (operand->words > 1)
		snprintf(name, sizeof(name), "%s[%u:%u]", file, first,
			 first + operand->words - 1);
	else
		snprintf(name, sizeof(name), "%s%u", file, first);
	for (const char *at = text; (at = strstr(at, name)); at++)
		if (!strchr("0123456789", at[strlen(name)]))
			return true;
	return false;
}

static void check_name(const char *text, const uint32_t words[2], unsigned size)
{
	static const char *const suffixes[] = { "", "_e32", "_e64", "_sdwa",
						"_dpp" };
	struct isa_insn insn;
	char ours[64], theirs[64] = "", suffixed[80];
	bool named = false;

	isa_decode(words, &insn);
	isa_mnemonic(&insn, ours, sizeof(ours));
	sscanf(text, "%63s", theirs);
	for (size_t i = 0; i < RIG_COUNT(suffixes); i++) {
		snprintf(suffixed, sizeof(suffixed), "%s%s", ours, suffixes[i]);
		named = named || !strcmp(suffixed, theirs);
	}
	if (!named || insn.size != size)
		ck_abort_msg("%s of %u bytes, but LLVM has %s", ours, insn.size,
			     text);
}

static void check_whole(const char *text, const uint32_t words[2],
			unsigned size)
{
	struct isa_insn insn;
	const char *error = isa_decode(words, &insn);
	bool registers;

	if (error)
		ck_abort_msg("%s: %s", error, text);
	check_name(text, words, size);
	registers = names_register(text, &insn.dst) &&
		    names_register(text, &insn.mask_dst);
	for (size_t i = 0; i < ISA_SOURCES; i++)
		registers = registers && (names_register(text, &insn.src[i]) ||
					  (insn.op->flags & ISA_PICK_WORD));
	if (!registers)
		ck_abort_msg("other registers than in LLVM's %s", text);
}

/* A different register in each field that the opcode uses, and 0 in the rest.
 */
static uint32_t long_sources(const struct isa_op *op)
{
	uint32_t third =
		op->src[2] && !(op->flags & ISA_ACCUMULATE) ? 256 + 24 : 0;
	bool lane = op->run && op->encoding == ISA_VOP3;
	uint32_t first = lane && !(op->flags & ISA_SCALAR_DST) ? 16 : 256 + 16;
	uint32_t second = lane ? 128 : 256 + 20;

	if ((op->flags & ISA_MASK_IN) && !op->src[2])
		third = 24;
	return (op->src[0] ? first : 0) | (op->src[1] ? second : 0) << 9 |
	       third << 18;
}

static struct sample as_vop3(const struct isa_op *op, uint32_t code)
{
	bool carry = (op->flags & ISA_MASK_OUT) && op->dst;

	return (struct sample){ { 0xd0000000 | code << 16 |
					  (carry ? 12 << 8 : 0) | 8,
				  long_sources(op) } };
}

static struct sample as_scalar(const struct isa_op *op)
{
	uint32_t code = op->code, dst = op->dst ? 8 << 16 : 0;
	uint32_t a = op->src[0] ? 16 : 0, b = op->src[1] ? 20 << 8 : 0;

	switch (op->encoding) {
	case ISA_SOP1:
		return (struct sample){ { 0xbe800000 | dst | code << 8 | a } };
	case ISA_SOP2:
		return (struct sample){ { 0x80000000 | code << 23 | dst | b |
					  a } };
	case ISA_SOPK:
		return (struct sample){ { 0xb0000001 | code << 23 |
						  (dst | a ? 8 << 16 : 0),
					  0x1234 } };
	case ISA_SOPC:
		return (struct sample){ { 0xbf000000 | code << 16 | b | a } };
	default:
		return (struct sample){ { 0xbf800000 | code << 16 } };
	}
}

static struct sample as_ds(const struct isa_op *op)
{
	bool data = op->flags & (ISA_STORE | ISA_UPDATE);
	bool second = isa_has_data2(op);

	return (struct sample){
		{ 0xd8000000 | (uint32_t)op->code << 17,
		  (op->flags & ISA_NO_ADDRESS ? 0 : 16) | (data ? 20 << 8 : 0) |
			  (second ? 24 << 16 : 0) |
			  (op->flags & ISA_LOAD ? 8 << 24 : 0) }
	};
}

static size_t vmem_samples(const struct isa_op *op, struct sample *out)
{
	uint32_t low = (uint32_t)op->code << 18 |
		       (op->flags & ISA_UPDATE ? 1 << 16 : 0);
	uint32_t high = 16 | (op->flags & ISA_LOAD ? 0 : 20 << 8) |
			(op->flags & ISA_STORE ? 0 : 8 << 24);
	size_t count = 0;

	if (op->flags & ISA_TO_LDS) {
		out[0] = (struct sample){ { 0xdc008000 | low, 16 | 24 << 16 } };
		out[1] = (struct sample){ { 0xdc006000 | low, 16 | 24 << 16 } };
		return 2;
	}
	out[count++] = (struct sample){ { 0xdc000000 | low, high } };
	out[count++] = (struct sample){ { 0xdc008000 | low, high | 24 << 16 } };
	if (!(op->flags & ISA_UPDATE))
		out[count++] = (struct sample){ { 0xdc006000 | low,
						  high | 24 << 16 } };
	if (op->atomic != ISA_ADD_BF16X2)
		out[count++] = (struct sample){
			{ 0xe0001000 | (uint32_t)op->code << 18, 0x1c062010 }
		};
	return count;
}

static size_t vector_samples(const struct isa_op *op, struct sample *out)
{
	uint32_t code = op->code, a = 256 + 16, b = 20 << 9;
	bool short_only =
		op->run ||
		(op->flags & (ISA_LITERAL_B | ISA_LITERAL_C | ISA_AGPR_SRC)) ||
		!strcmp(op->name, "v_pk_fmac_f16");

	if (op->encoding == ISA_VOP1) {
		out[0] = (struct sample){ { 0x7e000000 | code << 9 |
					    (op->dst ? 8 << 17 | a : 0) } };
		code += 320;
	} else if (op->encoding == ISA_VOP2) {
		out[0] = (struct sample){ { code << 25 | 8 << 17 | b | a,
					    0x1234 } };
		code += 256;
	} else {
		out[0] = (struct sample){ { 0x7c000000 | code << 17 | b | a } };
	}
	out[1] = as_vop3(op, code);
	return short_only ? 1 : 2;
}

/* With each operand in either file of registers. */
static size_t matrix_samples(const struct isa_op *op, struct sample *out)
{
	uint32_t low = 0xd3800020 | (uint32_t)op->code << 16;
	uint32_t high = (256 + 8) | (256 + 16) << 9 | (256 + 64) << 18;

	out[0] = (struct sample){ { low, high | 1 << 27 } };
	out[1] = (struct sample){ { low | 1 << 15, high | 1 << 28 } };
	return 2;
}

/* An instance of @op in each of its encodings. Return: how many. */
static size_t samples_of(const struct isa_op *op, struct sample *out)
{
	uint32_t code = op->code;

	if (op->flags & ISA_LEFT_OUT)
		return 0;
	if (op->shape.size)
		return matrix_samples(op, out);
	switch (op->encoding) {
	case ISA_SMEM:
		*out = (struct sample){ { 0xc0000000 | code << 18 |
					  (op->bytes ? 32 << 6 : 0) |
					  (op->run ? 0 : 1 << 17 | 8) } };
		return 1;
	case ISA_VOP1:
	case ISA_VOP2:
	case ISA_VOPC:
		return vector_samples(op, out);
	case ISA_VOP3:
		*out = as_vop3(op, code);
		return 1;
	case ISA_VOP3P:
		*out = (struct sample){ { 0xd3804008 | code << 16,
					  3 << 27 | long_sources(op) } };
		return 1;
	case ISA_DS:
		*out = as_ds(op);
		return 1;
	case ISA_VMEM:
		return vmem_samples(op, out);
	case ISA_MUBUF:
		*out = (struct sample){ { 0xe0000000 | code << 18 } };
		if (op->bytes)
			*out = (struct sample){ { 0xe0001000 | code << 18,
						  0x1c062010 } };
		return 1;
	case ISA_MTBUF:
		*out = (struct sample){ { 0xe8201000 | code << 15,
					  0x1c862010 } };
		return 1;
	default:
		*out = as_scalar(op);
		return 1;
	}
}

/* Return: how many instructions the object at @path holds. */
static size_t check_object(const char *path, check_fn *check)
{
	char command[4200], line[512];
	size_t count = 0;
	bool rest = false;
	FILE *listing;

	snprintf(command, sizeof(command), "%s -d --mcpu=gfx942 '%s'",
		 find_tool("llvm-objdump"), path);
	listing = popen(command, "r");
	ck_assert_ptr_nonnull(listing);
	while (fgets(line, sizeof(line), listing)) {
		char *comment = strstr(line, "// ");
		uint32_t words[2] = { 0 };
		int found;

		/* Skip what LLVM does not know, and the rest up to a label. */
		if (line[0] != '\t' || !comment || rest) {
			rest = rest && line[0] == '\t';
			continue;
		}
		rest = !strncmp(line, "\t.long", 6);
		if (rest)
			continue;
		found = sscanf(comment, "// %*x: %x %x", &words[0], &words[1]);
		check(line, words, 4 * found);
		count++;
	}
	ck_assert_int_eq(pclose(listing), 0);
	return count;
}

/* Return: how many of the @samples LLVM takes for instructions. */
static size_t check_samples(const struct sample *samples, size_t count,
			    check_fn *check)
{
	char command[256];
	FILE *assembler;

	snprintf(
		command, sizeof(command),
		"%s -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -o samples.elf",
		find_tool("llvm-mc"));
	ck_assert_int_eq(chdir(TOP_BUILDDIR "/tests/sim/isa"), 0);
	assembler = popen(command, "w");
	ck_assert_ptr_nonnull(assembler);
	for (size_t i = 0; i < count; i++) {
		/* The disassembler starts afresh at each label. */
		fprintf(assembler, "sample%zu:\n", i);
		for (unsigned w = 0; w < isa_length(samples[i].words[0]) / 4;
		     w++)
			fprintf(assembler, ".long %#x\n", samples[i].words[w]);
	}
	ck_assert_int_eq(pclose(assembler), 0);
	count = check_object("samples.elf", check);
	unlink("samples.elf");
	return count;
}

START_TEST(every_table_entry)
{
	static struct sample samples[MAX_SAMPLES];
	size_t count = 0;

	for (size_t t = 0; isa_tables[t]; t++)
		for (size_t i = 0;
		     i < isa_tables[t]->count && count < MAX_SAMPLES - 4; i++)
			count += samples_of(&isa_tables[t]->ops[i],
					    samples + count);
	ck_assert_uint_lt(count, MAX_SAMPLES - 4);
	ck_assert_uint_eq(check_samples(samples, count, check_whole), count);
}
END_TEST

/* Each encoding, with the operands that some of its opcodes insist on. */
static const struct probe {
	struct sample first;
	unsigned shift, opcodes;
} probes[] = {
	{ { { 0x80000000 } }, 23, 96 }, /* SOP2 */
	{ { { 0xb0000000 } }, 23, 29 }, /* SOPK */
	{ { { 0xbe800000 } }, 8, 256 }, /* SOP1 */
	{ { { 0xbf000000 } }, 16, 256 }, /* SOPC and SOPP */
	{ { { 0xc0000000 } }, 18, 256 }, /* SMEM */
	{ { { 0x00000100 } }, 25, 62 }, /* VOP2 */
	{ { { 0x7c000000 } }, 17, 256 }, /* VOPC */
	{ { { 0x7e000000 } }, 9, 256 }, /* VOP1 */
	{ { { 0x7e000100 } }, 9, 256 },
	{ { { 0xd1c00000 } }, 16, 448 }, /* VOP3 */
	{ { { 0xd3804000, 0x18000100 } }, 16, 128 }, /* VOP3P */
	{ { { 0xd3800000, 0x04020100 } }, 16, 128 },
	{ { { 0xd8000000 } }, 17, 256 }, /* DS */
	{ { { 0xd8010000 } }, 17, 256 },
	{ { { 0xdc000000 } }, 18, 128 }, /* FLAT */
	{ { { 0xdc004000 } }, 18, 128 }, /* SCRATCH */
	{ { { 0xdc008000 } }, 18, 128 }, /* GLOBAL */
	{ { { 0xe0000000 } }, 18, 128 }, /* MUBUF */
	{ { { 0xe0010000 } }, 18, 128 },
	{ { { 0xe8000000 } }, 15, 16 }, /* MTBUF */
};

START_TEST(every_opcode_of_llvm_is_named)
{
	static struct sample samples[MAX_SAMPLES];
	size_t count = 0;

	for (size_t i = 0; i < RIG_COUNT(probes); i++) {
		for (uint32_t code = 0; code < probes[i].opcodes; code++) {
			samples[count] = probes[i].first;
			samples[count++].words[0] += code << probes[i].shift;
		}
	}
	ck_assert_uint_gt(check_samples(samples, count, check_name), 1150);
}
END_TEST

static const char *const objects[] = {
	TOP_BUILDDIR "/shaders/builtin.hsaco",
#ifdef HAVE_GPU_CC
	TOP_BUILDDIR "/tests/sim/isa/function_kernels-O0.hsaco",
	TOP_BUILDDIR "/tests/sim/isa/function_kernels-O3.hsaco",
	TOP_BUILDDIR "/tests/sim/isa/group_kernels-O3.hsaco",
#endif
};

START_TEST(compiled_objects)
{
	ck_assert_uint_gt(check_object(objects[_i], check_whole), 100);
}
END_TEST

START_TEST(no_opcode_is_listed_twice)
{
	static bool seen[ISA_ENCODINGS][1024];

	for (size_t t = 0; isa_tables[t]; t++) {
		for (size_t i = 0; i < isa_tables[t]->count; i++) {
			const struct isa_op *op = &isa_tables[t]->ops[i];

			ck_assert_msg(!seen[op->encoding][op->code], "%s",
				      op->name);
			seen[op->encoding][op->code] = true;
		}
	}
}
END_TEST

TCase *decode_tests(void)
{
	TCase *tests = tcase_create("decoding");

	tcase_add_test(tests, no_opcode_is_listed_twice);
	if (!find_tool("llvm-objdump") || !find_tool("llvm-mc")) {
		puts("No llvm-objdump and llvm-mc for amdgcn: decoding is not compared.");
		return tests;
	}
	tcase_add_test(tests, every_table_entry);
	tcase_add_test(tests, every_opcode_of_llvm_is_named);
	tcase_add_loop_test(tests, compiled_objects, 0, RIG_COUNT(objects));
	return tests;
}
