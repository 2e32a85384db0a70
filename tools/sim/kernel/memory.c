/* Linux: kfd_chardev.c, amdgpu_amdkfd_gpuvm.c. */
#include "kernel/memory.h"

#include "kernel/dmabuf.h"
#include "kernel/mmio.h"
#include "kernel/user.h"
#include "kernel/userptr.h"

#include <stdlib.h>

#define GPU_ADDRESS_END (UINT64_C(1) << 48)
#define IO_FLAGS (ABI_ALLOC_DOORBELL | ABI_ALLOC_MMIO)

int allocation_add(const struct allocation *shape, uint64_t *handle)
{
	struct allocation *allocation = malloc(sizeof(*allocation));
	struct device *device = shape->device;
	int id = allocation
			 ? ids_add(&device->allocations, allocation, INT32_MAX)
			 : -ENOMEM;

	if (id < 0) {
		free(allocation);
		return -ENOMEM;
	}
	*allocation = *shape;
	dmabuf_number(allocation);
	if (allocation->buffer)
		allocation->buffer->mappers |= GPU_BIT(device->index);
	else
		userptr_watch(allocation);
	*handle = (uint64_t)device->id << 32 | (uint32_t)id;
	stats_add(STAT_LIVE_BUFFERS, (int)device->index, 1);
	return 0;
}

struct allocation *allocation_find(uint64_t handle)
{
	struct device *device = device_by_id(handle >> 32);

	return device ? ids_get(&device->allocations, (uint32_t)handle) : NULL;
}

static void release_storage(const struct allocation *allocation)
{
	if (allocation->buffer)
		buffer_put(allocation->buffer);
	else
		limits_refund(0, allocation->size, ABI_ALLOC_USERPTR);
}

static int check_no_svm(const struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	bool has_address = args->va_addr || !(args->flags & ABI_ALLOC_VRAM);
	const struct spans *ranges = &process->svm_ranges;

	if (has_address &&
	    spans_first(ranges, args->va_addr, args->va_addr + args->size))
		return refuse(EADDRINUSE, "address %#llx meets an SVM range",
			      args->va_addr);
	if ((args->flags & ABI_ALLOC_USERPTR) &&
	    spans_first(ranges, args->mmap_offset,
			args->mmap_offset + args->size))
		return refuse(EADDRINUSE, "userptr %#llx meets an SVM range",
			      args->mmap_offset);
	return 0;
}

static int get_io_page(struct allocation *shape, uint64_t size)
{
	bool doorbells = shape->flags & ABI_ALLOC_DOORBELL;
	unsigned expected = doorbells ? ABI_DOORBELL_SLICE : PAGE;
	struct buffer *page;
	int error;

	if (size != expected)
		return refuse(EINVAL, "the size must be %u", expected);
	if (doorbells)
		error = mmio_doorbell_page(shape->device, &page);
	else
		error = mmio_flush_page(shape->device, &page);
	if (!error)
		shape->buffer = buffer_get(page);
	return error;
}

static int get_storage(struct allocation *shape,
		       const struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	if (!shape->size)
		return refuse(args->size > 1 ? ENOMEM : EINVAL,
			      "the size rounds to 0");
	if (args->flags & (ABI_ALLOC_VRAM | ABI_ALLOC_GTT))
		return buffer_create(shape->device->index, shape->size,
				     args->flags, &shape->buffer);
	if (args->flags & IO_FLAGS)
		return get_io_page(shape, args->size);
	if (!(args->flags & ABI_ALLOC_USERPTR))
		return refuse(EINVAL, "flags %#x name no kind of memory",
			      args->flags);
	shape->user_address = args->mmap_offset;
	return userptr_take_pages(shape);
}

static void count_allocation(const struct allocation *allocation)
{
	int gpu = (int)allocation->device->index;

	if (allocation->flags & ABI_ALLOC_VRAM)
		stats_add(STAT_VRAM_ALLOCS, gpu, 1);
	else if (allocation->flags & ABI_ALLOC_GTT)
		stats_add(STAT_GTT_ALLOCS, gpu, 1);
	else if (!allocation->buffer)
		stats_add(STAT_USERPTR_ALLOCS, gpu, 1);
}

/*
 * Return: how often the buffer is mapped. AQL_QUEUE_MEM halves its size and
 * maps it twice.
 */
static unsigned copies(uint32_t flags)
{
	return flags & ABI_ALLOC_AQL_QUEUE ? 2 : 1;
}

