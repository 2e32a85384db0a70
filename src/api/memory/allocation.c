#include "api/memory/allocation.h"

#include "api/memory/chunks.h"
#include "api/memory/lazy.h"
#include "api/memory/peers.h"
#include "api/memory/radix.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/options.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#define FREED_KEPT 256

/* Changing the list of entered allocations also takes a share of the GPUs'
 * lock. */
static struct kfdrt_inline_lock lock KFDRT_PER_PROCESS;
static LIST_HEAD(, kfdrt_allocation) entered KFDRT_PER_PROCESS;
static _Atomic size_t entered_count KFDRT_PER_PROCESS;

/* Storage is reused but never freed, as a lookup may still be reading it. */
static LIST_HEAD(, kfdrt_allocation) spare KFDRT_PER_PROCESS;

/* A tree of the imports that have an origin. */
static void *origins KFDRT_PER_PROCESS;

static uint64_t last_id;
static _Atomic uint64_t charged KFDRT_PER_PROCESS;

static struct kfdrt_freed freed[FREED_KEPT];
static uint64_t freed_count KFDRT_PER_PROCESS;

const char *kfdrt_kind_name(enum kfdrt_memory_kind kind)
{
	switch (kind) {
	case KFDRT_MEMORY_DEVICE:
		return "device";
	case KFDRT_MEMORY_PINNED:
		return "pinned";
	case KFDRT_MEMORY_REGISTERED:
		return "registered";
	case KFDRT_MEMORY_MANAGED:
		return "managed";
	default:
		return "pageable";
	}
}

void kfdrt_allocations_lock(void)
{
	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
}

void kfdrt_allocations_unlock(void)
{
	kfdrt_unlock(&lock);
}

static struct kfdrt_allocation *take_storage(uint64_t *id)
{
	const size_t size =
		align_up(sizeof(struct kfdrt_allocation), CPU_CACHE_LINE);
	struct kfdrt_allocation *allocation;

	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
	*id = ++last_id;
	allocation = LIST_FIRST(&spare);
	if (allocation)
		LIST_REMOVE(allocation, link);
	kfdrt_unlock(&lock);
	if (allocation)
		return allocation;
	allocation = aligned_alloc(CPU_CACHE_LINE, size);
	if (!allocation)
		return NULL;
	memset(allocation, 0, size);
	kfdrt_resource_init(&allocation->region.resource);
	return allocation;
}

int kfdrt_allocation_new(enum kfdrt_memory_kind kind, uint32_t flags,
			 struct kfdrt_allocation **allocation)
{
	const size_t kept = sizeof(struct kfdrt_region);
	struct kfdrt_allocation *made;
	uint64_t id;

	made = take_storage(&id);
	if (!made)
		return kfdrt_fail_memory();
	memset((char *)made + kept, 0, sizeof(*made) - kept);
	made->region.kind = kind;
	made->region.traits = REGION_CPU;
	made->region.owner = KFDRT_HOST;
	made->id = id;
	made->flags = flags;
	made->device = KFDRT_NOWHERE;
	*allocation = made;
	return 0;
}

int kfdrt_charge(uint64_t *account, uint64_t bytes)
{
	uint64_t limit = kfdrt_option(OPTION_MEMORY_LIMIT);
	uint64_t used = charged -= *account;

	*account = 0;
	do {
		if (limit && bytes && (bytes > limit || used > limit - bytes))
			return kfdrt_fail(
				-ENOMEM,
				"%" PRIu64 " more bytes on top of %" PRIu64
				" would pass the option memory_limit (KFDRT_MEMORY_LIMIT) of %" PRIu64,
				bytes, used, limit);
	} while (!atomic_compare_exchange_weak(&charged, &used, used + bytes));
	*account = bytes;
	return 0;
}

uint64_t kfdrt_charged_bytes(void)
{
	return charged;
}

size_t kfdrt_region_count(void)
{
	return entered_count;
}

