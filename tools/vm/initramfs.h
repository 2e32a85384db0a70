/* The guest's first file system, which also tells it what to run. */
#ifndef KFDRT_VM_INITRAMFS_H
#define KFDRT_VM_INITRAMFS_H

#include "vm/cache.h"

/* Return: a file in memory, so that the environment never reaches a disk. */
int initramfs_build(const struct vm_options *options,
		    const struct parts *parts);

#endif
