#include "queues/pool.h"

#include "base/clock.h"
#include "base/options.h"
#include "kfd/cause.h"
#include "kfd/events.h"
#include "queues/aql.h"

/* After KFD refuses a queue, the pool does not ask again for this long. */
#define REFUSAL_NS SECOND
#define CLOSING_DISPATCHES 256

/* How well a queue suits a timeline, from worst to best. */
enum fit {
	FIT_NONE, /* Another timeline blocks it, or has claimed it. */
	/* Its last work depends on a faulted GPU, and will never finish. */
	FIT_FAULTED,
	FIT_BUSY,
	FIT_IDLE,
	FIT_UNUSED,
	FIT_OWN, /* Its last work is this timeline's. */
};

/* The result of examining all of a pool's queues. The counts leave out the best
 * queue. */
struct survey {
	struct kfdrt_queue *best;
	enum fit fit;
	uint32_t unblocked, waiting;
	bool can_grow;
};

static bool is_cooperative(const struct kfdrt_pool *pool)
{
	return pool->queue_class && pool->queue_class->cooperative;
}

static uint32_t limit(const struct kfdrt_pool *pool)
{
	if (pool->exclusive || is_cooperative(pool))
		return 1;
	return kfdrt_option(pool->engine == KFDRT_AQL_ENGINE
				    ? OPTION_AQL_QUEUES
				    : OPTION_SDMA_QUEUES);
}

bool kfdrt_pool_is_refused(const struct kfdrt_pool *pool)
{
	return pool->refused_until && kfdrt_now() < pool->refused_until;
}

int kfdrt_pool_grow(struct kfdrt_pool *pool, uint32_t count)
{
	struct kfdrt_queue *queue;
	int error = 0;

	kfdrt_lock(&pool->growth_lock, LOCK_POOL_GROWTH);
	if (pool->count == count) {
		error = kfdrt_queue_create(pool->gpu, pool->engine,
					   pool->queue_class, &queue);
		pool->refused_until = error ? kfdrt_now() + REFUSAL_NS : 0;
		if (!error) {
			queue->pool = pool;
			pool->queues[count] = queue;
			pool->count++;
		}
	}
	kfdrt_unlock(&pool->growth_lock);
	return error;
}

void kfdrt_pool_provide(struct kfdrt_pool *pool, uint32_t more)
{
	uint32_t wanted = min_u64(pool->streams + more, limit(pool)), count;
	struct kfdrt_saved_cause saved;

	/* A refusal is no error until some work finds no queue at all. */
	kfdrt_save_cause(&saved);
	while ((count = pool->count) < wanted && !kfdrt_pool_is_refused(pool) &&
	       !kfdrt_pool_grow(pool, count))
		continue;
	kfdrt_restore_cause(&saved, 0);
}

static enum fit fit(const struct kfdrt_queue *queue,
		    const struct kfdrt_timeline *user)
{
	if (queue->claimant)
		return FIT_NONE;
	if (queue->last.timeline == user)
		return FIT_OWN;
	if (!queue->last.timeline)
		return FIT_UNUSED;
	if (kfdrt_point_reached(queue->last))
		return FIT_IDLE;
	if (queue->last.timeline->gpus & kfdrt_faulted_gpus())
		return FIT_FAULTED;
	return kfdrt_point_reached(queue->blocking) ? FIT_BUSY : FIT_NONE;
}

static struct survey survey_queues(struct kfdrt_pool *pool,
				   const struct kfdrt_timeline *user)
{
	uint32_t count = pool->count, first = pool->turn++, faulted = 0;
	bool best_is_unblocked = false, best_is_waiting = false;
	struct survey survey = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		struct kfdrt_queue *queue = pool->queues[(first + i) % count];

		kfdrt_lock(&queue->lock, LOCK_QUEUE);
		enum fit found = fit(queue, user);
		bool unblocked = kfdrt_point_reached(queue->blocking);
		bool waiting = !kfdrt_point_reached(queue->waiting);

		kfdrt_unlock(&queue->lock);
		survey.unblocked += unblocked;
		survey.waiting += waiting;
		faulted += found == FIT_FAULTED;
		/* If two queues are its own, a timeline keeps to the one that
		 * it blocks already. */
		if (found > survey.fit || (found == FIT_OWN && !unblocked)) {
			survey.best = queue;
			survey.fit = found;
			best_is_unblocked = unblocked;
			best_is_waiting = waiting;
		}
	}
	survey.unblocked -= best_is_unblocked;
	survey.waiting -= best_is_waiting;
	/* Faulted queues are lost until the last close, so the pool may replace
	 * them. KFD would grant no second cooperative queue. */
	if (is_cooperative(pool))
		faulted = 0;
	survey.can_grow =
		count < min_u64(limit(pool) + faulted, KFDRT_POOL_QUEUES) &&
		!kfdrt_pool_is_refused(pool);
	return survey;
}

