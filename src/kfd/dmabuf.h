/* Importing and exporting buffer objects as dma-bufs. Thread-safe. */
#ifndef KFDRT_KFD_DMABUF_H
#define KFDRT_KFD_DMABUF_H

#include "kfd/bo.h"

/* A dma-buf, and the GPU through which the process has to import it. */
struct kfdrt_dmabuf {
	int fd;
	uint64_t size;
	/* The *_VISIBLE_DEVICES variables may hide that GPU. */
	uint32_t gpu_id;
	bool host; /* It is host memory, and not VRAM. */
};

/* Describe the dma-buf @fd for an import by @gpu. The caller still owns @fd. */
int kfdrt_dmabuf_examine(struct kfdrt_gpu *gpu, int fd,
			 struct kfdrt_dmabuf *dmabuf);

/* Map @size bytes from @offset of a dma-buf for the CPU, at @address. */
int kfdrt_dmabuf_map(int fd, uint64_t address, uint64_t size, uint64_t offset,
		     bool writable);

/*
 * Import a dma-buf at @address, or at newly reserved addresses if that is 0,
 * and map it as kfdrt_bo_create() does. The CPU maps it unless @flags has
 * BUFFER_DEVICE.
 */
int kfdrt_bo_import(struct kfdrt_gpu *gpu, const struct kfdrt_dmabuf *dmabuf,
		    uint64_t address, uint32_t flags, struct kfdrt_bo **object);

/* Export the object as a dma-buf, which the caller closes. */
int kfdrt_bo_export(struct kfdrt_bo *object, int *fd);

#endif
