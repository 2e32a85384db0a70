/* Allocating and sharing device, pinned and managed memory. */
#include "api/device/device.h"
#include "api/memory/allocation.h"
#include "api/memory/peers.h"
#include "base/options.h"
#include "kfd/cause.h"
#include "kfd/numa.h"
#include "kfd/svm.h"
#include "kfd/sysfs.h"

#include <inttypes.h>
#include <sys/mman.h>

#define THP_PATH "/sys/kernel/mm/transparent_hugepage/enabled"

#define CACHE_FLAGS (KFDRT_ALLOC_UNCACHED | KFDRT_ALLOC_COHERENT)
#define PLACE_FLAGS (KFDRT_ALLOC_STRICT | KFDRT_ALLOC_HUGE)

/* One allocation in the making. */
struct order {
	struct kfdrt_gpu *gpu;
	struct kfdrt_allocation *allocation;
	uint64_t size;
	uint32_t flags;
	uint64_t alignment; /* only a module's code has one */
	int fd; /* of an import */
	uint64_t address; /* the result */
};

static bool guarded(void)
{
	return kfdrt_option(OPTION_GUARD);
}

/* Where the allocation begins within @bytes of whole pages. With a guard, it
 * ends as near their end as its alignment lets it. */
static uint64_t offset_within(const struct order *order, uint64_t bytes)
{
	if (!guarded() || order->flags & KFDRT_ALLOC_SHAREABLE)
		return 0;
	return bytes - align_up(order->size, SLAB_MIN_BLOCK);
}

static int use_slab(struct order *order, uint32_t flags, const char *purpose)
{
	struct kfdrt_allocation *allocation = order->allocation;
	uint32_t block_bytes = kfdrt_slab_block_bytes(order->size);
	int error = kfdrt_allocation_charge(allocation, block_bytes);

	if (!error)
		error = kfdrt_slab_take(order->gpu, block_bytes, flags, purpose,
					&allocation->block);
	if (!error)
		order->address = kfdrt_block_address(&allocation->block);
	return error;
}

static int use_object(struct order *order, uint32_t flags, const char *purpose)
{
	struct kfdrt_allocation *allocation = order->allocation;
	uint64_t bytes = align_up(order->size, KFDRT_PAGE);
	int error;

	if (order->flags & KFDRT_ALLOC_UNCACHED)
		flags |= BUFFER_UNCACHED;
	if (order->flags & KFDRT_ALLOC_COHERENT)
		flags |= BO_COHERENT;
	if (guarded())
		flags |= BO_GUARD;
	else if (order->size <= SLAB_MAX_BLOCK &&
		 !(order->flags & ~CACHE_FLAGS))
		return use_slab(order, flags, purpose);

	error = kfdrt_allocation_charge(allocation, bytes);
	if (!error)
		error = kfdrt_bo_create(order->gpu, bytes, 0, flags, purpose,
					&allocation->block.object);
	if (!error)
		order->address = kfdrt_block_address(&allocation->block) +
				 offset_within(order, bytes);
	return error;
}

static int ask_for_huge_pages(void *start, uint64_t bytes)
{
	char mode[64];

	kfdrt_read_text(THP_PATH, mode, sizeof(mode));
	if (!strstr(mode, "[never]") && !madvise(start, bytes, MADV_HUGEPAGE))
		return 0;
	return kfdrt_fail(-ENOTSUP,
			  "there are no huge pages for %" PRIu64
			  " bytes; raise vm.nr_hugepages, or set " THP_PATH
			  " to madvise or always",
			  bytes);
}

static uint64_t page_bytes(const struct order *order)
{
	return align_up(order->size, order->flags & KFDRT_ALLOC_HUGE
					     ? KFD_HUGE_PAGE
					     : KFDRT_PAGE);
}

static bool use_pool(uint64_t bytes, const char *purpose,
		     struct kfdrt_space **pages)
{
	struct kfdrt_saved_cause saved;
	int error;

	kfdrt_save_cause(&saved);
	error = kfdrt_space_reserve(bytes, 0, SPACE_HUGETLB, purpose, pages);
	kfdrt_restore_cause(&saved, 0);
	return !error;
}

/* Give the allocation anonymous memory, from the pool of huge pages if @pool.
 */
static int use_pages(struct order *order, bool pool, const char *purpose)
{
	struct kfdrt_space **pages = &order->allocation->pages;
	bool strict = order->flags & KFDRT_ALLOC_STRICT;
	int node = order->gpu->node->numa_node;
	uint64_t bytes = page_bytes(order);
	int error = 0;

	/* The pool's reservations know nothing of nodes, nor of guard pages. */
	pool = pool && !strict && !guarded() && use_pool(bytes, purpose, pages);
	if (strict)
		error = kfdrt_numa_check_room(node, bytes);
	if (!error && !pool)
		error = kfdrt_space_reserve(
			bytes, 0, guarded() ? SPACE_GUARD : 0, purpose, pages);
	if (error)
		return error;

	uint64_t start = (*pages)->start;

	order->address = start + offset_within(order, bytes);
	if (mprotect((void *)start, bytes, PROT_READ | PROT_WRITE))
		return kfdrt_fail(
			-ENOMEM, "cannot commit %" PRIu64 " bytes of %s: %s",
			bytes, purpose, kfdrt_errno_text(-errno).text);
	if (order->flags & KFDRT_ALLOC_HUGE && !pool)
		error = ask_for_huge_pages((void *)start, bytes);
	if (!error &&
	    (strict || order->allocation->region.kind == KFDRT_MEMORY_PINNED))
		error = kfdrt_numa_bind(start, bytes, node, strict);
	return error;
}

