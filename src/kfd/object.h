/* KFD's buffer objects in full: what buffers and allocations are made of.
 * Thread-safe. */
#ifndef KFDRT_KFD_OBJECT_H
#define KFDRT_KFD_OBJECT_H

#include "kfd/buffer.h"
#include "kfd/space.h"

#include <pthread.h>
#include <sys/queue.h>

/* These go with the BUFFER_ flags. */
#define OBJECT_COHERENT 0x0100 /* for atomics at system scope */
#define OBJECT_READ_ONLY 0x0200
#define OBJECT_GUARD 0x0400 /* an unmapped page follows */
#define OBJECT_INHERITED 0x0800 /* a forked child shares it */
#define OBJECT_INTERNAL 0x1000 /* the library's own buffer */

struct kfdrt_object {
	struct kfdrt_buffer buffer;
	struct kfdrt_gpu *gpu;
	uint64_t handle;
	uint32_t flags;
	const char *purpose;
	struct kfdrt_space *space; /* NULL for a userptr */

	pthread_mutex_t lock; /* over mapping */
	_Atomic uint64_t mapped; /* bit i: GPU i can touch it */
	uint64_t attached; /* those and any that a failed MAP got to */
	bool abandoned; /* KFD would not take it back */
	LIST_ENTRY(kfdrt_object) link;
};

/* Allocate memory, and map it on @gpu and wherever the flags say. */
int kfdrt_object_create(struct kfdrt_gpu *gpu, uint64_t size,
			uint64_t alignment, uint32_t flags, const char *purpose,
			struct kfdrt_object **object);

/*
 * Map whole pages of the process, in place, on every GPU. -EADDRINUSE: they
 * meet an SVM range. -EACCES: they are not all ordinary, writable memory.
 */
int kfdrt_object_wrap(uint64_t start, uint64_t size, uint32_t flags,
		      struct kfdrt_object **object);

int kfdrt_object_import(struct kfdrt_gpu *gpu, int fd,
			struct kfdrt_object **object);
int kfdrt_object_export(const struct kfdrt_object *object, int *fd);

/* Map it on those of @gpus that lack it. */
int kfdrt_object_map(struct kfdrt_object *object, uint64_t gpus);

/* It leaves the thread's last error alone. NULL is ignored. */
void kfdrt_object_destroy(struct kfdrt_object *object);

/* Map the BUFFER_EVERY_GPU objects on @gpu. Hold the GPUs' lock alone. */
int kfdrt_objects_attach(const struct kfdrt_gpu *gpu);

/* @visit must not create or destroy an object. */
void kfdrt_each_object(void (*visit)(void *context,
				     const struct kfdrt_object *object),
		       void *context);

/* Try once more to free the abandoned objects. */
void kfdrt_objects_close(void);
void kfdrt_objects_after_fork(void);

#endif
