/* The library's own buffers, each at the same address on the CPU and the GPUs.
 * Thread-safe. */
#ifndef KFDRT_KFD_BUFFER_H
#define KFDRT_KFD_BUFFER_H

#include "kfd/gpu.h"

#include <stddef.h>

/* The default is pinned host memory, which one GPU can read and write. */
/* Device memory, which the CPU maps too if the BAR is large. */
#define BUFFER_DEVICE 0x01
#define BUFFER_UNCACHED 0x02
#define BUFFER_EXECUTABLE 0x04
/* Map it on every GPU, including those that are opened later. */
#define BUFFER_EVERY_GPU 0x08

struct kfdrt_buffer {
	void *address;
	size_t size;
};

/*
 * Allocate and map a buffer object of its own, rounded up to pages. Host memory
 * starts as zeros. @purpose is a literal that names it in errors and dumps.
 */
int kfdrt_buffer_create(struct kfdrt_gpu *gpu, size_t size, uint32_t flags,
			const char *purpose, struct kfdrt_buffer **buffer);

/* NULL is ignored. */
void kfdrt_buffer_destroy(struct kfdrt_buffer *buffer);

#endif