/*
 * Whether a wait may have the best queue. Waits must leave one queue free for
 * the work that ends them, and on the AQL engine a second for a kernel that
 * spins. Only other work can end a gate, so for a gate the spare queue has to
 * exist already: KFD may refuse to create it later.
 */
static bool can_spare(const struct kfdrt_pool *pool,
		      const struct survey *survey, enum kfdrt_tenancy tenancy,
		      bool *grow)
{
	uint32_t reserved = pool->engine == KFDRT_AQL_ENGINE ? 2 : 1;

	if (pool->exclusive)
		return true;
	if (survey->waiting + reserved >= limit(pool))
		return false;
	if (survey->unblocked)
		return true;
	*grow = survey->can_grow && tenancy == TENANCY_GATE;
	return survey->can_grow && !*grow;
}

/*
 * Close the open ticks, since a queue with one would look busy for ever.
 *
 * If the GPU has read all of such a queue, it was probably idle, and the
 * borrower now has to wait just for the barrier. When many streams share the
 * queues that would happen at every turn, so for a while dispatches complete
 * their own ticks.
 */
static void close_ticks(struct kfdrt_pool *pool, bool can_grow)
{
	for (uint32_t i = 0; i < pool->count; i++) {
		struct kfdrt_queue *queue = pool->queues[i];

		kfdrt_lock(&queue->lock, LOCK_QUEUE);
		if (queue->open && !can_grow &&
		    kfdrt_queue_read(queue) == queue->tail)
			pool->closing = CLOSING_DISPATCHES;
		kfdrt_aql_close_tick(queue);
		kfdrt_unlock(&queue->lock);
	}
}

struct kfdrt_queue *kfdrt_pool_borrow(struct kfdrt_pool *pool,
				      const struct kfdrt_timeline *user,
				      enum kfdrt_tenancy tenancy, bool *grow)
{
	struct kfdrt_queue *queue = NULL;

	kfdrt_lock(&pool->lock, LOCK_QUEUE_POOL);
	while (!queue) {
		struct survey survey = survey_queues(pool, user);

		if (survey.fit < FIT_IDLE)
			close_ticks(pool, survey.can_grow);
		*grow = survey.fit < FIT_IDLE && survey.can_grow;
		if (*grow || !survey.best ||
		    (tenancy >= TENANCY_WAIT &&
		     !can_spare(pool, &survey, tenancy, grow)))
			break;
		queue = survey.best;
		kfdrt_lock(&queue->lock, LOCK_QUEUE);
		/* Its last user may have blocked it since the survey. */
		if (fit(queue, user) == FIT_NONE) {
			kfdrt_unlock(&queue->lock);
			queue = NULL;
		}
	}
	kfdrt_unlock(&pool->lock);
	return queue;
}

int kfdrt_pool_warm(struct kfdrt_pool *pool, struct kfdrt_timeline *user)
{
	uint32_t count = pool->count;
	struct kfdrt_queue *queue;
	uint64_t written;
	int error = 0;

	kfdrt_lock(&pool->lock, LOCK_QUEUE_POOL);
	struct survey survey = survey_queues(pool, user);

	kfdrt_unlock(&pool->lock);
	queue = survey.best;
	if (!count || (survey.fit < FIT_UNUSED && survey.can_grow)) {
		error = kfdrt_pool_grow(pool, count);
		queue = error ? queue : pool->queues[count];
	}
	if (!queue)
		return count ? 0 : error;

	kfdrt_lock(&queue->lock, LOCK_QUEUE);
	if (!queue->last.timeline)
		queue->last.timeline = user;
	written = min_u64(queue->tail, queue->size);
	kfdrt_unlock(&queue->lock);
	/* An AQL ring needs none of this, since creating it writes every
	 * slot. */
	if (!kfdrt_queue_is_aql(queue))
		kfdrt_fault_in(queue->ring + written, queue->size - written);
	return 0;
}
