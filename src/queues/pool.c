#include "queues/pool.h"

#include "base/clock.h"
#include "base/options.h"
#include "kfd/events.h"

/* How long KFD's refusal of a queue is taken to hold. */
#define REFUSAL_NS SECOND

/* How well a queue suits a timeline, from worst to best. */
enum fit {
	FIT_GATED, /* by another: unusable */
	FIT_DOOMED, /* behind work that a faulted GPU will never finish */
	FIT_SLOW, /* behind a kernel or a wait of another's */
	FIT_BUSY,
	FIT_IDLE,
	FIT_UNUSED,
	FIT_OWN, /* its last work is this timeline's */
};

static void init_pool(struct kfdrt_pool *pool, struct kfdrt_gpu *gpu,
		      int engine, bool exclusive)
{
	*pool = (struct kfdrt_pool){ .lock = PTHREAD_MUTEX_INITIALIZER,
				     .gpu = gpu,
				     .engine = engine,
				     .exclusive = exclusive };
}

void kfdrt_pools_init(struct kfdrt_pools *pools, struct kfdrt_gpu *gpu,
		      bool exclusive)
{
	for (int engine = KFDRT_AQL_ENGINE; engine < KFDRT_SDMA_ENGINES;
	     engine++)
		init_pool(kfdrt_pool_of(pools, engine), gpu, engine, exclusive);
}

void kfdrt_pools_close(struct kfdrt_pools *pools)
{
	for (int engine = KFDRT_AQL_ENGINE; engine < KFDRT_SDMA_ENGINES;
	     engine++) {
		struct kfdrt_pool *pool = kfdrt_pool_of(pools, engine);

		while (pool->count)
			kfdrt_queue_destroy(pool->queues[--pool->count]);
	}
}

static uint32_t limit(const struct kfdrt_pool *pool)
{
	if (pool->exclusive)
		return 1;
	return kfdrt_option(pool->engine == KFDRT_AQL_ENGINE
				    ? OPTION_AQL_QUEUES
				    : OPTION_SDMA_QUEUES);
}

static int grow(struct kfdrt_pool *pool)
{
	struct kfdrt_queue *queue;
	int error = kfdrt_queue_create(pool->gpu, pool->engine, &queue);

	pool->refused_until = error ? kfdrt_now() + REFUSAL_NS : 0;
	if (error)
		return error;
	queue->pool = pool;
	pool->queues[pool->count] = queue;
	pool->count++;
	return 0;
}

bool kfdrt_pool_is_refused(const struct kfdrt_pool *pool)
{
	return pool->refused_until && kfdrt_now() < pool->refused_until;
}

static bool try_grow(struct kfdrt_pool *pool, uint32_t most)
{
	return pool->count < most && !kfdrt_pool_is_refused(pool) &&
	       !grow(pool);
}

int kfdrt_pool_start(struct kfdrt_pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	int error = pool->count ? 0 : grow(pool);

	pthread_mutex_unlock(&pool->lock);
	return error;
}

static enum fit fit_locked(const struct kfdrt_queue *queue,
			   const struct kfdrt_timeline *user)
{
	if (queue->last.timeline == user)
		return FIT_OWN;
	if (!queue->last.timeline)
		return FIT_UNUSED;
	if (!kfdrt_point_reached(queue->gate))
		return FIT_GATED;
	if (kfdrt_point_reached(queue->last))
		return FIT_IDLE;
	if (queue->last.timeline->gpus & kfdrt_faulted_gpus())
		return FIT_DOOMED;
	return kfdrt_point_reached(queue->slow) ? FIT_BUSY : FIT_SLOW;
}

static enum fit fit(struct kfdrt_queue *queue,
		    const struct kfdrt_timeline *user)
{
	pthread_mutex_lock(&queue->lock);
	enum fit found = fit_locked(queue, user);

	pthread_mutex_unlock(&queue->lock);
	return found;
}

/* The best queue, or a new one if none is as good as @enough. */
static struct kfdrt_queue *choose(struct kfdrt_pool *pool,
				  const struct kfdrt_timeline *user,
				  enum fit enough)
{
	struct kfdrt_queue *best = pool->queues[0];
	enum fit best_fit = FIT_GATED;
	uint32_t first = pool->turn++;

	for (uint32_t i = 0; i < pool->count && best_fit != FIT_OWN; i++) {
		struct kfdrt_queue *queue =
			pool->queues[(first + i) % pool->count];
		enum fit found = fit(queue, user);

		if (found > best_fit) {
			best = queue;
			best_fit = found;
		}
	}
	/* Doomed queues are lost until the last close, so they get successors.
	 */
	if (best_fit < enough &&
	    try_grow(pool,
		     best_fit == FIT_DOOMED ? KFDRT_POOL_QUEUES : limit(pool)))
		return pool->queues[pool->count - 1];
	return best;
}

struct kfdrt_queue *kfdrt_pool_borrow(struct kfdrt_pool *pool,
				      struct kfdrt_timeline *user)
{
	/* Gates are set under the pool's lock, so the choice stays usable. */
	pthread_mutex_lock(&pool->lock);
	struct kfdrt_queue *queue = choose(pool, user, FIT_IDLE);

	pthread_mutex_lock(&queue->lock);
	pthread_mutex_unlock(&pool->lock);
	return queue;
}

static bool leaves_open_queue(struct kfdrt_pool *pool,
			      const struct kfdrt_queue *taken)
{
	for (uint32_t i = 0; i < pool->count; i++)
		if (pool->queues[i] != taken &&
		    kfdrt_point_reached(pool->queues[i]->gate))
			return true;
	return pool->exclusive || try_grow(pool, limit(pool));
}

struct kfdrt_queue *kfdrt_pool_borrow_gated(struct kfdrt_pool *pool,
					    struct kfdrt_queue *previous,
					    struct kfdrt_point gate)
{
	struct kfdrt_queue *queue = previous;

	pthread_mutex_lock(&pool->lock);
	if (!queue || queue->pool != pool ||
	    fit(queue, gate.timeline) != FIT_OWN)
		queue = choose(pool, gate.timeline, FIT_IDLE);
	if (leaves_open_queue(pool, queue)) {
		pthread_mutex_lock(&queue->lock);
		if (!kfdrt_point_reached(queue->last))
			gate.timeline->gpus |= queue->last.timeline->gpus;
		queue->gate = queue->last = gate;
	} else {
		queue = NULL;
	}
	pthread_mutex_unlock(&pool->lock);
	return queue;
}

int kfdrt_pool_warm(struct kfdrt_pool *pool, struct kfdrt_timeline *user)
{
	int error = kfdrt_pool_ensure(pool);

	if (error)
		return error;
	pthread_mutex_lock(&pool->lock);
	struct kfdrt_queue *queue = choose(pool, user, FIT_UNUSED);

	pthread_mutex_lock(&queue->lock);
	if (!queue->last.timeline)
		queue->last.timeline = user;
	pthread_mutex_unlock(&pool->lock);
	/* An AQL ring is written all over when it is made. */
	if (!kfdrt_queue_is_aql(queue) && queue->tail < queue->size)
		kfdrt_fault_in(queue->ring + queue->tail,
			       queue->size - queue->tail);
	pthread_mutex_unlock(&queue->lock);
	return 0;
}
