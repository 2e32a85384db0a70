/* The ways into the simulated kernel. Errors are -errno. */
#ifndef KFDSIM_KERNEL_ENTRY_H
#define KFDSIM_KERNEL_ENTRY_H

#include "fs/handle.h"

#include <signal.h>

/** Return: a descriptor. */
int kernel_open_kfd(int flags);

int kernel_ioctl(const struct handle *file, unsigned request, void *argument);

/** Whether this thread's changes to the address space concern the kernel. */
bool kernel_watches_memory(void);

struct mmap_request {
	void *address;
	size_t size;
	int protection;
	int flags;
	int fd;
	uint64_t offset;
};

/*
 * Each of these makes the real call, updates the GPUs' page tables, and returns
 * as libc does. @file is NULL unless a device is being mapped.
 */
void *kernel_mmap(const struct mmap_request *request,
		  const struct handle *file);
int kernel_munmap(void *address, size_t size);
int kernel_mprotect(void *address, size_t size, int protection);
int kernel_madvise(void *address, size_t size, int advice);
void *kernel_mremap(void *address, size_t size, size_t new_size, int flags,
		    void *new_address);

/** Return: whether the fault was a store to a doorbell, now carried out. */
bool kernel_handle_store(const siginfo_t *info, void *context);

/**
 * Wait for the end of a buffer's move, if one may have caused this SIGSEGV.
 * Return: whether to retry the access.
 */
bool kernel_wait_for_move(const siginfo_t *info);

/** Copy the hardware's counters to the statistics. Safe in a signal handler. */
void kernel_publish_counters(void);

#endif