/* An APU's device memory is its socket's, until that is full: the kernel then
 * takes another's without a word. */
static int check_own_memory(const struct order *order)
{
	uint64_t available;
	int error = kfdrt_gpu_available(order->gpu, &available);

	if (!error && order->size > available)
		error = kfdrt_fail(-ENOMEM,
				   "GPU %d has %" PRIu64
				   " bytes of its own left, so %" PRIu64
				   " would spill to another socket",
				   order->gpu->index, available, order->size);
	if (!error)
		error = kfdrt_numa_check_room(order->gpu->node->numa_node,
					      order->size);
	return error;
}

static int back_device(struct order *order)
{
	int error = 0;

	if (order->flags & KFDRT_ALLOC_STRICT && order->gpu->integrated)
		error = check_own_memory(order);
	return error ? error
		     : use_object(order, BUFFER_DEVICE, "device memory");
}

static int back_host(struct order *order)
{
	static const char purpose[] = "pinned memory";
	struct kfdrt_pin_request request = {
		.piece_bytes = PIECE_DEFAULT_BYTES,
		.flags = (order->flags & KFDRT_ALLOC_UNCACHED ? PIECE_UNCACHED
							      : 0) |
			 (order->flags & KFDRT_ALLOC_COHERENT ? PIECE_COHERENT
							      : 0),
	};
	int error;

	/* Page migration, which stops the queues, spares the kernel's pages.
	 * But their size and node are not ours to choose. */
	if (!(order->flags & PLACE_FLAGS))
		return use_object(order, BUFFER_EVERY_GPU | BO_INHERITED,
				  purpose);

	error = kfdrt_allocation_charge(order->allocation, page_bytes(order));
	if (!error)
		error = use_pages(order, order->flags & KFDRT_ALLOC_HUGE,
				  purpose);
	if (error)
		return error;
	request.start = order->allocation->pages->start;
	request.end = request.start + page_bytes(order);
	/* A fork would write-protect the pages, and that stops the queues. */
	madvise((void *)request.start, page_bytes(order), MADV_DONTFORK);
	return kfdrt_pin_take(&order->allocation->pin, &request);
}

static int back_managed(struct order *order)
{
	struct kfdrt_svm_request request = { 0 };
	int error = kfdrt_svm_check(kfdrt_open_gpus());

	if (!error)
		error = kfdrt_svm_add_exclusions(&request, kfdrt_open_gpus());
	if (!error)
		error = use_pages(order, false, "managed memory");
	if (error)
		return error;
	if (kfdrt_kfd_xnack())
		order->allocation->region.traits |= REGION_FAULTS;
	kfdrt_svm_add_gpus(&request, KFD_SVM_ACCESS, kfdrt_open_gpus());
	if (order->flags & KFDRT_ALLOC_COHERENT)
		kfdrt_svm_add(&request, KFD_SVM_SET_FLAGS,
			      KFD_SVM_EXT_COHERENT);
	return kfdrt_svm_set(&request, order->address,
			     order->address + order->size);
}

static int back_code(struct order *order)
{
	struct kfdrt_allocation *allocation = order->allocation;
	int error =
		kfdrt_bo_create(order->gpu, order->size, order->alignment,
				BUFFER_DEVICE | BUFFER_EXECUTABLE,
				"a module's memory", &allocation->block.object);

	allocation->code = true;
	if (!error)
		order->address = kfdrt_block_address(&allocation->block);
	return error;
}

static int back_import(struct order *order)
{
	struct kfdrt_allocation *allocation = order->allocation;
	int error = kfdrt_bo_import(order->gpu, order->fd,
				    &allocation->block.object);

	/* Another GPU may own it, whose write path we cannot flush. */
	allocation->region.traits = 0;
	if (!error) {
		order->address = kfdrt_block_address(&allocation->block);
		order->size = allocation->block.object->buffer.size;
	}
	return error;
}

/* Hold a share of the GPUs' lock. */
static int publish(struct order *order)
{
	struct kfdrt_allocation *allocation = order->allocation;
	uint64_t gpus = kfdrt_open_gpus();
	int error = 0;

	if (allocation->region.kind == KFDRT_MEMORY_DEVICE) {
		gpus = kfdrt_peer_users(order->gpu);
		error = kfdrt_bo_map(allocation->block.object, gpus);
	}
	if (!error)
		error = kfdrt_allocation_enter(allocation, order->address,
					       order->size);
	if (!error)
		kfdrt_allocation_show(allocation, gpus);
	return error;
}

