/* GEM handles, by which a GPU's render node knows a buffer. A handle keeps the
 * memory alive without an address or a file descriptor. Thread-safe. */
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

/* Get a handle for the dma-buf @fd. If that is VRAM in an xGMI hive, @gpu has
 * to be its owner. */
int kfdrt_gem_open(struct kfdrt_gpu *gpu, int fd, struct kfdrt_gem **gem);

/* NULL is ignored. */
void kfdrt_gem_close(struct kfdrt_gem *gem);

/* Get a dma-buf, which the caller closes. */
int kfdrt_gem_export(const struct kfdrt_gem *gem, int *fd);

/* Get the buffer's mmap offset, which no other buffer of the GPU has. */
int kfdrt_gem_offset(const struct kfdrt_gem *gem, uint64_t *offset);

/* Map or unmap the buffer on its own GPU. Call kfdrt_flush_tlb() afterwards. */
int kfdrt_gem_map(const struct kfdrt_gem *gem, uint64_t address, uint64_t size,
		  uint64_t offset, bool writable);
int kfdrt_gem_unmap(const struct kfdrt_gem *gem, uint64_t address,
		    uint64_t size);

/* close(), but never a cancellation point. A negative @fd is ignored. */
void kfdrt_close_fd(int fd);

#endif
