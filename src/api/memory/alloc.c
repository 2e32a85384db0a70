/* Allocating and sharing device, pinned and managed memory. */
#include "api/device/device.h"
#include "api/memory/allocation.h"
#include "api/memory/peers.h"
#include "base/log.h"
#include "base/options.h"
#include "kfd/cause.h"
#include "kfd/ioctl.h"
#include "kfd/numa.h"
#include "kfd/pages.h"
#include "kfd/svm.h"
#include "kfd/sysfs.h"
#include "queues/scratch.h"

#include <inttypes.h>
#include <sys/mman.h>

#define THP_PATH "/sys/kernel/mm/transparent_hugepage/enabled"
#define PINNED_PURPOSE "pinned memory"

#define CACHE_FLAGS (KFDRT_ALLOC_UNCACHED | KFDRT_ALLOC_COHERENT)
#define PLACE_FLAGS (KFDRT_ALLOC_STRICT | KFDRT_ALLOC_HUGE)

/* After Linux moves one page, KFD looks up all of its userptr's pages again,
 * with the queues stopped. This bounds that time. */
#define SHARED_PIECE_BYTES GIB

/* One allocation in the making. */
struct order {
	struct kfdrt_gpu *gpu;
	struct kfdrt_allocation *allocation;
	uint64_t size;
	uint32_t flags;
	uint64_t alignment; /* only a module's code has one */
	int fd; /* of an import */
	uint64_t offset; /* within that */
	uint64_t gpus; /* that get device memory besides the usual ones */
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
	int error = kfdrt_charge(&allocation->charged, block_bytes);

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

	flags |= kfdrt_cache_flags(order->flags);
	if (guarded())
		flags |= BO_GUARD;
	else if (order->size <= SLAB_MAX_BLOCK &&
		 !(order->flags & ~CACHE_FLAGS))
		return use_slab(order, flags, purpose);

	error = kfdrt_charge(&allocation->charged, bytes);
	if (!error)
		error = kfdrt_bo_create(order->gpu, bytes, 0, flags, purpose,
					&allocation->block.object);
	if (!error)
		order->address = kfdrt_block_address(&allocation->block) +
				 offset_within(order, bytes);
	return error;
}

/* @tried_hugetlb says whether reserved huge pages would have served. */
static int ask_for_huge_pages(void *start, uint64_t bytes, bool tried_hugetlb)
{
	char mode[64];

	kfdrt_read_text(THP_PATH, mode, sizeof(mode));
	if (!strstr(mode, "[never]") && !madvise(start, bytes, MADV_HUGEPAGE))
		return 0;
	return kfdrt_fail(-ENOTSUP,
			  "there are no huge pages for %" PRIu64
			  " bytes; %sset " THP_PATH " to madvise or always",
			  bytes,
			  tried_hugetlb ? "raise vm.nr_hugepages, or " : "");
}

static uint64_t page_bytes(const struct order *order)
{
	return align_up(order->size, order->flags & KFDRT_ALLOC_HUGE
					     ? KFD_HUGE_PAGE
					     : KFDRT_PAGE);
}

static bool use_hugetlb(uint64_t bytes, const char *purpose,
			struct kfdrt_space **pages)
{
	struct kfdrt_saved_cause saved;
	int error;

	kfdrt_save_cause(&saved);
	error = kfdrt_space_reserve(bytes, 0, SPACE_HUGETLB, purpose, pages);
	kfdrt_restore_cause(&saved, 0);
	return !error;
}

static int reserve_pages(struct order *order, const char *purpose)
{
	return kfdrt_space_reserve(page_bytes(order), 0,
				   guarded() ? SPACE_GUARD : 0, purpose,
				   &order->allocation->pages);
}

static int fail_to_commit(const struct order *order)
{
	return kfdrt_fail(-ENOMEM, "cannot commit %" PRIu64 " bytes of %s: %s",
			  page_bytes(order), order->allocation->pages->purpose,
			  kfdrt_errno_text(-errno).text);
}

/* Say which NUMA nodes the allocation's pages are to come from. That also keeps
 * NUMA balancing off them. */
