/* Files to map, and what Linux tells of the process's pages. */
#ifndef KFDRT_TESTS_MEMORY_LINUX_H
#define KFDRT_TESTS_MEMORY_LINUX_H

#include <stddef.h>
#include <stdint.h>

/* Open a nameless file in the current folder that holds harness_fill()'s
 * sequence for @seed. */
int scratch_file(size_t size, uint64_t seed);

/* A figure of /proc/self/smaps, such as "Anonymous:", for the mapping that
 * starts at @start. */
uint64_t mapping_bytes(const void *start, const char *key);

/* How much of a range is not in RAM. Asking does not bring it back. */
uint64_t absent_bytes(const void *start, size_t size);

#endif
