/* Allocations, which are what KFD's handles name, and their GPU mappings. */
#ifndef KFDSIM_KERNEL_MEMORY_H
#define KFDSIM_KERNEL_MEMORY_H

#include "kernel/buffer.h"

struct allocation {
	struct device *device;
	uint64_t address;
	uint64_t size;
	uint32_t flags;
	uint64_t mapped; /* A set of GPUs. */
	/* NULL for a userptr, which uses the fields from @user_address on. */
	struct buffer *buffer;
	uint64_t offset; /* Within the buffer. Only GEM_VA gives one. */
	uint32_t client_handle; /* See kernel/dmabuf.h. */
	struct buffer *exported; /* What its dma-buf holds, once it has one. */
	uint64_t user_address;
	bool invalidating;
	bool pages_lost;
	struct allocation *next_userptr;
};

struct gpu_mapping {
	struct span span;
	struct allocation *allocation;
	unsigned queue_references;
};

/** Give a copy of @shape a handle. On success it owns the buffer's reference.
 */
int allocation_add(const struct allocation *shape, uint64_t *handle);

/** Return: NULL if there is none. */
struct allocation *allocation_find(uint64_t handle);

int allocation_map(struct allocation *allocation, struct device *device);
int allocation_unmap(struct allocation *allocation, struct device *device);

/* Write and clear the page table entries of the GPUs that map it. */
void allocation_enter(const struct allocation *allocation);
void allocation_withdraw(const struct allocation *allocation);

/** Whether an allocation is mapped in the range on any GPU. */
bool memory_meets_mapping(uint64_t start, uint64_t end);

int ioctl_alloc_memory(void *data);
int ioctl_free_memory(void *data);
int ioctl_map_memory(void *data);
int ioctl_unmap_memory(void *data);
int ioctl_available_memory(void *data);

#endif
