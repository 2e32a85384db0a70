/* Changing the tree that kfdrt_region_find() reads. Callers serialise these. */
#ifndef KFDRT_API_MEMORY_RADIX_H
#define KFDRT_API_MEMORY_RADIX_H

#include "api/memory/region.h"

/* Add a region that overlaps no other. After -ENOMEM, no part of it is in the
 * tree. */
int kfdrt_radix_insert(struct kfdrt_region *region);
void kfdrt_radix_remove(const struct kfdrt_region *region);

/* The lowest region that overlaps [start, end), even if it is hidden; or
 * NULL. */
struct kfdrt_region *kfdrt_radix_first(uint64_t start, uint64_t end);

/* Empty the tree and free its arrays. No lookup may be under way. */
void kfdrt_radix_clear(void);

#endif
