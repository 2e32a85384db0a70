/* Loops over a wave's lanes, written so that the compiler vectorises them. */
#ifndef KFDSIM_ISA_LANES_H
#define KFDSIM_ISA_LANES_H

#include "bits.h"
#include "floats.h"
#include "wave.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define ISA_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define ISA_SANITIZED
#endif
#endif

/*
 * For static functions that touch only registers and temporaries. Those belong
 * to one thread and the decoder bounds them, so checking each lane's address
 * would make sanitizer builds many times slower for nothing; arithmetic stays
 * checked. Sanitizers also start too late for the resolvers of clones.
 */
#if defined(ISA_SANITIZED)
#define ISA_LANE_LOOP                                                        \
	__attribute__((noinline,                                             \
		       no_sanitize("address", "thread", "null", "alignment", \
				   "object-size", "pointer-overflow")))
#elif defined(__x86_64__) && defined(__GLIBC__)
#define ISA_LANE_LOOP __attribute__((target_clones("avx2", "default")))
#else
#define ISA_LANE_LOOP
#endif

/* Rows of a lane function's output. */
enum {
	ISA_ROW_HIGH = ISA_WAVE_LANES,
	ISA_ROW_FLAG = 2 * ISA_WAVE_LANES,
};

/* A lane function's sources. A 64-bit one has its high words in a second row.
 */
struct isa_lanes {
	const uint32_t *src[ISA_SOURCES];
	uint64_t exec;
	uint32_t code, mode;
};

/** Copy the lanes in @exec of @words rows to the registers at @dst. */
void isa_merge(uint32_t *dst, const uint32_t *rows, unsigned words,
	       uint64_t exec);

#define ISA_GET_NO(row, i) 0
#define ISA_GET_U16(row, i) ((row)[i] & 0xffff)
#define ISA_GET_I16(row, i) isa_sign_extend((row)[i], 16)
#define ISA_GET_F16(row, i) isa_from_f16((row)[i])
#define ISA_GET_U32(row, i) ((row)[i])
#define ISA_GET_I32(row, i) ((int32_t)(row)[i])
#define ISA_GET_F32(row, i) isa_from_f32((row)[i])
#define ISA_GET_F16X2 ISA_GET_U32
#define ISA_GET_U64(row, i) \
	((row)[i] | (uint64_t)(row)[ISA_ROW_HIGH + (i)] << 32)
#define ISA_GET_I64(row, i) ((int64_t)ISA_GET_U64(row, i))
#define ISA_GET_F64(row, i) isa_from_f64(ISA_GET_U64(row, i))

#define ISA_PUT_NO(row, i, x) ((void)(x))
#define ISA_PUT_U16(row, i, x) ((row)[i] = (uint32_t)(x) & 0xffff)
#define ISA_PUT_I16 ISA_PUT_U16
#define ISA_PUT_F16(row, i, x)                                              \
	((row)[i] = isa_to_f16(mode & ISA_MODE_FP16_OVFL ? isa_limit_f16(x) \
							 : (x)))
#define ISA_PUT_U32(row, i, x) ((row)[i] = (uint32_t)(x))
#define ISA_PUT_I32 ISA_PUT_U32
#define ISA_PUT_F32(row, i, x) ((row)[i] = isa_to_f32(x))
#define ISA_PUT_U64(row, i, x)     \
	((row)[i] = (uint32_t)(x), \
	 (row)[ISA_ROW_HIGH + (i)] = (uint32_t)((uint64_t)(x) >> 32))
#define ISA_PUT_I64 ISA_PUT_U64
#define ISA_PUT_F64(row, i, x) ISA_PUT_U64(row, i, isa_to_f64(x))

/*
 * Cheap operations run on every lane, and costly ones only on the active lanes.
 */
#define ISA_LOOP_ALL for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
#define ISA_LOOP_ACTIVE ISA_EACH_LANE(lane, in->exec)

/*
 * Define a lane function. @result is an expression of the sources a, b and c,
 * the lane's bit m of the mask that the instruction reads, lane, the wave's
 * mode and the opcode's number, code. @flag, the lane's bit of the mask that it
 * writes, may use the result d too.
 */
#define ISA_LANES(name, loop, D, A, B, C, has_flag, result, flag)              \
	static void name(uint32_t *restrict out, const struct isa_lanes *in)   \
	{                                                                      \
		const uint32_t *row_a = in->src[0], *row_b = in->src[1];       \
		const uint32_t *row_c = in->src[2], *row_m = in->src[3];       \
		const uint32_t code = in->code, mode = in->mode;               \
                                                                               \
		(void)row_a, (void)row_b, (void)row_c, (void)code, (void)mode; \
		ISA_LOOP_##loop                                                \
		{                                                              \
			isa_value_##A a = ISA_GET_##A(row_a, lane);            \
			isa_value_##B b = ISA_GET_##B(row_b, lane);            \
			isa_value_##C c = ISA_GET_##C(row_c, lane);            \
			uint32_t m = row_m[lane];                              \
			isa_value_##D d = (isa_value_##D)(result);             \
                                                                               \
			(void)a, (void)b, (void)c, (void)m;                    \
			ISA_PUT_##D(out, lane, d);                             \
			if (has_flag)                                          \
				out[ISA_ROW_FLAG + lane] = (flag);             \
		}                                                              \
	}

#endif
