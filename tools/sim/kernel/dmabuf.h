/*
 * A dma-buf is a memfd of the buffer's size, so any process that is given the
 * descriptor can import it. Its permission bits describe the buffer.
 */
#ifndef KFDSIM_KERNEL_DMABUF_H
#define KFDSIM_KERNEL_DMABUF_H

#include "kernel/memory.h"

/** Whether @fd is a simulated dma-buf. This needs no lock. */
bool dmabuf_is(int fd);

/** Find or make this process's buffer for @fd, and take a reference. */
int dmabuf_get(int fd, struct buffer **result);

/** Return: a new descriptor for @buffer, or -errno. @flags are open()'s. */
int dmabuf_open(struct buffer *buffer, uint32_t flags);

/** Whether @gpu may import @buffer. */
int dmabuf_check_importer(const struct buffer *buffer, unsigned gpu);

/*
 * KFD exports an allocation by its GEM handle in one table for each GPU. An
 * import of a buffer that is in the table shares its handle, and every free
 * deletes that number, whatever it stands for by then. Linux has one table for
 * all processes, where the simulator has one in each.
 */
void dmabuf_number(struct allocation *allocation);
void dmabuf_forget(const struct allocation *allocation);

int ioctl_export_dmabuf(void *data);
int ioctl_import_dmabuf(void *data);
int ioctl_get_dmabuf_info(void *data);

#endif