int kfdrt_region_use(struct kfdrt_user *user, uint64_t address,
		     const struct kfdrt_region **region)
{
	const struct kfdrt_region *found = kfdrt_region_candidate(address);
	uint64_t version = found ? kfdrt_region_version(found, address) : 0;

	*region = version ? found : NULL;
	if (!version)
		return 0;
	if (kfdrt_use_open(user, &found->resource))
		return -ENOMEM;
	kfdrt_uses_fence(user);
	return found->visible == version ? 0 : -ERESTART;
}

bool kfdrt_range_is_claimed(uint64_t start, uint64_t end)
{
	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
	bool claimed = kfdrt_radix_first(start, end);

	kfdrt_unlock(&lock);
	return claimed;
}

static int enter_locked(struct kfdrt_allocation *allocation, uint64_t start,
			uint64_t end)
{
	const struct kfdrt_region *other = kfdrt_radix_first(start, end);
	int error;

	if (other)
		return kfdrt_fail(-EEXIST,
				  "the %" PRIu64 " bytes at %#" PRIx64
				  " overlap the %" PRIu64
				  " bytes of %s memory at %#" PRIx64,
				  end - start, start, other->end - other->start,
				  kfdrt_kind_name(other->kind), other->start);
	allocation->region.start = start;
	allocation->region.end = end;
	error = kfdrt_radix_insert(&allocation->region);
	if (error)
		return error;
	allocation->entered = true;
	LIST_INSERT_HEAD(&entered, allocation, link);
	entered_count++;
	return 0;
}

int kfdrt_allocation_enter(struct kfdrt_allocation *allocation, uint64_t start,
			   uint64_t size)
{
	kfdrt_gpus_lock_shared();
	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
	int error = enter_locked(allocation, start, start + size);

	kfdrt_unlock(&lock);
	kfdrt_gpus_unlock();
	return error;
}

static void set_visible(struct kfdrt_region *region, bool visible)
{
	uint64_t next = (region->visible | REGION_SIZE_MASK) + 1;

	/* Hiding needs a full fence before the uses are read (see uses.h).
	 * Showing does not. */
	if (visible)
		atomic_store_explicit(&region->visible,
				      next | (region->end - region->start),
				      memory_order_release);
	else
		region->visible = next;
}

void kfdrt_allocation_show(struct kfdrt_allocation *allocation, uint64_t mapped)
{
	allocation->region.mapped = mapped;
	set_visible(&allocation->region, true);
}

static int compare_origins(const void *left, const void *right)
{
	const struct kfdrt_allocation *a = left, *b = right;

	return memcmp(&a->origin, &b->origin, sizeof(a->origin));
}

void kfdrt_allocation_set_origin(void *pointer, struct kfdrt_origin origin)
{
	struct kfdrt_allocation *allocation, **node = NULL;

	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
	allocation = kfdrt_allocation_of(kfdrt_region_find((uintptr_t)pointer));
	if (allocation) {
		allocation->origin = origin;
		node = tsearch(allocation, &origins, compare_origins);
	}
	/* This replaces one that is being freed. */
	if (node)
		*node = allocation;
	kfdrt_unlock(&lock);
}

void *kfdrt_allocation_reopen(struct kfdrt_origin origin)
{
	struct kfdrt_allocation key = { .origin = origin }, **node;
	void *start = NULL;

	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
	node = tfind(&key, &origins, compare_origins);
	if (node && (*node)->region.visible & REGION_SIZE_MASK) {
		(*node)->reopens++;
		start = (void *)(*node)->region.start;
	}
	kfdrt_unlock(&lock);
	return start;
}

static void forget_origin(const struct kfdrt_allocation *allocation)
{
	void **node = tfind(allocation, &origins, compare_origins);

	if (node && *node == allocation)
		tdelete(allocation, &origins, compare_origins);
}

