/*
 * Looking at the program's memory as a kernel can: without crashing on a bad
 * address, without /proc, and without touching all of a large range.
 */
#ifndef KFDSIM_KERNEL_USER_H
#define KFDSIM_KERNEL_USER_H

#include "kernel/spans.h"

#include <stdbool.h>

#define USER_ADDRESS_END (UINT64_C(1) << 47)

/* These return 0 or -EFAULT. */
int user_read(void *to, uint64_t from, size_t size);
int user_write(uint64_t to, const void *from, size_t size);

/* These take whole pages. */
bool user_is_mapped(uint64_t start, uint64_t end);
bool user_is_accessible(uint64_t start, uint64_t end, bool write);

/** Shrink @bounds to the VMA that holds the mapped @page. */
void user_clip_to_vma(uint64_t page, struct span *bounds);

#endif
