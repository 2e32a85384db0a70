/* What prefetch, discard and advice have in common. */
#ifndef KFDRT_API_MEMORY_MANAGED_H
#define KFDRT_API_MEMORY_MANAGED_H

#include "api/memory/region.h"
#include "kfd/svm.h"

/* Check that a range lies in @found, the region at its start, or if that is
 * NULL that it is pageable memory which GPUs can fault on. */
int kfdrt_managed_check(const void *pointer, size_t size,
			const struct kfdrt_region *found);

/* Translate KFDRT_HOST or an open GPU's index to KFD's id for it. */
int kfdrt_managed_location(int location, uint32_t *kfd_location);

/*
 * Like kfdrt_svm_set(), but skip the pages that a registration or a pin has
 * mapped, since those have to stay as they are. This may add attributes to
 * @request.
 */
int kfdrt_managed_set(struct kfdrt_svm_request *request, uint64_t start,
		      uint64_t end);

/* The body of kfdrt_advise(). */
int kfdrt_managed_advise(const void *pointer, size_t size,
			 enum kfdrt_advice advice, int location);

/* Have @gpu's page faults on pageable memory map it where it is. A discrete GPU
 * would otherwise move it into VRAM, with up to 2 MiB round it. */
int kfdrt_keep_in_place(const struct kfdrt_gpu *gpu, uint64_t start,
			uint64_t end);

#endif
