/* Branches, barriers, traps, hardware registers and register indexing. */
#include "access.h"
#include "bits.h"
#include "trap.h"

enum hardware_register {
	HW_MODE = 1,
	HW_STATUS = 2,
	HW_TRAPSTS = 3,
	HW_ID = 4,
	HW_IB_STS = 7,
	HW_SH_MEM_BASES = 15,
	HW_XCC_ID = 20,
};

enum {
	MSG_INTERRUPT = 1,
	MSG_GET_DOORBELL = 10,
	CUS_PER_ENGINE = 10,
	/* Single-stepping, address watches and other aids to debugging. */
	MODE_UNSUPPORTED = 0x7780c00,
	/* The top three bits of MODE count the forks that have not joined. */
	MODE_FORKS_SHIFT = 29,
	TRAPSTS_MATH = 0x7f,
};

static void nothing(struct isa_wave *wave, const struct isa_insn *insn)
{
	(void)wave, (void)insn;
}

#define BRANCH(name, condition)                                              \
	static void name(struct isa_wave *wave, const struct isa_insn *insn) \
	{                                                                    \
		if (condition)                                               \
			wave->pc += (uint64_t)(4 * insn->immediate);         \
	}

BRANCH(branch, true)
BRANCH(branch_scc0, !wave->scc)
BRANCH(branch_scc1, wave->scc)
BRANCH(branch_vccz, !isa_pair(wave, ISA_VCC))
BRANCH(branch_vccnz, isa_pair(wave, ISA_VCC))
BRANCH(branch_execz, !isa_exec(wave))
BRANCH(branch_execnz, isa_exec(wave))

/*
 * When lanes diverge, the side with fewer lanes runs first. The other side's
 * mask and address wait in four SGPRs, on a stack that starts at s0.
 */
static void fork_lanes(struct isa_wave *wave, const struct isa_insn *insn)
{
	uint64_t exec = isa_exec(wave);
	uint64_t taken = exec & isa_read(wave, &insn->src[0]);
	uint64_t target = insn->op->encoding == ISA_SOPK
				  ? wave->pc + (uint64_t)(4 * insn->immediate)
				  : isa_read(wave, &insn->src[1]) & ~3ULL;
	unsigned top = 4 * (wave->mode >> MODE_FORKS_SHIFT);
	bool jump = taken == exec;

	if (taken && !jump) {
		jump = __builtin_popcountll(taken) <=
		       __builtin_popcountll(exec ^ taken);
		isa_set_pair(wave, ISA_EXEC, jump ? taken : exec ^ taken);
		isa_set_pair(wave, top, exec ^ isa_exec(wave));
		isa_set_pair(wave, top + 2, jump ? wave->pc : target);
		wave->mode += 1U << MODE_FORKS_SHIFT;
	}
	if (jump)
		wave->pc = target;
}

static void join_lanes(struct isa_wave *wave, const struct isa_insn *insn)
{
	unsigned top;

	if (wave->mode >> MODE_FORKS_SHIFT == isa_read(wave, &insn->src[0]))
		return;
	wave->mode -= 1U << MODE_FORKS_SHIFT;
	top = 4 * (wave->mode >> MODE_FORKS_SHIFT);
	isa_set_pair(wave, ISA_EXEC, isa_pair(wave, top));
	wave->pc = isa_pair(wave, top + 2) & ~3ULL;
}

static void end_program(struct isa_wave *wave, const struct isa_insn *insn)
{
	(void)insn;
	wave->state = ISA_WAVE_ENDED;
	wave->group->live--;
	isa_check_barrier(wave->group);
}

static void barrier(struct isa_wave *wave, const struct isa_insn *insn)
{
	(void)insn;
	wave->state = ISA_WAVE_AT_BARRIER;
	wave->group->at_barrier++;
	isa_check_barrier(wave->group);
}

static void fall_asleep(struct isa_wave *wave, const struct isa_insn *insn)
{
	(void)insn;
	wave->state = ISA_WAVE_ASLEEP;
}

static void halt(struct isa_wave *wave, const struct isa_insn *insn)
{
	wave->trap.halt = insn->immediate & 1;
	if (wave->trap.halt && !wave->trap.in_handler)
		wave->state = ISA_WAVE_HALTED;
}

static void trap(struct isa_wave *wave, const struct isa_insn *insn)
{
	unsigned id = insn->immediate & 0xff;

	isa_note_exception(wave, ISA_EXCEPTION_TRAP);
	isa_fail(wave, ISA_TRAP, "trap %u", id);
	wave->group->stop.trap_id = id;
}

static void send_message(struct isa_wave *wave, const struct isa_insn *insn)
{
	const struct isa_group *group = wave->group;
	const struct isa_memory *memory = group->dispatch->memory;

	if (insn->immediate == MSG_GET_DOORBELL && wave->trap.in_handler)
		isa_ask_doorbell(wave);
	else if (insn->immediate != MSG_INTERRUPT)
		isa_fail(wave, ISA_ILLEGAL, "unsupported message");
	else if (memory->interrupt)
		memory->interrupt(group->place.context, wave->s[ISA_M0],
				  wave->trap.in_handler);
}

