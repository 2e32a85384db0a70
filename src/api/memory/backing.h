/*
 * Backings: physical memory without an address, which virtual-memory mappings
 * share. Each is kept only as a GEM handle, so that thousands cost no file
 * descriptor. Hold the lock of mapping.h throughout.
 */
#ifndef KFDRT_API_MEMORY_BACKING_H
#define KFDRT_API_MEMORY_BACKING_H

#include "api/kfdrt.h"
#include "api/memory/allocation.h"
#include "kfd/gem.h"

/* The object behind a kfdrt_backing id. */
struct kfdrt_store {
	kfdrt_backing id;
	struct kfdrt_backing_info info;
	uint32_t gpu_id; /* the GPU through which KFD imports it */
	/* If that GPU is hidden, its render node is not open. @gem is then
	 * NULL, and the dma-buf @fd keeps the memory. */
	struct kfdrt_gem *gem;
	int fd;
	size_t references, mappings;
	uint64_t charged; /* bytes counted against the option memory_limit */
};

/* These two fill in *@store, and need no lock. Pass the result to
 * kfdrt_store_add(). */
int kfdrt_store_create(struct kfdrt_gpu *gpu, struct kfdrt_store *store);
int kfdrt_store_import(struct kfdrt_gpu *gpu, int fd,
		       struct kfdrt_store *store);

/* Keep a copy of @store, with one reference. A failure frees the memory. */
int kfdrt_store_add(struct kfdrt_store *store, kfdrt_backing *id);

/* Find backing @id. Return: -EINVAL unless the user has a reference to it. */
int kfdrt_store_find(kfdrt_backing id, struct kfdrt_store **store);

/* Get a dma-buf, which the caller closes. */
int kfdrt_store_export(const struct kfdrt_store *store, int *fd);

/* Free the backing, if it has no reference and no mapping. */
void kfdrt_store_collect(struct kfdrt_store *store);

/* Free every backing. Remove all mappings first. */
void kfdrt_stores_close(void);

#endif
