/*
 * The instruction tables and a decoded instruction. Layouts and meanings are
 * those of AMD's "CDNA3 Instruction Set Architecture" guide.
 */
#ifndef KFDSIM_ISA_INSN_H
#define KFDSIM_ISA_INSN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ISA_INLINE static inline __attribute__((always_inline))
#define ISA_COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum isa_encoding {
	ISA_SOP1,
	ISA_SOP2,
	ISA_SOPK,
	ISA_SOPC,
	ISA_SOPP,
	ISA_SMEM,
	ISA_VOP1,
	ISA_VOP2,
	ISA_VOPC,
	ISA_VOP3,
	ISA_VOP3P,
	ISA_DS,
	ISA_VMEM, /* FLAT, GLOBAL, SCRATCH and MUBUF share their opcodes. */
	ISA_MUBUF, /* Those that MUBUF alone has. */
	ISA_MTBUF,
	ISA_ENCODINGS,
};

enum isa_type {
	ISA_NO,
	ISA_U16,
	ISA_I16,
	ISA_F16,
	ISA_U32,
	ISA_I32,
	ISA_F32,
	ISA_F16X2, /* A pair that the lane function takes apart itself. */
	ISA_U64,
	ISA_I64,
	ISA_F64,
	ISA_U128,
};

/* Scalar registers, numbered as operands are. */
enum {
	ISA_VCC = 106,
	ISA_TTMP = 108,
	ISA_M0 = 124,
	ISA_EXEC = 126,
	ISA_SGPRS = 128,
	ISA_SHARED_BASE = 235,
	ISA_SHARED_LIMIT = 236,
	ISA_PRIVATE_BASE = 237,
	ISA_PRIVATE_LIMIT = 238,
	ISA_VCCZ = 251,
	ISA_EXECZ = 252,
	ISA_SCC = 253,
	ISA_LITERAL = 255,
	ISA_FIRST_VGPR = 256,
};

/* Vector registers: the accumulation registers follow the ordinary ones. */
enum {
	ISA_AGPR = 256,
	ISA_VGPRS = 512,
};

enum isa_op_flag {
	/* Arithmetic. */
	ISA_MASK_IN = 1 << 0, /* Reads a lane mask, VCC by default. */
	ISA_MASK_OUT = 1 << 1, /* Writes one. */
	ISA_TO_EXEC = 1 << 2, /* Writes it to EXEC too. */
	ISA_ACCUMULATE = 1 << 3, /* The last source is the destination. */
	ISA_LITERAL_B = 1 << 4, /* That source is the next word. */
	ISA_LITERAL_C = 1 << 5,
	ISA_KEEP_HALF = 1 << 6, /* A 16-bit result leaves the other half. */
	ISA_RAW = 1 << 7, /* Takes neg and abs, but flushes no denormal. */
	ISA_PACKED = 1 << 8, /* Runs once for each half. */
	ISA_MIXED = 1 << 9, /* Each source is f32 or f16, by op_sel_hi. */
	ISA_PICK_WORD = 1 << 10, /* op_sel picks a word of each source. */
	ISA_SCALAR_DST = 1 << 11,
	ISA_AGPR_SRC = 1 << 12,
	ISA_AGPR_DST = 1 << 13,
	ISA_UNSIGNED_K = 1 << 14, /* SOPK: the immediate is zero-extended. */
	ISA_NEAREST = 1 << 15, /* Ignores MODE's direction of rounding. */
	ISA_SELECT_ONLY = 1 << 16, /* Of SDWA, only src0_sel counts. */
	ISA_BYTE_DST = 1 << 17, /* op_sel picks the one byte that is written. */
	ISA_FLUSH = 1 << 18, /* Flushes denormals, whatever MODE says. */
	/* Memory. */
	ISA_LOAD = 1 << 19,
	ISA_STORE = 1 << 20,
	ISA_UPDATE = 1 << 21, /* An atomic. */
	ISA_SIGNED = 1 << 22,
	ISA_LOW_HALF = 1 << 23,
	ISA_HIGH_HALF = 1 << 24,
	ISA_TWO = 1 << 25, /* DS: two addresses. */
	ISA_STRIDE_64 = 1 << 26,
	ISA_NO_ADDRESS = 1 << 27, /* DS: no register holds one. */
	ISA_BUFFER = 1 << 28, /* SMEM: through a buffer descriptor. */
	ISA_TO_LDS = 1 << 29, /* The load's data goes there, at M0. */
	/* The opcode is known by name, but cannot be run. */
	ISA_LEFT_OUT = 1 << 30,
};

