/* The entry points of virtual memory, and its reservations. */
#include "api/device/device.h"
#include "api/memory/mapping.h"
#include "api/memory/radix.h"
#include "api/stream/stream.h"
#include "kfd/cause.h"
#include "kfd/dmabuf.h"
#include "queues/scratch.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

/* These are under the lock of mapping.h. */
static struct {
	struct kfdrt_object object; /* has the last close call close_all() */
	void *reservations; /* a tree of struct kfdrt_space */
} state KFDRT_PER_PROCESS;

/* Mappings that follow one another. */
struct run {
	struct kfdrt_mapping **at;
	size_t count;
};

static void close_reservation(void *node)
{
	struct kfdrt_space *space = node;
	struct kfdrt_region *region;

	for (uint64_t at = space->start;
	     (region = kfdrt_radix_first(at, space->end));) {
		struct kfdrt_allocation *allocation =
			kfdrt_allocation_of(region);
		struct kfdrt_mapping *mapping = allocation->mapping;

		at = region->end;
		kfdrt_mapping_withdraw(mapping);
		kfdrt_allocation_destroy(allocation);
		kfdrt_mapping_free(mapping);
	}
	kfdrt_space_release(space);
}

static void close_all(struct kfdrt_object *unused)
{
	(void)unused;
	kfdrt_virtual_lock();
	tdestroy(state.reservations, close_reservation);
	kfdrt_stores_close();
	memset(&state, 0, sizeof(state));
	kfdrt_virtual_unlock();
}

/* Take the lock, or fail if no GPU is open. The caller has KFDRT_KEEP_OPEN. */
static int enter(void)
{
	if (kfdrt_is_shut() || !kfdrt_open_gpus())
		return kfdrt_fail(-EINVAL, "no GPU is open");
	kfdrt_virtual_lock();
	if (!state.object.release)
		kfdrt_object_add(&state.object, close_all);
	return 0;
}

static int leave(int error)
{
	kfdrt_virtual_unlock();
	return error;
}

static int check_size(uint64_t size)
{
	if (size && !(size % KFDRT_GRANULE))
		return 0;
	return kfdrt_fail(-EINVAL,
			  "the size %" PRIu64
			  " is not a positive multiple of %d",
			  size, (int)KFDRT_GRANULE);
}

static int check_range(const void *pointer, uint64_t size)
{
	uint64_t start = (uintptr_t)pointer;

	if (start % KFDRT_GRANULE)
		return kfdrt_fail(-EINVAL, "%p is not a multiple of %d",
				  pointer, (int)KFDRT_GRANULE);
	if (start + size < start)
		return kfdrt_fail(-EINVAL,
				  "the range wraps around the address space");
	return check_size(size);
}

int kfdrt_reserve(size_t size, size_t alignment, void *hint, void **pointer)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_space *space;
	int error = pointer ? check_size(size) : kfdrt_fail_null("pointer");

	if (error)
		return error;
	*pointer = NULL;
	if (alignment & (alignment - 1))
		return kfdrt_fail(-EINVAL,
				  "the alignment %zu is no power of two",
				  alignment);
	if ((size | alignment) >= KFD_ADDRESS_LIMIT)
		return kfdrt_fail(-ENOMEM, "there are only 2^47 addresses");
	if ((error = enter()))
		return error;
	error = kfdrt_space_reserve_at((uintptr_t)hint, size, alignment,
				       SPACE_RESERVATION, &space);
	if (error)
		return leave(error);
	if (!tsearch(space, &state.reservations, kfdrt_space_compare)) {
		kfdrt_space_release(space);
		return leave(kfdrt_fail_memory());
	}
	*pointer = (void *)space->start;
	return leave(0);
}

/* Find the reservation that holds all of a range. */
static int find_reservation(const void *pointer, uint64_t size,
			    struct kfdrt_space **space)
{
	struct kfdrt_space key = { .start = (uintptr_t)pointer,
				   .end = (uintptr_t)pointer + size };
	struct kfdrt_space **node;
	int error = check_range(pointer, size);

	if (error)
		return error;
	node = tfind(&key, &state.reservations, kfdrt_space_compare);
	if (!node || key.start < (*node)->start || key.end > (*node)->end)
		return kfdrt_fail(-EINVAL,
				  "the %" PRIu64
				  " bytes at %p are not within one reservation",
				  size, pointer);
	*space = *node;
	return 0;
}

int kfdrt_unreserve(void *pointer, size_t size)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_space *space;
	int error = enter();

	if (error)
		return error;
	if ((error = find_reservation(pointer, size, &space)))
		return leave(error);
	if (size != space->end - space->start)
		return leave(kfdrt_fail(-EINVAL,
					"the reservation has %" PRIu64
					" bytes from %p, not %zu",
					space->end - space->start,
					(void *)space->start, size));
	if (kfdrt_range_is_claimed(space->start, space->end))
		return leave(kfdrt_fail(
			-EBUSY, "the reservation at %p still has a mapping",
			pointer));
	tdelete(space, &state.reservations, kfdrt_space_compare);
	kfdrt_space_release(space);
	return leave(0);
}

