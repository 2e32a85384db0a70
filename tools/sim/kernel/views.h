/* Views, which are the CPU's mappings of buffers and device pages. */
#ifndef KFDSIM_KERNEL_VIEWS_H
#define KFDSIM_KERNEL_VIEWS_H

#include "kernel/buffer.h"
#include "kernel/entry.h"

struct view {
	struct span span;
	struct buffer *buffer;
	uint64_t base; /* Where the buffer's first byte is, or would be. */
	int protection;
	bool stays_in_parent;
	bool trapped; /* Stores fault, and the handler carries them out. */
};

/**
 * Check an mmap() of @file, a device or NULL for a dma-buf, and describe what
 * it maps. @view's buffer comes with a reference.
 */
int view_prepare(const struct mmap_request *request, const struct handle *file,
		 struct view *view);

/** Map and record a prepared view, or drop it. Return: as mmap() does. */
void *view_map(const struct mmap_request *request, const struct view *shape);

/* Call these two before the real munmap() or mprotect(). */
void views_remove(uint64_t start, uint64_t end);
void views_detach(uint64_t start, uint64_t end);

/* Call these two after it. */
void views_protect(uint64_t start, uint64_t end, int protection);
void views_set_inheritance(uint64_t start, uint64_t end, bool stays_in_parent);

/*
 * Call these two around a move of @buffer to another file. In between, its
 * views are read-only, and a thread that stores to one waits in its SIGSEGV
 * handler.
 */
void views_begin_move(const struct buffer *buffer);
void views_end_move(const struct buffer *buffer);

#endif
