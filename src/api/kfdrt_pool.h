/* Memory pools: allocating and freeing in stream order. */
#ifndef KFDRT_POOL_H
#define KFDRT_POOL_H

#include "kfdrt.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Managed memory ---- */

/**
 * Say where the last prefetch that was asked of a range sends it, whether or
 * not that has run yet. KFDRT_NOWHERE: there was none, or its pages differ. A
 * graph's prefetch counts only once it has run.
 */
int kfdrt_prefetch_target(const void *pointer, size_t size, int *location);

/* ---- Memory pools: allocate and free in stream order ---- */

typedef struct kfdrt_mempool kfdrt_mempool;

/**
 * Create an empty pool of @device's memory, which never holds more than
 * @max_bytes. 0 sets no limit. With KFDRT_ALLOC_SHAREABLE in @flags, its buffer
 * objects serve nothing else, so an importer reaches only this pool's memory.
 */
int kfdrt_mempool_create(kfdrt_device *device, size_t max_bytes, uint32_t flags,
			 kfdrt_mempool **pool);

/**
 * Does not wait. What was allocated from @pool stays valid until it is freed,
 * and then goes back to the system. NULL is ignored.
 */
void kfdrt_mempool_destroy(kfdrt_mempool *pool);

/**
 * Allocate device memory from @pool for the work that follows on @stream, which
 * may be of any device. Other work has to be ordered after this call first. It
 * never waits for the GPU, and makes a system call only if the pool has to
 * grow. -ENOMEM: it cannot grow; waiting for pending frees may make room.
 * -ENOTSUP: @stream is capturing.
 */
int kfdrt_alloc_async(kfdrt_stream *stream, kfdrt_mempool *pool, size_t size,
		      void **pointer);

/**
 * Free whatever kfdrt_free() takes, once @stream has done its earlier work, and
 * without waiting for that. Order all other uses of the memory before this
 * call. No later call may name it. A failure leaves the memory as it was.
 * For a pool's memory @stream may be NULL, which says that its uses are over.
 * -EINVAL: also for shared memory that is open more than once.
 * -ENOTSUP: @stream is capturing.
 */
int kfdrt_free_async(kfdrt_stream *stream, void *pointer);

enum kfdrt_mempool_attribute {
	/* A stream may have what another has freed, if: it has queued a wait
	 * for that; the other has got that far; or the pool cannot grow, and
	 * then the stream is made to wait. Each is 0 or 1, and 1 at first. */
	KFDRT_MEMPOOL_REUSE_AWAITED,
	KFDRT_MEMPOOL_REUSE_FINISHED,
	KFDRT_MEMPOOL_REUSE_BY_WAITING,
	/* A wait for a stream, event or device trims the pool to this many
	 * bytes. It is 0 at first. UINT64_MAX keeps the pool warm. */
	KFDRT_MEMPOOL_RELEASE_THRESHOLD,
	/* The bytes that it holds, and those that are allocated. They cannot be
	 * set, and their peaks only to 0. */
	KFDRT_MEMPOOL_RESERVED,
	KFDRT_MEMPOOL_RESERVED_PEAK,
	KFDRT_MEMPOOL_USED,
	KFDRT_MEMPOOL_USED_PEAK,
};

/** Read one of @pool's settings or statistics. */
int kfdrt_mempool_get(kfdrt_mempool *pool,
		      enum kfdrt_mempool_attribute attribute, uint64_t *value);

/** Change a setting, or reset a peak. -EINVAL: it cannot take @value. */
int kfdrt_mempool_set(kfdrt_mempool *pool,
		      enum kfdrt_mempool_attribute attribute, uint64_t value);

/**
 * Give unused memory back until @pool holds at most @keep_bytes. It does not
 * wait, so memory that pending work may touch stays.
 */
int kfdrt_mempool_trim(kfdrt_mempool *pool, size_t keep_bytes);

/**
 * Let @device's kernels touch all of @pool's memory, present and future.
 * -ENOTSUP: it has no link to the pool's GPU.
 */
int kfdrt_mempool_enable_peer(kfdrt_mempool *pool, kfdrt_device *device);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