enum isa_atomic_op {
	ISA_SWAP,
	ISA_CMPSWAP,
	ISA_ADD,
	ISA_SUB,
	ISA_RSUB,
	ISA_SMIN,
	ISA_UMIN,
	ISA_SMAX,
	ISA_UMAX,
	ISA_AND,
	ISA_OR,
	ISA_XOR,
	ISA_MSKOR,
	ISA_INC,
	ISA_DEC,
	ISA_FADD,
	ISA_FMIN,
	ISA_FMAX,
	ISA_ADD_F16X2,
	ISA_ADD_BF16X2,
	ISA_FCMPSWAP,
	ISA_WRAP,
	ISA_CONDXCHG,
};

/* The elements of a matrix instruction's A or B. */
enum isa_element {
	ISA_ELEMENT_I8,
	ISA_ELEMENT_FP8,
	ISA_ELEMENT_BF8,
	ISA_ELEMENT_F16,
	ISA_ELEMENT_BF16,
	ISA_ELEMENT_XF32,
	ISA_ELEMENT_F32,
	ISA_ELEMENT_F64,
};

/* Each block is a product of size x depth and depth x size matrices. */
struct isa_shape {
	uint8_t size, depth, blocks;
	uint8_t a, b; /* enum isa_element */
	bool sparse; /* A holds two of every four elements. */
};

struct isa_wave;
struct isa_insn;
struct isa_lanes;

typedef void isa_run_fn(struct isa_wave *wave, const struct isa_insn *insn);
typedef void isa_lanes_fn(uint32_t *restrict out, const struct isa_lanes *in);

/* One entry of an instruction table. */
struct isa_op {
	const char *name;
	uint8_t encoding;
	uint16_t code;
	uint8_t dst, src[3]; /* enum isa_type */
	uint8_t bytes; /* Of a memory access, for each lane. */
	uint8_t atomic; /* enum isa_atomic_op */
	struct isa_shape shape; /* All 0 but for matrix instructions. */
	uint32_t flags;
	isa_run_fn *run; /* NULL for the encoding's usual way. */
	isa_lanes_fn *lanes, *saturating;
};

