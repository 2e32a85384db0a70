/* The steps that every kind of allocation goes through. Only this folder uses
 * them. */
#ifndef KFDRT_API_MEMORY_ALLOC_H
#define KFDRT_API_MEMORY_ALLOC_H

#include "api/device/device.h"
#include "api/memory/allocation.h"
#include "base/options.h"

#define ALLOC_CACHE_FLAGS (KFDRT_ALLOC_UNCACHED | KFDRT_ALLOC_COHERENT)

/* An allocation that is being made. */
struct kfdrt_alloc_request {
	struct kfdrt_gpu *gpu;
	struct kfdrt_allocation *allocation;
	uint64_t size;
	uint32_t flags;
	uint64_t alignment; /* Only a module's code asks for one. */
	int fd; /* the dma-buf to import */
	uint64_t offset; /* within that dma-buf */
	uint64_t gpus; /* GPUs that map device memory besides the usual ones */
	uint64_t address; /* the result */
};

/* Check a public call's arguments, of which @allowed are the valid flags. This
 * sets the request's GPU, and *@pointer to NULL. */
int kfdrt_alloc_check(struct kfdrt_alloc_request *request,
		      const kfdrt_device *device, uint32_t allowed,
		      void **pointer);

/* Make an allocation of @kind, have @back give it memory and set the request's
 * address, and put it in the address map. A failure leaves nothing behind. */
int kfdrt_alloc_run(struct kfdrt_alloc_request *request,
		    enum kfdrt_memory_kind kind,
		    int (*back)(struct kfdrt_alloc_request *request),
		    void **pointer);

/* Back the request with a buffer object that has @flags, or with a block of a
 * slab if it is small. */
int kfdrt_alloc_use_bo(struct kfdrt_alloc_request *request, uint32_t flags,
		       const char *purpose);

/* Where the allocation begins within @bytes of whole pages. With the option
 * "guard", it ends as near their end as its alignment allows. */
uint64_t kfdrt_alloc_offset(const struct kfdrt_alloc_request *request,
			    uint64_t bytes);

#endif