static int fulfil(struct order *order, enum kfdrt_memory_kind kind,
		  int (*back)(struct order *order), void **pointer)
{
	int error =
		kfdrt_allocation_new(kind, order->flags, &order->allocation);

	if (error)
		return error;
	order->allocation->device = order->gpu->index;
	if (kind == KFDRT_MEMORY_DEVICE) {
		order->allocation->region.owner = (int8_t)order->gpu->index;
		order->allocation->region.traits =
			!order->gpu->large_bar	 ? 0
			: order->gpu->integrated ? REGION_CPU | REGION_UNIFIED
						 : REGION_CPU;
	}
	/* A GPU that is opened meanwhile finds buffer objects and pieces by
	 * itself, but managed memory only once it is in the map. */
	if (kind != KFDRT_MEMORY_MANAGED)
		error = back(order);
	kfdrt_gpus_lock_shared();
	if (kind == KFDRT_MEMORY_MANAGED)
		error = back(order);
	if (!error)
		error = publish(order);
	kfdrt_gpus_unlock();
	if (error)
		kfdrt_allocation_destroy(order->allocation);
	else
		*pointer = (void *)order->address;
	return error;
}

static int check_order(struct order *order, const kfdrt_device *device,
		       uint32_t allowed, void **pointer)
{
	int error = kfdrt_check_handle(device, "device");

	if (!pointer)
		return kfdrt_fail(-EINVAL, "the place for the pointer is NULL");
	*pointer = NULL;
	if (error)
		return error;
	order->gpu = device->gpu;
	if (order->flags & ~allowed)
		return kfdrt_fail(
			-EINVAL,
			"flags %#x do not apply to this kind of memory",
			order->flags & ~allowed);
	if (!order->size || order->size >= KFD_ADDRESS_LIMIT)
		return kfdrt_fail(order->size ? -ENOMEM : -EINVAL,
				  "cannot allocate %" PRIu64 " bytes",
				  order->size);
	return 0;
}

int kfdrt_alloc_device(kfdrt_device *device, size_t size, uint32_t flags,
		       void **pointer)
{
	KFDRT_KEEP_OPEN;
	struct order order = { .size = size, .flags = flags };
	int error = check_order(&order, device,
				CACHE_FLAGS | KFDRT_ALLOC_SHAREABLE |
					KFDRT_ALLOC_STRICT,
				pointer);

	return error ? error
		     : fulfil(&order, KFDRT_MEMORY_DEVICE, back_device,
			      pointer);
}

int kfdrt_alloc_host(kfdrt_device *device, size_t size, uint32_t flags,
		     void **pointer)
{
	KFDRT_KEEP_OPEN;
	struct order order = { .size = size, .flags = flags };
	int error =
		check_order(&order, device, CACHE_FLAGS | PLACE_FLAGS, pointer);

	return error ? error
		     : fulfil(&order, KFDRT_MEMORY_PINNED, back_host, pointer);
}

int kfdrt_alloc_managed(kfdrt_device *device, size_t size, uint32_t flags,
			void **pointer)
{
	KFDRT_KEEP_OPEN;
	struct order order = { .size = size, .flags = flags };
	int error = check_order(&order, device,
				KFDRT_ALLOC_COHERENT | PLACE_FLAGS, pointer);

	return error ? error
		     : fulfil(&order, KFDRT_MEMORY_MANAGED, back_managed,
			      pointer);
}

int kfdrt_alloc_code(struct kfdrt_gpu *gpu, size_t size, size_t alignment,
		     void **pointer)
{
	struct order order = { .gpu = gpu,
			       .size = size,
			       .alignment = alignment };

	return fulfil(&order, KFDRT_MEMORY_DEVICE, back_code, pointer);
}

int kfdrt_import(kfdrt_device *device, int fd, void **pointer, size_t *size)
{
	KFDRT_KEEP_OPEN;
	/* The size is not known yet. */
	struct order order = { .size = 1, .fd = fd };
	int error = check_order(&order, device, 0, pointer);

	if (!error && fd < 0)
		error = kfdrt_fail(-EINVAL, "%d is not a descriptor", fd);
	if (!error)
		error = fulfil(&order, KFDRT_MEMORY_DEVICE, back_import,
			       pointer);
	if (size)
		*size = error ? 0 : order.size;
	return error;
}

int kfdrt_export(void *pointer, int *fd)
{
	const struct kfdrt_region *region =
		kfdrt_region_find((uintptr_t)pointer);

	if (!fd)
		return kfdrt_fail(-EINVAL,
				  "the place for the descriptor is NULL");
	*fd = -1;
	if (!region || region->start != (uintptr_t)pointer ||
	    region->kind != KFDRT_MEMORY_DEVICE ||
	    !(kfdrt_allocation_of(region)->flags & KFDRT_ALLOC_SHAREABLE))
		return kfdrt_fail(
			-EINVAL,
			"%p is not the start of device memory allocated with KFDRT_ALLOC_SHAREABLE",
			pointer);
	return kfdrt_bo_export(kfdrt_allocation_of(region)->block.object, fd);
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
