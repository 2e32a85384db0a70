#include "api/memory/record.h"

#include "api/memory/lazy.h"
#include "api/memory/radix.h"
#include "api/memory/slab.h"
#include "api/stream/task.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/options.h"

#include <inttypes.h>
#include <stdlib.h>

#define CACHE_LINE 64
#define FREED_KEPT 256
#define SIZE_MASK (bit_u64(REGION_SIZE_BITS) - 1)

/* Changing the list of entered records also takes a share of the GPUs' lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, kfdrt_record) entered;

/* Storage is reused but never freed, as a lookup may still be reading it. */
static LIST_HEAD(, kfdrt_record) spare;

static uint64_t last_id;
static _Atomic uint64_t charged;

static struct kfdrt_freed freed[FREED_KEPT];
static uint64_t freed_count;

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

void kfdrt_records_lock(void)
{
	pthread_mutex_lock(&lock);
}

void kfdrt_records_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

static struct kfdrt_record *take_storage(uint64_t *id)
{
	const size_t size = align_up(sizeof(struct kfdrt_record), CACHE_LINE);
	struct kfdrt_record *record;

	pthread_mutex_lock(&lock);
	*id = ++last_id;
	record = LIST_FIRST(&spare);
	if (record)
		LIST_REMOVE(record, link);
	pthread_mutex_unlock(&lock);
	if (record)
		return record;
	record = aligned_alloc(CACHE_LINE, size);
	return record ? memset(record, 0, size) : NULL;
}

int kfdrt_record_new(enum kfdrt_memory_kind kind, uint32_t flags,
		     struct kfdrt_record **record)
{
	const size_t kept = sizeof(struct kfdrt_region);
	struct kfdrt_record *made;
	uint32_t slot;
	uint64_t id;
	int error = kfdrt_slot_take(&slot);

	if (error)
		return error;
	made = take_storage(&id);
	if (!made) {
		kfdrt_slot_give(slot);
		return kfdrt_fail_memory();
	}
	memset((char *)made + kept, 0, sizeof(*made) - kept);
	made->region.slot = slot;
	made->region.kind = kind;
	made->region.traits = REGION_CPU;
	made->region.owner = KFDRT_HOST;
	made->id = id;
	made->flags = flags;
	made->device = KFDRT_NOWHERE;
	*record = made;
	return 0;
}

int kfdrt_record_charge(struct kfdrt_record *record, uint64_t bytes)
{
	uint64_t limit = kfdrt_option(OPTION_MEMORY_LIMIT);
	uint64_t used = charged;

	do {
		if (limit && (bytes > limit || used > limit - bytes))
			return kfdrt_fail(
				-ENOMEM,
				"%" PRIu64 " more bytes on top of %" PRIu64
				" would pass the option memory_limit (KFDRT_MEMORY_LIMIT) of %" PRIu64,
				bytes, used, limit);
	} while (!atomic_compare_exchange_weak(&charged, &used, used + bytes));
	record->charged = bytes;
	return 0;
}

uint64_t kfdrt_charged_bytes(void)
{
	return charged;
}

static int enter_locked(struct kfdrt_record *record, uint64_t start,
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
	__atomic_store_n(&record->region.start, start, __ATOMIC_RELEASE);
	record->region.end = end;
	error = kfdrt_radix_insert(&record->region);
	if (error)
		return error;
	record->entered = true;
	LIST_INSERT_HEAD(&entered, record, link);
	return 0;
}

int kfdrt_record_enter(struct kfdrt_record *record, uint64_t start,
		       uint64_t size)
{
	kfdrt_gpus_lock_shared();
	pthread_mutex_lock(&lock);
	int error = enter_locked(record, start, start + size);

	pthread_mutex_unlock(&lock);
	kfdrt_gpus_unlock();
	return error;
}

static void set_visible(struct kfdrt_region *region, bool visible)
{
	uint64_t next = (region->visible | SIZE_MASK) + 1;

	region->visible = next | (visible ? region->end - region->start : 0);
}

void kfdrt_record_show(struct kfdrt_record *record, uint64_t mapped)
{
	record->region.mapped = mapped;
	set_visible(&record->region, true);
}

static void leave(struct kfdrt_record *record)
{
	kfdrt_gpus_lock_shared();
	pthread_mutex_lock(&lock);
	set_visible(&record->region, false);
	kfdrt_radix_remove(&record->region);
	LIST_REMOVE(record, link);
	pthread_mutex_unlock(&lock);
	kfdrt_gpus_unlock();
}

void kfdrt_record_destroy(struct kfdrt_record *record)
{
	/* A registration keeps its claim until its pages are free for the next
	 * one. An allocation drops it before its addresses can be reused. */
	kfdrt_lazy_destroy(record->lazy);
	kfdrt_hold_release(&record->hold);
	if (record->entered)
		leave(record);
	if (record->slab)
		kfdrt_slab_give(record->slab, record->block);
	else
		kfdrt_bo_destroy(record->object);
	kfdrt_space_release(record->pages);
	free(record->notes);
	charged -= record->charged;
	kfdrt_slot_give(record->region.slot);

	pthread_mutex_lock(&lock);
	LIST_INSERT_HEAD(&spare, record, link);
	pthread_mutex_unlock(&lock);
}

static void note_freed(const struct kfdrt_region *region)
{
	pthread_mutex_lock(&lock);
	freed[freed_count++ % FREED_KEPT] =
		(struct kfdrt_freed){ region->start, region->end, kfdrt_now(),
				      region->kind };
	pthread_mutex_unlock(&lock);
}

int kfdrt_record_retire(uint64_t address,
			int (*accept)(const struct kfdrt_record *record,
				      uint64_t address))
{
	struct kfdrt_record *record;
	int error;

	/* With no GPU open there is no record, and no handler would reset the
	 * lock after a fork. */
	if (!kfdrt_open_gpus())
		return accept(NULL, address);
	pthread_mutex_lock(&lock);
	record = kfdrt_record_of(kfdrt_region_find(address));
	error = accept(record, address);
	if (record && !error)
		set_visible(&record->region, false);
	pthread_mutex_unlock(&lock);
	if (!record || error)
		return error;

	error = kfdrt_wait_for_users(record->region.slot, !record->lazy);
	if (error) {
		set_visible(&record->region, true);
		return error;
	}
	note_freed(&record->region);
	kfdrt_record_destroy(record);
	return 0;
}

int kfdrt_each_record(int (*visit)(struct kfdrt_record *record, void *context),
		      void *context)
{
	struct kfdrt_record *record;

	LIST_FOREACH(record, &entered, link) {
		int error = visit(record, context);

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

void kfdrt_records_close(void)
{
	for (;;) {
		pthread_mutex_lock(&lock);
		struct kfdrt_record *record = LIST_FIRST(&entered);

		if (!record)
			break;
		set_visible(&record->region, false);
		pthread_mutex_unlock(&lock);
		kfdrt_record_destroy(record);
	}
	kfdrt_radix_clear();
	freed_count = 0;
	pthread_mutex_unlock(&lock);
}

void kfdrt_records_after_fork(void)
{
	pthread_mutex_init(&lock, NULL);
	kfdrt_radix_after_fork();
	LIST_INIT(&entered);
	LIST_INIT(&spare);
	charged = 0;
	freed_count = 0;
}
