/* KFD's buffer objects (BOs), of which the library's buffers and users'
 * allocations are made. buffer.h has the simpler interface. Thread-safe. */
#ifndef KFDRT_KFD_BO_H
#define KFDRT_KFD_BO_H

#include "kfd/buffer.h"
#include "kfd/space.h"

#include <pthread.h>
#include <sys/queue.h>

/* These flags can be combined with the BUFFER_ flags. */
#define BO_COHERENT 0x0100 /* It supports atomics at system scope. */
#define BO_READ_ONLY 0x0200
#define BO_GUARD 0x0400 /* An unmapped page follows it. */
#define BO_INHERITED 0x0800 /* A forked child shares it. */
#define BO_INTERNAL 0x1000 /* It is the library's own, and not a user's. */
#define BO_UNMAPPED 0x2000 /* Neither a GPU nor the CPU maps it yet. */
/* It lies in one physical range, once a driver pins it. */
#define BO_CONTIGUOUS 0x4000
/* It holds the process's doorbells on that GPU, so that waves can ring them.
 * The CPU does not map it. */
#define BO_DOORBELLS 0x8000

struct kfdrt_bo {
	struct kfdrt_buffer buffer;
	struct kfdrt_gpu *gpu;
	uint64_t handle;
	uint32_t flags;
	const char *purpose;
	struct kfdrt_space *space; /* NULL if the addresses are not its own */
	/*
	 * Its mmap offset in the render node, which identifies it. The first
	 * export is checked against this, and then clears it. It is 0 for an
	 * import.
	 */
	_Atomic uint64_t unchecked_offset;

	pthread_mutex_t lock; /* held while it is mapped or unmapped */
	_Atomic uint64_t mapped; /* Bit i is set if GPU i can touch it. */
	/* The GPUs to unmap it from: @mapped, and any that a failed MAP
	 * reached. */
	uint64_t attached;
	bool abandoned; /* KFD refused to free it. */
	LIST_ENTRY(kfdrt_bo) link;
};

/* Allocate memory, and map it on @gpu and wherever the flags say. */
int kfdrt_bo_create(struct kfdrt_gpu *gpu, uint64_t size, uint64_t alignment,
		    uint32_t flags, const char *purpose,
		    struct kfdrt_bo **object);

/*
 * Map whole pages of the process in place on every GPU, as a userptr.
 *
 * Return: -EADDRINUSE if they overlap an SVM range, and -EACCES if they are not
 * all ordinary, writable memory.
 */
int kfdrt_bo_wrap(uint64_t start, uint64_t size, uint32_t flags,
		  struct kfdrt_bo **object);

/* Call this before exporting or importing, without the GPUs' lock. It keeps
 * Linux from mixing up the exports of this process's objects. */
void kfdrt_bos_start_sharing(void);

/* Map the object on those of @gpus that do not have it yet. */
int kfdrt_bo_map(struct kfdrt_bo *object, uint64_t gpus);

/* Unmap the object from those of @gpus that have it. */
int kfdrt_bo_unmap(struct kfdrt_bo *object, uint64_t gpus);

/* Wait for changes of @gpu's page tables that were not made through KFD, and
 * drop the translations that they have made stale. */
int kfdrt_flush_tlb(struct kfdrt_gpu *gpu);

/* Unmap and free an object. If KFD refuses, it is kept for kfdrt_bos_close().
 * The thread's cause is left alone, and NULL is ignored. */
void kfdrt_bo_destroy(struct kfdrt_bo *object);

/* Map the BUFFER_EVERY_GPU objects on @gpu. Hold the GPUs' lock exclusively. */
int kfdrt_bos_attach(const struct kfdrt_gpu *gpu);

/* Visit every object. @visit must not create or destroy one. */
void kfdrt_each_bo(void (*visit)(void *context, const struct kfdrt_bo *object),
		   void *context);

/* Try once more to free the abandoned objects. */
void kfdrt_bos_close(void);

/* The rest is for dmabuf.c. */

/*
 * Start an object that owns @space or, if that is NULL, lies at @start. This
 * takes a share of the GPUs' lock, which kfdrt_bo_finish() drops.
 *
 * Return: NULL if host memory is short; @space has then been released.
 */
struct kfdrt_bo *kfdrt_bo_begin(struct kfdrt_gpu *gpu,
				struct kfdrt_space *space, uint64_t start,
				uint64_t size, uint32_t flags,
				const char *purpose);

/* Map the object and store it in *@result. After an @error, destroy it
 * instead. */
int kfdrt_bo_finish(struct kfdrt_bo *object, int error,
		    struct kfdrt_bo **result);

/* Make the export ioctl alone. Return: 0 or the kernel's error, with no
 * cause. */
int kfdrt_bo_export_unchecked(const struct kfdrt_bo *object, int *fd);

#endif
