#include "api/memory/uses.h"

#include "base/fork.h"

#include <stdlib.h>

#define FIRST_CAPACITY 8
/* While a large table is moved or dropped, the lock is released after this many
 * uses. */
#define USES_AT_ONCE 1024

/* The part of a use that only a release needs. It has the use's index. */
struct kfdrt_use_link {
	LIST_ENTRY(kfdrt_use_link) among;
	struct kfdrt_user *user;
	struct kfdrt_use *use;
	bool revoked;
};

struct kfdrt_resource kfdrt_untracked KFDRT_PER_PROCESS,
	kfdrt_pageable_writes KFDRT_PER_PROCESS;

/* It guards every resource's list. */
static struct kfdrt_inline_lock lock KFDRT_PER_PROCESS;

/* A tombstone. A use of this resource is vacant, but a search has to continue
 * past it. */
static const struct kfdrt_resource detached;
static struct kfdrt_use no_uses[1];

static bool is_taken(const struct kfdrt_use *use)
{
	const struct kfdrt_resource *resource = use->resource;

	return resource && resource != &detached;
}

void kfdrt_resource_init(struct kfdrt_resource *resource)
{
	static _Atomic uint32_t keys;

	*resource = (struct kfdrt_resource){ .key = ++keys };
}

void kfdrt_user_init(struct kfdrt_user *user, struct kfdrt_timeline *timeline,
		     struct kfdrt_inline_lock *tick_lock)
{
	*user = (struct kfdrt_user){ .timeline = timeline,
				     .lock = tick_lock,
				     .uses = no_uses };
	kfdrt_resource_init(&user->resource);
}

static struct kfdrt_use *insert(struct kfdrt_user *user,
				const struct kfdrt_resource *resource,
				uint64_t tick, bool revoked)
{
	struct kfdrt_use *use = kfdrt_use_home(user, resource);
	struct kfdrt_use_link *link;
	size_t index;

	while (is_taken(use))
		use = kfdrt_use_next(user, use, resource);
	index = use - user->uses;
	link = &user->links[index];
	user->filled += !use->resource;
	/* A vacant use may be on the list of open ones still. */
	if (tick & ~use->tick & USE_OPEN)
		user->open[user->open_count++] = index;
	atomic_store_explicit(&use->tick, tick | (use->tick & USE_OPEN),
			      memory_order_relaxed);
	atomic_store_explicit(&use->resource, resource, memory_order_relaxed);
	*link = (struct kfdrt_use_link){ .user = user,
					 .use = use,
					 .revoked = revoked };
	LIST_INSERT_HEAD(&((struct kfdrt_resource *)resource)->users, link,
			 among);
	return use;
}

/* Give @user a new table, and move its uses there unless that is no_uses. */
static void replace_table(struct kfdrt_user *user, struct kfdrt_use *uses,
			  size_t capacity)
{
	struct kfdrt_use *old = user->uses;
	struct kfdrt_use_link *old_links = user->links;
	size_t old_capacity = user->mask + 1;

	user->uses = uses;
	user->links = (struct kfdrt_use_link *)(uses + capacity);
	user->open =
		uses == no_uses ? NULL : (uint32_t *)(user->links + capacity);
	user->open_count = user->filled = 0;
	user->mask = capacity - 1;
	if (old == no_uses)
		return;
	for (size_t i = 0; i < old_capacity;) {
		kfdrt_lock(&lock, LOCK_USES);
		for (size_t end = min_u64(i + USES_AT_ONCE, old_capacity);
		     i < end; i++) {
			if (!is_taken(&old[i]))
				continue;
			LIST_REMOVE(&old_links[i], among);
			if (uses != no_uses)
				insert(user, old[i].resource, old[i].tick,
				       old_links[i].revoked);
		}
		kfdrt_unlock(&lock);
	}
	free(old);
}

void kfdrt_user_clear(struct kfdrt_user *user)
{
	replace_table(user, no_uses, 1);
	user->stale = 0;
}

/* A table is at most half full, and starts at most a quarter full. */
int kfdrt_user_reserve(struct kfdrt_user *user, size_t count)
{
	size_t capacity = FIRST_CAPACITY, taken = 0;
	struct kfdrt_use *uses;

	if (2 * (user->filled + count) <= user->mask + 1)
		return 0;
	for (size_t i = 0; i <= user->mask; i++)
		taken += is_taken(&user->uses[i]);
	while (capacity < 4 * taken || capacity < 2 * (taken + count))
		capacity *= 2;
	uses = calloc(capacity, sizeof(*uses) + sizeof(*user->links) +
					sizeof(*user->open));
	if (!uses)
		return kfdrt_fail_memory();
	replace_table(user, uses, capacity);
	return 0;
}