static void invalidate_code(struct isa_wave *wave, const struct isa_insn *insn)
{
	(void)insn;
	isa_control_cache(wave, ISA_ICACHE_INV, 0);
	isa_code_invalidate(wave->group->code);
	/*
	 * The run loop keeps its current line until the wave's turn ends, so
	 * end the turn.
	 */
	wave->state = ISA_WAVE_YIELDED;
}

static uint32_t hardware_register(struct isa_wave *wave, unsigned id)
{
	const struct isa_group *group = wave->group;

	switch (id) {
	case HW_MODE:
		return wave->mode;
	case HW_STATUS:
		return isa_status_register(wave);
	case HW_TRAPSTS:
		return wave->trap.flags;
	case HW_IB_STS: /* The interpreter never replays an instruction. */
		return 0;
	case HW_ID:
		return wave->index / 4 | wave->index % 4 << 4 |
		       group->place.cu % CUS_PER_ENGINE << 8 |
		       group->place.cu / CUS_PER_ENGINE % 4 << 13;
	case HW_SH_MEM_BASES:
		return group->dispatch->private_base >> 48 |
		       group->dispatch->shared_base >> 48 << 16;
	case HW_XCC_ID:
		return group->place.xcc;
	default:
		isa_fail(wave, ISA_ILLEGAL, "unsupported hardware register %u",
			 id);
		return 0;
	}
}

static void get_register(struct isa_wave *wave, const struct isa_insn *insn)
{
	uint32_t word = insn->words[0];

	isa_write(wave, &insn->dst,
		  isa_extract(hardware_register(wave, isa_field(word, 0, 6)),
			      isa_field(word, 6, 5),
			      isa_field(word, 11, 5) + 1));
}

static void set_register(struct isa_wave *wave, const struct isa_insn *insn)
{
	uint32_t word = insn->words[0];
	unsigned low = isa_field(word, 6, 5);
	uint32_t mask = isa_extract(~0U, 0, isa_field(word, 11, 5) + 1) << low;
	uint32_t value = insn->size == 8 ? insn->words[1]
					 : isa_read(wave, &insn->src[0]);
	unsigned id = isa_field(word, 0, 6);
	bool privileged = wave->trap.in_handler;

	value = value << low & mask;
	if (id == HW_MODE && !(value & MODE_UNSUPPORTED))
		wave->mode = (wave->mode & ~mask) | value;
	else if (id == HW_TRAPSTS && (privileged || !(mask & ~TRAPSTS_MATH)))
		wave->trap.flags = (wave->trap.flags & ~mask) | value;
	else if (id == HW_STATUS && privileged)
		isa_set_status_register(
			wave, (isa_status_register(wave) & ~mask) | value);
	else if (id != HW_IB_STS || !privileged || value)
		isa_fail(wave, ISA_ILLEGAL, "unsupported hardware setting");
}

static void set_index(struct isa_wave *wave, const struct isa_insn *insn)
{
	wave->s[ISA_M0] = (wave->s[ISA_M0] & ~0xffU) |
			  (isa_read(wave, &insn->src[0]) & 0xff);
}

static void set_index_mode(struct isa_wave *wave, const struct isa_insn *insn)
{
	unsigned low = insn->op->encoding == ISA_SOPC ? 8 : 0;

	wave->s[ISA_M0] = (wave->s[ISA_M0] & ~0xf000U) |
			  isa_field(insn->words[0], low, 4) << 12;
}

static void index_on(struct isa_wave *wave, const struct isa_insn *insn)
{
	set_index(wave, insn);
	set_index_mode(wave, insn);
	wave->mode |= ISA_MODE_GPR_IDX;
}

static void index_off(struct isa_wave *wave, const struct isa_insn *insn)
{
	(void)insn;
	wave->mode &= ~ISA_MODE_GPR_IDX;
}

static void set_vskip(struct isa_wave *wave, const struct isa_insn *insn)
{
	unsigned bit = isa_read(wave, &insn->src[1]) % 32;

	wave->mode &= ~ISA_MODE_VSKIP;
	if (isa_read(wave, &insn->src[0]) >> bit & 1)
		wave->mode |= ISA_MODE_VSKIP;
}

static void clear_exceptions(struct isa_wave *wave, const struct isa_insn *insn)
{
	(void)insn;
	wave->trap.flags &= ~TRAPSTS_MATH;
}

/* Return: false, having stopped the group, if M0 leads out of the SGPRs. */
static bool add_m0(struct isa_wave *wave, struct isa_operand *operand)
{
	uint64_t index = (uint64_t)operand->index + wave->s[ISA_M0];

	if (operand->kind != ISA_SGPR || index + operand->words > ISA_VCC) {
		isa_fail(wave, ISA_VIOLATION, "M0 indexes past the SGPRs");
		return false;
	}
	operand->index = index;
	return true;
}

static void move_from_index(struct isa_wave *wave, const struct isa_insn *insn)
{
	struct isa_operand source = insn->src[0];

	if (add_m0(wave, &source))
		isa_write(wave, &insn->dst, isa_read(wave, &source));
}

