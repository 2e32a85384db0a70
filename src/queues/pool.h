/*
 * The queues of one engine, which timelines borrow. An AQL queue costs over
 * 130 MiB and SDMA queues are rationed across processes, so a pool starts
 * empty, grows only when all its queues are busy, and makes do with what KFD
 * grants. A pool's lock is taken before a queue's.
 *
 * Work behind a gate, a wait for a user's value, may never run unless others
 * do. So a gated queue takes no other timeline's work, and a shared pool always
 * keeps one queue without a gate.
 */
#ifndef KFDRT_QUEUES_POOL_H
#define KFDRT_QUEUES_POOL_H

#include "queues/queue.h"

#define KFDRT_POOL_QUEUES 16
#define KFDRT_SDMA_ENGINES 16

struct kfdrt_pool {
	pthread_mutex_t lock;
	struct kfdrt_gpu *gpu;
	int engine;
	bool exclusive; /* one queue, for one timeline */
	_Atomic uint64_t refused_until;
	_Atomic uint32_t count;
	uint32_t turn;
	struct kfdrt_queue *queues[KFDRT_POOL_QUEUES];
};

/* A GPU's pools. */
struct kfdrt_pools {
	struct kfdrt_pool aql;
	struct kfdrt_pool sdma[KFDRT_SDMA_ENGINES];
};

void kfdrt_pools_init(struct kfdrt_pools *pools, struct kfdrt_gpu *gpu,
		      bool exclusive);

/* Destroy the queues. What they still hold is abandoned. */
void kfdrt_pools_close(struct kfdrt_pools *pools);

static inline struct kfdrt_pool *kfdrt_pool_of(struct kfdrt_pools *pools,
					       int engine)
{
	return engine == KFDRT_AQL_ENGINE ? &pools->aql : &pools->sdma[engine];
}

/* Whether KFD has just turned down a request for a queue. */
bool kfdrt_pool_is_refused(const struct kfdrt_pool *pool);

int kfdrt_pool_start(struct kfdrt_pool *pool);

/* After this, kfdrt_pool_borrow() cannot fail. */
static inline int kfdrt_pool_ensure(struct kfdrt_pool *pool)
{
	return likely(pool->count) ? 0 : kfdrt_pool_start(pool);
}

/* Lock and return the queue that suits @user best. */
struct kfdrt_queue *kfdrt_pool_borrow(struct kfdrt_pool *pool,
				      struct kfdrt_timeline *user);

/*
 * Likewise, with a gate set that lasts until @gate; NULL if none can be spared.
 * A timeline that is gated already keeps its @previous queue.
 */
struct kfdrt_queue *kfdrt_pool_borrow_gated(struct kfdrt_pool *pool,
					    struct kfdrt_queue *previous,
					    struct kfdrt_point gate);

/* Give @user a queue that no other has used, if the pool has room for that, and
 * fault its ring in. */
int kfdrt_pool_warm(struct kfdrt_pool *pool, struct kfdrt_timeline *user);

#endif
