/* What stops a wave, and how a dispatch starts, on programs given as words. */
#include "rig.h"
#include "words.h"

#include <stdalign.h>
#include <stdio.h>
#include <string.h>

enum {
	CODE_WORDS = 192,
	LINE_WORDS = ISA_LINE_BYTES / 4,
	/* Words of the kernel descriptor. */
	RSRC3 = 11,
	RSRC1 = 12,
	RSRC2 = 13,
	PROPERTIES = 14,
};

static alignas(ISA_LINE_BYTES) uint32_t code[CODE_WORDS];
static uint32_t kernargs[4];
static struct rig *rig;

static void set_descriptor(unsigned word, uint32_t value)
{
	memcpy(rig->dispatch.descriptor + 4 * word, &value, 4);
}

/* Eight VGPRs, 512 bytes of LDS, and the kernargs' address in s[0:1]. */
static void set_up(void)
{
	rig = rig_create(NULL);
	rig->dispatch.descriptor_address = (uintptr_t)code;
	rig->dispatch.lds_bytes = 512;
	set_descriptor(RSRC3, 1);
	set_descriptor(RSRC2, 2 << 1);
	set_descriptor(PROPERTIES, 1 << 3);
	memset(kernargs, 0, sizeof(kernargs));
	for (size_t i = 0; i < CODE_WORDS; i++)
		code[i] = NOP;
}

static void tear_down(void)
{
	rig_destroy(rig);
}

#define PUT(word, ...)                                           \
	memcpy(code + (word), (const uint32_t[]){ __VA_ARGS__ }, \
	       sizeof((const uint32_t[]){ __VA_ARGS__ }))

static enum isa_status run(void)
{
	enum isa_status status = rig_prepare(rig, kernargs, 1, 1);

	return status == ISA_DONE ? rig_run(rig) : status;
}

static const struct program {
	enum isa_status status;
	const char *message;
	uint32_t words[10];
} programs[] = {
	{ ISA_ILLEGAL, "unknown encoding", { 0xfc000000, 0 } },
	{ ISA_ILLEGAL, "(encoding 0x3f FC000000", { 0xfc000000, 0 } },
	{ ISA_ILLEGAL, "unknown opcode", { NEWER_MFMA } },
	{ ISA_ILLEGAL, "lacks this opcode", { GWS_BARRIER } },
	{ ISA_ILLEGAL, "(ds_gws_barrier D93B0000", { GWS_BARRIER } },
	{ ISA_ILLEGAL, "beyond the blocks", { MFMA_CBSZ_5 } },
	{ ISA_ILLEGAL, "unsupported clamp", { CLAMPED_CARRY } },
	{ ISA_VIOLATION, "8 VGPRs", { SET_V8 } },
	{ ISA_VIOLATION, "0 AGPRs", { SET_A0 } },
	{ ISA_VIOLATION, "LDS address 0x200", { LDS_AT_512 } },
	{ ISA_VIOLATION, "private address", { SCRATCH_V1 } },
	{ ISA_VIOLATION, "misaligned", { ADD_AT_2 } },
	{ ISA_FAULT, "write of 0x10,", { V2_IS_0, STORE_AT_16 } },
	{ ISA_FAULT, "fetch of 0,", { S4_S5_ARE_0, JUMP_TO_S4 } },
	{ ISA_HAZARD, "vmcnt: the load of v1", { LOAD_V1, USE_V1 } },
	{ ISA_HAZARD, "vmcnt: the load of v1", { LOAD_V1, SET_V1 } },
	{ ISA_HAZARD, "vmcnt: the load of v1", { LOAD_V1, LDS_V1 } },
	{ ISA_HAZARD, "vmcnt: the load of v1", { LOAD_V1, LGKMCNT_0, USE_V1 } },
	{ ISA_HAZARD,
	  "vmcnt: the load of v2",
	  { LOAD_V1, LOAD_V2, VMCNT_1, USE_V2 } },
	{ ISA_HAZARD,
	  "lgkmcnt: the load of v2",
	  { LDS_V1, LDS_V2, LGKMCNT_1, USE_V2 } },
	{ ISA_HAZARD, "lgkmcnt: the load of s4", { LOAD_S4, VMCNT_0, USE_S4 } },
	{ ISA_HAZARD, "vmcnt: the load of v1", { LOAD_V1, MFMA } },
	{ ISA_HAZARD,
	  "vmcnt: the load to LDS address 0",
	  { M0_IS_0, LOAD_TO_LDS, LGKMCNT_0, LDS_V1 } },
	{ ISA_DONE, "", { M0_IS_0, LOAD_TO_LDS, VMCNT_0, LDS_V1, END } },
	{ ISA_DONE, "", { M0_IS_4, LOAD_TO_LDS, LDS_V1, END } },
	/* Scalar loads return in any order. */
	{ ISA_HAZARD,
	  "lgkmcnt: the load of s4",
	  { LOAD_S4, LOAD_S5, LGKMCNT_1, USE_S4 } },
	{ ISA_HAZARD,
	  "lgkmcnt: the load of v1",
	  { LDS_V1, LOAD_S4, LGKMCNT_1, USE_V1 } },
	{ ISA_DONE, "", { LOAD_V1, LOAD_V1, VMCNT_0, USE_V1, END } },
	{ ISA_DONE, "", { LOAD_V1, LOAD_V2, VMCNT_1, USE_V1, END } },
	{ ISA_DONE, "", { LOAD_V1, STORE_V0, VMCNT_1, USE_V1, END } },
	{ ISA_DONE, "", { LDS_V1, LDS_V2, LGKMCNT_1, USE_V1, END } },
	{ ISA_DONE, "", { LOAD_S4, LGKMCNT_0, USE_S4, END } },
};

