/*
 * Vector comparisons. The low bits of an opcode say which outcomes make it
 * true: less, equal, greater and, for floats, unordered.
 */
#include "lanes.h"

ISA_INLINE uint32_t order_words(uint32_t high_less, uint32_t high_equal,
				uint32_t a, uint32_t b, uint32_t code)
{
	uint32_t less = high_less | (high_equal & (a < b));
	uint32_t equal = high_equal & (a == b);

	return (less & code) | (equal & code >> 1) |
	       (~(less | equal) & 1 & code >> 2);
}

#define ORDERED \
	(((a < b) & code) | ((a == b) & code >> 1) | ((a > b) & code >> 2))
#define UNORDERED (__builtin_isunordered(a, b) & code >> 3)

#define INTEGER(T)                                                       \
	ISA_LANE_LOOP ISA_LANES(compare_##T, ALL, NO, T, T, NO, true, 0, \
				ORDERED)
/*
 * Compare 64-bit integers by their high words, and by the low ones if those are
 * equal. The host's vectors hold twice as many 32-bit lanes.
 */
#define WIDE_INTEGER(T, high_type)                                         \
	ISA_LANE_LOOP ISA_LANES(                                           \
		compare_##T, ALL, NO, U32, U32, NO, true, 0,               \
		order_words((high_type)row_a[ISA_ROW_HIGH + lane] <        \
				    (high_type)row_b[ISA_ROW_HIGH + lane], \
			    row_a[ISA_ROW_HIGH + lane] ==                  \
				    row_b[ISA_ROW_HIGH + lane],            \
			    a, b, code))
#define FLOAT(T, raw, exponent_bits, fraction_bits)             \
	ISA_LANES(compare_##T, ACTIVE, NO, T, T, NO, true, 0,   \
		  ORDERED | UNORDERED)                          \
	ISA_LANES(class_##T, ACTIVE, NO, raw, U32, NO, true, 0, \
		  (isa_float_class(a, exponent_bits, fraction_bits) & b) != 0)

INTEGER(I16)
INTEGER(U16)
INTEGER(I32)
INTEGER(U32)
WIDE_INTEGER(I64, int32_t)
WIDE_INTEGER(U64, uint32_t)
FLOAT(F16, U16, 5, 10)
FLOAT(F32, U32, 8, 23)
FLOAT(F64, U64, 11, 52)

/*
 * Define a comparison, and its twin @gap opcodes later that also writes EXEC.
 */
#define TWINS(opcode, gap, name, A, B, options, function)                   \
	ISA_ENTRY(VOPC, opcode, "v_cmp_" name, NO, A, B, NO,                \
		  (options) | ISA_MASK_OUT, .lanes = (function)),           \
		ISA_ENTRY(VOPC, (opcode) + (gap), "v_cmpx_" name, NO, A, B, \
			  NO, (options) | ISA_MASK_OUT | ISA_TO_EXEC,       \
			  .lanes = (function))
#define CLASS(opcode, t, T) \
	TWINS(opcode, 1, "class_" #t, T, U32, ISA_RAW, class_##T)
#define ONE(opcode, name, t, T) \
	TWINS(opcode, 16, #name "_" #t, T, T, 0, compare_##T)
#define EIGHT(opcode, t, T, n0, n1, n2, n3, n4, n5, n6, n7)               \
	ONE(opcode, n0, t, T), ONE((opcode) + 1, n1, t, T),               \
		ONE((opcode) + 2, n2, t, T), ONE((opcode) + 3, n3, t, T), \
		ONE((opcode) + 4, n4, t, T), ONE((opcode) + 5, n5, t, T), \
		ONE((opcode) + 6, n6, t, T), ONE((opcode) + 7, n7, t, T)
#define INTEGERS(opcode, type, T) \
	EIGHT(opcode, type, T, f, lt, eq, le, gt, ne, ge, t)
#define FLOATS(opcode, t, T)                                               \
	EIGHT(opcode, t, T, f, lt, eq, le, gt, lg, ge, o),                 \
		EIGHT((opcode) + 8, t, T, u, nge, nlg, ngt, nle, neq, nlt, \
		      tru)

static const struct isa_op ops[] = {
	INTEGERS(0xc0, i32, I32), INTEGERS(0xc8, u32, U32),
	INTEGERS(0xe0, i64, I64), INTEGERS(0xe8, u64, U64),
	INTEGERS(0xa0, i16, I16), INTEGERS(0xa8, u16, U16),
	FLOATS(0x20, f16, F16),	  FLOATS(0x40, f32, F32),
	FLOATS(0x60, f64, F64),	  CLASS(0x10, f32, F32),
	CLASS(0x12, f64, F64),	  CLASS(0x14, f16, F16),
};

const struct isa_table isa_compare_table = { ops, ISA_COUNT(ops) };
