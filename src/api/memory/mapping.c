#include "api/memory/mapping.h"

#include "kfd/cause.h"
#include "kfd/dmabuf.h"

#include <stdlib.h>

static pthread_mutex_t lock KFDRT_PER_PROCESS;

void kfdrt_virtual_lock(void)
{
	kfdrt_lock(&lock, LOCK_VIRTUAL);
}

void kfdrt_virtual_unlock(void)
{
	kfdrt_unlock(&lock);
}

static uint64_t start_of(const struct kfdrt_mapping *mapping)
{
	return mapping->allocation->region.start;
}

static uint64_t size_of(const struct kfdrt_mapping *mapping)
{
	return mapping->allocation->region.end - start_of(mapping);
}

static bool is_host(const struct kfdrt_store *store)
{
	return store->info.flags & KFDRT_BACKING_HOST;
}

static bool is_part(const struct kfdrt_mapping *mapping)
{
	return size_of(mapping) != mapping->store->info.size;
}

/* Whether the backing's GEM handle belongs to @gpu's render node. */
static bool is_own(const struct kfdrt_mapping *mapping, int gpu)
{
	return mapping->store->gem && mapping->store->gem->gpu->index == gpu;
}

/* Tell the address map what the mapping now allows. */
static void publish(const struct kfdrt_mapping *mapping)
{
	struct kfdrt_allocation *allocation = mapping->allocation;
	bool written =
		mapping->writers || mapping->host == KFDRT_ACCESS_READ_WRITE;
	uint64_t read_only =
		written ? mapping->readers & ~mapping->writers : UINT64_MAX;
	uint64_t mapped = allocation->block.object->mapped;
	bool open = mapping->readers || mapping->host;

	if (mapping->by_gem)
		mapped |= bit_u64(mapping->store->gem->gpu->index);
	allocation->read_only = read_only;
	allocation->region.mapped = open ? mapped : 0;
	allocation->region.traits =
		REGION_VIRTUAL | (read_only ? REGION_READ_ONLY : 0) |
		(open ? 0 : REGION_NO_ACCESS) |
		(mapping->host || is_host(mapping->store) ? REGION_CPU : 0);
}

static int import(struct kfdrt_mapping *mapping)
{
	const struct kfdrt_store *store = mapping->store;
	struct kfdrt_dmabuf dmabuf = { .size = store->info.size,
				       .gpu_id = store->gpu_id };
	int error = kfdrt_store_export(store, &dmabuf.fd);

	if (!error)
		error = kfdrt_bo_import(kfdrt_gpu_at(store->info.device),
					&dmabuf, start_of(mapping), BO_UNMAPPED,
					&mapping->allocation->block.object);
	/* The CPU runs some copies of host memory, whoever has access to it. */
	if (!error && is_host(store))
		error = kfdrt_dmabuf_map(dmabuf.fd, start_of(mapping),
					 size_of(mapping), mapping->offset,
					 true);
	kfdrt_close_fd(dmabuf.fd);
	return error;
}

int kfdrt_mapping_create(struct kfdrt_store *store, uint64_t address,
			 uint64_t size, uint64_t offset)
{
	struct kfdrt_mapping *mapping = calloc(1, sizeof(*mapping));
	struct kfdrt_allocation *allocation;
	int error =
		mapping ? kfdrt_allocation_new(
				  is_host(store) ? KFDRT_MEMORY_PINNED
						 : KFDRT_MEMORY_DEVICE,
				  KFDRT_POINTER_VIRTUAL | (store->info.flags &
							   ~KFDRT_BACKING_HOST),
				  &allocation)
			: kfdrt_fail_memory();

	if (error) {
		free(mapping);
		return error;
	}
	*mapping =
		(struct kfdrt_mapping){ allocation, store, offset, .host = 0 };
	allocation->mapping = mapping;
	allocation->device = store->info.device;
	allocation->region.traits = REGION_VIRTUAL | REGION_NO_ACCESS;
	if (!is_host(store))
		allocation->region.owner = (int8_t)store->info.device;
	error = kfdrt_allocation_enter(allocation, address, size);
	if (!error)
		error = import(mapping);
	if (error) {
		kfdrt_allocation_destroy(allocation);
		free(mapping);
		return error == -EEXIST ? -EINVAL : error;
	}
	store->mappings++;
	publish(mapping);
	kfdrt_allocation_show(allocation, 0);
	return 0;
}

