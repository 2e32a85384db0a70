/*
 * A pool holds the hardware queues of one engine, and streams borrow them. Here
 * a stream is known by its timeline. An AQL queue costs over 130 MiB and all
 * processes share a few SDMA queues. So a pool starts empty, grows only for a
 * new stream or when all its queues are busy, and makes do with what KFD
 * grants.
 *
 * A queue runs in order, and some work may block it for any length of time: a
 * user's kernel, a wait for a user's value, and a wait for either of those.
 * Until such work is done, its queue takes no other stream's work, so nothing
 * is ever stuck behind work that it does not depend on. The host can do a wait
 * instead, so a wait gets a queue only if the pool can spare one.
 */
#ifndef KFDRT_QUEUES_POOL_H
#define KFDRT_QUEUES_POOL_H

#include "queues/queue.h"

#define KFDRT_POOL_QUEUES 16
#define KFDRT_POOL_MASKS 128
#define KFDRT_SDMA_ENGINES 16

struct kfdrt_pool {
	pthread_mutex_t lock, growth_lock;
	struct kfdrt_gpu *gpu;
	int engine;
	const struct kfdrt_queue_class *queue_class; /* NULL for SDMA */
	bool exclusive; /* It has one queue, for one stream. */
	/* Streams are waiting in line for a queue, so the others must let their
	 * queues drain. */
	_Atomic bool contended;
	/* This many more dispatches must complete their own ticks, and leave
	 * none open. */
	_Atomic uint32_t closing;
	/* KFD has refused a queue, and is not asked again before this time. */
	_Atomic uint64_t refused_until;
	_Atomic uint32_t count;
	/* How many streams should each have a queue. A destroyed stream counts
	 * until its work is done. */
	_Atomic uint32_t streams;
	/* Where the next search starts, so that equal queues take turns. */
	uint32_t turn;
	struct kfdrt_queue *queues[KFDRT_POOL_QUEUES];
};

/*
 * The pools that a stream borrows from: that of the AQL queues, and then one
 * for each SDMA engine. A GPU has a common set. Each other class of queue,
 * which is a priority and a CU mask, has an AQL pool of its own and shares the
 * common SDMA pools. The rules above hold within each pool. An exclusive stream
 * shares nothing.
 */
struct kfdrt_pools {
	struct kfdrt_pool *engines[1 + KFDRT_SDMA_ENGINES];
	struct kfdrt_pool own[1 + KFDRT_SDMA_ENGINES];
	/*
	 * Only the common set uses this. It has one queue for all cooperative
	 * kernels, so that two of them can never each hold a part of the GPU.
	 * No wait is put on it.
	 */
	struct kfdrt_pool cooperative;
	/* This holds the one queue of the set's resident kernel. No stream
	 * borrows it. */
	struct kfdrt_pool resident;
	struct kfdrt_queue_class queue_class;
	struct kfdrt_pools *common;
	/* The common set heads a list of the other classes' sets. The lock of
	 * the common AQL pool guards these two. */
	struct kfdrt_pools *next;
	size_t users;
};

void kfdrt_pools_init(struct kfdrt_pools *pools, struct kfdrt_gpu *gpu,
		      bool exclusive);

/* Destroy the queues of all classes. What they still hold is abandoned. */
void kfdrt_pools_close(struct kfdrt_pools *common);

/* Get a reference to the pools of a class, or to new exclusive ones. */
int kfdrt_pools_take(struct kfdrt_pools *common,
		     const struct kfdrt_queue_class *queue_class,
		     bool exclusive, struct kfdrt_pools **taken);
void kfdrt_pools_hold(struct kfdrt_pools *pools);

/* Drop a reference, with no lock held. Exclusive queues, and those with a CU
 * mask, go with the last one. NULL is ignored. */
void kfdrt_pools_put(struct kfdrt_pools *pools);

static inline struct kfdrt_pool *kfdrt_pool_of(struct kfdrt_pools *pools,
					       int engine)
{
	return pools->engines[engine - KFDRT_AQL_ENGINE];
}

/* Whether KFD has just turned down a request for a queue. */
bool kfdrt_pool_is_refused(const struct kfdrt_pool *pool);

/* Add a queue, unless another thread has changed the number of queues from
 * @count. Hold no lock. */
int kfdrt_pool_grow(struct kfdrt_pool *pool, uint32_t count);

/*
 * Give the pool a queue for each of its streams and @more, as far as its limit
 * and KFD allow. Creating a queue stops all that are running, so it is done
 * before work needs one. Hold no lock.
 */
void kfdrt_pool_provide(struct kfdrt_pool *pool, uint32_t more);

/* Give the pool its first queue. */
static inline int kfdrt_pool_ensure(struct kfdrt_pool *pool)
{
	return likely(pool->count) ? 0 : kfdrt_pool_grow(pool, 0);
}

/* A command's tenancy: how long it may occupy the queue that it is put on. */
enum kfdrt_tenancy {
	TENANCY_BOUNDED, /* It finishes by itself. */
	/* A user's kernel, which may run for any time. */
	TENANCY_KERNEL,
	/* A wait for a user's kernel, or for work behind a gate. */
	TENANCY_WAIT,
	TENANCY_GATE, /* A gate: a wait for a user's value. */
};

/* Whether @user may add work of @tenancy to a locked queue without asking the
 * pool. */
static inline bool kfdrt_queue_is_kept(const struct kfdrt_queue *queue,
				       const struct kfdrt_timeline *user,
				       enum kfdrt_tenancy tenancy)
{
	return queue->last.timeline == user && !queue->claimant &&
	       (tenancy < TENANCY_WAIT || !kfdrt_point_reached(queue->waiting));
}

/*
 * Lock and return the queue that suits @user best, or return NULL if none may
 * take its work now. If *@grow is then set, try again after kfdrt_pool_grow().
 */
struct kfdrt_queue *kfdrt_pool_borrow(struct kfdrt_pool *pool,
				      const struct kfdrt_timeline *user,
				      enum kfdrt_tenancy tenancy, bool *grow);

/* Give @user a queue that no other has used, if the pool has room for that, and
 * fault its ring in. */
int kfdrt_pool_warm(struct kfdrt_pool *pool, struct kfdrt_timeline *user);

#endif
