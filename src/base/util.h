/* Arithmetic and compiler hints that every layer uses. */
#ifndef KFDRT_BASE_UTIL_H
#define KFDRT_BASE_UTIL_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)
#define KFDRT_PAGE (4 * KIB)
#define CPU_CACHE_LINE 64

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define CONTAINER_OF(pointer, type, member) \
	((type *)((char *)(pointer) - offsetof(type, member)))
#define ALWAYS_INLINE inline __attribute__((always_inline))

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* @alignment is a power of two. */
static inline uint64_t align_down(uint64_t value, uint64_t alignment)
{
	return value & ~(alignment - 1);
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return align_down(value + alignment - 1, alignment);
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
	return value / divisor + (value % divisor != 0);
}

static inline uint64_t bit_u64(unsigned int index)
{
	return (uint64_t)1 << index;
}

/* Fibonacci hashing: use the top bits of the result. */
static inline uint64_t kfdrt_hash(uint64_t value)
{
	return value * 0x9e3779b97f4a7c15;
}

/* Copy our struct to a caller's, which may be of an older or newer version.
 * Fields that we lack become 0. */
static inline void kfdrt_copy_out(void *theirs, size_t their_size,
				  const void *ours, size_t our_size)
{
	memset(theirs, 0, their_size);
	memcpy(theirs, ours, min_u64(their_size, our_size));
}

/* Take the CPU's page faults on a buffer object now, and not at its first use.
 * A read maps such a page for writing too. */
static inline void kfdrt_fault_in(const void *start, uint64_t size)
{
	for (uint64_t at = 0; at < size; at += KFDRT_PAGE)
		(void)((const volatile char *)start)[at];
}

#endif
