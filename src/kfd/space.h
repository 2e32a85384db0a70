/*
 * The address ranges that the library owns. One that is released stays
 * inaccessible for a while, so that a stale pointer faults instead of reaching
 * the next allocation. Thread-safe; the lock is never held over a system call.
 */
#ifndef KFDRT_KFD_SPACE_H
#define KFDRT_KFD_SPACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* GPUs and 4-level page tables share the addresses below this. */
#define KFD_ADDRESS_LIMIT ((uint64_t)1 << 47)
#define KFD_HUGE_PAGE ((uint64_t)2 << 20)

#define SPACE_GUARD 0x1 /* An inaccessible page follows. */
#define SPACE_HUGETLB 0x2 /* Take it from the hugetlb pool. */

/* The purpose of what kfdrt_reserve() gives. */
#define SPACE_RESERVATION "a reservation"

struct kfdrt_space {
	uint64_t start, end; /* The guard page is included. */
	const char *purpose; /* NULL once released */
};

/* Reserve @size bytes, a multiple of the page, that nothing can touch yet. */
int kfdrt_space_reserve(uint64_t size, uint64_t alignment, uint32_t flags,
			const char *purpose, struct kfdrt_space **space);

/* Reserve at @hint if that is aligned and free, and otherwise anywhere. */
int kfdrt_space_reserve_at(uint64_t hint, uint64_t size, uint64_t alignment,
			   const char *purpose, struct kfdrt_space **space);

/* Drop what the CPU maps in a part of a range, which stays reserved. */
bool kfdrt_space_clear(uint64_t start, uint64_t size);

/* Compare for tsearch(). Ranges that overlap are equal, so a search finds any
 * range that overlaps the key. */
int kfdrt_space_compare(const void *left, const void *right);

/* Release a range, and drop whatever is mapped there. NULL is ignored. */
void kfdrt_space_release(struct kfdrt_space *space);

/* Find a reserved or recently released range that overlaps [start, end), and
 * copy it to *@found. */
bool kfdrt_space_find(uint64_t start, uint64_t end, struct kfdrt_space *found);

/* Give the released ranges back to the system. */
void kfdrt_space_flush(void);

#endif