static void leave(struct kfdrt_allocation *allocation)
{
	kfdrt_gpus_lock_shared();
	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
	set_visible(&allocation->region, false);
	kfdrt_radix_remove(&allocation->region);
	if (allocation->origin.process)
		forget_origin(allocation);
	entered_count--;
	LIST_REMOVE(allocation, link);
	kfdrt_unlock(&lock);
	kfdrt_gpus_unlock();
}

void kfdrt_allocation_destroy(struct kfdrt_allocation *allocation)
{
	/*
	 * The order matters. A registration leaves the map only after it has
	 * released its pages, so that the next one can map them. An allocation
	 * leaves the map before its addresses can be reused.
	 */
	kfdrt_lazy_destroy(allocation->lazy);
	kfdrt_pin_release(&allocation->pin);
	if (allocation->entered)
		leave(allocation);
	if (!allocation->borrowed)
		kfdrt_block_free(&allocation->block);
	kfdrt_space_release(allocation->pages);
	free(allocation->advice);
	charged -= allocation->charged;

	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
	LIST_INSERT_HEAD(&spare, allocation, link);
	kfdrt_unlock(&lock);
}

int kfdrt_allocation_hide(
	uint64_t address,
	int (*accept)(const struct kfdrt_allocation *allocation,
		      uint64_t address),
	struct kfdrt_allocation **hidden)
{
	struct kfdrt_allocation *allocation;
	int error;

	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
	allocation = kfdrt_allocation_of(kfdrt_region_find(address));
	error = accept(allocation, address);
	if (allocation && !error)
		set_visible(&allocation->region, false);
	kfdrt_unlock(&lock);
	if (allocation && !error)
		kfdrt_resource_revoke(&allocation->region.resource, true);
	*hidden = allocation;
	return error;
}

void kfdrt_allocation_restore(struct kfdrt_allocation *allocation)
{
	kfdrt_resource_revoke(&allocation->region.resource, false);
	set_visible(&allocation->region, true);
}

void kfdrt_allocation_release(struct kfdrt_allocation *allocation)
{
	struct kfdrt_region *region = &allocation->region;

	kfdrt_resource_detach(&region->resource);
	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
	freed[freed_count++ % FREED_KEPT] =
		(struct kfdrt_freed){ region->start, region->end,
				      kfdrt_roughly_now(), region->kind };
	kfdrt_unlock(&lock);
	if (allocation->give_back)
		allocation->give_back(allocation);
	else
		kfdrt_allocation_destroy(allocation);
}

void kfdrt_allocation_renew(struct kfdrt_allocation *allocation)
{
	kfdrt_lock(&lock, LOCK_ALLOCATIONS);
	allocation->id = ++last_id;
	allocation->tag = allocation->key = 0;
	set_visible(&allocation->region, true);
	kfdrt_unlock(&lock);
}

int kfdrt_each_allocation(int (*visit)(struct kfdrt_allocation *allocation,
				       void *context),
			  void *context)
{
	struct kfdrt_allocation *allocation;

	LIST_FOREACH(allocation, &entered, link) {
		int error = visit(allocation, context);

		if (error)
			return error;
	}
	return 0;
}

const struct kfdrt_freed *kfdrt_find_freed(uint64_t start, uint64_t end)
{
	for (uint64_t age = 1; age <= min_u64(freed_count, FREED_KEPT); age++) {
		const struct kfdrt_freed *entry =
			&freed[(freed_count - age) % FREED_KEPT];

		if (entry->start < end && start < entry->end)
			return entry;
	}
	return NULL;
}

void kfdrt_memory_close(void)
{
	for (;;) {
		kfdrt_lock(&lock, LOCK_ALLOCATIONS);
		struct kfdrt_allocation *allocation = LIST_FIRST(&entered);

		if (!allocation)
			break;
		set_visible(&allocation->region, false);
		kfdrt_unlock(&lock);
		kfdrt_allocation_destroy(allocation);
	}
	kfdrt_radix_clear();
	freed_count = 0;
	kfdrt_unlock(&lock);
	kfdrt_chunks_trim(true);
	kfdrt_slabs_close();
	kfdrt_peers_reset();
}