static int place_pages(const struct order *order, bool *interleaved)
{
	uint64_t start = order->allocation->pages->start;

	*interleaved = false;
	if (order->flags & KFDRT_ALLOC_USER_POLICY &&
	    kfdrt_numa_follow_thread(start, page_bytes(order), interleaved))
		return 0;
	return kfdrt_numa_bind(start, page_bytes(order),
			       order->gpu->node->numa_node,
			       order->flags & KFDRT_ALLOC_STRICT);
}

/* Give the allocation private memory, from hugetlb if @hugetlb allows. */
static int use_pages(struct order *order, bool hugetlb, const char *purpose)
{
	struct kfdrt_space **pages = &order->allocation->pages;
	bool strict = order->flags & KFDRT_ALLOC_STRICT;
	uint64_t bytes = page_bytes(order);
	/* hugetlb reserves pages with no regard to nodes or guard pages. */
	bool tries_hugetlb = hugetlb && !strict &&
			     !(order->flags & KFDRT_ALLOC_USER_POLICY) &&
			     !guarded();
	bool interleaved;
	int error = 0;

	hugetlb = tries_hugetlb && use_hugetlb(bytes, purpose, pages);
	if (strict)
		error = kfdrt_numa_check_room(order->gpu->node->numa_node,
					      bytes);
	if (!error && !hugetlb)
		error = reserve_pages(order, purpose);
	if (error)
		return error;

	uint64_t start = (*pages)->start;

	order->address = start + offset_within(order, bytes);
	if (mprotect((void *)start, bytes, PROT_READ | PROT_WRITE))
		return fail_to_commit(order);
	if (order->flags & KFDRT_ALLOC_HUGE && !hugetlb)
		error = ask_for_huge_pages((void *)start, bytes, tries_hugetlb);
	if (!error &&
	    (strict || order->allocation->region.kind == KFDRT_MEMORY_PINNED))
		error = place_pages(order, &interleaved);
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
	bool contiguous = order->flags & KFDRT_ALLOC_CONTIGUOUS;
	int error = 0;

	/* KFD ignores the flag on an APU, and an older one everywhere. */
	if (contiguous &&
	    (order->gpu->integrated ||
	     kfdrt_kfd_version().minor_version < KFD_MINOR_CONTIGUOUS))
		return kfdrt_fail(
			-ENOTSUP,
			"contiguous memory needs a discrete GPU and KFD 1.%d",
			KFD_MINOR_CONTIGUOUS);
	if (order->flags & KFDRT_ALLOC_STRICT && order->gpu->integrated)
		error = check_own_memory(order);
	return error ? error
		     : use_object(order,
				  BUFFER_DEVICE |
					  (contiguous ? BO_CONTIGUOUS : 0),
				  "device memory");
}

static int pin_pages(struct order *order, uint64_t piece_bytes)
{
	uint64_t start = order->allocation->pages->start;
	const struct kfdrt_pin_request request = {
		.start = start,
		.end = start + page_bytes(order),
		.piece_bytes = piece_bytes,
		.flags = (order->flags & KFDRT_ALLOC_UNCACHED ? PIECE_UNCACHED
							      : 0) |
			 (order->flags & KFDRT_ALLOC_COHERENT ? PIECE_COHERENT
							      : 0),
	};

	return kfdrt_pin_take(&order->allocation->pin, &request);
}

static int pin_private_pages(struct order *order)
{
	uint64_t bytes = page_bytes(order);
	int error = kfdrt_charge(&order->allocation->charged, bytes);

	if (!error)
		error = use_pages(order, order->flags & KFDRT_ALLOC_HUGE,
				  PINNED_PURPOSE);
	if (error)
		return error;
	/* A fork would write-protect the pages, and that stops the queues. */
	madvise((void *)order->allocation->pages->start, bytes, MADV_DONTFORK);
	return pin_pages(order, PIECE_DEFAULT_BYTES);
}

static int use_shared_pages(struct order *order)
{
	uint64_t start = order->allocation->pages->start;
	uint64_t bytes = page_bytes(order);
	bool interleaved;
	int error;

	order->address = start + offset_within(order, bytes);
	if (mmap((void *)start, bytes, PROT_READ | PROT_WRITE,
		 MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
		 0) == MAP_FAILED)
		return fail_to_commit(order);
	/* A core dump leaves buffer objects out too. */
	madvise((void *)start, bytes, MADV_DONTDUMP);
	madvise((void *)start, bytes, MADV_HUGEPAGE);
	error = place_pages(order, &interleaved);
	if (error)
		return error;
	/* KFD checks a userptr against its limit before it takes any page, so
	 * in one piece too large a request fails without emptying the machine.
	 */
	if (!kfdrt_pages_available(bytes))
		return pin_pages(order, bytes);
	/* The first pages of all huge ones would be interleaved to one node. */
	if (!interleaved)
		kfdrt_pages_make_huge(start, bytes);
	return pin_pages(order, SHARED_PIECE_BYTES);
}

