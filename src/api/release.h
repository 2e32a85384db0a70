/* What release.c gives to the other entry points. */
#ifndef KFDRT_API_RELEASE_H
#define KFDRT_API_RELEASE_H

#include "api/memory/allocation.h"

/* For kfdrt_allocation_hide(): refuse what kfdrt_free() does not take. */
int kfdrt_accept_free(const struct kfdrt_allocation *allocation,
		      uint64_t address);

/* Release what kfdrt_alloc_code() gave, waiting as kfdrt_free() does. If the
 * wait fails, the memory stays until the last close. */
void kfdrt_free_code(void *pointer);

#endif