int kfdrt_mapping_find(uint64_t address, struct kfdrt_mapping **mapping)
{
	const struct kfdrt_region *region;

	kfdrt_allocations_lock();
	region = kfdrt_region_find(address);
	*mapping = region ? kfdrt_allocation_of(region)->mapping : NULL;
	kfdrt_allocations_unlock();
	return *mapping ? 0
			: kfdrt_fail(-EINVAL, "no backing is mapped at %p",
				     (void *)address);
}

/* What the render node has to allow, for @gpu to have @access. */
static enum kfdrt_access gem_access(const struct kfdrt_mapping *mapping,
				    int gpu, enum kfdrt_access access)
{
	return is_own(mapping, gpu) &&
			       (is_part(mapping) || access == KFDRT_ACCESS_READ)
		       ? access
		       : KFDRT_ACCESS_NONE;
}

static int unmap_by_gem(struct kfdrt_mapping *mapping)
{
	const struct kfdrt_gem *gem = mapping->store->gem;
	struct kfdrt_saved_cause saved;
	int error = kfdrt_gem_unmap(gem, start_of(mapping), size_of(mapping));

	if (error)
		return error;
	mapping->by_gem = KFDRT_ACCESS_NONE;
	/* If this fails, the next mapping on the GPU flushes instead. */
	kfdrt_save_cause(&saved);
	kfdrt_flush_tlb(gem->gpu);
	return kfdrt_restore_cause(&saved, 0);
}

static int map_by_gem(struct kfdrt_mapping *mapping, enum kfdrt_access access)
{
	const struct kfdrt_gem *gem = mapping->store->gem;
	int error = kfdrt_gem_map(gem, start_of(mapping), size_of(mapping),
				  mapping->offset,
				  access == KFDRT_ACCESS_READ_WRITE);

	if (error)
		return error;
	mapping->by_gem = access;
	error = kfdrt_flush_tlb(gem->gpu);
	if (error)
		unmap_by_gem(mapping);
	return error;
}

/* Change a GPU's page tables. After a failure it may have no access. */
static int map_on_gpu(struct kfdrt_mapping *mapping, int gpu,
		      enum kfdrt_access access)
{
	struct kfdrt_bo *object = mapping->allocation->block.object;
	enum kfdrt_access by_gem = gem_access(mapping, gpu, access);
	bool own = is_own(mapping, gpu);
	int error = 0;

	if (access && !own && is_part(mapping))
		return kfdrt_fail(
			-ENOTSUP,
			"GPU %d cannot touch the mapping at %p, as Linux lets a GPU map only the whole of another's buffer",
			gpu, (void *)start_of(mapping));
	if (own && mapping->by_gem && mapping->by_gem != by_gem)
		error = unmap_by_gem(mapping);
	if (!error && (by_gem || !access))
		error = kfdrt_bo_unmap(object, bit_u64(gpu));
	if (error || !access)
		return error;
	if (!by_gem)
		return kfdrt_bo_map(object, bit_u64(gpu));
	return mapping->by_gem ? 0 : map_by_gem(mapping, by_gem);
}

static bool is_on_gpu(const struct kfdrt_mapping *mapping, int gpu)
{
	return mapping->allocation->block.object->mapped & bit_u64(gpu) ||
	       (mapping->by_gem && is_own(mapping, gpu));
}

static int map_on_cpu(const struct kfdrt_mapping *mapping,
		      enum kfdrt_access access)
{
	int error, fd;

