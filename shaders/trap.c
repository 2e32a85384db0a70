/*
 * The second-level trap handler. KFD's own handler saves contexts, and jumps
 * here for everything else (Linux: cwsr_trap_handler_gfx9.asm), leaving:
 *
 *   ttmp[0:1]  the PC in bits 47:0, the trap id in 55:48, "host trap" in 56
 *   ttmp12     STATUS
 *   ttmp13     IB_STS[20:15] in bits 31:26
 *
 * Only ttmp2, 3, 14 and 15 are ours. An error goes to KFD as an interrupt whose
 * M0 is a mask of exception codes above the queue's 10-bit doorbell id (Linux:
 * kfd_int_process_v9.c), and the wave returns halted. A context save that is
 * pending re-enters KFD's handler after either kind of return.
 */

/* clang-format off */
__asm__(
"	.set PC_TRAP_ID, 8 << 16 | 16\n" /* s_bfe's width and offset */
"	.set PC_HOST_TRAP, 24\n"
"	.set ID_ABORT, 2\n"
"	.set ID_DEBUG, 3\n"
"	.set STATUS_HALT, 13\n"
"	.set TRAPSTS_MEM_VIOL, 8\n"
"	.set TRAPSTS_ILLEGAL, 11\n"
"	.set TRAPSTS_HOST_TRAP, 22\n"
"	.set TRAPSTS_SNAPSHOT, 26\n"
"	.set TRAPSTS_XNACK_ERROR, 28\n"
"	.set DOORBELL_MASK, 0x3ff\n"
"	.set SEND_ABORT, 1 << 10\n"
"	.set SEND_TRAP, 1 << 11\n"
"	.set SEND_MATH, 1 << 12\n"
"	.set SEND_ILLEGAL, 1 << 13\n"
"	.set SEND_MEMORY, 1 << 14\n"
"	.set SEND_APERTURE, 1 << 15\n"

"	.pushsection .text\n"
"	.p2align 8\n"
"	.globl kfdrt_trap_handler\n"
"	.protected kfdrt_trap_handler\n"
"	.type kfdrt_trap_handler, @function\n"
"kfdrt_trap_handler:\n"
/* Gather the errors in ttmp3. A math flag counts only if MODE enables it. */
"	s_getreg_b32 ttmp2, hwreg(HW_REG_TRAPSTS)\n"
"	s_getreg_b32 ttmp3, hwreg(HW_REG_MODE, 12, 7)\n"
"	s_and_b32 ttmp3, ttmp3, ttmp2\n"
"	s_cselect_b32 ttmp3, SEND_MATH, 0\n"
"	s_bitcmp1_b32 ttmp2, TRAPSTS_ILLEGAL\n"
"	s_cselect_b32 ttmp14, SEND_ILLEGAL, 0\n"
"	s_or_b32 ttmp3, ttmp3, ttmp14\n"
/* A page fault raises both of these flags, any other violation the first. */
"	s_bitcmp1_b32 ttmp2, TRAPSTS_MEM_VIOL\n"
"	s_cselect_b32 ttmp14, SEND_APERTURE, 0\n"
"	s_bitcmp1_b32 ttmp2, TRAPSTS_XNACK_ERROR\n"
"	s_cselect_b32 ttmp14, SEND_MEMORY, ttmp14\n"
"	s_or_b32 ttmp3, ttmp3, ttmp14\n"

"	s_bitcmp1_b32 ttmp1, PC_HOST_TRAP\n"
"	s_cbranch_scc1 .Lsample\n"
"	s_bfe_u32 ttmp14, ttmp1, PC_TRAP_ID\n"
"	s_cbranch_scc1 .Ls_trap\n"
"	s_and_b32 ttmp2, ttmp2, 1 << TRAPSTS_HOST_TRAP | 1 << TRAPSTS_SNAPSHOT\n"
"	s_cbranch_scc1 .Lsample\n"
/* Returning from an exception that is not known here would only re-enter. */
"	s_cmp_eq_u32 ttmp3, 0\n"
"	s_cselect_b32 ttmp3, SEND_TRAP, ttmp3\n"
"	s_branch .Lreport\n"

/* A profiler's sample. While its flag stands, KFD would save no context. */
".Lsample:\n"
"	s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, TRAPSTS_HOST_TRAP, 1), 0\n"
"	s_nop 2\n"
"	s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, TRAPSTS_SNAPSHOT, 1), 0\n"
"	s_branch .Lreport\n"

/* The PC is that of the s_trap. No debugger is served, so ID_DEBUG passes. */
".Ls_trap:\n"
"	s_add_u32 ttmp0, ttmp0, 4\n"
"	s_addc_u32 ttmp1, ttmp1, 0\n"
"	s_cmp_eq_u32 ttmp14, ID_DEBUG\n"
"	s_cbranch_scc1 .Lreport\n"
"	s_movk_i32 ttmp2, SEND_TRAP\n"
"	s_cmp_eq_u32 ttmp14, ID_ABORT\n"
"	s_cselect_b32 ttmp2, SEND_ABORT, ttmp2\n"
"	s_or_b32 ttmp3, ttmp3, ttmp2\n"

".Lreport:\n"
"	s_cmp_eq_u32 ttmp3, 0\n"
"	s_cbranch_scc1 .Lreturn\n"
/* The doorbell id arrives in EXEC some time later, clearing bit 31. */
"	s_mov_b64 ttmp[14:15], exec\n"
"	s_mov_b32 exec_lo, 0x80000000\n"
"	s_sendmsg sendmsg(MSG_GET_DOORBELL)\n"
".Lawait_doorbell:\n"
"	s_nop 7\n"
"	s_bitcmp1_b32 exec_lo, 31\n"
"	s_cbranch_scc1 .Lawait_doorbell\n"
"	s_and_b32 ttmp2, exec_lo, DOORBELL_MASK\n"
"	s_mov_b64 exec, ttmp[14:15]\n"
"	s_mov_b32 ttmp14, m0\n"
"	s_or_b32 m0, ttmp2, ttmp3\n"
"	s_nop 0\n" /* s_sendmsg reads M0 a cycle early. */
"	s_sendmsg sendmsg(MSG_INTERRUPT)\n"
"	s_waitcnt lgkmcnt(0)\n"
"	s_mov_b32 m0, ttmp14\n"
"	s_bitset1_b32 ttmp12, STATUS_HALT\n"

".Lreturn:\n"
"	s_and_b32 ttmp1, ttmp1, 0xffff\n"
"	s_lshr_b32 ttmp2, ttmp13, 26\n"
"	s_lshl_b32 ttmp2, ttmp2, 15\n"
"	s_setreg_b32 hwreg(HW_REG_IB_STS), ttmp2\n"
/* s_setreg cannot write STATUS.EXECZ or VCCZ. It comes last, as it sets SCC. */
"	s_and_b64 exec, exec, exec\n"
"	s_and_b64 vcc, vcc, vcc\n"
"	s_setreg_b32 hwreg(HW_REG_STATUS), ttmp12\n"
"	s_rfe_b64 ttmp[0:1]\n"
"	.size kfdrt_trap_handler, . - kfdrt_trap_handler\n"
"	.popsection\n");
/* clang-format on */
