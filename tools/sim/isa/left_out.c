/*
 * The opcodes that LLVM knows for gfx942 and the interpreter does not run. They
 * are listed so that an error can name them.
 */
#include "insn.h"

#define OP(format, opcode, name)                                       \
	ISA_ENTRY(format, opcode, #name, NO, NO, NO, NO, ISA_LEFT_OUT, \
		  .run = NULL)

static const struct isa_op ops[] = {
	/* Context saves and debuggers. */
	OP(SOP2, 43, s_rfe_restore_b64),
	OP(SOPP, 11, s_setkill),
	OP(SOPP, 17, s_sendmsghalt),
	OP(SOPP, 27, s_endpgm_saved),
	/* Graphics. */
	OP(SOPP, 30, s_endpgm_ordered_ps_done),
	OP(VOP1, 55, v_screen_partition_4se_b32),
	/* Private memory is not in the queue's scratch buffer here. */
	OP(SMEM, 5, s_scratch_load_dword),
	OP(SMEM, 6, s_scratch_load_dwordx2),
	OP(SMEM, 7, s_scratch_load_dwordx4),
	OP(SMEM, 21, s_scratch_store_dword),
	OP(SMEM, 22, s_scratch_store_dwordx2),
	OP(SMEM, 23, s_scratch_store_dwordx4),
	/* Global wave sync, which ROCm's grid sync does not use on gfx942. */
	OP(DS, 152, ds_gws_sema_release_all),
	OP(DS, 153, ds_gws_init),
	OP(DS, 154, ds_gws_sema_v),
	OP(DS, 155, ds_gws_sema_br),
	OP(DS, 156, ds_gws_sema_p),
	OP(DS, 157, ds_gws_barrier),
	/* Older GPUs' opcodes, which AMD's emulator of gfx942 lacks. */
	OP(VOP1, 75, v_exp_legacy_f32),
	OP(VOP1, 76, v_log_legacy_f32),
	OP(MUBUF, 61, buffer_store_lds_dword),
	OP(MUBUF, 62, buffer_wbinvl1),
	OP(MUBUF, 63, buffer_wbinvl1_vol),
};

const struct isa_table isa_left_out_table = { ops, ISA_COUNT(ops) };
