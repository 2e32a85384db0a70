/* Virtual memory, and sharing memory and events between processes. */
#ifndef KFDRT_VIRTUAL_H
#define KFDRT_VIRTUAL_H

#include "kfdrt.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Virtual memory: addresses and memory are allocated apart ---- */

/* Every address, size and offset here is a multiple of this. */
#define KFDRT_GRANULE 4096

/* In kfdrt_pointer_info.flags: a mapping made by kfdrt_map(), and memory that
 * kfdrt_import() or kfdrt_ipc_open() gave. */
#define KFDRT_POINTER_VIRTUAL 0x10000
#define KFDRT_POINTER_IMPORTED 0x20000

/**
 * Reserve addresses that nothing can touch yet. @alignment is 0 or a power of
 * two. They start at @hint if that is free and aligned, and otherwise anywhere.
 * A GPU must be open, and the last close takes them back.
 */
int kfdrt_reserve(size_t size, size_t alignment, void *hint, void **pointer);

/** Give back a whole reservation. -EBUSY: something is still mapped in it. */
int kfdrt_unreserve(void *pointer, size_t size);

/* Memory without an address. The number is never 0 and never given out twice,
 * and one that has been released gets -EINVAL. */
typedef uint64_t kfdrt_backing;

#define KFDRT_BACKING_HOST 0x1000 /* pinned host memory, not device memory */

/**
 * Allocate a backing on or near @device, with one reference for the caller.
 * @flags may also hold KFDRT_ALLOC_UNCACHED and KFDRT_ALLOC_COHERENT. @tag is
 * a number of the caller's, which kfdrt_backing_info() gives back.
 */
int kfdrt_backing_create(kfdrt_device *device, size_t size, uint32_t flags,
			 uint64_t tag, kfdrt_backing *backing);

/** As kfdrt_backing_create(), from an AMD GPU's dma-buf. @fd stays open. */
int kfdrt_backing_import(kfdrt_device *device, int fd, uint64_t tag,
			 kfdrt_backing *backing);

/** Get a dma-buf of a backing. Close it after use. */
int kfdrt_backing_export(kfdrt_backing backing, int *fd);

/** Take one more reference to the backing that is mapped at @pointer. */
int kfdrt_backing_retain(const void *pointer, kfdrt_backing *backing);

/** Drop a reference. The memory goes with the last reference and mapping. */
int kfdrt_backing_release(kfdrt_backing backing);

struct kfdrt_backing_info {
	size_t size;
	uint64_t tag;
	uint32_t flags; /* as created; an import has only KFDRT_BACKING_HOST */
	int32_t device; /* that it was created on or imported for */
};

/** Describe a backing. It makes no system call. */
int kfdrt_backing_info(kfdrt_backing backing, struct kfdrt_backing_info *info,
		       size_t info_size);

/**
 * Map @size bytes from @offset of a backing at vacant addresses of one
 * reservation. A backing can be mapped any number of times. Nothing can touch
 * the mapping until kfdrt_set_access() allows it.
 */
int kfdrt_map(void *pointer, size_t size, kfdrt_backing backing, size_t offset);

/**
 * Remove whole mappings that follow one another. It waits as kfdrt_free() does,
 * and if that wait fails they all stay.
 */
int kfdrt_unmap(void *pointer, size_t size);

enum kfdrt_access {
	KFDRT_ACCESS_NONE = 0,
	KFDRT_ACCESS_READ = 1,
	KFDRT_ACCESS_READ_WRITE = 3,
};

/**
 * Say what the host or an open GPU may do to whole mappings that follow one
 * another. Changing a GPU's earlier access first waits as kfdrt_free() does. If
 * the kernel refuses one mapping, those before it keep their new access.
 * -ENOTSUP: only a backing's own GPU can touch a mapping of a part of it.
 */
int kfdrt_set_access(void *pointer, size_t size, int location,
		     enum kfdrt_access access);

/** Read that back, for the mapping that holds @pointer. */
int kfdrt_get_access(const void *pointer, int location,
		     enum kfdrt_access *access);

/**
 * Get a dma-buf that holds a range of one device allocation or mapping, and
 * where the range starts in it. Close it after use. It may hold other
 * allocations of the process too.
 */
int kfdrt_export_range(const void *pointer, size_t size, int *fd,
		       size_t *offset);

/* ---- Sharing: memory and events of another process of the same user ---- */

/* Plain bytes, to be sent by any means. */
struct kfdrt_ipc_handle {
	unsigned char bytes[64];
};

/**
 * Make a handle for @pointer, anywhere in a device allocation. It can be opened
 * until the allocation is freed or this process ends. The process's first
 * handle starts a thread, which hands the memory to those who open it.
 */
int kfdrt_ipc_export(const void *pointer, struct kfdrt_ipc_handle *handle);

/* Accept a handle that this process has made. Otherwise that gets -EEXIST. */
#define KFDRT_IPC_OWN 0x1

/**
 * Map the allocation behind @handle for @device. *@pointer is the byte that was
 * exported. Opening an allocation again gives the same addresses, and each open
 * needs a kfdrt_free() of its pointer. -EINVAL: the handle is damaged. -ESRCH:
 * the memory or its process is gone, or that does not answer. -EACCES: it is
 * another user's.
 */
int kfdrt_ipc_open(kfdrt_device *device, const struct kfdrt_ipc_handle *handle,
		   uint32_t flags, void **pointer);

/**
 * Create an event that other processes can open, in memory near @device. It is
 * not timed, and is otherwise used and destroyed like any event.
 */
int kfdrt_ipc_event_create(kfdrt_device *device, kfdrt_event **event);

/** As kfdrt_ipc_export(), for an event from the call above or below. */
int kfdrt_ipc_event_export(kfdrt_event *event, struct kfdrt_ipc_handle *handle);

/**
 * Get an event that stands wherever any process last recorded the one behind
 * @handle. The caller destroys it. It fails as kfdrt_ipc_open() does.
 */
int kfdrt_ipc_event_open(kfdrt_device *device,
			 const struct kfdrt_ipc_handle *handle,
			 kfdrt_event **event);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
