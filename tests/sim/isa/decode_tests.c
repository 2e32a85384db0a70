/* The decoder agrees with LLVM's disassembler on names, lengths and registers.
 */
#include "rig.h"
#include "sim/isa/insn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_SAMPLES 4096

struct sample {
	uint32_t words[2];
};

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

static void check_against(const char *text, const uint32_t words[2],
			  unsigned size)
{
	static const char *const suffixes[] = { "", "_e32", "_e64", "_sdwa",
						"_dpp" };
	struct isa_insn insn;
	const char *error = isa_decode(words, &insn);
	char ours[64], theirs[64] = "", suffixed[80];
	bool named = false, registers;

	if (error)
		ck_abort_msg("%s: %s", error, text);
	isa_mnemonic(&insn, ours, sizeof(ours));
	sscanf(text, "%63s", theirs);
	for (size_t i = 0; i < RIG_COUNT(suffixes); i++) {
		snprintf(suffixed, sizeof(suffixed), "%s%s", ours, suffixes[i]);
		named = named || !strcmp(suffixed, theirs);
	}
	registers = names_register(text, &insn.dst) &&
		    names_register(text, &insn.mask_dst);
	for (size_t i = 0; i < ISA_SOURCES; i++)
		registers = registers && (names_register(text, &insn.src[i]) ||
					  (insn.op->flags & ISA_PICK_WORD));
	if (!named || !registers || insn.size != size)
		ck_abort_msg("%s of %u bytes%s, but LLVM has %s", ours,
			     insn.size,
			     registers ? "" : " with other registers", text);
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
	bool second = (data && (op->flags & ISA_TWO)) ||
		      op->atomic == ISA_CMPSWAP || op->atomic == ISA_MSKOR;

	return (struct sample){
		{ 0xd8000000 | (uint32_t)op->code << 17,
		  16 | (data ? 20 << 8 : 0) | (second ? 24 << 16 : 0) |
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

/* An instance of @op in each of its encodings. Return: how many. */
static size_t samples_of(const struct isa_op *op, struct sample *out)
{
	uint32_t code = op->code;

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
		return 1;
	default:
		*out = as_scalar(op);
		return 1;
	}
}

static size_t write_samples(const char *path, struct sample *samples)
{
	FILE *file = fopen(path, "w");
	size_t count = 0;

	ck_assert_ptr_nonnull(file);
	for (size_t t = 0; isa_tables[t]; t++)
		for (size_t i = 0;
		     i < isa_tables[t]->count && count < MAX_SAMPLES - 4; i++)
			count += samples_of(&isa_tables[t]->ops[i],
					    samples + count);
	ck_assert_uint_lt(count, MAX_SAMPLES - 4);
	for (size_t i = 0; i < count; i++)
		for (unsigned w = 0; w < isa_length(samples[i].words[0]) / 4;
		     w++)
			fprintf(file, ".long %#x\n", samples[i].words[w]);
	ck_assert_int_eq(fclose(file), 0);
	return count;
}

/* Return: how many instructions the object at @path holds. */
static size_t check_object(const char *path)
{
	char command[4200], line[512];
	size_t count = 0;
	FILE *listing;

	snprintf(command, sizeof(command), "%s -d --mcpu=gfx942 '%s'",
		 find_tool("llvm-objdump"), path);
	listing = popen(command, "r");
	ck_assert_ptr_nonnull(listing);
	while (fgets(line, sizeof(line), listing)) {
		char *comment = strstr(line, "// ");
		uint32_t words[2] = { 0 };
		int found;

		if (line[0] != '\t' || !comment)
			continue;
		found = sscanf(comment, "// %*x: %x %x", &words[0], &words[1]);
		check_against(line, words, 4 * found);
		count++;
	}
	ck_assert_int_eq(pclose(listing), 0);
	return count;
}

START_TEST(every_table_entry)
{
	static struct sample samples[MAX_SAMPLES];
	size_t count =
		write_samples(TOP_BUILDDIR "/tests/sim/isa/samples.s", samples);
	char command[256];

	snprintf(
		command, sizeof(command),
		"%s -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -o samples.elf samples.s",
		find_tool("llvm-mc"));
	ck_assert_int_eq(chdir(TOP_BUILDDIR "/tests/sim/isa"), 0);
	ck_assert_int_eq(system(command), 0);
	ck_assert_uint_eq(check_object("samples.elf"), count);
	unlink("samples.s");
	unlink("samples.elf");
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
	ck_assert_uint_gt(check_object(objects[_i]), 100);
}
END_TEST

START_TEST(no_opcode_is_listed_twice)
{
	static bool seen[ISA_MUBUF + 1][1024];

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
	tcase_add_loop_test(tests, compiled_objects, 0, RIG_COUNT(objects));
	return tests;
}