/* A fork hands shared pages on as they are, so the queues do not stop. */
static int pin_shared_pages(struct order *order)
{
	struct kfdrt_allocation *allocation = order->allocation;
	int error = kfdrt_charge(&allocation->charged, page_bytes(order));

	if (!error)
		error = reserve_pages(order, PINNED_PURPOSE);
	if (!error)
		error = use_shared_pages(order);
	if (error) {
		kfdrt_space_release(allocation->pages);
		allocation->pages = NULL;
	}
	return error;
}

static int pin_object(struct order *order)
{
	return use_object(order, BUFFER_EVERY_GPU | BO_INHERITED,
			  PINNED_PURPOSE);
}

/*
 * Linux never moves the pages of a buffer object, which would stop the queues.
 * But they count against TTM's limit, and O_DIRECT and RDMA refuse them. So
 * small allocations prefer an object and large ones pages, and each makes do
 * with the other.
 */
static int back_host(struct order *order)
{
	bool large = order->size >= KFD_HUGE_PAGE;
	struct kfdrt_saved_cause saved;
	int error;

	if (order->flags & KFDRT_ALLOC_STRICT &&
	    order->flags & KFDRT_ALLOC_USER_POLICY)
		return kfdrt_fail(
			-EINVAL,
			"KFDRT_ALLOC_STRICT and KFDRT_ALLOC_USER_POLICY contradict each other");
	if (order->flags & PLACE_FLAGS)
		return pin_private_pages(order);
	if (order->flags & KFDRT_ALLOC_USER_POLICY)
		return pin_shared_pages(order);

	kfdrt_save_cause(&saved);
	error = large ? pin_shared_pages(order) : pin_object(order);
	if (!error || (!large && error != -ENOMEM))
		return error;
	if (kfdrt_logging())
		kfdrt_log("pinned memory falls back to %s: %s",
			  large ? "a buffer object" : "a userptr",
			  kfdrt_error_text());
	return kfdrt_restore_cause(&saved, large ? pin_object(order)
						 : pin_shared_pages(order));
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
	bool device = allocation->region.kind == KFDRT_MEMORY_DEVICE;
	struct kfdrt_dmabuf dmabuf;
	int error = kfdrt_dmabuf_examine(order->gpu, order->fd, &dmabuf);

	if (error)
		return error;
	if (order->offset >= dmabuf.size ||
	    order->size > dmabuf.size - order->offset)
		return kfdrt_fail(-EINVAL,
				  "the range is not within the dma-buf");
	kfdrt_bos_start_sharing();
	error = kfdrt_bo_import(order->gpu, &dmabuf, 0,
				device ? BUFFER_DEVICE : BUFFER_EVERY_GPU,
				&allocation->block.object);
	if (error)
		return error;
	/* Another GPU may own it, whose write path we cannot flush. */
	if (device)
		allocation->region.traits = 0;
	order->address =
		kfdrt_block_address(&allocation->block) + order->offset;
	if (!order->size)
		order->size = dmabuf.size;
	return 0;
}

/* Hold a share of the GPUs' lock. */
static int publish(struct order *order)
{
	struct kfdrt_allocation *allocation = order->allocation;
	uint64_t gpus = kfdrt_open_gpus();
	int error = 0;

	if (allocation->region.kind == KFDRT_MEMORY_DEVICE) {
		gpus = kfdrt_peer_users(order->gpu) | order->gpus;
		error = kfdrt_bo_map(allocation->block.object, gpus);
	}
	if (!error)
		error = kfdrt_allocation_enter(allocation, order->address,
					       order->size);
	if (!error)
		kfdrt_allocation_show(allocation, gpus);
	return error;
}

static int begin(struct order *order, enum kfdrt_memory_kind kind)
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
	return 0;
}

