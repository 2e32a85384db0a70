/* Allocating device memory, and the steps that all kinds of memory share. */
#include "api/memory/alloc.h"

#include "api/memory/peers.h"
#include "kfd/cause.h"
#include "kfd/ioctl.h"
#include "kfd/numa.h"
#include "kfd/topology.h"
#include "queues/scratch.h"

#include <inttypes.h>

uint64_t kfdrt_alloc_offset(const struct kfdrt_alloc_request *request,
			    uint64_t bytes)
{
	if (!kfdrt_option(OPTION_GUARD) ||
	    request->flags & KFDRT_ALLOC_SHAREABLE)
		return 0;
	return bytes - align_up(request->size, SLAB_MIN_BLOCK);
}

static int use_slab(struct kfdrt_alloc_request *request, uint32_t flags,
		    const char *purpose)
{
	struct kfdrt_allocation *allocation = request->allocation;
	uint32_t block_bytes = kfdrt_slab_block_bytes(request->size);
	int error = kfdrt_charge(&allocation->charged, block_bytes);

	if (!error)
		error = kfdrt_slab_take(request->gpu, block_bytes, flags,
					purpose, &allocation->block);
	if (!error)
		request->address = kfdrt_block_address(&allocation->block);
	return error;
}

int kfdrt_alloc_use_bo(struct kfdrt_alloc_request *request, uint32_t flags,
		       const char *purpose)
{
	struct kfdrt_allocation *allocation = request->allocation;
	uint64_t bytes = align_up(request->size, KFDRT_PAGE);
	int error;

	flags |= kfdrt_cache_flags(request->flags);
	if (kfdrt_option(OPTION_GUARD))
		flags |= BO_GUARD;
	else if (request->size <= SLAB_MAX_BLOCK &&
		 !(request->flags & ~ALLOC_CACHE_FLAGS))
		return use_slab(request, flags, purpose);

	error = kfdrt_charge(&allocation->charged, bytes);
	if (!error)
		error = kfdrt_bo_create(request->gpu, bytes, 0, flags, purpose,
					&allocation->block.object);
	if (!error)
		request->address = kfdrt_block_address(&allocation->block) +
				   kfdrt_alloc_offset(request, bytes);
	return error;
}

/*
 * Check that a strict allocation fits. An APU's device memory comes from its
 * own socket until that is full, and the kernel then silently takes another
 * socket's.
 */
static int check_own_memory(const struct kfdrt_alloc_request *request)
{
	uint64_t available;
	int error = kfdrt_gpu_available(request->gpu, &available);

	if (!error && request->size > available)
		error = kfdrt_fail(-ENOMEM,
				   "GPU %d has %" PRIu64
				   " bytes of its own left, so %" PRIu64
				   " would spill to another socket",
				   request->gpu->index, available,
				   request->size);
	if (!error)
		error = kfdrt_numa_check_room(request->gpu->node->numa_node,
					      request->size);
	return error;
}

static int back_device(struct kfdrt_alloc_request *request)
{
	bool contiguous = request->flags & KFDRT_ALLOC_CONTIGUOUS;
	int error = 0;

	/* KFD ignores the flag on an APU, and an older one everywhere. */
	if (contiguous &&
	    (request->gpu->integrated ||
	     kfdrt_kfd_version().minor_version < KFD_MINOR_CONTIGUOUS))
		return kfdrt_fail(
			-ENOTSUP,
			"contiguous memory needs a discrete GPU and KFD 1.%d",
			KFD_MINOR_CONTIGUOUS);
	if (request->flags & KFDRT_ALLOC_STRICT && request->gpu->integrated)
		error = check_own_memory(request);
	return error ? error
		     : kfdrt_alloc_use_bo(
			       request,
			       BUFFER_DEVICE | (contiguous ? BO_CONTIGUOUS : 0),
			       "device memory");
}

static int back_code(struct kfdrt_alloc_request *request)
{
	struct kfdrt_allocation *allocation = request->allocation;
	int error =
		kfdrt_bo_create(request->gpu, request->size, request->alignment,
				BUFFER_DEVICE | BUFFER_EXECUTABLE,
				"a module's memory", &allocation->block.object);

	allocation->code = true;
	if (!error)
		request->address = kfdrt_block_address(&allocation->block);
	return error;
}

/* Map the allocation on its GPUs, and put it in the address map. Hold the GPUs'
 * lock shared. */
static int publish(struct kfdrt_alloc_request *request)
{
	struct kfdrt_allocation *allocation = request->allocation;
	uint64_t gpus = kfdrt_open_gpus();
	int error = 0;

	if (allocation->region.kind == KFDRT_MEMORY_DEVICE) {
		gpus = kfdrt_peer_users(request->gpu) | request->gpus;
		error = kfdrt_bo_map(allocation->block.object, gpus);
	}
	if (!error)
		error = kfdrt_allocation_enter(allocation, request->address,
					       request->size);
	if (!error)
		kfdrt_allocation_show(allocation, gpus);
	return error;
}

static int begin(struct kfdrt_alloc_request *request,
		 enum kfdrt_memory_kind kind)
{
	int error = kfdrt_allocation_new(kind, request->flags,
					 &request->allocation);

	if (error)
		return error;
	request->allocation->device = request->gpu->index;
	if (kind == KFDRT_MEMORY_DEVICE) {
		request->allocation->region.owner = (int8_t)request->gpu->index;
		request->allocation->region.traits =
			!request->gpu->large_bar   ? 0
			: request->gpu->integrated ? REGION_CPU | REGION_UNIFIED
						   : REGION_CPU;
	}
	return 0;
}

