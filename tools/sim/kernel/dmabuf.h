/*
 * A dma-buf is a memfd of the buffer's size, so any process that is given the
 * descriptor can import it. Its permission bits describe the buffer.
 */
#ifndef KFDSIM_KERNEL_DMABUF_H
#define KFDSIM_KERNEL_DMABUF_H

#include "kernel/buffer.h"

/** Needs no lock. */
bool dmabuf_is(int fd);

/** Find or make this process's buffer for @fd, and take a reference. */
int dmabuf_get(int fd, struct buffer **result);

int ioctl_export_dmabuf(void *data);
int ioctl_import_dmabuf(void *data);
int ioctl_get_dmabuf_info(void *data);

#endif