static void move_to_index(struct isa_wave *wave, const struct isa_insn *insn)
{
	struct isa_operand destination = insn->dst;

	if (add_m0(wave, &destination))
		isa_write(wave, &destination, isa_read(wave, &insn->src[0]));
}

#define OP(format, opcode, mnemonic, D, A, function) \
	{ .name = #mnemonic,                         \
	  .encoding = ISA_##format,                  \
	  .code = (opcode),                          \
	  .dst = ISA_##D,                            \
	  .src = { ISA_##A },                        \
	  .run = (function) }

static const struct isa_op ops[] = {
	OP(SOPP, 0, s_nop, NO, NO, nothing),
	OP(SOPP, 1, s_endpgm, NO, NO, end_program),
	OP(SOPP, 2, s_branch, NO, NO, branch),
	OP(SOPP, 3, s_wakeup, NO, NO, nothing),
	OP(SOPP, 4, s_cbranch_scc0, NO, NO, branch_scc0),
	OP(SOPP, 5, s_cbranch_scc1, NO, NO, branch_scc1),
	OP(SOPP, 6, s_cbranch_vccz, NO, NO, branch_vccz),
	OP(SOPP, 7, s_cbranch_vccnz, NO, NO, branch_vccnz),
	OP(SOPP, 8, s_cbranch_execz, NO, NO, branch_execz),
	OP(SOPP, 9, s_cbranch_execnz, NO, NO, branch_execnz),
	OP(SOPP, 10, s_barrier, NO, NO, barrier),
	OP(SOPP, 12, s_waitcnt, NO, NO, isa_run_waitcnt),
	OP(SOPP, 13, s_sethalt, NO, NO, halt),
	OP(SOPP, 14, s_sleep, NO, NO, fall_asleep),
	OP(SOPP, 15, s_setprio, NO, NO, nothing),
	OP(SOPP, 16, s_sendmsg, NO, NO, send_message),
	OP(SOPP, 18, s_trap, NO, NO, trap),
	OP(SOPP, 19, s_icache_inv, NO, NO, invalidate_code),
	OP(SOPP, 20, s_incperflevel, NO, NO, nothing),
	OP(SOPP, 21, s_decperflevel, NO, NO, nothing),
	OP(SOPP, 22, s_ttracedata, NO, NO, nothing),
	/* Only a debugger sets the conditions of these four. */
	OP(SOPP, 23, s_cbranch_cdbgsys, NO, NO, nothing),
	OP(SOPP, 24, s_cbranch_cdbguser, NO, NO, nothing),
	OP(SOPP, 25, s_cbranch_cdbgsys_or_user, NO, NO, nothing),
	OP(SOPP, 26, s_cbranch_cdbgsys_and_user, NO, NO, nothing),
	OP(SOPP, 28, s_set_gpr_idx_off, NO, NO, index_off),
	OP(SOPP, 29, s_set_gpr_idx_mode, NO, NO, set_index_mode),
	OP(SOPC, 17, s_set_gpr_idx_on, NO, U32, index_on),
	OP(SOP1, 31, s_rfe_b64, NO, U64, isa_return_from_trap),
	OP(SOP1, 50, s_set_gpr_idx_idx, NO, U32, set_index),
	OP(SOP1, 42, s_movrels_b32, U32, U32, move_from_index),
	OP(SOP1, 43, s_movrels_b64, U64, U64, move_from_index),
	OP(SOP1, 44, s_movreld_b32, U32, U32, move_to_index),
	OP(SOP1, 45, s_movreld_b64, U64, U64, move_to_index),
	OP(SOPK, 17, s_getreg_b32, U32, NO, get_register),
	OP(SOPK, 18, s_setreg_b32, NO, U32, set_register),
	OP(SOPK, 20, s_setreg_imm32_b32, NO, NO, set_register),
	OP(SOPK, 16, s_cbranch_i_fork, NO, U64, fork_lanes),
	OP(SOP1, 46, s_cbranch_join, NO, U32, join_lanes),
	ISA_ENTRY(SOP2, 41, "s_cbranch_g_fork", NO, U64, U64, NO, 0,
		  .run = fork_lanes),
	ISA_ENTRY(SOPC, 16, "s_setvskip", NO, U32, U32, NO, 0,
		  .run = set_vskip),
	OP(VOP1, 0, v_nop, NO, NO, nothing),
	OP(VOP1, 53, v_clrexcp, NO, NO, clear_exceptions),
	ISA_ENTRY(DS, 20, "ds_nop", NO, NO, NO, NO, ISA_NO_ADDRESS,
		  .run = nothing),
	/*
	 * These are only hints: to prefetch translations, and that dirty lines
	 * may be dropped.
	 */
	OP(SMEM, 38, s_atc_probe, NO, NO, nothing),
	OP(SMEM, 39, s_atc_probe_buffer, NO, NO, nothing),
	OP(SMEM, 40, s_dcache_discard, NO, NO, nothing),
	OP(SMEM, 41, s_dcache_discard_x2, NO, NO, nothing),
};

const struct isa_table isa_control_table = { ops, ISA_COUNT(ops) };
