/*
 * A user-mode queue, AQL or SDMA: its ring, pointers and doorbell.
 *
 * Positions count bytes and never wrap. Packets are written at a private tail,
 * under the queue's lock, and the GPU learns of them at kfdrt_queue_ring().
 * The read pointer frees ring space only: what a packet refers to is free when
 * its timeline says so.
 */
#ifndef KFDRT_QUEUES_QUEUE_H
#define KFDRT_QUEUES_QUEUE_H

#include "base/barrier.h"
#include "base/lock.h"
#include "base/log.h"
#include "kfd/hwqueue.h"
#include "queues/timeline.h"

#include <inttypes.h>

#define KFDRT_AQL_PACKETS 4096
#define KFDRT_SDMA_RING_BYTES (8 * MIB)
#define KFDRT_QUEUE_HISTORY 64

/* KFD wants the two pointers in a mapping of exactly one page. */
struct kfdrt_aql_page {
	struct amd_queue descriptor;
	struct kfdrt_signal inactive;
	/* A completion on this signal raises an interrupt. Timelines' signals
	 * raise none. */
	struct kfdrt_signal waker;
};

struct kfdrt_sdma_page {
	uint64_t write;
	_Alignas(CPU_CACHE_LINE) uint64_t read;
};

struct kfdrt_queue_counts {
	uint64_t queues, doorbells, dispatches, sdma_packets, waits;
	uint64_t direct; /* commands that took the fast path */
};

struct kfdrt_queue {
	_Alignas(CPU_CACHE_LINE) struct kfdrt_inline_lock lock;
	uint64_t tail;
	uint64_t rung; /* the tail at the last doorbell */
	uint64_t read; /* the read pointer at the last look */
	char *ring;
	uint64_t size;
	struct kfdrt_hwqueue hw;
	struct kfdrt_queue_counts counts;

	/*
	 * The pool chooses a queue by three points. @last ends the queue's last
	 * work, @blocking its last work that may take any time (see pool.h),
	 * and @waiting the last such work that is a wait.
	 */
	struct kfdrt_pool *pool;
	struct kfdrt_point last, blocking, waiting;
	/* The stream that is waiting for room or scratch here. No other may add
	 * work meanwhile. */
	const struct kfdrt_timeline *_Atomic claimant;
	const char *last_what;

	/* AQL */
	/* No packet completes the tick of @last yet, and more dispatches may
	 * share it. The ring has room for the barrier that will. */
	bool open;
	bool unreleased; /* Its last dispatch released at agent scope only. */
	/* The device's code_version when this queue last invalidated the
	 * instruction cache. */
	uint64_t code_version;
	struct kfdrt_buffer *scratch;
	uint32_t scratch_lane_bytes;

	/* SDMA: where the newest submissions start, for dumps. */
	uint32_t submissions;
	uint64_t starts[KFDRT_QUEUE_HISTORY];

	uint32_t number;
	struct kfdrt_buffer *page;
	struct kfdrt_queue *next;
};

int kfdrt_queue_create(struct kfdrt_gpu *gpu, int engine,
		       const struct kfdrt_queue_class *queue_class,
		       struct kfdrt_queue **created);
void kfdrt_queue_destroy(struct kfdrt_queue *queue);

/* Visit every queue, with its lock held. */
void kfdrt_each_queue(void (*visit)(void *context, struct kfdrt_queue *queue),
		      void *context);

/* The totals of all queues, including destroyed ones. */
struct kfdrt_queue_counts kfdrt_queue_totals(void);

static inline bool kfdrt_queue_is_aql(const struct kfdrt_queue *queue)
{
	return queue->hw.engine == KFDRT_AQL_ENGINE;
}

static inline void *kfdrt_queue_at(const struct kfdrt_queue *queue,
				   uint64_t position)
{
	return queue->ring + (position & (queue->size - 1));
}

/* How far the GPU has read. */
static inline uint64_t kfdrt_queue_read(const struct kfdrt_queue *queue)
{
	uint64_t read = kfdrt_mmio_read(queue->hw.read_pointer);

	return kfdrt_queue_is_aql(queue) ? read * sizeof(union aql_packet)
					 : read;
}

/* Whether @bytes more fit. A ring is never filled completely, because SDMA
 * would take it to be empty. */
static inline bool kfdrt_queue_has_room(struct kfdrt_queue *queue,
					uint64_t bytes)
{
	if (likely(queue->tail + bytes - queue->read < queue->size))
		return true;
	queue->read = kfdrt_queue_read(queue);
	return queue->tail + bytes - queue->read < queue->size;
}

/* An inline kfdrt_queue_ring(), for a caller that has just written a packet and
 * knows the kind of queue. */
static ALWAYS_INLINE void kfdrt_queue_ring_as(struct kfdrt_queue *queue,
					      bool aql)
{
	/* AQL counts packets, and its doorbell takes the last one's index. */
	uint64_t write =
		aql ? queue->tail / sizeof(union aql_packet) : queue->tail;
	uint64_t bell = write - aql;

	queue->rung = queue->tail;
	queue->counts.doorbells++;
	if (kfdrt_logging())
		kfdrt_log("queue %u doorbell %" PRIu64, queue->number, bell);

	/*
	 * The packets must be visible before the write pointer, which the
	 * engine may poll. A large memcpy() may have written them with
	 * non-temporal stores.
	 */
	kfdrt_store_fence();
	kfdrt_mmio_write(queue->hw.write_pointer, write);
	/* KFD maps doorbells uncached, so x86 keeps this store in order. */
	kfdrt_mmio_write(queue->hw.doorbell, bell);
}

/* Ring the doorbell, if any packet has been written since it was last rung. */
void kfdrt_queue_ring(struct kfdrt_queue *queue);

#endif