struct kfdrt_use *kfdrt_use_add(struct kfdrt_user *user,
				const struct kfdrt_resource *resource)
{
	struct kfdrt_use *use;

	if (kfdrt_user_reserve(user, 1))
		return NULL;
	kfdrt_lock(&lock, LOCK_USES);
	use = insert(user, resource, 0, false);
	kfdrt_unlock(&lock);
	return use;
}

void kfdrt_uses_close(struct kfdrt_user *user, uint64_t tick)
{
	for (uint32_t i = 0; i < user->open_count; i++) {
		struct kfdrt_use *use = &user->uses[user->open[i]];

		atomic_store_explicit(&use->tick,
				      tick ? tick : use->tick & ~USE_OPEN,
				      memory_order_release);
	}
	user->open_count = 0;
}

void kfdrt_points_init(struct kfdrt_points *points)
{
	points->at = points->first;
	points->count = 0;
	points->capacity = ARRAY_SIZE(points->first);
}

int kfdrt_points_add(struct kfdrt_points *points, struct kfdrt_point point)
{
	if (points->count == points->capacity) {
		struct kfdrt_point *more =
			malloc(4 * points->capacity * sizeof(*more));

		if (!more)
			return kfdrt_fail_memory();
		memcpy(more, points->at, points->count * sizeof(*more));
		kfdrt_points_free(points);
		points->at = more;
		points->capacity *= 4;
	}
	points->at[points->count++] = point;
	return 0;
}

void kfdrt_points_free(struct kfdrt_points *points)
{
	if (points->at != points->first)
		free(points->at);
}

/* Like kfdrt_resource_last_uses(). If @points is NULL, return 1 for any use
 * that is open or not reached. */
static int find_uses(const struct kfdrt_resource *resource,
		     struct kfdrt_points *points)
{
	const struct kfdrt_use_link *link;
	int found = 0;

	LIST_FOREACH(link, &resource->users, among) {
		struct kfdrt_user *user = link->user;
		struct kfdrt_point point = { user->timeline, 0 };
		int result = 0;

		if (user->timeline)
			kfdrt_lock(user->lock, LOCK_STREAM);
		point.tick = link->use->tick;
		if (user->timeline)
			kfdrt_unlock(user->lock);
		found |= point.tick >= USE_OPEN;
		point.tick &= ~USE_OPEN;
		if (!user->timeline)
			result = find_uses(&user->resource, points);
		else if (points)
			result = point.tick ? kfdrt_points_add(points, point)
					    : 0;
		else
			result = !kfdrt_point_reached(point);
		if (result < 0 || ((found |= result) && !points))
			return result < 0 ? result : 1;
	}
	return found;
}

int kfdrt_resource_last_uses(const struct kfdrt_resource *resource,
			     struct kfdrt_points *points)
{
	kfdrt_lock(&lock, LOCK_USES);
	int result = find_uses(resource, points);

	kfdrt_unlock(&lock);
	return result;
}

bool kfdrt_resource_is_idle(const struct kfdrt_resource *resource)
{
	return !kfdrt_resource_last_uses(resource, NULL);
}

static void revoke_users(struct kfdrt_resource *resource, bool revoked)
{
	struct kfdrt_use_link *link;

	LIST_FOREACH(link, &resource->users, among) {
		struct kfdrt_user *user = link->user;

		if (user->timeline || link->revoked == revoked)
			continue;
		link->revoked = revoked;
		if (revoked ? !user->stale++ : !--user->stale)
			revoke_users(&user->resource, revoked);
	}
}

void kfdrt_resource_revoke(struct kfdrt_resource *resource, bool revoked)
{
	kfdrt_lock(&lock, LOCK_USES);
	revoke_users(resource, revoked);
	kfdrt_unlock(&lock);
}

void kfdrt_resource_detach(struct kfdrt_resource *resource)
{
	struct kfdrt_use_link *link;

	kfdrt_lock(&lock, LOCK_USES);
	LIST_FOREACH(link, &resource->users, among)
		link->use->resource = &detached;
	LIST_INIT(&resource->users);
	kfdrt_unlock(&lock);
}
