/*
 * Who uses what, and until when.
 *
 * A resource is memory, or anything else that work must not outlive. A user is
 * a command buffer. Each user has a hash table of the resources that it has
 * named, and each resource has a list of its users, so a release visits only
 * those. A stream's user gives each use the tick at which it ends. A graph's
 * has no ticks, and is a resource in turn: of schedules, and they of streams.
 *
 * A use is open while a call is being recorded, and keeps its resource from
 * going. To open one safely:
 *
 *   1. Read whether the resource is still there (a region's version).
 *   2. kfdrt_use_open(), and then kfdrt_uses_fence().
 *   3. Read that again. If it is the same, a release will find the use.
 *
 * One thread at a time may work on a user. The rest is thread-safe.
 */
#ifndef KFDRT_API_MEMORY_USES_H
#define KFDRT_API_MEMORY_USES_H

#include "base/error.h"
#include "base/lock.h"
#include "queues/timeline.h"

#include <sys/queue.h>

#define USE_OPEN ((uint64_t)1 << 63)

struct kfdrt_resource {
	LIST_HEAD(, kfdrt_use_link) users;
	/* Keys are consecutive, so that the uses of thousands of allocations
	 * fill few cache lines and seldom collide. Two may be the same. */
	uint32_t key;
};

struct kfdrt_use {
	const struct kfdrt_resource *_Atomic resource;
	_Atomic uint64_t tick; /* with USE_OPEN added while it is open */
};

struct kfdrt_user {
	struct kfdrt_resource resource;
	/*
	 * Only a stream's user has these: the timeline of its ticks, and the
	 * lock under which a use's tick may be raised without opening the use.
	 */
	struct kfdrt_timeline *timeline;
	struct kfdrt_inline_lock *lock;
	/* In a graph's user, this counts the resources that have been revoked.
	 * While it is not 0, the graph is stale. */
	_Atomic uint32_t stale;
	_Atomic uint32_t fence;

	struct kfdrt_use *uses;
	struct kfdrt_use_link *links;
	uint32_t *open; /* the indices of the open uses */
	uint32_t open_count, filled, mask;
};

/*
 * Two resources that stand for no single allocation. kfdrt_untracked is used by
 * work that can touch any memory, such as a kernel. kfdrt_pageable_writes is
 * used by copies that write pageable memory after their call has returned.
 */
extern struct kfdrt_resource kfdrt_untracked, kfdrt_pageable_writes;

/* Give a new resource its key. It keeps that when its struct is reused. */
void kfdrt_resource_init(struct kfdrt_resource *resource);

void kfdrt_user_init(struct kfdrt_user *user, struct kfdrt_timeline *timeline,
		     struct kfdrt_inline_lock *lock);

/* Drop every use. The user stays valid. */
void kfdrt_user_clear(struct kfdrt_user *user);

/* Make room for @count more uses, so that opening them allocates nothing. */
int kfdrt_user_reserve(struct kfdrt_user *user, size_t count);

static ALWAYS_INLINE struct kfdrt_use *
kfdrt_use_home(const struct kfdrt_user *user,
	       const struct kfdrt_resource *resource)
{
	return &user->uses[resource->key & user->mask];
}

/* The slot to probe after @use. A step of 1 would crawl through a run of
 * consecutive keys. */
static ALWAYS_INLINE struct kfdrt_use *
kfdrt_use_next(const struct kfdrt_user *user, const struct kfdrt_use *use,
	       const struct kfdrt_resource *resource)
{
	size_t step = kfdrt_hash((uintptr_t)resource) >> 32 | 1;

	return &user->uses[(use - user->uses + step) & user->mask];
}

/* Return: NULL if @user has no use of @resource. */
static ALWAYS_INLINE struct kfdrt_use *
kfdrt_use_find(const struct kfdrt_user *user,
	       const struct kfdrt_resource *resource)
{
	for (struct kfdrt_use *use = kfdrt_use_home(user, resource);;
	     use = kfdrt_use_next(user, use, resource)) {
		const struct kfdrt_resource *found = use->resource;

		if (likely(found == resource))
			return use;
		if (!found)
			return NULL;
	}
}

struct kfdrt_use *kfdrt_use_add(struct kfdrt_user *user,
				const struct kfdrt_resource *resource);

static ALWAYS_INLINE int kfdrt_use_open(struct kfdrt_user *user,
					const struct kfdrt_resource *resource)
{
	struct kfdrt_use *use = kfdrt_use_find(user, resource);
	uint64_t tick;

	if (unlikely(!use) && !(use = kfdrt_use_add(user, resource)))
		return -ENOMEM;
	/* No branch: in a scattered batch it could not be predicted. */
	tick = atomic_load_explicit(&use->tick, memory_order_relaxed);
	user->open[user->open_count] = use - user->uses;
	user->open_count += !(tick & USE_OPEN);
	atomic_store_explicit(&use->tick, tick | USE_OPEN,
			      memory_order_relaxed);
	return 0;
}

/* Make the open uses visible to other threads before this one reads anything
 * more. On x86 any locked instruction does that, and faster than mfence. */
static inline void kfdrt_uses_fence(struct kfdrt_user *user)
{
	user->fence++;
}

/* Close the open uses. They now end at @tick or, if that is 0, where they ended
 * before. */
void kfdrt_uses_close(struct kfdrt_user *user, uint64_t tick);

/* A list of points. Start it with kfdrt_points_init(). */
struct kfdrt_points {
	struct kfdrt_point *at;
	size_t count, capacity;
	struct kfdrt_point first[32];
};

void kfdrt_points_init(struct kfdrt_points *points);
int kfdrt_points_add(struct kfdrt_points *points, struct kfdrt_point point);
void kfdrt_points_free(struct kfdrt_points *points);

/*
 * Add the last uses of @resource, reached or not, to @points. It does not wait.
 * Return: 1 if some use is open too, else 0, or an error.
 */
int kfdrt_resource_last_uses(const struct kfdrt_resource *resource,
			     struct kfdrt_points *points);

/* Whether no work that has been submitted, or is being, can still touch it. */
bool kfdrt_resource_is_idle(const struct kfdrt_resource *resource);

/* Make the graphs that use @resource stale, or undo that. */
void kfdrt_resource_revoke(struct kfdrt_resource *resource, bool revoked);

/* Forget a resource's users, before its struct is reused. Graphs that are stale
 * stay so. */
void kfdrt_resource_detach(struct kfdrt_resource *resource);

#endif
