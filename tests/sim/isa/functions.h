/*
 * Pure functions, compiled for both gfx942 and the host: what the list in
 * functions.def may use.
 */
#ifndef KFDRT_TESTS_ISA_FUNCTIONS_H
#define KFDRT_TESTS_ISA_FUNCTIONS_H

#include <stdbool.h>
#include <stdint.h>

#define HELPER static inline __attribute__((always_inline, unused))
#define CALLED static __attribute__((noinline, unused))

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef float f32;
typedef double f64;
typedef u8 u8x8 __attribute__((vector_size(8)));
typedef u16 u16x4 __attribute__((vector_size(8)));
typedef i16 i16x4 __attribute__((vector_size(8)));
typedef f32 f32x2 __attribute__((vector_size(8)));
typedef u32 u32x16 __attribute__((vector_size(64)));

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LIMIT(x, low, high) MIN(MAX(x, low), high)
#define RELATIONS(a, b)                                        \
	(((a) < (b)) | ((a) <= (b)) << 1 | ((a) == (b)) << 2 | \
	 ((a) != (b)) << 3 | ((a) >= (b)) << 4 | ((a) > (b)) << 5)
#define AS(type, bits)         \
	(((union {             \
		 u64 from;     \
		 type to;      \
	 }){ .from = (bits) }) \
		 .to)
#define BITS(type, ...)               \
	(((union {                    \
		 type from;           \
		 u64 to;              \
	 }){ .from = (__VA_ARGS__) }) \
		 .to)

/* Results as bits. Which NaN comes out differs between the two machines. */
HELPER u64 of_f64(f64 value)
{
	return __builtin_isnan(value) ? 1 : BITS(f64, value);
}

HELPER u64 of_f32(f32 value)
{
	return of_f64(value);
}

HELPER u64 of_f32x2(f32x2 value)
{
	return of_f32(value[0]) + 3 * of_f32(value[1]);
}

#ifdef __FLT16_MANT_DIG__
__extension__ typedef _Float16 f16;
typedef f16 f16x2 __attribute__((vector_size(4)));

HELPER u64 of_f16(f16 value)
{
	return of_f32(value);
}

HELPER u64 of_f16x2(f16x2 value)
{
	return of_f16(value[0]) + 3 * of_f16(value[1]);
}
#endif

HELPER u64 collatz_steps(u32 start)
{
	u64 steps = 0;

	for (u32 n = start % 64 + 1; n != 1; steps++)
		n = n % 2 ? 3 * n + 1 : n / 2;
	return steps;
}

HELPER u64 choose(u32 which, u64 a, u64 b)
{
	switch (which % 8) {
	case 0:
		return a + b;
	case 1:
		return a / (b | 1);
	case 2:
	case 5:
		return a > b ? collatz_steps((u32)a) : b;
	case 6:
		return ~a;
	default:
		return which;
	}
}

CALLED u32 fibonacci(u32 n) // NOLINT(misc-no-recursion)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

CALLED void scramble(u8 *bytes, i16 *words, u64 seed)
{
	for (unsigned i = 0; i < 24; i++) {
		seed = seed * 6364136223846793005 + 1;
		bytes[i] = (u8)(seed >> 56);
		words[i] = (i16)(seed >> 40);
	}
}

/* Private memory, by scratch instructions and through a flat pointer. */
HELPER u64 private_arrays(u64 seed, u32 a, u32 b)
{
	u8 bytes[24];
	i16 words[24];

	scramble(bytes, words, seed);
	bytes[a % 24] = (u8)b;
	words[b % 24] = (i16)((i8)bytes[b % 23] * 3);
	return (u64)(bytes[b % 24] + words[a % 24] + words[b % 24]);
}

HELPER u64 indexed_registers(u32 seed, u32 a, u32 b)
{
	u32x16 values = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2 };

	values *= seed;
	values[a % 16] = b;
	return values[b % 16] + values[3];
}

HELPER u64 table_lookup(u32 index)
{
	static const i16 table[] = { 3, -1, 4, -1, 5, -9, 2, -6, 5, -3, 5 };

	return (u64)table[index % 11];
}

#define DEFINE_FUNCTION(name, type, result)                             \
	HELPER u64 name(u64 x, u64 y, u64 z)                            \
	{                                                               \
		type a = AS(type, x), b = AS(type, y), c = AS(type, z); \
                                                                        \
		(void)a, (void)b, (void)c;                              \
		return (u64)(result);                                   \
	}

#endif