int ioctl_alloc_memory(void *data)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args *args = data;
	struct allocation shape = {
		.address = args->va_addr,
		.size = align_up(args->size / copies(args->flags), PAGE),
		.flags = args->flags,
	};
	uint64_t handle;
	int error;

	if (!args->size)
		return refuse(EINVAL, "the size is 0");
	error = check_no_svm(args);
	if (error)
		return error;
	if (machine.board->small_bar && (args->flags & ABI_ALLOC_VRAM) &&
	    (args->flags & ABI_ALLOC_PUBLIC))
		return refuse(EINVAL, "PUBLIC VRAM needs a large BAR");
	error = device_bound(args->gpu_id, ENODEV, &shape.device);
	if (!error)
		error = get_storage(&shape, args);
	if (error)
		return error;
	error = allocation_add(&shape, &handle);
	if (error) {
		release_storage(&shape);
		return error;
	}
	count_allocation(&shape);
	args->handle = handle;
	args->mmap_offset = shape.buffer ? shape.buffer->offsets.start : 0;
	if (args->flags & ABI_ALLOC_MMIO)
		args->mmap_offset =
			abi_mmap_offset(ABI_MMAP_MMIO, args->gpu_id);
	return 0;
}

int ioctl_free_memory(void *data)
{
	const struct kfd_ioctl_free_memory_of_gpu_args *args = data;
	struct allocation *allocation = allocation_find(args->handle);

	if (!allocation)
		return refuse(EINVAL, "no handle %#llx", args->handle);
	if (args->handle == process->event_page_handle)
		return refuse(EPERM, "the event page is never freed");
	if (allocation->mapped)
		return refuse(EBUSY, "%#" PRIx64 " is still mapped on a GPU",
			      allocation->address);
	if (!allocation->buffer)
		userptr_unwatch(allocation);
	dmabuf_forget(allocation);
	release_storage(allocation);
	ids_remove(&allocation->device->allocations, (uint32_t)args->handle);
	stats_add(STAT_LIVE_BUFFERS, (int)allocation->device->index, -1);
	free(allocation);
	return 0;
}

/* Linux: gmc_v9_0_get_coherence_flags() and the override of local pages. */
static void choose_caching(const struct allocation *allocation,
			   const struct device *device, struct gpu_range *range)
{
	const struct buffer *buffer = allocation->buffer;
	/* Each allocation of doorbells or registers is an object of its own. */
	uint32_t flags = buffer && !(allocation->flags & IO_FLAGS)
				 ? buffer->flags
				 : allocation->flags;
	bool vram = buffer && buffer_is_vram(buffer);
	bool near = buffer && machine_package(buffer->gpu) ==
				      machine_package(device->index);
	bool local = machine.board->apu ? near || machine.packages == 1
					: near && vram;

	range->home = GPU_HOME_SYSTEM;
	if (vram)
		range->home = local ? GPU_HOME_LOCAL : GPU_HOME_PEER;
	if (flags & ABI_ALLOC_DOORBELL)
		range->home = GPU_HOME_DOORBELLS;
	if (flags & ABI_ALLOC_UNCACHED)
		range->mtype = GPU_MTYPE_UC;
	else if (flags & ABI_ALLOC_EXT_COHERENT)
		range->mtype = local ? GPU_MTYPE_CC : GPU_MTYPE_UC;
	else if (local)
		range->mtype = GPU_MTYPE_RW;
	else
		range->mtype = vram || machine.board->apu ? GPU_MTYPE_NC
							  : GPU_MTYPE_UC;
}

static uint64_t extent(const struct allocation *allocation)
{
	return copies(allocation->flags) * allocation->size;
}

static int enter_on(const struct allocation *allocation, struct device *device)
{
	struct gpu_range range = {
		.address = allocation->address,
		.size = allocation->size,
		.host = allocation->buffer
				? allocation->buffer->bytes + allocation->offset
				: (void *)(allocation->user_address &
					   ~(PAGE - 1)),
		.access = GPU_READ,
	};
	int error = 0;

	if (allocation->flags & ABI_ALLOC_WRITABLE)
		range.access |= GPU_WRITE;
	if (allocation->flags & ABI_ALLOC_EXECUTABLE)
		range.access |= GPU_EXECUTE;
	choose_caching(allocation, device, &range);
	for (unsigned i = 0; i < copies(allocation->flags); i++) {
		if (!error && !allocation->pages_lost)
			error = gpu_map(device->gpu, &range);
		range.address += range.size;
	}
	return error;
}

void allocation_enter(const struct allocation *allocation)
{
	struct device *device;

	EACH_DEVICE(device, allocation->mapped)
		enter_on(allocation, device);
}

void allocation_withdraw(const struct allocation *allocation)
{
	struct device *device;

	EACH_DEVICE(device, allocation->mapped)
		gpu_unmap(device->gpu, allocation->address, extent(allocation));
}

