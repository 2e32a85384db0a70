/* A few instructions as words, for tests that need no compiler. */
#ifndef KFDRT_TESTS_ISA_WORDS_H
#define KFDRT_TESTS_ISA_WORDS_H

/* s_endpgm */
#define END 0xbf810000
/* s_nop 0 */
#define NOP 0xbf800000
/* s_trap 2 */
#define TRAP_2 0xbf920002
/* s_mov_b32 s4, 1 */
#define S4_IS_1 0xbe840081
/* s_mov_b32 s4, 0x12345678 */
#define S4_IS_LITERAL 0xbe8400ff, 0x12345678
/* s_store_dword s4, s[0:1], 0 */
#define STORE_S4 0xc0420100, 0x00000000
/* s_store_dword s2, s[0:1], 0 */
#define STORE_S2 0xc0420080, 0x00000000
/* v_mov_b64 v[2:3], 0 */
#define V2_IS_0 0x7e047080
/* global_load_dword v1, v0, s[0:1] */
#define LOAD_V1 0xdc508000, 0x01000000
/* global_load_dword v2, v0, s[0:1] */
#define LOAD_V2 0xdc508000, 0x02000000
/* global_load_dword v1, v0, s[0:1] sc0 sc1 nt */
#define LOAD_V1_SYSTEM 0xde538000, 0x01000000
/* global_store_dword v0, v0, s[0:1] */
#define STORE_V0 0xdc708000, 0x00000000
/* global_store_dword v[2:3], v0, off offset:16 */
#define STORE_AT_16 0xdc708010, 0x007f0002
/* global_atomic_add v0, v0, s[0:1] offset:2 */
#define ADD_AT_2 0xdd088002, 0x00000000
/* s_load_dword s4, s[0:1], 0 */
#define LOAD_S4 0xc0020100, 0x00000000
/* s_load_dword s5, s[0:1], 0 */
#define LOAD_S5 0xc0020140, 0x00000000
/* ds_read_b32 v1, v0 */
#define LDS_V1 0xd86c0000, 0x01000000
/* ds_read_b32 v2, v0 */
#define LDS_V2 0xd86c0000, 0x02000000
/* ds_read_b32 v1, v0 offset:512 */
#define LDS_AT_512 0xd86c0200, 0x01000000
/* scratch_load_dword v1, v0, off */
#define SCRATCH_V1 0xdc506000, 0x017f0000
/* v_mov_b32 v3, v1 */
#define USE_V1 0x7e060301
/* v_mov_b32 v3, v2 */
#define USE_V2 0x7e060302
/* s_mov_b32 s6, s4 */
#define USE_S4 0xbe860004
/* v_mov_b32 v1, 0 */
#define SET_V1 0x7e020280
/* v_mov_b32 v8, 0 */
#define SET_V8 0x7e100280
/* v_accvgpr_write_b32 a0, 0 */
#define SET_A0 0xd3d94000, 0x18000080
/* s_waitcnt vmcnt(0) */
#define VMCNT_0 0xbf8c0f70
/* s_waitcnt vmcnt(1) */
#define VMCNT_1 0xbf8c0f71
/* s_waitcnt lgkmcnt(0) */
#define LGKMCNT_0 0xbf8cc07f
/* s_waitcnt lgkmcnt(1) */
#define LGKMCNT_1 0xbf8cc17f
/* buffer_wbl2 sc1 */
#define WRITE_BACK 0xe0a08000, 0x00000000
/* s_setpc_b64 s[4:5] */
#define JUMP_TO_S4 0xbe801d04
/* s_mov_b64 s[4:5], 0 */
#define S4_S5_ARE_0 0xbe840180
/* v_mfma_f32_4x4x1_16b_f32 v[0:3], v0, v1, v[0:3] */
#define MFMA 0xd3c20000, 0x04020300
/* v_mfma_f32_4x4x1_16b_f32 v[0:3], v0, v1, v[0:3] cbsz:5 */
#define MFMA_CBSZ_5 0xd3c20500, 0x04020300
/* ds_gws_barrier v0 gds */
#define GWS_BARRIER 0xd93b0000, 0x00000000
/* gfx950's v_mfma_f32_16x16x32_f16 v[0:3], v[0:3], v[0:3], v[0:3] */
#define NEWER_MFMA 0xd3d40000, 0x04020100
/* s_mov_b32 m0, 0 */
#define M0_IS_0 0xbefc0080
/* s_mov_b32 m0, 4 */
#define M0_IS_4 0xbefc0084
/* global_load_lds_dword v0, s[0:1] */
#define LOAD_TO_LDS 0xdca88000, 0x00000000
/* v_add_co_u32 v0, vcc, v0, v0 clamp */
#define CLAMPED_CARRY 0xd119ea00, 0x00020100

#endif
