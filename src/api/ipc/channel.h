/*
 * How an allocation gets from one process to another. A handle names a socket
 * in the abstract namespace, where a thread of the exporter answers it with a
 * dma-buf. Each side takes the other's user from the kernel. Thread-safe.
 */
#ifndef KFDRT_API_IPC_CHANNEL_H
#define KFDRT_API_IPC_CHANNEL_H

#include "api/kfdrt.h"
#include "api/memory/allocation.h"
#include "base/clock.h"

#define CHANNEL_LOOK_NS (250 * MILLISECOND)

/* What the exporter grants: the allocation is @size bytes from @offset of the
 * dma-buf @fd, and the exported pointer lies @inside bytes into it. */
struct kfdrt_grant {
	struct kfdrt_origin origin;
	uint64_t offset, size, inside;
	int fd;
};

/* Get the random name of this process's socket. This does not open the
 * socket. */
int kfdrt_channel_name(uint64_t *name);

/* Start the thread if need be. From now on it calls @look, unless that is NULL,
 * every CHANNEL_LOOK_NS with no lock held. */
int kfdrt_channel_listen(void (*look)(void));

/* Whether the process of that name has ended or closed its last GPU. */
bool kfdrt_channel_is_gone(uint64_t name);

/* Make a handle for an allocation of @kind. The importer has to ask for the
 * same kind. */
int kfdrt_channel_offer(const void *pointer, enum kfdrt_memory_kind kind,
			struct kfdrt_ipc_handle *handle);

/* Ask the exporter for the memory of @handle. The caller closes @grant->fd.
 * This fails as kfdrt_ipc_open() does. */
int kfdrt_channel_ask(const struct kfdrt_ipc_handle *handle,
		      enum kfdrt_memory_kind kind, bool accept_own,
		      struct kfdrt_grant *grant);

#endif
