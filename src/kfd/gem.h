/*
 * A buffer as a GPU's render node knows it: a GEM handle. That keeps the memory
 * with no address and no descriptor. Thread-safe.
 */
#ifndef KFDRT_KFD_GEM_H
#define KFDRT_KFD_GEM_H

#include "kfd/gpu.h"

#include <stddef.h>

struct kfdrt_gem {
	struct kfdrt_gpu *gpu;
	uint32_t handle;
	/* The kernel gives a buffer one handle, however often it is opened. */
	size_t opens;
};

/* Open the buffer of a dma-buf. @gpu has to own it, if it is VRAM in a hive. */
int kfdrt_gem_open(struct kfdrt_gpu *gpu, int fd, struct kfdrt_gem **gem);

/* NULL is ignored. */
void kfdrt_gem_close(struct kfdrt_gem *gem);

/* Get a dma-buf, which the caller closes. */
int kfdrt_gem_export(const struct kfdrt_gem *gem, int *fd);

/* Where the render node maps it. No other buffer of the GPU has that offset. */
int kfdrt_gem_offset(const struct kfdrt_gem *gem, uint64_t *offset);

/* Change its GPU's page tables. Follow either with kfdrt_flush_tlb(). */
int kfdrt_gem_map(const struct kfdrt_gem *gem, uint64_t address, uint64_t size,
		  uint64_t offset, bool writable);
int kfdrt_gem_unmap(const struct kfdrt_gem *gem, uint64_t address,
		    uint64_t size);

/* close(), but never a cancellation point. A negative @fd is ignored. */
void kfdrt_close_fd(int fd);

#endif