#define ISA_ENTRY(format, opcode, text, D, A, B, C, options, ...) \
	{ .name = (text),                                         \
	  .encoding = ISA_##format,                               \
	  .code = (opcode),                                       \
	  .dst = ISA_##D,                                         \
	  .src = { ISA_##A, ISA_##B, ISA_##C },                   \
	  .flags = (options),                                     \
	  __VA_ARGS__ }

struct isa_table {
	const struct isa_op *ops;
	size_t count;
};

extern const struct isa_table isa_scalar_table, isa_control_table,
	isa_smem_table, isa_integer_table, isa_float_table, isa_compare_table,
	isa_crosslane_table, isa_lds_table, isa_vmem_table, isa_format_table,
	isa_matrix_table, isa_left_out_table;

/* All of the above, and then NULL. */
extern const struct isa_table *const isa_tables[];

enum isa_operand_kind {
	ISA_ABSENT, /* Reads as 0. */
	ISA_CONSTANT,
	ISA_SGPR,
	ISA_VGPR,
	ISA_SPECIAL, /* An aperture or a condition bit. */
};

enum isa_modifier {
	ISA_NEG = 1 << 0,
	ISA_ABS = 1 << 1,
	ISA_SEXT = 1 << 2,
	ISA_WIDEN = 1 << 3, /* From f16 to f32. */
	ISA_PRESERVE = 1 << 4, /* Destination bits outside the field stay. */
	/* Packed: which half feeds each half of the result, and its sign. */
	ISA_LOW_FROM_HIGH = 1 << 5,
	ISA_HIGH_FROM_HIGH = 1 << 6,
	ISA_NEG_HIGH = 1 << 7,
};

struct isa_operand {
	uint64_t value;
	uint16_t index;
	uint8_t kind, words, type;
	uint8_t shift, bits; /* A field of the register; 0 bits is all of it. */
	uint8_t modifiers;
};

enum isa_segment {
	ISA_SEGMENT_FLAT,
	ISA_SEGMENT_SCRATCH,
	ISA_SEGMENT_GLOBAL,
	ISA_SEGMENT_BUFFER,
};

/* Which sources are which. */
enum {
	ISA_SRC_ADDRESS = 0,
	ISA_SRC_DATA = 1,
	ISA_SRC_DATA2 = 2, /* DS */
	ISA_SRC_BASE = 2,
	ISA_SRC_OFFSET = 3,
	ISA_SRC_MASK = 3, /* Arithmetic */
	ISA_SRC_INDEX = 3, /* Sparse matrices */
	ISA_SOURCES = 4,
};

struct isa_dpp {
	bool on, zero_invalid;
	uint16_t control;
	uint8_t rows, banks;
};

struct isa_insn {
	isa_run_fn *run;
	const struct isa_op *op;
	uint8_t size; /* In bytes. */
	uint8_t segment, access, omod;
	/* What was looked up, also if that failed; or ISA_ENCODINGS. */
	uint8_t encoding;
	uint16_t code;
	uint8_t cbsz, abid, blgp; /* A matrix instruction's broadcasts. */
	/* How many registers of each kind the wave must have. */
	uint16_t vgprs, agprs;
	int32_t immediate;
	bool clamp, has_index, has_offset, to_lds;
	struct isa_dpp dpp;
	struct isa_operand dst, mask_dst, src[ISA_SOURCES];
	uint32_t words[2];
};

/** The length in bytes of the instruction that starts with @word. */
unsigned isa_length(uint32_t word);

/** Return: NULL, or why @words are no instruction that can be run. */
const char *isa_decode(const uint32_t words[2], struct isa_insn *insn);

/**
 * The assembler's name for @insn, without a suffix for its encoding. An opcode
 * that gfx942 lacks is given as its encoding and number.
 */
void isa_mnemonic(const struct isa_insn *insn, char *text, size_t size);

ISA_INLINE uint32_t isa_field(uint32_t word, unsigned low, unsigned bits)
{
	return (word >> low) & ((1U << bits) - 1);
}

ISA_INLINE int32_t isa_sign_extend(uint32_t value, unsigned bits)
{
	return (int32_t)(value << (32 - bits)) >> (32 - bits);
}

ISA_INLINE unsigned isa_type_bits(unsigned type)
{
	if (type >= ISA_U64)
		return 64;
	return type >= ISA_U32 ? 32 : 16;
}

ISA_INLINE unsigned isa_element_bits(unsigned element)
{
	if (element >= ISA_ELEMENT_XF32)
		return element == ISA_ELEMENT_F64 ? 64 : 32;
	return element >= ISA_ELEMENT_F16 ? 16 : 8;
}

/** How many elements of B each lane holds. */
ISA_INLINE unsigned isa_lane_elements(const struct isa_shape *shape)
{
	return shape->size * shape->depth * shape->blocks / 64U;
}

/** Whether the DS instruction @op reads a second data operand. */
ISA_INLINE bool isa_has_data2(const struct isa_op *op)
{
	if (op->flags & ISA_TWO)
		return op->flags & (ISA_STORE | ISA_UPDATE);
	return op->atomic == ISA_CMPSWAP || op->atomic == ISA_FCMPSWAP ||
	       op->atomic == ISA_MSKOR || op->atomic == ISA_WRAP;
}

ISA_INLINE bool isa_type_is_float(unsigned type)
{
	return type == ISA_F16 || type == ISA_F32 || type == ISA_F64;
}

#endif
