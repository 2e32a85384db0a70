/*
 * Memory without an address, which mappings share. It is kept as a GEM handle
 * alone, so thousands cost no descriptor. Hold the lock of mapping.h
 * throughout.
 */
#ifndef KFDRT_API_MEMORY_BACKING_H
#define KFDRT_API_MEMORY_BACKING_H

#include "api/kfdrt.h"
#include "api/memory/allocation.h"
#include "kfd/gem.h"

/* What the number of a backing stands for. */
struct kfdrt_store {
	kfdrt_backing id;
	struct kfdrt_backing_info info;
	uint32_t gpu_id; /* that imports it */
	/* A hidden GPU has no render node open, so its backing is a dma-buf. */
	struct kfdrt_gem *gem;
	int fd;
	size_t references, mappings;
	uint64_t charged; /* against the option memory_limit */
};

/* These two need no lock, and leave *@store to kfdrt_store_add(). */
int kfdrt_store_create(struct kfdrt_gpu *gpu, struct kfdrt_store *store);
int kfdrt_store_import(struct kfdrt_gpu *gpu, int fd,
		       struct kfdrt_store *store);

/* Keep a copy of @store, with one reference. A failure frees the memory. */
int kfdrt_store_add(struct kfdrt_store *store, kfdrt_backing *id);

/* -EINVAL unless the user has a reference to backing @id. */
int kfdrt_store_find(kfdrt_backing id, struct kfdrt_store **store);

/* Get a dma-buf, which the caller closes. */
int kfdrt_store_export(const struct kfdrt_store *store, int *fd);

/* Free it, if it has no reference and no mapping. */
void kfdrt_store_collect(struct kfdrt_store *store);

/* Free them all. No mapping is left. */
void kfdrt_stores_close(void);

#endif