static int fulfil(struct order *order, enum kfdrt_memory_kind kind,
		  int (*back)(struct order *order), void **pointer)
{
	int error = begin(order, kind);

	if (error)
		return error;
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
	struct kfdrt_saved_cause saved;
	int error =
		check_order(&order, device,
			    CACHE_FLAGS | KFDRT_ALLOC_SHAREABLE |
				    KFDRT_ALLOC_STRICT | KFDRT_ALLOC_CONTIGUOUS,
			    pointer);

	if (error)
		return error;
	kfdrt_save_cause(&saved);
	do
		error = fulfil(&order, KFDRT_MEMORY_DEVICE, back_device,
			       pointer);
	while (error == -ENOMEM && kfdrt_scratch_trim());
	return kfdrt_restore_cause(&saved, error);
}

int kfdrt_alloc_host(kfdrt_device *device, size_t size, uint32_t flags,
		     void **pointer)
{
	KFDRT_KEEP_OPEN;
	struct order order = { .size = size, .flags = flags };
	int error = check_order(
		&order, device,
		CACHE_FLAGS | PLACE_FLAGS | KFDRT_ALLOC_USER_POLICY, pointer);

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

int kfdrt_alloc_backing(struct kfdrt_gpu *gpu, uint64_t size, uint32_t flags,
			struct kfdrt_allocation **backing, uint64_t *address)
{
	struct order order = { .gpu = gpu, .size = size, .flags = flags };
	int error = begin(&order, KFDRT_MEMORY_DEVICE);

	if (error)
		return error;
	/* One empty slab is kept, so a pool of small allocations that empties
	 * at every wait still makes no system call. */
	if (size == KFD_HUGE_PAGE && !flags && !guarded())
		error = use_slab(&order, BUFFER_DEVICE, "device memory");
	else
		error = back_device(&order);
	if (error)
		kfdrt_allocation_destroy(order.allocation);
	*backing = order.allocation;
	*address = order.address;
	return error;
}

int kfdrt_alloc_part(const struct kfdrt_allocation *backing, uint64_t address,
		     uint64_t size, uint64_t gpus, struct kfdrt_extent *extent,
		     void (*give_back)(struct kfdrt_allocation *allocation),
		     struct kfdrt_allocation **part)
{
	struct order order = { .gpu = backing->block.object->gpu,
			       .size = size,
			       .gpus = gpus,
			       .address = address };
	int error = begin(&order, KFDRT_MEMORY_DEVICE);

	if (error)
		return error;
	order.allocation->block = backing->block;
	order.allocation->borrowed = true;
	order.allocation->extent = extent;
	order.allocation->give_back = give_back;
	kfdrt_gpus_lock_shared();
	error = publish(&order);
	kfdrt_gpus_unlock();
	if (error)
		kfdrt_allocation_destroy(order.allocation);
	else
		*part = order.allocation;
	return error;
}

int kfdrt_alloc_page(struct kfdrt_gpu *gpu, void **pointer)
{
	struct order order = { .gpu = gpu,
			       .size = KFDRT_PAGE,
			       .flags = KFDRT_ALLOC_COHERENT |
					KFDRT_ALLOC_SHAREABLE };

	return fulfil(&order, KFDRT_MEMORY_PINNED, pin_object, pointer);
}

int kfdrt_alloc_import(struct kfdrt_gpu *gpu, enum kfdrt_memory_kind kind,
		       int fd, uint64_t offset, uint64_t size, void **pointer)
{
	struct order order = { .gpu = gpu,
			       .size = size,
			       .flags = KFDRT_POINTER_IMPORTED,
			       .fd = fd,
			       .offset = offset };

	return fulfil(&order, kind, back_import, pointer);
}

int kfdrt_import(kfdrt_device *device, int fd, void **pointer, size_t *size)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_pointer_info info = { 0 };
	/* The size is not known yet. */
	struct order order = { .size = 1 };
	int error = check_order(&order, device, 0, pointer);

	if (!error)
		error = kfdrt_alloc_import(order.gpu, KFDRT_MEMORY_DEVICE, fd,
					   0, 0, pointer);
	if (!error)
		kfdrt_pointer_info(*pointer, &info, sizeof(info));
	if (size)
		*size = info.size;
	return error;
}

int kfdrt_export(void *pointer, int *fd)
{
	KFDRT_KEEP_OPEN;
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
	kfdrt_bos_start_sharing();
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