	if (is_host(mapping->store) || access == mapping->host)
		return 0;
	if (!access)
		return kfdrt_space_clear(start_of(mapping), size_of(mapping))
			       ? 0
			       : kfdrt_fail_memory();
	if (!kfdrt_gpu_at(mapping->store->info.device)->large_bar)
		return kfdrt_fail(-ENOTSUP,
				  "the CPU cannot address the memory of GPU %d",
				  mapping->store->info.device);
	error = kfdrt_store_export(mapping->store, &fd);
	if (!error)
		error = kfdrt_dmabuf_map(fd, start_of(mapping),
					 size_of(mapping), mapping->offset,
					 access == KFDRT_ACCESS_READ_WRITE);
	kfdrt_close_fd(fd);
	return error;
}

enum kfdrt_access kfdrt_mapping_access(const struct kfdrt_mapping *mapping,
				       int location)
{
	if (location == KFDRT_HOST)
		return mapping->host;
	return mapping->writers & bit_u64(location)   ? KFDRT_ACCESS_READ_WRITE
	       : mapping->readers & bit_u64(location) ? KFDRT_ACCESS_READ
						      : KFDRT_ACCESS_NONE;
}

bool kfdrt_mapping_change_unmaps(const struct kfdrt_mapping *mapping,
				 int location, enum kfdrt_access access)
{
	enum kfdrt_access had = kfdrt_mapping_access(mapping, location);

	if (location == KFDRT_HOST || !is_on_gpu(mapping, location))
		return had && !access;
	return access != had &&
	       (access != KFDRT_ACCESS_READ_WRITE ||
		gem_access(mapping, location, had) == KFDRT_ACCESS_READ);
}

int kfdrt_mapping_set_access(struct kfdrt_mapping *mapping, int location,
			     enum kfdrt_access access)
{
	int error;

	if (location == KFDRT_HOST) {
		error = map_on_cpu(mapping, access);
		if (!error)
			mapping->host = access;
	} else {
		uint64_t bit = bit_u64(location);

		/* Change nothing if the access stays the same. A copy may have
		 * mapped it on a GPU that was never given access. */
		if (access == kfdrt_mapping_access(mapping, location))
			return 0;
		error = map_on_gpu(mapping, location, access);
		if (error && is_on_gpu(mapping, location))
			return error;
		mapping->readers &= ~bit;
		mapping->writers &= ~bit;
		if (!error && access)
			mapping->readers |= bit;
		if (!error && access == KFDRT_ACCESS_READ_WRITE)
			mapping->writers |= bit;
	}
	publish(mapping);
	return error;
}

int kfdrt_mapping_reach(struct kfdrt_mapping *mapping, struct kfdrt_gpu *gpu)
{
	int error = 0;

	kfdrt_virtual_lock();
	if (!is_on_gpu(mapping, gpu->index))
		error = map_on_gpu(mapping, gpu->index,
				   KFDRT_ACCESS_READ_WRITE);
	publish(mapping);
	kfdrt_virtual_unlock();
	return error;
}

int kfdrt_mapping_withdraw(struct kfdrt_mapping *mapping)
{
	struct kfdrt_allocation *allocation = mapping->allocation;
	int error = kfdrt_bo_unmap(allocation->block.object, UINT64_MAX);

	if (!error && mapping->by_gem)
		error = unmap_by_gem(mapping);
	if (!error && allocation->region.traits & REGION_CPU &&
	    !kfdrt_space_clear(start_of(mapping), size_of(mapping)))
		error = kfdrt_fail_memory();
	/* After a failure, the GPUs that have lost it have no access. */
	publish(mapping);
	mapping->readers &= allocation->region.mapped;
	mapping->writers &= allocation->region.mapped;
	publish(mapping);
	return error;
}

void kfdrt_mapping_free(struct kfdrt_mapping *mapping)
{
	mapping->store->mappings--;
	kfdrt_store_collect(mapping->store);
	free(mapping);
}