START_TEST(programs_end_as_they_should)
{
	const struct program *program = &programs[_i];

	memcpy(code, program->words, sizeof(program->words));
	ck_assert_int_eq(run(), program->status);
	ck_assert_msg(strstr(rig->stop.message, program->message), "%s",
		      rig->stop.message);
}
END_TEST

START_TEST(plain_mode_checks_no_waits)
{
	PUT(0, LOAD_V1, USE_V1, END);
	rig->dispatch.strict = false;
	ck_assert_int_eq(run(), ISA_DONE);
	ck_assert_uint_eq(rig->instructions, 3);
}
END_TEST

START_TEST(an_error_names_the_address_and_words)
{
	char expected[80];

	PUT(3, NEWER_MFMA);
	ck_assert_int_eq(run(), ISA_ILLEGAL);
	ck_assert_uint_eq(rig->stop.pc, (uintptr_t)&code[3]);
	snprintf(expected, sizeof(expected), "%p (VOP3P opcode 84 %08X %08X)",
		 (void *)&code[3], code[3], code[4]);
	ck_assert_msg(strstr(rig->stop.message, expected), "%s",
		      rig->stop.message);
}
END_TEST

START_TEST(a_trap_stops_and_resumes)
{
	PUT(0, TRAP_2, S4_IS_1, STORE_S4, END);
	ck_assert_int_eq(run(), ISA_TRAP);
	ck_assert(rig->stop.trap_id == 2 && kernargs[0] == 0);
	ck_assert_int_eq(isa_group_run(rig->group, rig->code, 100), ISA_DONE);
	ck_assert_uint_eq(kernargs[0], 1);
}
END_TEST

START_TEST(cache_bits_reach_the_caller)
{
	rig->slow = true;
	PUT(0, LOAD_V1_SYSTEM, END);
	ck_assert_int_eq(run(), ISA_DONE);
	ck_assert_uint_eq(rig->last_access,
			  ISA_READ | ISA_SC0 | ISA_SC1 | ISA_NT);
	PUT(0, WRITE_BACK, END);
	isa_code_invalidate(rig->code);
	rig->last_cache_op = ISA_ICACHE_INV;
	ck_assert_int_eq(run(), ISA_DONE);
	ck_assert(rig->last_cache_op == ISA_BUFFER_WBL2 &&
		  rig->last_access == ISA_SC1);
}
END_TEST

START_TEST(code_is_stale_until_invalidated)
{
	/* The literal lies in the next line. */
	PUT(LINE_WORDS - 1, S4_IS_LITERAL, STORE_S4, END);
	ck_assert_int_eq(run(), ISA_DONE);
	code[LINE_WORDS] = 77;
	ck_assert_int_eq(run(), ISA_DONE);
	ck_assert_uint_eq(kernargs[0], 0x12345678);
	isa_code_invalidate(rig->code);
	ck_assert_int_eq(run(), ISA_DONE);
	ck_assert_uint_eq(kernargs[0], 77);
}
END_TEST

START_TEST(preloading_skips_the_prologue)
{
	/* One word, the third, into s2. */
	set_descriptor(PROPERTIES, 1 << 3 | (1 | 2 << 7) << 16);
	set_descriptor(RSRC2, 3 << 1);
	PUT(0, TRAP_2);
	PUT(LINE_WORDS, STORE_S2, END);
	kernargs[2] = 99;
	ck_assert_int_eq(run(), ISA_DONE);
	ck_assert_uint_eq(kernargs[0], 99);
	rig->dispatch.no_preload = true;
	ck_assert_int_eq(run(), ISA_TRAP);
}
END_TEST