static int begin_backing(kfdrt_device *device, kfdrt_backing *backing,
			 struct kfdrt_store *store)
{
	int error = backing ? kfdrt_check_handle(device, "device")
			    : kfdrt_fail_null("backing");

	if (error)
		return error;
	*backing = 0;
	store->info.device = device->gpu->index;
	/* Entering once makes the last close free the backing. */
	error = enter();
	return error ? error : leave(0);
}

static int add_backing(struct kfdrt_store *store, kfdrt_backing *backing)
{
	kfdrt_virtual_lock();
	return leave(kfdrt_store_add(store, backing));
}

int kfdrt_backing_create(kfdrt_device *device, size_t size, uint32_t flags,
			 uint64_t tag, kfdrt_backing *backing)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_store store = { .info = { size, tag, flags, 0 } };
	struct kfdrt_saved_cause saved;
	int error = begin_backing(device, backing, &store);

	if (!error)
		error = kfdrt_check_flags(flags, KFDRT_BACKING_HOST |
							 KFDRT_ALLOC_UNCACHED |
							 KFDRT_ALLOC_COHERENT);
	if (!error)
		error = check_size(size);
	if (error)
		return error;
	kfdrt_save_cause(&saved);
	do
		error = kfdrt_store_create(device->gpu, &store);
	while (error == -ENOMEM && kfdrt_scratch_trim());
	kfdrt_restore_cause(&saved, error);
	return error ? error : add_backing(&store, backing);
}

int kfdrt_backing_import(kfdrt_device *device, int fd, uint64_t tag,
			 kfdrt_backing *backing)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_store store = { .info.tag = tag };
	int error = begin_backing(device, backing, &store);

	if (error)
		return error;
	kfdrt_bos_start_sharing();
	error = kfdrt_store_import(device->gpu, fd, &store);
	return error ? error : add_backing(&store, backing);
}

/* As enter(), and find a backing. */
static int enter_backing(kfdrt_backing backing, struct kfdrt_store **store)
{
	int error = enter();

	if (!error && (error = kfdrt_store_find(backing, store)))
		leave(error);
	return error;
}

/* As enter(), and find the mapping that holds @pointer. */
static int enter_mapping(const void *pointer, struct kfdrt_mapping **mapping)
{
	int error = enter();

	if (!error && (error = kfdrt_mapping_find((uintptr_t)pointer, mapping)))
		leave(error);
	return error;
}

int kfdrt_backing_export(kfdrt_backing backing, int *fd)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_store *store;
	int error = fd ? enter_backing(backing, &store) : kfdrt_fail_null("fd");

	if (error)
		return error;
	kfdrt_bos_start_sharing();
	return leave(kfdrt_store_export(store, fd));
}

int kfdrt_backing_retain(const void *pointer, kfdrt_backing *backing)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_mapping *mapping;
	int error = backing ? enter_mapping(pointer, &mapping)
			    : kfdrt_fail_null("backing");

	if (error)
		return error;
	mapping->store->references++;
	*backing = mapping->store->id;
	return leave(0);
}

int kfdrt_backing_release(kfdrt_backing backing)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_store *store;
	int error = enter_backing(backing, &store);

	if (error)
		return error;
	store->references--;
	kfdrt_store_collect(store);
	return leave(0);
}

int kfdrt_backing_info(kfdrt_backing backing, struct kfdrt_backing_info *info,
		       size_t info_size)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_store *store;
	int error =
		info ? enter_backing(backing, &store) : kfdrt_fail_null("info");

	if (error)
		return error;
	kfdrt_copy_out(info, info_size, &store->info, sizeof(store->info));
	return leave(0);
}

int kfdrt_map(void *pointer, size_t size, kfdrt_backing backing, size_t offset)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_store *store;
	struct kfdrt_space *space;
	int error = enter_backing(backing, &store);

	if (error)
		return error;
	if ((error = find_reservation(pointer, size, &space)))
		return leave(error);
	if (offset % KFDRT_GRANULE || size > store->info.size ||
	    offset > store->info.size - size)
		return leave(kfdrt_fail(
			-EINVAL,
			"%zu bytes from %zu are not whole pages of a backing of %zu",
			size, offset, store->info.size));
	/* A second import of one buffer is what mixes up Linux's exports. */
	if (store->mappings)
		kfdrt_bos_start_sharing();
	return leave(
		kfdrt_mapping_create(store, (uintptr_t)pointer, size, offset));
}

/* As enter(), and list the mappings that make up a range. */
static int enter_run(const void *pointer, uint64_t size, struct run *run)
{
	uint64_t at = (uintptr_t)pointer, end = at + size;
	size_t capacity = 0;
	int error = check_range(pointer, size);

	*run = (struct run){ 0 };
	if (error || (error = enter()))
		return error;
	for (; at < end; at = run->at[run->count++]->allocation->region.end) {
		const struct kfdrt_region *region;

		if (run->count == capacity) {
			void *more =
				reallocarray(run->at, capacity += capacity + 8,
					     sizeof(*run->at));

			if (!more) {
				error = kfdrt_fail_memory();
				break;
			}
			run->at = more;
		}
		if ((error = kfdrt_mapping_find(at, &run->at[run->count])))
			break;
		region = &run->at[run->count]->allocation->region;
		if (region->start != at || region->end > end) {
			error = kfdrt_fail(
				-EINVAL,
				"the range has only a part of the %" PRIu64
				" bytes that are mapped at %p",
				region->end - region->start,
				(void *)region->start);
			break;
		}
	}
	if (error) {
		free(run->at);
		leave(error);
	}
	return error;
}

