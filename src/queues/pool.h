/*
 * The queues of one engine, which timelines borrow. An AQL queue costs over
 * 130 MiB and SDMA queues are rationed across processes, so a pool starts
 * empty, grows only for a new stream or when all its queues are busy, and makes
 * do with what KFD grants.
 *
 * A queue runs in order, and some work may block it for any length of time: a
 * user's kernel, a wait for a user's value, and a wait for either of those.
 * Until such work is done its queue takes no other timeline's, so nothing is
 * ever stuck behind work that it does not depend on. The host can do the waits
 * instead, so they only get queues that can be spared.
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
	bool exclusive; /* one queue, for one stream */
	/* Timelines are standing in line, so others must let their queues
	 * drain.
	 */
	_Atomic bool contended;
	/* So many more dispatches are to leave no tick open. */
	_Atomic uint32_t closing;
	_Atomic uint64_t refused_until;
	_Atomic uint32_t count;
	/* The streams that are owed a queue, until their work is done. */
	_Atomic uint32_t streams;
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
	/* Of the common set: one queue for all cooperative kernels, so that no
	 * two of them can each hold a part of the GPU. It spares no wait. */
	struct kfdrt_pool cooperative;
	/* One queue, which nobody borrows, for the set's resident kernel. */
	struct kfdrt_pool resident;
	struct kfdrt_queue_class queue_class;
	struct kfdrt_pools *common;
	/* Under the lock of the common AQL pool. The common set heads a list of
	 * those of other classes. */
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

/* Add a queue, unless the pool has more than @count by now. Hold no lock. */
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

/* How long work may keep the queue that it is put on. */
enum kfdrt_tenancy {
	TENANCY_BOUNDED, /* it finishes by itself */
	TENANCY_KERNEL,
	TENANCY_WAIT, /* for a kernel, or for work behind a gate */
	TENANCY_GATE, /* a wait for a user's value */
};

/* Whether @user may put such work on a locked queue without asking the pool. */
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