int kfdrt_alloc_run(struct kfdrt_alloc_request *request,
		    enum kfdrt_memory_kind kind,
		    int (*back)(struct kfdrt_alloc_request *request),
		    void **pointer)
{
	int error = begin(request, kind);

	if (error)
		return error;
	/*
	 * A GPU that is opened meanwhile finds buffer objects and pieces by
	 * itself, but managed memory only once that is in the map. So managed
	 * memory is backed under the GPUs' lock.
	 */
	if (kind != KFDRT_MEMORY_MANAGED)
		error = back(request);
	kfdrt_gpus_lock_shared();
	if (kind == KFDRT_MEMORY_MANAGED)
		error = back(request);
	if (!error)
		error = publish(request);
	kfdrt_gpus_unlock();
	if (error)
		kfdrt_allocation_destroy(request->allocation);
	else
		*pointer = (void *)request->address;
	return error;
}

int kfdrt_alloc_check(struct kfdrt_alloc_request *request,
		      const kfdrt_device *device, uint32_t allowed,
		      void **pointer)
{
	int error = kfdrt_check_handle(device, "device");

	if (!pointer)
		return kfdrt_fail(-EINVAL, "the place for the pointer is NULL");
	*pointer = NULL;
	if (error)
		return error;
	request->gpu = device->gpu;
	if (request->flags & ~allowed)
		return kfdrt_fail(
			-EINVAL,
			"flags %#x do not apply to this kind of memory",
			request->flags & ~allowed);
	if (!request->size || request->size >= KFD_ADDRESS_LIMIT)
		return kfdrt_fail(request->size ? -ENOMEM : -EINVAL,
				  "cannot allocate %" PRIu64 " bytes",
				  request->size);
	return 0;
}

int kfdrt_alloc_device(kfdrt_device *device, size_t size, uint32_t flags,
		       void **pointer)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_alloc_request request = { .size = size, .flags = flags };
	struct kfdrt_saved_cause saved;
	int error = kfdrt_alloc_check(
		&request, device,
		ALLOC_CACHE_FLAGS | KFDRT_ALLOC_SHAREABLE | KFDRT_ALLOC_STRICT |
			KFDRT_ALLOC_CONTIGUOUS,
		pointer);

	if (error)
		return error;
	kfdrt_save_cause(&saved);
	do
		error = kfdrt_alloc_run(&request, KFDRT_MEMORY_DEVICE,
					back_device, pointer);
	while (error == -ENOMEM && kfdrt_scratch_trim());
	return kfdrt_restore_cause(&saved, error);
}

int kfdrt_alloc_code(struct kfdrt_gpu *gpu, size_t size, size_t alignment,
		     void **pointer)
{
	struct kfdrt_alloc_request request = { .gpu = gpu,
					       .size = size,
					       .alignment = alignment };

	return kfdrt_alloc_run(&request, KFDRT_MEMORY_DEVICE, back_code,
			       pointer);
}

int kfdrt_alloc_backing(struct kfdrt_gpu *gpu, uint64_t size, uint32_t flags,
			struct kfdrt_allocation **backing, uint64_t *address)
{
	struct kfdrt_alloc_request request = { .gpu = gpu,
					       .size = size,
					       .flags = flags };
	int error = begin(&request, KFDRT_MEMORY_DEVICE);

	if (error)
		return error;
	/* One empty slab is kept, so a pool of small allocations that empties
	 * at every wait still makes no system call. */
	if (size == KFD_HUGE_PAGE && !flags && !kfdrt_option(OPTION_GUARD))
		error = use_slab(&request, BUFFER_DEVICE, "device memory");
	else
		error = back_device(&request);
	if (error)
		kfdrt_allocation_destroy(request.allocation);
	*backing = request.allocation;
	*address = request.address;
	return error;
}

int kfdrt_alloc_part(const struct kfdrt_allocation *backing, uint64_t address,
		     uint64_t size, uint64_t gpus, struct kfdrt_extent *extent,
		     void (*give_back)(struct kfdrt_allocation *allocation),
		     struct kfdrt_allocation **part)
{
	struct kfdrt_alloc_request request = {
		.gpu = backing->block.object->gpu,
		.size = size,
		.gpus = gpus,
		.address = address
	};
	int error = begin(&request, KFDRT_MEMORY_DEVICE);

	if (error)
		return error;
	request.allocation->block = backing->block;
	request.allocation->borrowed = true;
	request.allocation->extent = extent;
	request.allocation->give_back = give_back;
	kfdrt_gpus_lock_shared();
	error = publish(&request);
	kfdrt_gpus_unlock();
	if (error)
		kfdrt_allocation_destroy(request.allocation);
	else
		*part = request.allocation;
	return error;
}

int kfdrt_device_memory(kfdrt_device *device, size_t *available, size_t *total)
{
	uint64_t limit = kfdrt_option(OPTION_MEMORY_LIMIT);
	uint64_t left, all;
	int error = kfdrt_check_handle(device, "device");

	if (!error)
		error = kfdrt_gpu_available(device->gpu, &left);
	if (error)
		return error;
	all = device->gpu->node->memory.size_in_bytes;
	if (limit) {
		all = min_u64(all, limit);
		left = min_u64(left,
			       limit - min_u64(limit, kfdrt_charged_bytes()));
	}
	if (available)
		*available = min_u64(left, all);
	if (total)
		*total = all;
	return 0;
}
