/* Which pools the streams of each class borrow from, and how long they last. */
#include "queues/pool.h"

#include "base/error.h"

#include <stdlib.h>

void kfdrt_pools_init(struct kfdrt_pools *pools, struct kfdrt_gpu *gpu,
		      bool exclusive)
{
	static const struct kfdrt_queue_class cooperative = { .cooperative =
								      true };

	*pools = (struct kfdrt_pools){
		.common = pools,
		.cooperative = { .gpu = gpu,
				 .engine = KFDRT_AQL_ENGINE,
				 .queue_class = &cooperative },
		.resident = { .gpu = gpu,
			      .engine = KFDRT_AQL_ENGINE,
			      .queue_class = &pools->queue_class },
	};
	for (size_t i = 0; i < ARRAY_SIZE(pools->own); i++) {
		pools->own[i] =
			(struct kfdrt_pool){ .gpu = gpu,
					     .engine =
						     KFDRT_AQL_ENGINE + (int)i,
					     .exclusive = exclusive };
		pools->engines[i] = &pools->own[i];
	}
	pools->own[0].queue_class = &pools->queue_class;
}

static void destroy_queues(struct kfdrt_pool *pool)
{
	while (pool->count)
		kfdrt_queue_destroy(pool->queues[--pool->count]);
}

static void close_own(struct kfdrt_pools *pools)
{
	for (size_t i = 0; i < ARRAY_SIZE(pools->own); i++)
		destroy_queues(&pools->own[i]);
	destroy_queues(&pools->resident);
}

void kfdrt_pools_close(struct kfdrt_pools *common)
{
	while (common->next) {
		struct kfdrt_pools *pools = common->next;

		common->next = pools->next;
		close_own(pools);
		free(pools);
	}
	destroy_queues(&common->cooperative);
	close_own(common);
}

static struct kfdrt_pools *create(struct kfdrt_pools *common,
				  const struct kfdrt_queue_class *queue_class,
				  bool exclusive)
{
	struct kfdrt_pools *pools = malloc(sizeof(*pools));

	if (!pools)
		return NULL;
	kfdrt_pools_init(pools, common->own[0].gpu, exclusive);
	pools->common = common;
	pools->queue_class = *queue_class;
	for (size_t i = 1; i < ARRAY_SIZE(pools->own) && !exclusive; i++)
		pools->engines[i] = common->engines[i];
	/* There are only two priorities, so their queues are kept for good. */
	pools->users = !exclusive && !queue_class->mask_words;
	return pools;
}

static bool is_of_class(const struct kfdrt_pools *pools,
			const struct kfdrt_queue_class *wanted)
{
	const struct kfdrt_queue_class *own = &pools->queue_class;

	return own->priority == wanted->priority &&
	       own->mask_words == wanted->mask_words &&
	       !memcmp(own->cu_mask, wanted->cu_mask,
		       own->mask_words * sizeof(*own->cu_mask));
}

static pthread_mutex_t *list_lock(struct kfdrt_pools *pools)
{
	return &pools->common->own[0].lock;
}

int kfdrt_pools_take(struct kfdrt_pools *common,
		     const struct kfdrt_queue_class *queue_class,
		     bool exclusive, struct kfdrt_pools **taken)
{
	struct kfdrt_pools **link = &common->next;
	uint32_t masks = 0;

	if (exclusive) {
		*taken = create(common, queue_class, true);
		if (!*taken)
			return kfdrt_fail_memory();
		(*taken)->users++;
		return 0;
	}
	*taken = common;
	if (is_of_class(common, queue_class))
		return 0;

	kfdrt_lock(list_lock(common), LOCK_QUEUE_POOL);
	for (; *link && !is_of_class(*link, queue_class); link = &(*link)->next)
		masks += (*link)->queue_class.mask_words != 0;
	bool full = queue_class->mask_words && masks >= KFDRT_POOL_MASKS;

	if (!*link && !full)
		*link = create(common, queue_class, false);
	*taken = *link;
	if (*taken)
		(*taken)->users++;
	kfdrt_unlock(list_lock(common));
	if (*taken)
		return 0;
	return full ? kfdrt_fail(
			      -ENOSPC,
			      "the streams of GPU %d have %d different CU masks already",
			      common->own[0].gpu->index, KFDRT_POOL_MASKS)
		    : kfdrt_fail_memory();
}

void kfdrt_pools_hold(struct kfdrt_pools *pools)
{
	if (pools == pools->common)
		return;
	kfdrt_lock(list_lock(pools), LOCK_QUEUE_POOL);
	pools->users++;
	kfdrt_unlock(list_lock(pools));
}

void kfdrt_pools_put(struct kfdrt_pools *pools)
{
	if (!pools || pools == pools->common)
		return;

	struct kfdrt_pools **link = &pools->common->next;

	kfdrt_lock(list_lock(pools), LOCK_QUEUE_POOL);
	bool last = !--pools->users;

	if (last && !pools->own[0].exclusive) {
		while (*link != pools)
			link = &(*link)->next;
		*link = pools->next;
	}
	kfdrt_unlock(list_lock(pools));
	if (last) {
		close_own(pools);
		free(pools);
	}
}
