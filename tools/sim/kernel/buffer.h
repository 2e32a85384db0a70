/*
 * The storage of buffer objects. Each is a piece of one sparse memfd, the
 * arena, so that it costs no descriptor and only the pages that are touched.
 */
#ifndef KFDSIM_KERNEL_BUFFER_H
#define KFDSIM_KERNEL_BUFFER_H

#include "kernel/process.h"

struct buffer {
	struct span offsets; /* Its mmap() offsets on a render node. */
	unsigned references;
	unsigned gpu;
	uint32_t flags; /* ABI_ALLOC_* */
	bool charged; /* It counts against the memory limits. */
	uint64_t mappers; /* GPUs whose acquired render file may map it. */
	struct gem_handle *gem_handles; /* Their render files may too. */
	uint32_t client_handle; /* See kernel/dmabuf.h. */
	int fd; /* The arena, or a dma-buf of its own. */
	uint64_t file_offset;
	uint64_t dmabuf_inode; /* 0 while it is in the arena. */
	char *bytes; /* The mapping through which GPUs reach it. */
};

static inline uint64_t buffer_size(const struct buffer *buffer)
{
	return buffer->offsets.end - buffer->offsets.start;
}

/** Whether it lies behind a PCIe BAR. An APU's VRAM is system memory. */
static inline bool buffer_is_vram(const struct buffer *buffer)
{
	return (buffer->flags & ABI_ALLOC_VRAM) && !machine.board->apu;
}

/**
 * Create a zeroed buffer with one reference. VRAM and GTT count against the
 * limits.
 */
int buffer_create(unsigned gpu, uint64_t size, uint32_t flags,
		  struct buffer **buffer);

/** Create a buffer over the dma-buf @fd. On success the buffer owns @fd. */
int buffer_adopt(unsigned gpu, uint64_t size, uint32_t flags, int fd,
		 struct buffer **buffer);

/** Free its pages in the arena. */
void buffer_discard(const struct buffer *buffer);

struct buffer *buffer_get(struct buffer *buffer);
void buffer_put(struct buffer *buffer);

/* KFD's limits. @flags say which kind of memory; @gpu matters for VRAM. */
int limits_charge(unsigned gpu, uint64_t size, uint32_t flags);
void limits_refund(unsigned gpu, uint64_t size, uint32_t flags);
uint64_t limits_available(unsigned gpu);

#endif