bool memory_meets_mapping(uint64_t start, uint64_t end)
{
	const struct device *device;

	EACH_DEVICE(device, process->acquired)
		if (spans_first(&device->mappings, start, end))
			return true;
	return false;
}

static int check_address(const struct allocation *allocation,
			 const struct device *device)
{
	uint64_t address = allocation->address;
	const struct span *other;

	if (!address || address % PAGE || address >= GPU_ADDRESS_END ||
	    extent(allocation) > GPU_ADDRESS_END - address)
		return refuse(EINVAL,
			      "%#" PRIx64 " is 0, unaligned or past 48 bits",
			      address);
	other = spans_first(&device->mappings, address,
			    address + extent(allocation));
	if (other)
		return refuse(EINVAL,
			      "%#" PRIx64 " overlaps the mapping %#" PRIx64
			      "-%#" PRIx64,
			      address, other->start, other->end);
	return 0;
}

static void remove_mapping(struct device *device, struct gpu_mapping *mapping)
{
	gpu_unmap(device->gpu, mapping->span.start,
		  mapping->span.end - mapping->span.start);
	spans_remove(&device->mappings, &mapping->span);
	free(mapping);
}

int allocation_map(struct allocation *allocation, struct device *device)
{
	struct gpu_mapping *mapping;
	int error;

	if (allocation->mapped & GPU_BIT(device->index))
		return 0;
	error = check_address(allocation, device);
	if (error)
		return error;
	mapping = calloc(1, sizeof(*mapping));
	if (!mapping)
		return -ENOMEM;
	mapping->span.start = allocation->address;
	mapping->span.end = allocation->address + extent(allocation);
	mapping->allocation = allocation;
	if (spans_insert(&device->mappings, &mapping->span)) {
		free(mapping);
		return -ENOMEM;
	}
	error = enter_on(allocation, device);
	if (error) {
		remove_mapping(device, mapping);
		return error;
	}
	allocation->mapped |= GPU_BIT(device->index);
	stats_add(STAT_MAPS, (int)device->index, 1);
	stats_add(STAT_LIVE_MAPPINGS, (int)device->index, 1);
	return 0;
}

int allocation_unmap(struct allocation *allocation, struct device *device)
{
	uint64_t address = allocation->address;
	struct gpu_mapping *mapping =
		spans_first(&device->mappings, address, address + 1);

	if (!(allocation->mapped & GPU_BIT(device->index)))
		return refuse(EINVAL, "%#" PRIx64 " is not mapped on gpu_id %u",
			      address, device->id);
	if (mapping->queue_references)
		return refuse(EBUSY, "a live queue uses %#" PRIx64, address);
	remove_mapping(device, mapping);
	allocation->mapped &= ~GPU_BIT(device->index);
	stats_add(STAT_LIVE_MAPPINGS, (int)device->index, -1);
	return 0;
}

/* MAP and UNMAP have the same arguments, and both resume from n_success. */
static int change_mappings(struct kfd_ioctl_map_memory_to_gpu_args *args,
			   bool map)
{
	int unbound = map ? ENODEV : EINVAL;
	struct allocation *allocation;
	struct device *device;
	uint32_t gpu_id;
	int error;

	if (!args->n_devices || args->n_success > args->n_devices)
		return refuse(EINVAL, "n_devices is 0, or less than n_success");
	error = device_bound(args->handle >> 32, unbound, &device);
	if (error)
		return error;
	allocation = allocation_find(args->handle);
	if (!allocation)
		return refuse(ENOMEM, "no handle %#llx", args->handle);
	for (; args->n_success < args->n_devices; args->n_success++) {
		if (user_read(&gpu_id,
			      args->device_ids_array_ptr +
				      args->n_success * sizeof(gpu_id),
			      sizeof(gpu_id)))
			return refuse(EFAULT, "the gpu_ids cannot be read");
		error = device_bound(gpu_id, unbound, &device);
		if (!error)
			error = (map ? allocation_map
				     : allocation_unmap)(allocation, device);
		if (error)
			return error;
	}
	return 0;
}

int ioctl_map_memory(void *data)
{
	return change_mappings(data, true);
}

int ioctl_unmap_memory(void *data)
{
	return change_mappings(data, false);
}

int ioctl_available_memory(void *data)
{
	struct kfd_ioctl_get_available_memory_args *args = data;
	const struct device *device = device_by_id(args->gpu_id);

	if (!device)
		return refuse(EINVAL, "no gpu_id %u", args->gpu_id);
	args->available = limits_available(device->index);
	return 0;
}