static const struct bad_descriptor {
	unsigned word;
	uint32_t value;
	const char *message;
} bad_descriptors[] = {
	{ 4, 128, "not aligned" },	   { RSRC3, 2, "accum_offset" },
	{ RSRC2, 17 << 1, "over 16" },	   { RSRC2, 1 << 1, "more user SGPRs" },
	{ PROPERTIES, 1 << 10, "wave32" }, { PROPERTIES, 1, "scratch" },
};

START_TEST(bad_descriptors_are_refused)
{
	const struct bad_descriptor *bad = &bad_descriptors[_i];

	set_descriptor(bad->word, bad->value);
	ck_assert_int_eq(run(), ISA_VIOLATION);
	ck_assert_ptr_nonnull(strstr(rig->stop.message, bad->message));
}
END_TEST

START_TEST(oversized_groups_are_refused)
{
	ck_assert_int_eq(rig_prepare(rig, kernargs, 2048, 1025), ISA_VIOLATION);
	ck_assert_int_eq(rig_prepare(rig, kernargs, 0, 1), ISA_VIOLATION);
	rig->dispatch.lds_bytes = ISA_MAX_LDS_BYTES + 1;
	ck_assert_int_eq(rig_prepare(rig, kernargs, 1, 1), ISA_VIOLATION);
}
END_TEST

static int fetch_only(void *context, uint64_t address, void *data, size_t size,
		      unsigned access)
{
	(void)context;
	if (access != ISA_FETCH || address != (uintptr_t)code)
		return -1;
	memcpy(data, code, size);
	return 0;
}

static int refuse_write(void *context, uint64_t address, const void *data,
			size_t size, unsigned access)
{
	(void)context, (void)address, (void)data, (void)size, (void)access;
	return -1;
}

static int refuse_atomic(void *context, uint64_t address,
			 const struct isa_atomic *atomic, unsigned access,
			 uint64_t *old)
{
	(void)context, (void)address, (void)atomic, (void)access, (void)old;
	return -1;
}

/* A wave that jumps into data runs this: it may stop, but only with a reason.
 */
START_TEST(random_words_stop_cleanly)
{
	static const struct isa_memory nothing = {
		.read = fetch_only,
		.write = refuse_write,
		.atomic = refuse_atomic,
	};
	const struct isa_place place = { .context = rig };
	uint64_t seed = 1;
	unsigned finished = 0;

	rig->dispatch.memory = &nothing;
	set_descriptor(RSRC1, 63);
	set_descriptor(RSRC3, 63);
	ck_assert_int_eq(rig_prepare(rig, kernargs, 50, 50), ISA_DONE);
	for (unsigned i = 0; i < 50000; i++) {
		uint64_t bits = harness_random(&seed);
		enum isa_status status;

		/* Sparse bits are far more often a valid instruction. */
		bits &= harness_random(&seed) | (i % 2 ? 0xffff0000 : ~0ULL);
		PUT(0, (uint32_t)bits, (uint32_t)(bits >> 32), END);
		isa_code_invalidate(rig->code);
		rig->dispatch.strict = i % 64 == 0;
		if (isa_group_start(rig->group, &rig->dispatch, &place))
			ck_abort_msg("out of memory");
		status = isa_group_run(rig->group, rig->code, 8);
		finished += status == ISA_DONE;
		if (status >= ISA_TRAP &&
		    !strstr(isa_group_stop(rig->group)->message, "at pc"))
			ck_abort_msg("%08X %08X stopped silently", code[0],
				     code[1]);
	}
	ck_assert_uint_gt(finished, 10000);
}
END_TEST

TCase *rule_tests(void)
{
	TCase *tests = tcase_create("rules");

	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, programs_end_as_they_should, 0,
			    RIG_COUNT(programs));
	tcase_add_test(tests, plain_mode_checks_no_waits);
	tcase_add_test(tests, an_error_names_the_address_and_words);
	tcase_add_test(tests, a_trap_stops_and_resumes);
	tcase_add_test(tests, cache_bits_reach_the_caller);
	tcase_add_test(tests, code_is_stale_until_invalidated);
	tcase_add_test(tests, preloading_skips_the_prologue);
	tcase_add_loop_test(tests, bad_descriptors_are_refused, 0,
			    RIG_COUNT(bad_descriptors));
	tcase_add_test(tests, oversized_groups_are_refused);
	tcase_add_test(tests, random_words_stop_cleanly);
	return tests;
}