static int accept_mapping(const struct kfdrt_allocation *allocation,
			  uint64_t address)
{
	(void)allocation;
	(void)address;
	return 0;
}

/*
 * Hide the mappings, and wait until no work can touch them. The lock is dropped
 * meanwhile, but no other call finds a hidden mapping. The caller restores or
 * releases each, even after an error.
 */
static int quiesce(const struct run *run)
{
	struct kfdrt_allocation *hidden;
	int error = 0;

	for (size_t i = 0; i < run->count; i++)
		kfdrt_allocation_hide(run->at[i]->allocation->region.start,
				      accept_mapping, &hidden);
	kfdrt_virtual_unlock();
	for (size_t i = 0; i < run->count && !error; i++)
		error = kfdrt_wait_for_users(
			&run->at[i]->allocation->region.resource, !i);
	kfdrt_virtual_lock();
	return error;
}

int kfdrt_unmap(void *pointer, size_t size)
{
	KFDRT_KEEP_OPEN;
	struct run run;
	int error = enter_run(pointer, size, &run);

	if (error)
		return error;
	error = quiesce(&run);
	for (size_t i = 0; i < run.count; i++) {
		struct kfdrt_mapping *mapping = run.at[i];

		if (error || (error = kfdrt_mapping_withdraw(mapping))) {
			kfdrt_allocation_restore(mapping->allocation);
			continue;
		}
		kfdrt_allocation_release(mapping->allocation);
		kfdrt_mapping_free(mapping);
	}
	free(run.at);
	return leave(error);
}

static int check_location(int location)
{
	if (location == KFDRT_HOST ||
	    (location >= 0 && location < KFDRT_MAX_DEVICES &&
	     kfdrt_devices[location]))
		return 0;
	return kfdrt_fail(-EINVAL,
			  "location %d is neither the host nor an open GPU",
			  location);
}

int kfdrt_set_access(void *pointer, size_t size, int location,
		     enum kfdrt_access access)
{
	KFDRT_KEEP_OPEN;
	bool unmaps = false;
	struct run run;
	int error = check_location(location);

	if (access != KFDRT_ACCESS_NONE && access != KFDRT_ACCESS_READ &&
	    access != KFDRT_ACCESS_READ_WRITE)
		return kfdrt_fail(-EINVAL, "there is no access %d", access);
	if (error || (error = enter_run(pointer, size, &run)))
		return error;
	for (size_t i = 0; i < run.count; i++)
		unmaps |= kfdrt_mapping_change_unmaps(run.at[i], location,
						      access);
	if (unmaps)
		error = quiesce(&run);
	for (size_t i = 0; i < run.count; i++) {
		struct kfdrt_allocation *allocation = run.at[i]->allocation;

		/* Graphs that were checked with more access stay stale. */
		if (unmaps && !error && access != KFDRT_ACCESS_READ_WRITE)
			kfdrt_resource_detach(&allocation->region.resource);
		if (!error)
			error = kfdrt_mapping_set_access(run.at[i], location,
							 access);
		if (unmaps)
			kfdrt_allocation_restore(allocation);
	}
	free(run.at);
	return leave(error);
}

int kfdrt_get_access(const void *pointer, int location,
		     enum kfdrt_access *access)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_mapping *mapping;
	int error =
		access ? check_location(location) : kfdrt_fail_null("access");

	if (error || (error = enter_mapping(pointer, &mapping)))
		return error;
	*access = kfdrt_mapping_access(mapping, location);
	return leave(0);
}

int kfdrt_export_range(const void *pointer, size_t size, int *fd,
		       size_t *offset)
{
	KFDRT_KEEP_OPEN;
	uint64_t address = (uintptr_t)pointer;
	const struct kfdrt_allocation *allocation;
	const struct kfdrt_region *region;
	int error = fd && offset ? enter() : kfdrt_fail_null("fd or offset");

	if (error)
		return error;
	region = kfdrt_region_find(address);
	allocation = kfdrt_allocation_of(region);
	if (!region || !size || size > region->end - address ||
	    allocation->code ||
	    (region->kind != KFDRT_MEMORY_DEVICE && !allocation->mapping))
		return leave(kfdrt_fail(
			-EINVAL,
			"the %zu bytes at %p are not within one device allocation or mapping",
			size, pointer));
	*offset = address -
		  (uintptr_t)allocation->block.object->buffer.address +
		  (allocation->mapping ? allocation->mapping->offset : 0);
	kfdrt_bos_start_sharing();
	return leave(kfdrt_bo_export(allocation->block.object, fd));
}
